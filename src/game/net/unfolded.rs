//! A net's panels and glue tabs, and the geometry derived from them: cuts, folds and clip regions.
//!
//! Adjacency is purely geometric. An edge that two polygons share is a fold, and every other edge is cut.

use std::f64::consts::PI;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Line, Point, Rect};

use super::panel::Panel;
use super::polygon::{create_rotation, is_adjacent, is_same_point, iterate_edges, offset_polygon};
use crate::expr::Fields;
use crate::game::dimensions::Dimensions;
use crate::geometry::{Outline, Shape, Size};

/// How far, in mm, a panel's art overlaps its neighbour's, so that anti-aliasing leaves no white seam.
const SEAM_OVERLAP: f64 = 0.05;
/// The distance, in mm, from the edge of a tab to its glue marks, which keeps them out of the bleed.
const GLUE_INSET: f64 = 0.6;

/// The flat form of a set's pieces. Its polygons are convex and clockwise.
#[derive(Default)]
pub(crate) struct Net {
    /// In paint order. Flaps come first, because their bleed may reach another panel. A die's panels are
    /// sorted by side number.
    pub panels: Vec<Panel>,
    /// The glue tabs, which are hidden after assembly.
    pub tabs: Vec<Vec<Point>>,
}

/// The geometry of a set of standees, dice or boxes.
pub(crate) struct UnfoldedSet {
    /// The dimensions of the front panel, or of one side of a die.
    pub dimensions: Dimensions,
    pub net: Net,
    /// The cuts and folds of the whole net.
    pub outline: Outline,
    /// The variables of the set's templates, which are also its attributes in expressions.
    pub attributes: Fields,
}

impl Net {
    /// Returns the polygon that clips the art of `panel`. It extends `bleed` mm past cuts and onto tabs,
    /// and slightly over each adjacent panel.
    pub(crate) fn compute_clip_region(&self, panel: &Panel, bleed: f64) -> Vec<Point> {
        offset_polygon(&panel.corners, |edge| {
            if self.is_between_panels(edge) {
                SEAM_OVERLAP
            } else {
                bleed
            }
        })
    }

    /// Returns the transforms that mirror the art of `panel` into its bleed: a half turn about each corner,
    /// then a reflection across each edge that no other panel shares.
    pub(crate) fn compute_bleed_transforms(&self, panel: &Panel) -> Vec<Affine> {
        let mut transforms = Vec::new();
        for corner in panel.corners.iter().map(|corner| corner.to_vec2()) {
            transforms.push(
                create_rotation(PI)
                    .pre_translate(-corner)
                    .then_translate(corner),
            );
        }
        for edge in iterate_edges(&panel.corners).filter(|edge| !self.is_between_panels(*edge)) {
            // The axis is just inside the panel, so that the mirrored art overlaps the original.
            let direction = edge.p1 - edge.p0;
            let inward_normal = direction.turn_90().normalize();
            transforms.push(Affine::reflect(
                edge.p0 + inward_normal * SEAM_OVERLAP,
                direction,
            ));
        }
        transforms
    }

    /// Yields the part of each tab that is marked for glue.
    pub(crate) fn compute_glue_areas(&self) -> impl Iterator<Item = Vec<Point>> {
        self.tabs
            .iter()
            .map(|tab| offset_polygon(tab, |_| -GLUE_INSET))
    }

    /// Yields the corners of each panel, then of each tab.
    pub(super) fn iterate_polygons(&self) -> impl Iterator<Item = &Vec<Point>> {
        self.panels
            .iter()
            .map(|panel| &panel.corners)
            .chain(&self.tabs)
    }

    fn is_between_panels(&self, edge: Line) -> bool {
        self.panels
            .iter()
            .any(|panel| is_adjacent(&panel.corners, edge))
    }

    /// Moves the top left corner of the net's bounding box to the origin, and returns the size of that box.
    fn move_to_origin(&mut self) -> Size {
        let bounds = self
            .iterate_polygons()
            .flatten()
            .map(|&point| Rect::from_points(point, point))
            .reduce(|total, bounds| total.union(bounds))
            .unwrap_or_default();
        let offset = -bounds.origin().to_vec2();
        for panel in &mut self.panels {
            panel.transform = panel.transform.then_translate(offset);
        }
        let panel_corners = self.panels.iter_mut().flat_map(|panel| &mut panel.corners);
        for corner in panel_corners.chain(self.tabs.iter_mut().flatten()) {
            *corner += offset;
        }
        Size::from_mm(bounds.width(), bounds.height())
    }
}

impl UnfoldedSet {
    /// Moves `net` to the origin, and classifies each of its edges as a fold or a cut.
    pub(super) fn new(mut net: Net, dimensions: Dimensions) -> Self {
        let size = net.move_to_origin();
        let mut folds = Vec::new();
        let mut cuts = Vec::new();
        for (index, polygon) in net.iterate_polygons().enumerate() {
            for edge in iterate_edges(polygon) {
                match net
                    .iterate_polygons()
                    .position(|other| is_adjacent(other, edge))
                {
                    // Both polygons have the edge, and only the earlier one records it.
                    Some(adjacent_index) if adjacent_index > index => folds.push(edge),
                    Some(_) => {}
                    None => cuts.push(edge),
                }
            }
        }
        let shape = Shape::Custom(Arc::new(join_cuts(cuts)));
        let outline = Outline {
            folds,
            ..Outline::new(shape, size)
        };
        Self {
            dimensions,
            net,
            outline,
            attributes: Fields::default(),
        }
    }
}

/// Joins `cuts`, which are in any order, end to start into one closed path.
fn join_cuts(mut cuts: Vec<Line>) -> BezPath {
    let mut vertices = Vec::new();
    let mut current_point = cuts[0].p0;
    while let Some(index) = cuts
        .iter()
        .position(|cut| is_same_point(cut.p0, current_point))
    {
        vertices.push(current_point);
        current_point = cuts.swap_remove(index).p1;
    }
    Outline::create_polygon(vertices)
}
