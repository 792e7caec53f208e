//! Caches rasterized layers, within a size limit that is independent of the number of faces.

use std::collections::HashMap;
use std::sync::Arc;

use super::layer::Layer;

pub(crate) const MAX_CACHE_BYTES: usize = 40 << 20;
/// A layer above this size is evicted once it has been unused for [`MAX_IDLE_GENERATIONS`].
const LARGE_LAYER_BYTES: usize = 256 << 10;
const MAX_IDLE_GENERATIONS: usize = 32;

/// A node's fingerprint, the bits of its transform, and the layer's width and height.
pub(crate) type LayerKey = [u64; 9];

struct CacheEntry {
    /// `None` records that the layer was rasterized once, so that it is cached the second time.
    layer: Option<Arc<Layer>>,
    last_used_generation: usize,
}

impl CacheEntry {
    fn get_byte_count(&self) -> usize {
        self.layer
            .as_ref()
            .map_or(size_of::<LayerKey>(), |layer| layer.get_byte_count())
    }
}

#[derive(Default)]
pub(crate) struct LayerCache {
    small_entries: HashMap<LayerKey, CacheEntry>,
    /// Separate, so that the scan for idle entries skips the many small ones.
    large_entries: HashMap<LayerKey, CacheEntry>,
    byte_count: usize,
    /// The number of drawings that have been started.
    generation: usize,
}

impl LayerCache {
    pub(crate) fn advance_generation(&mut self) {
        self.generation += 1;
    }

    pub(crate) fn get_layer(&mut self, key: &LayerKey) -> Option<Arc<Layer>> {
        let entry = self
            .large_entries
            .get_mut(key)
            .or_else(|| self.small_entries.get_mut(key))?;
        entry.last_used_generation = self.generation;
        entry.layer.clone()
    }

    /// Caches `layer` if it `is_shared` or `key` was inserted before. Otherwise records only `key`.
    pub(crate) fn insert_layer(&mut self, key: LayerKey, layer: &Arc<Layer>, is_shared: bool) {
        let is_reused = is_shared || self.small_entries.contains_key(&key);
        let should_cache = is_reused && layer.get_byte_count() < MAX_CACHE_BYTES / 2;
        let entry = CacheEntry {
            layer: should_cache.then(|| layer.clone()),
            last_used_generation: self.generation,
        };
        let is_large = entry.get_byte_count() > LARGE_LAYER_BYTES;
        if is_large {
            self.evict_idle_layers();
        }
        if self.byte_count + entry.get_byte_count() > MAX_CACHE_BYTES {
            *self = Self {
                generation: self.generation,
                ..Self::default()
            };
        }
        self.byte_count += entry.get_byte_count();
        let entries = if is_large {
            &mut self.large_entries
        } else {
            &mut self.small_entries
        };
        if let Some(replaced) = entries.insert(key, entry) {
            self.byte_count -= replaced.get_byte_count();
        }
    }

    fn evict_idle_layers(&mut self) {
        let evicted = self.large_entries.extract_if(|_, entry| {
            self.generation - entry.last_used_generation >= MAX_IDLE_GENERATIONS
        });
        self.byte_count -= evicted
            .map(|(_, entry)| entry.get_byte_count())
            .sum::<usize>();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evicts_idle_large_layers() {
        let layer = Arc::new(Layer::new(
            tiny_skia::Pixmap::new(300, 300).unwrap(),
            kurbo::Vec2::ZERO,
        ));
        let mut cache = LayerCache::default();
        let active_key = [0; 9];
        let idle_key = [1; 9];
        let new_key = [2; 9];
        cache.insert_layer(active_key, &layer, true);
        cache.insert_layer(idle_key, &layer, true);
        for _ in 0..MAX_IDLE_GENERATIONS {
            cache.advance_generation();
            cache.get_layer(&active_key);
        }
        cache.insert_layer(new_key, &layer, true);
        assert_eq!(
            [active_key, idle_key, new_key].map(|key| cache.get_layer(&key).is_some()),
            [true, false, true]
        );
        cache.insert_layer(new_key, &layer, true);
        assert_eq!(cache.byte_count, 2 * layer.get_byte_count());
    }
}
