//! Tests of grouped writes and the overwrite policy.

use std::fs;
use std::path::Path;

use super::{FileOrigin, FileState, OutputWriter, OverwritePolicy};

fn stage_files(directory: &Path, names: &[&str], content: &str) -> OutputWriter {
    let writer = OutputWriter::open(directory, Path::new(""), OverwritePolicy::Indexed).unwrap();
    for name in names {
        writer
            .stage_file(name, FileOrigin::default(), |file| {
                file.write_all(content.as_bytes())
            })
            .unwrap();
    }
    writer
}

fn read_files<const N: usize>(directory: &Path, names: [&str; N]) -> [String; N] {
    names.map(|name| fs::read_to_string(directory.join(name)).unwrap())
}

#[test]
fn failed_rename_restores_replaced_and_removed_files() {
    let temporary = tempfile::tempdir().unwrap();
    let directory = temporary.path();
    stage_files(directory, &["a", "stale"], "old")
        .commit(|_, _| false)
        .unwrap();
    let writer = stage_files(directory, &["a", "blocked/b"], "new");
    // `a` is in place by the time that this makes the second rename fail.
    fs::write(directory.join("blocked"), "").unwrap();
    assert!(
        writer
            .commit(|_, _| true)
            .unwrap_err()
            .message
            .contains("blocked")
    );
    assert_eq!(read_files(directory, ["a", "stale"]), ["old", "old"]);
    assert_eq!(fs::read_dir(directory).unwrap().count(), 4);

    // The index now lists both hashes of `a`, as it does after a kill during a commit.
    for content in ["old", "new"] {
        fs::write(directory.join("a"), content).unwrap();
        assert!(matches!(
            stage_files(directory, &[], "").get_state("a"),
            FileState::Unmodified(_)
        ));
    }
}

#[test]
fn keeps_file_that_is_edited_between_staging_and_commit() {
    let temporary = tempfile::tempdir().unwrap();
    let directory = temporary.path();
    stage_files(directory, &["a", "b"], "old")
        .commit(|_, _| false)
        .unwrap();
    let writer = stage_files(directory, &["a", "b"], "new");
    fs::write(directory.join("b"), "edited").unwrap();
    assert!(
        writer
            .commit(|_, _| false)
            .unwrap_err()
            .message
            .contains("was edited")
    );
    assert_eq!(read_files(directory, ["a", "b"]), ["old", "edited"]);
}

#[test]
fn writes_path_longer_than_260_characters() {
    let temporary = tempfile::tempdir().unwrap();
    let directory = temporary.path().join("d".repeat(150)).join("e".repeat(150));
    for content in ["old", "new"] {
        stage_files(&directory, &["a", "set/b"], content)
            .commit(|_, _| false)
            .unwrap();
        assert_eq!(read_files(&directory, ["a", "set/b"]), [content; 2]);
    }
}

#[test]
fn keeps_staging_directory_of_running_writer() {
    let temporary = tempfile::tempdir().unwrap();
    let writer = stage_files(temporary.path(), &["a"], "first");
    super::write_file_atomically(&temporary.path().join("b"), |file| {
        file.write_all(b"second")
    })
    .unwrap();
    writer.commit(|_, _| false).unwrap();
    assert_eq!(
        read_files(temporary.path(), ["a", "b"]),
        ["first", "second"]
    );
}
