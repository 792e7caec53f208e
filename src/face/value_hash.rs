//! Hashes the values that a template can read, without instantiating it.
//!
//! Two scopes with the same hash instantiate a template to the same text. The hash is independent of
//! source positions, and of which layer of the scope supplies a value.

use std::collections::HashMap;
use std::sync::Mutex;

use minijinja::tests::is_sameas;
use minijinja::value::ValueKind;

use super::hash::StableHasher;
use super::template::{AttributeAccess, Variables};
use crate::concurrency::lock_mutex;
use crate::expr::{self, Fields, LookupTable, Record, Records, Scope, Value};

#[derive(Default)]
pub(crate) struct ValueHasher {
    /// The latest collection hashed under each variable name, so that a set or a board's spaces is
    /// hashed once and not once per face.
    collections: Mutex<HashMap<String, (Value, u64)>>,
}

impl ValueHasher {
    /// Writes the values of `variables` in `scope`, except `derived_values`: the caller hashes the settings
    /// that they come from, which do not depend on a geometry library. With `blank_is_undefined`, a blank
    /// value hashes like a missing one, so a built-in template can start to read a field that a game does
    /// not use.
    pub(crate) fn write_variables(
        &self,
        hasher: &mut StableHasher,
        variables: &Variables,
        scope: &Scope,
        derived_values: &Fields,
        blank_is_undefined: bool,
    ) {
        for (name, access) in variables.iter() {
            let Some(value) = scope.get(name) else {
                continue;
            };
            let is_derived = derived_values
                .get(name)
                .is_some_and(|derived| is_sameas(derived, &value));
            if is_derived || blank_is_undefined && value.as_str() == Some("") {
                continue;
            }
            hasher.write_text(name);
            match (value.downcast_object_ref::<Record>(), access) {
                (Some(record), AttributeAccess::Only(attributes)) => {
                    let fields = attributes
                        .iter()
                        .filter_map(|name| record.fields.get_key_value(&**name))
                        // The backs of a set with no deck keep the fingerprints that records hold.
                        .filter(|(name, value)| &***name != "deck" || value.as_str() != Some(""));
                    for (attribute, value) in fields {
                        write_value(hasher.write_text(attribute), value);
                    }
                }
                (None, _) if is_collection(&value) => {
                    hasher.write_integer(self.hash_collection(name, value));
                }
                _ => write_value(hasher, &value),
            }
        }
    }

    fn hash_collection(&self, name: &str, collection: Value) -> u64 {
        if let Some((cached, hash)) = lock_mutex(&self.collections).get(name)
            && is_sameas(cached, &collection)
        {
            return *hash;
        }
        let mut hasher = StableHasher::default();
        write_value(&mut hasher, &collection);
        let hash = hasher.finish();
        lock_mutex(&self.collections).insert(name.to_owned(), (collection, hash));
        hash
    }
}

fn is_collection(value: &Value) -> bool {
    matches!(value.kind(), ValueKind::Seq | ValueKind::Map)
        || value.downcast_object_ref::<LookupTable>().is_some()
}

/// Writes a type tag and the content of `value`. The tag separates `1`, `"1"` and `true`.
fn write_value(hasher: &mut StableHasher, value: &Value) {
    if let Some(record) = value.downcast_object_ref::<Record>() {
        return write_fields(hasher.write_text("record"), &record.fields);
    }
    if let Some(records) = value.downcast_object_ref::<Records>() {
        return write_records(hasher, records);
    }
    if let Some(table) = value.downcast_object_ref::<LookupTable>() {
        hasher.write_text("table").write_text(&table.key_field);
        for header in &table.headers {
            hasher.write_text(header);
        }
        return write_records(hasher, &table.records);
    }
    let get_items = || value.try_iter().into_iter().flatten();
    match value.kind() {
        ValueKind::String => hasher
            .write_text("text")
            .write_text(&expr::format_with_styles(value)),
        ValueKind::Bool => hasher
            .write_text("bool")
            .write_integer(value.is_true().into()),
        ValueKind::None | ValueKind::Undefined => hasher.write_text("none"),
        ValueKind::Number if value.is_integer() => {
            hasher.write_text("integer").write_text(&value.to_string())
        }
        ValueKind::Number => {
            let number = f64::try_from(value.clone()).unwrap_or_default();
            hasher.write_text("float").write_integer(number.to_bits())
        }
        ValueKind::Seq | ValueKind::Iterable => {
            hasher.write_text("list");
            get_items().for_each(|item| write_value(hasher, &item));
            hasher.write_text("end")
        }
        ValueKind::Map => {
            hasher.write_text("map");
            for key in get_items() {
                write_value(hasher, &key);
                write_value(hasher, &value.get_item(&key).unwrap_or_default());
            }
            hasher.write_text("end")
        }
        // A formatted cell, such as `No` or `3 VP`, has a text, a truth value and perhaps a number.
        _ => {
            hasher
                .write_text("formatted")
                .write_text(&expr::format_with_styles(value));
            hasher.write_integer(value.is_true().into());
            match expr::to_number(value) {
                Ok(number) => hasher.write_text("number").write_integer(number.to_bits()),
                Err(_) => hasher.write_text("none"),
            }
        }
    };
}

fn write_records(hasher: &mut StableHasher, records: &Records) {
    write_fields(hasher.write_text("records"), &records.attributes);
    hasher.write_text(&records.columns.join(","));
    for row in &records.rows {
        write_fields(hasher.write_integer(row.copies as u64), &row.fields);
    }
    hasher.write_text("end");
}

fn write_fields(hasher: &mut StableHasher, fields: &Fields) {
    hasher.write_integer(fields.len() as u64);
    for (name, value) in fields {
        write_value(hasher.write_text(name), value);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::expr::{StoredValue, TextStyle, create_formatted_value, mark_styles};

    #[test]
    fn distinguishes_values_that_print_alike_or_compute_alike() {
        let create_styled = |is_bold| {
            let style = TextStyle {
                is_bold,
                is_italic: !is_bold,
            };
            Value::from(mark_styles([("3 VP", style)].into_iter()).unwrap())
        };
        let values = [
            Value::from(3),
            Value::from("3"),
            Value::from("3 VP"),
            create_styled(true),
            create_styled(false),
            create_formatted_value("3 VP", StoredValue::Number(3.0)),
            create_formatted_value("3 VP", StoredValue::Number(3.4)),
            create_formatted_value("3 pts", StoredValue::Number(3.0)),
            create_formatted_value("3 VP", StoredValue::Boolean(false)),
            create_formatted_value("3 VP", StoredValue::Boolean(true)),
        ];
        let compute_hash = |value| {
            let mut hasher = StableHasher::default();
            write_value(&mut hasher, value);
            hasher.finish()
        };
        assert_eq!(
            values
                .iter()
                .map(compute_hash)
                .collect::<HashSet<_>>()
                .len(),
            values.len()
        );
    }
}
