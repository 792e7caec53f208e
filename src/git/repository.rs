//! Finds the work tree and the commits of the repository that contains a game.

use std::path::{Path, PathBuf};

use super::command::{create_command, run_git};
use crate::diagnostics::{Code, Diagnostic, Result};

/// The nearest work tree that contains `directory`, which is an absolute path. Starts no process.
pub(crate) fn find_work_tree(directory: &Path) -> Option<&Path> {
    directory
        .ancestors()
        .find(|ancestor| ancestor.join(".git").exists())
}

/// Whether git tracks `file_name` in `directory`, or `git add` would. False if git cannot tell.
pub(crate) fn would_track(directory: &Path, file_name: &Path) -> bool {
    let mut command = create_command(directory);
    command
        .args(["check-ignore", "--quiet", "--"])
        .arg(Path::new(".").join(file_name));
    // The status is 0 for a file that is ignored and untracked, 1 for any other, and 128 for a failure.
    command
        .output()
        .is_ok_and(|output| output.status.code() == Some(1))
}

pub(super) struct Commit {
    pub work_tree: PathBuf,
    pub id: String,
}

/// Finds the commit that `revision` names in the repository that contains `directory`.
pub(super) fn find_commit(revision: &str, directory: &Path) -> Result<Commit> {
    if revision.starts_with('-') {
        return Err(Diagnostic::new(
            Code::Usage,
            format!("`{revision}` cannot be a git revision"),
        )
        .add_hint("a revision does not start with `-`; the one before the last is HEAD~1"));
    }
    let path_to_top = run_git(directory, &["rev-parse", "--show-cdup"])
        .map_err(|stderr| create_repository_error(revision, directory, &stderr))?;
    let work_tree = directory
        .ancestors()
        .nth(path_to_top.matches("../").count())
        .unwrap_or(directory);
    match run_git(
        directory,
        &[
            "rev-parse",
            "--verify",
            "--quiet",
            &format!("{revision}^{{commit}}"),
        ],
    ) {
        // `^main` is verified too, but names the commits that are not in `main`.
        Ok(id) if id.bytes().all(|digit| digit.is_ascii_hexdigit()) => Ok(Commit {
            work_tree: work_tree.to_owned(),
            id,
        }),
        _ if run_git(directory, &["rev-parse", "--is-shallow-repository"]).as_deref()
            == Ok("true") =>
        {
            let message =
                format!("`{revision}` is neither a file nor a revision of this shallow clone");
            Err(Diagnostic::new(Code::Since, message)
                .add_hint("run `git fetch --unshallow --tags`"))
        }
        _ => Err(create_revision_error(
            revision,
            "the repository has no such commit",
        )),
    }
}

fn create_repository_error(revision: &str, directory: &Path, stderr: &str) -> Diagnostic {
    // The name of the setting appears in every translation of git's message.
    if !stderr.contains("safe.directory") {
        let first_line = stderr.lines().next().unwrap_or_default();
        return create_revision_error(revision, first_line.trim_start_matches("fatal: "));
    }
    let work_tree = find_work_tree(directory).unwrap_or(directory).display();
    let message =
        format!("git refuses to read `{revision}`: another user owns the repository `{work_tree}`");
    Diagnostic::new(Code::Since, message).add_hint(format!(
        "if you trust it, run `git config --global --add safe.directory \"{work_tree}\"`"
    ))
}

fn create_revision_error(revision: &str, cause: &str) -> Diagnostic {
    Diagnostic::new(
        Code::Since,
        format!("`{revision}` is neither a file nor a git revision: {cause}"),
    )
    .add_hint("name a PDF that Punchboard built, or a commit, tag or branch such as HEAD")
}
