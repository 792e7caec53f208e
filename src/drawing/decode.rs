//! Reads the header, the colour tag and the samples of an image file.
//!
//! JPEG goes to zune-jpeg directly, because the `image` crate copies the file, converts CMYK without a
//! profile, and cannot decode at a reduced scale.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, ImageReader};
use kurbo::Size;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale};

use super::decode_png::decode_png;
use super::metadata::{find_png_chunk, has_jpeg_profile};
use crate::limits;

/// The error is the cause that a diagnostic quotes.
pub(super) type DecodeResult<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) enum ColorModel {
    Gray,
    Rgb,
    Cmyk,
}

/// What a file states about its colour space.
pub(super) struct ColorTags {
    pub icc_profile: Option<Vec<u8>>,
    /// The file has an ICC profile that cannot be extracted. The decoders report that as no profile.
    pub has_unreadable_profile: bool,
    /// The payload of a PNG's `cICP` chunk.
    pub cicp: Option<Vec<u8>>,
}

pub(super) struct Header {
    /// In pixels, before `orientation` is applied.
    pub width: u32,
    pub height: u32,
    pub orientation: Orientation,
    pub color_model: ColorModel,
    pub color_tags: ColorTags,
    pub has_alpha: bool,
}

/// Samples in the file's own colour space and orientation.
pub(super) struct DecodedImage {
    /// For CMYK, the four channels of an `ImageRgba8` hold the inks, inverted as Adobe's programs store them.
    pub samples: DynamicImage,
    /// The size of the image in `samples`. It is fractional if a reduced JPEG ends within a pixel.
    pub extent: Size,
}

/// Reads no pixel data.
pub(super) fn read_header(bytes: &[u8], format: ImageFormat) -> DecodeResult<Header> {
    if format == ImageFormat::Jpeg {
        return read_jpeg_header(bytes);
    }
    let mut decoder = create_decoder(bytes, format)?;
    let (width, height) = decoder.dimensions();
    let icc_profile = decoder.icc_profile();
    let find_chunk = |kind| find_png_chunk(bytes, kind).filter(|_| format == ImageFormat::Png);
    let has_profile = icc_profile.is_err() || find_chunk(b"iCCP").is_some();
    let icc_profile = icc_profile.unwrap_or_default();
    Ok(Header {
        width,
        height,
        orientation: decoder.orientation().unwrap_or(Orientation::NoTransforms),
        color_model: if decoder.color_type().has_color() {
            ColorModel::Rgb
        } else {
            ColorModel::Gray
        },
        color_tags: ColorTags {
            has_unreadable_profile: has_profile && icc_profile.is_none(),
            icc_profile,
            cicp: find_chunk(b"cICP").map(Vec::from),
        },
        has_alpha: decoder.color_type().has_alpha(),
    })
}

/// Decodes the image at `min_scale` times its size, or larger.
pub(super) fn decode_image(
    bytes: &[u8],
    format: ImageFormat,
    min_scale: f64,
) -> DecodeResult<DecodedImage> {
    if format == ImageFormat::Jpeg {
        return decode_jpeg(bytes, min_scale);
    }
    let samples = match format {
        ImageFormat::Png => decode_png(bytes)?,
        _ => DynamicImage::from_decoder(create_decoder(bytes, format)?)?,
    };
    let extent = Size::new(samples.width().into(), samples.height().into());
    Ok(DecodedImage { samples, extent })
}

fn create_decoder(bytes: &[u8], format: ImageFormat) -> image::ImageResult<impl ImageDecoder> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder_limits = image::Limits::default();
    // A 16-bit RGBA pixel takes 8 bytes.
    decoder_limits.max_alloc = Some(limits::MAX_PIXELS * 8);
    reader.limits(decoder_limits);
    reader.into_decoder()
}

/// Returns a decoder that has read the headers.
fn create_jpeg_decoder(bytes: &[u8]) -> DecodeResult<JpegDecoder<ZCursor<&[u8]>>> {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers()?;
    Ok(decoder)
}

fn get_jpeg_color_model(decoder: &JpegDecoder<ZCursor<&[u8]>>) -> DecodeResult<ColorModel> {
    match decoder.info().map_or(0, |info| info.components) {
        1 => Ok(ColorModel::Gray),
        3 => Ok(ColorModel::Rgb),
        4 => Ok(ColorModel::Cmyk),
        channel_count => Err(format!("it has {channel_count} channels, not 1, 3 or 4").into()),
    }
}

fn read_jpeg_header(bytes: &[u8]) -> DecodeResult<Header> {
    let decoder = create_jpeg_decoder(bytes)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let orientation = decoder
        .exif()
        .and_then(|exif| Orientation::from_exif_chunk(exif));
    let icc_profile = decoder.icc_profile();
    Ok(Header {
        width: width.try_into()?,
        height: height.try_into()?,
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        color_model: get_jpeg_color_model(&decoder)?,
        color_tags: ColorTags {
            has_unreadable_profile: icc_profile.is_none() && has_jpeg_profile(bytes),
            icc_profile,
            cicp: None,
        },
        has_alpha: false,
    })
}

fn decode_jpeg(bytes: &[u8], min_scale: f64) -> DecodeResult<DecodedImage> {
    // Keeps a rounding error in `min_scale` from ruling out a scale that fits exactly.
    const TOLERANCE: f64 = 1e-9;
    let mut decoder = create_jpeg_decoder(bytes)?;
    let get_factor = |scale: JpegScale| 1.0 / scale.denominator() as f64;
    // A lossless JPEG has no scaled dimensions.
    let scale = [JpegScale::Eighth, JpegScale::Quarter, JpegScale::Half]
        .into_iter()
        .filter(|&scale| decoder.scaled_dimensions(scale).is_some())
        .find(|&scale| get_factor(scale) + TOLERANCE >= min_scale);
    let color_model = get_jpeg_color_model(&decoder)?;
    let color_space = match color_model {
        ColorModel::Gray => ColorSpace::Luma,
        ColorModel::Rgb => ColorSpace::RGB,
        ColorModel::Cmyk => ColorSpace::CMYK,
    };
    let options = decoder.options().jpeg_set_out_colorspace(color_space);
    decoder.set_options(options.jpeg_set_scale(scale));
    let buffer = decoder.decode()?;

    let (full_width, full_height) = decoder.dimensions().unwrap_or_default();
    let extent = Size::new(full_width as f64, full_height as f64) * scale.map_or(1.0, get_factor);
    let width = extent.width.ceil() as u32;
    let height = extent.height.ceil() as u32;
    let samples = match color_model {
        ColorModel::Gray => {
            ImageBuffer::from_raw(width, height, buffer).map(DynamicImage::ImageLuma8)
        }
        ColorModel::Rgb => {
            ImageBuffer::from_raw(width, height, buffer).map(DynamicImage::ImageRgb8)
        }
        ColorModel::Cmyk => {
            ImageBuffer::from_raw(width, height, buffer).map(DynamicImage::ImageRgba8)
        }
    };
    let samples = samples.ok_or("it has fewer pixels than its header states")?;
    Ok(DecodedImage { samples, extent })
}
