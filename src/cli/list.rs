//! `list`: what is in the box, or how each row of the data files was read.

use std::path::PathBuf;

use serde_json::json;

use super::arguments::Overrides;
use super::console::{CommandResult, Console};
use super::list_rows;
use crate::check::rulebook;
use crate::diagnostics::{Code, Report, sanitize_line};
use crate::game::{Game, Kind};
use crate::geometry::Shape;
use crate::project::{LoadedGame, find_games};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  punchboard list my-game --players 3
  punchboard list my-game --rows
  punchboard list my-game --format markdown")]
pub(crate) struct Arguments {
    /// A game's directory, its game.toml, or a directory of games
    #[arg(default_value = ".")]
    pub game: PathBuf,
    /// markdown gives a component list to paste into a rulebook
    #[arg(long, default_value = "human")]
    format: Format,
    /// Show how each row and tab of the data files was classified
    #[arg(long)]
    rows: bool,
    #[command(flatten)]
    trial: Overrides,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
    Markdown,
}

pub(crate) fn run(arguments: &Arguments, console: &Console) -> CommandResult {
    let options = arguments.trial.to_options();
    let mut documents = Vec::new();
    for manifest in find_games(&arguments.game)? {
        let (files, name) = LoadedGame::locate_manifest(&manifest, &options)?;
        let mut report = Report::default();
        let Some(design) = LoadedGame::load_manifest(files, &name, &options, &mut report) else {
            return Err(report);
        };
        // The rows are shown in spite of errors, since they explain an ambiguous one.
        match arguments.format {
            _ if !arguments.rows => {}
            Format::Json => documents.push(list_rows::serialize_rows(design.get_game())),
            Format::Human | Format::Markdown => {
                console.print_result(list_rows::format_rows(design.get_game()))?
            }
        }
        if report.has_errors() {
            console.print_documents(if arguments.rows { &documents } else { &[] })?;
            return Err(report);
        }
        report.retain(|diagnostic| !arguments.rows || diagnostic.code != Code::SkippedRows);
        console.print_diagnostics(&report);
        match arguments.format {
            _ if arguments.rows => {}
            Format::Human => console.print_result(format_contents(design.get_game()))?,
            Format::Json => documents.push(serialize_contents(design.get_game())),
            Format::Markdown => {
                let games: Vec<&Game> = design.games.iter().collect();
                let list = rulebook::format_component_list(&design.manifest, &games);
                console.print_result(list.trim_end())?;
            }
        }
    }
    console.print_documents(&documents)
}

fn format_contents(game: &Game) -> String {
    let mut lines = vec![format!(
        "In the box of {}, for {}:",
        game.name,
        crate::strings::format_count(game.players as usize, "player")
    )];
    for set in &game.sets {
        let size = match (set.kind, &set.outline.shape, set.outline.size) {
            (Kind::Supplies, ..) => "not printed".into(),
            (_, Shape::Circle, size) if size.width == size.height => {
                format!("{} across", size.width)
            }
            (.., size) => size.to_string(),
        };
        lines.extend([
            String::new(),
            format!(
                "{:>5}  {} ({}.{}, {size})",
                set.total(),
                set.title,
                set.kind.get_name(),
                set.key
            ),
        ]);
        let pieces = set
            .pieces
            .iter()
            .filter(|piece| set.pieces.len() > 1 || piece.name != set.title);
        lines.extend(
            pieces.map(|piece| format!("{:>10} × {}  [{}]", piece.count, piece.name, piece.id)),
        );
    }
    lines
        .iter()
        .map(|line| sanitize_line(line))
        .collect::<Vec<_>>()
        .join("\n")
}

fn serialize_contents(game: &Game) -> serde_json::Value {
    let sets = game.sets.iter().map(|set| {
        let pieces: Vec<_> = set
            .pieces
            .iter()
            .map(|piece| json!({ "id": piece.id, "name": piece.name, "count": piece.count }))
            .collect();
        json!({ "name": set.key, "kind": set.kind.get_name(), "total": set.total(), "pieces": pieces })
    });
    json!({ "game": game.name, "sets": sets.collect::<Vec<_>>() })
}
