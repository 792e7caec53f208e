//! Collects the cells of one tab into a grid.
//!
//! The tab is also written out as text with one line a row, so that a diagnostic can quote it and its
//! line number is the row number.

use std::collections::BTreeMap;
use std::path::Path;

use super::archive::create_read_error;
use super::formula::CellAddress;
use crate::diagnostics::{Result, Source};
use crate::expr::{self, StoredValue, TextStyle};
use crate::manifest::table::classification::RowClassification;
use crate::manifest::table::grid::{Cell, CellMetadata, Grid, GridMetadata, Row, trim_cell};
use crate::manifest::table::limits::{check_grid_size, check_text_size};

/// The height of a tab in Excel and in LibreOffice.
pub(crate) const MAX_ROW_NUMBER: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FontStyle {
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_struck: bool,
}

/// A cell's text, in runs.
#[derive(Clone, Default)]
pub(crate) struct RichText {
    pub text: String,
    /// The start offset of each run, and its font. `None` is the cell's own, as is the text before the first run.
    runs: Vec<(usize, Option<FontStyle>)>,
}

impl RichText {
    pub(crate) fn start_run(&mut self, font: Option<FontStyle>) {
        self.runs.pop_if(|(start, _)| *start == self.text.len());
        if font.is_some() || !self.runs.is_empty() {
            self.runs.push((self.text.len(), font));
        }
    }

    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.runs.clear();
    }

    /// Metadata for a cell in `cell_font`. A style that covers the whole cell is the spreadsheet's own
    /// formatting, and does not print.
    pub(crate) fn create_metadata(&self, cell_font: FontStyle) -> CellMetadata {
        if self.runs.is_empty() {
            return CellMetadata {
                is_bold: cell_font.is_bold,
                is_struck: cell_font.is_struck,
                ..CellMetadata::default()
            };
        }
        let starts = || std::iter::once((0, None)).chain(self.runs.iter().copied());
        let ends = starts()
            .skip(1)
            .map(|(start, _)| start)
            .chain([self.text.len()]);
        let runs: Vec<(&str, FontStyle)> = starts()
            .zip(ends)
            .map(|((start, font), end)| (&self.text[start..end], font.unwrap_or(cell_font)))
            .collect();
        let covers_cell = |has_style: fn(&FontStyle) -> bool| {
            runs.iter()
                .all(|(text, font)| has_style(font) || trim_cell(text).is_empty())
        };
        let is_bold = covers_cell(|font| font.is_bold);
        let is_italic = covers_cell(|font| font.is_italic);
        let get_style = |font: &FontStyle| TextStyle {
            is_bold: font.is_bold && !is_bold,
            is_italic: font.is_italic && !is_italic,
        };
        CellMetadata {
            styled_text: expr::mark_styles(
                runs.iter().map(|(text, font)| (*text, get_style(font))),
            ),
            is_bold,
            is_struck: covers_cell(|font| font.is_struck),
            ..CellMetadata::default()
        }
    }
}

/// The value that expressions see in place of `text`, unless `text` reads as `number` to its precision.
pub(crate) fn get_stored_number(text: &str, number: f64) -> Option<StoredValue> {
    // In a German workbook, `1.000` is a thousand.
    let is_grouped = expr::get_grouping_mark(text).is_some() && number.abs() >= 999.5;
    (is_grouped || expr::parse_number(text.trim()).is_none()).then_some(StoredValue::Number(number))
}

pub(crate) struct GridBuilder<'a> {
    path: &'a Path,
    rows: BTreeMap<usize, Row>,
    cell_count: usize,
    byte_count: usize,
    pub metadata: GridMetadata,
}

impl<'a> GridBuilder<'a> {
    pub(crate) fn new(path: &'a Path) -> Self {
        Self {
            path,
            rows: BTreeMap::new(),
            cell_count: 0,
            byte_count: 0,
            metadata: GridMetadata::default(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn add_cell(
        &mut self,
        address: CellAddress,
        text: &str,
        metadata: CellMetadata,
    ) -> Result<()> {
        let has_value = metadata.stored_value.is_some() || metadata.image.is_some();
        if trim_cell(text).is_empty() && !has_value {
            return Ok(());
        }
        let cell = match text.contains('\r') {
            true => Cell::new(
                address.column,
                &text.replace("\r\n", "\n").replace('\r', "\n"),
                0..0,
            ),
            false => Cell::new(address.column, text, 0..0),
        };
        self.insert_cell(address.row, cell.with_metadata(metadata))
    }

    fn insert_cell(&mut self, row_number: usize, cell: Cell) -> Result<()> {
        if !(1..=MAX_ROW_NUMBER).contains(&row_number) {
            return Err(create_read_error(
                self.path,
                "a cell lies outside the rows of a tab",
            ));
        }
        self.cell_count += 1;
        self.byte_count += cell.text.len();
        let cells = &mut self.rows.entry(row_number).or_default().cells;
        match cells.binary_search_by_key(&cell.column, |cell| cell.column) {
            Ok(index) => cells[index] = cell,
            Err(index) => cells.insert(index, cell),
        }
        check_grid_size(self.path, self.rows.len(), self.cell_count)?;
        check_text_size(self.path, self.byte_count)
    }

    /// Puts an image over a cell. Where the cell has one, the next cell to the right takes it.
    pub(crate) fn add_image(&mut self, mut address: CellAddress, image: String) -> Result<()> {
        let get_cell = |address: CellAddress| self.rows.get(&address.row)?.get_cell(address.column);
        while get_cell(address).is_some_and(|cell| cell.get_metadata().image.is_some()) {
            address.column += 1;
        }
        let mut cell = get_cell(address)
            .cloned()
            .unwrap_or_else(|| Cell::new(address.column, "", 0..0));
        cell.edit_metadata().image = Some(image);
        self.insert_cell(address.row, cell)
    }

    pub(crate) fn note_unanchored_image(&mut self) {
        let notice = "images that are not anchored to a cell".to_owned();
        if !self.metadata.notices.contains(&notice) {
            self.metadata.notices.push(notice);
        }
    }

    /// Gives a merged cell to each further row of the range that holds something of its own.
    pub(crate) fn add_merge(&mut self, [first, last]: [CellAddress; 2]) -> Result<()> {
        let Some(cells) = self.rows.get_mut(&first.row).map(|row| &mut row.cells) else {
            return Ok(());
        };
        let Ok(index) = cells.binary_search_by_key(&first.column, |cell| cell.column) else {
            return Ok(());
        };
        if last.column > first.column {
            cells[index].edit_metadata().is_merged_across = true;
        }
        let mut cell = cells[index].clone();
        cell.edit_metadata().is_merged_from_above = true;
        let below = self.rows.range(first.row..=last.row.max(first.row)).skip(1);
        let row_numbers: Vec<usize> = below.map(|(number, _)| *number).collect();
        row_numbers
            .into_iter()
            .try_for_each(|number| self.insert_cell(number, cell.clone()))
    }

    pub(crate) fn hide_rows(&mut self, row_numbers: std::ops::Range<usize>) {
        self.rows
            .range_mut(row_numbers)
            .for_each(|(_, row)| row.is_hidden = true);
    }

    pub(crate) fn classify_row(&mut self, row_number: usize, classification: RowClassification) {
        if let Some(row) = self.rows.get_mut(&row_number) {
            row.classification = classification;
        }
    }

    /// Notes the first row of a table object or filter range. The topmost one is the header.
    pub(crate) fn declare_header(&mut self, row_number: usize) {
        let declared = self.metadata.declared_header_row.get_or_insert(row_number);
        *declared = row_number.min(*declared);
    }

    pub(crate) fn build(self, tab_name: &str) -> Grid {
        let mut text = String::with_capacity(self.byte_count + 3 * self.cell_count);
        let mut rows = Vec::with_capacity(self.rows.len());
        let mut cell_starts = Vec::with_capacity(self.cell_count);
        let mut line_number = 1;
        for (number, mut row) in self
            .rows
            .into_iter()
            .filter(|(_, row)| row.cells.iter().any(Cell::is_visible))
        {
            text.extend(std::iter::repeat_n('\n', number - line_number));
            row.number = number;
            row.follows_empty_row = number > line_number + 1;
            row.range.start = text.len();
            line_number = number;
            for (index, cell) in row.cells.iter_mut().enumerate() {
                text.push_str(if index > 0 { " | " } else { "" });
                cell_starts.push((text.len() as u32, cell.column as u32));
                cell.range = text.len()..text.len() + cell.text.len();
                text.push_str(&cell.text.replace('\n', " "));
            }
            row.range.end = text.len();
            rows.push(row);
        }
        Grid {
            source: Source::from_tab(self.path, text, tab_name, cell_starts),
            tab_name: Some(tab_name.to_owned()),
            rows,
            metadata: self.metadata,
        }
    }
}
