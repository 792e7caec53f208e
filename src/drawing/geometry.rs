//! Rectangle conversions and transform measurements, with the same results on every platform.

use kurbo::{Affine, Point, Rect, Vec2};
use tiny_skia::Path;

pub(crate) const UNIT_SQUARE: Rect = Rect::new(0.0, 0.0, 1.0, 1.0);

pub(crate) fn to_rect(rect: tiny_skia::Rect) -> Rect {
    Rect::new(
        rect.left().into(),
        rect.top().into(),
        rect.right().into(),
        rect.bottom().into(),
    )
}

/// Returns `None` unless `path` is an axis-aligned rectangle.
pub(crate) fn as_rect(path: &Path) -> Option<Rect> {
    let points = path.points();
    let bounds = path.bounds();
    let is_corner = |point: &tiny_skia::Point| {
        [bounds.left(), bounds.right()].contains(&point.x)
            && [bounds.top(), bounds.bottom()].contains(&point.y)
    };
    // A curve has more points than verbs.
    let is_rect = (4..=5).contains(&points.len())
        && path.verbs().len() >= points.len()
        && points.iter().all(is_corner)
        && points
            .windows(2)
            .all(|side| (side[0].x == side[1].x) != (side[0].y == side[1].y))
        && points[0] != points[2]
        && points[1] != points[3];
    is_rect.then(|| to_rect(bounds))
}

/// The lengths to which `transform` maps the unit vectors along x and y.
pub(crate) fn get_scale_factors(transform: Affine) -> (f64, f64) {
    let [a, b, c, d, ..] = transform.as_coeffs();
    (libm::hypot(a, b), libm::hypot(c, d))
}

/// The larger of the two scale factors of `transform`.
pub(crate) fn get_max_scale(transform: Affine) -> f64 {
    let (scale_x, scale_y) = get_scale_factors(transform);
    scale_x.max(scale_y)
}

/// The transform that maps the unit square onto `area`.
pub(crate) fn map_unit_square(area: Rect) -> Affine {
    Affine::scale_non_uniform(area.width(), area.height()).then_translate(area.origin().to_vec2())
}

/// The nearest corner of a pixel.
pub(crate) fn round_to_pixel_corner(point: Point) -> Point {
    /// Without it, rounding errors would separate two sides that meet in the middle of a pixel.
    const BIAS: Vec2 = Vec2::new(0.004, 0.004);
    (point + BIAS).round()
}

/// Moves each side of `area` to the nearest pixel boundary.
pub(super) fn round_to_pixels(area: Rect) -> Rect {
    let end = Point::new(area.x1, area.y1);
    Rect::from_points(
        round_to_pixel_corner(area.origin()),
        round_to_pixel_corner(end),
    )
}

/// The transform that moves each side of `area`, which is in pixels, to the nearest pixel boundary. If a side
/// crosses a pixel, every fill that ends there shows through those above it, as a seam.
pub(crate) fn snap_to_pixels(area: Rect) -> Affine {
    match round_to_pixels(area) {
        rounded if rounded.is_zero_area() => Affine::IDENTITY,
        rounded => map_unit_square(rounded) * map_unit_square(area).inverse(),
    }
}
