//! The `[print]` table, whose keys are also the flags of the commands that lay out sheets.
//!
//! Every setting is optional, so that flags can be merged over the manifest before defaults are applied. The
//! doc comments of the derived types are the text of `--help` and of the JSON Schema.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

pub use super::margins::Margins;
use super::values::{NAMED_PAPER_SIZES, format_toml_value};
use crate::diagnostics::ValueError;
use crate::geometry::{Length, Size};

const MIN_PAPER_SIDE: Length = Length::from_mm(20.0);

/// How the pieces go on paper.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "cli", command(about = None, long_about = None, next_help_heading = "Sheets"))]
#[schemars(rename = "Print")]
pub struct PrintSettings {
    /// a4 (default), letter, legal, a3, a5, tabloid, a width and a height, or fit
    #[cfg_attr(feature = "cli", arg(long))]
    pub paper: Option<Paper>,
    /// Where the backs go [default: duplex]
    #[cfg_attr(feature = "cli", arg(long))]
    pub layout: Option<Layout>,
    /// The edge on which the printer turns the sheet over [default: long]
    #[cfg_attr(feature = "cli", arg(long))]
    pub flip: Option<Flip>,
    /// The edge of the paper that pieces keep clear of: one length, or top, right, bottom and left [default: 5mm]
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTHS"))]
    pub margin: Option<Margins>,
    /// Space between rectangles; at 0mm they share cuts [default: 0mm]
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH"))]
    pub gap: Option<Length>,
    /// What guides the cut [default: corners]
    #[cfg_attr(feature = "cli", arg(long))]
    pub marks: Option<Marks>,
    /// The distance from a piece at which its crop marks start [default: 0mm]
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH"))]
    pub mark_gap: Option<Length>,
    /// Let different stocks share a sheet, if that saves one [default: false]
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")
    )]
    pub mix_stocks: Option<bool>,
    /// How closely shaped pieces lie [default: straight]
    #[cfg_attr(feature = "cli", arg(long))]
    pub pack: Option<Pack>,
    /// Finer pictures are scaled down to this many dots an inch in a PDF [default: 600]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DPI"))]
    pub max_dpi: Option<std::num::NonZeroU16>,
    /// How a PDF stores images [default: auto]
    #[cfg_attr(feature = "cli", arg(long))]
    pub image_compression: Option<ImageCompression>,
}

impl PrintSettings {
    /// Returns these settings, with each absent one taken from `fallback`.
    pub(crate) fn with_fallback(&self, fallback: &Self) -> Self {
        Self {
            paper: self.paper.or(fallback.paper),
            layout: self.layout.or(fallback.layout),
            flip: self.flip.or(fallback.flip),
            margin: self.margin.or(fallback.margin),
            gap: self.gap.or(fallback.gap),
            marks: self.marks.or(fallback.marks),
            mark_gap: self.mark_gap.or(fallback.mark_gap),
            mix_stocks: self.mix_stocks.or(fallback.mix_stocks),
            pack: self.pack.or(fallback.pack),
            max_dpi: self.max_dpi.or(fallback.max_dpi),
            image_compression: self.image_compression.or(fallback.image_compression),
        }
    }
}

/// Where the backs go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Each back behind its front, for double-sided printing
    #[default]
    Duplex,
    /// Fronts and backs either side of a crease
    Fold,
    /// Backs on sheets of their own
    Single,
}

/// The edge on which the printer turns the sheet over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Flip {
    /// The long edge, as in a book
    #[default]
    Long,
    /// The short edge, as in a notepad
    Short,
}

/// What guides the cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Marks {
    /// Short marks in line with each cut
    #[default]
    Corners,
    /// Lines across the whole sheet, outside the pieces
    Lines,
    /// A thin line round each piece
    Outlines,
    /// No marks
    None,
    /// Registration marks for a Silhouette cutting machine
    Silhouette,
}

/// How closely shaped pieces lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Pack {
    /// For straight, edge-to-edge cuts
    #[default]
    Straight,
    /// Nested, for a cutting machine
    Tight,
}

/// How a PDF stores images.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum ImageCompression {
    /// Opaque photographs and paintings as high-quality JPEG, and other images without loss
    #[default]
    Auto,
    /// No image is encoded as JPEG
    Lossless,
}

/// The value of the `paper` setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paper {
    /// Every page has this size.
    Sheet(Size),
    /// Each board on one page of its own size, and the other pieces on A4.
    Fit,
}

impl Paper {
    /// The size of the default paper.
    pub const A4: Size = Size::from_mm(210.0, 297.0);

    pub(crate) const NAMED_SIZES: [(&str, Size); 6] = NAMED_PAPER_SIZES;

    fn parse_custom_size(width: &str, height: &str) -> Result<Self, ValueError> {
        let size = Size::new(width.parse()?, height.parse()?);
        if size.get_shorter_side() < MIN_PAPER_SIDE {
            return Err(ValueError::new(
                format!("`paper` is too small: {size}"),
                format!("each side is at least {MIN_PAPER_SIDE}"),
            ));
        }
        Ok(Self::Sheet(size))
    }
}

impl Default for Paper {
    fn default() -> Self {
        Self::Sheet(Self::A4)
    }
}

impl FromStr for Paper {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let normalized = text.trim().to_lowercase();
        if normalized == "fit" {
            return Ok(Self::Fit);
        }
        if let Some((_, size)) = Self::NAMED_SIZES
            .iter()
            .find(|(name, _)| *name == normalized)
        {
            return Ok(Self::Sheet(*size));
        }
        let Some((width, height)) = normalized.split_once(['x', '×', ',']) else {
            let names = Self::NAMED_SIZES.map(|(name, _)| name).join(", ");
            return Err(ValueError::new(
                format!("`{text}` is not a paper size"),
                format!("use {names}, fit, or a size such as 210mmx297mm"),
            ));
        };
        if width.contains(char::is_alphabetic) {
            return Self::parse_custom_size(width, height);
        }
        // In `8.5x11in`, the unit of the height applies to the width too.
        let unit = height.trim_start_matches(|character: char| !character.is_alphabetic());
        Self::parse_custom_size(&format!("{width}{unit}"), height)
    }
}

impl<'de> Deserialize<'de> for Paper {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = toml::Value::deserialize(deserializer)?;
        let paper = match value.as_array().map(Vec::as_slice) {
            Some([width, height]) => {
                Self::parse_custom_size(&format_toml_value(width), &format_toml_value(height))
            }
            _ => format_toml_value(&value).parse(),
        };
        paper.map_err(ValueError::into_serde_error)
    }
}

impl JsonSchema for Paper {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Paper".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let names: Vec<&str> = Self::NAMED_SIZES
            .iter()
            .map(|(name, _)| *name)
            .chain(["fit"])
            .collect();
        schemars::json_schema!({ "anyOf": [{ "enum": names }, generator.subschema_for::<[Length; 2]>()] })
    }
}
