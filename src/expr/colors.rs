//! The colour filters `legible`, `mix`, `tone`, `symbol` and `nearest_symbol`, and the test `color`.
//!
//! `legible` and `mix` require a CSS colour, and fail on any other value. The others accept any text.

use minijinja::{Environment, Error, Value};
use svgtypes::Color;

use super::{format_value, palette, symbols, wrap_diagnostic};
use crate::diagnostics::{Code, Diagnostic};

const DARK_TEXT_COLOR: &str = "#1b1b1f";
const LIGHT_TEXT_COLOR: &str = "#ffffff";
/// The background luminance at which both text colours have the same WCAG contrast ratio.
const EQUAL_CONTRAST_LUMINANCE: f64 = 0.2;

pub(crate) fn register_filters(environment: &mut Environment<'static>) {
    environment.add_filter("legible", select_text_color);
    environment.add_filter("mix", mix_colors);
    environment.add_filter("tone", |value: &Value| {
        palette::select_tone(&format_value(value))
    });
    environment.add_filter("symbol", symbols::get_symbol);
    environment.add_filter("nearest_symbol", |value: &Value| {
        palette::select_symbol(&format_value(value))
    });
    environment.add_test("color", |value: &Value| parse_color(value).is_ok());
}

fn parse_color(value: &Value) -> Result<Color, Error> {
    let text = format_value(value);
    text.parse().map_err(|_| {
        let diagnostic = Diagnostic::new(Code::Expression, format!("`{text}` is not a colour"));
        wrap_diagnostic(
            diagnostic
                .add_hint("use a CSS name such as `crimson`, or a hex code such as `#8c2f39`"),
        )
    })
}

/// Returns the text colour that has the higher contrast with `background`.
fn select_text_color(background: &Value) -> Result<&'static str, Error> {
    let is_light = compute_luminance(parse_color(background)?) > EQUAL_CONTRAST_LUMINANCE;
    Ok(if is_light {
        DARK_TEXT_COLOR
    } else {
        LIGHT_TEXT_COLOR
    })
}

/// Returns the WCAG 2 relative luminance, from 0 for black to 1 for white.
fn compute_luminance(color: Color) -> f64 {
    0.2126 * linearize_channel(color.red)
        + 0.7152 * linearize_channel(color.green)
        + 0.0722 * linearize_channel(color.blue)
}

/// Converts an sRGB `channel` to linear light, from 0 to 1.
fn linearize_channel(channel: u8) -> f64 {
    let encoded = f64::from(channel) / 255.0;
    if encoded <= 0.04045 {
        encoded / 12.92
    } else {
        libm::pow((encoded + 0.055) / 1.055, 2.4)
    }
}

/// Interpolates in sRGB from `start` at a `fraction` of 0 to `end` at 1, and returns `#rrggbb`.
fn mix_colors(start: &Value, end: &Value, fraction: Option<f64>) -> Result<String, Error> {
    let start = parse_color(start)?;
    let end = parse_color(end)?;
    let fraction = fraction.unwrap_or(0.5);
    let mix_channel = |from: u8, to: u8| {
        (f64::from(from) + (f64::from(to) - f64::from(from)) * fraction).round() as u8
    };
    let red = mix_channel(start.red, end.red);
    let green = mix_channel(start.green, end.green);
    let blue = mix_channel(start.blue, end.blue);
    Ok(format!("#{red:02x}{green:02x}{blue:02x}"))
}
