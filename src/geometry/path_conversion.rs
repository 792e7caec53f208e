//! Converts paths and transforms between kurbo, tiny-skia and SVG.

use kurbo::{Affine, BezPath, PathEl};
use tiny_skia::{PathBuilder, PathSegment, Transform};

/// `path` as the `d` of an SVG path, to a thousandth of its unit.
pub(crate) fn format_path_data(path: &BezPath) -> String {
    let round_point =
        |p: kurbo::Point| kurbo::Point::new((p.x * 1e3).round() / 1e3, (p.y * 1e3).round() / 1e3);
    let rounded = path.iter().map(|element| match element {
        PathEl::MoveTo(p) => PathEl::MoveTo(round_point(p)),
        PathEl::LineTo(p) => PathEl::LineTo(round_point(p)),
        PathEl::QuadTo(a, p) => PathEl::QuadTo(round_point(a), round_point(p)),
        PathEl::CurveTo(a, b, p) => PathEl::CurveTo(round_point(a), round_point(b), round_point(p)),
        PathEl::ClosePath => PathEl::ClosePath,
    });
    rounded.collect::<BezPath>().to_svg()
}

pub(crate) fn to_affine(transform: Transform) -> Affine {
    let Transform {
        sx,
        ky,
        kx,
        sy,
        tx,
        ty,
    } = transform;
    Affine::new([sx, ky, kx, sy, tx, ty].map(f64::from))
}

pub(crate) fn to_transform(affine: Affine) -> Transform {
    let [a, b, c, d, e, f] = affine.as_coeffs().map(|value| value as f32);
    Transform::from_row(a, b, c, d, e, f)
}

pub(crate) fn to_kurbo(path: &tiny_skia::Path) -> BezPath {
    let to_point = |p: tiny_skia::Point| kurbo::Point::new(p.x.into(), p.y.into());
    let to_element = |segment| match segment {
        PathSegment::MoveTo(p) => PathEl::MoveTo(to_point(p)),
        PathSegment::LineTo(p) => PathEl::LineTo(to_point(p)),
        PathSegment::QuadTo(a, p) => PathEl::QuadTo(to_point(a), to_point(p)),
        PathSegment::CubicTo(a, b, p) => PathEl::CurveTo(to_point(a), to_point(b), to_point(p)),
        PathSegment::Close => PathEl::ClosePath,
    };
    path.segments().map(to_element).collect()
}

/// `None` for a path that draws nothing.
pub(crate) fn to_skia(path: &BezPath) -> Option<tiny_skia::Path> {
    let mut builder = PathBuilder::new();
    for element in path {
        match element {
            PathEl::MoveTo(p) => builder.move_to(p.x as f32, p.y as f32),
            PathEl::LineTo(p) => builder.line_to(p.x as f32, p.y as f32),
            PathEl::QuadTo(a, p) => builder.quad_to(a.x as f32, a.y as f32, p.x as f32, p.y as f32),
            PathEl::CurveTo(a, b, p) => builder.cubic_to(
                a.x as f32, a.y as f32, b.x as f32, b.y as f32, p.x as f32, p.y as f32,
            ),
            PathEl::ClosePath => builder.close(),
        }
    }
    builder.finish()
}
