//! Reduces a drawing to its alpha channel, so that different art with the same outline has one fingerprint.

use kurbo::{Affine, Rect, Shape as _};

use crate::drawing::coverage::{covers_area, is_opaque_paint};
use crate::drawing::{
    BLACK, Color, Drawing, EffectKind, Group, Node, Paint, Shape, Style, to_rect,
};

/// A drawing with the alpha of `drawing`. Its colours are arbitrary.
pub(super) fn create_silhouette(drawing: &Drawing) -> Drawing {
    let nodes = drawing.get_nodes();
    // What lies on an opaque background adds no alpha.
    let (background, foreground) = nodes.split_at(nodes.len().min(1));
    let protruding_nodes = foreground.iter().filter(|node| {
        node.get_bounds()
            .is_some_and(|bounds| !covers_bounds(background, bounds))
    });
    let nodes = background.iter().chain(protruding_nodes);
    Drawing::new(nodes.filter_map(convert_node).collect())
}

fn convert_node(node: &Node) -> Option<Node> {
    let bounds = node.get_bounds()?;
    if covers_bounds(std::slice::from_ref(node), bounds) {
        return Node::create_fill(&bounds.to_path(1.0), BLACK);
    }
    let to_black = |color: &Color| Color::from_rgba(0, 0, 0, color.alpha());
    Some(match node {
        Node::Shape(shape) => {
            let paint = match &shape.paint {
                Paint::Color(color) => Paint::Color(to_black(color)),
                paint if is_opaque_paint(paint) => Paint::Color(BLACK),
                paint => paint.clone(),
            };
            Node::from(Shape {
                paint,
                ..Shape::clone(shape)
            })
        }
        Node::Text(run, color) => Node::Text(run.clone(), Some(to_black(color.as_ref()?))),
        Node::Group(group) => convert_group(group).into(),
        Node::Effect(effect) if let EffectKind::Decomposed(drawing) = &effect.kind => {
            Group::new(create_silhouette(drawing).into_nodes()).into()
        }
        Node::Effect(effect) if let EffectKind::Masked { content, mask } = &effect.kind => {
            let content = Group::new(create_silhouette(content).into_nodes());
            mask.clone().apply_to_node(content.into())?
        }
        Node::Image(_) | Node::Shared(_) | Node::Effect(_) => node.clone(),
    })
}

fn convert_group(group: &Group) -> Group {
    match &group.clip {
        Some((path, rule)) if covers_bounds(group.content.get_nodes(), to_rect(path.bounds())) => {
            let region = Shape::new(path.clone(), Paint::Color(BLACK), Style::Fill(*rule));
            Group {
                clip: None,
                content: Drawing::new(vec![region.into()]),
                ..*group
            }
        }
        _ => group.with_content(create_silhouette(&group.content)),
    }
}

/// Whether `nodes` are opaque in `bounds`, except for rounding errors at its edges.
fn covers_bounds(nodes: &[Node], bounds: Rect) -> bool {
    let tolerance = bounds.size().min_side() * 1e-4;
    covers_area(nodes, Affine::IDENTITY, bounds.inset(-tolerance))
}
