//! Converts the rows of a table to items: a name, then its count and the other cells as its parts.

use super::catalog::{Catalog, MAX_NAME_STEMS};
use super::english::WordList;
use super::numbers::classify_tokens;
use super::status::IgnoreReason;
use super::tokens::{self, Token, TokenKind, has_word, starts_with};

/// What a column holds, in ascending order of how likely that is the count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Column {
    /// A property of the pieces, such as `Cost`.
    Attribute,
    /// The count of what its header names, such as `Blue` or `2 players`.
    Part,
    Unknown,
    /// `#` or `No.`, which may only number the rows.
    Index,
    Number,
    Total,
    Count,
}

const COUNTS: WordList = "count qty quantity copies amount pcs many";
const ATTRIBUTES: WordList =
    "cost price size dimensions weight value points vp id page effect ability text";

pub(super) type Cell = Vec<Token>;

pub(super) struct Table {
    /// It is empty if the first row has a count.
    headers: Vec<Cell>,
    columns: Vec<Column>,
    /// The column count of each list, if several lie side by side under repeated headers.
    list_width: usize,
}

impl Table {
    pub(super) fn new(first_row: &[Cell], catalog: &Catalog) -> Self {
        let mut headers = first_row.to_vec();
        if headers.iter().flatten().any(Token::is_count) {
            headers.clear();
        }
        let names: Vec<_> = headers.iter().map(|cell| tokens::get_stems(cell)).collect();
        let is_repeat = |index: &usize| !names[0].is_empty() && names[*index] == names[0];
        let columns = headers.iter().map(|cell| classify_header(cell, catalog));
        Self {
            list_width: (2..names.len()).find(is_repeat).unwrap_or(usize::MAX),
            columns: columns.collect(),
            headers,
        }
    }

    pub(super) fn has_header(&self) -> bool {
        !self.headers.is_empty()
    }

    /// Returns the name cell and the other cells of each item in `row`.
    pub(super) fn split_row(&self, row: &[Cell]) -> impl Iterator<Item = (Cell, Vec<Cell>)> {
        let items = row.chunks(self.list_width);
        items.map(|cells| self.split_item(cells))
    }

    fn get_column(&self, index: usize) -> Column {
        self.columns.get(index).copied().unwrap_or(Column::Unknown)
    }

    fn split_item(&self, cells: &[Cell]) -> (Cell, Vec<Cell>) {
        let is_name = |token: &Token| {
            token.is_word() && !token.is_count() && !token.is_one_of("per for each player x")
        };
        let name_index = (0..cells.len()).find(|index| {
            self.get_column(*index) < Column::Number && cells[*index].iter().any(is_name)
        });
        let mut indexes: Vec<usize> = (0..cells.len()).collect();
        indexes.retain(|index| Some(*index) != name_index);
        let count_index = self.find_count_index(cells, &indexes);
        indexes.sort_by_key(|index| Some(*index) != count_index);
        let parts = indexes
            .into_iter()
            .map(|index| self.create_part(&cells[index], index, Some(index) == count_index));
        let name = name_index.map(|index| cells[index].clone());
        (name.unwrap_or_default(), parts.collect())
    }

    /// Returns the one among `indexes` whose cell counts the whole item.
    fn find_count_index(&self, cells: &[Cell], indexes: &[usize]) -> Option<usize> {
        let mut indexes = indexes.to_vec();
        indexes.retain(|index| cells[*index].iter().take(2).any(Token::is_count));
        // Among several columns of numbers under unknown headers, none is the count of the whole.
        let is_unknown = |index: &&usize| {
            self.get_column(**index) == Column::Unknown && cells[**index].len() == 1
        };
        let is_ambiguous = self.has_header() && indexes.iter().filter(is_unknown).count() > 1;
        let indexes = indexes.into_iter().rev();
        let best = indexes.max_by_key(|index| self.get_column(*index))?;
        let column = self.get_column(best);
        (column > Column::Unknown || column == Column::Unknown && !is_ambiguous).then_some(best)
    }

    /// Ignores the numbers of an attribute, and completes a bare count with the header of its column.
    fn create_part(&self, cell: &Cell, index: usize, is_count: bool) -> Cell {
        let mut part = cell.clone();
        if !is_count && matches!(self.get_column(index), Column::Attribute | Column::Index) {
            part.retain(Token::has_number);
            for token in part.iter_mut().filter(|token| !token.is_ignored()) {
                token.kind = TokenKind::Ignored(IgnoreReason::Column);
            }
        } else if let ([only], Some(header)) = (&cell[..], self.headers.get(index))
            && only.is_count()
        {
            // Of the header of the count itself, only a scale adds meaning.
            let words = header.iter().take(MAX_NAME_STEMS).cloned();
            part.extend(words.skip_while(|word| is_count && !word.is_one_of("per total")));
        }
        part
    }
}

pub(super) fn split_cells(row: &[Token], catalog: &Catalog) -> Vec<Cell> {
    let cells = row.split(|token| token.is_one_of("|"));
    cells.map(|cell| classify_tokens(cell, catalog)).collect()
}

fn classify_header(header: &[Token], catalog: &Catalog) -> Column {
    let stems = tokens::get_stems(header);
    let starts_with_word = |words| starts_with(header, &[words]);
    let is_attribute = has_word(header, ATTRIBUTES);
    let is_field = catalog.field_names.contains(&stems.join(" "));
    let is_name = catalog.find_name(&stems).is_some();
    let has_preposition = has_word(header, "of in");
    // The first rule that holds applies.
    let rules = [
        (header.iter().any(Token::is_player_count), Column::Part),
        (has_word(header, COUNTS), Column::Count),
        (starts_with_word("total") && !is_attribute, Column::Total),
        (starts_with_word("number"), Column::Number),
        (starts_with_word("no #") && has_preposition, Column::Number),
        (starts_with_word("no #"), Column::Index),
        (is_attribute || is_field, Column::Attribute),
        (has_word(header, "per") || is_name, Column::Part),
    ];
    let rule = rules.into_iter().find(|(holds, _)| *holds);
    rule.map_or(Column::Unknown, |(_, column)| column)
}
