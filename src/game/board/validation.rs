//! The range checks and diagnostic constructors that the steps of a board share.
//!
//! Every diagnostic created here has a source span.

use crate::diagnostics::{Code, Diagnostic, Result, SourceSpan};
use crate::geometry::Length;
use crate::limits;
use crate::manifest::SetDefinition;
use crate::manifest::values::{BoundedInteger, Spanned};

/// Validation of `spaces`, `links` or `borders` stops after this many errors, because each hint may search every space.
pub(crate) const MAX_ERROR_COUNT: usize = 20;
const MIN_PITCH: Length = Length::from_mm(1.0);

pub(crate) fn create_board_error(message: impl Into<String>, span: &SourceSpan) -> Diagnostic {
    Diagnostic::new(Code::Board, message).set_default_span(span)
}

/// `item_name` is the plural of what exceeds the limit: `spaces`, `links` or `borders`.
pub(crate) fn create_count_limit_error(item_name: &str, span: &SourceSpan) -> Diagnostic {
    limits::create_limit_error(
        format!("this board has too many {item_name}"),
        limits::MAX_COPIES,
    )
    .set_default_span(span)
}

/// Returns `number`, the value of the manifest key `key`, or an error if it is less than `minimum`.
pub(crate) fn require_minimum(
    set: &SetDefinition,
    key: &str,
    number: &Spanned<BoundedInteger>,
    minimum: i64,
) -> Result<i64> {
    if number.0 < minimum {
        let message = format!("`{key}` is too small: {}", number.0);
        return Err(create_board_error(message, &set.get_span(number))
            .add_hint(format!("the minimum is {minimum}")));
    }
    Ok(number.0)
}

/// Returns the validated `pitch`, or `default` if the key is absent.
pub(crate) fn resolve_pitch(
    set: &SetDefinition,
    pitch: Option<&Spanned<Length>>,
    default: Length,
) -> Result<Length> {
    let Some(pitch) = pitch else {
        return Ok(default);
    };
    if pitch.value < MIN_PITCH {
        let message = format!("`pitch` is too small: {}", pitch.value);
        return Err(create_board_error(message, &set.get_span(pitch))
            .add_hint(format!("the minimum is {MIN_PITCH}")));
    }
    Ok(pitch.value)
}

/// Counts the fields assigned and the cells visited. Overlapping entries could make them grow quadratically.
#[derive(Default)]
pub(crate) struct UpdateCounter(usize);

impl UpdateCounter {
    /// Adds `count` updates by the entry at `span`, and fails if the total exceeds the limit.
    pub(crate) fn add_count(&mut self, count: usize, span: &SourceSpan) -> Result<()> {
        self.0 = self.0.saturating_add(count);
        if self.0 > limits::MAX_CELLS {
            let limit = format!("{} updates", limits::MAX_CELLS);
            let problem = "this board updates its spaces too many times";
            return Err(limits::create_limit_error(problem, limit).set_default_span(span));
        }
        Ok(())
    }
}
