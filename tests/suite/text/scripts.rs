//! Scripts and kinds of font that the compiled-in family lacks. They need the fonts that `.ci/run` installs.

use super::{create_line_card, set_game_language};
use crate::support::*;

fn create_text_box_card(text: &str, attributes: &str) -> TestDirectory {
    let body = format!(
        r#"<rect id="box" x="10" y="10" width="40" height="60" fill="none"/><text font-size="5" {attributes} style="shape-inside:url(#box)">{{{{ text }}}}</text>"#
    );
    create_card_game(&format!("text = \"{text}\""), &body)
}

#[test]
#[ignore = "needs the Noto fonts"]
fn wraps_scripts_without_spaces_at_full_size() {
    for text in [
        "抽两张牌然后弃掉一张牌，每个侦察兵得一分。",
        "カードを二枚引き、その後一枚を捨てる。",
        "จั่วการ์ดสองใบแล้วทิ้งการ์ดหนึ่งใบจากมือของคุณ",
    ] {
        let game = create_text_box_card(text, "");
        let bounds = game.export_front().get_color_bounds(BLACK);
        assert!(
            bounds.x1 < 50.3 && bounds.height() > 9.0,
            "{text}: {bounds:?}"
        );
        assert!(game.run_command("build").stderr.contains("system-font"));
        assert!(
            game.extract_text().replace(' ', "").contains(text),
            "{}",
            game.extract_text()
        );
    }
}

#[test]
#[ignore = "needs the Noto fonts"]
fn aligns_arabic_and_hebrew_to_the_right() {
    for text in ["اسحب بطاقتين", "שלוף קלף"] {
        let bounds = create_text_box_card(text, "")
            .export_front()
            .get_color_bounds(BLACK);
        assert!(bounds.x1 > 49.0 && bounds.x0 > 15.0, "{text}: {bounds:?}");
    }
}

#[test]
#[ignore = "needs the Noto fonts"]
fn renders_emoji_in_color() {
    let game = create_text_box_card("🟥 🔵", "");
    for image in [game.export_front(), game.build_pages("", 150.0).remove(0)] {
        assert!(
            image.get_color_bounds(RED).width() > 3.5
                && image.get_color_bounds([30, 120, 220]).width() > 3.5
        );
    }
}

#[test]
#[ignore = "needs the Inter and Cantarell fonts"]
fn renders_variable_and_cff_fonts_equally_in_pdf_and_png() {
    let mut coverages = Vec::new();
    for font in [
        r#"font-family="Inter" font-weight="200""#,
        r#"font-family="Inter" font-weight="900""#,
        r#"font-family="Cantarell""#,
    ] {
        let game = create_card_game(
            "",
            &format!(r#"<text x="6" y="30" font-size="9" fill="red" {font}>Hamburg</text>"#),
        );
        let front = game.export_front();
        let page = game.build_pages("", 300.0).remove(0);
        let measure_coverage = |image: &MeasuredImage| {
            image
                .pixels
                .pixels()
                .map(|pixel| f64::from(pixel[0].saturating_sub(pixel[1])))
                .sum::<f64>()
        };
        assert!(
            (measure_coverage(&front) / measure_coverage(&page) - 1.0).abs() < 0.08
                && (front.get_color_bounds(RED).width() - page.get_color_bounds(RED).width()).abs()
                    < 0.2,
            "{font}"
        );
        assert!(game.extract_text().contains("Hamburg"));
        coverages.push(measure_coverage(&page));
    }
    assert!(coverages[1] > coverages[0] * 2.0);
}

#[test]
#[ignore = "needs the Noto fonts"]
fn sets_a_hebrew_line_that_starts_with_latin_letters_right_to_left() {
    let is_right_aligned =
        |game: TestDirectory| game.export_front().get_color_bounds(BLACK).x1 > 49.0;
    assert!(is_right_aligned(create_text_box_card("VP שלוף קלף", "")));
    assert!(!is_right_aligned(create_text_box_card("Victory לך", "")));
    assert!(is_right_aligned(create_text_box_card(
        "Victory לך",
        r#"xml:lang="he""#
    )));
}

#[test]
#[ignore = "needs the Noto fonts"]
fn selects_the_han_font_by_language() {
    let assert_font = |game: TestDirectory, suffix: &str| {
        let stderr = game.run_command("check").stderr;
        assert!(
            stderr.contains(&format!("Noto Sans CJK {suffix}")),
            "{stderr}"
        );
    };
    for (language, suffix) in [("ja", "JP"), ("ko", "KR"), ("zh-TW", "TC"), ("en", "SC")] {
        assert_font(
            create_line_card("直骨", &format!(r#"xml:lang="{language}""#)),
            suffix,
        );
    }
    assert_font(
        create_line_card("直骨", r#"xml:lang="ja" writing-mode="tb""#),
        "JP",
    );
    let game = create_line_card("直骨", "");
    set_game_language(&game, "ja");
    assert_font(game, "JP");
}

#[test]
#[ignore = "needs the Noto fonts"]
fn prefers_the_system_emoji_to_the_bundled_symbol() {
    let game = create_line_card("❤\u{fe0f}", "");
    assert!(game.export_front().get_color_bounds(RED).width() > 6.0);
}
