//! Converts between diagnostics and MiniJinja's errors.

use std::error::Error as _;

use minijinja::{Error, ErrorKind};

use crate::diagnostics::{Code, Diagnostic};
use crate::limits;

/// Wraps `diagnostic` for MiniJinja, which adds the line number and hands it back.
pub(crate) fn wrap_diagnostic(diagnostic: Diagnostic) -> Error {
    Error::from(ErrorKind::InvalidOperation).with_source(diagnostic)
}

/// The diagnostic that `error` wraps, or else one that describes it.
pub(crate) fn convert_error(error: &Error) -> Diagnostic {
    let mut causes = std::iter::successors(error.source(), |cause| (*cause).source());
    if let Some(diagnostic) = causes.find_map(|cause| cause.downcast_ref::<Diagnostic>()) {
        return diagnostic.clone();
    }
    let message = error
        .detail()
        .map_or_else(|| error.kind().to_string(), str::to_owned);
    match error.kind() {
        ErrorKind::OutOfFuel => limits::create_limit_error("this takes too much work", format!("{} steps", limits::MAX_TEMPLATE_STEPS))
            .add_hint(format!("look for a loop inside a loop; a board's template has a further {} steps for each space, link and border", limits::STEPS_PER_BOARD_ITEM)),
        ErrorKind::UndefinedError => Diagnostic::new(Code::UnknownName, "this uses an undefined value")
            .add_hint("check that the table has this key, or the list this many items; `| default(…)` supplies a missing value"),
        ErrorKind::SyntaxError => Diagnostic::new(Code::Expression, message)
            .add_hint("field names are written as `card_name`, text goes in quotes, and `==` tests equality"),
        _ => Diagnostic::new(Code::Expression, message).add_hint("docs/expressions.md lists the functions and filters"),
    }
}
