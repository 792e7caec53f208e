//! The fill and the stroke of text, and text that leaves no mark.

use crate::support::*;

#[test]
fn keeps_paint_and_searchable_text_under_strokes_and_filters() {
    let body = r#"<filter id="f"><feDropShadow dx="1" dy="1" stdDeviation="0" flood-color="lime"/></filter>
<text x="9" y="20" font-size="12" fill="white" stroke="red" stroke-width="1" paint-order="stroke">Hollow</text>
<g filter="url(#f)"><text x="9" y="40" font-size="12">Shade</text></g>
<text x="9" y="60" font-size="9">One <tspan fill="blue">two</tspan></text>"#;
    let game = create_card_game("", body);
    let page = &game.build_pages("--marks none", 150.0)[0];
    assert!(
        [RED, GREEN, BLUE]
            .iter()
            .all(|color| page.get_color_bounds(*color).width() > 10.0)
    );
    assert!(
        ["Hollow", "Shade", "two"]
            .iter()
            .all(|word| game.extract_text().contains(word))
    );
}

#[test]
fn omits_invisible_text_from_the_pdf_and_the_svg_export() {
    let secret = r#"<text x="9" y="60" font-size="5">{{ answer }}</text>"#;
    let path_secret =
        r##"<text font-size="5"><textPath href="#line">{{ answer }}</textPath></text>"##;
    let mut bodies =
        vec![r#"<image width="60" height="80" opacity="0" href="secret.svg"/>"#.to_owned()];
    for attributes in [
        r#"visibility="hidden""#,
        r#"style="visibility:collapse""#,
        r#"display="none""#,
        r#"opacity="0""#,
        r#"class="transparent""#,
        r#"fill-opacity="0""#,
        r#"fill="none""#,
        r#"fill="transparent""#,
        r#"fill="url(#clear)""#,
        r#"fill="none" stroke="red" stroke-opacity="0""#,
    ] {
        bodies.push(format!("<g {attributes}>{secret}{path_secret}</g>"));
        bodies.push(format!(
            r#"<text x="9" y="40" font-size="5">Clue<tspan {attributes}>{{{{ answer }}}}</tspan></text>"#
        ));
    }
    bodies.push(format!(
        r#"<g opacity="0"><g filter="blur(1px)">{secret}</g></g>"#
    ));
    bodies.push(
        r#"<text x="9" y="60" font-size="5" clip-path="url(#corner)">BUTLER</text>"#.to_owned(),
    );
    let definitions = r#"<style>.transparent { opacity: 0 }</style><defs><path id="line" d="M9 70h40"/>
<linearGradient id="clear"><stop stop-opacity="0"/><stop offset="1" stop-opacity="0"/></linearGradient>
<clipPath id="corner"><rect width="9" height="9"/></clipPath></defs><text x="9" y="20" font-size="5">Riddle</text>"#;
    let export_svg = |answer: &str| {
        let body = format!("{definitions}{}", bodies.concat()).replace("BUTLER", answer);
        let directory = create_card_game(&format!("answer = {answer:?}"), &body).with_file(
            "secret.svg",
            create_svg(&secret.replace("{{ answer }}", answer)),
        );
        directory.assert_success("build");
        let text = directory.extract_text();
        assert!(
            text.contains("Riddle") && text.contains("Clue") && !text.contains(answer),
            "{text}"
        );
        directory.assert_success("export svg");
        String::from_utf8(directory.read_file("output/test/svg/deck/a.front.svg")).unwrap()
    };
    // The export holds outlines, so it reveals the answer if it depends on the answer.
    assert_eq!(export_svg("BUTLER"), export_svg("BISHOP"));
}

/// A card with white `content` on blue, and with `stroke` under it.
fn create_outlined_card(content: &str, stroke: &str) -> TestDirectory {
    let body = format!(
        r#"<rect x="-3" y="-3" width="66" height="86" fill="blue"/>
<text x="5" y="20" font-size="8" fill="white" stroke="{stroke}" stroke-width="3" stroke-linejoin="round" paint-order="stroke" style="inline-size:50;line-height:0.8">{content}</text>"#
    );
    create_card_game("", &body)
}

#[test]
fn paints_no_stroke_over_an_earlier_letter() {
    let count_white_pixels = |game: TestDirectory| {
        let front = game.export_front();
        front.pixels.pixels().filter(|pixel| pixel[0] > 200).count() as f64
    };
    for content in [
        "{{ 'HH**HH**HH' | rich }}",
        "{{ 'HH:heart:' | rich }}",
        "{{ 'HH<br>HH' | rich }}",
        r#"HH<tspan fill="yellow">HH</tspan>"#,
    ] {
        let ratio = count_white_pixels(create_outlined_card(content, "black"))
            / count_white_pixels(create_outlined_card(content, "blue\" stroke-opacity=\"0"));
        assert!(ratio > 0.995, "{content}: {ratio}");
    }
}

#[test]
fn keeps_the_fill_and_the_stroke_of_each_run_in_low_ink() {
    let game = create_outlined_card("{{ 'H**H**H' | rich }}", "red");
    let count_stroke_pixels = |flags: &str| {
        let page = game.build_pages(flags, 150.0).remove(0);
        let pixels = page.pixels.pixels();
        pixels.filter(|pixel| pixel.0[..3] == RED).count() as f64
    };
    let ratio = count_stroke_pixels("--low-ink") / count_stroke_pixels("");
    assert!((ratio - 1.0).abs() < 0.02, "{ratio}");
}
