//! Matches a set to the shop product with the same shape and the nearest size.

use super::products::{DieShape, Product, Stock, get_products};
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::export::vendor::Shop;
use crate::game::{Kind, Set};
use crate::geometry::{Length, Shape, Size};
use crate::strings;

/// The maximum difference between a side of a piece and of its product. Each cut moves by half of it.
const TOLERANCE: Length = Length::from_mm(0.5);
/// The shops' hexagons are not quite regular.
const HEX_TOLERANCE: Length = Length::from_mm(1.0);

pub(crate) struct ProductMatch {
    pub product: &'static Product,
    /// Whether the piece is rotated by 90° on the product's canvas.
    pub is_rotated: bool,
    /// The larger of the differences in width and in height.
    pub size_error: Length,
}

impl ProductMatch {
    /// Returns the product's size in the orientation of the piece.
    fn get_size(&self) -> Size {
        if self.is_rotated {
            self.product.size.to_transposed()
        } else {
            self.product.size
        }
    }
}

/// Finds the product for `set`. The error lists the nearest sizes, if `shop` has a product of that shape.
pub(crate) fn find_product(set: &Set, shop: Shop) -> Result<ProductMatch> {
    let create_error = |description: String| {
        let message = format!(
            "{} has no product for `{}`, {description}",
            shop.get_name(),
            set.key
        );
        Diagnostic::new(Code::NoProduct, message).set_default_span(&set.spans.size)
    };
    let (die_shape, shape_name) = match set.outline.shape {
        Shape::Rect { .. } => (DieShape::Rect, "rectangle"),
        Shape::Circle => (DieShape::Circle, "circle"),
        Shape::Hex | Shape::HexFlat => (DieShape::Hex, "hexagon"),
        Shape::Custom(_) if set.net.is_some() => {
            return Err(create_error("which is folded from a net".into()));
        }
        Shape::Custom(_) => return Err(create_error("which has an outline of its own".into())),
    };
    let stock = match set.kind {
        Kind::Cards => Stock::Card,
        Kind::Boards => Stock::Board,
        _ => Stock::Chip,
    };
    // Any piece can be made of card stock, but cards of a thicker stock cannot be shuffled.
    let is_candidate = |product: &&Product| {
        product.die_shape == die_shape && (stock != Stock::Card || product.stock == stock)
    };
    let mut matches: Vec<_> = get_products(shop)
        .iter()
        .filter(is_candidate)
        .map(|product| compare_product(set, product))
        .collect();
    let tolerance = if die_shape == DieShape::Hex {
        HEX_TOLERANCE
    } else {
        TOLERANCE
    };
    let is_within_tolerance = |candidate: &ProductMatch| candidate.size_error.fits_in(tolerance);
    // A fitting product of the preferred stock sorts first, and the others by size error, to 0.01 mm.
    matches.sort_by_key(|candidate| {
        let is_other_stock = candidate.product.stock != stock;
        let rounded_error = (candidate.size_error.to_mm() * 100.0).round() as u64;
        (
            is_other_stock || !is_within_tolerance(candidate),
            rounded_error,
            is_other_stock,
        )
    });
    if matches.first().is_some_and(is_within_tolerance) {
        return Ok(matches.swap_remove(0));
    }
    let error = create_error(format!("a {shape_name} of {}", set.outline.size));
    let Some(nearest_size) = matches.first().map(ProductMatch::get_size) else {
        return Err(error);
    };
    let suggestions = matches
        .iter()
        .take(3)
        .map(|candidate| format!("{} ({})", candidate.product.name, candidate.get_size()));
    let [width, height] =
        [nearest_size.width, nearest_size.height].map(|side| side.to_string().replace(' ', ""));
    Err(error
        .add_hint(format!(
            "the nearest are {}",
            strings::format_list(suggestions, 3)
        ))
        .add_hint(format!(
            "for the first, write size = [\"{width}\", \"{height}\"]"
        )))
}

fn compare_product(set: &Set, product: &'static Product) -> ProductMatch {
    let size = set.outline.size;
    let is_landscape = |size: Size| size.width > size.height;
    let is_rotated = match set.outline.shape {
        Shape::Hex => true,
        Shape::Rect { .. } => {
            product.size != product.size.to_transposed()
                && is_landscape(size) != is_landscape(product.size)
        }
        _ => false,
    };
    let oriented_size = if is_rotated {
        size.to_transposed()
    } else {
        size
    };
    let get_difference = |a: Length, b: Length| (a - b).max(b - a);
    let size_error = get_difference(oriented_size.width, product.size.width)
        .max(get_difference(oriented_size.height, product.size.height));
    ProductMatch {
        product,
        is_rotated,
        size_error,
    }
}
