//! Git LFS: a commit holds a pointer, and the content is in the repository's local store.

use std::path::{Path, PathBuf};

use super::command::run_git;

/// The specification's bound on the size of a pointer.
const MAX_POINTER_BYTES: usize = 1024;

/// Returns the SHA-256 id in `blob`, if it is an LFS pointer.
pub(super) fn parse_pointer(blob: &[u8]) -> Option<&str> {
    if blob.len() >= MAX_POINTER_BYTES {
        return None;
    }
    let mut lines = str::from_utf8(blob).ok()?.lines();
    lines
        .next()
        .filter(|line| *line == "version https://git-lfs.github.com/spec/v1")?;
    let object_id = lines.find_map(|line| line.strip_prefix("oid sha256:"))?;
    (object_id.len() == 64 && object_id.bytes().all(|digit| digit.is_ascii_hexdigit()))
        .then_some(object_id)
}

/// Finds the directory of LFS objects, which linked work trees share and `lfs.storage` may move.
pub(super) fn find_object_directory(work_tree: &Path) -> PathBuf {
    let git_directory =
        run_git(work_tree, &["rev-parse", "--git-common-dir"]).unwrap_or(".git".into());
    let storage = run_git(work_tree, &["config", "--get", "lfs.storage"]).unwrap_or("lfs".into());
    work_tree.join(git_directory).join(storage).join("objects")
}

pub(super) fn get_object_path(object_directory: &Path, object_id: &str) -> PathBuf {
    object_directory
        .join(&object_id[..2])
        .join(&object_id[2..4])
        .join(object_id)
}
