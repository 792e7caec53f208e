//! Runs the load, render and check phases in order, and collects their diagnostics in one report.

use std::path::Path;
use std::sync::Arc;

use super::cache::ProjectCache;
use super::load::LoadedGame;
use super::options::Options;
use super::selection::Selection;
use crate::check::{self, RuleResult};
use crate::concurrency::drop_in_background;
use crate::diagnostics::{Report, Severity};
use crate::face::{self, FaceRenderer, RenderedPiece};
use crate::game::{Game, Piece, Set};
use crate::input::Files;
use crate::manifest::FILE_NAME;

/// A game that has been rendered and checked.
pub struct Project {
    pub(crate) loaded_game: LoadedGame,
    /// The options with which it was opened.
    pub options: Options,
    pub(crate) face_renderer: FaceRenderer,
    /// The pieces to print, in order.
    pub(crate) rendered_pieces: Vec<RenderedPiece>,
    /// The result of each total and rule.
    pub(crate) rule_results: Vec<RuleResult>,
    /// Every diagnostic. If it has errors, the rendered pieces may be incomplete or wrong.
    pub report: Report,
}

impl Project {
    /// Loads, renders and checks the game whose directory or manifest is `path`.
    ///
    /// # Errors
    /// All the diagnostics, if any of them is an error.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Report> {
        let (files, manifest_name) = LoadedGame::locate_manifest(path.as_ref(), options)?;
        Self::open_allowing_errors(files, &manifest_name, options)?.reject_errors()
    }

    /// Like [`open`](Self::open), for the `game.toml` of `files`, which may come from any source.
    pub fn open_files(files: Files, options: &Options) -> Result<Self, Report> {
        Self::open_allowing_errors(Arc::new(files), Path::new(FILE_NAME), options)?.reject_errors()
    }

    /// Like [`open`](Self::open), but returns a project with errors too, if the game can be loaded at all.
    pub(crate) fn open_allowing_errors(
        files: Arc<Files>,
        manifest_name: &Path,
        options: &Options,
    ) -> Result<Self, Report> {
        let mut cache = ProjectCache::default();
        let result = Self::open_with_cache(files, manifest_name, options, &mut cache);
        drop_in_background(cache);
        result
    }

    /// Reuses the work of earlier loads that is still valid in `cache`, and updates `cache` for the next
    /// load. Returns a project with errors too, if the game can be loaded at all.
    pub(crate) fn open_with_cache(
        files: Arc<Files>,
        manifest_name: &Path,
        options: &Options,
        cache: &mut ProjectCache,
    ) -> Result<Self, Report> {
        let mut report = Report::default();
        let Some(loaded_game) =
            LoadedGame::load_manifest(files, manifest_name, options, &mut report)
        else {
            return Err(report);
        };
        // The counts need no faces, and their diagnostics are listed before those of any face.
        let games: Vec<&Game> = loaded_game.games.iter().collect();
        let rule_results = check::check_counts(
            &loaded_game.manifest,
            &games,
            &loaded_game.files,
            &mut report,
        );
        let mut project = Self::render_game(loaded_game, rule_results, options, cache, report);
        project.check_game(cache);
        // This comes last, so that low ink changes no diagnostic.
        if options.low_ink {
            cache.convert_to_low_ink(&mut project.rendered_pieces);
        }
        Ok(project)
    }

    /// The render phase: renders the pieces that `options` selects.
    fn render_game(
        loaded_game: LoadedGame,
        rule_results: Vec<RuleResult>,
        options: &Options,
        cache: &mut ProjectCache,
        mut report: Report,
    ) -> Self {
        let game = loaded_game.get_game();
        let selection = Selection::resolve_selectors(&options.only, game, &mut report);
        let is_selected = |set: &Set, piece: &Piece| selection.contains_piece(set, piece);
        let mut renderer = FaceRenderer::with_cache(
            loaded_game.files.clone(),
            &loaded_game.manifest.icons,
            loaded_game.manifest.game.languages.first().map(|tag| tag.0),
            options.draft,
            std::mem::take(&mut cache.render_cache),
            &mut report,
        );
        let pieces = face::render_game(game, &renderer, options.low_ink, &is_selected, &mut report);
        cache.render_cache = renderer.take_cache(!report.has_fatal());
        Self {
            loaded_game,
            options: options.clone(),
            face_renderer: renderer,
            rendered_pieces: pieces,
            rule_results,
            report,
        }
    }

    /// The check phase: adds the diagnostics that depend on rendering, then applies `allow` and `--draft`.
    fn check_game(&mut self, cache: &mut ProjectCache) {
        let manifest = &self.loaded_game.manifest;
        let report = &mut self.report;
        cache.check_faces(&self.rendered_pieces, report);
        report.extend(self.loaded_game.files.get_encoding_warnings());
        // A piece that was not rendered may be the only one that uses a var.
        if self.options.only.is_empty() && !report.has_fatal() {
            check::check_unused_vars(manifest, self.loaded_game.get_game(), report);
        }
        check::remove_allowed_diagnostics(manifest, report);
        if self.options.draft {
            downgrade_nonfatal_errors(report);
        }
    }

    /// Returns the project, or its diagnostics if any of them is an error.
    pub(crate) fn reject_errors(self) -> Result<Self, Report> {
        if self.report.has_errors() {
            Err(self.report)
        } else {
            Ok(self)
        }
    }

    /// Returns the game at the player count that is printed.
    pub fn game(&self) -> &Game {
        self.loaded_game.get_game()
    }
}

fn downgrade_nonfatal_errors(report: &mut Report) {
    report.retain(|diagnostic| {
        if !diagnostic.code.is_fatal() {
            diagnostic.severity = diagnostic.severity.min(Severity::Warning);
        }
        true
    });
}
