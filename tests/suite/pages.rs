//! Sets of `[pages]`, on sheets and in exports.

use kurbo::Rect;

use crate::support::*;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const DPI: f64 = 100.0;

/// A set of red pages with these `keys`. `blue.svg` can be their back.
fn create_page_game(keys: &str) -> TestDirectory {
    let create_template = |color| {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {{{{ width }}}} {{{{ height }}}}"><rect width="100%" height="100%" fill="{color}"/></svg>"#
        )
    };
    create_game(&format!("[pages.aid]\nfront = \"red.svg\"\n{keys}"))
        .with_file("red.svg", create_template("red"))
        .with_file("blue.svg", create_template("blue"))
}

#[track_caller]
fn assert_bounds(actual: Rect, expected: [f64; 4]) {
    let edges = [actual.x0, actual.y0, actual.x1, actual.y1];
    let is_near = std::iter::zip(edges, expected).all(|(a, b)| (a - b).abs() < 0.4);
    assert!(is_near, "{actual:?} is not {expected:?}");
}

#[test]
fn fills_the_paper_within_its_margins() {
    let directory = create_page_game("");
    for (flags, expected) in [
        ("", [5.0, 5.0, 205.0, 292.0]),
        ("--paper letter", [5.0, 5.0, 210.9, 274.4]),
        (
            "--paper fit --gap 6mm --mark-gap 3mm",
            [5.0, 5.0, 205.0, 292.0],
        ),
        ("--margin 3mm,3mm,20mm,3mm", [3.0, 3.0, 207.0, 277.0]),
    ] {
        let pages = directory.build_pages(flags, DPI);
        assert_eq!(pages.len(), 1, "{flags}");
        assert_bounds(pages[0].get_color_bounds(RED), expected);
    }
}

#[test]
fn has_no_marks() {
    let directory = create_page_game("");
    for marks in ["corners", "lines", "outlines", "silhouette"] {
        let page = &directory.build_pages(&format!("--marks {marks}"), DPI)[0];
        let mut colors = page.list_colors(Rect::new(0.0, 0.0, 209.5, 296.5));
        assert!(colors.all(|color| color[0] > 250), "{marks}");
    }
}

#[test]
fn prints_each_copy_with_its_back_in_every_layout() {
    let directory = create_page_game("count = 2\nback = \"blue.svg\"");
    for layout in ["duplex", "single", "fold"] {
        let pages = directory.build_pages(&format!("--paper letter --layout {layout}"), DPI);
        assert_eq!(pages.len(), 4, "{layout}");
        for (page, color) in pages.iter().zip([RED, BLUE, RED, BLUE]) {
            assert_bounds(page.get_color_bounds(color), [5.0, 5.0, 210.9, 274.4]);
        }
    }
}

#[test]
fn centers_a_drawing_of_other_proportions() {
    let drawing = create_svg(r#"<rect width="60" height="80" fill="red"/>"#);
    let directory = create_page_game("").with_file("red.svg", drawing);
    let page = &directory.build_pages("", DPI)[0];
    assert_bounds(page.get_color_bounds(RED), [5.0, 15.2, 205.0, 281.8]);
}

#[test]
fn rotated_page_is_drawn_landscape() {
    let drawing = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {{ width }} {{ height }}"><rect width="100%" height="10" fill="red"/></svg>"#;
    let directory = create_page_game("rotate = 90").with_file("red.svg", drawing);
    let page = &directory.build_pages("", DPI)[0];
    assert_bounds(page.get_color_bounds(RED), [195.0, 5.0, 205.0, 292.0]);
}

#[test]
fn rejects_the_keys_of_cut_pieces() {
    create_page_game("size = \"poker\"").assert_failure("check", &["pages take no `size`"]);
}

#[test]
fn cut_files_and_shop_orders_omit_pages() {
    let directory = create_page_game("[cards.deck]");
    directory.assert_success("export cut");
    assert!(!directory.get_path("output/test/cut/sheet-01.svg").exists());
    let cut_files = directory.read_tree("output/test/cut");
    let is_dxf = |path: &&std::path::PathBuf| path.extension().is_some_and(|it| it == "dxf");
    assert_eq!(cut_files.keys().filter(is_dxf).count(), 1);
    let output = directory.run_command("export tgc");
    assert_eq!(output.status, Some(0), "{}", output.stderr);
    assert!(output.stderr.contains("which the order omits"));
}

#[test]
fn built_in_page_prints_its_fields() {
    let fields =
        r##"name = "Scores", type = "Solo", text = "# Round\n1. Roll", side_text = "- Rest""##;
    let directory = create_game(&format!("[pages.aid]\npieces = [{{ {fields} }}]"));
    for paper in ["a4", "letter", "a5"] {
        directory.assert_success(&format!("check --strict --paper {paper}"));
    }
    directory.assert_success("build");
    assert_eq!(
        directory.extract_text(),
        "Scores Solo Round 1. Roll • Rest TEST"
    );
}
