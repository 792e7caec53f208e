//! The key by which the output index recognizes a file that is up to date.

use std::hash::{Hash, Hasher};

/// A hash of all that determines a file's bytes, so that an unchanged file need not be drawn again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CacheKey(pub u64);

impl CacheKey {
    pub(crate) fn new(inputs: impl Hash) -> Self {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        // Another version may draw the same face differently.
        (env!("CARGO_PKG_VERSION"), inputs).hash(&mut hasher);
        Self(hasher.finish())
    }
}
