//! The load phase: reads the manifest and its data, and resolves the game at each player count.
//!
//! It opens no template, image or font.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::Options;
use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::game::{Game, Resolver};
use crate::input::Files;
use crate::manifest::{FILE_NAME, Manifest};
use crate::{git, limits, sheet, strings};

/// A game's manifest, and its pieces at each player count. Nothing is rendered yet.
pub(crate) struct LoadedGame {
    pub files: Arc<Files>,
    pub manifest: Manifest,
    /// The manifest's file name in the game's directory.
    pub manifest_name: PathBuf,
    /// The game at each player count that is checked, ascending.
    pub games: Vec<Game>,
    /// The index in `games` of the player count that is printed.
    printed_index: usize,
}

impl LoadedGame {
    /// Returns the file reader and the manifest name of the game whose manifest or directory is `path`.
    pub(crate) fn locate_manifest(path: &Path, options: &Options) -> Result<(Arc<Files>, PathBuf)> {
        let file_name = path.file_name().filter(|_| !path.is_dir());
        let directory = file_name.and(path.parent()).unwrap_or(path);
        let manifest_name = PathBuf::from(file_name.unwrap_or(FILE_NAME.as_ref()));
        let mut files = Files::new(directory, options.root.as_deref())?;
        if options.root.is_none()
            && let Some(work_tree) = git::find_work_tree(files.get_game_directory())
        {
            // A game that was only unpacked inside a repository must not read the repository's other files.
            let game_directory = files.get_game_directory().to_owned();
            let manifest_name = manifest_name.clone();
            let is_tracked = move || git::would_track(&game_directory, &manifest_name);
            files = files.with_conditional_root(work_tree, is_tracked);
        }
        files.image_cache = options.image_cache.clone();
        Ok((Arc::new(files), manifest_name))
    }

    /// Continues past errors in sets. Returns `None` if an error leaves no game to resolve.
    pub(crate) fn load_manifest(
        files: Arc<Files>,
        manifest_name: &Path,
        options: &Options,
        report: &mut Report,
    ) -> Option<Self> {
        let manifest = Manifest::read(&files, manifest_name, report)?;
        let player_count = report.record_error(select_player_count(&manifest, options))?;
        let games = resolve_games(&manifest, options, player_count, report);
        let games = report.record_error(games)?;
        Some(Self {
            printed_index: games.partition_point(|game| game.players < player_count),
            files,
            manifest,
            manifest_name: manifest_name.to_owned(),
            games,
        })
    }

    /// Returns the game at the player count that is printed.
    pub(crate) fn get_game(&self) -> &Game {
        &self.games[self.printed_index]
    }
}

/// Returns the player count to print. Fails if the game does not support it.
fn select_player_count(manifest: &Manifest, options: &Options) -> Result<u32> {
    let range = manifest.game.players.unwrap_or_default();
    let player_count = options.players.unwrap_or(range.get_default_count());
    let is_supported = match manifest.game.players {
        Some(range) => range.contains(player_count),
        None => (1..=limits::MAX_PLAYERS).contains(&player_count),
    };
    if !is_supported {
        let message = format!("this game is for {range} players, not {player_count}");
        return Err(Diagnostic::new(Code::Usage, message)
            .add_hint("choose a count in that range, or change `players` in the manifest"));
    }
    Ok(player_count)
}

/// Resolves the game at `printed_count` and at each other player count that is checked, ascending.
fn resolve_games(
    manifest: &Manifest,
    options: &Options,
    printed_count: u32,
    report: &mut Report,
) -> Result<Vec<Game>> {
    let mut resolver = Resolver::new(manifest, &options.vars, report)?;
    resolver.page_size = sheet::compute_page_size(options.print.with_fallback(&manifest.print));
    // The printed count goes first, so that an error that all counts share gets no hint about a count.
    let mut games = vec![resolver.resolve_game(printed_count, report)];
    let is_limit_exceeded = report
        .iter()
        .any(|diagnostic| diagnostic.code == Code::Limit);
    let Some(range) = manifest.game.players.filter(|_| !is_limit_exceeded) else {
        return Ok(games);
    };
    for player_count in range
        .get_checked_range()
        .filter(|count| *count != printed_count)
    {
        let piece_count = resolver.max_varying_piece_count * range.get_checked_range().count();
        if piece_count > limits::MAX_VARYING_PIECES {
            let message = format!("checking {range} players would make {piece_count} pieces");
            return Err(limits::create_limit_error(
                message,
                limits::MAX_VARYING_PIECES,
            ));
        }
        let mut count_report = Report::default();
        games.push(resolver.resolve_game(player_count, &mut count_report));
        let hint = format!(
            "this happens with {}",
            strings::format_count(player_count as usize, "player")
        );
        report.extend(
            count_report
                .into_iter()
                .map(|diagnostic| diagnostic.add_hint(&hint)),
        );
    }
    games.sort_by_key(|game| game.players);
    Ok(games)
}
