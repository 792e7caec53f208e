//! The keys `spaces` and `borders` of a board, whose entries are inline tables or the rows of data files.

use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::data_values::{RowCount, Separator, TextEncoding, TextList};
use super::table::HiddenRows;
use super::values::Spanned;

/// A list of tables, the name of a data file with a row for each, or a table that says how to read that file.
#[derive(Debug, JsonSchema)]
#[schemars(untagged, rename = "{T}List")]
pub(crate) enum BoardEntries<T> {
    Inline(Vec<Spanned<T>>),
    File(String),
    Source(Box<DataSource>),
}

/// Data files, and how to read them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DataSource {
    /// A CSV, TSV, XLSX, ODS, XLS or JSON file, a Google Sheets link, or a list of those.
    pub data: Option<Spanned<TextList>>,
    /// A workbook's tab, a list of tabs, or "*" for every visible one. Default: the first.
    pub sheet: Option<Spanned<TextList>>,
    /// The header's row, as the spreadsheet numbers it. 0 for no header.
    pub header_row: Option<Spanned<RowCount>>,
    /// Names for the columns, by position. They replace the header's.
    pub columns: Option<Spanned<Vec<String>>>,
    /// So many last rows are not entries. Default: 0.
    pub footer_row_count: Option<Spanned<RowCount>>,
    /// The character between the cells of a text file.
    pub separator: Option<Spanned<Separator>>,
    /// The encoding of a text file that is not Unicode, such as "windows-1252".
    pub encoding: Option<Spanned<TextEncoding>>,
    /// Whether rows that are hidden by hand or struck through are entries.
    pub hidden_rows: Option<Spanned<HiddenRows>>,
}

impl<T> Spanned<BoardEntries<T>> {
    pub(super) fn get_inline_entries(&self) -> &[Spanned<T>] {
        match &self.value {
            BoardEntries::Inline(entries) => entries,
            _ => &[],
        }
    }

    /// Returns `None` if the entries are inline.
    pub(super) fn to_data_source(&self) -> Option<DataSource> {
        let mut source = match &self.value {
            BoardEntries::Inline(_) => return None,
            BoardEntries::File(path) => DataSource {
                data: Some(Spanned {
                    value: TextList(vec![path.clone()]),
                    range: self.range.clone(),
                }),
                ..DataSource::default()
            },
            BoardEntries::Source(source) => DataSource::clone(source),
        };
        // Most rows of a map have few cells, and the reader would take them for headings or notes.
        source.footer_row_count.get_or_insert(Spanned {
            value: RowCount(0),
            range: self.range.clone(),
        });
        Some(source)
    }
}

// serde's `untagged` would lose the spans of the entries, and the errors in them.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for BoardEntries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<T> {
    type Value = BoardEntries<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of tables, or the name of a data file")
    }

    fn visit_str<E: serde::de::Error>(self, path: &str) -> Result<Self::Value, E> {
        Ok(BoardEntries::File(path.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(BoardEntries::Inline)
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Self::Value, A::Error> {
        let source = DataSource::deserialize(MapAccessDeserializer::new(keys))?;
        if source.data.is_none() {
            return Err(serde::de::Error::missing_field("data"));
        }
        Ok(BoardEntries::Source(Box::new(source)))
    }
}
