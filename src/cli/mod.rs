//! The command line: one short file a command, and no logic of its own.

mod arguments;
mod build;
mod calibrate;
mod check;
mod console;
mod diff;
mod download;
mod explain;
mod export;
mod job_summary;
mod list;
mod list_rows;
mod new;
mod preview;
mod pull;
mod settings;
mod stats;
mod templates;
mod text_sizes;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use console::{CommandResult, Console};
use pull::RefreshPolicy;

/// The status with which a shell reports a process that SIGINT ended.
const INTERRUPTED_STATUS: i32 = 130;

const EXAMPLES: &str = "Examples:
  punchboard new my-game                    Start a game
  punchboard build my-game                  Write output/my-game.pdf
  punchboard build my-game --paper letter   The same, on Letter
  punchboard preview my-game                See each change as you save it
  punchboard check my-game --strict         Fail on warnings too, as in CI
  punchboard export png my-game             Write a picture of each face";

/// Print-and-play cards, tiles, tokens and boards from a TOML manifest or a spreadsheet.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print only errors and the results that were asked for
    #[arg(short, long, global = true)]
    quiet: bool,
    /// Use the saved copies of linked Google Sheets, and download nothing
    #[arg(long, global = true)]
    offline: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Start a game, from nothing, an example or a spreadsheet
    New(new::Arguments),
    /// Check everything that `build` would, and write nothing
    Check(check::Arguments),
    /// Check a game, then write its sheets as a PDF
    Build(build::Arguments),
    /// Show a game in a browser, and follow each save
    Preview(preview::Arguments),
    /// Write a game as pictures, cut files, a virtual tabletop or a print shop's order
    Export(export::Arguments),
    /// Show what is in the box
    List(list::Arguments),
    /// Show a set's make-up by any field, and the odds of drawing each value
    Stats(stats::Arguments),
    /// Show what changed since an earlier PDF or a git revision
    Diff(diff::Arguments),
    /// Download a game's linked Google Sheets into its linked/ directory
    Pull(pull::Arguments),
    /// List the built-in templates and icons, or copy one out to edit
    Templates(templates::Arguments),
    /// Write a sheet that measures a printer's front-to-back offset
    Calibrate(calibrate::Arguments),
    /// Print the manifest's JSON Schema, for completion in editors
    Schema,
    /// Print a script that completes Punchboard's commands in a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    /// The games that it reads, and when it downloads their linked sheets.
    fn get_linked_games(&self) -> (Vec<&Path>, RefreshPolicy) {
        match self {
            Self::Build(arguments) => (vec![&arguments.build.game], RefreshPolicy::Preferred),
            Self::Preview(arguments) => (vec![&arguments.making.game], RefreshPolicy::Preferred),
            Self::Export(arguments) => (vec![arguments.get_game_path()], RefreshPolicy::Preferred),
            Self::Check(arguments) => (
                arguments.games.iter().map(AsRef::as_ref).collect(),
                RefreshPolicy::IfMissing,
            ),
            Self::List(arguments) => (vec![&arguments.game], RefreshPolicy::IfMissing),
            Self::Stats(arguments) => (vec![&arguments.game], RefreshPolicy::IfMissing),
            Self::Diff(arguments) => (vec![&arguments.build.game], RefreshPolicy::IfMissing),
            _ => (Vec::new(), RefreshPolicy::IfMissing),
        }
    }

    fn needs_network(&self) -> bool {
        matches!(self, Self::Pull(_))
            || matches!(self, Self::New(arguments) if arguments.get_link().is_some())
    }
}

/// Runs the `punchboard` command with the arguments of this process, and returns its exit status.
pub fn run_command_line() -> ExitCode {
    // Without the handler, the next run removes the temporary files instead.
    let _ = ctrlc::set_handler(|| {
        crate::output::remove_temporary_files();
        std::process::exit(INTERRUPTED_STATUS);
    });
    let cli = Cli::parse();
    if cli.offline && cli.command.needs_network() {
        Cli::command()
            .error(
                clap::error::ErrorKind::ArgumentConflict,
                "this command downloads a sheet, which --offline forbids",
            )
            .exit();
    }
    let is_stdout_reserved = matches!(
        cli.command,
        Command::List(_) | Command::Stats(_) | Command::Diff(_) | Command::Preview(_)
    );
    let console = Console::new(cli.quiet, is_stdout_reserved);
    console.report_result(run_command(cli, &console));
    console.get_exit_code()
}

fn run_command(cli: Cli, console: &Console) -> CommandResult {
    let (games, policy) = cli.command.get_linked_games();
    for path in games.into_iter().filter(|_| !cli.offline) {
        pull::refresh_links(path, policy, console)?;
    }
    match cli.command {
        Command::Pull(arguments) => pull::run(&arguments, console),
        Command::New(arguments) => new::run(&arguments, console),
        Command::Templates(arguments) => templates::run(&arguments, console),
        Command::Check(arguments) => check::run(&arguments, console),
        Command::Build(arguments) => build::run(&arguments, console),
        Command::Preview(arguments) => preview::run(&arguments, console),
        Command::Export(arguments) => export::run(&arguments, console),
        Command::List(arguments) => list::run(&arguments, console),
        Command::Stats(arguments) => stats::run(&arguments, console),
        Command::Diff(arguments) => diff::run(&arguments, console),
        Command::Calibrate(arguments) => calibrate::run(&arguments, console),
        Command::Schema => {
            console.print_result(format_args!("{:#}", crate::manifest::generate_schema()))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "punchboard", &mut script);
            console.print_result(String::from_utf8_lossy(&script))
        }
    }
}
