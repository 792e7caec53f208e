//! The content of the files from `export png`, `export svg` and `export cut`.

use std::io::Cursor;

use image::{Rgb, RgbImage};
use kurbo::Rect;

use crate::support::{
    BLACK, BLUE, GREEN, MeasuredImage, RED, TestDirectory, WHITE, create_card_game, create_game,
    create_svg,
};

/// Three cards of 60 × 80 mm, four copies in all, each of one colour and with a black back.
pub fn create_color_deck() -> TestDirectory {
    create_game(
        r##"[cards.deck]
size = ["60mm", "80mm"]
front = "front.svg"
back = "back.svg"
pieces = [
  { name = "Ruby", color = "#f00", count = 2 },
  { name = "Jade", color = "#0f0" },
  { name = "Lapis", color = "#00f" },
]
"##,
    )
    .with_file(
        "front.svg",
        create_svg(r#"<rect width="60" height="80" fill="{{ color }}"/>"#),
    )
    .with_file("back.svg", create_svg(r#"<rect width="60" height="80"/>"#))
}

/// The files under `output/test/<target>`, in order, without the hidden ones.
pub fn list_exported_files(directory: &TestDirectory, target: &str) -> Vec<String> {
    let root = directory.get_path(&format!("output/test/{target}"));
    let entries = walkdir::WalkDir::new(&root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().is_file());
    let names = entries.map(|entry| {
        entry
            .path()
            .strip_prefix(&root)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/")
    });
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    names
}

pub fn open_exported_image(directory: &TestDirectory, name: &str, dpi: f64) -> MeasuredImage {
    MeasuredImage::open(&directory.get_path(&format!("output/test/{name}")), dpi)
}

/// Renders an SVG with resvg, scaled to `width` × `height` pixels.
fn render_svg(bytes: &[u8], (width, height): (u32, u32)) -> tiny_skia::Pixmap {
    let tree = usvg::Tree::from_data(bytes, &Default::default(), &Default::default()).unwrap();
    let mut pixels = tiny_skia::Pixmap::new(width, height).unwrap();
    let scale = tiny_skia::Transform::from_scale(
        width as f32 / tree.size().width(),
        height as f32 / tree.size().height(),
    );
    resvg::render(&tree, scale, &mut pixels.as_mut());
    pixels
}

/// Returns the fraction of RGBA pixels in which a channel differs by more than 96.
fn get_differing_fraction(first: &[u8], second: &[u8]) -> f64 {
    assert_eq!(first.len(), second.len());
    let pairs = first.chunks(4).zip(second.chunks(4));
    let differing = pairs
        .filter(|(a, b)| a[3].max(b[3]) > 0 && a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 96));
    differing.count() as f64 * 4.0 / first.len() as f64
}

#[test]
fn exports_each_face_as_png_at_trim_size() {
    let directory = create_color_deck();
    directory.assert_success("export png");
    assert_eq!(list_exported_files(&directory, "png").len(), 6);
    let ruby = open_exported_image(&directory, "png/deck/ruby.front.png", 300.0);
    assert_eq!(
        (ruby.pixels.dimensions(), ruby.get_color_at(0.0, 0.0)),
        ((709, 945), RED)
    );
    assert_eq!(
        open_exported_image(&directory, "png/deck/jade.back.png", 300.0).get_color_at(30.0, 40.0),
        BLACK
    );
}

#[test]
fn disk_is_transparent_outside_trim_unless_bleed_is_set() {
    let directory = create_game("[disks.coin]\nsize = \"1in\"\nbleed = \"0.1in\"\nfront = \"coin.svg\"").with_file(
        "coin.svg",
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" fill="red"/></svg>"#,
    );
    let export_corner = |flags: &str| {
        directory.assert_success(&format!("export png {flags}"));
        let coin = open_exported_image(&directory, "png/coin/coin.front.png", 300.0).pixels;
        (coin.width(), coin.get_pixel(0, 0).0)
    };
    assert_eq!(export_corner(""), (300, [0; 4]));
    assert_eq!(export_corner("--bleed"), (360, [255, 0, 0, 255]));
    assert_eq!(
        export_corner("--bleed=0.25in --dpi 100"),
        (150, [255, 0, 0, 255])
    );
}

#[test]
fn exports_face_as_jpeg() {
    let directory = create_color_deck();
    directory.assert_success("export png --format jpeg --dpi 50");
    assert!(
        directory
            .read_file("output/test/png/deck/lapis.front.jpg")
            .starts_with(b"\xff\xd8")
    );
    let lapis = open_exported_image(&directory, "png/deck/lapis.front.jpg", 50.0);
    assert_eq!(lapis.find_color_regions(BLUE), [lapis.get_size().to_rect()]);
}

#[test]
fn grid_contains_every_copy_without_gap_or_bleed() {
    let directory = create_color_deck();
    directory.write_file(
        "front.svg",
        create_svg(r#"<rect x="-5" y="-5" width="70" height="90" fill="{{ color }}"/>"#),
    );
    directory.assert_success("export png --grid --dpi 127");
    assert_eq!(
        list_exported_files(&directory, "png"),
        ["deck.01.4x1.back.png", "deck.01.4x1.front.png"]
    );
    let fronts = open_exported_image(&directory, "png/deck.01.4x1.front.png", 127.0).pixels;
    assert_eq!(fronts.dimensions(), (1200, 400));
    assert!(
        fronts
            .enumerate_pixels()
            .all(|(x, _, pixel)| pixel.0[..3] == [RED, RED, GREEN, BLUE][x as usize / 300])
    );

    directory.replace_text("game.toml", "count = 2", "count = 80");
    directory.assert_success("export png --grid --dpi 10");
    let names = list_exported_files(&directory, "png");
    assert_eq!(
        [&names[1], &names[3]],
        ["deck.01.10x7.front.png", "deck.02.6x2.front.png"]
    );
}

#[test]
fn sheet_images_match_pdf_pages() {
    let directory = create_color_deck();
    let flags = "--paper a5 --gap 4mm --cover";
    let pages = directory.build_pages(flags, 50.0);
    directory.assert_success(&format!("export png --sheets --dpi 50 {flags}"));
    assert_eq!(list_exported_files(&directory, "png").len(), pages.len());
    for (number, page) in (1..).zip(&pages) {
        let actual = open_exported_image(&directory, &format!("png/page-{number:02}.png"), 50.0);
        for color in [RED, GREEN, BLUE] {
            assert_same_bounds(
                &actual.find_color_regions(color),
                &page.find_color_regions(color),
                1.1,
            );
        }
    }
    assert!(
        pages
            .iter()
            .any(|page| !page.find_color_regions(GREEN).is_empty())
    );
}

#[track_caller]
fn assert_same_bounds(actual: &[Rect], expected: &[Rect], tolerance: f64) {
    let is_similar = |a: &Rect, b: &Rect| {
        [a.x0 - b.x0, a.y0 - b.y0, a.x1 - b.x1, a.y1 - b.y1]
            .iter()
            .all(|difference| difference.abs() < tolerance)
    };
    let is_all_matched = actual
        .iter()
        .all(|actual| expected.iter().any(|expected| is_similar(actual, expected)));
    assert!(
        is_all_matched && actual.len() == expected.len(),
        "{actual:?}\n{expected:?}"
    );
}

#[test]
fn cut_files_match_pdf_sheets() {
    let directory = create_color_deck();
    let flags = "--paper a5 --gap 6mm --marks none --cover";
    directory.replace_text(
        "game.toml",
        "back = \"back.svg\"",
        "bleed = \"0mm\"\ncount = 2",
    );
    directory.write_file(
        "front.svg",
        create_svg(r#"<rect width="60" height="80" fill="red"/>"#),
    );
    let pages = directory.build_pages(flags, 127.0);
    directory.assert_success(&format!("export cut {flags}"));
    assert_eq!(
        list_exported_files(&directory, "cut"),
        [
            "sheet-01.dxf",
            "sheet-01.svg",
            "sheet-02.dxf",
            "sheet-02.svg"
        ]
    );
    assert_eq!(pages.len(), 3);
    for (number, page) in (1..).zip(&pages[1..]) {
        let cuts = String::from_utf8(
            directory.read_file(&format!("output/test/cut/sheet-{number:02}.svg")),
        )
        .unwrap();
        let cuts = roxmltree::Document::parse(&cuts).unwrap();
        let paths = cuts
            .descendants()
            .filter_map(|node| kurbo::BezPath::from_svg(node.attribute("d")?).ok());
        assert_same_bounds(
            &paths.map(|path| path.control_box()).collect::<Vec<_>>(),
            &page.find_color_regions(RED),
            0.3,
        );
    }
}

const ALL_SVG_FEATURES: &str = r##"
<linearGradient id="l" spreadMethod="reflect" x2="0.3"><stop stop-color="red"/><stop offset="1" stop-color="blue" stop-opacity="0.5"/></linearGradient>
<radialGradient id="r" fx="0.3"><stop stop-color="yellow"/><stop offset="1" stop-color="green"/></radialGradient>
<pattern id="p" width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(30)"><rect width="2" height="4"/></pattern>
<clipPath id="c"><circle cx="50" cy="30" r="8"/></clipPath>
<filter id="f"><feGaussianBlur stdDeviation="0.5"/></filter>
<rect x="-3" y="-3" width="30" height="20" fill="url(#l)"/>
<circle cx="45" cy="10" r="9" fill="url(#r)" stroke="black" stroke-width="2" stroke-dasharray="4 2"/>
<rect x="4" y="20" width="16" height="16" fill="url(#p)"/>
<path d="M22 20h16v16h-16zM26 24h8v8h-8z" fill-rule="evenodd" fill="navy"/>
<g clip-path="url(#c)" opacity="0.8"><rect x="40" y="20" width="20" height="12" fill="purple"/></g>
<rect x="4" y="40" width="16" height="12" fill="lime"/>
<rect x="10" y="42" width="16" height="12" fill="red" style="mix-blend-mode:multiply"/>
<rect x="32" y="42" width="20" height="10" filter="url(#f)" transform="rotate(5 40 45)"/>
<image x="4" y="56" width="20" height="10" href="{{ art }}"/>
<image x="30" y="56" width="10" height="10" href="{{ icon }}"/><image x="44" y="56" width="10" height="10" href="{{ icon }}"/>
<text x="5" y="75" font-size="8" font-weight="bold">{{ name }}</text>"##;

#[test]
fn svg_is_self_contained_and_matches_png() {
    let mut jpeg = Cursor::new(Vec::new());
    let halves = RgbImage::from_fn(400, 200, |x, _| Rgb(if x < 200 { RED } else { BLUE }));
    halves
        .write_to(&mut jpeg, image::ImageFormat::Jpeg)
        .unwrap();
    let directory = create_card_game(
        r#"name = "A <b> & C", art = "art.jpg", icon = "dot.svg""#,
        ALL_SVG_FEATURES,
    )
    .with_file("art.jpg", jpeg.into_inner())
    .with_file(
        "dot.svg",
        create_svg(r#"<circle cx="30" cy="40" r="30" fill="teal"/>"#),
    );
    for (shape, flags, size) in [
        ("rect", "", "60mm"),
        ("rect", "--bleed", "66mm"),
        ("circle", "--draft", "60mm"),
    ] {
        directory.replace_text(
            "game.toml",
            "\nid =",
            &format!("\nshape = \"{shape}\"\nid ="),
        );
        directory.assert_success(&format!("export svg {flags}"));
        directory.assert_success(&format!("export png {flags}"));
        directory.replace_text("game.toml", &format!("\nshape = \"{shape}\""), "");
        let text =
            String::from_utf8(directory.read_file("output/test/svg/deck/a.front.svg")).unwrap();
        let parsed = roxmltree::Document::parse(&text).unwrap();
        assert_eq!(parsed.root_element().attribute("width"), Some(size));
        assert!(!text.contains("<text") && !text.contains("<filter"));
        let mut links = parsed
            .descendants()
            .flat_map(|node| node.attributes())
            .filter(|attribute| attribute.name() == "href");
        assert!(
            links.all(|link| link.value().starts_with('#') || link.value().starts_with("data:"))
        );

        let actual = open_exported_image(&directory, "png/deck/a.front.png", 300.0).pixels;
        let expected = render_svg(text.as_bytes(), actual.dimensions()).take_demultiplied();
        let fraction = get_differing_fraction(&actual, &expected);
        assert!(fraction < 0.003, "{shape} {flags}: {fraction}");
    }
}

#[test]
fn banded_png_has_no_seam() {
    let art = r#"<path d="M0 0L60 80H0Z" fill="red"/><g opacity="0.5"><rect x="50" width="5" height="60" fill="blue"/></g>"#;
    let directory = create_card_game("name = \"A\"", art);
    directory.assert_success("export png --dpi 1270");
    let large = open_exported_image(&directory, "png/deck/a.front.png", 1270.0).pixels;
    assert_eq!(large.dimensions(), (3000, 4000));
    for y in 8..3990 {
        let get_color = |x: u32| <[u8; 3]>::try_from(&large.get_pixel(x, y).0[..3]).unwrap();
        let edge = y * 3 / 4;
        assert!(
            edge > 2490 && edge < 2760
                || [get_color(edge - 3), get_color(edge + 3)] == [RED, WHITE],
            "row {y}"
        );
        assert!(
            y >= 3000 || get_color(2600) == large.get_pixel(2600, 0).0[..3],
            "row {y}"
        );
    }
}

#[test]
fn rejects_oversized_image_before_writing() {
    let directory = create_game("[cards.deck]\n[boards.map]\nsize = \"4000mm\"");
    directory.assert_failure(
        "export png",
        &["map/map.front.png", "500 megapixels", "--dpi"],
    );
    directory.assert_failure("export png --format jpeg --dpi 100", &["100 megapixels"]);
    assert!(!directory.get_path("output").exists());
}

#[test]
fn rejects_flag_of_other_target() {
    let directory = create_color_deck();
    for line in [
        "png --paper a4",
        "png --grid --cover",
        "png --sheets --bleed",
        "png --sheets --grid",
        "png --bleed=-1mm",
        "png --dpi 0",
        "png --base-url https://example.com",
        "svg --dpi 100",
        "cut --bleed",
        "tts --grid",
        "tts --base-url example.com",
        "vtt --format jpeg",
        "tgc --dpi 600",
        "mpc --sheets",
        "gif",
    ] {
        assert_eq!(
            directory.run_command(&format!("export {line}")).status,
            Some(2),
            "{line}"
        );
    }
    assert!(!directory.get_path("output").exists());
}

#[test]
fn hides_progress_without_terminal_and_all_output_when_quiet() {
    let directory = create_color_deck();
    let output = directory.run_command("export png --dpi 20");
    assert!(
        output.stdout.starts_with("Wrote 6 files") && output.stderr.is_empty(),
        "{}",
        output.stderr
    );
    let output = directory.run_command("export tts --dpi 20 --quiet");
    assert_eq!(
        (output.status, output.stdout + &output.stderr),
        (Some(0), String::new())
    );
}
