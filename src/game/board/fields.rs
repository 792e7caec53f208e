//! The user-defined fields of spaces, links and borders, and their evaluation into record lists.
//!
//! Placeholders are compiled when a field is parsed, and evaluated after layout so that they can read the
//! computed geometry. All the records of one list have the same columns; a missing value is blank.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::validation::create_board_error;
use crate::diagnostics::{Result, SourceSpan};
use crate::expr::{self, Fields, Program, Record, Records, Scope, Value};
use crate::manifest::SetDefinition;
use crate::manifest::board::{FieldTable, SpaceProperties};
use crate::manifest::values::Spanned;
use crate::{limits, strings};

/// The fields that the manifest gives a space or a link, with their placeholders not yet evaluated.
#[derive(Clone, Default)]
pub(crate) struct UserFields(IndexMap<Arc<str>, UserField>);

#[derive(Clone)]
struct UserField {
    literal: Value,
    /// The compiled `literal`, if it contains placeholders.
    program: Option<Arc<Program>>,
}

impl UserFields {
    /// Parses `table`, and rejects any key in `reserved_names`.
    pub(crate) fn parse_table(
        table: &FieldTable,
        reserved_names: &[&str],
        span: &SourceSpan,
    ) -> Result<Self> {
        let mut fields = IndexMap::new();
        for (key, value) in table {
            let name = strings::to_field_name(key);
            if reserved_names.contains(&name.as_str()) {
                let message =
                    format!("`{key}` cannot be a field: the name is reserved for a computed value");
                return Err(create_board_error(message, span).add_hint(
                    "rename the field; `at` and `size` position a space, `path` a link and `between` a border",
                ));
            }
            let program = match value
                .0
                .as_str()
                .filter(|text| Program::has_placeholders(text))
            {
                Some(text) => Some(Arc::new(Program::compile_text(
                    text,
                    &span.narrow_to(text),
                )?)),
                None => None,
            };
            fields.insert(
                name.into(),
                UserField {
                    literal: value.0.clone(),
                    program,
                },
            );
        }
        Ok(Self(fields))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Yields the fields that have no placeholders.
    pub(crate) fn iter_constants(&self) -> impl Iterator<Item = (Arc<str>, Value)> {
        self.0
            .iter()
            .filter(|(_, field)| field.program.is_none())
            .map(|(name, field)| (name.clone(), field.literal.clone()))
    }

    /// Adds the fields of `overrides`, which replace those with the same name.
    pub(crate) fn apply_overrides(&mut self, overrides: &Self) {
        self.0.extend(overrides.0.clone());
    }

    pub(crate) fn set_constant(&mut self, name: &str, literal: Value) {
        let program = None;
        self.0.insert(name.into(), UserField { literal, program });
    }

    /// Returns a key that is equal for equal fields, in any order.
    pub(crate) fn build_deduplication_key(&self) -> Vec<(Arc<str>, String)> {
        let mut pairs: Vec<_> = self
            .0
            .iter()
            .map(|(name, field)| (name.clone(), field.literal.to_string()))
            .collect();
        pairs.sort();
        pairs
    }
}

/// Returns the key and the entry of `kinds` that the field `kind` of `fields` names, if there is one.
/// `span` is that of the fields' entry. In a data file, a kind that `kinds` lacks is an error.
pub(crate) fn find_kind<'a>(
    set: &'a SetDefinition,
    fields: &FieldTable,
    span: &SourceSpan,
) -> Result<Option<(&'a String, &'a Spanned<SpaceProperties>)>> {
    let Some((value, kinds)) = fields.get("kind").zip(set.table.kinds.as_ref()) else {
        return Ok(None);
    };
    let name = expr::format_value(&value.0);
    // A spreadsheet may capitalize the first letter of a cell.
    let kind = kinds
        .get_key_value(&*name)
        .or_else(|| kinds.get_key_value(&name.to_lowercase()));
    if kind.is_none() && span.source.path != set.span.source.path {
        let message = format!("`kinds` has no entry `{name}`");
        return Err(create_board_error(message, span)
            .suggest_name(&name, kinds.keys())
            .add_hint("for a kind with no properties, give `kinds` an entry that is `{}`"));
    }
    Ok(kind)
}

/// The inputs of the record of one space, link or border.
pub(crate) struct RecordSource<'a> {
    pub computed_fields: Fields,
    pub user_fields: &'a UserFields,
    pub span: &'a SourceSpan,
}

/// Builds the list called `name`. Its columns are `built_in_columns` and every user field in `sources`.
pub(crate) fn build_record_list(
    name: String,
    built_in_columns: &[&str],
    sources: Vec<RecordSource>,
    scope: &Scope,
) -> Result<Records> {
    let mut columns: IndexSet<Arc<str>> = built_in_columns
        .iter()
        .map(|&column| column.into())
        .collect();
    for source in &sources {
        columns.extend(source.user_fields.0.keys().cloned());
        if columns.len() * sources.len() > limits::MAX_CELLS {
            let limit = format!("{} values in total", limits::MAX_CELLS);
            return Err(
                limits::create_limit_error(format!("`{name}` has too many fields"), limit)
                    .set_default_span(source.span),
            );
        }
    }
    let blank_fields: Fields = columns
        .iter()
        .map(|column| (column.clone(), expr::create_blank()))
        .collect();
    let rows = sources
        .into_iter()
        .map(|source| evaluate_record(source, blank_fields.clone(), scope).map(Arc::new))
        .collect::<Result<_>>()?;
    let columns = columns.into_iter().collect();
    Ok(Records::new(name, columns, rows, Fields::default()))
}

/// Writes the values of `source` over `fields`, then evaluates its placeholders in definition order.
fn evaluate_record(source: RecordSource, mut fields: Fields, scope: &Scope) -> Result<Record> {
    let user_fields = &source.user_fields.0;
    fields.extend(source.computed_fields);
    fields.extend(
        user_fields
            .iter()
            .map(|(name, field)| (name.clone(), field.literal.clone())),
    );
    for (name, field) in user_fields {
        let Some(program) = &field.program else {
            continue;
        };
        // The field itself is excluded, so that `color = "{{ color }}"` reads the var of that name.
        let referenced_fields: Fields = program
            .iter_names()
            .filter(|referenced_name| *referenced_name != &**name)
            .filter_map(|referenced_name| fields.get_key_value(referenced_name))
            .map(|(referenced_name, value)| (referenced_name.clone(), value.clone()))
            .collect();
        fields[name] = program.evaluate(&scope.with_first(referenced_fields))?;
    }
    Ok(Record {
        span: Some(source.span.clone()),
        ..Record::new(fields)
    })
}
