//! Conservative tests of where a drawing is opaque.

use kurbo::{Affine, ParamCurveExtrema, Rect, Shape as _};
use tiny_skia::{FillRule, Path};

use super::geometry::{UNIT_SQUARE, as_rect, to_rect};
use super::node::{Drawing, Node, Paint};
use super::style::Style;
use crate::geometry::to_kurbo;

/// Whether a single opaque fill or image among `nodes`, under `transform`, covers all of `area`.
pub(crate) fn covers_area(nodes: &[Node], transform: Affine, area: Rect) -> bool {
    let to_local = |transform: Affine| transform.inverse().transform_rect_bbox(area);
    nodes.iter().any(|node| match node {
        Node::Shape(shape) => match shape.style {
            Style::Fill(rule) => {
                is_opaque_paint(&shape.paint)
                    && contains_rect(&shape.path, rule, to_local(transform))
            }
            Style::Stroke(_) => false,
        },
        Node::Image(image) => image.is_opaque && UNIT_SQUARE.contains_rect(to_local(transform)),
        Node::Group(group) => {
            let transform = transform * group.transform;
            let is_unclipped = group
                .clip
                .as_ref()
                .is_none_or(|(path, rule)| contains_rect(path, *rule, to_local(transform)));
            is_unclipped
                && !group.is_layer()
                && covers_area(group.content.get_nodes(), transform, area)
        }
        Node::Shared(drawing) => covers_area(drawing.get_nodes(), transform, area),
        Node::Text(..) | Node::Effect(_) => false,
    })
}

pub(super) fn is_opaque_paint(paint: &Paint) -> bool {
    match paint {
        Paint::Color(color) => color.is_opaque(),
        Paint::Gradient(gradient) => gradient.stops.iter().all(|(_, color)| color.is_opaque()),
        Paint::Pattern(_) => false,
    }
}

/// Whether the region that `path` fills contains `rect`.
fn contains_rect(path: &Path, rule: FillRule, rect: Rect) -> bool {
    if !to_rect(path.bounds()).contains_rect(rect) {
        return false;
    }
    if as_rect(path).is_some() {
        return true;
    }
    let outline = to_kurbo(path);
    // The test below would miss the implicit closing line of an open subpath.
    let is_closed = outline
        .subpaths()
        .all(|subpath| subpath.last() == Some(&kurbo::PathEl::ClosePath));
    let is_crossed = outline
        .segments()
        .any(|segment| ParamCurveExtrema::bounding_box(&segment).overlaps(rect));
    let winding = outline.winding(rect.center());
    let is_center_inside = match rule {
        FillRule::Winding => winding != 0,
        FillRule::EvenOdd => winding % 2 != 0,
    };
    is_closed && !is_crossed && is_center_inside
}

/// Whether `drawing` has a translucent paint, a layer or an effect. Images are not decoded to find out.
pub(crate) fn has_translucency(drawing: &Drawing) -> bool {
    drawing.get_nodes().iter().any(|node| match node {
        Node::Shape(shape) => !is_opaque_paint(&shape.paint),
        Node::Text(_, color) => color.is_some_and(|color| !color.is_opaque()),
        Node::Group(group) => group.is_layer() || has_translucency(&group.content),
        Node::Shared(drawing) => has_translucency(drawing),
        Node::Image(_) => false,
        Node::Effect(_) => true,
    })
}
