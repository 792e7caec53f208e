//! Writes shapes: solid fills and strokes, and gradients.

use std::sync::Arc;

use kurbo::{Affine, Shape as _};
use tiny_skia::{LineCap, LineJoin};

use super::writer::ContentWriter;
use crate::drawing::{
    Color, Drawing, FillRule, Gradient, Mask, MaskKind, Node, Paint, Path, Shape, StrokeStyle,
    Style, to_rect,
};
use crate::geometry::{to_kurbo, to_skia};
use crate::render::pdf::resources::Resource;
use crate::render::pdf::shading::{GradientPart, split_gradient};

const MASK_MARGIN_MM: f64 = 0.5;

impl ContentWriter<'_> {
    pub(super) fn write_fill(&mut self, path: &Path, rule: FillRule) {
        let decimal_count = self.get_decimal_count();
        let operator = if rule == FillRule::EvenOdd { "f*" } else { "f" };
        self.stream
            .write_region(path, decimal_count)
            .write_operator(operator);
    }

    fn write_stroke_style(
        &mut self,
        StrokeStyle {
            stroke,
            dashes,
            dash_offset,
        }: &StrokeStyle,
        decimal_count: u32,
    ) {
        let stream = &mut self.stream;
        stream
            .write_length(stroke.width, decimal_count)
            .write_operator("w");
        // tiny-skia's caps are in PDF's order: butt, round, square.
        stream
            .write_number(stroke.line_cap as u8, 0)
            .write_operator("J");
        stream.write_operator(match stroke.line_join {
            LineJoin::Miter | LineJoin::MiterClip => "0 j",
            LineJoin::Round => "1 j",
            LineJoin::Bevel => "2 j",
        });
        stream
            .write_number(stroke.miter_limit, 2)
            .write_operator("M [");
        for dash in dashes {
            stream.write_length(*dash, decimal_count);
        }
        // Unlike SVG, PDF 1.7 does not define a negative dash phase.
        let period: f32 = dashes.iter().sum();
        let phase = if period > 0.0 {
            dash_offset.rem_euclid(period)
        } else {
            0.0
        };
        stream
            .write_operator("]")
            .write_length(phase, decimal_count)
            .write_operator("d");
    }

    /// `shape` is the content of `node`.
    pub(super) fn write_shape(&mut self, node: &Node, shape: &Shape) {
        match (&shape.paint, &shape.style) {
            (Paint::Color(color), Style::Fill(rule)) => self.with_alpha(color.alpha(), |writer| {
                writer
                    .stream
                    .write_color(writer.color_mode.convert_color(*color), "rg");
                writer.write_fill(&shape.path, *rule);
            }),
            // PDF paints no square cap on a subpath of zero length, nor Poppler on such a dash. SVG does.
            (Paint::Color(_), Style::Stroke(style))
                if style.stroke.line_cap == LineCap::Square
                    && (has_zero_length_subpath(&shape.path) || style.dashes.contains(&0.0)) =>
            {
                if let Some((region, rule)) = self.get_painted_region(shape) {
                    let outline = Shape::new(region, shape.paint.clone(), Style::Fill(rule));
                    self.write_shape(node, &outline);
                }
            }
            (Paint::Color(color), Style::Stroke(style)) => {
                self.with_alpha(color.alpha(), |writer| {
                    let decimal_count = writer.get_decimal_count();
                    writer.write_stroke_style(style, decimal_count);
                    writer
                        .stream
                        .write_color(writer.color_mode.convert_color(*color), "RG")
                        .write_path(&shape.path, decimal_count)
                        .write_operator("S");
                })
            }
            (Paint::Gradient(gradient), _) => self.write_gradient(node, shape, gradient),
            (Paint::Pattern(pattern), _) => self.write_pattern(shape, pattern),
        }
    }

    /// The region that `shape` paints, with a stroke converted to its outline.
    pub(super) fn get_painted_region(&self, shape: &Shape) -> Option<(Path, FillRule)> {
        match &shape.style {
            Style::Fill(rule) => Some((shape.path.clone(), *rule)),
            Style::Stroke(style) => {
                let resolution_scale = (self.get_current_scale() * 50.0) as f32;
                let dashed = style
                    .to_skia_dash()
                    .and_then(|dash| shape.path.dash(&dash, resolution_scale));
                let outline = dashed
                    .as_ref()
                    .unwrap_or(&shape.path)
                    .stroke(&style.stroke, resolution_scale)?;
                Some((outline, FillRule::Winding))
            }
        }
    }

    fn write_gradient(&mut self, node: &Node, shape: &Shape, gradient: &Gradient) {
        let Some((region, rule)) = self.get_painted_region(shape) else {
            return;
        };
        let Some(parts) = split_gradient(gradient, to_rect(region.bounds())) else {
            return self.write_rasterized_node(node);
        };
        // A PDF shading has no alpha of its own. A constant alpha would add up where shadings overlap.
        let alpha = gradient
            .stops
            .first()
            .map_or(255, |(_, color)| color.alpha());
        let is_uniform = gradient
            .stops
            .iter()
            .all(|(_, color)| color.alpha() == alpha);
        if !is_uniform || alpha < 255 && parts.len() > 1 {
            return self.write_fading_gradient(shape, gradient, &region);
        }
        self.with_transform(Affine::IDENTITY, |writer| {
            writer.write_clip(&region, rule);
            writer.stream.write_transform(gradient.transform);
            writer.with_alpha(alpha, |writer| {
                for part in parts {
                    writer.write_gradient_part(part);
                }
            });
        });
    }

    fn write_gradient_part(&mut self, part: GradientPart) {
        let shading = Resource::Shading(part.shading);
        let Some((strip, transform)) = part.strip else {
            return self.use_resource(shading, "sh");
        };
        let Some(strip) = to_skia(&strip.to_path(1.0)) else {
            return;
        };
        self.with_transform(transform, |writer| {
            writer.write_clip(&strip, FillRule::Winding);
            writer.use_resource(shading, "sh");
        });
    }

    /// Writes the colours of `gradient` under a mask, which is a grey gradient of its alphas.
    fn write_fading_gradient(&mut self, shape: &Shape, gradient: &Gradient, region: &Path) {
        let create_paint = |convert_color: fn(Color) -> Color| {
            Paint::Gradient(Arc::new(gradient.map_colors(convert_color)))
        };
        let opaque_shape = Shape {
            paint: create_paint(|color| {
                Color::from_rgba(color.red(), color.green(), color.blue(), 255)
            }),
            ..shape.clone()
        };
        // With a margin, the mask does not darken or fade the shape's antialiased edge.
        let margin = MASK_MARGIN_MM / self.get_current_scale();
        let mask_area = to_rect(region.bounds()).inflate(margin, margin);
        let Some(mask_path) = to_skia(&mask_area.to_path(1.0)) else {
            return;
        };
        let alphas = Shape::new(
            mask_path,
            create_paint(|color| {
                Color::from_rgba(color.alpha(), color.alpha(), color.alpha(), 255)
            }),
            Style::Fill(FillRule::Winding),
        );
        let mask = Mask::new(alphas.into(), MaskKind::Luminance);
        self.write_masked_drawing(&Arc::new(Drawing::new(vec![opaque_shape.into()])), &mask);
    }
}

/// Whether `path` has a subpath of zero length, on which a stroke paints only its caps.
fn has_zero_length_subpath(path: &Path) -> bool {
    let outline = to_kurbo(path);
    outline.subpaths().any(|subpath| {
        let start = subpath.first().and_then(kurbo::PathEl::end_point);
        let mut ends = subpath.iter().filter_map(kurbo::PathEl::end_point);
        ends.all(|end| Some(end) == start) && subpath.bounding_box().size().max_side() == 0.0
    })
}
