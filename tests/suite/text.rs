//! Text layout. This file has the cards and measurements that its modules share.

mod color_fonts;
mod content;
mod editors;
mod font_variants;
mod fonts;
mod hyphenation;
mod icons;
mod inkscape;
mod paint;
mod scripts;
mod test_fonts;
mod wrapping;

use kurbo::Rect;

use crate::support::*;

const RULES_TEXT: &str =
    "Draw two cards, then discard one for each scout that stands next to the crater.";
const RED_SQUARE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 900"><rect width="900" height="900" fill="red"/></svg>"#;
const BOX: Rect = Rect::new(10.0, 10.0, 50.0, 40.0);

fn create_text_box_card(text: &str, attributes: &str, style: &str) -> TestDirectory {
    let body = format!(
        r#"<rect id="box" x="10" y="10" width="40" height="30" fill="none"/>
<text font-size="4" {attributes} style="shape-inside:url(#box);{style}">{{{{ text | rich }}}}</text>"#
    );
    create_card_game(&format!("text = {text:?}"), &body).with_file("icons/dot.svg", RED_SQUARE)
}

#[track_caller]
fn assert_inside(bounds: Rect, limit: Rect) {
    assert!(
        limit.inflate(0.3, 0.3).contains_rect(bounds),
        "{bounds:?} is outside {limit:?}"
    );
}

/// The bounds of each line of black text.
fn find_line_bounds(image: &MeasuredImage) -> Vec<Rect> {
    let mut lines: Vec<Rect> = Vec::new();
    for letter in image.find_color_regions(BLACK) {
        match lines.last_mut() {
            Some(line) if letter.y0 < line.y1 + 0.5 => *line = line.union(letter),
            _ => lines.push(letter),
        }
    }
    lines
}

/// A card with `text` on one line, 8 mm high, on the baseline y = 20.
fn create_line_card(text: &str, attributes: &str) -> TestDirectory {
    create_card_game(
        &format!("text = \"{text}\""),
        &format!(r#"<text x="5" y="20" font-size="8" {attributes}>{{{{ text }}}}</text>"#),
    )
}

fn set_game_language(game: &TestDirectory, language: &str) {
    game.replace_text(
        "game.toml",
        "[game]",
        &format!("[game]\nlanguages = [{language:?}]"),
    );
}
