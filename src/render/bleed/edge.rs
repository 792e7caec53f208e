//! Selects the nodes of a face that can affect the colours at its cut.

use kurbo::{Affine, Rect};

use crate::drawing::{Drawing, EffectKind, Group, Node};
use crate::geometry::{Outline, Shape};

/// A rectangle inside `outline` that contains none of the sampled edge.
pub(super) fn get_interior_rect(outline: &Outline) -> Rect {
    let bounds = outline.size.to_rect();
    match outline.shape {
        Shape::Rect { corner } => {
            bounds.inset(-1.0 - corner.to_mm() * 0.3 - bounds.size().max_side() / 200.0)
        }
        Shape::Custom(_) => Rect::ZERO,
        _ => bounds.inflate(-bounds.width() * 0.2, -bounds.height() * 0.2),
    }
}

/// `nodes` without text, and without the nodes that lie entirely in `interior`.
pub(super) fn select_edge_nodes(nodes: &[Node], transform: Affine, interior: Rect) -> Vec<Node> {
    let outer_nodes = nodes.iter().filter(|node| {
        node.get_bounds()
            .is_some_and(|bounds| !interior.contains_rect(transform.transform_rect_bbox(bounds)))
    });
    let edge_nodes = outer_nodes.filter_map(|node| match node {
        Node::Text(..) => None,
        Node::Group(group) => {
            let content = Drawing::new(select_edge_nodes(
                group.content.get_nodes(),
                transform * group.transform,
                interior,
            ));
            content
                .get_bounds()
                .is_some()
                .then(|| group.with_content(content).into())
        }
        // A shadow often reaches the edge when the art that casts it does not.
        Node::Effect(effect) if let EffectKind::Decomposed(drawing) = &effect.kind => {
            Some(Group::new(select_edge_nodes(drawing.get_nodes(), transform, interior)).into())
        }
        node => Some(node.clone()),
    });
    edge_nodes.collect()
}
