//! Decodes the samples of a PNG.
//!
//! The `image` crate ignores the checksum of the zlib stream, which is often the only sign of corrupt pixels.

use std::io::Cursor;

use image::{DynamicImage, ImageBuffer};
use png::{BitDepth, ColorType};

/// Expands a palette, a transparent colour and samples of under 8 bits.
pub(super) fn decode_png(bytes: &[u8]) -> Result<DynamicImage, Box<dyn std::error::Error>> {
    let mut options = png::DecodeOptions::default();
    options.set_ignore_adler32(false);
    options.set_ignore_text_chunk(true);
    options.set_ignore_iccp_chunk(true);
    let mut decoder = png::Decoder::new_with_options(Cursor::new(bytes), options);
    // The caller has checked the size against the limit on pixels.
    decoder.set_limits(png::Limits { bytes: usize::MAX });
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let mut buffer = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut buffer)?;
    let width = frame.width;
    let height = frame.height;
    let samples = if frame.bit_depth == BitDepth::Sixteen {
        let pairs = buffer.as_chunks().0.iter();
        let words = pairs.map(|pair| u16::from_be_bytes(*pair)).collect();
        match frame.color_type {
            ColorType::Grayscale => {
                ImageBuffer::from_raw(width, height, words).map(DynamicImage::ImageLuma16)
            }
            ColorType::GrayscaleAlpha => {
                ImageBuffer::from_raw(width, height, words).map(DynamicImage::ImageLumaA16)
            }
            ColorType::Rgb => {
                ImageBuffer::from_raw(width, height, words).map(DynamicImage::ImageRgb16)
            }
            ColorType::Rgba => {
                ImageBuffer::from_raw(width, height, words).map(DynamicImage::ImageRgba16)
            }
            ColorType::Indexed => None,
        }
    } else {
        match frame.color_type {
            ColorType::Grayscale => {
                ImageBuffer::from_raw(width, height, buffer).map(DynamicImage::ImageLuma8)
            }
            ColorType::GrayscaleAlpha => {
                ImageBuffer::from_raw(width, height, buffer).map(DynamicImage::ImageLumaA8)
            }
            ColorType::Rgb => {
                ImageBuffer::from_raw(width, height, buffer).map(DynamicImage::ImageRgb8)
            }
            ColorType::Rgba => {
                ImageBuffer::from_raw(width, height, buffer).map(DynamicImage::ImageRgba8)
            }
            ColorType::Indexed => None,
        }
    };
    Ok(samples.ok_or("its samples do not match its header")?)
}
