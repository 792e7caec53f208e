//! Runs `git` with an environment that prevents fetching and ignores the caller's repository.

use std::path::Path;
use std::process::{Command, Stdio};

pub(super) fn create_command(directory: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .current_dir(directory)
        .args(["-c", "core.fsmonitor=false"])
        .stdin(Stdio::null());
    // A partial clone would fetch the objects that it lacks. Older versions know only the second variable.
    command
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_ALLOW_PROTOCOL", "none");
    // A hook that runs Punchboard has these set for another directory.
    command
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE");
    command
}

/// Returns git's standard output without its final line break, or else its standard error.
pub(super) fn run_git(directory: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = create_command(directory).args(arguments).output();
    let output = output.map_err(|error| format!("git cannot be run ({error})"))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout)
            .trim_end_matches(['\r', '\n'])
            .to_owned())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}
