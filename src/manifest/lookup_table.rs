//! A lookup table's definition, as it was written, with its data files read in.

use std::sync::Arc;

use indexmap::IndexMap;

use super::data::read_data;
use super::row::Row;
use super::table::{DataFile, create_field_name};
use super::tables::{Inline, LookupTableKeys};
use super::values::Spanned;
use crate::diagnostics::{Code, Diagnostic, Report, SourceSpan};
use crate::expr;
use crate::input::Files;

#[derive(Debug)]
pub(crate) struct LookupTableDefinition {
    pub name: String,
    /// The name in the table's header.
    pub span: SourceSpan,
    pub keys: LookupTableKeys,
    /// Each field with its header as typed, in the order written.
    pub columns: IndexMap<Arc<str>, String>,
    /// The inline rows, then those of the data files.
    pub rows: Vec<Row>,
    pub defaults: Row,
    /// How each row and tab of the data files was classified.
    pub data_files: Arc<[DataFile]>,
    /// Part of it could not be read, so any further diagnostic about it might be false.
    pub has_errors: bool,
}

impl LookupTableDefinition {
    pub(super) fn read(
        span: SourceSpan,
        name: String,
        keys: LookupTableKeys,
        files: &Files,
        report: &mut Report,
    ) -> Self {
        let mut table_report = Report::default();
        let mut columns = IndexMap::new();
        let mut rows = Vec::new();
        for inline in keys.rows.iter().flatten() {
            let row_span = span.source.get_span(inline.range.clone());
            rows.push(read_inline_row(inline, row_span, &mut columns));
        }
        let mut data = read_data(keys.get_data_keys(), None, &span, files, &mut table_report);
        for (field, header) in data.columns {
            columns.entry(field).or_insert(header);
        }
        rows.append(&mut data.rows);
        let defaults = read_inline_row(&keys.defaults, span.clone(), &mut columns);
        let has_errors = table_report.has_errors();
        report.extend(table_report.into_iter().map(Diagnostic::require_file));
        Self {
            name,
            span,
            keys,
            columns,
            rows,
            defaults,
            data_files: data.files.into(),
            has_errors,
        }
    }

    /// The span of one of this table's values.
    pub(crate) fn get_span<T>(&self, value: &Spanned<T>) -> SourceSpan {
        self.span.source.get_span(value.range.clone())
    }

    /// An error if the table names no source of rows.
    pub(super) fn find_missing_rows(&self) -> Option<Diagnostic> {
        (self.keys.rows.is_none() && self.keys.data.is_none()).then(|| {
            let message = format!("the table `{}` requires `data` or `rows`", self.name);
            Diagnostic::new(Code::Manifest, message)
                .set_default_span(&self.span)
                .add_hint("name a file, as in data = \"factions.csv\"")
        })
    }
}

/// Names the fields of `inline` as the columns of a data file are named, and adds them to `columns`.
fn read_inline_row(
    inline: &Inline,
    span: SourceSpan,
    columns: &mut IndexMap<Arc<str>, String>,
) -> Row {
    let mut row = Row::new(span.clone());
    for (header, value) in inline {
        // The name of a header such as `%` depends on its column's index, which all rows must agree on.
        let known_index = || columns.values().position(|other| other == header);
        let field: Arc<str> = match expr::convert_header_to_field(header) {
            Some(field) => field.into(),
            None => create_field_name(header, known_index().unwrap_or(columns.len())).into(),
        };
        let value_span = span.source.get_span(value.range.clone());
        if row.fields.contains_key(&field) {
            let message = format!("two keys of this row name the field `{field}`");
            row.problems.push(
                Diagnostic::new(Code::Manifest, message)
                    .set_default_span(&value_span)
                    .add_hint("keys must differ in more than letter case or punctuation"),
            );
        }
        columns
            .entry(field.clone())
            .or_insert_with(|| header.clone());
        row.set_field(field, expr::from_toml(&value.0), || value_span);
    }
    row
}
