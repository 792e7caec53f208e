//! Text prints where Inkscape shows it.
//!
//! The expected bounds are those of Inkscape 1.2.2's PNG export of the same markup, at 400 dpi.

use kurbo::Rect;

use super::{RULES_TEXT, find_line_bounds};
use crate::support::*;

/// In millimetres.
const TOLERANCE: f64 = 0.2;
const RECTANGLE: &str = r#"<rect id="b" x="10" y="10" width="40" height="50" fill="none"/>"#;
const CIRCLE: &str = r#"<circle id="b" cx="30" cy="35" r="22" fill="none"/>"#;

fn format_box(shape: &str, style: &str, content: &str) -> String {
    format!(r#"{shape}<text font-size="4" style="shape-inside:url(#b);{style}">{content}</text>"#)
}

/// `expected` has the top, bottom, left and right of the first lines.
#[track_caller]
fn assert_lines_match(body: &str, expected: &[[f64; 4]]) {
    let lines = find_line_bounds(&create_card_game("", body).export_front());
    let is_near = |(line, expected): (&Rect, &[f64; 4])| {
        let sides = [line.y0, line.y1, line.x0, line.x1];
        sides
            .iter()
            .zip(expected)
            .all(|(side, expected)| (side - expected).abs() <= TOLERANCE)
    };
    assert!(
        lines.len() >= expected.len() && lines.iter().zip(expected).all(is_near),
        "{lines:.2?}"
    );
}

#[test]
fn positions_baselines_in_a_rectangle() {
    let expected = [
        [10.67, 14.16, 10.35, 44.89],
        [15.62, 18.54, 10.16, 43.31],
        [20.7, 23.56, 10.16, 46.42],
    ];
    for style in ["", "line-height:normal"] {
        assert_lines_match(&format_box(RECTANGLE, style, RULES_TEXT), &expected);
    }
    // The last line needs only nine tenths of its height.
    assert_lines_match(
        &format_box(&RECTANGLE.replace("50", "19.6"), "", RULES_TEXT),
        &expected,
    );
}

#[test]
fn positions_lines_in_a_circle() {
    assert_lines_match(
        &format_box(CIRCLE, "line-height:1.2;text-align:center", RULES_TEXT),
        &[
            [13.78, 16.45, 26.04, 34.23],
            [18.35, 21.84, 17.21, 42.55],
            [23.11, 26.1, 13.4, 46.55],
        ],
    );
    assert_lines_match(
        &format_box(CIRCLE, "line-height:1.2;shape-padding:2", RULES_TEXT),
        &[[20.38, 23.88, 16.89, 42.99], [25.15, 28.07, 12.83, 46.1]],
    );
}

#[test]
fn skips_a_line_that_is_too_narrow_for_its_first_word() {
    let hexagon = r#"<path id="b" d="M30 10l20 12v24l-20 12l-20-12v-24z" fill="none"/>"#;
    assert_lines_match(
        &format_box(hexagon, "line-height:1.2", RULES_TEXT),
        &[[15.62, 18.29, 21.59, 36.83], [20.19, 23.69, 13.4, 44.45]],
    );
}

#[test]
fn keeps_the_line_height_of_the_whole_text_for_smaller_spans_and_blank_lines() {
    assert_lines_match(
        &format_box(
            RECTANGLE,
            "",
            &format!(r#"<tspan font-size="2">{RULES_TEXT}</tspan>"#),
        ),
        &[[12.06, 13.84, 10.16, 49.72], [17.08, 18.54, 10.03, 34.1]],
    );
    assert_lines_match(
        &format_box(RECTANGLE, "white-space:pre", "HHH\n\nHHH"),
        &[[10.92, 13.53, 10.35, 17.46], [20.89, 23.5, 10.35, 17.46]],
    );
}

#[test]
fn gives_only_a_flow_paragraph_with_content_a_line() {
    let body = r#"<flowRoot font-size="4" xml:space="preserve"><flowRegion><rect x="10" y="10" width="40" height="50"/></flowRegion><flowPara>HHH</flowPara><flowPara/><flowPara> </flowPara><flowPara>HHH</flowPara></flowRoot>"#;
    assert_lines_match(
        body,
        &[[10.92, 13.53, 10.35, 17.46], [20.89, 23.5, 10.35, 17.46]],
    );
}

#[test]
fn aligns_by_the_nearest_anchor_or_alignment() {
    let text = format_box(RECTANGLE, "text-anchor:middle", RULES_TEXT);
    let column = format!(
        r#"<text x="10" y="14" font-size="4" style="inline-size:40;text-align:center">{RULES_TEXT}</text>"#
    );
    assert_lines_match(
        &format!(r#"<g style="text-align:start">{text}</g>"#),
        &[[10.67, 14.16, 12.76, 47.31]],
    );
    assert_lines_match(
        &column,
        &[[11.18, 14.67, 12.76, 47.31], [16.13, 19.05, 13.4, 46.55]],
    );
}

#[test]
fn centers_text_without_its_trailing_letter_spacing() {
    assert_lines_match(
        r#"<text x="30" y="14" font-size="4" letter-spacing="1" text-anchor="middle">HHH</text>"#,
        &[[11.37, 14.03, 25.46, 34.54]],
    );
    assert_lines_match(
        &format_box(
            RECTANGLE,
            "letter-spacing:0.5px;text-align:center",
            RULES_TEXT,
        ),
        &[[10.67, 14.16, 13.53, 46.61], [15.68, 18.54, 12.38, 47.56]],
    );
}

#[test]
fn spaces_text_on_a_path_equally_in_any_unit() {
    let find_letters = |unit: f64| {
        let [left, right, y, radius, font_size] =
            [20.0, 40.0, 30.0, 10.0, 3.5].map(|length| length * unit);
        let body = format!(
            r##"<path id="arc" d="M{left} {y}A{radius} {radius} 0 0 1 {right} {y}" fill="none"/>
<text font-size="{font_size}" text-anchor="middle"><textPath href="#arc" startOffset="50%">Guild of Weavers</textPath></text>"##
        );
        let game = create_card_game("", &body);
        game.replace_text(
            "front.svg",
            "0 0 60 80",
            &format!("0 0 {} {}", 60.0 * unit, 80.0 * unit),
        );
        game.export_front().find_color_regions(BLACK)
    };
    let expected = find_letters(100.0);
    assert!(expected.len() > 10);
    for letter in find_letters(1.0) {
        assert!(
            expected
                .iter()
                .any(|other| other.center().distance(letter.center()) < 0.1),
            "{letter:?} moved"
        );
    }
}
