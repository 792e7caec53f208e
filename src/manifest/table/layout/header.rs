//! Finds the header row, when titles and notes may stand above it.
//!
//! The header is the first row that is not a title. A later row replaces it only on positive evidence,
//! since the rows above the header are not printed.

use crate::manifest::table::classification::RowClassification;
use crate::manifest::table::grid::{Cell, GridMetadata, Row};
use crate::manifest::table::limits::SAMPLE_ROW_COUNT;
use crate::manifest::table::vocabulary::{NAME_HEADERS, is_usual_header};
use crate::strings;

/// The maximum number of rows as wide as the table that may stand above the header.
const MAX_NOTE_ROW_COUNT: usize = 10;
/// The maximum number of titles above a list of one column, where they look like any other row.
const MAX_SINGLE_COLUMN_TITLE_COUNT: usize = 3;
/// A cell with more characters than this is prose, not a header.
const MAX_HEADER_LENGTH: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HeaderConfidence {
    /// The metadata, usual header names or the cells' types confirm it.
    Confirmed,
    /// Nothing confirms or contradicts it. The summary reports the assumption.
    Assumed,
    /// There is evidence against it. 0 suggests that there is no header.
    Doubtful { suggested_row: usize },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HeaderChoice {
    pub row_number: usize,
    pub confidence: HeaderConfidence,
}

/// Returns `None` if `rows` holds no data.
pub(crate) fn find_header(rows: &[Row], metadata: &GridMetadata) -> Option<HeaderChoice> {
    let is_data = |row: &&Row| !matches!(row.classification, RowClassification::Skipped(_));
    let sample: Vec<&Row> = rows.iter().filter(is_data).take(SAMPLE_ROW_COUNT).collect();
    let (index, confidence) = match sample.iter().map(|row| row.cells.len()).max()? {
        1 => find_in_single_column(&sample),
        _ => find_in_columns(&sample),
    };
    let inferred = HeaderChoice {
        row_number: sample[index].number,
        confidence,
    };
    let Some(declared) = find_declared_header(&sample, metadata) else {
        return Some(inferred);
    };
    // Rows are also frozen or filtered by accident, so usual header names outweigh the metadata.
    let usual_count = count_usual_headers(sample[index]);
    if usual_count > 0 && usual_count >= count_usual_headers(declared) {
        return Some(inferred);
    }
    Some(HeaderChoice {
        row_number: declared.number,
        confidence: HeaderConfidence::Confirmed,
    })
}

/// The first row of a table object, or else the fullest frozen row.
fn find_declared_header<'a>(sample: &[&'a Row], metadata: &GridMetadata) -> Option<&'a Row> {
    let rows = || sample.iter().copied();
    let frozen = rows().take_while(|row| row.number <= metadata.frozen_row_count);
    let count_labels = |row: &Row| row.cells.iter().filter(|cell| cell.is_text()).count();
    let widest = rows().map(|row| row.cells.len()).max()?;
    rows()
        .find(|row| Some(row.number) == metadata.declared_header_row)
        .or_else(|| {
            let fullest = frozen
                .min_by_key(|row| (has_merged_cells(row), std::cmp::Reverse(count_labels(row))));
            fullest.filter(|row| row.cells.len() * 2 > widest)
        })
}

fn find_in_columns(sample: &[&Row]) -> (usize, HeaderConfidence) {
    let first_index = skip_titles(sample);
    let first = sample[first_index];
    if let Some(choice) = find_later_header(sample, first_index) {
        return choice;
    }
    // A header may name only one of the columns.
    let is_usual_row = |row: &&Row| count_usual_headers(row) == row.cells.len();
    if let Some(index) = sample[..first_index]
        .iter()
        .rposition(is_usual_row)
        .filter(|_| count_usual_headers(first) == 0)
    {
        return (index, HeaderConfidence::Confirmed);
    }
    let below = &sample[first_index + 1..];
    if count_usual_headers(first) > 0 {
        return (first_index, HeaderConfidence::Confirmed);
    }
    let confidence = if let Some(suggested_row) = compare_with_pieces(first, below) {
        HeaderConfidence::Doubtful { suggested_row }
    } else if let Some(suggested_row) = compare_with_second_row(first, below) {
        HeaderConfidence::Doubtful { suggested_row }
    } else if has_type_contrast(first, below)
        || first.cells.iter().all(|cell| cell.get_metadata().is_bold)
    {
        HeaderConfidence::Confirmed
    } else {
        HeaderConfidence::Assumed
    };
    (first_index, confidence)
}

/// The index of the first row that is neither narrow, nor a note such as `Version:,3`, nor a group header.
fn skip_titles(sample: &[&Row]) -> usize {
    let mut widths: Vec<usize> = sample.iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    let widest = widths[widths.len() - 1];
    let median = widths[widths.len() / 2];
    let is_title = |index: usize| {
        let row = sample[index];
        let width = row.cells.len();
        // Notes beside the table make rows wider than a header with usual names.
        let is_named_header = width > 1 && width * 2 >= median && count_usual_headers(row) > 0;
        let is_note = row
            .iter_texts()
            .map(|text| text.ends_with(':'))
            .eq([true, false]);
        let is_group_header = has_merged_cells(row)
            && sample
                .get(index + 1)
                .is_some_and(|next| next.cells.len() > width);
        let is_narrow = width * 2 <= widest && (width < median || width == 1);
        is_note && index < MAX_NOTE_ROW_COUNT || !is_named_header && (is_narrow || is_group_header)
    };
    (0..sample.len())
        .find(|index| !is_title(*index))
        .unwrap_or(0)
}

/// Looks below the first full row for one with more usual header names.
fn find_later_header(sample: &[&Row], first_index: usize) -> Option<(usize, HeaderConfidence)> {
    let first = sample[first_index];
    let first_usual_count = count_usual_headers(first);
    for index in (first_index + 1..sample.len()).take(MAX_NOTE_ROW_COUNT) {
        let row = sample[index];
        let above = &sample[first_index..index];
        let usual_count = count_usual_headers(row);
        // Above sparse rows, a title is as wide as a piece.
        let is_far_wider = above
            .iter()
            .all(|other| other.cells.len() * 2 <= row.cells.len());
        if first_usual_count == 0
            && above.len() <= 3
            && is_far_wider
            && row.cells.iter().all(Cell::is_text)
            && has_type_contrast(row, &sample[index + 1..])
        {
            return Some((index, HeaderConfidence::Confirmed));
        }
        if usual_count <= first_usual_count {
            continue;
        }
        let is_wider = above
            .iter()
            .all(|other| other.cells.len() < row.cells.len());
        let has_contrast = has_type_contrast(row, &sample[index + 1..]);
        let is_next = above.len() == 1;
        let first_field = strings::to_field_name(&row.cells[0].text);
        if first_usual_count > 0 {
            if is_wider && above.len() <= 3 {
                return Some((index, HeaderConfidence::Confirmed));
            }
        } else if usual_count > 1
            || is_next && (is_wider || NAME_HEADERS.contains(&first_field.as_str()))
        {
            if is_wider || has_contrast || is_next && row.follows_empty_row {
                return Some((index, HeaderConfidence::Confirmed));
            }
            let starts_like_header = is_usual_header(&first_field);
            if starts_like_header || is_next {
                let suggested_row = if starts_like_header {
                    row.number
                } else {
                    first.number
                };
                return Some((first_index, HeaderConfidence::Doubtful { suggested_row }));
            }
        }
    }
    None
}

/// If `row` looks like the pieces below it, the likelier header row: 0 for none.
fn compare_with_pieces(row: &Row, below: &[&Row]) -> Option<usize> {
    let below = || {
        below
            .iter()
            .filter(|other| !other.iter_texts().eq(row.iter_texts()))
    };
    let recurs = |cell: &Cell| {
        below().any(|other| {
            other
                .get_cell(cell.column)
                .is_some_and(|other| other.text == cell.text)
        })
    };
    let is_value = |cell: &&Cell| {
        let is_numeric = cell.get_number().is_some() && is_numeric_column(cell.column, below());
        is_numeric || is_sentence(cell) || recurs(cell)
    };
    let values: Vec<&Cell> = row.cells.iter().filter(is_value).collect();
    let label_count = row
        .cells
        .iter()
        .filter(|cell| is_label_above_numbers(cell, below()))
        .count();
    if values.is_empty() || label_count >= values.len() {
        return None;
    }
    let are_modifiers = values.len() > 1 && values.iter().any(|cell| cell.text.starts_with('+'));
    Some(if are_modifiers || label_count > 0 {
        row.number
    } else {
        0
    })
}

/// If the second row also has a word above each column of numbers, the likelier header row.
fn compare_with_second_row(first: &Row, below: &[&Row]) -> Option<usize> {
    let (second, rest) = below.split_first()?;
    let mut labels = second
        .cells
        .iter()
        .filter(|cell| is_numeric_column(cell.column, rest))
        .peekable();
    let is_capitalized = labels.peek()?.text.starts_with(char::is_uppercase);
    let is_word =
        |cell: &Cell| cell.text.starts_with(char::is_alphabetic) && cell.text.chars().count() > 2;
    let is_header_like =
        rest.len() > 1 && labels.all(is_word) && second.cells.len() >= first.cells.len();
    is_header_like.then_some(if is_capitalized {
        second.number
    } else {
        first.number
    })
}

fn find_in_single_column(sample: &[&Row]) -> (usize, HeaderConfidence) {
    let index = skip_single_column_titles(sample);
    let cell = &sample[index].cells[0];
    let confidence = if count_usual_headers(sample[index]) > 0
        || has_type_contrast(sample[index], &sample[index + 1..])
    {
        HeaderConfidence::Confirmed
    } else if is_sentence(cell) || cell.count_words() > 3 || cell.get_number().is_some() {
        HeaderConfidence::Doubtful { suggested_row: 0 }
    } else {
        HeaderConfidence::Assumed
    };
    (index, confidence)
}

fn skip_single_column_titles(sample: &[&Row]) -> usize {
    let is_comment = |cell: &Cell| cell.text.starts_with("# ");
    // Where an empty row follows every row, it sets nothing apart.
    let is_double_spaced = sample.len() > 2 && sample[1..].iter().all(|row| row.follows_empty_row);
    for (index, [above, below]) in sample
        .array_windows()
        .enumerate()
        .take(MAX_SINGLE_COLUMN_TITLE_COUNT)
    {
        if count_usual_headers(above) > 0 {
            break;
        }
        let title = &above.cells[0];
        let header = &below.cells[0];
        let is_shorter = header.count_words() < title.count_words() && header.count_words() <= 2;
        let is_set_apart = below.follows_empty_row && is_shorter && !is_double_spaced
            || is_comment(title) && !is_comment(header);
        if count_usual_headers(below) > 0 || is_set_apart && header.is_text() {
            return index + 1;
        }
        if title.count_words() == 1 && !below.follows_empty_row {
            break;
        }
    }
    0
}

pub(crate) fn count_usual_headers(row: &Row) -> usize {
    let is_usual = |text: &&str| {
        text.len() <= MAX_HEADER_LENGTH && is_usual_header(&strings::to_field_name(text))
    };
    row.iter_texts().filter(is_usual).count()
}

fn has_merged_cells(row: &Row) -> bool {
    row.cells
        .iter()
        .any(|cell| cell.get_metadata().is_merged_across)
}

fn is_sentence(cell: &Cell) -> bool {
    cell.text.chars().count() > MAX_HEADER_LENGTH
        || cell.count_words() > 2 && cell.text.ends_with(['.', '!', '?', '。'])
}

/// Whether `row` has a word above a column of numbers.
fn has_type_contrast(row: &Row, below: &[&Row]) -> bool {
    row.cells
        .iter()
        .any(|cell| is_label_above_numbers(cell, below))
}

fn is_label_above_numbers<'a>(cell: &Cell, below: impl IntoIterator<Item = &'a &'a Row>) -> bool {
    cell.is_text() && is_numeric_column(cell.column, below)
}

fn is_numeric_column<'a>(column: usize, rows: impl IntoIterator<Item = &'a &'a Row>) -> bool {
    let mut cells = rows
        .into_iter()
        .filter_map(|row| row.get_cell(column))
        .peekable();
    cells.peek().is_some() && cells.all(|cell| cell.get_number().is_some())
}
