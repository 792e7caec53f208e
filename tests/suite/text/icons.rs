//! Icons in text, and how their names are resolved.

use super::{BOX, RED_SQUARE, assert_inside, create_text_box_card};
use crate::support::*;

#[test]
fn aligns_icons_with_the_line_at_the_font_size() {
    for (text, style) in [
        (":dot:", ""),
        ("H :dot:", "text-align:right"),
        ("*H :dot:* H", "text-align:center"),
        ("H {T}", ""),
    ] {
        let game = create_text_box_card(text, "", style);
        game.replace_text(
            "game.toml",
            "[cards",
            "[icons]\n\"{T}\" = \"icons/dot.svg\"\n[cards",
        );
        let front = game.export_front();
        let icon = front.get_color_bounds(RED);
        assert_inside(icon, BOX);
        assert!(
            (icon.height() - 4.0).abs() < 0.2 && (icon.width() - 4.0).abs() < 0.2,
            "{text}: {icon:?}"
        );
        assert!(
            front
                .find_color_regions(BLACK)
                .iter()
                .all(|letter| (letter.center().y - icon.center().y).abs() < 0.3),
            "{text}"
        );
    }
}

#[test]
fn keeps_an_icon_with_its_number_and_punctuation() {
    // Each further letter moves the break along, so that every position in the phrase is tried.
    let texts: Vec<_> = (22..38)
        .map(|letters| format!("{{ text = \"{} 2 :dot:.\" }}", "l".repeat(letters)))
        .collect();
    let game = create_text_box_card("x", "", "line-height:2");
    game.replace_text(
        "game.toml",
        "id = \"a\"\npieces = [{ text = \"x\" }]",
        &format!("pieces = [{}]", texts.join(",")),
    );
    game.assert_success("export png");
    let files = std::fs::read_dir(game.get_path("output/test/png/deck"))
        .unwrap()
        .map(|file| file.unwrap().path());
    let mut wrapped_count = 0;
    for front in files.map(|path| MeasuredImage::open(&path, 300.0)) {
        let icon = front.get_color_bounds(RED);
        let same_line_letters: Vec<_> = front
            .find_color_regions(BLACK)
            .into_iter()
            .filter(|letter| letter.y1 > icon.y0 && letter.y0 < icon.y1)
            .collect();
        assert!(
            same_line_letters.iter().any(|letter| letter.x1 < icon.x0)
                && same_line_letters.iter().any(|letter| letter.x0 > icon.x1)
        );
        wrapped_count += usize::from(icon.y0 > 17.0);
    }
    assert!((1..16).contains(&wrapped_count));
}

#[test]
fn applies_the_text_color_to_icons() {
    let game = create_text_box_card(":ink:", r#"fill="blue""#, "")
        .with_file("icons/ink.svg", RED_SQUARE.replace("red", "currentColor"));
    assert!((game.export_front().get_color_bounds(BLUE).width() - 4.0).abs() < 0.2);
}

#[test]
fn applies_the_text_stroke_and_opacity_to_icons() {
    let render_icon = |paint: &str| {
        create_card_game(
            "",
            &format!(
                r#"<text x="9" y="40" font-size="20" {paint}>{{{{ ':heart:' | rich }}}}</text>"#
            ),
        )
        .export_front()
    };
    assert!(
        render_icon(r#"fill="white" stroke="red""#)
            .get_color_bounds(RED)
            .width()
            > 15.0
    );
    assert!(
        !render_icon("").find_color_regions(BLACK).is_empty()
            && render_icon(r#"fill-opacity="0.2""#)
                .find_color_regions(BLACK)
                .is_empty()
    );
}

/// A card that shows the icon `name`, with a square icon file for each path and colour in `files`.
fn create_icon_card(name: &str, files: &[(&str, &str)]) -> TestDirectory {
    let directory = create_card_game(
        &format!("icon = {name:?}"),
        r#"<image width="60" height="60" href="{{ icon }}"/>"#,
    );
    for (path, color) in files {
        directory.write_file(path, RED_SQUARE.replace("red", color));
    }
    directory
}

#[test]
fn selects_the_exact_icon_name_then_the_nearest_file() {
    for (name, expected_path, other_path) in [
        ("+1", "icons/+1.svg", "icons/-1.svg"),
        ("-1", "icons/-1.svg", "icons/+1.svg"),
        ("X+1", "icons/x+1.svg", "icons/x-1.svg"),
        ("★", "icons/★.svg", "icons/☆.svg"),
        ("coin", "icons/coin.svg", "icons/old/coin.svg"),
        ("coin", "icons/coin.svg", "icons/coin.png"),
        ("big_gem", "icons/big_gem.svg", "icons/big-gem.svg"),
        ("coin", "Icons/coin.svg", "art/coin.svg"),
        ("big-gem", "icons/set/Big Gem.svg", "icons/other.svg"),
    ] {
        let directory = create_icon_card(name, &[(expected_path, "lime"), (other_path, "red")]);
        assert_eq!(
            directory.export_front().get_color_at(30.0, 30.0),
            GREEN,
            "{name}"
        );
    }
}

#[test]
fn shows_a_signed_icon_in_rich_text_only_if_it_exists() {
    let game = create_text_box_card(":+1: :+2:", "", "")
        .with_file("icons/+1.svg", RED_SQUARE.replace("red", "lime"))
        .with_file("icons/-1.svg", RED_SQUARE)
        .with_file("icons/-2.svg", RED_SQUARE);
    let front = game.export_front();
    assert_eq!(
        [
            front.find_color_regions(GREEN).len(),
            front.find_color_regions(RED).len()
        ],
        [1, 0]
    );
    game.assert_success("build");
    assert!(game.extract_text().contains(":+2:"));
}

#[test]
fn rejects_an_ambiguous_icon_name_and_a_different_sign() {
    for (name, paths) in [
        ("coin", ["icons/new/coin.svg", "icons/old/coin.svg"]),
        ("coin", ["icons/coin.jpg", "icons/coin.png"]),
        ("Big Gem", ["icons/big-gem.svg", "icons/big_gem.png"]),
    ] {
        create_icon_card(name, &paths.map(|path| (path, "red")))
            .assert_failure("check", &["unknown-icon", "ambiguous"]);
    }
    create_icon_card("+1", &[("icons/-1.svg", "red")])
        .assert_failure("check", &["there is no icon `+1`"]);
}
