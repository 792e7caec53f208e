//! Creates a game round a designer's own card list, with a set for each tab that holds cards.
//!
//! Whatever the reader finds ambiguous is decided here, written into the manifest and reported.

mod ambiguities;
mod back_columns;
mod images;
mod plan;
mod slots;
mod statistics;
mod tabs;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use images::ImageFinder;
use plan::SetPlan;
pub(crate) use plan::{ImportChoice, quote};

use super::FileBundle;
use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::input::Files;
use crate::manifest::FILE_NAME;
use crate::manifest::table::{self, TabSelection, Table, TableOptions};
use crate::output::create_write_error;
use crate::project::{LoadedGame, Options, Project};
use crate::strings;

/// A set gets the first of these that holds all its text.
const SIZES: [&str; 3] = ["poker", "tarot", "jumbo"];

/// A list may name images that are still to be made, or hold another program's placeholders.
const ALLOWED_CODES: [(Code, &str); 3] = [
    (
        Code::MissingPicture,
        "the list names pictures that are not here",
    ),
    (Code::UnknownIcon, "the list names icons that are not here"),
    (
        Code::ForeignPlaceholder,
        "cells hold another program's {{ }}, which print as typed",
    ),
];

/// The list to import.
pub(crate) struct ImportSource {
    pub directory: PathBuf,
    /// From `directory`, and from the new game's directory.
    pub path: PathBuf,
    /// The Google Sheets link that the file is a copy of.
    pub link: Option<String>,
}

/// A new game's files, and the choices that were made for it.
#[derive(Default)]
pub(crate) struct NewGame {
    pub bundle: FileBundle,
    pub choices: Vec<ImportChoice>,
}

/// A game called `game_name` with the cards in `source`. It holds the files that `game_directory` lacks.
///
/// # Errors
/// The list cannot be read at all.
pub(crate) fn import_list(
    game_name: &str,
    source: &ImportSource,
    game_directory: &Path,
) -> Result<NewGame> {
    let files = Files::new(&source.directory, Some(&source.directory))?;
    let options = TableOptions {
        tabs: TabSelection::AllVisible,
        ..TableOptions::default()
    };
    let file = table::read_data_file(&files, &source.path, &options)?;
    let has_several_tabs = file.tables.len() + file.skipped_tabs.len() > 1;
    let (card_tables, mut choices) = tabs::select_card_tabs(file.tables, &file.skipped_tabs);
    if card_tables.is_empty() {
        return Err(
            Diagnostic::new(Code::Data, format!("`{}` is empty", file.path.display())).add_hint(
                "write a row of headers, such as `name` and `count`, and then a row for each card",
            ),
        );
    }

    let mut bundle = FileBundle::default();
    let mut image_finder = ImageFinder::new(&files);
    let mut keys = HashSet::new();
    let mut plans = Vec::new();
    let is_single_set = card_tables.len() == 1;
    for table in card_tables {
        let title = table.grid.tab_name.clone().filter(|_| !is_single_set);
        let mut plan = SetPlan::new(create_set_key(title.as_deref(), &mut keys), title, SIZES[0]);
        plan.tab_name = table
            .grid
            .tab_name
            .clone()
            .filter(|_| has_several_tabs || source.link.is_some());
        let mut table: Table = ambiguities::resolve(
            table,
            file.encoding_guess.as_ref(),
            &files,
            &source.path,
            &mut plan,
        )?;
        let back_columns = back_columns::assign_back_columns(&mut table, &mut plan);
        slots::assign_slots(&table, &back_columns, &mut image_finder, &mut plan);
        plans.push(plan);
    }
    bundle.add_file(&source.path, files.read_bytes(&source.path)?);
    image_finder.copy_images(&mut bundle);

    let data = source
        .link
        .clone()
        .unwrap_or_else(|| source.path.to_string_lossy().into());
    let format_manifest =
        |plans: &[SetPlan]| plan::format_manifest(game_name, &data, plans, &choices);
    fit_sets(&mut plans, &bundle, &format_manifest)?;
    bundle.add_file(FILE_NAME, format_manifest(&plans).into_bytes());
    if dunce::canonicalize(game_directory)
        .is_ok_and(|directory| directory == files.get_game_directory())
    {
        bundle.retain_file(Path::new(FILE_NAME));
    }
    choices.extend(plans.iter().flat_map(SetPlan::list_choices));
    Ok(NewGame { bundle, choices })
}

fn create_set_key(tab_name: Option<&str>, used_keys: &mut HashSet<String>) -> String {
    let base = tab_name
        .map(strings::to_slug)
        .filter(|slug| !slug.is_empty())
        .unwrap_or_else(|| "deck".into());
    let mut key = base.clone();
    for suffix in 2.. {
        if used_keys.insert(key.clone()) {
            break;
        }
        key = format!("{base}-{suffix}");
    }
    key
}

/// Builds the game on trial, to give each set the smallest size that holds its text and the codes to allow.
fn fit_sets(
    plans: &mut [SetPlan],
    content: &FileBundle,
    format_manifest: &dyn Fn(&[SetPlan]) -> String,
) -> Result<()> {
    let trial_directory =
        tempfile::tempdir().map_err(|error| create_write_error(&std::env::temp_dir(), &error))?;
    content.write_files(trial_directory.path())?;
    let manifest_path = trial_directory.path().join(FILE_NAME);
    let options = Options::default();
    let mut larger_sizes = SIZES[1..].iter();
    loop {
        std::fs::write(&manifest_path, format_manifest(plans))
            .map_err(|error| create_write_error(&manifest_path, &error))?;
        let (files, name) = LoadedGame::locate_manifest(&manifest_path, &options)?;
        let report = Project::open_allowing_errors(files, &name, &options)
            .map_or_else(|report| report, |project| project.report);
        let mut needs_larger_size = false;
        let size = larger_sizes.next();
        for plan in plans.iter_mut() {
            for (code, reason) in ALLOWED_CODES {
                if has_diagnostic(&report, code, &plan.key) {
                    plan.allow(code, reason);
                }
            }
            if let Some(size) = size.filter(|_| has_diagnostic(&report, Code::Overflow, &plan.key))
            {
                plan.enlarge(size);
                needs_larger_size = true;
            }
        }
        if !needs_larger_size {
            return Ok(());
        }
    }
}

fn has_diagnostic(report: &Report, code: Code, set_key: &str) -> bool {
    let is_in_set = |path: &String| path.split('/').next() == Some(set_key);
    report.iter().any(|diagnostic| {
        diagnostic.code == code
            && (diagnostic.pieces.is_empty() || diagnostic.pieces.iter().any(is_in_set))
    })
}
