//! Operations on polygons and line segments, for clip regions, cut marks and cut files.
//!
//! The angle functions use `libm`, so that their results are the same on every platform.

use std::f64::consts::TAU;
use std::ops::Range;

use indexmap::IndexMap;
use kurbo::{Affine, BezPath, Line, ParamCurve, PathEl, Point, Rect, Vec2};

use super::spatial_index::SpatialIndex;

/// Distances below this are rounding error.
pub(crate) const TOLERANCE: f64 = 1e-6;
pub(crate) const X_AXIS: Vec2 = Vec2::new(1.0, 0.0);
pub(crate) const Y_AXIS: Vec2 = Vec2::new(0.0, 1.0);

pub(crate) fn create_unit_vector(radians: f64) -> Vec2 {
    Vec2::new(libm::cos(radians), libm::sin(radians))
}

/// Returns the clockwise angle from the x axis to `vector`, in radians.
pub(crate) fn get_angle(vector: Vec2) -> f64 {
    libm::atan2(vector.y, vector.x)
}

/// Returns the clockwise rotation about the origin.
pub(crate) fn create_rotation(degrees: f64) -> Affine {
    let Vec2 { x: cosine, y: sine } = create_unit_vector(degrees.to_radians());
    Affine::new([cosine, sine, -sine, cosine, 0.0, 0.0])
}

/// The points on one side of a straight line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfPlane {
    /// A unit vector that points outwards.
    normal: Vec2,
    /// The distance from the origin to the boundary, along `normal`.
    offset: f64,
}

impl HalfPlane {
    pub(crate) fn new(boundary_point: Point, outward_direction: Vec2) -> Self {
        let normal = outward_direction.normalize();
        Self {
            normal,
            offset: normal.dot(boundary_point.to_vec2()),
        }
    }

    /// Positive outside the half-plane.
    fn get_signed_distance(&self, point: Point) -> f64 {
        self.normal.dot(point.to_vec2()) - self.offset
    }

    /// Removes the part of `polygon` that is outside: one step of the Sutherland–Hodgman algorithm.
    pub(crate) fn clip_polygon(&self, polygon: &mut Vec<Point>) {
        if polygon
            .iter()
            .all(|vertex| self.get_signed_distance(*vertex) <= TOLERANCE)
        {
            return;
        }
        let mut clipped = Vec::with_capacity(polygon.len() + 1);
        for edge in iterate_edges(polygon) {
            let start_distance = self.get_signed_distance(edge.p0);
            let end_distance = self.get_signed_distance(edge.p1);
            if start_distance <= TOLERANCE {
                clipped.push(edge.p0);
            }
            if start_distance.min(end_distance) < -TOLERANCE
                && start_distance.max(end_distance) > TOLERANCE
            {
                clipped.push(edge.eval(start_distance / (start_distance - end_distance)));
            }
        }
        *polygon = clipped;
    }
}

/// Returns the half-planes whose intersection is the convex `polygon`, each moved outwards by `outset`.
pub(crate) fn to_half_planes(polygon: &[Point], outset: f64) -> impl Iterator<Item = HalfPlane> {
    let orientation = (polygon[1] - polygon[0])
        .cross(polygon[2] - polygon[1])
        .signum();
    iterate_edges(polygon).map(move |edge| {
        let plane = HalfPlane::new(edge.p0, (edge.p0 - edge.p1).turn_90() * orientation);
        HalfPlane {
            offset: plane.offset + outset,
            ..plane
        }
    })
}

/// Returns the corners of `rect`, clockwise from the top left.
pub(crate) fn to_polygon(rect: Rect) -> Vec<Point> {
    [
        (rect.x0, rect.y0),
        (rect.x1, rect.y0),
        (rect.x1, rect.y1),
        (rect.x0, rect.y1),
    ]
    .map(Point::from)
    .into()
}

pub(crate) fn iterate_edges(polygon: &[Point]) -> impl Iterator<Item = Line> {
    polygon
        .iter()
        .zip(polygon.iter().cycle().skip(1))
        .map(|(start, end)| Line::new(*start, *end))
}

/// Returns a clockwise polygon that encloses every point within `distance` of the interior of `contour`.
///
/// It intersects itself at concave vertices, so it needs the nonzero fill rule. Returns `None` unless the
/// turning number of `contour` is 1 or -1; that of a figure of eight is 0.
pub(crate) fn offset_contour(contour: &[Line], distance: f64) -> Option<Vec<Point>> {
    /// The maximum angle, in radians, that one segment of a round join spans.
    const MAX_ARC_STEP: f64 = 0.3;
    let get_turn_angle = |(edge, next_edge): (&Line, &Line)| {
        let incoming = edge.p1 - edge.p0;
        let outgoing = next_edge.p1 - next_edge.p0;
        libm::atan2(incoming.cross(outgoing), incoming.dot(outgoing))
    };
    let turn_angles: Vec<f64> = contour
        .iter()
        .zip(contour.iter().cycle().skip(1))
        .map(get_turn_angle)
        .collect();
    let turning_number = (turn_angles.iter().sum::<f64>() / TAU).round();
    if turning_number.abs() != 1.0 {
        return None;
    }
    let mut polygon = Vec::new();
    for (edge, turn_angle) in contour.iter().zip(turn_angles) {
        let vertex = edge.p1;
        let normal_angle = get_angle(edge.p1 - edge.p0) - turning_number * TAU / 4.0;
        let get_arc_point = |fraction: f64| {
            vertex + create_unit_vector(normal_angle + turn_angle * fraction) * distance
        };
        let is_concave = turn_angle * turning_number < 0.0;
        if is_concave {
            polygon.extend([get_arc_point(0.0), vertex, get_arc_point(1.0)]);
        } else {
            let step_count = (turn_angle.abs() / MAX_ARC_STEP).ceil().max(1.0);
            polygon.extend(
                (0..=step_count as u8).map(|step| get_arc_point(f64::from(step) / step_count)),
            );
        }
    }
    if turning_number < 0.0 {
        polygon.reverse();
    }
    Some(polygon)
}

/// Returns the parameter range, within 0 to 1, in which `line` is inside `convex_shape`.
fn intersect_line(line: Line, convex_shape: &[HalfPlane]) -> Option<Range<f64>> {
    let mut range = 0.0_f64..1.0;
    for plane in convex_shape {
        let start_distance = plane.get_signed_distance(line.p0);
        let end_distance = plane.get_signed_distance(line.p1);
        match (start_distance > 0.0, end_distance > 0.0) {
            (true, true) => return None,
            (true, false) => {
                range.start = range
                    .start
                    .max(start_distance / (start_distance - end_distance))
            }
            (false, true) => {
                range.end = range
                    .end
                    .min(start_distance / (start_distance - end_distance))
            }
            (false, false) => {}
        }
    }
    (!range.is_empty()).then_some(range)
}

/// Returns the parts of `lines` that are inside `rect` or on its boundary.
pub(crate) fn clip_lines(
    rect: Rect,
    lines: impl IntoIterator<Item = Line>,
) -> impl Iterator<Item = Line> {
    let planes: Vec<HalfPlane> = to_half_planes(&to_polygon(rect), TOLERANCE).collect();
    lines
        .into_iter()
        .filter_map(move |line| Some(line.subsegment(intersect_line(line, &planes)?)))
        .filter(|line| line.length() > 100.0 * TOLERANCE)
}

/// Convex shapes that lines must not enter.
pub(crate) struct ObstacleSet {
    shapes: Vec<Vec<HalfPlane>>,
    spatial_index: SpatialIndex,
}

impl ObstacleSet {
    pub(crate) fn new(polygons: &[Vec<Point>], clearance: f64) -> Self {
        let compute_bounds = |polygon: &Vec<Point>| {
            let empty_bounds = Rect::from_points(polygon[0], polygon[0]);
            let bounds = polygon
                .iter()
                .fold(empty_bounds, |bounds, vertex| bounds.union_pt(*vertex));
            bounds.inflate(clearance, clearance)
        };
        Self {
            shapes: polygons
                .iter()
                .map(|polygon| to_half_planes(polygon, clearance).collect())
                .collect(),
            spatial_index: SpatialIndex::new(
                &polygons.iter().map(compute_bounds).collect::<Vec<_>>(),
            ),
        }
    }

    /// Returns the parameter range of `line` inside each obstacle that it enters.
    fn find_blocked_ranges(&self, line: Line) -> impl Iterator<Item = Range<f64>> {
        let candidates = self
            .spatial_index
            .find_overlapping(Rect::from_points(line.p0, line.p1));
        candidates.filter_map(move |index| intersect_line(line, &self.shapes[index]))
    }

    /// Returns the length of `line` before the first obstacle, or `None` if it starts inside one.
    pub(crate) fn measure_free_length(&self, line: Line) -> Option<f64> {
        let mut free_fraction = 1.0_f64;
        for range in self.find_blocked_ranges(line) {
            if range.start <= 0.0 {
                return None;
            }
            free_fraction = free_fraction.min(range.start);
        }
        Some(free_fraction * line.length())
    }

    /// Returns the parts of `line` that are outside every obstacle, in order.
    pub(crate) fn find_free_segments(&self, line: Line) -> Vec<Line> {
        let mut blocked_ranges: Vec<_> = self.find_blocked_ranges(line).collect();
        blocked_ranges.sort_by(|left, right| left.start.total_cmp(&right.start));
        let mut segments = Vec::new();
        let mut free_start = 0.0;
        // The empty range at the end terminates the last segment.
        for range in blocked_ranges.into_iter().chain(std::iter::once(1.0..1.0)) {
            if range.start > free_start + TOLERANCE {
                segments.push(line.subsegment(free_start..range.start));
            }
            free_start = range.end.max(free_start);
        }
        segments
    }
}

/// Quantizes a distance for use as a key. The bias keeps round values away from a quantization boundary.
pub(crate) fn to_microns(millimetres: f64) -> i64 {
    (millimetres * 1000.0 + 0.3819).floor() as i64
}

/// Joins the collinear `lines` that overlap or touch.
pub(crate) fn merge_lines(lines: impl IntoIterator<Item = Line>) -> Vec<Line> {
    // Collinear lines have the same canonical direction and the same distance from the origin.
    let mut collinear_groups: IndexMap<[i64; 3], (Vec2, Vec<Line>)> = IndexMap::new();
    for mut line in lines.into_iter().filter(|line| line.length() > TOLERANCE) {
        let mut direction = (line.p1 - line.p0).normalize();
        if direction.x < -TOLERANCE || direction.x <= TOLERANCE && direction.y < 0.0 {
            line = line.reversed();
            direction = -direction;
        }
        let key = [
            direction.x * 1000.0,
            direction.y * 1000.0,
            direction.cross(line.p0.to_vec2()),
        ];
        let (_, group) = collinear_groups
            .entry(key.map(to_microns))
            .or_insert((direction, Vec::new()));
        group.push(line);
    }
    let mut merged_lines = Vec::new();
    for (direction, mut group) in collinear_groups.into_values() {
        let project_point = |point: Point| direction.dot(point.to_vec2());
        group.sort_by(|left, right| project_point(left.p0).total_cmp(&project_point(right.p0)));
        group.dedup_by(|next, previous| {
            let is_connected =
                project_point(next.p0) <= project_point(previous.p1) + 100.0 * TOLERANCE;
            if is_connected && project_point(next.p1) > project_point(previous.p1) {
                previous.p1 = next.p1;
            }
            is_connected
        });
        merged_lines.append(&mut group);
    }
    merged_lines
}

/// Returns a path with one subpath for each of `lines`.
pub(crate) fn create_line_path(lines: impl IntoIterator<Item = Line>) -> BezPath {
    lines
        .into_iter()
        .flat_map(|line| [PathEl::MoveTo(line.p0), PathEl::LineTo(line.p1)])
        .collect()
}

pub(crate) fn split_subpaths(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    path.elements()
        .chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
}
