//! The template variables that describe the face being rendered: its size, shape, outline and insets.
//!
//! Every face gets the same names, whatever the kind of its set. Lengths are numbers in mm.

use super::tile_paths::TileGeometry;
use crate::expr::{self, Fields, Value};
use crate::geometry::{Length, Outline, Shape, format_path_data};

/// Returns the variables of a face with this `outline`, `bleed` and safe zone inset.
pub(crate) fn build_template_context(
    outline: &Outline,
    bleed: Length,
    safe_inset: Length,
) -> Fields {
    let shape_name = match outline.shape {
        Shape::Rect { .. } => "rect",
        Shape::Circle => "circle",
        Shape::Hex => "hex",
        Shape::HexFlat => "hex-flat",
        Shape::Custom(_) => "custom",
    };
    let corner_radius = if let Shape::Rect { corner } = outline.shape {
        corner
    } else {
        Length::ZERO
    };
    Fields::from_iter([
        ("width".into(), outline.size.width.to_mm().into()),
        ("height".into(), outline.size.height.to_mm().into()),
        // Fields often hide the two names above, as a column `Height` does.
        ("piece_width".into(), outline.size.width.to_mm().into()),
        ("piece_height".into(), outline.size.height.to_mm().into()),
        ("corner".into(), corner_radius.to_mm().into()),
        ("safe".into(), safe_inset.to_mm().into()),
        ("bleed".into(), bleed.to_mm().into()),
        ("shape".into(), shape_name.into()),
        (
            "outline".into(),
            format_path_data(&outline.to_path()).into(),
        ),
        // The filters `paths`, `edges` and `corners` look this object up and delegate to it.
        (
            expr::TILE_VARIABLE.into(),
            Value::from_object(TileGeometry::new(outline, bleed)),
        ),
    ])
}
