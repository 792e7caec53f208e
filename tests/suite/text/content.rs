//! Field values that are markup, or that cannot be laid out.

use super::{RULES_TEXT, create_text_box_card};
use crate::support::*;

#[test]
fn reports_text_that_cannot_be_laid_out() {
    create_text_box_card("Pay :dto:", "", "")
        .assert_failure("check", &["unknown-icon", "did you mean `dot`"]);
    create_text_box_card("x", r#"font-family="No Such Grotesk""#, "")
        .assert_failure("check", &["missing-font", "No Such Grotesk"]);
    create_card_game(
        r#"text = "x \U0010FFFD""#,
        r#"<text x="9" y="9" font-size="4">{{ text }}</text>"#,
    )
    .assert_failure("check", &["missing-glyph", "U+10FFFD"]);
    create_card_game(
        &format!("text = {RULES_TEXT:?}"),
        r#"<text x="9" y="9" font-size="4">{{ text }}</text>"#,
    )
    .assert_failure("check", &["past-cut", "`text`"]);
    let on_path = r##"<path id="p" d="M9 20h20"/><text font-size="4"><textPath href="#p">{{ text }}</textPath></text>"##;
    create_card_game(&format!("text = {RULES_TEXT:?}"), on_path)
        .assert_failure("check", &["too long for its path"]);
    create_text_box_card("At 10:30:45", "", "").assert_success("check --strict");
}

#[test]
fn escapes_markup_in_field_values() {
    let game = create_card_game(
        r#"text = '</text>&amp;"**:dot:'"#,
        r#"<text x="9" y="9" font-size="3" class="{{ text }}">{{ text }}</text>"#,
    );
    game.assert_success("build");
    assert!(game.extract_text().contains(r#"</text>&amp;"**:dot:"#));
}
