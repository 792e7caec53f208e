//! Describes, rasterizes and encodes an exported image. Every target that writes pixels uses this module.

use std::sync::Arc;

use kurbo::{Affine, Rect, Shape as _};

use super::cache_key::CacheKey;
use super::viewport::Viewport;
use crate::diagnostics::Result;
use crate::drawing::raster::{self, Background, Pixmap};
use crate::drawing::{FillRule, Node};
use crate::face::Face;
use crate::limits;
use crate::render::Renderer;

/// A PNG with more pixels is rasterized and encoded in bands of rows, to bound memory use.
const MAX_BAND_PIXELS: u32 = 8_000_000;
/// Bands are smaller if they show a raster image with more pixels than this, which stays decoded beside them.
const MIN_LARGE_IMAGE_PIXELS: u64 = 32_000_000;
const MAX_BAND_PIXELS_WITH_LARGE_IMAGE: u32 = 1_000_000;

/// The file format of exported raster images.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ImageFormat {
    /// Lossless. Without bleed, the area outside a non-rectangular piece is transparent.
    #[default]
    Png,
    /// Lossy and opaque, with the extension `.jpg`.
    Jpeg,
}

impl ImageFormat {
    pub(super) fn get_extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
        }
    }
}

#[derive(Clone)]
pub(super) struct GridCell {
    /// The zero-based index in row-major order.
    pub index: u32,
    pub face: Arc<Face>,
    pub viewport: Viewport,
}

/// An image that is not yet rasterized: a grid of faces without gaps, usually with one cell.
#[derive(Clone)]
pub(super) struct OutputImage {
    cells: Vec<GridCell>,
    pub width: u32,
    pub height: u32,
    pub format: ImageFormat,
    /// The resolution to store in the file's metadata.
    dpi: Option<f64>,
}

impl OutputImage {
    pub(crate) fn from_face(face: &Arc<Face>, viewport: Viewport) -> Self {
        Self::from_grid(
            [GridCell {
                index: 0,
                face: face.clone(),
                viewport,
            }],
            1,
            1,
        )
    }

    /// The viewports of all `cells` must have the same pixel dimensions.
    pub(crate) fn from_grid(
        cells: impl IntoIterator<Item = GridCell>,
        columns: u32,
        rows: u32,
    ) -> Self {
        let cells: Vec<_> = cells.into_iter().collect();
        let width = columns * cells.first().map_or(1, |cell| cell.viewport.width);
        let height = rows * cells.first().map_or(1, |cell| cell.viewport.height);
        Self {
            cells,
            width,
            height,
            format: ImageFormat::Png,
            dpi: None,
        }
    }

    pub(crate) fn with_print_format(self, format: ImageFormat, dpi: f64) -> Self {
        Self {
            format,
            dpi: Some(dpi),
            ..self
        }
    }

    /// Selects the format that downloads faster: JPEG for an opaque image that contains raster art, else PNG.
    pub(crate) fn with_screen_format(self) -> Self {
        let has_photos = self.cells.iter().any(|cell| cell.face.drawing.has_images());
        Self {
            format: if has_photos && !self.has_transparency() {
                ImageFormat::Jpeg
            } else {
                ImageFormat::Png
            },
            ..self
        }
    }

    fn has_transparency(&self) -> bool {
        self.cells
            .iter()
            .any(|cell| cell.viewport.is_transparent_around(&cell.face))
    }

    /// Returns the fingerprints of the shared art and raster images that cover over 10 % of the first face.
    pub(crate) fn list_large_art(&self) -> Vec<u64> {
        let Some(GridCell { face, .. }) = self.cells.first() else {
            return Vec::new();
        };
        let mut fingerprints = Vec::new();
        face.drawing
            .visit_leaves(Affine::IDENTITY, &mut |node, transform| {
                let get_area = || {
                    transform
                        .transform_rect_bbox(node.get_bounds().unwrap_or_default())
                        .area()
                };
                if matches!(node, Node::Shared(_) | Node::Image(_))
                    && get_area() > face.outline.size.to_rect().area() / 10.0
                {
                    fingerprints.push(node.compute_fingerprint());
                }
            });
        fingerprints
    }

    pub(crate) fn get_cache_key(&self) -> CacheKey {
        let cells = self.cells.iter().map(
            |GridCell {
                 index,
                 face,
                 viewport,
             }| {
                let transform = viewport.get_transform(face).as_coeffs().map(f64::to_bits);
                (
                    index,
                    face.compute_fingerprint(),
                    transform,
                    viewport.has_bleed,
                )
            },
        );
        let dpi = self.dpi.map(f64::to_bits);
        CacheKey::new((
            cells.collect::<Vec<_>>(),
            self.width,
            self.height,
            self.format,
            dpi,
        ))
    }

    /// Fails if the image exceeds the pixel limits of its format. The error message includes `path`.
    pub(crate) fn check_size(&self, path: &str) -> Result<()> {
        let (max_pixels, max_side) = match self.format {
            ImageFormat::Png => (limits::MAX_PNG_PIXELS, limits::MAX_PNG_SIDE),
            ImageFormat::Jpeg => (limits::MAX_PIXELS, u16::MAX.into()),
        };
        let Self { width, height, .. } = *self;
        let limit = if u64::from(width) * u64::from(height) > max_pixels {
            format!("{} megapixels", max_pixels / 1_000_000)
        } else if width.max(height) > max_side {
            format!("{max_side} pixels a side")
        } else {
            return Ok(());
        };
        Err(limits::create_limit_error(
            format!("`{path}` would have {width} × {height} pixels"),
            limit,
        )
        .add_hint("choose a lower --dpi, or leave this piece out with --only"))
    }

    pub(crate) fn encode_file(&self, renderer: &Renderer) -> Result<Vec<u8>> {
        let nodes = self
            .cells
            .iter()
            .map(|cell| self.draw_cell(cell, renderer))
            .collect::<Result<Vec<_>>>()?;
        let background = if self.format == ImageFormat::Png && self.has_transparency() {
            Background::Transparent
        } else {
            Background::White
        };
        let render_band = |top: u32, row_count: u32| -> Result<Pixmap> {
            let height = row_count.min(self.height - top);
            let mut pixels = raster::create_pixmap(self.width, height, background)?;
            renderer.rasterizer.rasterize_nodes(
                &nodes,
                Affine::translate((0.0, -f64::from(top))),
                &mut pixels,
            )?;
            Ok(pixels)
        };
        let max_band_pixels = if nodes.iter().any(has_large_image) {
            MAX_BAND_PIXELS_WITH_LARGE_IMAGE
        } else {
            MAX_BAND_PIXELS
        };
        let row_count = (max_band_pixels / self.width).max(1);
        match self.format {
            ImageFormat::Jpeg => renderer
                .jpeg_encoder
                .encode_pixmap(&render_band(0, self.height)?, self.dpi),
            ImageFormat::Png if row_count >= self.height => {
                raster::encode_png(&render_band(0, row_count)?, self.dpi)
            }
            ImageFormat::Png => {
                let bands = (0..self.height)
                    .step_by(row_count as usize)
                    .map(|top| render_band(top, row_count));
                raster::encode_png_bands(
                    bands,
                    (self.width, self.height),
                    self.has_transparency(),
                    self.dpi,
                )
            }
        }
    }

    /// Returns the drawing of `cell` in the pixel coordinates of the whole image.
    fn draw_cell(&self, cell: &GridCell, renderer: &Renderer) -> Result<Node> {
        let GridCell {
            index,
            face,
            viewport,
        } = cell;
        let node = viewport.draw_face(face, renderer)?;
        if (viewport.width, viewport.height) == (self.width, self.height) {
            return Ok(node);
        }
        let columns = self.width / viewport.width;
        let left = f64::from(index % columns * viewport.width);
        let top = f64::from(index / columns * viewport.height);
        // The clip keeps the bleed of one cell out of its neighbours.
        let clip_region =
            Rect::new(0.0, 0.0, viewport.width.into(), viewport.height.into()).to_path(1.0);
        let clipped = Node::create_clip_group(&clip_region, FillRule::Winding, vec![node]);
        Ok(Node::create_transform_group(
            Affine::translate((left, top)),
            vec![clipped],
        ))
    }
}

fn has_large_image(node: &Node) -> bool {
    let drawing = match node {
        Node::Image(image) => {
            return u64::from(image.width) * u64::from(image.height) > MIN_LARGE_IMAGE_PIXELS;
        }
        Node::Group(group) => &group.content,
        Node::Shared(drawing) => drawing,
        _ => return false,
    };
    drawing.has_images() && drawing.get_nodes().iter().any(has_large_image)
}

/// Returns the column and row counts for `cell_count` cells: the fewest rows, then the fewest columns.
pub(super) fn get_grid_dimensions(cell_count: usize, max_columns: u32) -> (u32, u32) {
    let rows = (cell_count as u32).div_ceil(max_columns);
    ((cell_count as u32).div_ceil(rows), rows)
}
