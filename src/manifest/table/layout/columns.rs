//! Names a table's columns, and tells them from cells that stand beside the table.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::manifest::table::grid::Row;
use crate::strings::format_column_letters;
use crate::{expr, strings};

#[derive(Clone, Debug)]
pub(crate) struct Column {
    /// Its position in the grid, from 0.
    pub index: usize,
    /// The name that templates and expressions use. No two columns share one.
    pub field: Arc<str>,
    /// The header as typed, or the name from the `columns` key. Empty if there is neither.
    pub header: String,
}

/// The columns of a table whose rows below `header` are `body`. `names` is the `columns` key.
///
/// A column with no name belongs to the table if most rows fill it and no empty column separates it
/// from the named ones. Without a header, every filled column belongs to it.
pub(crate) fn name_columns(header: Option<&Row>, body: &[Row], names: &[String]) -> Vec<Column> {
    let mut fill_counts = BTreeMap::<usize, usize>::new();
    let mut headers = BTreeMap::<usize, String>::new();
    for cell in header
        .iter()
        .flat_map(|row| &row.cells)
        .filter(|cell| !cell.text.is_empty())
    {
        headers.insert(cell.column, cell.text.clone());
    }
    for cell in body
        .iter()
        .flat_map(|row| &row.cells)
        .filter(|cell| !headers.contains_key(&cell.column))
    {
        *fill_counts.entry(cell.column).or_default() += 1;
    }
    // A cell past the end of a text file's header may come from an unquoted separator.
    let width = header.and_then(|row| row.width).unwrap_or(usize::MAX);
    let is_dense = |column: usize| {
        column < width
            && fill_counts
                .get(&column)
                .is_some_and(|count| count * 2 > body.len())
    };
    if header.is_none() {
        headers.extend(fill_counts.keys().map(|column| (*column, String::new())));
    }
    for named in headers.keys().copied().collect::<Vec<_>>() {
        let before = (0..named).rev().take_while(|column| is_dense(*column));
        let after = (named + 1..).take_while(|column| is_dense(*column));
        headers.extend(before.chain(after).map(|column| (column, String::new())));
    }
    let first_index = headers.keys().next().copied().unwrap_or(0);
    for (offset, name) in names
        .iter()
        .enumerate()
        .filter(|(_, name)| !name.is_empty())
    {
        headers.insert(first_index + offset, name.clone());
    }
    assign_fields(headers)
}

/// Gives each header a unique field. A repeated one is numbered: `avoid`, `avoid_2`.
fn assign_fields(headers: BTreeMap<usize, String>) -> Vec<Column> {
    let base_fields: Vec<String> = headers
        .iter()
        .map(|(index, header)| create_field_name(header, *index))
        .collect();
    let mut taken: HashSet<String> = base_fields.iter().cloned().collect();
    let mut last_suffixes = HashMap::<String, usize>::new();
    let mut columns = Vec::with_capacity(headers.len());
    for ((index, header), mut field) in headers.into_iter().zip(base_fields) {
        let suffix = last_suffixes.entry(field.clone()).or_default();
        *suffix += 1;
        if *suffix > 1 {
            while !taken.insert(format!("{field}_{suffix}")) {
                *suffix += 1;
            }
            field = format!("{field}_{suffix}");
        }
        columns.push(Column {
            index,
            field: field.into(),
            header,
        });
    }
    columns
}

/// The field for `header`. A header such as `%` has only its column's letter to give.
pub(crate) fn create_field_name(header: &str, column: usize) -> String {
    expr::convert_header_to_field(header).unwrap_or_else(|| {
        format!(
            "{}column_{}",
            strings::to_field_name(header),
            format_column_letters(column).to_lowercase()
        )
    })
}

pub(crate) fn find_column(columns: &[Column], index: usize) -> Option<usize> {
    columns
        .binary_search_by_key(&index, |column| column.index)
        .ok()
}
