//! Rasterizes faces and pages, with caches that they share.

use std::sync::Arc;

use kurbo::{BezPath, Shape};

use super::pdf::ImageEncoder;
use crate::concurrency::{Memo, RecentMemo};
use crate::diagnostics::Result;
use crate::drawing::raster::{Background, JpegRunEncoder, Pixmap, Rasterizer};
use crate::drawing::{Drawing, FillRule, Node, RasterImage, WHITE};
use crate::face::Face;

/// An image's fingerprint, the divisor of its size, and any size at which it was decoded for a PDF.
type ProxyKey = (u64, u32, Option<(u32, u32)>);

/// Threads can share one renderer.
#[derive(Default)]
pub(crate) struct Renderer {
    pub rasterizer: Rasterizer,
    pub jpeg_encoder: JpegRunEncoder,
    /// The drawings that fill the bleed under a face, by the fingerprint of its edge and the bleed's width.
    pub(super) underlays: Memo<(u64, u64), Result<Arc<Drawing>>>,
    /// The small copies of images that edges are sampled from.
    pub(super) proxies: RecentMemo<ProxyKey, Result<Arc<RasterImage>>>,
    /// The encoder of the PDF that the faces are drawn for, if any.
    pub(super) pdf_image_encoder: Option<Arc<ImageEncoder>>,
}

impl Renderer {
    /// A renderer that passes each image that it decodes for a bleed on to `image_encoder`.
    pub(crate) fn for_pdf(image_encoder: Arc<ImageEncoder>) -> Self {
        Self {
            pdf_image_encoder: Some(image_encoder),
            ..Self::default()
        }
    }

    /// Rasterizes `face` at its trim size. A rectangle keeps square corners. Any other outline is transparent
    /// outside the cut.
    pub(crate) fn rasterize_face(&self, face: &Face, width: u32, height: u32) -> Result<Pixmap> {
        let area = face.outline.size.to_rect();
        let rasterizer = &self.rasterizer;
        if face.outline.is_rect() {
            return rasterizer.rasterize_area(
                &face.drawing,
                area,
                width,
                height,
                Background::White,
            );
        }
        rasterizer.rasterize_area(
            &clip_to_outline(face),
            area,
            width,
            height,
            Background::Transparent,
        )
    }
}

/// `face` on a white background, clipped to its outline.
pub(crate) fn clip_to_outline(face: &Face) -> Drawing {
    clip_with_background(&face.drawing, &face.outline.to_path())
}

pub(super) fn clip_with_background(drawing: &Drawing, clip_region: &BezPath) -> Drawing {
    let background = Node::create_fill(
        &clip_region.bounding_box().inflate(1.0, 1.0).to_path(1.0),
        WHITE,
    );
    let nodes = background
        .into_iter()
        .chain(drawing.get_nodes().iter().cloned())
        .collect();
    Drawing::new(vec![Node::create_clip_group(
        clip_region,
        FillRule::EvenOdd,
        nodes,
    )])
}
