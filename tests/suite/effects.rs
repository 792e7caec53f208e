//! Masks, gradients, clips and shadows: what stays vector in a PDF, and agreement with resvg.

use image::RgbImage;
use kurbo::Rect;

use crate::support::*;

const PANEL: &str = r#"x="10" y="10" width="40" height="60""#;
const PANEL_INTERIOR: Rect = Rect::new(11.0, 11.0, 49.0, 69.0);
const BACKDROP: &str = r#"<rect x="20" y="5" width="20" height="70" fill="teal"/>"#;
const STOPS: &str = r#"<stop stop-color="red"/><stop offset="1" stop-color="blue"/>"#;
const SHADOW: &str = r#"<filter id="s"><feDropShadow dx="1" dy="2" stdDeviation="1"/></filter>"#;
const DPI: f64 = 150.0;

fn render_pdf_page(game: &TestDirectory) -> MeasuredImage {
    game.replace_text("game.toml", "[cards.deck]", "[cards.deck]\nbleed = \"0mm\"");
    game.build_pages("--paper 60mmx80mm --margin 0mm --marks none", DPI)
        .remove(0)
}

/// Renders `markup` on white, at the size of `model`.
fn render_svg(markup: &[u8], model: &MeasuredImage) -> MeasuredImage {
    let tree = usvg::Tree::from_data(markup, &Default::default(), &Default::default()).unwrap();
    let (width, height) = model.pixels.dimensions();
    let mut pixmap = tiny_skia::Pixmap::new(width, height).unwrap();
    pixmap.fill(tiny_skia::Color::WHITE);
    let scale = (model.dpi / 25.4) as f32 * 60.0 / tree.size().width();
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(scale, scale),
        &mut pixmap.as_mut(),
    );
    MeasuredImage {
        pixels: image::RgbaImage::from_raw(width, height, pixmap.take()).unwrap(),
        dpi: model.dpi,
    }
}

/// Asserts that the PDF, the PNG and the SVG of `body` match resvg, and that the PDF has `image_count` images.
#[track_caller]
fn assert_matches_resvg(body: &str, image_count: usize) {
    let game = create_card_game("", body);
    let page = render_pdf_page(&game);
    assert_eq!(count_images(&game), image_count, "{body}");
    game.assert_success(&format!("export png --dpi {DPI}"));
    game.assert_success("export svg");
    let png = MeasuredImage::open(&game.get_path("output/test/png/deck/a.front.png"), DPI);
    let svg = render_svg(&game.read_file("output/test/svg/deck/a.front.svg"), &png);
    for (format, actual) in [("PDF", page), ("PNG", png), ("SVG", svg)] {
        let expected = render_svg(create_svg(body).as_bytes(), &actual);
        let difference = actual.measure_difference(&expected);
        assert!(difference < 1.2, "{format} differs by {difference}: {body}");
    }
}

/// The number of images in the PDF, without their alpha channels.
fn count_images(game: &TestDirectory) -> usize {
    let document = game.load_pdf();
    let streams = document
        .objects
        .values()
        .filter_map(|object| object.as_stream().ok());
    let images: Vec<_> = streams.filter(|stream| stream.dict.has(b"Width")).collect();
    images.len()
        - images
            .iter()
            .filter(|image| image.dict.has(b"SMask"))
            .count()
}

fn create_jpeg(width: u32, height: u32, color: [u8; 3]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let pixels = RgbImage::from_pixel(width, height, color.into());
    pixels
        .write_to(&mut file, image::ImageFormat::Jpeg)
        .unwrap();
    file.into_inner()
}

/// Three cards with the template `body`. Each has a JPEG of its own colour and proportions as `art`.
fn create_art_deck(body: &str) -> TestDirectory {
    let set = r#"[cards.deck]
size = ["60mm", "80mm"]
front = "front.svg"
pieces = [{ art = "a.jpg" }, { art = "b.jpg" }, { art = "c.jpg" }]"#;
    create_game(set)
        .with_file("front.svg", create_svg(body))
        .with_file("a.jpg", create_jpeg(400, 600, RED))
        .with_file("b.jpg", create_jpeg(500, 600, GREEN))
        .with_file("c.jpg", create_jpeg(400, 700, BLUE))
}

#[test]
fn writes_masks_and_complex_clips_as_vectors() {
    let circle = r#"<circle cx="30" cy="30" r="18"/>"#;
    let definitions = [
        format!(r#"<mask id="m"><rect {PANEL} fill="lime"/></mask>"#),
        format!(r#"<mask id="m" mask-type="alpha"><g opacity=".6">{circle}</g></mask>"#),
        format!(
            r#"<mask id="m" x=".2" y=".3" width=".5" height=".4"><rect {PANEL} fill="white"/></mask>"#
        ),
        format!(
            r#"<mask id="n"><g fill="silver">{circle}</g></mask><mask id="m" mask="url(#n)"><rect {PANEL} fill="gray"/></mask>"#
        ),
        format!(
            r#"<linearGradient id="g">{STOPS}</linearGradient><mask id="m"><rect {PANEL} fill="url(#g)"/></mask>"#
        ),
        r#"<mask id="m"/>"#.to_owned(),
        format!(
            r#"<clipPath id="c" transform="rotate(5)">{circle}<path d="M9 30v40h30v-40z"/></clipPath>"#
        ),
        format!(
            r#"<clipPath id="d">{circle}</clipPath><clipPath id="c" clip-path="url(#d)"><path d="M9 30v40h30v-40z"/></clipPath>"#
        ),
        format!(
            r#"<clipPath id="d">{circle}</clipPath><clipPath id="c"><path d="M9 30v40h30v-40z" clip-path="url(#d)"/></clipPath>"#
        ),
    ];
    for definition in definitions {
        let reference = if definition.starts_with("<clipPath") {
            r#"clip-path="url(#c)""#
        } else {
            r#"mask="url(#m)""#
        };
        let content = format!(r#"<rect {PANEL} fill="red"/><circle cx="30" cy="40" r="9"/>"#);
        let group = format!(r#"<g {reference} opacity=".9" transform="rotate(4)">{content}</g>"#);
        assert_matches_resvg(&format!("{definition}{BACKDROP}{group}"), 0);
    }
}

#[test]
fn writes_fading_repeating_and_degenerate_gradients_as_vectors() {
    let fading_stops =
        r#"<stop stop-color="red" stop-opacity=".1"/><stop offset="1" stop-color="blue"/>"#;
    let gradients = [
        (
            "linearGradient",
            r#"x1=".4" x2=".5" y2=".03" spreadMethod="reflect""#,
            STOPS,
        ),
        (
            "linearGradient",
            r#"x1=".4" x2=".7" spreadMethod="repeat""#,
            fading_stops,
        ),
        ("linearGradient", r#"x2="0""#, STOPS),
        (
            "radialGradient",
            r#"r=".12" fr=".03" fx=".48" spreadMethod="reflect""#,
            STOPS,
        ),
        ("radialGradient", "", fading_stops),
        ("radialGradient", r#"r=".3" fr=".3""#, STOPS),
    ];
    for (tag, attributes, stops) in gradients {
        let gradient = format!(r#"<{tag} id="g" {attributes}>{stops}</{tag}>"#);
        assert_matches_resvg(
            &format!(r#"{gradient}{BACKDROP}<rect {PANEL} fill="url(#g)"/>"#),
            0,
        );
    }
}

#[test]
fn paints_square_caps_on_zero_length_lines() {
    assert_matches_resvg(
        r#"<path d="M20 20h0M40 50z" stroke="red" stroke-width="15" stroke-linecap="square"/>"#,
        0,
    );
}

#[test]
fn fills_square_caps_of_zero_length_dashes() {
    let body = r#"<path d="M10 20h45" stroke="red" stroke-width="6" stroke-dasharray="0 10" stroke-linecap="square"/>"#;
    let game = create_card_game("", body);
    assert_eq!(render_pdf_page(&game).find_color_regions(RED).len(), 5);
    // Poppler paints nothing for such a stroke.
    let document = game.load_pdf();
    let page_id = document.page_iter().next().unwrap();
    let operations = document
        .get_and_decode_page_content(page_id)
        .unwrap()
        .operations;
    assert!(operations.iter().all(|operation| operation.operator != "S"));
}

#[test]
fn rasterizes_only_filters() {
    let merged_shadow = r#"<filter id="s"><feGaussianBlur in="SourceAlpha" stdDeviation="1"/><feOffset dx="2"/>
        <feMerge><feMergeNode/><feMergeNode in="SourceGraphic"/></feMerge></filter>"#;
    let blur = r#"<filter id="s"><feGaussianBlur stdDeviation="2 .2"/></filter>"#;
    for filter in [SHADOW, merged_shadow, blur] {
        for transform in ["scale(1)", "rotate(20 30 40)", "skewX(-8)"] {
            let shape = r#"<rect x="18" y="15" width="30" height="50" rx="4" fill="gold" filter="url(#s)"/>"#;
            assert_matches_resvg(
                &format!(r#"{filter}<g transform="{transform}">{shape}</g>"#),
                1,
            );
        }
    }
}

#[test]
fn keeps_resolution_in_huge_filter_region() {
    let filter = r#"<filter id="f" x="-500" y="-500" width="1000" height="1000"><feOffset dx="1"/></filter>"#;
    let game = create_card_game(
        "",
        &format!(r#"{filter}<rect {PANEL} fill="red" filter="url(#f)"/>"#),
    );
    let bounds = render_pdf_page(&game).get_color_bounds(RED);
    assert!(
        (bounds.x0 - 11.0).abs() < 0.2 && (bounds.y1 - 70.0).abs() < 0.2,
        "{bounds:?}"
    );
}

#[test]
fn leaves_no_seams_in_patterns() {
    let tiles = [
        r#"<rect width="7.3" height="7.3"/><circle cx="3" cy="3" r="1"/>"#,
        r#"<rect width="7.3" height="7.3" opacity=".7"/>"#,
        r#"<rect x="-2" y="-2" width="12" height="12" fill-opacity=".7"/>"#,
        r#"<rect width="7.3" height="7.3" fill="white"/><rect width="7.3" height="7.3"/>"#,
        r#"<image width="7.3" height="7.3" href="a.jpg"/>"#,
    ];
    for tile in tiles {
        for degrees in [0, 20] {
            let pattern = format!(
                r#"<pattern id="p" width="7.3" height="7.3" patternUnits="userSpaceOnUse" patternTransform="rotate({degrees})">{tile}</pattern>"#
            );
            let game = create_card_game("", &format!(r#"{pattern}<rect {PANEL} fill="url(#p)"/>"#))
                .with_file("a.jpg", create_jpeg(64, 64, BLACK));
            for (format, image) in [
                ("PDF", render_pdf_page(&game)),
                ("PNG", game.export_front()),
            ] {
                let list_levels = || image.list_colors(PANEL_INTERIOR).map(|color| color[0]);
                let range = list_levels().max().unwrap() - list_levels().min().unwrap();
                assert!(range < 12, "{format} varies by {range}: {pattern}");
            }
        }
    }
}

#[test]
fn keeps_paint_order_and_opacity_in_pattern_with_many_nodes_at_its_edge() {
    let colors = ["red", "blue", "gold", "teal"].into_iter().cycle();
    let stripes: String = (0..8)
        .zip(colors)
        .map(|(index, color)| {
            format!(
                r#"<rect x="-1" y="{}" width="30" height="4" fill="{color}" fill-opacity=".6"/>"#,
                index * 3
            )
        })
        .collect();
    let pattern = format!(
        r#"<pattern id="p" width="25.4" height="25.4" patternUnits="userSpaceOnUse"><circle cx="9" cy="9" r="6"/>{stripes}</pattern>"#
    );
    assert_matches_resvg(
        &format!(r#"{pattern}{BACKDROP}<rect {PANEL} fill="url(#p)" fill-opacity=".8"/>"#),
        0,
    );
}

#[test]
fn leaves_no_hairlines_in_rotated_translucent_image() {
    let body =
        r#"<image x="15" y="15" width="30" height="30" href="a.png" transform="rotate(10)"/>"#;
    let stripes = create_png(20, 20, |x, _| {
        if x % 8 < 4 {
            [255, 0, 0, 150]
        } else {
            [0, 0, 255, 150]
        }
    });
    let image = create_card_game("", body)
        .with_file("a.png", stripes)
        .export_front();
    // On white, no channel can be below 255 - 150. An overflow wraps round to 0.
    let min_level = image.pixels.iter().min();
    assert!(min_level > Some(&80), "{min_level:?}");
}

#[test]
fn stores_one_period_of_repeating_linear_gradient() {
    let gradient = format!(
        r#"<linearGradient id="g" x2=".1" y2=".02" spreadMethod="repeat">{STOPS}</linearGradient>"#
    );
    let game = create_card_game("", &format!(r#"{gradient}<rect {PANEL} fill="url(#g)"/>"#));
    let page = render_pdf_page(&game);
    // The backdrop would add green between two periods.
    assert_eq!(
        page.list_colors(PANEL_INTERIOR).map(|color| color[1]).max(),
        Some(0)
    );
    let objects = game.load_pdf().objects.into_values();
    let shadings = objects.filter(|object| {
        object
            .as_dict()
            .is_ok_and(|entries| entries.has(b"ShadingType"))
    });
    assert_eq!(shadings.count(), 1);
}

#[test]
fn keeps_masked_text_visible_and_searchable_once() {
    let mask = r#"<mask id="m"><rect width="60" height="80" fill="white"/></mask>"#;
    let texts = r#"<text x="9" y="40" font-size="14" fill="red">Veil</text><text x="9" y="60" opacity="0">Secret</text>"#;
    let game = create_card_game("", &format!(r#"{mask}<g mask="url(#m)">{texts}</g>"#));
    assert!(render_pdf_page(&game).get_color_bounds(RED).width() > 10.0);
    assert_eq!(count_images(&game), 0);
    let text = game.extract_text();
    assert_eq!(text.matches("Veil").count(), 1, "{text}");
    assert!(!text.contains("Secret"));
}

#[test]
fn stores_shared_mask_once_and_masked_jpegs_unchanged() {
    let mask = format!(r#"<mask id="m"><image {PANEL} href="mask.png"/></mask>"#);
    let game = create_art_deck(&format!(
        r#"{mask}<image {PANEL} href="{{{{ art }}}}" mask="url(#m)"/>"#
    ))
    .with_file("mask.png", create_png(40, 60, |_, _| [0, 255, 0, 255]));
    let page = game.build_pages("--marks none", 72.0).remove(0);
    let center = page.get_color_bounds(RED).center();
    // The luminance of green is 0.7154.
    assert!(page.get_color_at(center.x, center.y)[2].abs_diff(73) < 4);
    assert_eq!(count_images(&game), 4);
    let jpeg = game.read_file("a.jpg");
    let scan_end = &jpeg[jpeg.len() - 500..];
    assert!(
        game.extract_images()
            .iter()
            .any(|image| image.ends_with(scan_end))
    );
}

#[test]
fn stores_one_shadow_for_different_art() {
    let image =
        format!(r#"<image {PANEL} href="{{{{ art }}}}" preserveAspectRatio="xMidYMid slice"/>"#);
    let game = create_art_deck(&format!(r#"{SHADOW}<g filter="url(#s)">{image}</g>"#));
    // A PNG without an alpha channel has the same outline as a JPEG.
    let pixels = RgbImage::from_pixel(400, 700, BLUE.into());
    pixels.save(game.get_path("c.png")).unwrap();
    game.replace_text("game.toml", "c.jpg", "c.png");
    let page = game.build_pages("--marks none", DPI).remove(0);
    assert_eq!(count_images(&game), 4);
    for color in [RED, GREEN, BLUE] {
        let art = page.get_color_bounds(color);
        assert!(is_similar_color(
            page.get_color_at(art.center().x, art.y1 + 0.5),
            BLACK
        ));
    }
}

#[test]
fn masks_that_differ_only_in_color_interpolation_print_differently() {
    let template = crate::support::create_svg(
        r##"<mask id="m" color-interpolation="{{ name }}"><rect width="60" height="80" fill="#808080"/></mask>
<rect x="10" y="10" width="40" height="60" mask="url(#m)"/>"##,
    );
    let sets = "[cards.deck]\nsize = ['60mm', '80mm']\nfront = 'a.svg'\neach = { name = ['sRGB', 'linearRGB'] }";
    let directory = crate::support::create_game(sets).with_file("a.svg", template);
    let page = &directory.build_pages("", 25.4)[0];
    // The mask passes 50 % of the black in sRGB, and 22 % in linear RGB.
    for expected_level in [127, 200] {
        let pixels = page
            .pixels
            .pixels()
            .filter(|pixel| pixel[0].abs_diff(expected_level) < 5);
        assert!(pixels.count() > 2000, "no card has level {expected_level}");
    }
}
