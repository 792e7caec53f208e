//! A piece's number of copies, from a cell or an expression.

use std::sync::Arc;

use crate::diagnostics::{Code, Diagnostic, Result, SourceSpan};
use crate::expr::{self, Program, Scope, Value};
use crate::limits;

/// Converts a value to a number of copies.
pub(crate) fn to_copy_count(value: &Value) -> Result<usize> {
    match expr::to_number(value)? {
        number if number > limits::MAX_COPIES as f64 => Err(limits::create_limit_error(
            format!("{number} copies are too many"),
            limits::MAX_COPIES,
        )),
        number if number >= 0.0 && (number - number.round()).abs() < 1e-9 => {
            Ok(number.round() as usize)
        }
        _ => Err(Diagnostic::new(
            Code::Quantity,
            format!("`{}` is not a number of copies", expr::format_value(value)),
        )
        .add_hint(
            "write a whole number, or 0 to leave the piece out; `//` divides and rounds down",
        )),
    }
}

/// The cell that gives a row's copies.
pub(crate) struct QuantityCell {
    pub field: Arc<str>,
    value: Value,
    span: SourceSpan,
    /// Present unless the cell is a plain number.
    pub program: Option<Program>,
}

impl QuantityCell {
    /// `header` is the column's, as typed.
    pub(crate) fn new(
        field: Arc<str>,
        value: &Value,
        header: &str,
        span: &SourceSpan,
    ) -> Result<Self> {
        let mut cell = Self {
            field,
            value: value.clone(),
            span: span.clone(),
            program: None,
        };
        if value.as_str().is_none() || expr::to_number(value).is_ok() {
            return Ok(cell);
        }
        let text = expr::format_value(value);
        // `1-1` is a range, a code or a date that a spreadsheet made, and nobody means it as a subtraction.
        if text
            .chars()
            .all(|c| c.is_ascii_digit() || " -–/".contains(c))
        {
            return Err(cell.describe_error(Diagnostic::new(Code::Quantity, ""), header));
        }
        // `x2` and `2×`.
        let multiplier = text.trim_matches(['x', 'X', '×', ' ']);
        let expression = if multiplier.parse::<u32>().is_ok() {
            multiplier
        } else {
            &text
        };
        cell.program = Some(
            Program::compile_expression(expression, span)
                .map_err(|error| cell.describe_error(error, header))?,
        );
        Ok(cell)
    }

    pub(crate) fn evaluate(&self, scope: &Scope, header: &str) -> Result<usize> {
        let value = match &self.program {
            Some(program) => program.evaluate(scope),
            None => Ok(scope.get(&self.field).unwrap_or_default()),
        };
        value
            .and_then(|value| to_copy_count(&value))
            .map_err(|error| self.describe_error(error, header))
    }

    fn describe_error(&self, mut cause: Diagnostic, header: &str) -> Diagnostic {
        if cause.code == Code::Limit {
            return cause.set_default_span(&self.span);
        }
        let message = format!(
            "`{}` under `{header}` is not a number of copies",
            expr::format_value(&self.value)
        );
        let mut error = Diagnostic::new(Code::Quantity, message).set_default_span(&self.span);
        error.hints.extend(
            cause
                .hints
                .drain(..)
                .filter(|hint| hint.starts_with("did you mean")),
        );
        error.add_hint(
            "write a whole number, 0 to leave the piece out, or an expression such as 2 * players",
        )
    }
}
