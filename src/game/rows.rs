//! A set's rows with their defaults applied, and their placeholders and quantities compiled.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::placeholders::{self, PendingFields};
use super::quantity::QuantityCell;
use crate::diagnostics::{Code, Diagnostic, SourceSpan};
use crate::expr::{self, Fields, Program};
use crate::manifest::{QUANTITY_FIELDS, Row, RowOrigin};

pub(crate) struct RowWithDefaults {
    pub fields: Arc<Fields>,
    pub pending: PendingFields,
    pub quantity: Option<QuantityCell>,
    pub span: SourceSpan,
    pub origin: Option<RowOrigin>,
    /// These are errors unless `where` drops the row.
    pub problems: Vec<Diagnostic>,
}

/// What the rows of one set share.
pub(crate) struct RowContext<'a> {
    pub defaults: &'a Row,
    pub columns: &'a IndexMap<Arc<str>, String>,
    /// False if the set's `count` key gives the copies.
    pub reads_quantity: bool,
    /// Every name that a placeholder can use. `None` if they are not all known yet, as on a board.
    pub known_names: Option<HashSet<&'a str>>,
    pub allows_foreign_placeholders: bool,
}

impl RowWithDefaults {
    pub(crate) fn new(row: &Row, context: &RowContext) -> Self {
        let mut result = Self {
            fields: Arc::default(),
            pending: Vec::new(),
            quantity: None,
            span: row.span.clone(),
            origin: row.origin.clone(),
            problems: row.problems.clone(),
        };
        let mut fields =
            Fields::with_capacity_and_hasher(context.columns.len(), Default::default());
        for field in context.columns.keys() {
            let provider = [row, context.defaults]
                .into_iter()
                .find_map(|row| Some((row, get_present_value(row, field)?)));
            fields.insert(
                field.clone(),
                provider.map_or_else(expr::create_blank, |(_, value)| value.clone()),
            );
            let Some((provider, value)) = provider else {
                continue;
            };
            if context.reads_quantity && QUANTITY_FIELDS.contains(&&**field) {
                result.add_quantity(field, value, provider.get_field_span(field), row, context);
            } else if let Some(text) = value
                .as_str()
                .filter(|text| Program::has_placeholders(text))
            {
                result.add_placeholders(field, text, provider, context);
            }
        }
        result.fields = Arc::new(fields);
        match placeholders::sort_by_dependency(std::mem::take(&mut result.pending)) {
            Ok(pending) => result.pending = pending,
            Err(error) => result.problems.push(error.set_default_span(&row.span)),
        }
        result
    }

    /// A row's own quantity overrides a default one, but two of a kind conflict.
    fn add_quantity(
        &mut self,
        field: &Arc<str>,
        value: &expr::Value,
        span: &SourceSpan,
        row: &Row,
        context: &RowContext,
    ) {
        let header = &context.columns[field];
        let is_own = |field: &str| get_present_value(row, field).is_some();
        match self.quantity.as_ref().map(|quantity| &quantity.field) {
            Some(first) if is_own(first) == is_own(field) => {
                let message = format!(
                    "both `{}` and `{header}` give this piece's copies",
                    context.columns[first]
                );
                let hint = format!("rename one, or say which counts: count = \"{first}\"");
                self.problems.push(
                    Diagnostic::new(Code::Quantity, message)
                        .set_default_span(span)
                        .add_hint(hint),
                );
            }
            Some(first) if is_own(first) => {}
            _ => match QuantityCell::new(field.clone(), value, header, span) {
                Ok(quantity) => self.quantity = Some(quantity),
                Err(error) => self.problems.push(error),
            },
        }
    }

    fn add_placeholders(
        &mut self,
        field: &Arc<str>,
        text: &str,
        provider: &Row,
        context: &RowContext,
    ) {
        let span = provider.get_field_span(field);
        let compiled = Program::compile_text(text, span);
        let known_names = context
            .known_names
            .as_ref()
            .filter(|_| provider.origin.is_some());
        match compiled {
            _ if known_names
                .is_some_and(|names| placeholders::is_foreign(text, &compiled, names)) =>
            {
                let is_allowed = context.allows_foreign_placeholders;
                self.problems.extend(
                    (!is_allowed).then(|| placeholders::describe_foreign_placeholder(span)),
                );
            }
            Ok(program) => self.pending.push((field.clone(), Arc::new(program))),
            Err(error) => self.problems.push(error),
        }
    }
}

fn get_present_value<'a>(row: &'a Row, field: &str) -> Option<&'a expr::Value> {
    row.fields
        .get(field)
        .filter(|value| !expr::is_absent(value))
}
