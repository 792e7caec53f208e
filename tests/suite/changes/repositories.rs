//! Incomplete repositories, file names that differ from those on disk, and games that git does not track.

use std::fs;

use super::revisions::{commit_all, create_nested_game, run_git};
use super::{DEFAULT_ROWS, NO_CHANGES, create_csv_deck, list_changes};
use crate::support::{TestDirectory, create_card_game, create_png};

fn create_image_game(href: &str) -> TestDirectory {
    create_card_game(
        "",
        &format!(r#"<image width="5" height="5" href="{href}"/>"#),
    )
}

fn create_image() -> Vec<u8> {
    create_png(99, 99, |_, _| [255, 0, 0, 255])
}

#[test]
fn resolves_decomposed_name_in_revision() {
    let directory =
        commit_all(create_image_game("é.png").with_file("e\u{301}.png", create_image()));
    assert_eq!(list_changes(&directory, "--since HEAD"), NO_CHANGES);
}

#[test]
fn resolves_name_that_revision_has_in_other_case() {
    let directory = commit_all(create_image_game("art.png").with_file("Art.png", create_image()));
    fs::rename(directory.get_path("Art.png"), directory.get_path("art.png")).unwrap();
    assert_eq!(list_changes(&directory, "--since HEAD"), NO_CHANGES);
}

/// Commits pointers for `names`, and leaves their content in the work tree and in the LFS store.
fn commit_with_lfs(directory: TestDirectory, names: &[&str]) -> TestDirectory {
    let contents: Vec<_> = names.iter().map(|name| directory.read_file(name)).collect();
    let format_id = |index: usize| format!("abcd{index:060}");
    for (index, (name, content)) in names.iter().zip(&contents).enumerate() {
        let fields = format!("oid sha256:{}\nsize {}", format_id(index), content.len());
        directory.write_file(
            name,
            format!("version https://git-lfs.github.com/spec/v1\n{fields}\n"),
        );
    }
    let directory = commit_all(directory);
    for (index, (name, content)) in names.iter().zip(&contents).enumerate() {
        directory.write_file(name, content);
        directory.write_file(
            &format!(".git/lfs/objects/ab/cd/{}", format_id(index)),
            content,
        );
    }
    directory
}

#[test]
fn reads_lfs_objects_and_names_command_for_missing_one() {
    let font = fs::read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/fonts/SourceSans3-Bold.ttf"
    ))
    .unwrap();
    let directory = create_csv_deck(DEFAULT_ROWS)
        .with_file("art.png", create_image())
        .with_file("fonts/own.ttf", font);
    let body = r#"<image width="5" height="5" href="art.png"/><text x="9" y="30" font-family="Source Sans 3">A</text><rect"#;
    directory.replace_text("back.svg", "<rect", body);
    let directory = commit_with_lfs(directory, &["art.png", "fonts/own.ttf", "cards.csv"]);
    assert_eq!(list_changes(&directory, "--since HEAD"), NO_CHANGES);
    // The data file goes last, since without it nothing else is read.
    for (index, name) in [(1, "own.ttf"), (2, "cards.csv")] {
        fs::remove_file(directory.get_path(&format!(".git/lfs/objects/ab/cd/abcd{index:060}")))
            .unwrap();
        directory.assert_failure("diff --since HEAD", &[name, "git lfs fetch"]);
    }
}

#[test]
fn reads_linked_copy_and_images_of_lfs_workbook_from_revision() {
    let directory = TestDirectory::new().with_file(
        "a.xlsx",
        include_bytes!("../../fixtures/lists/xlsx-pictures/in-cells.xlsx"),
    );
    directory.assert_success("new . --from a.xlsx");
    let linked_set =
        "\n[cards.linked]\ndata = 'https://docs.google.com/spreadsheets/d/Ab_1/edit#gid=7'\n";
    directory.write_file(
        "game.toml",
        [&directory.read_file("game.toml"), linked_set.as_bytes()].concat(),
    );
    let directory = commit_with_lfs(
        directory.with_file("linked/Ab_1-7.csv", "name,text\nOwl,Hoot\n"),
        &["a.xlsx"],
    );
    directory.replace_text("linked/Ab_1-7.csv", "Hoot", "Toot");
    assert_eq!(
        list_changes(&directory, "--offline --since HEAD"),
        ["changed linked/owl +1 -1"]
    );
}

/// A repository of two commits, whose image differs, with a clone of it in `clone`.
fn clone_repository(flags: &str) -> TestDirectory {
    let directory = commit_all(
        create_image_game("art.png")
            .with_file("art.png", create_png(99, 99, |_, _| [0, 0, 0, 255])),
    );
    directory.write_file("art.png", create_image());
    run_git(&directory, "commit -qam Repaint");
    run_git(&directory, "config uploadpack.allowFilter true");
    run_git(&directory, &format!("clone -q --no-local {flags} . clone"));
    directory
}

#[test]
fn partial_clone_is_not_fetched_and_named_command_completes_it() {
    let directory = clone_repository("--filter=blob:none");
    let expected = directory.read_tree("clone/.git");
    assert_eq!(list_changes(&directory, "clone --since HEAD"), NO_CHANGES);
    directory.assert_failure(
        "diff clone --since HEAD~1",
        &["art.png", "git fetch --refetch --no-filter"],
    );
    assert!(directory.read_tree("clone/.git") == expected);
    run_git(&directory, "-C clone fetch --refetch --no-filter");
    assert_eq!(
        list_changes(&directory, "clone --since HEAD~1"),
        ["changed deck/a +1 -1"]
    );
}

#[test]
fn shallow_clone_error_names_command() {
    clone_repository("--depth 1").assert_failure(
        "diff clone --since HEAD~1",
        &["shallow", "git fetch --unshallow"],
    );
}

#[test]
fn repository_of_other_owner_error_names_command() {
    let directory = commit_all(create_csv_deck(DEFAULT_ROWS));
    let mut command = directory.create_command("diff --since HEAD");
    command
        .env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        .env("GIT_CONFIG_NOSYSTEM", "1");
    let output = command
        .env("GIT_CONFIG_GLOBAL", directory.get_path(".no-config"))
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        stderr.contains("git config --global --add safe.directory"),
        "{stderr}"
    );
}

#[test]
fn root_directory_is_work_tree_only_if_git_would_track_game() {
    let directory = create_nested_game();
    directory.assert_failure("check games", &["outside"]);
    run_git(&directory, "init -q");
    directory.assert_success("check games");
    directory.write_file(".gitignore", "*\n");
    directory.assert_failure("check games", &["outside"]);
    directory.assert_success("check games --root .");
    run_git(&directory, "add -f games");
    directory.assert_success("check games");
}

#[test]
fn never_reads_git_directory() {
    let directory = commit_all(create_csv_deck(DEFAULT_ROWS));
    directory.replace_text("game.toml", "front.svg", ".git/config");
    for command in ["check", "check --root ."] {
        assert!(
            !directory
                .assert_failure(command, &["never read"])
                .contains("repositoryformatversion")
        );
    }
}
