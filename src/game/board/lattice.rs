//! Coordinates, adjacency and cell names for square and hexagonal grids.
//!
//! Cell centres and corners lie on an integer lattice, so adjacent cells share their corners exactly and
//! can be compared or hashed without a tolerance. Only [`Lattice::to_point`] converts to millimetres.

use kurbo::{BezPath, Point};

use crate::geometry::{Length, Outline};
use crate::manifest::board::GridShape;

/// The `[x, y]` of a cell's centre or corner, in lattice units.
pub(crate) type Node = [i64; 2];

/// A cell's `[column, row]`, as in the manifest.
pub(crate) type CellCoordinates = [i64; 2];

pub(crate) fn add_offset([x, y]: Node, [offset_x, offset_y]: Node) -> Node {
    [x + offset_x, y + offset_y]
}

#[derive(Clone, Copy)]
pub(crate) struct Lattice {
    pub shape: GridShape,
    /// The distance between the centres of adjacent cells.
    pub pitch: Length,
    /// Whether `[0, 0]` is the centre cell, in which case hexagons use axial coordinates.
    pub is_centered: bool,
}

impl Lattice {
    /// Returns the offset from a cell's centre to each corner, clockwise. Side `n` starts at corner `n`.
    pub(crate) fn get_corner_offsets(self) -> &'static [Node] {
        match self.shape {
            GridShape::Square => &[[-1, -1], [1, -1], [1, 1], [-1, 1]],
            GridShape::Hex => &[[0, -2], [1, -1], [1, 1], [0, 2], [-1, 1], [-1, -1]],
            GridShape::HexFlat => &[[-1, -1], [1, -1], [2, 0], [1, 1], [-1, 1], [-2, 0]],
        }
    }

    pub(crate) fn count_sides(self) -> usize {
        self.get_corner_offsets().len()
    }

    /// Returns the centre of the cell at `[column, row]`.
    pub(crate) fn to_node(self, [column, row]: CellCoordinates) -> Node {
        // Axial coordinates shift each line by a further half cell; offset coordinates shift only odd lines.
        let get_shift = |line: i64| {
            if self.is_centered {
                line
            } else {
                line.rem_euclid(2)
            }
        };
        match self.shape {
            GridShape::Square => [2 * column, 2 * row],
            GridShape::Hex => [2 * column + get_shift(row), 3 * row],
            GridShape::HexFlat => [3 * column, 2 * row + get_shift(column)],
        }
    }

    /// Returns the cell that shares the side with index `side` with `cell`.
    pub(crate) fn get_neighbor(self, cell: Node, side: usize) -> Node {
        // The offsets of a side's two corners sum to twice the offset of its midpoint.
        let offsets = self.get_corner_offsets();
        add_offset(
            cell,
            add_offset(offsets[side], offsets[(side + 1) % offsets.len()]),
        )
    }

    /// Returns the two corners of the side of `cell` with index `side`.
    pub(crate) fn get_side_corners(self, cell: Node, side: usize) -> [Node; 2] {
        let offsets = self.get_corner_offsets();
        [side, (side + 1) % offsets.len()].map(|corner| add_offset(cell, offsets[corner]))
    }

    pub(crate) fn get_neighbors(self, cell: Node) -> impl Iterator<Item = Node> {
        (0..self.count_sides()).map(move |side| self.get_neighbor(cell, side))
    }

    /// Returns the square cells that share only a corner with `cell`.
    pub(crate) fn get_diagonal_neighbors(self, cell: Node) -> impl Iterator<Item = Node> {
        self.get_corner_offsets()
            .iter()
            .map(move |&offset| add_offset(cell, add_offset(offset, offset)))
    }

    /// Returns a colouring in which adjacent cells differ: 0 or 1 for squares, and 0 to 2 for hexagons.
    pub(crate) fn get_shade(self, [x, y]: Node) -> i64 {
        match self.shape {
            GridShape::Square => ((x + y) / 2).rem_euclid(2),
            GridShape::Hex => x.rem_euclid(3),
            GridShape::HexFlat => y.rem_euclid(3),
        }
    }

    /// Converts lattice units to millimetres.
    pub(crate) fn to_point(self, [x, y]: Node) -> Point {
        let half_pitch = self.pitch.to_mm() / 2.0;
        let half_hexagon_side = half_pitch / 3f64.sqrt();
        let scale_x = if self.shape == GridShape::HexFlat {
            half_hexagon_side
        } else {
            half_pitch
        };
        let scale_y = if self.shape == GridShape::Hex {
            half_hexagon_side
        } else {
            half_pitch
        };
        Point::new(x as f64 * scale_x, y as f64 * scale_y)
    }

    /// Returns the corners of `cell` in millimetres, clockwise.
    pub(crate) fn get_corners(self, cell: Node) -> impl Iterator<Item = Point> {
        self.get_corner_offsets()
            .iter()
            .map(move |&offset| self.to_point(add_offset(cell, offset)))
    }

    pub(crate) fn build_outline(self, cell: Node) -> BezPath {
        Outline::create_polygon(self.get_corners(cell))
    }
}

/// Formats a zero-based `column` index as a spreadsheet does: A to Z, then AA.
pub(crate) fn format_column_name(column: i64) -> String {
    let last_letter = char::from(b'A' + (column % 26) as u8);
    if column < 26 {
        return last_letter.into();
    }
    format!("{}{last_letter}", format_column_name(column / 26 - 1))
}
