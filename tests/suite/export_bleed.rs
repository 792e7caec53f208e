//! Tests of the bleed that an image export adds to a face.

use crate::support::*;

#[test]
fn extended_bleed_has_no_seam_at_the_trim_line() {
    for art in [
        r#"<rect width="60" height="80" fill="navy"/>"#,
        r#"<image width="60" height="80" href="a.png"/>"#,
    ] {
        let body = format!(r#"<rect width="60" height="80" fill="white"/>{art}"#);
        let directory = create_card_game("", &body).with_file(
            "a.png",
            create_png(600, 800, |x, _| [(x / 5) as u8, 0, 128, 255]),
        );
        for dpi in [150, 300] {
            directory.assert_success(&format!("export png --bleed --dpi {dpi}"));
            let path = directory.get_path("output/test/png/deck/a.front.png");
            let image = MeasuredImage::open(&path, dpi.into());
            // Only white has any green.
            let max_green = image.pixels.pixels().map(|pixel| pixel[1]).max();
            assert!(max_green < Some(8), "{art} at {dpi} dpi: {max_green:?}");
        }
    }
}

#[test]
fn sheet_has_no_seam_at_the_trim_line() {
    let body =
        r#"<rect width="60" height="80" fill="white"/><rect width="60" height="80" fill="navy"/>"#;
    let directory = create_card_game("count = 3", body);
    for dpi in [100, 170] {
        directory.assert_success(&format!("export png --sheets --marks none --dpi {dpi}"));
        let image = MeasuredImage::open(
            &directory.get_path("output/test/png/page-01.png"),
            dpi.into(),
        );
        let row = image.find_color_regions([0, 0, 128])[0];
        assert!(row.width() > 182.0, "the cards have no bleed: {row:?}");
        // Only white has any green.
        let max_green = image
            .list_colors(row.inset(-0.6))
            .map(|color| color[1])
            .max();
        assert!(max_green < Some(8), "{dpi} dpi: {max_green:?}");
    }
}
