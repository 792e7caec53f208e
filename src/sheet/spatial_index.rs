//! A uniform grid of rectangles, so that a neighbour query does not scan every piece on a sheet.

use kurbo::{Point, Rect, Vec2};

/// A square grid with about one rectangle for each cell.
pub(crate) struct SpatialIndex {
    origin: Point,
    cells_per_mm: Vec2,
    cells_per_side: usize,
    /// In row-major order.
    cells: Vec<Vec<IndexEntry>>,
}

#[derive(Clone, Copy, PartialEq)]
struct GridCell {
    column: usize,
    row: usize,
}

#[derive(Clone, Copy)]
struct IndexEntry {
    index: usize,
    bounds: Rect,
    top_left_cell: GridCell,
}

impl SpatialIndex {
    pub(crate) fn new(rects: &[Rect]) -> Self {
        let total_bounds = rects
            .iter()
            .copied()
            .reduce(|total, rect| total.union(rect))
            .unwrap_or_default();
        let cells_per_side = rects.len().isqrt().max(1);
        let mut grid = Self {
            origin: total_bounds.origin(),
            cells_per_mm: Vec2::new(
                cells_per_side as f64 / total_bounds.width(),
                cells_per_side as f64 / total_bounds.height(),
            ),
            cells_per_side,
            cells: vec![Vec::new(); cells_per_side * cells_per_side],
        };
        for (index, bounds) in rects.iter().copied().enumerate() {
            let entry = IndexEntry {
                index,
                bounds,
                top_left_cell: grid.get_cell(bounds.x0, bounds.y0),
            };
            for cell in grid.iterate_cells(bounds) {
                grid.cells[cell.row * cells_per_side + cell.column].push(entry);
            }
        }
        grid
    }

    /// Clamps to the grid. The cast to `usize` saturates at 0.
    fn get_cell(&self, x: f64, y: f64) -> GridCell {
        let to_index = |coordinate: f64| (coordinate as usize).min(self.cells_per_side - 1);
        GridCell {
            column: to_index((x - self.origin.x) * self.cells_per_mm.x),
            row: to_index((y - self.origin.y) * self.cells_per_mm.y),
        }
    }

    fn iterate_cells(&self, rect: Rect) -> impl Iterator<Item = GridCell> + use<> {
        let first = self.get_cell(rect.x0, rect.y0);
        let last = self.get_cell(rect.x1, rect.y1);
        (first.row..last.row + 1).flat_map(move |row| {
            (first.column..last.column + 1).map(move |column| GridCell { column, row })
        })
    }

    /// Returns the index of each rectangle that overlaps or touches `query`, once.
    pub(crate) fn find_overlapping(&self, query: Rect) -> impl Iterator<Item = usize> {
        let query_cell = self.get_cell(query.x0, query.y0);
        // A rectangle that spans several cells is reported only in the first that it shares with `query`.
        let get_first_shared_cell = move |entry: &IndexEntry| GridCell {
            column: entry.top_left_cell.column.max(query_cell.column),
            row: entry.top_left_cell.row.max(query_cell.row),
        };
        self.iterate_cells(query).flat_map(move |cell| {
            self.cells[cell.row * self.cells_per_side + cell.column]
                .iter()
                .filter(move |entry| {
                    get_first_shared_cell(entry) == cell && entry.bounds.overlaps(query)
                })
                .map(|entry| entry.index)
        })
    }
}
