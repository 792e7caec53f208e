//! Keeps the few decoded images that are drawn in parts, such as a board on many pages and bands, or twice in
//! a row, as the art that casts a shadow is.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use crate::concurrency::{RecentMemo, lock_mutex};
use crate::diagnostics::Result;
use crate::drawing::RasterImage;
use crate::drawing::resample::SourceSamples;

/// The number of images kept in each size class. Their size is bounded by the limit on pixels.
const MAX_ENTRY_COUNT: usize = 3;
/// Larger images form a class of their own, so that the icons on a board do not evict the board.
const MAX_SMALL_IMAGE_PIXELS: u64 = 16_000_000;

/// An image's fingerprint, and the divisor of its size.
type ImageKey = (u64, u32);
/// The first thread to need an image decodes it, and the others wait for the result.
type LazySamples = OnceLock<Result<Arc<SourceSamples>>>;
type ImageSlot = Arc<LazySamples>;

#[derive(Default)]
pub(super) struct ImageCache {
    small_images: RecentMemo<ImageKey, Result<Arc<SourceSamples>>>,
    large_images: RecentMemo<ImageKey, Result<Arc<SourceSamples>>>,
    /// By fingerprint.
    pinned_images: Mutex<HashMap<u64, Weak<LazySamples>>>,
}

impl ImageCache {
    /// All of `image`, at `min_scale` times its size or larger.
    pub(super) fn get_samples(
        &self,
        image: &RasterImage,
        min_scale: f64,
    ) -> Result<Arc<SourceSamples>> {
        // Only a JPEG can be decoded at a reduced size.
        let max_divisor = if image.is_jpeg() { 8 } else { 1 };
        let divisor = 1 << ((1.0 / min_scale) as u32).clamp(1, max_divisor).ilog2();
        let is_small = u64::from(image.width) * u64::from(image.height) <= MAX_SMALL_IMAGE_PIXELS;
        let images = if is_small {
            &self.small_images
        } else {
            &self.large_images
        };
        images.get_or_compute(MAX_ENTRY_COUNT, (image.fingerprint, divisor), || {
            image.decode_samples(1.0 / f64::from(divisor)).map(Arc::new)
        })
    }

    /// Shares one decode of each of the first few translucent `images`, until the result is dropped.
    #[must_use]
    pub(super) fn pin_images(&self, images: Vec<&RasterImage>) -> Vec<ImageSlot> {
        let mut pinned_images = lock_mutex(&self.pinned_images);
        pinned_images.retain(|_, slot| slot.strong_count() > 0);
        let pin_image = |image: &RasterImage| {
            let entry = pinned_images.entry(image.fingerprint).or_default();
            let slot = entry.upgrade().unwrap_or_default();
            *entry = Arc::downgrade(&slot);
            slot
        };
        // The shadow of an opaque image does not depend on its pixels.
        let translucent_images = images.into_iter().filter(|image| !image.is_opaque);
        translucent_images
            .take(MAX_ENTRY_COUNT)
            .map(pin_image)
            .collect()
    }

    /// Returns `None` unless `image` is pinned.
    pub(super) fn get_pinned_samples(
        &self,
        image: &RasterImage,
    ) -> Option<Result<Arc<SourceSamples>>> {
        let slot = lock_mutex(&self.pinned_images)
            .get(&image.fingerprint)?
            .upgrade()?;
        Some(
            slot.get_or_init(|| image.decode_samples(1.0).map(Arc::new))
                .clone(),
        )
    }
}
