//! What a column holds, over the rows that are pieces.

use std::collections::HashSet;
use std::path::Path;

use crate::manifest::table::{Column, Table};

/// A column whose texts have at least this many words on average holds prose.
const MIN_PROSE_WORD_COUNT: usize = 5;

pub(crate) struct ColumnStatistics<'a> {
    pub column: &'a Column,
    pub piece_count: usize,
    pub filled_count: usize,
    pub text_count: usize,
    pub picture_count: usize,
    pub word_count: usize,
    pub sentence_count: usize,
    pub max_length: usize,
    /// In lower case.
    pub distinct_texts: HashSet<String>,
}

impl<'a> ColumnStatistics<'a> {
    pub(crate) fn compute_all(table: &'a Table) -> Vec<Self> {
        let piece_count = table.iter_pieces().count();
        table
            .columns
            .iter()
            .map(|column| Self::new(table, column, piece_count))
            .collect()
    }

    fn new(table: &Table, column: &'a Column, piece_count: usize) -> Self {
        let cells: Vec<_> = table
            .iter_cells(column)
            .filter(|cell| !cell.text.is_empty())
            .collect();
        let texts: Vec<&str> = cells
            .iter()
            .filter(|cell| cell.is_text())
            .map(|cell| cell.text.as_str())
            .collect();
        Self {
            column,
            piece_count,
            filled_count: cells.len(),
            text_count: texts.len(),
            picture_count: texts.iter().filter(|text| is_picture_path(text)).count(),
            word_count: texts
                .iter()
                .map(|text| text.split_whitespace().count())
                .sum(),
            sentence_count: texts
                .iter()
                .filter(|text| text.ends_with(['.', '?', '。']))
                .count(),
            max_length: texts
                .iter()
                .map(|text| text.chars().count())
                .max()
                .unwrap_or(0),
            distinct_texts: texts.iter().map(|text| text.to_lowercase()).collect(),
        }
    }

    pub(crate) fn is_mostly_filled(&self) -> bool {
        self.filled_count * 2 > self.piece_count
    }

    pub(crate) fn holds_pictures(&self) -> bool {
        self.picture_count * 2 > self.filled_count
    }

    pub(crate) fn holds_text(&self) -> bool {
        self.text_count * 2 > self.filled_count && !self.holds_pictures()
    }

    pub(crate) fn holds_prose(&self) -> bool {
        self.holds_text()
            && (self.word_count >= MIN_PROSE_WORD_COUNT * self.text_count
                || self.sentence_count * 2 > self.text_count)
    }

    /// Whether its texts repeat, as types and factions do.
    pub(crate) fn holds_categories(&self) -> bool {
        self.holds_text() && self.distinct_texts.len() * 2 <= self.text_count
    }
}

pub(crate) fn is_picture_path(text: &str) -> bool {
    let extension = Path::new(text).extension().unwrap_or_default();
    crate::face::IMAGE_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
