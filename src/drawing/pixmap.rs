//! Allocates pixmaps within the pixel limit, and composites premultiplied RGBA pixels.

use kurbo::{Affine, Rect};
use tiny_skia::{IntSize, Pixmap};

use crate::diagnostics::Result;
use crate::limits;

pub(crate) const WHITE_PIXEL: [u8; 4] = [255; 4];

/// The colour of a new pixmap.
#[derive(Clone, Copy)]
pub(crate) enum Background {
    Transparent,
    White,
}

pub(super) fn create_transparent_pixmap(width: u32, height: u32) -> Result<Pixmap> {
    create_pixmap(width, height, Background::Transparent)
}

/// Fails if the pixmap would exceed [`limits::MAX_PIXELS`].
pub(crate) fn create_pixmap(width: u32, height: u32, background: Background) -> Result<Pixmap> {
    let fill_byte = match background {
        Background::Transparent => 0,
        Background::White => 255,
    };
    let size = validate_pixmap_size(width, height)?;
    let byte_count = size.width() as usize * size.height() as usize * 4;
    wrap_pixels(vec![fill_byte; byte_count], size)
}

/// Raises a side of 0 to 1. Fails if the size exceeds [`limits::MAX_PIXELS`].
pub(super) fn validate_pixmap_size(width: u32, height: u32) -> Result<IntSize> {
    let is_within_limit = u64::from(width) * u64::from(height) <= limits::MAX_PIXELS;
    IntSize::from_wh(width.max(1), height.max(1))
        .filter(|_| is_within_limit)
        .ok_or_else(|| limits::create_pixel_limit_error("this image", width, height))
}

/// Takes `pixels`, which are premultiplied RGBA, without copying them.
pub(super) fn wrap_pixels(pixels: Vec<u8>, size: IntSize) -> Result<Pixmap> {
    Pixmap::from_vec(pixels, size)
        .ok_or_else(|| limits::create_pixel_limit_error("this image", size.width(), size.height()))
}

pub(crate) fn get_pixels_mut(pixmap: &mut Pixmap) -> &mut [[u8; 4]] {
    pixmap.data_mut().as_chunks_mut().0
}

/// The transform that maps `area` onto the whole of `pixmap`.
pub(crate) fn map_to_pixmap(area: Rect, pixmap: &Pixmap) -> Affine {
    let scale_x = f64::from(pixmap.width()) / area.width();
    let scale_y = f64::from(pixmap.height()) / area.height();
    Affine::scale_non_uniform(scale_x, scale_y).pre_translate(-area.origin().to_vec2())
}

/// Multiplies each channel of `pixel` by `alpha` / 255, with rounding.
pub(crate) fn multiply_alpha(pixel: [u8; 4], alpha: u8) -> [u8; 4] {
    // Each multiplication handles two channels, in the 16-bit halves of a word.
    let multiply_pair = |pair: u32| {
        let product = (pair & 0x00ff_00ff) * u32::from(alpha) + 0x0080_0080;
        ((product + ((product >> 8) & 0x00ff_00ff)) >> 8) & 0x00ff_00ff
    };
    let word = u32::from_le_bytes(pixel);
    (multiply_pair(word) | (multiply_pair(word >> 8) << 8)).to_le_bytes()
}

/// Lowers each channel of premultiplied `pixels` to its alpha. A cubic filter can overshoot it, and
/// [`composite_pixel`] would then overflow.
pub(super) fn clamp_to_alpha(pixels: &mut [u8]) {
    for pixel in pixels.as_chunks_mut::<4>().0 {
        if pixel[3] < u8::MAX {
            *pixel = pixel.map(|channel| channel.min(pixel[3]));
        }
    }
}

/// The Porter-Duff source-over operator.
pub(crate) fn composite_pixel(source: [u8; 4], backdrop: [u8; 4]) -> [u8; 4] {
    let visible_backdrop = multiply_alpha(backdrop, 255 - source[3]);
    u32::from_le_bytes(source)
        .wrapping_add(u32::from_le_bytes(visible_backdrop))
        .to_le_bytes()
}

pub(crate) fn composite_on_white(pixmap: &mut Pixmap) {
    for pixel in get_pixels_mut(pixmap) {
        *pixel = composite_pixel(*pixel, WHITE_PIXEL);
    }
}
