//! Finds the raster images that an effect draws.

use crate::drawing::{Drawing, Effect, EffectKind, Node, Paint, RasterImage};

impl Effect {
    /// An image occurs once for each use, except as a silhouette.
    pub(in crate::drawing) fn list_images(&self) -> Vec<&RasterImage> {
        let mut images = Vec::new();
        collect_from_effect(self, &mut images);
        images
    }
}

fn collect_from_effect<'a>(effect: &'a Effect, images: &mut Vec<&'a RasterImage>) {
    match &effect.kind {
        EffectKind::Filtered(_) => {
            for input in &effect.inputs {
                collect_from_drawing(input, images);
            }
        }
        EffectKind::Decomposed(drawing) => collect_from_drawing(drawing, images),
        EffectKind::Masked { content, mask } => {
            collect_from_drawing(content, images);
            collect_from_drawing(&mask.drawing, images);
        }
        EffectKind::Shadow(_) => {}
    }
}

fn collect_from_drawing<'a>(drawing: &'a Drawing, images: &mut Vec<&'a RasterImage>) {
    if !drawing.has_images() && !drawing.has_effects() {
        return;
    }
    for node in drawing.get_nodes() {
        match node {
            Node::Image(image) => images.push(image),
            Node::Group(group) => collect_from_drawing(&group.content, images),
            Node::Shared(shared) => collect_from_drawing(shared, images),
            Node::Effect(effect) => collect_from_effect(effect, images),
            Node::Shape(shape) if let Paint::Pattern(pattern) = &shape.paint => {
                collect_from_drawing(&pattern.tile, images);
            }
            Node::Shape(_) | Node::Text(..) => {}
        }
    }
}
