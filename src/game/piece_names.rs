//! Fills in the names whose placeholders wait for a face, so that lists and margins never show template code.

use std::sync::Arc;

use super::model::Set;
use super::net::PanelRole;
use super::piece::Piece;
use super::piece_attributes::create_piece_record;
use crate::expr::{self, Fields, Scope};

/// Gives each piece of `set` whose `name` is pending the name that its front shows. `scope` holds the sets,
/// with this one. No other reference to `set` or to its pieces may exist.
pub(super) fn fill_pending_names(set: &mut Arc<Set>, scope: &Scope) {
    let scope = scope
        .with_last(set.template_context.clone())
        .with_last(Fields::from_iter([("low_ink".into(), false.into())]));
    let mut names = Vec::new();
    for (index, piece) in set.pieces.iter().enumerate() {
        let mut pending_fields = piece.pending_fields.iter();
        if pending_fields.any(|(field, _)| &**field == "name") {
            names.push((index, format_name(set, piece, &scope)));
        }
    }
    let set = Arc::get_mut(set).expect("`set` is not shared yet");
    for (index, name) in names {
        Arc::get_mut(&mut set.pieces[index])
            .expect("the pieces are not shared yet")
            .name = name;
    }
}

/// A name that cannot be evaluated yet, or is blank, gives the piece's id. Rendering reports any error.
fn format_name(set: &Arc<Set>, piece: &Piece, scope: &Scope) -> String {
    let evaluate_name = |copy_number| {
        let record = create_piece_record(set, piece, copy_number, PanelRole::Front, &piece.fields);
        let scope = scope.with_last(Fields::from_iter([("piece".into(), record)]));
        let fields = piece.evaluate_pending_fields(&scope).ok()?;
        Some(expr::format_value(&fields["name"]).into_owned()).filter(|name| !name.is_empty())
    };
    match evaluate_name(1).zip(evaluate_name(piece.count)) {
        Some((first, last)) if first == last => first,
        Some((first, last)) => format!("{first} … {last}"),
        None => piece.id.clone(),
    }
}
