//! Parts of a drawing that refer to other parts: paints, clones, clips and filters.

use crate::support::*;

const NAME: &str = r#"name = "Fire Drake of the North""#;

#[test]
fn resolves_xlink_references_in_a_page_and_in_an_object() {
    let body = r##"<defs><linearGradient id="a"><stop stop-color="red"/></linearGradient><linearGradient id="b" xlink:href="#a"/>
<rect id="window" x="30" width="9" height="9"/><clipPath id="c"><use xlink:href="#window"/></clipPath></defs>
<g style="display:none"><g id="dot"><circle cx="5" cy="45" r="4" fill="lime"/></g></g>
<g id="card"><rect width="60" height="80" fill="white"/><rect width="9" height="9" fill="url(#b)"/>
<rect width="60" height="9" fill="blue" clip-path="url(#c)"/><use xlink:href="#dot" x="20"/></g>"##;
    for template in ["front.svg", "front.svg#card"] {
        let game = create_card_game("", body);
        game.replace_text("game.toml", "front.svg", template);
        let front = game.export_front();
        assert_eq!(
            [
                front.get_color_at(4.0, 4.0),
                front.get_color_at(34.0, 4.0),
                front.get_color_at(25.0, 45.0),
                front.get_color_at(5.0, 45.0)
            ],
            [RED, BLUE, GREEN, WHITE]
        );
    }
}

#[test]
fn styles_and_checks_cloned_text_at_the_clone() {
    let original = r#"<g id="t" transform="translate(-100 0)"><text y="20">{{ name }}</text></g>"#;
    let create_clone_card = |x: u32| {
        create_card_game(
            NAME,
            &format!(r##"{original}<use xlink:href="#t" x="{x}" font-size="4" fill="red"/>"##),
        )
    };
    let plain = create_card_game(
        NAME,
        r#"<text x="5" y="20" font-size="4" fill="red">{{ name }}</text>"#,
    );
    assert!(
        create_clone_card(105)
            .export_front()
            .measure_difference(&plain.export_front())
            < 0.02
    );
    create_clone_card(140).assert_failure("check", &["past-cut"]);
    create_card_game("", r##"<g id="g"><text>a</text><use href="#g"/></g>"##)
        .assert_failure("check", &["limit"]);
}

#[test]
fn widens_filter_regions_and_reports_clipped_text() {
    let text = r#"<text x="5" y="20" font-size="4">{{ name }}</text>"#;
    let shadow = r#"<filter id="f" x="4" y="14" width="20" height="9" filterUnits="userSpaceOnUse"><feFlood flood-opacity="0"/><feBlend in="SourceGraphic"/></filter>"#;
    assert!(
        create_card_game(NAME, &format!(r#"<g filter="url(#f)">{text}</g>{shadow}"#))
            .export_front()
            .get_color_bounds(BLACK)
            .x1
            > 40.0
    );
    let clip = r#"<clipPath id="c"><rect width="25" height="80"/></clipPath>"#;
    create_card_game(NAME, &format!(r#"{clip}<g clip-path="url(#c)">{text}</g>"#))
        .assert_failure("check", &["`name` is cut off"]);
}

#[test]
fn wraps_text_around_holes_and_subtracted_shapes() {
    let text_markup =
        r#"fill="red" font-size="4">{% for i in range(20) %}word {% endfor %}</text>"#;
    for frame in [
        r#"<path id="s" d="M5 5h50v70h-50zM35 10h15v20h-15z" fill="none"/><text style="shape-inside:url(#s)" "#,
        r#"<defs><rect id="s" x="5" y="5" width="50" height="70"/><rect id="o" x="35" y="10" width="15" height="20"/></defs><text style="shape-inside:url(#s);shape-subtract:url(#o)" "#,
    ] {
        let letters = create_card_game("", &format!("{frame}{text_markup}"))
            .export_front()
            .find_color_regions(RED);
        assert!(
            letters.len() > 70
                && letters
                    .iter()
                    .all(|letter| !letter.overlaps(kurbo::Rect::new(35.5, 10.5, 49.5, 29.5)))
        );
    }
}

#[test]
fn keeps_span_positions_and_shifts_lines_after_a_line_break() {
    let front = create_card_game(r#"text = "A\nB""#, r#"<text font-size="5"><tspan x="5" y="10">{{ text | rich }}</tspan><tspan x="5" y="16" fill="red">H</tspan><tspan x="40" fill="blue">{{ 1 }}</tspan></text>"#).export_front();
    assert!(
        front.get_color_bounds(RED).y0 > front.get_color_bounds(BLACK).y1
            && (front.get_color_bounds(BLUE).x0 - 40.0).abs() < 1.0
    );
}

#[test]
fn accepts_figma_extensions_and_character_data() {
    let body = r#"<style><![CDATA[ .a { fill: {{ color }} } ]]></style><rect class="a" width="9" height="9"/>
<rect x="20" width="9" height="9" style="fill:#f00;fill:color(display-p3 1 0 0);"/>
<foreignObject width="9" height="9"><div xmlns="http://www.w3.org/1999/xhtml" style="backdrop-filter:blur(2px)"/></foreignObject>
<text x="5" y="30" font-size="4"><![CDATA[x < {{ note }}]]></text>"#;
    let game = create_card_game(
        r#"color = "blue", note = "{{ 1 + 2 }} {#2#} {{ “curled” }}""#,
        body,
    );
    assert_eq!(
        [
            game.export_front().get_color_at(4.0, 4.0),
            game.export_front().get_color_at(24.0, 4.0)
        ],
        [BLUE, RED]
    );
    game.assert_success("build");
    assert!(
        game.extract_text().contains("x < 3 {#2#} curled"),
        "{}",
        game.extract_text()
    );
}

#[test]
fn fills_bleed_corners_without_doubling_opacity_or_losing_a_border() {
    let sample_corner_and_center = |body: &str| {
        let game = create_card_game("", body);
        game.assert_success("export png --bleed");
        let front = MeasuredImage::open(&game.get_path("output/test/png/deck/a.front.png"), 300.0);
        [front.get_color_at(1.0, 1.0), front.get_color_at(30.0, 40.0)]
    };
    let [bleed, center] = sample_corner_and_center(
        r#"<rect x="-4" y="-4" width="70" height="90" fill="red" opacity=".4"/>"#,
    );
    assert_eq!(bleed, center);
    assert_eq!(
        sample_corner_and_center(
            r#"<rect width="60" height="80"/><rect x="1" y="1" width="58" height="78" fill="tan"/>"#
        )[0],
        BLACK
    );
}
