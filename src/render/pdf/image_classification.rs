//! Distinguishes photographs and paintings, which JPEG suits, from line art, text and flat colour.

use crate::drawing::raster::Pixmap;

/// JPEG would save little on a smaller image, whose pixels may also print large enough to show artefacts.
const MIN_PIXEL_COUNT: u64 = 100_000;
/// The largest difference in a channel between adjacent pixels that is not a hard edge.
const MAX_SOFT_DIFFERENCE: u8 = 96;
const MAX_FLAT_PERCENT: usize = 50;
const MAX_EDGE_PERCENT: usize = 1;
/// The distance between sampled rows. It is prime, so that it does not align with an ordered dither.
const ROW_STEP: usize = 7;

/// Whether few pixels are flat (equal to their left or upper neighbour), and very few lie on a hard edge.
/// Flat areas compress well without loss, and JPEG adds ringing around hard edges.
pub(super) fn is_photographic(pixmap: &Pixmap) -> bool {
    if u64::from(pixmap.width()) * u64::from(pixmap.height()) < MIN_PIXEL_COUNT {
        return false;
    }
    let pixels: &[[u8; 4]] = pixmap.data().as_chunks().0;
    let rows = pixels.chunks_exact(pixmap.width() as usize);
    let mut sample_count = 0;
    let mut flat_count = 0;
    let mut edge_count = 0;
    for (upper_row, row) in rows
        .clone()
        .step_by(ROW_STEP)
        .zip(rows.skip(1).step_by(ROW_STEP))
    {
        for ([left, pixel], upper) in row.array_windows().zip(&upper_row[1..]) {
            sample_count += 1;
            flat_count += usize::from(pixel == left || pixel == upper);
            edge_count += usize::from(is_hard_edge(pixel, left) || is_hard_edge(pixel, upper));
        }
    }
    flat_count * 100 < sample_count * MAX_FLAT_PERCENT
        && edge_count * 100 < sample_count * MAX_EDGE_PERCENT
}

fn is_hard_edge(pixel: &[u8; 4], neighbor: &[u8; 4]) -> bool {
    (0..3).any(|channel| pixel[channel].abs_diff(neighbor[channel]) > MAX_SOFT_DIFFERENCE)
}
