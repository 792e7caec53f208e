//! Lets a view extend an object of the command line's `--format json`.

use serde::Serialize;
use serde_json::Value;

/// The keys of such an object that the page does not read. They are sent, but have no declaration.
#[derive(Serialize)]
pub(crate) struct OtherFields(Value);

impl OtherFields {
    /// `declared_keys` are the keys of `object` that the view has as typed fields.
    pub(crate) fn new(mut object: Value, declared_keys: &[&str]) -> Self {
        if let Value::Object(fields) = &mut object {
            fields.retain(|key, _| !declared_keys.contains(&key.as_str()));
        }
        Self(object)
    }
}
