//! The content of one side of a sheet, as plain data that every writer draws.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Rect};

use super::geometry::{create_rotation, create_unit_vector, get_angle};
use crate::geometry::{Length, Size};

/// One page of a PDF.
#[derive(Clone, Debug)]
pub(crate) struct Page {
    pub size: Size,
    pub placements: Vec<Placement>,
    /// Drawn after the placements, in order.
    pub marks: Vec<Mark>,
    /// The sets and groups that begin on this page. A set precedes its first group.
    pub sections: Vec<Section>,
}

/// A set, or one `group_by` group of a set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Section {
    pub set_index: usize,
    pub title: Arc<str>,
    pub is_group: bool,
}

impl Page {
    pub(super) fn new(size: Size) -> Self {
        Self {
            size,
            placements: Vec::new(),
            marks: Vec::new(),
            sections: Vec::new(),
        }
    }

    /// Returns the titles of the sets that begin on this page.
    pub(crate) fn list_set_titles(&self) -> Vec<String> {
        let sets = self.sections.iter().filter(|section| !section.is_group);
        sets.map(|section| section.title.to_string()).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Side {
    Front,
    Back,
}

/// One face of one copy on a page.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub item_index: usize,
    pub side: Side,
    /// Maps the upright face, with the origin at its top left corner, to the page. Never a reflection.
    pub transform: Affine,
    /// The part of the page that the face may cover: the piece, and as much of its bleed as fits.
    pub clip_region: BezPath,
}

/// Page content other than a piece. `grey` ranges from 0 (black) to 255 (white).
#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Stroke {
        path: BezPath,
        width: Length,
        grey: u8,
        dash: Option<Length>,
    },
    Fill {
        path: BezPath,
        grey: u8,
    },
    Text(Label),
}

impl Mark {
    pub(super) fn apply_transform(mut self, transform: Affine) -> Self {
        match &mut self {
            Self::Stroke { path, .. } | Self::Fill { path, .. } => path.apply_affine(transform),
            Self::Text(label) => label.apply_transform(transform),
        }
        self
    }
}

/// One line of black text in the built-in font family.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub text: String,
    /// A point on the baseline.
    pub position: Point,
    /// The fraction of the text's width that precedes its position: 0 starts there, and 1 ends there.
    pub anchor: f64,
    /// The clockwise rotation about its position, in degrees.
    pub angle: f64,
    pub font_size: Length,
    pub is_bold: bool,
    /// Wider text is scaled down.
    pub max_width: Length,
}

impl Label {
    /// The extent of the text above and below its baseline, in ems.
    pub(super) const ASCENT: f64 = 0.9;
    pub(super) const DESCENT: f64 = 0.25;

    /// Text is never mirrored: under a reflection it covers the reflected area, and reads forwards.
    pub(super) fn apply_transform(&mut self, transform: Affine) {
        // The angle follows the up vector, so that mirrored text is not upside down.
        let point_above = self.position + create_unit_vector((self.angle - 90.0).to_radians());
        self.position = transform * self.position;
        let up_vector = transform * point_above - self.position;
        self.angle = (get_angle(up_vector).to_degrees() + 90.0)
            .round()
            .rem_euclid(360.0);
        if transform.determinant() < 0.0 {
            self.anchor = 1.0 - self.anchor;
        }
    }

    /// Returns the bounds on the page of text that has the maximum width.
    pub(super) fn compute_bounds(&self) -> Rect {
        let font_size = self.font_size.to_mm();
        let width = self.max_width.to_mm();
        let unrotated_bounds = Rect::new(
            -width * self.anchor,
            -font_size * Self::ASCENT,
            width * (1.0 - self.anchor),
            font_size * Self::DESCENT,
        );
        create_rotation(self.angle)
            .then_translate(self.position.to_vec2())
            .transform_rect_bbox(unrotated_bounds)
    }

    /// Creates horizontal text of regular weight that starts at `position`.
    pub(super) fn new(
        text: impl Into<String>,
        position: impl Into<Point>,
        font_size: f64,
        max_width: f64,
    ) -> Self {
        Self {
            text: text.into(),
            position: position.into(),
            anchor: 0.0,
            angle: 0.0,
            font_size: Length::from_mm(font_size),
            is_bold: false,
            max_width: Length::from_mm(max_width),
        }
    }
}
