//! Writes rendered pages as a PDF. Equal input gives equal bytes.
//!
//! printpdf creates the document structure: pages, metadata and fonts. It would convert drawing
//! operations on one thread and keep every image in memory, so the streams are encoded here, in parallel,
//! and written to the file in batches.

mod color_mode;
mod compressed_image;
mod content;
mod deflate;
mod encoded_object;
mod file_writer;
mod fonts;
mod image_classification;
mod images;
mod linker;
mod metadata;
mod objects;
mod outline;
mod resources;
mod shading;
mod skeleton;
mod spool;
mod stream;
mod usage;

use std::io;

use rayon::prelude::*;

use self::content::EncodingContext;
use self::fonts::FontSubsets;
pub(crate) use self::images::ImageEncoder;
pub(crate) use self::metadata::{CALIBRATION_TITLE, PRODUCER, PdfMetadata, RECORD_KEY};
pub(crate) use self::outline::Bookmark;
use self::skeleton::Skeleton;
use self::usage::ResourceUsage;
use super::page::RenderedPage;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::drawing::raster::Rasterizer;

/// A PDF document. Its images are read and encoded while it is written, so they need not fit in memory.
pub struct Pdf {
    pages: Vec<RenderedPage>,
    metadata: PdfMetadata,
    usage: ResourceUsage,
    fonts: FontSubsets,
}

impl Pdf {
    pub(crate) fn new(pages: Vec<RenderedPage>, metadata: PdfMetadata) -> Result<Self> {
        let usage = ResourceUsage::from_pages(&pages);
        let fonts = fonts::subset_fonts(&usage)?;
        Ok(Self {
            pages,
            metadata,
            usage,
            fonts,
        })
    }

    /// Encodes the document and writes it to `file`, which should be buffered.
    ///
    /// After an error, `file` may hold a part of the document. If the cause is the content, such as an image
    /// that cannot be decoded, [`io::Error::downcast`] returns its [`Diagnostic`].
    pub fn write(&self, file: &mut dyn io::Write) -> io::Result<()> {
        let metadata = &self.metadata;
        let context = EncodingContext {
            usage: &self.usage,
            fonts: &self.fonts,
            rasterizer: &Rasterizer::default(),
            image_encoder: &metadata.image_encoder,
        };
        let (skeleton, pages) = rayon::join(
            || Skeleton::new(&self.pages, metadata, &self.fonts),
            || {
                self.pages
                    .par_iter()
                    .map(|page| objects::encode_page(page, &context))
                    .collect()
            },
        );
        let skeleton = skeleton.map_err(|error| io::Error::other(create_assembly_error(error)))?;
        let result = linker::write_document(file, skeleton, pages, &context);
        metadata.image_encoder.trim_cache();
        result
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&mut bytes)
            .map_err(|error| error.downcast().unwrap_or_else(create_assembly_error))?;
        Ok(bytes)
    }
}

fn create_assembly_error(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::Write, format!("cannot assemble the PDF: {cause}"))
}
