//! Which old piece an edited piece is reported as a version of, and how the old one is identified.

use super::revisions::commit_all;
use super::{build_baseline, list_changes, run_diff};
use crate::support::{TestDirectory, create_game};

fn create_deck(rows: &str) -> TestDirectory {
    create_game("[cards.deck]\ndata = 'cards.csv'")
        .with_file("cards.csv", format!("name,text\n{rows}"))
}

#[test]
fn reports_renamed_and_reworded_piece_as_one_change() {
    let rows = "Goblin,Steal one coin from a rival\nElf,Draw two cards\nOrc,Smash a wall\n";
    let directory = commit_all(build_baseline(create_deck(rows), ""));
    let rows =
        "name,text\nElf,Draw two cards\nTroll,Heal every wound\nImp,Steal two coins from a rival\n";
    directory.write_file("cards.csv", rows);
    for baseline in ["old.pdf", "HEAD"] {
        assert_eq!(
            list_changes(&directory, &format!("--since {baseline}")),
            [
                "added deck/troll +1 -0",
                "changed deck/imp +1 -1",
                "removed deck/orc +0 -1"
            ]
        );
    }
    let stdout = directory.assert_success("build --since old.pdf");
    assert!(
        stdout.contains("1 × Goblin  [deck/goblin]: the old version"),
        "{stdout}"
    );
}

#[test]
fn pairs_edited_pieces_that_share_a_name() {
    let rows = "Event,A storm sinks one ship\nEvent,Taxes rise by 2\nEvent,The harvest fails\n";
    let directory = build_baseline(create_deck(rows), "");
    directory.write_file(
        "cards.csv",
        "name,text\nEvent,The harvest fails again\nEvent,A storm sinks two ships\n",
    );
    let diff = run_diff(&directory, "--since old.pdf");
    let changes = diff["changes"].as_array().unwrap();
    let kinds: Vec<_> = changes.iter().map(|change| &change["change"]).collect();
    assert_eq!(kinds, ["changed", "changed", "removed"]);
    let stdout = directory.assert_success("diff --since old.pdf");
    for (new_text, old_text) in [
        ("fails again”", "harvest fails”"),
        ("two ships”", "one ship”"),
    ] {
        let is_paired = |line: &str| line.contains(new_text) && line.ends_with(old_text);
        assert!(stdout.lines().any(is_paired), "{stdout}");
    }

    let stdout = directory.assert_success("build --since old.pdf");
    let expected =
        "Taxes rise by 2”, piece 2 on sheet 1 of the first print  [deck]: no longer in the game";
    assert!(
        stdout.contains(expected) && !stdout.contains("event-"),
        "{stdout}"
    );
}

#[test]
fn identifies_piece_without_name_or_text_by_its_location() {
    let directory = create_game("[disks.gems]\npieces = [{ color = 'red' }, { color = 'blue' }]");
    let directory = build_baseline(directory, "");
    directory.replace_text("game.toml", ", { color = 'blue' }", "");
    let stdout = directory.assert_success("build --since old.pdf");
    assert!(
        stdout.contains(", piece 2 on sheet 1 of the first print  [gems]: no longer"),
        "{stdout}"
    );
}
