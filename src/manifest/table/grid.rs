//! The cells of one tab or text file, as stored, before any row is classified.
//!
//! Only filled cells are held, so a cell far from the others costs nothing.

use std::ops::Range;
use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::classification::RowClassification;
use crate::diagnostics::{Source, SourceSpan};
use crate::expr::{self, StoredValue};

/// A non-empty tab of a workbook, a list in a JSON object, or a whole file that has neither.
pub(crate) struct Tab {
    pub name: Option<String>,
    pub is_hidden: bool,
    /// `None` if the tab is not selected.
    pub grid: Option<Grid>,
}

#[derive(Debug)]
pub(crate) struct Grid {
    pub source: Arc<Source>,
    pub tab_name: Option<String>,
    /// The non-empty rows, in ascending order.
    pub rows: Vec<Row>,
    pub metadata: GridMetadata,
}

/// What a file states about its own layout.
#[derive(Clone, Debug, Default)]
pub(crate) struct GridMetadata {
    /// The number of the first row of a table object or filter range.
    pub declared_header_row: Option<usize>,
    pub frozen_row_count: usize,
    /// Each row names its own fields, as in JSON, so nothing about the layout is inferred.
    pub is_structured: bool,
    pub separator: Option<char>,
    /// What the reader could not take from the file, for the summary.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// As the spreadsheet numbers it, from 1.
    pub number: usize,
    /// In ascending order of column.
    pub cells: Vec<Cell>,
    /// The number of cells including blank ones. `None` in a workbook, whose rows have no end.
    pub width: Option<usize>,
    pub range: Range<usize>,
    pub follows_empty_row: bool,
    /// Hidden by hand. A row that a filter hides is not.
    pub is_hidden: bool,
    /// A reader sets this where the file's syntax or metadata decides it.
    pub classification: RowClassification,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    /// From 0.
    pub column: usize,
    /// Trimmed, as typed or as the spreadsheet displays it.
    pub text: String,
    pub range: Range<usize>,
    metadata: Option<Box<CellMetadata>>,
}

/// What a workbook or JSON file knows about a cell besides its text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CellMetadata {
    pub stored_value: Option<StoredValue>,
    pub formula: Option<FormulaKind>,
    pub fault: Option<CellFault>,
    /// The text with style markers, if only part of it is bold or italic.
    pub styled_text: Option<String>,
    /// The path or URL of an image in or over the cell.
    pub image: Option<String>,
    /// A JSON list or object.
    pub nested_value: Option<serde_json::Value>,
    pub is_bold: bool,
    pub is_struck: bool,
    pub is_merged_across: bool,
    /// It repeats the cell above, with which it is merged.
    pub is_merged_from_above: bool,
}

static NO_METADATA: CellMetadata = CellMetadata {
    stored_value: None,
    formula: None,
    fault: None,
    styled_text: None,
    image: None,
    nested_value: None,
    is_bold: false,
    is_struck: false,
    is_merged_across: false,
    is_merged_from_above: false,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FormulaKind {
    /// It aggregates other rows of its own column, as `SUM(B2:B9)` in `B10` does.
    ColumnTotal,
    /// It aggregates rows of another column or tab.
    Aggregate,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CellFault {
    /// An error value such as `#REF!`.
    ErrorValue,
    /// A formula saved without its result, as scripts write them.
    NotCalculated,
}

impl Cell {
    pub(crate) fn new(column: usize, text: &str, range: Range<usize>) -> Self {
        let text = trim_cell(text);
        // A decomposed accent must compare equal to the composed one.
        let text = if text.is_ascii() || is_nfc(text) {
            text.to_owned()
        } else {
            text.nfc().collect()
        };
        Self {
            column,
            text,
            range,
            metadata: None,
        }
    }

    pub(crate) fn with_metadata(mut self, metadata: CellMetadata) -> Self {
        self.metadata = (metadata != NO_METADATA).then(|| Box::new(metadata));
        self
    }

    pub(crate) fn get_metadata(&self) -> &CellMetadata {
        self.metadata.as_deref().unwrap_or(&NO_METADATA)
    }

    pub(crate) fn edit_metadata(&mut self) -> &mut CellMetadata {
        self.metadata.get_or_insert_default()
    }

    /// Whether it displays anything. A zero that its number format hides does not.
    pub(crate) fn is_visible(&self) -> bool {
        !self.text.is_empty() || self.get_metadata().image.is_some()
    }

    pub(crate) fn get_number(&self) -> Option<f64> {
        match self.get_metadata().stored_value {
            Some(StoredValue::Number(number)) => Some(number),
            Some(_) => None,
            None => expr::parse_number(&self.text),
        }
    }

    pub(crate) fn is_boolean(&self) -> bool {
        matches!(
            self.get_metadata().stored_value,
            Some(StoredValue::Boolean(_))
        ) || ["true", "false"]
            .iter()
            .any(|word| self.text.eq_ignore_ascii_case(word))
    }

    /// Whether it holds words, rather than a number, a boolean or an error.
    pub(crate) fn is_text(&self) -> bool {
        !self.text.is_empty()
            && self.get_metadata().fault.is_none()
            && !self.is_boolean()
            && self.get_number().is_none()
    }

    pub(crate) fn count_words(&self) -> usize {
        self.text.split_whitespace().count()
    }

    /// Adds the text of `other` as a further line, which makes this a text cell.
    pub(crate) fn append_line(&mut self, other: &Self) {
        let previous_length = self.text.len();
        let other_styled_text = other.get_metadata().styled_text.as_ref();
        self.text.extend(["\n", &other.text]);
        let metadata = self.metadata.get_or_insert_default();
        metadata.stored_value = None;
        metadata.fault = metadata.fault.or(other.get_metadata().fault);
        if metadata.styled_text.is_some() || other_styled_text.is_some() {
            let styled_text = metadata
                .styled_text
                .get_or_insert_with(|| self.text[..previous_length].to_owned());
            styled_text.extend(["\n", other_styled_text.unwrap_or(&other.text)]);
        }
    }

    /// Its value in expressions.
    pub(crate) fn to_value(&self) -> expr::Value {
        let metadata = self.get_metadata();
        match (
            &metadata.nested_value,
            metadata.stored_value,
            &metadata.styled_text,
        ) {
            (Some(nested_value), ..) => expr::from_json(nested_value),
            (_, Some(stored_value), _) => expr::create_formatted_value(&self.text, stored_value),
            (.., Some(styled_text)) if self.is_text() => styled_text.as_str().into(),
            _ => expr::parse_cell(&self.text),
        }
    }
}

impl Row {
    pub(crate) fn get_cell(&self, column: usize) -> Option<&Cell> {
        let index = self
            .cells
            .binary_search_by_key(&column, |cell| cell.column)
            .ok()?;
        Some(&self.cells[index])
    }

    pub(crate) fn iter_texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.text.as_str())
    }
}

impl Tab {
    pub(crate) fn from_grid(grid: Grid) -> Self {
        Self {
            name: None,
            is_hidden: false,
            grid: Some(grid),
        }
    }
}

impl Grid {
    pub(crate) fn get_row_span(&self, row: &Row) -> SourceSpan {
        self.source.get_span(row.range.clone())
    }

    /// The file's name, with the tab's in a workbook.
    pub(crate) fn format_name(&self) -> String {
        let file_name = self
            .source
            .path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        match &self.tab_name {
            Some(tab_name) => format!("`{file_name}`, tab `{tab_name}`"),
            None => format!("`{file_name}`"),
        }
    }
}

/// Trims white space, including the invisible characters that come with pasted text.
pub(crate) fn trim_cell(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
}
