//! Tests dependent `each` lists, fields that keep their type, and the generator functions.
//!
//! The vectors come from a separate implementation of the algorithms. They must never change.

use minijinja::Value;
use punchboard::{Options, Project};

use crate::support::{MeasuredImage, RED, TestDirectory, create_game};

fn open_project(directory: &TestDirectory) -> Project {
    let project = Project::open(directory.get_path(""), &Options::default());
    project.unwrap_or_else(|report| panic!("{report}"))
}

fn create_field_game(expression: &str) -> TestDirectory {
    create_game(&format!(
        "[supplies.set]\ndefaults.value = \"{{{{ {expression} }}}}\""
    ))
}

fn evaluate_expression(expression: &str) -> Value {
    let project = open_project(&create_field_game(expression));
    project.game().sets[0].pieces[0].fields["value"].clone()
}

fn to_integers(list: &Value) -> Vec<usize> {
    let items = list.try_iter().unwrap();
    items.map(|item| item.as_usize().unwrap()).collect()
}

fn evaluate_lists(expression: &str) -> Vec<Vec<usize>> {
    let lists = evaluate_expression(expression).try_iter().unwrap();
    lists.map(|list| to_integers(&list)).collect()
}

/// Returns `x`, `y`, `radius` and `angle` of each circle.
fn pack_circles(count: usize, seed: &str) -> Vec<[f64; 4]> {
    let circles = evaluate_expression(&format!("pack_circles({count}, {seed})"));
    let convert_circle = |circle: Value| {
        ["x", "y", "radius", "angle"]
            .map(|name| f64::try_from(circle.get_attr(name).unwrap()).unwrap())
    };
    circles.try_iter().unwrap().map(convert_circle).collect()
}

fn list_ids(directory: &TestDirectory) -> Vec<String> {
    let project = open_project(directory);
    let pieces = project.game().sets[0].pieces.iter();
    pieces.map(|piece| piece.id.clone()).collect()
}

#[test]
fn each_list_uses_earlier_keys_before_vars() {
    let directory = create_game(
        "[vars]\nlow = 9\n[supplies.set]\npieces = [{}]\neach = { low = 'range(4)', high = 'range(low + 1, 3)' }",
    );
    assert_eq!(list_ids(&directory), ["0-1", "0-2", "1-2"]);
}

#[test]
fn each_list_cannot_use_a_later_key_or_pass_the_limit() {
    create_game("[cards.set]\neach = { low = 'range(high)', high = [2] }")
        .assert_failure("check", &["nothing is called `high`"]);
    create_game("[cards.set]\neach = { low = 'range(1000)', high = 'range(low)' }")
        .assert_failure("check", &["`each` gives too many pieces", "game.toml:4"]);
}

#[test]
fn whole_placeholder_keeps_its_type() {
    create_game(
        r#"[supplies.set.defaults]
list = "{{ range(10, 13) }}"
alias = " {{ list }} "
table = "{{ {'a': {'b': 2}} }}"
late = "{{ [piece.id, 1] }}"
text = "{{ list }}{{ '' }}"
suffixed = "{{ list }}!"
number = "{{ '7' }}"
blank = "{{ list if false }}"
[[rules]]
each = "set"
check = """alias | length == 3 and alias[2] == 12 and table.a.b == 2 and late | length == 2
  and text is sameas '10, 11, 12' and suffixed == '10, 11, 12!' and number is sameas 7 and blank == ''"""
"#,
    )
    .assert_success("check --strict");
}

#[test]
fn shuffles_match_the_vectors() {
    let vectors = [
        ("1", [6, 0, 7, 3, 1, 2, 9, 4, 8, 5]),
        ("'1'", [6, 0, 7, 3, 1, 2, 9, 4, 8, 5]),
        ("1.0", [6, 0, 7, 3, 1, 2, 9, 4, 8, 5]),
        ("'Épée'", [3, 0, 1, 8, 9, 5, 2, 4, 7, 6]),
        ("''", [6, 8, 3, 1, 7, 0, 4, 5, 9, 2]),
        ("1.5", [6, 3, 2, 9, 4, 8, 1, 0, 7, 5]),
        ("true", [7, 4, 5, 9, 6, 3, 2, 8, 1, 0]),
        ("['deck', range(2, 4)]", [4, 7, 1, 0, 6, 2, 3, 5, 9, 8]),
        ("dict(b=2, a=1)", [7, 6, 1, 3, 9, 8, 5, 2, 4, 0]),
    ];
    for (seed, expected) in vectors {
        let actual = evaluate_expression(&format!("shuffle_list(range(10), {seed})"));
        assert_eq!(to_integers(&actual), expected, "{seed}");
    }
    // The range reduction rejects one word of this shuffle.
    let tail = evaluate_expression("shuffle_list(range(100000), 1)[-3:]");
    assert_eq!(to_integers(&tail), [42743, 54926, 2720]);
}

#[test]
fn sample_is_a_prefix_of_the_shuffle() {
    assert_eq!(
        evaluate_lists(
            "[sample_list(range(1, 76), 5, 7), sample_list(range(10), 3, 1), sample_list([], 0, 1)]"
        ),
        [vec![69, 42, 26, 62, 73], vec![6, 0, 7], vec![]]
    );
}

#[test]
fn samples_the_pieces_of_a_set() {
    let directory = create_game(
        "[supplies.hand]\npieces = [{}]\nid = '{{ card.name }}'\neach.card = 'sample_list(deck, 3, 1)'\n\
         [supplies.deck]\neach.name = 'range(10)'",
    );
    assert_eq!(list_ids(&directory), ["6", "0", "7"]);
}

#[test]
fn lists_combinations_in_order() {
    assert_eq!(
        evaluate_lists("generate_combinations([4, 3, 2, 1], 2)"),
        [[4, 3], [4, 2], [4, 1], [3, 2], [3, 1], [2, 1]]
    );
    for (size, expected_count) in [(0, 1), (1, 10), (4, 210), (10, 1), (11, 0)] {
        let lists = evaluate_lists(&format!("generate_combinations(range(10), {size})"));
        assert_eq!(lists.len(), expected_count);
        assert!(lists.is_sorted_by(|earlier, later| earlier < later));
        assert!(lists.iter().all(|list| list.len() == size));
    }
}

#[test]
fn planes_match_the_vectors() {
    let generate_plane =
        |order: usize| evaluate_lists(&format!("generate_projective_plane({order})"));
    assert_eq!(
        generate_plane(2),
        [
            [0, 2, 4],
            [1, 3, 4],
            [0, 3, 5],
            [1, 2, 5],
            [0, 1, 6],
            [2, 3, 6],
            [4, 5, 6]
        ]
    );
    assert_eq!(generate_plane(7)[30], [2, 13, 17, 21, 32, 36, 47, 53]);
    assert_eq!(generate_plane(8)[29], [5, 14, 19, 24, 34, 41, 52, 63, 67]);
    assert_eq!(
        generate_plane(9)[50],
        [5, 16, 18, 30, 44, 46, 58, 69, 74, 86]
    );
    assert_eq!(generate_plane(64)[4000][..4], [32, 94, 159, 225]);
}

#[test]
fn any_two_lines_of_every_plane_share_one_point() {
    let primes = [
        2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61,
    ];
    for order in primes.into_iter().chain([4, 8, 9, 16, 25, 27, 32, 49, 64]) {
        let lines = evaluate_lists(&format!("generate_projective_plane({order})"));
        let line_count: usize = order * order + order + 1;
        assert_eq!(lines.len(), line_count);
        // These lines hold as many pairs of points as exist. So if no pair repeats, they form a plane.
        let mut is_joined = vec![false; line_count * line_count];
        for line in &lines {
            assert_eq!(line.len(), order + 1);
            for (index, point) in line.iter().enumerate() {
                for earlier in &line[..index] {
                    let pair_index = point * line_count + earlier;
                    assert!(earlier < point && !is_joined[pair_index], "order {order}");
                    is_joined[pair_index] = true;
                }
            }
        }
    }
}

#[test]
fn circles_match_the_vectors() {
    assert_eq!(
        pack_circles(3, "1"),
        [
            [0.0081, -0.5496, 0.4072, 102.0],
            [-0.0873, 0.3785, 0.5257, 312.0],
            [0.7021, -0.1112, 0.2891, 229.0]
        ]
    );
    assert_eq!(pack_circles(8, "'a'")[7], [0.2818, 0.6295, 0.3103, 79.0]);
    assert_eq!(pack_circles(100, "1")[99], [-0.6364, -0.4372, 0.098, 194.0]);
}

#[test]
fn circles_fill_the_unit_circle_without_overlap() {
    const TOLERANCE: f64 = 1e-12;
    for count in (0..=20).chain([57, 100]) {
        for seed in 0..3 {
            let circles = pack_circles(count, &seed.to_string());
            assert_eq!(circles.len(), count);
            for (index, [x, y, radius, _]) in circles.iter().enumerate() {
                assert!(*radius > 0.04 && x.hypot(*y) + radius <= 1.0 + TOLERANCE);
                for [other_x, other_y, other_radius, _] in &circles[..index] {
                    assert!((x - other_x).hypot(y - other_y) + TOLERANCE >= radius + other_radius);
                }
            }
            let density: f64 = circles.iter().map(|circle| circle[2] * circle[2]).sum();
            assert!(
                count == 0 || density > 0.4,
                "{count} circles cover {density}"
            );
        }
    }
}

#[test]
fn rejects_invalid_arguments() {
    let cases = [
        ("shuffle_list('abc', 1)", "needs a list, not `abc`"),
        ("shuffle_list([1])", "missing argument"),
        ("shuffle_list([1], {}.seed)", "undefined"),
        (
            "sample_list([1, 2], 3, 1)",
            "cannot draw 3 items from a list of 2",
        ),
        ("sample_list([1, 2], -1, 1)", "whole number"),
        ("generate_combinations([1, 2], 1.5)", "whole number"),
        ("generate_combinations(range(60), 5)", "the limit is 100000"),
        (
            "generate_combinations(range(9000), 8999)",
            "the limit is 1000000",
        ),
        ("generate_projective_plane(0)", "prime power"),
        ("generate_projective_plane(1)", "prime power"),
        ("generate_projective_plane(6)", "prime power"),
        ("generate_projective_plane(67)", "the limit is 64"),
        ("pack_circles(101, 1)", "the limit is 100"),
        ("pack_circles('', 1)", "whole number"),
    ];
    for (expression, expected) in cases {
        create_field_game(expression).assert_failure("check", &[expected, "game.toml:4"]);
    }
}

#[test]
fn spot_the_match_rule_fails_for_a_repeated_symbol() {
    let manifest = include_str!("../../docs/cookbook/spot-the-match/game.toml");
    TestDirectory::new()
        .with_file("game.toml", manifest.replace("\"wheat\"", "\"anchor\""))
        .assert_failure("check", &["Any two cards share exactly one symbol"]);
}

#[test]
fn domino_shows_as_many_pips_as_its_value() {
    let directory = create_game(
        "[tiles.set]\nsize = ['24mm', '48mm']\nfront = 'domino'\nid = 'n{{ high }}'\n\
         each.high = 'range(16)'\ndefaults = { low = 3, color = '#fff', pip_colors = '#f00' }",
    );
    directory.assert_success("export png");
    for high in 0..16 {
        let path = directory.get_path(&format!("output/test/png/set/n{high}.front.png"));
        assert_eq!(
            MeasuredImage::open(&path, 300.0)
                .find_color_regions(RED)
                .len(),
            3 + high
        );
    }
}

#[test]
fn grid_prints_rows_or_columns_round_its_center() {
    for field in [
        "rows = [[1, 2, 3], [4, 5, 6], [7, 8, 0]]",
        "columns = \"1, 2, 3\\n4, 5, 6\\n7, 8, 0\"",
    ] {
        let directory = create_game(&format!(
            "[cards.set]\nfront = 'card-grid'\npieces = [{{ {field}, headers = 'A, B, C', center = 'Free' }}]"
        ));
        directory.assert_success("build");
        let text = directory.extract_text();
        assert!(text.contains("A B C 1 2 3 4 Free 6 7 8 0"), "{text}");
    }
}

#[test]
fn scatter_shows_each_picture_apart_and_inside_the_safe_zone() {
    let square = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1" fill="red"/></svg>"#;
    let directory = create_game(
        "[cards.deck]\nshape = 'circle'\nsize = '80mm'\nfront = 'card-scatter'\n\
         pieces = [{ id = 'a', icons = 'square.svg,square.svg,square.svg,square.svg,square.svg,square.svg,square.svg,square.svg,' }]",
    )
    .with_file("square.svg", square);
    directory.assert_success("export png");
    let image = MeasuredImage::open(
        &directory.get_path("output/test/png/deck/a.front.png"),
        300.0,
    );
    assert_eq!(image.find_color_regions(RED).len(), 8);
    let bounds = image.get_color_bounds(RED);
    assert!(bounds.x0.min(bounds.y0) >= 3.0 && bounds.x1.max(bounds.y1) <= 77.0);
}
