//! Turns what the reader decided, or could not decide, into diagnostics.

use indexmap::IndexMap;

use super::classification::{Ambiguity, RowClassification, SkipReason};
use super::grid::{Cell, CellFault, Row};
use super::layout::columns::{Column, create_field_name};
use super::layout::table::Table;
use super::reader::DataFile;
use crate::diagnostics::{Code, Diagnostic};
use crate::strings;
use crate::strings::format_column_letters;

/// The summary lists at most this many row ranges for a reason, cells or tabs.
const MAX_LISTED_COUNT: usize = 6;
/// The summary quotes at most this many characters of a row.
const MAX_QUOTED_LENGTH: usize = 24;

/// A separator as the value of the `separator` key.
pub(crate) fn format_separator(separator: char) -> String {
    format!("{:?}", separator.to_string())
}

/// The error for an ambiguous row. It names the row, the cause, and the key that resolves it.
pub(crate) fn describe_ambiguity(table: &Table, row: &Row, ambiguity: Ambiguity) -> Diagnostic {
    let number = row.number;
    let rows_to_end = table.grid.rows.len()
        - table
            .grid
            .rows
            .partition_point(|other| other.number < number);
    let hint = match ambiguity {
        Ambiguity::Header { suggested_row } if suggested_row == 0 || suggested_row == number => {
            format!(
                "if it is, set `header_row = {number}`; if the list has no header, set `header_row = 0` and name the `columns`"
            )
        }
        Ambiguity::Header { suggested_row } => {
            format!(
                "if it is, set `header_row = {number}`; if it is a title, set `header_row = {suggested_row}`"
            )
        }
        Ambiguity::Separator { alternative } => {
            let [first, second] =
                [table.grid.metadata.separator.unwrap_or(','), alternative].map(format_separator);
            format!("set `separator = {first}` or `separator = {second}`")
        }
        Ambiguity::Totals { .. }
        | Ambiguity::Heading
        | Ambiguity::Nameless
        | Ambiguity::SecondHeader => {
            format!(
                "if it is a piece, set `footer_row_count = 0`; if not, drop it with `where`, or drop it and all below it with `footer_row_count = {rows_to_end}`"
            )
        }
        Ambiguity::Hidden | Ambiguity::Struck => {
            r#"set `hidden_rows = "skip"` or `hidden_rows = "print"`"#.into()
        }
        Ambiguity::ExtraCell { column } => format!(
            "put double quotes round a cell that holds the separator; or name column {} in the header or in `columns`; or set `separator`",
            format_column_letters(column)
        ),
        Ambiguity::SplitNumber { .. } => {
            "write the number without its comma; if they are two cells, set `footer_row_count = 0`"
                .into()
        }
        Ambiguity::UnmatchedQuote => {
            r#"end the cell with a quote, and double each quote inside it: "a 12"" ruler""#.into()
        }
    };
    let cell = match ambiguity {
        Ambiguity::ExtraCell { column } | Ambiguity::SplitNumber { column } => row.get_cell(column),
        _ => None,
    };
    let span = cell.map_or_else(
        || table.grid.get_row_span(row),
        |cell| table.get_cell_span(cell),
    );
    let message = format!(
        "row {number} of {} {}",
        table.grid.format_name(),
        ambiguity.get_description()
    );
    Diagnostic::new(Code::Data, message)
        .set_default_span(&span)
        .add_hint(hint)
}

/// The error for a column that may or may not give the copies.
pub(crate) fn describe_doubtful_quantity(table: &Table, column: &Column) -> Diagnostic {
    let header = table
        .grid
        .rows
        .iter()
        .find(|row| row.classification == RowClassification::Header);
    let span = header
        .and_then(|row| row.get_cell(column.index))
        .map(|cell| table.get_cell_span(cell));
    let message = format!(
        "the column `{}` of {} may or may not give the copies",
        column.header,
        table.grid.format_name()
    );
    let remedy = match column.field.starts_with(char::is_numeric) {
        true => "rename the column `Count`".to_owned(),
        false => format!("set `count = \"{}\"`", column.field),
    };
    Diagnostic::new(Code::Data, message)
        .set_default_span(&span.unwrap_or_else(|| table.grid.source.get_line_span(1)))
        .add_hint(format!(
            "if it does, {remedy}; for one copy of each row, set `count = 1`"
        ))
}

/// The error for a cell that holds an error value or an uncalculated formula, if it does.
pub(crate) fn describe_fault(table: &Table, row: &Row, cell: &Cell) -> Option<Diagnostic> {
    let (problem, hint) = match cell.get_metadata().fault? {
        CellFault::ErrorValue => (
            format!("shows the error `{}`", cell.text),
            "correct its formula in the spreadsheet",
        ),
        CellFault::NotCalculated => (
            "holds a formula without its result".into(),
            "open the workbook in a spreadsheet program, recalculate it and save it",
        ),
    };
    let message = format!(
        "cell {} of {} {problem}",
        format_address(row, cell),
        table.grid.format_name()
    );
    Some(
        Diagnostic::new(Code::Data, message)
            .set_default_span(&table.get_cell_span(cell))
            .add_hint(hint),
    )
}

fn format_address(row: &Row, cell: &Cell) -> String {
    format!("{}{}", format_column_letters(cell.column), row.number)
}

/// One line on all that `file` holds and no piece gets, and on what was assumed. `None` if there is nothing to say.
///
/// Other tabs are named only if `lists_tabs`, since a set that names its tabs has chosen to skip the rest.
pub(crate) fn summarize_file(file: &DataFile, lists_tabs: bool) -> Option<Diagnostic> {
    let mut parts: Vec<String> = file.tables.iter().filter_map(summarize_table).collect();
    if lists_tabs && !file.skipped_tabs.is_empty() {
        let names = file
            .skipped_tabs
            .iter()
            .map(|tab| format!("`{}`", tab.name));
        let read_name = file.tables.first()?.grid.format_name();
        parts.push(format!(
            "only {read_name} is read, not {} (`sheet` selects tabs)",
            strings::format_list(names, MAX_LISTED_COUNT)
        ));
    }
    let span = file.tables.first()?.grid.source.get_line_span(1);
    (!parts.is_empty()).then(|| {
        Diagnostic::new(Code::SkippedRows, parts.join("; "))
            .set_default_span(&span)
            .add_hint("`punchboard list --rows` shows every row")
    })
}

fn summarize_table(table: &Table) -> Option<String> {
    let mut skipped_rows = IndexMap::<SkipReason, Vec<&Row>>::new();
    for row in &table.grid.rows {
        if let RowClassification::Skipped(reason) = row.classification {
            skipped_rows.entry(reason).or_default().push(row);
        }
    }
    let mut skipped: Vec<String> = skipped_rows
        .iter()
        .map(|(reason, rows)| format!("{} ({})", format_rows(rows), reason.get_description()))
        .collect();
    let cells = table
        .iter_pieces()
        .flat_map(|row| row.cells.iter().map(move |cell| (row, cell)));
    let mut stray_cells = cells
        .filter(|(_, cell)| !cell.text.is_empty() && table.get_column(cell).is_none())
        .peekable();
    if stray_cells.peek().is_some() {
        let addresses = stray_cells.map(|(row, cell)| format_address(row, cell));
        skipped.push(format!(
            "{} (under no header)",
            strings::format_list(addresses, MAX_LISTED_COUNT)
        ));
    }
    skipped.extend(table.grid.metadata.notices.iter().cloned());

    let mut statements = Vec::new();
    statements.extend((!skipped.is_empty()).then(|| format!("skipped {}", skipped.join(", "))));
    let assumed_header = table
        .grid
        .rows
        .iter()
        .find(|row| Some(row.number) == table.assumed_header_row);
    statements.extend(
        assumed_header
            .map(|row| format!("took {} as the header (`header_row`)", format_rows(&[row]))),
    );
    let mut repeated = table
        .columns
        .iter()
        .filter(|column| *column.field != create_field_name(&column.header, column.index))
        .peekable();
    if repeated.peek().is_some() {
        let fields = repeated.map(|column| format!("`{}`", column.field));
        statements.push(format!(
            "named repeated headers {}",
            strings::format_list(fields, MAX_LISTED_COUNT)
        ));
    }
    (!statements.is_empty()).then(|| {
        format!(
            "in {}, {}",
            table.grid.format_name(),
            statements.join(", and ")
        )
    })
}

/// `row 9 “Total”`, or `rows 1–3 and 9`.
fn format_rows(rows: &[&Row]) -> String {
    if let [row] = rows {
        let text = row
            .iter_texts()
            .find(|text| !text.is_empty())
            .unwrap_or_default();
        let quoted: String = text.chars().take(MAX_QUOTED_LENGTH).collect();
        return format!(
            "row {} “{quoted}{}”",
            row.number,
            if quoted.len() < text.len() { "…" } else { "" }
        );
    }
    let ranges = rows
        .chunk_by(|above, below| above.number + 1 == below.number)
        .map(|range| match range {
            [first, .., last] => format!("{}–{}", first.number, last.number),
            _ => range[0].number.to_string(),
        });
    format!("rows {}", strings::format_list(ranges, MAX_LISTED_COUNT))
}
