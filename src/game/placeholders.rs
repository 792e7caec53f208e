//! Placeholders inside fields: whose they are, and the order in which they are filled in.

use std::collections::HashSet;
use std::sync::Arc;

use crate::diagnostics::{Code, Diagnostic, Result, SourceSpan};
use crate::expr::{Fields, Program, Scope, Value};
use crate::strings;

/// Fields whose placeholders are still to be filled in. Each follows those that it uses.
pub(crate) type PendingFields = Vec<(Arc<str>, Arc<Program>)>;

/// The names that every card, disk and tile has, besides its fields, the vars and the sets.
pub(crate) const GLOBAL_NAMES: [&str; 13] = [
    "players",
    "game",
    "piece",
    "low_ink",
    "width",
    "height",
    "corner",
    "safe",
    "bleed",
    "shape",
    "outline",
    "piece_width",
    "piece_height",
];

/// The attributes of `piece` that are known before it has an id.
pub(crate) const ORIGIN_ATTRIBUTES: [&str; 2] = ["source", "row"];

/// Whether the placeholders in `text` use none of `known_names`, nor a misspelling of one.
pub(crate) fn is_foreign(
    text: &str,
    compiled: &Result<Program>,
    known_names: &HashSet<&str>,
) -> bool {
    let names: Vec<&str> = match compiled {
        Ok(program) => program.iter_names().collect(),
        Err(_) => {
            let tags = text
                .split('{')
                .skip(1)
                .filter_map(|rest| rest.split('}').next());
            tags.flat_map(|tag| tag.split(|c: char| !c.is_alphanumeric() && c != '_'))
                .filter(|word| !word.is_empty())
                .collect()
        }
    };
    if names.iter().any(|name| known_names.contains(name)) || compiled.is_ok() && names.is_empty() {
        return false;
    }
    let is_misspelling = |name: &&str| {
        name.len() > 2
            && !name.contains(char::is_uppercase)
            && strings::find_nearest(name, known_names.iter().copied()).is_some()
    };
    !(compiled.is_ok() && names.len() == 1 && names.iter().any(is_misspelling))
}

pub(crate) fn describe_foreign_placeholder(span: &SourceSpan) -> Diagnostic {
    Diagnostic::new(
        Code::ForeignPlaceholder,
        "this placeholder uses no field, var or set of the game",
    )
    .set_default_span(span)
    .add_hint(
        r#"to put a picture in text, give it a token under [icons], as in "[x]" = "images/x.png""#,
    )
    .add_hint(r#"to print the braces as typed, add allow = ["foreign-placeholder"] to the set"#)
}

/// Orders `pending` so that each field follows those that it uses, whatever the order of the columns.
pub(crate) fn sort_by_dependency(mut pending: PendingFields) -> Result<PendingFields> {
    if pending.len() < 2 {
        return Ok(pending);
    }
    let mut unsorted: HashSet<Arc<str>> = pending.iter().map(|(field, _)| field.clone()).collect();
    let mut sorted = Vec::with_capacity(pending.len());
    while !pending.is_empty() {
        let sorted_count = sorted.len();
        sorted.extend(pending.extract_if(.., |(field, program)| {
            let is_ready = program
                .iter_names()
                .all(|name| name == &**field || !unsorted.contains(name));
            is_ready && unsorted.remove(field)
        }));
        if sorted.len() == sorted_count {
            let fields =
                strings::format_list(pending.iter().map(|(field, _)| format!("`{field}`")), 4);
            return Err(Diagnostic::new(
                Code::Expression,
                format!("the placeholders in {fields} form a cycle"),
            )
            .add_hint("give one of these fields a plain value"));
        }
    }
    Ok(sorted)
}

/// Evaluates `program`, which is the placeholder of the field `name` among `fields`.
pub(super) fn evaluate_field(
    name: &str,
    program: &Program,
    fields: &Fields,
    outer_scope: &Scope,
) -> Result<Value> {
    // Inside its own placeholder, a field's name refers to the outer scope.
    let mut other_fields = fields.clone();
    other_fields.shift_remove(name);
    program.evaluate(&outer_scope.with_first(other_fields))
}

/// Fills in each field that `is_ready` and whose names are all known by now.
pub(crate) fn fill_fields(
    fields: &mut Arc<Fields>,
    pending: &mut PendingFields,
    scope: &Scope,
    is_ready: impl Fn(&Program) -> bool,
) -> Result<()> {
    for (field, program) in std::mem::take(pending) {
        // Without the field itself, a cell `{{ cost }}` under `cost` finds the var of that name.
        let mut others = Fields::clone(fields);
        others.shift_remove(&field);
        let needs_face = !others.contains_key("piece")
            && !program.reads_only_attributes("piece", &ORIGIN_ATTRIBUTES);
        let scope = scope.with_first(others);
        let is_known = |name: &str| {
            scope.get(name).is_some() && pending.iter().all(|(other, _)| &**other != name)
        };
        if !needs_face && is_ready(&program) && program.iter_names().all(is_known) {
            Arc::make_mut(fields).insert(field, program.evaluate(&scope)?);
        } else {
            pending.push((field, program));
        }
    }
    Ok(())
}
