//! `list --rows`: the classification of every row and tab of a game's data files.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::diagnostics::{SourceSpan, sanitize_line};
use crate::game::Game;
use crate::manifest::table::{DataFile, RowClassification, SkipReason, SkippedTab, Table};

/// The human format quotes at most this many characters of a row.
const MAX_TEXT_LENGTH: usize = 60;

/// A set or a lookup table.
#[derive(Clone, Copy)]
struct FileReader<'a> {
    /// The first part of its name in the manifest.
    kind_name: &'a str,
    key: &'a str,
    filtered_rows: &'a [SourceSpan],
}

/// A row as one set or lookup table reads it, after `where`.
struct ListedRow<'a> {
    number: usize,
    classification: RowClassification,
    text: &'a str,
}

fn list_rows<'a>(reader: FileReader, table: &'a Table) -> Vec<ListedRow<'a>> {
    let source = &table.grid.source;
    let filtered_rows = reader
        .filtered_rows
        .iter()
        .filter(|span| Arc::ptr_eq(&span.source, source));
    let filtered_offsets: HashSet<usize> = filtered_rows.map(|span| span.range.start).collect();
    // The header that a JSON file's keys make is not a row of the file.
    let rows = table.grid.rows.iter().filter(|row| row.number > 0);
    rows.map(|row| ListedRow {
        number: row.number,
        classification: match filtered_offsets.contains(&row.range.start) {
            true => RowClassification::Skipped(SkipReason::Filtered),
            false => row.classification.clone(),
        },
        text: &source.text[row.range.clone()],
    })
    .collect()
}

fn iter_files(game: &Game) -> impl Iterator<Item = (FileReader<'_>, &DataFile)> {
    let set_files = game.sets.iter().flat_map(|set| {
        let reader = FileReader {
            kind_name: set.kind.get_name(),
            key: &set.key,
            filtered_rows: &set.filtered_rows,
        };
        set.data_files.iter().map(move |file| (reader, file))
    });
    let table_files = game.tables.iter().flat_map(|table| {
        let reader = FileReader {
            kind_name: "tables",
            key: &table.name,
            filtered_rows: &table.filtered_rows,
        };
        table.data_files.iter().map(move |file| (reader, file))
    });
    set_files.chain(table_files)
}

fn get_skip_reason(tab: &SkippedTab) -> &'static str {
    if tab.is_hidden {
        "hidden"
    } else {
        "not selected by `sheet`"
    }
}

pub(crate) fn format_rows(game: &Game) -> String {
    let mut lines = Vec::new();
    for (reader, file) in iter_files(game) {
        for table in &file.tables {
            lines.push(format!(
                "{}.{} reads {}:",
                reader.kind_name,
                reader.key,
                table.grid.format_name()
            ));
            for ListedRow {
                number,
                classification,
                text,
            } in list_rows(reader, table)
            {
                let reason = classification
                    .get_reason()
                    .map(|reason| format!("  ({reason})"))
                    .unwrap_or_default();
                let quoted: String = text.chars().take(MAX_TEXT_LENGTH).collect();
                let ellipsis = if quoted.len() < text.len() { "…" } else { "" };
                lines.push(format!(
                    "{number:>6}  {:<9}  {quoted}{ellipsis}{reason}",
                    classification.get_name()
                ));
            }
        }
        lines.extend(file.skipped_tabs.iter().map(|tab| {
            format!(
                "   tab  skipped    {}  ({})",
                tab.name,
                get_skip_reason(tab)
            )
        }));
        lines.push(String::new());
    }
    lines.pop();
    if lines.is_empty() {
        lines.push(format!("{} reads no data file.", game.name));
    }
    lines
        .iter()
        .map(|line| sanitize_line(line))
        .collect::<Vec<_>>()
        .join("\n")
}

pub(crate) fn serialize_rows(game: &Game) -> Value {
    let serialize_file = |(reader, file): (FileReader, &DataFile)| {
        let serialize_row = |row: ListedRow| json!({ "row": row.number, "classification": row.classification.get_name(), "reason": row.classification.get_reason() });
        let read_tabs = file.tables.iter().map(|table| {
            let rows: Vec<Value> = list_rows(reader, table).into_iter().map(serialize_row).collect();
            json!({ "tab": table.grid.tab_name, "classification": "read", "reason": null, "rows": rows })
        });
        let skipped_tabs = file.skipped_tabs.iter().map(|tab| json!({ "tab": tab.name, "classification": "skipped", "reason": get_skip_reason(tab), "rows": [] }));
        let path = file
            .path
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        json!({ "set": reader.key, "file": path, "tabs": read_tabs.chain(skipped_tabs).collect::<Vec<_>>() })
    };
    json!({ "game": game.name, "files": iter_files(game).map(serialize_file).collect::<Vec<_>>() })
}
