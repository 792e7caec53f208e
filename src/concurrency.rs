//! Memoization, locking and deallocation across threads.

use std::borrow::Borrow;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};

/// A map for lookups that happen for every face, where SipHash would take longer than the lookup.
pub(crate) type FastMap<K, V> = HashMap<K, V, foldhash::fast::RandomState>;
pub(crate) type FastSet<T> = HashSet<T, foldhash::fast::RandomState>;

/// Results kept by key, for any thread to reuse.
pub(crate) struct Memo<K, V>(RwLock<FastMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// The value for `key`, if it is already computed.
    pub(crate) fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        entries.get(key).cloned()
    }

    /// The value for `key`. No lock is held during `compute`, so it may use this memo too; when two
    /// threads race, both get the first result.
    pub(crate) fn get_or_compute(&self, key: K, compute: impl FnOnce() -> V) -> V {
        self.get_or_compute_bounded(usize::MAX, key, compute)
    }

    /// Removes the values for which `is_retained` is false.
    pub(crate) fn retain_values(&mut self, is_retained: impl Fn(&V) -> bool) {
        let entries = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|_, value| is_retained(value));
    }

    /// Like [`Self::get_or_compute`], but keeps only the first `max_count` values, for keys that may never recur.
    pub(crate) fn get_or_compute_bounded(
        &self,
        max_count: usize,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> V {
        if let Some(value) = self.get(&key) {
            return value;
        }
        let value = compute();
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if entries.len() < max_count {
            entries.entry(key).or_insert(value).clone()
        } else {
            value
        }
    }

    /// The values so far, in no particular order.
    pub(crate) fn list_values(&self) -> Vec<V> {
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        entries.values().cloned().collect()
    }
}

/// The results for the most recently used keys, ordered from the least to the most recent.
pub(crate) struct RecentMemo<K, V>(Mutex<Vec<(K, Arc<OnceLock<V>>)>>);

impl<K, V> Default for RecentMemo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq, V: Clone> RecentMemo<K, V> {
    /// The value for `key`. At most `max_count` values are kept. The first thread to need a value computes it
    /// while the others wait, so `compute` must not use rayon.
    pub(crate) fn get_or_compute(
        &self,
        max_count: usize,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> V {
        let mut entries = lock_mutex(&self.0);
        let slot = match entries.iter().position(|(other, _)| *other == key) {
            Some(index) => entries.remove(index).1,
            None => Arc::default(),
        };
        if entries.len() >= max_count {
            entries.remove(0);
        }
        entries.push((key, slot.clone()));
        drop(entries);
        slot.get_or_init(compute).clone()
    }
}

/// Locks `mutex`. Those here guard caches and logs, which a panic elsewhere cannot leave inconsistent.
pub(crate) fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Frees `value` on another thread. Freeing a large deck takes a tenth as long as drawing it.
pub(crate) fn drop_in_background(value: impl Send + 'static) {
    rayon::spawn(|| drop(value));
}
