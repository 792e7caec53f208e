//! Fills the bleed that a template leaves empty, so that an inexact cut never shows white.
//!
//! The colours just inside the cut are extended outwards in an underlay, which is drawn below the face. It is
//! a vector ring if the edge has one colour, and a few small images otherwise.

mod edge;
mod extension;
mod grid;
mod proxy;
mod underlay;

use std::sync::Arc;

use kurbo::{Affine, Rect};

use self::edge::{get_interior_rect, select_edge_nodes};
use self::grid::SamplingGrid;
use self::proxy::ProxySubstitution;
use self::underlay::Underlay;
use super::renderer::Renderer;
use crate::diagnostics::Result;
use crate::drawing::{Drawing, Node, covers_area, crop_effects};
use crate::face::Face;
use crate::geometry::Length;

/// Bounds the memory for a deck in which every card has a different edge.
const MAX_CACHED_UNDERLAYS: usize = 128;
/// An oversized filter region is cropped this far outside the bleed.
const CROP_MARGIN_MM: f64 = 2.0;

impl Renderer {
    /// The drawing of `face`, with colour for at least `bleed` outside its outline.
    pub(crate) fn add_bleed(&self, face: &Face, bleed: Length) -> Result<Arc<Drawing>> {
        let area = face
            .outline
            .size
            .to_rect()
            .inflate(bleed.to_mm(), bleed.to_mm());
        let cropped = crop_effects(&face.drawing, area.inflate(CROP_MARGIN_MM, CROP_MARGIN_MM));
        let drawing = cropped.map_or_else(|| face.drawing.clone(), Arc::new);
        let nodes = drawing.get_nodes();
        if bleed <= Length::ZERO || covers_area(nodes, Affine::IDENTITY, area.inset(-0.01)) {
            return Ok(drawing);
        }
        // Only the nodes at the edge matter, and a whole deck often shares them.
        let edge_nodes =
            select_edge_nodes(nodes, Affine::IDENTITY, get_interior_rect(&face.outline));
        let edge = Face::new(Drawing::new(edge_nodes), face.outline.clone());
        let key = (edge.compute_fingerprint(), bleed.to_mm().to_bits());
        let underlay = self
            .underlays
            .get_or_compute_bounded(MAX_CACHED_UNDERLAYS, key, || {
                self.draw_underlay(&edge, area, key).map(Arc::new)
            })?;
        let underlay = underlay.get_bounds().map(|_| Node::Shared(underlay));
        Ok(Arc::new(Drawing::new(
            underlay.into_iter().chain(nodes.iter().cloned()).collect(),
        )))
    }

    /// `key` identifies `edge` and `area`. With it, a rebuild finds the underlay without decoding any image.
    fn draw_underlay(&self, edge: &Face, area: Rect, key: (u64, u64)) -> Result<Drawing> {
        let grid = SamplingGrid::new(&edge.outline, area);
        let sample_edge = || {
            let drawing = ProxySubstitution::apply_to_edge(self, edge, &grid)?;
            Underlay::from_edge(&drawing, &edge.outline, &grid)
        };
        let underlay = match &self.pdf_image_encoder {
            Some(encoder) if edge.drawing.may_show_images() => {
                let key = format!("underlay {key:x?} {}", encoder.max_dpi);
                encoder.load_or_create(&key, sample_edge)?
            }
            _ => sample_edge()?,
        };
        underlay.into_drawing(&edge.outline, area, &grid)
    }
}
