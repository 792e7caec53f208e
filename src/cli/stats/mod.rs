//! `punchboard stats`: shows the make-up of sets as text, JSON or CSV.

mod csv;
mod text;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::arguments::Overrides;
use super::console::{CommandResult, Console};
use crate::diagnostics::Report;
use crate::project::{LoadedGame, find_games};
use crate::stats::{StatsOptions, compute_stats};
use crate::strings;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  punchboard stats my-game
  punchboard stats my-game --only deck --by cost --draw-count 7
  punchboard stats my-game --by type,cost --format csv")]
pub(crate) struct Arguments {
    /// A game's directory, its game.toml, or a directory of games
    #[arg(default_value = ".")]
    pub game: PathBuf,
    /// Just this set; may be repeated
    #[arg(long, value_name = "SET")]
    only: Vec<String>,
    /// The field to group by, or two for a table [default: each field with a few values]
    #[arg(long, value_name = "FIELD[,FIELD]", value_parser = parse_fields)]
    by: Option<FieldNames>,
    /// Add the probability that a hand of this size holds each value
    #[arg(long, value_name = "N")]
    draw_count: Option<NonZeroUsize>,
    /// How to write the statistics
    #[arg(long, default_value = "human")]
    format: OutputFormat,
    #[command(flatten)]
    overrides: Overrides,
}

/// The alias keeps clap from reading a `Vec` as a repeated flag.
type FieldNames = Vec<String>;

#[derive(Clone, Copy, clap::ValueEnum)]
enum OutputFormat {
    Human,
    Json,
    Csv,
}

fn parse_fields(text: &str) -> Result<FieldNames, &'static str> {
    let fields: FieldNames = text.split(',').map(strings::to_field_name).collect();
    match &fields[..] {
        [_] => Ok(fields),
        [first, second] if first != second => Ok(fields),
        _ => Err("write one field, or two different ones as type,cost"),
    }
}

pub(crate) fn run(arguments: &Arguments, console: &Console) -> CommandResult {
    let options = arguments.overrides.to_options();
    let stats_options = StatsOptions {
        set_keys: arguments.only.clone(),
        fields: arguments.by.clone().unwrap_or_default(),
        draw_count: arguments.draw_count.map(NonZeroUsize::get),
    };
    let mut games = Vec::new();
    for manifest_path in find_games(&arguments.game)? {
        let (files, name) = LoadedGame::locate_manifest(&manifest_path, &options)?;
        let mut report = Report::default();
        let loaded_game = LoadedGame::load_manifest(files, &name, &options, &mut report);
        let Some(loaded_game) = loaded_game.filter(|_| !report.has_errors()) else {
            return Err(report);
        };
        console.print_diagnostics(&report);
        games.push(compute_stats(loaded_game.get_game(), &stats_options)?);
    }
    match arguments.format {
        OutputFormat::Human => {
            let sections: Vec<_> = games.iter().map(text::format_stats).collect();
            console.print_result(sections.join("\n\n"))
        }
        OutputFormat::Json => {
            let documents: Vec<_> = games.iter().map(|game| serde_json::json!(game)).collect();
            console.print_documents(&documents)
        }
        OutputFormat::Csv => console.print_result(csv::format_stats(&games)),
    }
}
