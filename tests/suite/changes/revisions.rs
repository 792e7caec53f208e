//! A git revision as the baseline.

use serde_json::json;

use super::{
    DEFAULT_ROWS, NO_CHANGES, count_color_regions, create_csv_deck, list_changes, run_diff,
};
use crate::support::{BLUE, RED, TestDirectory, create_svg};

pub(super) fn run_git(directory: &TestDirectory, arguments: &str) {
    let mut command = std::process::Command::new("git");
    command.current_dir(directory.get_path("")).args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
    ]);
    command
        .env("GIT_CONFIG_GLOBAL", directory.get_path(".no-config"))
        .env("GIT_CONFIG_NOSYSTEM", "1");
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(inherited);
    }
    let output = command.args(arguments.split_whitespace()).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

pub(super) fn commit_all(directory: TestDirectory) -> TestDirectory {
    ["init -q", "add -A", "commit -qm Save"]
        .iter()
        .for_each(|step| run_git(&directory, step));
    directory
}

#[test]
fn reports_changed_fields_since_revision() {
    let directory = commit_all(create_csv_deck(DEFAULT_ROWS));
    assert_eq!(list_changes(&directory, "--since HEAD"), NO_CHANGES);
    directory.replace_text("cards.csv", "Cat,blue,3", "Cat,blue,4");
    let fields = &run_diff(&directory, "--since HEAD")["changes"][0]["fields"];
    assert_eq!(
        *fields,
        json!([{ "field": "cost", "before": "3", "after": "4" }])
    );
    assert!(
        directory
            .assert_success("diff --since HEAD")
            .contains("cost: 3 → 4")
    );
    directory.assert_success("build --since HEAD");
    assert_eq!(
        count_color_regions(&directory, "output/test-update.pdf", BLUE),
        [1, 0]
    );
    assert_eq!(
        list_changes(&directory, "--since output/test-update.pdf"),
        NO_CHANGES
    );
}

/// A game in `games/mÿ game`, whose back shows an image from `shared`.
pub(super) fn create_nested_game() -> TestDirectory {
    let manifest = "[game]\nname = \"Test\"\n[cards.deck]\nsize = [\"60mm\", \"80mm\"]\nback = \"../../shared/back.svg\"\n";
    TestDirectory::new()
        .with_file(
            "games/mÿ game/game.toml",
            format!("{manifest}pieces = [{{ name = \"Ant\", text = \":dot:\" }}]"),
        )
        .with_file(
            "games/mÿ game/icons/dot.svg",
            create_svg(r#"<circle cx="30" cy="30" r="30"/>"#),
        )
        .with_file(
            "shared/back.svg",
            create_svg(r#"<image width="30" height="30" href="art/old.svg"/>"#),
        )
        .with_file("shared/art/old.svg", create_svg(r#"<circle r="30"/>"#))
}

#[test]
fn reads_files_outside_game_directory_from_revision() {
    let directory = commit_all(create_nested_game());
    run_git(&directory, "mv shared common");
    run_git(&directory, "mv common/art/old.svg common/art/new.svg");
    directory.replace_text("games/mÿ game/game.toml", "shared", "common");
    directory.replace_text("common/back.svg", "old.svg", "new.svg");
    assert_eq!(
        run_diff(&directory, "games --since HEAD")["notes"],
        json!([])
    );
    assert_eq!(list_changes(&directory, "games --since HEAD"), NO_CHANGES);
    directory.replace_text("common/art/new.svg", "30", "20");
    assert_eq!(
        run_diff(&directory, "games --since HEAD")["changes"][0]["faces"],
        json!(["back"])
    );
}

#[test]
fn treats_image_missing_from_revision_as_changed() {
    let ignored = commit_all(create_nested_game().with_file(".gitignore", "old.svg\n"));
    let in_submodule = commit_all(create_nested_game());
    run_git(&in_submodule, "rm -rq --cached shared/art");
    run_git(
        &in_submodule,
        &format!(
            "update-index --add --cacheinfo 160000,{},shared/art",
            "1".repeat(40)
        ),
    );
    run_git(&in_submodule, "commit -qm Move");
    for directory in [ignored, in_submodule] {
        let stdout = directory.assert_success("diff games --since HEAD");
        assert!(
            stdout.contains("[deck/ant]: back") && stdout.contains("errors in HEAD"),
            "{stdout}"
        );
    }
}

#[cfg(unix)]
#[test]
fn resolves_symbolic_links_within_revision() {
    let directory = create_nested_game();
    std::fs::rename(
        directory.get_path("games/mÿ game/icons"),
        directory.get_path("icons"),
    )
    .unwrap();
    for (target, link) in [
        ("../../icons", "games/mÿ game/icons"),
        ("nowhere", "icons/broken.txt"),
        ("..", "icons/up"),
    ] {
        std::os::unix::fs::symlink(target, directory.get_path(link)).unwrap();
    }
    let directory = commit_all(directory);
    assert_eq!(list_changes(&directory, "games --since HEAD"), NO_CHANGES);
    directory.replace_text("icons/dot.svg", "r=\"30", "r=\"20");
    assert_eq!(
        list_changes(&directory, "games --since HEAD"),
        ["changed deck/ant +1 -1"]
    );
}

#[test]
fn leaves_repository_unchanged_and_runs_no_filter() {
    let directory =
        commit_all(create_csv_deck(DEFAULT_ROWS).with_file(".gitattributes", "* filter=spy\n"));
    directory.replace_text("cards.csv", "blue", "navy");
    run_git(&directory, "add cards.csv");
    directory.replace_text("cards.csv", "navy", "teal");
    let config = String::from_utf8(directory.read_file(".git/config")).unwrap();
    directory.write_file(
        ".git/config",
        config + "[filter \"spy\"]\nsmudge = echo >spied\nclean = echo >spied\n",
    );
    let read_all_files = || {
        let files = walkdir::WalkDir::new(directory.get_path(""))
            .sort_by_file_name()
            .into_iter()
            .flatten();
        files
            .map(|file| (std::fs::read(file.path()).ok(), file.into_path()))
            .collect::<Vec<_>>()
    };
    let before = read_all_files();
    assert_eq!(
        list_changes(&directory, "--since HEAD"),
        ["changed deck/cat +1 -1"]
    );
    assert!(read_all_files() == before);
}

#[test]
fn accepts_revision_with_failed_rules_but_rejects_unrenderable_one() {
    let directory = create_csv_deck(DEFAULT_ROWS);
    directory.replace_text("game.toml", "data =", "total = 5\ndata =");
    let directory = commit_all(directory);
    directory.replace_text("cards.csv", "3,1,x", "3,2,x");
    assert_eq!(
        list_changes(&directory, "--since HEAD"),
        ["copies deck/cat +1 -0"]
    );

    directory.replace_text("front.svg", "paint", "piant");
    run_git(&directory, "commit -qam Slip");
    directory.replace_text("front.svg", "piant", "paint");
    directory.assert_failure(
        "diff --since HEAD",
        &["cannot be drawn as it is in `HEAD`", "piant"],
    );
}

#[test]
fn applies_players_and_ink_but_not_vars_to_revision() {
    let directory = commit_all(create_csv_deck("Ant,red,3,players,x\n"));
    assert_eq!(
        list_changes(&directory, "--since HEAD --players 2 --low-ink --draft"),
        NO_CHANGES
    );
    assert_eq!(
        list_changes(&directory, "--since HEAD --var reach=12"),
        ["changed deck/ant +4 -4"]
    );
    directory.replace_text("game.toml", "2-4", "2-6");
    assert_eq!(
        list_changes(&directory, "--since HEAD --players 5"),
        ["copies deck/ant +1 -0"]
    );
}

#[test]
fn reports_all_pieces_as_added_if_revision_has_no_game() {
    let directory = commit_all(create_csv_deck(DEFAULT_ROWS))
        .with_file("next/game.toml", "[game]\nname = \"Next\"\n[disks.coin]\n");
    assert_eq!(
        list_changes(&directory, "next --since HEAD"),
        ["added coin/coin +1 -0"]
    );
}

#[test]
fn rejects_invalid_revision() {
    let directory = commit_all(create_csv_deck(DEFAULT_ROWS));
    for name in ["v9", "^HEAD", "HEAD:cards.csv", "HEAD..HEAD"] {
        directory.assert_failure(
            &format!("diff --since {name}"),
            &["neither a file nor a git revision"],
        );
    }
    let output = directory.run_command("diff --since=--all");
    assert!(
        output.status == Some(2) && output.stderr.contains("does not start with `-`"),
        "{}",
        output.stderr
    );
}

#[test]
fn html_page_embeds_images_and_escapes_text() {
    let directory = commit_all(create_csv_deck(
        "<i>Ant</i>,red,1,1,<script>\nBee,red,2,1,x\n",
    ));
    directory.write_file(
        "cards.csv",
        "name,paint,cost,secret,notes\n<i>Ant</i>,blue,1,</td>,the butler\n",
    );
    directory.replace_text("game.toml", "Test", "</title><i>");
    directory.assert_success("diff --since HEAD --html page.html");
    let page = String::from_utf8(directory.read_file("page.html")).unwrap();
    assert!(
        ["&lt;i&gt;Ant", "&lt;script&gt;", "&lt;/td&gt;"]
            .iter()
            .all(|text| page.contains(text))
    );
    assert!(
        ["<i>", "<script", "butler", "://"]
            .iter()
            .all(|text| !page.contains(text))
    );
    let get_sample_color = |source: &str| {
        let data = data_url::DataUrl::process(source.split('"').next().unwrap()).unwrap();
        let image = image::load_from_memory(&data.decode_to_vec().unwrap().0)
            .unwrap()
            .into_rgb8();
        image.get_pixel(image.width() / 5, image.height() / 5).0
    };
    let colors: Vec<_> = page.split("src=\"").skip(1).map(get_sample_color).collect();
    assert_eq!(colors, [RED, BLUE, RED]);
}
