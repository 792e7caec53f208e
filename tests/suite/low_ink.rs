//! Tests of `--low-ink`: it saves ink, and loses neither a difference in colour nor the contrast of text.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

type Rgb = [u8; 3];

/// The resolution at which a band or a halo is at least two pixels wide.
const DPI: f64 = 150.0;

fn measure_ink(page: &MeasuredImage) -> f64 {
    page.pixels
        .pixels()
        .map(|pixel| f64::from(255 - pixel[1]))
        .sum()
}

#[test]
fn adds_no_ink_to_faint_lines_and_preserves_white_lines() {
    let measure_both_modes = |background: &str, stroke_attributes: &str| {
        let lines = format!(
            r#"{{% for y in range(5, 75, 4) %}}<path d="M5 {{{{ y }}}}h50" {stroke_attributes}/>{{% endfor %}}"#
        );
        let directory = create_card_game(
            "",
            &format!(r#"<rect x="-3" y="-3" width="70" height="90" {background}/>{lines}"#),
        );
        ["", " --low-ink"].map(|flag| {
            measure_ink(&directory.build_pages(&format!("--marks none{flag}"), 50.0)[0])
        })
    };
    for stroke_attributes in [
        r#"stroke="skyblue""#,
        r#"stroke="lavender" stroke-width="2""#,
    ] {
        let [full_ink, low_ink] = measure_both_modes(r#"fill="white""#, stroke_attributes);
        assert!(
            low_ink < full_ink * 1.01,
            "{stroke_attributes}: {low_ink} against {full_ink}"
        );
    }
    for background in [
        r#"fill="navy""#,
        r#"fill="orange""#,
        r#"fill-opacity="0.4""#,
    ] {
        let [full_ink, low_ink] = measure_both_modes(background, r#"stroke="white""#);
        let [_, background_ink] = measure_both_modes(background, "");
        assert!(
            low_ink < full_ink && low_ink > background_ink + full_ink * 0.05,
            "{background}: {background_ink}, {low_ink}, {full_ink}"
        );
    }
}

#[test]
fn tints_dark_backgrounds_and_darkens_their_text() {
    let directory = create_card_game(
        "",
        r#"<rect x="-3" y="-3" width="70" height="90" fill="navy"/><text x="9" y="40" font-size="14" fill="white">HHH</text>"#,
    );
    let normal_page = directory.build_pages("--marks none", 100.0).remove(0);
    let low_ink_page = directory
        .build_pages("--marks none --low-ink", 100.0)
        .remove(0);
    assert!(measure_ink(&low_ink_page) < measure_ink(&normal_page) * 0.35);
    assert_eq!(
        low_ink_page
            .find_color_regions([0, 0, 128])
            .iter()
            .filter(|letter| (6.0..12.0).contains(&letter.size().min_side()))
            .count(),
        3
    );
}

#[test]
fn preserves_white_images_and_masked_white_text() {
    let background = r#"<rect x="-3" y="-3" width="70" height="90" fill="navy"/><mask id="m"><rect width="60" height="80" fill="white"/></mask>"#;
    let disk = create_png(99, 99, |x, y| {
        [
            255,
            255,
            255,
            if x.abs_diff(49).pow(2) + y.abs_diff(49).pow(2) < 1600 {
                255
            } else {
                0
            },
        ]
    });
    for body in [
        r#"<image x="9" y="9" width="8" height="8" href="a.png"/>"#,
        r#"<text x="9" y="40" font-size="14" fill="white" mask="url(#m)">H</text>"#,
    ] {
        let page = create_card_game("", &format!("{background}{body}"))
            .with_file("a.png", &disk)
            .build_pages("--marks none --low-ink", 100.0)
            .remove(0);
        assert!(
            page.find_color_regions([0, 0, 64])
                .iter()
                .any(|region| (5.0..12.0).contains(&region.size().min_side())),
            "{body}"
        );
    }
}

/// The page of the game in `directory`, without and with `--low-ink`.
fn build_both_modes(directory: &TestDirectory) -> [MeasuredImage; 2] {
    ["", " --low-ink"].map(|flag| {
        directory
            .build_pages(&format!("--marks none{flag}"), DPI)
            .remove(0)
    })
}

/// The largest difference in one channel.
fn measure_distance(first: Rgb, second: Rgb) -> u8 {
    (0..3)
        .map(|channel| first[channel].abs_diff(second[channel]))
        .max()
        .unwrap()
}

/// The area that has `color`, in square millimetres.
fn measure_color_area(page: &MeasuredImage, color: Rgb) -> f64 {
    let pixels = page.pixels.as_raw().as_chunks::<4>().0.iter();
    let matching = pixels.filter(|[red, green, blue, _]| {
        red.abs_diff(color[0]) < 3 && green.abs_diff(color[1]) < 3 && blue.abs_diff(color[2]) < 3
    });
    matching.count() as f64 * (25.4 / page.dpi).powi(2)
}

#[test]
fn counters_keep_the_color_of_their_side() {
    let directory = create_game(
        r##"[tiles.units]
size = "16mm"
front = "unit.svg"
pieces = [{ name = "Grey", color = "#9aa5a0" }, { name = "Tan", color = "#c8955a" }]
"##,
    )
    .with_file(
        "unit.svg",
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect x="-3" y="-3" width="22" height="22" fill="{{ color }}"/></svg>"#,
    );
    let [full_page, low_ink_page] = build_both_modes(&directory);
    for color in [[0x9a, 0xa5, 0xa0], [0xc8, 0x95, 0x5a]] {
        let area = measure_color_area(&low_ink_page, color);
        assert!(area > 50.0, "{color:?}: {area}");
        assert!(area < measure_color_area(&full_page, color) / 2.0);
    }
}

#[test]
fn hexes_keep_the_color_of_their_terrain() {
    let directory = create_game(
        r##"[boards.map]
grid = { shape = "hex-flat", pitch = "19mm" }
map = ".ws."
legend = { w = { color = "#008000" }, s = { color = "#0000ff" } }
"##,
    );
    let [full_page, low_ink_page] = build_both_modes(&directory);
    for color in [[0, 128, 0], BLUE] {
        let area = measure_color_area(&low_ink_page, color);
        assert!(area > 10.0, "{color:?}: {area}");
        assert!(area < measure_color_area(&full_page, color) / 4.0);
    }
}

#[test]
fn band_survives_clips_borders_and_wide_strokes() {
    for body in [
        r#"<clipPath id="c"><circle cx="30" cy="40" r="10"/></clipPath><rect x="-9" y="-9" width="99" height="99" fill="red" clip-path="url(#c)"/>"#,
        r#"<rect x="9" y="9" width="20" height="20" fill="red" stroke="black" stroke-width="1.8"/>"#,
        r#"<path d="M5 40h50" stroke="red" stroke-width="6"/>"#,
        r#"<rect x="90" y="90" width="200" height="200" fill="red" transform="scale(0.1)"/>"#,
    ] {
        let [_, page] = build_both_modes(&create_card_game("", body));
        let area = measure_color_area(&page, RED);
        assert!((15.0..60.0).contains(&area), "{body}: {area}");
    }
}

#[test]
fn outlined_text_keeps_its_outline_and_fill() {
    for stroke_width in [1.2, 2.4] {
        let body = format!(
            r##"<rect x="-3" y="-3" width="70" height="90" fill="#7ab"/>
<text x="5" y="40" font-size="12" fill="yellow" stroke="black" stroke-width="{stroke_width}" paint-order="stroke">Hippos</text>"##
        );
        let [full_page, low_ink_page] = build_both_modes(&create_card_game("", &body));
        for color in [BLACK, [255, 255, 0]] {
            let expected = measure_color_area(&full_page, color);
            let area = measure_color_area(&low_ink_page, color);
            assert!((area / expected - 1.0).abs() < 0.03, "{area}, {expected}");
        }
    }
}

#[test]
fn text_with_a_filter_keeps_its_color() {
    let body = r#"<text x="5" y="40" font-size="14" fill="red" filter="drop-shadow(1 1 1 grey)">HHH</text>"#;
    let [_, page] = build_both_modes(&create_card_game("", body));
    assert!(measure_color_area(&page, RED) > 20.0);
}

/// The WCAG 2 relative luminance, plus the flare term of the contrast ratio.
fn compute_luminance(color: Rgb) -> f64 {
    let [red, green, blue] = color.map(|channel| match f64::from(channel) / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    });
    0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
}

fn compute_contrast(first: Rgb, second: Rgb) -> f64 {
    let ratio = compute_luminance(first) / compute_luminance(second);
    ratio.max(1.0 / ratio)
}

/// Renders a 20 mm tile in low ink for each background, symbol and text colour. Returns the pixels of each.
fn render_tiles(tiles: &[[Rgb; 3]]) -> Vec<MeasuredImage> {
    let pieces: Vec<_> = tiles
        .iter()
        .enumerate()
        .map(|(index, colors)| {
            let [background, symbol, text] =
                colors.map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"));
            format!(r#"{{ name = "t{index}", background = "{background}", symbol = "{symbol}", ink = "{text}" }}"#)
        })
        .collect();
    let directory = create_game(&format!(
        "[tiles.units]\nsize = \"20mm\"\nfront = \"unit.svg\"\npieces = [{}]\n",
        pieces.join(", ")
    ))
    .with_file(
        "unit.svg",
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><rect x="-3" y="-3" width="26" height="26" fill="{{ background }}"/>
<circle cx="15" cy="10" r="2" fill="{{ symbol }}"/><text x="5" y="13" font-size="9" font-weight="bold" fill="{{ ink }}">I</text></svg>"#,
    );
    directory.assert_success("export png --low-ink --dpi 254");
    (0..tiles.len())
        .map(|index| {
            let path = format!("output/test/png/units/t{index}.front.png");
            MeasuredImage::open(&directory.get_path(&path), 254.0)
        })
        .collect()
}

/// White and greys are common in games, and rare among uniformly random colours.
fn generate_color() -> impl Strategy<Value = Rgb> {
    prop_oneof![
        4 => any::<Rgb>(),
        1 => proptest::array::uniform3(200..=255_u8),
        1 => any::<u8>().prop_map(|level| [level; 3]),
        1 => Just(WHITE),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn colors_stay_distinct_and_text_keeps_its_contrast(
        tiles in proptest::collection::vec(proptest::array::uniform3(generate_color()), 40),
    ) {
        for (image, [background, symbol, text]) in render_tiles(&tiles).iter().zip(tiles) {
            // Exact colours are as distinct between any two pieces as they were.
            prop_assert_eq!(image.get_color_at(0.5, 10.0), background);
            prop_assert_eq!(image.get_color_at(15.0, 10.0), symbol);

            // The symbol stands out from the tint, or from a halo in the original background.
            let symbol_surround = image.get_color_at(17.05, 10.0);
            let min_contrast = compute_contrast(symbol, background).min(2.0) * 0.98;
            prop_assert!(compute_contrast(symbol, symbol_surround) >= min_contrast);

            // This row crosses the stem of the letter. Its first and last pixels are tint.
            let row: Vec<_> = (30..100).map(|x| image.get_color_at(f64::from(x) / 10.0 + 0.05, 10.0)).collect();
            let letter = image.get_color_at(6.35, 10.0);
            let contrast = row.iter().map(|pixel| compute_contrast(letter, *pixel)).fold(1.0, f64::max);
            let min_contrast = compute_contrast(text, background).min(3.0) * 0.98;
            prop_assert!(contrast >= min_contrast, "{:?} on {:?}: {}", text, background, contrast);
            prop_assert!(letter == text || measure_distance(text, WHITE) <= 55);
            prop_assert!(measure_distance(row[0], WHITE) <= 50);
        }
    }
}
