//! Generates the ids of spaces, from templates or from labels, and checks that they are unique.

use std::collections::HashMap;

use super::spaces::{Placement, Space, Spaces};
use super::validation::create_board_error;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::expr::{self, Fields, Program, Scope};
use crate::manifest::board::{BoardLocation, SpaceTable};
use crate::strings;

/// Evaluates the template of an `id` for `space`. It sees the position of the space, and its constant fields.
pub(crate) fn evaluate_id(
    template: &Program,
    space: &Space,
    spaces: &Spaces,
    scope: &Scope,
) -> Result<String> {
    let mut fields = match &space.placement {
        Placement::Grid(cells) => {
            let [column, row] = spaces.cells[&cells[0]].coordinates;
            Fields::from_iter([("column".into(), column.into()), ("row".into(), row.into())])
        }
        Placement::Track(number) => Fields::from_iter([("number".into(), (*number).into())]),
        Placement::Free(_) => Fields::default(),
    };
    fields.extend(space.fields.iter_constants());
    let value = template.evaluate(&scope.with_first(fields))?;
    if expr::is_blank(&value) {
        let message = format!("`id` is blank for the space `{}`", space.id);
        return Err(create_board_error(message, &space.span)
            .add_hint("make the template give every space an id"));
    }
    Ok(expr::format_value(&value).into_owned())
}

/// Returns, for each of `entries`, the id of the free space that it may add: the slug of its label, with a
/// numeric suffix if several entries have that slug.
pub(crate) fn generate_default_ids<'a>(
    entries: impl Iterator<Item = &'a SpaceTable>,
) -> Vec<String> {
    let mut counts_by_stem = HashMap::<String, usize>::new();
    let mut numbered_stems = Vec::new();
    for stem in entries.map(get_id_stem) {
        let count = counts_by_stem.entry(stem.clone()).or_default();
        *count += 1;
        numbered_stems.push((stem, *count));
    }
    numbered_stems
        .into_iter()
        .map(|(stem, number)| {
            if counts_by_stem[&stem] > 1 {
                format!("{stem}-{number}")
            } else {
                stem
            }
        })
        .collect()
}

fn get_id_stem(entry: &SpaceTable) -> String {
    match (&entry.at.value, &entry.properties.id) {
        // An explicit id is counted too, so that no generated id collides with it.
        (_, Some(id)) => id.0.clone(),
        (BoardLocation::Point(_), None) => {
            let slug = entry
                .properties
                .fields
                .get("label")
                .map(|label| strings::to_slug(&expr::format_value(&label.0)));
            slug.filter(|slug| !slug.is_empty())
                .unwrap_or_else(|| "space".into())
        }
        _ => String::new(),
    }
}

pub(crate) fn reject_duplicate_ids(spaces: &Spaces) -> Result<()> {
    let mut spans_by_id = HashMap::new();
    for (_, space) in spaces.iter() {
        if let Some(first_span) = spans_by_id.insert(&space.id, &space.span) {
            return Err(Diagnostic::new(
                Code::ClashingId,
                format!("two spaces have the id `{}`", space.id),
            )
            .set_default_span(&space.span)
            .add_related_span(first_span, "first defined here")
            .add_hint("an `id` must be unique; to group spaces, use a field such as `kind`"));
        }
    }
    Ok(())
}
