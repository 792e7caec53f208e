//! Chooses the compression of each raster image, and encodes it as an image XObject.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use kurbo::Affine;
use libjpeg_turbo_rs::Subsampling;

use super::color_mode::ColorMode;
use super::compressed_image::CompressedImage;
use super::encoded_object::EncodedObject;
use super::image_classification::is_photographic;
use super::spool::Spool;
use crate::concurrency::lock_mutex;
use crate::diagnostics::Result;
use crate::drawing::raster::{self, Pixmap};
use crate::drawing::{Color, RasterImage, UNIT_SQUARE};
use crate::geometry::Length;
use crate::input::{CacheValue, ImageCache};
use crate::manifest::print::ImageCompression;

const DEFAULT_MAX_DPI: f64 = 600.0;
/// An image with fewer than this many times the needed pixels is not worth the loss from re-encoding.
const MIN_DOWNSAMPLING_RATIO: f64 = 1.5;
/// A smaller image is encoded too quickly to be worth a cache entry.
const MIN_CACHED_PIXEL_COUNT: u64 = 250_000;
/// libjpeg, which most readers use, refuses a longer side.
const MAX_JPEG_SIDE: u32 = 65_500;
/// At this resolution, subsampled colour still has 300 dpi.
const MIN_SUBSAMPLING_DPI: f64 = 600.0;

/// Encodes the images of one document.
pub(crate) struct ImageEncoder {
    compression: ImageCompression,
    /// Images of a higher resolution are downsampled to this.
    pub max_dpi: f64,
    cache: Option<ImageCache>,
    has_added_entries: AtomicBool,
    /// The images that were encoded early and are not in `cache`.
    spool: Mutex<Spool>,
}

impl Default for ImageEncoder {
    fn default() -> Self {
        Self::new(ImageCompression::default(), None, None)
    }
}

impl ImageEncoder {
    pub(crate) fn new(
        compression: ImageCompression,
        max_dpi: Option<f64>,
        cache: Option<ImageCache>,
    ) -> Self {
        Self {
            compression,
            max_dpi: max_dpi.unwrap_or(DEFAULT_MAX_DPI),
            cache,
            has_added_entries: AtomicBool::new(false),
            spool: Mutex::default(),
        }
    }

    /// The size in pixels of `image` at `printed_size` in millimetres, if its own resolution is higher than necessary.
    pub(super) fn get_downsampled_size(
        &self,
        image: &RasterImage,
        printed_size: (f64, f64),
    ) -> Option<(u32, u32)> {
        let count_pixels = |length| Length::from_mm(length).to_pixels(self.max_dpi);
        let width = count_pixels(printed_size.0).min(image.width);
        let height = count_pixels(printed_size.1).min(image.height);
        let should_downsample = f64::from(image.width) * f64::from(image.height)
            > MIN_DOWNSAMPLING_RATIO * f64::from(width) * f64::from(height);
        should_downsample.then_some((width, height))
    }

    /// The size in pixels at which `image` is decoded, or `None` if it is embedded without decoding.
    pub(crate) fn get_decoded_size(
        &self,
        image: &RasterImage,
        printed_size: (f64, f64),
    ) -> Option<(u32, u32)> {
        let own_size = image
            .jpeg_channel_count
            .is_none()
            .then_some((image.width, image.height));
        self.get_downsampled_size(image, printed_size).or(own_size)
    }

    /// Decodes `image` at `size` for the caller, and stores its encoding, so that the document need not
    /// decode it again.
    pub(crate) fn decode_and_store(&self, image: &RasterImage, size: (u32, u32)) -> Result<Pixmap> {
        let pixmap = image.decode_region(UNIT_SQUARE, size.0, size.1)?;
        let key = self.format_key(image, size);
        if self.read_entry(&key).is_none() {
            let entry = self.compress_image(image, &pixmap)?.to_cache_entry();
            if !self.write_cache_entry(&key, &entry) {
                // After a failure, the image is decoded again.
                let _ = lock_mutex(&self.spool).write_entry(&key, &entry);
            }
        }
        Ok(pixmap)
    }

    /// The stored value for `key`, or else the result of `create`, which is added to any cache.
    pub(crate) fn load_or_create<T: CacheValue>(
        &self,
        key: &str,
        create: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = self
            .read_entry(key)
            .and_then(|entry| T::from_cache_entry(&entry))
        {
            return Ok(value);
        }
        let value = create()?;
        if self.cache.is_some() {
            self.write_cache_entry(key, &value.to_cache_entry());
        }
        Ok(value)
    }

    /// A JPEG is not decoded if possible.
    pub(crate) fn encode_image(
        &self,
        image: &RasterImage,
        downsampled_size: Option<(u32, u32)>,
    ) -> Result<EncodedObject> {
        if downsampled_size.is_none()
            && let Some(original) = read_original_jpeg(image)?
        {
            return Ok(original.into_object());
        }
        let size = downsampled_size.unwrap_or((image.width, image.height));
        let compress =
            || self.compress_image(image, &image.decode_region(UNIT_SQUARE, size.0, size.1)?);
        self.encode_with_cache(image, &self.format_key(image, size), compress)
    }

    pub(crate) fn encode_pixmap(&self, pixmap: &Pixmap) -> Result<EncodedObject> {
        Ok(self
            .compress_pixmap(pixmap, false, Subsampling::S444)?
            .into_object())
    }

    /// Encodes the luminance of `image`, for a mask.
    pub(crate) fn encode_mask_image(
        &self,
        image: &RasterImage,
        downsampled_size: Option<(u32, u32)>,
    ) -> Result<EncodedObject> {
        let size = downsampled_size.unwrap_or((image.width, image.height));
        let compress = || {
            if downsampled_size.is_none()
                && !image.is_jpeg()
                && let Some(levels) = image.decode_grey_levels()?
            {
                return Ok(CompressedImage::from_grey_levels(&levels, size));
            }
            self.compress_luminance(image.decode_region(UNIT_SQUARE, size.0, size.1)?)
        };
        let key = format!("mask {}", self.format_key(image, size));
        self.encode_with_cache(image, &key, compress)
    }

    /// Encodes the luminance of `pixmap`, for a mask.
    pub(crate) fn encode_mask_pixmap(&self, pixmap: Pixmap) -> Result<EncodedObject> {
        Ok(self.compress_luminance(pixmap)?.into_object())
    }

    /// Restores the cache's size limit. Evicting any earlier could remove entries that this document needs.
    pub(super) fn trim_cache(&self) {
        if let Some(cache) = &self.cache
            && self.has_added_entries.load(Ordering::Relaxed)
        {
            let _ = cache.evict_entries();
        }
    }

    fn encode_with_cache(
        &self,
        image: &RasterImage,
        key: &str,
        compress: impl FnOnce() -> Result<CompressedImage>,
    ) -> Result<EncodedObject> {
        let pixel_count = u64::from(image.width) * u64::from(image.height);
        let compressed = if pixel_count < MIN_CACHED_PIXEL_COUNT {
            compress()?
        } else {
            self.load_or_create(key, compress)?
        };
        Ok(compressed.into_object())
    }

    fn compress_luminance(&self, mut pixmap: Pixmap) -> Result<CompressedImage> {
        // Luminance is linear in the channels, so premultiplied pixels convert like colours.
        for pixel in raster::get_pixels_mut(&mut pixmap) {
            let [red, green, blue, alpha] = *pixel;
            let grey = ColorMode::Luminance
                .convert_color(Color::from_rgba(red, green, blue, alpha))
                .red();
            *pixel = [grey, grey, grey, alpha];
        }
        let prefers_jpeg = self.compression == ImageCompression::Auto && is_photographic(&pixmap);
        if prefers_jpeg || !raster::is_opaque(&pixmap) {
            return self.compress_pixmap(&pixmap, false, Subsampling::S444);
        }
        let levels: Vec<u8> = pixmap.pixels().iter().map(|pixel| pixel.red()).collect();
        Ok(CompressedImage::from_grey_levels(
            &levels,
            (pixmap.width(), pixmap.height()),
        ))
    }

    fn format_key(&self, image: &RasterImage, size: (u32, u32)) -> String {
        let subsampling = self.select_subsampling(image, size);
        format!(
            "{:x} {size:?} {:?} {subsampling:?}",
            image.fingerprint, self.compression
        )
    }

    fn read_entry(&self, key: &str) -> Option<Vec<u8>> {
        let spooled = lock_mutex(&self.spool).read_entry(key);
        spooled.or_else(|| self.cache.as_ref()?.read_entry(key))
    }

    /// Returns whether there is a cache, and it now holds `entry`.
    fn write_cache_entry(&self, key: &str, entry: &[u8]) -> bool {
        let is_written = self
            .cache
            .as_ref()
            .is_some_and(|cache| cache.write_entry(key, entry).is_ok());
        self.has_added_entries
            .fetch_or(is_written, Ordering::Relaxed);
        is_written
    }

    /// `pixmap` holds the pixels of `image` at the size to store.
    fn compress_image(&self, image: &RasterImage, pixmap: &Pixmap) -> Result<CompressedImage> {
        let subsampling = self.select_subsampling(image, (pixmap.width(), pixmap.height()));
        let compressed = self.compress_pixmap(pixmap, image.is_jpeg(), subsampling)?;
        // Downsampling can enlarge a strongly compressed JPEG. The content stream expects an upright image.
        if image.get_orientation_transform() == Affine::IDENTITY
            && let Some(original) = read_original_jpeg(image)?
            && original.color.len() <= compressed.color.len()
        {
            return Ok(original);
        }
        Ok(compressed)
    }

    /// The chroma subsampling of `image` if it is photographic. A downsampled side has exactly `max_dpi`.
    fn select_subsampling(&self, image: &RasterImage, (width, height): (u32, u32)) -> Subsampling {
        if self.max_dpi >= MIN_SUBSAMPLING_DPI && width < image.width && height < image.height {
            Subsampling::S420
        } else {
            Subsampling::S444
        }
    }

    fn compress_pixmap(
        &self,
        pixmap: &Pixmap,
        is_from_jpeg: bool,
        photo_subsampling: Subsampling,
    ) -> Result<CompressedImage> {
        let size = (pixmap.width(), pixmap.height());
        let can_use_jpeg = self.compression == ImageCompression::Auto
            && pixmap.width().max(pixmap.height()) <= MAX_JPEG_SIDE
            && raster::is_opaque(pixmap);
        let subsampling = if can_use_jpeg && is_photographic(pixmap) {
            photo_subsampling
        } else if can_use_jpeg && is_from_jpeg {
            Subsampling::S444
        } else {
            return Ok(CompressedImage::from_pixmap(pixmap));
        };
        let jpeg = raster::encode_opaque_jpeg(pixmap, subsampling, None)?;
        Ok(CompressedImage::from_jpeg(jpeg, size, 3))
    }
}

/// Returns `None` unless `image` is a JPEG that a PDF can embed without decoding.
fn read_original_jpeg(image: &RasterImage) -> Result<Option<CompressedImage>> {
    let Some(channel_count) = image.jpeg_channel_count else {
        return Ok(None);
    };
    let jpeg = image.read_stripped_jpeg()?;
    Ok(Some(CompressedImage::from_jpeg(
        jpeg,
        image.get_stored_size(),
        channel_count,
    )))
}
