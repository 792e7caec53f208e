//! The geometry of what is cut from a sheet as one unit: a whole piece, or one part of a split board.
//!
//! It is computed once for a set, and every copy shares it.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Circle, Line, Point, Rect, Shape as _, Vec2};

use super::geometry::{ObstacleSet, TOLERANCE, create_line_path, offset_contour, to_polygon};
use super::mark_style::CASING_WIDTH;
use super::page::Mark;
use crate::geometry::{Outline, Shape};

/// The distance from the cut to the centre line of a guide, at which its casing touches the cut.
const GUIDE_OFFSET: f64 = CASING_WIDTH.to_mm() / 2.0;

/// The classes of shape that are packed differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ShapeKind {
    Rect,
    Disk,
    Hex { is_flat: bool },
    Custom,
}

impl ShapeKind {
    pub(crate) fn is_hex(self) -> bool {
        matches!(self, Self::Hex { .. })
    }
}

/// Coordinates are those of the upright front.
#[derive(Debug)]
pub(crate) struct CutShape {
    pub kind: ShapeKind,
    pub bounds: Rect,
    /// The area that it occupies on a sheet: `bounds` and any caption.
    pub slot_bounds: Rect,
    /// A convex polygon that contains it.
    pub hull: Vec<Point>,
    pub cuts: BezPath,
    pub folds: Vec<Line>,
    pub slits: Vec<Line>,
    /// A printed line just outside the cut, for shapes that crop marks cannot indicate.
    pub guide: BezPath,
    /// Polygons that enclose a custom outline and its bleed. Printing all of `bounds` would waste ink.
    pub bleed_contours: Option<Vec<Vec<Point>>>,
    pub board_part: Option<BoardPart>,
}

/// The annotations of one part of a split board.
#[derive(Debug)]
pub(crate) struct BoardPart {
    pub name: String,
    /// Its alignment arrows, caption and locator map.
    pub marks: Vec<Mark>,
}

/// A shape positioned on a page.
#[derive(Clone, Debug)]
pub(crate) struct Cutout {
    pub shape: Arc<CutShape>,
    /// Includes a reflection if the page shows the shape's back.
    pub transform: Affine,
}

impl CutShape {
    /// A rectangle gets a guide only if `has_rect_guide`; every other shape always does.
    pub(crate) fn from_outline(outline: &Outline, bleed: f64, has_rect_guide: bool) -> Self {
        let bounds = outline.size.to_rect();
        let cuts = outline.to_path();
        let kind = match outline.shape {
            Shape::Rect { .. } => ShapeKind::Rect,
            Shape::Circle => ShapeKind::Disk,
            Shape::Hex => ShapeKind::Hex { is_flat: false },
            Shape::HexFlat => ShapeKind::Hex { is_flat: true },
            Shape::Custom(_) => ShapeKind::Custom,
        };
        let hull = match kind {
            ShapeKind::Hex { .. } => Outline::flatten_path(&cuts)
                .iter()
                .map(|edge| edge.p0)
                .collect(),
            _ => to_polygon(bounds),
        };
        let guide = match outline.shape {
            Shape::Rect { corner } if has_rect_guide => create_rect_guide(bounds, corner.to_mm()),
            Shape::Rect { .. } => BezPath::new(),
            Shape::Circle if bounds.width() == bounds.height() => {
                Circle::new(bounds.center(), bounds.width() / 2.0 + GUIDE_OFFSET).to_path(0.01)
            }
            _ => create_path_guide(&cuts),
        };
        let bleed_contours = if kind == ShapeKind::Custom {
            create_bleed_contours(&cuts, bleed)
        } else {
            None
        };
        Self {
            kind,
            bounds,
            slot_bounds: bounds,
            hull,
            cuts,
            folds: outline.folds.clone(),
            slits: outline.slits.clone(),
            guide,
            bleed_contours,
            board_part: None,
        }
    }
}

/// The shape's geometry in page coordinates.
impl Cutout {
    pub(crate) fn get_hull(&self) -> Vec<Point> {
        self.shape
            .hull
            .iter()
            .map(|vertex| self.transform * *vertex)
            .collect()
    }

    pub(crate) fn get_slot_bounds(&self) -> Rect {
        self.transform.transform_rect_bbox(self.shape.slot_bounds)
    }

    pub(crate) fn get_folds(&self) -> impl Iterator<Item = Line> {
        self.shape.folds.iter().map(|fold| self.transform * *fold)
    }

    pub(crate) fn get_slits(&self) -> impl Iterator<Item = Line> {
        self.shape.slits.iter().map(|slit| self.transform * *slit)
    }
}

pub(crate) fn create_rect_guide(bounds: Rect, corner_radius: f64) -> BezPath {
    let guide_bounds = bounds.inflate(GUIDE_OFFSET, GUIDE_OFFSET);
    if corner_radius > 0.0 {
        guide_bounds
            .to_rounded_rect(corner_radius + GUIDE_OFFSET)
            .to_path(0.01)
    } else {
        guide_bounds.to_path(0.01)
    }
}

fn create_bleed_contours(cuts: &BezPath, bleed: f64) -> Option<Vec<Vec<Point>>> {
    let edges = flatten_path(cuts);
    // Even with no bleed, the contours must enclose the curves of which `edges` are chords.
    split_contours(&edges)
        .map(|contour| offset_contour(contour, bleed.max(GUIDE_OFFSET)))
        .collect()
}

/// Omits zero-length edges, which have no direction.
fn flatten_path(path: &BezPath) -> Vec<Line> {
    Outline::flatten_path(path)
        .into_iter()
        .filter(|edge| edge.length() > TOLERANCE)
        .collect()
}

fn split_contours(edges: &[Line]) -> impl Iterator<Item = &[Line]> {
    edges.chunk_by(|edge, next| edge.p1.distance(next.p0) < 10.0 * TOLERANCE)
}

/// Returns a stroke outside each edge of `cuts`, omitted where a notch is too narrow for it.
fn create_path_guide(cuts: &BezPath) -> BezPath {
    let edges = flatten_path(cuts);
    let exclusion_zones: Vec<_> = edges.iter().map(create_exclusion_zone).collect();
    let obstacles = ObstacleSet::new(&exclusion_zones, 0.0);
    let mut guide = Vec::new();
    for contour in split_contours(&edges) {
        // A contour may run in either direction, or be a hole, so a probe point finds its outer side.
        let longest_edge = contour.iter().fold(&contour[0], |longest, edge| {
            if edge.length() > longest.length() {
                edge
            } else {
                longest
            }
        });
        let probe = longest_edge.midpoint() + get_scaled_tangent(longest_edge).turn_90() / 4.0;
        let outward_sign = if Outline::encloses_point(&edges, probe) {
            -1.0
        } else {
            1.0
        };
        for edge in contour {
            let tangent = get_scaled_tangent(edge);
            let extension = tangent / 2.0;
            let normal = tangent.turn_90() * outward_sign;
            let stroke = Line::new(edge.p0 + normal - extension, edge.p1 + normal + extension);
            // Only a stroke that another edge interrupts can have entered the piece.
            let is_outside = |segment: &Line| {
                segment.length() > stroke.length() - TOLERANCE
                    || !Outline::encloses_point(&edges, segment.midpoint())
            };
            guide.extend(
                obstacles
                    .find_free_segments(stroke)
                    .into_iter()
                    .filter(is_outside),
            );
        }
    }
    create_line_path(guide)
}

/// Returns the direction of `edge`, with the length `GUIDE_OFFSET`.
fn get_scaled_tangent(edge: &Line) -> Vec2 {
    (edge.p1 - edge.p0).normalize() * GUIDE_OFFSET
}

/// Returns a hexagon around `edge` that no guide may enter. The edge's own guide passes just outside it.
fn create_exclusion_zone(edge: &Line) -> Vec<Point> {
    let tangent = get_scaled_tangent(edge) * 0.95;
    let normal = tangent.turn_90();
    vec![
        edge.p0 - tangent,
        edge.p0 + normal,
        edge.p1 + normal,
        edge.p1 + tangent,
        edge.p1 - normal,
        edge.p0 - normal,
    ]
}
