//! Lays out a project's pieces on sheets, and creates their PDFs.
//!
//! The PDFs of one run are committed as a group, so a failure leaves the previous files unchanged.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::bookmarks::create_outline;
use super::items::{create_items, is_same_set};
use super::locations::{LocatedRecord, UpdateRecord};
use super::options::PrintOptions;
use super::pdf_files::{PdfDestination, PdfNames, SavedPdfs, stage_pdf};
use crate::concurrency::{Memo, drop_in_background};
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::drawing::Drawing;
use crate::face::{Face, RenderedPiece};
use crate::game::Kind;
use crate::input::ImageCache;
use crate::output::{FileOrigin, OutputWriter, OverwritePolicy};
use crate::project::Project;
use crate::record::Record;
use crate::render::pdf::{ImageEncoder, Pdf, PdfMetadata};
use crate::render::{self, RenderedPage, Renderer};
use crate::sheet::{self, LayoutSettings, Page, PartFilter, Placement, SetCount, Sheet, Side};

/// Which sides of the sheets a PDF contains.
#[derive(Clone, Copy, PartialEq)]
enum PdfSides {
    Both,
    Fronts,
    Backs,
}

/// The faces with bleed, keyed by the face's address and the bits of the bleed.
type BleedCache = Memo<(usize, u64), Result<Arc<Drawing>>>;

/// Pieces laid out on sheets.
pub struct PrintRun<'a> {
    pub(crate) project: &'a Project,
    pub(crate) pieces: &'a [RenderedPiece],
    pub(crate) settings: LayoutSettings,
    pub(crate) sheets: Vec<Sheet>,
    pub(crate) renderer: Renderer,
    image_cache: Option<ImageCache>,
    /// The record to embed, if it lists more pieces than this run prints.
    update_record: Option<UpdateRecord>,
    record: OnceLock<LocatedRecord>,
    bleed_cache: BleedCache,
}

impl<'a> PrintRun<'a> {
    /// Lays out all of a project's pieces.
    pub fn new(project: &'a Project, options: &PrintOptions) -> Result<Self> {
        Self::from_pieces(project, &project.rendered_pieces, options, &|_, _| true)
    }

    /// Lays out `pieces`, without the parts of split boards that `is_part_selected` rejects.
    pub(crate) fn from_pieces(
        project: &'a Project,
        pieces: &'a [RenderedPiece],
        options: &PrintOptions,
        is_part_selected: PartFilter,
    ) -> Result<Self> {
        let settings = options.resolve_settings(project);
        let mut sheets = sheet::lay_out_sheets(&create_items(pieces), &settings, is_part_selected)?;
        if options.cover {
            sheets.splice(
                ..0,
                sheet::create_cover_sheets(&create_cover(project, pieces), &sheets, &settings),
            );
        }
        if sheets.is_empty() {
            let diagnostic = Diagnostic::new(Code::Manifest, "the game has nothing to print");
            return Err(diagnostic.add_hint(
                "add a set, such as [cards.deck]; supplies are counted but not printed",
            ));
        }
        Ok(Self {
            project,
            pieces,
            settings,
            sheets,
            renderer: Renderer::default(),
            image_cache: options.image_cache.clone(),
            update_record: None,
            record: OnceLock::new(),
            bleed_cache: Memo::default(),
        })
    }

    pub(crate) fn with_update_record(self, update_record: UpdateRecord) -> Self {
        Self {
            update_record: Some(update_record),
            ..self
        }
    }

    /// Returns the pages of a single file, each front followed by its back.
    pub(crate) fn list_pages(&self) -> Vec<Page> {
        sheet::interleave_pages(&self.sheets)
    }

    pub(crate) fn draw_page(&self, page: &Page) -> Result<RenderedPage> {
        self.draw_page_with(page, &self.renderer, &self.bleed_cache)
    }

    /// `bleed_cache` holds the results of `renderer`.
    fn draw_page_with(
        &self,
        page: &Page,
        renderer: &Renderer,
        bleed_cache: &BleedCache,
    ) -> Result<RenderedPage> {
        let get_art = |placement: &Placement| {
            let piece = &self.pieces[placement.item_index];
            let face: &Arc<Face> = piece
                .back
                .as_ref()
                .filter(|_| placement.side == Side::Back)
                .unwrap_or(&piece.front);
            let cache_key = (Arc::as_ptr(face).addr(), piece.set.bleed.to_mm().to_bits());
            bleed_cache
                .get_or_compute(cache_key, || renderer.add_bleed(face, piece.set.bleed))
                .map(|drawing| (drawing, face.outline.size))
        };
        // The bleed of a face may take a decode of its art. Collecting in two steps keeps the first error.
        let art: Vec<_> = page
            .placements
            .par_iter()
            .with_max_len(1)
            .map(get_art)
            .collect();
        let art = art.into_iter().collect::<Result<_>>()?;
        Ok(render::draw_page(
            page,
            art,
            self.project.face_renderer.get_shaper(),
        ))
    }

    /// The number of sheets of paper. A duplex sheet is two pages.
    pub fn count_sheets(&self) -> usize {
        self.sheets.len()
    }

    /// Creates the PDF of all the sheets.
    pub fn pdf(&self) -> Result<Pdf> {
        self.create_pdf(&self.list_pages(), PdfSides::Both)
    }

    /// Writes the PDF at `destination`. With `is_split`, writes the fronts and any backs as two files, for
    /// manual duplex. Removes any of the three files that an earlier run wrote and this run does not.
    pub(crate) fn save_pdfs(
        &self,
        destination: &PdfDestination,
        is_split: bool,
    ) -> Result<SavedPdfs> {
        let directory = &destination.directory;
        let names = destination.get_names(&self.project.game().get_slug());
        let mut writer = OutputWriter::open(directory, Path::new(""), OverwritePolicy::Indexed)?;
        names.adopt_version_1_files(&mut writer, &self.project.game().name);
        let staged_names = self.stage_pdfs(&mut writer, &names, is_split)?;
        let summary = writer.commit(|_, origin| origin.group == names.group)?;
        Ok(SavedPdfs::new(directory, &staged_names, summary))
    }

    /// Stages the PDFs and the labels that they hide, and returns the names that it used.
    pub(crate) fn stage_pdfs<'n>(
        &self,
        writer: &mut OutputWriter,
        names: &'n PdfNames,
        is_split: bool,
    ) -> Result<Vec<&'n str>> {
        let mut files = if is_split {
            let (fronts, backs) = sheet::split_pages(&self.sheets);
            vec![
                (&names.fronts, fronts, PdfSides::Fronts),
                (&names.backs, backs, PdfSides::Backs),
            ]
        } else {
            vec![(&names.both_sides, self.list_pages(), PdfSides::Both)]
        };
        files.retain(|(_, pages, _)| !pages.is_empty());
        for (name, pages, sides) in &files {
            // `get_state` hashes the existing file in parallel with the creation of the new one.
            let (pdf, _) =
                rayon::join(|| self.create_pdf(pages, *sides), || writer.get_state(name));
            let pdf = pdf?;
            let origin = FileOrigin {
                group: names.group.clone(),
                cache_key: 0,
            };
            stage_pdf(writer, name, origin, &pdf)?;
            drop_in_background(pdf);
        }
        if self.update_record.is_some() || files.len() > 1 {
            self.get_record().record.store_labels(writer);
        }
        Ok(files.into_iter().map(|(name, ..)| name.as_str()).collect())
    }

    fn get_record(&self) -> &LocatedRecord {
        if let Some(record) = self.record.get() {
            return record;
        }
        // Built outside the lock, since waiting for rayon while holding it could deadlock.
        let update = self.update_record.clone().unwrap_or_else(|| UpdateRecord {
            record: Record::from_pieces(self.project, self.pieces),
            entry_indices: (0..self.pieces.len()).collect(),
            update_number: 0,
        });
        self.record
            .get_or_init(|| LocatedRecord::new(update, &self.sheets))
    }

    fn create_pdf(&self, pages: &[Page], sides: PdfSides) -> Result<Pdf> {
        let is_duplex = sides == PdfSides::Both && sheet::is_double_sided(&self.sheets);
        let outline = create_outline(pages);
        let print = &self.settings.print;
        let image_encoder = Arc::new(ImageEncoder::new(
            print.image_compression.unwrap_or_default(),
            print.max_dpi.map(|dpi| dpi.get().into()),
            self.image_cache.clone(),
        ));
        let renderer = Renderer::for_pdf(image_encoder.clone());
        let bleed_cache = BleedCache::default();
        let (pages, record) = rayon::join(
            || {
                pages
                    .par_iter()
                    .map(|page| self.draw_page_with(page, &renderer, &bleed_cache))
                    .collect::<Vec<_>>()
            },
            || self.get_record().to_json(sides != PdfSides::Backs),
        );
        let pages = pages.into_iter().collect::<Result<Vec<_>>>()?;
        let metadata = PdfMetadata {
            title: self.settings.title.clone(),
            author: self.project.game().designers.join(", "),
            duplex: is_duplex.then(|| print.flip.unwrap_or_default()),
            image_encoder,
            record: Some(record),
            outline,
        };
        Pdf::new(pages, metadata)
    }

    /// Returns the settings to choose in the print dialog.
    pub fn format_dialog_settings(&self) -> String {
        sheet::format_dialog_settings(&self.sheets, &self.settings)
    }

    /// Returns the stock of each sheet, with its pages in the PDF or, if `is_split`, in each of the two PDFs.
    pub fn format_stock_advice(&self, is_split: bool) -> String {
        let has_back_pages = !is_split && sheet::is_double_sided(&self.sheets);
        sheet::format_stock_advice(&self.sheets, Some(1 + usize::from(has_back_pages)))
    }
}

fn create_cover(project: &Project, pieces: &[RenderedPiece]) -> sheet::Cover {
    let game = project.game();
    let contents = pieces.chunk_by(is_same_set).map(|set| SetCount {
        copies: set.iter().map(|piece| piece.copy_count).sum(),
        title: set[0].set.title.clone(),
    });
    let supplies = game
        .sets
        .iter()
        .filter(|set| set.kind == Kind::Supplies && set.total() > 0);
    sheet::Cover {
        title: game.name.clone(),
        designers: game.designers.clone(),
        players: project.loaded_game.manifest.game.players,
        contents: contents.collect(),
        supplies: supplies
            .map(|set| SetCount {
                copies: set.total(),
                title: set.title.clone(),
            })
            .collect(),
    }
}
