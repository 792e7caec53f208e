//! The value of the `margin` print setting: one length, or one for each side.

use std::fmt;
use std::str::FromStr;

use kurbo::Rect;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::values::format_toml_value;
use crate::diagnostics::ValueError;
use crate::geometry::Length;

/// The edges of a page that pieces keep clear of. They apply to every page as it is viewed, front or back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margins {
    /// The top edge.
    pub top: Length,
    /// The right edge.
    pub right: Length,
    /// The bottom edge.
    pub bottom: Length,
    /// The left edge.
    pub left: Length,
}

impl Margins {
    pub(crate) fn from_sides([top, right, bottom, left]: [Length; 4]) -> Self {
        Self {
            top,
            right,
            bottom,
            left,
        }
    }

    pub(crate) fn to_sides(self) -> [Length; 4] {
        [self.top, self.right, self.bottom, self.left]
    }

    pub(crate) fn get_narrowest(self) -> Length {
        self.to_sides().into_iter().fold(self.top, Length::min)
    }

    pub(crate) fn get_widest(self) -> Length {
        self.to_sides().into_iter().fold(self.top, Length::max)
    }

    /// Returns these margins, with each side at least `min_margin`.
    pub(crate) fn widen_to(self, min_margin: Length) -> Self {
        Self::from_sides(self.to_sides().map(|side| side.max(min_margin)))
    }

    /// Returns the part of `page` inside the margins. It has no area if opposite margins overlap.
    pub(crate) fn inset_page(self, page: Rect) -> Rect {
        let x0 = page.x0 + self.left.to_mm();
        let y0 = page.y0 + self.top.to_mm();
        let x1 = page.x1 - self.right.to_mm();
        let y1 = page.y1 - self.bottom.to_mm();
        Rect::new(x0, y0, x1.max(x0), y1.max(y0))
    }

    fn parse_sides(sides: &[impl AsRef<str>]) -> Result<Self, ValueError> {
        let [top, right, bottom, left] = sides else {
            return Err(ValueError::new(
                format!(
                    "`margin` takes 1 length or a list of 4, not of {}",
                    sides.len()
                ),
                "list the top, right, bottom and left margins",
            ));
        };
        Ok(Self {
            top: top.as_ref().parse()?,
            right: right.as_ref().parse()?,
            bottom: bottom.as_ref().parse()?,
            left: left.as_ref().parse()?,
        })
    }
}

impl From<Length> for Margins {
    fn from(margin: Length) -> Self {
        Self::from_sides([margin; 4])
    }
}

impl fmt::Display for Margins {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if *self == self.top.into() {
            return write!(formatter, "{}", self.top);
        }
        let [top, right, bottom, left] = self.to_sides();
        write!(formatter, "{top}, {right}, {bottom}, {left}")
    }
}

impl FromStr for Margins {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let sides: Vec<&str> = text.split(',').collect();
        // One length may have a decimal comma, so the whole text is tried first.
        match text.parse::<Length>() {
            Ok(margin) => Ok(margin.into()),
            Err(error) if sides.len() == 1 => Err(error),
            Err(_) => Self::parse_sides(&sides),
        }
    }
}

impl<'de> Deserialize<'de> for Margins {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let margins = match toml::Value::deserialize(deserializer)? {
            toml::Value::Array(sides) => {
                Self::parse_sides(&sides.iter().map(format_toml_value).collect::<Vec<_>>())
            }
            value => format_toml_value(&value).parse(),
        };
        margins.map_err(ValueError::into_serde_error)
    }
}

impl JsonSchema for Margins {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Margins".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let uniform = generator.subschema_for::<Length>();
        let sides = generator.subschema_for::<[Length; 4]>();
        schemars::json_schema!({ "anyOf": [uniform, sides] })
    }
}
