//! The part of the document that printpdf creates: the page tree, metadata and fonts.

use std::collections::BTreeMap;

use lopdf::{Dictionary, Object, ObjectId, dictionary};
use printpdf::{Mm, PdfDocument, PdfPage, PdfSaveOptions};

use super::encoded_object::create_compressed_stream;
use super::fonts::{self, FontSubsets};
use super::metadata::{PRODUCER, PdfMetadata, RECORD_KEY};
use super::outline::add_outline;
use super::resources::ResourceName;
use crate::manifest::print::Flip;
use crate::render::page::RenderedPage;

pub(super) struct Skeleton {
    /// Lacks the objects of `page_ids`.
    pub document: lopdf::Document,
    pub page_ids: Vec<PageIds>,
    pub font_ids: BTreeMap<ResourceName, ObjectId>,
}

/// The ids by which a page refers to its content stream and its resource dictionary.
pub(super) struct PageIds {
    pub contents: ObjectId,
    pub resources: ObjectId,
}

impl Skeleton {
    pub(super) fn new(
        pages: &[RenderedPage],
        metadata: &PdfMetadata,
        fonts: &FontSubsets,
    ) -> lopdf::Result<Self> {
        let mut document = create_blank_document(pages, metadata, fonts);
        set_viewer_preferences(&mut document, metadata.duplex)?;
        add_outline(&mut document, &metadata.outline, pages)?;
        set_file_id(&mut document, pages);
        remove_placeholder_metadata(&mut document)?;
        let font_ids = read_font_ids(&document)?;
        let page_ids = document
            .get_pages()
            .into_values()
            .map(|id| prepare_page(&mut document, id))
            .collect::<lopdf::Result<Vec<_>>>()?;
        for ids in &page_ids {
            document.objects.remove(&ids.contents);
            document.objects.remove(&ids.resources);
        }
        Ok(Self {
            document,
            page_ids,
            font_ids,
        })
    }
}

/// Creates the document with its fonts and print record, but without page contents.
fn create_blank_document(
    pages: &[RenderedPage],
    metadata: &PdfMetadata,
    fonts: &FontSubsets,
) -> lopdf::Document {
    let mut document = PdfDocument::new(&metadata.title);
    document.metadata.info.author = metadata.author.clone();
    document.metadata.info.producer = PRODUCER.into();
    // The first page holds these until its content stream is replaced.
    let mut font_operations = fonts::embed_fonts(fonts, &mut document);
    for page in pages {
        let width = Mm(page.size.width.to_mm() as f32);
        let height = Mm(page.size.height.to_mm() as f32);
        document.pages.push(PdfPage::new(
            width,
            height,
            std::mem::take(&mut font_operations),
        ));
    }
    let options = PdfSaveOptions {
        optimize: false,
        subset_fonts: false,
        ..Default::default()
    };
    let mut document = document.to_lopdf_document(&options, &mut Vec::new());
    fonts::compress_font_streams(&mut document);
    if let Some(record) = &metadata.record {
        let record_id = document.add_object(create_compressed_stream(Dictionary::new(), record));
        if let Ok(catalog) = document.catalog_mut() {
            catalog.set(RECORD_KEY, record_id);
        }
    }
    document
}

/// printpdf lists every font in the first page's resources.
fn read_font_ids(document: &lopdf::Document) -> lopdf::Result<BTreeMap<ResourceName, ObjectId>> {
    let Some(first_page_id) = document.page_iter().next() else {
        return Ok(BTreeMap::new());
    };
    let resources = document
        .get_dictionary(first_page_id)?
        .get_deref(b"Resources", document)?
        .as_dict()?;
    let fonts = resources.get_deref(b"Font", document)?.as_dict()?;
    Ok(fonts
        .iter()
        .filter_map(|(name, font)| ResourceName::from_bytes(name).zip(font.as_reference().ok()))
        .collect())
}

fn prepare_page(document: &mut lopdf::Document, page_id: ObjectId) -> lopdf::Result<PageIds> {
    let page = document.get_dictionary_mut(page_id)?;
    page.remove(b"Annots");
    // Without a page group, each reader chooses its own colour space for blending.
    page.set(
        "Group",
        dictionary! { "S" => "Transparency", "CS" => "DeviceRGB" },
    );
    Ok(PageIds {
        contents: page.get(b"Contents")?.as_reference()?,
        resources: page.get(b"Resources")?.as_reference()?,
    })
}

/// Preselects actual size and the duplex mode in the print dialog. printpdf has no option for these.
fn set_viewer_preferences(
    document: &mut lopdf::Document,
    duplex: Option<Flip>,
) -> lopdf::Result<()> {
    let duplex_mode = match duplex {
        None => "Simplex",
        Some(Flip::Long) => "DuplexFlipLongEdge",
        Some(Flip::Short) => "DuplexFlipShortEdge",
    };
    let preferences = dictionary! { "PrintScaling" => "None", "Duplex" => duplex_mode, "PickTrayByPDFSize" => true };
    let catalog = document.catalog_mut()?;
    catalog.set("ViewerPreferences", preferences);
    // printpdf writes a string here, where PDF requires a name.
    catalog.set("PageMode", "UseNone");
    Ok(())
}

/// Replaces printpdf's random id with a hash of `pages`.
fn set_file_id(document: &mut lopdf::Document, pages: &[RenderedPage]) {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for page in pages {
        hasher.update(&page.drawing.get_fingerprint().to_le_bytes());
    }
    let id = Object::String(
        hasher.digest128().to_be_bytes().into(),
        lopdf::StringFormat::Hexadecimal,
    );
    document.trailer.set("ID", vec![id.clone(), id]);
}

fn remove_placeholder_metadata(document: &mut lopdf::Document) -> lopdf::Result<()> {
    let info_id = document.trailer.get(b"Info")?.as_reference()?;
    let info = document.get_dictionary_mut(info_id)?;
    // printpdf's dates are in 1970, and real ones would change the bytes on every run.
    info.remove(b"CreationDate");
    info.remove(b"ModDate");
    // The key declares conformance to PDF/X, and printpdf writes it with an empty value.
    info.remove(b"GTS_PDFXVersion");
    Ok(())
}
