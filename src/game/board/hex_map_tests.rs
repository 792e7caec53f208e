//! Tests of id templates, borders, roads and the links that lie on top of the spaces.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::polylines::join_edges;
use super::tests::assert_board_values;
use crate::game::testing::{assert_single_error, evaluate_expression, resolve_valid_game};

const NUMBERED_GRID: &str = "grid = { shape = 'hex-flat', columns = 12, rows = 4, \
    space.id = \"{{ '%02d%02d' | format(column + 1, row + 1) }}\" }\n";
/// Its cell corners are at 8, 18, 28 and 38 mm on both axes.
const SQUARE_GRID: &str = "grid = { columns = 3, rows = 3, pitch = '10mm' }\n";

/// Evaluates `expression` as the template of a board with the TOML `keys` would.
fn evaluate_in_template(keys: &str, expression: &str) -> String {
    let game = resolve_valid_game(&format!("[boards.b]\n{keys}"));
    let context = game.sets[0].template_context.clone();
    evaluate_expression(&game.create_scope().with_first(context), expression)
}

#[test]
fn refers_to_cells_by_templated_ids() {
    assert_board_values(
        &format!(
            "{NUMBERED_GRID}spaces = [{{ at = '0101', to = '0202', kind = 'sea' }}, {{ at = 304, label = 'Mill' }}]\n\
             links = [{{ path = ['0101', 1204] }}]"
        ),
        &[
            ("count(b.spaces, kind='sea')", "4"),
            ("find(b.spaces, label='Mill').id", "0304"),
            ("[b.links[0].from, b.links[0].to]", "0101, 1204"),
        ],
    );
}

#[test]
fn prints_templated_ids_as_coordinates() {
    let keys = "grid = { columns = 2, rows = 1, space.id = 'c{{ column }}' }\ncoordinates = true";
    assert_eq!(
        evaluate_in_template(keys, "coordinates | map(attribute='text')"),
        "c0, c1"
    );
}

#[test]
fn evaluates_id_templates_of_tracks_and_blocks_without_merging() {
    assert_board_values(
        "map = '..'\ntrack = { from = 1, to = 2, space.id = '{{ prefix }}{{ number }}' }\n\
         spaces = [{ at = 'A1', to = 'B1', zone = 'n', id = '{{ zone }}{{ column }}' }]\n[vars]\nprefix = 'turn'",
        &[("b.spaces | map(attribute='id')", "n0, n1, turn1, turn2")],
    );
}

#[test]
fn joins_borders_with_equal_fields_in_any_order() {
    let keys = format!(
        "{SQUARE_GRID}kinds.wall = {{ width = '1/2mm' }}\nborders = [{{ between = ['A3', 'B3'] }}, \
         {{ between = ['B1', 'A1'] }}, {{ between = ['C1', 'B1'], kind = 'wall' }}, {{ between = ['A2', 'B2'] }}]"
    );
    assert_eq!(
        evaluate_in_template(&keys, "border_lines | map(attribute='path') | join(';')"),
        "M18,8 L18,18 L18,28 L18,38;M28,8 L28,18"
    );
    assert_eq!(
        evaluate_in_template(&keys, "border_lines | map(attribute='width')"),
        "0.9, 0.5"
    );
    assert_board_values(
        &keys,
        &[(
            "[count(b.borders), find(b.borders, kind='wall').from]",
            "4, C1",
        )],
    );
}

#[test]
fn closes_border_around_a_space_inside_a_merged_space() {
    let keys = "grid.pitch = '10mm'\nmap = '''\n###\n#.#\n###'''\nlegend.'#' = { id = 'moat', merge = true }\n\
                borders = [{ between = ['moat', 'B2'] }]";
    assert_eq!(
        evaluate_in_template(keys, "border_lines[0].path"),
        "M28,18 L28,28 L18,28 L18,18 Z"
    );
}

#[test]
fn ends_roads_on_the_edges_of_their_space() {
    let keys = format!("{SQUARE_GRID}spaces = [{{ at = 'B2', roads = 'N' }}]");
    assert_eq!(
        evaluate_in_template(&keys, "road_path"),
        "M23,18 L23,18 L23,23"
    );
    let keys = "spaces = [{ at = ['30mm', '30mm'], roads = 'E' }]";
    assert_eq!(
        evaluate_in_template(keys, "road_path"),
        "M40,30 L40,30 L30,30"
    );
}

#[test]
fn reports_invalid_roads_only_to_a_template_that_draws_them() {
    let keys = "map = '.'\nspaces = [{ at = 'A1', roads = 2 }]";
    assert_eq!(evaluate_in_template(keys, "spaces[0].roads"), "2");
    assert!(evaluate_in_template(keys, "road_path").contains("`2` is not a valid list"));
}

#[test]
fn marks_links_that_spaces_would_hide() {
    let free_spaces =
        "spaces = [{ at = ['20mm', '20mm'], id = 'a' }, { at = ['70mm', '20mm'], id = 'b' }]";
    let spaced_grid = "grid = { columns = 3, rows = 1, space.size = '15mm' }";
    for (keys, path, expected) in [
        (SQUARE_GRID, "'A1', 'B1'", "true"),
        (SQUARE_GRID, "'A1', 'C3'", "true"),
        (spaced_grid, "'A1', 'B1'", ""),
        (spaced_grid, "'A1', 'C1'", "true"),
        ("track = { to = 30 }", "3, 4", ""),
        ("track = { to = 30 }", "3, 24", "true"),
        (free_spaces, "'a', 'b'", ""),
    ] {
        assert_board_values(
            &format!("{keys}\nlinks = [{{ path = [{path}], kind = 'x' }}]"),
            &[("find(b.links, kind='x').get('on_top')", expected)],
        );
    }
}

#[test]
fn reports_each_invalid_id_and_border_once() {
    for (keys, expected_message) in [
        (
            "grid.space.id = '{{ column }}'",
            "two spaces have the id `0`",
        ),
        ("grid.space.id = '{{ colum }}'", "nothing is called `colum`"),
        ("grid.space.id = \"{{ '' }}\"", "`id` is blank"),
        ("borders = [{ between = ['A1', 'B2'] }]", "share no edge"),
        ("borders = [{ between = ['A1', 'A1'] }]", "share no edge"),
        (
            "borders = [{ between = ['A1', 'C1'] }]",
            "no space is called",
        ),
        (
            "borders = [{ between = ['A1', 'B1', 'B2'] }]",
            "must list 2 spaces",
        ),
        (
            "borders = [{ between = ['A1', 'B1'], width = 2 }]",
            "positive length",
        ),
        (
            "borders = [{ between = ['A1', 'B1'], path = 'x' }]",
            "cannot be a field",
        ),
        ("borders = 3", "a list of tables"),
    ] {
        assert_single_error(
            &format!("[boards.b]\nmap = \"..\\n..\"\n{keys}"),
            3,
            expected_message,
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn covers_each_edge_once_and_breaks_only_at_ends_and_junctions(
        origins in prop::collection::vec((0..4_i64, 0..4_i64, 0..2_i64), 0..30),
    ) {
        let edges: Vec<_> = origins.iter().map(|&(x, y, step)| [[x, y], [x + step, y + 1 - step]]).collect();
        let mut remaining_edges: HashSet<_> = edges.iter().copied().collect();
        let distinct_edges = remaining_edges.clone();
        for polyline in join_edges(edges) {
            for &[start, end] in polyline.array_windows() {
                prop_assert!(remaining_edges.remove(&[start.min(end), start.max(end)]));
            }
            let ends = [polyline[0], polyline[polyline.len() - 1]];
            for node in ends {
                let degree = distinct_edges.iter().filter(|edge| edge.contains(&node)).count();
                prop_assert!(degree != 2 || ends[0] == ends[1]);
            }
        }
        prop_assert!(remaining_edges.is_empty());
    }
}
