//! What CI sees: annotations, the job summary, JSON, and the workflow of `new --ci`.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::support::{TestDirectory, create_game};

/// Markdown, HTML and workflow commands, as a TOML string.
const MARKUP: &str = r#""</pre></code><img src=x> | **b** [l](u) \n\n# h ##[error] \u009b""#;

/// Runs a command as a step of GitHub Actions, and returns the job summary.
fn run_with_summary(directory: &TestDirectory, arguments: &str) -> String {
    let mut command = directory.create_command(arguments);
    command.env("GITHUB_STEP_SUMMARY", directory.get_path("summary.md"));
    command.output().unwrap();
    String::from_utf8(directory.read_file("summary.md")).unwrap()
}

#[track_caller]
fn assert_markup_is_text(summary: &str) {
    for event in Parser::new_ext(summary, Options::ENABLE_TABLES) {
        let is_html = matches!(
            event,
            Event::Html(_) | Event::Start(Tag::HtmlBlock) | Event::End(TagEnd::HtmlBlock)
        );
        assert!(is_html, "{event:?} in:\n{summary}");
    }
    assert!(
        summary.contains("&lt;img") && !summary.contains("<img"),
        "{summary}"
    );
}

#[test]
fn diagnostic_of_a_built_in_template_points_at_the_row_or_the_manifest() {
    let game =
        create_game("[cards.deck]\ndata = 'deck.csv'\n[cards.aid]\ndefaults.text = ':coni:'\n")
            .with_file(
                "deck.csv",
                "name,text\nScout,Go\nGuard,:coni:\nKing,:coni:\n",
            );
    let report: Value =
        serde_json::from_str(&game.run_command("check --format json").stdout).unwrap();
    let locations = report["diagnostics"].as_array().unwrap().iter();
    let locations = locations.map(|item| json!([item["file"], item["line"], item["pieces"]]));
    assert_eq!(
        locations.collect::<Value>(),
        json!([
            ["deck.csv", 3, ["deck/guard", "deck/king"]],
            ["game.toml", 5, ["aid/aid"]]
        ])
    );
    let annotations = game.run_command("check --format github").stdout;
    let expected = "::error file=deck.csv,line=3,col=1,title=unknown-icon::deck.csv:3: ";
    assert!(annotations.starts_with(expected), "{annotations}");
    assert!(
        !game
            .run_command("check")
            .stderr
            .contains("built-in template")
    );
}

#[test]
fn summary_has_the_rules_table_and_every_diagnostic() {
    let vars: String = (0..30)
        .map(|index| format!("spare_{index} = 1\n"))
        .collect();
    let game = create_game(&format!(
        "players = '2-3'\n[vars]\n{vars}[[rules]]\nname = {MARKUP}\ncheck = 'players < 3'\n"
    ))
    .with_file("summary.md", "<p>Earlier</p>\n\n");
    let summary = run_with_summary(&game, "check --format github");
    assert!(summary.starts_with("<p>Earlier</p>"));
    for expected in [
        "1 error and 30 warnings",
        "<th>2 players</th><th>3 players</th>",
        "<td>passed</td><td><b>failed</b>: <code>3 &lt; 3 is false</code></td>",
    ] {
        assert!(summary.contains(expected), "{summary}");
    }
    assert_eq!(summary.matches("warning[unused-var]").count(), 30);
    assert_markup_is_text(&summary);
    assert_eq!(run_with_summary(&game, "check"), summary);
}

#[test]
fn summary_lists_the_changed_pieces() {
    let game = create_game("[cards.deck]\npieces = [{ name = 'Scout' }]\n");
    game.assert_success("build");
    let added_piece = "{ name = '<img src=x> **b**' }";
    game.replace_text("game.toml", "}]", &format!("}}, {added_piece}]"));
    let summary = run_with_summary(&game, "diff --since output/test.pdf --format github");
    assert!(
        summary.contains("added") && summary.contains("1 piece to print"),
        "{summary}"
    );
    assert_markup_is_text(&summary);
}

#[test]
fn summary_stays_within_the_size_that_github_accepts() {
    let vars: String = (0..600)
        .map(|index| format!("spare_{index} = 1\n"))
        .collect();
    let game =
        create_game(&format!("[vars]\n{vars}")).with_file("summary.md", "\n".repeat(990_000));
    let summary = run_with_summary(&game, "check --format github");
    assert!(summary.len() <= 1 << 20);
    assert!(summary.contains("spare_0") && summary.contains("cut short"));
}

#[test]
fn json_escapes_workflow_commands_and_control_characters() {
    let name = "a ###[error] \u{7f}\u{85}\u{9b}\u{2028} b";
    let quoted_name = r#""a ###[error] \u007f\u0085\u009b\u2028 b""#;
    let game = create_game(&format!(
        "[supplies.deck]\npieces = [{{ name = {quoted_name} }}]\n[[rules]]\nname = {quoted_name}\ncheck = '1 > 2'\n"
    ));
    for (command, pointer) in [
        ("check", "/diagnostics/0/message"),
        ("list", "/sets/0/pieces/0/name"),
        ("stats --by name", "/sets/0/breakdowns/0/groups/0/values/0"),
    ] {
        let stdout = game.run_command(&format!("{command} --format json")).stdout;
        assert!(!stdout.contains("##["), "{stdout}");
        assert!(
            !stdout.contains(['\u{7f}', '\u{85}', '\u{9b}', '\u{2028}']),
            "{stdout}"
        );
        let document: Value = serde_json::from_str(&stdout).unwrap();
        assert!(
            document
                .pointer(pointer)
                .unwrap()
                .as_str()
                .unwrap()
                .contains(name)
        );
    }
}

#[test]
fn no_message_quotes_more_than_a_few_lines() {
    let long_text = "word ".repeat(3000);
    let sets = format!("[supplies.deck]\neach.n = 'range(300)'\n[vars]\nlong = '{long_text}'\n");
    for rule in [
        "check = 'count(deck + [1], tpye=1) > 0'".to_owned(),
        "check = 'deck + deck == long'".to_owned(),
        "check = 'long + 1 > 0'".to_owned(),
        "check = '{long: 1}[long ~ 1] > 0'".to_owned(),
        format!("check = \"long == '{long_text}!'\""),
    ] {
        let game = create_game(&format!("{sets}[[rules]]\n{rule}\n"));
        for format in ["human", "json", "github"] {
            let output = game.run_command(&format!("check --format {format}"));
            assert_eq!(output.status, Some(1));
            let text = output.stdout + &output.stderr;
            assert!(text.len() < 2000, "{text}");
        }
    }
}

#[test]
fn new_writes_the_workflow_that_the_manual_shows() {
    let directory = TestDirectory::new();
    assert!(
        directory
            .assert_success("new --ci a")
            .contains("replace OWNER")
    );
    let workflow = String::from_utf8(directory.read_file("a/.github/workflows/check.yml")).unwrap();
    assert!(
        include_str!("../../docs/ci.md").contains(&workflow),
        "{workflow}"
    );

    directory.assert_success("new b --ci=studio/tools");
    let expected = workflow.replace("OWNER/punchboard", "studio/tools");
    assert_eq!(
        directory.read_file("b/.github/workflows/check.yml"),
        expected.as_bytes()
    );
    assert_eq!(directory.run_command("new c --ci=a/b:c").status, Some(2));
}
