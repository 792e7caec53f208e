//! Computes the clip region of each front: its shape and its bleed, up to halfway to any neighbour.
//!
//! No two regions overlap, so the drawing order of the pieces does not matter.

use kurbo::{BezPath, Point, Rect, Size, Vec2};

use super::cut_shape::Cutout;
use super::geometry::{HalfPlane, TOLERANCE, to_half_planes, to_polygon};
use super::spatial_index::SpatialIndex;
use crate::geometry::Outline;

/// A front in its slot.
pub(crate) struct PositionedFront {
    pub item_index: usize,
    pub cutout: Cutout,
    pub bleed: f64,
    /// The index of its block on the sheet.
    pub block_index: usize,
    /// That block's `Lattice::ellipse_axes`.
    pub ellipse_axes: Option<Size>,
}

/// Returns one region inside `bleed_bounds` for each of `fronts`.
pub(crate) fn compute_clip_regions(fronts: &[PositionedFront], bleed_bounds: Rect) -> Vec<BezPath> {
    let slots: Vec<Rect> = fronts
        .iter()
        .map(|front| front.cutout.get_slot_bounds())
        .collect();
    let spatial_index = SpatialIndex::new(&slots);
    let search_radius = 2.0
        * fronts
            .iter()
            .map(|front| front.bleed)
            .fold(TOLERANCE, f64::max);
    let compute_region = |(index, front): (usize, &PositionedFront)| {
        let slot = slots[index];
        let trim_bounds = front
            .cutout
            .transform
            .transform_rect_bbox(front.cutout.shape.bounds);
        let mut clip_rect = trim_bounds
            .inflate(front.bleed, front.bleed)
            .intersect(bleed_bounds);
        let mut clip_planes = Vec::new();
        if front.cutout.shape.kind.is_hex() {
            clip_planes.extend(to_half_planes(&front.cutout.get_hull(), front.bleed));
        }
        let nearby_indices =
            spatial_index.find_overlapping(slot.inflate(search_radius, search_radius));
        for neighbor_index in nearby_indices.filter(|other_index| *other_index != index) {
            let neighbor_slot = slots[neighbor_index];
            let is_same_block = fronts[neighbor_index].block_index == front.block_index;
            match front.ellipse_axes {
                Some(axes) if is_same_block => {
                    clip_planes.push(bisect_ellipses(slot, neighbor_slot, axes))
                }
                _ => clip_planes.extend(clip_to_midline(&mut clip_rect, slot, neighbor_slot)),
            }
        }
        create_clip_path(&front.cutout, clip_rect, clip_planes)
    };
    fronts.iter().enumerate().map(compute_region).collect()
}

/// Returns the intersection of `clip_rect`, `clip_planes` and any bleed contours of `cutout`.
fn create_clip_path(cutout: &Cutout, clip_rect: Rect, mut clip_planes: Vec<HalfPlane>) -> BezPath {
    let rect_polygon = to_polygon(clip_rect);
    let polygons = match &cutout.shape.bleed_contours {
        Some(contours) => {
            clip_planes.extend(to_half_planes(&rect_polygon, 0.0));
            let transform_contour = |contour: &Vec<Point>| {
                contour
                    .iter()
                    .map(|vertex| cutout.transform * *vertex)
                    .collect()
            };
            contours.iter().map(transform_contour).collect()
        }
        None => vec![rect_polygon],
    };
    let clip_polygon = |mut polygon| {
        for plane in &clip_planes {
            plane.clip_polygon(&mut polygon);
        }
        Outline::create_polygon(polygon)
    };
    polygons.into_iter().flat_map(clip_polygon).collect()
}

/// Returns the side that contains `slot` of the bisector of two equal ellipses centred on the slots.
fn bisect_ellipses(slot: Rect, neighbor_slot: Rect, axes: Size) -> HalfPlane {
    let offset = neighbor_slot.center() - slot.center();
    // This is the perpendicular bisector in the space in which the ellipses are circles.
    let normal = Vec2::new(
        offset.x / axes.width.powi(2),
        offset.y / axes.height.powi(2),
    );
    HalfPlane::new(slot.center() + offset / 2.0, normal)
}

/// Shrinks `clip_rect` to end halfway between the slots, on the axis with the wider gap.
///
/// If the gaps are equal, the slots are diagonal neighbours. It then returns a mitre instead, so that both
/// keep their bleed along an adjacent empty slot.
fn clip_to_midline(clip_rect: &mut Rect, slot: Rect, neighbor_slot: Rect) -> Option<HalfPlane> {
    let is_right = neighbor_slot.center().x > slot.center().x;
    let is_below = neighbor_slot.center().y > slot.center().y;
    // Each range is reversed if the slots overlap on its axis.
    let gap_x = if is_right {
        slot.x1..neighbor_slot.x0
    } else {
        neighbor_slot.x1..slot.x0
    };
    let gap_y = if is_below {
        slot.y1..neighbor_slot.y0
    } else {
        neighbor_slot.y1..slot.y0
    };
    let midpoint = Point::new(
        gap_x.start.midpoint(gap_x.end),
        gap_y.start.midpoint(gap_y.end),
    );
    let gap_difference = (gap_x.end - gap_x.start) - (gap_y.end - gap_y.start);
    if gap_difference.abs() < 10.0 * TOLERANCE {
        let to_sign = |is_positive| if is_positive { 1.0 } else { -1.0 };
        return Some(HalfPlane::new(
            midpoint,
            Vec2::new(to_sign(is_right), to_sign(is_below)),
        ));
    }
    match (gap_difference > 0.0, is_right, is_below) {
        (true, true, _) => clip_rect.x1 = clip_rect.x1.min(midpoint.x),
        (true, false, _) => clip_rect.x0 = clip_rect.x0.max(midpoint.x),
        (false, _, true) => clip_rect.y1 = clip_rect.y1.min(midpoint.y),
        (false, _, false) => clip_rect.y0 = clip_rect.y0.max(midpoint.y),
    }
    None
}
