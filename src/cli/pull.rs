//! `pull`, and the refresh of linked sheets with which other commands start.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::console::{CommandResult, Console};
use super::download::{DownloadError, download_sheet};
use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::input::Files;
use crate::manifest::table::{compute_content_hash, format_date};
use crate::manifest::{SheetLink, find_links};
use crate::output::{create_write_error, write_file_atomically};
use crate::project::{LoadedGame, Options, find_games};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  punchboard pull my-game")]
pub(crate) struct Arguments {
    /// A game's directory, its game.toml, or a directory of games
    #[arg(default_value = ".")]
    game: PathBuf,
}

/// When a linked sheet is downloaded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RefreshPolicy {
    /// Always, and a failure is an error.
    Required,
    /// Always, but with no network the copy is used.
    Preferred,
    /// Only if there is no copy.
    IfMissing,
}

pub(crate) fn run(arguments: &Arguments, console: &Console) -> CommandResult {
    find_games(&arguments.game)?;
    match refresh_links(&arguments.game, RefreshPolicy::Required, console)? {
        0 => console.print_summary("There is no linked sheet to pull."),
        _ => Ok(()),
    }
}

/// Brings the copies of the games at `path` up to date, and returns the number of links.
/// A game that cannot be found is left for the command to report.
pub(crate) fn refresh_links(
    path: &Path,
    policy: RefreshPolicy,
    console: &Console,
) -> std::result::Result<usize, Report> {
    let mut report = Report::default();
    let mut link_count = 0;
    for manifest_path in find_games(path).unwrap_or_default() {
        // The copies are in the game's directory, so no wider root is needed.
        let options = Options {
            root: manifest_path.parent().map(Path::to_owned),
            ..Options::default()
        };
        let Ok((files, manifest_name)) = LoadedGame::locate_manifest(&manifest_path, &options)
        else {
            continue;
        };
        for (link, span) in find_links(&files, &manifest_name) {
            link_count += 1;
            match refresh_link(&link, &files, policy) {
                Ok(has_changed) if policy == RefreshPolicy::Required => {
                    let state = if has_changed {
                        "Updated"
                    } else {
                        "No change in"
                    };
                    console.print_summary(format_args!(
                        "{state} {}.",
                        files.get_display_path(&link.get_copy_path()).display()
                    ))?;
                }
                Ok(_) => {}
                Err(diagnostic) => report.push(diagnostic.set_default_span(&span)),
            }
        }
    }
    if report.has_errors() {
        return Err(report);
    }
    console.print_diagnostics(&report);
    Ok(link_count)
}

/// Returns whether the copy changed. The error is only a warning if the copy can stand in.
fn refresh_link(link: &SheetLink, files: &Files, policy: RefreshPolicy) -> Result<bool> {
    let path = files.get_game_directory().join(link.get_copy_path());
    let copy_time = std::fs::metadata(&path)
        .and_then(|metadata| metadata.modified())
        .ok();
    if copy_time.is_some() && policy == RefreshPolicy::IfMissing {
        return Ok(false);
    }
    let bytes = download_sheet(link).map_err(|error| match (&error, copy_time) {
        (DownloadError::Unreachable(cause), Some(time)) if policy == RefreshPolicy::Preferred => {
            let message = format!(
                "cannot reach Google Sheets ({cause}), so the copy of {} is used",
                format_date(time)
            );
            Diagnostic::new(Code::StaleCopy, message)
                .add_hint("later edits are missing from it; --offline uses the copy without trying")
        }
        (_, Some(time)) => error.to_diagnostic().add_hint(format!(
            "the copy of {} is unchanged, and --offline uses it",
            format_date(time)
        )),
        (_, None) => error.to_diagnostic(),
    })?;
    // Each export of a workbook has new timestamps, which would show as a change in version control.
    let is_same = |copy: Vec<u8>| {
        copy == bytes
            || link.is_workbook() && compute_content_hash(&copy) == compute_content_hash(&bytes)
    };
    if files.read_bytes(&link.get_copy_path()).is_ok_and(is_same) {
        // The time of the file is the date that a later warning gives.
        let touch = || {
            std::fs::File::options()
                .write(true)
                .open(&path)?
                .set_modified(SystemTime::now())
        };
        return touch()
            .map(|()| false)
            .map_err(|error| create_write_error(&path, &error));
    }
    save_copy(link, files.get_game_directory(), &bytes).map(|()| true)
}

pub(crate) fn save_copy(link: &SheetLink, game_directory: &Path, bytes: &[u8]) -> Result<()> {
    let path = game_directory.join(link.get_copy_path());
    if path.ancestors().take(2).any(Path::is_symlink) {
        let message = format!(
            "cannot write `{}`: a symbolic link leads out of the game's directory",
            path.display()
        );
        return Err(Diagnostic::new(Code::Write, message)
            .add_hint("replace the link with an ordinary directory"));
    }
    write_file_atomically(&path, |file| file.write_all(bytes))
}
