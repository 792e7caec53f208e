//! Checks and builds every game in `docs/cookbook`.

use std::path::Path;

use crate::support::{TestDirectory, list_entry_stems};

/// Runs Punchboard on the cookbook game `name`, with its output in a temporary directory.
#[track_caller]
fn assert_command_succeeds(name: &str, arguments: &str) {
    let game_directory = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs/cookbook")
        .join(name);
    let directory = TestDirectory::new();
    let output = directory
        .create_command(arguments)
        .arg(game_directory)
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{name}: {stderr}");
}

#[test]
fn every_game_passes_a_strict_check_and_builds() {
    let mut names = list_entry_stems("docs/cookbook");
    names.retain(|name| name != "README");
    assert!(!names.is_empty());
    for name in names {
        assert_command_succeeds(&name, "check --strict");
        assert_command_succeeds(&name, "build -o output");
    }
}
