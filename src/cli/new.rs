//! `new`: starts a game from nothing, an example or a card list.

use std::path::{Path, PathBuf};

use super::console::{CommandResult, Console, format_severity_counts};
use super::download::download_sheet;
use super::pull::save_copy;
use crate::diagnostics::{Code, Report, Result};
use crate::manifest::SheetLink;
use crate::output::create_write_error;
use crate::project::{Options, Project};
use crate::starter::{self, ImportChoice, ImportSource, NewGame};
use crate::strings;

const MAX_LISTED_SET_COUNT: usize = 20;

#[derive(clap::Args)]
#[command(after_help = format!("Examples:
  punchboard new my-game                    A small game to change into your own
  punchboard new my-game --from cards.csv   A card for each row of a spreadsheet
  punchboard new my-game --from et          A copy of an example
  punchboard new my-game --ci               With a workflow that checks it on GitHub

The examples are {}.", strings::format_list(starter::iter_example_names(), usize::MAX)))]
pub(crate) struct Arguments {
    /// The game's directory, which also gives its name. No file is overwritten
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// An example's name; a CSV, TSV, XLSX, ODS, XLS or JSON file; or a Google Sheets link
    #[arg(long, value_name = "EXAMPLE|FILE|LINK")]
    from: Option<PathBuf>,
    /// Also write a GitHub workflow that checks the game, with the action of this Punchboard repository
    #[arg(long, value_name = "OWNER/REPO", require_equals = true, value_parser = parse_repository)]
    ci: Option<Option<String>>,
}

/// Accepts only what GitHub allows in a repository's name, so that it needs no quoting in YAML.
fn parse_repository(text: &str) -> std::result::Result<String, &'static str> {
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match text.split_once('/') {
        Some((owner, name)) if is_name(owner) && is_name(name) => Ok(text.into()),
        _ => Err("write the owner and the name of a GitHub repository, as OWNER/punchboard"),
    }
}

impl Arguments {
    pub(crate) fn get_link(&self) -> Option<&str> {
        self.from
            .as_ref()?
            .to_str()
            .filter(|from| SheetLink::is_url(from))
    }
}

pub(crate) fn run(arguments: &Arguments, console: &Console) -> CommandResult {
    let Arguments {
        directory,
        from,
        ci,
    } = arguments;
    let NewGame {
        mut bundle,
        choices,
    } = match arguments.get_link() {
        Some(url) => import_link(url, directory)?,
        None => starter::create_game(directory, from.as_deref())?,
    };
    if let Some(repository) = ci {
        starter::add_workflow(&mut bundle, repository.as_deref());
    }
    bundle.write_files(directory)?;
    let file_names = strings::format_list(bundle.iter_paths().map(|path| path.display()), 4);
    console.print_summary(format_args!(
        "Wrote {file_names} in {}",
        directory.display()
    ))?;
    if let Some(repository) = ci {
        console.print_summary(format_args!(
            "GitHub runs {} if {} is the top directory of a repository.",
            starter::WORKFLOW_PATH,
            directory.display()
        ))?;
        if repository.is_none() {
            console.print_summary(
                "First replace OWNER in it with the account that hosts Punchboard's repository.",
            )?;
        }
    }
    for choice in choices {
        console.print_summary(match choice {
            ImportChoice::SkippedTab { tab_name, reason } => {
                format!("Left out the tab `{tab_name}`, because {reason}.")
            }
            ImportChoice::Setting {
                set_key,
                key,
                value,
                reason,
            } => {
                format!("In [cards.{set_key}], chose {key} = {value}, because {reason}.")
            }
        })?;
    }
    // A mistake in the designer's own list is best shown now, in the copy that they will edit.
    let report = match Project::open(directory, &Options::default()) {
        Ok(project) => {
            let totals = project
                .game()
                .sets
                .iter()
                .map(|set| format!("{} in `{}`", set.total(), set.key));
            console.print_summary(format_args!(
                "Pieces: {}.",
                strings::format_list(totals, MAX_LISTED_SET_COUNT)
            ))?;
            project.report
        }
        Err(report) => report,
    };
    console.print_diagnostics(&select_diagnostics(&report));
    let path = directory.display().to_string();
    let quote = if path
        .chars()
        .all(|c| c.is_alphanumeric() || "-_./\\:".contains(c))
    {
        ""
    } else {
        "\""
    };
    match report.has_errors() {
        true => console.print_summary(format_args!(
            "The game has {}. Next: punchboard check {quote}{path}{quote}",
            format_severity_counts(&report)
        )),
        false => console.print_summary(format_args!("Next: punchboard build {quote}{path}{quote}")),
    }
}

/// The first diagnostic of each code, and all that say what was skipped. `check` shows the rest.
fn select_diagnostics(report: &Report) -> Report {
    let mut seen_codes = std::collections::HashSet::new();
    let mut selected = report.clone();
    selected.retain(|diagnostic| {
        seen_codes.insert(diagnostic.code) || diagnostic.code == Code::SkippedRows
    });
    selected
}

/// Imports the whole workbook, whichever tab the link was copied from.
fn import_link(url: &str, game_directory: &Path) -> Result<NewGame> {
    let link = SheetLink::parse(url, true)?;
    let bytes = download_sheet(&link).map_err(|error| error.to_diagnostic())?;
    let download_directory =
        tempfile::tempdir().map_err(|error| create_write_error(&std::env::temp_dir(), &error))?;
    save_copy(&link, download_directory.path(), &bytes)?;
    let source = ImportSource {
        directory: download_directory.path().into(),
        path: link.get_copy_path(),
        link: Some(url.trim().into()),
    };
    starter::create_game_from_list(game_directory, &source)
}
