//! `diff --since` and `build --since`.

mod boards;
mod fingerprints;
mod pairing;
mod privacy;
mod record;
mod repositories;
mod revisions;

use serde_json::{Value, json};

use crate::support::{
    BLUE, GREEN, RED, TestDirectory, create_card_game, create_game, create_png, create_svg,
    render_pdf,
};

const MANIFEST: &str = r#"players = "2-4"
[vars]
reach = 10
[cards.deck]
size = ["60mm", "80mm"]
front = "front.svg"
back = "back.svg"
data = "cards.csv"
"#;

/// Each front is a rectangle filled with `paint`, with a width of 5 × `cost`. No face shows `name` or `secret`.
fn create_csv_deck(rows: &str) -> TestDirectory {
    create_game(MANIFEST)
        .with_file(
            "front.svg",
            create_svg(
                r#"<rect x="10" y="10" width="{{ cost * 5 }}" height="{{ reach }}" fill="{{ paint }}"/>"#,
            ),
        )
        .with_file("back.svg", create_svg(r#"<rect x="20" y="20" width="20" height="20" fill="lime"/>"#))
        .with_file("cards.csv", format!("name,paint,cost,count,secret\n{rows}"))
}

const DEFAULT_ROWS: &str = "Ant,red,1,2,x\nBee,red,2,1,x\nCat,blue,3,1,x\n";

/// Builds the game, and keeps its PDF as `old.pdf`.
fn build_baseline(directory: TestDirectory, flags: &str) -> TestDirectory {
    directory.assert_success(&format!("build {flags}"));
    let pdf = directory.read_file("output/test.pdf");
    directory.with_file("old.pdf", pdf)
}

fn run_diff(directory: &TestDirectory, arguments: &str) -> Value {
    serde_json::from_str(&directory.assert_success(&format!("diff --format json {arguments}")))
        .unwrap()
}

/// Each change as `changed deck/ant +2 -2`, with the copies to print and to take out.
fn list_changes(directory: &TestDirectory, arguments: &str) -> Vec<String> {
    let format_change = |change: &Value| {
        let [kind, piece] = ["change", "piece"].map(|key| change[key].as_str().unwrap());
        format!(
            "{kind} {piece} +{} -{}",
            change["print"], change["take_out"]
        )
    };
    run_diff(directory, arguments)["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(format_change)
        .collect()
}

/// Counts the regions of `color` on each page of `pdf`.
fn count_color_regions(directory: &TestDirectory, pdf: &str, color: [u8; 3]) -> Vec<usize> {
    render_pdf(directory.read_file(pdf), 30.0)
        .iter()
        .map(|page| page.find_color_regions(color).len())
        .collect()
}

const NO_CHANGES: [&str; 0] = [];

#[test]
fn update_prints_missing_copies_and_is_valid_baseline() {
    let directory = build_baseline(
        create_csv_deck(&format!("{DEFAULT_ROWS}Dog,blue,4,1,x\n")),
        "",
    );
    directory.write_file(
        "cards.csv",
        "name,paint,cost,count\nAnt,red,1,5\nBee,blue,2,1\nCat,blue,3,1\nEel,blue,5,1\n",
    );
    assert_eq!(
        list_changes(&directory, "--since old.pdf"),
        [
            "copies deck/ant +3 -0",
            "changed deck/bee +1 -1",
            "added deck/eel +1 -0",
            "removed deck/dog +0 -1"
        ]
    );
    let stdout = directory.assert_success("diff --since old.pdf");
    assert!(
        stdout.contains("Ant  [deck/ant]: 2 → 5 copies")
            && stdout.contains("5 pieces to print, and 2 to"),
        "{stdout}"
    );

    let stdout = directory.assert_success("build --since old.pdf");
    assert!(
        stdout.contains("1 × Bee  [deck/bee]: the old version") && stdout.contains("1 × Dog"),
        "{stdout}"
    );
    let actual = [RED, BLUE, GREEN]
        .map(|color| count_color_regions(&directory, "output/test-update.pdf", color));
    assert_eq!(actual, [[3, 0], [2, 0], [0, 5]]);
    assert_eq!(
        list_changes(&directory, "--since output/test-update.pdf"),
        NO_CHANGES
    );
}

#[test]
fn ignores_row_order_unprinted_columns_paper_and_directory() {
    let old = build_baseline(
        create_csv_deck(DEFAULT_ROWS),
        "--paper letter --layout fold --draft",
    )
    .read_file("old.pdf");
    let reordered =
        create_csv_deck("Cat,blue,3,1,y\nBee,red,2,1,y\nAnt,red,1,2,y\n").with_file("old.pdf", old);
    assert!(
        reordered
            .assert_success("build --since old.pdf")
            .starts_with("Nothing has changed")
    );
    assert!(!reordered.get_path("output").exists());
}

#[test]
fn detects_changed_var_template_back_and_size() {
    let directory = build_baseline(create_csv_deck("Ant,red,1,2,x\n"), "");
    assert_eq!(
        list_changes(&directory, "--since old.pdf --var reach=12"),
        ["changed deck/ant +2 -2"]
    );
    let edits = [
        ("front.svg", "x=\"10\"", "x=\"11\"", json!(["front"])),
        ("back.svg", "lime", "teal", json!(["back"])),
        ("game.toml", "back = ", "# back = ", json!(["back"])),
        (
            "game.toml",
            r#"["60mm", "80mm"]"#,
            r#"["45mm", "60mm"]"#,
            json!(["front", "back"]),
        ),
    ];
    for (file, old, new, faces) in edits {
        directory.replace_text(file, old, new);
        assert_eq!(
            run_diff(&directory, "--since old.pdf")["changes"][0]["faces"],
            faces,
            "{new}"
        );
        directory.replace_text(file, new, old);
    }
}

#[test]
fn compares_images_and_fonts_by_content_not_path() {
    let create_solid_png =
        |[red, green, blue]: [u8; 3]| create_png(99, 99, |_, _| [red, green, blue, 255]);
    let body = r##"<filter id="soft"><feGaussianBlur stdDeviation="0.2"/></filter>
        <image x="9" y="9" width="5" height="5" href="plain.png"/>
        <image x="9" y="19" width="5" height="5" href="soft.png" filter="url(#soft)"/>
        <text x="9" y="40" font-size="4" font-weight="normal">Ant</text>"##;
    let create_image_game = || {
        create_card_game("", body)
            .with_file("plain.png", create_solid_png(RED))
            .with_file("soft.png", create_solid_png(RED))
    };
    let old = build_baseline(create_image_game(), "").read_file("old.pdf");
    assert_eq!(
        list_changes(
            &create_image_game().with_file("old.pdf", &old),
            "--since old.pdf"
        ),
        NO_CHANGES
    );
    let bold = create_svg(&body.replace("normal", "bold")).into_bytes();
    for (file, content) in [
        ("plain.png", create_solid_png(BLUE)),
        ("soft.png", create_solid_png(BLUE)),
        ("front.svg", bold),
    ] {
        let directory = create_image_game()
            .with_file("old.pdf", &old)
            .with_file(file, content);
        assert_eq!(
            list_changes(&directory, "--since old.pdf"),
            ["changed deck/a +1 -1"],
            "{file}"
        );
    }
}

#[test]
fn does_not_reprint_identical_piece_with_new_id() {
    let directory = build_baseline(
        create_csv_deck(",red,1,1,x\n,red,2,1,x\nCat,blue,3,1,x\n"),
        "",
    );
    directory.replace_text("cards.csv", ",x", ",y");
    assert_eq!(list_changes(&directory, "--since old.pdf"), NO_CHANGES);
    directory.replace_text("cards.csv", "Cat", "Lynx");
    assert_eq!(
        list_changes(&directory, "--since old.pdf"),
        ["renamed deck/lynx +0 -0"]
    );
    assert!(
        directory
            .assert_success("build --since old.pdf")
            .starts_with("Nothing to print")
    );
}

#[test]
fn matches_unnamed_piece_and_labels_it_by_text() {
    let directory =
        create_game("[cards.deck]\npieces = [{ text = \"Draw two\" }, { text = \"Lose a turn\" }]");
    let directory = build_baseline(directory, "");
    directory.replace_text("game.toml", "two", "three");
    let actual = list_changes(&directory, "--since old.pdf");
    assert!(
        matches!(&actual[..], [change] if change.starts_with("changed")),
        "{actual:?}"
    );
    let stdout = directory.assert_success("build --since old.pdf");
    assert!(stdout.contains("Draw two"), "{stdout}");
}

#[test]
fn compares_numbered_copies_individually() {
    let directory = create_csv_deck("Ant,red,1,1,x\n");
    directory.replace_text("front.svg", "cost * 5", "piece.copy * 5");
    let directory = build_baseline(directory, "");
    directory.replace_text("cards.csv", "1,1,x", "1,3,x");
    assert_eq!(
        list_changes(&directory, "--since old.pdf"),
        ["added deck/ant#2 +1 -0", "added deck/ant#3 +1 -0"]
    );
}

#[test]
fn partial_build_records_selection_and_partial_update_keeps_other_entries() {
    let directory = build_baseline(create_csv_deck(DEFAULT_ROWS), "--only deck/ant");
    assert_eq!(
        list_changes(&directory, "--since old.pdf"),
        ["added deck/bee +1 -0", "added deck/cat +1 -0"]
    );

    let directory = build_baseline(directory, "");
    directory.replace_text("cards.csv", "red", "navy");
    assert!(
        !directory
            .assert_success("build --since old.pdf --only deck/ant")
            .contains("Bee")
    );
    assert_eq!(
        list_changes(&directory, "--since output/test-update.pdf"),
        ["changed deck/bee +1 -1"]
    );
}

#[test]
fn keeps_update_when_comparing_other_pieces() {
    let directory = build_baseline(create_csv_deck(DEFAULT_ROWS), "");
    directory.replace_text("cards.csv", "Ant,red,1", "Ant,red,4");
    directory.assert_success("build --since old.pdf");
    assert!(
        directory
            .assert_success("build --since old.pdf --only deck/bee")
            .contains("Nothing has changed in deck/bee")
    );
    assert!(directory.get_path("output/test-update.pdf").exists());
}

#[test]
fn reports_different_player_count_and_ink_mode() {
    let directory = build_baseline(create_csv_deck("Ant,red,3,players,x\n"), "--players 2");
    assert_eq!(
        list_changes(&directory, "--since old.pdf"),
        ["copies deck/ant +2 -0"]
    );
    assert!(
        directory
            .assert_success("build --since old.pdf")
            .contains("old.pdf is for 2 players")
    );

    let directory = build_baseline(directory, "--low-ink");
    assert_eq!(
        list_changes(&directory, "--since old.pdf --low-ink"),
        NO_CHANGES
    );
    assert_eq!(
        list_changes(&directory, "--since old.pdf"),
        ["changed deck/ant +4 -4"]
    );
    assert!(
        directory
            .assert_success("build --since old.pdf")
            .contains("built with --low-ink")
    );
}

#[test]
fn reprints_draft_placeholder_once_image_exists() {
    let directory = create_csv_deck("Ant,red,1,1,x\n").with_file(
        "back.svg",
        create_svg(r#"<image width="30" height="30" href="art.svg"/>"#),
    );
    let directory = build_baseline(directory, "--draft")
        .with_file("art.svg", create_svg(r#"<circle r="30"/>"#));
    assert_eq!(
        list_changes(&directory, "--since old.pdf"),
        ["changed deck/ant +1 -1"]
    );
}

#[test]
fn never_overwrites_or_removes_baseline() {
    let directory = build_baseline(create_csv_deck(DEFAULT_ROWS), "");
    let mut baselines = vec![("output/test.pdf", directory.read_file("output/test.pdf"))];
    let steps = [
        ("1,2", "4,2", "output/test-update.pdf"),
        ("4,2", "5,2", "output/test-update-2.pdf"),
        ("5,2", "6,2", "output/test-update-3.pdf"),
    ];
    for (old, new, written) in steps {
        directory.replace_text("cards.csv", old, new);
        directory.assert_success(&format!(
            "build --since ./output/../{}",
            baselines.last().unwrap().0
        ));
        baselines.push((written, directory.read_file(written)));
        assert!(
            directory
                .assert_success(&format!("build --since {written}"))
                .starts_with("Nothing has changed")
        );
    }
    assert!(
        baselines
            .iter()
            .all(|(name, bytes)| directory.read_file(name) == *bytes)
    );
}

#[test]
fn removes_stale_update_only_if_indexed() {
    let directory = build_baseline(create_csv_deck(DEFAULT_ROWS), "");
    directory.assert_success("build --since old.pdf --var reach=12");
    directory.assert_success("build --since old.pdf --var reach=12 --split");
    let names = ["", "-fronts", "-backs"].map(|suffix| format!("output/test-update{suffix}.pdf"));
    for name in &names {
        assert_eq!(
            list_changes(&directory, &format!("--since {name} --var reach=12")),
            NO_CHANGES
        );
    }
    assert!(
        directory
            .assert_success("build --since old.pdf")
            .contains("Removed")
    );
    assert!(names.iter().all(|name| !directory.get_path(name).exists()));

    for unlisted_content in [b"my own notes".to_vec(), directory.read_file("old.pdf")] {
        directory.write_file(&names[0], &unlisted_content);
        directory.assert_success("build --since old.pdf");
        assert!(
            directory
                .assert_success("build --since old.pdf --var reach=12")
                .contains("test-update-2.pdf")
        );
        assert_eq!(directory.read_file(&names[0]), unlisted_content);
    }
}

#[test]
fn keeps_update_that_matches_game() {
    let directory = build_baseline(create_csv_deck(DEFAULT_ROWS), "");
    directory.replace_text("cards.csv", "Ant,red,1", "Ant,red,4");
    directory.assert_success("build --since output/test.pdf");
    let update = directory.read_file("output/test-update.pdf");
    directory.assert_success("build");
    assert!(
        directory
            .assert_success("build --since output/test.pdf")
            .starts_with("Nothing has changed")
    );
    assert!(directory.read_file("output/test-update.pdf") == update);
}

#[test]
fn only_prefers_exact_name_and_rejects_ambiguous_one() {
    let directory = create_csv_deck("+1,red,1,1,x\n-1,blue,1,1,x\n");
    directory.assert_success("build --only deck/+1");
    assert_eq!(
        [RED, BLUE].map(|color| count_color_regions(&directory, "output/test.pdf", color)[0]),
        [1, 0]
    );
    let output = directory.run_command("build --only deck/*1");
    assert!(
        output.status == Some(2) && output.stderr.contains("ambiguous"),
        "{}",
        output.stderr
    );
}

#[test]
fn rejects_other_game_but_accepts_new_title() {
    let directory = build_baseline(create_csv_deck(DEFAULT_ROWS), "");
    directory.replace_text("game.toml", "Test", "Bugs");
    assert!(
        directory
            .assert_success("diff --since old.pdf")
            .contains("the game is called Test")
    );
    directory.replace_text("cards.csv", "red", "navy");
    directory.assert_failure("build --since old.pdf", &["another game", "`Test`"]);
}

#[test]
fn html_page_cannot_overwrite_manifest() {
    let directory = build_baseline(create_csv_deck(DEFAULT_ROWS), "");
    assert_eq!(
        directory
            .run_command("diff --since old.pdf --html game.toml")
            .status,
        Some(2)
    );
    directory.assert_success("diff --since old.pdf --var reach=12 --html");
    let page = String::from_utf8(directory.read_file("output/test-changes.html")).unwrap();
    assert_eq!(page.matches("<img").count(), 3);
}
