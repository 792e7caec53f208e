//! Tests that resolve a board from manifest text, and read its spaces and links through expressions.

use kurbo::{BezPath, PathEl, Shape as _};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::game::testing::{assert_single_error, evaluate_expression, resolve_valid_game};

/// Asserts each `(expression, expected)` in `cases` on a board `b` with the TOML `keys`.
#[track_caller]
pub(super) fn assert_board_values(keys: &str, cases: &[(&str, &str)]) {
    let game = resolve_valid_game(&format!("[boards.b]\n{keys}"));
    for (expression, expected) in cases {
        assert_eq!(
            evaluate_expression(&game.create_scope(), expression),
            *expected,
            "{expression}"
        );
    }
}

fn get_space_outlines(keys: &str) -> Vec<BezPath> {
    let game = resolve_valid_game(&format!("[boards.b]\n{keys}"));
    let joined_path_data = evaluate_expression(
        &game.create_scope(),
        "b.spaces | map(attribute='outline') | join(';')",
    );
    joined_path_data
        .split(';')
        .map(|path_data| BezPath::from_svg(path_data).unwrap())
        .collect()
}

#[test]
fn centers_61_spaces_for_hex_grid_of_radius_four() {
    for shape in ["hex", "hex-flat"] {
        assert_board_values(
            &format!(
                "size = ['280mm', '260mm']\nspaces = [{{ at = [0, 0], kind = 'start' }}]\n\
                 grid = {{ shape = '{shape}', radius = 4, pitch = '28mm', links = 'adjacent' }}"
            ),
            &[
                (
                    "[count(b.spaces), count(b.links), connected(b)]",
                    "61, 156, true",
                ),
                (
                    "[find(b.spaces, kind='start').x, find(b.spaces, kind='start').y]",
                    "140, 130",
                ),
                ("b.spaces | map(attribute='size') | unique", "28"),
                ("b.links | map(attribute='length') | unique", "0"),
            ],
        );
    }
}

#[test]
fn derives_cell_names_and_board_size_from_square_grid() {
    assert_board_values(
        "grid = { columns = 28, rows = 2, pitch = '10mm', links = 'diagonal' }",
        &[
            ("[b.width, b.height, count(b.links)]", "296, 36, 136"),
            ("find(b.spaces, column=27, row=1).id", "AB2"),
        ],
    );
}

#[test]
fn traces_merged_ring_as_one_outline_with_hole() {
    let keys =
        "map = '''\n  ###\n  #.#\n  ###\n  '''\nlegend.'#'.merge = true\ngrid.links = 'adjacent'";
    let ring = &get_space_outlines(keys)[0];
    assert_eq!(
        ring.iter()
            .filter(|element| *element == PathEl::ClosePath)
            .count(),
        2
    );
    assert_eq!(ring.segments().count(), 8);
    assert_eq!(ring.area(), 8.0 * 625.0);
    assert_board_values(
        keys,
        &[(
            "[count(b.spaces), count(b.links), b.spaces[0].size, b.spaces[0].cells]",
            "2, 1, 25, 8",
        )],
    );
}

#[test]
fn merges_block_only_if_it_has_id() {
    assert_board_values(
        "grid = { columns = 6, rows = 4 }\nspaces = [{ at = [0, 0], to = [1, 2], kind = 'field' },\n\
         { at = 'F4', to = 'C2', id = 'base' }, { at = 'base', label = 'Base' }, { at = 'A4', remove = true }]",
        &[
            ("[count(b.spaces), count(b.spaces, kind='field')]", "12, 6"),
            (
                "[b.spaces[8].id, b.spaces[8].label, b.spaces[8].size, b.spaces[8].label_width]",
                "base, Base, 75, 100",
            ),
        ],
    );
}

#[test]
fn replaces_and_removes_implicit_grid_links() {
    let grid = "grid = { columns = 3, rows = 1, links = 'adjacent' }\n";
    assert_board_values(
        &format!("{grid}links = [{{ path = ['A1', [1, 0]], remove = true }}]"),
        &[("connected(b)", "false")],
    );
    assert_board_values(
        &format!("{grid}links = [{{ path = ['B1', 'A1'], directed = true, toll = 2 }}]"),
        &[(
            "[count(b.links), sum(b.links, 'toll'), find(b.links, from='B1', to='A1').angle]",
            "2, 2, 270",
        )],
    );
}

#[test]
fn derives_free_space_ids_from_labels_and_clips_links_to_outlines() {
    assert_board_values(
        "spaces = [{ at = ['20mm', '20mm'], label = 'Old Mill' }, { at = ['70mm', '20mm'], label = 'Home', size = '30mm' },\n\
         { at = ['70mm', '60mm'], label = 'Home' }]\n\
         links = [{ path = ['old-mill', 'home-1', 'home-2'] }, { path = ['home-2', 'home-1'] }]",
        &[
            (
                "b.links | map(attribute='length') | map('round', 1)",
                "25, 15",
            ),
            ("b.spaces[1].size", "30"),
        ],
    );
}

#[test]
fn evaluates_placeholders_with_space_fields_vars_and_later_sets() {
    assert_board_values(
        "track = { from = 1, to = 3, space = { label = '{{ number * prize + count(deck) }}' } }\n\
         [vars]\nprize = 10\n[cards.deck]\ncount = 'players'",
        &[("b.spaces | map(attribute='label')", "13, 23, 33")],
    );
}

#[test]
fn excludes_score_track_from_connectivity() {
    assert_board_values(
        "grid = { radius = 1, links = 'adjacent' }\ntrack = { to = 24 }",
        &[(
            "[count(b.spaces), count(b.links), connected(b)]",
            "34, 36, true",
        )],
    );
}

#[test]
fn accepts_user_fields_with_unreserved_names() {
    assert_board_values(
        "map = '.'\nspaces = [{ at = 'A1', number = 8, room = 'Hall', shade = 'dark' }]",
        &[("count(b.spaces, number=8, room='Hall', shade='dark')", "1")],
    );
}

#[test]
fn sizes_circular_board_from_grid_radius() {
    assert_board_values(
        "shape = 'circle'\ngrid = { shape = 'hex', radius = 1 }",
        &[("b.size | round", "92")],
    );
}

#[test]
fn merges_40000_cells_into_one_square() {
    assert_board_values(
        "grid = { columns = 200, rows = 200, pitch = '2mm' }\nspaces = [{ at = [0, 0], to = [199, 199], merge = true }]",
        &[("[count(b.spaces), b.spaces[0].size]", "1, 400")],
    );
}

#[test]
fn reports_each_error_once_with_its_line() {
    for (keys, line, expected_message) in [
        ("grid = { radius = 1000000000 }", 1, "too many spaces"),
        (
            "grid = { columns = 1000000000, rows = 1000000000 }",
            1,
            "too many spaces",
        ),
        ("track = { to = 1000000000 }", 1, "too many spaces"),
        ("grid = { radius = 99999999999999 }", 1, "too large"),
        ("grid = { radius = 120 }", 0, "the limit is 5000 mm"),
        ("grid = { radius = -1 }", 1, "`radius` is too small: -1"),
        (
            "grid = { radius = 2, pitch = '0mm' }",
            1,
            "`pitch` is too small: 0 mm",
        ),
        ("grid = { radius = 2, rows = 2 }", 1, "missing or ambiguous"),
        ("grid = { raduis = 2 }", 1, "unknown key"),
        (
            "grid = { radius = 2, shape = 'hex', links = 'diagonal' }",
            1,
            "requires a square grid",
        ),
        (
            "size = '100mm'\ngrid = { radius = 2 }",
            2,
            "extends outside the board",
        ),
        (
            "size = '130mm'\nshape = 'circle'\ngrid = { radius = 2 }",
            3,
            "extends outside the board",
        ),
        (
            "size = '100mm'\ntrack = { to = 99, loop = true }",
            2,
            "`track` does not fit",
        ),
        (
            "spaces = [{ at = ['5mm', '50mm'] }]",
            1,
            "extends outside the board",
        ),
        ("spaces = [{ at = ['50mm', 3] }]", 1, "not a board location"),
        (
            "spaces = [{ at = ['50mm', '50mm'], size = 'big' }]",
            1,
            "not a size",
        ),
        (
            "spaces = [{ at = ['50mm', '50mm'], x = 3 }]",
            1,
            "cannot be a field",
        ),
        (
            "spaces = [{ at = ['50mm', '50mm'], label = '{{ nope }}' }]",
            1,
            "nothing is called",
        ),
        (
            "map = '''\nHH\nHh\n'''\nlegend.H = {}",
            3,
            "no entry for `h`",
        ),
        ("map = '''\n..\n.\t.\n'''", 3, "tab"),
        ("map = 'H.H'\nlegend.H.id = 'home'", 2, "two spaces"),
        (
            "map = '..'\nspaces = [{ at = [2, 0] }]",
            2,
            "no space at [2, 0]",
        ),
        (
            "map = '..'\nlinks = [{ path = ['A1', 'B2'] }]",
            2,
            "no space is called",
        ),
        (
            "map = '..'\nlinks = [{ path = ['A1', 'B1'], remove = true }]",
            2,
            "link that does not exist",
        ),
        (
            "map = '..'\nlinks = [{ path = ['A1', [0, 0]] }]",
            2,
            "fewer than two distinct spaces",
        ),
        (
            "map = '..'\nlinks = [{ path = [] }]",
            2,
            "fewer than two distinct spaces",
        ),
        (
            "track = { to = 2, loop = true }",
            1,
            "too few spaces for a loop: 3",
        ),
        ("[tiles.t]\ngrid = { radius = 1 }", 2, "a key of boards"),
    ] {
        assert_single_error(&format!("[boards.b]\n{keys}"), line + 1, expected_message);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn preserves_covered_area_when_merging(
        rows in prop::collection::vec("[a#][aa# ]{5}", 1..7),
        shape in "square|hex|hex-flat",
    ) {
        let map = rows.join("\n");
        let keys = format!("grid.shape = '{shape}'\nmap = '''\n{map}'''");
        let cells = get_space_outlines(&format!("{keys}\nlegend.a.merge = false"));
        let merged_spaces = get_space_outlines(&format!("{keys}\nlegend.a.merge = true"));
        let sum_areas = |paths: &[BezPath]| paths.iter().map(|path| path.area()).sum::<f64>();
        prop_assert!((sum_areas(&cells) - sum_areas(&merged_spaces)).abs() < 1.0);
        for center in cells.iter().map(|cell| cell.bounding_box().center()) {
            prop_assert_eq!(merged_spaces.iter().filter(|space| space.contains(center)).count(), 1);
        }
    }

    #[test]
    fn positions_track_without_overlapping_spaces(
        last_number in 3..90,
        is_loop: bool,
        grid in "|grid[.]radius = [0-3]",
    ) {
        let keys = format!("{grid}\ntrack = {{ to = {last_number}, loop = {is_loop} }}");
        let outlines = get_space_outlines(&keys);
        // Adjacent cells share an edge, so each box is shrunk by a tolerance.
        let boxes: Vec<_> = outlines.iter().map(|outline| outline.bounding_box().inset(-0.01)).collect();
        for (index, bounds) in boxes.iter().enumerate() {
            let has_overlap = boxes[..index].iter().any(|other| other.overlaps(*bounds));
            prop_assert!(!has_overlap, "space {index} overlaps an earlier space");
        }
    }
}

#[test]
fn applies_kind_properties_to_at_and_also_locations() {
    assert_board_values(
        "grid = { columns = 3, rows = 3 }\nkinds = { home = { label = 'Home', points = 2 } }\n\
         spaces = [{ at = [0, 0], also = [[2, 2], 'B2'], kind = 'home' }, { at = [1, 0], kind = 'home', points = 5 }]",
        &[
            ("count(b.spaces, label='Home')", "4"),
            ("sum(b.spaces, 'points')", "11"),
        ],
    );
}
