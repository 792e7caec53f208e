//! The product catalogues of the print shops.

use DieShape::{Circle, Hex, Rect};
use Stock::{Board, Card, Chip};

use crate::export::vendor::Shop;
use crate::geometry::{Length, Size};

pub(crate) struct Product {
    pub name: &'static str,
    pub stock: Stock,
    pub die_shape: DieShape,
    /// The trim size, in the orientation of the canvas.
    pub size: Size,
    /// The width and height at 300 dpi, including bleed.
    pub canvas_pixels: [u32; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stock {
    Card,
    Chip,
    Board,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DieShape {
    Rect,
    Circle,
    /// Flat-topped.
    Hex,
}

const fn create_product(
    name: &'static str,
    stock: Stock,
    die_shape: DieShape,
    size: Size,
    canvas_pixels: [u32; 2],
) -> Product {
    Product {
        name,
        stock,
        die_shape,
        size,
        canvas_pixels,
    }
}

const fn from_inches(width: f64, height: f64) -> Size {
    Size::new(Length::from_inches(width), Length::from_inches(height))
}

pub(crate) fn get_products(shop: Shop) -> &'static [Product] {
    match shop {
        Shop::GameCrafter => GAME_CRAFTER,
        Shop::MakePlayingCards => MAKE_PLAYING_CARDS,
    }
}

/// From the shop's product list of January 2024.
const GAME_CRAFTER: &[Product] = &[
    create_product("Poker Deck", Card, Rect, from_inches(2.5, 3.5), [825, 1125]),
    create_product(
        "Euro Poker Deck",
        Card,
        Rect,
        Size::from_mm(63.0, 88.0),
        [825, 1125],
    ),
    create_product(
        "Bridge Deck",
        Card,
        Rect,
        from_inches(2.25, 3.5),
        [750, 1125],
    ),
    create_product(
        "US Game Deck",
        Card,
        Rect,
        Size::from_mm(56.0, 87.0),
        [750, 1125],
    ),
    create_product("Mini Deck", Card, Rect, from_inches(1.75, 2.5), [600, 825]),
    create_product(
        "Micro Deck",
        Card,
        Rect,
        from_inches(1.25, 1.75),
        [450, 600],
    ),
    create_product(
        "Tarot Deck",
        Card,
        Rect,
        from_inches(2.75, 4.75),
        [900, 1500],
    ),
    create_product(
        "Jumbo Deck",
        Card,
        Rect,
        from_inches(3.5, 5.5),
        [1125, 1725],
    ),
    create_product(
        "Business Deck",
        Card,
        Rect,
        from_inches(2.0, 3.5),
        [675, 1125],
    ),
    create_product(
        "Domino Deck",
        Card,
        Rect,
        from_inches(1.75, 3.5),
        [600, 1125],
    ),
    create_product(
        "Mint Tin Deck",
        Card,
        Rect,
        Size::from_mm(52.0, 87.0),
        [750, 1125],
    ),
    create_product(
        "Small Square Deck",
        Card,
        Rect,
        from_inches(2.5, 2.5),
        [825, 825],
    ),
    create_product(
        "Euro Square Deck",
        Card,
        Rect,
        Size::from_mm(70.0, 70.0),
        [900, 900],
    ),
    create_product(
        "Square Deck",
        Card,
        Rect,
        from_inches(3.5, 3.5),
        [1125, 1125],
    ),
    create_product(
        "Circle Deck",
        Card,
        Circle,
        from_inches(3.5, 3.5),
        [1125, 1125],
    ),
    create_product("Hex Deck", Card, Hex, from_inches(3.75, 3.25), [1200, 1050]),
    create_product(
        "Square Shard",
        Card,
        Rect,
        from_inches(0.75, 0.75),
        [300, 300],
    ),
    create_product(
        "Circle Shard",
        Card,
        Circle,
        from_inches(0.75, 0.75),
        [300, 300],
    ),
    create_product("Hex Shard", Card, Hex, from_inches(0.75, 0.66), [300, 300]),
    create_product(
        "Small Circle Chit",
        Chip,
        Circle,
        from_inches(0.5, 0.5),
        [225, 225],
    ),
    create_product(
        "Medium Circle Chit",
        Chip,
        Circle,
        from_inches(0.75, 0.75),
        [300, 300],
    ),
    create_product(
        "Large Circle Chit",
        Chip,
        Circle,
        from_inches(1.0, 1.0),
        [375, 375],
    ),
    create_product(
        "Mini Circle Tile",
        Chip,
        Circle,
        from_inches(1.25, 1.25),
        [450, 450],
    ),
    create_product(
        "Small Square Chit",
        Chip,
        Rect,
        from_inches(0.5, 0.5),
        [225, 225],
    ),
    create_product(
        "Medium Square Chit",
        Chip,
        Rect,
        from_inches(0.75, 0.75),
        [300, 300],
    ),
    create_product(
        "Large Square Chit",
        Chip,
        Rect,
        from_inches(1.0, 1.0),
        [375, 375],
    ),
    create_product(
        "Mini Square Tile",
        Chip,
        Rect,
        from_inches(1.25, 1.25),
        [450, 450],
    ),
    create_product(
        "Small Square Tile",
        Chip,
        Rect,
        from_inches(2.0, 2.0),
        [675, 675],
    ),
    create_product(
        "Medium Square Tile",
        Chip,
        Rect,
        from_inches(2.5, 2.5),
        [825, 825],
    ),
    create_product(
        "Large Square Tile",
        Chip,
        Rect,
        from_inches(3.5, 3.5),
        [1125, 1125],
    ),
    create_product("Domino Chit", Chip, Rect, from_inches(1.0, 2.0), [375, 675]),
    create_product(
        "Domino Tile",
        Chip,
        Rect,
        from_inches(2.0, 4.0),
        [675, 1275],
    ),
    create_product(
        "Mini Hex Tile",
        Chip,
        Hex,
        from_inches(1.25, 1.08),
        [450, 450],
    ),
    create_product(
        "Small Hex Tile",
        Chip,
        Hex,
        from_inches(2.0, 1.75),
        [675, 600],
    ),
    create_product(
        "Medium Hex Tile",
        Chip,
        Hex,
        from_inches(2.5, 2.2),
        [825, 750],
    ),
    create_product(
        "Large Hex Tile",
        Chip,
        Hex,
        from_inches(3.75, 3.25),
        [1200, 1050],
    ),
    create_product(
        "Small Square Board",
        Board,
        Rect,
        from_inches(4.0, 4.0),
        [1275, 1275],
    ),
    create_product(
        "Quarter Board",
        Board,
        Rect,
        from_inches(5.0, 5.0),
        [1575, 1575],
    ),
    create_product(
        "Square Board",
        Board,
        Rect,
        from_inches(8.0, 8.0),
        [2475, 2475],
    ),
    create_product(
        "Large Square Board",
        Board,
        Rect,
        from_inches(10.0, 10.0),
        [3075, 3075],
    ),
    create_product(
        "Half Board",
        Board,
        Rect,
        from_inches(5.0, 10.0),
        [1575, 3075],
    ),
    create_product(
        "Domino Board",
        Board,
        Rect,
        from_inches(4.0, 8.0),
        [1275, 2475],
    ),
    create_product(
        "Skinny Board",
        Board,
        Rect,
        from_inches(4.0, 10.0),
        [1275, 3075],
    ),
    create_product(
        "Sliver Board",
        Board,
        Rect,
        from_inches(2.0, 8.0),
        [675, 2475],
    ),
    create_product(
        "Strip Board",
        Board,
        Rect,
        from_inches(2.0, 10.0),
        [675, 3075],
    ),
    create_product(
        "Accordion Board",
        Board,
        Rect,
        from_inches(8.0, 16.0),
        [2475, 4875],
    ),
    create_product(
        "Bi-Fold Board",
        Board,
        Rect,
        from_inches(9.0, 18.0),
        [2775, 5475],
    ),
    create_product(
        "Quad-Fold Board",
        Board,
        Rect,
        from_inches(18.0, 18.0),
        [5475, 5475],
    ),
    create_product(
        "Medium Six-Fold Board",
        Board,
        Rect,
        from_inches(16.0, 16.0),
        [4875, 4875],
    ),
    create_product(
        "Six-Fold Board",
        Board,
        Rect,
        from_inches(27.0, 18.0),
        [8175, 5475],
    ),
    create_product(
        "Placard Mat",
        Card,
        Rect,
        from_inches(4.0, 3.0),
        [1275, 975],
    ),
    create_product(
        "Postcard Mat",
        Card,
        Rect,
        from_inches(6.0, 4.0),
        [1875, 1275],
    ),
    create_product(
        "US Game Mat",
        Card,
        Rect,
        from_inches(3.25, 4.5),
        [1050, 1425],
    ),
    create_product(
        "Small Square Mat",
        Card,
        Rect,
        from_inches(4.0, 4.0),
        [1275, 1275],
    ),
    create_product(
        "Quarter Mat",
        Card,
        Rect,
        from_inches(5.0, 5.0),
        [1575, 1575],
    ),
    create_product(
        "Square Mat",
        Card,
        Rect,
        from_inches(8.0, 8.0),
        [2475, 2475],
    ),
    create_product(
        "Large Square Mat",
        Card,
        Rect,
        from_inches(10.0, 10.0),
        [3075, 3075],
    ),
    create_product("Half Mat", Card, Rect, from_inches(5.0, 10.0), [1575, 3075]),
    create_product(
        "Domino Mat",
        Card,
        Rect,
        from_inches(4.0, 8.0),
        [1275, 2475],
    ),
    create_product(
        "Skinny Mat",
        Card,
        Rect,
        from_inches(4.0, 10.0),
        [1275, 3075],
    ),
    create_product("Sliver Mat", Card, Rect, from_inches(2.0, 8.0), [675, 2475]),
    create_product("Strip Mat", Card, Rect, from_inches(2.0, 10.0), [675, 3075]),
    create_product("Big Mat", Card, Rect, from_inches(10.0, 16.0), [3075, 4875]),
    create_product("Hex Mat", Card, Hex, from_inches(5.25, 4.5), [1650, 1425]),
    create_product(
        "Large Hex Mat",
        Card,
        Hex,
        from_inches(9.5, 8.25),
        [2925, 2550],
    ),
];

/// The sizes that other programs use to upload to this shop.
const MAKE_PLAYING_CARDS: &[Product] = &[
    create_product("Poker", Card, Rect, from_inches(2.5, 3.5), [822, 1122]),
    create_product(
        "63 x 88 mm",
        Card,
        Rect,
        Size::from_mm(63.0, 88.0),
        [816, 1110],
    ),
    create_product("Bridge", Card, Rect, from_inches(2.25, 3.5), [747, 1122]),
    create_product("Mini US", Card, Rect, Size::from_mm(41.0, 63.0), [555, 816]),
    create_product(
        "Mini Euro",
        Card,
        Rect,
        Size::from_mm(44.0, 67.0),
        [591, 864],
    ),
    create_product("Tarot", Card, Rect, from_inches(2.75, 4.75), [897, 1497]),
    create_product(
        "Square 70 mm",
        Card,
        Rect,
        Size::from_mm(70.0, 70.0),
        [897, 897],
    ),
    create_product(
        "Square 89 mm",
        Card,
        Rect,
        from_inches(3.5, 3.5),
        [1122, 1122],
    ),
    create_product("Jumbo", Card, Rect, from_inches(3.5, 5.0), [1122, 1572]),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_about_an_eighth_inch_of_bleed_to_every_product() {
        for product in GAME_CRAFTER.iter().chain(MAKE_PLAYING_CARDS) {
            for (side, pixels) in [product.size.width, product.size.height]
                .into_iter()
                .zip(product.canvas_pixels)
            {
                let bleed = (f64::from(pixels) / 300.0 - side.to_inches()) / 2.0;
                assert!((0.115..0.23).contains(&bleed), "{}: {bleed}", product.name);
            }
        }
    }
}
