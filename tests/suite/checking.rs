//! Tests `check` and `list` on manifests, data files and rules.

use serde_json::{Value, json};

use crate::support::*;

const DISK_SET: &str = r#"players = "2-5"
[disks.finds]
total = 60
pieces = [
  { name = "Sweet", count = 52, points = 1 },
  { name = "Agent", count = 8 },
]
"#;

fn list_piece_counts(game: &TestDirectory, flags: &str) -> Vec<(String, u64)> {
    let list: Value =
        serde_json::from_str(&game.assert_success(&format!("list --format json {flags}"))).unwrap();
    let pieces = list["sets"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|set| set["pieces"].as_array().unwrap());
    pieces
        .map(|piece| {
            (
                piece["id"].as_str().unwrap().into(),
                piece["count"].as_u64().unwrap(),
            )
        })
        .collect()
}

#[test]
fn list_prints_the_documented_json() {
    let pieces = json!([{ "id": "sweet", "name": "Sweet", "count": 52 }, { "id": "agent", "name": "Agent", "count": 8 }]);
    let list: Value =
        serde_json::from_str(&create_game(DISK_SET).assert_success("list --format json")).unwrap();
    assert_eq!(
        list,
        json!({ "game": "Test", "sets": [{ "name": "finds", "kind": "disks", "total": 60, "pieces": pieces }] })
    );
}

#[test]
fn failed_rule_reports_name_line_player_counts_and_operands() {
    let create_rule_game = |rest: &str| {
        create_game(&format!(
            "{DISK_SET}[[rules]]\nname = \"Even deal\"\ncheck = \"sum(finds, 'points') % players == 0\"\n{rest}"
        ))
    };
    create_rule_game("").assert_failure(
        "check",
        &[
            "Even deal",
            "game.toml:12",
            "at 3 players: 1 == 0",
            "at 5 players: 2 == 0",
        ],
    );
    create_rule_game("when = \"players is even\"").assert_success("check --strict");
    create_rule_game("level = \"warning\"").assert_success("build");
    create_rule_game("level = \"warning\"").assert_failure("check --strict", &["warning[rule]"]);
    create_rule_game("[check]\nallow = [\"rule\"]").assert_success("check --strict");
}

#[test]
fn rejects_rule_with_unknown_name_or_non_boolean_result() {
    for (check, expected_message) in [
        ("count(fnids) != 3", "`finds`"),
        ("count(finds, nmae='x') == 0", "`name`"),
        ("count(finds)", "true or false"),
        ("true or gone", "`gone`"),
    ] {
        create_game(&format!("{DISK_SET}[[rules]]\ncheck = \"{check}\""))
            .assert_failure("check", &[expected_message, "game.toml:11"]);
    }
}

#[test]
fn reports_misspelled_filter_value_but_not_absent_value() {
    let deck = "players = \"2-3\"\n[cards.deck]\npieces = [{ name = \"Level 1\", type = \"Attack\" }, { type = \"Attach\", count = \"players - 2\" }]";
    let create_rule_game = |filter: &str| {
        create_game(&format!(
            "{deck}\n[[rules]]\ncheck = \"count(deck, {filter}) < 2\""
        ))
    };
    for filter in ["type='atack'", "type='Atack'"] {
        create_rule_game(filter).assert_failure(
            "check --strict",
            &["unknown-value", "did you mean `Attack`"],
        );
    }
    for filter in [
        "type='attack'",
        "type='attack', name='Level 2'",
        "type='Curse'",
        "type='Attach'",
        "name='Level 2'",
    ] {
        create_rule_game(filter).assert_success("check --strict");
    }
}

#[test]
fn reports_every_error_in_one_run() {
    let sets = "[print]\npaper = \"a44\"\n[cards.a]\nsise = \"poker\"\nbleed = 3\n[cards.b]\ndata = \"gone.csv\"\n[tiles.c]\nfront = \"gone.svg\"\n";
    let game = create_game(&format!(
        "{}{sets}[[rules]]\ncheck = \"count(finds) == 1\"",
        DISK_SET.replace("= 8", "= 7")
    ));
    let stderr = game.assert_failure(
        "check",
        &[
            "a44",
            "did you mean `size`",
            "no unit",
            "gone.csv",
            "gone.svg",
            "add up to 59, but `total` is 60",
            "59 == 1",
        ],
    );
    assert_eq!(stderr.matches("error[").count(), 7, "{stderr}");
    game.write_file(
        "game.toml",
        "[game]\nname = “Test”\n[cards.a]\nsize = 15mm\n",
    );
    game.assert_failure("check", &["game.toml:2", "curled", "game.toml:4"]);
}

#[test]
fn applies_where_each_defaults_and_include_to_rows() {
    let set = r#"players = "2-3"
include = ["more.toml"]
[vars]
colors = ["red", "blue", "green"]
[cards.deck]
data = "deck.csv"
where = "keep"
defaults = { qty = 4 }
each = { color = "colors[:players]" }
total = "players * (4 + players * 2)""#;
    let game = create_game(set).with_file(
        "deck.csv",
        "Name;Keep;QTY\nScout;yes;\nCut;No;1\nSpy;x;players * 2\nNone;1;0\n",
    );
    let game = game.with_file(
        "more.toml",
        "[supplies.cubes]\ncount = \"count(deck, color='red')\"",
    );
    game.assert_success("check --strict");
    let expected = [
        ("scout-red", 4),
        ("scout-blue", 4),
        ("spy-red", 4),
        ("spy-blue", 4),
        ("cubes", 8),
    ];
    assert_eq!(
        list_piece_counts(&game, "--players 2"),
        expected.map(|(id, count)| (id.to_owned(), count))
    );
    assert_eq!(
        list_piece_counts(&game, "--var colors=['pink']")[0].0,
        "scout-pink"
    );
    assert_eq!(
        [
            game.run_command("list --players 9").status,
            game.run_command("list --var colour=1").status
        ],
        [Some(2); 2]
    );
}

#[test]
fn ids_are_unique_and_independent_of_row_order() {
    let list_ids = |rows: &str| {
        let mut ids = list_piece_counts(
            &create_game("[cards.d]\ndata = \"d.csv\"")
                .with_file("d.csv", format!("name,level\n{rows}")),
            "",
        );
        ids.sort();
        ids
    };
    assert_eq!(
        list_ids("Imp,1\nImp,2\n,3\nImp,1\n"),
        list_ids(",3\nImp,2\nImp,1\nImp,1\n")
    );
    assert_eq!(list_ids("Imp,1\nImp,2\n,3\nImp,1\n").len(), 3);
    create_game("[cards.d]\npieces = [{ id = \"A 1\" }, { id = \"a-1\" }]")
        .assert_failure("check", &["clashing-id"]);
}

#[test]
fn invalid_quantity_reports_file_row_and_column() {
    for quantity in ["-1", "2.5", "some", "2 or so"] {
        create_game("[cards.d]\ndata = \"d.csv\"")
            .with_file("d.csv", format!("name,Qty\nA,1\nB,{quantity}\n"))
            .assert_failure("check", &["d.csv:3:3", "`Qty`", quantity]);
    }
    create_game("[cards.d]\npieces = [{ count = 1, qty = 2 }]")
        .assert_failure("check", &["both `count` and `qty`"]);
}

#[test]
fn expands_placeholders_in_fields_and_reports_unused_vars() {
    let game = create_card_game(
        r#"text = "{{ points }} of {{ count(deck) }} on {{ piece.id }}""#,
        r#"<text x="9" y="9" font-size="4">{{ text }}</text>"#,
    );
    game.replace_text(
        "game.toml",
        "[cards",
        "[vars]\npoints = 10\nspare = 1\n[cards",
    );
    assert!(
        !game
            .assert_failure("check --strict", &["unused-var", "`spare`"])
            .contains("`points`")
    );
    game.assert_success("build --var points=12");
    assert!(game.extract_text().contains("12 of 1 on a"));
}

#[test]
fn compares_hidden_backs_by_their_pixels() {
    let set = "[cards.d]\nsize = [\"60mm\", \"80mm\"]\nback = \"b.svg\"\nhidden = true\npieces = [{ name = \"A\", pile = 1 }, { name = \"B\", pile = 1 }, { name = \"Odd\", pile = 2 }]";
    let game = create_game(set).with_file(
        "b.svg",
        create_svg(r#"<circle cx="30" cy="30" r="{{ pile }}"/>"#),
    );
    game.assert_failure("check", &["hidden-back", "in 1 piece: d/odd"]);
    game.replace_text("game.toml", "true", "\"pile\"");
    game.assert_success("check");
    game.replace_text("game.toml", "\"pile\"", "true");
    game.replace_text("b.svg", "</svg>", r#"<rect width="60" height="80"/></svg>"#);
    game.assert_success("check");
}

#[test]
fn text_near_the_cut_is_a_warning_that_a_set_can_allow() {
    let game = create_card_game(
        "name = \"Edge\"",
        r#"<text x="1" y="20" font-size="4">{{ name }}</text>"#,
    );
    game.assert_failure("check --strict", &["safe-zone", "`name`"]);
    game.replace_text("game.toml", "id =", "allow = [\"safe-zone\"]\nid =");
    game.assert_success("check --strict");
}

#[test]
fn generated_list_passes_as_rulebook_until_a_count_changes() {
    let game = create_game(&format!(
        "{}[rulebook]\nfile = \"rules.md\"",
        DISK_SET.replace("total = 60", "")
    ));
    game.write_file("rules.md", game.assert_success("list --format markdown"));
    game.assert_success("check --strict");
    game.replace_text("game.toml", "= 8", "= 7");
    game.assert_failure("check", &["rulebook-count", "rules.md:", "game.toml:"]);
}

#[test]
fn ci_formats_cover_several_games_and_escape_text() {
    let directory = TestDirectory::new().with_file(
        "a/game.toml",
        "[game]\nname = \"A\"\n[[rules]]\nname = \"50%\\n::warning::x\"\ncheck = \"1 == 2\"",
    );
    let directory = directory.with_file("b/game.toml", "[game]\nname = \"B\"\n[vars]\nspare = 1");
    let github = directory.run_command("check --format github");
    let lines: Vec<_> = github.stdout.lines().collect();
    assert!(github.status == Some(1) && lines.len() == 2, "{lines:?}");
    assert!(
        lines[0].starts_with(
            "::error file=a/game.toml,line=5,col=9,title=rule::a/game.toml:5: the rule “50%25 ::warning::x”"
        ),
        "{}",
        lines[0]
    );
    let report: Value =
        serde_json::from_str(&directory.run_command("check a b --format json").stdout).unwrap();
    assert_eq!(
        [
            &report["errors"],
            &report["warnings"],
            &report["diagnostics"][1]["name"]
        ],
        [&json!(1), &json!(1), &json!("unused-var")]
    );
    assert_eq!(
        directory.assert_success("check b --quiet")
            + &directory.run_command("check b --quiet").stderr,
        ""
    );
}

#[test]
fn counts_hyphenated_key_and_reports_dependency_cycle() {
    create_game(
        "[supplies.a]\ncount = \"count(my_cubes)\"\ntotal = 3\n[supplies.my-cubes]\ncount = 3",
    )
    .assert_success("check --strict");
    create_game("[supplies.a]\ncount = \"count(b)\"\n[supplies.b]\ncount = \"count(a)\"")
        .assert_failure("check", &["in turn needs this set"]);
}

#[test]
fn last_row_with_numeric_name_is_never_dropped_as_a_total_row() {
    let game = create_game("[supplies.d]\ndata = \"d.csv\"")
        .with_file("d.csv", "name,count\nSkip,4\nReverse,4\n7,8\n");
    assert_eq!(list_piece_counts(&game, "").len(), 3);
}
