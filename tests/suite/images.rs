//! Images in templates, and agreement between the PDF and PNG output.

use image::codecs::jpeg::JpegEncoder;
use image::{ImageEncoder, RgbImage};

use crate::support::*;

/// A JPEG with an EXIF `orientation`. As stored, its top quarter is green, and the rest is red on the left
/// and blue on the right.
fn create_jpeg(width: u32, height: u32, orientation: u8) -> Vec<u8> {
    let pixels = RgbImage::from_fn(width, height, |x, y| {
        image::Rgb(if y < height / 4 {
            GREEN
        } else if x < width / 2 {
            RED
        } else {
            BLUE
        })
    });
    let exif = [
        b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(),
        &[orientation],
        &[0; 7],
    ]
    .concat();
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(exif).unwrap();
    encoder.encode_image(&pixels).unwrap();
    file
}

/// A game of one card that shows the image `file_name` in a 40 mm square.
fn create_image_game(file_name: &str, bytes: Vec<u8>, attributes: &str) -> TestDirectory {
    create_card_game(
        "",
        &format!(
            r#"<image x="10" y="10" width="40" height="40" href="{file_name}" {attributes}/>"#
        ),
    )
    .with_file(file_name, bytes)
}

/// The mean difference between the card's PDF and its PNG, from 0 to 255.
fn measure_pdf_png_difference(game: &TestDirectory) -> f64 {
    game.replace_text("game.toml", "[cards.deck]", "[cards.deck]\nbleed = \"0mm\"");
    // The paper has the size of the card.
    let page = game
        .build_pages("--paper 60mmx80mm --margin 0mm --marks none", 300.0)
        .remove(0);
    page.measure_difference(&game.export_front())
}

/// Renders a 60 × 80 mm template with `body` on white, with resvg game_without_backdrop.
fn render_with_resvg(body: &str, width: u32, height: u32) -> MeasuredImage {
    let tree =
        usvg::Tree::from_str(&create_svg(body), &Default::default(), &Default::default()).unwrap();
    let mut pixmap = tiny_skia::Pixmap::new(width, height).unwrap();
    pixmap.fill(tiny_skia::Color::WHITE);
    let scale = tiny_skia::Transform::from_scale(width as f32 / 60.0, height as f32 / 80.0);
    resvg::render(&tree, scale, &mut pixmap.as_mut());
    MeasuredImage {
        pixels: image::RgbaImage::from_raw(width, height, pixmap.take()).unwrap(),
        dpi: 300.0,
    }
}

#[test]
fn pdf_and_png_match_resvg_for_each_svg_feature() {
    let geometry = r#"x="10" y="10" width="40" height="60""#;
    let stops = r#"<stop stop-color="red"/><stop offset=".5" stop-color="lime"/><stop offset=".5" stop-color="gold"/><stop offset="1" stop-color="blue"/>"#;
    let fill_rect_with = |paint: String| format!(r#"{paint}<rect {geometry} fill="url(#p)"/>"#);
    let backdrop = r#"<rect x="20" y="5" width="20" height="70" fill="teal"/>"#;
    // Each case is a template body, and whether the PDF must rasterize it.
    let mut features = vec![
        (fill_rect_with(format!(r#"<linearGradient id="p" gradientTransform="rotate(30)">{stops}</linearGradient>"#)), false),
        (fill_rect_with(format!(r#"<radialGradient id="p" fx=".3">{stops}</radialGradient>"#)), false),
        (fill_rect_with(format!(r#"<linearGradient id="p" x2=".3" spreadMethod="reflect">{stops}</linearGradient>"#)), false),
        (backdrop.to_owned() + &fill_rect_with(r#"<linearGradient id="p"><stop stop-color="red" stop-opacity="0"/><stop offset="1"/></linearGradient>"#.into()), false),
        (fill_rect_with(r#"<pattern id="p" x="1" width="12.7" height="12.7" patternUnits="userSpaceOnUse" patternTransform="rotate(20)"><circle cx="6" cy="6" r="4"/></pattern>"#.into()), false),
        (format!(r#"<linearGradient id="p">{stops}</linearGradient><rect {geometry} fill="none" stroke="url(#p)" stroke-width="5" stroke-dasharray="9 3"/>"#), false),
        (r#"<path d="M10 10L50 30Q10 40 30 70" fill="none" stroke="red" stroke-width="4" stroke-linecap="round" stroke-dasharray="8 6" stroke-dashoffset="-3"/>"#.into(), false),
        (r#"<path d="M30 10L45 70L5 30H55L15 70Z" fill-rule="evenodd" fill-opacity=".5" stroke="red" stroke-width="3" paint-order="stroke"/>"#.into(), false),
        (format!(r#"<clipPath id="c"><circle cx="30" cy="30" r="18"/></clipPath><rect {geometry} clip-path="url(#c)"/>"#), false),
        (format!(r#"<clipPath id="c"><circle cx="30" cy="30" r="18"/><path d="M9 30v40h30v-40z"/></clipPath><rect {geometry} clip-path="url(#c)"/>"#), false),
        (format!(r#"<g opacity=".5">{backdrop}<rect {geometry} fill="red"/></g>"#), false),
        (format!(r#"<mask id="m"><circle cx="30" cy="40" r="25" fill="gray"/></mask>{backdrop}<rect {geometry} fill="red" mask="url(#m)"/>"#), false),
        (format!(r#"<filter id="f"><feGaussianBlur stdDeviation="2"/></filter><g transform="rotate(9)"><rect {geometry} filter="url(#f)"/></g>"#), true),
        (r#"<marker id="m" markerWidth="4" markerHeight="4" refX="2" refY="2"><circle cx="2" cy="2" r="2"/></marker><path d="M9 9L50 60" stroke="red" stroke-width="3" marker-end="url(#m)"/>"#.into(), false),
    ];
    let game_without_backdrop = create_card_game(
        "",
        &format!(r#"<rect {geometry} fill="red" style="mix-blend-mode:difference"/>"#),
    );
    assert!(
        measure_pdf_png_difference(&game_without_backdrop) < 0.8
            && game_without_backdrop
                .export_front()
                .get_color_at(30.0, 30.0)
                == RED,
        "nothing blends with the paper"
    );
    for mode in [
        "multiply",
        "screen",
        "overlay",
        "difference",
        "hard-light",
        "luminosity",
    ] {
        features.push((format!(r#"<rect width="60" height="80" fill="wheat"/>{backdrop}<rect {geometry} fill="crimson" style="mix-blend-mode:{mode}"/>"#), false));
    }
    for (body, is_rasterized) in features {
        let game = create_card_game("", &body);
        assert!(
            measure_pdf_png_difference(&game) < 0.8,
            "PDF against PNG: {body}"
        );
        assert_eq!(!game.extract_images().is_empty(), is_rasterized, "{body}");
        let actual = game.export_front();
        let expected = render_with_resvg(&body, actual.pixels.width(), actual.pixels.height());
        assert!(
            actual.measure_difference(&expected) < 0.4,
            "PNG against resvg: {body}"
        );
    }
}

#[test]
fn embeds_jpeg_without_reencoding_and_applies_exif_orientation() {
    for orientation in 1..=8 {
        let bytes = create_jpeg(400, 300, orientation);
        let game = create_image_game("a.jpg", bytes.clone(), "");
        assert!(
            measure_pdf_png_difference(&game) < 0.8,
            "orientation {orientation}"
        );
        // The headers lose their metadata, and the compressed pixels stay as they are.
        let scan_start = bytes
            .windows(2)
            .position(|marker| marker == b"\xff\xda")
            .unwrap();
        assert!(
            matches!(&game.extract_images()[..], [image] if image.ends_with(&bytes[scan_start..]))
        );
    }
    let green_bounds = create_image_game("a.jpg", create_jpeg(400, 300, 6), "")
        .export_front()
        .get_color_bounds(GREEN);
    assert!(
        green_bounds.height() > 39.0 && green_bounds.x0 > 35.0,
        "{green_bounds:?}"
    );
}

#[test]
fn images_follow_preserve_aspect_ratio_and_keep_transparency() {
    let create_half_transparent_png =
        || create_png(400, 200, |x, _| [255, 0, 0, if x < 200 { 255 } else { 0 }]);
    let measure_size = |attributes| {
        create_image_game("a.png", create_half_transparent_png(), attributes)
            .export_front()
            .get_color_bounds(RED)
            .size()
            .round()
    };
    assert_eq!(
        [
            measure_size(""),
            measure_size(r#"preserveAspectRatio="xMinYMid slice""#)
        ],
        [(20.0, 20.0).into(), (40.0, 40.0).into()]
    );
    let mut webp = Vec::new();
    image::load_from_memory(&create_half_transparent_png())
        .unwrap()
        .write_to(std::io::Cursor::new(&mut webp), image::ImageFormat::WebP)
        .unwrap();
    for attributes in [
        "",
        r#"transform="rotate(10)""#,
        r#"style="filter:drop-shadow(2px 2px 0 blue)""#,
    ] {
        let game = create_image_game("a.webp", webp.clone(), attributes);
        assert!(
            measure_pdf_png_difference(&game) < 0.5
                && game.export_front().get_color_bounds(RED).width() > 19.0,
            "{attributes}"
        );
    }
}

#[test]
fn converts_cmyk_jpeg_to_rgb() {
    let game = create_image_game(
        "a.jpg",
        include_bytes!("../fixtures/red-cmyk.jpg").to_vec(),
        "",
    );
    assert!(
        measure_pdf_png_difference(&game) < 0.5
            && is_similar_color(game.export_front().get_color_at(30.0, 30.0), RED)
    );
}

#[test]
fn svg_image_resolves_relative_links_and_is_clipped_to_viewport() {
    let art = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><image width="20" height="9" preserveAspectRatio="none" href="my%20red.png"/></svg>"#;
    for attributes in ["", r#"style="filter:saturate(1)""#] {
        let game = create_image_game("art/a.svg", art.into(), attributes).with_file(
            "art/my red.png",
            create_png(900, 400, |_, _| [255, 0, 0, 255]),
        );
        assert_eq!(
            game.export_front().get_color_bounds(RED).round(),
            kurbo::Rect::new(10.0, 10.0, 50.0, 50.0)
        );
    }
}

#[test]
fn downsamples_high_resolution_image_and_warns_about_low_resolution() {
    let game = create_image_game("a.jpg", create_jpeg(2400, 2400, 1), "");
    game.assert_success("build");
    assert_eq!(
        image::load_from_memory(&game.extract_images()[0])
            .unwrap()
            .width(),
        945
    );
    create_image_game("a.jpg", create_jpeg(200, 200, 1), "")
        .assert_failure("check --strict", &["low-resolution", "127 dpi"]);
}

#[test]
fn accepts_jpeg_with_trailing_data_and_rejects_truncated_jpeg() {
    // A phone's "live" photo has a video after its end marker.
    create_image_game(
        "a.jpg",
        [create_jpeg(400, 400, 1), b"video\xff\xda".into()].concat(),
        "",
    )
    .assert_success("check");
    let mut truncated = create_jpeg(400, 400, 1);
    truncated.truncate(truncated.len() / 2);
    create_image_game("a.jpg", truncated, "").assert_failure("check", &["a.jpg", "truncated"]);
}
