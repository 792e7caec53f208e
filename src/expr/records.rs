//! Records with fields, and lists of them.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{Error, ErrorKind, State, Value};

use super::error::wrap_diagnostic;
use super::index::SearchCache;
use super::value::{GroupKey, check_size, create_blank, format_value};
use crate::diagnostics::{Code, Diagnostic, SourceSpan};

/// Values by name, in the order written. Each face looks up dozens of names, so the hasher is a fast one.
pub(crate) type Fields = IndexMap<Arc<str>, Value, foldhash::fast::RandomState>;

/// A value with fields, such as a piece or a space. Asking for a field that it lacks is an error,
/// except through `.get('field')`, which gives blank.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub fields: Arc<Fields>,
    pub copies: usize,
    /// Where it was written, so that an error in a sum can name the row.
    pub span: Option<SourceSpan>,
}

impl Record {
    pub(crate) fn new(fields: Fields) -> Self {
        Self {
            fields: Arc::new(fields),
            copies: 1,
            span: None,
        }
    }

    pub(super) fn require_field(&self, field: &str) -> Result<(), Error> {
        if self.fields.contains_key(field) {
            Ok(())
        } else {
            Err(create_unknown_field_error(
                field,
                "this",
                self.fields.keys(),
            ))
        }
    }

    /// The value of `field`, which is blank in a row of a joined set that lacks it.
    pub(super) fn get_field(&self, field: &str) -> Value {
        self.fields.get(field).cloned().unwrap_or_else(create_blank)
    }

    /// Adds this row to `error`, which is about its `field`.
    pub(super) fn attach_span(&self, error: Diagnostic, field: &str) -> Diagnostic {
        self.span.iter().fold(error, |error, span| {
            error.add_related_span(span, format!("`{field}` of this row"))
        })
    }

    /// A value with these attributes.
    pub(crate) fn create_value<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
        Value::from_object(Self::new(
            fields
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
        ))
    }
}

fn create_unknown_field_error(
    name: &str,
    owner: &str,
    known: impl IntoIterator<Item = impl AsRef<str>>,
) -> Error {
    wrap_diagnostic(
        Diagnostic::new(Code::UnknownName, format!("{owner} has no field `{name}`"))
            .suggest_name(name, known),
    )
}

impl Object for Record {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        Some(
            self.fields.get(name).cloned().unwrap_or_else(|| {
                create_unknown_field_error(name, "this", self.fields.keys()).into()
            }),
        )
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.fields.keys().cloned().map(Value::from).collect())
    }

    fn call_method(
        self: &Arc<Self>,
        _: &mut State,
        method: &str,
        arguments: &[Value],
    ) -> Result<Value, Error> {
        match (method, arguments) {
            ("get", [name]) => Ok(self.get_field(&format_value(name))),
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }
}

/// A named list of records that all have the same fields, such as a set or a board's spaces.
#[derive(Debug)]
pub(crate) struct Records {
    /// Empty for a list that an expression has built.
    pub name: String,
    pub columns: Vec<Arc<str>>,
    pub rows: Vec<Arc<Record>>,
    /// What the list itself can be asked, as in `forest.spaces` or `finds.size`.
    pub attributes: Fields,
    pub(super) search_cache: SearchCache,
}

/// Records that are indexed by the value of one field, and not by position.
#[derive(Debug)]
pub(crate) struct LookupTable {
    /// Its rows and columns, in the order written.
    pub records: Arc<Records>,
    /// The header of each column, as typed.
    pub headers: Vec<String>,
    pub key_field: Arc<str>,
    /// The indices of the rows, by key. A row with a blank key has no entry.
    pub(super) row_indices: HashMap<GroupKey, Vec<usize>>,
}

impl Object for Records {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let Some(name) = key.as_str() else {
            return self
                .rows
                .get(key.as_usize()?)
                .cloned()
                .map(Value::from_dyn_object);
        };
        if name == "pieces" {
            return Some(Value::from_dyn_object(self.clone()));
        }
        let create_error =
            || create_unknown_field_error(name, &self.describe(), self.attributes.keys()).into();
        Some(
            self.attributes
                .get(name)
                .cloned()
                .unwrap_or_else(create_error),
        )
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.rows.len())
    }
}

impl Records {
    pub(crate) fn new(
        name: String,
        columns: Vec<Arc<str>>,
        rows: Vec<Arc<Record>>,
        attributes: Fields,
    ) -> Self {
        Self {
            search_cache: SearchCache::new(columns.len()),
            name,
            columns,
            rows,
            attributes,
        }
    }

    /// How a message names the list.
    pub(crate) fn describe(&self) -> String {
        if self.name.is_empty() {
            "this list".into()
        } else {
            format!("`{}`", self.name)
        }
    }

    /// Converts a set, or a list of records such as `heroes + spells`. Returns `None` for any other value.
    pub(super) fn from_value(state: &State, value: &Value) -> Result<Option<Arc<Self>>, Error> {
        if let Some(records) = value.downcast_object() {
            return Ok(Some(records));
        }
        if let Some(table) = value.downcast_object_ref::<LookupTable>() {
            return Ok(Some(table.records.clone()));
        }
        if !matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable) {
            return Ok(None);
        }
        let rows = value.try_iter()?.map(|item| item.downcast_object());
        let Some(rows) = rows.collect::<Option<Vec<Arc<Record>>>>() else {
            return Ok(None);
        };
        state.consume_fuel(rows.len() as u64)?;
        let columns: IndexSet<_> = rows.iter().flat_map(|row| row.fields.keys()).collect();
        let columns = columns.into_iter().cloned().collect();
        let records = Self::new(String::new(), columns, rows, Fields::default());
        Ok(Some(Arc::new(records)))
    }

    /// Like [`from_value`](Self::from_value), for an argument of `function` that must be a set.
    pub(super) fn from_argument(
        state: &State,
        value: &Value,
        function: &str,
    ) -> Result<Arc<Self>, Error> {
        if let Some(records) = Self::from_value(state, value)? {
            return Ok(records);
        }
        check_size(value).map_err(wrap_diagnostic)?;
        let message = format!("`{function}` needs a set, not `{}`", format_value(value));
        let hint =
            "name the set by its key, without quotes; a field or var of that name would hide it";
        Err(wrap_diagnostic(
            Diagnostic::new(Code::Expression, message).add_hint(hint),
        ))
    }

    /// The index of `field` in `columns`. `None` for an empty list, whose fields are unknown.
    pub(super) fn find_column(&self, field: &str) -> Result<Option<usize>, Error> {
        let column_index = self.columns.iter().position(|column| &**column == field);
        if column_index.is_some() || self.name.is_empty() && self.rows.is_empty() {
            return Ok(column_index);
        }
        Err(create_unknown_field_error(
            field,
            &self.describe(),
            &self.columns,
        ))
    }
}
