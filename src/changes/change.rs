//! The difference between the old and the new state of one piece.

use kurbo::Rect;

use super::faces::Appearance;
use crate::expr;
use crate::face::RenderedPiece;
use crate::record::{CellGrid, Entry};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ChangeKind {
    /// A face looks different.
    Changed,
    /// The baseline's fingerprint does not tell whether a face looks different, so it is reprinted.
    Unknown,
    Added,
    Removed,
    /// The appearance is the same, but the copy count differs.
    Copies,
    /// Only its id or set differs.
    Renamed,
}

impl ChangeKind {
    pub(crate) const ALL: [Self; 6] = [
        Self::Changed,
        Self::Unknown,
        Self::Added,
        Self::Removed,
        Self::Copies,
        Self::Renamed,
    ];

    pub(crate) fn get_name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Unknown => "unknown",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Copies => "copies",
            Self::Renamed => "renamed",
        }
    }
}

/// A piece in the baseline or in the current game.
#[derive(Clone)]
pub(crate) struct PieceState<'a> {
    pub entry: Entry,
    /// `None` if the baseline is a PDF, whose record has no faces or fields.
    pub rendered: Option<&'a RenderedPiece>,
    pub(super) appearance: Appearance,
    /// The index of `entry` in its record.
    pub(super) index: usize,
}

/// A piece that differs. At least one of `before` and `after` is present.
pub(crate) struct Change<'a> {
    pub kind: ChangeKind,
    pub before: Option<PieceState<'a>>,
    pub after: Option<PieceState<'a>>,
    /// The number of copies of `after` to print.
    pub print_count: usize,
    /// The number of copies of `before` to remove from the box.
    pub removal_count: usize,
}

pub(crate) struct FieldChange {
    pub field: String,
    pub before: String,
    pub after: String,
}

impl<'a> Change<'a> {
    /// Returns the current entry, or the baseline's if the piece was removed.
    pub(crate) fn get_entry(&self) -> &Entry {
        &self
            .after
            .as_ref()
            .or(self.before.as_ref())
            .expect("a change is of a piece")
            .entry
    }

    pub(super) fn get_states(&self) -> Option<(&PieceState<'a>, &PieceState<'a>)> {
        self.before.as_ref().zip(self.after.as_ref())
    }

    /// Returns the names of the faces that differ: `front`, `back`, both or neither.
    pub(crate) fn get_changed_faces(&self) -> Vec<&'static str> {
        let Some((before, after)) = self.get_states() else {
            return Vec::new();
        };
        let faces = [
            ("front", before.appearance.front != after.appearance.front),
            ("back", before.appearance.back != after.appearance.back),
        ];
        faces
            .into_iter()
            .filter_map(|(face, differs)| differs.then_some(face))
            .collect()
    }

    /// Whether every face that differs has a filter or mask and a version 1 fingerprint. That fingerprint
    /// includes usvg's `Debug` text, so it differs between versions of usvg even if the pixels do not.
    pub(super) fn is_incomparable(&self) -> bool {
        let Some((before, after)) = self.get_states() else {
            return false;
        };
        let Some(rendered) = after.rendered else {
            return false;
        };
        let faces = [
            (
                Some(before.entry.front),
                Some(&rendered.front),
                before.appearance.front != after.appearance.front,
            ),
            (
                before.entry.back,
                rendered.back.as_ref(),
                before.appearance.back != after.appearance.back,
            ),
        ];
        faces
            .into_iter()
            .filter(|(.., differs)| *differs)
            .all(|(recorded, face, _)| {
                recorded.zip(face).is_some_and(|(recorded, face)| {
                    recorded.is_version_1() && face.drawing.has_effects()
                })
            })
    }

    /// Returns the public fields that differ, or `None` unless both the revision and the game have the piece.
    pub(crate) fn get_field_changes(&self) -> Option<Vec<FieldChange>> {
        let before = self.before.as_ref()?.rendered?;
        let after = self.after.as_ref()?.rendered?;
        let format_field = |rendered: &RenderedPiece, name: &str| {
            rendered
                .piece
                .fields
                .get(name)
                .map(|value| expr::format_value(value).into())
                .unwrap_or_default()
        };
        let removed_names = before
            .piece
            .fields
            .keys()
            .filter(|name| !after.piece.fields.contains_key(*name));
        let names = after.piece.fields.keys().chain(removed_names);
        let public_names = names.filter(|name| {
            !before.set.is_private_column(name) && !after.set.is_private_column(name)
        });
        let fields = public_names.map(|name| FieldChange {
            field: name.to_string(),
            before: format_field(before, name),
            after: format_field(after, name),
        });
        Some(fields.filter(|field| field.before != field.after).collect())
    }

    /// Returns the changed areas of a large board, in millimetres on its front, or `None` if they are unknown.
    pub(crate) fn get_changed_areas(&self) -> Option<Vec<Rect>> {
        let (before, after) = self.get_states()?;
        let rendered = after.rendered?;
        let grid = CellGrid::from_set(&rendered.set)?;
        if before.entry.front.is_version_1() {
            grid.find_changed_cells(&before.entry.cells, &grid.hash_version_1_cells(rendered))
        } else {
            grid.find_changed_cells(&before.entry.cells, &after.entry.cells)
        }
    }
}
