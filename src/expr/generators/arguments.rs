//! Converts the arguments of the generators.

use minijinja::value::ValueKind;
use minijinja::{Error, State, Value};

use crate::diagnostics::{Code, Diagnostic};
use crate::expr::error::wrap_diagnostic;
use crate::expr::operators::require_defined;
use crate::expr::records::Records;
use crate::expr::value::{format_value, get_number};
use crate::limits;

pub(super) fn create_argument_error(message: String, hint: impl Into<String>) -> Error {
    wrap_diagnostic(Diagnostic::new(Code::Expression, message).add_hint(hint.into()))
}

pub(super) fn check_limit(actual: usize, limit: usize, problem: &str) -> Result<(), Error> {
    if actual > limit {
        return Err(wrap_diagnostic(limits::create_limit_error(problem, limit)));
    }
    Ok(())
}

/// Returns the items of `list`, which is an argument of `function`.
pub(super) fn collect_items(
    state: &State,
    list: &Value,
    function: &str,
) -> Result<Vec<Value>, Error> {
    // A set has passed its own limits, and measuring it would read every cell.
    if list.downcast_object_ref::<Records>().is_none() {
        require_defined(list)?;
    }
    if !matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable) {
        return Err(create_argument_error(
            format!("`{function}` needs a list, not `{}`", format_value(list)),
            "write a list such as ['red', 'blue'] or range(1, 7); `| split(',')` makes one of a text",
        ));
    }
    let items: Vec<Value> = list.try_iter()?.collect();
    state.consume_fuel(items.len() as u64)?;
    Ok(items)
}

/// Converts `value`, which is the argument `parameter` of `function`.
pub(super) fn to_whole_number(
    value: &Value,
    parameter: &str,
    function: &str,
) -> Result<usize, Error> {
    match get_number(require_defined(value)?) {
        Some(number) if number >= 0.0 && number.fract() == 0.0 => Ok(number as usize),
        _ => Err(create_argument_error(
            format!(
                "the `{parameter}` of `{function}` must be a whole number from 0, not `{}`",
                format_value(value)
            ),
            "docs/generated-decks.md gives the order of the arguments",
        )),
    }
}
