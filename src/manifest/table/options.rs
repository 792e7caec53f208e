//! The manifest keys that control how a data file is read.

use encoding_rs::Encoding;
use schemars::JsonSchema;
use serde::Deserialize;

/// `None` leaves a choice to the reader, which reports it or fails if the file is ambiguous.
#[derive(Clone, Debug, Default)]
pub(crate) struct TableOptions {
    pub tabs: TabSelection,
    /// As the spreadsheet numbers it; 0 for no header.
    pub header_row: Option<usize>,
    /// Names by position, from the table's first column.
    pub columns: Vec<String>,
    pub footer_row_count: Option<usize>,
    pub separator: Option<char>,
    pub encoding: Option<&'static Encoding>,
    pub hidden_rows: Option<HiddenRows>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum HiddenRows {
    Skip,
    Print,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum TabSelection {
    /// The first visible tab that is not empty.
    #[default]
    First,
    AllVisible,
    Named(Vec<String>),
}

/// XLSX limits a tab's name to this many characters, so Google Sheets truncates longer ones on export.
const MAX_TAB_NAME_LENGTH: usize = 31;

impl TabSelection {
    pub(crate) fn includes(&self, name: &str, is_hidden: bool, has_read_tab: bool) -> bool {
        match self {
            Self::First => !is_hidden && !has_read_tab,
            Self::AllVisible => !is_hidden,
            Self::Named(names) => names.iter().any(|requested| is_same_tab(name, requested)),
        }
    }
}

pub(crate) fn is_same_tab(name: &str, requested: &str) -> bool {
    let truncated: String = requested.chars().take(MAX_TAB_NAME_LENGTH).collect();
    let name = name.trim().to_lowercase();
    [requested, &truncated]
        .iter()
        .any(|requested| requested.trim().to_lowercase() == name)
}
