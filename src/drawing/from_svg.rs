//! Converts a usvg tree to drawing nodes.
//!
//! Placeholders are replaced by their glyphs and images, and groups without any effect are flattened. A group
//! with a filter, a mask or a clip that one path cannot express becomes an effect.

use std::iter::successors;
use std::sync::Arc;

use kurbo::{Affine, Point};
use tiny_skia::{ColorU8 as Color, Path};

use super::clip::{get_fill_rule, is_redundant_clip, merge_clip_paths};
use super::digest::Digest;
use super::effect::{ConvertedRoots, decompose_group};
use super::filter_digest::hash_effect_settings;
use super::geometry::to_rect;
use super::node::{Drawing, Effect, EffectKind, Group, Node, Paint, Pattern, Shape};
use super::raster_image::{ImageLoader, RasterImage};
use super::style::{Gradient, StrokeStyle, Style};
use crate::geometry::to_affine;

/// Supplies the content of the placeholders in a tree.
pub(crate) trait PlaceholderResolver {
    /// The nodes that replace `path`, if it is a placeholder.
    fn resolve_path(&mut self, path: &usvg::Path) -> Option<Vec<Node>>;
    /// The nodes that replace `image`, filling its size, if it is a placeholder.
    fn resolve_image(&mut self, image: &usvg::Image) -> Option<Vec<Node>>;
    /// The nodes that go under all children of `group`.
    fn resolve_underlay(&mut self, _group: &usvg::Group) -> Vec<Node> {
        Vec::new()
    }
    /// The user's image of which `embedded_image` is the copy that was made for resvg.
    fn get_source_image(&self, _embedded_image: &RasterImage) -> Option<Arc<RasterImage>> {
        None
    }
}

/// The resolver for a tree that has no placeholders.
pub(crate) struct NoPlaceholders;

impl PlaceholderResolver for NoPlaceholders {
    fn resolve_path(&mut self, _: &usvg::Path) -> Option<Vec<Node>> {
        None
    }

    fn resolve_image(&mut self, _: &usvg::Image) -> Option<Vec<Node>> {
        None
    }
}

/// Converts the children of `group`, without the group's own transform, clip or effects.
pub(crate) fn convert_children(
    group: &usvg::Group,
    resolver: &mut dyn PlaceholderResolver,
) -> Vec<Node> {
    let mut nodes = resolver.resolve_underlay(group);
    nodes.reserve(group.children().len());
    for child in group.children() {
        match child {
            usvg::Node::Group(group) => nodes.extend(convert_group(child, group, resolver)),
            usvg::Node::Text(text) => {
                nodes.extend(convert_group(child, text.flattened(), resolver))
            }
            usvg::Node::Path(path) => match resolver.resolve_path(path) {
                Some(replacement) => nodes.extend(replacement),
                None => nodes.extend(paint_outline(path, path.data(), resolver)),
            },
            usvg::Node::Image(image) if image.is_visible() => {
                nodes.extend(
                    resolver
                        .resolve_image(image)
                        .unwrap_or_else(|| convert_image(image, resolver)),
                );
            }
            usvg::Node::Image(_) => {}
        }
    }
    nodes
}

/// Converts an image that is not a placeholder: a colour glyph, or the input of an effect.
fn convert_image(image: &usvg::Image, resolver: &mut dyn PlaceholderResolver) -> Vec<Node> {
    use usvg::ImageKind::{GIF, JPEG, PNG, SVG, WEBP};
    match image.kind() {
        SVG(tree) => convert_children(tree.root(), resolver),
        JPEG(bytes) | PNG(bytes) | GIF(bytes) | WEBP(bytes) => {
            let shared_bytes = bytes.clone();
            let load_bytes = Box::new(move || Ok(shared_bytes.to_vec()));
            convert_raster_image(image, bytes, load_bytes)
        }
    }
}

/// Converts `image`, which holds the file `bytes`. The nodes keep `load_bytes` in their place.
pub(crate) fn convert_raster_image(
    image: &usvg::Image,
    bytes: &[u8],
    load_bytes: ImageLoader,
) -> Vec<Node> {
    let Ok(raster) = RasterImage::new("an embedded image".into(), bytes, load_bytes) else {
        return Vec::new();
    };
    let scale =
        Affine::scale_non_uniform(image.size().width().into(), image.size().height().into());
    vec![Node::create_transform_group(
        scale,
        vec![Node::Image(Arc::new(raster))],
    )]
}

/// `group` is `node` itself, or the outlines of a text node.
fn convert_group(
    node: &usvg::Node,
    group: &usvg::Group,
    resolver: &mut dyn PlaceholderResolver,
) -> Vec<Node> {
    let transform = to_affine(group.transform());
    let children = convert_children(group, resolver);
    // Most groups have no effect. Returning early avoids measuring and hashing them.
    if transform == Affine::IDENTITY && !group.should_isolate() {
        return children;
    }
    let mut converted = Group {
        transform,
        blend: group.blend_mode(),
        opacity: group.opacity().get(),
        is_isolated: group.isolate(),
        ..Group::new(children)
    };
    let clip = group
        .clip_path()
        .filter(|clip| clip.clip_path().is_none())
        .and_then(merge_clip_paths);
    let has_complex_clip = group.clip_path().is_some() && clip.is_none();
    if !group.filters().is_empty() || group.mask().is_some() || has_complex_clip {
        return Vec::from_iter(convert_effect(node, group, converted, resolver));
    }
    // A clip isolates blending even if it removes nothing.
    let content = &converted.content;
    converted.clip =
        clip.filter(|(path, _)| content.uses_backdrop || !is_redundant_clip(path, content));
    converted.is_isolated |= group.clip_path().is_some();
    if transform == Affine::IDENTITY && converted.is_pass_through() {
        return converted.content.into_nodes();
    }
    vec![converted.into()]
}

/// `source` is the conversion of `group` without its clips, masks and filters.
fn convert_effect(
    node: &usvg::Node,
    group: &usvg::Group,
    source: Group,
    resolver: &mut dyn PlaceholderResolver,
) -> Option<Node> {
    let transform = source.transform;
    let blend = source.blend;
    let bounds = transform.transform_rect_bbox(to_rect(group.layer_bounding_box()?.to_rect()));
    // An invisible copy keeps the text searchable if it is rasterized.
    let mut nodes = Vec::new();
    source
        .content
        .visit_leaves(transform, &mut |leaf, leaf_transform| {
            if let Node::Text(run, _) = leaf {
                nodes.push(Node::create_transform_group(
                    leaf_transform,
                    vec![Node::Text(run.clone(), None)],
                ));
            }
        });
    let mut roots = ConvertedRoots::new();
    let mut add_input = |root: &usvg::Group| {
        roots.push((root, Drawing::new(convert_children(root, resolver))));
    };
    node.subroots(&mut add_input);
    // `subroots` visits only the first two links of a chain.
    let clip_roots =
        successors(group.clip_path(), |clip| clip.clip_path()).map(usvg::ClipPath::root);
    let mask_roots = successors(group.mask(), |mask| mask.mask()).map(usvg::Mask::root);
    clip_roots
        .skip(2)
        .chain(mask_roots.skip(2))
        .for_each(add_input);
    let get_source_image = |image: &RasterImage| resolver.get_source_image(image);
    let kind = match decompose_group(group, &source.content, &roots, &get_source_image) {
        Some(drawing) => EffectKind::Decomposed(drawing),
        None => EffectKind::Filtered(node.clone()),
    };
    let mut inputs = vec![Drawing::new(vec![source.into()])];
    inputs.extend(roots.into_iter().map(|(_, drawing)| drawing));
    let effect = Effect {
        kind,
        bounds,
        fingerprint: compute_effect_fingerprint(group, &inputs),
        inputs,
        transform,
        settings_hash: hash_effect_settings(group),
    };
    nodes.insert(0, Node::Effect(Arc::new(effect)));
    // An effect is rendered on a transparent layer, where its own blend mode would change nothing.
    Some(
        Group {
            blend,
            ..Group::new(nodes)
        }
        .into(),
    )
}

/// Version 1 print records store this hash, so the `Debug` text in it must keep its form.
fn compute_effect_fingerprint(group: &usvg::Group, inputs: &[Drawing]) -> u64 {
    let mut digest = Digest::default();
    for input in inputs {
        digest.add_integer(input.get_fingerprint());
    }
    let masks: Vec<_> = successors(group.mask(), |mask| mask.mask())
        .map(|mask| (mask.rect(), mask.kind()))
        .collect();
    let filters: Vec<_> = group.filters().iter().collect();
    let clip_transform = group.clip_path().map(usvg::ClipPath::transform);
    let settings = format!("{:?}", (masks, filters, clip_transform));
    digest.add_integer(xxhash_rust::xxh3::xxh3_64(settings.as_bytes()));
    let is_linear =
        |mask: &usvg::Mask| mask.color_interpolation() == usvg::ColorInterpolation::LinearRGB;
    for (depth, mask) in (0..).zip(successors(group.mask(), |mask| mask.mask())) {
        if is_linear(mask) {
            digest.add_integer(depth);
        }
    }
    digest.finish()
}

/// Applies the fill and the stroke of `style_source` to `outline`, in paint order.
pub(super) fn paint_outline(
    style_source: &usvg::Path,
    outline: &Path,
    resolver: &mut dyn PlaceholderResolver,
) -> impl Iterator<Item = Node> + use<> {
    let is_antialiased = style_source.rendering_mode().use_shape_antialiasing();
    let mut create_shape = |paint: &usvg::Paint, opacity: usvg::Opacity, style| {
        let paint = convert_paint(paint, opacity, resolver);
        Node::from(Shape {
            path: outline.clone(),
            paint,
            style,
            is_antialiased,
        })
    };
    let has_area = outline.bounds().width() > 0.0 && outline.bounds().height() > 0.0;
    let fill = style_source
        .fill()
        .filter(|_| style_source.is_visible() && has_area);
    let fill = fill.map(|fill| {
        create_shape(
            fill.paint(),
            fill.opacity(),
            Style::Fill(get_fill_rule(fill)),
        )
    });
    let stroke = style_source
        .stroke()
        .filter(|_| style_source.is_visible())
        .map(|stroke| {
            let style = StrokeStyle {
                stroke: tiny_skia::Stroke {
                    dash: None,
                    ..stroke.to_tiny_skia()
                },
                dashes: stroke.dasharray().unwrap_or_default().to_vec(),
                dash_offset: stroke.dashoffset(),
            };
            create_shape(
                stroke.paint(),
                stroke.opacity(),
                Style::Stroke(Box::new(style)),
            )
        });
    let is_fill_first = style_source.paint_order() == usvg::PaintOrder::FillAndStroke;
    let shapes = if is_fill_first {
        [fill, stroke]
    } else {
        [stroke, fill]
    };
    shapes.into_iter().flatten()
}

/// Like [`paint_outline`], for a `style_source` without a pattern. `fill` replaces the colour of its fill.
pub(crate) fn paint_plain_path(
    style_source: &usvg::Path,
    outline: &Path,
    fill: Option<Color>,
) -> impl Iterator<Item = Node> + use<> {
    paint_outline(style_source, outline, &mut NoPlaceholders).map(move |mut node| {
        if let Some(fill) = fill
            && let Node::Shape(shape) = &mut node
            && let Style::Fill(_) = shape.style
            && let Paint::Color(color) = &mut shape.paint
        {
            *color = Color::from_rgba(fill.red(), fill.green(), fill.blue(), color.alpha());
        }
        node
    })
}

pub(super) fn convert_paint(
    paint: &usvg::Paint,
    opacity: usvg::Opacity,
    resolver: &mut dyn PlaceholderResolver,
) -> Paint {
    let to_point = |x: f32, y: f32| Point::new(x.into(), y.into());
    let create_gradient = |base: &usvg::BaseGradient, start, end, radii| {
        let convert_stop = |stop: &usvg::Stop| {
            (
                stop.offset().get(),
                convert_color(stop.color(), stop.opacity() * opacity),
            )
        };
        Paint::Gradient(Arc::new(Gradient {
            start,
            end,
            radii,
            stops: base.stops().iter().map(convert_stop).collect(),
            spread: base.spread_method(),
            transform: to_affine(base.transform()),
        }))
    };
    match paint {
        usvg::Paint::Color(color) => Paint::Color(convert_color(*color, opacity)),
        usvg::Paint::LinearGradient(linear) => create_gradient(
            linear,
            to_point(linear.x1(), linear.y1()),
            to_point(linear.x2(), linear.y2()),
            None,
        ),
        usvg::Paint::RadialGradient(radial) => {
            let focus = to_point(radial.fx(), radial.fy());
            let center = to_point(radial.cx(), radial.cy());
            create_gradient(
                radial,
                focus,
                center,
                Some((radial.fr().get(), radial.r().get())),
            )
        }
        usvg::Paint::Pattern(pattern) => {
            let cell = to_rect(pattern.rect().to_rect());
            Paint::Pattern(Arc::new(Pattern {
                tile: Drawing::new(convert_children(pattern.root(), resolver)),
                cell: cell.size(),
                transform: to_affine(pattern.transform()).pre_translate(cell.origin().to_vec2()),
                opacity: opacity.get(),
            }))
        }
    }
}

fn convert_color(color: usvg::Color, opacity: usvg::Opacity) -> Color {
    Color::from_rgba(color.red, color.green, color.blue, opacity.to_u8())
}
