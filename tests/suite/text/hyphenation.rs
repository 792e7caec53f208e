//! Automatic and manual hyphenation.

use super::{BOX, assert_inside, create_text_box_card, find_line_bounds, set_game_language};
use crate::support::*;

const LONG_WORD: &str = "Donaudampfschifffahrtsgesellschaft";
const GERMAN: &str = r#"xml:lang="de""#;
/// These words fit the box, but hyphenation fills its lines better.
const ENGLISH_TEXT: &str = "Discard every extraordinary investigation immediately afterwards";

fn extract_printed_text(game: &TestDirectory) -> String {
    game.assert_success("build");
    game.extract_text()
}

#[test]
fn hyphenates_by_the_language_of_the_text_or_else_of_the_game() {
    let by_game = create_text_box_card(LONG_WORD, "", "hyphens:auto");
    set_game_language(&by_game, "de-AT");
    for game in [
        create_text_box_card(LONG_WORD, GERMAN, "hyphens:auto"),
        by_game,
    ] {
        let text = extract_printed_text(&game);
        assert!(
            text.contains("Donaudampfschiff- fahrtsgesellschaft"),
            "{text}"
        );
        assert_inside(game.export_front().get_color_bounds(BLACK), BOX);
    }
}

#[test]
fn keeps_unbroken_words_whole_in_the_pdf() {
    let game = create_text_box_card(
        "Offer *different* offices after :dot: often",
        "",
        "hyphens:auto;font-size:2px",
    );
    let text = extract_printed_text(&game);
    assert!(
        text.contains("Offer different offices after often"),
        "{text}"
    );
}

#[test]
fn hyphenates_only_wide_words_with_a_limit_zone() {
    let style = "hyphens:auto;hyphenate-limit-zone:100%";
    let limited = extract_printed_text(&create_text_box_card(ENGLISH_TEXT, "", style));
    assert!(limited.contains(ENGLISH_TEXT), "{limited}");
    let unlimited = extract_printed_text(&create_text_box_card(ENGLISH_TEXT, "", "hyphens:auto"));
    assert!(
        !unlimited.contains(ENGLISH_TEXT) && unlimited.replace("- ", "").contains(ENGLISH_TEXT),
        "{unlimited}"
    );
    let wide = extract_printed_text(&create_text_box_card(LONG_WORD, GERMAN, style));
    assert!(wide.contains("schiff- fahrts"), "{wide}");
}

#[test]
fn justifies_hyphenated_and_other_lines_to_the_same_edge() {
    let style = "hyphens:auto;text-align:justify;line-height:1.8";
    let lines = find_line_bounds(&create_text_box_card(ENGLISH_TEXT, "", style).export_front());
    let (_, full_lines) = lines.split_last().unwrap();
    assert!(
        full_lines.len() > 1
            && full_lines
                .iter()
                .all(|line| (49.4..50.1).contains(&line.x1)),
        "{lines:?}"
    );
}

#[test]
fn prefers_soft_hyphens_and_ignores_them_if_told_to() {
    let render_word = |style| {
        let game = create_text_box_card("WORD", GERMAN, style);
        game.replace_text("game.toml", "WORD", "Donaudampf\u{ad}schifffahrtskapitän");
        extract_printed_text(&game)
    };
    assert!(render_word("hyphens:auto").contains("Donaudampf- schifffahrtskapitän"));
    assert!(render_word("hyphens:none").contains("Donaudampfschifffahrtskapitän"));
}

#[test]
fn hyphenates_a_wide_word_in_the_rules_of_the_built_in_card() {
    let word = "Donaudampfschifffahrtsgesellschaftskapitänsmützenhalter";
    let game = create_game(&format!(
        "languages = [\"de\"]\n[cards.deck]\npieces = [{{ name = \"A\", text = \"Nimm einen {word}\" }}]"
    ));
    let text = extract_printed_text(&game);
    assert!(
        !text.contains(word) && text.replace("- ", "").contains(word),
        "{text}"
    );
}

#[test]
fn rejects_an_invalid_language_tag() {
    create_game("languages = [\"German\"]")
        .assert_failure("check", &["`German` is not a language tag", "game.toml:3"]);
}
