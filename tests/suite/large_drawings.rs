//! Drawings of many paths, which are parsed in runs and written to a PDF in segments.

use crate::support::*;

/// With this, a file is large enough for its paths to be extracted.
fn create_padding() -> String {
    format!("<!--{}-->", " ".repeat(70_000))
}

/// Overlapping paths, each on its own line, with the attributes that `format_attributes` gives for its index.
fn create_paths(format_attributes: impl Fn(usize) -> String) -> String {
    let format_path = |index| {
        let outline = match index {
            3 => "h9",
            4 => "",
            _ => "c9 0 9 9 4 12q-9 0-9-4a3 3 0 0 1 2-6z",
        };
        let attributes = format_attributes(index);
        format!(
            "<path {attributes} d='M{} {}{outline}'/>\n",
            9 + 3 * index,
            5 * index
        )
    };
    (0..16).map(format_path).collect()
}

fn format_fill(index: usize) -> String {
    format!("fill='#{index:x}48'")
}

/// Asserts that `body` gives the same vector art in a small file and in a large one, both as a template and as an
/// image that has `image_attributes`.
#[track_caller]
fn assert_independent_of_file_size(body: &str, image_attributes: &str) {
    let export_faces = |padding: &str| {
        let image = format!("<image href='front.svg' width='60' height='80' {image_attributes}/>");
        let game = create_card_game("", &format!("{body}{padding}"))
            .with_file("back.svg", create_svg(&image));
        game.replace_text("game.toml", "pieces =", "back = \"back.svg\"\npieces =");
        game.assert_success("export svg");
        Vec::from_iter(game.read_tree("output/test/svg/deck").into_values())
    };
    let expected = export_faces("");
    assert_eq!(expected.len(), 2);
    assert!(export_faces(&create_padding()) == expected, "{body}");
}

#[test]
fn paths_keep_their_own_and_their_inherited_paint() {
    let filled = create_paths(format_fill);
    let with_attributes =
        |attributes: &str| create_paths(|index| format!("{} {attributes}", format_fill(index)));
    for body in [
        filled.clone(),
        format!(
            "<g stroke='red' fill-opacity='.5' paint-order='stroke' transform='rotate(9)'>{filled}</g>"
        ),
        format!(
            "<g opacity='.5'>{filled}</g><g display='none'>{filled}</g><g visibility='hidden'>{filled}</g>"
        ),
        create_paths(|index| format!("id='path{index}' style='fill:none;stroke:blue;opacity:1'")),
        create_paths(|index| {
            format!(
                "{} stroke='red' stroke-width='{}'",
                format_fill(index),
                index / 8
            )
        }),
        with_attributes("style='fill:red'"),
        with_attributes("style='opacity:.5'"),
        with_attributes("class='a'") + "<style>.a { fill: red }</style>",
        with_attributes("class='a'") + "<style>.a { stroke: red }</style>",
        filled.clone() + "<style>path:first-child { stroke: red }</style>",
    ] {
        assert_independent_of_file_size(&body, "");
    }
}

#[test]
fn paths_keep_the_geometry_that_other_elements_depend_on() {
    let definitions = "<linearGradient id='g'><stop stop-color='red'/><stop offset='1'/></linearGradient>\
        <marker id='m'><circle r='1'/></marker>\
        <clipPath id='box' clipPathUnits='objectBoundingBox'><rect width='.5' height='1'/></clipPath>\
        <clipPath id='half'><rect width='30' height='80'/></clipPath>";
    let paths = create_paths(|index| format!("id='p{index}'"));
    for body in [
        format!("<g fill='url(#g)'>{paths}</g>"),
        format!("<g marker-start='url(#m)'>{paths}</g>"),
        format!("<g clip-path='url(#box)'>{paths}</g>"),
        format!("<g clip-path='url(#half)'>{paths}</g>"),
        format!("<g id='all'>{paths}</g><use href='#all' x='9'/>"),
        format!("{paths}<use href='#p7' x='9' fill='red'/>"),
        format!(
            "<clipPath id='c'>{paths}</clipPath><rect width='60' height='80' clip-path='url(#c)'/>"
        ),
    ] {
        assert_independent_of_file_size(&format!("{definitions}{body}"), "");
    }
    assert_independent_of_file_size(&paths, "filter='sepia(1)'");
}

#[test]
fn errors_in_and_after_a_run_have_their_lines() {
    let paths = create_paths(format_fill).replace("M39 50c9 0", "M39 50c9 x");
    let body = format!(
        "{paths}<rect width='9' height='9' fill='rde'/>{}",
        create_padding()
    );
    create_card_game("", &body).assert_failure(
        "check",
        &["is not a path", "front.svg:11:", "front.svg:17:"],
    );
}

#[test]
fn pdf_shows_thousands_of_paths_in_order() {
    // Each square covers half of the previous one.
    let format_square = |index: usize| {
        let color = ["#f00", "#00f", "#0f0"][index % 3];
        let x = index % 100;
        let y = index / 100;
        format!("<path fill='{color}' d='M{x} {y}h2v1h-2z'/>")
    };
    let squares: String = (0..5000).map(format_square).collect();
    let body = format!("<g transform='translate(5 5) scale(.5 1)'>{squares}</g>");
    let page = &create_card_game(
        "",
        &format!("<rect x='4' y='4' width='53' height='52'/>{body}"),
    )
    .build_pages("--marks none --paper a4", 300.0)[0];
    let origin = page.get_color_bounds(RED).origin();
    for index in (0..5000).step_by(7) {
        let x = origin.x + (index % 100) as f64 / 2.0 + 0.25;
        let y = origin.y + (index / 100) as f64 + 0.5;
        assert_eq!(
            page.get_color_at(x, y),
            [RED, BLUE, GREEN][index % 3],
            "square {index}"
        );
    }
}
