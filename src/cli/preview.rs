//! The `preview` command: serves the live page, and prints the diagnostic counts whenever they change.

use super::arguments::{BuildArguments, PrintArguments};
use super::console::format_severity_counts;
use super::{CommandResult, Console};
use crate::preview::{DEFAULT_PORT, Preview, PreviewOptions};
use crate::project::find_games;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  punchboard preview my-game
  punchboard preview my-game --paper letter --port 8080")]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub making: BuildArguments,
    #[command(flatten)]
    printing: PrintArguments,
    #[arg(long, value_name = "N", help = format!("The port on 127.0.0.1; 0 is any free one [default: {DEFAULT_PORT}, if it is free]"))]
    port: Option<u16>,
}

pub(crate) fn run(arguments: &Arguments, console: &Console) -> CommandResult {
    let options = PreviewOptions {
        manifest_paths: find_games(&arguments.making.game)?,
        project_options: arguments.making.to_options(),
        print_options: arguments.printing.load_options()?,
        output_directory: arguments.making.output.clone(),
    };
    let preview = Preview::new(options, arguments.port)?;
    console.print_result(preview.get_url())?;
    console.print_progress(
        "Open this address in a browser. The page follows each save; Ctrl+C stops it.",
    );
    let mut previous_summary = String::new();
    let Err(error) = preview.serve_page(|report| {
        let summary = format_severity_counts(report);
        if summary != previous_summary {
            console.print_progress(format_args!("The game has {summary}."));
            previous_summary = summary;
        }
    });
    Err(error.into())
}
