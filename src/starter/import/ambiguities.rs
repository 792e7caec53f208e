//! Decides what the reader left ambiguous, and records each decision as a manifest key.

use std::collections::BTreeSet;
use std::path::Path;

use indexmap::IndexSet;

use super::plan::{SetPlan, is_identifier};
use crate::diagnostics::Result;
use crate::input::Files;
use crate::input::encoding::{EncodingGuess, get_encoding_label};
use crate::manifest::QUANTITY_FIELDS;
use crate::manifest::table::vocabulary::NAME_HEADERS;
use crate::manifest::table::{
    self, Ambiguity, Column, HiddenRows, QuantityColumn, Row, RowClassification, SkipReason,
    TabSelection, Table, TableOptions,
};
use crate::strings;

/// A longer `where` could not be read, or would pass the limit on operators.
const MAX_CONDITION_COUNT: usize = 100;

/// Returns `table` as it reads with the keys that were added to `plan`.
pub(crate) fn resolve(
    mut table: Table,
    encoding: Option<&EncodingGuess>,
    files: &Files,
    path: &Path,
    plan: &mut SetPlan,
) -> Result<Table> {
    let tabs = table
        .grid
        .tab_name
        .clone()
        .map_or(TabSelection::First, |name| TabSelection::Named(vec![name]));
    let mut options = TableOptions {
        tabs,
        encoding: encoding.map(|guess| guess.encoding),
        ..TableOptions::default()
    };
    if let Some(guess) = encoding {
        plan.set(
            "encoding",
            get_encoding_label(guess.encoding),
            guess.diagnostic.message.clone(),
        );
    }
    for choose in [choose_separator, choose_header, choose_hidden_rows] {
        if choose(&table, &mut options, plan) {
            table = table::read_data_file(files, path, &options)?
                .tables
                .pop()
                .unwrap_or(table);
        }
    }
    choose_pieces(&mut table, plan);
    choose_extra_column(&table, plan);
    choose_quantity(&table, plan);
    Ok(table)
}

fn iter_ambiguities(table: &Table) -> impl Iterator<Item = (&Row, Ambiguity)> {
    table
        .grid
        .rows
        .iter()
        .filter_map(|row| match row.classification {
            RowClassification::Ambiguous(ambiguity) => Some((row, ambiguity)),
            _ => None,
        })
}

fn format_row_numbers<'a>(rows: impl IntoIterator<Item = &'a Row>) -> String {
    let numbers: Vec<usize> = rows.into_iter().map(|row| row.number).collect();
    format!(
        "{} {}",
        if numbers.len() == 1 { "row" } else { "rows" },
        strings::format_list(numbers, 6)
    )
}

/// Each `choose_…` function of this form returns whether it changed `options`.
fn choose_separator(table: &Table, options: &mut TableOptions, plan: &mut SetPlan) -> bool {
    let Some((_, Ambiguity::Separator { alternative })) = iter_ambiguities(table).next() else {
        return false;
    };
    options.separator = table.grid.metadata.separator;
    let reason = format!(
        "{} splits the rows no better",
        table::format_separator(alternative)
    );
    plan.set(
        "separator",
        options.separator.unwrap_or(',').to_string(),
        reason,
    );
    true
}

fn choose_header(table: &Table, options: &mut TableOptions, plan: &mut SetPlan) -> bool {
    let Some((row, Ambiguity::Header { suggested_row })) = iter_ambiguities(table).next() else {
        return false;
    };
    let reason = match suggested_row {
        0 => format!("row {} looks like a card, not a header", row.number),
        _ => format!("row {suggested_row} is the likeliest header"),
    };
    options.header_row = Some(suggested_row);
    plan.set("header_row", suggested_row as i64, reason);
    true
}

fn choose_hidden_rows(table: &Table, options: &mut TableOptions, plan: &mut SetPlan) -> bool {
    let is_hidden = |(_, ambiguity): &(&Row, Ambiguity)| {
        matches!(ambiguity, Ambiguity::Hidden | Ambiguity::Struck)
    };
    let rows: Vec<&Row> = iter_ambiguities(table)
        .filter(is_hidden)
        .map(|(row, _)| row)
        .collect();
    if rows.is_empty() {
        return false;
    }
    options.hidden_rows = Some(HiddenRows::Skip);
    plan.set(
        "hidden_rows",
        "skip",
        format!(
            "the list hides or strikes through {}",
            format_row_numbers(rows)
        ),
    );
    true
}

/// Decides each row that may not be a piece. Those at the end become the footer, and `where` drops the others.
fn choose_pieces(table: &mut Table, plan: &mut SetPlan) {
    let mut dropped_indices = BTreeSet::new();
    let mut kept_indices = Vec::new();
    for (index, row) in table.grid.rows.iter().enumerate() {
        match row.classification {
            RowClassification::Ambiguous(Ambiguity::Totals {
                is_likely_piece: true,
            }) => kept_indices.push(index),
            RowClassification::Ambiguous(ambiguity) if ambiguity.is_about_content() => {
                dropped_indices.extend([index])
            }
            _ => {}
        }
    }
    let rows = &table.grid.rows;
    let is_kept = |index: &usize| {
        !dropped_indices.contains(index)
            && !matches!(rows[*index].classification, RowClassification::Skipped(_))
    };
    let footer_start = (0..rows.len())
        .rev()
        .find(is_kept)
        .map_or(0, |index| index + 1);
    // With no footer, the key makes every row a piece, so `where` must also drop the rows that were skipped.
    let needs_footer = !kept_indices.is_empty() || dropped_indices.last() >= Some(&footer_start);
    let filtered_indices: Vec<usize> = match needs_footer && footer_start == rows.len() {
        true => (0..rows.len())
            .filter(|index| dropped_indices.contains(index) || is_inferred_skip(&rows[*index]))
            .collect(),
        false => dropped_indices
            .iter()
            .copied()
            .filter(|index| *index < footer_start)
            .collect(),
    };
    let conditions: Option<IndexSet<String>> = filtered_indices
        .iter()
        .map(|index| create_exclusion(table, &rows[*index]))
        .collect();
    // A row that no condition can single out is left for `check` to ask about.
    let Some(conditions) = conditions.filter(|conditions| conditions.len() <= MAX_CONDITION_COUNT)
    else {
        return;
    };
    if !conditions.is_empty() {
        let numbers = format_row_numbers(filtered_indices.iter().map(|index| &rows[*index]));
        plan.set(
            "where",
            Vec::from_iter(conditions).join(" and "),
            format!("headings, drafts or totals seem to be in {numbers}"),
        );
    }
    if needs_footer {
        let footer = (footer_start < rows.len()).then(|| {
            format!(
                "totals or notes seem to be in {}",
                format_row_numbers(&rows[footer_start..])
            )
        });
        let kept = (!kept_indices.is_empty()).then(|| {
            format!(
                "cards rather than totals seem to be in {}",
                format_row_numbers(kept_indices.iter().map(|index| &rows[*index]))
            )
        });
        plan.set(
            "footer_row_count",
            (rows.len() - footer_start) as i64,
            strings::format_list(footer.into_iter().chain(kept), 2),
        );
    }
    for index in kept_indices {
        table.grid.rows[index].classification = RowClassification::Piece;
    }
}

fn is_inferred_skip(row: &Row) -> bool {
    use SkipReason::{BelowTotals, Comment, SectionHeading, Totals, Units, Unused};
    matches!(
        row.classification,
        RowClassification::Skipped(
            Units | Comment | SectionHeading | Unused | Totals | BelowTotals
        )
    )
}

/// A condition that is false for `row` and true for every piece. It goes by content, since rows move.
fn create_exclusion(table: &Table, row: &Row) -> Option<String> {
    let get_text = |row: &Row, column: &Column| {
        row.get_cell(column.index)
            .map(|cell| cell.text.to_lowercase())
            .unwrap_or_default()
    };
    let is_usable = |column: &&Column| {
        is_identifier(&column.field)
            && row
                .get_cell(column.index)
                .is_none_or(|cell| cell.is_text() && !cell.text.contains('{'))
    };
    let mut columns: Vec<&Column> = table.columns.iter().filter(is_usable).collect();
    // A blank name says more about a row than a filled cell, and any other blank cell says least.
    columns.sort_by_key(|column| {
        (
            !NAME_HEADERS.contains(&&*column.field),
            row.get_cell(column.index).is_none(),
        )
    });
    let mut similar_pieces: Vec<&Row> = table.iter_pieces().collect();
    let mut comparisons = Vec::new();
    for column in columns {
        let previous_count = similar_pieces.len();
        let text = get_text(row, column);
        similar_pieces.retain(|piece| get_text(piece, column) == text);
        if similar_pieces.len() < previous_count {
            let typed = row.get_cell(column.index).map_or("", |cell| &cell.text);
            comparisons.push(format!(
                "{} != {}",
                column.field,
                format_string_literal(typed)
            ));
        }
    }
    match comparisons.len() {
        _ if !similar_pieces.is_empty() => None,
        0 | 1 => comparisons.pop(),
        _ => Some(format!("({})", comparisons.join(" or "))),
    }
}

fn format_string_literal(text: &str) -> String {
    format!(
        "'{}'",
        text.replace('\\', "\\\\")
            .replace('\'', "\\'")
            .replace('\n', "\\n")
    )
}

/// Names a column past the end of the header, if every row fills it. In a few rows only, it is a mistake.
fn choose_extra_column(table: &Table, plan: &mut SetPlan) {
    let first = iter_ambiguities(table).next();
    if let Some((_, Ambiguity::ExtraCell { column })) =
        first.filter(|_| table.iter_pieces().next().is_none())
    {
        let letters = strings::format_column_letters(column);
        plan.rename_column(
            column,
            format!("Column {letters}"),
            format!("every row fills column {letters}, which has no header"),
        );
    }
}

fn choose_quantity(table: &Table, plan: &mut SetPlan) {
    let standard_columns: Vec<_> = table
        .columns
        .iter()
        .filter(|column| QUANTITY_FIELDS.contains(&&*column.field))
        .collect();
    let (column, is_likely) = match table::find_quantity_column(table) {
        QuantityColumn::Doubtful { column, is_likely } => (column, is_likely),
        QuantityColumn::Standard if standard_columns.len() > 1 => (standard_columns[0], true),
        _ => return,
    };
    let reason = format!("`{}` seems to be the number of copies", column.header);
    if is_likely && !is_identifier(&column.field) {
        return plan.rename_column(column.index, "count".into(), reason);
    }
    if !is_likely {
        return plan.set(
            "count",
            1,
            format!(
                "`{}` seems to be a value to print, not the number of copies",
                column.header
            ),
        );
    }
    // In an expression a blank is 0, but a blank quantity is one copy.
    let has_blanks = table.iter_cells(column).count() < table.iter_pieces().count();
    let expression = format!(
        "{}{}",
        column.field,
        if has_blanks { " | default(1)" } else { "" }
    );
    plan.set("count", expression, reason);
}
