//! Extends the colours just inside the cut over one tile.

use std::collections::VecDeque;

use kurbo::Rect;
use tiny_skia::{Mask, Path, Pixmap};

use super::grid::{OVERLAP_PIXELS, Tile};
use crate::drawing::FillRule;
use crate::drawing::raster::{self, WHITE_PIXEL};
use crate::geometry::{Outline, to_skia, to_transform};

/// Colours are sampled this many pixels inside the cut, to avoid antialiasing and hairlines.
const SAMPLE_INSET_PIXELS: f64 = 1.75;
/// A larger difference between the alphas of adjacent pixels is an antialiased edge.
const MAX_FILL_ALPHA_STEP: u8 = 16;
/// A pixel with no channel below this has too little ink to print.
const MIN_BLANK_LEVEL: u8 = 252;

/// The regions of a face that decide which pixels are sampled and which are painted.
pub(super) struct EdgeRegions {
    is_rect: bool,
    bounds: Rect,
    path: Path,
    /// The part of the outline that is too near the cut to be sampled.
    unsampled_border: Path,
    /// The part of the outline that the underlay may paint.
    painted_border: Path,
}

pub(super) struct ExtendedTile {
    /// It is opaque.
    pub pixmap: Pixmap,
    /// The colour of the sampled edge, if a vector ring of it would look the same.
    pub solid_color: Option<[u8; 4]>,
    /// It has ink inside the outline's bounding box.
    pub has_inner_ink: bool,
    /// Some of that ink is not hidden by opaque art.
    pub has_exposed_inner_ink: bool,
}

impl EdgeRegions {
    pub(super) fn new(outline: &Outline, pixels_per_mm: f64) -> Option<Self> {
        let path = to_skia(&outline.to_path())?;
        let create_border = |inset_pixels: f64| {
            let stroke = tiny_skia::Stroke {
                width: (inset_pixels / pixels_per_mm) as f32 * 2.0,
                ..Default::default()
            };
            path.stroke(&stroke, 8.0)
        };
        Some(Self {
            is_rect: outline.is_rect(),
            bounds: outline.size.to_rect(),
            unsampled_border: create_border(SAMPLE_INSET_PIXELS)?,
            painted_border: create_border(OVERLAP_PIXELS.into())?,
            path,
        })
    }

    /// `pixmap` shows the face on `tile`.
    pub(super) fn extend_colors(&self, tile: &Tile, mut pixmap: Pixmap) -> ExtendedTile {
        let width = tile.width as usize;
        let bounds = tile.to_face.inverse().transform_rect_bbox(self.bounds);
        let alphas: Vec<u8> = pixmap.pixels().iter().map(|pixel| pixel.alpha()).collect();
        let is_translucent_fill = find_translucent_fills(&alphas, width);
        let mut is_source = self.list_inner_pixels(tile, &self.unsampled_border);
        if self.is_rect {
            // Art in a rounded corner is a better colour source than the edge of the curve.
            for index in iter_pixel_indices(tile, bounds.inset(-SAMPLE_INSET_PIXELS)) {
                is_source[index] |= alphas[index] == u8::MAX || is_translucent_fill[index];
            }
        }
        let pixels = raster::get_pixels_mut(&mut pixmap);
        // Most of a side is bleed, whose rows all equal the last row above the sources.
        let first_source = is_source.iter().position(|is_source| *is_source);
        let start = (first_source.unwrap_or(0) / width).saturating_sub(1) * width;
        let (copied_rows, searched_rows) = pixels.split_at_mut(start);
        for pixel in searched_rows.iter_mut() {
            *pixel = raster::composite_pixel(*pixel, WHITE_PIXEL);
        }
        let edge_color = fill_from_sources(searched_rows, width, is_source.split_off(start));
        for row in copied_rows.chunks_exact_mut(width) {
            row.copy_from_slice(&searched_rows[..width]);
        }

        let is_interior = self.list_inner_pixels(tile, &self.painted_border);
        for (index, pixel) in pixels.iter_mut().enumerate() {
            // Any colour under a translucent fill would be added to the fill's own.
            if is_translucent_fill[index] || is_interior[index] {
                *pixel = WHITE_PIXEL;
            }
        }
        let inner_fill_count = iter_pixel_indices(tile, bounds)
            .filter(|index| is_translucent_fill[*index])
            .count();
        let has_translucent_bleed = is_translucent_fill
            .iter()
            .filter(|is_fill| **is_fill)
            .count()
            > inner_fill_count;
        let iter_inner_ink =
            || iter_pixel_indices(tile, bounds).filter(|index| has_ink(&pixels[*index]));
        let has_inner_ink = iter_inner_ink().next().is_some();
        let has_exposed_inner_ink = iter_inner_ink().any(|index| alphas[index] < u8::MAX);
        ExtendedTile {
            pixmap,
            solid_color: edge_color.filter(|_| !has_translucent_bleed),
            has_inner_ink,
            has_exposed_inner_ink,
        }
    }

    /// For each pixel of `tile`, whether it is inside the outline and outside `border`.
    fn list_inner_pixels(&self, tile: &Tile, border: &Path) -> Vec<bool> {
        let create_mask = |path: &Path, rule: FillRule| {
            Mask::new(tile.width, tile.height).map_or_default(|mut mask| {
                mask.fill_path(path, rule, false, to_transform(tile.to_face.inverse()));
                mask.take()
            })
        };
        let outline_mask = create_mask(&self.path, FillRule::EvenOdd);
        let border_mask = create_mask(border, FillRule::Winding);
        std::iter::zip(outline_mask, border_mask)
            .map(|(coverage, border_coverage)| coverage > border_coverage)
            .collect()
    }
}

pub(super) fn has_ink(pixel: &[u8; 4]) -> bool {
    pixel.iter().any(|channel| *channel < MIN_BLANK_LEVEL)
}

/// The indices of the pixels of `tile` whose centres are in `area`.
fn iter_pixel_indices(tile: &Tile, area: Rect) -> impl Iterator<Item = usize> + use<> {
    let width = tile.width as usize;
    let area = area.round();
    let columns = area.x0 as usize..width.min(area.x1 as usize);
    let rows = area.y0 as usize..(tile.height as usize).min(area.y1 as usize);
    rows.flat_map(move |row| columns.clone().map(move |column| row * width + column))
}

/// For each pixel, whether it is in a block of 3 by 3 translucent pixels with similar alphas. That
/// distinguishes a fill from an antialiased edge.
fn find_translucent_fills(alphas: &[u8], width: usize) -> Vec<bool> {
    let is_translucent = |alpha: u8| (1..u8::MAX).contains(&alpha);
    let mut is_fill = vec![false; alphas.len()];
    for row in 1..(alphas.len() / width).saturating_sub(1) {
        for center in row * width + 1..(row + 1) * width - 1 {
            let alpha = alphas[center];
            if !is_translucent(alpha) {
                continue;
            }
            let block = [center - width, center, center + width].map(|index| index - 1..index + 2);
            let is_similar =
                |other: &u8| is_translucent(*other) && other.abs_diff(alpha) <= MAX_FILL_ALPHA_STEP;
            if block
                .iter()
                .all(|span| alphas[span.clone()].iter().all(is_similar))
            {
                block.into_iter().for_each(|span| is_fill[span].fill(true));
            }
        }
    }
    is_fill
}

/// Gives every pixel the colour of the nearest source pixel, by a breadth-first search. `is_filled` marks the
/// source pixels. Returns the colour of their boundary, if it has only one.
fn fill_from_sources(
    pixels: &mut [[u8; 4]],
    width: usize,
    mut is_filled: Vec<bool>,
) -> Option<[u8; 4]> {
    let pixel_count = pixels.len();
    // At the border of the tile, a pixel is its own neighbour.
    let list_neighbors = |(index, column): (usize, usize)| {
        let left = usize::from(column > 0);
        let right = usize::from(column + 1 < width);
        let above = if index >= width { index - width } else { index };
        let below = if index + width < pixel_count {
            index + width
        } else {
            index
        };
        [
            (above, column),
            (below, column),
            (index - left, column - left),
            (index + right, column + right),
        ]
    };
    let is_boundary = |position: &(usize, usize)| {
        let is_empty = |(index, _): &(usize, usize)| !is_filled[*index];
        !is_empty(position) && list_neighbors(*position).iter().any(is_empty)
    };
    let positions = (0..pixel_count).zip((0..width).cycle());
    let mut queue: VecDeque<_> = positions.filter(is_boundary).collect();
    let first_color = queue
        .front()
        .map_or(WHITE_PIXEL, |(index, _)| pixels[*index]);
    let is_uniform = queue.iter().all(|(index, _)| pixels[*index] == first_color);
    while let Some((index, column)) = queue.pop_front() {
        for neighbor in list_neighbors((index, column)) {
            if !std::mem::replace(&mut is_filled[neighbor.0], true) {
                pixels[neighbor.0] = pixels[index];
                queue.push_back(neighbor);
            }
        }
    }
    is_uniform.then_some(first_color)
}
