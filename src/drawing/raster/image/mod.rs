//! Resamples the visible part of an image to a layer.

use kurbo::{Affine, Rect, Size};
use tiny_skia::{FilterQuality, Pixmap};

use super::image_cache::ImageCache;
use super::layer::Layer;
use crate::diagnostics::Result;
use crate::drawing::pixmap::{
    clamp_to_alpha, create_transparent_pixmap, get_pixels_mut, map_to_pixmap,
};
use crate::drawing::{RasterImage, UNIT_SQUARE, get_scale_factors, map_unit_square};
use crate::geometry::to_transform;

/// If no more than this fraction of an image is visible, other pages or bands probably show the rest.
const MAX_CACHED_FRACTION: f64 = 0.5;
/// How many pixels a bicubic filter reads beyond a region.
const FILTER_RADIUS: f64 = 2.0;

/// `transform` maps the unit square to the pixels of `viewport`.
pub(super) fn rasterize_image(
    image: &RasterImage,
    transform: Affine,
    viewport: Rect,
    cache: &ImageCache,
) -> Result<Layer> {
    let bounds = transform.transform_rect_bbox(UNIT_SQUARE).round();
    let area = bounds.intersect(viewport);
    let Some(orientation) = get_orientation(transform).filter(|_| !area.is_zero_area()) else {
        return rasterize_oblique_image(image, transform, viewport, cache);
    };
    // The edges are snapped to whole pixels, so that the image is resampled only once.
    let snapped = map_unit_square(bounds) * orientation;
    let region = snapped.inverse().transform_rect_bbox(area);
    let size = orientation.transform_rect_bbox(area).size();
    let source = load_region(image, region, size, cache)?;
    let pixmap = apply_orientation(source, orientation)?;
    Ok(Layer::new(pixmap, area.origin().to_vec2()))
}

/// Rearranges the pixels of `source` by `orientation`, a result of [`get_orientation`].
fn apply_orientation(source: Pixmap, orientation: Affine) -> Result<Pixmap> {
    if orientation == Affine::IDENTITY {
        return Ok(source);
    }
    let [a, b, c, d, x, y] = orientation
        .inverse()
        .as_coeffs()
        .map(|value| value as isize);
    let mut target = if a == 0 {
        create_transparent_pixmap(source.height(), source.width())?
    } else {
        create_transparent_pixmap(source.width(), source.height())?
    };
    // A step to the next column or row of `target` is a constant step in the pixels of `source`.
    let stride = source.width() as isize;
    let column_step = a + b * stride;
    let row_step = c + d * stride;
    let first_index = x * (stride - 1) + y * (source.height() as isize - 1) * stride;
    let source_pixels = source.data().as_chunks().0;
    let target_width = target.width() as usize;
    for (row, pixels) in (0..).zip(get_pixels_mut(&mut target).chunks_exact_mut(target_width)) {
        for (column, pixel) in (0..).zip(pixels) {
            *pixel = source_pixels[(first_index + row * row_step + column * column_step) as usize];
        }
    }
    Ok(target)
}

/// The quarter turns and reflections of `transform`, as a transform of the unit square onto itself. Returns `None`
/// if it has any other rotation or skew.
fn get_orientation(transform: Affine) -> Option<Affine> {
    let (scale_x, scale_y) = get_scale_factors(transform);
    let [a, b, c, d, ..] = transform.as_coeffs();
    let directions = [a / scale_x, b / scale_x, c / scale_y, d / scale_y];
    let [a, b, c, d] = directions.map(f64::round);
    let is_rectilinear = directions
        .iter()
        .all(|direction| (direction - direction.round()).abs() < 1e-6);
    let offset = [a + c, b + d].map(|sum| if sum < 0.0 { 1.0 } else { 0.0 });
    let orientation = Affine::new([a, b, c, d, offset[0], offset[1]]);
    (is_rectilinear && orientation.determinant() != 0.0).then_some(orientation)
}

fn rasterize_oblique_image(
    image: &RasterImage,
    transform: Affine,
    viewport: Rect,
    cache: &ImageCache,
) -> Result<Layer> {
    // tiny-skia samples without averaging, so the image is downscaled first.
    let (scale_x, scale_y) = get_scale_factors(transform);
    let scaled_bounds = Size::new(
        scale_x.ceil().clamp(1.0, image.width.into()),
        scale_y.ceil().clamp(1.0, image.height.into()),
    )
    .to_rect();
    let to_unit_square = map_unit_square(scaled_bounds).inverse();
    let crop = (transform * to_unit_square)
        .inverse()
        .transform_rect_bbox(viewport)
        .inset(FILTER_RADIUS)
        .expand()
        .intersect(scaled_bounds);
    if crop.is_zero_area() {
        let pixmap = create_transparent_pixmap(1, 1)?;
        return Ok(Layer::new(pixmap, viewport.origin().to_vec2()));
    }
    let region = to_unit_square.transform_rect_bbox(crop);
    let source = load_region(image, region, crop.size(), cache)?;
    paint_region(&source, region, transform, viewport)
}

/// A layer over `area`. `source` shows `region` of the unit square, which `transform` maps to pixels.
fn paint_region(source: &Pixmap, region: Rect, transform: Affine, area: Rect) -> Result<Layer> {
    let offset = area.origin().to_vec2();
    let to_layer = transform.then_translate(-offset) * map_to_pixmap(region, source).inverse();
    let paint = tiny_skia::Paint {
        shader: tiny_skia::Pattern::new(
            source.as_ref(),
            tiny_skia::SpreadMode::Pad,
            FilterQuality::Bicubic,
            1.0,
            tiny_skia::Transform::identity(),
        ),
        ..Default::default()
    };
    let mut pixmap = create_transparent_pixmap(area.width() as u32, area.height() as u32)?;
    let source_bounds =
        tiny_skia::Rect::from_xywh(0.0, 0.0, source.width() as f32, source.height() as f32);
    if let Some(source_bounds) = source_bounds {
        pixmap.fill_rect(source_bounds, &paint, to_transform(to_layer), None);
    }
    clamp_to_alpha(pixmap.data_mut());
    Ok(Layer::new(pixmap, offset))
}

/// `region` of the unit square of `image`, at `size` pixels. The result does not depend on the state of `cache`.
fn load_region(
    image: &RasterImage,
    region: Rect,
    size: Size,
    cache: &ImageCache,
) -> Result<Pixmap> {
    let region = region.intersect(UNIT_SQUARE);
    let width = size.width.round() as u32;
    let height = size.height.round() as u32;
    let samples = if region.area() <= MAX_CACHED_FRACTION {
        // Rounding moves the scale by a pixel from page to page, which must not select another size.
        cache.get_samples(image, image.get_scale(region, width, height) * 0.97)?
    } else if let Some(samples) = cache.get_pinned_samples(image) {
        samples?
    } else {
        return image.decode_region(region, width, height);
    };
    image.resample_region(&samples, region, width, height)
}

#[cfg(test)]
mod tests;
