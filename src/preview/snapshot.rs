//! One load of a game, as the page sees it.
//!
//! Creating a snapshot only computes an id for each face. Images and sheets are rendered on request.

use std::sync::OnceLock;

use kurbo::Rect;
use rayon::prelude::*;

use super::image_id::{ImageId, hash_geometry};
use crate::diagnostics::Result;
use crate::drawing::Drawing;
use crate::drawing::raster::{Background, encode_png};
use crate::face::{Face, RenderedPiece};
use crate::game::Set;
use crate::geometry::{Length, Size, format_path_data};
use crate::print::{PrintOptions, PrintRun};
use crate::project::Project;
use crate::render::{RenderedPage, Renderer};
use crate::sheet::{Page, Sheet};

const MAX_IMAGE_SIDE_PIXELS: f64 = 4096.0;

pub(crate) struct ProjectSnapshot {
    pub project: Project,
    /// For each rendered piece of the project, the id of its front and of any back.
    pub face_ids: Vec<Vec<ImageId>>,
    sheets: OnceLock<Result<RenderedSheets>>,
    renderer: Renderer,
}

pub(crate) struct RenderedSheets {
    /// The settings to select in the print dialog, and the stock of each page.
    pub dialog_settings: String,
    /// For each sheet, its front and any back.
    pub sheet_pages: Vec<Vec<(ImageId, RenderedPage)>>,
    /// For each sheet, the titles of the sets that begin on it.
    pub set_titles: Vec<Vec<String>>,
}

impl ProjectSnapshot {
    pub(crate) fn new(project: Project) -> Self {
        let sets = project
            .rendered_pieces
            .par_chunk_by(|left, right| left.set.key == right.set.key);
        let face_ids = sets.flat_map(compute_face_ids).collect();
        Self {
            project,
            face_ids,
            sheets: OnceLock::new(),
            renderer: Renderer::default(),
        }
    }

    /// Returns the PNG of a face after it is cut out, or `None` if no face has this id.
    pub(crate) fn render_trimmed_face(
        &self,
        id: ImageId,
        requested_width: u32,
    ) -> Result<Option<Vec<u8>>> {
        let Some((face, _)) = self.find_face(id) else {
            return Ok(None);
        };
        let (width, height) = compute_pixel_size(face.outline.size, requested_width);
        encode_png(&self.renderer.rasterize_face(face, width, height)?, None).map(Some)
    }

    /// Returns the PNG of a face and its bleed, or `None` if no face has this id.
    pub(crate) fn render_face_with_bleed(
        &self,
        id: ImageId,
        requested_width: u32,
    ) -> Result<Option<Vec<u8>>> {
        let Some((face, bleed)) = self.find_face(id) else {
            return Ok(None);
        };
        let area = face
            .outline
            .size
            .to_rect()
            .inflate(bleed.to_mm(), bleed.to_mm());
        let (width, height) =
            compute_pixel_size(face.outline.size.add_margin(bleed), requested_width);
        let drawing = self.renderer.add_bleed(face, bleed)?;
        self.encode_area(&drawing, area, width, height).map(Some)
    }

    /// Returns the PNG of one side of a sheet, or `None` if no page has this id.
    pub(crate) fn render_page(
        &self,
        id: ImageId,
        requested_width: u32,
        print_options: &PrintOptions,
    ) -> Result<Option<Vec<u8>>> {
        let mut pages = self.get_sheets(print_options)?.sheet_pages.iter().flatten();
        let Some((_, page)) = pages.find(|(page_id, _)| *page_id == id) else {
            return Ok(None);
        };
        let (width, height) = compute_pixel_size(page.size, requested_width);
        let drawing = page.snap_pieces(width, height);
        self.encode_area(&drawing, page.size.to_rect(), width, height)
            .map(Some)
    }

    /// Returns the PNG of `area` of `drawing` on white.
    fn encode_area(
        &self,
        drawing: &Drawing,
        area: Rect,
        width: u32,
        height: u32,
    ) -> Result<Vec<u8>> {
        let rasterizer = &self.renderer.rasterizer;
        let pixmap = rasterizer.rasterize_area(drawing, area, width, height, Background::White)?;
        encode_png(&pixmap, None)
    }

    /// Lays the sheets out on the first call, so that a reload does not wait for them.
    pub(crate) fn get_sheets(&self, print_options: &PrintOptions) -> Result<&RenderedSheets> {
        self.sheets
            .get_or_init(|| render_sheets(&self.project, print_options))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Returns the face and its set's bleed. A search for each visible image costs less than building an
    /// index of all faces in each reload.
    fn find_face(&self, id: ImageId) -> Option<(&Face, Length)> {
        self.face_ids
            .iter()
            .zip(&self.project.rendered_pieces)
            .find_map(|(face_ids, piece)| {
                let side_index = face_ids.iter().position(|face_id| *face_id == id)?;
                Some((&**piece.iter_faces().nth(side_index)?, piece.set.bleed))
            })
    }
}

/// Returns the SVG path data of the cut, as seen from the front and from the back.
pub(crate) fn format_cut_paths(set: &Set) -> [String; 2] {
    [set.outline.to_path(), set.outline.to_mirrored().to_path()].map(|path| format_path_data(&path))
}

/// `set_pieces` holds the pieces of one set, whose geometry is hashed once, and is not empty.
fn compute_face_ids(set_pieces: &[RenderedPiece]) -> impl ParallelIterator<Item = Vec<ImageId>> {
    let set = &set_pieces[0].set;
    let size = set.outline.size.add_margin(set.bleed);
    let geometry_hashes = format_cut_paths(set).map(|cut_path| hash_geometry(size, &cut_path));
    set_pieces.par_iter().map(move |piece| {
        let sides = piece.iter_faces().zip(geometry_hashes);
        sides
            .map(|(face, geometry_hash)| {
                ImageId::new(face.drawing.get_fingerprint(), geometry_hash)
            })
            .collect()
    })
}

fn render_sheets(project: &Project, print_options: &PrintOptions) -> Result<RenderedSheets> {
    let run = PrintRun::new(project, print_options)?;
    let draw_page = |page: &Page| {
        let page = run.draw_page(page)?;
        Ok((
            ImageId::new(page.drawing.get_fingerprint(), hash_geometry(page.size, "")),
            page,
        ))
    };
    let draw_sheet = |sheet: &Sheet| {
        std::iter::once(&sheet.front)
            .chain(&sheet.back)
            .map(draw_page)
            .collect()
    };
    Ok(RenderedSheets {
        sheet_pages: run
            .sheets
            .par_iter()
            .map(draw_sheet)
            .collect::<Result<_>>()?,
        set_titles: run
            .sheets
            .iter()
            .map(|sheet| sheet.front.list_set_titles())
            .collect(),
        dialog_settings: format!(
            "{}. {}",
            run.format_dialog_settings(),
            run.format_stock_advice(false)
        ),
    })
}

/// Returns the width and height of an image of `size`, scaled to `requested_width` or to the size limit.
fn compute_pixel_size(size: Size, requested_width: u32) -> (u32, u32) {
    let size = size.to_rect().size();
    let scale =
        (f64::from(requested_width) / size.width).min(MAX_IMAGE_SIDE_PIXELS / size.max_side());
    let to_pixels = |length: f64| (length * scale).round().max(1.0) as u32;
    (to_pixels(size.width), to_pixels(size.height))
}
