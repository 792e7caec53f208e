//! `punchboard check`: reports the diagnostics that `build` would, and writes no file.

use std::path::PathBuf;

use super::arguments::Overrides;
use super::console::format_severity_counts;
use super::explain::Explanation;
use super::job_summary::JobSummary;
use super::{CommandResult, Console, text_sizes};
use crate::check::check_image_data;
use crate::concurrency::drop_in_background;
use crate::diagnostics::{Report, Severity};
use crate::manifest::print::PrintSettings;
use crate::print::{self, PrintOptions};
use crate::project::find_games;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  punchboard check my-game
  punchboard check games --strict --format github")]
pub(crate) struct Arguments {
    /// Games' directories, their game.toml files, or directories of games
    #[arg(default_value = ".")]
    pub games: Vec<PathBuf>,
    /// How to write the diagnostics; github also writes the job summary
    #[arg(long, default_value = "human")]
    format: OutputFormat,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// List each text that shrank to fit, with its size
    #[arg(long)]
    text_sizes: bool,
    /// Show how each number in the rulebook's list of components was read
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    print: PrintSettings,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum OutputFormat {
    Human,
    Json,
    Github,
}

pub(crate) fn run(arguments: &Arguments, console: &Console) -> CommandResult {
    let options = arguments.overrides.to_options();
    let print_options = PrintOptions {
        print: arguments.print.clone(),
        ..PrintOptions::default()
    };
    let manifests = arguments
        .games
        .iter()
        .map(|path| find_games(path))
        .collect::<Result<Vec<_>, _>>()?;
    let mut json_report = Report::default();
    let mut json_text_sizes = Vec::new();
    let mut explanations = Vec::new();
    for manifest in manifests.into_iter().flatten() {
        let mut rule_results = Vec::new();
        let report = match print::inspect_project(
            &manifest,
            &options,
            Some(&print_options),
            &mut Vec::new(),
        ) {
            Ok(mut project) => {
                if arguments.explain {
                    let explanation = Explanation::new(&project.loaded_game);
                    match arguments.format {
                        OutputFormat::Json => explanations.extend(explanation.to_json()),
                        _ => console.print_result(explanation.to_human())?,
                    }
                }
                rule_results = std::mem::take(&mut project.rule_results);
                let mut report = std::mem::take(&mut project.report);
                report.extend(check_image_data(&project.face_renderer));
                if arguments.text_sizes && arguments.format == OutputFormat::Json {
                    json_text_sizes.extend(text_sizes::list_json_records(&project));
                } else if arguments.text_sizes {
                    console.print_result(text_sizes::format_table(&project))?;
                }
                drop_in_background(project);
                report
            }
            Err(report) => report,
        };
        if report.has_errors() || arguments.strict && report.count(Severity::Warning) > 0 {
            console.record_failure(&report);
        }
        match arguments.format {
            OutputFormat::Human => {
                console.print_diagnostics(&report);
                console.print_summary(format_args!(
                    "Checked {}: {}",
                    manifest.display(),
                    format_severity_counts(&report)
                ))?;
            }
            OutputFormat::Github => {
                for diagnostic in report.iter() {
                    console.print_result(diagnostic.to_github())?;
                }
                JobSummary::from_check(&manifest, &rule_results, &report).append_to_file()?;
            }
            OutputFormat::Json => json_report.extend(report),
        }
    }
    if arguments.format == OutputFormat::Json {
        let diagnostics: Vec<_> = json_report
            .iter()
            .map(|diagnostic| diagnostic.to_json())
            .collect();
        let mut document = serde_json::json!({
            "errors": json_report.count(Severity::Error),
            "warnings": json_report.count(Severity::Warning),
            "diagnostics": diagnostics,
        });
        if arguments.text_sizes {
            document["text_sizes"] = json_text_sizes.into();
        }
        if arguments.explain {
            document["rulebooks"] = explanations.into();
        }
        console.print_documents(&[document])?;
    }
    Ok(())
}
