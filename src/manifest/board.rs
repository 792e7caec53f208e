//! The manifest tables that define a board's spaces and links.
//!
//! Deserialization checks only the type of each value; `game::board` validates ranges and references. The doc
//! comments of the derived types are the descriptions in the JSON Schema, so they are written for designers.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Value;

use super::values::{AnyValue, BoundedInteger, SizeSpec, Spanned, format_toml_value, written_as};
use crate::diagnostics::ValueError;
use crate::expr;
use crate::geometry::{Length, Shape};

/// The user-defined fields of a space, a link or a border, by their keys as typed.
pub(crate) type FieldTable = IndexMap<String, FieldValue>;

/// The value of a field in the manifest, or of a cell in a data file.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(from = "AnyValue")]
#[schemars(with = "AnyValue", inline)]
pub(crate) struct FieldValue(pub expr::Value);

impl From<AnyValue> for FieldValue {
    fn from(value: AnyValue) -> Self {
        Self(expr::from_toml(&value.0))
    }
}

/// Cells in rows and columns.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GridTable {
    /// The shape of the cells.
    pub shape: GridShape,
    /// From one cell's centre to the next. Default: 25mm.
    pub pitch: Option<Spanned<Length>>,
    /// Rings of cells round the centre cell.
    pub radius: Option<Spanned<BoundedInteger>>,
    /// Cells across.
    pub columns: Option<Spanned<BoundedInteger>>,
    /// Cells down.
    pub rows: Option<Spanned<BoundedInteger>>,
    /// Which cells are linked; "diagonal" includes the adjacent ones.
    pub links: GridLinks,
    /// The grid's centre, from the board's top left. Default: the board's centre.
    pub at: Option<[Length; 2]>,
    /// Describes every cell.
    pub space: Option<Spanned<SpaceProperties>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum GridShape {
    #[default]
    Square,
    Hex,
    HexFlat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum GridLinks {
    #[default]
    None,
    Adjacent,
    Diagonal,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SpaceShape {
    #[serde(alias = "square")]
    Rect,
    Circle,
    Hex,
    HexFlat,
}

impl GridShape {
    pub(crate) fn to_space_shape(self) -> SpaceShape {
        match self {
            Self::Square => SpaceShape::Rect,
            Self::Hex => SpaceShape::Hex,
            Self::HexFlat => SpaceShape::HexFlat,
        }
    }
}

impl SpaceShape {
    pub(crate) fn to_shape(self) -> Shape {
        match self {
            Self::Rect => Shape::Rect {
                corner: Length::ZERO,
            },
            Self::Circle => Shape::Circle,
            Self::Hex => Shape::Hex,
            Self::HexFlat => Shape::HexFlat,
        }
    }
}

/// What a space is like. Any other key is a field, such as `label`, `icon` or `color`.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(rename = "Description")]
pub(crate) struct SpaceProperties {
    /// The name by which links and rules know it. May hold placeholders, which see `column`, `row` and `number`.
    pub id: Option<SpaceId>,
    /// One length, or a width and a height.
    pub size: Option<SizeSpec>,
    /// Its outline. Default: the grid's, or a circle.
    pub shape: Option<SpaceShape>,
    #[serde(flatten)]
    pub fields: FieldTable,
}

/// The cells that one character of the map stands for.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct LegendEntry {
    /// Joins those that touch into one space.
    #[serde(default)]
    pub merge: bool,
    #[serde(flatten)]
    pub properties: SpaceProperties,
}

/// A new space, or a change to some that the grid or the track gave.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct SpaceTable {
    /// A cell or an id, to amend a space; or two lengths, the centre of a new one.
    pub at: Spanned<BoardLocation>,
    /// The opposite corner of a block of cells.
    pub to: Option<Spanned<BoardLocation>>,
    /// Further cells or ids to amend in the same way.
    #[serde(default)]
    pub also: Vec<Spanned<BoardLocation>>,
    /// Makes the block one space. Default: true if it has an id.
    pub merge: Option<bool>,
    /// Takes the spaces off the board.
    #[serde(default)]
    pub remove: bool,
    #[serde(flatten)]
    pub properties: SpaceProperties,
}

/// A chain of links. Any other key is a field, such as `color`.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct LinkTable {
    /// Ids or cells, each linked to the next.
    pub path: Vec<Spanned<BoardLocation>>,
    /// The links lead one way only.
    #[serde(default)]
    pub directed: bool,
    /// Takes these links away.
    #[serde(default)]
    pub remove: bool,
    #[serde(flatten)]
    pub fields: FieldTable,
}

/// A line on the edge between two spaces. Any other key is a field, such as `color` or `width`.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct BorderTable {
    /// The ids or cells on the two sides of the edge.
    pub between: Vec<Spanned<BoardLocation>>,
    #[serde(flatten)]
    pub fields: FieldTable,
}

/// Numbered spaces, each linked to the next.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TrackTable {
    /// The first number. Default: 0.
    pub from: Option<BoundedInteger>,
    /// The last number.
    pub to: BoundedInteger,
    /// From one space's centre to the next. Default: 12mm.
    pub pitch: Option<Spanned<Length>>,
    /// Spaces in each row, or along the top of a loop. Default: 10, or what suits the loop.
    pub columns: Option<Spanned<BoundedInteger>>,
    /// Runs clockwise round the board's edge, and links the last space to the first.
    #[serde(default, rename = "loop")]
    pub is_loop: bool,
    /// The links lead one way only.
    #[serde(default)]
    pub directed: bool,
    /// The first space's centre, from the board's top left. Default: below the other spaces.
    pub at: Option<[Length; 2]>,
    /// Describes every space of the track.
    pub space: Option<Spanned<SpaceProperties>>,
}

/// The id of a space, which the manifest may give as a string or an integer.
#[derive(Clone, Debug)]
pub(crate) struct SpaceId(pub String);

/// The name of [`SpaceId`] among the definitions of the JSON Schema.
type Name = SpaceId;
written_as!(Name, { "type": ["string", "integer"] });

impl SpaceId {
    /// Whether it has placeholders, and so gives each space an id of its own.
    pub(crate) fn is_template(&self) -> bool {
        expr::Program::has_placeholders(&self.0)
    }

    fn from_toml(value: Value) -> Result<Self, ValueError> {
        let id = format_toml_value(&value).trim().to_owned();
        let has_valid_type = value.is_str() || value.is_integer();
        if !has_valid_type || id.is_empty() {
            return Err(ValueError::new(
                format!("`{value}` is not an id"),
                "use a non-empty string in quotes, or an integer",
            ));
        }
        Ok(Self(id))
    }
}

/// A reference to a space, or the position of a new one.
#[derive(Clone, Debug)]
pub(crate) enum BoardLocation {
    /// The `[column, row]` of a grid cell.
    Cell([i64; 2]),
    /// The `[x, y]` from the board's top left corner.
    Point([Length; 2]),
    /// The id of a space, or the name of a cell such as `B3`.
    Name(String),
}

/// The name of [`BoardLocation`] among the definitions of the JSON Schema.
type Spot = BoardLocation;
written_as!(Spot, { "anyOf": [
    { "type": ["string", "integer"] },
    { "type": "array", "items": { "type": "integer" }, "minItems": 2, "maxItems": 2 },
    { "type": "array", "items": { "type": "string" }, "minItems": 2, "maxItems": 2 },
] });

impl BoardLocation {
    fn from_toml(value: Value) -> Result<Self, ValueError> {
        match value.as_array().map(Vec::as_slice) {
            None => SpaceId::from_toml(value).map(|id| Self::Name(id.0)),
            Some([column @ Value::Integer(_), row @ Value::Integer(_)]) => {
                let column = BoundedInteger::from_toml(column.clone())?;
                let row = BoundedInteger::from_toml(row.clone())?;
                Ok(Self::Cell([column.0, row.0]))
            }
            Some([Value::String(x), Value::String(y)]) => Ok(Self::Point([x.parse()?, y.parse()?])),
            Some(_) => Err(ValueError::new(
                format!("`{value}` is not a board location"),
                "use a cell such as [2, 0], or [\"40mm\", \"25mm\"]",
            )),
        }
    }
}
