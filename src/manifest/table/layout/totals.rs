//! Recognizes rows of sums and averages. Read as a piece, the sum of a quantity column doubles the deck.

use std::collections::BTreeMap;

use super::profile::TableProfile;
use crate::manifest::table::classification::{Ambiguity, RowClassification, SkipReason};
use crate::manifest::table::grid::{Cell, FormulaKind, Row};
use crate::manifest::table::vocabulary::{COUNTING_WORDS, STATISTIC_WORDS, TOTAL_WORDS};
use crate::strings;

/// A sum at least this large, of at least this many numbers, rarely equals a piece's number by chance.
const MIN_SIGNIFICANT_SUM: f64 = 10.0;
const MIN_SIGNIFICANT_ADDEND_COUNT: usize = 3;
/// A row of totals has at most this many labels.
const MAX_LABEL_COUNT: usize = 2;

const TOTALS: RowClassification = RowClassification::Skipped(SkipReason::Totals);

/// The sum of each column over some rows, and the number of its addends.
#[derive(Clone, Default)]
pub(crate) struct ColumnSums(BTreeMap<usize, (f64, usize)>);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum SumMatch {
    None,
    Average,
    Sum,
    SignificantSum,
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Absent,
    /// Only words such as `Total cards` or `Average`.
    Total,
    /// Such a word among others, as in `Total War`.
    Partial,
    Other,
}

impl ColumnSums {
    pub(crate) fn add_row(&mut self, row: &Row) {
        for cell in &row.cells {
            let Some(number) = cell.get_number() else {
                continue;
            };
            let (sum, addend_count) = self.0.entry(cell.column).or_default();
            *sum += number;
            *addend_count += 1;
        }
    }

    fn compare(&self, cell: &Cell) -> SumMatch {
        let Some((number, &(sum, addend_count))) = cell.get_number().zip(self.0.get(&cell.column))
        else {
            return SumMatch::None;
        };
        let decimal_count = cell
            .text
            .rsplit_once(['.', ','])
            .map_or(0, |(_, decimals)| decimals.len().min(9));
        let rounding = if decimal_count == 0 {
            1e-6
        } else {
            0.51 / 10_f64.powi(decimal_count as i32)
        };
        if number != 0.0 && (number - sum).abs() < 1e-6 {
            let is_significant =
                sum >= MIN_SIGNIFICANT_SUM && addend_count >= MIN_SIGNIFICANT_ADDEND_COUNT;
            if is_significant {
                SumMatch::SignificantSum
            } else {
                SumMatch::Sum
            }
        } else if (number - sum / addend_count as f64).abs() < rounding {
            SumMatch::Average
        } else {
            SumMatch::None
        }
    }
}

/// Whether a formula marks `row` as totals. `is_set_apart` is true below an empty row or other totals.
pub(crate) fn has_total_formula(row: &Row, profile: &TableProfile, is_set_apart: bool) -> bool {
    let is_total = |cell: &Cell| {
        let is_aggregate = match cell.get_metadata().formula {
            Some(FormulaKind::ColumnTotal) => true,
            Some(FormulaKind::Aggregate) => {
                is_set_apart && count_labels(row, profile) <= MAX_LABEL_COUNT
            }
            _ => false,
        };
        // A running total has such a formula in every row.
        is_aggregate
            && profile
                .get_column_profile(cell)
                .is_some_and(|it| it.aggregate_count * 2 <= it.filled_count)
    };
    let is_full_piece =
        || count_labels(row, profile) >= profile.typical_text_count.max(MAX_LABEL_COUNT + 1);
    row.cells.iter().any(is_total) && !is_full_piece()
}

/// Classifies `row` by whether its numbers are totals of any of `sums`. `None` if it is plainly a piece.
///
/// `is_at_edge` is true for the first and the last row, where totals are expected even without a label.
pub(crate) fn classify_by_values(
    row: &Row,
    profile: &TableProfile,
    sums: &[&ColumnSums],
    is_at_edge: bool,
) -> Option<RowClassification> {
    let label = read_label(row, profile)?;
    if label == Label::Other && !is_at_edge {
        return None;
    }
    let numbers = profile
        .get_cells(row)
        .filter(|cell| cell.get_number().is_some() && !profile.is_serial_number(cell));
    let get_best_match = |cell: &Cell| {
        sums.iter()
            .map(|sums| sums.compare(cell))
            .fold(SumMatch::None, |a, b| if b > a { b } else { a })
    };
    let matches: Vec<SumMatch> = numbers.map(get_best_match).collect();
    if matches.is_empty() {
        return None;
    }
    let is_significant = matches.contains(&SumMatch::SignificantSum);
    let has_sum = is_significant || matches.contains(&SumMatch::Sum);
    let all_match = !matches.contains(&SumMatch::None);
    let is_sparse = count_labels(row, profile) < profile.typical_text_count;
    let has_quantity = profile
        .quantity_column
        .is_some_and(|column| row.get_cell(column).is_some());
    let doubt = |is_likely_piece| {
        Some(RowClassification::Ambiguous(Ambiguity::Totals {
            is_likely_piece,
        }))
    };
    match label {
        Label::Total if all_match || is_significant => Some(TOTALS),
        Label::Total => doubt(has_sum && !is_sparse),
        Label::Absent if is_significant || has_sum && all_match && is_at_edge => Some(TOTALS),
        Label::Absent if is_at_edge || has_sum && all_match && has_quantity => {
            doubt(has_sum && !all_match)
        }
        Label::Partial if is_significant && is_sparse => Some(TOTALS),
        Label::Partial if has_sum => doubt(!is_significant && !is_sparse),
        Label::Other if is_significant => doubt(false),
        _ => None,
    }
}

pub(crate) fn has_total_label(row: &Row, profile: &TableProfile) -> bool {
    read_label(row, profile) == Some(Label::Total)
}

pub(crate) fn count_labels(row: &Row, profile: &TableProfile) -> usize {
    profile.get_cells(row).filter(|cell| cell.is_text()).count()
}

/// Returns `None` if `row` has too much text to be totals.
fn read_label(row: &Row, profile: &TableProfile) -> Option<Label> {
    let labels: Vec<&Cell> = profile
        .get_cells(row)
        .filter(|cell| cell.is_text())
        .take(MAX_LABEL_COUNT + 1)
        .collect();
    if labels.is_empty() {
        // In a table of numbers, a row without text is an ordinary row.
        return profile.key_column.map(|_| {
            if profile.lacks_key(row) {
                Label::Absent
            } else {
                Label::Other
            }
        });
    }
    if labels.len() > MAX_LABEL_COUNT {
        return None;
    }
    let fields: Vec<String> = labels
        .iter()
        .map(|cell| strings::to_field_name(&cell.text))
        .collect();
    let label_words = || fields.iter().flat_map(|field| field.split('_'));
    let is_total_word = |word: &str| TOTAL_WORDS.contains(&word) || STATISTIC_WORDS.contains(&word);
    let has_total_word = label_words().any(is_total_word);
    let is_plain = label_words().all(|word| is_total_word(word) || COUNTING_WORDS.contains(&word));
    if is_plain && (has_total_word || labels.len() == 1 && label_words().count() > 1) {
        Some(Label::Total)
    } else if labels.len() > 1 {
        None
    } else {
        Some(if has_total_word {
            Label::Partial
        } else {
            Label::Other
        })
    }
}
