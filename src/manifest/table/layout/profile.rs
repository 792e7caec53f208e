//! What a typical row of a table looks like, which the unusual rows are compared with.

use super::columns::{Column, find_column};
use crate::manifest::table::grid::{Cell, FormulaKind, Row};
use crate::manifest::table::vocabulary::{INDEX_HEADERS, NAME_HEADERS, is_quantity_header};
use crate::strings;

#[derive(Clone, Default)]
pub(crate) struct ColumnProfile {
    pub filled_count: usize,
    pub text_count: usize,
    pub aggregate_count: usize,
    /// How many numbers are one more than the number above them.
    increment_count: usize,
    last_number: Option<f64>,
}

pub(crate) struct TableProfile<'a> {
    columns: &'a [Column],
    column_profiles: Vec<ColumnProfile>,
    /// The number of rows that hold any text.
    pub text_row_count: usize,
    /// The grid column that names the pieces, or else the first that most rows fill with text.
    pub key_column: Option<usize>,
    /// The header of the key column says that it holds names.
    pub has_name_column: bool,
    pub quantity_column: Option<usize>,
    /// Medians over the rows that fill the key column.
    pub typical_cell_count: usize,
    pub typical_text_count: usize,
    /// Whether most rows follow an empty row, which then sets nothing apart.
    pub is_double_spaced: bool,
}

impl<'a> TableProfile<'a> {
    pub(crate) fn new(columns: &'a [Column], body: &[Row]) -> Self {
        let mut column_profiles = vec![ColumnProfile::default(); columns.len()];
        let mut row_sizes = Vec::with_capacity(body.len());
        for row in body {
            let mut cell_count = 0;
            let mut text_count = 0;
            for cell in row.cells.iter().filter(|cell| cell.is_visible()) {
                let Some(position) = find_column(columns, cell.column) else {
                    continue;
                };
                cell_count += 1;
                text_count += usize::from(column_profiles[position].add_cell(cell));
            }
            if text_count > 0 {
                row_sizes.push((row, cell_count, text_count));
            }
        }
        let text_row_count = row_sizes.len();
        let profiles = || columns.iter().zip(&column_profiles);
        // Unused rows may outnumber the named ones.
        let name_column = NAME_HEADERS.iter().find_map(|name| {
            profiles().find(|(column, profile)| &*column.field == *name && profile.text_count > 0)
        });
        let key_column = name_column
            .or_else(|| profiles().find(|(_, profile)| profile.text_count * 2 > text_row_count));
        let key_column = key_column.map(|(column, _)| column.index);
        row_sizes
            .retain(|(row, ..)| key_column.is_none_or(|column| row.get_cell(column).is_some()));
        Self {
            columns,
            text_row_count,
            key_column,
            has_name_column: name_column.is_some(),
            quantity_column: columns
                .iter()
                .find(|column| is_quantity_header(&column.field))
                .map(|column| column.index),
            typical_cell_count: get_median(
                row_sizes
                    .iter()
                    .map(|(_, cell_count, _)| *cell_count)
                    .collect(),
            ),
            typical_text_count: get_median(
                row_sizes
                    .iter()
                    .map(|(.., text_count)| *text_count)
                    .collect(),
            ),
            is_double_spaced: body.iter().filter(|row| row.follows_empty_row).count() * 3
                > body.len() * 2,
            column_profiles,
        }
    }

    /// The visible cells of `row` that lie inside the table.
    pub(crate) fn get_cells<'r>(
        &self,
        row: &'r Row,
    ) -> impl Iterator<Item = &'r Cell> + use<'r, 'a> {
        let columns = self.columns;
        row.cells
            .iter()
            .filter(move |cell| cell.is_visible() && find_column(columns, cell.column).is_some())
    }

    pub(crate) fn get_column_profile(&self, cell: &Cell) -> Option<&ColumnProfile> {
        Some(&self.column_profiles[find_column(self.columns, cell.column)?])
    }

    pub(crate) fn get_key_cell<'r>(&self, row: &'r Row) -> Option<&'r Cell> {
        row.get_cell(self.key_column?)
            .filter(|cell| cell.is_visible())
    }

    /// Whether the table has a key column that `row` leaves blank.
    pub(crate) fn lacks_key(&self, row: &Row) -> bool {
        self.key_column.is_some() && self.get_key_cell(row).is_none()
    }

    /// Whether `cell` lies in a column that numbers the rows.
    pub(crate) fn is_serial_number(&self, cell: &Cell) -> bool {
        let Some(position) = find_column(self.columns, cell.column) else {
            return false;
        };
        let profile = &self.column_profiles[position];
        let is_index = INDEX_HEADERS
            .contains(&strings::to_field_name(&self.columns[position].header).as_str());
        let is_ascending =
            profile.increment_count * 4 >= profile.filled_count.saturating_sub(1) * 3;
        (is_index || self.has_name_column && profile.increment_count > 1)
            && Some(cell.column) != self.quantity_column
            && is_ascending
    }

    /// Whether `cell` holds text in a column whose other cells hold none.
    pub(crate) fn is_label_among_numbers(&self, cell: &Cell) -> bool {
        cell.is_text()
            && self
                .get_column_profile(cell)
                .is_some_and(|it| it.text_count == 1 && it.filled_count > 1)
    }
}

impl ColumnProfile {
    /// Returns whether `cell` is text.
    fn add_cell(&mut self, cell: &Cell) -> bool {
        let number = cell.get_number();
        let is_text = number.is_none() && cell.is_text();
        let is_aggregate = matches!(
            cell.get_metadata().formula,
            Some(FormulaKind::ColumnTotal | FormulaKind::Aggregate)
        );
        self.filled_count += 1;
        self.text_count += usize::from(is_text);
        self.aggregate_count += usize::from(is_aggregate);
        self.increment_count +=
            usize::from(number.is_some() && number == self.last_number.map(|last| last + 1.0));
        self.last_number = number;
        is_text
    }
}

fn get_median(mut values: Vec<usize>) -> usize {
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}
