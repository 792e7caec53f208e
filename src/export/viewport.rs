//! Maps a face, in millimetres, to a rectangle of pixels.

use std::ops::RangeInclusive;

use kurbo::{Affine, Vec2};

use crate::diagnostics::Result;
use crate::drawing::{Group, Node, snap_to_pixels};
use crate::face::Face;
use crate::geometry::{Length, Size};
use crate::render::{self, Renderer};

/// Even at trim size, a piece with rounded corners needs some bleed to fill its viewport.
const MIN_BLEED: Length = Length::from_mm(0.5);

/// The area around a face that an image shows, and its resolution.
#[derive(Clone, Copy)]
pub(super) struct Viewport {
    /// The physical size of the area, which is centred on the face.
    pub size: Size,
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// The clockwise rotation of the face.
    pub quarter_turns: i8,
    /// Whether bleed fills the viewport. Otherwise the pixels outside the outline are transparent.
    pub has_bleed: bool,
}

impl Viewport {
    pub(crate) fn new(size: Size, dpi: f64) -> Self {
        let width = size.width.to_pixels(dpi);
        let height = size.height.to_pixels(dpi);
        Self {
            size,
            width,
            height,
            quarter_turns: 0,
            has_bleed: false,
        }
    }

    /// Like [`new`](Self::new), with `dpi` clamped so that the longer side is within `pixel_range`.
    pub(crate) fn from_pixel_range(size: Size, dpi: f64, pixel_range: RangeInclusive<u32>) -> Self {
        let longer_side = size.width.max(size.height).to_inches();
        let min_dpi = f64::from(*pixel_range.start()) / longer_side;
        let max_dpi = f64::from(*pixel_range.end()) / longer_side;
        Self::new(size, dpi.clamp(min_dpi, max_dpi))
    }

    pub(crate) fn with_bleed(self) -> Self {
        Self {
            has_bleed: true,
            ..self
        }
    }

    /// Returns the viewport of the back, which rotates the opposite way to stay aligned with its front.
    pub(crate) fn to_back(self) -> Self {
        Self {
            quarter_turns: -self.quarter_turns,
            ..self
        }
    }

    /// Returns the transform from the millimetres of `face` to the viewport's pixels.
    pub(crate) fn get_transform(&self, face: &Face) -> Affine {
        let area = self.size.to_rect();
        let pixel_size = Vec2::new(self.width.into(), self.height.into());
        // An explicit matrix is exact, unlike one computed from a sine and a cosine.
        let quarter_turn = Affine::new([0.0, 1.0, -1.0, 0.0, 0.0, 0.0]);
        let mut transform = Affine::translate(-face.outline.size.to_rect().center().to_vec2());
        for _ in 0..self.quarter_turns.rem_euclid(4) {
            transform = quarter_turn * transform;
        }
        transform
            .then_scale_non_uniform(pixel_size.x / area.width(), pixel_size.y / area.height())
            .then_translate(pixel_size / 2.0)
    }

    pub(crate) fn is_transparent_around(&self, face: &Face) -> bool {
        !self.has_bleed && !face.outline.is_rect()
    }

    /// Returns `face` in the viewport's pixels, clipped to its outline or extended with enough bleed to fill it.
    pub(crate) fn draw_face(&self, face: &Face, renderer: &Renderer) -> Result<Node> {
        let transform = self.get_transform(face);
        let transform_nodes =
            |transform, nodes: &[Node]| Node::create_transform_group(transform, nodes.to_vec());
        if self.is_transparent_around(face) {
            let clipped = render::clip_to_outline(face);
            return Ok(transform_nodes(transform, clipped.get_nodes()));
        }
        let face_nodes = face.drawing.get_nodes();
        if !self.has_bleed {
            return Ok(transform_nodes(transform, face_nodes));
        }
        let extended = renderer.add_bleed(face, self.get_bleed(face))?;
        let extended_nodes = extended.get_nodes();
        let underlay = &extended_nodes[..extended_nodes.len() - face_nodes.len()];
        if underlay.is_empty() {
            return Ok(transform_nodes(transform, face_nodes));
        }
        let snap = snap_to_pixels(transform.transform_rect_bbox(face.outline.size.to_rect()));
        let layers = vec![
            transform_nodes(transform, underlay),
            transform_nodes(snap * transform, face_nodes),
        ];
        Ok(Group::new(layers).into())
    }

    /// Returns the bleed with which `face` fills the viewport.
    fn get_bleed(&self, face: &Face) -> Length {
        let visible_size = if self.quarter_turns % 2 == 0 {
            self.size
        } else {
            self.size.to_transposed()
        };
        let trim_size = face.outline.size;
        let total_margin =
            (visible_size.width - trim_size.width).max(visible_size.height - trim_size.height);
        (total_margin / 2.0).max(MIN_BLEED)
    }
}
