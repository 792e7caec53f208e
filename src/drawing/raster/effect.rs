//! Rasterizes effects.

use filtra::cpu::{BufferPool, PixmapMut};
use kurbo::{Affine, Rect, Vec2};
use tiny_skia::{FilterQuality, Pixmap, SpreadMode};

use crate::diagnostics::Result;
use crate::drawing::node::Shadow;
use crate::drawing::pixmap::create_transparent_pixmap;
use crate::drawing::{Drawing, Effect, EffectKind, get_scale_factors};
use crate::geometry::to_transform;

/// Draws a drawing on a pixmap, with a transform to its pixels.
type DrawContent<'a> = dyn Fn(&Drawing, Affine, &mut Pixmap) -> Result<()> + 'a;

/// Draws `effect` on `layer`, which must be transparent. `transform` maps its coordinates to pixels.
pub(super) fn draw_effect(
    effect: &Effect,
    transform: Affine,
    layer: &mut Pixmap,
    draw_content: &DrawContent,
) -> Result<()> {
    match &effect.kind {
        EffectKind::Filtered(node) => {
            // resvg leaves out an image that it cannot decode, and reports nothing.
            for image in effect.list_images() {
                image.validate_pixels()?;
            }
            draw_with_resvg(node, transform, layer);
        }
        EffectKind::Decomposed(drawing) => draw_content(drawing, transform, layer)?,
        EffectKind::Masked { content, mask } => {
            let mut mask_layer = create_transparent_pixmap(layer.width(), layer.height())?;
            draw_content(&mask.drawing, transform, &mut mask_layer)?;
            draw_content(content, transform, layer)?;
            layer.apply_mask(&tiny_skia::Mask::from_pixmap(
                mask_layer.as_ref(),
                mask.kind,
            ));
        }
        EffectKind::Shadow(shadow) => {
            draw_shadow(shadow, effect.bounds, transform, layer, draw_content)?
        }
    }
    Ok(())
}

fn draw_with_resvg(node: &usvg::Node, transform: Affine, layer: &mut Pixmap) {
    // resvg translates the node's bounding box to the origin, which this offset cancels.
    let bounds = node.abs_layer_bounding_box();
    let offset = bounds.map_or(Vec2::ZERO, |bounds| {
        Vec2::new(bounds.x().into(), bounds.y().into())
    });
    resvg::render_node(
        node,
        to_transform(transform.pre_translate(offset)),
        &mut layer.as_mut(),
    );
}

/// Filters the silhouette in an unrotated buffer, at no higher a resolution than the blur needs.
fn draw_shadow(
    shadow: &Shadow,
    bounds: Rect,
    transform: Affine,
    layer: &mut Pixmap,
    draw_content: &DrawContent,
) -> Result<()> {
    let viewport = Rect::new(0.0, 0.0, layer.width().into(), layer.height().into());
    let visible_area = transform.inverse().transform_rect_bbox(viewport);
    let area = bounds.intersect(visible_area.inflate(shadow.extent, shadow.extent));
    if !area.is_finite() || area.is_zero_area() {
        return Ok(());
    }
    let (scale_x, scale_y) = get_scale_factors(transform);
    let max_scale = shadow.max_pixels_per_unit;
    // With the same translation, a sharp shadow that is not rotated lies on the layer's pixel grid.
    let to_pixels = Affine::scale_non_uniform(scale_x.min(max_scale), scale_y.min(max_scale))
        .then_translate(transform.translation());
    let buffer_area = to_pixels.transform_rect_bbox(area).expand();
    let to_buffer = to_pixels.then_translate(-buffer_area.origin().to_vec2());
    let mut buffer =
        create_transparent_pixmap(buffer_area.width() as u32, buffer_area.height() as u32)?;
    draw_content(&shadow.silhouette, to_buffer, &mut buffer)?;
    apply_filter(shadow, to_buffer, &mut buffer);

    let shader = tiny_skia::Pattern::new(
        buffer.as_ref(),
        SpreadMode::Pad,
        FilterQuality::Bilinear,
        1.0,
        to_transform(to_buffer.inverse()),
    );
    let paint = tiny_skia::Paint {
        shader,
        blend_mode: tiny_skia::BlendMode::Source,
        anti_alias: false,
        ..Default::default()
    };
    let [left, top, right, bottom] = [area.x0, area.y0, area.x1, area.y1].map(|side| side as f32);
    if let Some(rect) = tiny_skia::Rect::from_ltrb(left, top, right, bottom) {
        layer.fill_rect(rect, &paint, to_transform(transform), None);
    }
    Ok(())
}

/// `to_buffer` only scales and translates.
fn apply_filter(shadow: &Shadow, to_buffer: Affine, buffer: &mut Pixmap) {
    let [scale_x, _, _, scale_y, x, y] = to_buffer.as_coeffs().map(|value| value as f32);
    let width = buffer.width();
    let height = buffer.height();
    filtra::apply(
        &shadow.filter,
        PixmapMut::from_data(buffer.data_mut(), width, height),
        &mut BufferPool::new(0),
        filtra::Transform::new(scale_x, scale_y, x, y),
        // A shadow has no `feImage`.
        |_, _, _, _| {},
    );
}
