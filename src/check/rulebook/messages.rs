//! The diagnostics of the rulebook check. Each warning's hint gives the `terms` entry that resolves it.

use super::claim::{Claim, Strictness};
use super::document::Document;
use super::tokens::{self, Count, Token};
use crate::diagnostics::{Code, Diagnostic, SourceSpan};
use crate::game::Set;

/// A message quotes no more bytes of a name than this.
const MAX_QUOTED_LENGTH: usize = 200;

/// A claim as its diagnostics cite it.
pub(super) struct Quote {
    /// The span of the count, with the name if that follows it.
    span: SourceSpan,
    min: usize,
    name: String,
    /// The start of a message about a mismatch.
    statement: String,
}

impl Quote {
    pub(super) fn new(claim: &Claim, count: &Count, document: &Document) -> Self {
        let Count { min, max, .. } = *count;
        let is_minimum = max == usize::MAX || claim.context.strictness == Strictness::AtLeast;
        let number = match is_minimum {
            true => format!("at least {min}"),
            false if min < max => format!("{min} to {max}"),
            false => min.to_string(),
        };
        let name = quote_text(&document.text[claim.name_range.clone()]);
        let end = count.range.end.max(claim.name_range.end);
        Self {
            span: document.get_span(&(count.range.start..end)),
            min,
            statement: format!("the rulebook lists {number} `{name}`"),
            name,
        }
    }

    pub(super) fn create_mismatch_error(&self, mismatch: &str, is_exact: bool) -> Diagnostic {
        let error = Diagnostic::new(Code::RulebookCount, self.statement.clone() + mismatch)
            .set_default_span(&self.span)
            .add_hint("correct the rulebook or the game, whichever is out of date");
        let hint = format_term_hint(&self.name, "count(…)");
        match is_exact {
            true => error,
            false => error.add_hint(format!("if it means something else, {hint}")),
        }
    }

    /// Repeats the `error` of a product at this factor, unless both are on one line.
    pub(super) fn relocate_error(&self, mut error: Diagnostic) -> Diagnostic {
        let line = self.span.get_line_number();
        error.span.take_if(|span| span.get_line_number() != line);
        error.set_default_span(&self.span)
    }

    /// Reports a mismatch of a number that may not be a count of the box.
    pub(super) fn create_mismatch_warning(&self, mismatch: &str) -> Diagnostic {
        let phrase = format!("{} {}", self.min, self.name);
        Diagnostic::new(Code::RulebookClaim, self.statement.clone() + mismatch)
            .set_default_span(&self.span)
            .add_hint(format_ignore_hint(phrase.trim_end()))
    }

    pub(super) fn create_missing_field_warning(&self) -> Diagnostic {
        self.create_mismatch_warning(", but no field of the pieces gives them, so the number was not checked")
            .add_hint("to check it, give the set such a field, as with `each = { color = [\"red\", \"blue\"] }`")
    }

    /// Reports a `problem` with the name, and suggests a term that maps it to `expression`.
    pub(super) fn create_name_warning(&self, problem: &str, expression: &str) -> Diagnostic {
        let name = match self.name.is_empty() {
            true => self.min.to_string(),
            false => self.name.clone(),
        };
        let message = format!("`{name}` {problem}, so it was not checked");
        let term_hint = format_term_hint(&name, expression);
        let false_term = format_term(&name, false);
        Diagnostic::new(Code::RulebookClaim, message)
            .set_default_span(&self.span)
            .add_hint(format!("to say what it counts, {term_hint}"))
            .add_hint(format!("if it is not a component: {false_term}"))
    }
}

/// Reports the first of `tokens`, a number that the grammar did not read.
pub(super) fn create_unread_warning(tokens: &[Token], document: &Document) -> Diagnostic {
    let length = 1 + usize::from(tokens.get(1).is_some_and(Token::is_word));
    let phrase = quote_text(&document.text[tokens::get_byte_range(&tokens[..length])]);
    let message = format!("it is unclear what `{phrase}` counts, so it was not checked");
    Diagnostic::new(Code::RulebookClaim, message)
        .set_default_span(&document.get_span(&tokens[0].range))
        .add_hint("write it as a whole number and a name, such as `12 cows`")
        .add_hint(format_ignore_hint(&phrase))
}

pub(super) fn create_omission_warning(set: &Set, heading: &SourceSpan) -> Diagnostic {
    let message = format!("the rulebook does not list `{}`", set.title);
    let term_hint = format_term_hint("that name", &format!("count({})", set.key));
    Diagnostic::new(Code::RulebookOmission, message)
        .set_default_span(&set.spans.header)
        .add_related_span(heading, "the list of components")
        .add_hint(format!("add `{} {}` to the list", set.total(), set.title))
        .add_hint(format!("if it is there by another name, {term_hint}"))
}

/// Returns the start of `text` on one line, without emphasis marks.
fn quote_text(text: &str) -> String {
    let text = text[..text.floor_char_boundary(MAX_QUOTED_LENGTH)].replace(['*', '`'], "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn format_term_hint(phrase: &str, expression: &str) -> String {
    format!("add to [rulebook]: {}", format_term(phrase, expression))
}

fn format_ignore_hint(phrase: &str) -> String {
    let term = format_term(phrase, false);
    format!("if this is not a component count, add to [rulebook]: {term}")
}

/// Formats a `terms` line. A JSON string is also a TOML basic string.
fn format_term(phrase: &str, value: impl Into<serde_json::Value>) -> String {
    let key = serde_json::Value::from(phrase);
    format!("terms = {{ {key} = {} }}", value.into())
}
