//! Splits delimited text into rows and cells.
//!
//! The `csv` crate is not used here: it gives no position for a cell, keeps the quotes of a cell that
//! starts with a space, and lets an unmatched quote swallow further rows without an error.

use crate::manifest::table::classification::{Ambiguity, RowClassification, SkipReason};
use crate::manifest::table::grid::{Cell, Row};

#[derive(Clone, Copy)]
pub(crate) struct Dialect<'a> {
    /// `\n` for a list of one column.
    pub separator: char,
    /// Whether quotes delimit cells. In the TSV that Google Sheets exports, they are text.
    pub has_quoting: bool,
    /// The sorted offsets of line feeds that are text, although they are not quoted.
    pub soft_breaks: &'a [usize],
}

/// An iterator over the non-empty rows of a text.
pub(crate) struct RowParser<'a> {
    text: &'a str,
    dialect: Dialect<'a>,
    offset: usize,
    row_number: usize,
    /// The most cells that a row is read to, which bounds the memory for a file of one endless row.
    max_cell_count: usize,
}

impl<'a> RowParser<'a> {
    pub(crate) fn new(text: &'a str, dialect: Dialect<'a>, max_cell_count: usize) -> Self {
        Self {
            text,
            dialect,
            offset: 0,
            row_number: 0,
            max_cell_count,
        }
    }

    fn parse_row(&mut self) -> Row {
        self.row_number += 1;
        let mut row = Row {
            number: self.row_number,
            range: self.offset..self.offset,
            ..Row::default()
        };
        let mut column = 0;
        loop {
            let cell = self.parse_cell(column, &mut row.classification);
            if !cell.text.is_empty() && row.cells.len() <= self.max_cell_count {
                row.cells.push(cell);
            }
            column += 1;
            row.range.end = self.offset;
            let terminator = self.text[self.offset..].chars().next();
            self.offset += terminator.map_or(0, char::len_utf8);
            if matches!(terminator, None | Some('\n')) {
                break;
            }
        }
        row.width = Some(column);
        row.cells.shrink_to_fit();
        let line = &self.text[row.range.clone()];
        // A list copied from a chat or a wiki comes between two lines of backticks.
        if matches!(line.trim(), "```" | "```csv" | "```tsv")
            || row.number == 1 && parse_separator_directive(line).is_some()
        {
            row.classification = RowClassification::Skipped(SkipReason::Directive);
        } else if self.has_swallowed_rows(line, column) {
            row.classification = RowClassification::Ambiguous(Ambiguity::UnmatchedQuote);
        }
        row
    }

    /// Reads a cell, and stops before its terminator.
    fn parse_cell(&mut self, column: usize, classification: &mut RowClassification) -> Cell {
        let start = self.offset;
        let mut search_start = start;
        let quoted = self
            .skip_spaces(&self.text[start..])
            .strip_prefix('"')
            .filter(|_| self.dialect.has_quoting);
        if let Some(inside) = quoted {
            let length = find_closing_quote(inside);
            let content = &inside[..length.unwrap_or(0)];
            let after = self.skip_spaces(&inside[length.map_or(0, |length| length + 1)..]);
            if length.is_some()
                && (after.is_empty() || after.starts_with(|c| self.is_terminator(c)))
            {
                self.offset = self.text.len() - after.len();
                return Cell::new(column, &content.replace("\"\"", "\""), start..self.offset);
            } else if length.is_none() || content.contains('\n') {
                *classification = RowClassification::Ambiguous(Ambiguity::UnmatchedQuote);
            } else {
                // In `"Run, now!" she cried` the quotes are text, but they still protect the separator.
                search_start = self.text.len() - after.len();
            }
        }
        let mut ends = self.text[search_start..]
            .match_indices([self.dialect.separator, '\n'])
            .map(|(index, _)| search_start + index);
        self.offset = ends
            .find(|end| self.dialect.soft_breaks.binary_search(end).is_err())
            .unwrap_or(self.text.len());
        Cell::new(column, &self.text[start..self.offset], start..self.offset)
    }

    /// Whether a quoted cell spans lines that each look like a whole row, as between two stray quotes.
    fn has_swallowed_rows(&self, row_text: &str, width: usize) -> bool {
        let separator = self.dialect.separator;
        let is_whole_row = |line: &str| {
            line.split(separator).count() == width
                && line.split(separator).all(|cell| !cell.starts_with(' '))
        };
        width > 2 && row_text.contains('\n') && row_text.split('\n').all(is_whole_row)
    }

    fn is_terminator(&self, character: char) -> bool {
        character == self.dialect.separator || character == '\n'
    }

    fn skip_spaces(&self, text: &'a str) -> &'a str {
        text.trim_start_matches(|c: char| {
            (c.is_whitespace() || c == '\u{feff}') && !self.is_terminator(c)
        })
    }
}

impl Iterator for RowParser<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let previous_number = self.row_number;
        while self.offset < self.text.len() {
            let row = self.parse_row();
            if !row.cells.is_empty() {
                return Some(Row {
                    follows_empty_row: row.number > previous_number + 1,
                    ..row
                });
            }
        }
        None
    }
}

/// The separator that a line such as Excel's `sep=;` declares.
pub(crate) fn parse_separator_directive(line: &str) -> Option<char> {
    let (key, value) = line.trim_start_matches('"').split_once('=')?;
    let separator = value
        .chars()
        .next()
        .filter(|&c| c != '"' && key.eq_ignore_ascii_case("sep"))?;
    value
        .chars()
        .all(|c| [separator, '"', ' '].contains(&c))
        .then_some(separator)
}

/// The offset in `inside` of the quote that closes a cell: the first that is neither doubled nor part of
/// a pair such as the one in `"She cried "Run", and ran"`.
fn find_closing_quote(inside: &str) -> Option<usize> {
    let mut offset = 0;
    loop {
        offset += inside[offset..].find('"')?;
        let after = &inside[offset + 1..];
        let opens_pair =
            inside[..offset].ends_with([' ', '(']) && after.starts_with(char::is_alphanumeric);
        let pair_length = after
            .find(['"', '\n'])
            .filter(|length| opens_pair && after[*length..].starts_with('"'));
        match pair_length {
            _ if after.starts_with('"') => offset += 2,
            Some(length) => offset += length + 2,
            None => return Some(offset),
        }
    }
}
