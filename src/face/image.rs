//! An image or icon that is ready to draw, and shared by all the faces that show it.

use std::sync::Arc;

use kurbo::{Affine, Line, Rect, Shape, Size};
use usvg::ImageKind;

use crate::diagnostics::{Diagnostic, Result};
use crate::drawing::{Color, Drawing, Node, RasterImage};
use crate::text::{Caption, Shaper};

const MISSING_IMAGE_FILL: Color = Color::from_rgba(255, 235, 235, 255);
const MISSING_IMAGE_STROKE: Color = Color::from_rgba(200, 30, 30, 255);

#[derive(Default)]
pub(crate) struct ImageAsset {
    pub size: Size,
    /// They cover `size`.
    pub nodes: Vec<Node>,
    /// The problems inside it.
    pub diagnostics: Vec<Diagnostic>,
    /// It takes the colour of its text, and so that text's stroke too.
    pub uses_current_color: bool,
    /// The image in the form that resvg draws, if it was loaded for use under a filter, mask or complex clip.
    pub resvg_image: Option<ImageKind>,
}

impl ImageAsset {
    pub(crate) fn from_drawing(drawing: Drawing, size: Size) -> Self {
        Self {
            size,
            nodes: vec![Node::Shared(Arc::new(drawing))],
            ..Self::default()
        }
    }

    pub(crate) fn from_raster(raster: &Arc<RasterImage>, is_for_resvg: bool) -> Result<Self> {
        let size = Size::new(raster.width.into(), raster.height.into());
        let scale = Affine::scale_non_uniform(size.width, size.height);
        let resvg_image = is_for_resvg
            .then(|| raster.share_portable_file())
            .transpose()?
            .map(|(format, bytes)| match format {
                image::ImageFormat::Jpeg => ImageKind::JPEG(bytes),
                _ => ImageKind::PNG(bytes),
            });
        let nodes = vec![Node::create_transform_group(
            scale,
            vec![Node::Image(raster.clone())],
        )];
        Ok(Self {
            size,
            nodes,
            resvg_image,
            ..Self::default()
        })
    }

    /// A crossed box labelled with `name`, which a draft prints for an image that cannot be loaded.
    pub(crate) fn create_missing_marker(shaper: &Shaper, name: &str, size: Size) -> Self {
        let border = size.to_rect().to_path(1.0);
        let mut cross = border.clone();
        cross.extend(Line::new((0.0, 0.0), (size.width, size.height)).path_elements(1.0));
        cross.extend(Line::new((size.width, 0.0), (0.0, size.height)).path_elements(1.0));
        let caption = Caption {
            text: name,
            font_size: size.min_side() / 6.0,
            is_bold: true,
            max_width: size.width * 0.9,
            anchor: 0.5,
        };
        let caption_position = Affine::translate((size.width / 2.0, size.height * 0.93));
        let nodes = [
            Node::create_fill(&border, MISSING_IMAGE_FILL),
            Node::create_stroke(&cross, MISSING_IMAGE_STROKE, size.min_side() / 100.0, None),
            Some(Node::create_transform_group(
                caption_position,
                shaper.draw_caption(&caption),
            )),
        ];
        Self {
            size,
            nodes: nodes.into_iter().flatten().collect(),
            ..Self::default()
        }
    }

    /// Returns the image stretched over `bounds`.
    pub(crate) fn stretch_to(&self, bounds: Rect) -> Node {
        let scale = Affine::scale_non_uniform(
            bounds.width() / self.size.width,
            bounds.height() / self.size.height,
        );
        Node::create_transform_group(
            scale.then_translate(bounds.origin().to_vec2()),
            self.nodes.clone(),
        )
    }
}
