//! Tests boards from data files, and the borders, roads and links that the built-in board draws.

use crate::support::{BLUE, MeasuredImage, RED, TestDirectory, create_game};

/// Its cell centres are at 18, 38, 58 and 78 mm on both axes.
const SQUARE_GRID: &str = "grid = { columns = 4, rows = 4, pitch = '20mm' }";
const NUMBERED_GRID: &str = "grid = { shape = 'hex-flat', columns = 12, rows = 4, pitch = '15mm', \
    space.id = \"{{ '%02d%02d' | format(column + 1, row + 1) }}\" }";

fn create_board(grid: &str, keys: &str) -> TestDirectory {
    create_game(&format!("[boards.b]\n{grid}\n{keys}"))
}

fn export_board(directory: &TestDirectory) -> MeasuredImage {
    directory.assert_success("export png");
    MeasuredImage::open(&directory.get_path("output/test/png/b/b.front.png"), 300.0)
}

fn format_rule(check: &str) -> String {
    format!("[[rules]]\ncheck = \"{check}\"\n")
}

#[test]
fn reads_spaces_and_borders_from_data_files() {
    let rules = [
        "count(b.spaces, kind='woods', cost=2) == 6",
        "find(b.spaces, label='Mill').id is sameas '0304'",
        "find(b.spaces, id='lake').cells == 2 and count(b.spaces) == 47",
        "find(b.spaces, id='pool').width == 20 and find(b.spaces, id='pool').x == 200",
        "count(b.borders, kind='river') == 2",
    ];
    let keys = "spaces = 'hexes.csv'\nborders = { data = 'edges.txt', separator = '|' }\n\
                kinds.river = {}\nkinds.woods.cost = 2\ncoordinates = true\n";
    let directory = create_board(
        NUMBERED_GRID,
        &(keys.to_owned() + &rules.map(format_rule).concat()),
    )
    .with_file(
        "hexes.csv",
        "At,To,Also,Kind,Label,Id,Remove,X,Y,Size,Shape\n\
             0101,0202,\"0501, 0601\",Woods,,,,,,,\n304,,,,Mill,,no,,,,\n0701,0702,,,,lake,,,,,\n\
             1204,,,,,,yes,,,,\n,,,,Pool,,,200mm,20mm,20mm x 10mm,Rect\n",
    )
    .with_file(
        "edges.txt",
        "from|to|kind\n0101|0102|river\n102|201|river\n",
    );
    directory.assert_success("check --strict");
    directory.assert_success("build");
    assert!(directory.extract_text().contains("1203"));
}

#[test]
fn locates_errors_in_the_rows_of_data_files() {
    for (key, table, expected_message) in [
        (
            "spaces",
            "at,label\nA1,Mill\nE9,Ford\n",
            "no space is called `E9`",
        ),
        (
            "spaces",
            "at,label\nA1,Mill\n,Ford\n",
            "no value in the column `at`",
        ),
        (
            "spaces",
            "at,shape\nA1,rect\nA2,circel\n",
            "did you mean `circle`?",
        ),
        ("spaces", "at,size\nA1,5mm\nA2,5\n", "has no unit"),
        ("spaces", "at,roads\nA1,NS\nA2,NX\n", "N, E, S and W"),
        ("borders", "from,to\nA1,A2\nA1,C1\n", "share no edge"),
        (
            "borders",
            "from,to\nA1,A2\nA1,\n",
            "no value in the column `to`",
        ),
    ] {
        create_board(SQUARE_GRID, &format!("{key} = 'map.csv'"))
            .with_file("map.csv", table)
            .assert_failure("check", &[expected_message, "map.csv:3"]);
    }
}

#[test]
fn draws_borders_as_one_continuous_line() {
    let format_border = |pair| format!("{{ between = [{pair}], color = '#00f', width = '2mm' }}");
    let borders = ["'A1', 'B1'", "'B2', 'C2'", "'B1', 'B2'"].map(format_border);
    let keys = format!("borders = [{}]", borders.join(", "));
    let board = export_board(&create_board(SQUARE_GRID, &keys));
    let [river] = board.find_color_regions(BLUE)[..] else {
        panic!("expected one blue line")
    };
    // With its darker banks, the line is 2.5 mm wide.
    let expected = kurbo::Rect::new(26.75, 6.75, 49.25, 49.25);
    assert!(
        river.origin().distance(expected.origin()) < 0.2,
        "{river:?}"
    );
    assert!(
        (river.size() - expected.size()).to_vec2().length() < 0.4,
        "{river:?}"
    );
}

#[test]
fn draws_roads_across_edges_and_over_borders() {
    let keys = "spaces = [{ at = 'A2', to = 'C2', roads = 'EW' }]\ndefaults.road_color = '#f00'\n\
                borders = [{ between = ['A2', 'B2'], color = '#00f' }]";
    let board = export_board(&create_board(SQUARE_GRID, keys));
    let road_widths: Vec<f64> = board
        .find_color_regions(RED)
        .iter()
        .map(kurbo::Rect::width)
        .collect();
    assert!(
        road_widths.iter().any(|width| (60.0..62.0).contains(width)),
        "{road_widths:?}"
    );
    assert_eq!(board.find_color_regions(BLUE).len(), 2);
}

#[test]
fn draws_links_over_the_spaces_that_they_cross() {
    let keys = "links = [{ path = ['A1', 'D3'], color = '#f00' }, { path = ['A4', 'B4', 'C4'], color = '#00f' }]";
    let board = export_board(&create_board(SQUARE_GRID, keys));
    for (color, min_width) in [(RED, 60.0), (BLUE, 40.0)] {
        let regions = board.find_color_regions(color);
        assert!(
            regions.len() == 1 && regions[0].width() > min_width,
            "{regions:?}"
        );
    }
}

#[test]
fn separates_black_spaces_with_a_light_line() {
    let keys = "spaces = [{ at = 'A1', to = 'B1', color = 'black' }]";
    let board = export_board(&create_board(SQUARE_GRID, keys));
    let space_color = board.get_color_at(18.0, 18.0);
    let line_color = board.get_color_at(28.0, 18.0);
    assert!(
        line_color[0] > space_color[0] + 80,
        "{line_color:?} on {space_color:?}"
    );
}

#[test]
fn raises_the_step_limit_with_the_number_of_spaces() {
    // The loop takes more than the 5,000,000 steps that any template has.
    let template = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {{ width }} {{ height }}'>\
        {% set text = range(100000) | join %}{% for index in range(350) %}{% set copy = text ~ '' %}{% endfor %}</svg>";
    let directory = create_board(
        "grid = { columns = 1, rows = 50, pitch = '2mm' }",
        "front = 'b.svg'",
    )
    .with_file("b.svg", template);
    directory.assert_failure("check", &["too much work"]);
    directory.replace_text("game.toml", "columns = 1,", "columns = 100,");
    directory.assert_success("check");
}

#[test]
fn unknown_kind_in_a_data_file_is_an_error() {
    for (key, table) in [
        ("spaces", "at,kind\nA1,river\nA2,rivr\n"),
        ("borders", "from,to,kind\nA1,B1,river\nA2,B2,rivr\n"),
    ] {
        let keys = format!("{key} = 'map.csv'\nkinds.river = {{ color = 'blue' }}");
        let directory = create_board(SQUARE_GRID, &keys).with_file("map.csv", table);
        directory.assert_failure("check", &["no entry `rivr`", "`river`", "map.csv:3"]);
        directory.replace_text("game.toml", "kinds.river", "kinds.rivr = {}\nkinds.river");
        directory.assert_success("check");
    }
}

#[test]
fn joins_borders_whose_kinds_differ_in_letter_case() {
    let export_map = |second_kind: &str| {
        let keys = "borders = 'map.csv'\nkinds.river = { color = 'blue', width = '3mm' }";
        let table = format!("from,to,kind\nA1,B1,river\nA2,B2,{second_kind}\n");
        export_board(&create_board(SQUARE_GRID, keys).with_file("map.csv", table)).pixels
    };
    assert!(export_map("river") == export_map("RIVER"));
}
