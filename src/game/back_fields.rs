//! The fields of a double-faced piece's back, on which `back_<field>` replaces `<field>`.

use std::collections::HashSet;
use std::sync::Arc;

use super::model::Set;
use super::piece::{BACK_PREFIX, Piece, is_comment_column};
use super::placeholders::evaluate_field;
use crate::diagnostics::Result;
use crate::expr::{self, Fields, Scope, Value};

/// A `back_` cell with this text makes the field blank on the back, since a blank cell keeps the front's value.
const BLANK_MARKER: &str = "-";

/// Returns `fields`, which are those of `piece` with every placeholder filled in, as its back sees them.
pub(crate) fn resolve_back_fields(
    set: &Set,
    piece: &Piece,
    mut fields: Arc<Fields>,
    outer_scope: &Scope,
) -> Result<Arc<Fields>> {
    let replacements: Fields = fields
        .iter()
        .filter(|(name, value)| !expr::is_absent(value) && !is_comment_column(name, &set.columns))
        .filter_map(|(name, value)| {
            let replaced_name = name.strip_prefix(BACK_PREFIX)?;
            Some((Arc::from(replaced_name), convert_back_value(value)))
        })
        .collect();
    if replacements.is_empty() {
        return Ok(fields);
    }
    let back_fields = Arc::make_mut(&mut fields);
    back_fields.extend(replacements.clone());

    // A field such as `name = "{{ title }}"` follows `back_title`. A `back_` field keeps what it read from
    // the front, or `back_cost = "{{ cost + 1 }}"` would be applied twice.
    let mut changed_names: HashSet<&str> = replacements.keys().map(|name| &**name).collect();
    for (name, program) in piece.computed_fields.iter() {
        let is_fixed = name.starts_with(BACK_PREFIX) || replacements.contains_key(name);
        if !is_fixed
            && program
                .iter_names()
                .any(|used| changed_names.contains(used))
        {
            let value = evaluate_field(name, program, back_fields, outer_scope)?;
            back_fields.insert(name.clone(), value);
            changed_names.insert(name);
        }
    }
    Ok(fields)
}

fn convert_back_value(value: &Value) -> Value {
    match expr::format_value(value) == BLANK_MARKER {
        true => expr::create_blank(),
        false => value.clone(),
    }
}
