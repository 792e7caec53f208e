//! `encode_qr`, measured in the finished PDF.

use fast_qr::{ECL, QRBuilder};

use crate::support::{BLACK, RED, TestDirectory, WHITE, create_card_game};

const URL: &str = "https://example.com/?a=1&b=ü#c";

/// A red card with the code of `url` in a box of 37 × 60 mm that asks to be covered.
fn create_qr_game(url: &str) -> TestDirectory {
    let body = r#"<rect x="-9" y="-9" width="80" height="99" fill="red"/>
        <image x="10" y="10" width="37" height="60" preserveAspectRatio="xMidYMid slice" href="{{ url | encode_qr }}"/>"#;
    create_card_game(&format!("url = '{url}'"), body)
}

#[test]
fn prints_every_module_and_the_quiet_zone_as_vectors() {
    let directory = create_qr_game(URL);
    let page = directory.build_pages("", 150.0).remove(0);
    let card = page.get_color_bounds(RED).center();
    let low_ink_page = directory
        .build_pages("--low-ink -o output/test.pdf", 150.0)
        .remove(0);
    let expected = QRBuilder::new(URL.replace('ü', "%C3%BC"))
        .ecl(ECL::M)
        .build()
        .unwrap();
    // With its quiet zone, this code has one module a millimetre.
    assert_eq!(expected.size, 29);
    for row in 0..37_usize {
        for column in 0..37_usize {
            let is_inside = (4..33).contains(&row) && (4..33).contains(&column);
            let is_dark = is_inside && expected[row - 4][column - 4].value();
            let x = card.x - 20.0 + column as f64 + 0.5;
            let y = card.y - 18.5 + row as f64 + 0.5;
            let expected_color = if is_dark { BLACK } else { WHITE };
            assert_eq!(page.get_color_at(x, y), expected_color, "{row}, {column}");
            assert_eq!(
                low_ink_page.get_color_at(x, y),
                expected_color,
                "{row}, {column}"
            );
        }
    }
    assert!(directory.extract_images().is_empty());
}

#[test]
fn shows_nothing_for_blank_and_refuses_long_text() {
    assert_eq!(
        create_qr_game("").export_front().get_color_at(30.0, 40.0),
        RED
    );
    create_qr_game(&"x".repeat(2331)).assert_success("check");
    create_qr_game(&"x".repeat(2332)).assert_failure("check", &["2332 bytes", "front.svg:2"]);
}
