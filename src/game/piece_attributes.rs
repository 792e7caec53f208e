//! Builds `piece`, the record that tells a template which piece and which side it is drawing.

use std::sync::Arc;

use super::model::Set;
use super::net::PanelRole;
use super::piece::{BACK_PREFIX, Piece, ROTATION_FIELD, get_origin_attributes, is_private};
use crate::expr::{self, Fields, Record, Value};

/// The fields that have their own slot on a built-in front.
const FRONT_SLOTS: [&str; 8] = ["name", "text", "type", "cost", "art", "icon", "color", "id"];
/// A built-in token that has one of these fields can be identified by it.
const IDENTIFYING_FIELDS: [&str; 5] = ["name", "text", "icon", "art", "roads"];

/// `fields` are the fields of `piece`, with as many of its pending ones as have been evaluated.
pub(crate) fn create_piece_record(
    set: &Arc<Set>,
    piece: &Piece,
    copy_number: usize,
    role: PanelRole,
    fields: &Arc<Fields>,
) -> Value {
    let shared_set = set.clone();
    let fields = fields.clone();
    let attributes = [
        ("id", Value::from(piece.id.as_str())),
        ("copy", copy_number.into()),
        ("count", piece.count.into()),
        ("number", piece.number.into()),
        ("set_piece_count", set.pieces.len().into()),
        ("face", role.get_face_name().into()),
        ("set", set.title.as_str().into()),
        ("deck", set.deck_name.as_deref().unwrap_or_default().into()),
        ("variant", format_variant(set, piece, &fields).into()),
        // Most templates never read it, so it is computed on demand.
        (
            "extras",
            Value::make_iterable(move || list_extras(&shared_set, &fields).into_iter()),
        ),
    ];
    Record::create_value(
        attributes
            .into_iter()
            .chain(get_origin_attributes(piece.origin.as_ref())),
    )
}

/// The values that distinguish `piece` and that a built-in token would not show otherwise: those of `each`,
/// or those of all its fields if it has no identifying field.
fn format_variant(set: &Set, piece: &Piece, fields: &Fields) -> String {
    let is_blank = |field: &str| fields.get(field).is_none_or(expr::is_blank);
    let field_names: Vec<String> = if IDENTIFYING_FIELDS.into_iter().all(is_blank) {
        let visible = fields
            .keys()
            .filter(|field| !is_blank(field) && !set.is_private_column(field));
        visible.map(|field| field.to_string()).collect()
    } else {
        set.each_fields.clone()
    };
    let has_slot = |field: &str| {
        FRONT_SLOTS.contains(&field)
            || field == "roads"
            || field == ROTATION_FIELD
            || field.starts_with(BACK_PREFIX)
    };
    let remaining = field_names
        .iter()
        .filter(|field| !has_slot(field) && !is_private(field));
    let values = remaining
        .filter_map(|field| fields.get(field.as_str()))
        .map(expr::format_value);
    values
        .filter(|value| !piece.name.split(' ').any(|word| word == value))
        .collect::<Vec<_>>()
        .join(" ")
}

/// A record of `label` and `value` for each field that has no slot on a built-in card.
fn list_extras(set: &Set, fields: &Fields) -> Vec<Value> {
    // `defaults = { name = "{{ title }}" }` moves `title` into the slot of `name`.
    let is_moved = |field: &str, value: &Value| {
        set.field_aliases.iter().any(|(slot, aliased_field)| {
            aliased_field == field
                && FRONT_SLOTS.contains(&slot.as_str())
                && fields
                    .get(slot.as_str())
                    .is_some_and(|slot_value| expr::are_equal(slot_value, value))
        })
    };
    let has_slot = |field: &str| {
        FRONT_SLOTS.contains(&field)
            || matches!(field, "art_focus" | "art_zoom" | ROTATION_FIELD)
            || field.starts_with(BACK_PREFIX)
    };
    let extras = fields.iter().filter(|(field, value)| {
        !(has_slot(field)
            || set.is_private_column(field)
            || expr::format_value(value).is_empty()
            || is_moved(field, value))
    });
    let create_record = |(field, value): (&Arc<str>, &Value)| {
        let label = get_label(set, field);
        Record::create_value([("label", label.into()), ("value", value.clone())])
    };
    extras.map(create_record).collect()
}

/// The header of `field`. One that only the back has takes that of its `back_` column, without the first word.
fn get_label<'a>(set: &'a Set, field: &'a str) -> &'a str {
    let get_back_label = || {
        let header = set.columns.get(format!("{BACK_PREFIX}{field}").as_str())?;
        let is_separator = |character: char| !character.is_alphanumeric();
        let (_, label) = header
            .trim_start_matches(is_separator)
            .split_once(is_separator)?;
        Some(label.trim_start_matches(is_separator))
    };
    let header = set.columns.get(field).map(String::as_str);
    header.or_else(get_back_label).unwrap_or(field)
}
