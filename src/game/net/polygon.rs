//! Geometry of the convex polygons that make up a net.
//!
//! A polygon is a list of corners in clockwise order, with y pointing down. Trigonometry uses `libm`, so
//! every platform computes the same coordinates.

use kurbo::{Affine, Line, Point};

/// The distance in mm below which two points are equal. It absorbs the rounding error of rotations.
const TOLERANCE: f64 = 1e-6;

/// Yields each item with the next, and the last with the first.
pub(crate) fn iterate_cyclic_pairs<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> {
    let successors = items.iter().cycle().skip(1);
    items.iter().copied().zip(successors.copied())
}

pub(crate) fn iterate_edges(corners: &[Point]) -> impl Iterator<Item = Line> {
    iterate_cyclic_pairs(corners).map(|(start, end)| Line::new(start, end))
}

pub(crate) fn is_same_point(first: Point, second: Point) -> bool {
    first.distance(second) < TOLERANCE
}

/// Whether the polygon `corners` is on the other side of `edge`, which belongs to another polygon.
pub(crate) fn is_adjacent(corners: &[Point], edge: Line) -> bool {
    // Both polygons are clockwise, so they traverse a shared edge in opposite directions.
    iterate_edges(corners)
        .any(|other| is_same_point(other.p0, edge.p1) && is_same_point(other.p1, edge.p0))
}

/// Moves each edge outwards by `get_distance(edge)`, or inwards if that is negative.
pub(crate) fn offset_polygon(corners: &[Point], get_distance: impl Fn(Line) -> f64) -> Vec<Point> {
    let offset_edge = |edge: Line| {
        let outward_normal = (edge.p0 - edge.p1).turn_90().normalize();
        edge + outward_normal * get_distance(edge)
    };
    let edges: Vec<Line> = iterate_edges(corners).map(offset_edge).collect();
    // Collinear edges have no intersection.
    iterate_cyclic_pairs(&edges)
        .map(|(edge, next)| edge.crossing_point(next).unwrap_or(edge.p1))
        .collect()
}

/// Builds a trapezoid that extends `depth` outwards from `edge`, and narrows by `taper` at each end.
pub(crate) fn build_trapezoid(edge: Line, depth: f64, taper: f64) -> Vec<Point> {
    let tangent = (edge.p1 - edge.p0).normalize();
    let offset = -tangent.turn_90() * depth;
    vec![
        edge.p1,
        edge.p0,
        edge.p0 + offset + tangent * taper,
        edge.p1 + offset - tangent * taper,
    ]
}

/// Equivalent to [`Affine::rotate`], whose result depends on the platform's math library.
pub(crate) fn create_rotation(radians: f64) -> Affine {
    let sine = libm::sin(radians);
    let cosine = libm::cos(radians);
    Affine::new([cosine, sine, -sine, cosine, 0.0, 0.0])
}
