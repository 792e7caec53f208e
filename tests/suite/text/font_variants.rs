//! The `font-*` properties that select OpenType features, and the language that shaping uses.

use super::{create_line_card, set_game_language};
use crate::support::*;

fn render_text(text: &str, style: &str) -> MeasuredImage {
    create_line_card(text, &format!(r#"style="{style}""#)).export_front()
}

#[test]
fn selects_the_feature_of_each_property() {
    for (text, style, features) in [
        ("1234", "font-variant-numeric:oldstyle-nums", "'onum'"),
        (
            "10",
            "font-variant:slashed-zero proportional-nums",
            "'zero','pnum'",
        ),
        ("1/2", "font-variant-numeric:diagonal-fractions", "'frac'"),
        ("offer", "font-variant-ligatures:none", "'liga' 0"),
        ("12", "font-variant-position:super", "'sups'"),
        ("AVATAR", "font-kerning:none", "'kern' 0"),
        ("Helm", "font-variant:small-caps", "'smcp'"),
        ("Helm", "font:small-caps 8px sans-serif", "'smcp'"),
        ("Helm", "font-variant-caps:all-small-caps", "'smcp','c2sc'"),
        (
            "a1",
            "font-variant:small-caps oldstyle-nums;font-variant-caps:normal",
            "'onum'",
        ),
    ] {
        let actual = render_text(text, style);
        let expected = render_text(text, &format!("font-feature-settings:{features}"));
        assert!(
            actual.pixels == expected.pixels,
            "{style} is not {features}"
        );
        assert!(
            actual.pixels != render_text(text, "").pixels,
            "{style} does nothing"
        );
    }
}

#[test]
fn synthesizes_small_caps_in_a_face_without_them() {
    // The bundled italic has no small capitals. Its capitals are 0.66 em high.
    for (variant, expected_heights) in [("small-caps", [5.25, 3.7]), ("all-small-caps", [3.7, 3.7])]
    {
        let style = format!(r#"font-style="italic" font-variant="{variant}""#);
        let game = create_line_card("H e", &style);
        let mut letters = game.export_front().find_color_regions(BLACK);
        letters.sort_by(|left, right| left.x0.total_cmp(&right.x0));
        assert_eq!(letters.len(), 2);
        for (letter, expected) in letters.iter().zip(expected_heights) {
            assert!(
                (letter.height() - expected).abs() < 0.15,
                "{variant}: {letters:?}"
            );
        }
        game.assert_success("build");
        assert!(game.extract_text().contains("H E"));
    }
}

#[test]
fn shapes_by_the_language_of_the_text_or_else_of_the_game() {
    // Serbian has its own form of this letter.
    let render_letter = |attributes: &str, game_language: &str| {
        let game = create_line_card("б", attributes);
        set_game_language(&game, game_language);
        game.export_front().pixels
    };
    let serbian = render_letter(r#"xml:lang="sr""#, "ru");
    assert!(serbian == render_letter("", "sr"));
    assert!(serbian != render_letter(r#"xml:lang="ru""#, "sr"));
}
