//! A panel: a part of a net that is rendered as a face of its own.
//!
//! A template always draws a panel upright at the origin. The panel's transform then positions it on the net.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use kurbo::{Affine, Point, Rect, Shape as _};

use super::polygon::create_rotation;
use crate::expr::{Fields, Program};
use crate::geometry::{Outline, Size};

pub(crate) struct Panel {
    pub role: PanelRole,
    /// The upright outline, in the coordinates of the panel's template.
    pub outline: Arc<Outline>,
    /// Maps the coordinates of `outline` to those of the net.
    pub transform: Affine,
    /// A convex, clockwise polygon in the coordinates of the net.
    pub corners: Vec<Point>,
    /// Template variables that take precedence over the piece's fields.
    pub fields: Fields,
    /// The entries of `fields` that contain placeholders, which are evaluated when the face is rendered.
    pub deferred_fields: Vec<(Arc<str>, Arc<Program>)>,
}

/// The purpose of a panel, which selects its template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PanelRole {
    Front,
    Back,
    /// A die's side, numbered from 1.
    Side(usize),
    /// A narrow wall of a box, which shows the box's name.
    Wall,
    /// A panel in plain colour: a standee's base, or a flap that tucks in.
    Flap,
}

impl PanelRole {
    /// Returns the value of `piece.face` in templates.
    pub(crate) fn get_face_name(self) -> &'static str {
        match self {
            Self::Front | Self::Side(_) => "front",
            Self::Back => "back",
            Self::Wall => "wall",
            Self::Flap => "flap",
        }
    }
}

impl Panel {
    pub(super) fn new(role: PanelRole, outline: Arc<Outline>, transform: Affine) -> Self {
        let corners = Outline::flatten_path(&outline.to_path())
            .iter()
            .map(|edge| transform * edge.p0)
            .collect();
        Self {
            role,
            outline,
            transform,
            corners,
            fields: Fields::default(),
            deferred_fields: Vec::new(),
        }
    }

    /// Creates a panel that covers `bounds` after its art is rotated clockwise by `quarter_turns`.
    pub(super) fn from_rect(role: PanelRole, bounds: Rect, quarter_turns: u8) -> Self {
        let size = Size::from_mm(bounds.width(), bounds.height());
        let upright_size = if quarter_turns % 2 == 1 {
            size.to_transposed()
        } else {
            size
        };
        let transform = create_rotation(f64::from(quarter_turns) * FRAC_PI_2)
            .pre_translate(-upright_size.to_rect().center().to_vec2())
            .then_translate(bounds.center().to_vec2());
        Self::new(role, Arc::new(Outline::from_rect(upright_size)), transform)
    }

    /// Creates a flap with these `corners`. Its art fills their bounding box, and is clipped to them.
    pub(super) fn create_flap(corners: Vec<Point>) -> Self {
        let bounds = Outline::create_polygon(corners.iter().copied()).bounding_box();
        Self {
            corners,
            ..Self::from_rect(PanelRole::Flap, bounds, 0)
        }
    }
}
