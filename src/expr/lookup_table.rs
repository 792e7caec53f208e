//! Indexes a lookup table by its key column, for `table[key]`, `table.key` and `key in table`.

use std::collections::HashMap;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr};

use super::error::wrap_diagnostic;
use super::records::{LookupTable, Record, Records};
use super::value::{GroupKey, format_value, is_blank};
use crate::diagnostics::{Code, Diagnostic, Result};

impl LookupTable {
    pub(crate) fn new(records: Records, headers: Vec<String>, key_field: Arc<str>) -> Self {
        let mut row_indices = HashMap::<_, Vec<_>>::new();
        for (index, row) in records.rows.iter().enumerate() {
            if let Some(key) = row.fields.get(&key_field).filter(|key| !is_blank(key)) {
                row_indices
                    .entry(GroupKey::new(key))
                    .or_default()
                    .push(index);
            }
        }
        Self {
            records: Arc::new(records),
            headers,
            key_field,
            row_indices,
        }
    }

    pub(crate) fn format_key(&self, row: &Record) -> String {
        let key = row.fields.get(&self.key_field);
        key.map(format_value).unwrap_or_default().into_owned()
    }

    pub(super) fn contains_key(&self, key: &Value) -> bool {
        self.row_indices.contains_key(&GroupKey::new(key))
    }

    /// The row whose key equals `key`. Of several, the one that is spelt like `key` wins.
    ///
    /// # Errors
    /// Several rows match equally well.
    pub(super) fn find_row(&self, key: &Value) -> Result<Option<Value>> {
        let text = format_value(key);
        let indices = self.row_indices.get(&GroupKey::new(key)).into_iter();
        let mut rows: Vec<_> = indices
            .flatten()
            .map(|index| &self.records.rows[*index])
            .collect();
        let is_exact = |row: &&Arc<Record>| self.format_key(row) == text;
        if rows.len() > 1 && rows.iter().any(is_exact) {
            rows.retain(is_exact);
        }
        match rows[..] {
            [] => Ok(None),
            [row] => Ok(Some(Value::from_dyn_object(row.clone()))),
            _ => {
                let message = format!(
                    "`{}` has {} rows whose `{}` is `{text}`",
                    self.records.name,
                    rows.len(),
                    self.key_field
                );
                Err(Diagnostic::new(Code::Expression, message)
                    .add_hint("set the table's `key` to a column whose values are unique"))
            }
        }
    }

    /// Like [`Self::find_row`], but a missing row is an error too.
    pub(super) fn require_row(&self, key: &Value) -> Result<Value> {
        self.find_row(key)?.ok_or_else(|| {
            let name = &self.records.name;
            let field = &self.key_field;
            if is_blank(key) {
                let message = format!("the key to look up in `{name}` is blank");
                return Diagnostic::new(Code::Expression, message)
                    .add_hint("fill in the field, or test it first with `if`");
            }
            let text = format_value(key);
            let message = format!("`{name}` has no row whose `{field}` is `{text}`");
            let keys = self.records.rows.iter().map(|row| self.format_key(row));
            Diagnostic::new(Code::Expression, message).suggest_name(&text, keys)
        })
    }
}

impl Object for LookupTable {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Iterable
    }

    /// Serves `table.key`. `operators` serves `table[key]`.
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        // For a number, MiniJinja's filters expect the row at that index, which they get by iterating.
        key.as_str()?;
        let row = self.require_row(key);
        Some(row.unwrap_or_else(|error| wrap_diagnostic(error).into()))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let rows = self.records.rows.iter().cloned();
        Enumerator::Values(rows.map(Value::from_dyn_object).collect())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.records.rows.len())
    }
}
