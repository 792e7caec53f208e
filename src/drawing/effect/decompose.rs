//! Expresses a group's filters, clips and masks with ordinary nodes, masks and shadows.

use std::iter::successors;
use std::sync::Arc;

use tiny_skia::{FillRule, Path, PathBuilder};

use super::shadow::ShadowFilter;
use crate::drawing::clip::{is_redundant_clip, merge_clip_paths};
use crate::drawing::{
    Drawing, Group, MIN_OPACITY, Mask, MaskKind, Node, Paint, Pattern, RasterImage, Shape,
};
use crate::geometry::to_affine;

/// The content of each clip, mask and filter image, by the address of its root.
pub(crate) type ConvertedRoots = Vec<(*const usvg::Group, Drawing)>;

/// Finds the user's image of which an image is the copy that was made for resvg.
type ImageLookup<'a> = dyn Fn(&RasterImage) -> Option<Arc<RasterImage>> + 'a;

/// A drawing that looks like `group`, except for its blend mode. `content` is its converted children.
/// Returns `None` if only resvg can render it.
pub(crate) fn decompose_group(
    group: &usvg::Group,
    content: &Drawing,
    roots: &ConvertedRoots,
    get_source_image: &ImageLookup,
) -> Option<Drawing> {
    let masks: Vec<_> = successors(group.mask(), |mask| mask.mask()).collect();
    // PDF computes a mask's luminance from the stored values, and never in linear light.
    let has_linear_mask = masks.iter().any(|mask| {
        mask.kind() == usvg::MaskType::Luminance
            && mask.color_interpolation() == usvg::ColorInterpolation::LinearRGB
    });
    if has_linear_mask {
        return None;
    }
    let shadow_filters: Vec<_> = group
        .filters()
        .iter()
        .map(|filter| ShadowFilter::from_filter(filter, content))
        .collect::<Option<_>>()?;
    let get_root_content = |root: &usvg::Group| {
        let converted = roots.iter().find(|(other, _)| std::ptr::eq(*other, root));
        converted.map_or_else(Drawing::default, |(_, drawing)| {
            prepare_content(drawing, get_source_image)
        })
    };

    let mut content = isolate_content(prepare_content(content, get_source_image));
    for filter in shadow_filters {
        let region = PathBuilder::from_rect(filter.region);
        let nodes = filter.create_shadow(&content).into_iter();
        content = Drawing::new(nodes.chain(content.into_nodes()).collect());
        content = apply_clip(content, region, FillRule::Winding);
    }
    for clip in successors(group.clip_path(), |clip| clip.clip_path()) {
        content = match merge_clip_paths(clip) {
            Some((path, rule)) => apply_clip(content, path, rule),
            None => {
                let shapes = get_root_content(clip.root()).into_nodes();
                let region = Node::create_transform_group(to_affine(clip.transform()), shapes);
                apply_mask(content, Mask::new(region, MaskKind::Alpha))
            }
        };
    }
    for mask in masks {
        let kind = match mask.kind() {
            usvg::MaskType::Luminance => MaskKind::Luminance,
            usvg::MaskType::Alpha => MaskKind::Alpha,
        };
        let region = PathBuilder::from_rect(mask.rect().to_rect());
        let clipped = Group {
            clip: Some((region, FillRule::Winding)),
            ..Group::new(get_root_content(mask.root()).into_nodes())
        };
        content = apply_mask(content, Mask::new(clipped.into(), kind));
    }
    let outer_group = Group {
        transform: to_affine(group.transform()),
        opacity: group.opacity().get(),
        ..Group::new(content.into_nodes())
    };
    Some(Drawing::new(vec![outer_group.into()]))
}

/// Keeps the blend modes in `content` from reading what lies below it.
fn isolate_content(content: Drawing) -> Drawing {
    let group = Group {
        is_isolated: true,
        ..Group::new(content.into_nodes())
    };
    Drawing::new(vec![group.into()])
}

fn apply_clip(content: Drawing, path: Path, rule: FillRule) -> Drawing {
    if is_redundant_clip(&path, &content) {
        return content;
    }
    let group = Group {
        clip: Some((path, rule)),
        ..Group::new(content.into_nodes())
    };
    Drawing::new(vec![group.into()])
}

fn apply_mask(content: Drawing, mask: Mask) -> Drawing {
    let masked = mask.apply_to_node(Group::new(content.into_nodes()).into());
    Drawing::new(Vec::from_iter(masked))
}

/// Replaces each image that was copied for resvg with its source, and removes the transparent groups, whose
/// text writers would store.
fn prepare_content(drawing: &Drawing, get_source_image: &ImageLookup) -> Drawing {
    let prepare_node = |node: &Node| match node {
        Node::Group(group) if group.opacity < MIN_OPACITY => None,
        Node::Group(group) => {
            let content = prepare_content(&group.content, get_source_image);
            Some(group.with_content(content).into())
        }
        Node::Image(image) => {
            let source = get_source_image(image);
            Some(Node::Image(source.unwrap_or_else(|| image.clone())))
        }
        Node::Shape(shape) if let Paint::Pattern(pattern) = &shape.paint => {
            let tile = prepare_content(&pattern.tile, get_source_image);
            let paint = Paint::Pattern(Arc::new(Pattern { tile, ..**pattern }));
            Some(Node::from(Shape {
                paint,
                ..Shape::clone(shape)
            }))
        }
        _ => Some(node.clone()),
    };
    Drawing::new(
        drawing
            .get_nodes()
            .iter()
            .filter_map(prepare_node)
            .collect(),
    )
}
