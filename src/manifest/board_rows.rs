//! Reads the data files of a board's `spaces` and `borders`, and converts each row to an entry.

use serde::Deserialize;
use serde::de::value::{Error as SerdeError, StrDeserializer};

use super::board::{
    BoardLocation, BorderTable, FieldTable, FieldValue, SpaceId, SpaceProperties, SpaceShape,
    SpaceTable,
};
use super::board_entries::{BoardEntries, DataSource};
use super::data::read_data;
use super::parse::convert_serde_message;
use super::row::Row;
use super::table::DataFile;
use super::tables::SetTable;
use super::values::{SizeSpec, Spanned};
use crate::diagnostics::{Code, Diagnostic, Report, Result, SourceSpan, ValueError};
use crate::expr;
use crate::geometry::Length;
use crate::input::Files;

/// The conversion of one file stops after this many errors.
const MAX_ERROR_COUNT: usize = 20;

/// The entries that a board's data files give, each with the span of its row.
#[derive(Debug, Default)]
pub(crate) struct BoardRows {
    pub spaces: Vec<(SpaceTable, SourceSpan)>,
    pub borders: Vec<(BorderTable, SourceSpan)>,
}

/// Reads the data files of the board `table`, whose key is at `key_span`, and adds them to `data_files`.
pub(super) fn read_board_rows(
    table: &SetTable,
    key_span: &SourceSpan,
    files: &Files,
    data_files: &mut Vec<DataFile>,
    report: &mut Report,
) -> BoardRows {
    let mut reader = RowReader {
        key_span,
        files,
        data_files,
        report,
    };
    BoardRows {
        spaces: reader.read_entries(table.spaces.as_ref(), convert_space_row),
        borders: reader.read_entries(table.borders.as_ref(), convert_border_row),
    }
}

/// Returns the data files that `spaces` and `borders` of the board `table` name.
pub(super) fn list_data_sources(table: &SetTable) -> Vec<DataSource> {
    let spaces = table
        .spaces
        .as_ref()
        .and_then(|entries| entries.to_data_source());
    let borders = table
        .borders
        .as_ref()
        .and_then(|entries| entries.to_data_source());
    spaces.into_iter().chain(borders).collect()
}

/// Yields the inline entries of `key`, in the manifest that contains `key_span`, and then `rows`.
pub(super) fn iter_entries<'a, T>(
    key: Option<&'a Spanned<BoardEntries<T>>>,
    key_span: &'a SourceSpan,
    rows: &'a [(T, SourceSpan)],
) -> impl Iterator<Item = (&'a T, SourceSpan)> {
    key.into_iter()
        .flat_map(|entries| entries.get_inline_entries())
        .map(|entry| (&entry.value, key_span.source.get_span(entry.range.clone())))
        .chain(rows.iter().map(|(entry, span)| (entry, span.clone())))
}

struct RowReader<'a> {
    key_span: &'a SourceSpan,
    files: &'a Files,
    data_files: &'a mut Vec<DataFile>,
    report: &'a mut Report,
}

impl RowReader<'_> {
    fn read_entries<T>(
        &mut self,
        key: Option<&Spanned<BoardEntries<T>>>,
        convert_row: fn(Row) -> Result<T>,
    ) -> Vec<(T, SourceSpan)> {
        let Some(source) = key.and_then(|entries| entries.to_data_source()) else {
            return Vec::new();
        };
        let data = read_data(
            source.get_data_keys(),
            None,
            self.key_span,
            self.files,
            self.report,
        );
        self.data_files.extend(data.files);
        let mut entries = Vec::new();
        let errors = data.rows.into_iter().filter_map(|mut row| {
            let span = row.span.clone();
            self.report.extend(std::mem::take(&mut row.problems));
            row.fields.retain(|_, value| !expr::is_absent(value));
            let result = convert_row(row).map_err(|error| error.set_default_span(&span));
            result.map(|entry| entries.push((entry, span))).err()
        });
        let errors: Vec<_> = errors.take(MAX_ERROR_COUNT).collect();
        self.report.extend(errors);
        entries
    }
}

fn convert_space_row(mut row: Row) -> Result<SpaceTable> {
    let at = if row.fields.contains_key("x") && !row.fields.contains_key("at") {
        let mut take_length = |column: &str| -> Result<Length> {
            let text = take_required_text(&mut row, column)?;
            text.parse().map_err(ValueError::into_diagnostic)
        };
        Spanned {
            value: BoardLocation::Point([take_length("x")?, take_length("y")?]),
            range: row.span.range.clone(),
        }
    } else {
        take_location(&mut row, "at")?
    };
    let to = take_text(&mut row, "to").map(|name| create_location(&row, &name));
    let other_names = take_text(&mut row, "also").unwrap_or_default();
    let also = other_names
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(|name| create_location(&row, name))
        .collect();
    let mut take_flag = |column: &str| Some(row.fields.shift_remove(column)?.is_true());
    let merge = take_flag("merge");
    let remove = take_flag("remove").unwrap_or(false);
    let properties = SpaceProperties {
        id: take_text(&mut row, "id").map(SpaceId),
        size: take_text(&mut row, "size").map(parse_size).transpose()?,
        shape: take_text(&mut row, "shape").map(parse_shape).transpose()?,
        fields: collect_fields(&row),
    };
    Ok(SpaceTable {
        at,
        to,
        also,
        merge,
        remove,
        properties,
    })
}

fn convert_border_row(mut row: Row) -> Result<BorderTable> {
    Ok(BorderTable {
        between: vec![
            take_location(&mut row, "from")?,
            take_location(&mut row, "to")?,
        ],
        fields: collect_fields(&row),
    })
}

/// Removes the cell in `column` from `row`, and returns its text.
fn take_text(row: &mut Row, column: &str) -> Option<String> {
    let value = row.fields.shift_remove(column)?;
    Some(expr::format_value(&value).into_owned())
}

fn take_required_text(row: &mut Row, column: &str) -> Result<String> {
    take_text(row, column).ok_or_else(|| {
        Diagnostic::new(Code::Data, format!("this row has no value in the column `{column}`")).add_hint(
            "a row of `spaces` requires `at`, or `x` and `y`; a row of `borders` requires `from` and `to`",
        )
    })
}

fn take_location(row: &mut Row, column: &str) -> Result<Spanned<BoardLocation>> {
    let name = take_required_text(row, column)?;
    Ok(create_location(row, &name))
}

fn create_location(row: &Row, name: &str) -> Spanned<BoardLocation> {
    Spanned {
        value: BoardLocation::Name(name.to_owned()),
        range: row.span.narrow_to(name).range,
    }
}

/// Parses a preset, one length, or a width and a height such as `40mm x 20mm`.
fn parse_size(text: String) -> Result<SizeSpec> {
    let value: toml::Value = match text.split_once(" x ") {
        Some((width, height)) => vec![width, height].into(),
        None => text.into(),
    };
    SizeSpec::from_toml(value).map_err(ValueError::into_diagnostic)
}

fn parse_shape(name: String) -> Result<SpaceShape> {
    SpaceShape::deserialize(StrDeserializer::<SerdeError>::new(&name.to_lowercase()))
        .map_err(|error| convert_serde_message(&error.to_string()))
}

fn collect_fields(row: &Row) -> FieldTable {
    row.fields
        .iter()
        .map(|(name, value)| (name.to_string(), FieldValue(value.clone())))
        .collect()
}
