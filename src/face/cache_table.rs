//! A concurrent map from a content hash to a value that can outlive one load of a game.
//!
//! An entry from an earlier load is returned only after its dependencies have been checked in this one.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, PoisonError, RwLock};

use super::dependencies::{Dependencies, FileHasher};
use crate::concurrency::FastMap;

pub(crate) struct CacheEntry<V> {
    pub value: V,
    pub dependencies: Arc<Dependencies>,
    /// The current load created or validated it.
    is_used: AtomicBool,
}

pub(crate) struct CacheTable<V> {
    entries: RwLock<FastMap<u64, Arc<CacheEntry<V>>>>,
    /// In the current load.
    created_count: AtomicUsize,
}

impl<V> Default for CacheTable<V> {
    fn default() -> Self {
        Self {
            entries: RwLock::default(),
            created_count: AtomicUsize::new(0),
        }
    }
}

impl<V> CacheTable<V> {
    /// No lock is held during `create`, so it may use this table too. When two threads create the same
    /// entry, both get the first result.
    pub(crate) fn get_or_create(
        &self,
        key: u64,
        hash_file: FileHasher,
        create: impl FnOnce(&mut Dependencies) -> V,
    ) -> Arc<CacheEntry<V>> {
        let cached = self
            .entries
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&key)
            .cloned();
        if let Some(entry) = cached
            && (entry.is_used.load(Relaxed) || entry.dependencies.are_unchanged(hash_file))
        {
            entry.is_used.store(true, Relaxed);
            return entry;
        }
        let mut dependencies = Dependencies::default();
        let value = create(&mut dependencies);
        let created = Arc::new(CacheEntry {
            value,
            dependencies: Arc::new(dependencies),
            is_used: true.into(),
        });
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(first) = entries
            .get(&key)
            .filter(|entry| entry.is_used.load(Relaxed))
        {
            return first.clone();
        }
        self.created_count.fetch_add(1, Relaxed);
        entries.insert(key, created.clone());
        created
    }

    /// Removes the entries that show another piece.
    pub(crate) fn remove_piece_images(&self) {
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|_, entry| entry.dependencies.get_shown_piece_depth() == 0);
    }

    /// With `removes_unused`, removes the entries that the load did not use, unless they are part of
    /// another entry. Returns the number of entries that the load created.
    pub(crate) fn finish_load(&mut self, removes_unused: bool) -> usize {
        let entries = self
            .entries
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        entries.retain(|_, entry| {
            entry.is_used.swap(false, Relaxed)
                || Arc::strong_count(&entry.dependencies) > 1
                || !removes_unused
        });
        std::mem::take(self.created_count.get_mut())
    }
}
