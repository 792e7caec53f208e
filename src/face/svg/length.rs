//! Converts CSS lengths to user units, with the same constants as usvg.

use svgtypes::{Length, LengthListParser, LengthUnit};

/// usvg's font size where none is declared.
pub(crate) const INITIAL_FONT_SIZE: f64 = 12.0;
/// The ratio between adjacent font size keywords.
const FONT_SIZE_RATIO: f64 = 1.2;

/// Parses the first length in `text`. `percent_base` is the length of 100%.
pub(crate) fn parse_length(text: &str, font_size: f64, percent_base: f64) -> Option<f64> {
    let length = LengthListParser::from(text).next()?.ok()?;
    Some(convert_length(length, font_size, percent_base))
}

pub(crate) fn convert_length(length: Length, font_size: f64, percent_base: f64) -> f64 {
    let unit = match length.unit {
        LengthUnit::None | LengthUnit::Px => 1.0,
        LengthUnit::Em => font_size,
        LengthUnit::Ex => font_size / 2.0,
        LengthUnit::In => 96.0,
        LengthUnit::Cm => 96.0 / 2.54,
        LengthUnit::Mm => 96.0 / 25.4,
        LengthUnit::Pt => 96.0 / 72.0,
        LengthUnit::Pc => 16.0,
        LengthUnit::Percent => percent_base / 100.0,
    };
    length.number * unit
}

pub(crate) fn parse_font_size(value: &str, inherited_size: f64) -> Option<f64> {
    let exponent = match value {
        "xx-small" => -3.0,
        "x-small" => -2.0,
        "small" | "smaller" => -1.0,
        "medium" | "inherit" => 0.0,
        "large" | "larger" => 1.0,
        "x-large" => 2.0,
        "xx-large" => 3.0,
        _ => return parse_length(value, inherited_size, inherited_size),
    };
    Some(inherited_size * libm::pow(FONT_SIZE_RATIO, exponent))
}

/// Computes the font size from the `font-size` values of an element's ancestors and itself, outermost first.
/// Returns `None` if one cannot be parsed.
pub(crate) fn resolve_font_sizes<'a>(values: impl IntoIterator<Item = &'a str>) -> Option<f64> {
    values
        .into_iter()
        .try_fold(INITIAL_FONT_SIZE, |size, value| {
            parse_font_size(value.trim(), size)
        })
}
