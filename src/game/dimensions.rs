//! Resolves a set's outline, bleed and safe zone from the manifest and the defaults of its kind.
//!
//! The result is always usable: an invalid value is reported, and its default takes its place so that the
//! rest of the set can still be validated.

use std::sync::Arc;

use kurbo::{Affine, Shape as _};

use crate::diagnostics::{Code, Diagnostic, Report};
use crate::geometry::{Length, Outline, Shape, Size};
use crate::manifest::values::{SizeSpec, Spanned};
use crate::manifest::{Kind, SetDefinition};

/// The ratio of a regular hexagon's corner-to-corner size to its flat-to-flat size: 2 / √3.
const HEXAGON_ASPECT_RATIO: f64 = 1.154_700_538_379_251_5;
const MAX_BLEED: Length = Length::from_mm(50.0);
/// A4 paper within the default margins.
pub(super) const DEFAULT_PAGE_SIZE: Size = Size::from_mm(200.0, 287.0);

pub(crate) struct Dimensions {
    /// The cut line.
    pub outline: Outline,
    pub bleed: Length,
    /// The inset of the safe zone from the cut line.
    pub safe: Length,
    /// The bleed that the set's own art already includes.
    pub art_bleed: Length,
}

/// The defaults of one kind of set. Numbers are in mm.
struct Defaults {
    size: SizeSpec,
    bleed: f64,
    safe_inset: f64,
}

fn get_defaults(kind: Kind) -> Defaults {
    let from_width = |width| SizeSpec::Single(Length::from_mm(width));
    let from_sides = |width, height| SizeSpec::Exact(Size::from_mm(width, height));
    match kind {
        Kind::Cards => Defaults {
            size: SizeSpec::Exact(SizeSpec::POKER),
            bleed: 3.0,
            safe_inset: 3.0,
        },
        Kind::Disks => Defaults {
            size: from_width(25.0),
            bleed: 2.0,
            safe_inset: 1.5,
        },
        Kind::Tiles | Kind::Supplies => Defaults {
            size: from_width(50.0),
            bleed: 2.0,
            safe_inset: 2.0,
        },
        Kind::Boards => Defaults {
            size: from_sides(190.0, 260.0),
            bleed: 3.0,
            safe_inset: 3.0,
        },
        Kind::Pages => Defaults {
            size: SizeSpec::Exact(DEFAULT_PAGE_SIZE),
            bleed: 0.0,
            safe_inset: 0.0,
        },
        Kind::Standees => Defaults {
            size: from_sides(25.0, 40.0),
            bleed: 2.0,
            safe_inset: 1.0,
        },
        Kind::Dice => Defaults {
            size: from_width(20.0),
            bleed: 2.0,
            safe_inset: 1.0,
        },
        Kind::Boxes => Defaults {
            size: SizeSpec::Exact(SizeSpec::POKER),
            bleed: 2.0,
            safe_inset: 2.0,
        },
    }
}

/// Resolves the dimensions of `set`. If it has no `size`, `content_size` replaces the default of its kind.
pub(crate) fn resolve_dimensions(
    set: &SetDefinition,
    content_size: Option<SizeSpec>,
    report: &mut Report,
) -> Dimensions {
    let table = &set.table;
    let defaults = get_defaults(set.kind);
    let size = table
        .size
        .as_deref()
        .copied()
        .or(content_size)
        .unwrap_or(defaults.size);
    let mut outline = build_outline(resolve_shape(set, report), size);
    let shorter_side = outline.size.get_shorter_side();

    let mut resolve_length =
        |key: &str, value: &Option<Spanned<Length>>, default: Length, maximum: Length| {
            let Some(length) = value else { return default };
            if (Length::ZERO..=maximum).contains(length) {
                return length.value;
            }
            let message = format!(
                "`{key}` must be between 0 mm and {maximum}, but is {}",
                length.value
            );
            let diagnostic =
                Diagnostic::new(Code::Manifest, message).set_default_span(&set.get_span(length));
            report.push(diagnostic.add_hint("check the number and its unit"));
            default
        };
    // The default corner radius and safe zone would take up too much of a small piece.
    let max_default_inset = shorter_side / 15.0;
    let max_inset = shorter_side / 2.0;
    if let Shape::Rect { corner } = &mut outline.shape {
        let default_radius = if set.kind == Kind::Cards {
            Length::from_mm(3.0)
        } else {
            Length::ZERO
        };
        *corner = resolve_length(
            "corner",
            &table.corner,
            default_radius.min(max_default_inset),
            max_inset,
        );
    }
    let default_safe_inset = Length::from_mm(defaults.safe_inset).min(max_default_inset);
    Dimensions {
        outline,
        bleed: resolve_length(
            "bleed",
            &table.bleed,
            Length::from_mm(defaults.bleed),
            MAX_BLEED,
        ),
        safe: resolve_length("safe", &table.safe, default_safe_inset, max_inset),
        art_bleed: resolve_length("art_bleed", &table.art_bleed, Length::ZERO, MAX_BLEED),
    }
}

/// Scales `shape` to `size`.
///
/// A single length preserves the aspect ratio. It is the width, or the height of a flat-topped hexagon.
pub(crate) fn build_outline(shape: Shape, size: SizeSpec) -> Outline {
    let size = match (size, &shape) {
        (SizeSpec::Exact(size), _) => size,
        (SizeSpec::Single(width), Shape::Rect { .. } | Shape::Circle) => Size::new(width, width),
        (SizeSpec::Single(width), Shape::Hex) => Size::new(width, width * HEXAGON_ASPECT_RATIO),
        (SizeSpec::Single(height), Shape::HexFlat) => {
            Size::new(height * HEXAGON_ASPECT_RATIO, height)
        }
        (SizeSpec::Single(width), Shape::Custom(path)) => {
            let bounds = path.bounding_box();
            Size::new(width, width * (bounds.height() / bounds.width()))
        }
    };
    let Shape::Custom(path) = shape else {
        return Outline::new(shape, size);
    };
    // A custom path is in the units of its SVG file, so its bounding box is mapped onto `size`.
    let bounds = path.bounding_box();
    let scale_x = size.width.to_mm() / bounds.width();
    let scale_y = size.height.to_mm() / bounds.height();
    let transform =
        Affine::scale_non_uniform(scale_x, scale_y).pre_translate(-bounds.origin().to_vec2());
    Outline::new(Shape::Custom(Arc::new(transform * &*path)), size)
}

/// Resolves the `shape` key. A rectangle has square corners until the caller applies `corner`.
fn resolve_shape(set: &SetDefinition, report: &mut Report) -> Shape {
    const RECTANGLE: Shape = Shape::Rect {
        corner: Length::ZERO,
    };
    if let Some(path) = &set.outline {
        return Shape::Custom(Arc::new(path.clone()));
    }
    let Some(name) = &set.table.shape else {
        return if set.kind == Kind::Disks {
            Shape::Circle
        } else {
            RECTANGLE
        };
    };
    match name.to_lowercase().as_str() {
        "rect" => RECTANGLE,
        "circle" => Shape::Circle,
        "hex" => Shape::Hex,
        "hex-flat" => Shape::HexFlat,
        // The manifest reader has already reported why this file has no outline.
        file_name if file_name.ends_with(".svg") => RECTANGLE,
        _ => {
            let diagnostic =
                Diagnostic::new(Code::Manifest, format!("unknown shape `{}`", name.value))
                    .set_default_span(&set.get_span(name))
                    .suggest_name(name, ["rect", "circle", "hex", "hex-flat", "an SVG file"]);
            report.push(diagnostic);
            RECTANGLE
        }
    }
}
