//! Writes a face as a self-contained SVG that looks the same in any program: text is converted to outlines,
//! filters are rasterized, and images are embedded.

use std::collections::HashMap;
use std::fmt::Write;

use base64::Engine;
use kurbo::{Affine, Rect, Shape as _};
use tiny_skia::{LineCap, LineJoin, PathSegment};

use super::renderer::{Renderer, clip_to_outline, clip_with_background};
use crate::diagnostics::Result;
use crate::drawing::raster::{Background, Rasterizer};
use crate::drawing::{
    BlendMode, Color, Drawing, EffectKind, FillRule, Gradient, Group, Mask, MaskKind, Node, Paint,
    Path, Pattern, RasterImage, Shape, SpreadMethod, StrokeStyle, Style, crop_effects,
    get_max_scale, get_scale_factors,
};
use crate::face::Face;
use crate::geometry::Length;

/// The resolution of a rasterized effect, unless it would exceed [`MAX_EFFECT_PIXELS`].
const EFFECT_DPI: f64 = 300.0;
const MAX_EFFECT_PIXELS: f64 = 25e6;

impl Renderer {
    /// Writes `face` at its trim size or, with `bleed`, on a white rectangle that includes the bleed.
    pub(crate) fn render_svg(&self, face: &Face, bleed: Option<Length>) -> Result<String> {
        let margin = bleed.unwrap_or_default().to_mm();
        let area = face.outline.size.to_rect().inflate(margin, margin);
        let drawing = match bleed {
            None if !face.outline.is_rect() => clip_to_outline(face),
            None => clip_with_background(&face.drawing, &area.to_path(1.0)),
            Some(bleed) => clip_with_background(&*self.add_bleed(face, bleed)?, &area.to_path(1.0)),
        };
        let drawing = crop_effects(&drawing, area).unwrap_or(drawing);
        let mut writer = SvgWriter {
            rasterizer: &self.rasterizer,
            definitions: String::new(),
            ids: HashMap::new(),
        };
        let body = writer.format_drawing(&drawing, Affine::IDENTITY)?;
        let [x, y, width, height] =
            [area.x0, area.y0, area.width(), area.height()].map(|mm| mm as f32);
        Ok(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
             width=\"{width}mm\" height=\"{height}mm\" viewBox=\"{x} {y} {width} {height}\">\n\
             <defs>\n{}</defs>\n{body}</svg>\n",
            writer.definitions
        ))
    }
}

struct SvgWriter<'a> {
    rasterizer: &'a Rasterizer,
    definitions: String,
    /// The number of each definition, by its tag and a hash of its content.
    ids: HashMap<(&'static str, u64), usize>,
}

/// In each method, `to_face` maps to the face's millimetres. Only the resolution of effects depends on it.
impl SvgWriter<'_> {
    fn format_drawing(&mut self, drawing: &Drawing, to_face: Affine) -> Result<String> {
        drawing
            .get_nodes()
            .iter()
            .map(|node| self.format_node(node, to_face))
            .collect()
    }

    fn format_node(&mut self, node: &Node, to_face: Affine) -> Result<String> {
        match node {
            Node::Shape(shape) => self.format_shape(shape, to_face),
            Node::Text(run, Some(color)) => {
                Ok(run.build_outline().map_or_else(String::new, |outline| {
                    let fill = format_color("fill", "fill-opacity", *color);
                    format!("<path{fill} d=\"{}\"/>\n", format_path_data(&outline))
                }))
            }
            Node::Text(_, None) => Ok(String::new()),
            Node::Image(image) => self.format_image(image),
            Node::Group(group) => self.format_group(group, to_face),
            Node::Shared(drawing) => {
                // The scale is part of the key, because it sets the resolution of any effect inside.
                let key = drawing.get_fingerprint()
                    ^ u64::from((get_max_scale(to_face) as f32).to_bits());
                let format_body = |writer: &mut Self| {
                    Ok(format!(">\n{}", writer.format_drawing(drawing, to_face)?))
                };
                Ok(format!(
                    "<use xlink:href=\"#{}\"/>\n",
                    self.add_definition("g", key, format_body)?
                ))
            }
            Node::Effect(effect) => match &effect.kind {
                EffectKind::Decomposed(drawing) => self.format_drawing(drawing, to_face),
                EffectKind::Masked { content, mask } => {
                    let url = self.format_mask(mask, to_face)?;
                    let content = self.format_drawing(content, to_face)?;
                    Ok(format!("<g mask=\"{url}\">\n{content}</g>\n"))
                }
                EffectKind::Filtered(_) | EffectKind::Shadow(_) => {
                    self.format_effect(node, to_face)
                }
            },
        }
    }

    /// Returns the id of the definition for `tag` and `key`, and adds it if it is new. `format_body` returns the
    /// markup between the `id` attribute and the end tag.
    fn add_definition(
        &mut self,
        tag: &'static str,
        key: u64,
        format_body: impl FnOnce(&mut Self) -> Result<String>,
    ) -> Result<String> {
        if let Some(number) = self.ids.get(&(tag, key)) {
            return Ok(format!("{tag}{number}"));
        }
        let body = format_body(self)?;
        let number = self.ids.len() + 1;
        self.ids.insert((tag, key), number);
        self.definitions += &format!("<{tag} id=\"{tag}{number}\"{body}</{tag}>\n");
        Ok(format!("{tag}{number}"))
    }

    /// Adds a definition with `body`, unless an equal one exists, and returns a `url()` reference to it.
    fn define_url(&mut self, tag: &'static str, body: String) -> Result<String> {
        let id = self.add_definition(tag, xxhash_rust::xxh3::xxh3_64(body.as_bytes()), |_| {
            Ok(body)
        })?;
        Ok(format!("url(#{id})"))
    }

    fn format_group(&mut self, group: &Group, to_face: Affine) -> Result<String> {
        if group.get_local_bounds().is_none() || !group.transform.is_finite() {
            return Ok(String::new());
        }
        let mut attributes = format_transform("transform", group.transform);
        if let Some((path, rule)) = &group.clip {
            let clip = format!(
                "><path{} d=\"{}\"/>",
                format_fill_rule("clip-rule", *rule),
                format_path_data(path)
            );
            attributes += &format!(" clip-path=\"{}\"", self.define_url("clipPath", clip)?);
        }
        if group.opacity < 1.0 {
            attributes += &format!(" opacity=\"{}\"", group.opacity);
        }
        if group.blend != BlendMode::Normal {
            attributes += &format!(" style=\"mix-blend-mode:{}\"", group.blend);
        } else if group.is_isolated && group.is_layer() {
            attributes += " style=\"isolation:isolate\"";
        }
        let content = self.format_drawing(&group.content, to_face * group.transform)?;
        Ok(if attributes.is_empty() {
            content
        } else {
            format!("<g{attributes}>\n{content}</g>\n")
        })
    }

    fn format_shape(&mut self, shape: &Shape, to_face: Affine) -> Result<String> {
        let (name, opacity_name, style) = match &shape.style {
            Style::Fill(rule) => ("fill", "fill-opacity", format_fill_rule("fill-rule", *rule)),
            Style::Stroke(style) => ("stroke", "stroke-opacity", format_stroke_style(style)),
        };
        let paint = match &shape.paint {
            Paint::Color(color) => format_color(name, opacity_name, *color),
            Paint::Gradient(gradient) => format!(" {name}=\"{}\"", self.format_gradient(gradient)?),
            Paint::Pattern(pattern) => {
                format!(
                    " {name}=\"{}\" {opacity_name}=\"{}\"",
                    self.format_pattern(pattern, to_face)?,
                    pattern.opacity
                )
            }
        };
        let shape_rendering = if shape.is_antialiased {
            ""
        } else {
            " shape-rendering=\"crispEdges\""
        };
        Ok(format!(
            "<path{paint}{style}{shape_rendering} d=\"{}\"/>\n",
            format_path_data(&shape.path)
        ))
    }

    fn format_gradient(&mut self, gradient: &Gradient) -> Result<String> {
        let [x1, y1, x2, y2] = [
            gradient.start.x,
            gradient.start.y,
            gradient.end.x,
            gradient.end.y,
        ]
        .map(|value| value as f32);
        let (tag, geometry) = match gradient.radii {
            None => (
                "linearGradient",
                format!(r#"x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}""#),
            ),
            Some((start_radius, end_radius)) => (
                "radialGradient",
                format!(
                    r#"fx="{x1}" fy="{y1}" fr="{start_radius}" cx="{x2}" cy="{y2}" r="{end_radius}""#
                ),
            ),
        };
        let spread = match gradient.spread {
            SpreadMethod::Pad => "pad",
            SpreadMethod::Reflect => "reflect",
            SpreadMethod::Repeat => "repeat",
        };
        let format_stop = |(offset, color): &(f32, Color)| {
            format!(
                "<stop offset=\"{offset}\"{}/>",
                format_color("stop-color", "stop-opacity", *color)
            )
        };
        let stops: String = gradient.stops.iter().map(format_stop).collect();
        let transform = format_transform("gradientTransform", gradient.transform);
        self.define_url(
            tag,
            format!(
                r#" gradientUnits="userSpaceOnUse" {geometry} spreadMethod="{spread}"{transform}>{stops}"#
            ),
        )
    }

    fn format_pattern(&mut self, pattern: &Pattern, to_face: Affine) -> Result<String> {
        let tile = self.format_drawing(&pattern.tile, to_face * pattern.transform)?;
        let width = pattern.cell.width as f32;
        let height = pattern.cell.height as f32;
        let transform = format_transform("patternTransform", pattern.transform);
        self.define_url(
            "pattern",
            format!(r#" patternUnits="userSpaceOnUse" width="{width}" height="{height}"{transform}>{tile}"#),
        )
    }

    fn format_mask(&mut self, mask: &Mask, to_face: Affine) -> Result<String> {
        let content = self.format_drawing(&mask.drawing, to_face)?;
        let area = mask.drawing.get_bounds().unwrap_or_default();
        let [x, y, width, height] =
            [area.x0, area.y0, area.width(), area.height()].map(|side| side as f32);
        let style = match mask.kind {
            MaskKind::Luminance => "",
            MaskKind::Alpha => r#" style="mask-type:alpha""#,
        };
        self.define_url(
            "mask",
            format!(r#" maskUnits="userSpaceOnUse" x="{x}" y="{y}" width="{width}" height="{height}"{style}>{content}"#),
        )
    }

    fn format_image(&mut self, image: &RasterImage) -> Result<String> {
        let id = self.add_definition("image", image.fingerprint, |_| {
            image.validate_pixels()?;
            let (format, bytes) = image.to_portable_file()?;
            let data = base64::engine::general_purpose::STANDARD.encode(bytes);
            let width = image.width;
            let height = image.height;
            let mime_type = format.to_mime_type();
            Ok(format!(
                r#" width="{width}" height="{height}" xlink:href="data:{mime_type};base64,{data}">"#
            ))
        })?;
        let to_unit_square =
            Affine::scale_non_uniform(1.0 / f64::from(image.width), 1.0 / f64::from(image.height));
        Ok(format!(
            "<use xlink:href=\"#{id}\"{}/>\n",
            format_transform("transform", to_unit_square)
        ))
    }

    fn format_effect(&mut self, node: &Node, to_face: Affine) -> Result<String> {
        let area = node.get_bounds().unwrap_or(Rect::ZERO);
        let (scale_x, scale_y) = get_scale_factors(to_face);
        let width = Length::from_mm(area.width() * scale_x);
        let height = Length::from_mm(area.height() * scale_y);
        let dpi =
            EFFECT_DPI.min((MAX_EFFECT_PIXELS / width.to_inches() / height.to_inches()).sqrt());
        let drawing = Drawing::new(vec![node.clone()]);
        let pixmap = self.rasterizer.rasterize_area(
            &drawing,
            area,
            width.to_pixels(dpi),
            height.to_pixels(dpi),
            Background::Transparent,
        )?;
        self.format_node(&Node::from_pixmap(&pixmap, area)?, to_face)
    }
}

/// Every digit is kept, because a path's unit may have any printed size.
fn format_path_data(path: &Path) -> String {
    let mut data = String::new();
    for segment in path.segments() {
        // Writing to a string cannot fail.
        let _ = match segment {
            PathSegment::MoveTo(end) => write!(data, "M{} {}", end.x, end.y),
            PathSegment::LineTo(end) => write!(data, "L{} {}", end.x, end.y),
            PathSegment::QuadTo(control, end) => {
                write!(data, "Q{} {} {} {}", control.x, control.y, end.x, end.y)
            }
            PathSegment::CubicTo(first, second, end) => {
                write!(
                    data,
                    "C{} {} {} {} {} {}",
                    first.x, first.y, second.x, second.y, end.x, end.y
                )
            }
            PathSegment::Close => write!(data, "Z"),
        };
    }
    data
}

fn format_transform(name: &str, transform: Affine) -> String {
    let [a, b, c, d, e, f] = transform.as_coeffs().map(|value| value as f32);
    if transform == Affine::IDENTITY {
        String::new()
    } else {
        format!(" {name}=\"matrix({a} {b} {c} {d} {e} {f})\"")
    }
}

fn format_color(name: &str, opacity_name: &str, color: Color) -> String {
    let attributes = format!(
        " {name}=\"#{:02x}{:02x}{:02x}\"",
        color.red(),
        color.green(),
        color.blue()
    );
    if color.is_opaque() {
        attributes
    } else {
        format!(
            "{attributes} {opacity_name}=\"{:.3}\"",
            f32::from(color.alpha()) / 255.0
        )
    }
}

fn format_fill_rule(name: &str, rule: FillRule) -> String {
    if rule == FillRule::EvenOdd {
        format!(" {name}=\"evenodd\"")
    } else {
        String::new()
    }
}

fn format_stroke_style(
    StrokeStyle {
        stroke,
        dashes,
        dash_offset,
    }: &StrokeStyle,
) -> String {
    let cap = match stroke.line_cap {
        LineCap::Butt => "butt",
        LineCap::Round => "round",
        LineCap::Square => "square",
    };
    let join = match stroke.line_join {
        LineJoin::Miter => "miter",
        LineJoin::MiterClip => "miter-clip",
        LineJoin::Round => "round",
        LineJoin::Bevel => "bevel",
    };
    let attributes = format!(
        r#" fill="none" stroke-width="{}" stroke-linecap="{cap}" stroke-linejoin="{join}" stroke-miterlimit="{}""#,
        stroke.width, stroke.miter_limit
    );
    let dashes = dashes
        .iter()
        .map(f32::to_string)
        .collect::<Vec<_>>()
        .join(" ");
    if dashes.is_empty() {
        attributes
    } else {
        format!(r#"{attributes} stroke-dasharray="{dashes}" stroke-dashoffset="{dash_offset}""#)
    }
}
