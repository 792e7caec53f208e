//! Serializes the record as versioned JSON. Every earlier version can be read.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::entry::{Entry, PrintLocation};
use crate::diagnostics::{Code, Diagnostic, Result};

/// Incremented only for a change that an earlier reader would misread. Unknown keys are ignored.
pub(super) const VERSION: u64 = 2;

/// This is a stored format, which `docs/iterating.md` describes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub version: u64,
    pub game: String,
    pub players: u32,
    pub low_ink: bool,
    /// Whether its PDF holds only the changes since an earlier print.
    pub update: bool,
    pub pieces: Vec<Entry>,
}

#[derive(Deserialize)]
struct VersionHeader {
    version: u64,
}

impl Record {
    pub(crate) fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a record has only text keys")
    }

    /// Parses a record of this or any earlier version. Errors name the PDF `pdf_name`.
    pub(crate) fn from_json(json: &[u8], pdf_name: &str) -> Result<Self> {
        let to_diagnostic = |error| create_corruption_error(pdf_name, error);
        let VersionHeader { version } = serde_json::from_slice(json).map_err(to_diagnostic)?;
        if version == 0 {
            return Err(create_corruption_error(pdf_name, "there is no version 0"));
        }
        if version > VERSION {
            let message = format!(
                "`{pdf_name}` has a print record of version {version}, from a newer Punchboard"
            );
            return Err(Diagnostic::new(Code::Since, message).add_hint(format!(
                "this one reads up to version {VERSION}; install the newer one"
            )));
        }
        let mut record: Self = serde_json::from_slice(json).map_err(to_diagnostic)?;
        if version == 1 {
            record.number_pieces();
        }
        Ok(record)
    }

    /// Locates each piece by its position in its set, for use when its sheet is not known.
    pub(super) fn number_pieces(&mut self) {
        let mut copy_counts = HashMap::<&str, usize>::new();
        for Entry {
            set,
            copies,
            printed,
            ..
        } in &mut self.pieces
        {
            let copy_count = copy_counts.entry(set).or_default();
            *printed = PrintLocation {
                update: 0,
                sheet: None,
                position: copy_count.saturating_add(1),
            };
            *copy_count = copy_count.saturating_add(*copies as usize);
        }
    }
}

pub(super) fn create_baseline_error(message: String) -> Diagnostic {
    Diagnostic::new(Code::Since, message)
        .add_hint("name the PDF as Punchboard wrote it, or the git revision that it was built from")
}

pub(super) fn create_corruption_error(pdf_name: &str, cause: impl std::fmt::Display) -> Diagnostic {
    let cause: String = cause.to_string().chars().take(120).collect();
    create_baseline_error(format!(
        "the print record in `{pdf_name}` is damaged: {cause}"
    ))
}
