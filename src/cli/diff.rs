//! `punchboard diff`: reports the changes since a PDF or a git revision, as text, JSON or HTML.

use std::path::PathBuf;

use super::arguments::BuildArguments;
use super::job_summary::JobSummary;
use super::{CommandResult, Console};
use crate::changes::{Baseline, Changes, save_html};
use crate::diagnostics::{Code, Diagnostic};
use crate::project::find_games;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  punchboard diff my-game --since printed.pdf
  punchboard diff my-game --since main --html changes.html")]
pub(crate) struct Arguments {
    /// A PDF that Punchboard built, or a git revision
    #[arg(long, value_name = "OLD")]
    since: PathBuf,
    /// How to write the changes; github is human, and also writes the job summary
    #[arg(long, default_value = "human")]
    format: OutputFormat,
    /// Also write a page of before and after pictures [default: <game>-changes.html in the output directory]
    #[arg(long, value_name = "FILE", value_parser = parse_html_path)]
    html: Option<Option<PathBuf>>,
    #[command(flatten)]
    pub build: BuildArguments,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum OutputFormat {
    Human,
    Json,
    Github,
}

/// Requires an HTML extension, so that `--html game.toml` cannot overwrite the manifest.
fn parse_html_path(name: &str) -> Result<PathBuf, &'static str> {
    let is_html = [".html", ".htm"]
        .iter()
        .any(|extension| name.to_lowercase().ends_with(extension));
    is_html
        .then(|| name.into())
        .ok_or("the page's name must end in .html; name the game before --html")
}

pub(crate) fn run(arguments: &Arguments, console: &Console) -> CommandResult {
    let build = &arguments.build;
    let mut documents = Vec::new();
    if matches!(arguments.html, Some(Some(_))) && find_games(&build.game)?.len() > 1 {
        let error = Diagnostic::new(Code::Usage, "several games cannot share one page");
        return Err(error
            .add_hint("give --html no name, and each gets its own in the output directory")
            .into());
    }
    build.for_each_game(None, console, |project| {
        let baseline = Baseline::open(&arguments.since, project, &build.output)?;
        let changes = Changes::from_baseline(&baseline, project)?;
        match arguments.format {
            OutputFormat::Human => console.print_result(changes.format_text())?,
            OutputFormat::Json => documents.push(changes.to_json()),
            OutputFormat::Github => {
                let text = changes.format_text();
                console.print_result(&text)?;
                JobSummary::from_changes(&project.game().name, &text).append_to_file()?;
            }
        }
        let Some(path) = arguments.html.clone() else {
            return Ok(());
        };
        let path = path.unwrap_or_else(|| {
            build
                .output
                .join(format!("{}-changes.html", project.game().get_slug()))
        });
        save_html(&changes, &path)?;
        match arguments.format {
            OutputFormat::Human | OutputFormat::Github => {
                console.print_summary(format_args!("Wrote {}.", path.display()))
            }
            OutputFormat::Json => Ok(()),
        }
    })?;
    console.print_documents(&documents)
}
