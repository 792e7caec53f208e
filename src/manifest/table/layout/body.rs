//! Classifies the rows below the header.
//!
//! A row is a piece unless there is evidence against it. Conclusive evidence skips it, and weaker
//! evidence makes it ambiguous. Setting `footer_row_count` makes the ambiguous rows pieces.

use rayon::prelude::*;

use super::columns::{Column, find_column};
use super::header::count_usual_headers;
use super::profile::TableProfile;
use super::totals::{self, ColumnSums};
use crate::manifest::table::classification::RowClassification::{self, Ambiguous, Piece, Skipped};
use crate::manifest::table::classification::{Ambiguity, SkipReason};
use crate::manifest::table::grid::{Cell, FormulaKind, Row};
use crate::manifest::table::options::{HiddenRows, TableOptions};

/// A shorter list is classified faster on one thread.
const MIN_ROWS_PER_TASK: usize = 1024;

/// Applies `footer_row_count`, and returns the rows above the footer.
pub(crate) fn skip_footer<'a>(body: &'a mut [Row], options: &TableOptions) -> &'a mut [Row] {
    let (rows, footer) = body.split_at_mut(
        body.len()
            .saturating_sub(options.footer_row_count.unwrap_or(0)),
    );
    footer
        .iter_mut()
        .for_each(|row| row.classification = Skipped(SkipReason::Footer));
    rows
}

pub(crate) fn classify_body(
    body: &mut [Row],
    header: Option<&Row>,
    columns: &[Column],
    options: &TableOptions,
) {
    let body = skip_footer(body, options);
    let profile = TableProfile::new(columns, body);
    let infers_rows = options.footer_row_count != Some(0);
    update_pieces(body, |_, row| classify_structure(row, header, &profile));
    if infers_rows {
        update_pieces(body, |index, row| {
            classify_content(row, index == 0, &profile)
        });
        classify_totals(body, &profile, options.footer_row_count.is_none());
        classify_lone_cells(body, &profile);
        update_pieces(body, |_, row| classify_nameless(row, &profile));
    }
    if options.footer_row_count.is_some() {
        let is_inferred = |row: &&mut Row| {
            matches!(
                row.classification,
                Ambiguous(ambiguity) if ambiguity.is_about_content()
            )
        };
        body.iter_mut()
            .filter(is_inferred)
            .for_each(|row| row.classification = Piece);
    }
    // Hidden rows come last, since totals include them.
    for row in body
        .iter_mut()
        .filter(|row| matches!(row.classification, Piece | Ambiguous(_)))
    {
        if let Some(classification) = classify_visibility(row, &profile, options.hidden_rows) {
            row.classification = classification;
        }
    }
    update_pieces(body, |_, row| find_extra_cell(row, header, columns));
    join_continuations(body);
}

/// Applies `classify` to each row that is still a piece.
fn update_pieces(
    body: &mut [Row],
    classify: impl Fn(usize, &Row) -> Option<RowClassification> + Sync,
) {
    body.par_iter_mut()
        .enumerate()
        .with_min_len(MIN_ROWS_PER_TASK)
        .filter(|(_, row)| row.classification == Piece)
        .for_each(|(index, row)| row.classification = classify(index, row).unwrap_or(Piece));
}

fn classify_structure(
    row: &Row,
    header: Option<&Row>,
    profile: &TableProfile,
) -> Option<RowClassification> {
    let is_merged = |column: Option<usize>| {
        column
            .and_then(|column| row.get_cell(column))
            .is_some_and(|cell| cell.get_metadata().is_merged_from_above)
    };
    let repeats = |header: &Row| {
        let texts = |row| profile.get_cells(row).map(|cell| &cell.text);
        header.cells.len() > 1 && texts(row).eq(texts(header))
    };
    if profile.get_cells(row).next().is_none() {
        Some(Skipped(SkipReason::BesideTable))
    } else if header.is_some_and(repeats) {
        Some(Skipped(SkipReason::RepeatedHeader))
    } else if is_merged(profile.key_column) && is_merged(profile.quantity_column) {
        Some(Skipped(SkipReason::Continuation))
    } else {
        None
    }
}

fn classify_content(
    row: &Row,
    is_first: bool,
    profile: &TableProfile,
) -> Option<RowClassification> {
    let cells = || profile.get_cells(row);
    let is_prefilled = |cell: &Cell| {
        // A formula that most rows have is filled down, even if it aggregates.
        let is_filled_down = profile
            .get_column_profile(cell)
            .is_some_and(|it| it.aggregate_count * 2 > it.filled_count);
        let is_formula = cell
            .get_metadata()
            .formula
            .is_some_and(|kind| kind == FormulaKind::Other || is_filled_down);
        is_formula
            || cell.is_boolean()
            || cell.get_number() == Some(0.0)
            || profile.is_serial_number(cell)
    };
    let is_unit = |cell: &Cell| {
        cell.text.starts_with(['(', '[']) && cell.text.ends_with([')', ']'])
            || profile.is_label_among_numbers(cell)
    };
    let count_word_labels = || {
        cells()
            .filter(|cell| cell.text.len() > 2 && profile.is_label_among_numbers(cell))
            .count()
    };
    if profile.lacks_key(row) && cells().all(is_prefilled) {
        Some(Skipped(SkipReason::Unused))
    } else if is_first && profile.lacks_key(row) && cells().all(is_unit) {
        Some(Skipped(SkipReason::Units))
    } else if !(is_first || row.follows_empty_row) || !cells().all(Cell::is_text) {
        None
    } else if is_first && profile.text_row_count > 2 && count_word_labels() > 1
        || !is_first
            && count_usual_headers(row) > 1
            && count_usual_headers(row) * 2 >= cells().count()
    {
        Some(Ambiguous(Ambiguity::SecondHeader))
    } else {
        None
    }
}

/// Finds subtotals and totals, and the remarks and statistics below the last of them.
fn classify_totals(body: &mut [Row], profile: &TableProfile, has_open_end: bool) {
    let has_number = |row: &Row| {
        profile
            .get_cells(row)
            .any(|cell| cell.get_number().is_some())
    };
    let first_index = body.iter().position(|row| row.classification == Piece);
    let last_index = body
        .iter()
        .rposition(|row| row.classification == Piece && has_number(row))
        .filter(|_| has_open_end);
    let mut all_above = ColumnSums::default();
    let mut section_above = ColumnSums::default();
    let mut piece_count = 0;
    let mut last_totals_index = None;
    for index in 0..body.len() {
        let row = &body[index];
        if !matches!(row.classification, Piece | Skipped(SkipReason::Totals)) {
            continue;
        }
        let follows_totals = index > 0 && last_totals_index == Some(index - 1);
        let is_set_apart = follows_totals || row.follows_empty_row && !profile.is_double_spaced;
        let classification = if row.classification != Piece
            || totals::has_total_formula(row, profile, is_set_apart)
        {
            Some(Skipped(SkipReason::Totals))
        } else if Some(index) == first_index {
            let mut below = ColumnSums::default();
            let is_candidate = totals::has_total_label(row, profile) || profile.lacks_key(row);
            body[index + 1..]
                .iter()
                .take_while(|_| is_candidate)
                .for_each(|row| below.add_row(row));
            // Above the pieces, only a sum that adds up is evidence.
            totals::classify_by_values(row, profile, &[&below], true).filter(|result| {
                matches!(result, Skipped(_)) || totals::has_total_label(row, profile)
            })
        } else {
            let is_last = Some(index) == last_index && piece_count > 1;
            totals::classify_by_values(row, profile, &[&all_above, &section_above], is_last)
        };
        match classification {
            Some(Skipped(_)) => {
                section_above = ColumnSums::default();
                last_totals_index = (piece_count > 0).then_some(index);
            }
            _ => {
                all_above.add_row(row);
                section_above.add_row(row);
                piece_count += 1;
            }
        }
        body[index].classification = classification.unwrap_or(Piece);
    }
    let Some(index) = last_totals_index else {
        return;
    };
    for row in &mut body[index + 1..] {
        if matches!(
            row.classification,
            Piece | Ambiguous(Ambiguity::Totals { .. })
        ) {
            row.classification = classify_below_totals(row, profile);
        }
    }
}

/// Designers also add pieces below the totals, so only a row that cannot be one is skipped.
fn classify_below_totals(row: &Row, profile: &TableProfile) -> RowClassification {
    let label_count = totals::count_labels(row, profile);
    let cell_count = profile.get_cells(row).count();
    let is_lone_remark = cell_count == 1 && profile.typical_cell_count > 1;
    if is_lone_remark
        || label_count == 0 && profile.lacks_key(row)
        || totals::has_total_label(row, profile)
    {
        Skipped(SkipReason::BelowTotals)
    } else if label_count > 1 && cell_count * 2 > profile.typical_cell_count {
        Piece
    } else {
        Ambiguous(Ambiguity::Totals {
            is_likely_piece: cell_count >= profile.typical_cell_count,
        })
    }
}

/// Tells headings and notes from pieces that have only a name, by how they differ from the other rows.
fn classify_lone_cells(body: &mut [Row], profile: &TableProfile) {
    let is_upper_case = |cell: &Cell| {
        cell.text.chars().filter(|c| c.is_uppercase()).count() > 2
            && !cell.text.contains(char::is_lowercase)
    };
    let keys = || {
        body.iter()
            .filter(|row| row.cells.len() > 1)
            .filter_map(|row| profile.get_key_cell(row))
    };
    let has_upper_case_keys = keys().any(is_upper_case);
    let has_bold_keys = keys().any(|cell| cell.get_metadata().is_bold);
    let max_key_word_count = keys().map(Cell::count_words).max().unwrap_or(0);
    let last_full_index = body
        .iter()
        .rposition(|row| row.classification == Piece && row.cells.len() > 1);
    update_pieces(body, |index, row| {
        let mut cells = profile.get_cells(row);
        let cell = cells
            .next()
            .filter(|cell| cell.is_text() && cells.next().is_none())?;
        let metadata = cell.get_metadata();
        let is_rule = |mark: &&str| cell.text.starts_with(mark) && cell.text.ends_with(mark);
        if profile.typical_cell_count < 2 {
            return None;
        } else if cell.text.starts_with("# ") || cell.text.starts_with("//") {
            return Some(Skipped(SkipReason::Comment));
        } else if metadata.is_merged_across || ["--", "==", "##"].iter().any(is_rule) {
            return Some(Skipped(SkipReason::SectionHeading));
        }
        let is_styled = cell.text.ends_with(':')
            || is_upper_case(cell) && !has_upper_case_keys
            || metadata.is_bold && !has_bold_keys;
        let is_set_apart = row.follows_empty_row && !profile.is_double_spaced;
        let is_trailing_sentence =
            Some(index) > last_full_index && cell.count_words() > max_key_word_count + 2;
        if is_styled && (is_set_apart || index == 0) {
            Some(Skipped(SkipReason::SectionHeading))
        } else {
            (is_styled || is_set_apart || is_trailing_sentence)
                .then_some(Ambiguous(Ambiguity::Heading))
        }
    });
    // The first section's heading has no empty row above it.
    let is_heading = |row: &Row| {
        matches!(
            row.classification,
            Skipped(SkipReason::SectionHeading) | Ambiguous(Ambiguity::Heading)
        )
    };
    if let [first, rest @ ..] = body
        && first.classification == Piece
        && profile.get_cells(first).count() == 1
        && rest.iter().filter(|row| is_heading(row)).count() > 1
    {
        first.classification = Ambiguous(Ambiguity::Heading);
    }
}

/// A row with neither a name nor a quantity, and far fewer cells than the others, may be an unfinished piece.
fn classify_nameless(row: &Row, profile: &TableProfile) -> Option<RowClassification> {
    let has_quantity = profile
        .quantity_column
        .is_some_and(|column| row.get_cell(column).is_some());
    let is_nameless = profile.has_name_column && profile.lacks_key(row) && !has_quantity;
    let is_sparse = || profile.get_cells(row).count() * 5 <= profile.typical_cell_count * 3;
    (is_nameless && profile.typical_cell_count > 2 && is_sparse())
        .then_some(Ambiguous(Ambiguity::Nameless))
}

fn classify_visibility(
    row: &Row,
    profile: &TableProfile,
    policy: Option<HiddenRows>,
) -> Option<RowClassification> {
    let is_struck = |cell: &Cell| cell.get_metadata().is_struck;
    let ambiguity = if row.is_hidden {
        Ambiguity::Hidden
    } else if profile.get_key_cell(row).is_some_and(is_struck)
        || profile.get_cells(row).all(is_struck)
    {
        Ambiguity::Struck
    } else {
        return None;
    };
    match policy {
        None => Some(Ambiguous(ambiguity)),
        Some(HiddenRows::Skip) => Some(Skipped(SkipReason::Hidden)),
        Some(HiddenRows::Print) => None,
    }
}

/// A cell directly after the end of a text file's header may be the rest of a cell with an unquoted separator.
fn find_extra_cell(
    row: &Row,
    header: Option<&Row>,
    columns: &[Column],
) -> Option<RowClassification> {
    let column = header?.width?.max(columns.last()?.index + 1);
    let is_extra = row.get_cell(column).is_some() && find_column(columns, column - 1).is_some();
    is_extra.then_some(Ambiguous(Ambiguity::ExtraCell { column }))
}

/// Appends the cells of each continuation row to those of its piece, as further lines.
fn join_continuations(body: &mut [Row]) {
    let mut piece_index = 0;
    for index in 0..body.len() {
        if body[index].classification != Skipped(SkipReason::Continuation) || index == 0 {
            piece_index = index;
            continue;
        }
        for cell in body[index]
            .cells
            .clone()
            .into_iter()
            .filter(|cell| !cell.get_metadata().is_merged_from_above)
        {
            let cells = &mut body[piece_index].cells;
            match cells.binary_search_by_key(&cell.column, |cell| cell.column) {
                Ok(position) => cells[position].append_line(&cell),
                Err(position) => cells.insert(position, cell),
            }
        }
    }
}
