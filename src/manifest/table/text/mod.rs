//! Reads CSV and TSV into a grid.

mod dialect;
mod parser;

use std::path::Path;
use std::sync::Arc;

use parser::{Dialect, RowParser};

use super::classification::{Ambiguity, RowClassification};
use super::grid::{Grid, GridMetadata, Row};
use super::limits::check_grid_size;
use crate::diagnostics::{Code, Diagnostic, Result, Source};
use crate::limits;

/// Reads `source`, whose line ends are normalized. `original_text` has them as they were saved.
pub(crate) fn read_text(
    source: Arc<Source>,
    original_text: &str,
    separator: Option<char>,
) -> Result<Grid> {
    let text = &source.text;
    if text.contains('\0') {
        return Err(Diagnostic::new(
            Code::Data,
            format!("`{}` is not plain text", source.path.display()),
        )
        .add_hint(
            "save it again as CSV in UTF-8, or if it is a workbook, end its name in .xlsx or .ods",
        ));
    }
    let declared = separator.or_else(|| parser::parse_separator_directive(text.lines().next()?));
    let (separator, alternative) =
        declared.map_or_else(|| dialect::detect_separator(text), |it| (it, None));
    let has_quoting = separator != '\t' || dialect::detect_tsv_quoting(text);
    let dialect = Dialect {
        separator,
        has_quoting,
        soft_breaks: &[],
    };
    let mut rows = parse_rows(&source.path, text, dialect)?;

    // Where rows end in CRLF, a bare line feed is a break inside a cell, if that makes the rows equally wide.
    if !is_rectangular(&rows) && original_text.contains("\r\n") {
        let soft_breaks = find_bare_line_feeds(original_text);
        if !soft_breaks.is_empty() {
            let joined_rows = parse_rows(
                &source.path,
                text,
                Dialect {
                    soft_breaks: &soft_breaks,
                    ..dialect
                },
            )?;
            if joined_rows.len() > 1 && is_rectangular(&joined_rows) {
                rows = joined_rows;
            }
        }
    }
    if let Some((row, alternative)) = rows.first_mut().zip(alternative) {
        row.classification = RowClassification::Ambiguous(Ambiguity::Separator { alternative });
    }
    let metadata = GridMetadata {
        separator: Some(separator),
        ..GridMetadata::default()
    };
    Ok(Grid {
        source,
        tab_name: None,
        rows,
        metadata,
    })
}

fn parse_rows(path: &Path, text: &str, dialect: Dialect) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let mut cell_count = 0;
    for row in RowParser::new(text, dialect, 2 * limits::MAX_CELLS) {
        cell_count += row.cells.len();
        check_grid_size(path, rows.len(), cell_count)?;
        rows.push(row);
    }
    Ok(rows)
}

fn is_rectangular(rows: &[Row]) -> bool {
    rows.array_windows()
        .all(|[above, below]| above.width == below.width)
}

/// The offset of each line feed without a carriage return, once CRLF has become LF.
fn find_bare_line_feeds(original_text: &str) -> Vec<usize> {
    let mut offsets = Vec::new();
    let mut removed_count = 0;
    for (offset, _) in original_text.match_indices('\n') {
        if original_text[..offset].ends_with('\r') {
            removed_count += 1;
        } else {
            offsets.push(offset - removed_count);
        }
    }
    offsets
}
