//! Adds the sheet number and position of each printed piece to the print record.

use crate::record::{PrintLocation, Record};
use crate::sheet::{Placement, Sheet, Side};

/// The record of an update, which also lists pieces that are not on the update's sheets.
#[derive(Clone)]
pub(crate) struct UpdateRecord {
    pub record: Record,
    /// For each item that is laid out, the index of its entry.
    pub entry_indices: Vec<usize>,
    /// Updates are numbered from 1. The first print has 0.
    pub update_number: u32,
}

pub(super) struct LocatedRecord {
    pub record: Record,
    /// For each entry, whether its front is on the sheets.
    pub is_printed: Vec<bool>,
}

impl LocatedRecord {
    pub(crate) fn new(update: UpdateRecord, sheets: &[Sheet]) -> Self {
        let mut record = update.record;
        let mut is_printed = vec![false; record.pieces.len()];
        // A cover has no placements, and no number.
        let numbered_sheets = sheets
            .iter()
            .filter(|sheet| !sheet.front.placements.is_empty())
            .zip(1..);
        for (sheet, sheet_number) in numbered_sheets {
            let mut fronts: Vec<_> = sheet
                .front
                .placements
                .iter()
                .filter(|placement| placement.side == Side::Front)
                .collect();
            fronts.sort_by_cached_key(|placement| get_reading_order(placement));
            for (placement, position) in fronts.into_iter().zip(1..) {
                let index = update.entry_indices[placement.item_index];
                if !std::mem::replace(&mut is_printed[index], true) {
                    record.pieces[index].printed = PrintLocation {
                        update: update.update_number,
                        sheet: Some(sheet_number),
                        position,
                    };
                }
            }
        }
        Self { record, is_printed }
    }

    /// Serializes the record for a PDF, and hides the label of each front that the PDF does not show.
    pub(crate) fn to_json(&self, shows_fronts: bool) -> Vec<u8> {
        if shows_fronts && !self.is_printed.contains(&false) {
            return self.record.to_json();
        }
        self.record
            .hide_labels(|index| shows_fronts && self.is_printed[index])
            .to_json()
    }
}

/// Returns a key that sorts by row, then from left to right. The origins in a row have equal y.
fn get_reading_order(placement: &Placement) -> (i64, i64) {
    let origin = placement.transform.translation();
    (origin.y.round() as i64, origin.x.round() as i64)
}
