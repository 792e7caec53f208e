//! The geometry of one space: its outline, the anchor of its label, and the size available there.
//!
//! A space is either a simple shape or a union of grid cells. A union has one outline, with a subpath for
//! each hole, and its anchor is in its widest part even if it is concave. Lengths are in mm.

use std::collections::HashSet;

use indexmap::IndexSet;
use kurbo::{Affine, BezPath, Line, ParamCurveNearest, Point, Rect, Shape as _, Vec2};

use super::lattice::{Lattice, Node, add_offset};
use crate::geometry::{Outline, Shape};

/// The number of innermost cells that are searched for a label anchor. Each candidate visits every edge.
const MAX_CANDIDATE_CELLS: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct SpaceGeometry {
    pub outline: BezPath,
    /// The label anchor.
    pub center: Point,
    /// The diameter of the largest disk at `center` that fits inside `outline`.
    pub inscribed_diameter: f64,
    /// The width of the widest label at `center` that fits inside `outline`.
    pub label_width: f64,
}

impl SpaceGeometry {
    /// Centres `outline` on `center`.
    pub(crate) fn from_outline(outline: &Outline, center: Point) -> Self {
        let size = outline.size.to_rect().size().to_vec2();
        let path = Affine::translate(center.to_vec2() - size / 2.0) * outline.to_path();
        let mut geometry = Self::from_path(path, center);
        // The path only approximates a circle, and a rule may compare two sizes for equality.
        if outline.shape == Shape::Circle {
            geometry.inscribed_diameter = size.x.min(size.y);
        }
        geometry
    }

    /// Builds the union of `cells`, which must not be empty.
    pub(crate) fn from_cells(lattice: Lattice, cells: &[Node]) -> Self {
        if let &[cell] = cells {
            return Self::from_path(lattice.build_outline(cell), lattice.to_point(cell));
        }
        let region: HashSet<Node> = cells.iter().copied().collect();
        let outline = trace_boundary(lattice, cells, &region);
        let anchor = find_label_anchor(lattice, cells, &region, &Outline::flatten_path(&outline));
        Self::from_path(outline, anchor)
    }

    fn from_path(outline: BezPath, center: Point) -> Self {
        let edges = Outline::flatten_path(&outline);
        let radius = measure_clearance(&edges, center);
        let label_width = measure_label_width(&edges, center, radius);
        Self {
            outline,
            center,
            inscribed_diameter: 2.0 * radius,
            label_width,
        }
    }

    pub(crate) fn translate_by(&mut self, offset: Vec2) {
        self.outline.apply_affine(Affine::translate(offset));
        self.center += offset;
    }

    pub(crate) fn compute_bounds(&self) -> Rect {
        self.outline.bounding_box()
    }

    /// Returns where the line from `center` to `target` first crosses the outline, or else `target`.
    pub(crate) fn find_exit_point(&self, target: Point) -> Point {
        let line = Line::new(self.center, target);
        let intersections = self
            .outline
            .segments()
            .flat_map(|segment| segment.intersect_line(line));
        let min_fraction = intersections
            .map(|intersection| intersection.line_t)
            .fold(1.0, f64::min);
        self.center.lerp(target, min_fraction)
    }
}

/// Returns the distance from `point` to the nearest of `edges`.
pub(crate) fn measure_clearance(edges: &[Line], point: Point) -> f64 {
    let squared_distances = edges
        .iter()
        .map(|edge| edge.nearest(point, 0.0).distance_sq);
    squared_distances.fold(f64::INFINITY, f64::min).sqrt()
}

/// Returns the width of the widest rectangle of this `height`, centred on `center`, between `edges`.
fn measure_label_width(edges: &[Line], center: Point, height: f64) -> f64 {
    let mut half_width = f64::INFINITY;
    // Horizontal scan lines sample the top, the middle and the bottom of the rectangle.
    for fraction in [-0.5, 0.0, 0.5] {
        let y = center.y + fraction * height;
        for edge in edges
            .iter()
            .filter(|edge| (edge.p0.y < y) != (edge.p1.y < y))
        {
            let intersection = edge
                .p0
                .lerp(edge.p1, (y - edge.p0.y) / (edge.p1.y - edge.p0.y));
            half_width = half_width.min((intersection.x - center.x).abs());
        }
    }
    2.0 * half_width
}

/// Approximates the point of `region` that is furthest from its boundary, `edges`.
fn find_label_anchor(
    lattice: Lattice,
    cells: &[Node],
    region: &HashSet<Node>,
    edges: &[Line],
) -> Point {
    let center_sum: Vec2 = cells
        .iter()
        .map(|&cell| lattice.to_point(cell).to_vec2())
        .sum();
    let centroid = (center_sum / cells.len() as f64).to_point();
    let measure_centroid_distance = |cell: Node| lattice.to_point(cell).distance(centroid);
    let mut innermost_cells = find_innermost_cells(lattice, cells, region);
    innermost_cells.sort_by(|&left, &right| {
        measure_centroid_distance(left).total_cmp(&measure_centroid_distance(right))
    });

    // A region that is an even number of cells wide has its middle on a corner or a side of a cell.
    let mut candidates = Vec::new();
    for &cell in innermost_cells.iter().take(MAX_CANDIDATE_CELLS) {
        let center = lattice.to_point(cell);
        candidates.extend(lattice.get_corners(cell));
        candidates.extend(
            lattice
                .get_neighbors(cell)
                .map(|other| center.midpoint(lattice.to_point(other))),
        );
        candidates.push(center);
    }
    // The small weights only break ties: first by label width, then by distance from the centroid.
    let compute_score = |point: Point| {
        let radius = measure_clearance(edges, point);
        let label_width = measure_label_width(edges, point, radius).min(8.0 * radius);
        radius + label_width * 1e-4 - point.distance(centroid) * 1e-8
    };
    candidates
        .into_iter()
        .map(|point| (compute_score(point), point))
        .max_by(|(left_score, _), (right_score, _)| left_score.total_cmp(right_score))
        .map_or(Point::ZERO, |(_, point)| point)
}

/// One side of one cell, directed clockwise.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct HalfEdge {
    cell: Node,
    side: usize,
}

/// Traces the boundary of `region`: clockwise around the outside, and anticlockwise around each hole.
///
/// `cells` lists the same cells as `region`, in an order that makes the path deterministic.
fn trace_boundary(lattice: Lattice, cells: &[Node], region: &HashSet<Node>) -> BezPath {
    let side_count = lattice.count_sides();
    let is_boundary =
        |edge: HalfEdge| !region.contains(&lattice.get_neighbor(edge.cell, edge.side));
    let mut outline = BezPath::new();
    let mut visited = HashSet::new();
    for mut edge in cells
        .iter()
        .flat_map(|&cell| (0..side_count).map(move |side| HalfEdge { cell, side }))
    {
        let mut vertices = Vec::new();
        while is_boundary(edge) && visited.insert(edge) {
            let previous_side = edge.side;
            edge.side = (edge.side + 1) % side_count;
            // Rotate around the shared corner, from cell to cell, until the boundary continues. In the
            // neighbour, the shared side has the opposite index, and the side after it starts at the corner.
            while !is_boundary(edge) {
                edge.cell = lattice.get_neighbor(edge.cell, edge.side);
                edge.side = (edge.side + side_count / 2 + 1) % side_count;
            }
            // Sides with the same index are collinear, and need no vertex between them.
            if edge.side != previous_side {
                let corner = add_offset(edge.cell, lattice.get_corner_offsets()[edge.side]);
                vertices.push(lattice.to_point(corner));
            }
        }
        outline.extend(Outline::create_polygon(vertices));
    }
    outline
}

/// Returns the last layer of a breadth-first search that starts at the boundary cells of `region`.
fn find_innermost_cells(lattice: Lattice, cells: &[Node], region: &HashSet<Node>) -> Vec<Node> {
    let is_on_boundary = |cell: &Node| {
        lattice
            .get_neighbors(*cell)
            .any(|other| !region.contains(&other))
    };
    // The set keeps insertion order, so each layer is a range of indices.
    let mut visited: IndexSet<Node> = cells.iter().copied().filter(is_on_boundary).collect();
    let mut layer = 0..visited.len();
    loop {
        for index in layer.clone() {
            let neighbors = lattice.get_neighbors(visited[index]);
            visited.extend(neighbors.filter(|neighbor| region.contains(neighbor)));
        }
        if visited.len() == layer.end {
            return visited[layer].iter().copied().collect();
        }
        layer = layer.end..visited.len();
    }
}
