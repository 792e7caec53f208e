//! Decides which faces of a baseline are interchangeable with faces of the game.

use std::collections::HashMap;

use crate::drawing::AppearanceHasher;
use crate::face::RenderedPiece;
use crate::record::{Entry, FaceFingerprints, Fingerprint, hash_appearance};

/// The fingerprints of a piece's faces. Pieces with equal appearances are interchangeable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Appearance {
    pub front: Fingerprint,
    pub back: Option<Fingerprint>,
}

/// The appearance fingerprint of each of the game's faces, by its other fingerprints.
#[derive(Default)]
pub(super) struct FaceIndex {
    by_input: HashMap<Fingerprint, Fingerprint>,
    by_version_1: HashMap<Fingerprint, Fingerprint>,
    /// By the appearance with its ignored objects, which a print from before they were marked has recorded.
    by_whole_appearance: HashMap<Fingerprint, Fingerprint>,
}

impl FaceIndex {
    /// `entries` holds the entry of each of `pieces`.
    pub(crate) fn new(entries: &[Entry], pieces: &[RenderedPiece], needs_version_1: bool) -> Self {
        let mut index = Self::default();
        let hasher = AppearanceHasher::default();
        for (entry, rendered) in entries.iter().zip(pieces) {
            for (fingerprints, face) in std::iter::once(entry.front)
                .chain(entry.back)
                .zip(rendered.iter_faces())
            {
                // Zero means that the inputs are unknown.
                if face.input_fingerprint != 0 {
                    index.by_input.insert(
                        Fingerprint(face.input_fingerprint),
                        fingerprints.get_appearance(),
                    );
                }
                if face.without_ignored_objects.is_some() {
                    index.by_whole_appearance.insert(
                        hash_appearance(face, &hasher),
                        fingerprints.get_appearance(),
                    );
                }
                if needs_version_1 {
                    index.by_version_1.insert(
                        Fingerprint(face.compute_fingerprint()),
                        fingerprints.get_appearance(),
                    );
                }
            }
        }
        index
    }

    /// The appearance of `entry` as this version draws it. A face with the inputs of one of the game's takes
    /// that face's appearance, so it is unchanged if either fingerprint matches.
    pub(crate) fn get_appearance(&self, entry: &Entry) -> Appearance {
        let translate = |fingerprints: FaceFingerprints| {
            let current = match fingerprints {
                FaceFingerprints::Version2 {
                    input_fingerprint,
                    appearance_fingerprint,
                } => self
                    .by_input
                    .get(&input_fingerprint)
                    .or_else(|| self.by_whole_appearance.get(&appearance_fingerprint)),
                FaceFingerprints::Version1(fingerprint) => self.by_version_1.get(&fingerprint),
            };
            current.copied().unwrap_or(fingerprints.get_appearance())
        };
        Appearance {
            front: translate(entry.front),
            back: entry.back.map(translate),
        }
    }
}

impl Appearance {
    /// The appearance that `entry` itself records.
    pub(super) fn from_entry(entry: &Entry) -> Self {
        Self {
            front: entry.front.get_appearance(),
            back: entry.back.map(FaceFingerprints::get_appearance),
        }
    }
}
