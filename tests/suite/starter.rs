//! `new`, `templates` and the tutorial.

use std::fs;

use crate::support::{
    TestDirectory, create_svg, list_entry_stems, list_template_names, render_pdf,
};

fn read_text(directory: &TestDirectory, name: &str) -> String {
    String::from_utf8(directory.read_file(name)).unwrap()
}

fn list_game(directory: &TestDirectory, game: &str) -> serde_json::Value {
    serde_json::from_str(&directory.assert_success(&format!("list {game} --format json"))).unwrap()
}

#[test]
fn new_game_passes_a_strict_check_and_builds() {
    let directory = TestDirectory::new();
    assert!(
        directory
            .assert_success("new games/space-race")
            .contains("Next: punchboard build games/space-race")
    );
    assert!(
        directory
            .assert_success("check games/space-race --strict")
            .contains("no problems")
    );
    directory.assert_success("build games/space-race");
    assert!(render_pdf(directory.read_file("output/space-race.pdf"), 10.0).len() > 1);
    assert_eq!(
        list_game(&directory, "games/space-race")["game"],
        "Space Race"
    );
}

#[test]
fn directory_name_with_special_characters_stays_text() {
    let names = [
        ("Tom's & {{ x }}", "Tom's & {{ X }}"),
        ("[a]#1", "[a]#1"),
        ("éclair", "Éclair"),
        ("pieces", "Pieces"),
        ("007", "007"),
        ("___", "My Game"),
    ];
    let unix_names = [("say \"hi\" <b>\\\nnow", "Say \"hi\" <b>\\ Now")];
    for (argument, name) in names
        .into_iter()
        .chain(unix_names.into_iter().filter(|_| cfg!(unix)))
    {
        let directory = TestDirectory::new();
        assert!(
            directory
                .create_command("new")
                .arg(argument)
                .output()
                .unwrap()
                .status
                .success(),
            "{argument}"
        );
        directory.assert_success("check --strict");
        assert_eq!(list_game(&directory, ".")["game"], name);
    }
}

#[test]
fn existing_files_are_not_overwritten() {
    let directory = TestDirectory::new()
        .with_file("game/rules.md", "mine")
        .with_file("game/templates/card.svg", "mine");
    directory.assert_failure("new game", &["would overwrite", "rules.md"]);
    directory.assert_failure("new game --from et", &["would overwrite"]);
    directory.assert_failure("templates card game", &["would overwrite", "card.svg"]);
    directory.assert_failure("new game/rules.md", &["cannot write"]);
    assert_eq!(
        [
            read_text(&directory, "game/rules.md"),
            read_text(&directory, "game/templates/card.svg")
        ],
        ["mine", "mine"]
    );
    assert_eq!(fs::read_dir(directory.get_path("game")).unwrap().count(), 2);
}

#[test]
fn every_example_is_complete_outside_the_repository() {
    let directory = TestDirectory::new();
    for example in list_entry_stems("components") {
        directory.assert_success(&format!("new {example} --from {example}"));
        assert!(directory.get_path(&example).join("rules.md").is_file());
    }
    assert_eq!(list_game(&directory, "et")["game"], "ET");
}

#[test]
fn unknown_name_is_a_usage_error_with_a_suggestion() {
    let directory = TestDirectory::new();
    for (command, hint) in [
        ("new game --from ett", "`et`"),
        ("templates crad", "`card`"),
    ] {
        let output = directory.run_command(command);
        assert!(
            output.status == Some(2) && output.stderr.contains(hint),
            "{}",
            output.stderr
        );
    }
    assert_eq!(fs::read_dir(directory.get_path("")).unwrap().count(), 0);
}

#[test]
fn import_copies_the_card_list_and_its_images() {
    let list = "Title;Qty;Description;Image\nImp;3;Burns.;pics/imp.svg\nElf;2;Hides.;\n";
    let directory = TestDirectory::new()
        .with_file("in/Tom's.csv", list)
        .with_file("in/pics/imp.svg", create_svg(""))
        .with_file("in/other.svg", "");
    directory.assert_success("new deck --from in/Tom's.csv");
    directory.assert_success("check deck --strict");
    let set = &list_game(&directory, "deck")["sets"][0];
    assert_eq!(
        (&set["total"], &set["pieces"][0]["name"]),
        (&5.into(), &"Imp".into())
    );
    assert_eq!(read_text(&directory, "deck/Tom's.csv"), list);
    assert!(
        directory.get_path("deck/pics/imp.svg").is_file()
            && !directory.get_path("deck/other.svg").exists()
    );
    assert!(!read_text(&directory, "deck/game.toml").contains("allow"));
}

#[test]
fn irregular_lists_build_without_edits() {
    let essay = format!(
        "Name,Text\nEssay,{}",
        "Lorem ipsum dolor sit amet. ".repeat(160)
    );
    for (file, list, expected_text) in [
        ("a.csv", "Animal\nCat\nDog", "name = \"{{ animal }}\""),
        (
            "a.csv",
            "Prompt,Level\nWhat is the best thing that happened to you this week?,1",
            "text = \"{{ prompt }}\"",
        ),
        (
            "a.csv",
            "#name,#description\nImp,Burns.",
            "text = \"{{ description }}\"",
        ),
        ("a.csv", "Name,Count,Copies\nImp,1,2", "count = \"count\""),
        (
            "a.csv",
            "Name,Art,Icon\nImp,gone.png,pitchfork",
            "allow = [\"missing-picture\", \"unknown-icon\"]",
        ),
        ("a.csv", &essay, "size = \"tarot\""),
        (
            "a.json",
            r#"[{ "name": "Imp", "tags": ["a", "b"] }]"#,
            "data = \"a.json\"",
        ),
    ] {
        let directory = TestDirectory::new().with_file(file, list);
        directory.assert_success(&format!("new deck --from {file}"));
        assert!(
            read_text(&directory, "deck/game.toml").contains(expected_text),
            "{}",
            read_text(&directory, "deck/game.toml")
        );
        directory.assert_success("build deck");
    }
}

#[test]
fn list_may_be_in_the_game_directory() {
    let directory = TestDirectory::new().with_file("cards.csv", "Name\nImp");
    directory.assert_success("new . --from cards.csv");
    assert_eq!(list_game(&directory, ".")["sets"][0]["total"], 1);
}

#[test]
fn unreadable_list_creates_no_files() {
    let directory = TestDirectory::new().with_file("cards.xlsx", "Name,Text");
    directory.assert_failure("new deck --from cards.xlsx", &["as a workbook"]);
    assert!(!directory.get_path("deck").exists());
}

#[test]
fn templates_are_listed_with_a_line_each_and_icons_are_copied_too() {
    let directory = TestDirectory::new();
    let list = directory.assert_success("templates");
    for name in list_template_names() {
        let line = list
            .lines()
            .find(|line| line.starts_with(&format!("  {name} ")))
            .unwrap_or_default();
        assert!(line.split_whitespace().count() > 4, "{name} has no <desc>");
    }
    for name in list_entry_stems("templates/icons") {
        assert!(list.split_whitespace().any(|word| word == name), "{name}");
    }
    directory.assert_success("templates coin");
    directory.assert_success("templates icons/card");
    assert!(
        ["icons/coin.svg", "icons/card.svg"]
            .iter()
            .all(|icon| read_text(&directory, icon).contains("currentColor"))
    );
}

/// Runs each `sh` block. A `diff` block edits the file that the text last named, and any other adds to it.
#[test]
fn tutorial_commands_succeed() {
    let directory = TestDirectory::new();
    let mut working_directory = String::new();
    let mut file = "";
    let tutorial = include_str!("../../docs/tutorial.md").replace("\r\n", "\n");
    let parts: Vec<_> = tutorial.split("```").collect();
    for [prose, block] in parts.as_chunks::<2>().0 {
        let is_file = |code: &&str| {
            [".toml", ".csv", ".md", ".svg"]
                .iter()
                .any(|end| code.ends_with(end))
        };
        file = prose
            .split('`')
            .skip(1)
            .step_by(2)
            .filter(is_file)
            .last()
            .unwrap_or(file);
        let (language, body) = block.split_once('\n').unwrap();
        let path = format!("{working_directory}{file}");
        let collect_lines = |sign| {
            body.lines()
                .filter_map(|line| line.strip_prefix(sign))
                .collect::<Vec<_>>()
                .join("\n")
        };
        match language {
            "sh" => body
                .lines()
                .for_each(|line| run_tutorial_line(line, &directory, &mut working_directory)),
            "diff" => directory.replace_text(&path, &collect_lines('-'), &collect_lines('+')),
            _ => directory.write_file(&path, read_text(&directory, &path) + body),
        }
    }
    assert_eq!(list_game(&directory, "cave-run")["sets"][0]["total"], 20);
    assert!(render_pdf(directory.read_file("cave-run/output/cave-run.pdf"), 10.0).len() > 1);
}

fn run_tutorial_line(line: &str, directory: &TestDirectory, working_directory: &mut String) {
    if let Some(subdirectory) = line.strip_prefix("cd ") {
        return *working_directory += &format!("{subdirectory}/");
    }
    let arguments = line
        .strip_prefix("punchboard ")
        .unwrap()
        .trim_end_matches("# fails");
    let output = directory
        .create_command(arguments)
        .current_dir(directory.get_path(working_directory))
        .output()
        .unwrap();
    let expected = i32::from(line.ends_with("# fails"));
    assert_eq!(
        output.status.code(),
        Some(expected),
        "{line}:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
