//! Draws the bands and halos in which a tinted area keeps its full colour.

use kurbo::{Affine, BezPath, PathEl, Rect, Shape as _};
use tiny_skia::{LineCap, LineJoin, Stroke};

use crate::drawing::{Color, FillRule, Group, Node, Paint, Path, Shape, StrokeStyle, Style};
use crate::geometry::{Outline, to_kurbo, to_skia};

/// The width of the band inside the edge of a tinted area.
pub(super) const BAND_WIDTH: f64 = 0.5;
/// The band along the cut is wider, and extends as far into the bleed, since a cut is inexact.
const CUT_BAND_WIDTH: f64 = 1.0;

/// An edge that cuts off the fills inside it, in the face's coordinates.
struct Boundary {
    path: BezPath,
    band_width: f64,
}

/// The transform, opacity and clips that apply to a node.
pub(super) struct GraphicsState<'a> {
    /// From the node's coordinates to the face's.
    pub transform: Affine,
    pub opacity: f32,
    /// The intersection of the bounds of all clips, in the face's coordinates.
    pub clip_bounds: Rect,
    /// The bounds of the cut, with its band.
    band_bounds: Rect,
    /// The cut for the root state, and otherwise the clip of the group.
    boundary: Option<Boundary>,
    parent: Option<&'a Self>,
}

impl<'a> GraphicsState<'a> {
    pub(super) fn from_outline(outline: &Outline) -> Self {
        Self {
            transform: Affine::IDENTITY,
            opacity: 1.0,
            clip_bounds: Rect::new(f64::MIN, f64::MIN, f64::MAX, f64::MAX),
            band_bounds: outline.size.to_rect().inset(CUT_BAND_WIDTH),
            boundary: Some(Boundary {
                path: outline.to_path(),
                band_width: CUT_BAND_WIDTH,
            }),
            parent: None,
        }
    }

    /// The state of the content of `group`.
    pub(super) fn enter_group(&'a self, group: &Group) -> Self {
        let transform = self.transform * group.transform;
        let boundary = group.clip.as_ref().map(|(path, _)| Boundary {
            path: transform * close_subpaths(path),
            band_width: BAND_WIDTH,
        });
        Self {
            transform,
            opacity: self.opacity * group.opacity,
            clip_bounds: boundary.as_ref().map_or(self.clip_bounds, |boundary| {
                self.clip_bounds.intersect(boundary.path.bounding_box())
            }),
            band_bounds: self.band_bounds,
            boundary,
            parent: Some(self),
        }
    }

    pub(super) fn get_mm_per_unit(&self) -> f64 {
        self.transform.determinant().abs().sqrt()
    }

    /// The visible part of `local_bounds`, in the face's coordinates.
    pub(super) fn get_visible_bounds(&self, local_bounds: Rect) -> Rect {
        let bounds = self.transform.transform_rect_bbox(local_bounds);
        bounds.intersect(self.clip_bounds)
    }

    /// The band inside the visible edge of `fill`: its own edge, the clips that cross it, and the cut. A border
    /// covers `border_inset` millimetres inside its own edge.
    pub(super) fn draw_band(&self, fill: &Shape, rule: FillRule, border_inset: f64) -> Node {
        let to_local = self.transform.inverse();
        let stroke_edge = |edge: &BezPath, band_width: f64| {
            let width = 2.0 * band_width / self.get_mm_per_unit();
            to_skia(edge).map(|path| create_round_stroke(path, fill.paint.clone(), width))
        };
        let edge = close_subpaths(&fill.path);
        let bounds = self.transform.transform_rect_bbox(edge.bounding_box());
        let boundary_bands = std::iter::successors(Some(self), |state| state.parent)
            .filter_map(|state| state.boundary.as_ref())
            .filter(|boundary| {
                let mut segments = boundary.path.segments();
                segments.any(|segment| {
                    kurbo::ParamCurveExtrema::bounding_box(&segment).overlaps(bounds)
                })
            })
            .filter_map(|boundary| stroke_edge(&(to_local * &boundary.path), boundary.band_width));
        let bands = stroke_edge(&edge, BAND_WIDTH + border_inset)
            .into_iter()
            .chain(boundary_bands)
            .collect();
        let band = Node::create_clip_group(&edge, rule, bands);
        if self.band_bounds.contains_rect(bounds) {
            return band;
        }
        // An edge far out in the bleed is cut off, so it needs no band.
        let clip_region = to_local * self.band_bounds.to_path(1.0);
        Node::create_clip_group(&clip_region, FillRule::Winding, vec![band])
    }
}

/// A stroke in `color` to draw under `shape`, which shows for `width` around it. `width` is in its coordinates.
pub(super) fn draw_shape_halo(shape: &Shape, color: Color, width: f64) -> Option<Node> {
    let Style::Stroke(style) = &shape.style else {
        return Some(draw_halo(
            to_skia(&close_subpaths(&shape.path))?,
            color,
            width,
        ));
    };
    let paint = Paint::Color(color);
    Some(restyle_stroke(shape, style, paint, 2.0 * width))
}

/// Like [`draw_shape_halo`], for the fill of the closed `path`.
pub(super) fn draw_halo(path: Path, color: Color, width: f64) -> Node {
    create_round_stroke(path, Paint::Color(color), 2.0 * width)
}

/// `shape`, which is stroked with `style`, in `paint` and wider by `extra_width`.
pub(super) fn restyle_stroke(
    shape: &Shape,
    style: &StrokeStyle,
    paint: Paint,
    extra_width: f64,
) -> Node {
    let mut style = style.clone();
    style.stroke.width += extra_width as f32;
    Shape::new(shape.path.clone(), paint, Style::Stroke(Box::new(style))).into()
}

/// `path` with the closing edges that filling it implies.
pub(super) fn close_subpaths(path: &Path) -> BezPath {
    let close_last_subpath = |path: &mut BezPath| {
        if !matches!(path.elements().last(), None | Some(PathEl::ClosePath)) {
            path.close_path();
        }
    };
    let mut closed = BezPath::new();
    for element in to_kurbo(path) {
        if matches!(element, PathEl::MoveTo(_)) {
            close_last_subpath(&mut closed);
        }
        closed.push(element);
    }
    close_last_subpath(&mut closed);
    closed
}

fn create_round_stroke(path: Path, paint: Paint, width: f64) -> Node {
    let style = StrokeStyle {
        stroke: Stroke {
            width: width as f32,
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            ..Stroke::default()
        },
        dashes: Vec::new(),
        dash_offset: 0.0,
    };
    Shape::new(path, paint, Style::Stroke(Box::new(style))).into()
}
