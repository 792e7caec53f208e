//! Finds the manifests that a path on the command line names.

use std::path::{Path, PathBuf};

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::manifest::FILE_NAME;

/// Returns at least one manifest path, sorted. `path` is a manifest, a game's directory, or the parent
/// directory of several games.
pub(crate) fn find_games(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let mut manifest_paths = vec![path.join(FILE_NAME)];
    if !manifest_paths[0].exists() {
        let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
        manifest_paths = entries.map(|entry| entry.path().join(FILE_NAME)).collect();
    }
    manifest_paths.retain(|manifest_path| manifest_path.is_file());
    manifest_paths.sort();
    if manifest_paths.is_empty() {
        let message = format!("there is no {FILE_NAME} in `{}`", path.display());
        return Err(Diagnostic::new(Code::Usage, message)
            .add_hint("name a game's directory, or start one with `punchboard new my-game`"));
    }
    Ok(manifest_paths)
}
