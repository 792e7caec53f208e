//! Rules with `each`, which are checked for every piece of a set.

use serde_json::{Value, json};

use crate::support::{TestDirectory, create_game};

const DECK: &str = "name,cost,upgrades_to,count\nSquire,1,Knight,3\nKnight,5,,2\nWyrmling,4,Dargon,1\nDragon,12,,1\n";

/// A game for 2 to 4 players, whose one rule has `each = "deck"` and the keys in `rule`.
fn create_rule_game(csv: &str, rule: &str) -> TestDirectory {
    create_game(&format!(
        "players = '2-4'\n[supplies.deck]\ndata = 'deck.csv'\n[[rules]]\neach = 'deck'\n{rule}\n"
    ))
    .with_file("deck.csv", csv)
}

fn list_diagnostics(game: &TestDirectory) -> Vec<Value> {
    let report: Value =
        serde_json::from_str(&game.run_command("check --format json").stdout).unwrap();
    report["diagnostics"].as_array().unwrap().clone()
}

fn list_failing_lines(csv: &str, rule: &str) -> Vec<u64> {
    let get_line = |diagnostic: Value| {
        assert_eq!(diagnostic["name"], "rule", "{diagnostic}");
        assert_eq!(diagnostic["file"], "deck.csv");
        diagnostic["line"].as_u64().unwrap()
    };
    list_diagnostics(&create_rule_game(csv, rule))
        .into_iter()
        .map(get_line)
        .collect()
}

#[test]
fn failure_names_the_row_the_piece_and_its_values() {
    let game = create_rule_game(DECK, "name = 'Cheap'\ncheck = 'cost <= 9'");
    let [failure] = &list_diagnostics(&game)[..] else {
        panic!("expected one diagnostic");
    };
    assert_eq!(
        failure["message"],
        "the rule “Cheap” fails for `Dragon`: 12 <= 9 is false"
    );
    assert_eq!(failure["line"], 5);
    assert_eq!(failure["pieces"], json!(["deck/dragon"]));
    assert_eq!(failure["hints"], json!(["`cost` is 12"]));
    assert_eq!(failure["related"][0]["file"], "game.toml");
    game.assert_failure("check", &["deck.csv:5"]);
}

#[test]
fn checks_references_between_pieces_and_unique_names() {
    let rule = "when = 'upgrades_to'\ncheck = 'count(deck, name=upgrades_to) > 0'";
    assert_eq!(list_failing_lines(DECK, rule), [4]);
    create_rule_game(DECK, rule).assert_failure("check", &["did you mean `Dragon`?"]);
    let rule = "when = 'upgrades_to'\ncheck = \"upgrades_to in get_distinct_values(deck, 'name')\"";
    assert_eq!(list_failing_lines(DECK, rule), [4]);

    let rule = "check = 'count(deck, name=name) == piece.count'";
    assert!(list_failing_lines(DECK, rule).is_empty());
    assert_eq!(
        list_failing_lines(&format!("{DECK}KNIGHT,6,,1\n"), rule),
        [3, 6]
    );
}

#[test]
fn checks_every_player_count() {
    let game = create_rule_game(DECK, "check = 'cost <= 4 * players'");
    game.assert_failure("check", &["for `Dragon` at 2 players: 12 <= 8 is false"]);

    // The count is the only thing that depends on `players`, and only through another set.
    let game = create_rule_game(
        DECK,
        "check = 'cost + count(pawns) < 16'\n[supplies.pawns]\ncount = 'players'",
    );
    game.assert_failure("check", &["for `Dragon` at 4 players: 16 < 16 is false"]);

    let csv = "name,cost\nScout,{{ 5 - players }}\n";
    create_rule_game(csv, "check = 'cost < 3'").assert_failure("check", &["`Scout` at 2 players"]);
}

#[test]
fn sees_vars_and_fields_that_use_the_own_set() {
    let csv = "name,cost\nScout,1\nKing,{{ count(deck) * 5 }}\n";
    let rule = "check = 'cost <= max_cost'\n[vars]\nmax_cost = 9";
    assert_eq!(list_failing_lines(csv, rule), [3]);
}

#[test]
fn misspelt_names_and_invalid_values_never_pass() {
    for (rule, expected) in [
        ("check = 'cots <= 9'", "did you mean `cost`?"),
        (
            "when = 'false'\ncheck = 'cots <= 9'",
            "did you mean `cost`?",
        ),
        ("check = 'cost'", "does not evaluate to true or false"),
        ("check = 'name <= 9'", "deck.csv:2"),
        (
            "when = 'upgrades_to'\ncheck = 'find(deck, name=upgrades_to).cost > cost'",
            "deck.csv:4",
        ),
        (
            "check = \"count(deck, name='Dargon') == 0\"",
            "unknown-value",
        ),
    ] {
        create_rule_game(DECK, rule).assert_failure("check --strict", &[expected]);
    }
    let game = create_rule_game(DECK, "check = 'cost <= 99'");
    game.replace_text("game.toml", "each = 'deck'", "each = 'dekc'");
    game.assert_failure("check", &["game.toml:7", "did you mean `deck`?"]);
}

#[test]
fn failures_after_the_tenth_share_one_diagnostic() {
    let rows: String = (0..600)
        .map(|cost| format!("Card {cost},{cost}\n"))
        .collect();
    let game = create_rule_game(
        &format!("name,cost\n{rows}"),
        "check = 'cost < 100'\nlevel = 'warning'",
    );
    game.assert_success("check");
    let diagnostics = list_diagnostics(&game);
    assert_eq!(diagnostics.len(), 11);
    assert_eq!(diagnostics[0]["pieces"], json!(["deck/card-100"]));
    assert_eq!(diagnostics[10]["pieces"].as_array().unwrap().len(), 490);
    assert!(
        diagnostics
            .iter()
            .all(|diagnostic| diagnostic["severity"] == "warning")
    );
}
