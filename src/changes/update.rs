//! Lays out an update: the sheets to print, and the copies to remove, so that a printed box matches the game.

use std::collections::HashMap;
use std::sync::Mutex;

use kurbo::Rect;

use super::change::{Change, ChangeKind};
use super::comparison::Changes;
use crate::concurrency::lock_mutex;
use crate::diagnostics::Result;
use crate::face::RenderedPiece;
use crate::print::{PrintOptions, PrintRun, UpdateRecord};
use crate::record::Entry;

/// The pieces that an update prints.
pub(crate) struct Update<'a> {
    changes: &'a Changes<'a>,
    pieces: Vec<RenderedPiece>,
    /// For each of `pieces`, the index of its entry in the record.
    entry_indices: Vec<usize>,
    /// For each of `pieces`, what it replaces of a board in the box, if it is not printed whole.
    patches: Vec<Option<BoardPatch>>,
}

struct BoardPatch {
    change_index: usize,
    areas: Vec<Rect>,
}

pub(crate) struct UpdateLayout<'a> {
    /// `None` if there is nothing to print. Its PDF records the whole box as it will then stand.
    pub run: Option<PrintRun<'a>>,
    pub removals: Vec<Removal<'a>>,
}

/// Copies to remove from the box.
pub(crate) struct Removal<'a> {
    pub entry: &'a Entry,
    pub copies: usize,
    pub reason: RemovalReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum RemovalReason {
    /// A new version is printed.
    Replaced,
    /// Only some parts of a split board are printed, and only those are taken out.
    PartsReplaced {
        printed_parts: usize,
        total_parts: usize,
    },
    /// The game no longer has the piece.
    Removed,
    /// The game has fewer copies.
    Surplus,
}

#[derive(Clone, Copy, Default)]
struct PartCounts {
    printed: usize,
    total: usize,
}

struct PatchLayout<'a> {
    run: Option<Result<PrintRun<'a>>>,
    /// The part counts of each patched board, by the index of its change.
    part_counts: HashMap<usize, PartCounts>,
}

impl Changes<'_> {
    pub(crate) fn plan_update(&self) -> Update<'_> {
        let mut update = Update {
            changes: self,
            pieces: Vec::new(),
            entry_indices: Vec::new(),
            patches: Vec::new(),
        };
        for (change_index, change) in self.items.iter().enumerate() {
            let Some((after, rendered)) = change
                .after
                .as_ref()
                .and_then(|after| Some((after, after.rendered?)))
            else {
                continue;
            };
            // Only a board that is in the box can be patched; a further copy is printed whole.
            let patch = change.get_changed_areas().map(|areas| BoardPatch {
                change_index,
                areas,
            });
            let patched_copies = if patch.is_some() {
                change.print_count.min(change.removal_count)
            } else {
                0
            };
            for (copies, patch) in [
                (patched_copies, patch),
                (change.print_count - patched_copies, None),
            ] {
                if copies > 0 {
                    update.pieces.push(RenderedPiece {
                        copy_count: copies,
                        ..rendered.clone()
                    });
                    update.entry_indices.push(after.index);
                    update.patches.push(patch);
                }
            }
        }
        update
    }
}

impl Update<'_> {
    pub(crate) fn lay_out(&self, options: &PrintOptions) -> Result<UpdateLayout<'_>> {
        let mut layout = self.lay_out_patches(options, &|_| true);
        // A change that intersects no part cannot be located, so that board is printed whole.
        if layout
            .part_counts
            .values()
            .any(|counts| counts.printed == 0)
        {
            let first_counts = layout.part_counts;
            let is_located = |index| {
                first_counts
                    .get(&index)
                    .is_some_and(|counts| counts.printed > 0)
            };
            layout = self.lay_out_patches(options, &is_located);
        }
        let PatchLayout { run, part_counts } = layout;
        let run = run.transpose()?.map(|run| {
            let baseline_entries = self.changes.baseline.record.pieces.iter();
            let last_update = baseline_entries
                .map(|entry| entry.printed.update)
                .max()
                .unwrap_or(0);
            run.with_update_record(UpdateRecord {
                record: self.changes.record.clone(),
                entry_indices: self.entry_indices.clone(),
                update_number: last_update.saturating_add(1),
            })
        });
        let changes = self.changes.items.iter().enumerate();
        let removals = changes
            .flat_map(|(index, change)| list_removals(change, part_counts.get(&index).copied()));
        Ok(UpdateLayout {
            run,
            removals: removals.collect(),
        })
    }

    /// Lays out the pieces. A board is patched only if `may_patch` accepts the index of its change.
    fn lay_out_patches(
        &self,
        options: &PrintOptions,
        may_patch: &(dyn Fn(usize) -> bool + Sync),
    ) -> PatchLayout<'_> {
        let part_counts = Mutex::new(HashMap::<usize, PartCounts>::new());
        let patches = &self.patches;
        let is_part_printed = |item: usize, part: Rect| {
            let Some(patch) = patches[item]
                .as_ref()
                .filter(|patch| may_patch(patch.change_index))
            else {
                return true;
            };
            let is_printed = patch
                .areas
                .iter()
                .any(|area| !area.intersect(part).is_zero_area());
            let mut part_counts = lock_mutex(&part_counts);
            let counts = part_counts.entry(patch.change_index).or_default();
            counts.total += 1;
            counts.printed += usize::from(is_printed);
            is_printed
        };
        let run = (!self.pieces.is_empty()).then(|| {
            PrintRun::from_pieces(
                self.changes.project,
                &self.pieces,
                options,
                &is_part_printed,
            )
        });
        PatchLayout {
            run,
            part_counts: std::mem::take(&mut lock_mutex(&part_counts)),
        }
    }
}

fn list_removals<'a>(change: &'a Change, part_counts: Option<PartCounts>) -> Vec<Removal<'a>> {
    let Some(entry) = change.before.as_ref().map(|before| &before.entry) else {
        return Vec::new();
    };
    let mut removals = Vec::new();
    let mut copies = change.removal_count;
    if let Some(counts) = part_counts.filter(|counts| counts.printed < counts.total) {
        let reason = RemovalReason::PartsReplaced {
            printed_parts: counts.printed,
            total_parts: counts.total,
        };
        let patched_copies = change.print_count.min(change.removal_count);
        removals.push(Removal {
            entry,
            copies: patched_copies,
            reason,
        });
        copies -= patched_copies;
    }
    let reason = match change.kind {
        ChangeKind::Changed | ChangeKind::Unknown => RemovalReason::Replaced,
        ChangeKind::Removed => RemovalReason::Removed,
        ChangeKind::Added | ChangeKind::Copies | ChangeKind::Renamed => RemovalReason::Surplus,
    };
    removals.push(Removal {
        entry,
        copies,
        reason,
    });
    removals.retain(|removal| removal.copies > 0);
    removals
}
