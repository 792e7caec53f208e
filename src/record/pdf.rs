//! Reads the record from the compressed stream in which a PDF stores it.

use std::path::Path;

use lopdf::{Document, Object};

use super::stored::{Record, create_baseline_error, create_corruption_error};
use crate::diagnostics::Result;
use crate::input::{DirectorySource, FileSource};
use crate::limits;
use crate::render::pdf::{CALIBRATION_TITLE, PRODUCER, RECORD_KEY};

impl Record {
    /// The record of the PDF at `path`.
    pub(crate) fn from_pdf_file(path: &Path) -> Result<Self> {
        let bytes = DirectorySource.read_file(path, limits::MAX_PDF_BYTES);
        let bytes = bytes.map_err(|error| error.add_hint("name the PDF that you printed from"))?;
        Self::from_pdf(&bytes, &path.display().to_string())
    }

    /// The record in a PDF, which errors call `pdf_name`.
    pub(crate) fn from_pdf(bytes: &[u8], pdf_name: &str) -> Result<Self> {
        let document = load_document(bytes).ok_or_else(|| {
            create_baseline_error(format!("`{pdf_name}` is not a PDF, or is damaged"))
        })?;
        Self::from_document(&document, pdf_name)
    }

    fn from_document(document: &Document, pdf_name: &str) -> Result<Self> {
        let catalog = document.catalog().map_err(|_| {
            create_baseline_error(format!(
                "`{pdf_name}` is damaged, or locked with a password"
            ))
        })?;
        if !catalog.has(RECORD_KEY.as_bytes()) {
            return Err(create_baseline_error(format!("`{pdf_name}` has no print record")).add_hint(
                "only a game's PDF from `punchboard build` has one, and printing to a new PDF drops it",
            ));
        }
        let stream = catalog
            .get_deref(RECORD_KEY.as_bytes(), document)
            .and_then(Object::as_stream);
        match stream
            .and_then(|stream| stream.get_plain_content_with_limit(limits::MAX_RECORD_BYTES))
        {
            Ok(json) => Self::from_json(&json, pdf_name),
            Err(lopdf::Error::Decompress(lopdf::DecompressError::MemoryLimitExceeded {
                ..
            })) => {
                let cause = format!(
                    "its decompressed size exceeds the limit of {} MB",
                    limits::MAX_RECORD_BYTES >> 20
                );
                Err(create_corruption_error(pdf_name, cause))
            }
            Err(error) => Err(create_corruption_error(pdf_name, error)),
        }
    }
}

/// The record of the PDF at `path`, unless another program has saved the file.
pub(crate) fn read_unedited_record(path: &Path) -> Option<Record> {
    Record::from_document(&load_unedited_document(path)?, "").ok()
}

pub(crate) fn is_unedited_calibration_sheet(path: &Path) -> bool {
    load_unedited_document(path).is_some_and(|document| {
        get_info_text(&document, b"Title").as_deref() == Some(CALIBRATION_TITLE)
    })
}

fn load_document(bytes: &[u8]) -> Option<Document> {
    let options = lopdf::LoadOptions::with_max_decompressed_size(limits::MAX_RECORD_BYTES);
    Document::load_mem_with_options(bytes, options).ok()
}

/// Loads a PDF of Punchboard's that has none of the traces of an editor: an appended revision, an annotation,
/// a modification date, or a second id that differs from the first (ISO 32000-1, 14.4).
fn load_unedited_document(path: &Path) -> Option<Document> {
    let bytes = DirectorySource
        .read_file(path, limits::MAX_PDF_BYTES)
        .ok()?;
    let document = load_document(&bytes)?;
    let ids = document
        .trailer
        .get(b"ID")
        .and_then(Object::as_array)
        .ok()?;
    let has_annotations = |page| {
        document
            .get_dictionary(page)
            .is_ok_and(|page| page.has(b"Annots"))
    };
    let is_unedited = bytes
        .windows(9)
        .filter(|window| window == b"startxref")
        .count()
        == 1
        && ids.first() == ids.last()
        && !document.page_iter().any(has_annotations)
        && get_info_text(&document, b"ModDate").is_none()
        && get_info_text(&document, b"Producer").as_deref() == Some(PRODUCER);
    is_unedited.then_some(document)
}

fn get_info_text(document: &Document, key: &[u8]) -> Option<String> {
    let info = document
        .trailer
        .get_deref(b"Info", document)
        .and_then(Object::as_dict)
        .ok()?;
    lopdf::decode_text_string(info.get(key).ok()?).ok()
}
