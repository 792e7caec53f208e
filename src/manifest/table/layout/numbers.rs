//! Thousands separators in text files, which look like decimal marks or cell separators.

use std::collections::HashSet;

use super::columns::Column;
use super::profile::TableProfile;
use crate::expr::{self, StoredValue};
use crate::manifest::table::classification::{Ambiguity, RowClassification};
use crate::manifest::table::grid::{Cell, Row};

/// Decides what `1.000` and `1,000` mean from the decimal marks of the other numbers in their column.
///
/// Without such evidence `1,000` is ambiguous anywhere, and so is `1.000` in a file with semicolons,
/// which comes from a region with decimal commas.
pub(crate) fn resolve_thousands(body: &mut [Row], separator: char) {
    let mut decimal_marks = HashSet::new();
    let mut has_grouped_number = false;
    for cell in body.iter().flat_map(|row| &row.cells) {
        if expr::get_grouping_mark(&cell.text).is_some() {
            has_grouped_number = true;
        } else if cell.get_number().is_some() {
            let characters = cell.text.chars().take(32);
            let mark = characters.filter(|c| matches!(c, '.' | ',')).last();
            decimal_marks.extend(mark.map(|mark| (cell.column, mark)));
        }
    }
    if !has_grouped_number {
        return;
    }
    for cell in body.iter_mut().flat_map(|row| &mut row.cells) {
        let Some(mark) = expr::get_grouping_mark(&cell.text) else {
            continue;
        };
        let other_mark = if mark == '.' { ',' } else { '.' };
        let is_decimal = decimal_marks.contains(&(cell.column, mark));
        let is_grouping = decimal_marks.contains(&(cell.column, other_mark));
        let stored_value = match (is_decimal, is_grouping) {
            (false, true) => {
                expr::parse_number(&cell.text.replace(mark, "")).map(StoredValue::Number)
            }
            (false, false) if separator == ';' => Some(StoredValue::AmbiguousNumber),
            _ => None,
        };
        if stored_value.is_some() {
            cell.edit_metadata().stored_value = stored_value;
        }
    }
}

/// Marks rows such as `Castle,1,000`, whose last three digits fall into a column of text.
pub(crate) fn mark_split_numbers(body: &mut [Row], columns: &[Column]) {
    let is_digits = |cell: &Cell| {
        cell.text.bytes().all(|byte| byte.is_ascii_digit()) && cell.range.len() == cell.text.len()
    };
    let is_candidate = |[left, right]: &&[Cell; 2]| {
        right.text.len() == 3
            && left.text.len() <= 3
            && right.column == left.column + 1
            && is_digits(left)
            && is_digits(right)
    };
    if !body
        .iter()
        .any(|row| row.cells.array_windows().any(|pair| is_candidate(&pair)))
    {
        return;
    }
    let profile = TableProfile::new(columns, body);
    for row in body
        .iter_mut()
        .filter(|row| row.classification == RowClassification::Piece)
    {
        let split = row
            .cells
            .array_windows()
            .filter(is_candidate)
            .find(|[left, right]| {
                let holds_numbers = profile
                    .get_column_profile(left)
                    .is_some_and(|it| it.text_count == 0);
                let holds_text = profile.get_column_profile(right).is_some_and(|it| {
                    it.text_count * 2 >= it.filled_count
                        && it.text_count > 0
                        && right.text.ends_with("00")
                });
                holds_numbers
                    && holds_text
                    && Some(left.column) != profile.quantity_column
                    && !profile.is_serial_number(left)
            });
        if let Some(column) = split.map(|[left, _]| left.column) {
            row.classification = RowClassification::Ambiguous(Ambiguity::SplitNumber { column });
            // A `where` that compares the first digits must not drop the row.
            let cell = row.cells.iter_mut().find(|cell| cell.column == column);
            cell.into_iter().for_each(|cell| {
                cell.edit_metadata().stored_value = Some(StoredValue::AmbiguousNumber)
            });
        }
    }
}
