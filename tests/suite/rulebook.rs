//! `check --explain`, and the expressions of a rulebook, through the command line.

use serde_json::{Value, json};

use crate::support::{TestDirectory, create_game};

const LIST: &str = "## Components

- 30 cards (63 x 88 mm), of which 9 are Calm
- 2 sand timers
";

fn create_rulebook_game(rulebook: &str) -> TestDirectory {
    let sets = r#"[supplies.cards]
pieces = [{ name = "Storm", count = 20 }, { name = "Calm", count = 10 }]
[rulebook]
file = "rules.md"
"#;
    create_game(sets).with_file("rules.md", rulebook)
}

#[test]
fn explain_shows_the_status_of_each_number() {
    let output = create_rulebook_game(LIST).run_command("check --explain");
    assert_eq!(output.status, Some(1));
    let expected = "Components (rules.md:1)
   3 | - 30 cards (63 x 88 mm), of which 9 are Calm
     |         30  checked    count(cards) is 30
     | 63 x 88 mm  ignored    a size
     |          9  wrong      count(cards, name='Calm') is 10
   4 | - 2 sand timers
     |          2  unchecked  `sand timers` matches nothing in the game, so it was not checked
";
    assert!(output.stdout.starts_with(expected), "{}", output.stdout);
}

#[test]
fn explain_adds_the_statuses_to_the_json_report() {
    let output = create_rulebook_game(LIST).run_command("check --explain --format json");
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    let rulebook = &report["rulebooks"][0];
    assert_eq!(rulebook["file"], "rules.md");
    assert_eq!(rulebook["numbers"].as_array().unwrap().len(), 4);
    assert_eq!(
        rulebook["numbers"][1],
        json!({ "line": 3, "text": "63 x 88 mm", "status": "ignored", "detail": "a size" })
    );
    assert_eq!(report["errors"], 1);
}

#[test]
fn var_that_only_the_rulebook_prints_is_used() {
    let game = create_rulebook_game(
        "## Components\n\n- {{ count(cards) }} cards\n\n## Setup\n\nDraw {{ hand_size }}.\n",
    );
    game.assert_failure("check", &["unknown-name", "rules.md:7:"]);
    game.replace_text(
        "game.toml",
        "[rulebook]",
        "[vars]\nhand_size = 5\n[rulebook]",
    );
    game.assert_success("check --strict");
}
