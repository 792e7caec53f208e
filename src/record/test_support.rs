//! Fixtures and helpers for the unit tests of print records.

#[path = "../../tests/suite/support/record_stream.rs"]
mod record_stream;

pub(crate) use record_stream::*;

/// Never regenerate this file: it stands for the PDFs that users have kept.
pub(crate) const VERSION_1_PDF: &[u8] = include_bytes!("../../tests/fixtures/record/version-1.pdf");
