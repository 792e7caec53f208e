//! Plans raster images: one for each face, for each grid of a set's copies, or for each page of the PDF.

use std::sync::Arc;

use rayon::prelude::*;

use super::bleed::Bleed;
use super::output_image::{GridCell, ImageFormat, OutputImage, get_grid_dimensions};
use super::pieces::{SIDE_NAMES, group_by_set, list_copies, list_faces, number_items};
use super::plan::{FilePlan, ReplacementScope};
use super::viewport::Viewport;
use crate::diagnostics::Result;
use crate::face::{Face, RenderedPiece};
use crate::geometry::Outline;
use crate::print::{PrintOptions, PrintRun};
use crate::project::Project;
use crate::strings;

/// The largest grid that virtual tabletops commonly accept.
const MAX_GRID_COLUMNS: u32 = 10;
const MAX_GRID_ROWS: u32 = 7;
/// The longest texture side that graphics cards commonly accept.
const MAX_GRID_SIDE_PIXELS: u32 = 8192;

/// What each image of a [`Target::Png`](super::Target::Png) export shows.
#[derive(Clone, Debug)]
pub enum ImageSubject {
    /// One face, as `<set>/<piece>.front` or `<set>/<piece>.back`.
    Face(Bleed),
    /// The fronts or the backs of a set's copies, edge to edge, as `<set>.<number>.<columns>x<rows>.<side>`.
    Grid(Bleed),
    /// One page of the PDF that these options produce, as `page-<number>`.
    Sheet(PrintOptions),
}

/// An image, with its path without an extension.
type NamedImage = (String, OutputImage);

pub(super) fn plan_files<'a>(
    project: &Project,
    subject: &ImageSubject,
    format: ImageFormat,
    dpi: f64,
) -> Result<FilePlan<'a>> {
    let create_viewport = |rendered: &RenderedPiece, bleed: Bleed| match bleed
        .get_length(&rendered.set)
    {
        Some(bleed) => Viewport::new(rendered.set.outline.size.add_margin(bleed), dpi).with_bleed(),
        None => Viewport::new(rendered.set.outline.size, dpi),
    };
    let images: Vec<NamedImage> = match subject {
        ImageSubject::Face(bleed) => list_faces(project)
            .map(|(stem, rendered, face)| {
                (
                    stem,
                    OutputImage::from_face(face, create_viewport(rendered, *bleed)),
                )
            })
            .collect(),
        ImageSubject::Grid(bleed) => group_by_set(project)
            .flat_map(|pieces| create_grid_images(pieces, create_viewport(&pieces[0], *bleed)))
            .collect(),
        ImageSubject::Sheet(options) => create_page_images(&PrintRun::new(project, options)?, dpi)?,
    };
    let (group_name, scope) = match subject {
        ImageSubject::Face(_) => ("faces", ReplacementScope::Piece),
        ImageSubject::Grid(_) => ("grids", ReplacementScope::Set),
        ImageSubject::Sheet(_) => ("sheets", ReplacementScope::Group),
    };
    let group = format!("{group_name}.{}", format.get_extension());
    let mut plan = FilePlan {
        group,
        scope,
        ..FilePlan::default()
    };
    for (stem, image) in images {
        plan.add_image(&stem, image.with_print_format(format, dpi))?;
    }
    Ok(plan)
}

/// The grids of one set. Each file name includes the column and row counts, which a tabletop asks for on import.
fn create_grid_images(pieces: &[RenderedPiece], viewport: Viewport) -> Vec<NamedImage> {
    let copies = list_copies(pieces);
    let set_stem = strings::to_file_stem(&pieces[0].set.key);
    let max_columns = (MAX_GRID_SIDE_PIXELS / viewport.width).clamp(1, MAX_GRID_COLUMNS);
    let max_rows = (MAX_GRID_SIDE_PIXELS / viewport.height).clamp(1, MAX_GRID_ROWS);
    let mut images = Vec::new();
    for (number, copies) in number_items(copies.chunks((max_columns * max_rows) as usize)) {
        let (columns, rows) = get_grid_dimensions(copies.len(), max_columns);
        for (side_index, side_name) in SIDE_NAMES.iter().enumerate() {
            let create_cell = |(index, rendered): (u32, &&RenderedPiece)| {
                let face = rendered.iter_faces().nth(side_index)?.clone();
                Some(GridCell {
                    index,
                    face,
                    viewport,
                })
            };
            let cells: Vec<_> = (0..).zip(copies).filter_map(create_cell).collect();
            if !cells.is_empty() {
                let stem = format!("{set_stem}.{number}.{columns}x{rows}.{side_name}");
                images.push((stem, OutputImage::from_grid(cells, columns, rows)));
            }
        }
    }
    images
}

fn create_page_images(run: &PrintRun, dpi: f64) -> Result<Vec<NamedImage>> {
    let pages: Vec<_> = number_items(run.list_pages().into_iter()).collect();
    let create_image = |(number, page): &(String, _)| {
        let page = run.draw_page(page)?;
        let viewport = Viewport::new(page.size, dpi);
        let face = Arc::new(Face::new(
            page.snap_pieces(viewport.width, viewport.height),
            Arc::new(Outline::from_rect(page.size)),
        ));
        Ok((
            format!("page-{number}"),
            OutputImage::from_face(&face, viewport),
        ))
    };
    pages.par_iter().map(create_image).collect()
}
