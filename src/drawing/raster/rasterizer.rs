//! Draws nodes on a pixmap, and caches the layers, glyphs and images that repeat.
//!
//! The output never depends on the state of the caches.

use std::sync::{Arc, Mutex};

use kurbo::{Affine, Rect, Vec2};
use tiny_skia::Pixmap;

use super::effect::draw_effect;
use super::glyph_cache::GlyphCache;
use super::image::rasterize_image;
use super::image_cache::ImageCache;
use super::layer::Layer;
use super::layer_cache::{LayerCache, MAX_CACHE_BYTES};
use super::shape;
use crate::concurrency::lock_mutex;
use crate::diagnostics::Result;
use crate::drawing::geometry::round_to_pixels;
use crate::drawing::pixmap::{Background, create_pixmap, create_transparent_pixmap, map_to_pixmap};
use crate::drawing::{BlendMode, Drawing, Group, Node, Paint, Shape, as_rect};
use crate::geometry::to_transform;

/// Threads can share one rasterizer.
#[derive(Default)]
pub(crate) struct Rasterizer {
    layers: Mutex<LayerCache>,
    glyphs: GlyphCache,
    images: ImageCache,
}

impl Rasterizer {
    /// Draws `nodes` on `target`. `transform` maps their coordinates to pixels.
    pub(crate) fn rasterize_nodes(
        &self,
        nodes: &[Node],
        transform: Affine,
        target: &mut Pixmap,
    ) -> Result<()> {
        lock_mutex(&self.layers).advance_generation();
        self.draw_nodes(nodes, transform, target)
    }

    /// Draws `area` of `drawing` on a new pixmap of `width` by `height` pixels.
    pub(crate) fn rasterize_area(
        &self,
        drawing: &Drawing,
        area: Rect,
        width: u32,
        height: u32,
        background: Background,
    ) -> Result<Pixmap> {
        let mut pixmap = create_pixmap(width, height, background)?;
        self.rasterize_nodes(
            drawing.get_nodes(),
            map_to_pixmap(area, &pixmap),
            &mut pixmap,
        )?;
        Ok(pixmap)
    }

    fn draw_nodes(&self, nodes: &[Node], transform: Affine, target: &mut Pixmap) -> Result<()> {
        let viewport = Rect::new(0.0, 0.0, target.width().into(), target.height().into());
        for node in nodes {
            let Some(bounds) = node.get_bounds() else {
                continue;
            };
            let bounds = transform.transform_rect_bbox(bounds);
            if !bounds.is_finite() || !bounds.overlaps(viewport) {
                continue;
            }
            match node {
                Node::Shape(shape) if !should_cache_shape(shape, bounds, viewport) => {
                    self.draw_shape(shape, transform, target)?
                }
                Node::Text(run, Some(color)) => {
                    self.glyphs.draw_run(run, *color, transform, target)
                }
                Node::Text(_, None) => {}
                Node::Group(group) if group.is_pass_through() => {
                    self.draw_nodes(
                        group.content.get_nodes(),
                        transform * group.transform,
                        target,
                    )?;
                }
                // A layer would isolate it from the backdrop that it blends with.
                Node::Shared(drawing) if drawing.uses_backdrop => {
                    self.draw_nodes(drawing.get_nodes(), transform, target)?
                }
                _ => self.draw_as_layer(
                    node,
                    transform,
                    bounds.expand().intersect(viewport),
                    target,
                )?,
            }
        }
        Ok(())
    }

    fn draw_shape(&self, shape: &Shape, transform: Affine, target: &mut Pixmap) -> Result<()> {
        shape::draw_shape(shape, transform, target, |tile, cell, width, height| {
            self.rasterize_area(tile, cell, width, height, Background::Transparent)
        })
    }

    /// Draws `node` through the layer cache. `area` is the part of `target` that it covers, in whole pixels.
    fn draw_as_layer(
        &self,
        node: &Node,
        transform: Affine,
        area: Rect,
        target: &mut Pixmap,
    ) -> Result<()> {
        // Snapping to a quarter of a pixel limits the number of layers that a repeated icon needs.
        let offset = ((transform.translation() - area.origin().to_vec2()) * 4.0).round() / 4.0;
        let to_layer = transform.with_translation(offset);
        let [a, b, c, d, e, f] = to_layer.as_coeffs().map(f64::to_bits);
        let key = [
            node.compute_fingerprint(),
            a,
            b,
            c,
            d,
            e,
            f,
            area.width() as u64,
            area.height() as u64,
        ];
        // This binding releases the lock before the recursion below.
        let cached_layer = lock_mutex(&self.layers).get_layer(&key);
        let layer = match cached_layer {
            Some(layer) => layer,
            None => {
                let layer =
                    Arc::new(self.rasterize_layer(node, to_layer, area.size().to_rect())?);
                let is_shared = matches!(node, Node::Shared(_))
                    || matches!(node, Node::Group(group) if unwrap_shared_drawing(&group.content).is_some());
                lock_mutex(&self.layers).insert_layer(key, &layer, is_shared);
                layer
            }
        };
        let x = area.x0 as i32;
        let y = area.y0 as i32;
        match node {
            Node::Group(group) => layer.composite_onto(target, x, y, group.opacity, group.blend),
            _ => layer.composite_onto(target, x, y, 1.0, BlendMode::Normal),
        }
        Ok(())
    }

    fn rasterize_layer(&self, node: &Node, transform: Affine, viewport: Rect) -> Result<Layer> {
        match node {
            Node::Image(image) => return rasterize_image(image, transform, viewport, &self.images),
            Node::Group(group) => {
                return self.rasterize_group(group, transform * group.transform, viewport);
            }
            _ => {}
        }
        let mut pixmap =
            create_transparent_pixmap(viewport.width() as u32, viewport.height() as u32)?;
        match node {
            Node::Effect(effect) => {
                let _pinned_images = self.images.pin_images(effect.list_images());
                draw_effect(
                    effect,
                    transform,
                    &mut pixmap,
                    &|drawing, transform, target| {
                        self.draw_nodes(drawing.get_nodes(), transform, target)
                    },
                )?;
            }
            Node::Shared(drawing) => {
                self.draw_nodes(drawing.get_nodes(), transform, &mut pixmap)?
            }
            Node::Shape(shape) => self.draw_shape(shape, transform, &mut pixmap)?,
            _ => {}
        }
        Ok(Layer::new(pixmap, Vec2::ZERO))
    }

    fn rasterize_group(&self, group: &Group, transform: Affine, viewport: Rect) -> Result<Layer> {
        // An axis-aligned clip rectangle becomes the bounds of the layer, and needs no mask.
        let clip_rect = group
            .clip
            .as_ref()
            .and_then(|(path, _)| as_rect(path))
            .filter(|_| is_axis_aligned(transform));
        let area = clip_rect.map_or(viewport, |rect| {
            round_to_pixels(transform.transform_rect_bbox(rect)).intersect(viewport)
        });
        let mut pixmap = create_transparent_pixmap(area.width() as u32, area.height() as u32)?;
        if area.is_zero_area() {
            return Ok(Layer::new(pixmap, Vec2::ZERO));
        }
        let transform = transform.then_translate(-area.origin().to_vec2());
        // A shared drawing that is the whole content of this layer is not cached a second time.
        let (content, content_transform) =
            unwrap_shared_drawing(&group.content).unwrap_or((&group.content, Affine::IDENTITY));
        self.draw_nodes(
            content.get_nodes(),
            transform * content_transform,
            &mut pixmap,
        )?;
        if clip_rect.is_none()
            && let Some((path, rule)) = &group.clip
            && let Some(mut mask) = tiny_skia::Mask::new(pixmap.width(), pixmap.height())
        {
            mask.fill_path(path, *rule, true, to_transform(transform));
            pixmap.apply_mask(&mask);
        }
        Ok(Layer::new(pixmap, area.origin().to_vec2()))
    }
}

/// Large rounded panels and gradients are slow to draw, and most cards of a deck share them.
fn should_cache_shape(shape: &Shape, bounds: Rect, viewport: Rect) -> bool {
    let is_solid_rect = matches!(shape.paint, Paint::Color(_)) && as_rect(&shape.path).is_some();
    let is_large = bounds.area() > viewport.area() / 3.0;
    let fits_cache = viewport.area() * 4.0 < MAX_CACHE_BYTES as f64 / 8.0;
    !is_solid_rect && is_large && fits_cache && shape.is_antialiased
}

/// If `drawing` consists of one shared drawing, returns that and its transform.
fn unwrap_shared_drawing(drawing: &Drawing) -> Option<(&Drawing, Affine)> {
    match drawing.get_nodes() {
        [Node::Shared(shared)] => Some((shared, Affine::IDENTITY)),
        [Node::Group(group)] if group.is_pass_through() => {
            let (shared, transform) = unwrap_shared_drawing(&group.content)?;
            Some((shared, group.transform * transform))
        }
        _ => None,
    }
}

/// Whether `transform` has no rotation, skew or reflection.
fn is_axis_aligned(transform: Affine) -> bool {
    let [a, b, c, d, ..] = transform.as_coeffs();
    a > 0.0 && d > 0.0 && b.abs() < a * 1e-6 && c.abs() < d * 1e-6
}
