//! `{% include %}` and `{% import %}`, measured in exported faces.

use kurbo::Rect;

use crate::support::{BLUE, GREEN, RED, TestDirectory, create_card_game, create_png, create_svg};

/// Asserts that each color covers one region of the front, and that the region has the expected bounds.
#[track_caller]
fn assert_color_bounds(directory: &TestDirectory, expected_regions: &[([u8; 3], [f64; 4])]) {
    let front = directory.export_front();
    for (color, expected) in expected_regions {
        let regions = front.find_color_regions(*color);
        let [Rect { x0, y0, x1, y1 }] = regions[..] else {
            panic!("expected one region of {color:?}, got {regions:?}");
        };
        let is_close = |(actual, expected): (f64, &f64)| (actual - expected).abs() < 0.2;
        assert!(
            std::iter::zip([x0, y0, x1, y1], expected).all(is_close),
            "{color:?}: {regions:?}"
        );
    }
}

#[test]
fn includes_fragment_with_fields_and_its_own_scope() {
    let body = r#"{% set side = 10 %}{% for y in [5] %}{% include "parts/bar.svg" %}{% endfor %}
        {% include "parts/set.svg" %}<rect y="40" width="{{ side }}" height="5" fill="blue"/>"#;
    let directory = create_card_game("color = 'red'", body)
        .with_file(
            "parts/bar.svg",
            r#"<rect y="{{ y }}" width="{{ side }}" height="5" fill="{{ color }}"/>"#,
        )
        .with_file("parts/set.svg", "{% set side = 30 %}");
    assert_color_bounds(
        &directory,
        &[
            (RED, [0.0, 5.0, 10.0, 10.0]),
            (BLUE, [0.0, 40.0, 10.0, 45.0]),
        ],
    );
}

#[test]
fn includes_text_and_css_without_adding_spaces() {
    let body = r#"<style>{% include "common.css" %}</style><rect class="bar" width="9" height="5"/>
        <text x="9" y="30" font-size="4">a{% include "word.txt" %}z</text>"#;
    let directory = create_card_game("name = 'Imp'", body)
        .with_file("common.css", ".bar { fill: red }\n")
        .with_file("word.txt", "{{ name }}\n");
    assert_color_bounds(&directory, &[(RED, [0.0, 0.0, 9.0, 5.0])]);
    directory.assert_success("build");
    assert!(directory.extract_text().contains("aImpz"));
}

#[test]
fn includes_whole_svg_at_its_size_with_labels_links_and_entities() {
    let part = r#"<?xml version="1.0"?>
<!DOCTYPE svg [<!ENTITY ink "http://www.inkscape.org/namespaces/inkscape">]>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="&ink;" width="2cm" height="1cm" viewBox="0 0 200 100">
  <rect width="100" height="100" inkscape:label="fill: {{ color }}"/>
  <image x="100" width="100" height="100" href="art/dot.png"/>
</svg>"#;
    let body = r#"<g transform="translate(10 20)">{% include "parts/badge.svg" %}</g>"#;
    let directory = create_card_game("color = 'red'", "")
        .with_file("templates/front.svg", create_svg(body))
        .with_file("parts/badge.svg", part)
        .with_file(
            "parts/art/dot.png",
            create_png(99, 99, |_, _| [0, 0, 255, 255]),
        );
    directory.replace_text("game.toml", "front.svg", "templates/front.svg");
    let expected = [
        (RED, [10.0, 20.0, 20.0, 30.0]),
        (BLUE, [20.0, 20.0, 30.0, 30.0]),
    ];
    assert_color_bounds(&directory, &expected);

    // The same page in tenths of a millimetre.
    let file = "templates/front.svg";
    directory.replace_text(
        file,
        "viewBox=\"0 0 60 80\"",
        r#"width="60mm" height="80mm" viewBox="0 0 600 800""#,
    );
    directory.replace_text(file, "translate(10 20)", "translate(100 200)");
    assert_color_bounds(&directory, &expected);
}

#[test]
fn keeps_clashing_ids_and_classes_apart() {
    let create_body = |color: &str, y: u32| {
        format!(
            r##"<style>.st0 {{ fill: url(#paint1) }}</style>
            <linearGradient id="paint1"><stop stop-color="{color}"/></linearGradient>
            <defs><rect id="rect1" class="st0" y="{y}" width="9" height="5"/></defs><use href="#rect1"/>"##
        )
    };
    let body = format!(
        "{{% include 'a.svg' %}}{}{{% include 'b.svg' %}}",
        create_body("red", 0)
    );
    let directory = create_card_game("", &body)
        .with_file("a.svg", create_svg(&create_body("lime", 10)))
        .with_file("b.svg", create_svg(&create_body("blue", 20)));
    assert_color_bounds(
        &directory,
        &[
            (RED, [0.0, 0.0, 9.0, 5.0]),
            (GREEN, [0.0, 10.0, 9.0, 15.0]),
            (BLUE, [0.0, 20.0, 9.0, 25.0]),
        ],
    );
}

#[test]
fn imports_macros_variables_and_definitions_without_drawing() {
    let macros = r#"{% set side = 8 %}
        <linearGradient id="sky"><stop stop-color="blue"/></linearGradient>
        <rect width="60" height="80" fill="lime"/>
        {% macro square(y, paint) %}{% set top = y %}<rect y="{{ top }}" width="{{ side }}" height="{{ side }}" fill="{{ paint }}"/>{% endmacro %}
        {% macro sky(y) %}<rect y="{{ y }}" width="{{ side }}" height="4" fill="url(#sky)"/>{% endmacro %}"#;
    let body = r#"{% import "macros.svg" as m %}{% from "macros.svg" import sky as band, side %}
        {{ m.square(m.side, color) }}{{ band(side * 5) }}"#;
    let directory = create_card_game("color = 'red'", body).with_file("macros.svg", macros);
    assert_color_bounds(
        &directory,
        &[(RED, [0.0, 8.0, 8.0, 16.0]), (BLUE, [0.0, 40.0, 8.0, 44.0])],
    );
    assert_eq!(directory.export_front().find_color_regions(GREEN), []);
}

#[test]
fn reports_errors_at_the_line_of_their_own_file() {
    let overflowing = r#"<rect id="box" width="8" height="1"/><text font-size="4" style="shape-inside:url(#box)">{{ name }}</text>"#;
    let cases = [
        ("{{ nmae }}", "nothing is called `nmae`"),
        (r#"<rect width="9" height="9" fill="bleu"/>"#, "invalid-svg"),
        (
            r#"<image width="9" height="9" href="none.png"/>"#,
            "missing-picture",
        ),
        (overflowing, "overflow"),
        ("<g></a>", "not well-formed"),
        ("{% include 'none.svg' %}", "missing-file"),
        ("{% include 'front.svg' %}", "in a cycle"),
        ("{% include name ~ '.svg' %}", "constant path"),
        ("{% from 'empty.svg' import badge %}", "defines no `badge`"),
        ("<text>{% include 'empty.svg' %}</text>", "inside a <text>"),
        (
            "<g fill=\"{% include 'empty.svg' %}\"/>",
            "inside a start tag",
        ),
    ];
    for (line, message) in cases {
        let fragment = format!("\n{{% include 'empty.svg' %}}\n{line}\n");
        let document = format!("<?xml version=\"1.0\"?>\n{}", create_svg(&fragment[1..]));
        for part in [fragment, document] {
            create_card_game("name = 'Scout'", "\n\n\n\n{% include 'part.svg' %}")
                .with_file("part.svg", part)
                .with_file("empty.svg", create_svg("\n\n"))
                .assert_failure("check", &[message, "part.svg:3:"]);
        }
        create_card_game(
            "name = 'Scout'",
            &format!("\n{{% include\n'empty.svg' %}}{line}"),
        )
        .with_file("empty.svg", create_svg("\n\n"))
        .assert_failure("check", &[message, "front.svg:3:"]);
    }
}

#[test]
fn refuses_parts_that_multiply() {
    let directory = create_card_game("", "{% include '0.svg' %}").with_file("12.svg", "");
    for level in 0..12 {
        let include = format!("{{% include '{}.svg' %}}", level + 1);
        directory.write_file(&format!("{level}.svg"), include.repeat(9));
    }
    directory.assert_failure("check", &["error[limit]", "1000 parts"]);
}

#[test]
fn edit_of_a_part_changes_the_piece() {
    let directory = create_card_game("", "{% include 'part.svg' %}")
        .with_file("part.svg", r#"<rect width="9" height="9" fill="red"/>"#);
    directory.assert_success("build -o old.pdf");
    directory.replace_text("part.svg", "red", "blue");
    let report = directory.assert_success("diff --since old.pdf");
    assert!(report.contains("deck/a"), "{report}");
}

#[test]
fn rejects_placeholder_in_linked_image() {
    let directory = create_card_game(
        "name = 'Scout'",
        r#"<image width="60" height="80" href="part.svg"/>"#,
    )
    .with_file(
        "part.svg",
        create_svg("\n<text x=\"9\" y=\"20\">{{ name }}</text>"),
    );
    directory.assert_failure("check", &["invalid-svg", "part.svg:2:", "{% include"]);
    directory.replace_text("part.svg", "<text", "<text display=\"none\"");
    directory.assert_success("check");
}
