//! One piece of a set: its id, its fields and its copies.

use std::sync::Arc;

use super::placeholders::{self, PendingFields};
use crate::diagnostics::{Result, SourceSpan};
use crate::expr::{Fields, Scope, Value};
use crate::geometry::Rotation;
use crate::manifest::{QUANTITY_FIELDS, RowOrigin};

/// The field that overrides a set's `rotate`.
pub(super) const ROTATION_FIELD: &str = "rotate";

/// The start of the name of a field that belongs to the back.
pub(crate) const BACK_PREFIX: &str = "back_";

/// One row of a set, which is printed `count` times.
pub struct Piece {
    /// Unique in its set, even as a file's stem, and independent of row order.
    pub id: String,
    /// The name that is shown to users.
    pub name: String,
    /// Every column of the set; blank where this piece has nothing.
    pub fields: Arc<Fields>,
    /// The number of copies.
    pub count: usize,
    /// Its index among the pieces of its set, from 1.
    pub(crate) number: usize,
    /// A file or a built-in template; `None` is the kind's own.
    pub(crate) front: Option<Arc<str>>,
    pub(crate) back: Option<Back>,
    /// How its front is turned onto it.
    pub(crate) rotation: Rotation,
    /// The same for a back that uses the front's template.
    pub(crate) back_rotation: Rotation,
    /// All fields that have placeholders, which such a back fills in again. Empty without a `back_` column.
    pub(crate) computed_fields: PendingFields,
    /// Fields whose placeholders wait for the face, because they use `piece` or the piece's own set.
    pub(crate) pending_fields: PendingFields,
    /// Its row.
    pub span: SourceSpan,
    /// `None` for an inline piece.
    pub(crate) origin: Option<RowOrigin>,
}

impl Piece {
    /// Its fields, with the placeholders of the pending ones filled in from `outer_scope`.
    pub(crate) fn evaluate_pending_fields(&self, outer_scope: &Scope) -> Result<Arc<Fields>> {
        let mut fields = self.fields.clone();
        for (name, program) in &self.pending_fields {
            let value = placeholders::evaluate_field(name, program, &fields, outer_scope)?;
            Arc::make_mut(&mut fields).insert(name.clone(), value);
        }
        Ok(fields)
    }
}

/// `piece.source` and `piece.row`, which are blank for an inline piece.
pub(crate) fn get_origin_attributes(origin: Option<&RowOrigin>) -> [(&'static str, Value); 2] {
    let [source, row] = placeholders::ORIGIN_ATTRIBUTES;
    [
        (
            source,
            origin.map_or_else(crate::expr::create_blank, |origin| {
                origin.source_name.clone().into()
            }),
        ),
        (
            row,
            origin.map_or_else(crate::expr::create_blank, |origin| origin.row_number.into()),
        ),
    ]
}

pub(crate) enum Back {
    SameAsFront,
    /// A file or a built-in template.
    Template(Arc<str>),
}

/// Whether a field is the designer's own bookkeeping rather than something to print.
pub(crate) fn is_private(field: &str) -> bool {
    field == "notes" || field.starts_with('_') || QUANTITY_FIELDS.contains(&field)
}

/// Like [`is_private`], but also true of a comment column, and of the `back_` form of a private column.
pub(super) fn is_private_column(
    field: &str,
    columns: &indexmap::IndexMap<Arc<str>, String>,
) -> bool {
    let mut names = std::iter::once(field).chain(field.strip_prefix(BACK_PREFIX));
    names.any(|name| is_private(name) || is_comment_column(name, columns))
}

/// Whether the header of `field` in `columns` starts with `#`.
pub(super) fn is_comment_column(
    field: &str,
    columns: &indexmap::IndexMap<Arc<str>, String>,
) -> bool {
    let is_comment = |header: &String| header.trim_start().starts_with('#');
    columns.get(field).is_some_and(is_comment)
}
