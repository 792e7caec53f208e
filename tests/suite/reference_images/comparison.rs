//! Compares two images with a tolerance, and draws their difference.

use image::{Rgba, RgbaImage, imageops};

/// Rounding differs by a few levels of 255 between the SIMD code paths of different processors.
const CHANNEL_TOLERANCE: u8 = 8;
/// An edge that lies exactly on a sample point may fall on either side of it.
const MAX_DIFFERING_PIXELS: usize = 4;

const STRIP_GAP: u32 = 8;
const STRIP_BACKGROUND: Rgba<u8> = Rgba([128, 128, 128, 255]);
const DIFFERENCE_COLOR: Rgba<u8> = Rgba([255, 0, 0, 255]);
const MATCH_COLOR: Rgba<u8> = Rgba([255, 255, 255, 255]);

/// Describes how `actual` differs from `expected`, or returns `None` if it is within the tolerance.
pub fn find_mismatch(expected: &RgbaImage, actual: &RgbaImage) -> Option<String> {
    if expected.dimensions() != actual.dimensions() {
        return Some(format!(
            "the size is {:?}, expected {:?}",
            actual.dimensions(),
            expected.dimensions()
        ));
    }
    let pixel_pairs = expected.pixels().zip(actual.pixels());
    let differing_count = pixel_pairs
        .filter(|(expected, actual)| !is_same_color(expected, actual))
        .count();
    (differing_count > MAX_DIFFERING_PIXELS).then(|| format!("{differing_count} pixels differ"))
}

/// Compares premultiplied channels, because the colour of a nearly transparent pixel is mostly rounding.
fn is_same_color(expected: &Rgba<u8>, actual: &Rgba<u8>) -> bool {
    let premultiply = |&Rgba([red, green, blue, alpha]): &Rgba<u8>| {
        [red, green, blue, 255].map(|channel| (u16::from(channel) * u16::from(alpha) / 255) as u8)
    };
    expected == actual
        || std::iter::zip(premultiply(expected), premultiply(actual))
            .all(|(expected, actual)| expected.abs_diff(actual) <= CHANNEL_TOLERANCE)
}

/// Draws `expected`, the differing pixels and `actual` side by side. Either image may be empty.
pub fn draw_strip(expected: &RgbaImage, actual: &RgbaImage) -> RgbaImage {
    let width = expected.width().max(actual.width());
    let height = expected.height().max(actual.height());
    let difference = RgbaImage::from_fn(width, height, |x, y| {
        match (
            expected.get_pixel_checked(x, y),
            actual.get_pixel_checked(x, y),
        ) {
            (Some(expected), Some(actual)) if is_same_color(expected, actual) => MATCH_COLOR,
            _ => DIFFERENCE_COLOR,
        }
    });
    let mut strip = RgbaImage::from_pixel(3 * width + 2 * STRIP_GAP, height, STRIP_BACKGROUND);
    for (index, panel) in (0..).zip([expected, &difference, actual]) {
        imageops::overlay(&mut strip, panel, index * i64::from(width + STRIP_GAP), 0);
    }
    strip
}
