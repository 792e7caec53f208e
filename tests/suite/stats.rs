//! `punchboard stats`.

use serde_json::{Value, json};

use crate::support::{TestDirectory, create_game};

fn create_deck_game() -> TestDirectory {
    let csv = "name,Card Type,cost,notes,count\nForest,Land,,a,4\nOgre,Unit,10,a,1\nImp,unit,2,b,2\nBolt,呪文,2,b,3\n";
    create_game(
        "players = '2-4'\n[cards.deck]\ndata = 'deck.csv'\n[disks.pawns]\ncount = 'players'\n",
    )
    .with_file("deck.csv", csv)
}

#[test]
fn shows_bars_for_each_field_that_groups_pieces() {
    let expected = "\
Test, for 3 players:

deck: 10 copies of 4 pieces

  card_type  copies  share
  Land            4  40.0%  ██████████████████████████████
  Unit            3  30.0%  ███████████████████████
  呪文            3  30.0%  ███████████████████████

  cost     copies  share
  2             5  50.0%  ██████████████████████████████
  10            1  10.0%  ██████
  (blank)       4  40.0%  ████████████████████████
  The average is 3.33.

pawns: 3 copies of 1 piece
";
    assert_eq!(
        create_deck_game().assert_success("stats --players 3"),
        expected
    );
}

#[test]
fn shows_a_table_of_two_fields_and_the_odds_of_a_hand() {
    let stdout = create_deck_game().assert_success("stats --by Card-Type,cost --draw-count 2");
    let expected_table = "
  card_type \\ cost  2  10  (blank)
  Land              ·   ·        4
  Unit              2   1        ·
  呪文              3   ·        ·
";
    assert!(stdout.ends_with(expected_table), "{stdout}");
    // 1 - (6 × 5) / (10 × 9)
    assert!(stdout.contains("40.0%           66.7%"), "{stdout}");
}

#[test]
fn shows_names_if_no_field_groups_pieces() {
    let game = create_game(
        "[cards.deck]\npieces = [{ name = 'A', text = 'x', count = 3 }, { name = 'B', text = 'y' }]\n",
    );
    let stdout = game.assert_success("stats");
    assert!(
        stdout.contains("  A          3  75.0%") && !stdout.contains("text"),
        "{stdout}"
    );
}

#[test]
fn json_has_every_number() {
    let stdout = create_deck_game().assert_success("stats --by cost --draw-count 1 --format json");
    let stats: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(stats["sets"].as_array().unwrap().len(), 1);
    let breakdown = &stats["sets"][0]["breakdowns"][0];
    assert_eq!(breakdown["average"], 20.0 / 6.0);
    assert_eq!(
        breakdown["groups"][0],
        json!({ "values": ["2"], "piece_count": 2, "copy_count": 5, "share": 0.5, "probability": 0.5 })
    );
}

#[test]
fn csv_cells_stay_text() {
    for (value, expected_cell) in [
        ("=1+1", r#""'=1+1""#),
        ("@SUM(A1)", r#""'@SUM(A1)""#),
        ("+2", r#""'+2""#),
        ("-2+3", r#""'-2+3""#),
        ("007", r#""'007""#),
        ("1/2", r#""'1/2""#),
        ("123456789012345", r#""'123456789012345""#),
        (r#"Say \"a,b\"\n=1"#, r#""Say ""a,b"" =1""#),
        ("-2", "-2"),
    ] {
        let game = create_game(&format!("[cards.deck]\npieces = [{{ v = \"{value}\" }}]\n"));
        let stdout = game.assert_success("stats --by v --format csv");
        let expected_row = format!(r#""Test","deck","v",{expected_cell},,,1,1,1.000000000,"#);
        assert_eq!(stdout.lines().skip(1).collect::<Vec<_>>(), [expected_row]);
    }
}

#[test]
fn value_cannot_start_a_workflow_command() {
    let game = create_game("[cards.deck]\npieces = [{ v = '::error::x' }]\n");
    assert!(
        game.assert_success("stats --by v")
            .contains("  : :error::x")
    );
}

#[test]
fn unknown_names_and_oversized_hands_are_usage_errors() {
    for (arguments, expected) in [
        ("--only dekc", "did you mean `deck`?"),
        ("--by cots", "did you mean `cost`?"),
        ("--only pawns --by cost", "`pawns` has no field `cost`"),
        ("--by cost,cost", "two different ones"),
        ("--draw-count 11", "at most 10"),
    ] {
        let output = create_deck_game().run_command(&format!("stats {arguments}"));
        assert_eq!(output.status, Some(2), "{arguments}");
        assert!(output.stderr.contains(expected), "{}", output.stderr);
    }
    let stdout = create_deck_game().assert_success("stats --draw-count 5");
    assert!(stdout.contains("pawns: 4 copies of 1 piece, too few to draw 5"));
}
