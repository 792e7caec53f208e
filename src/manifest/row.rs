//! One piece as it was written: a row of a data file, or an inline table.

use std::sync::Arc;

use super::table::vocabulary::QUANTITY_FIELDS;
use super::tables::Inline;
use crate::diagnostics::{Diagnostic, SourceSpan};
use crate::expr::{self, Fields, Program};
use crate::strings;

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub fields: Fields,
    pub span: SourceSpan,
    /// `None` for an inline piece.
    pub origin: Option<RowOrigin>,
    /// An ambiguous classification or a broken cell. These are errors unless `where` drops the row.
    pub problems: Vec<Diagnostic>,
    /// Kept only for the cells that are evaluated later: quantities, and those with placeholders.
    cell_spans: Vec<(Arc<str>, SourceSpan)>,
}

/// Where in a data file a piece comes from: `piece.source` and `piece.row`.
#[derive(Clone, Debug)]
pub(crate) struct RowOrigin {
    /// The tab's name, or else the file's stem.
    pub source_name: Arc<str>,
    pub row_number: usize,
}

impl Row {
    pub(crate) fn new(span: SourceSpan) -> Self {
        Self {
            fields: Fields::default(),
            span,
            origin: None,
            problems: Vec::new(),
            cell_spans: Vec::new(),
        }
    }

    /// The fields of an inline table, named as columns are.
    pub(crate) fn from_inline(fields: &Inline, span: SourceSpan) -> Self {
        let mut row = Self::new(span.clone());
        for (name, value) in fields {
            row.set_field(
                strings::to_field_name(name).into(),
                expr::from_toml(&value.0),
                || span.source.get_span(value.range.clone()),
            );
        }
        row
    }

    pub(crate) fn get_field_span(&self, field: &str) -> &SourceSpan {
        self.cell_spans
            .iter()
            .find(|(name, _)| &**name == field)
            .map_or(&self.span, |(_, span)| span)
    }

    pub(super) fn set_field(
        &mut self,
        field: Arc<str>,
        value: expr::Value,
        get_span: impl FnOnce() -> SourceSpan,
    ) {
        if QUANTITY_FIELDS.contains(&&*field)
            || value.as_str().is_some_and(Program::has_placeholders)
        {
            self.cell_spans.push((field.clone(), get_span()));
        }
        self.fields.insert(field, value);
    }
}
