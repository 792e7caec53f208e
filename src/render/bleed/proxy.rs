//! Replaces the parts of an edge that are slow to draw with small images in memory, which every tile reads.

use std::sync::Arc;

use kurbo::{Affine, Rect};

use super::edge::get_interior_rect;
use super::grid::SamplingGrid;
use crate::diagnostics::Result;
use crate::drawing::{
    Drawing, EffectKind, Group, Mask, Node, Paint, RasterImage, get_scale_factors,
};
use crate::face::Face;
use crate::render::renderer::Renderer;

/// A smaller image is decoded faster than a proxy of it is made.
const MIN_SOURCE_PIXELS: u64 = 250_000;
/// Bounds the memory for an image that is far larger than the face.
const MAX_PROXY_PIXELS: u64 = 4_000_000;
/// The lowest resolution of a proxy, as a fraction of the grid's. A JPEG decodes faster at each halving.
const MIN_RELATIVE_RESOLUTION: f64 = 0.6;
/// The cache holds this many proxies of images that cards share, besides those that the threads are using.
const SHARED_PROXY_COUNT: usize = 4;

pub(super) struct ProxySubstitution<'a> {
    renderer: &'a Renderer,
    pixels_per_mm: f64,
    interior: Rect,
    is_in_mask: bool,
    /// There is a filter, a shadow or a pattern of images, which each tile would draw in full.
    has_slow_node: bool,
}

impl<'a> ProxySubstitution<'a> {
    /// A drawing that looks like `edge` at the resolution of `grid`.
    pub(super) fn apply_to_edge(
        renderer: &'a Renderer,
        edge: &Face,
        grid: &SamplingGrid,
    ) -> Result<Drawing> {
        let mut substitution = Self {
            renderer,
            pixels_per_mm: grid.pixels_per_mm * MIN_RELATIVE_RESOLUTION,
            interior: get_interior_rect(&edge.outline),
            is_in_mask: false,
            has_slow_node: false,
        };
        let drawing = substitution.convert_drawing(&edge.drawing, Affine::IDENTITY)?;
        if !substitution.has_slow_node {
            return Ok(drawing);
        }
        let tile = &grid.whole_tile;
        let pixmap = tile.rasterize_drawing(&drawing, &renderer.rasterizer)?;
        let image = RasterImage::from_pixels(pixmap, drawing.get_fingerprint());
        let transform = tile.get_image_transform(tile.height);
        Ok(Drawing::new(vec![Node::create_transform_group(
            transform,
            vec![Node::Image(image)],
        )]))
    }

    fn convert_drawing(&mut self, drawing: &Drawing, transform: Affine) -> Result<Drawing> {
        let mut nodes = Vec::new();
        for node in drawing.get_nodes() {
            let bounds = node
                .get_bounds()
                .map(|bounds| transform.transform_rect_bbox(bounds));
            if bounds.is_some_and(|bounds| !self.interior.contains_rect(bounds)) {
                nodes.extend(self.convert_node(node, transform)?);
            }
        }
        Ok(Drawing::new(nodes))
    }

    fn convert_node(&mut self, node: &Node, transform: Affine) -> Result<Option<Node>> {
        Ok(Some(match node {
            Node::Image(image) => Node::Image(self.get_proxy(image, get_scale_factors(transform))?),
            Node::Group(group) if group.content.may_show_images() => {
                let content = self.convert_drawing(&group.content, transform * group.transform)?;
                group.with_content(content).into()
            }
            Node::Shared(drawing) if drawing.may_show_images() => {
                Node::Shared(Arc::new(self.convert_drawing(drawing, transform)?))
            }
            Node::Effect(effect) => return self.convert_effect(node, &effect.kind, transform),
            Node::Shape(shape) if let Paint::Pattern(pattern) = &shape.paint => {
                self.has_slow_node |= pattern.tile.may_show_images();
                node.clone()
            }
            _ => node.clone(),
        }))
    }

    /// `kind` is the content of `node`.
    fn convert_effect(
        &mut self,
        node: &Node,
        kind: &EffectKind,
        transform: Affine,
    ) -> Result<Option<Node>> {
        let to_group = |content| {
            Node::from(Group {
                content,
                ..Group::new(Vec::new())
            })
        };
        match kind {
            EffectKind::Decomposed(drawing) => {
                Ok(Some(to_group(self.convert_drawing(drawing, transform)?)))
            }
            EffectKind::Masked { content, mask } => {
                let content = self.convert_drawing(content, transform)?;
                let was_in_mask = std::mem::replace(&mut self.is_in_mask, true);
                let mask_content = self.convert_drawing(&mask.drawing, transform)?;
                self.is_in_mask = was_in_mask;
                Ok(Mask::new(to_group(mask_content), mask.kind).apply_to_node(to_group(content)))
            }
            _ => {
                self.has_slow_node = true;
                Ok(Some(node.clone()))
            }
        }
    }

    /// `printed_size` is in millimetres. If a PDF needs the pixels of `image` too, one decode serves both.
    fn get_proxy(
        &self,
        image: &Arc<RasterImage>,
        printed_size: (f64, f64),
    ) -> Result<Arc<RasterImage>> {
        let source_resolution = f64::min(
            f64::from(image.width) / printed_size.0,
            f64::from(image.height) / printed_size.1,
        );
        let divisor = 1
            << ((source_resolution / self.pixels_per_mm) as u32)
                .max(1)
                .ilog2();
        // Rounding up would rule out the JPEG scale that fits.
        let size = (
            (image.width / divisor).max(1),
            (image.height / divisor).max(1),
        );
        let count_pixels = |(width, height): (u32, u32)| u64::from(width) * u64::from(height);
        if count_pixels((image.width, image.height)) < MIN_SOURCE_PIXELS
            || count_pixels(size) > MAX_PROXY_PIXELS
        {
            return Ok(image.clone());
        }
        // A PDF stores the image of a mask in other colours.
        let encoder = self
            .renderer
            .pdf_image_encoder
            .as_ref()
            .filter(|_| !self.is_in_mask);
        let pdf_size = encoder.and_then(|encoder| encoder.get_decoded_size(image, printed_size));
        let create_proxy = || {
            let pdf_pixels = encoder
                .zip(pdf_size)
                .map(|(encoder, pdf_size)| encoder.decode_and_store(image, pdf_size));
            image.create_proxy(pdf_pixels.transpose()?, size)
        };
        let max_count = SHARED_PROXY_COUNT + rayon::current_num_threads();
        let key = (image.fingerprint, divisor, pdf_size);
        self.renderer
            .proxies
            .get_or_compute(max_count, key, create_proxy)
    }
}
