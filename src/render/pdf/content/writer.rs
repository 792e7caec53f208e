//! Writes a drawing as a PDF content stream, and collects the resources that the stream refers to.
//!
//! What is not written as PDF operators, such as a filter, is rasterized.

use std::sync::Arc;

use kurbo::{Affine, Rect};
use rayon::prelude::*;

use crate::drawing::raster::Rasterizer;
use crate::drawing::{
    BlendMode, Color, Drawing, Effect, EffectKind, FillRule, GlyphRun, Group, Mask, Node, Paint,
    Path, RasterImage, UNIT_SQUARE, covers_area, get_max_scale, has_translucency, map_unit_square,
    to_rect,
};
use crate::geometry::Length;
use crate::render::pdf::color_mode::ColorMode;
use crate::render::pdf::fonts::{FontSubsets, SubsetGlyph};
use crate::render::pdf::images::ImageEncoder;
use crate::render::pdf::resources::{Resource, ResourceMap, ResourceName};
use crate::render::pdf::stream::{ContentStream, get_max_integer_length};
use crate::render::pdf::usage::ResourceUsage;

/// The resolution of a rasterized node, unless it would exceed [`MAX_RASTER_PIXELS`].
const RASTER_DPI: f64 = 400.0;
const MIN_RASTER_DPI: f64 = 150.0;
const MAX_RASTER_PIXELS: f64 = 60e6;
const COORDINATE_PRECISION_MM: f64 = 0.002;
/// A longer list of nodes is divided into segments, which are written and compressed in parallel.
const MAX_SEGMENT_NODES: usize = 2048;
/// A run of at least this many solid shapes is written with integer coordinates.
const MIN_INTEGER_RUN_NODES: usize = 256;

/// The inputs that all streams of a document share.
pub(crate) struct EncodingContext<'a> {
    pub usage: &'a ResourceUsage,
    pub fonts: &'a FontSubsets,
    pub rasterizer: &'a Rasterizer,
    pub image_encoder: &'a ImageEncoder,
}

pub(crate) struct ContentWriter<'a> {
    context: &'a EncodingContext<'a>,
    pub stream: ContentStream,
    pub resources: ResourceMap,
    /// The largest printed size of a unit of the stream's coordinates.
    pub(super) mm_per_unit: f64,
    /// Maps the current coordinates to the stream's.
    pub(super) transform: Affine,
    pub(super) color_mode: ColorMode,
    /// The bounds of the current clip, in the stream's coordinates.
    clip_bounds: Option<Rect>,
}

impl<'a> ContentWriter<'a> {
    pub(crate) fn new(
        context: &'a EncodingContext<'a>,
        mm_per_unit: f64,
        color_mode: ColorMode,
    ) -> Self {
        Self {
            context,
            stream: ContentStream::default(),
            resources: ResourceMap::new(),
            mm_per_unit,
            transform: Affine::IDENTITY,
            color_mode,
            clip_bounds: None,
        }
    }

    /// The largest printed size of a unit of the current coordinates, in millimetres.
    pub(super) fn get_current_scale(&self) -> f64 {
        get_max_scale(self.transform) * self.mm_per_unit
    }

    /// The number of decimals that gives [`COORDINATE_PRECISION_MM`] in the current coordinates.
    pub(super) fn get_decimal_count(&self) -> u32 {
        libm::log10(self.get_current_scale() / COORDINATE_PRECISION_MM)
            .ceil()
            .clamp(0.0, 9.0) as u32
    }

    /// Writes `operator` with the name of `resource` as its operand.
    pub(super) fn use_resource(&mut self, resource: Resource, operator: &str) {
        let resource = resource.with_color_mode(self.color_mode);
        let name = resource.compute_name();
        self.resources.entry(name).or_insert(resource);
        self.stream.write_name(name).write_operator(operator);
    }

    /// Calls `write_content` with `transform` applied, and then restores the graphics state.
    pub(crate) fn with_transform(
        &mut self,
        transform: Affine,
        write_content: impl FnOnce(&mut Self),
    ) {
        let outer_transform = self.transform;
        let outer_clip_bounds = self.clip_bounds;
        self.stream.write_operator("q");
        if transform != Affine::IDENTITY {
            self.stream.write_transform(transform);
            self.transform *= transform;
        }
        write_content(self);
        self.stream.write_operator("Q");
        self.transform = outer_transform;
        self.clip_bounds = outer_clip_bounds;
    }

    /// Calls `write_content` with `alpha` applied. Outside these calls the alpha is always 255, so it need
    /// not be tracked.
    pub(super) fn with_alpha(&mut self, alpha: u8, write_content: impl FnOnce(&mut Self)) {
        if alpha == 255 {
            return write_content(self);
        }
        self.with_transform(Affine::IDENTITY, |writer| {
            writer.use_resource(
                Resource::GraphicsState {
                    alpha,
                    blend: BlendMode::Normal,
                },
                "gs",
            );
            write_content(writer);
        });
    }

    pub(crate) fn write_drawing(&mut self, drawing: &Drawing) {
        let nodes = remove_redundant_text(drawing.get_nodes());
        if nodes.len() <= MAX_SEGMENT_NODES {
            return self.write_nodes(nodes);
        }
        let write_segment = |nodes: &[Node]| {
            let mut writer = Self {
                stream: ContentStream::default(),
                resources: ResourceMap::new(),
                ..*self
            };
            writer.write_nodes(nodes);
            writer.stream.finish_segment();
            writer
        };
        let segment_length = nodes
            .len()
            .div_ceil(nodes.len().div_ceil(MAX_SEGMENT_NODES));
        let writers: Vec<_> = nodes
            .par_chunks(segment_length)
            .map(write_segment)
            .collect();
        for writer in writers {
            self.stream.append_stream(writer.stream);
            for (name, resource) in writer.resources {
                self.resources.entry(name).or_insert(resource);
            }
        }
    }

    /// Each node sets all of the graphics state that it needs, so any sequence can be written on its own.
    fn write_nodes(&mut self, nodes: &[Node]) {
        if nodes.len() < MIN_INTEGER_RUN_NODES {
            return self.write_each_node(nodes);
        }
        let decimal_count = self.get_decimal_count();
        let max_length = get_max_integer_length(decimal_count);
        let integer_range = Rect::ZERO.inflate(max_length, max_length);
        let is_solid_shape = |node: &Node| {
            matches!(node, Node::Shape(shape) if matches!(shape.paint, Paint::Color(_)))
                && node
                    .get_bounds()
                    .is_some_and(|bounds| integer_range.contains_rect(bounds))
        };
        for run in nodes.chunk_by(|left, right| is_solid_shape(left) && is_solid_shape(right)) {
            if run.len() < MIN_INTEGER_RUN_NODES {
                self.write_each_node(run);
            } else {
                self.stream.begin_integer_lengths(decimal_count);
                self.write_each_node(run);
                self.stream.end_integer_lengths();
            }
        }
    }

    fn write_each_node(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Shape(shape) => self.write_shape(node, shape),
                Node::Text(run, color) => self.write_text(run, *color),
                Node::Image(image) => self.write_image(image),
                Node::Group(group) => self.write_group(group),
                Node::Shared(drawing) => self.write_shared_drawing(drawing),
                Node::Effect(effect) => self.write_effect(node, effect),
            }
        }
    }

    /// `effect` is the content of `node`.
    fn write_effect(&mut self, node: &Node, effect: &Effect) {
        match &effect.kind {
            EffectKind::Decomposed(drawing) => self.write_drawing(drawing),
            EffectKind::Masked { content, mask } => self.write_masked_drawing(content, mask),
            EffectKind::Filtered(_) | EffectKind::Shadow(_) => self.write_rasterized_node(node),
        }
    }

    pub(super) fn write_masked_drawing(&mut self, drawing: &Arc<Drawing>, mask: &Mask) {
        let mm_per_unit = self.get_current_scale();
        let mask = mask.clone();
        self.with_transform(Affine::IDENTITY, |writer| {
            writer.use_resource(Resource::SoftMask { mask, mm_per_unit }, "gs");
            // Without a layer, the mask would apply to each object, and an image's own alpha would replace it.
            if is_opaque_image(drawing) {
                writer.write_drawing(drawing);
            } else {
                writer.write_layer(drawing.clone());
            }
        });
    }

    fn write_layer(&mut self, drawing: Arc<Drawing>) {
        let form = Resource::Form {
            drawing,
            mm_per_unit: self.get_current_scale(),
            is_layer: true,
        };
        self.use_resource(form, "Do");
    }

    /// A drawing that is used more than once becomes a form XObject. So does a large one, to keep the page small.
    fn write_shared_drawing(&mut self, drawing: &Arc<Drawing>) {
        let is_large = drawing.get_leaf_count() > MAX_SEGMENT_NODES;
        match self
            .context
            .usage
            .shared_drawings
            .get(&drawing.get_fingerprint())
        {
            Some(usage) if (usage.use_count > 1 || is_large) && drawing.get_bounds().is_some() => {
                let form = Resource::Form {
                    drawing: drawing.clone(),
                    mm_per_unit: usage.mm_per_unit,
                    is_layer: false,
                };
                self.use_resource(form, "Do");
            }
            _ => self.write_drawing(drawing),
        }
    }

    pub(super) fn write_group(&mut self, group: &Group) {
        let is_degenerate =
            group.transform.determinant().abs() < 1e-18 || !group.transform.is_finite();
        if group.get_local_bounds().is_none() || is_degenerate {
            return;
        }
        let is_additive = |node: &Node| matches!(node, Node::Group(child) if child.blend == BlendMode::PlusLighter);
        if group.content.get_nodes().iter().any(is_additive) {
            // PDF has no such blend mode, so the group that holds the backdrop is rasterized.
            return self.write_rasterized_node(&group.clone().into());
        }
        self.with_transform(group.transform, |writer| {
            if let Some((path, rule)) = &group.clip {
                writer.write_clip(path, *rule);
            }
            if !group.is_layer() {
                return writer.write_drawing(&group.content);
            }
            writer.use_resource(
                Resource::GraphicsState {
                    alpha: to_alpha(group.opacity),
                    blend: group.blend,
                },
                "gs",
            );
            writer.write_layer(Arc::new(group.content.clone()));
        });
    }

    pub(super) fn write_clip(&mut self, path: &Path, rule: FillRule) {
        let bounds = self.transform.transform_rect_bbox(to_rect(path.bounds()));
        self.clip_bounds = Some(
            self.clip_bounds
                .map_or(bounds, |outer| outer.intersect(bounds)),
        );
        let decimal_count = self.get_decimal_count();
        let operator = if rule == FillRule::EvenOdd {
            "W* n"
        } else {
            "W n"
        };
        self.stream
            .write_region(path, decimal_count)
            .write_operator(operator);
    }

    /// Whether the clip leaves nothing of `area`, as of the bleed on a side where two pieces share a cut.
    fn is_clipped_out(&self, area: Rect) -> bool {
        self.clip_bounds.is_some_and(|clip_bounds| {
            let visible_area = clip_bounds.intersect(self.transform.transform_rect_bbox(area));
            visible_area.size().min_side() * self.mm_per_unit < COORDINATE_PRECISION_MM
        })
    }

    fn write_image(&mut self, image: &Arc<RasterImage>) {
        if self.is_clipped_out(UNIT_SQUARE) {
            return;
        }
        let printed_size = self.context.usage.image_sizes.get(&image.fingerprint);
        let printed_size = printed_size.copied().unwrap_or((f64::MAX, f64::MAX));
        let downsampled_size = self
            .context
            .image_encoder
            .get_downsampled_size(image, printed_size);
        // Decoding applies the EXIF orientation. An undecoded JPEG needs it as a transform.
        let is_undecoded = downsampled_size.is_none()
            && image.jpeg_channel_count.is_some()
            && self.color_mode == ColorMode::Rgb;
        let transform = if is_undecoded {
            image.get_orientation_transform()
        } else {
            Affine::IDENTITY
        };
        self.use_image_resource(
            transform,
            Resource::Image {
                image: image.clone(),
                downsampled_size,
            },
        );
    }

    pub(super) fn write_rasterized_node(&mut self, node: &Node) {
        let Some(area) = node
            .get_bounds()
            .filter(|area| area.is_finite() && !area.is_zero_area())
        else {
            return;
        };
        let mut max_pixels_per_unit = (MAX_RASTER_PIXELS / area.area()).sqrt();
        if let Node::Effect(effect) = node
            && let EffectKind::Shadow(shadow) = &effect.kind
        {
            // A viewer may not interpolate, so even the softest shadow keeps pixels too small to see.
            let min_pixels_per_unit =
                Length::from_mm(self.get_current_scale()).to_inches() * MIN_RASTER_DPI;
            max_pixels_per_unit =
                max_pixels_per_unit.min(shadow.max_pixels_per_unit.max(min_pixels_per_unit));
        }
        let pixels_per_unit = (Length::from_mm(self.get_current_scale()).to_inches() * RASTER_DPI)
            .min(max_pixels_per_unit);
        let width = (area.width() * pixels_per_unit).ceil() as u32;
        let height = (area.height() * pixels_per_unit).ceil() as u32;
        let resource = Resource::RasterizedNode {
            node: node.clone(),
            area,
            size: (width, height),
        };
        self.use_image_resource(map_unit_square(area), resource);
    }

    /// Draws `image` in the unit square under `transform`.
    fn use_image_resource(&mut self, transform: Affine, image: Resource) {
        // A PDF image's first row is at y = 1.
        let flip = Affine::new([1.0, 0.0, 0.0, -1.0, 0.0, 1.0]);
        self.with_transform(transform * flip, |writer| writer.use_resource(image, "Do"));
    }

    /// Without a `color`, the text gets the invisible rendering mode.
    fn write_text(&mut self, run: &GlyphRun, color: Option<Color>) {
        let Some(subset) = self.context.fonts.get(&run.font.fingerprint) else {
            return;
        };
        let color = color.map(|color| self.color_mode.convert_color(color));
        let font_name = ResourceName::from_font_fingerprint(run.font.fingerprint);
        let decimal_count = self.get_decimal_count();
        self.resources.entry(font_name).or_insert(Resource::Font);
        self.with_alpha(
            color.map_or(255, |color| color.alpha()),
            |Self { stream, .. }| {
                match color {
                    Some(color) => stream.write_color(color, "rg BT"),
                    None => stream.write_operator("BT 3 Tr"),
                };
                stream
                    .write_name(font_name)
                    .write_number(run.size, decimal_count + 1)
                    .write_operator("Tf");
                for line in run.glyphs.chunk_by(|left, right| left.y == right.y) {
                    // The text matrix applies the slant, and flips y back to point up.
                    stream
                        .write_operator("1 0")
                        .write_number(run.slant, 3)
                        .write_operator("-1");
                    stream
                        .write_number(line[0].x, decimal_count)
                        .write_number(line[0].y, decimal_count)
                        .write_operator("Tm");
                    stream.bytes.extend_from_slice(b"[(");
                    // In thousandths of an em from the start of the line.
                    let mut position = 0.0;
                    for glyph in line {
                        let SubsetGlyph { code, advance } = subset.glyphs[usize::from(glyph.id)];
                        let adjustment =
                            ((glyph.x - line[0].x) / run.size * 1000.0 - position).round();
                        if adjustment.abs() > 2.0 {
                            stream.bytes.push(b')');
                            stream.write_number(-adjustment, 0);
                            stream.bytes.push(b'(');
                            position += adjustment;
                        }
                        stream.write_glyph_code(code);
                        position += advance;
                    }
                    stream.write_operator(")]TJ");
                }
                stream.write_operator(if color.is_some() { "ET" } else { "0 Tr ET" });
            },
        );
    }
}

/// Whether `drawing` consists of one image, without any transparency.
fn is_opaque_image(drawing: &Drawing) -> bool {
    let is_covered = |bounds: Rect| {
        let interior = bounds.inset(-bounds.size().min_side() / 100.0);
        covers_area(drawing.get_nodes(), Affine::IDENTITY, interior)
    };
    drawing.get_leaf_count() == 1
        && drawing.has_images()
        && !has_translucency(drawing)
        && drawing.get_bounds().is_some_and(is_covered)
}

/// An effect is followed by invisible copies of its text, which a decomposed effect does not need.
fn remove_redundant_text(nodes: &[Node]) -> &[Node] {
    let is_text_copy = |node: &Node| matches!(node, Node::Group(group) if matches!(group.content.get_nodes(), [Node::Text(_, None)]));
    match nodes {
        [Node::Effect(effect), other_nodes @ ..]
            if matches!(effect.kind, EffectKind::Decomposed(_))
                && other_nodes.iter().all(is_text_copy) =>
        {
            &nodes[..1]
        }
        _ => nodes,
    }
}

pub(super) fn to_alpha(opacity: f32) -> u8 {
    (opacity * 255.0).round() as u8
}
