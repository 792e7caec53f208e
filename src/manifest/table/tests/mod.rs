//! Tests of reading and classifying data files.

mod json;
mod properties;
mod rows;
mod text;
mod workbooks;

use std::path::Path;

use super::*;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::input::Files;

fn read_with(name: &str, bytes: impl AsRef<[u8]>, options: &TableOptions) -> Result<DataFile> {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join(name), bytes).unwrap();
    read_data_file(
        &Files::new(directory.path(), None).unwrap(),
        Path::new(name),
        options,
    )
}

#[track_caller]
fn read_table(name: &str, bytes: impl AsRef<[u8]>) -> Table {
    read_with(name, bytes, &TableOptions::default())
        .unwrap()
        .tables
        .remove(0)
}

#[track_caller]
fn read_error(name: &str, bytes: impl AsRef<[u8]>) -> Diagnostic {
    read_with(name, bytes, &TableOptions::default()).unwrap_err()
}

fn is_past_limit(name: &str, bytes: impl AsRef<[u8]>) -> bool {
    read_error(name, bytes).code == Code::Limit
}

/// The fields and the pieces as `field|field / cell|cell / …`. No row may be ambiguous.
#[track_caller]
fn format_table(table: &Table) -> String {
    assert!(
        !format_classifications(table).contains('?'),
        "{:?}",
        table.grid.rows
    );
    let fields: Vec<&str> = table.columns.iter().map(|column| &*column.field).collect();
    let format_row = |row: &Row| {
        let get_text = |column: &Column| {
            row.get_cell(column.index)
                .map_or("", |cell| &cell.text)
                .to_owned()
        };
        table
            .columns
            .iter()
            .map(get_text)
            .collect::<Vec<_>>()
            .join("|")
    };
    std::iter::once(fields.join("|"))
        .chain(table.iter_pieces().map(format_row))
        .collect::<Vec<_>>()
        .join(" / ")
}

/// A character for each non-empty row: `H` header, `P` piece, `-` skipped and `?` ambiguous.
fn format_classifications(table: &Table) -> String {
    let format_row = |row: &Row| match row.classification {
        RowClassification::Header => 'H',
        RowClassification::Piece => 'P',
        RowClassification::Skipped(_) => '-',
        RowClassification::Ambiguous(_) => '?',
    };
    table.grid.rows.iter().map(format_row).collect()
}
