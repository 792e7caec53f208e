//! The pixels at which the edge of a face is sampled, and their division into tiles.

use kurbo::{Affine, Rect, Size};

use crate::diagnostics::Result;
use crate::drawing::Drawing;
use crate::drawing::raster::{self, Background, Pixmap, Rasterizer};
use crate::geometry::{Outline, Shape};

/// The resolution at which the edge is sampled, unless a side would exceed [`MAX_SIDE_PIXELS`].
const PIXELS_PER_MM: f64 = 6.0;
const MAX_SIDE_PIXELS: f64 = 1500.0;
/// How far the underlay extends inside the cut, to cover the antialiased seam with the face.
pub(super) const OVERLAP_PIXELS: u32 = 4;

/// No side of the outline's bounding box crosses a pixel.
pub(super) struct SamplingGrid {
    /// The lower bound of its resolution.
    pub pixels_per_mm: f64,
    /// The number of pixels on each side of the outline's bounding box.
    pub margin: u32,
    pub whole_tile: Tile,
    /// They cover the pixels that the underlay needs, in paint order.
    pub tiles: Vec<Tile>,
}

#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub kind: TileKind,
    pub width: u32,
    pub height: u32,
    /// From its pixels to the face's millimetres.
    pub to_face: Affine,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TileKind {
    /// All of the face and its bleed.
    Whole,
    /// One side of a rectangle, turned so that its first rows are the bleed. Equal rows compress well.
    Side,
    /// A rounded corner of a rectangle.
    Corner,
}

impl SamplingGrid {
    /// `area` is the bounding box of `outline` with its bleed.
    pub(super) fn new(outline: &Outline, area: Rect) -> Self {
        let pixels_per_mm = PIXELS_PER_MM.min(MAX_SIDE_PIXELS / area.size().max_side());
        let count_pixels = |length: f64| (length * pixels_per_mm).ceil().max(1.0);
        let size = outline.size.to_rect().size();
        let min_pixel_size = f64::min(
            size.width / count_pixels(size.width),
            size.height / count_pixels(size.height),
        );
        let margin = (-area.x0 / min_pixel_size).ceil() as u32;
        let create_whole_tile = |turned_size: Size, orientation: Affine| {
            let column_count = count_pixels(turned_size.width);
            let row_count = count_pixels(turned_size.height);
            let to_face = orientation
                .pre_scale_non_uniform(
                    turned_size.width / column_count,
                    turned_size.height / row_count,
                )
                .pre_translate(-kurbo::Vec2::splat(margin.into()));
            Tile {
                kind: TileKind::Whole,
                width: column_count as u32 + 2 * margin,
                height: row_count as u32 + 2 * margin,
                to_face,
            }
        };
        let whole_tile = create_whole_tile(size, Affine::IDENTITY);
        let mut tiles = Vec::new();
        if let Shape::Rect { corner } = outline.shape {
            let turned_tiles = list_quarter_turns(size)
                .map(|(turned_size, orientation)| create_whole_tile(turned_size, orientation));
            let side_depth = margin + OVERLAP_PIXELS;
            tiles.extend(turned_tiles.map(|tile| Tile {
                kind: TileKind::Side,
                height: side_depth,
                ..tile
            }));
            let corner_depth = side_depth + (corner.to_mm() / min_pixel_size).ceil() as u32;
            if corner_depth > side_depth {
                tiles.extend(turned_tiles.map(|tile| Tile {
                    kind: TileKind::Corner,
                    width: corner_depth,
                    height: corner_depth,
                    ..tile
                }));
            }
        } else {
            tiles.push(whole_tile);
        }
        Self {
            pixels_per_mm,
            margin,
            whole_tile,
            tiles,
        }
    }
}

impl Tile {
    /// Draws the part of `drawing` that the tile covers, on a transparent pixmap.
    pub(super) fn rasterize_drawing(
        &self,
        drawing: &Drawing,
        rasterizer: &Rasterizer,
    ) -> Result<Pixmap> {
        let mut pixmap = raster::create_pixmap(self.width, self.height, Background::Transparent)?;
        rasterizer.rasterize_nodes(drawing.get_nodes(), self.to_face.inverse(), &mut pixmap)?;
        Ok(pixmap)
    }

    /// The transform of an image of the tile's first `row_count` rows.
    pub(super) fn get_image_transform(&self, row_count: u32) -> Affine {
        self.to_face
            .pre_scale_non_uniform(self.width.into(), row_count.into())
    }
}

/// For each side of a rectangle of `size`: its size with that side on top, and the transform back from there.
fn list_quarter_turns(size: Size) -> [(Size, Affine); 4] {
    let Size { width, height } = size;
    let transposed = Size::new(height, width);
    [
        (size, Affine::IDENTITY),
        (transposed, Affine::new([0.0, 1.0, -1.0, 0.0, width, 0.0])),
        (size, Affine::new([-1.0, 0.0, 0.0, -1.0, width, height])),
        (transposed, Affine::new([0.0, -1.0, 1.0, 0.0, 0.0, height])),
    ]
}
