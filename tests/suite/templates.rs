//! Templates as drawing programs save them.

use crate::support::*;

const INKSCAPE_NAMESPACES: &str = r#"xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" xmlns:sodipodi="http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd""#;
const FIELDS: &str = r#"card_name = "Scout", cost = 2, color = "blue", art = "art/red.png""#;

fn create_template_card(template: &str) -> TestDirectory {
    create_card_game(FIELDS, "")
        .with_file("front.svg", template)
        .with_file("art/red.png", create_png(400, 200, |_, _| [255, 0, 0, 255]))
}

fn create_inkscape_card(body: &str) -> TestDirectory {
    create_template_card(&create_svg(body).replace(
        "viewBox",
        &format!("{INKSCAPE_NAMESPACES} width=\"60mm\" height=\"80mm\" viewBox"),
    ))
}

#[test]
fn renders_placeholders_identically_from_every_editor() {
    let expected = create_template_card(&create_svg(
        r#"<text x="9" y="20" font-size="5" font-weight="bold">Cost: {{ card_name }} ok</text>"#,
    ))
    .export_front();
    let text = |inside: &str| {
        format!(r#"<text x="9" y="20" font-size="5" font-weight="bold">{inside}</text>"#)
    };
    let illustrator = r#"<?xml version="1.0"?>
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd" [ <!ENTITY ns "http://www.w3.org/2000/svg"> ]>
<svg xmlns="&ns;" viewBox="0 0 60 80"><style>.a{font-family:'SourceSans3-Bold', 'Source Sans 3';}#b{fill:#000}.c{font-size:5px}</style>
<text transform="translate(9 20)"><tspan x="0" y="0" class="a c">Cost: {</tspan><tspan x="14" y="0" class="a c">{ card_</tspan><tspan x="31" y="0" class="a c">name }} ok</tspan></text></svg>"#;
    let figma = r#"<svg width="600" height="800" fill="none" xmlns="http://www.w3.org/2000/svg"><g id="Card">
<text id="Cost: {{ card_name }} ok" fill="black" xml:space="preserve" style="white-space: pre" font-size="50" font-weight="bold"><tspan x="90" y="200">Cost: &#123;{ card_name }} ok&#10;</tspan></text></g></svg>"#;
    for (name, game) in [
        (
            "split",
            create_inkscape_card(&text(
                r#"<tspan sodipodi:role="line" x="9" y="20">Cost: {{ car<tspan>d_na</tspan>me }} ok</tspan>"#,
            )),
        ),
        (
            "quotes",
            create_inkscape_card(&text(
                "Cost: {{\u{a0}card_name if cost &gt; 1 and color == “blue” else &quot;no&quot; }} {{ ‘ok’ }}",
            )),
        ),
        (
            "bare <",
            create_inkscape_card(&text(
                "Cost: {% if 1 < cost %}{{ card_name }}{% endif %} {# why #}ok",
            )),
        ),
        (
            "hidden",
            create_inkscape_card(
                &(text("Cost: {{ card_name }} ok")
                    + r#"<g style="display:none"><text>{{ gone }}</text><image href="gone.png"/></g>"#),
            ),
        ),
        (
            "scratch",
            create_inkscape_card(
                &(text("Cost: {{ card_name }} ok")
                    + r#"<text x="-90" y="9">{{ old }}</text><text x="90" font-family="Gone">Note</text><image x="99" width="9" height="9" href="gone.png"/>"#),
            ),
        ),
        ("illustrator", create_template_card(illustrator)),
        ("figma", create_template_card(&figma.replace("&#123;", "{"))),
        (
            "no size",
            create_template_card(
                &create_svg(&text("Cost: {{ card_name }} ok")).replace("viewBox=\"0 0 60 80\"", ""),
            ),
        ),
    ] {
        assert!(
            game.export_front().measure_difference(&expected) < 0.02,
            "{name}"
        );
    }
}

#[test]
fn binds_objects_by_label_and_layer_name() {
    let body = |label: &dyn Fn(&str, &str) -> String| {
        format!(
            r#"<circle {} cx="30" cy="20" r="10"/><rect {} x="5" y="40" width="9" height="9" style="fill:lime"/>
<rect {} x="20" y="40" width="9" height="9" fill="lime"/><rect {} x="40" y="40" width="9" height="9" fill="lime"/>
<g {}><rect width="1" height="1" fill="none"/><text x="9" y="70" font-size="5"><tspan>Sam</tspan><tspan>ple</tspan></text></g>"#,
            label("{{ art }}", "_x7B__x7B__art__x7D__x7D_"),
            label("fill: {{ color }}", "fill:__x7B__x7B__color__x7D__x7D_"),
            label("if: cost &gt; 5", "if:_cost__x3E__5"),
            label("if: cost &gt; 1", "if:_cost__x3E__1"),
            label("{{ card_name }}", "_x7B__x7B__card_x5F_name__x7D__x7D__1_"),
        )
    };
    for game in [
        create_inkscape_card(&body(&|label, _| format!(r#"inkscape:label="{label}""#))),
        create_template_card(&create_svg(&body(&|label, _| format!(r#"id="{label}_2""#)))),
        create_template_card(&create_svg(&body(&|_, id| format!(r#"id="{id}""#)))),
    ] {
        let front = game.export_front();
        assert_eq!(
            [
                front.get_color_at(30.0, 11.0),
                front.get_color_at(21.0, 11.0)
            ],
            [RED, WHITE],
            "the image covers exactly its circle"
        );
        assert_eq!(
            [
                front.get_color_at(9.0, 44.0),
                front.get_color_at(24.0, 44.0),
                front.get_color_at(44.0, 44.0)
            ],
            [BLUE, WHITE, GREEN]
        );
        game.assert_success("build");
        assert!(game.extract_text().contains("Scout") && !game.extract_text().contains("ple"));
    }
}

#[test]
fn applies_valid_labels_and_reports_invalid_ones() {
    let front = create_inkscape_card(
        r##"<defs><rect id="a" width="9" height="9" style="fill:lime"/></defs><use href="#a" x="5" y="5" inkscape:label="fill: {{ color }}"/>
<use href="#a" x="20" y="5"/><use href="#a" x="35" y="5" inkscape:label="if cost > 5"/><rect x="5" y="20" width="9" height="9" inkscape:label="colour: {{ color }}"/>"##,
    )
    .export_front();
    assert_eq!(
        [(9.0, 9.0), (24.0, 9.0), (39.0, 9.0), (9.0, 24.0)].map(|(x, y)| front.get_color_at(x, y)),
        [BLUE, GREEN, WHITE, BLUE]
    );
    create_inkscape_card(r#"<rect width="9" height="9" inkscape:label="fil: {{ color }}"/>"#)
        .assert_failure("check", &["binds nothing"]);
}

#[test]
fn resolves_non_scaling_strokes_and_icc_colors() {
    let template = r#"<svg xmlns="http://www.w3.org/2000/svg" width="60mm" height="80mm" viewBox="0 0 60 80">
<path d="M9 40h40" style="stroke:#ff0000 icc-color(Press, 0, 1, 1, 0);stroke-width:1px;vector-effect:non-scaling-stroke"/></svg>"#;
    assert!(
        (0.15..0.4).contains(
            &create_template_card(template)
                .export_front()
                .get_color_bounds(RED)
                .height()
        )
    );
}

#[test]
fn uses_one_object_as_the_page() {
    let sheet = r#"<svg xmlns="http://www.w3.org/2000/svg" width="210mm" height="297mm" viewBox="0 0 420 594"><text>{{ other }}</text>
<g transform="translate(100 50)"><g id="card"><rect x="20" y="20" width="120" height="160" fill="{{ color }}"/><rect x="40" y="40" width="20" height="20" fill="red"/></g>
<rect x="20" y="20" width="120" height="160" fill="lime"/></g></svg>"#;
    let game = create_template_card(sheet);
    game.replace_text("game.toml", "front.svg", "front.svg#card");
    let front = game.export_front();
    assert_eq!(
        [front.get_color_at(0.2, 0.2), front.get_color_at(59.8, 79.8)],
        [BLUE, BLUE]
    );
    assert!(
        (front.get_color_bounds(RED).origin() - (10.0, 10.0))
            .to_vec2()
            .length()
            < 0.15
    );
    game.replace_text("game.toml", "#card", "#crad");
    game.assert_failure("check", &["did you mean `card`"]);
}

#[test]
fn trims_art_bleed_and_rejects_a_wrong_aspect_ratio() {
    let game = create_card_game("", "").with_file(
        "face.png",
        create_png(660, 860, |x, y| {
            if x.min(y) < 30 {
                [255, 0, 0, 255]
            } else {
                [0, 0, 255, 255]
            }
        }),
    );
    game.replace_text(
        "game.toml",
        "front.svg\"",
        "face.png\"\nart_bleed = \"3mm\"",
    );
    assert!(
        game.export_front()
            .find_color_regions(RED)
            .iter()
            .all(|patch| patch.width().min(patch.height()) < 0.15)
    );
    assert!(
        !game.build_pages("", 100.0)[0]
            .find_color_regions(RED)
            .is_empty(),
        "the image's own bleed is printed"
    );
    game.write_file("face.png", create_png(860, 860, |_, _| [0; 4]));
    game.assert_failure("check", &["proportions", "66 × 86 mm"]);
}

#[test]
fn fills_empty_bleed_from_the_edge() {
    let halves = r#"<rect width="60" height="40" fill="red"/><rect y="40" width="60" height="40" fill="blue"/>"#;
    let page = &create_card_game("", halves).build_pages("--marks none", 150.0)[0];
    for color in [RED, BLUE] {
        assert!(
            page.get_color_bounds(color)
                .width()
                .min(page.get_color_bounds(color).height())
                > 42.5
                && page.get_color_bounds(color).area() > 65.5 * 42.5,
            "{:?}",
            page.get_color_bounds(color)
        );
    }
    let disk = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" fill="red"/></svg>"#;
    let page = &create_game("[disks.d]\nsize = \"20mm\"\nfront = \"d.svg\"")
        .with_file("d.svg", disk)
        .build_pages("--marks none", 150.0)[0];
    assert!(page.find_color_regions(RED).len() == 1 && page.get_color_bounds(RED).width() > 23.5);
}

#[test]
fn reports_invalid_svg_with_its_line() {
    for (body, cause) in [
        (
            r#"<image width="9" height="9" href="art/rde.png"/>"#,
            "did you mean `red.png`",
        ),
        (
            r#"<image width="9" height="9" href="art/Red.png"/>"#,
            "path-case",
        ),
        (
            r#"<image width="9" height="9" href="https://example.invalid/a.png"/>"#,
            "nothing is fetched",
        ),
        (
            r#"<image width="9" height="9" href="game.toml"/>"#,
            "not in a supported image format",
        ),
        (
            r#"<rect width="9" height="9" fill="{{ card_name }}"/>"#,
            "`Scout` is not a colour",
        ),
        (
            r#"<rect width="9" height="9" style="stroke:#12345"/>"#,
            "not a colour",
        ),
        (
            r#"<rect width="9" height="9" style="fill:{{ '' }}"/>"#,
            "blank",
        ),
        (r#"<rect width="{{ color }}" height="9"/>"#, "not a number"),
        (
            r#"<rect width="9" height="9" fill="url(#gone)"/>"#,
            "`#gone`",
        ),
        (r##"<use href="#gone"/>"##, "`#gone`"),
        (
            r#"<text font-size="{{ color }}">a</text>"#,
            "not a font size",
        ),
        (
            r#"<image width="9" height="9" href="art/%7B%7B%20color%20%7D%7D.png"/>"#,
            "art/blue.png",
        ),
        (r#"<path d="M0 0L9"/>"#, "not a path"),
        (
            r#"<foreignObject width="9" height="9">Words</foreignObject>"#,
            "cannot be printed",
        ),
        (
            r#"<text x="9" y="9">{{ card_nmae }}</text>"#,
            "did you mean `card_name`",
        ),
        (r#"<text x="9" y="9">{{ card_name </text>"#, "never closed"),
        (
            r#"<text x="9" y="9">{{ card_name + 1 }}</text>"#,
            "`Scout` is not a number",
        ),
        (
            r#"<text x="9" y="9" style="shape-inside:url(#gone)">a</text>"#,
            "`#gone`",
        ),
        ("<g></rect>", "not well-formed"),
    ] {
        create_template_card(&create_svg(&format!("\n\n{body}\n")))
            .assert_failure("check", &[cause, "front.svg:3", "deck/a"]);
    }
}

#[test]
fn reports_a_shared_error_once_and_marks_missing_images_in_a_draft() {
    let game = create_game("[cards.deck]\nsize = [\"60mm\", \"80mm\"]\nfront = \"f.svg\"\neach = { n = \"range(40)\" }")
        .with_file("f.svg", create_svg(r#"<image x="5" y="5" width="40" height="30" href="art/gone.png"/><text x="9" y="60">{{ n }}</text>"#));
    assert_eq!(
        game.assert_failure("build", &["in 40 pieces"])
            .matches("missing-picture")
            .count(),
        1
    );
    assert!(!game.get_path("output").exists());
    game.assert_success("build --draft");
    assert!(game.extract_text().contains("art/gone.png"));
}

#[test]
fn supports_loops_tags_between_attributes_and_copy_numbers() {
    let body = r#"{% for i in range(piece.copy) %}<circle cx="{{ 10 + 9 * i }}" cy="9" r="2" {% if i %}fill="red"{% endif %}/>{% endfor %}"#;
    assert_eq!(
        create_card_game("count = 3", body).build_pages("", 100.0)[0]
            .find_color_regions(RED)
            .len(),
        3
    );
}

#[test]
fn stores_a_static_fragment_once_with_the_same_pixels() {
    let dots: String = (0..300)
        .map(|n| {
            format!(
                r#"<circle class="d" cx="{}" cy="{}" r="2" fill="url(#g)"/>"#,
                n * 7 % 100,
                n * 13 % 140
            )
        })
        .collect();
    let body = |color: &str| {
        format!(
            r#"<style>.d{{stroke:teal}}</style><defs><linearGradient id="g"><stop stop-color="red"/><stop offset="1"/></linearGradient>
<linearGradient id="own"><stop stop-color="{color}"/></linearGradient><filter id="f"><feDropShadow/></filter></defs>
<g transform="translate(4 4) scale(.5)" opacity=".6" stroke-width="2"><rect id="box" width="90" height="60" fill="gold"/>{dots}
<rect y="50" width="60" height="20" fill="url(#own)"/><rect y="90" width="60" height="20" fill="white" filter="url(#f)"/></g>
<text font-size="4" style="shape-inside:url(#box)" transform="translate(8 8) scale(.5)">Fixed words</text>"#
        )
    };
    let game = create_card_game(FIELDS, &body("{{ color }}"));
    assert!(
        game.export_front()
            .measure_difference(&create_card_game(FIELDS, &body("blue")).export_front())
            < 0.5
    );
    let measure_pdf = |game: &TestDirectory| {
        game.assert_success("build");
        game.read_file("output/test.pdf").len()
    };
    let single_card_size = measure_pdf(&game);
    game.replace_text(
        "game.toml",
        "id = \"a\"",
        "each = { color = [\"red\", \"teal\", \"navy\", \"gold\", \"pink\", \"gray\"] }",
    );
    assert!(measure_pdf(&game) < single_card_size * 5 / 4 && game.extract_images().len() == 1);
}

#[test]
fn resolves_em_lengths_and_css_transforms_in_geometry() {
    let create_front = |attributes: &str, style: &str| {
        let body = format!(
            r#"<style>{style}</style><g font-size="{{{{ cost }}}}"><rect id="box" {attributes} fill="none" font-size="200%"/></g>
<text font-size="4" style="shape-inside:url(#box)">Wraps inside the frame of {{{{ card_name }}}}</text>"#
        );
        create_template_card(&create_svg(&body)).export_front()
    };
    let expected = create_front(r#"x="8" y="20" width="28" height="40""#, "");
    for (attributes, style) in [
        (r#"x="2em" y="10ex" width="7em" height="10em""#, ""),
        (
            r#"width="28" height="40" style="transform:translate(8 20)""#,
            "",
        ),
        (
            r#"width="28" height="40" transform="scale(9)""#,
            "#box { transform: translate(8 20) }",
        ),
        (
            r#"x="8" y="20" width="14" height="20" transform="scale(2)""#,
            "#box { transform-origin: 2em 25% }",
        ),
    ] {
        assert_eq!(
            create_front(attributes, style).measure_difference(&expected),
            0.0,
            "{attributes} {style}"
        );
    }
}

#[test]
fn draws_a_text_that_a_css_transform_moves_onto_the_page() {
    let create_front = |attributes: &str| {
        create_template_card(&create_svg(&format!(
            r#"<text y="20" font-size="5" {attributes}>{{{{ card_name }}}}</text>"#
        )))
        .export_front()
    };
    let moved = create_front(r#"x="-91" style="transform:translate(100 0)""#);
    assert!(moved.measure_difference(&create_front(r#"x="9""#)) < 0.02);
}
