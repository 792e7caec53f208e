//! The functions on sets: searches, averages and probabilities.

use crate::support::{TestDirectory, create_game};

const SETS: &str = "
[supplies.deck]
pieces = [
  { name = 'Forest', type = 'Land', count = 14 },
  { name = 'Island', type = 'land', count = 10 },
  { name = 'Bolt', type = 'Spell', cost = 1, count = 27 },
  { name = 'Ogre', type = 'Unit', cost = '05', count = 6 },
  { name = 'Troll', type = 'Unit', cost = 5, count = 3 },
]
[supplies.extras]
pieces = [{ name = 'Swamp', type = 'Land', rarity = 'rare', count = 2 }]
";

fn create_rules_game(sets: &str, checks: &[&str]) -> TestDirectory {
    let format_rule = |check: &&str| format!("[[rules]]\ncheck = \"{check}\"\n");
    create_game(&format!(
        "{sets}{}",
        checks.iter().map(format_rule).collect::<String>()
    ))
}

#[test]
fn probabilities_equal_their_fractions() {
    let checks = [
        "get_probability(deck, draw_count=1, type='land') == 24 / 60",
        "get_probability(deck, draw_count=2, type='land') == 1 - 36 * 35 / (60 * 59)",
        "get_probability(deck, draw_count=2, at_least=2, type='land') == 24 * 23 / (60 * 59)",
        "get_probability(deck, draw_count=2, exactly=1, type='land') == 2 * 24 * 36 / (60 * 59)",
        "get_probability(deck, draw_count=2, at_most=1, type='land') == 1 - 24 * 23 / (60 * 59)",
        "get_probability(deck, draw_count=2, at_least=1, at_most=1, type='land') == 2 * 24 * 36 / (60 * 59)",
        "get_probability(deck, draw_count=1, type=['land', 'unit'], cost=5) == 9 / 60",
        "get_probability(deck, draw_count=60, exactly=24, type='land') == 1",
        "get_probability(deck, draw_count=2, at_least=3, type='land') == 0",
    ];
    create_rules_game(SETS, &checks).assert_success("check --strict");
}

#[test]
fn averages_weigh_by_copies_and_distinct_values_compare_as_cells() {
    let checks = [
        "get_average(deck, 'cost') == (27 + 9 * 5) / 36",
        "get_average(deck, 'cost', type='unit') == 5",
        "get_distinct_values(deck, 'type') == ['Land', 'Spell', 'Unit']",
        "get_distinct_values(deck, 'cost') | join(' ') == '1 05'",
        "get_distinct_values(deck, 'name', type='unit') | length == 2",
        "5 in get_distinct_values(deck, 'cost') and 4 not in get_distinct_values(deck, 'cost')",
    ];
    create_rules_game(SETS, &checks).assert_success("check --strict");
}

#[test]
fn joined_and_filtered_sets_count_copies() {
    let checks = [
        "count(deck + extras) == 62",
        "count(deck + extras, type='land') == 26",
        "count(deck + extras, rarity='') == 60",
        "count(deck | selectattr('cost', '>', 1)) == 9",
        "count(deck | selectattr('cost', '>', 9), type='unit') == 0",
        "count([1, 2, 3]) == 3",
    ];
    create_rules_game(SETS, &checks).assert_success("check --strict");
}

#[test]
fn cached_searches_do_not_mix_up_their_arguments() {
    let sets = "[supplies.grid]\neach = { x = 'range(40)', y = 'range(30)' }\n";
    let checks = [
        "count(grid, x=1) == 30 and count(grid, y=1) == 40 and count(grid, x=true) == 39 * 30",
        "count(grid, x=[1, 2, 2]) == 60 and count(grid, x='01', y=1) == 1",
        "sum(grid, 'x', x=2) == 60 and sum(grid, 'y', x=2) == 435 and sum(grid, 'x', x=3) == 90",
        "get_average(grid, 'x', x=2) == 2 and find(grid, x=39, y=29).y == 29",
    ];
    create_rules_game(sets, &checks).assert_success("check --strict");
}

#[test]
fn invalid_arguments_are_errors() {
    for (call, expected) in [
        ("get_probability(deck, type='land')", "needs `draw_count`"),
        ("get_probability(deck, draw_count=61)", "`deck` is 60"),
        ("get_probability(deck, draw_count=1.5)", "whole number"),
        (
            "get_probability(deck, draw_count=7, at_most=-1)",
            "whole number",
        ),
        (
            "get_probability(deck, draw_count=7, exactly=1, at_most=2)",
            "cannot be combined",
        ),
        (
            "get_probability(deck, draw_count=7, tpye='land')",
            "did you mean `type`?",
        ),
        (
            "get_average(deck, 'cost', type='land')",
            "no matching piece",
        ),
        ("get_average(deck, 'name')", "`Forest` is not a number"),
        ("get_distinct_values('deck', 'name')", "needs a set"),
        (
            "count(deck + extras, tpye='land')",
            "this list has no field `tpye`",
        ),
    ] {
        create_rules_game(SETS, &[&format!("{call} > 0")]).assert_failure("check", &[expected]);
    }
}
