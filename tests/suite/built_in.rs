//! The built-in templates and icons, on every size and shape and with edge-case content.

use std::collections::HashSet;
use std::fs;

use punchboard::{Options, Project};

use crate::support::*;

const CARDS: [&str; 4] = ["card", "card-art", "card-plain", "card-suit"];
const TOKENS: [&str; 4] = ["disk", "disk-chip", "tile", "tile-maze"];
const BACKS: [&str; 3] = ["back", "back-rays", "back-plain"];

const TYPICAL_PIECES: &str = r#"
  {}, { name = "Dragon" }, { name = 7, icon = "heart" }, { color = "red" }, { cost = 0, art = "art.svg" },
  { name = "Investigation", text = "Draw two cards, then discard one." },
  { name = "Old Mill", type = "Place", cost = 12, color = "W", icon = "wheat", text = "Gain 2 :coin:" },
"#;

/// A set called `set` of the `kind`, with these `keys` and `pieces`.
fn create_set(kind: &str, keys: &str, pieces: &str) -> TestDirectory {
    create_game(&format!("[{kind}.set]\n{keys}\npieces = [{pieces}]")).with_file(
        "art.svg",
        create_svg(r#"<rect width="60" height="80" fill="tan"/>"#),
    )
}

/// Opens the game, and asserts that it has no diagnostics.
#[track_caller]
fn open_project(directory: &TestDirectory) -> Project {
    let manifest = String::from_utf8(directory.read_file("game.toml")).unwrap();
    let project = Project::open(directory.get_path(""), &Options::default());
    let project = project.unwrap_or_else(|report| panic!("{manifest}\n{report}"));
    assert!(project.report.is_empty(), "{manifest}\n{}", project.report);
    project
}

/// The text on the fronts, as a search of the PDF finds it.
fn get_front_text(directory: &TestDirectory) -> String {
    open_project(directory);
    directory.assert_success("build --split --marks none");
    let text = extract_pdf_text(directory.read_file("output/test-fronts.pdf"));
    let (piece_text, _margin_text) = text.split_once(" 50 mm Test").unwrap();
    piece_text.to_owned()
}

fn get_front_fingerprints(directory: &TestDirectory) -> Vec<String> {
    list_front_fingerprints(&open_project(directory), "appearance_fingerprint")
}

fn create_long_pieces() -> String {
    let text =
        "When this enters play, each opponent discards a card unless they pay 2 :coin:. ".repeat(5);
    let dozen: String = (0..12)
        .map(|n| format!(r#"field_{n} = "A value that goes on and on for a good while", "#))
        .collect();
    format!(
        r#"{{ name = "The Extraordinarily Long-Winded Archchancellor of the North", cost = "2 wood, 1 stone",
              type = "Legendary Creature — Human Wizard", text = "{text}", art = "art.svg", icon = "star" }},
           {{ {dozen} name = "Dozen", art = "art.svg" }},
           {{ name = "Knight", text = "Strikes first.", attack = 3, defence = 2, speed = "+1", range = 10 }}"#
    )
}

#[test]
fn fits_typical_and_long_content_on_every_card_size() {
    let sizes = [
        r#""mini-us""#,
        r#""poker""#,
        r#""tarot""#,
        r#""index""#,
        r#""square""#,
        r#"["89mm", "51mm"]"#,
    ];
    for front in CARDS {
        for size in sizes {
            open_project(&create_set(
                "cards",
                &format!("front = '{front}'\nsize = {size}"),
                &format!("{TYPICAL_PIECES}{}", create_long_pieces()),
            ));
        }
        for keys in [
            "size = 'micro'",
            "size = '70mm'\nshape = 'circle'",
            "size = '60mm'\nshape = 'hex-flat'",
        ] {
            open_project(&create_set(
                "cards",
                &format!("front = '{front}'\n{keys}"),
                TYPICAL_PIECES,
            ));
        }
    }
}

#[test]
fn fits_tokens_and_backs_to_every_shape() {
    for (front, back) in TOKENS.into_iter().zip(BACKS.into_iter().cycle()) {
        for shape in ["circle", "rect", "hex", "hex-flat"] {
            for size in [r#""15mm""#, r#""25mm""#, r#""80mm""#, r#"["50mm", "25mm"]"#] {
                let keys = format!(
                    "front = '{front}'\nback = '{back}'\nhidden = true\nshape = '{shape}'\nsize = {size}"
                );
                open_project(&create_set(
                    "disks",
                    &keys,
                    &format!("{TYPICAL_PIECES}{{ roads = 'all', name = 'Inn' }}"),
                ));
            }
        }
    }
}

#[test]
fn shows_every_public_field() {
    let slot_fields = r#"name = "Imp", type = "Demon", cost = 0, color = "Fire", text = "Burns.""#;
    // These hide the piece's own measurements from any other template.
    let extra_fields =
        r#"Height = "Tall", Shape = "Round", Piece = "Rook", Flying = "No", notes = "Secret""#;
    for front in CARDS.into_iter().chain(TOKENS) {
        let text = get_front_text(&create_set(
            "cards",
            &format!("front = '{front}'"),
            &format!("{{ {slot_fields}, {extra_fields} }}"),
        ));
        let listed = if CARDS.contains(&front) {
            &["Height", "Tall", "Round", "Rook", "Flying", "No"][..]
        } else {
            &[]
        };
        for word in ["Imp", "Demon", "0", "Fire", "Burns."].iter().chain(listed) {
            assert!(text.contains(word), "{front} lacks {word}: {text}");
        }
        assert!(!text.contains("Secret"));
    }
}

#[test]
fn omits_a_field_with_a_slot_from_the_extras() {
    let piece = r#"{ title = "Imp", back_text = "Dawn" }"#;
    let text = get_front_text(&create_set(
        "cards",
        "back = 'back'\ndefaults = { name = '{{ title }}' }",
        piece,
    ));
    assert!(
        text.contains("Imp") && !text.contains("title") && !text.contains("Dawn"),
        "{text}"
    );
}

#[test]
fn ignores_a_set_named_like_a_field() {
    open_project(&create_game("[tiles.roads]\n[cards.art]\n[disks.icon]"));
}

#[test]
fn renders_a_copied_template_like_the_built_in() {
    for name in CARDS.into_iter().chain(TOKENS).chain(BACKS).chain([
        "drawable",
        "domino",
        "card-grid",
        "card-scatter",
    ]) {
        for pieces in ["{}", TYPICAL_PIECES] {
            let directory = create_set("cards", &format!("front = '{name}'"), pieces);
            let expected = get_front_fingerprints(&directory);
            directory.assert_success(&format!("templates {name}"));
            directory.replace_text(
                "game.toml",
                &format!("'{name}'"),
                &format!("'templates/{name}.svg'"),
            );
            assert_eq!(get_front_fingerprints(&directory), expected, "{name}");
        }
    }
}

#[test]
fn renders_a_copied_board_or_net_template_like_the_built_in() {
    for (kind, name, keys) in [
        ("boards", "board", ""),
        ("standees", "standee", ""),
        ("dice", "die", ""),
        ("boxes", "box", "holds = 'deck'"),
    ] {
        let directory = create_game(&format!(
            "[cards.deck]\n[{kind}.set]\nfront = '{name}'\n{keys}"
        ));
        let expected = get_front_fingerprints(&directory);
        directory.assert_success(&format!("templates {name}"));
        directory.replace_text(
            "game.toml",
            &format!("'{name}'"),
            &format!("'templates/{name}.svg'"),
        );
        assert_eq!(get_front_fingerprints(&directory), expected, "{name}");
    }
}

#[test]
fn varies_backs_by_their_fields() {
    for back in BACKS {
        let pieces = "{}, { back_text = 'II' }, { back_icon = 'sun' }, { back_color = 'red' }, { back_art = 'art.svg' }";
        let distinct_images: HashSet<_> =
            get_front_fingerprints(&create_set("cards", &format!("front = '{back}'"), pieces))
                .into_iter()
                .collect();
        assert_eq!(distinct_images.len(), 5, "{back}");
    }
}

#[test]
fn shows_the_color_symbol_with_any_other_field() {
    for front in CARDS.into_iter().chain(TOKENS) {
        for piece in [
            "{ color = 'red' }",
            "{ color = 'red', icon = 'meeple' }",
            "{ color = 'red', cost = 5 }",
        ] {
            // Red's symbol is the heart, so a piece shows it if replacing that icon changes the piece.
            let directory = create_set("cards", &format!("front = '{front}'"), piece);
            let before = get_front_fingerprints(&directory);
            directory.write_file("icons/heart.svg", directory.read_file("art.svg"));
            assert_ne!(
                get_front_fingerprints(&directory),
                before,
                "{front} {piece}"
            );
        }
    }
}

#[test]
fn draws_roads_to_the_named_edges() {
    for front in ["tile", "tile-maze"] {
        let directory = create_set(
            "tiles",
            &format!("front = '{front}'"),
            "{ id = 'a', roads = 'NE' }",
        );
        directory.assert_success("export png --dpi 100");
        let tile = MeasuredImage::open(
            &directory.get_path("output/test/png/set/a.front.png"),
            100.0,
        );
        let is_road = |(x, y)| tile.get_color_at(x, y)[0] > 230;
        assert_eq!(
            [(23.0, 0.4), (49.4, 23.0), (23.0, 49.4), (0.4, 23.0)].map(is_road),
            [true, true, false, false]
        );
    }
}

#[test]
fn draws_distinct_icons_at_full_size_in_the_current_color() {
    let names = list_entry_stems("templates/icons");
    let body = r##"<rect width="60" height="80" fill="#fff"/><image width="60" height="60" href="{{ name }}" color="#f00"/>"##;
    let keys = format!("size = ['60mm', '80mm']\nfront = 'a.svg'\neach = {{ name = {names:?} }}");
    let directory = create_set("cards", &keys, "{}").with_file("a.svg", create_svg(body));
    directory.assert_success("export png --dpi 50");
    let mut distinct_images = HashSet::new();
    for name in &names {
        let icon = MeasuredImage::open(
            &directory.get_path(&format!("output/test/png/set/{name}.front.png")),
            50.0,
        );
        let extent = icon.get_color_bounds(RED);
        assert!(
            extent.size().max_side() > 45.0 && icon.find_color_regions(BLACK).is_empty(),
            "{name}"
        );
        assert!(distinct_images.insert(icon.pixels.into_raw()), "{name}");
    }
    assert!(names.len() >= 48);
}

#[test]
fn documents_every_template_and_icon() {
    let docs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let [page, sheet] = ["built-ins.md", "examples/built-ins/game.toml"]
        .map(|file| fs::read_to_string(docs.join(file)).unwrap());
    list_template_names()
        .iter()
        .for_each(|name| assert!(page.contains(&format!("`{name}`")), "{name}"));
    list_entry_stems("templates/icons")
        .iter()
        .for_each(|name| assert!(sheet.contains(&format!("\"{name}\"")), "{name}"));
    assert!(
        Project::open(docs.join("examples/built-ins"), &Options::default())
            .is_ok_and(|game| game.report.is_empty())
    );
}

#[test]
fn shows_the_fields_of_unnamed_tokens_and_die_sides() {
    assert_eq!(
        get_front_text(&create_set("disks", "", "{ value = 5, count = 3 }")),
        "5 5 5"
    );
    let die = create_game("[dice.a]\nfaces = [{ name = \"Hit\" }, { cost = 27 }, \"\", \"\"]");
    die.assert_success("build");
    assert!(die.extract_text().contains("Hit") && die.extract_text().contains("27"));
}

#[test]
fn shows_the_each_values_on_tokens() {
    let game = create_game(
        "[disks.coins]\neach = { value = [1, 5] }\n[tiles.plots]\neach = { level = [\"low\", \"high\"] }",
    );
    game.assert_success("build --marks none");
    let words = game.extract_text();
    assert!(
        ["1", "5", "low", "high"]
            .iter()
            .all(|value| words.split(' ').any(|word| word == *value)),
        "{words}"
    );
}
