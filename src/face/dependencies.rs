//! What a rendered value depends on, besides its cache key.
//!
//! The record is transitive, so checking a face never visits the images inside its images.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::hash::StableHasher;

/// Returns the current hash of an image file, and records the file as accessed.
pub(crate) type FileHasher<'a> = &'a dyn Fn(&Arc<Path>) -> u64;

#[derive(Default)]
pub(crate) struct Dependencies {
    /// The hash that each image file had.
    file_hashes: BTreeMap<Arc<Path>, u64>,
    /// Stable hashes of the images and fonts, for the input fingerprint.
    input_hashes: BTreeSet<u64>,
    /// These references keep the cache entries of the value's parts alive.
    parts: Vec<Arc<Self>>,
    is_volatile: bool,
    /// The longest chain of `piece:` references in the value.
    shown_piece_depth: usize,
}

impl Dependencies {
    pub(crate) fn add_file(&mut self, path: Arc<Path>, hash: u64) {
        self.file_hashes.insert(path, hash);
    }

    pub(crate) fn add_input_hashes(&mut self, hashes: impl IntoIterator<Item = u64>) {
        self.input_hashes.extend(hashes);
    }

    /// Adds the dependencies of a cached value that this value contains.
    pub(crate) fn add_part(&mut self, part: &Arc<Self>) {
        self.file_hashes.extend(
            part.file_hashes
                .iter()
                .map(|(path, hash)| (path.clone(), *hash)),
        );
        self.input_hashes.extend(&part.input_hashes);
        self.is_volatile |= part.is_volatile;
        self.add_shown_piece_depth(part.shown_piece_depth);
        self.parts.push(part.clone());
    }

    /// Limits the value to the current load. This is for an error that depends on something untracked,
    /// such as a line of the manifest.
    pub(crate) fn mark_volatile(&mut self) {
        self.is_volatile = true;
    }

    pub(crate) fn add_shown_piece_depth(&mut self, depth: usize) {
        self.shown_piece_depth = self.shown_piece_depth.max(depth);
    }

    pub(crate) fn get_shown_piece_depth(&self) -> usize {
        self.shown_piece_depth
    }

    /// Whether a value from an earlier load is still valid.
    pub(crate) fn are_unchanged(&self, hash_file: FileHasher) -> bool {
        !self.is_volatile
            && self
                .file_hashes
                .iter()
                .all(|(path, hash)| hash_file(path) == *hash)
    }

    /// Combines `request_hash` with the images and fonts. Print records store the result.
    pub(crate) fn compute_fingerprint(&self, request_hash: u64) -> u64 {
        let mut hasher = StableHasher::default();
        hasher.write_integer(request_hash);
        for hash in &self.input_hashes {
            hasher.write_integer(*hash);
        }
        hasher.finish()
    }
}
