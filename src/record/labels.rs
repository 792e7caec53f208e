//! Keeps readable text out of a PDF that does not show it. The output index holds those labels instead.

use super::entry::{Entry, Identity};
use super::stored::Record;
use crate::output::{OutputIndex, OutputWriter};

impl Record {
    /// A copy in which only the pieces whose index `is_visible` accepts have readable labels.
    pub(crate) fn hide_labels(&self, is_visible: impl Fn(usize) -> bool) -> Self {
        let mut record = self.clone();
        for (_, entry) in record
            .pieces
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| !is_visible(*index))
        {
            entry.identity = Identity::Hashed {
                id_hash: entry.get_id_hash(),
                name_hash: entry.get_name_hash(),
            };
        }
        record
    }

    pub(crate) fn store_labels(&self, writer: &mut OutputWriter) {
        for entry in &self.pieces {
            if let Some(json) = entry
                .get_label()
                .and_then(|label| serde_json::to_string(label).ok())
            {
                writer.set_note(format_note_key(entry), json);
            }
        }
    }

    /// Makes readable each hidden label that `index` holds.
    pub(crate) fn restore_labels(&mut self, index: &OutputIndex) {
        for entry in self
            .pieces
            .iter_mut()
            .filter(|entry| entry.get_label().is_none())
        {
            let note = index.get_note(&format_note_key(entry));
            if let Some(label) = note.and_then(|json| serde_json::from_str(json).ok()) {
                entry.identity = Identity::Readable(label);
            }
        }
    }
}

fn format_note_key(entry: &Entry) -> String {
    let key = format!(
        "{} {} {} {}",
        entry.set,
        entry.get_id_hash().0,
        entry.get_name_hash().0,
        entry.copy.unwrap_or(0)
    );
    format!("label:{:016x}", Entry::hash_text(&key).0)
}
