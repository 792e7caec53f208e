//! Fills in the `{{ }}` expressions of a rulebook, and maps the resulting text back to the file.
//!
//! It knows nothing of the list of components, so any reader of the Markdown can start from it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::diagnostics::{Code, Diagnostic, Report, Result, Source, SourceSpan};
use crate::expr::{self, Program, Value};
use crate::game::Game;
use crate::limits;

pub(crate) struct Document {
    pub source: Arc<Source>,
    /// The text of `source`, with each expression replaced by its value.
    pub text: String,
    /// In ascending order.
    substitutions: Vec<Substitution>,
}

struct Substitution {
    source_range: Range<usize>,
    text_range: Range<usize>,
}

impl Document {
    /// Evaluates each expression in each of `games`, and inserts its value in the last one.
    pub(crate) fn fill_expressions(
        source: Arc<Source>,
        games: &[&Game],
        report: &mut Report,
    ) -> Self {
        let mut text = String::new();
        let mut substitutions = Vec::new();
        let mut values = HashMap::new();
        let mut copied_length = 0;
        for (start, _) in source.text.match_indices("{{") {
            if start < copied_length || source.text[..start].ends_with('\\') {
                continue;
            }
            let Some(length) = source.text[start..].find("}}") else {
                let error = Diagnostic::new(Code::Expression, "this `{{` has no closing `}}`")
                    .set_default_span(&source.get_span(start..start + 2));
                report.push(error.add_hint("close it, or write `\\{{` to print the braces"));
                break;
            };
            let source_range = start..start + length + 2;
            let span = source.get_span(source_range.clone());
            let code = &source.text[source_range.clone()];
            // Errors are not cached, so that each is reported at its own line.
            if !values.contains_key(code)
                && let Some(value) = report.record_error(format_expression(&span, games))
            {
                values.insert(code, value);
            }
            let value = values.get(code).map_or("", String::as_str);
            if text.len() + value.len() > limits::MAX_TEXT_BYTES {
                let limit = format!("{} MB", limits::MAX_TEXT_BYTES >> 20);
                let error = limits::create_limit_error("this rulebook grows too large", limit);
                report.push(error.set_default_span(&span));
                break;
            }
            text += &source.text[copied_length..start];
            copied_length = source_range.end;
            substitutions.push(Substitution {
                source_range,
                text_range: text.len()..text.len() + value.len(),
            });
            text += value;
        }
        text += &source.text[copied_length..];
        Self {
            source,
            text,
            substitutions,
        }
    }

    /// Converts a range of `text` to a span of the file. Any part of a value maps to its whole expression.
    pub(crate) fn get_span(&self, range: &Range<usize>) -> SourceSpan {
        let last_offset = range.end.saturating_sub(1).max(range.start);
        let start = self.locate_byte(range.start).start;
        self.source
            .get_span(start..self.locate_byte(last_offset).end)
    }

    /// Returns the expression that produced all of `range`.
    pub(crate) fn find_expression(&self, range: &Range<usize>) -> Option<&str> {
        let first = self.locate_byte(range.start);
        (first.len() > 1 && first == self.locate_byte(range.end - 1))
            .then(|| &self.source.text[first])
    }

    fn locate_byte(&self, offset: usize) -> Range<usize> {
        let preceding_count = self
            .substitutions
            .partition_point(|substitution| substitution.text_range.start <= offset);
        let start = match self.substitutions[..preceding_count].last() {
            Some(last) if offset < last.text_range.end => return last.source_range.clone(),
            Some(last) => last.source_range.end + offset - last.text_range.end,
            None => offset,
        };
        start..start + 1
    }
}

/// Returns the formatted value of the expression at `span` in the last of `games`.
fn format_expression(span: &SourceSpan, games: &[&Game]) -> Result<String> {
    let program = Program::compile_expression(span.get_text(), span)?;
    let mut text = String::new();
    for game in games {
        if let Some(value) = evaluate_program(&program, game)? {
            text = expr::format_value(&value).into_owned();
        }
    }
    Ok(text)
}

/// Evaluates `program`, where a whole set means its number of copies. Returns `None` if it uses an invalid set.
pub(super) fn evaluate_program(program: &Program, game: &Game) -> Result<Option<Value>> {
    if game.uses_invalid_set(program) {
        return Ok(None);
    }
    let value = program.evaluate(&game.create_scope())?;
    let copy_count = value
        .downcast_object_ref::<expr::Records>()
        .map(|set| set.rows.iter().map(|row| row.copies).sum::<usize>());
    Ok(Some(copy_count.map_or(value, Value::from)))
}
