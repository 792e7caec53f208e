//! Keeps the shaped paragraphs that recur in a deck: costs, types, labels and reminder lines.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use super::fallback::FontUsage;
use super::paragraph::{Layout, Paragraph};
use super::style::TextStyle;
use crate::concurrency::{FastMap, lock_mutex};

/// The cache is emptied at this estimate of its size.
const MAX_BYTES: usize = 4 << 20;
const KEY_BYTES: usize = 32;
const LAYOUT_BYTES: usize = 2000;
const LAYOUT_BYTES_PER_CHARACTER: usize = 80;

type Entry = Arc<(Layout, FontUsage)>;

#[derive(Default)]
pub(super) struct ShapingCache(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// `None` for a paragraph that was seen once. Most never recur, and storing them would only cost a copy.
    entries: FastMap<u64, Option<Entry>>,
    byte_count: usize,
}

impl ShapingCache {
    /// Returns what `shape` returns for `paragraph`, and adds the fonts that it uses to `usage`.
    pub(super) fn get_or_shape(
        &self,
        paragraph: &Paragraph,
        styles: &[TextStyle],
        usage: &mut FontUsage,
        shape: impl FnOnce(&mut FontUsage) -> Layout,
    ) -> Layout {
        let key = compute_key(paragraph, styles);
        let state = lock_mutex(&self.0).entries.get(&key).cloned();
        let entry = match state {
            None => {
                self.insert_entry(key, None, KEY_BYTES);
                return shape(usage);
            }
            Some(None) => {
                let mut own_usage = FontUsage::default();
                let entry = Arc::new((shape(&mut own_usage), own_usage));
                let byte_count = LAYOUT_BYTES + LAYOUT_BYTES_PER_CHARACTER * paragraph.text.len();
                self.insert_entry(key, Some(entry.clone()), byte_count);
                entry
            }
            Some(Some(entry)) => entry,
        };
        let (layout, own_usage) = &*entry;
        usage.report.extend(own_usage.report.iter().cloned());
        usage.hashes.extend(&own_usage.hashes);
        layout.clone()
    }

    fn insert_entry(&self, key: u64, entry: Option<Entry>, byte_count: usize) {
        let mut table = lock_mutex(&self.0);
        if table.byte_count > MAX_BYTES {
            *table = Table::default();
        }
        table.byte_count += byte_count;
        table.entries.insert(key, entry);
    }
}

/// Equal for paragraphs that shape to the same layout.
fn compute_key(paragraph: &Paragraph, styles: &[TextStyle]) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    paragraph.text.hash(&mut hasher);
    paragraph.spans.hash(&mut hasher);
    for (_, icon) in &paragraph.icons {
        hasher.write_u64((icon.size.width / icon.size.height).to_bits());
    }
    let span_indices = paragraph.spans.iter().map(|span| span.style_index);
    let mut style_indices: Vec<_> = span_indices
        .filter(|index| *index != paragraph.style_index)
        .collect();
    style_indices.sort_unstable();
    style_indices.dedup();
    paragraph.style_index.hash(&mut hasher);
    for index in style_indices.into_iter().chain([paragraph.style_index]) {
        styles[index].hash_shaping_inputs(&mut hasher);
    }
    hasher.finish()
}
