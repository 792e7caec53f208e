//! The vars of a game, as text that parses back to the same value when the page sends it as an override.

use minijinja::value::ValueKind;
use schemars::JsonSchema;
use serde::Serialize;

use crate::expr::{self, Value};
use crate::manifest::Manifest;
use crate::project::Options;

#[derive(Serialize, JsonSchema)]
pub(crate) struct VarView<'a> {
    name: &'a str,
    /// The value without the page's overrides, as it is typed after `--var`.
    value: String,
}

/// A `--var` in `base_options` replaces the manifest's value.
pub(crate) fn list_vars<'a>(manifest: &'a Manifest, base_options: &Options) -> Vec<VarView<'a>> {
    let views = manifest.vars.iter().map(|(name, (value, _))| {
        let assignment = base_options
            .vars
            .iter()
            .rfind(|(assigned_name, _)| **assigned_name == **name);
        let value = assignment.map_or_else(|| format_var(value, false), |(_, text)| text.clone());
        VarView { name, value }
    });
    views.collect()
}

/// A list or a table is written as TOML, so a string is quoted only if it `is_nested` in one.
fn format_var(value: &Value, is_nested: bool) -> String {
    let get_items = || value.try_iter().into_iter().flatten();
    match value.kind() {
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::Seq => {
            let items: Vec<String> = get_items().map(|item| format_var(&item, true)).collect();
            format!("[{}]", items.join(", "))
        }
        ValueKind::Map => {
            let format_entry = |key| {
                let item = value.get_item(&key).unwrap_or_default();
                format!("{} = {}", quote_value(&key), format_var(&item, true))
            };
            let entries: Vec<String> = get_items().map(format_entry).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        kind if is_nested && kind != ValueKind::Number => quote_value(value),
        _ => expr::format_value(value).into_owned(),
    }
}

fn quote_value(value: &Value) -> String {
    toml::Value::from(&*expr::format_value(value)).to_string()
}
