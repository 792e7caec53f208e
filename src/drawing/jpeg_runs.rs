//! Encodes JPEG files from runs of blocks, and compresses each distinct run only once.
//!
//! Flat colour repeats within a face, and a frame on every card of a deck. With a restart marker after each run,
//! its compressed data depends on nothing but its pixels, so it can be copied. The decoded pixels are the same as
//! without the markers, which add up to a tenth to the size of the file.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use foldhash::fast::RandomState;
use img_parts::jpeg::markers::{EOI, P as MARKER_PREFIX, RST0, RST7, SOF0};
use libjpeg_turbo_rs::Subsampling;
use tiny_skia::Pixmap;

use super::encode::{create_encoding_error, create_jpeg_encoder};
use super::metadata::split_jpeg_header;
use crate::concurrency::lock_mutex;
use crate::diagnostics::Result;

const BLOCK_SIDE: usize = 8;
/// Shorter runs repeat more often, but need more markers.
const BLOCKS_PER_RUN: usize = 4;
/// The pixels of this many runs fit in a processor's cache.
const RUNS_PER_BATCH: usize = 256;
/// About 15 MB for photographs, and less for flat art.
const MAX_CACHED_RUNS: usize = 50_000;
/// The size of the SOS segment of an image with three channels.
const SCAN_HEADER_BYTES: usize = 14;

type BlockRow = [[u8; 4]; BLOCK_SIDE];
/// The pixels of consecutive blocks, side by side. A run continues across the right edge of its image.
type Run = [[BlockRow; BLOCKS_PER_RUN]; BLOCK_SIDE];

/// Threads can share one encoder. Its output does not depend on what it has encoded before.
#[derive(Default)]
pub(crate) struct JpegRunEncoder {
    /// The compressed data of each run, by the hash of its pixels.
    cached_runs: Mutex<HashMap<u64, Arc<[u8]>, RandomState>>,
}

impl JpegRunEncoder {
    /// Ignores the alpha channel. `dpi` is stored as the file's pixel density.
    pub(crate) fn encode_pixmap(&self, pixmap: &Pixmap, dpi: Option<f64>) -> Result<Vec<u8>> {
        let block_count = count_blocks(pixmap.width()) * count_blocks(pixmap.height());
        let last_index = (block_count - 1) / BLOCKS_PER_RUN;
        // The last run may be shorter, so it is a file of its own, which also supplies the header.
        let last_length = block_count - last_index * BLOCKS_PER_RUN;
        let last_run = read_run(pixmap, last_index);
        let last_rows: Vec<_> = last_run
            .iter()
            .flat_map(|row| &row[..last_length])
            .copied()
            .collect();
        let mut file = encode_rows(&last_rows, last_length, dpi)?;
        set_frame_size(&mut file, pixmap)?;
        let last_data = file.split_off(find_scan_data(&file));

        let mut restart_markers = (RST0..=RST7).cycle();
        for first_index in (0..last_index).step_by(RUNS_PER_BATCH) {
            let indices = first_index..last_index.min(first_index + RUNS_PER_BATCH);
            let runs = indices.map(|index| read_run(pixmap, index));
            for (data, marker) in self.compress_runs(runs)?.iter().zip(&mut restart_markers) {
                file.extend_from_slice(data);
                file.extend_from_slice(&[MARKER_PREFIX, marker]);
            }
        }
        file.extend(last_data);
        Ok(file)
    }

    /// Returns the compressed data of each of `runs`.
    fn compress_runs(&self, runs: impl Iterator<Item = Run>) -> Result<Vec<Arc<[u8]>>> {
        let mut hashes = Vec::with_capacity(RUNS_PER_BATCH);
        // The data is `None` for the runs in `new_runs`.
        let mut batch_data =
            HashMap::with_capacity_and_hasher(RUNS_PER_BATCH, RandomState::default());
        let mut new_hashes = Vec::new();
        let mut new_runs = Vec::with_capacity(RUNS_PER_BATCH);
        for run in runs {
            let hash = xxhash_rust::xxh3::xxh3_64(run.as_flattened().as_flattened().as_flattened());
            hashes.push(hash);
            batch_data.entry(hash).or_insert_with(|| {
                let cached_data = lock_mutex(&self.cached_runs).get(&hash).cloned();
                if cached_data.is_none() {
                    new_hashes.push(hash);
                    new_runs.push(run);
                }
                cached_data
            });
        }
        if !new_runs.is_empty() {
            let file = encode_rows(new_runs.as_flattened().as_flattened(), BLOCKS_PER_RUN, None)?;
            let new_data = split_at_markers(&file[find_scan_data(&file)..]);
            let mut cached_runs = lock_mutex(&self.cached_runs);
            if cached_runs.len() > MAX_CACHED_RUNS {
                cached_runs.clear();
            }
            for (hash, data) in new_hashes.into_iter().zip(new_data) {
                cached_runs.insert(hash, data.clone());
                batch_data.insert(hash, Some(data));
            }
        }
        let all_data: Option<Vec<_>> = hashes.iter().map(|hash| batch_data[hash].clone()).collect();
        all_data.ok_or_else(|| create_encoding_error("a restart marker is missing"))
    }
}

fn count_blocks(side: u32) -> usize {
    (side as usize).div_ceil(BLOCK_SIDE)
}

/// Where a block extends past `pixmap`, it repeats the last column or row.
fn read_run(pixmap: &Pixmap, run_index: usize) -> Run {
    let width = pixmap.width() as usize;
    let last_y = pixmap.height() as usize - 1;
    let column_count = count_blocks(pixmap.width());
    let pixels = pixmap.data().as_chunks::<4>().0;
    let mut run = Run::default();
    for offset in 0..BLOCKS_PER_RUN {
        let block_index = run_index * BLOCKS_PER_RUN + offset;
        let left = block_index % column_count * BLOCK_SIDE;
        let top = block_index / column_count * BLOCK_SIDE;
        for (y, run_row) in (top..).zip(&mut run) {
            let row = &pixels[y.min(last_y) * width..][left..width];
            run_row[offset] = match row.first_chunk() {
                Some(block_row) => *block_row,
                None => std::array::from_fn(|x| row[x.min(row.len() - 1)]),
            };
        }
    }
    run
}

/// The file of an image that is `column_count` blocks wide, with a restart marker between its runs.
fn encode_rows(rows: &[BlockRow], column_count: usize, dpi: Option<f64>) -> Result<Vec<u8>> {
    let size = (column_count * BLOCK_SIDE, rows.len() / column_count);
    // Chroma subsampling would blur coloured text.
    create_jpeg_encoder(
        rows.as_flattened().as_flattened(),
        size,
        Subsampling::S444,
        dpi,
    )
    .restart_blocks(BLOCKS_PER_RUN as u16)
    .encode()
    .map_err(create_encoding_error)
}

/// Writes the size of `pixmap` into the header of `file`.
fn set_frame_size(file: &mut [u8], pixmap: &Pixmap) -> Result<()> {
    let height = u16::try_from(pixmap.height()).map_err(create_encoding_error)?;
    let width = u16::try_from(pixmap.width()).map_err(create_encoding_error)?;
    let mut remainder = &file[2..];
    let (_, payload) = std::iter::from_fn(|| split_jpeg_header(&mut remainder))
        .find(|(marker, _)| *marker == SOF0)
        .ok_or_else(|| create_encoding_error("the frame header is missing"))?;
    // The size follows one byte for the precision.
    let start = file.len() - remainder.len() - payload.len() + 1;
    file[start..start + 4].copy_from_slice([height, width].map(u16::to_be_bytes).as_flattened());
    Ok(())
}

/// The index at which the compressed data of `file` starts.
fn find_scan_data(file: &[u8]) -> usize {
    let mut remainder = &file[2..];
    while split_jpeg_header(&mut remainder).is_some() {}
    file.len() - remainder.len() + SCAN_HEADER_BYTES
}

/// The parts of `scan_data` before each restart marker, and before the marker that ends the file.
fn split_at_markers(scan_data: &[u8]) -> Vec<Arc<[u8]>> {
    let mut parts = Vec::new();
    let mut start = 0;
    for index in memchr::memchr_iter(MARKER_PREFIX, scan_data) {
        if matches!(scan_data.get(index + 1), Some(&(RST0..=RST7 | EOI))) {
            parts.push(scan_data[start..index].into());
            start = index + 2;
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drawing::encode::encode_opaque_jpeg;
    use crate::drawing::pixmap::get_pixels_mut;

    /// Flat colour, with noise that depends on `seed` in every third stripe.
    fn create_striped_pixmap(width: u32, height: u32, seed: u32) -> Pixmap {
        let mut pixmap = Pixmap::new(width, height).unwrap();
        for (index, pixel) in (0_u32..).zip(get_pixels_mut(&mut pixmap)) {
            let is_noisy = (index / width / 11).is_multiple_of(3);
            let noise = xxhash_rust::xxh3::xxh3_64(&(index + seed).to_le_bytes());
            let [red, green, blue, ..] = if is_noisy {
                noise.to_le_bytes()
            } else {
                [200; 8]
            };
            *pixel = [red, green, blue, 255];
        }
        pixmap
    }

    #[test]
    fn decodes_like_a_plain_file_whatever_the_cache_holds() {
        let decode_file = |file: &[u8]| image::load_from_memory(file).unwrap();
        let shared_encoder = JpegRunEncoder::default();
        for (width, height) in [(1, 1), (32, 8), (33, 8), (7, 50), (64, 64), (403, 371)] {
            for seed in [0, 1] {
                let pixmap = create_striped_pixmap(width, height, seed);
                let file = shared_encoder.encode_pixmap(&pixmap, None).unwrap();
                let uncached_file = JpegRunEncoder::default().encode_pixmap(&pixmap, None);
                assert!(file == uncached_file.unwrap(), "{width} × {height}");
                let plain_file = encode_opaque_jpeg(&pixmap, Subsampling::S444, None).unwrap();
                assert!(
                    decode_file(&file) == decode_file(&plain_file),
                    "{width} × {height}"
                );
            }
        }
    }
}
