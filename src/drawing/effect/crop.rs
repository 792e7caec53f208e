//! Crops oversized filter regions, which writers would rasterize in full at a low resolution.

use std::sync::Arc;

use kurbo::Rect;

use crate::drawing::digest::Digest;
use crate::drawing::{Drawing, Effect, EffectKind, Node};

/// A region is cropped if its area is this many times its visible area.
const MAX_AREA_RATIO: f64 = 4.0;

/// Returns `drawing` with each oversized effect cropped to `visible_area`, or `None` if it has none.
pub(crate) fn crop_effects(drawing: &Drawing, visible_area: Rect) -> Option<Drawing> {
    if !drawing.has_effects() {
        return None;
    }
    let mut cropped_nodes = None;
    for (index, node) in drawing.get_nodes().iter().enumerate() {
        if let Some(cropped) = crop_node(node, visible_area) {
            cropped_nodes.get_or_insert_with(|| drawing.get_nodes().to_vec())[index] = cropped;
        }
    }
    cropped_nodes.map(Drawing::new)
}

fn crop_node(node: &Node, visible_area: Rect) -> Option<Node> {
    match node {
        Node::Group(group) => {
            let local_area = group.transform.inverse().transform_rect_bbox(visible_area);
            let content = crop_effects(&group.content, local_area)?;
            Some(group.with_content(content).into())
        }
        Node::Shared(drawing) => Some(Node::Shared(Arc::new(crop_effects(drawing, visible_area)?))),
        Node::Effect(effect) => crop_effect(effect, visible_area),
        Node::Shape(_) | Node::Text(..) | Node::Image(_) => None,
    }
}

fn crop_effect(effect: &Effect, visible_area: Rect) -> Option<Node> {
    let is_oversized = effect.bounds.area() > MAX_AREA_RATIO * visible_area.area();
    let kind = match &effect.kind {
        EffectKind::Decomposed(drawing) => {
            EffectKind::Decomposed(crop_effects(drawing, visible_area)?)
        }
        EffectKind::Masked { content, mask } => EffectKind::Masked {
            content: Arc::new(crop_effects(content, visible_area)?),
            mask: mask.clone(),
        },
        kind => is_oversized.then(|| kind.clone())?,
    };
    let bounds = effect.bounds.intersect(visible_area);
    let mut digest = Digest::default();
    digest.add_integer(effect.fingerprint);
    digest.add_numbers([bounds.x0, bounds.y0, bounds.x1, bounds.y1].map(|side| side as f32));
    Some(Effect::create_part(kind, bounds, digest.finish()))
}
