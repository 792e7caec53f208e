//! `data-diff="ignore"`, as `diff` and `--since` see it.

use serde_json::Value;

use crate::support::{TestDirectory, create_card_game, create_game};

const STAMP: &str = r#"<text x="9" y="15" font-size="3" style="display:inline" fill="white" data-diff="ignore">v{{ stamp }}</text>"#;
const CONTENT: &str = r#"<rect width="60" height="80" fill="navy"/><text x="9" y="9" font-size="3" fill="white">{{ name }}</text>"#;

fn count_reprints(directory: &TestDirectory, flags: &str) -> u64 {
    let json = directory.assert_success(&format!("diff --since old.pdf --format json {flags}"));
    serde_json::from_str::<Value>(&json).unwrap()["print"]
        .as_u64()
        .unwrap()
}

#[test]
fn change_in_ignored_object_alone_causes_no_reprint() {
    let cases = [
        ("[cards.deck]", ""),
        ("[cards.deck]", "--low-ink"),
        ("[cards.deck]\nrotate = 180\nback = 'front'", ""),
        ("[standees.deck]", ""),
    ];
    for (header, flags) in cases {
        let directory = create_card_game("name = 'Imp', stamp = 11", &format!("{CONTENT}{STAMP}"));
        directory.replace_text("game.toml", "[cards.deck]", header);
        directory.assert_success(&format!("build -o old.pdf {flags}"));
        directory.replace_text("game.toml", "stamp = 11", "stamp = 222");
        directory.replace_text("front.svg", "y=\"15\"", "y=\"16\"");
        assert_eq!(count_reprints(&directory, flags), 0, "{header} {flags}");

        directory.replace_text("game.toml", "Imp", "Orc");
        assert_eq!(count_reprints(&directory, flags), 1, "{header} {flags}");
        directory.assert_success(&format!("build --since old.pdf -o output/test.pdf {flags}"));
        assert!(directory.extract_text().contains("v222"));
    }
}

#[test]
fn ignores_spans_static_art_and_labelled_shapes() {
    let large_path = format!("M0 0{}", "h0.01v0.01".repeat(300));
    let body = format!(
        r#"<path d="{large_path}" stroke="red" data-diff="ignore"/>
        <rect data-name="{{{{ icon }}}}" width="9" height="9" data-diff="ignore"/>
        <text x="30" y="40" font-size="3" text-anchor="middle">Imp <tspan data-diff="ignore">{{{{ icon }}}}</tspan></text>"#
    );
    let directory = create_card_game("icon = 'star'", &body);
    directory.assert_success("build -o old.pdf");
    directory.replace_text("game.toml", "star", "heart");
    directory.replace_text("front.svg", "red", "blue");
    assert_eq!(count_reprints(&directory, ""), 0);
}

#[test]
fn adding_or_marking_an_object_causes_no_reprint() {
    let unmarked_stamp = STAMP.replace("data-diff=\"ignore\"", "");
    for old_stamp in ["<desc/>", &unmarked_stamp] {
        let directory =
            create_card_game("name = 'Imp', stamp = 11", &format!("{CONTENT}{old_stamp}"));
        directory.assert_success("build -o old.pdf");
        directory.replace_text("front.svg", old_stamp, STAMP);
        assert_eq!(count_reprints(&directory, ""), 0, "{old_stamp}");
    }
}

#[test]
fn ignored_object_selects_no_part_of_a_large_board() {
    let template = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 540 260">
        <circle cx="20" cy="20" r="5" fill="red"/><circle cx="520" cy="240" r="5" fill="lime" data-diff="ignore"/></svg>"#;
    let directory = create_game("[boards.map]\nsize = ['540mm', '260mm']\nfront = 'map.svg'")
        .with_file("map.svg", template);
    directory.assert_success("build -o old.pdf");
    directory.replace_text("map.svg", "red", "blue");
    directory.replace_text("map.svg", "lime", "blue");
    directory.assert_success("build --since old.pdf -o output/test.pdf");
    assert_eq!(directory.load_pdf().get_pages().len(), 1);
}

#[test]
fn rejects_unknown_value() {
    create_card_game("", "\n<g data-diff=\"ignored\"/>")
        .assert_failure("check", &["must be `ignore`", "front.svg:2"]);
}
