//! Fills and strokes shapes with tiny-skia shaders.

use kurbo::{Affine, Rect};
use tiny_skia::{
    FilterQuality, GradientStop, LinearGradient, Pixmap, RadialGradient, Shader, SpreadMode,
};

use crate::diagnostics::Result;
use crate::drawing::pixmap::map_to_pixmap;
use crate::drawing::{
    Color, Drawing, Gradient, Paint, Shape, SpreadMethod, Style, get_scale_factors,
};
use crate::geometry::to_transform;

/// The longest side of a pattern's tile, in pixels.
const MAX_TILE_SIDE: f64 = 8192.0;

/// `draw_tile` rasterizes an area of a pattern's tile at a width and height in pixels.
pub(super) fn draw_shape(
    shape: &Shape,
    transform: Affine,
    target: &mut Pixmap,
    draw_tile: impl FnOnce(&Drawing, Rect, u32, u32) -> Result<Pixmap>,
) -> Result<()> {
    let tile;
    let shader = match &shape.paint {
        Paint::Color(color) => Shader::SolidColor(to_skia_color(*color)),
        Paint::Gradient(gradient) => create_gradient_shader(gradient)
            .unwrap_or(Shader::SolidColor(tiny_skia::Color::TRANSPARENT)),
        Paint::Pattern(pattern) => {
            let (scale_x, scale_y) = get_scale_factors(transform * pattern.transform);
            let cell = pattern.cell.to_rect();
            let round_side = |pixels: f64| pixels.round().clamp(1.0, MAX_TILE_SIDE) as u32;
            tile = draw_tile(
                &pattern.tile,
                cell,
                round_side(cell.width() * scale_x),
                round_side(cell.height() * scale_y),
            )?;
            let tile_transform =
                to_transform(pattern.transform * map_to_pixmap(cell, &tile).inverse());
            tiny_skia::Pattern::new(
                tile.as_ref(),
                SpreadMode::Repeat,
                // A cubic filter lets a colour exceed its alpha, which shows as hairlines of another colour.
                FilterQuality::Bilinear,
                pattern.opacity,
                tile_transform,
            )
        }
    };
    let paint = tiny_skia::Paint {
        shader,
        anti_alias: shape.is_antialiased,
        ..Default::default()
    };
    match &shape.style {
        Style::Fill(rule) => {
            target.fill_path(&shape.path, &paint, *rule, to_transform(transform), None)
        }
        Style::Stroke(style) => {
            let stroke = tiny_skia::Stroke {
                dash: style.to_skia_dash(),
                ..style.stroke.clone()
            };
            target.stroke_path(&shape.path, &paint, &stroke, to_transform(transform), None);
        }
    }
    Ok(())
}

fn to_skia_color(color: Color) -> tiny_skia::Color {
    tiny_skia::Color::from_rgba8(color.red(), color.green(), color.blue(), color.alpha())
}

fn create_gradient_shader(gradient: &Gradient) -> Option<Shader<'static>> {
    let to_point = |point: kurbo::Point| tiny_skia::Point::from_xy(point.x as f32, point.y as f32);
    let start = to_point(gradient.start);
    let end = to_point(gradient.end);
    let transform = to_transform(gradient.transform);
    let stops = gradient
        .stops
        .iter()
        .map(|(offset, color)| GradientStop::new(*offset, to_skia_color(*color)))
        .collect();
    let spread = match gradient.spread {
        SpreadMethod::Pad => SpreadMode::Pad,
        SpreadMethod::Reflect => SpreadMode::Reflect,
        SpreadMethod::Repeat => SpreadMode::Repeat,
    };
    match gradient.radii {
        None => LinearGradient::new(start, end, stops, spread, transform),
        Some((start_radius, end_radius)) => RadialGradient::new(
            start,
            start_radius,
            end,
            end_radius,
            stops,
            spread,
            transform,
        ),
    }
}
