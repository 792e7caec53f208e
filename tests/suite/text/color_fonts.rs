//! Colour is a property of each glyph, and UTS #51 decides which characters are emoji.

use std::io::Write;

use super::create_line_card;
use super::test_fonts::*;
use crate::support::*;

const BLUE_SAMPLE_FONT: &str = r#"font-family="Sample Sans 3" fill="blue""#;

/// A glyph document that shows a rectangle of 0.45 × 0.7 em on the baseline.
fn create_svg_glyph(character: char, fill: &str) -> (char, Vec<u8>) {
    let document = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg"><g id="glyph{}"><rect y="-700" width="450" height="700" fill="{fill}"/></g></svg>"#,
        find_glyph_id(character)
    );
    (character, document.into_bytes())
}

#[test]
fn keeps_the_plain_glyphs_of_a_color_font_painted_and_searchable() {
    for tables in [
        vec![
            (b"COLR", create_colr_table('X')),
            (b"CPAL", create_cpal_table(RED)),
        ],
        vec![(b"SVG ", create_svg_table(&[create_svg_glyph('X', "red")]))],
    ] {
        let game = create_line_card("HELM X", BLUE_SAMPLE_FONT)
            .with_file("fonts/color.ttf", create_font(&tables));
        for image in [
            game.export_front(),
            game.build_pages("--marks none", 150.0).remove(0),
        ] {
            let counts = [BLUE, RED].map(|color| image.find_color_regions(color).len());
            assert_eq!(counts, [4, 1]);
        }
        assert!(game.extract_text().contains("HELM"));
    }
}

#[test]
fn paints_svg_glyphs_that_are_compressed_or_use_variables() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(&create_svg_glyph('A', "red").1).unwrap();
    let documents = [
        ('A', encoder.finish().unwrap()),
        create_svg_glyph('B', "var(--color0, black)"),
        create_svg_glyph('C', "var(--color1, red)"),
        create_svg_glyph('D', "currentColor"),
    ];
    let font = create_font(&[
        (b"SVG ", create_svg_table(&documents)),
        (b"CPAL", create_cpal_table(GREEN)),
    ]);
    for (text, color) in [("A", RED), ("B", GREEN), ("C", RED), ("D", BLUE)] {
        let game = create_line_card(text, BLUE_SAMPLE_FONT).with_file("fonts/color.ttf", &font);
        let bounds = game.export_front().get_color_bounds(color);
        let errors = [
            bounds.x0 - 5.0,
            bounds.x1 - 8.6,
            bounds.y0 - 14.4,
            bounds.y1 - 20.0,
        ];
        assert!(
            errors.iter().all(|error| error.abs() < 0.15),
            "{text}: {bounds:?}"
        );
    }
}

#[test]
fn selects_the_presentation_of_an_emoji_by_uts_51() {
    let documents = ['❤', '☕'].map(|character| create_svg_glyph(character, "red"));
    let font = create_font(&[(b"SVG ", create_svg_table(&documents))]);
    for (text, variant, is_colored) in [
        ("☕", "normal", true),
        ("☕\u{fe0e}", "normal", false),
        ("☕", "text", false),
        ("❤", "normal", false),
        ("❤\u{fe0f}", "normal", true),
        ("❤\u{fe0f}", "text", true),
        ("❤", "emoji", true),
    ] {
        let style = format!(r#"style="font-variant-emoji:{variant}""#);
        let game =
            create_line_card(&format!("1 {text}"), &style).with_file("fonts/color.ttf", &font);
        let regions = game.export_front().find_color_regions(RED);
        assert_eq!(
            regions.len(),
            usize::from(is_colored),
            "{text:?} as {variant}"
        );
    }
}
