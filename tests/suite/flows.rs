//! Flows, measured in the built PDF. Every card is 60 × 80 mm, and one unit is one millimetre.

use kurbo::Rect;

use crate::support::*;

const BOX: &str = r#"<rect id="box" x="10" y="10" width="40" height="60" fill="none"/>"#;
const RED_BLOCK: &str = r##"<rect x="33" y="77" width="10" height="6" fill="#f00"/>"##;
const BLUE_BLOCK: &str = r##"<rect x="-90" width="20" height="8" fill="#00f"/>"##;
const GREEN_BACKGROUND: &str = r##"<rect data-background="" width="1" height="1" fill="#0f0"/>"##;
/// Each of its lines is 5 mm high.
const TEXT: &str = r#"<text font-size="4" style="line-height:1.25">{{ text | rich }}</text>"#;
const MARGIN: f64 = 15.0;
const TOLERANCE: f64 = 0.35;

fn create_flow_game(
    fields: &str,
    direction: &str,
    style: &str,
    children: &[&str],
) -> TestDirectory {
    let children = children.concat();
    let flow =
        format!(r##"<g data-flow="{direction}" data-box="#box" style="{style}">{children}</g>"##);
    create_card_game(fields, &format!("{BOX}{flow}"))
}

/// Renders the PDF with hayro. The card is `MARGIN` from each edge of the page.
fn render_card(game: &TestDirectory) -> MeasuredImage {
    game.build_pages("--paper 90mmx110mm --marks none", 200.0)
        .remove(0)
}

#[track_caller]
fn assert_bounds(card: &MeasuredImage, color: [u8; 3], expected: [f64; 4]) {
    let Rect { x0, y0, x1, y1 } = card.get_color_bounds(color) - kurbo::Vec2::new(MARGIN, MARGIN);
    let actual = [x0, y0, x1, y1];
    let mut differences = actual.iter().zip(expected).map(|(a, b)| (a - b).abs());
    assert!(
        differences.all(|difference| difference < TOLERANCE),
        "{color:?} is at {actual:.1?}, not {expected:?}"
    );
}

fn list_text_sizes(game: &TestDirectory, flags: &str) -> Vec<(String, f64)> {
    let output = game.assert_success(&format!("check --text-sizes --format json {flags}"));
    let document: serde_json::Value = serde_json::from_str(&output).unwrap();
    let records = document["text_sizes"].as_array().unwrap().iter();
    records
        .map(|record| {
            let ratio =
                record["size_pt"].as_f64().unwrap() / record["full_size_pt"].as_f64().unwrap();
            (record["piece"].as_str().unwrap().to_owned(), ratio)
        })
        .collect()
}

#[test]
fn positions_children_by_each_property() {
    let cases = [
        ("column", "", [10.0, 10.0], [10.0, 16.0]),
        ("row", "", [10.0, 10.0], [20.0, 10.0]),
        ("column", "gap:3; padding:2 4", [14.0, 12.0], [14.0, 21.0]),
        (
            "column",
            "gap:0.3cm; font-size:4; padding-left:0.5em",
            [12.0, 10.0],
            [12.0, 19.0],
        ),
        (
            "column",
            "justify-content:end; align-items:center",
            [25.0, 56.0],
            [20.0, 62.0],
        ),
        (
            "row",
            "justify-content:space-between; align-items:end",
            [10.0, 64.0],
            [30.0, 62.0],
        ),
        (
            "row",
            "gap:1 15; flex-wrap:wrap; align-content:start",
            [10.0, 10.0],
            [10.0, 17.0],
        ),
    ];
    for (direction, style, [red_x, red_y], [blue_x, blue_y]) in cases {
        let card = render_card(&create_flow_game(
            "",
            direction,
            style,
            &[RED_BLOCK, BLUE_BLOCK],
        ));
        assert_bounds(&card, RED, [red_x, red_y, red_x + 10.0, red_y + 6.0]);
        assert_bounds(&card, BLUE, [blue_x, blue_y, blue_x + 20.0, blue_y + 8.0]);
    }
}

#[test]
fn grows_the_background_with_the_wrapped_text() {
    // The background is last, and still lies behind the block.
    let children = [TEXT, RED_BLOCK, GREEN_BACKGROUND];
    for (text, line_count) in [
        ("One", 1.0),
        ("Incomprehensible misunderstandings everywhere", 3.0),
    ] {
        let fields = format!("text = '{text}'");
        let game = create_flow_game(
            &fields,
            "column",
            "justify-content:end;padding:2",
            &children,
        );
        let card = render_card(&game);
        assert_bounds(&card, GREEN, [10.0, 60.0 - 5.0 * line_count, 50.0, 70.0]);
        assert_bounds(&card, RED, [12.0, 62.0, 22.0, 68.0]);
    }
}

#[test]
fn gives_no_space_to_blank_and_hidden_children() {
    let nested = format!(r#"<g data-flow="row" style="padding:3">{GREEN_BACKGROUND}{TEXT}</g>"#);
    let children = [
        TEXT,
        r#"<image width="9" height="9" href="{{ text }}"/>"#,
        r#"<rect id="{{ text }}" width="9" height="9" stroke="lime"/>"#,
        r#"<rect width="9" height="9" display="none"/>"#,
        r#"<rect width="9" height="9" visibility="hidden"/>"#,
        r#"<rect id="if: text" width="9" height="9"/>"#,
        r#"<g><text>{{ text }}</text><image width="9" height="9" href="{{ text }}"/></g>"#,
        &nested,
        RED_BLOCK,
    ];
    let card = render_card(&create_flow_game("text = ''", "column", "gap:4", &children));
    assert_bounds(&card, RED, [10.0, 10.0, 20.0, 16.0]);
    assert!(card.find_color_regions(GREEN).is_empty());
}

#[test]
fn gives_a_growing_image_what_is_left() {
    let images = [
        r#"<image style="flex-grow:1" width="9" height="9" preserveAspectRatio="xMidYMid slice" href="{{ art }}"/>"#,
        r#"<image style="flex-grow:1" preserveAspectRatio="xMidYMid slice" href="{{ art }}"/>"#,
        r#"<rect id="{{ art }}; flow: grow" width="40" height="70" rx="2"/>"#,
    ];
    let art = create_svg(r##"<rect width="60" height="80" fill="#00f"/>"##);
    for image in images {
        let game = create_flow_game(
            r#"art = 'a.svg', text = "A\nB""#,
            "column",
            "gap:1",
            &[image, TEXT],
        );
        let card = render_card(&game.with_file("a.svg", &art));
        assert_bounds(&card, BLUE, [10.0, 10.0, 50.0, 59.0]);
    }
}

#[test]
fn nests_flows_through_transforms() {
    let row = format!(
        r#"<g transform="translate(7 9)"><g data-flow="row" transform="scale(0.5)" style="padding:2;justify-content:end">{GREEN_BACKGROUND}{BLUE_BLOCK}</g></g>"#
    );
    let card = render_card(&create_flow_game("", "column", "", &[RED_BLOCK, &row]));
    assert_bounds(&card, GREEN, [10.0, 16.0, 50.0, 22.0]);
    assert_bounds(&card, BLUE, [39.0, 17.0, 49.0, 21.0]);
}

#[test]
fn keeps_the_corners_of_a_resized_background() {
    let backgrounds = [
        r##"<rect data-background="" width="10" height="10" rx="4" fill="#0f0"/>"##,
        r##"<path data-background="" d="M4 0h2a4 4 0 0 1 4 4v2a4 4 0 0 1-4 4h-2a4 4 0 0 1-4-4v-2a4 4 0 0 1 4-4z" fill="#0f0"/>"##,
        r##"<linearGradient id="g" gradientUnits="userSpaceOnUse" x2="9"><stop stop-color="#0f0"/><stop offset="1" stop-color="#0f0"/></linearGradient>
            <rect data-background="" width="10" height="10" rx="4" fill="url(#g)"/>"##,
    ];
    for background in backgrounds {
        let game = create_flow_game("text = 'A'", "column", "padding:10", &[background, TEXT]);
        let card = render_card(&game);
        assert_bounds(&card, GREEN, [10.0, 10.0, 50.0, 35.0]);
        let is_green =
            |(x, y): (f64, f64)| is_similar_color(card.get_color_at(x + MARGIN, y + MARGIN), GREEN);
        assert_eq!(
            [(10.8, 10.8), (11.6, 11.6), (49.2, 34.2), (48.4, 33.4)].map(is_green),
            [false, true, false, true]
        );
    }
}

#[test]
fn reads_the_labels_of_each_drawing_program() {
    // The children are listed from the bottom up, as a drawing program may save them.
    let create_body = |[flow, flow_box, background]: [&str; 3]| {
        format!(
            r##"<g xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" xmlns:serif="http://www.serif.com/" {flow}>
            <rect {flow_box} x="10" y="10" width="40" height="60" fill="none"/>
            <g {background} transform="translate(10 40)"><rect width="40" height="30" fill="#0f0"/></g>
            <rect x="12" y="60" width="10" height="6" fill="#f00"/>
            <text transform="matrix(.25 0 0 .25 12 45)" font-size="16" style="line-height:1.25"><tspan x="0" y="0">{{{{ text }}}}</tspan></text></g>"##
        )
    };
    let programs = [
        [
            r#"inkscape:label="flow: column; justify: end; gap: 1mm; padding: 2mm""#,
            r#"inkscape:label="flow: box" style="display:none""#,
            r#"inkscape:label="flow: background""#,
        ],
        [
            r#"id="flow: column; justify: end; gap: 1mm; padding: 2mm_2""#,
            r#"id="flow: box_2""#,
            r#"id="flow: background_3""#,
        ],
        [
            r#"id="flow:_column_x3B__justify:_end_x3B__gap:_1mm_x3B__padding:_2mm""#,
            r#"id="flow:_box_1_""#,
            r#"id="flow_x3A__background""#,
        ],
        [
            r#"id="flow--column" serif:id="flow: column; justify: end; gap: 1mm; padding: 2mm""#,
            r#"id="flow--box" serif:id="flow: box""#,
            r#"id="flow--background" serif:id="flow: background""#,
        ],
    ];
    for labels in programs {
        let game = create_card_game(
            "text = 'Incomprehensible misunderstandings'",
            &create_body(labels),
        );
        let card = render_card(&game);
        assert_bounds(&card, GREEN, [10.0, 49.0, 50.0, 70.0]);
        assert_bounds(&card, RED, [12.0, 62.0, 22.0, 68.0]);
    }
}

#[test]
fn uses_the_background_or_the_drawn_bounds_without_a_box() {
    let background =
        r##"<rect data-background="" x="20" y="30" width="30" height="40" fill="#0f0"/>"##;
    let body = format!(r#"<g data-flow="column" style="padding:1">{background}{TEXT}</g>"#);
    let card = render_card(&create_card_game("text = 'A'", &body));
    assert_bounds(&card, GREEN, [20.0, 30.0, 50.0, 37.0]);

    let body = r##"<g id="flow: row"><rect id="if: false" x="5" y="9" width="6" height="6"/>
        <rect x="30" y="9" width="6" height="6" fill="#f00"/></g>"##;
    assert_bounds(
        &render_card(&create_card_game("", body)),
        RED,
        [5.0, 9.0, 11.0, 15.0],
    );
}

#[test]
fn binds_geometry_by_label() {
    let body = r##"<rect id="width: {{ health * 3 }}" x="5" y="5" width="50" height="4" fill="#f00"/>
        <text id="x: {{ health }}" x="20" y="40" font-size="8" fill="#00f">x: {{ health }}</text>"##;
    let card = render_card(&create_card_game("health = 4", body));
    assert_bounds(&card, RED, [5.0, 5.0, 17.0, 9.0]);
    // The text is only named after its content.
    assert!(card.get_color_bounds(BLUE).x0 > MARGIN + 19.0);
}

#[test]
fn shrinks_all_texts_alike_and_then_reports_one_overflow() {
    let title = r#"<text font-size="6">Title</text>"#;
    let create_game = |sentence_count| {
        let fields = format!("text = '{}'", "Draw a card. ".repeat(sentence_count));
        create_flow_game(&fields, "column", "", &[title, TEXT])
    };
    assert_eq!(list_text_sizes(&create_game(3), ""), []);
    let sizes = list_text_sizes(&create_game(35), "");
    assert!(
        sizes.len() == 2 && sizes[0].1 < 0.9 && (sizes[0].1 - sizes[1].1).abs() < 0.01,
        "{sizes:?}"
    );
    let parts = [
        "`text` (“Draw a card. Draw",
        "5.0 pt",
        "mm too tall",
        "front.svg:1",
    ];
    let errors = create_game(400).assert_failure("check", &parts);
    assert_eq!(errors.matches("error[").count(), 1, "{errors}");
}

#[test]
fn keeps_a_nested_box_from_shrinking_its_neighbours() {
    let nested = format!(
        r#"<g data-flow="column"><rect id="flow: box" width="30" height="9" fill="none"/>{TEXT}</g>"#
    );
    let fields = format!("text = '{}'", "Draw a card. ".repeat(5));
    let game = create_flow_game(
        &fields,
        "column",
        "",
        &[r#"<text font-size="6">Title</text>"#, &nested],
    );
    assert_eq!(list_text_sizes(&game, "").len(), 1);
}

#[test]
fn reports_invalid_flows() {
    let deep = format!(
        "{}{RED_BLOCK}{}",
        r#"<g data-flow="row">"#.repeat(13),
        "</g>".repeat(13)
    );
    let many = "{% for i in range(2001) %}<circle r='0.001'/>{% endfor %}";
    let cases = [
        ("colum", "", RED_BLOCK, "did you mean `column`"),
        (
            "row",
            "gap:wide",
            RED_BLOCK,
            "`gap` is `wide`, but needs a length",
        ),
        ("row", "padding:-1", RED_BLOCK, "0 or more"),
        (
            "row",
            "justify-content:middle",
            RED_BLOCK,
            "`justify-content` is `middle`",
        ),
        (
            "row",
            "",
            r#"<rect id="flow: backgrond"/>"#,
            "did you mean `background`",
        ),
        (
            "row",
            "",
            r#"<rect id="flow: row"/>"#,
            "only a group can be a flow",
        ),
        (
            "row",
            "",
            r##"<g data-flow="row" data-box="#none"/>"##,
            "`#none`, which is not in this drawing",
        ),
        (
            "row",
            "gap:15",
            &[RED_BLOCK, BLUE_BLOCK].concat(),
            "5 mm too wide",
        ),
        ("row", "", &deep, "nested too deeply"),
        ("row", "", many, "too many children"),
    ];
    for (direction, style, child, message) in cases {
        create_flow_game("", direction, style, &[child])
            .assert_failure("check", &[message, "front.svg:1", "help:"]);
    }
}

#[test]
fn gives_uniform_text_one_size_across_a_set() {
    let text = r#"<text data-shrink="uniform" font-size="6" style="shape-inside:url(#box)">{{ text }}</text>"#;
    let long_text = "Draw a card. ".repeat(20);
    for body in [
        text.to_owned(),
        format!(r##"<g data-flow="column" data-box="#box">{text}</g>"##),
    ] {
        let game = create_game(&format!(
            "[cards.deck]\nsize = ['60mm', '80mm']\nfront = 'front.svg'\n\
             pieces = [{{ id = 'a', text = 'Pass.' }}, {{ id = 'b', text = '{long_text}' }}]\n\
             [cards.other]\nsize = ['60mm', '80mm']\nfront = 'front.svg'\npieces = [{{ text = 'Pass.' }}]"
        ))
        .with_file("front.svg", create_svg(&format!("{BOX}{body}")));
        let sizes = list_text_sizes(&game, "");
        let ratio = sizes[0].1;
        assert_eq!(sizes, [("deck/a".into(), ratio), ("deck/b".into(), ratio)]);
        assert!(
            game.assert_success("check --text-sizes")
                .contains("pt of 17.0 pt  `text` (“Pass.”), uniform")
        );

        let export_short_card = |flags: &str| {
            game.assert_success(&format!("export png --dpi 50 {flags}"));
            game.read_file("output/test/png/deck/a.front.png")
        };
        let alone = export_short_card("--only deck/a");
        assert_eq!(alone, export_short_card(""));

        // The short card changes although its own row does not.
        game.assert_success("build -o before.pdf");
        game.replace_text("game.toml", &long_text, "Draw.");
        assert_ne!(alone, export_short_card(""));
        assert!(
            game.assert_success("diff --since before.pdf --format json")
                .contains(r#""id": "a""#)
        );
    }
}

#[test]
fn crops_an_image_round_its_focus() {
    // A red and a blue half, each 20 mm square once the image covers the box.
    let art = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"><rect width="1" height="1" fill="#f00"/><rect x="1" width="1" height="1" fill="#00f"/></svg>"##;
    let cases = [
        ("", "", 20.0),
        (r#"data-focus="40% 50%""#, "", 24.0),
        (r#"data-focus="left""#, "", 30.0),
        (r#"data-focus="45% 0%" data-zoom="2""#, "", 24.0),
        (r#"data-focus="left""#, ", art_focus = '60% 50%'", 16.0),
        ("", ", art_focus = '45% 50%', art_zoom = '300%'", 26.0),
    ];
    let elements = [
        r#"image preserveAspectRatio="xMidYMid slice" href="{{ art }}""#,
        r#"rect id="{{ art }}""#,
    ];
    for (attributes, fields, boundary) in cases {
        for element in elements {
            let body = format!(r#"<{element} x="10" y="10" width="20" height="20" {attributes}/>"#);
            let game = create_card_game(&format!("art = 'a.svg'{fields}"), &body);
            assert_bounds(
                &render_card(&game.with_file("a.svg", art)),
                RED,
                [10.0, 10.0, boundary, 30.0],
            );
        }
    }
    for (field, message) in [
        ("art_focus = '30 20'", "image's focus"),
        ("art_zoom = 0", "image's zoom"),
    ] {
        let game = create_card_game(
            &format!("art = 'a.svg', {field}"),
            r#"<image href="{{ art }}"/>"#,
        );
        game.with_file("a.svg", art)
            .assert_failure("check", &[message, "front.svg:1"]);
    }
}

#[test]
fn names_the_field_of_an_overflowing_text_once() {
    let text = "Draw a card and then discard one. ".repeat(200);
    for front in ["card", "card-art", "card-plain", "card-suit", "disk"] {
        let game = create_game(&format!(
            "[cards.deck]\nfront = '{front}'\npieces = [{{ text = '{text}' }}]"
        ));
        let errors = game.assert_failure("check", &["`text` (“Draw a card and"]);
        assert_eq!(errors.matches("error[").count(), 1, "{errors}");
    }
}

#[test]
fn reports_a_template_that_lies_off_its_page() {
    let spare = r#"<g transform="translate(200)"><rect width="60" height="80"/><text y="9">{{ name }}</text></g>"#;
    create_card_game("name = 'A'", spare).assert_failure("check", &["off-page", "front.svg:1"]);
    let conditional = r#"<rect id="if: false" width="9" height="9"/>"#;
    create_card_game("name = 'A'", &format!("{spare}{conditional}")).assert_success("check");
}
