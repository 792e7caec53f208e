//! The geometry and the context values that all the faces on one side or panel of a set share.

use std::sync::Arc;

use super::hash::StableHasher;
use crate::expr::Fields;
use crate::game::{Panel, PanelRole, Piece, Set, template_context};
use crate::geometry::{Outline, Rotation};

/// What all the faces on one side or panel of a set have in common.
pub(super) struct Surface<'a> {
    pub role: PanelRole,
    /// The cut line as the template sees it.
    pub outline: Arc<Outline>,
    /// How a face is turned onto the piece, and the piece's own cut line.
    pub rotation: Option<(Rotation, Arc<Outline>)>,
    pub panel: Option<&'a Panel>,
    /// The values that describe the surface to a template, such as `width`.
    pub context_values: Arc<Fields>,
    /// The hash of the outline, the rotation, both bleeds and the low ink setting. Print records depend on it.
    pub settings_hash: u64,
    /// The context values that those settings determine.
    pub derived_values: Fields,
}

impl<'a> Surface<'a> {
    pub(super) fn new(
        set: &Set,
        role: PanelRole,
        outline: Arc<Outline>,
        panel: Option<&'a Panel>,
        low_ink: bool,
    ) -> Self {
        let mut derived_values =
            template_context::build_template_context(&outline, set.bleed, set.safe);
        derived_values.insert("low_ink".into(), low_ink.into());
        let mut context_values = set.template_context.clone();
        context_values.extend(derived_values.clone());
        // The safe zone affects a face only if its template reads it.
        derived_values.shift_remove("safe");
        let settings_hash = StableHasher::default()
            .write_outline(&outline)
            .write_length(set.bleed)
            .write_length(set.art_bleed)
            .write_integer(low_ink.into())
            .finish();
        Self {
            role,
            outline,
            rotation: None,
            panel,
            context_values: Arc::new(context_values),
            settings_hash,
            derived_values,
        }
    }

    pub(super) fn is_printed(&self, piece: &Piece) -> bool {
        self.role != PanelRole::Back || self.panel.is_some() || piece.back.is_some()
    }

    /// This side of a piece whose front has `front_rotation`.
    pub(super) fn to_rotated(&self, set: &Set, front_rotation: Rotation, low_ink: bool) -> Self {
        // Seen from behind, the same edge of the piece must be at the top.
        let rotation = match self.role {
            PanelRole::Back => front_rotation.to_inverse(),
            _ => front_rotation,
        };
        let outline = rotation.to_inverse().rotate_outline(&self.outline);
        let surface = Self::new(set, self.role, Arc::new(outline), None, low_ink);
        Self {
            rotation: Some((rotation, self.outline.clone())),
            settings_hash: StableHasher::default()
                .write_integer(surface.settings_hash)
                .write_integer(rotation.get_quarter_turns().into())
                .finish(),
            ..surface
        }
    }
}
