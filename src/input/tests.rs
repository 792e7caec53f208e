//! Tests of path resolution over any source.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Files, MemorySource};
use crate::diagnostics::Code;

/// Each file holds its own path.
fn create_source(paths: &[&str]) -> MemorySource {
    paths.iter().fold(MemorySource::default(), |source, path| {
        source.with_file(path, *path)
    })
}

fn read_text(files: &Files, typed_path: &str) -> Result<String, Code> {
    let bytes = files
        .read_bytes(&Files::join_typed_path(Path::new(""), typed_path))
        .map_err(|error| error.code)?;
    Ok(String::from_utf8(bytes).unwrap())
}

#[test]
fn resolves_backslashes_and_normalization_but_not_letter_case() {
    let files = Files::from_memory(create_source(&["art/e\u{301}.png"]));
    assert_eq!(read_text(&files, "art\\é.png").unwrap(), "art/e\u{301}.png");
    assert_eq!(read_text(&files, "Art/é.png"), Err(Code::PathCase));
    assert_eq!(read_text(&files, "art/other.png"), Err(Code::MissingFile));
}

#[test]
fn prefers_exact_name_and_rejects_ambiguous_one() {
    let names = ["a\u{323}\u{302}", "a\u{302}\u{323}"];
    let files = Files::from_memory(create_source(&names));
    assert_eq!(read_text(&files, names[1]).unwrap(), names[1]);
    assert!(
        files
            .read_bytes(Path::new("\u{1ead}"))
            .unwrap_err()
            .message
            .contains("ambiguous")
    );
}

#[test]
fn rejects_paths_outside_root_directory_or_in_git_directory() {
    let source = Arc::new(create_source(&[
        "secret",
        "root/shared",
        "root/.git/config",
        "root/game/.GIT/config",
    ]));
    let files = Files::from_source(source, Path::new("root/game"), Path::new("root"));
    assert!(read_text(&files, "../shared").is_ok());
    for path in [
        "../../secret",
        "../../../secret",
        "/secret",
        "../.git/config",
        ".GIT/config",
    ] {
        assert_eq!(read_text(&files, path), Err(Code::OutsideRoot), "{path}");
    }
}

#[test]
fn evaluates_root_condition_only_for_paths_outside_game_directory() {
    let source = Arc::new(create_source(&["shared", "game/own"]));
    let files = Files::from_source(source, Path::new("game"), Path::new("game"));
    assert!(
        read_text(
            &files.with_conditional_root(Path::new(""), || unreachable!()),
            "own"
        )
        .is_ok()
    );
    assert!(
        read_text(
            &files.with_conditional_root(Path::new(""), || true),
            "../shared"
        )
        .is_ok()
    );
    let denied = files.with_conditional_root(Path::new(""), || false);
    assert_eq!(read_text(&denied, "../shared"), Err(Code::OutsideRoot));
}

#[test]
fn lists_directory_in_other_case_unless_exact_name_exists() {
    let list_icons =
        |paths: &[&str]| Files::from_memory(create_source(paths)).list_files(Path::new("icons"));
    assert_eq!(
        list_icons(&["Icons/a/b", "Icons/.hidden", "Icons/c"]),
        ["Icons/a/b", "Icons/c"].map(PathBuf::from)
    );
    assert_eq!(
        list_icons(&["Icons/a", "icons/b"]),
        [PathBuf::from("icons/b")]
    );
}

#[test]
fn overlay_replaces_and_adds_files() {
    let edits = MemorySource::default()
        .with_file("art/a", "edited")
        .with_file("art/new/c", "added");
    let files = Files::from_memory(create_source(&["art/a", "art/b"])).with_overlay(edits);
    let paths = files.list_files(Path::new("art"));
    let contents: Vec<_> = paths
        .iter()
        .map(|path| files.read_bytes(path).unwrap())
        .collect();
    assert_eq!(contents, ["edited", "art/b", "added"].map(str::as_bytes));
}
