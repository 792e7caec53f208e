//! Tints, compositing and contrast of sRGB colours.

use std::sync::Arc;

use kurbo::Affine;

use crate::drawing::{
    BLACK, Color, Effect, GlyphRun, Gradient, Node, Paint, Pattern, Shape, WHITE,
};

/// The fraction of its ink that a tint keeps.
const TINT_STRENGTH: f64 = 0.18;
/// A colour with no darker channel counts as white.
const MIN_WHITE_CHANNEL: u8 = 200;

pub(super) fn recolor_shape(shape: &Shape, color: Color) -> Node {
    Node::from(Shape {
        paint: Paint::Color(color),
        ..shape.clone()
    })
}

/// The colour of `run` inside `effect`, or black if it has no solid colour.
pub(super) fn find_text_color(effect: &Effect, run: &Arc<GlyphRun>) -> Color {
    let mut text_color = BLACK;
    effect
        .get_source()
        .visit_leaves(Affine::IDENTITY, &mut |node, _| {
            if let Node::Text(other, Some(color)) = node
                && Arc::ptr_eq(other, run)
            {
                text_color = *color;
            }
        });
    text_color
}

pub(super) fn tint_color(color: Color) -> Color {
    mix_colors(color, WHITE, 1.0 - TINT_STRENGTH)
}

pub(super) fn tint_paint(paint: &Paint) -> Paint {
    match paint {
        Paint::Color(color) => Paint::Color(tint_color(*color)),
        Paint::Gradient(gradient) => {
            let mut gradient = Gradient::clone(gradient);
            for (_, color) in &mut gradient.stops {
                *color = tint_color(*color);
            }
            Paint::Gradient(Arc::new(gradient))
        }
        Paint::Pattern(pattern) => Paint::Pattern(Arc::new(Pattern {
            opacity: pattern.opacity * TINT_STRENGTH as f32,
            ..Pattern::clone(pattern)
        })),
    }
}

/// A gradient counts as the mean of its stops, and a pattern as black that covers half of the area.
pub(super) fn get_mean_color(paint: &Paint) -> Color {
    match paint {
        Paint::Color(color) => *color,
        Paint::Gradient(gradient) => {
            let average_channel = |get_channel: fn(Color) -> u8| {
                let values = gradient.stops.iter().map(|(_, color)| get_channel(*color));
                (values.map(usize::from).sum::<usize>() / gradient.stops.len().max(1)) as u8
            };
            Color::from_rgba(
                average_channel(Color::red),
                average_channel(Color::green),
                average_channel(Color::blue),
                average_channel(Color::alpha),
            )
        }
        Paint::Pattern(_) => replace_alpha(BLACK, 127),
    }
}

pub(super) fn is_near_white(color: Color) -> bool {
    color.red().min(color.green()).min(color.blue()) >= MIN_WHITE_CHANNEL
}

pub(super) fn replace_alpha(color: Color, alpha: u8) -> Color {
    Color::from_rgba(color.red(), color.green(), color.blue(), alpha)
}

/// The result of painting `color` at `opacity` over the opaque `backdrop`.
pub(super) fn composite_color(color: Color, opacity: f32, backdrop: Color) -> Color {
    let weight = f64::from(color.alpha()) / 255.0 * f64::from(opacity);
    mix_colors(backdrop, color, weight)
}

/// The WCAG 2 contrast ratio, from 1 to 21. It ignores alpha.
pub(super) fn compute_contrast(first: Color, second: Color) -> f64 {
    let ratio = (compute_luminance(first) + 0.05) / (compute_luminance(second) + 0.05);
    ratio.max(1.0 / ratio)
}

/// `color`, darkened only as far as needed to have `min_contrast` with the light `backdrop`.
pub(super) fn darken_to_contrast(color: Color, backdrop: Color, min_contrast: f64) -> Color {
    const STEP_COUNT: u8 = 32;
    (0..STEP_COUNT)
        .map(|step| mix_colors(color, BLACK, f64::from(step) / f64::from(STEP_COUNT)))
        .find(|darkened| compute_contrast(*darkened, backdrop) >= min_contrast)
        .unwrap_or(BLACK)
}

/// The WCAG 2 relative luminance, from 0 for black to 1 for white.
pub(super) fn compute_luminance(color: Color) -> f64 {
    let linearize_channel = |channel: u8| match f64::from(channel) / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => libm::pow((value + 0.055) / 1.055, 2.4),
    };
    0.2126 * linearize_channel(color.red())
        + 0.7152 * linearize_channel(color.green())
        + 0.0722 * linearize_channel(color.blue())
}

/// Moves `color` towards `target` by `weight`, from 0 to 1, and keeps its alpha.
fn mix_colors(color: Color, target: Color, weight: f64) -> Color {
    let mix_channel = |get_channel: fn(Color) -> u8| {
        let start = f64::from(get_channel(color));
        (start + (f64::from(get_channel(target)) - start) * weight).round() as u8
    };
    Color::from_rgba(
        mix_channel(Color::red),
        mix_channel(Color::green),
        mix_channel(Color::blue),
        color.alpha(),
    )
}
