//! Converts images and effects, whose pixels can be faded but not recoloured.

use kurbo::Shape as _;

use super::backdrop::{Backdrop, MIN_SHAPE_CONTRAST, Region};
use super::band::GraphicsState;
use super::color::compute_luminance;
use super::converter::LowInkConverter;
use super::figure::MAX_DETAIL_AREA;
use crate::drawing::raster::{Background, Rasterizer};
use crate::drawing::{Color, Drawing, Group, Node, WHITE};
use crate::geometry::Outline;

/// A larger image gets [`FADED_OPACITY`].
const MAX_UNFADED_AREA: f64 = MAX_DETAIL_AREA * 5.0;
const FADED_OPACITY: f32 = 0.25;
/// A faded image is not decoded. It counts as dark, which keeps any light node on it visible.
const FADED_BACKDROP: Backdrop = Backdrop {
    original: Color::from_rgba(32, 32, 32, 255),
    converted: Color::from_rgba(224, 224, 224, 255),
};

impl LowInkConverter<'_> {
    /// Fades `node` if it is large, or if it `has_text` that is drawn again over it. A small, light one gets a
    /// background in the original colour of its backdrop.
    pub(super) fn convert_raster_node(
        &mut self,
        node: &Node,
        has_text: bool,
        state: &GraphicsState,
    ) -> Node {
        let area = node.get_bounds().unwrap_or_default();
        let bounds = state.get_visible_bounds(area);
        let backdrop = self.backdrops.find_backdrop(bounds.center());
        let mut nodes = Vec::new();
        if !has_text
            && backdrop.hides_color(WHITE, MIN_SHAPE_CONTRAST)
            && self
                .cache
                .is_invisible_on_white
                .get_or_compute(node.compute_fingerprint(), || is_invisible_on_white(node))
        {
            let area = area.inflate(area.width() * 0.08, area.height() * 0.08);
            let background = area.to_rounded_rect(area.size().min_side() / 6.0);
            nodes.extend(Node::create_fill(
                &background.to_path(area.width() / 500.0),
                backdrop.original,
            ));
        }
        nodes.push(node.clone());
        let mut group = Group::new(nodes);
        if has_text || bounds.area() > MAX_UNFADED_AREA {
            self.backdrops.add_region(Region {
                bounds,
                edges: Outline::flatten_path(&bounds.to_path(1.0)),
                stroke_width: None,
                backdrop: FADED_BACKDROP,
            });
            group.opacity = FADED_OPACITY;
        }
        group.into()
    }
}

/// Whether an image or effect is light and partly transparent, as a white icon is.
fn is_invisible_on_white(node: &Node) -> bool {
    const SAMPLE_SIDE: u32 = 16;
    const MIN_LUMINANCE: f64 = 0.7;
    let is_opaque = matches!(node, Node::Image(image) if image.is_opaque);
    let Some(area) = node.get_bounds().filter(|_| !is_opaque) else {
        return false;
    };
    let drawing = Drawing::new(vec![node.clone()]);
    let Ok(sample) = Rasterizer::default().rasterize_area(
        &drawing,
        area,
        SAMPLE_SIDE,
        SAMPLE_SIDE,
        Background::Transparent,
    ) else {
        return false;
    };
    let mut luminance_sum = 0.0;
    let mut alpha_sum = 0.0;
    for pixel in sample.pixels() {
        let alpha = f64::from(pixel.alpha()) / 255.0;
        luminance_sum += compute_luminance(pixel.demultiply()) * alpha;
        alpha_sum += alpha;
    }
    luminance_sum > alpha_sum * MIN_LUMINANCE
        && alpha_sum < f64::from(SAMPLE_SIDE * SAMPLE_SIDE) * 0.95
}
