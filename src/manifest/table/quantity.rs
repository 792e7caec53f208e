//! Finds the column that gives each piece's copies.

use std::collections::HashMap;

use super::layout::columns::Column;
use super::layout::table::Table;
use super::vocabulary::{
    DOUBTFUL_QUANTITY_HEADERS, NUMBER_HEADERS, QUANTITY_FIELDS, QUANTITY_HEADERS,
};

/// Values that are spread evenly over at least this many numbers look like ranks rather than copies.
const MIN_RANK_COUNT: usize = 5;

#[derive(Clone, Copy, Debug)]
pub(crate) enum QuantityColumn<'a> {
    Absent,
    /// One of [`QUANTITY_FIELDS`], which work alike in data files and inline pieces.
    Standard,
    /// Another header that means only the number of copies.
    Alias(&'a Column),
    /// A header that may mean something else, or one of several.
    Doubtful {
        column: &'a Column,
        is_likely: bool,
    },
}

pub(crate) fn find_quantity_column(table: &Table) -> QuantityColumn<'_> {
    if QUANTITY_FIELDS
        .iter()
        .any(|field| table.find_field(field).is_some())
    {
        return QuantityColumn::Standard;
    }
    let mut aliases = table
        .columns
        .iter()
        .filter(|column| QUANTITY_HEADERS.contains(&&*column.field));
    match (aliases.next(), aliases.next()) {
        (Some(column), None) => QuantityColumn::Alias(column),
        (Some(column), Some(_)) => QuantityColumn::Doubtful {
            column,
            is_likely: true,
        },
        _ => {
            let doubtful = table
                .columns
                .iter()
                .filter_map(|column| Some((column, assess_column(table, column)?)));
            let likeliest = doubtful.min_by_key(|(_, is_likely)| !is_likely);
            likeliest.map_or(QuantityColumn::Absent, |(column, is_likely)| {
                QuantityColumn::Doubtful { column, is_likely }
            })
        }
    }
}

/// Whether the header of `column` can mean the number of copies.
pub(crate) fn may_be_quantity(column: &Column) -> bool {
    let field = &*column.field;
    let has_quantity_word = field
        .split('_')
        .any(|word| matches!(word, "qty" | "quantity" | "copies" | "anzahl"));
    has_quantity_word
        || has_number_header(column)
        || QUANTITY_HEADERS.contains(&field)
        || DOUBTFUL_QUANTITY_HEADERS.contains(&field)
}

/// Whether the header is the only one that is a number, and is large enough to be the size of the deck.
fn has_total_as_header(table: &Table, column: &Column) -> bool {
    let is_numeric = |column: &&Column| column.header.parse::<usize>().is_ok();
    let is_large = column
        .header
        .parse()
        .is_ok_and(|number: usize| number > table.iter_pieces().count());
    is_large && table.columns.iter().filter(is_numeric).count() == 1
}

fn has_number_header(column: &Column) -> bool {
    column.header == "#" || NUMBER_HEADERS.contains(&&*column.field)
}

/// Whether `column` is likely to hold copies. `None` if it cannot, or if it would make no difference.
fn assess_column(table: &Table, column: &Column) -> Option<bool> {
    if !may_be_quantity(column) && !has_total_as_header(table, column) {
        return None;
    }
    let may_be_serial = has_number_header(column);
    let mut frequencies = HashMap::<u32, usize>::new();
    for cell in table.iter_cells(column) {
        let number = cell.get_number().filter(|number| {
            *number >= 0.0 && number.fract() == 0.0 && !cell.text.starts_with('+')
        })?;
        *frequencies.entry(number as u32).or_default() += 1;
    }
    let filled_count: usize = frequencies.values().sum();
    let is_serial = may_be_serial && frequencies.len() * 10 >= filled_count * 9;
    if is_serial || frequencies.keys().all(|number| *number == 1) {
        return None;
    }
    let is_even = frequencies.values().max()? <= &(2 * frequencies.values().min()?);
    let are_ranks = may_be_serial && is_even && frequencies.len() >= MIN_RANK_COUNT;
    let copy_count: usize = frequencies
        .iter()
        .map(|(number, frequency)| *number as usize * frequency)
        .sum();
    let is_plausible =
        copy_count <= 25 * filled_count && filled_count * 2 > table.iter_pieces().count();
    Some(is_plausible && !are_ranks)
}
