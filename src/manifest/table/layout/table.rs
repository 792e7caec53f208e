//! A grid whose header, columns and row classifications are known.

use super::columns::{Column, find_column, name_columns};
use super::header::{HeaderChoice, HeaderConfidence, find_header};
use super::{body, numbers};
use crate::diagnostics::{Code, Diagnostic, Result, SourceSpan};
use crate::manifest::table::classification::{Ambiguity, RowClassification, SkipReason};
use crate::manifest::table::grid::{Cell, Grid, Row};
use crate::manifest::table::limits::check_table_size;
use crate::manifest::table::options::TableOptions;
use crate::strings;
use crate::strings::format_column_letters;

#[derive(Debug)]
pub(crate) struct Table {
    pub grid: Grid,
    /// In ascending order of index.
    pub columns: Vec<Column>,
    /// The header's row number, if nothing in the file confirms that it is the header.
    pub assumed_header_row: Option<usize>,
}

impl Table {
    pub(crate) fn new(mut grid: Grid, options: &TableOptions) -> Result<Self> {
        let header = choose_header(&grid, options)?;
        let body_start = grid
            .rows
            .partition_point(|row| row.number <= header.row_number);
        let (top, body) = grid.rows.split_at_mut(body_start);
        for row in top.iter_mut().filter(|row| is_open_to_inference(row)) {
            row.classification = match header.confidence {
                _ if row.number < header.row_number => {
                    RowClassification::Skipped(SkipReason::AboveHeader)
                }
                HeaderConfidence::Doubtful { suggested_row } => {
                    RowClassification::Ambiguous(Ambiguity::Header { suggested_row })
                }
                _ => RowClassification::Header,
            };
        }
        let header_row = top.last();
        let columns = name_columns(header_row, body, &options.columns);
        if let Some(separator) = grid.metadata.separator {
            numbers::resolve_thousands(body, separator);
            if separator == ',' && options.footer_row_count.is_none() {
                numbers::mark_split_numbers(body, &columns);
            }
        }
        if grid.metadata.is_structured {
            body::skip_footer(body, options);
        } else {
            body::classify_body(body, header_row, &columns, options);
        }
        let assumed_header_row =
            (header.confidence == HeaderConfidence::Assumed).then_some(header.row_number);
        let table = Self {
            grid,
            columns,
            assumed_header_row,
        };
        let piece_count = table.iter_pieces().count();
        check_table_size(
            &table.grid.source.path,
            piece_count,
            piece_count.saturating_mul(table.columns.len()),
        )?;
        table.check_column_order(header.row_number)?;
        Ok(table)
    }

    pub(crate) fn iter_pieces(&self) -> impl Iterator<Item = &Row> {
        self.grid
            .rows
            .iter()
            .filter(|row| row.classification == RowClassification::Piece)
    }

    /// The cells of `column` in the rows that are pieces.
    pub(crate) fn iter_cells(&self, column: &Column) -> impl Iterator<Item = &Cell> {
        let index = column.index;
        self.iter_pieces()
            .filter_map(move |row| row.get_cell(index))
    }

    /// `None` for a cell beside the table.
    pub(crate) fn get_column(&self, cell: &Cell) -> Option<&Column> {
        Some(&self.columns[find_column(&self.columns, cell.column)?])
    }

    pub(crate) fn find_field(&self, field: &str) -> Option<&Column> {
        self.columns.iter().find(|column| &*column.field == field)
    }

    /// The tab's name, or else the file's stem.
    pub(crate) fn get_source_name(&self) -> String {
        let get_stem = || {
            self.grid
                .source
                .path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into()
        };
        self.grid.tab_name.clone().unwrap_or_else(get_stem)
    }

    pub(crate) fn get_cell_span(&self, cell: &Cell) -> SourceSpan {
        self.grid.source.get_span(cell.range.clone())
    }

    /// `columns` names by position, so a column that has since moved would get another column's name.
    fn check_column_order(&self, header_number: usize) -> Result<()> {
        let Some(header) = self
            .grid
            .rows
            .iter()
            .find(|row| row.number == header_number)
        else {
            return Ok(());
        };
        let is_renamed = |cell: &Cell| {
            self.get_column(cell).is_some_and(|column| {
                column.header != cell.text
                    && strings::to_field_name(&column.header) != strings::to_field_name(&cell.text)
            })
        };
        for cell in header.cells.iter().filter(|cell| is_renamed(cell)) {
            let Some(other) = self.find_field(&strings::to_field_name(&cell.text)) else {
                continue;
            };
            if header.get_cell(other.index).is_some_and(|replaced| {
                self.find_field(&strings::to_field_name(&replaced.text))
                    .is_some()
            }) {
                let [actual, expected] = [cell.column, other.index].map(format_column_letters);
                let message = format!(
                    "the header `{}` is in column {actual}, but `columns` lists it for column {expected}",
                    cell.text
                );
                return Err(Diagnostic::new(Code::Data, message)
                    .set_default_span(&self.get_cell_span(cell))
                    .add_hint(
                        "`columns` names the columns by position; put it in the file's order",
                    ));
            }
        }
        Ok(())
    }
}

/// Whether the reader left the row's classification to the layout.
fn is_open_to_inference(row: &Row) -> bool {
    matches!(
        row.classification,
        RowClassification::Piece | RowClassification::Skipped(SkipReason::Totals)
    )
}

fn choose_header(grid: &Grid, options: &TableOptions) -> Result<HeaderChoice> {
    let confirm = |row_number| HeaderChoice {
        row_number,
        confidence: HeaderConfidence::Confirmed,
    };
    let create_error =
        |problem: &str| Diagnostic::new(Code::Data, format!("{} {problem}", grid.format_name()));
    if grid.metadata.is_structured {
        return Ok(confirm(0));
    }
    let inferred = find_header(&grid.rows, &grid.metadata).ok_or_else(|| {
        create_error("is empty").add_hint(
            "write a row of headers, such as `name` and `count`, and then a row for each piece",
        )
    })?;
    match options.header_row {
        None => Ok(inferred),
        Some(number) if number == 0 || grid.rows.iter().any(|row| row.number == number) => {
            Ok(confirm(number))
        }
        Some(number) => Err(create_error(&format!(
            "has nothing in row {number}, which `header_row` names"
        ))
        .add_hint(format!(
            "the header appears to be row {}",
            inferred.row_number
        ))),
    }
}
