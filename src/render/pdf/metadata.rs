//! What a PDF holds besides its pages, and the settings for its images.

use std::sync::Arc;

use super::images::ImageEncoder;
use crate::manifest::print::Flip;

/// The entry of the document catalog that holds the print record.
pub(crate) const RECORD_KEY: &str = "PunchboardRecord";
pub(crate) const PRODUCER: &str = "Punchboard";
pub(crate) const CALIBRATION_TITLE: &str = "Printer calibration";

#[derive(Default)]
pub(crate) struct PdfMetadata {
    pub title: String,
    pub author: String,
    /// The flip edge that the print dialog preselects, or `None` for single-sided printing.
    pub duplex: Option<Flip>,
    pub image_encoder: Arc<ImageEncoder>,
    /// The print record as JSON, if the PDF is a game's.
    pub record: Option<Vec<u8>>,
    /// The top-level bookmarks, in order.
    pub outline: Vec<super::outline::Bookmark>,
}
