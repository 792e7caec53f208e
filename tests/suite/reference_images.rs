//! Compares what the binary renders with the images in `tests/reference_images/expected`.
//!
//! Each test renders one group of images, from `tests/reference_images/games` or from `components`, and
//! owns the directory of that name. `docs/testing.md` says how to review and accept changes.

mod comparison;
mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use comparison::find_mismatch;
use image::RgbaImage;
use store::{assert_group_matches, get_expected_directory, read_images};

use crate::support::{TestDirectory, create_card_game, render_pdf};

/// Images by their name within a group.
type Images = BTreeMap<String, RgbaImage>;

/// The resolution of exported faces, at which 0.3 mm is 1.4 pixels.
const FACE_DPI: f64 = 120.0;
/// The resolution of whole sheets, at which 0.3 mm is half a pixel and shows in the antialiasing.
const SHEET_DPI: f64 = 45.0;
const MAX_TOTAL_BYTES: u64 = 3_000_000;

/// The name of each layout's images, and its arguments to `build`.
const LAYOUTS: [(&str, &str); 20] = [
    ("duplex", "--only cards --only disks"),
    ("duplex-short-flip", "--only cards --flip short"),
    ("duplex-back-offset", "--only cards --back-offset 2,-1"),
    ("fold", "--only cards --layout fold"),
    ("single", "--only cards --layout single"),
    ("gap", "--only cards --gap 4mm --margin 12mm"),
    ("marks-lines", "--only cards --marks lines"),
    (
        "marks-outlines",
        "--only cards --only hexes --marks outlines",
    ),
    ("marks-none", "--only cards --marks none"),
    ("marks-silhouette", "--only disks --marks silhouette"),
    ("pack-straight", "--only disks --only hexes"),
    (
        "pack-tight",
        "--only disks --only hexes --pack tight --margin 10mm",
    ),
    (
        "pack-tight-staggered",
        "--only many-disks --pack tight --margin 10mm",
    ),
    ("low-ink-draft", "--only cards --low-ink --draft"),
    ("cover", "--only cards --cover"),
    ("blocks", "--only counters"),
    (
        "mark-gap",
        "--only cards --mark-gap 3mm --margin 5mm,5mm,25mm,5mm",
    ),
    ("net", "--only die"),
    ("split-board", "--only board"),
    ("paper-fit", "--only board --paper fit"),
];

fn get_game_directory(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/reference_images/games")
        .join(name)
}

/// Runs Punchboard on `game_directory`, and returns the temporary directory that holds its output.
#[track_caller]
fn run_on_game(arguments: &str, game_directory: &Path) -> TestDirectory {
    let directory = TestDirectory::new();
    let output = directory
        .create_command(arguments)
        .arg(game_directory)
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "`{arguments}` failed:\n{stderr}");
    assert!(
        !stderr.contains("system-font"),
        "a reference image depends on a system font:\n{stderr}"
    );
    directory
}

/// Returns the only visible entry of `directory`'s `output`: a game's PDF, or its export directory.
fn get_output_path(directory: &TestDirectory) -> PathBuf {
    let entries = std::fs::read_dir(directory.get_path("output"))
        .unwrap()
        .map(Result::unwrap);
    let mut entries = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let path = entries.next().unwrap().path();
    assert!(
        entries.next().is_none(),
        "expected one game's output beside {}",
        path.display()
    );
    path
}

/// Returns each exported face, named `<set>.<piece>.<side>`.
#[track_caller]
fn export_faces(game_directory: &Path, arguments: &str) -> Images {
    let directory = run_on_game(
        &format!("export png --dpi {FACE_DPI} {arguments}"),
        game_directory,
    );
    read_images(&get_output_path(&directory).join("png"))
}

#[track_caller]
fn build_pdf(game_directory: &Path, arguments: &str) -> Vec<u8> {
    let directory = run_on_game(&format!("build {arguments}"), game_directory);
    std::fs::read(get_output_path(&directory)).unwrap()
}

/// Returns each page of the PDF as hayro renders it, named `<prefix>.page-<number>`.
#[track_caller]
fn render_pages(game_directory: &Path, arguments: &str, prefix: &str) -> Images {
    let pages = render_pdf(build_pdf(game_directory, arguments), SHEET_DPI)
        .into_iter()
        .zip(1..);
    pages
        .map(|(page, number)| (format!("{prefix}.page-{number:02}"), page.pixels))
        .collect()
}

/// Checks a game's faces through both writers: each as a PNG, and all of them on the PDF's pages.
#[track_caller]
fn assert_faces_and_pages_match(group: &str) {
    let game_directory = get_game_directory(group);
    let mut images = export_faces(&game_directory, "");
    images.extend(render_pages(&game_directory, "", "pdf"));
    assert_group_matches(group, &images);
}

#[test]
fn text_features_match() {
    assert_faces_and_pages_match("text");
}

#[test]
fn markdown_blocks_match() {
    let images = export_faces(&get_game_directory("markdown"), "");
    assert_group_matches("markdown", &images);
}

#[test]
fn svg_features_match() {
    assert_faces_and_pages_match("svg");
}

#[test]
fn built_in_templates_match() {
    let images = export_faces(&get_game_directory("built-ins"), "");
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("templates")).unwrap()
    {
        let file_name = entry.unwrap().file_name().into_string().unwrap();
        let Some(template) = file_name.strip_suffix(".svg") else {
            continue;
        };
        let has_image = images
            .keys()
            .any(|name| name.split('.').any(|part| part == template));
        assert!(
            has_image,
            "no set or piece of the `built-ins` game is named after `{template}`"
        );
    }
    assert_group_matches("built-ins", &images);
}

#[test]
fn bleed_matches() {
    assert_group_matches(
        "bleed",
        &export_faces(&get_game_directory("bleed"), "--bleed"),
    );
}

#[test]
fn draft_marks_match() {
    assert_group_matches(
        "draft",
        &export_faces(&get_game_directory("draft"), "--draft"),
    );
}

#[test]
fn sheet_layouts_match() {
    let game_directory = get_game_directory("layouts");
    let pages = LAYOUTS
        .iter()
        .flat_map(|(name, arguments)| render_pages(&game_directory, arguments, name));
    assert_group_matches("layouts", &pages.collect());
}

#[test]
fn first_sheet_of_each_example_game_matches() {
    let mut images = Images::new();
    for entry in
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("components")).unwrap()
    {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        // This game's first set is blank cards.
        let arguments = if name == "ataraxis" {
            "--only reference --only frame"
        } else {
            ""
        };
        let pdf = build_pdf(&entry.path(), arguments);
        // Rendering every page would take most of the test's time.
        let mut document = lopdf::Document::load_mem(&pdf).unwrap();
        let later_pages: Vec<u32> = document.get_pages().into_keys().skip(1).collect();
        document.delete_pages(&later_pages);
        let mut first_page = Vec::new();
        document.save_to(&mut first_page).unwrap();
        images.insert(name, render_pdf(first_page, SHEET_DPI).remove(0).pixels);
    }
    assert_group_matches("components", &images);
}

#[test]
fn each_expected_directory_has_a_game_and_the_total_size_is_bounded() {
    let mut total_bytes = 0;
    for entry in walkdir::WalkDir::new(get_expected_directory()).min_depth(1) {
        let entry = entry.unwrap();
        if entry.depth() == 1 {
            let group = entry.file_name().to_str().unwrap();
            let has_game = group == "components" || get_game_directory(group).is_dir();
            assert!(
                has_game,
                "{} is orphaned: no game has that name",
                entry.path().display()
            );
        } else {
            total_bytes += entry.metadata().unwrap().len();
        }
    }
    assert!(
        total_bytes < MAX_TOTAL_BYTES,
        "the reference images take {total_bytes} bytes"
    );
}

#[test]
fn tolerance_detects_a_changed_word_and_a_shift_of_0_3_mm() {
    let render_card = |word: &str, text_x: f64, square_y: f64| {
        let body = format!(
            r#"<text x="{text_x}" y="20" font-size="2.8">Draw {word} cards</text>
<rect x="20" y="{square_y}" width="3" height="3" fill="gold"/>"#
        );
        let game = create_card_game("", &body);
        let mut images = export_faces(&game.get_path(""), "");
        images.extend(render_pages(&game.get_path(""), "", "pdf"));
        images
    };
    let expected = render_card("two", 10.0, 40.0);
    assert_eq!(expected.len(), 2, "expected one face and one page");
    for (change, actual, is_mismatch) in [
        ("nothing", render_card("two", 10.0, 40.0), false),
        ("one word", render_card("ten", 10.0, 40.0), true),
        ("the text's x", render_card("two", 10.3, 40.0), true),
        ("a light square's y", render_card("two", 10.0, 40.3), true),
    ] {
        for (name, image) in &expected {
            assert_eq!(
                find_mismatch(image, &actual[name]).is_some(),
                is_mismatch,
                "{change} changed in {name}"
            );
        }
    }
}
