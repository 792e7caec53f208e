//! Infers a text file's separator and quoting. Its name is no guide: Excel writes semicolons or tabs
//! into a `.csv` in much of the world.

use super::parser::{Dialect, RowParser};
use crate::manifest::table::classification::{Ambiguity, RowClassification};
use crate::manifest::table::grid::{Cell, GridMetadata, Row};
use crate::manifest::table::layout::header::{count_usual_headers, find_header};
use crate::manifest::table::limits::SAMPLE_ROW_COUNT;

/// In a tie the later one is chosen, being rarer in prose.
const SEPARATORS: [char; 4] = ['|', ',', ';', '\t'];
/// The separator of a list of one column.
const LINE_SEPARATOR: char = '\n';
/// The most cells of a sampled row that are examined.
const MAX_SAMPLE_WIDTH: usize = 1000;

/// How regular a table a separator gives. Earlier fields count for more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SeparatorScore {
    usual_header_count: usize,
    has_clean_header: bool,
    regularity: isize,
    column_count: usize,
}

/// The top of a file as one separator splits it.
struct Sample<'a> {
    text: &'a str,
    separator: char,
    title_count: usize,
    /// The header and the rows below it.
    rows: Vec<Row>,
}

/// The separator that gives the most regular table, and any other that does equally well.
pub(crate) fn detect_separator(text: &str) -> (char, Option<char>) {
    let samples = SEPARATORS.map(|separator| Sample::new(text, separator));
    let mut scores: Vec<_> = samples
        .iter()
        .filter_map(|sample| Some((sample.get_score()?, sample.separator)))
        .collect();
    scores.sort_by_key(|(score, _)| *score);
    match scores[..] {
        [.., (second_score, second), (score, best)] if score == second_score && best != '\t' => {
            (best, Some(second))
        }
        [.., (_, best)] => (best, None),
        [] => {
            let sample = samples
                .iter()
                .find(|sample| sample.is_split_below_header() || sample.has_trailing_separators());
            (
                sample.map_or(LINE_SEPARATOR, |sample| sample.separator),
                None,
            )
        }
    }
}

/// Whether the quotes of a TSV file delimit cells, as Excel's do, or are text, as Google Sheets' are.
///
/// A program that quotes does so for every cell, or else only for those that need it.
pub(crate) fn detect_tsv_quoting(text: &str) -> bool {
    if !text.contains('"') {
        return false;
    }
    let mut has_fault = false;
    let mut has_line_break = false;
    let mut are_all_needed = true;
    let dialect = Dialect {
        separator: '\t',
        has_quoting: true,
        soft_breaks: &[],
    };
    for (index, row) in RowParser::new(text, dialect, MAX_SAMPLE_WIDTH).enumerate() {
        let quoted_cells: Vec<&Cell> = row
            .cells
            .iter()
            .filter(|cell| is_quoted(text, cell))
            .collect();
        let is_quoted_header = index == 0 && quoted_cells.len() == row.cells.len();
        if is_quoted_header
            || quoted_cells
                .iter()
                .any(|cell| text[cell.range.clone()].contains("\"\""))
        {
            return true;
        }
        has_fault |= row.classification == RowClassification::Ambiguous(Ambiguity::UnmatchedQuote)
            || quoted_cells
                .iter()
                .any(|cell| cell.text.contains('\n') && cell.text.contains('\t'));
        has_line_break |= quoted_cells
            .iter()
            .any(|cell| cell.text.contains(['\n', '\t']));
        are_all_needed &= quoted_cells
            .iter()
            .all(|cell| cell.text.contains([',', ';', '\n', '\t']));
    }
    !has_fault && (has_line_break || are_all_needed)
}

/// Whether the parser removed quotes from round `cell`.
fn is_quoted(text: &str, cell: &Cell) -> bool {
    let typed = text[cell.range.clone()].trim();
    typed.starts_with('"') && typed.ends_with('"') && typed.len() != cell.text.len()
}

impl<'a> Sample<'a> {
    fn new(text: &'a str, separator: char) -> Self {
        let dialect = Dialect {
            separator,
            has_quoting: true,
            soft_breaks: &[],
        };
        let mut rows: Vec<Row> = RowParser::new(text, dialect, MAX_SAMPLE_WIDTH)
            .take(SAMPLE_ROW_COUNT)
            .collect();
        rows.retain(|row| !matches!(row.classification, RowClassification::Skipped(_)));
        let header_number =
            find_header(&rows, &GridMetadata::default()).map_or(0, |header| header.row_number);
        let title_count = rows.partition_point(|row| row.number < header_number);
        Self {
            text,
            separator,
            title_count,
            rows: rows.split_off(title_count),
        }
    }

    /// Returns `None` if this separator makes no table of the file.
    fn get_score(&self) -> Option<SeparatorScore> {
        let (header, rows) = self
            .rows
            .split_first()
            .filter(|(header, _)| header.width > Some(1))?;
        let is_regular = |row: &&Row| {
            row.width > Some(1)
                && row
                    .cells
                    .iter()
                    .all(|cell| Some(cell.column) < header.width)
        };
        let regular_count = rows.iter().filter(is_regular).count();
        let irregular_count = rows.len() - regular_count;
        let usual_header_count = count_usual_headers(header);
        let is_prose = header
            .cells
            .iter()
            .any(|cell| self.follows_punctuation(cell));

        // What looks like a header may be one line of a list of one column.
        if usual_header_count == 0 && (is_prose || self.title_count > 0) {
            let has_number = rows
                .iter()
                .flat_map(|row| &row.cells)
                .any(|cell| cell.get_number().is_some());
            let is_table = match is_prose {
                true => irregular_count == 0 && (self.title_count == 0 || has_number),
                false => regular_count > irregular_count,
            };
            if !is_table {
                return None;
            }
        }
        let holds_separator =
            |cell: &Cell| !is_quoted(self.text, cell) && cell.text.contains(SEPARATORS);
        Some(SeparatorScore {
            usual_header_count,
            has_clean_header: !is_prose && !header.cells.iter().any(holds_separator),
            regularity: 2 * regular_count as isize - (irregular_count + self.title_count) as isize,
            column_count: header.cells.len(),
        })
    }

    /// Whether the rows are plainly in cells though the header is not, which is a mistake to report.
    fn is_split_below_header(&self) -> bool {
        let is_split = |row: &Row| {
            row.cells
                .iter()
                .any(|cell| cell.column > 0 && !self.follows_punctuation(cell))
        };
        self.rows.len() > 1 && self.rows[1..].iter().all(is_split)
    }

    /// Whether the separator only ever ends a line, in most rows of a list of one column.
    fn has_trailing_separators(&self) -> bool {
        let trailing_count = self.rows.iter().filter(|row| row.width > Some(1)).count();
        self.rows.iter().all(|row| row.cells.len() == 1) && trailing_count * 2 >= self.rows.len()
    }

    /// Whether the separator before `cell` could be punctuation, as in `red, blue` or `1,5`.
    fn follows_punctuation(&self, cell: &Cell) -> bool {
        let (before, after) = self.text.split_at(cell.range.start);
        let is_digit = |c: char| c.is_ascii_digit();
        let is_decimal = after.starts_with(is_digit)
            && before
                .strip_suffix(',')
                .is_some_and(|whole| whole.ends_with(is_digit));
        let is_punctuation = matches!(self.separator, ',' | ';') && after.starts_with(' ');
        cell.column > 0
            && (is_punctuation || is_decimal && self.rows.iter().all(|row| row.width <= Some(2)))
    }
}
