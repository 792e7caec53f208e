//! Wrapping, alignment and shrinking: no word is lost, and each stays in its box.

use super::{BOX, RULES_TEXT, assert_inside, create_text_box_card, find_line_bounds};
use crate::support::*;

#[test]
fn wraps_text_in_its_box_and_keeps_it_searchable() {
    let game = create_text_box_card(
        &format!("{RULES_TEXT} **Office** *fjord* żółć Ωμέγα Щит ♠"),
        "",
        "",
    );
    assert_inside(game.export_front().get_color_bounds(BLACK), BOX);
    game.assert_success("build");
    let printed = game.extract_text();
    assert!(
        printed.contains(&format!("{RULES_TEXT} Office fjord żółć Ωμέγα Щит ♠")),
        "{printed}"
    );
}

#[test]
fn applies_horizontal_and_vertical_alignment() {
    let measure_text = |attributes, style| {
        create_text_box_card("HIH", attributes, style)
            .export_front()
            .get_color_bounds(BLACK)
    };
    assert!((measure_text("", "text-align:center").center().x - 30.0).abs() < 0.2);
    assert!((measure_text("", "text-align:right").x1 - 50.0).abs() < 0.6);
    assert!((measure_text(r#"data-valign="middle""#, "").center().y - 25.0).abs() < 0.5);
    assert!((measure_text(r#"data-valign="bottom""#, "").y1 - 40.0).abs() < 1.5);
    let justified = find_line_bounds(
        &create_text_box_card(RULES_TEXT, "", "text-align:justify;line-height:2").export_front(),
    );
    assert!(
        justified[..justified.len() - 1]
            .iter()
            .all(|line| line.x1 > 49.3),
        "{justified:?}"
    );
}

#[test]
fn applies_line_height_letter_spacing_and_bullets() {
    let spaced =
        find_line_bounds(&create_text_box_card("H\nH", "", "line-height:2").export_front());
    assert!(
        (spaced[1].y0 - spaced[0].y0 - 8.0).abs() < 0.15,
        "{spaced:?}"
    );
    let width = |style| {
        create_text_box_card("HHH", "", style)
            .export_front()
            .get_color_bounds(BLACK)
            .width()
    };
    assert!((width("letter-spacing:2px") - width("") - 4.0).abs() < 0.2);
    let bulleted = find_line_bounds(
        &create_text_box_card("- HHHHH HHHHH HHHHH HHHHH", "", "line-height:2").export_front(),
    );
    assert!(bulleted[1].x0 > bulleted[0].x0 + 2.0, "{bulleted:?}");
}

#[test]
fn shrinks_text_for_height_hard_breaks_and_long_words() {
    for text in [
        RULES_TEXT.repeat(4),
        "H\n".repeat(11),
        "Donaudampfschifffahrtsgesellschaft".into(),
    ] {
        let bounds = create_text_box_card(&text, "", "")
            .export_front()
            .get_color_bounds(BLACK);
        assert_inside(bounds, BOX);
        assert!(
            bounds.width() > 38.0 || bounds.height() > 26.0,
            "shrunk too far: {bounds:?}"
        );
    }
}

#[test]
fn reports_overflow_with_piece_field_and_amount() {
    let game = create_text_box_card(&RULES_TEXT.repeat(20), "", "");
    game.assert_failure(
        "check",
        &[
            "overflow",
            "deck/a",
            "`text`",
            "5.0 pt",
            "characters too long",
            "front.svg:2",
        ],
    );
    assert!(
        !game.build_pages("--draft", 300.0)[0]
            .find_color_regions(RED)
            .is_empty(),
        "a draft marks the box"
    );
    assert!(game.extract_text().contains("DRAFT"));
    create_text_box_card(&"W".repeat(40), r#"data-min-size="10pt""#, "")
        .assert_failure("check", &["mm too wide", "10.0 pt"]);
}

#[test]
fn wraps_text_inside_a_circle_and_a_hexagon() {
    for shape in [
        r#"<circle id="s" cx="30" cy="40" r="18" fill="blue"/>"#,
        r#"<path id="s" d="M30 20l17 10v20l-17 10l-17-10v-20z" fill="blue"/>"#,
    ] {
        for valign in ["top", "middle", "bottom"] {
            let text = format!(
                r#"<text font-size="4" fill="red" data-valign="{valign}" style="shape-inside:url(#s);text-align:center">{RULES_TEXT}</text>"#
            );
            let with_text = create_card_game("", &format!("{shape}{text}")).export_front();
            let shape_only = create_card_game("", shape).export_front();
            let letters = with_text.find_color_regions(RED);
            assert!(letters.len() > 55, "{valign}: {}", letters.len());
            assert!(letters.iter().all(|letter| {
                shape_only.get_color_at(letter.center().x, letter.center().y) == BLUE
            }));
            assert!(
                valign != "middle"
                    || (with_text.get_color_bounds(RED).center().y - 40.0).abs() < 2.0
            );
        }
    }
}

#[test]
fn wraps_text_by_inline_size_and_flow_root() {
    let column = r#"<text x="10" y="14" font-size="4" style="inline-size:40">{{ text }}</text>"#;
    let flow = r#"<flowRoot font-size="4"><flowRegion><rect x="10" y="10" width="40" height="30"/></flowRegion><flowPara>{{ text }}</flowPara><flowPara>End</flowPara></flowRoot>"#;
    for body in [column, flow] {
        let bounds = create_card_game(&format!("text = {RULES_TEXT:?}"), body)
            .export_front()
            .get_color_bounds(BLACK);
        assert_inside(bounds, BOX);
        assert!(bounds.height() > 12.0 && bounds.y0 < 12.0, "{bounds:?}");
    }
}

#[test]
fn keeps_the_line_breaks_of_a_field_in_a_flow_root() {
    let body = r#"<flowRoot font-size="4"><flowRegion><rect x="10" y="10" width="40" height="30"/></flowRegion>
<flowPara>H
H {{ text }}</flowPara></flowRoot>"#;
    let lines = find_line_bounds(&create_card_game(r#"text = "H\nH""#, body).export_front());
    assert_eq!(lines.len(), 2, "{lines:?}");
    assert!(lines[0].width() > 3.0 * lines[1].width(), "{lines:?}");
}

#[test]
fn gives_a_blank_line_of_rich_text_half_the_height() {
    let game = create_text_box_card("H\n\nH", "", "line-height:2");
    let lines = find_line_bounds(&game.export_front());
    assert!((lines[1].y0 - lines[0].y0 - 12.0).abs() < 0.15, "{lines:?}");
}

#[test]
fn keeps_the_line_spacing_of_a_file_from_inkscape_0_91() {
    let body = r#"<flowRoot style="font-size:40px;line-height:150%"><flowRegion><rect x="10" y="10" width="40" height="30"/></flowRegion>
<flowPara font-size="4">H</flowPara><flowPara font-size="4">H</flowPara></flowRoot>"#;
    let game = create_card_game("", body);
    let version = r#"xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" inkscape:version="0.91 r13725" viewBox"#;
    game.replace_text("front.svg", "viewBox", version);
    let lines = find_line_bounds(&game.export_front());
    assert!((lines[1].y0 - lines[0].y0 - 6.0).abs() < 0.15, "{lines:?}");
}
