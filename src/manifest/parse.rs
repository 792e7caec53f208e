//! Parses TOML into typed tables, and reports every error rather than just the first.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use crate::diagnostics::{Code, Diagnostic, Report, Source, ValueError};

/// Each error costs one more pass over the file.
const MAX_ERROR_COUNT: usize = 100;

/// The keys that lead from the top of a file to an entry.
pub(crate) type KeyPath = Vec<String>;

/// Deserializes `source` without its invalid entries, and also returns their paths.
pub(crate) fn parse_document<T: DeserializeOwned>(
    source: &Arc<Source>,
    report: &mut Report,
) -> Option<(T, Vec<KeyPath>)> {
    let (mut table, syntax_errors) = DeTable::parse_recoverable(&source.text);
    if !syntax_errors.is_empty() {
        // One typing error causes several parser errors on its line.
        let mut reported_lines = HashSet::new();
        let diagnostics = syntax_errors
            .iter()
            .map(|error| convert_syntax_error(source, error));
        let is_first_on_line = |diagnostic: &Diagnostic| {
            reported_lines.insert(diagnostic.span.as_ref().map(|span| span.get_line_number()))
        };
        report.extend(diagnostics.filter(is_first_on_line).take(MAX_ERROR_COUNT));
        return None;
    }
    // serde stops at the first error, so each invalid entry is removed and the rest is tried again.
    let mut removed_keys: Vec<KeyPath> = Vec::new();
    while removed_keys.len() < MAX_ERROR_COUNT {
        let error = match T::deserialize(toml::de::Deserializer::from(table.clone())) {
            Ok(value) => return Some((value, removed_keys)),
            Err(error) => error,
        };
        let range = error.span().unwrap_or_default();
        let path = remove_from_table(table.get_mut(), &range);
        // A required key that was invalid, and so was removed, is not reported as missing too.
        let has_removed_child =
            |path: &KeyPath| removed_keys.iter().any(|removed| removed.starts_with(path));
        if !(error.message().starts_with("missing field")
            && path.as_ref().is_some_and(has_removed_child))
        {
            report.push(
                convert_serde_message(error.message()).set_default_span(&source.get_span(range)),
            );
        }
        removed_keys.push(path?);
    }
    None
}

fn convert_syntax_error(source: &Arc<Source>, error: &toml::de::Error) -> Diagnostic {
    let span = source.get_span(error.span().unwrap_or_default());
    let line = source.get_line_span(span.get_line_number());
    let hint = match line.get_text() {
        text if text.contains(['“', '”', '‘', '’']) => {
            "a word processor has curled these quotes; use straight ones: \""
        }
        text if text.contains('\\') => "write paths with / rather than \\",
        _ if error.message().contains("duplicate") => {
            "each key and each [table] may appear only once"
        }
        _ => "each line is `key = value`, and text and lengths go in quotes, as in size = \"15mm\"",
    };
    Diagnostic::new(
        Code::Manifest,
        format!("this is not valid TOML: {}", error.message()),
    )
    .set_default_span(&span)
    .add_hint(hint)
}

/// serde reports its own errors only as text, whose forms `serde::de::Error` documents.
pub(super) fn convert_serde_message(message: &str) -> Diagnostic {
    if let Some(error) = ValueError::from_serde_message(message) {
        return error.into_diagnostic();
    }
    let mut quoted_names = message.split('`').skip(1).step_by(2);
    let first = quoted_names.next().unwrap_or_default();
    if message.starts_with("unknown field") {
        Diagnostic::new(Code::UnknownKey, format!("unknown key `{first}`"))
            .suggest_name(first, quoted_names)
    } else if message.starts_with("unknown variant") {
        Diagnostic::new(
            Code::Manifest,
            format!("`{first}` is not one of the choices"),
        )
        .suggest_name(first, quoted_names)
    } else if message.starts_with("missing field") {
        Diagnostic::new(Code::Manifest, format!("this table needs `{first}`"))
            .add_hint(format!("add a line: {first} = \"…\""))
    } else if let Some((_, expected)) = message.rsplit_once(", expected ") {
        let description = match expected {
            "a string" => "text in quotes",
            "a sequence" => "a list in [square brackets]",
            "a boolean" => "true or false",
            table if table == "a map" || table.starts_with("struct") => {
                "a table, such as [cards.events] or { name = \"…\" }"
            }
            other => other,
        };
        Diagnostic::new(Code::Manifest, format!("this must be {description}"))
            .add_hint("docs/manifest.md describes each key")
    } else {
        Diagnostic::new(Code::Manifest, message)
    }
}

/// Removes the entry whose key or value is at `range`, and returns the keys that led to it.
fn remove_from_table(table: &mut DeTable<'_>, range: &Range<usize>) -> Option<KeyPath> {
    let (key, child_path) = table.iter_mut().find_map(|(key, value)| {
        let child_path = remove_from_value(value.get_mut(), range);
        (child_path.is_some() || key.span() == *range || value.span() == *range)
            .then(|| (key.clone(), child_path))
    })?;
    if child_path.is_none() {
        table.remove(&key);
    }
    Some(
        std::iter::once(key.get_ref().to_string())
            .chain(child_path.unwrap_or_default())
            .collect(),
    )
}

fn remove_from_value(value: &mut DeValue<'_>, range: &Range<usize>) -> Option<KeyPath> {
    match value {
        DeValue::Table(table) => remove_from_table(table, range),
        DeValue::Array(items) => items
            .iter_mut()
            .find_map(|item| remove_from_value(item.get_mut(), range))
            .or_else(|| {
                let removed_index = items.iter().position(|item| item.span() == *range)?;
                *items = items
                    .iter()
                    .enumerate()
                    .filter(|(index, _)| *index != removed_index)
                    .map(|(_, item)| item.clone())
                    .collect();
                Some(Vec::new())
            }),
        _ => None,
    }
}
