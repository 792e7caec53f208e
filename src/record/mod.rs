//! The print record: the list of pieces, with their fingerprints, that each PDF of a game stores.
//!
//! `--since` compares a game with it. Users keep their PDFs, so the format and the hashes must not change.

mod build;
mod cells;
mod entry;
#[cfg(test)]
mod fingerprint_tests;
mod labels;
mod pdf;
mod stored;
#[cfg(test)]
pub(crate) mod test_support;
#[cfg(test)]
mod tests;

pub(crate) use build::hash_appearance;
pub(crate) use cells::CellGrid;
pub(crate) use entry::{Entry, FaceFingerprints, Fingerprint, Identity, Label, PrintLocation};
pub(crate) use pdf::{is_unedited_calibration_sheet, read_unedited_record};
pub(crate) use stored::Record;
