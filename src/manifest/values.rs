//! Values of the manifest that can be written in more than one way.

use std::borrow::Cow;
use std::ops::{Deref, Range, RangeInclusive};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};
use toml::Value;

use crate::diagnostics::{Code, ValueError};
use crate::geometry::{Length, Rotation, Size};
use crate::{limits, strings};

/// A value and the bytes of its file that it came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spanned<T> {
    pub value: T,
    pub range: Range<usize>,
}

/// The byte range of a key's value, if the key is set.
pub(super) fn get_range<T>(value: &Option<Spanned<T>>) -> Option<Range<usize>> {
    value.as_ref().map(|value| value.range.clone())
}

impl<T> Deref for Spanned<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = toml::Spanned::<T>::deserialize(deserializer)?;
        Ok(Self {
            range: spanned.span(),
            value: spanned.into_inner(),
        })
    }
}

impl<T: JsonSchema> JsonSchema for Spanned<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// Reads a type through its `from_toml`, which words its own errors, and gives it a JSON Schema.
macro_rules! written_as {
    ($name:ident, $schema:tt) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(
                deserializer: D,
            ) -> std::result::Result<Self, D::Error> {
                Self::from_toml(toml::Value::deserialize(deserializer)?)
                    .map_err(crate::diagnostics::ValueError::into_serde_error)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}
pub(super) use written_as;

/// A string's content, or any other value as TOML spells it.
pub(crate) fn format_toml_value(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// Any value at all.
#[derive(Clone, Debug)]
pub(crate) struct AnyValue(pub Value);
// Tombi warns of each key of a table whose schema lacks `additionalProperties`. There is no `type`, since JSON
// Schema has none for TOML's dates.
written_as!(AnyValue, {
    "additionalProperties": { "$ref": "#/definitions/AnyValue" },
    "items": { "$ref": "#/definitions/AnyValue" }
});

impl AnyValue {
    fn from_toml(value: Value) -> Result<Self, ValueError> {
        Ok(Self(value))
    }
}

/// A number or an expression, as the text of an expression.
#[derive(Clone, Debug)]
pub(crate) struct CountExpression(pub String);
written_as!(CountExpression, { "type": ["integer", "string"] });

impl CountExpression {
    fn from_toml(value: Value) -> Result<Self, ValueError> {
        match value {
            Value::Integer(_) | Value::Float(_) | Value::String(_) => {
                Ok(Self(format_toml_value(&value)))
            }
            _ => Err(ValueError::new(
                format!("`{value}` is not an amount"),
                "write a number, or an expression in quotes",
            )),
        }
    }
}

/// A whole number that is small enough to multiply by another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundedInteger(pub i64);
written_as!(BoundedInteger, { "type": "integer" });

impl BoundedInteger {
    const MAX: i64 = 1_000_000_000;

    pub(super) fn from_toml(value: Value) -> Result<Self, ValueError> {
        match value {
            Value::Integer(integer) if (-Self::MAX..=Self::MAX).contains(&integer) => {
                Ok(Self(integer))
            }
            Value::Integer(_) => Err(ValueError::new(
                format!("`{value}` is too large"),
                "look for an extra digit",
            )),
            _ => Err(ValueError::new(
                format!("`{value}` is not a whole number"),
                "write one such as 4, without quotes",
            )),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Version(pub String);
written_as!(Version, { "type": ["string", "integer"] });

impl Version {
    fn from_toml(value: Value) -> Result<Self, ValueError> {
        match value {
            Value::String(_) | Value::Integer(_) | Value::Datetime(_) => {
                Ok(Self(format_toml_value(&value)))
            }
            // As a number, 0.10 would print as 0.1.
            _ => Err(ValueError::new("a version is text", "put it in quotes")),
        }
    }
}

/// A BCP 47 language tag.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LanguageTag(pub parley::Language);
written_as!(LanguageTag, { "type": "string" });

impl LanguageTag {
    fn from_toml(value: Value) -> Result<Self, ValueError> {
        let tag = format_toml_value(&value);
        tag.parse().map(Self).map_err(|_| {
            ValueError::new(
                format!("`{tag}` is not a language tag"),
                "write a BCP 47 tag, such as \"de\" or \"pt-BR\"",
            )
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Hidden {
    No,
    Always,
    Within(String),
}
written_as!(Hidden, { "type": ["boolean", "string"] });

impl Hidden {
    fn from_toml(value: Value) -> Result<Self, ValueError> {
        match value {
            Value::Boolean(hidden) => Ok(if hidden { Self::Always } else { Self::No }),
            Value::String(field) => Ok(Self::Within(strings::to_field_name(&field))),
            _ => Err(ValueError::new(
                format!("`{value}` cannot say what is hidden"),
                "write true, or a field's name in quotes",
            )),
        }
    }
}

/// The rotation of a front on its piece.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Degrees(pub Rotation);
written_as!(Degrees, { "enum": [0, 90, 180, 270, -90] });

impl Degrees {
    /// `text` is a key's value or a field's.
    pub(crate) fn parse(text: &str) -> Result<Self, ValueError> {
        let degrees = text.trim_end_matches('°').parse().ok();
        degrees
            .and_then(Rotation::from_degrees)
            .map(Self)
            .ok_or_else(|| {
                ValueError::new(
                    format!("`rotate` must be 0, 90, 180 or 270, but is `{text}`"),
                    "it turns the front clockwise by so many degrees",
                )
            })
    }

    fn from_toml(value: Value) -> Result<Self, ValueError> {
        Self::parse(&format_toml_value(&value))
    }
}

/// A diagnostic to pass over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AllowedCode(pub Code);
written_as!(AllowedCode, { "enum": AllowedCode::list_names() });

impl AllowedCode {
    fn list_names() -> Vec<&'static str> {
        Code::ALL
            .iter()
            .filter(|code| !code.is_fatal())
            .map(|code| code.get_name())
            .collect()
    }

    fn from_toml(value: Value) -> Result<Self, ValueError> {
        let name = format_toml_value(&value);
        match Code::ALL.iter().find(|code| code.get_name() == name) {
            Some(code) if code.is_fatal() => Err(ValueError::new(
                format!("`{name}` cannot be allowed"),
                "it leaves nothing to print",
            )),
            Some(code) => Ok(Self(*code)),
            None => Err(ValueError::new(
                format!("no diagnostic is called `{name}`"),
                strings::format_suggestion(&name, &Self::list_names()),
            )),
        }
    }
}

/// How many can play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Players {
    pub min: u32,
    pub max: Option<u32>,
}
written_as!(Players, { "type": ["integer", "string"], "examples": ["2-4", "3+"] });

impl Default for Players {
    fn default() -> Self {
        Self {
            min: 1,
            max: Some(1),
        }
    }
}

impl Players {
    /// An open range is checked up to this count.
    const MAX_CHECKED_IF_OPEN: u32 = 8;

    /// The count that is printed unless another is asked for.
    pub(crate) fn get_default_count(self) -> u32 {
        self.max.unwrap_or(self.min)
    }

    pub(crate) fn get_checked_range(self) -> RangeInclusive<u32> {
        self.min..=self.max.unwrap_or(self.min.max(Self::MAX_CHECKED_IF_OPEN))
    }

    pub(crate) fn contains(self, count: u32) -> bool {
        (self.min..=self.max.unwrap_or(limits::MAX_PLAYERS)).contains(&count)
    }

    fn from_toml(value: Value) -> Result<Self, ValueError> {
        let text = format_toml_value(&value).replace(" to ", "-");
        let parse_count = |part: &str| {
            part.trim()
                .parse::<u32>()
                .ok()
                .filter(|count| (1..=limits::MAX_PLAYERS).contains(count))
        };
        let players = match (
            text.trim().strip_suffix('+'),
            text.split_once(['-', '–', '—']),
        ) {
            (Some(min), _) => parse_count(min).map(|min| Self { min, max: None }),
            (_, range) => {
                let (min, max) = range.unwrap_or((&text, &text));
                parse_count(min)
                    .zip(parse_count(max))
                    .filter(|(a, b)| a <= b)
                    .map(|(min, max)| Self {
                        min,
                        max: Some(max),
                    })
            }
        };
        players.ok_or_else(|| {
            ValueError::new(
                format!("`{text}` is not a player count"),
                format!(
                    "write 3, \"2-5\" or \"3+\", up to the limit of {}",
                    limits::MAX_PLAYERS
                ),
            )
        })
    }
}

impl std::fmt::Display for Players {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.max {
            None => write!(f, "{}+", self.min),
            Some(max) if max == self.min => write!(f, "{max}"),
            Some(max) => write!(f, "{}–{max}", self.min),
        }
    }
}

/// The sizes that both `paper` and a set's `size` can name.
pub(super) const NAMED_PAPER_SIZES: [(&str, Size); 6] = [
    ("a4", Size::from_mm(210.0, 297.0)),
    ("letter", Size::from_mm(215.9, 279.4)),
    ("legal", Size::from_mm(215.9, 355.6)),
    ("a3", Size::from_mm(297.0, 420.0)),
    ("a5", Size::from_mm(148.0, 210.0)),
    ("tabloid", Size::from_mm(279.4, 431.8)),
];

#[derive(Clone, Copy, Debug)]
pub(crate) enum SizeSpec {
    /// A diameter, a side, or a hexagon's flat to flat.
    Single(Length),
    Exact(Size),
}
written_as!(SizeSpec, { "anyOf": [
    { "enum": SizeSpec::list_preset_names() },
    { "type": "string" },
    { "type": "array", "items": { "type": "string" }, "minItems": 2, "maxItems": 2 },
] });

impl SizeSpec {
    pub(crate) const POKER: Size = Size::from_mm(63.5, 88.9);

    const CARD_PRESETS: [(&str, Size); 16] = [
        ("poker", Self::POKER),
        ("euro-poker", Size::from_mm(63.0, 88.0)),
        ("bridge", Size::from_mm(57.15, 88.9)),
        ("euro", Size::from_mm(59.0, 92.0)),
        ("us-game", Size::from_mm(56.0, 87.0)),
        ("mini", Size::from_mm(44.45, 63.5)),
        ("mini-us", Size::from_mm(41.0, 63.0)),
        ("mini-euro", Size::from_mm(44.0, 67.0)),
        ("micro", Size::from_mm(31.75, 44.45)),
        ("tarot", Size::from_mm(69.85, 120.65)),
        ("jumbo", Size::from_mm(88.9, 139.7)),
        ("small-square", Size::from_mm(63.5, 63.5)),
        ("euro-square", Size::from_mm(70.0, 70.0)),
        ("square", Size::from_mm(88.9, 88.9)),
        ("index", Size::from_mm(76.2, 127.0)),
        ("business", Size::from_mm(50.8, 88.9)),
    ];

    /// The paper sizes that `paper` does not name, since printers rarely take them.
    const SMALL_PAPER_PRESETS: [(&str, Size); 4] = [
        ("a6", Size::from_mm(105.0, 148.0)),
        ("a7", Size::from_mm(74.0, 105.0)),
        ("a8", Size::from_mm(52.0, 74.0)),
        ("half-letter", Size::from_mm(139.7, 215.9)),
    ];

    fn iter_presets() -> impl Iterator<Item = (&'static str, Size)> {
        Self::CARD_PRESETS
            .into_iter()
            .chain(NAMED_PAPER_SIZES)
            .chain(Self::SMALL_PAPER_PRESETS)
    }

    fn list_preset_names() -> Vec<&'static str> {
        Self::iter_presets().map(|(name, _)| name).collect()
    }

    pub(crate) fn from_toml(value: Value) -> Result<Self, ValueError> {
        let parse_side = |value: &Value| match format_toml_value(value).parse::<Length>()? {
            side if side < Length::from_mm(1.0) => Err(ValueError::new(
                format!("{side} is too small to cut out"),
                "a side is at least 1 mm",
            )),
            side => Ok(side),
        };
        match &value {
            Value::Array(sides) if sides.len() == 2 => Ok(Self::Exact(Size::new(
                parse_side(&sides[0])?,
                parse_side(&sides[1])?,
            ))),
            Value::Array(_) => Err(ValueError::new(
                "a size has two sides",
                "write [\"63mm\", \"88mm\"]",
            )),
            Value::String(name) if name.starts_with(char::is_alphabetic) => {
                let preset =
                    Self::iter_presets().find(|(preset, _)| *preset == strings::to_slug(name));
                let get_hint = || strings::format_suggestion(name, &Self::list_preset_names());
                preset
                    .map(|(_, size)| Self::Exact(size))
                    .ok_or_else(|| ValueError::new(format!("`{name}` is not a size"), get_hint()))
            }
            length => parse_side(length).map(Self::Single),
        }
    }
}
