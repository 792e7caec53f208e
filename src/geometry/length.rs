//! Distances on paper.

use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use crate::diagnostics::ValueError;

/// A distance on paper. Points, paths and transforms (`kurbo`'s) are in millimetres, y down.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Length(f64);

const MM_PER_INCH: f64 = 25.4;
const MM_PER_POINT: f64 = MM_PER_INCH / 72.0;

impl Length {
    /// No distance.
    pub const ZERO: Self = Self(0.0);
    /// The longest side of a piece or of the paper.
    pub(crate) const MAX_SIDE: Self = Self(5_000.0);

    /// A length in millimetres.
    pub const fn from_mm(mm: f64) -> Self {
        Self(mm)
    }

    /// A length in inches.
    pub const fn from_inches(inches: f64) -> Self {
        Self(inches * MM_PER_INCH)
    }

    /// A length in points, of which 72 make an inch.
    pub const fn from_pt(points: f64) -> Self {
        Self(points * MM_PER_POINT)
    }

    /// The length in millimetres.
    pub const fn to_mm(self) -> f64 {
        self.0
    }

    /// The length in inches.
    pub const fn to_inches(self) -> f64 {
        self.0 / MM_PER_INCH
    }

    /// The length in points.
    pub const fn to_pt(self) -> f64 {
        self.0 / MM_PER_POINT
    }

    /// The nearest whole number of pixels, and at least one.
    pub fn to_pixels(self, dpi: f64) -> u32 {
        (self.to_inches() * dpi).round().max(1.0) as u32
    }

    pub(crate) fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    pub(crate) fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    /// Whether this fits in `available`, within the rounding error of a unit conversion.
    pub(crate) fn fits_in(self, available: Self) -> bool {
        self.0 <= available.0 + 1e-6
    }
}

/// Parses a decimal, a fraction such as `5/8`, or a mixed number such as `1 1/4` or `1-1/4`.
fn parse_number(text: &str) -> Option<f64> {
    let Some((dividend, denominator)) = text.split_once('/') else {
        return text.replace(',', ".").parse().ok();
    };
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let unsigned = dividend.strip_prefix(['-', '+']).unwrap_or(dividend);
    let (whole, numerator) = unsigned.split_once([' ', '-']).unwrap_or(("0", unsigned));
    let parse_integer = |digits: &str| digits.trim().parse::<u32>().ok().map(f64::from);
    let fraction = parse_integer(numerator)? / parse_integer(denominator)?;
    Some(sign * (parse_integer(whole)? + fraction))
}

impl FromStr for Length {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let lowercase = text.trim().to_lowercase();
        let (digits, unit) =
            lowercase.split_at(lowercase.trim_end_matches(char::is_alphabetic).len());
        let number = parse_number(digits.trim()).filter(|number| number.is_finite());
        let length = match (number, unit) {
            (Some(number), "mm") => Self::from_mm(number),
            (Some(number), "cm") => Self::from_mm(number * 10.0),
            (Some(number), "in") => Self::from_inches(number),
            (Some(number), "pt") => Self::from_pt(number),
            (Some(0.0), "") => Self::ZERO,
            (Some(_), "") => {
                return Err(ValueError::new(
                    format!("`{text}` has no unit"),
                    format!("write \"{}mm\", or use cm, in or pt", digits.trim()),
                ));
            }
            _ => {
                return Err(ValueError::new(
                    format!("`{text}` is not a length"),
                    "write one such as \"15mm\", in mm, cm, in or pt",
                ));
            }
        };
        if length.0.abs() > Self::MAX_SIDE.0 {
            let message = format!("`{text}` is too long; the limit is {}", Self::MAX_SIDE);
            return Err(ValueError::past_limit(
                message,
                format!("check the unit of `{text}`"),
            ));
        }
        Ok(length)
    }
}

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A bare number goes through the parser too, for its hint about units.
        let result = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text.parse(),
            other => other.to_string().parse(),
        };
        result.map_err(ValueError::into_serde_error)
    }
}

impl schemars::JsonSchema for Length {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Length".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "string",
            "pattern": r"^\s*[-+]?([0-9.,]+|([0-9]+( +|-))?[0-9]+/[0-9]+)\s*(mm|cm|in|pt)\s*$",
            "examples": ["15mm", "2.5in", "5/8in"],
        })
    }
}

fn round_for_display(mm: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (mm * 100.0).round() / 100.0 + 0.0
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} mm", round_for_display(self.0))
    }
}

impl Add for Length {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Length {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Neg for Length {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Mul<f64> for Length {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor)
    }
}

impl Div<f64> for Length {
    type Output = Self;
    fn div(self, divisor: f64) -> Self {
        Self(self.0 / divisor)
    }
}

impl Div for Length {
    type Output = f64;
    fn div(self, other: Self) -> f64 {
        self.0 / other.0
    }
}

/// A width and a height on paper.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    /// The horizontal side.
    pub width: Length,
    /// The vertical side.
    pub height: Length,
}

impl Size {
    /// A size from its sides.
    pub const fn new(width: Length, height: Length) -> Self {
        Self { width, height }
    }

    /// A size in millimetres.
    pub const fn from_mm(width: f64, height: f64) -> Self {
        Self::new(Length::from_mm(width), Length::from_mm(height))
    }

    /// The same size, with width and height swapped.
    pub(crate) fn to_transposed(self) -> Self {
        Self::new(self.height, self.width)
    }

    /// This size with `margin` added on every side.
    pub(crate) fn add_margin(self, margin: Length) -> Self {
        Self::new(self.width + margin * 2.0, self.height + margin * 2.0)
    }

    pub(crate) fn fits_in(self, available: Self) -> bool {
        self.width.fits_in(available.width) && self.height.fits_in(available.height)
    }

    pub(crate) fn get_shorter_side(self) -> Length {
        self.width.min(self.height)
    }

    /// A rectangle of this size with its top left corner at the origin.
    pub(crate) fn to_rect(self) -> kurbo::Rect {
        kurbo::Rect::new(0.0, 0.0, self.width.0, self.height.0)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} × {}", round_for_display(self.width.0), self.height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_every_unit() {
        for text in ["25.4mm", "2.54 cm", "1IN", " 72pt ", "25,4mm"] {
            assert!(
                (text.parse::<Length>().unwrap().to_mm() - 25.4).abs() < 1e-9,
                "{text}"
            );
        }
    }

    #[test]
    fn parses_fractions_and_mixed_numbers() {
        for (text, expected_inches) in [
            ("5/8in", 0.625),
            ("1 1/4in", 1.25),
            ("1-1/4 in", 1.25),
            ("-1 1/4in", -1.25),
            ("+3/2in", 1.5),
            ("0/4", 0.0),
        ] {
            let expected = Length::from_inches(expected_inches);
            assert_eq!(text.parse::<Length>().unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn names_the_cause_of_an_invalid_length() {
        for (text, cause) in [
            ("15", "no unit"),
            ("15px", "not a length"),
            ("nanmm", "not a length"),
            ("501cm", "limit"),
            ("5/8", "no unit"),
            ("1/0in", "not a length"),
            ("0/0in", "not a length"),
            ("1/2/3in", "not a length"),
            ("1.5/2in", "not a length"),
            ("1 1 1/2in", "not a length"),
            ("/2in", "not a length"),
        ] {
            assert!(
                text.parse::<Length>()
                    .unwrap_err()
                    .to_string()
                    .contains(cause),
                "{text}"
            );
        }
    }
}
