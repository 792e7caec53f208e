//! Decks of several sets, and boxes that hold several sets.

use std::io::{Cursor, Read};

use serde_json::Value;

use crate::support::{TestDirectory, create_game};

/// Both sets have a piece with the id `ace`, and another set stands between them.
const DECK_SETS: &str = "
[cards.heroes]
deck = 'Main'
back = 'back'
pieces = [{ name = 'Ace', text = 'Hero', count = 20 }]
[cards.aid]
size = ['100mm', '50mm']
[cards.spells]
deck = 'main' # spells
back = 'back'
hidden = true
pieces = [{ name = 'Ace', text = 'Spell', count = 10 }]
";

fn read_back(directory: &TestDirectory, set_key: &str) -> Vec<u8> {
    directory.read_file(&format!("output/test/png/{set_key}/ace.back.png"))
}

#[test]
fn sets_of_a_deck_share_each_built_in_back() {
    for template in ["'back'", "'back-plain'", "'back-rays'"] {
        let directory = create_game(&DECK_SETS.replace("'back'", template));
        directory.assert_success("export png --dpi 50");
        assert!(read_back(&directory, "heroes") == read_back(&directory, "spells"));

        directory.replace_text("game.toml", "deck = 'main' # spells", "");
        directory.assert_success("export png --dpi 50");
        assert!(read_back(&directory, "heroes") != read_back(&directory, "spells"));
    }
}

#[test]
fn hidden_compares_backs_across_the_deck() {
    let directory = create_game(DECK_SETS);
    directory.replace_text(
        "game.toml",
        "text = 'Hero', count = 20",
        "back_color = 'red'",
    );
    directory.assert_failure("check", &["hidden-back", "the deck `Main`", "heroes/ace"]);
}

#[test]
fn rejects_sets_that_cannot_share_a_pile() {
    let cases = [
        ("# spells", "\nsize = 'tarot'", "but are 69.85"),
        ("# spells", "\ncorner = '1mm'", "corner radius"),
        ("cards.spells", "tiles.spells", "tiles and cards"),
        (
            "deck = 'Main'",
            "deck = 'Main'\nhidden = 'text'",
            "differ in `hidden`",
        ),
        ("cards.spells", "dice.spells", "not of dice"),
    ];
    for (old, new, message) in cases {
        create_game(&DECK_SETS.replace(old, new)).assert_failure("check", &[message]);
    }
}

#[test]
fn deck_is_one_pile_on_both_tabletops() {
    let directory = create_game(DECK_SETS);
    directory.assert_success("export tts --dpi 50");
    let save: Value =
        serde_json::from_slice(&directory.read_file("output/test/tts/test.json")).unwrap();
    let objects = save["ObjectStates"].as_array().unwrap();
    assert_eq!(objects.len(), 2);
    assert_eq!(objects[0]["Nickname"], "Main");
    let card_ids = objects[0]["DeckIDs"].as_array().unwrap();
    assert_eq!(card_ids.len(), 30);
    assert_ne!(card_ids[0], card_ids[29]);

    directory.assert_success("export vtt");
    let archive = Cursor::new(directory.read_file("output/test/vtt/test.vtt"));
    let mut json = String::new();
    let mut archive = zip::ZipArchive::new(archive).unwrap();
    archive
        .by_name("0.json")
        .unwrap()
        .read_to_string(&mut json)
        .unwrap();
    let room: Value = serde_json::from_str(&json).unwrap();
    let widgets = room.as_object().unwrap().values();
    assert_eq!(
        widgets
            .filter(|widget| widget["parent"] == "heroes.1.pile")
            .count(),
        30
    );
    let card_types = &room["heroes.1.deck"]["cardTypes"];
    assert_ne!(
        card_types["heroes/ace"]["face"],
        card_types["spells/ace"]["face"]
    );
    assert_eq!(
        card_types["heroes/ace"]["back"],
        card_types["spells/ace"]["back"]
    );
}

#[test]
fn box_fits_all_its_sets() {
    let cases = [
        ("['heroes', 'spells']", "Main, 30, 14, 65.5, 90.9"),
        ("['aid', 'spells']", "aid and spells, 11, 8, 65.5, 102"),
    ];
    for (holds, expected) in cases {
        let actual = "[tuck.holds.title, tuck.holds.count, tuck.depth, tuck.width, tuck.height]";
        let sets = format!(
            "[boxes.tuck]\nholds = {holds}\n{DECK_SETS}[[rules]]\ncheck = \"{actual} ~ '' == '{expected}'\""
        );
        create_game(&sets).assert_success("check");
    }
    create_game(&format!(
        "[boxes.tuck]\nholds = ['aid', 'aid']\n{DECK_SETS}"
    ))
    .assert_failure("check", &["`aid` twice"]);
}
