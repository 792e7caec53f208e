//! Serializes a face layout as SVG in which texts, images and fragments are placeholders.
//!
//! Content that resvg may draw, or that usvg copies without its id, is written with its real outlines.

use std::fmt::Write;
use std::sync::Arc;

use kurbo::{Rect, Shape, Size};

use super::color_glyphs::ColorGlyphCache;
use super::markers::{Marker, PAGE_CLIP_ID, UNIT_PATH};
use crate::diagnostics::SourceSpan;
use crate::drawing::{GlyphRun, Node};
use crate::face::image::ImageAsset;
use crate::face::instance::{ImageElement, TextProperties};
use crate::face::layout::{FaceLayout, LayoutNode, TextLayout};
use crate::face::svg::SVG_NAMESPACE;
use crate::geometry::to_kurbo;
use crate::strings::escape_xml;
use crate::text::TextItem;

/// SVG, and the content that its markers index.
#[derive(Default)]
pub(crate) struct PlaceholderSvg {
    pub markup: String,
    pub texts: Vec<TextPlaceholder>,
    /// The `href` of an image element is an index into this list.
    pub images: Vec<ImagePlaceholder>,
    pub fragments: Vec<Node>,
}

/// Consecutive items of a text that have the same paint.
pub(crate) struct TextPlaceholder {
    /// Each with the space that it occupies on its line.
    pub items: Vec<(InlineContent, Rect)>,
    pub span: SourceSpan,
    pub field_names: Option<Arc<str>>,
    pub has_overflow: bool,
}

pub(crate) enum InlineContent {
    Glyphs(Arc<GlyphRun>),
    Icon(Arc<ImageAsset>),
}

pub(crate) struct ImagePlaceholder {
    pub image: Arc<ImageAsset>,
    /// usvg gets the real image, and not a stub.
    pub is_for_resvg: bool,
}

struct Writer<'a> {
    layout: &'a FaceLayout<'a>,
    color_glyphs: &'a ColorGlyphCache,
    svg: PlaceholderSvg,
}

/// The items of one text, sorted by how they are written.
#[derive(Default)]
struct TextBatches<'a> {
    /// Each with the paint of its spans.
    batches: Vec<(&'a str, Vec<(InlineContent, Rect)>)>,
    /// The rules and backgrounds of blocks, which are drawn under the glyphs.
    underlay_markup: String,
    /// Decorations and real icons, which are drawn over the glyphs.
    overlay_markup: String,
}

pub(crate) fn write_placeholder_svg(
    layout: &FaceLayout,
    color_glyphs: &ColorGlyphCache,
) -> PlaceholderSvg {
    let mut writer = Writer {
        layout,
        color_glyphs,
        svg: PlaceholderSvg::default(),
    };
    if let Some(Size { width, height }) = layout.properties.clip_size {
        let color = escape_xml(layout.properties.current_color);
        let size = format!(r#"width="{width}" height="{height}""#);
        writer.svg.markup = format!(
            r#"<svg xmlns="{SVG_NAMESPACE}" {size} color="{color}"><clipPath id="{PAGE_CLIP_ID}"><rect {size}/></clipPath><svg clip-path="url(#{PAGE_CLIP_ID})">"#
        );
    }
    for node in &layout.nodes {
        match node {
            LayoutNode::Markup(markup) => writer.svg.markup.push_str(markup),
            LayoutNode::Fragment(fragment) => writer.write_fragment(fragment),
            LayoutNode::Image {
                element,
                resized_bounds,
            } => writer.write_image(element, *resized_bounds),
            LayoutNode::Text(text) => writer.write_text(text),
        }
    }
    writer
        .svg
        .markup
        .extend(layout.properties.clip_size.map(|_| "</svg></svg>"));
    writer.svg
}

impl Writer<'_> {
    fn write_attribute(&mut self, name: &str, value: Option<&str>) {
        if let Some(value) = value {
            self.svg
                .markup
                .extend([" ", name, "=\"", &escape_xml(value), "\""]);
        }
    }

    fn write_fragment(&mut self, fragment: &Node) {
        let id = Marker::Fragment(self.svg.fragments.len());
        let _ = write!(self.svg.markup, r#"<path id="{id}" d="{UNIT_PATH}"/>"#);
        self.svg.fragments.push(fragment.clone());
    }

    /// Returns the `href` that refers to `image`.
    fn register_image(&mut self, image: Arc<ImageAsset>, is_for_resvg: bool) -> usize {
        self.svg.images.push(ImagePlaceholder {
            image,
            is_for_resvg,
        });
        self.svg.images.len() - 1
    }

    fn write_image(&mut self, element: &ImageElement, resized_bounds: Option<Rect>) {
        // The outer page would mistake a stub's marker for one of its own. Only a missing image has a stub here.
        if self.layout.properties.is_for_resvg && element.image.resvg_image.is_none() {
            return;
        }
        let href = self.register_image(element.image.clone(), element.image.resvg_image.is_some());
        let bounds = resized_bounds.unwrap_or(element.bounds);
        let has_new_bounds = resized_bounds.is_some() || element.crop.is_some();
        let name = if element.crop.is_some() {
            "g"
        } else {
            element.name
        };
        let _ = write!(self.svg.markup, "<{name}");
        for (name, value) in &element.attributes {
            if !has_new_bounds || !matches!(*name, "x" | "y" | "width" | "height") {
                self.write_attribute(name, Some(value));
            }
        }
        let _ = match element.crop {
            // A nested viewport clips the image to its box.
            Some(crop) => write!(
                self.svg.markup,
                r#"><svg {}><image href="{href}" preserveAspectRatio="none" {}/></svg></g>"#,
                format_bounds(bounds),
                format_bounds(crop.place_image(element.image.size, bounds.with_origin((0.0, 0.0))))
            ),
            None if has_new_bounds => {
                write!(
                    self.svg.markup,
                    r#" href="{href}" {}/>"#,
                    format_bounds(bounds)
                )
            }
            None => write!(self.svg.markup, r#" href="{href}"/>"#),
        };
    }

    fn write_text(&mut self, text: &TextLayout) {
        let properties = text.properties;
        // A clip path cannot hold a group.
        if !properties.is_in_clip_path {
            self.svg.markup.push_str("<g");
            self.write_attribute("id", properties.id);
            self.write_attribute("transform", properties.transform);
            self.write_attribute("style", Some(&properties.paint));
            self.svg.markup.push('>');
        }
        let grouped = self.group_items(text);
        self.svg.markup += &grouped.underlay_markup;
        for (paint, items) in grouped.batches {
            self.write_batch(text, paint, items);
        }
        self.svg.markup += &grouped.overlay_markup;
        if let Some(bounds) = text.overflow_mark {
            let outline = bounds.to_path(1.0).to_svg();
            let width = bounds.width() / 100.0;
            let _ = write!(
                self.svg.markup,
                r#"<path d="{outline}" style="fill:none;stroke:red;stroke-width:{width}"/>"#
            );
        }
        if !properties.is_in_clip_path {
            self.svg.markup.push_str("</g>");
        }
    }

    fn group_items<'t>(&mut self, text: &'t TextLayout) -> TextBatches<'t> {
        let mut grouped = TextBatches::default();
        for item in &text.items {
            match item {
                TextItem::Decoration {
                    style_index,
                    bounds,
                } => grouped.overlay_markup += &self.format_rect(text, *style_index, *bounds),
                TextItem::Fill {
                    style_index,
                    bounds,
                } => grouped.underlay_markup += &self.format_rect(text, *style_index, *bounds),
                TextItem::Icon { id, bounds } => self.add_icon(
                    &mut grouped,
                    text,
                    text.properties.icons[*id].clone(),
                    *bounds,
                ),
                TextItem::ColorGlyphs {
                    run, current_color, ..
                } => {
                    for (image, bounds) in self.color_glyphs.convert_run(run, current_color) {
                        self.add_icon(&mut grouped, text, image, bounds);
                    }
                }
                TextItem::Glyphs {
                    run,
                    style_index,
                    bounds,
                } => {
                    let paint = text.span_paints[*style_index];
                    let item = (InlineContent::Glyphs(run.clone()), *bounds);
                    match grouped.batches.last_mut() {
                        Some((batch_paint, items)) if *batch_paint == paint => items.push(item),
                        _ => grouped.batches.push((paint, vec![item])),
                    }
                }
            }
        }
        grouped
    }

    fn add_icon(
        &mut self,
        grouped: &mut TextBatches,
        text: &TextLayout,
        image: Arc<ImageAsset>,
        bounds: Rect,
    ) {
        if needs_outlines(text.properties) {
            let href = self.register_image(image, text.properties.is_under_effect);
            let _ = write!(
                grouped.overlay_markup,
                r#"<image href="{href}" {}/>"#,
                format_bounds(bounds)
            );
            return;
        }
        // An icon takes the paint of the glyphs before it.
        let item = (InlineContent::Icon(image), bounds);
        match grouped.batches.last_mut() {
            Some((_, items)) => items.push(item),
            None => grouped.batches.push(("", vec![item])),
        }
    }

    /// A path that fills `bounds` with the paint of the style at `style_index`.
    fn format_rect(&self, text: &TextLayout, style_index: usize, bounds: Rect) -> String {
        let start = self.format_path_start(text.properties, text.span_paints[style_index]);
        format!(r#"{start} d="{}"/>"#, bounds.to_path(1.0).to_svg())
    }

    fn format_path_start(&self, properties: &TextProperties, span_paint: &str) -> String {
        // A text in a clip path has no group to carry its transform.
        let transform: String = [
            ("transform", properties.transform),
            ("transform-origin", properties.transform_origin),
        ]
        .into_iter()
        .filter(|_| properties.is_in_clip_path)
        .filter_map(|(name, value)| Some(format!(r#" {name}="{}""#, escape_xml(value?))))
        .collect();
        // A style sheet's rules for paths must not apply to a text.
        let reset = if self.layout.properties.has_style_rules {
            "fill:inherit;stroke:inherit;stroke-width:inherit;"
        } else {
            ""
        };
        format!(
            r#"<path{transform} style="fill-rule:nonzero;{reset}{}""#,
            escape_xml(span_paint)
        )
    }

    fn write_batch(
        &mut self,
        text: &TextLayout,
        span_paint: &str,
        items: Vec<(InlineContent, Rect)>,
    ) {
        let properties = text.properties;
        let path_data = if needs_outlines(properties) {
            let outlines = items.iter().filter_map(|(content, _)| match content {
                InlineContent::Glyphs(run) => run.build_outline(),
                InlineContent::Icon(_) => None,
            });
            outlines
                .map(|outline| to_kurbo(&outline).to_svg())
                .collect()
        } else if self.layout.properties.has_paint_servers {
            let bounds = items
                .iter()
                .map(|(_, bounds)| *bounds)
                .reduce(|union, bounds| union.union(bounds))
                .unwrap_or_default();
            let [left, top, right, bottom] =
                [bounds.x0, bounds.y0, bounds.x1, bounds.y1].map(|side| side as f32);
            format!("M{left} {top}H{right}V{bottom}H{left}Z")
        } else {
            // With constant geometry, most pieces have the same markup and share one parsed tree.
            UNIT_PATH.to_owned()
        };
        let start = self.format_path_start(properties, span_paint);
        let _ = write!(self.svg.markup, r#"{start} d="{path_data}""#);
        if !self.layout.properties.is_for_resvg {
            let _ = write!(
                self.svg.markup,
                r#" id="{}""#,
                Marker::Content(self.svg.texts.len())
            );
            let field_names = properties.field_names.map(Arc::from);
            self.svg.texts.push(TextPlaceholder {
                items,
                span: properties.span.clone(),
                field_names,
                has_overflow: text.has_overflow,
            });
        }
        self.svg.markup.push_str("/>");
    }
}

fn format_bounds(bounds: Rect) -> String {
    format!(
        r#"x="{}" y="{}" width="{}" height="{}""#,
        bounds.x0,
        bounds.y0,
        bounds.width(),
        bounds.height()
    )
}

/// resvg knows no placeholders, and usvg drops the id of an element that it copies for a reference.
fn needs_outlines(properties: &TextProperties) -> bool {
    properties.is_under_effect || properties.is_referenced
}
