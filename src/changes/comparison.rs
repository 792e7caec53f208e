//! Compares a game with a baseline, and builds the print record of the updated box. Formats no text.

use std::collections::HashSet;

use super::baseline::Baseline;
use super::change::{Change, ChangeKind, PieceState};
use super::faces::{Appearance, FaceIndex};
use super::matching::{find_matches, list_changes};
use super::note::ComparisonNote;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::project::Project;
use crate::record::{Entry, Identity, Label, Record};
use crate::strings;

/// How a game differs from an earlier state.
pub(crate) struct Changes<'a> {
    pub project: &'a Project,
    pub baseline: &'a Baseline,
    /// In the game's order, and then the pieces that were removed.
    pub items: Vec<Change<'a>>,
    pub notes: Vec<ComparisonNote>,
    /// The record after the update: an entry for each rendered piece, then those excluded by `--only`.
    pub(super) record: Record,
}

impl<'a> Changes<'a> {
    /// Compares the rendered pieces of `project` with `baseline`. Pieces excluded by `only` count as unchanged.
    ///
    /// # Errors
    /// `baseline` is a PDF of another game.
    pub(crate) fn from_baseline(baseline: &'a Baseline, project: &'a Project) -> Result<Self> {
        let mut record = Record {
            update: true,
            ..Record::from_pieces(project, &project.rendered_pieces)
        };
        let has_version_1 = baseline
            .record
            .pieces
            .iter()
            .any(|entry| entry.front.is_version_1());
        let faces = FaceIndex::new(&record.pieces, &project.rendered_pieces, has_version_1);
        let before = baseline
            .record
            .pieces
            .iter()
            .enumerate()
            .map(|(index, entry)| PieceState {
                entry: entry.clone(),
                rendered: baseline.get_rendered_piece(index),
                appearance: faces.get_appearance(entry),
                index,
            });
        let before: Vec<_> = before.collect();
        let after = record
            .pieces
            .iter()
            .zip(&project.rendered_pieces)
            .enumerate()
            .map(|(index, (entry, rendered))| PieceState {
                entry: entry.clone(),
                rendered: Some(rendered),
                appearance: Appearance::from_entry(entry),
                index,
            });
        let after: Vec<_> = after.collect();
        check_same_game(baseline, &record, &before, &after)?;

        let (mut before, uncompared) = partition_by_selection(before, &after, project);
        let matches = find_matches(&before, &after);
        for (state, old_index) in after.iter().zip(&matches) {
            let Some(old_state) = old_index.map(|index| &mut before[index]) else {
                continue;
            };
            restore_label(&mut old_state.entry, &state.entry);
            if old_state.appearance == state.appearance {
                copy_print_details(&old_state.entry, &mut record.pieces[state.index]);
            }
        }
        record
            .pieces
            .extend(uncompared.into_iter().map(|state| state.entry));

        let mut list = list_changes(before, after, &matches);
        for change in list
            .iter_mut()
            .filter(|change| change.kind == ChangeKind::Changed && change.is_incomparable())
        {
            change.kind = ChangeKind::Unknown;
        }
        let notes = collect_notes(baseline, &record, &list);
        Ok(Self {
            project,
            baseline,
            items: list,
            notes,
            record,
        })
    }

    /// Returns the number of copies to print.
    pub(crate) fn count_to_print(&self) -> usize {
        self.items.iter().map(|change| change.print_count).sum()
    }

    /// Returns the number of copies to remove from the box.
    pub(crate) fn count_to_remove(&self) -> usize {
        self.items.iter().map(|change| change.removal_count).sum()
    }
}

/// Splits `before` into the pieces that `--only` selects and the rest.
fn partition_by_selection<'a>(
    before: Vec<PieceState<'a>>,
    after: &[PieceState],
    project: &Project,
) -> (Vec<PieceState<'a>>, Vec<PieceState<'a>>) {
    let options = &project.options;
    if options.only.is_empty() {
        return (before, Vec::new());
    }
    let sets = project.game().sets.iter();
    let pieces = sets.flat_map(|set| {
        set.pieces
            .iter()
            .map(|piece| (&set.key, Entry::hash_text(&piece.id)))
    });
    let current_ids: HashSet<_> = pieces.collect();
    let selected_ids: HashSet<_> = after
        .iter()
        .map(|state| (&state.entry.set, state.entry.get_id_hash()))
        .collect();
    let selected_names: HashSet<_> = after
        .iter()
        .map(|state| (&state.entry.set, state.entry.get_name_hash()))
        .collect();
    before.into_iter().partition(|PieceState { entry, .. }| {
        let id = (&entry.set, entry.get_id_hash());
        // The id of a piece that shares its name changes with its fields.
        let is_former_id = !current_ids.contains(&id)
            && selected_names.contains(&(&entry.set, entry.get_name_hash()));
        options.only.contains(&entry.set) || selected_ids.contains(&id) || is_former_id
    })
}

/// Restores a hidden label if the game still has a piece with the same id and name.
fn restore_label(before: &mut Entry, after: &Entry) {
    let is_same = before.get_id_hash() == after.get_id_hash()
        && before.get_name_hash() == after.get_name_hash();
    if let Some(label) = after
        .get_label()
        .filter(|_| is_same && before.get_label().is_none())
    {
        // The words on the front may have changed.
        before.identity = Identity::Readable(Label {
            words: String::new(),
            text: String::new(),
            ..label.clone()
        });
    }
}

/// Keeps the print location and cell hashes of an unchanged piece, which describe its physical copies.
fn copy_print_details(before: &Entry, after: &mut Entry) {
    after.printed = before.printed;
    // This version may draw the same inputs differently, and its parts must not be mixed with printed ones.
    if !before.front.is_version_1() {
        after.cells.clone_from(&before.cells);
    }
}

fn is_other_title(baseline: &Baseline, current: &Record) -> bool {
    strings::to_slug(&baseline.record.game) != strings::to_slug(&current.game)
}

/// Rejects a PDF of another game. A different title is accepted if over half of the fronts match.
fn check_same_game(
    baseline: &Baseline,
    current: &Record,
    before: &[PieceState],
    after: &[PieceState],
) -> Result<()> {
    if baseline.is_revision() || !is_other_title(baseline, current) {
        return Ok(());
    }
    let old_fronts: HashSet<_> = before.iter().map(|state| state.appearance.front).collect();
    let new_fronts: HashSet<_> = after.iter().map(|state| state.appearance.front).collect();
    if old_fronts.intersection(&new_fronts).count() * 2 > old_fronts.len().min(new_fronts.len()) {
        return Ok(());
    }
    let message = format!(
        "`{}` is a print of another game, `{}`, not of `{}`",
        baseline.name, baseline.record.game, current.game
    );
    Err(Diagnostic::new(Code::Since, message)
        .add_hint("name a PDF of this game, or build it whole without --since"))
}

fn collect_notes(baseline: &Baseline, current: &Record, changes: &[Change]) -> Vec<ComparisonNote> {
    let old = &baseline.record;
    let notes = [
        baseline.note.clone(),
        is_other_title(baseline, current).then(|| ComparisonNote::OtherTitle {
            baseline_title: old.game.clone(),
        }),
        (old.players != current.players).then_some(ComparisonNote::OtherPlayerCount {
            baseline_players: old.players,
        }),
        (old.low_ink != current.low_ink).then_some(ComparisonNote::OtherInk {
            baseline_low_ink: old.low_ink,
        }),
        changes
            .iter()
            .any(|change| change.kind == ChangeKind::Unknown)
            .then_some(ComparisonNote::IncomparableFingerprints),
    ];
    notes.into_iter().flatten().collect()
}
