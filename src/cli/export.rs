//! `punchboard export`: converts the arguments to a [`Target`], writes it, and prints a summary.

use std::io::IsTerminal;
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::arguments::{BuildArguments, PrintArguments, report_modified_files};
use super::{CommandResult, Console};
use crate::diagnostics::{Report, ValueError};
use crate::export::{Bleed, ImageFormat, ImageSubject, Shop, Target};
use crate::geometry::Length;
use crate::strings;

#[derive(Args)]
#[command(
    subcommand_value_name = "TARGET",
    subcommand_help_heading = "Targets",
    disable_help_subcommand = true
)]
#[command(after_help = "Examples:
  punchboard export png my-game --bleed --dpi 600
  punchboard export cut my-game --marks silhouette
  punchboard export tts my-game --base-url https://example.com/my-game
  punchboard export tgc my-game --only deck")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    target: TargetCommand,
}

/// Each target is a subcommand, so that it accepts only the flags that apply to it.
#[derive(clap::Subcommand)]
enum TargetCommand {
    /// A picture of each face, set or sheet
    #[command(mut_args(require_sheets_flag))]
    Png {
        #[command(flatten)]
        build: BuildArguments,
        /// Dots an inch
        #[arg(long, default_value = "300", value_parser = clap::value_parser!(u16).range(1..))]
        dpi: u16,
        /// The kind of file
        #[arg(long, default_value = "png")]
        format: ImageFormatName,
        #[command(flatten)]
        bleed: BleedArguments,
        /// Put each set's copies edge to edge in one picture, for other tabletops
        #[arg(long)]
        grid: bool,
        /// Draw the pages that `build` makes
        #[arg(long, conflicts_with_all = ["grid", "bleed"])]
        sheets: bool,
        #[command(flatten)]
        print: PrintArguments,
    },
    /// Each face as an SVG that needs no other file
    Svg {
        #[command(flatten)]
        build: BuildArguments,
        #[command(flatten)]
        bleed: BleedArguments,
    },
    /// The cuts and folds of each sheet, as SVG and DXF
    Cut {
        #[command(flatten)]
        build: BuildArguments,
        #[command(flatten)]
        print: PrintArguments,
    },
    /// A saved object for Tabletop Simulator
    Tts {
        #[command(flatten)]
        build: BuildArguments,
        /// Where you will host the pictures, so that other players see them [default: local files]
        #[arg(long, value_name = "URL", value_parser = parse_base_url)]
        base_url: Option<String>,
        /// Dots an inch, as far as pictures of 4096 pixels allow
        #[arg(long, default_value = "200", value_parser = clap::value_parser!(u16).range(1..))]
        dpi: u16,
    },
    /// A room for VirtualTabletop.io, a free table in the browser
    Vtt(BuildArguments),
    /// Pictures and an order list for The Game Crafter
    Tgc(BuildArguments),
    /// Pictures and an order list for MakePlayingCards
    Mpc(BuildArguments),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ImageFormatName {
    Png,
    #[value(alias = "jpg")]
    Jpeg,
}

fn parse_base_url(text: &str) -> Result<String, &'static str> {
    match text
        .strip_prefix("https://")
        .or(text.strip_prefix("http://"))
    {
        None | Some("") => Err("write a whole address, such as https://example.com/my-game"),
        Some(remainder) if remainder.contains(['?', '#', ' ']) => {
            Err("a file's name is added at its end, so it cannot hold `?`, `#` or a space")
        }
        Some(_) => Ok(text.into()),
    }
}

#[derive(Args)]
struct BleedArguments {
    /// Show the art past the cut: each set's own bleed, or this much
    #[arg(long, value_name = "LENGTH", require_equals = true, value_parser = parse_bleed)]
    bleed: Option<Option<Length>>,
}

fn parse_bleed(text: &str) -> Result<Length, ValueError> {
    let length: Length = text.parse()?;
    if length >= Length::ZERO {
        Ok(length)
    } else {
        Err(ValueError::new(
            "a bleed cannot be negative",
            "write a length such as 3mm",
        ))
    }
}

impl BleedArguments {
    fn to_bleed(&self) -> Bleed {
        self.bleed.map_or(Bleed::Trimmed, |length| {
            length.map_or(Bleed::FromSet, Bleed::Fixed)
        })
    }
}

fn require_sheets_flag(flag: clap::Arg) -> clap::Arg {
    let print = PrintArguments::augment_args(clap::Command::new("printing"));
    let is_print_flag = print
        .get_arguments()
        .any(|other| other.get_id() == flag.get_id());
    // clap waives a requirement that conflicts with a flag that is present.
    if is_print_flag {
        flag.requires("sheets")
            .conflicts_with_all(["grid", "bleed"])
    } else {
        flag
    }
}

impl Arguments {
    /// The game, or directory of games, that is exported.
    pub(crate) fn get_game_path(&self) -> &std::path::Path {
        &self.target.get_build_arguments().game
    }
}

impl TargetCommand {
    fn get_build_arguments(&self) -> &BuildArguments {
        match self {
            Self::Png { build, .. }
            | Self::Svg { build, .. }
            | Self::Cut { build, .. }
            | Self::Tts { build, .. }
            | Self::Vtt(build)
            | Self::Tgc(build)
            | Self::Mpc(build) => build,
        }
    }

    fn to_target(&self) -> Result<Target, Report> {
        Ok(match self {
            Self::Png {
                dpi,
                format,
                bleed,
                grid,
                sheets,
                print,
                ..
            } => {
                let subject = match (sheets, grid) {
                    (true, _) => ImageSubject::Sheet(print.get_options_without_saved_offset()),
                    (_, true) => ImageSubject::Grid(bleed.to_bleed()),
                    _ => ImageSubject::Face(bleed.to_bleed()),
                };
                let format = match format {
                    ImageFormatName::Png => ImageFormat::Png,
                    ImageFormatName::Jpeg => ImageFormat::Jpeg,
                };
                Target::Png {
                    subject,
                    format,
                    dpi: (*dpi).into(),
                }
            }
            Self::Svg { bleed, .. } => Target::Svg(bleed.to_bleed()),
            // The back offset moves no cut line, but a large one widens the margins of the matching fronts.
            Self::Cut { print, .. } => Target::Cut(print.load_options()?),
            Self::Tts { base_url, dpi, .. } => Target::TabletopSimulator {
                base_url: base_url.clone(),
                dpi: (*dpi).into(),
            },
            Self::Vtt(_) => Target::VirtualTabletop,
            Self::Tgc(_) => Target::Shop(Shop::GameCrafter),
            Self::Mpc(_) => Target::Shop(Shop::MakePlayingCards),
        })
    }
}

pub(crate) fn run(arguments: &Arguments, console: &Console) -> CommandResult {
    let build = arguments.target.get_build_arguments();
    let target = arguments.target.to_target()?;
    build.for_each_game(target.get_print_options(), console, |project| {
        let plan = target.plan_export(project, &build.output)?;
        console.print_diagnostics(plan.get_warnings());
        let progress_bar = create_progress_bar(plan.count_files(), console);
        let summary =
            plan.write_files_with_progress(move |file_count| progress_bar.inc(file_count as u64))?;
        let other_counts = [
            (summary.unchanged_count, "unchanged"),
            (summary.removed.len(), "removed"),
        ];
        let other_counts = other_counts.into_iter().filter(|(count, _)| *count > 0);
        let other_counts: String = other_counts
            .map(|(count, state)| format!(", {count} {state}"))
            .collect();
        console.print_summary(format_args!(
            "Wrote {} to {}{other_counts}.",
            strings::format_count(summary.written.len(), "file"),
            plan.get_directory().display()
        ))?;
        report_modified_files(&summary.modified, console)?;
        let advice_lines = plan
            .get_advice()
            .map(|advice| advice.format_lines())
            .unwrap_or_default();
        advice_lines
            .iter()
            .try_for_each(|line| console.print_summary(line))
    })
}

/// The bar clears itself from the terminal when it is dropped.
fn create_progress_bar(file_count: usize, console: &Console) -> ProgressBar {
    if console.is_quiet || !std::io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{spinner} Exporting {wide_bar} {pos}/{len} files");
    let progress_bar = ProgressBar::new(file_count as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear);
    // One large board can take seconds, during which the spinner should keep moving.
    progress_bar.enable_steady_tick(Duration::from_millis(120));
    progress_bar
}
