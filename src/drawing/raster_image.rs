//! PNG, JPEG, WebP and GIF images.
//!
//! Only the header is kept. The file is loaded and decoded on demand, so that memory does not grow with the
//! number of images in a deck. Every pixel and file that a writer gets from here is sRGB.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat};
use kurbo::{Affine, Rect};
use serde::{Deserialize, Serialize};
use tiny_skia::Pixmap;

use super::color_profile::{SrgbConverter, hash_converted_file};
use super::decode::{ColorModel, DecodeResult, decode_image, read_header};
use super::encode::{encode_jpeg, encode_png};
use super::geometry::UNIT_SQUARE;
use super::metadata::{
    TRUNCATION_CAUSE, strip_jpeg_metadata, strip_png_metadata, validate_jpeg, validate_png,
};
use super::pixmap::{validate_pixmap_size, wrap_pixels};
use super::resample::SourceSamples;
use crate::concurrency::lock_mutex;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::limits;

const RENDERED_IMAGE_NAME: &str = "a rendered image";

/// Loads the bytes of an image file.
pub(crate) type ImageLoader = Box<dyn Fn() -> Result<Vec<u8>> + Send + Sync>;

pub(crate) struct RasterImage {
    /// The name that diagnostics show.
    pub name: String,
    /// In pixels, after the EXIF orientation is applied.
    pub width: u32,
    pub height: u32,
    /// A hash of the file and of any conversion of its colours. Print records depend on it.
    pub fingerprint: u64,
    /// The file has no alpha channel and no transparent colour.
    pub is_opaque: bool,
    file_hash: u64,
    format: ImageFormat,
    orientation: Orientation,
    color_model: ColorModel,
    /// `false` if the samples need a conversion. The profile, which can take megabytes, stays in the file.
    is_srgb: bool,
    /// 1 for a greyscale JPEG and 3 for an RGB one, if it is sRGB, so that a PDF can embed it without
    /// decoding. Otherwise `None`.
    pub jpeg_channel_count: Option<u8>,
    load_bytes: ImageLoader,
    pixel_validation: OnceLock<Result<()>>,
    /// The pixels of an image that has no file.
    pixels: Option<Pixmap>,
    /// The result of [`Self::share_portable_file`], while any face holds it.
    portable_file: Mutex<(ImageFormat, Weak<Vec<u8>>)>,
}

/// The fields of a [`RasterImage`] that are derived from its file.
#[derive(Serialize, Deserialize)]
struct CacheEntry {
    width: u32,
    height: u32,
    fingerprint: u64,
    is_opaque: bool,
    file_hash: u64,
    mime_type: String,
    exif_orientation: u8,
    color_model: ColorModel,
    is_srgb: bool,
    jpeg_channel_count: Option<u8>,
}

impl RasterImage {
    /// The base for the other constructors: an upright sRGB image without a size.
    fn create_empty(name: String, load_bytes: ImageLoader) -> Self {
        Self {
            name,
            width: 0,
            height: 0,
            fingerprint: 0,
            is_opaque: false,
            file_hash: 0,
            format: ImageFormat::Png,
            orientation: Orientation::NoTransforms,
            color_model: ColorModel::Rgb,
            is_srgb: true,
            jpeg_channel_count: None,
            load_bytes,
            pixel_validation: OnceLock::new(),
            pixels: None,
            portable_file: Mutex::new((ImageFormat::Png, Weak::new())),
        }
    }

    pub(crate) fn has_raster_signature(bytes: &[u8]) -> bool {
        image::guess_format(bytes).is_ok()
    }

    /// Validates `bytes` without decoding its pixels. `load_bytes` reads them again when needed.
    pub(crate) fn new(name: String, bytes: &[u8], load_bytes: ImageLoader) -> Result<Self> {
        let format =
            image::guess_format(bytes).map_err(|error| create_decoding_error(&name, error))?;
        let header =
            read_header(bytes, format).map_err(|error| create_decoding_error(&name, error))?;
        let mut width = header.width;
        let mut height = header.height;
        if u64::from(width) * u64::from(height) > limits::MAX_PIXELS {
            return Err(limits::create_pixel_limit_error(
                &format!("`{name}`"),
                width,
                height,
            ));
        }
        let validation = match format {
            _ if width == 0 || height == 0 => Err(TRUNCATION_CAUSE.into()),
            ImageFormat::Jpeg => validate_jpeg(bytes),
            ImageFormat::Png => validate_png(bytes),
            _ => Ok(()),
        };
        validation.map_err(|cause| create_decoding_error(&name, cause))?;
        if swaps_axes(header.orientation) {
            std::mem::swap(&mut width, &mut height);
        }
        let is_srgb = SrgbConverter::from_tags(&header.color_tags, header.color_model)
            .map_err(|cause| create_profile_error(&name, cause))?
            .is_none();
        let jpeg_channel_count = match header.color_model {
            _ if format != ImageFormat::Jpeg || !is_srgb => None,
            ColorModel::Gray => Some(1),
            ColorModel::Rgb => Some(3),
            ColorModel::Cmyk => None,
        };
        let file_hash = xxhash_rust::xxh3::xxh3_64(bytes);
        let fingerprint = if is_srgb {
            file_hash
        } else {
            hash_converted_file(file_hash, &header.color_tags, header.color_model)
        };
        Ok(Self {
            width,
            height,
            fingerprint,
            is_opaque: !header.has_alpha,
            file_hash,
            format,
            orientation: header.orientation,
            color_model: header.color_model,
            is_srgb,
            jpeg_channel_count,
            ..Self::create_empty(name, load_bytes)
        })
    }

    /// Like [`Self::new`], from a result of [`Self::to_cache_entry`] instead of the file.
    pub(crate) fn from_cache_entry(
        name: String,
        entry: &[u8],
        load_bytes: ImageLoader,
    ) -> Option<Self> {
        let entry: CacheEntry = serde_json::from_slice(entry).ok()?;
        Some(Self {
            width: entry.width,
            height: entry.height,
            fingerprint: entry.fingerprint,
            is_opaque: entry.is_opaque,
            file_hash: entry.file_hash,
            format: ImageFormat::from_mime_type(entry.mime_type)?,
            orientation: Orientation::from_exif(entry.exif_orientation)?,
            color_model: entry.color_model,
            is_srgb: entry.is_srgb,
            jpeg_channel_count: entry.jpeg_channel_count,
            ..Self::create_empty(name, load_bytes)
        })
    }

    pub(crate) fn to_cache_entry(&self) -> Vec<u8> {
        let entry = CacheEntry {
            width: self.width,
            height: self.height,
            fingerprint: self.fingerprint,
            is_opaque: self.is_opaque,
            file_hash: self.file_hash,
            mime_type: self.format.to_mime_type().into(),
            exif_orientation: self.orientation.to_exif(),
            color_model: self.color_model,
            is_srgb: self.is_srgb,
            jpeg_channel_count: self.jpeg_channel_count,
        };
        serde_json::to_vec(&entry).unwrap_or_default()
    }

    /// An image that keeps `bytes`, a result of `encode_png`, in memory.
    pub(crate) fn from_rendered_png(bytes: Vec<u8>) -> Result<Arc<Self>> {
        Self::new(
            RENDERED_IMAGE_NAME.into(),
            &bytes.clone(),
            Box::new(move || Ok(bytes.clone())),
        )
        .map(Arc::new)
    }

    /// An image that has no file, and so can only be rasterized. `source_hash` and the size identify its pixels.
    pub(crate) fn from_pixels(pixmap: Pixmap, source_hash: u64) -> Arc<Self> {
        let size = [pixmap.width(), pixmap.height()].map(u32::to_le_bytes);
        let fingerprint = xxhash_rust::xxh3::xxh3_64_with_seed(size.as_flattened(), source_hash);
        let load_bytes =
            Box::new(|| Err(create_decoding_error(RENDERED_IMAGE_NAME, "it has no file")));
        Arc::new(Self {
            width: pixmap.width(),
            height: pixmap.height(),
            fingerprint,
            pixels: Some(pixmap),
            ..Self::create_empty(RENDERED_IMAGE_NAME.into(), load_bytes)
        })
    }

    /// A copy in memory, of `size` pixels. It is scaled from `decoded` if the caller has decoded the image.
    pub(crate) fn create_proxy(
        &self,
        decoded: Option<Pixmap>,
        size: (u32, u32),
    ) -> Result<Arc<Self>> {
        let (width, height) = size;
        let Some(decoded) = decoded else {
            let pixmap = self.decode_region(UNIT_SQUARE, width, height)?;
            return Ok(Self::from_pixels(pixmap, self.fingerprint));
        };
        let source_hash = self.fingerprint ^ decoded.data().len() as u64;
        let pixels = SourceSamples::from_pixmap(decoded)
            .resample_to_srgb(UNIT_SQUARE, size)
            .map_err(|error| create_decoding_error(&self.name, error))?;
        let pixmap = wrap_pixels(pixels.into_raw(), validate_pixmap_size(width, height)?)?;
        Ok(Self::from_pixels(pixmap, source_hash))
    }

    /// Fails if the file has changed, since caches would store its pixels under the earlier fingerprint.
    fn read_file(&self) -> Result<Vec<u8>> {
        let bytes = (self.load_bytes)()?;
        if xxhash_rust::xxh3::xxh3_64(&bytes) != self.file_hash {
            let message = format!("the image `{}` changed while it was being read", self.name);
            return Err(
                Diagnostic::new(Code::MissingPicture, message).add_hint("run the command again")
            );
        }
        Ok(bytes)
    }

    pub(crate) fn is_jpeg(&self) -> bool {
        self.format == ImageFormat::Jpeg
    }

    /// The width and height before the EXIF orientation is applied.
    pub(crate) fn get_stored_size(&self) -> (u32, u32) {
        if swaps_axes(self.orientation) {
            (self.height, self.width)
        } else {
            (self.width, self.height)
        }
    }

    /// The EXIF orientation, as a transform of the unit square.
    pub(crate) fn get_orientation_transform(&self) -> Affine {
        Affine::new(match self.orientation {
            Orientation::NoTransforms => [1.0, 0.0, 0.0, 1.0, 0.0, 0.0],
            Orientation::FlipHorizontal => [-1.0, 0.0, 0.0, 1.0, 1.0, 0.0],
            Orientation::Rotate180 => [-1.0, 0.0, 0.0, -1.0, 1.0, 1.0],
            Orientation::FlipVertical => [1.0, 0.0, 0.0, -1.0, 0.0, 1.0],
            Orientation::Rotate90FlipH => [0.0, 1.0, 1.0, 0.0, 0.0, 0.0],
            Orientation::Rotate90 => [0.0, 1.0, -1.0, 0.0, 1.0, 0.0],
            Orientation::Rotate270FlipH => [0.0, -1.0, -1.0, 0.0, 1.0, 1.0],
            Orientation::Rotate270 => [0.0, -1.0, 1.0, 0.0, 0.0, 1.0],
        })
    }

    /// Loads the file of a JPEG, without its metadata.
    pub(crate) fn read_stripped_jpeg(&self) -> Result<Vec<u8>> {
        strip_jpeg_metadata(&self.read_file()?)
            .ok_or_else(|| create_decoding_error(&self.name, TRUNCATION_CAUSE))
    }

    /// Whether [`Self::to_portable_file`] only has to remove metadata.
    pub(crate) fn is_portable(&self) -> bool {
        self.orientation == Orientation::NoTransforms
            && (self.jpeg_channel_count.is_some()
                || self.format == ImageFormat::Png && self.is_srgb)
    }

    /// Like [`Self::to_portable_file`], but callers that hold the bytes at the same time share them.
    pub(crate) fn share_portable_file(&self) -> Result<(ImageFormat, Arc<Vec<u8>>)> {
        let mut shared = lock_mutex(&self.portable_file);
        if let Some(bytes) = shared.1.upgrade() {
            return Ok((shared.0, bytes));
        }
        let (format, bytes) = self.to_portable_file()?;
        let bytes = Arc::new(bytes);
        *shared = (format, Arc::downgrade(&bytes));
        Ok((format, bytes))
    }

    /// An upright sRGB PNG or JPEG without metadata. The image is re-encoded only if necessary.
    pub(crate) fn to_portable_file(&self) -> Result<(ImageFormat, Vec<u8>)> {
        if self.is_portable() && self.is_jpeg() {
            return Ok((ImageFormat::Jpeg, self.read_stripped_jpeg()?));
        }
        if self.is_portable() {
            return Ok((ImageFormat::Png, strip_png_metadata(&self.read_file()?)));
        }
        let pixmap = self.decode_region(UNIT_SQUARE, self.width, self.height)?;
        // Version 1 print records hash the PNG of a rotated sRGB JPEG under an effect, so that stays a PNG.
        if self.is_jpeg() && !self.is_srgb {
            return Ok((ImageFormat::Jpeg, encode_jpeg(pixmap, None)?));
        }
        Ok((ImageFormat::Png, encode_png(&pixmap, None)?))
    }

    /// Fails if the pixel data is corrupt. It is for callers that do not decode the image otherwise.
    pub(crate) fn validate_pixels(&self) -> Result<()> {
        let decode_file = || match decode_image(&self.read_file()?, self.format, 0.0) {
            Ok(_) => Ok(()),
            Err(error) => Err(create_decoding_error(&self.name, error)),
        };
        self.pixel_validation.get_or_init(decode_file).clone()
    }

    /// Decodes `region` of the unit square, resampled to `width` by `height` sRGB pixels.
    pub(crate) fn decode_region(&self, region: Rect, width: u32, height: u32) -> Result<Pixmap> {
        validate_pixmap_size(width, height)?;
        let samples = self.decode_samples(self.get_scale(region, width, height))?;
        self.resample_region(&samples, region, width, height)
    }

    /// The level of each pixel, if the file is upright, opaque and 8-bit grey. That takes a quarter of the memory of
    /// [`Self::decode_region`].
    pub(crate) fn decode_grey_levels(&self) -> Result<Option<Vec<u8>>> {
        if self.color_model != ColorModel::Gray || !self.is_opaque || !self.is_portable() {
            return Ok(None);
        }
        Ok(self.decode_samples(1.0)?.into_grey_levels())
    }

    /// The scale of the image if `region` of the unit square has `width` by `height` pixels.
    pub(super) fn get_scale(&self, region: Rect, width: u32, height: u32) -> f64 {
        let region = region.intersect(UNIT_SQUARE);
        let scale_x = f64::from(width) / (region.width() * f64::from(self.width));
        let scale_y = f64::from(height) / (region.height() * f64::from(self.height));
        scale_x.max(scale_y)
    }

    /// Decodes the whole image at `min_scale` times its size, or larger.
    pub(super) fn decode_samples(&self, min_scale: f64) -> Result<SourceSamples> {
        if let Some(pixmap) = &self.pixels {
            return Ok(SourceSamples::from_pixmap(pixmap.clone()));
        }
        let decode_file = |bytes: Vec<u8>| -> DecodeResult<_> {
            let converter = if self.is_srgb {
                None
            } else {
                let header = read_header(&bytes, self.format)?;
                SrgbConverter::from_tags(&header.color_tags, self.color_model)?
            };
            let decoded = decode_image(&bytes, self.format, min_scale)?;
            drop(bytes);
            SourceSamples::new(decoded, self.color_model, converter)
        };
        decode_file(self.read_file()?).map_err(|error| create_decoding_error(&self.name, error))
    }

    /// Like [`Self::decode_region`], from this image's `samples`. The orientation is applied last, to the
    /// fewest pixels.
    pub(super) fn resample_region(
        &self,
        samples: &SourceSamples,
        region: Rect,
        width: u32,
        height: u32,
    ) -> Result<Pixmap> {
        let size = validate_pixmap_size(width, height)?;
        let stored_region = self
            .get_orientation_transform()
            .inverse()
            .transform_rect_bbox(region);
        let stored_size = if swaps_axes(self.orientation) {
            (size.height(), size.width())
        } else {
            size.dimensions()
        };
        let mut pixels: DynamicImage = samples
            .resample_to_srgb(stored_region, stored_size)
            .map_err(|error| create_decoding_error(&self.name, error))?
            .into();
        pixels.apply_orientation(self.orientation);
        wrap_pixels(pixels.into_bytes(), size)
    }
}

impl std::fmt::Debug for RasterImage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "RasterImage({:x})", self.fingerprint)
    }
}

/// EXIF orientations 5 to 8 include a quarter turn.
fn swaps_axes(orientation: Orientation) -> bool {
    orientation.to_exif() >= 5
}

fn create_profile_error(name: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(
        Code::MissingPicture,
        format!("cannot apply the colour profile of the image `{name}`: {cause}"),
    )
    .add_hint("assign the correct profile in an image editor, or export the image again as sRGB")
}

fn create_decoding_error(name: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(
        Code::MissingPicture,
        format!("cannot decode the image `{name}`: {cause}"),
    )
    .add_hint("save it again as PNG, JPEG, WebP or SVG")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Print records hold the hash of the file for every image that version 0.1 printed, in its raw colours.
    #[test]
    fn fingerprint_differs_from_file_hash_only_if_colors_are_converted() {
        use jpeg_encoder::ColorType::{Cmyk, Rgb};
        use moxcms::ColorProfile;

        let cases = [
            (Rgb, None, false),
            (Rgb, Some(ColorProfile::new_srgb()), false),
            (Rgb, Some(ColorProfile::new_adobe_rgb()), true),
            (Cmyk, None, true),
        ];
        for (color_type, profile, expected) in cases {
            let mut bytes = Vec::new();
            let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 90);
            if let Some(profile) = profile {
                encoder.add_icc_profile(&profile.encode().unwrap()).unwrap();
            }
            encoder.encode(&[90; 4], 1, 1, color_type).unwrap();
            let image = RasterImage::new("a.jpg".into(), &bytes, Box::new(|| Ok(Vec::new())));
            let differs = image.unwrap().fingerprint != xxhash_rust::xxh3::xxh3_64(&bytes);
            assert_eq!(differs, expected, "{color_type:?}");
        }
    }

    #[test]
    fn refuses_a_file_that_changed_after_it_was_hashed() {
        let create_png = |width| encode_png(&Pixmap::new(width, 1).unwrap(), None);
        let load_other_bytes = Box::new(move || create_png(2));
        let image = RasterImage::new("a.png".into(), &create_png(1).unwrap(), load_other_bytes);
        let error = image.unwrap().decode_region(UNIT_SQUARE, 1, 1).unwrap_err();
        assert!(error.message.contains("changed"), "{error}");
    }
}
