//! Lookup tables, as fields, templates and rules use them.

use crate::support::{BLUE, RED, TestDirectory, create_card_game, create_game};

const FACTIONS_CSV: &str = "Name,Color,Count\nElves,red,3\nOrcs,blue,0\n";
const FACTIONS_TABLE: &str = "[tables.factions]\ndata = 'factions.csv'\nkey = 'Name'\n";

fn create_faction_game(rest: &str) -> TestDirectory {
    create_game(&format!("{FACTIONS_TABLE}{rest}")).with_file("factions.csv", FACTIONS_CSV)
}

/// Asserts that each of `expressions` is true in the game of `directory`.
#[track_caller]
fn assert_true_expressions(directory: &TestDirectory, expressions: &[&str]) {
    let mut manifest = String::from_utf8(directory.read_file("game.toml")).unwrap();
    for expression in expressions {
        manifest += &format!("\n[[rules]]\ncheck = \"{expression}\"");
    }
    directory.write_file("game.toml", manifest);
    directory.assert_success("check --strict");
}

#[test]
fn finds_rows_by_key_in_fields_and_rules() {
    let directory = create_faction_game(
        "[cards.deck]\ndata = 'deck.csv'\ndefaults = { color = '{{ factions[faction].color }}' }",
    )
    .with_file(
        "deck.csv",
        "Name,Faction,Text\nScout,elves,{{ factions.orcs.name }}\nBrute,Orcs,\n",
    );
    assert_true_expressions(
        &directory,
        &[
            "find(deck, name='Scout').color == 'red'",
            "find(deck, name='Scout').text is sameas 'Orcs'",
            "find(deck, name='Brute').color == 'blue'",
            "'orcs' in factions and 'Men' not in factions",
            "factions.get('Men', 'none') == 'none' and factions.get('Orcs').count == 0",
            "factions['Men'] | default('none') == 'none'",
            "count(factions) == 2 and count(factions, color='blue') == 1",
            "sum(factions, 'count') == 3 and factions | length == 2",
            "(factions | first).name == 'Elves' and (factions | last).name == 'Orcs'",
            "factions | sort(attribute='color') | map(attribute='name') | join == 'OrcsElves'",
        ],
    );
}

#[test]
fn keeps_order_and_finds_cells_by_typed_header() {
    let directory = create_game(
        "[tables.odds]\ndata = 'odds.csv'\n\
         [tables.shifts]\nrows = [{ Die = 2, '-1' = 'a', '+1' = 'b' }, { Die = -1, '+1' = 'c' }]\n\
         [cards.deck]",
    )
    .with_file("odds.csv", "Die,6:1+,1:2\n2,DE,AE\n1,DR,AE\n1,DR,AE\n");
    assert_true_expressions(
        &directory,
        &[
            "odds[2]['6:1+'] == 'DE' and odds['02']['1:2'] == 'AE'",
            "odds | map(attribute='die') | join == '211'",
            "odds[2] | join(' ') == 'die 6_1 1_2'",
            "shifts[2]['-1'] == 'a' and shifts[2].plus_1 == 'b' and shifts[-1]['+1'] == 'c'",
        ],
    );
    directory.replace_text("game.toml", "odds[2]", "odds[1]");
    directory.assert_failure("check", &["`odds` has 2 rows whose `die` is `1`"]);
}

#[test]
fn fills_placeholders_and_filters_rows_at_each_player_count() {
    let directory = create_game(
        "players = '2-3'\n[vars]\nbonus = 1\n\
         [tables.setup]\nwhere = 'seat <= players'\ndefaults = { coins = '{{ seat + bonus }}' }\n\
         rows = [{ seat = 1 }, { seat = 2, coins = 9 }, { seat = 3 }]\n\
         [disks.coins]\ncount = \"sum(setup, 'coins')\"",
    );
    assert_true_expressions(&directory, &["count(coins) == [11, 15][players - 2]"]);
}

#[test]
fn edit_of_one_row_changes_only_its_pieces() {
    let body = r#"<rect width="60" height="80" fill="{{ factions[faction].color }}"/>"#;
    let directory =
        create_card_game("faction = 'Elves'", body).with_file("factions.csv", FACTIONS_CSV);
    directory.replace_text(
        "game.toml",
        "[cards.deck]",
        &format!("{FACTIONS_TABLE}[cards.deck]"),
    );
    assert_eq!(directory.export_front().get_color_at(30.0, 40.0), RED);
    directory.assert_success("build -o old.pdf");

    directory.replace_text("factions.csv", "Orcs,blue", "Orcs,green");
    let report = directory.assert_success("diff --since old.pdf");
    assert!(!report.contains("deck/a"), "{report}");
    directory.replace_text("factions.csv", "Elves,red", "Elves,blue");
    let report = directory.assert_success("diff --since old.pdf");
    assert!(report.contains("deck/a"), "{report}");
    assert_eq!(directory.export_front().get_color_at(30.0, 40.0), BLUE);
}

#[test]
fn reports_invalid_tables_once_with_their_location() {
    let cases = [
        (
            "game.toml",
            "'Name'",
            "'Nmae'",
            "no column `Nmae`",
            "game.toml:5",
        ),
        (
            "game.toml",
            "factions.csv",
            "other.csv",
            "other.csv",
            "game.toml:4",
        ),
        (
            "game.toml",
            "data = 'factions.csv'",
            "",
            "requires `data` or `rows`",
            "game.toml:3",
        ),
        (
            "game.toml",
            "cards.deck",
            "cards.factions",
            "defined twice",
            "game.toml:3",
        ),
        (
            "game.toml",
            "'Elves'",
            "'Elfs'",
            "no row whose `name` is `Elfs`",
            "game.toml:7",
        ),
        (
            "factions.csv",
            "Orcs",
            "Elves",
            "two rows of `factions`",
            "factions.csv:3",
        ),
        (
            "factions.csv",
            "blue",
            "{{ deck }}",
            "nothing is called `deck`",
            "factions.csv:3",
        ),
    ];
    for (file, old, new, message, location) in cases {
        let directory = create_faction_game(
            "[cards.deck]\npieces = [{ faction = 'Elves', color = '{{ factions[faction].color }}' }]",
        );
        directory.replace_text(file, old, new);
        let stderr = directory.assert_failure("check", &[message, location]);
        assert_eq!(stderr.matches("error[").count(), 1, "{stderr}");
    }
}

#[test]
fn lists_rows_of_tables() {
    let listing =
        create_faction_game("where = 'count > 0'\n[cards.deck]").assert_success("list --rows");
    assert!(listing.contains("tables.factions reads"), "{listing}");
    assert!(listing.contains("skipped    Orcs"), "{listing}");
}
