//! The colours that fill the bleed of one edge, and their forms as a drawing and as a cache entry.

use kurbo::{Rect, Shape as _};
use tiny_skia::{IntRect, Pixmap};

use super::extension::{EdgeRegions, ExtendedTile, has_ink};
use super::grid::{SamplingGrid, Tile, TileKind};
use crate::diagnostics::Result;
use crate::drawing::raster::{self, Rasterizer, WHITE_PIXEL};
use crate::drawing::{Color, Drawing, FillRule, Node, Paint, RasterImage, Shape, Style};
use crate::geometry::{Outline, to_skia};
use crate::input::CacheValue;

const SOLID_TAG: u8 = 0;
const TILES_TAG: u8 = 1;

pub(super) enum Underlay {
    Solid([u8; 4]),
    /// For each tile of the grid, a PNG of its first rows. It is empty if the tile is not needed.
    Tiles(Vec<Vec<u8>>),
}

impl Underlay {
    /// `edge` holds the nodes near `outline`.
    pub(super) fn from_edge(
        edge: &Drawing,
        outline: &Outline,
        grid: &SamplingGrid,
    ) -> Result<Self> {
        let Some(regions) = EdgeRegions::new(outline, grid.pixels_per_mm) else {
            return Ok(Self::Solid(WHITE_PIXEL));
        };
        // Other faces would not reuse its layers, and would evict its images.
        let rasterizer = Rasterizer::default();
        let extend_tile = |tile: &Tile| {
            Ok(regions.extend_colors(tile, tile.rasterize_drawing(edge, &rasterizer)?))
        };
        let extended_tiles = grid
            .tiles
            .iter()
            .map(extend_tile)
            .collect::<Result<Vec<_>>>()?;
        if let Some(color) = extended_tiles[0].solid_color
            && extended_tiles
                .iter()
                .all(|tile| tile.solid_color == Some(color))
        {
            return Ok(Self::Solid(color));
        }
        let encode_tile = |(tile, extended): (&Tile, ExtendedTile)| match crop_tile(
            tile,
            extended,
            grid.margin,
        ) {
            Some(pixmap) => raster::encode_png(&pixmap, None),
            None => Ok(Vec::new()),
        };
        let files = grid.tiles.iter().zip(extended_tiles).map(encode_tile);
        files.collect::<Result<_>>().map(Self::Tiles)
    }

    /// `area` is the bounding box of `outline` with its bleed.
    pub(super) fn into_drawing(
        self,
        outline: &Outline,
        area: Rect,
        grid: &SamplingGrid,
    ) -> Result<Drawing> {
        let files = match self {
            Self::Solid(color) => return Ok(draw_ring(outline, area, color)),
            Self::Tiles(files) => files,
        };
        let mut nodes = Vec::new();
        for (tile, file) in grid.tiles.iter().zip(files) {
            if !file.is_empty() {
                let image = RasterImage::from_rendered_png(file)?;
                let transform = tile.get_image_transform(image.height);
                nodes.push(Node::create_transform_group(
                    transform,
                    vec![Node::Image(image)],
                ));
            }
        }
        Ok(Drawing::new(nodes))
    }
}

impl CacheValue for Underlay {
    fn to_cache_entry(&self) -> Vec<u8> {
        let files = match self {
            Self::Solid(color) => return [&[SOLID_TAG], color.as_slice()].concat(),
            Self::Tiles(files) => files,
        };
        let mut entry = vec![TILES_TAG];
        for file in files {
            entry.extend(file.len().to_le_bytes());
            entry.extend(file);
        }
        entry
    }

    fn from_cache_entry(entry: &[u8]) -> Option<Self> {
        let (tag, mut remainder) = entry.split_first()?;
        if *tag == SOLID_TAG {
            return Some(Self::Solid(remainder.try_into().ok()?));
        }
        let mut files = Vec::new();
        while let Some((length, rest)) = remainder.split_first_chunk() {
            let (file, rest) = rest.split_at_checked(usize::from_le_bytes(*length))?;
            files.push(file.to_vec());
            remainder = rest;
        }
        Some(Self::Tiles(files))
    }
}

/// The rows of `extended` that the underlay needs, if any. `margin` is the width of the bleed in pixels.
fn crop_tile(tile: &Tile, extended: ExtendedTile, margin: u32) -> Option<Pixmap> {
    let pixmap = match tile.kind {
        // A PDF can then omit the side wherever it lies on a shared cut.
        TileKind::Side if !extended.has_inner_ink => {
            let bleed_rows = IntRect::from_xywh(0, 0, tile.width, margin)?;
            extended.pixmap.clone_rect(bleed_rows)?
        }
        // The sides fill the bleed around a corner that the art fills.
        TileKind::Corner if !extended.has_exposed_inner_ink => return None,
        _ => extended.pixmap,
    };
    let is_blank = !pixmap.data().as_chunks().0.iter().any(has_ink);
    (!is_blank).then_some(pixmap)
}

/// Fills the part of `area` outside `outline`.
fn draw_ring(outline: &Outline, area: Rect, [red, green, blue, _]: [u8; 4]) -> Drawing {
    if [red, green, blue] == [255; 3] {
        return Drawing::default();
    }
    let color = Color::from_rgba(red, green, blue, 255);
    let outline = outline.to_path();
    let mut ring = area.to_path(1.0);
    ring.extend(&outline);
    let ring = to_skia(&ring)
        .map(|ring| Shape::new(ring, Paint::Color(color), Style::Fill(FillRule::EvenOdd)).into());
    // The stroke covers the antialiased seam between the ring and the face.
    let seam = Node::create_stroke(&outline, color, 0.3, None);
    Drawing::new(ring.into_iter().chain(seam).collect())
}
