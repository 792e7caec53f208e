//! CSS that usvg does not read prints like its plain SVG equivalent.

use crate::support::*;

const BOX: &str = r#"x="10" y="10" width="20" height="10""#;

/// In `body`, `BOX` stands for the attributes of a rectangle.
fn create_css_card(body: &str) -> TestDirectory {
    create_card_game(r#"color = "red", angle = 30"#, &body.replace("BOX", BOX))
        .with_file("red.png", create_png(400, 200, |_, _| [255, 0, 0, 255]))
}

fn render_page(game: &TestDirectory) -> MeasuredImage {
    game.build_pages("--marks none", 50.0).remove(0)
}

/// Asserts that each of `bodies` prints like `plain`, and that `plain` prints something.
#[track_caller]
fn assert_equivalent(plain: &str, bodies: &[&str]) {
    let expected = render_page(&create_css_card(plain));
    assert!(!expected.find_color_regions(RED).is_empty(), "{plain}");
    for body in bodies {
        let difference = render_page(&create_css_card(body)).measure_difference(&expected);
        assert!(difference < 0.002, "{body}: {difference}");
    }
}

#[test]
fn applies_the_declarations_after_one_that_usvg_cannot_read() {
    assert_equivalent(
        r#"<text x="9" y="20" font-size="18" font-weight="bold" fill="red">Hit</text>"#,
        &[
            r#"<text x="9" y="20" style="font:bold 18px/1.2 sans-serif;fill:red">Hit</text>"#,
            r#"<text x="9" y="20" style=";--x:1;a b;font:bold 1.5rem sans-serif;fill:red">Hit</text>"#,
            r#"<style>@import "a;b"; a:not(b), .a{font:bold 18px/1.2 sans-serif;fill:red!important}</style>
            <text x="9" y="20" class="b a" style="fill:blue">Hit</text>"#,
        ],
    );
}

#[test]
fn applies_the_line_height_of_the_font_shorthand() {
    let create_text = |font| {
        format!(r#"<text x="9" y="20" style="{font};inline-size:30;fill:red">Hit Hit</text>"#)
    };
    assert_equivalent(
        &create_text("font-size:18px;line-height:2"),
        &[&create_text("font:18px/2 sans-serif")],
    );
}

#[test]
fn converts_colors_units_and_variables() {
    let rules: String = (0..200)
        .map(|index| format!(".c{index}{{fill:blue}}"))
        .collect();
    assert_equivalent(
        r#"<rect BOX fill="red"/>"#,
        &[
            r#"<rect BOX color="red" fill="currentcolor"/>"#,
            r#"<rect BOX fill="rgba(255, 0, 0, 100%)"/>"#,
            r#"<style>svg{font-size:5px}</style><rect x="2rem" y="2rem" width="4rem" height="2rem" fill="red"/>"#,
            r#"<style>:root{--a:var(--b);--b:{{ color }}} rect{fill:var(--a)}</style><rect BOX/>"#,
            r#"<g style="--a:var(--a)"><rect BOX fill="var(--a, var(--b, red))"/></g>"#,
            r#"<rect BOX style="{% if angle %}--a:255 0 0;{% endif %}fill:rgb(var(--a) / 100%)"/>"#,
            &format!(r#"<style>{rules} g .c7{{fill:red}}</style><g><rect BOX class="c7 c9"/></g>"#),
        ],
    );
}

#[test]
fn passes_variables_through_clones() {
    assert_equivalent(
        r#"<rect BOX fill="red"/><rect BOX fill="blue" transform="translate(0 20)"/>"#,
        &[
            r##"<defs><g id="a"><linearGradient id="g"><stop stop-color="var(--c)"/></linearGradient>
            <rect BOX fill="url(#g)"/></g></defs><symbol id="b"><use href="#a"/></symbol>
            <use href="#b" style="--c:{{ color }}"/><use href="#a" y="20" style="--c:blue"/>"##,
        ],
    );
}

#[test]
fn draws_two_shadows_with_translucent_colors() {
    assert_equivalent(
        r#"<rect BOX fill="red" filter="drop-shadow(3px 3px 0 #0000ff80) drop-shadow(-3px 6px 0 #00000080)"/>"#,
        &[
            r#"<rect BOX style="filter:drop-shadow(3px 3px 0 rgba(0,0,255,50%)) drop-shadow(-3px 6px 0 rgba(0,0,0,.5));fill:red"/>"#,
        ],
    );
}

#[test]
fn converts_css_transforms() {
    assert_equivalent(
        r#"<rect BOX fill="red" transform="rotate(30 20 15)"/>"#,
        &[
            r#"<rect BOX style="fill:red;transform:rotate({{ angle }}deg);transform-origin:20px 15px"/>"#,
            r#"<rect BOX style="fill:red;transform:translateX(20px) translateY(18.75%) rotate(30deg) scale(100%) translate(-20px, -15px)"/>"#,
            r#"<g style="transform:rotate(30deg);transform-box:fill-box;transform-origin:center"><rect BOX fill="red"/></g>"#,
        ],
    );
}

#[test]
fn applies_the_transform_origin_of_texts_and_images() {
    for element in [
        r#"<image BOX href="red.png" TRANSFORM/>"#,
        r#"<clipPath id="c"><text x="20" y="30" font-size="18" font-weight="bold" TRANSFORM>H</text></clipPath>
        <rect width="60" height="80" fill="red" clip-path="url(#c)"/>"#,
        r#"<text x="20" y="30" font-size="18" font-weight="bold" fill="red" TRANSFORM>{{ angle }}</text>"#,
    ] {
        assert_equivalent(
            &element.replace("TRANSFORM", r#"transform="rotate(180 30 40)""#),
            &[
                &element.replace(
                    "TRANSFORM",
                    r#"transform="rotate(180)" transform-origin="center""#,
                ),
                &element.replace(
                    "TRANSFORM",
                    r#"style="transform:rotate(.5turn);transform-origin:30px 40px""#,
                ),
            ],
        );
    }
}

#[test]
fn converts_the_css_of_svg_art() {
    let art = r#"<rect width="60" height="80" style="--x:1;fill:currentcolor"/>"#;
    let game = create_css_card(r#"<image width="60" height="80" href="art.svg" color="red"/>"#)
        .with_file("art.svg", create_svg(art));
    assert_eq!(game.export_front().get_color_at(30.0, 40.0), RED);
}

#[test]
fn disables_kerning() {
    let measure_width = |style: &str| {
        let text = format!(
            r#"<text x="5" y="20" font-size="9" fill="red" style="{style}">ToToToTo</text>"#
        );
        create_css_card(&text)
            .export_front()
            .get_color_bounds(RED)
            .width()
    };
    assert!(measure_width("font-kerning:none") > measure_width("font-kerning:normal") + 0.5);
}

#[test]
fn reports_css_that_cannot_be_converted() {
    let doubling: String = (0..40)
        .map(|index| format!("--v{}:var(--v{index}) var(--v{index});", index + 1))
        .collect();
    for (body, message) in [
        (r#"<rect BOX style="fill:var(--gone)"/>"#, "var(--gone)"),
        (
            r#"<rect BOX style="--a:bleu;fill:var(--a)"/>"#,
            "`bleu` is not a colour",
        ),
        (r#"<rect BOX style="--a:1;fill:{{ '' }}"/>"#, "blank"),
        (
            r#"<rect BOX style="transform:rotateX(9deg)"/>"#,
            "not a transform",
        ),
        (
            r#"<text x="9" y="9" style="transform:rotate(9deg);transform-box:fill-box">a</text>"#,
            "`transform-box`",
        ),
        (
            format!(r#"<rect BOX style="--v0:a;{doubling}"/>"#).as_str(),
            "expand too far",
        ),
    ] {
        create_css_card(body).assert_failure("check", &[message, "front.svg:1"]);
    }
}
