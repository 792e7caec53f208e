//! The filter `format_table`, which writes a lookup table as Markdown.

use minijinja::{Error, State, Value};

use super::error::wrap_diagnostic;
use super::operators::require_defined;
use super::records::LookupTable;
use super::value::format_with_styles;
use crate::diagnostics::{Code, Diagnostic};

/// A column is centred if none of its cells has more characters than this.
const MAX_CENTERED_LENGTH: usize = 8;

pub(super) fn format_table(state: &mut State, value: &Value) -> Result<String, Error> {
    let Some(table) = require_defined(value)?.downcast_object_ref::<LookupTable>() else {
        let error = Diagnostic::new(Code::Expression, "`format_table` requires a lookup table");
        return Err(wrap_diagnostic(error.add_hint(
            "define it under `tables`, as in [tables.combat_results]",
        )));
    };
    let records = &table.records;
    state.consume_fuel((records.rows.len() * records.columns.len()) as u64)?;
    // The header, the alignments and the rows.
    let mut lines = vec![String::from("|"); records.rows.len() + 2];
    for (field, header) in records.columns.iter().zip(&table.headers) {
        if header.len() > 1 && header.starts_with(['_', '#']) {
            continue;
        }
        let mut is_centered = true;
        for (line, row) in lines[2..].iter_mut().zip(&records.rows) {
            let text = row.fields.get(field).map(format_with_styles);
            let text = text.unwrap_or_default();
            is_centered &= text.chars().count() <= MAX_CENTERED_LENGTH;
            push_cell(line, &text);
        }
        push_cell(&mut lines[0], header);
        lines[1].push_str(if is_centered { ":-:|" } else { "---|" });
    }
    // The final line break keeps the next line of the enclosing text from becoming a row.
    Ok(lines.join("\n") + "\n")
}

/// Appends `text` and the end of its cell to `line`. Only icons, check boxes and images remain markup.
fn push_cell(line: &mut String, text: &str) {
    line.push(' ');
    for (index, text_line) in text.lines().enumerate() {
        if index > 0 {
            line.push_str("<br>");
        }
        // A leading dash would be a bullet.
        if text_line.trim_start().starts_with("- ") {
            line.push('\\');
        }
        for character in text_line.trim().chars() {
            if matches!(character, '\\' | '|' | '*' | '<') {
                line.push('\\');
            }
            line.push(character);
        }
    }
    line.push_str(" |");
}
