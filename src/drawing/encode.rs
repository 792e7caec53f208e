//! Encodes pixmaps as PNG and JPEG files. A `dpi` argument is stored as the file's pixel density.

use std::io::Write;

use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use tiny_skia::Pixmap;

use super::pixmap::composite_on_white;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::geometry::Length;

const JPEG_QUALITY: u8 = 92;
const PNG_CHUNK_BYTES: usize = 1 << 20;

pub(crate) fn is_opaque(pixmap: &Pixmap) -> bool {
    // Without an early exit, the loop is vectorized.
    let pixels = pixmap.data().as_chunks().0.iter();
    let common_bits = pixels.fold(u32::MAX, |bits, pixel| bits & u32::from_le_bytes(*pixel));
    common_bits >> 24 == 255
}

/// Returns the demultiplied RGB samples, and the alpha samples unless every pixel is opaque.
pub(crate) fn split_alpha(pixmap: &Pixmap) -> (Vec<u8>, Option<Vec<u8>>) {
    if let Some(rgb) = pack_opaque_rgb(pixmap) {
        return (rgb, None);
    }
    let colors = pixmap.pixels().iter().map(|pixel| pixel.demultiply());
    let rgb = colors
        .flat_map(|color| [color.red(), color.green(), color.blue()])
        .collect();
    let alpha = pixmap.pixels().iter().map(|pixel| pixel.alpha()).collect();
    (rgb, Some(alpha))
}

/// Returns the RGB samples, or `None` if any pixel is not opaque.
fn pack_opaque_rgb(pixmap: &Pixmap) -> Option<Vec<u8>> {
    // Four pixels are packed into three words at a time. Byte by byte, this takes as long as compression.
    let (blocks, remainder) = pixmap.data().as_chunks::<16>();
    let mut common_bits = u32::MAX;
    let packed_blocks = blocks.iter().map(|block| {
        let [a, b, c, d] =
            std::array::from_fn(|index| u32::from_le_bytes(block.as_chunks().0[index]));
        common_bits &= a & b & c & d;
        [
            (a & 0xff_ffff) | b << 24,
            (b >> 8 & 0xffff) | c << 16,
            (c >> 16 & 0xff) | d << 8,
        ]
        .map(u32::to_le_bytes)
    });
    // The extra block is for the remainder.
    let mut rgb = Vec::with_capacity(blocks.len() + 1);
    rgb.extend(packed_blocks);
    let mut rgb = rgb.into_flattened().into_flattened();
    rgb.extend(remainder.chunks(4).flat_map(|pixel| &pixel[..3]));
    let is_opaque = common_bits >> 24 == 255 && remainder.chunks(4).all(|pixel| pixel[3] == 255);
    is_opaque.then_some(rgb)
}

/// The file has an alpha channel only if some pixel is not opaque.
pub(crate) fn encode_png(pixmap: &Pixmap, dpi: Option<f64>) -> Result<Vec<u8>> {
    let opaque_rgb = pack_opaque_rgb(pixmap);
    let mut file = Vec::with_capacity(pixmap.data().len() / 10);
    let mut writer = write_png_header(
        &mut file,
        (pixmap.width(), pixmap.height()),
        opaque_rgb.is_none(),
        dpi,
    )?;
    let samples = opaque_rgb.unwrap_or_else(|| pixmap.clone().take_demultiplied());
    writer
        .write_image_data(&samples)
        .map_err(create_encoding_error)?;
    writer.finish().map_err(create_encoding_error)?;
    Ok(file)
}

/// Encodes horizontal `bands`, top to bottom, as one PNG. Only one band is in memory at a time.
pub(crate) fn encode_png_bands(
    bands: impl Iterator<Item = Result<Pixmap>>,
    size: (u32, u32),
    has_alpha: bool,
    dpi: Option<f64>,
) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut writer = write_png_header(&mut file, size, has_alpha, dpi)?;
    let mut stream = writer
        .stream_writer_with_size(PNG_CHUNK_BYTES)
        .map_err(create_encoding_error)?;
    for band in bands {
        let band = band?;
        let samples = if has_alpha {
            band.take_demultiplied()
        } else {
            split_alpha(&band).0
        };
        stream.write_all(&samples).map_err(create_encoding_error)?;
    }
    stream.finish().map_err(create_encoding_error)?;
    writer.finish().map_err(create_encoding_error)?;
    Ok(file)
}

fn write_png_header(
    file: &mut Vec<u8>,
    (width, height): (u32, u32),
    has_alpha: bool,
    dpi: Option<f64>,
) -> Result<png::Writer<&mut Vec<u8>>> {
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(if has_alpha {
        png::ColorType::Rgba
    } else {
        png::ColorType::Rgb
    });
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    encoder.set_pixel_dims(dpi.map(|dpi| {
        let pixels_per_metre = Length::from_mm(1000.0).to_pixels(dpi);
        png::PixelDimensions {
            xppu: pixels_per_metre,
            yppu: pixels_per_metre,
            unit: png::Unit::Meter,
        }
    }));
    encoder.write_header().map_err(create_encoding_error)
}

/// Transparent pixels are composited on white.
pub(crate) fn encode_jpeg(mut pixmap: Pixmap, dpi: Option<f64>) -> Result<Vec<u8>> {
    if !is_opaque(&pixmap) {
        composite_on_white(&mut pixmap);
    }
    // Chroma subsampling would blur coloured text.
    encode_opaque_jpeg(&pixmap, Subsampling::S444, dpi)
}

/// Ignores the alpha channel.
pub(crate) fn encode_opaque_jpeg(
    pixmap: &Pixmap,
    subsampling: Subsampling,
    dpi: Option<f64>,
) -> Result<Vec<u8>> {
    let size = (pixmap.width() as usize, pixmap.height() as usize);
    create_jpeg_encoder(pixmap.data(), size, subsampling, dpi)
        .encode()
        .map_err(create_encoding_error)
}

/// `pixels` are RGBA, and their alpha is ignored.
pub(super) fn create_jpeg_encoder(
    pixels: &[u8],
    (width, height): (usize, usize),
    subsampling: Subsampling,
    dpi: Option<f64>,
) -> libjpeg_turbo_rs::Encoder<'_> {
    /// The JFIF density unit for dots per inch.
    const DPI_UNIT: u8 = 1;
    let mut encoder = libjpeg_turbo_rs::Encoder::new(pixels, width, height, PixelFormat::Rgba)
        .quality(JPEG_QUALITY)
        .subsampling(subsampling);
    if let Some(dpi) = dpi {
        let density = dpi.round() as u16;
        encoder = encoder.density(DPI_UNIT, density, density);
    }
    encoder
}

pub(super) fn create_encoding_error(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::Write, format!("cannot encode an image: {cause}"))
}
