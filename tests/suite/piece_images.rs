//! `piece:` references, which show the face of another piece.

use punchboard::{Options, Project};

use crate::support::*;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255, 255, 255];
const UNITS: &str = r#"[disks.units]
size = "20mm"
front = "unit.svg"
back = "blue.svg"
pieces = [{ name = "Guards", color = "red" }, { name = "Scouts", color = "green" }]
[cards.deck]"#;

/// A card with this `body`, and two disks whose colour extends into their bleed.
fn create_showing_game(fields: &str, body: &str) -> TestDirectory {
    let create_unit = |color: &str| {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><rect x="-2" y="-2" width="24" height="24" fill="{color}"/></svg>"#
        )
    };
    let directory = create_card_game(
        fields,
        &format!(r#"<rect width="60" height="80" fill="white"/>{body}"#),
    )
    .with_file("unit.svg", create_unit("{{ color }}"))
    .with_file("blue.svg", create_unit("blue"));
    directory.replace_text("game.toml", "[cards.deck]", UNITS);
    directory
}

fn create_image_game(path: &str) -> TestDirectory {
    let body = format!(r#"<image href="piece:{path}" x="10" y="10" width="40" height="40"/>"#);
    create_showing_game("", &body)
}

fn get_card_fingerprints(directory: &TestDirectory, only: &[&str]) -> [String; 2] {
    let options = Options {
        only: only.iter().map(|selector| selector.to_string()).collect(),
        ..Options::default()
    };
    let project = Project::open(directory.get_path(""), &options).unwrap();
    ["input_fingerprint", "appearance_fingerprint"]
        .map(|key| list_front_fingerprints(&project, key).pop().unwrap())
}

#[test]
fn shows_a_front_or_a_back_cut_to_its_outline() {
    for (path, color) in [("units/guards", RED), ("units/guards.back", BLUE)] {
        let front = create_image_game(path).export_front();
        let bounds = front.get_color_bounds(color);
        assert!((bounds.width() - 40.0).abs() < 0.3, "{bounds:?}");
        assert_eq!(front.get_color_at(30.0, 30.0), color);
        assert_eq!(front.get_color_at(12.0, 12.0), WHITE);
    }
}

#[test]
fn shows_a_piece_in_a_markdown_table() {
    let fields = r#"text = "| a | b |\n|-|-|\n| ![](piece:units/guards) | ![](piece:units/guards.back '9mm') |""#;
    let body = r#"<rect id="box" x="5" y="5" width="50" height="70" fill="none"/>
        <text font-size="3" style="shape-inside:url(#box)">{{ text | markdown }}</text>"#;
    let front = create_showing_game(fields, body).export_front();
    assert!((front.get_color_bounds(RED).height() - 12.0).abs() < 0.3);
    assert!((front.get_color_bounds(BLUE).height() - 9.0).abs() < 0.3);
}

#[test]
fn fingerprints_follow_the_shown_piece_alone() {
    let directory = create_image_game("units/guards");
    let original = get_card_fingerprints(&directory, &[]);
    assert_eq!(get_card_fingerprints(&directory, &["deck"]), original);
    directory.replace_text("game.toml", "green", "yellow");
    assert_eq!(get_card_fingerprints(&directory, &["deck"]), original);
    directory.replace_text("game.toml", "\"red\"", "\"black\"");
    let changed = get_card_fingerprints(&directory, &["deck"]);
    assert_ne!(changed[0], original[0]);
    assert_ne!(changed[1], original[1]);
}

#[test]
fn update_reprints_the_piece_that_shows_a_changed_one() {
    let directory = create_image_game("units/guards");
    directory.assert_success("build -o old.pdf");
    directory.replace_text("game.toml", "\"red\"", "\"blue\"");
    directory.assert_success("build --since old.pdf --only deck");
    let pages = render_pdf(directory.read_file("output/test-update.pdf"), 50.0);
    let mut regions = pages.iter().flat_map(|page| page.find_color_regions(BLUE));
    assert!(regions.any(|bounds| bounds.width() > 38.0));
}

#[test]
fn shown_text_has_the_uniform_size_of_its_set() {
    let directory = create_image_game("units/guards");
    let unit = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><rect id="box" x="4" y="6" width="12" height="8" fill="none"/>
        <text font-size="3.5" data-shrink="uniform" style="shape-inside:url(#box)">{{ name }}</text></svg>"#;
    directory.write_file("unit.svg", unit);
    let full_size = get_card_fingerprints(&directory, &["deck"]);
    directory.replace_text("game.toml", "Scouts", "Skirmishers");
    let shrunk = get_card_fingerprints(&directory, &["deck"]);
    assert_ne!(shrunk[1], full_size[1]);
    assert_eq!(get_card_fingerprints(&directory, &[]), shrunk);
}

#[test]
fn reports_the_errors_of_a_shown_piece_outside_the_selection() {
    let directory = create_image_game("units/guards");
    directory.replace_text(
        "unit.svg",
        "</svg>",
        r#"<image href="absent.png" width="9" height="9"/></svg>"#,
    );
    directory.assert_failure("build --only deck", &["absent.png"]);
}

#[test]
fn rejects_a_reference_that_names_no_face() {
    for (path, expected) in [
        (
            "units/gaurds",
            &["has no piece with the id `gaurds`", "`guards`"][..],
        ),
        ("unit/guards", &["names no set", "`units`"]),
        ("deck/a.back", &["`deck/a` has no back"]),
    ] {
        create_image_game(path).assert_failure("check", expected);
    }
}

#[test]
fn rejects_a_cycle_and_names_it() {
    create_image_game("deck/a").assert_failure("check", &["cycle: deck/a → deck/a"]);
    let directory = create_image_game("units/guards");
    directory.replace_text(
        "unit.svg",
        "</svg>",
        r#"<image href="piece:deck/a" width="9" height="9"/></svg>"#,
    );
    directory.assert_failure("check", &["cycle: deck/a → units/guards → deck/a"]);
}

#[test]
fn limits_the_length_of_a_chain() {
    let body = r#"{% if number > 0 %}<image href="piece:deck/n{{ number - 1 }}" width="60" height="80"/>{% endif %}"#;
    let set = "[cards.deck]\nsize = [\"60mm\", \"80mm\"]\nfront = \"front.svg\"\nid = \"n{{ number }}\"\neach = { number = \"range(9)\" }";
    let directory = create_game(set).with_file("front.svg", create_svg(body));
    directory.assert_success("check");
    directory.replace_text("game.toml", "range(9)", "range(10)");
    directory.assert_failure("check", &["the limit is 8 references"]);
}
