//! The bleed that a PDF gets from art that ends at the cut.

use crate::support::*;

const FULL_IMAGE: &str = "<image width='60' height='80' href='a.png'/>";

/// Its quadrants are red, green, blue and black, in reading order.
fn create_quadrant_png(width: u32, height: u32) -> Vec<u8> {
    create_png(width, height, |x, y| {
        let index = usize::from(x >= width / 2) + 2 * usize::from(y >= height / 2);
        let [red, green, blue] = [RED, GREEN, BLUE, BLACK][index];
        [red, green, blue, 255]
    })
}

#[test]
fn extends_each_side_and_corner_of_an_image() {
    let rounded = format!(
        "<clipPath id='c'><rect width='60' height='80' rx='3'/></clipPath><g clip-path='url(#c)'>{FULL_IMAGE}</g>"
    );
    let filtered = format!("<g filter='saturate(1)'>{FULL_IMAGE}</g>");
    for body in [FULL_IMAGE, &rounded, &filtered] {
        for (width, height) in [(300, 400), (900, 1200)] {
            let game =
                create_card_game("", body).with_file("a.png", create_quadrant_png(width, height));
            game.replace_text("game.toml", "pieces =", "corner = \"3mm\"\npieces =");
            let page = &game.build_pages("--marks none", 150.0)[0];
            for color in [RED, GREEN, BLUE] {
                let bounds = page.get_color_bounds(color);
                assert!((bounds.width() - 33.0).abs() < 0.6, "{body}: {bounds:?}");
                assert!((bounds.height() - 43.0).abs() < 0.6, "{body}: {bounds:?}");
            }
            let origin = page.get_color_bounds(RED).origin();
            // Along the diagonal of each corner, from the bleed into the card.
            for step in 1..16 {
                let inset = f64::from(step) / 2.0;
                let get_color = |x, y| page.get_color_at(origin.x + x, origin.y + y);
                let corners = [
                    get_color(inset, inset),
                    get_color(66.0 - inset, inset),
                    get_color(inset, 86.0 - inset),
                    get_color(66.0 - inset, 86.0 - inset),
                ];
                for (color, expected) in corners.into_iter().zip([RED, GREEN, BLUE, BLACK]) {
                    assert!(
                        is_similar_color(color, expected),
                        "{body} at {inset}: {corners:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn adds_no_colour_under_translucent_art() {
    let png = create_png(600, 800, |x, _| [0, 0, (x / 6) as u8, 128]);
    let game = create_card_game("", FULL_IMAGE).with_file("a.png", png);
    game.assert_success("export png --bleed");
    let front = MeasuredImage::open(&game.get_path("output/test/png/deck/a.front.png"), 300.0);
    for (x, y) in [
        (33.0, 1.0),
        (33.0, 3.3),
        (3.3, 3.3),
        (62.7, 43.0),
        (65.0, 85.0),
    ] {
        let [red, ..] = front.get_color_at(x, y);
        assert!(red.abs_diff(127) <= 2, "{red} at {x}, {y}");
    }
}

#[test]
fn stores_no_bleed_for_shared_cuts_and_a_mask_as_grey() {
    let set = "[cards.deck]\nsize = [\"60mm\", \"80mm\"]\nfront = \"front.svg\"\neach = { n = \"range(9)\" }\n";
    let body = format!(
        "<mask id='m'>{FULL_IMAGE}</mask><rect width='60' height='80' fill='rgb({{{{ n * 9 }}}},0,0)' mask='url(#m)'/>"
    );
    let mask = create_png(60, 80, |x, y| {
        let level = (50 + x + y) as u8;
        [level, level, level, 255]
    });
    let game = create_game(set)
        .with_file("front.svg", create_svg(&body))
        .with_file("a.png", mask);
    game.assert_success("build --paper a4");
    // Three by three cards have twelve outer sides, and the mask is not among the colour images.
    assert_eq!(game.extract_images().len(), 12);
}
