//! An image's compressed samples, and their forms as an image XObject and as a cache entry.

use lopdf::{Stream, dictionary};

use super::deflate::{compress_bytes, compress_thoroughly};
use super::encoded_object::EncodedObject;
use crate::drawing::raster::{self, Pixmap};
use crate::input::CacheValue;

pub(super) struct CompressedImage {
    width: u32,
    height: u32,
    channel_count: u8,
    is_jpeg: bool,
    pub color: Vec<u8>,
    /// Always lossless. Empty if the image is opaque.
    alpha: Vec<u8>,
}

impl CompressedImage {
    pub(super) fn from_jpeg(jpeg: Vec<u8>, (width, height): (u32, u32), channel_count: u8) -> Self {
        Self {
            width,
            height,
            channel_count,
            is_jpeg: true,
            color: jpeg,
            alpha: Vec::new(),
        }
    }

    /// Compresses `pixmap` without loss.
    pub(super) fn from_pixmap(pixmap: &Pixmap) -> Self {
        let (rgb, alpha) = raster::split_alpha(pixmap);
        let width = pixmap.width() as usize;
        Self {
            width: pixmap.width(),
            height: pixmap.height(),
            channel_count: 3,
            is_jpeg: false,
            color: compress_bytes(&filter_rows(&rgb, width, 3)),
            alpha: alpha.map_or_default(|alpha| compress_bytes(&filter_rows(&alpha, width, 1))),
        }
    }

    /// Compresses `levels` without loss.
    pub(super) fn from_grey_levels(levels: &[u8], (width, height): (u32, u32)) -> Self {
        Self {
            width,
            height,
            channel_count: 1,
            is_jpeg: false,
            color: compress_thoroughly(&filter_rows(levels, width as usize, 1)),
            alpha: Vec::new(),
        }
    }

    pub(super) fn into_object(mut self) -> EncodedObject {
        let color = std::mem::take(&mut self.color);
        let alpha = std::mem::take(&mut self.alpha);
        EncodedObject {
            soft_mask: (!alpha.is_empty()).then(|| self.create_stream(alpha, 1)),
            ..EncodedObject::new(self.create_stream(color, self.channel_count))
        }
    }

    fn create_stream(&self, content: Vec<u8>, channel_count: u8) -> Stream {
        let color_space = if channel_count == 1 {
            "DeviceGray"
        } else {
            "DeviceRGB"
        };
        let mut dictionary = dictionary! {
            "Subtype" => "Image",
            "Width" => self.width,
            "Height" => self.height,
            "ColorSpace" => color_space,
            "BitsPerComponent" => 8,
        };
        if self.is_jpeg {
            dictionary.set("Filter", "DCTDecode");
        } else {
            let parameters = dictionary! { "Predictor" => 15, "Colors" => channel_count, "Columns" => self.width };
            dictionary.set("Filter", "FlateDecode");
            dictionary.set("DecodeParms", parameters);
        }
        Stream::new(dictionary, content)
    }
}

impl CacheValue for CompressedImage {
    fn to_cache_entry(&self) -> Vec<u8> {
        [
            self.width.to_le_bytes().as_slice(),
            &self.height.to_le_bytes(),
            &[self.channel_count, self.is_jpeg.into()],
            &self.color.len().to_le_bytes(),
            &self.color,
            &self.alpha,
        ]
        .concat()
    }

    fn from_cache_entry(bytes: &[u8]) -> Option<Self> {
        let (width, bytes) = bytes.split_first_chunk()?;
        let (height, bytes) = bytes.split_first_chunk()?;
        let ([channel_count, is_jpeg], bytes) = bytes.split_first_chunk()?;
        let (color_length, bytes) = bytes.split_first_chunk()?;
        let (color, alpha) = bytes.split_at_checked(usize::from_le_bytes(*color_length))?;
        Some(Self {
            width: u32::from_le_bytes(*width),
            height: u32::from_le_bytes(*height),
            channel_count: *channel_count,
            is_jpeg: *is_jpeg != 0,
            color: color.to_vec(),
            alpha: alpha.to_vec(),
        })
    }
}

/// Applies PNG's filters: "Sub" to the first row, which stores each pixel as its difference from the previous
/// one, and "Up" to the others, which stores each row as its difference from the previous one.
fn filter_rows(samples: &[u8], width: usize, channel_count: usize) -> Vec<u8> {
    const SUB_FILTER: u8 = 1;
    const UP_FILTER: u8 = 2;
    let row_length = width * channel_count;
    let shifted_first_row = [
        &vec![0; channel_count],
        &samples[..row_length - channel_count],
    ]
    .concat();
    let mut prediction = shifted_first_row.as_slice();
    let mut filtered = Vec::with_capacity(samples.len() + samples.len() / row_length);
    for row in samples.chunks_exact(row_length) {
        filtered.push(if filtered.is_empty() {
            SUB_FILTER
        } else {
            UP_FILTER
        });
        filtered.extend(
            row.iter()
                .zip(prediction)
                .map(|(sample, predicted)| sample.wrapping_sub(*predicted)),
        );
        prediction = row;
    }
    filtered
}
