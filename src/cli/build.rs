//! `punchboard build`: writes a game's sheets as a PDF, or only an update with `--since`.

use std::path::{Path, PathBuf};

use super::arguments::{BuildArguments, PrintArguments, report_modified_files};
use super::{CommandResult, Console};
use crate::changes::{Baseline, Changes, Removal, RemovalReason};
use crate::diagnostics::{Code, Diagnostic};
use crate::print::{PdfDestination, PrintOptions, PrintRun, SavedPdfs};
use crate::project::{Project, find_games};
use crate::strings;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  punchboard build my-game --paper letter --cover
  punchboard build my-game --only events --low-ink
  punchboard build my-game -o playtest.pdf
  punchboard build my-game --since printed.pdf
  punchboard build my-game --players 3 --var hand_size=6")]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub build: BuildArguments,
    #[command(flatten)]
    print: PrintArguments,
    /// Write fronts and backs as two files, for a printer without duplex
    #[arg(long)]
    split: bool,
    /// Write only what the box has lacked since this PDF or git revision, as <game>-update.pdf
    #[arg(long, value_name = "OLD")]
    since: Option<PathBuf>,
    /// Build again whenever a file of the game is saved
    #[arg(long)]
    watch: bool,
}

pub(crate) fn run(arguments: &Arguments, console: &Console) -> CommandResult {
    let print_options = arguments.print.load_options()?;
    let destination = PdfDestination::new(&arguments.build.output);
    if destination.file_name.is_some() && find_games(&arguments.build.game)?.len() > 1 {
        let error = Diagnostic::new(Code::Usage, "several games cannot share one PDF");
        return Err(error
            .add_hint("name a directory with -o, and each gets its own")
            .into());
    }
    let build_game = |project: &Project| {
        if let Some(baseline_name) = &arguments.since {
            return build_update(
                project,
                baseline_name,
                &print_options,
                &destination,
                arguments.split,
                console,
            );
        }
        let run = PrintRun::new(project, &print_options)?;
        let saved = run.save_pdfs(&destination, arguments.split)?;
        report_run(&run, &saved.paths, console)?;
        report_stale_files(&saved, console)
    };
    if arguments.watch {
        arguments
            .build
            .watch_games(Some(&print_options), console, build_game)
    } else {
        arguments
            .build
            .for_each_game(Some(&print_options), console, build_game)
    }
}

/// Writes the pieces that changed since the baseline, and lists the copies to remove from the box.
fn build_update(
    project: &Project,
    baseline_name: &Path,
    print_options: &PrintOptions,
    destination: &PdfDestination,
    split: bool,
    console: &Console,
) -> CommandResult {
    let baseline = Baseline::open(baseline_name, project, &destination.directory)?;
    let changes = Changes::from_baseline(&baseline, project)?;
    let update = changes.plan_update();
    let layout = update.lay_out(print_options)?;
    let saved = changes.save_update(layout.run.as_ref(), destination, split)?;
    match &layout.run {
        Some(run) => report_run(run, &saved.paths, console)?,
        None => console.print_summary(changes.format_summary())?,
    }
    if !layout.removals.is_empty() {
        console.print_summary("Take out of the box:")?;
    }
    for removal in &layout.removals {
        console.print_summary(format_removal(removal))?;
    }
    report_stale_files(&saved, console)?;
    changes
        .format_notes()
        .iter()
        .try_for_each(|note| console.print_summary(note))
}

fn format_removal(removal: &Removal) -> String {
    let explanation = match removal.reason {
        RemovalReason::Replaced => "the old version".into(),
        RemovalReason::Removed => "no longer in the game".into(),
        RemovalReason::Surplus => "too many".into(),
        RemovalReason::PartsReplaced {
            printed_parts,
            total_parts,
        } => {
            format!("only what is reprinted, {printed_parts} of its {total_parts} parts")
        }
    };
    format!(
        "{:>5} × {}  [{}]: {explanation}",
        removal.copies,
        removal.format_label(),
        removal.format_path()
    )
}

fn report_stale_files(saved: &SavedPdfs, console: &Console) -> CommandResult {
    for path in &saved.commit.removed {
        console.print_summary(format_args!(
            "Removed {}, which was out of date.",
            path.display()
        ))?;
    }
    report_modified_files(&saved.commit.modified, console)
}

fn report_run(run: &PrintRun, paths: &[PathBuf], console: &Console) -> CommandResult {
    let piece_count = run.pieces.iter().map(|rendered| rendered.copy_count).sum();
    let sheet_count = run.sheets.len();
    console.print_summary(format_args!(
        "Wrote {}: {} on {}.",
        strings::format_list(paths.iter().map(|path| path.display()), 2),
        strings::format_count(piece_count, "piece"),
        strings::format_count(sheet_count, "sheet")
    ))?;
    if paths.len() > 1 {
        console.print_summary("Print the fronts single-sided, put the sheets back in, and print the backs; try one sheet first. Together they make:")?;
    }
    console.print_summary(format_args!(
        "In the print dialog: {}",
        run.format_dialog_settings()
    ))?;
    console.print_summary(run.format_stock_advice(paths.len() > 1))?;
    match run.settings.back_offset {
        kurbo::Vec2::ZERO => Ok(()),
        offset => console.print_summary(format_args!(
            "The backs are moved by {},{} mm for your printer.",
            offset.x, offset.y
        )),
    }
}
