//! Unit tests of the rulebook check, from a manifest and a rulebook's text to statuses and diagnostics.

mod matching;
mod mutation;
mod properties;
mod sections;
mod wordings;

use std::path::Path;

use super::{Catalog, ComponentList, Document, check_document};
use crate::diagnostics::{Code, Diagnostic, Report, Source};
use crate::game::{Game, Resolver};
use crate::input::{Files, MemorySource};
use crate::manifest::{FILE_NAME, Manifest};

const FARM: &str = r#"game.players = "2-4"
[cards.animals]
title = "animal cards"
pieces = [
  { name = "Cow", type = "cattle", count = 12 },
  { name = "Ox", type = "cattle", count = 3 },
  { name = "Gray Wolf", level = 2, count = 5 },
  { name = "Ace in the Hole", count = 4 },
]
[tiles.land]
title = "map tiles"
pieces = [
  { name = "Field", terrain = "farmland", count = 12 },
  { name = "Lane", terrain = "suburb", count = 8 },
  { name = "Mall", terrain = "city", count = 5 },
]
[boards.valley]
grid = { shape = "hex", radius = 3 }
[supplies]
dice.count = 6
cubes.count = 120
pawns = { count = 4, each = { color = ["red", "blue", "green", "yellow"] } }
[disks]
tractors.count = "players"
coins.pieces = [{ name = "Gold", value = 5, count = 10 }, { name = "Silver", value = 1, count = 20 }]
[standees.sights]
pieces = [{ name = "Two Towers", count = 4 }, { name = "A Storm", count = 2 }, { name = "Draw 2", count = 8 }]
"#;

/// A game at each of its player counts.
struct TestGame {
    manifest: Manifest,
    games: Vec<Game>,
}

impl TestGame {
    /// `sets` is the manifest after its first line.
    fn new(sets: &str) -> Self {
        let source =
            MemorySource::default().with_file(FILE_NAME, format!("game.name = 'Test'\n{sets}"));
        Self::from_files(&Files::from_memory(source))
    }

    fn with_terms(sets: &str, terms: &str) -> Self {
        Self::new(&format!(
            "{sets}\n[rulebook]\nfile = 'rules.md'\nterms = {{ {terms} }}"
        ))
    }

    fn from_files(files: &Files) -> Self {
        let mut report = Report::default();
        let Some(manifest) = Manifest::read(files, Path::new(FILE_NAME), &mut report) else {
            panic!("{report}");
        };
        let mut resolver = Resolver::new(&manifest, &[], &mut report).unwrap();
        let player_counts = manifest
            .game
            .players
            .unwrap_or_default()
            .get_checked_range();
        let games = player_counts
            .map(|players| resolver.resolve_game(players, &mut report))
            .collect();
        drop(resolver);
        assert!(!report.has_errors(), "{report}");
        Self { manifest, games }
    }

    fn read_list(
        &self,
        text: &str,
        heading: Option<&str>,
    ) -> (Option<ComponentList>, Vec<Diagnostic>) {
        let games: Vec<&Game> = self.games.iter().collect();
        let mut report = Report::default();
        let catalog = Catalog::new(&self.manifest, &games, &mut report);
        let document =
            Document::fill_expressions(Source::new("rules.md", text), &games, &mut report);
        let list = check_document(&document, heading, &catalog, &mut report);
        (list, report.into_iter().collect())
    }

    fn check_text(&self, text: &str) -> Vec<Diagnostic> {
        self.read_list(text, None).1
    }

    /// Checks `list`, which starts on line 3, and drops the warnings about the sets that it omits.
    fn check_claims(&self, list: &str) -> Vec<Diagnostic> {
        let mut diagnostics = self.check_text(&format!("# Components\n\n{list}\n"));
        diagnostics.retain(|diagnostic| diagnostic.code != Code::RulebookOmission);
        diagnostics
    }
}

/// Replaces each `«right|wrong»` in `text` with one of its variants.
fn select_variant(text: &str, is_right: bool) -> String {
    let parts = text.split(['«', '»']).enumerate();
    let variants =
        parts.map(
            |(index, part)| match part.split_once('|').filter(|_| index % 2 == 1) {
                Some((right, _)) if is_right => right,
                Some((_, wrong)) => wrong,
                None => part,
            },
        );
    variants.collect()
}

fn get_codes(diagnostics: &[Diagnostic]) -> Vec<Code> {
    diagnostics
        .iter()
        .map(|diagnostic| diagnostic.code)
        .collect()
}

fn get_messages(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().map(Diagnostic::to_string).collect()
}

#[track_caller]
fn assert_no_failures(failures: &[String]) {
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
