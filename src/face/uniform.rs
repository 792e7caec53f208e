//! The font sizes of texts that have `data-shrink="uniform"`: each takes the smallest that a piece of its set
//! needs.
//!
//! Every piece is first rendered alone. A face that is then too large is rendered again with these sizes,
//! which enter its cache key and its fingerprint. The cache thus needs no knowledge of sets.

use std::collections::HashMap;

use super::rendered::{Face, RenderedPiece};
use crate::geometry::Length;

/// By uniform key.
#[derive(Default)]
pub(super) struct UniformSizes(HashMap<u64, Length>);

impl UniformSizes {
    /// Lowers the sizes to those of `piece`.
    pub(super) fn add_piece(&mut self, piece: &RenderedPiece) {
        for (key, size) in piece.iter_all_faces().flat_map(|face| iter_sizes(face)) {
            let smallest = self.0.entry(key).or_insert(size);
            *smallest = smallest.min(size);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a text on `face` is larger than on another piece.
    pub(super) fn is_exceeded_by(&self, face: &Face) -> bool {
        iter_sizes(face).any(|(key, size)| self.0.get(&key).is_some_and(|own| *own < size))
    }

    /// The sizes of the texts on `face`, in painting order.
    pub(super) fn select_sizes(&self, face: &Face) -> Vec<(u64, Length)> {
        iter_sizes(face)
            .filter_map(|(key, _)| Some((key, *self.0.get(&key)?)))
            .collect()
    }
}

fn iter_sizes(face: &Face) -> impl Iterator<Item = (u64, Length)> {
    face.text_sizes.iter().filter_map(|text| text.uniform_size)
}
