//! Locates the changes on a large board, independently of the paper that it is split over.
//!
//! The board is divided into a grid, and each cell gets a hash of the nodes that overlap it. Print records
//! store these hashes.

use std::ops::RangeInclusive;

use kurbo::{Affine, Rect, Size};

use crate::drawing::{AppearanceHasher, BLACK, Drawing, Group, Node};
use crate::face::{Face, RenderedPiece};
use crate::game::{Kind, Set};
use crate::geometry::Length;

/// A board up to this size fits one sheet of A4 or Letter, and needs no grid.
const MAX_SINGLE_SHEET_SIZE: crate::geometry::Size = crate::geometry::Size::from_mm(200.0, 269.0);
const MIN_CELL_SIZE: Length = Length::from_mm(10.0);
/// Along a board's longer side. Cells grow to stay within this.
const MAX_CELLS_PER_SIDE: f64 = 100.0;
/// A node affects the cells within this distance, to allow for antialiasing and inexact cuts.
const INK_TOLERANCE: Length = Length::from_mm(1.0);

/// Square cells over a board's front, in row-major order. The outer cells include the adjacent bleed.
pub(crate) struct CellGrid {
    /// In millimetres.
    cell_size: f64,
    column_count: usize,
    row_count: usize,
}

impl CellGrid {
    /// Returns `None` unless `set` holds boards that are larger than one sheet.
    pub(crate) fn from_set(set: &Set) -> Option<Self> {
        let size = set.outline.size;
        let fits_one_sheet = size.fits_in(MAX_SINGLE_SHEET_SIZE)
            || size.to_transposed().fits_in(MAX_SINGLE_SHEET_SIZE);
        (set.kind == Kind::Boards && !fits_one_sheet)
            .then(|| Self::from_size(size.to_rect().size()))
    }

    fn from_size(size: Size) -> Self {
        let cell_size = MIN_CELL_SIZE
            .to_mm()
            .max(size.max_side() / MAX_CELLS_PER_SIDE);
        let count_cells = |length: f64| (length / cell_size).ceil().max(1.0) as usize;
        Self {
            cell_size,
            column_count: count_cells(size.width),
            row_count: count_cells(size.height),
        }
    }

    /// For each cell, a hash of the outline and of every node that may print there, on either face.
    pub(super) fn hash_cells(&self, piece: &RenderedPiece, hasher: &AppearanceHasher) -> Vec<u32> {
        let outline = Node::create_fill(&piece.set.outline.to_path(), BLACK);
        self.hash_faces(
            piece,
            hasher.hash_nodes(outline.as_slice(), Affine::IDENTITY),
            hasher,
        )
    }

    /// The cell hashes that a version 1 record stores.
    pub(crate) fn hash_version_1_cells(&self, piece: &RenderedPiece) -> Vec<u32> {
        let outline_hash =
            Face::new(Drawing::default(), piece.set.outline.clone()).compute_fingerprint();
        self.hash_faces(piece, outline_hash, &Version1Hasher)
    }

    fn hash_faces(
        &self,
        piece: &RenderedPiece,
        outline_hash: u64,
        hasher: &impl CellHasher,
    ) -> Vec<u32> {
        let initial_hash = combine_hashes(outline_hash, piece.back.is_some().into());
        let mut cells = vec![initial_hash; self.column_count * self.row_count];
        self.add_drawing(
            piece.front.get_compared_drawing(),
            Affine::IDENTITY,
            0,
            hasher,
            &mut cells,
        );
        if let Some(back) = &piece.back {
            let back_to_front =
                Affine::FLIP_X.then_translate((piece.set.outline.size.width.to_mm(), 0.0).into());
            self.add_drawing(
                back.get_compared_drawing(),
                back_to_front,
                1,
                hasher,
                &mut cells,
            );
        }
        cells.into_iter().map(|hash| hash as u32).collect()
    }

    /// The cells whose hashes differ, or `None` if either list has the wrong length for this grid.
    pub(crate) fn find_changed_cells(&self, before: &[u32], after: &[u32]) -> Option<Vec<Rect>> {
        let cell_count = self.column_count * self.row_count;
        if before.len() != cell_count || after.len() != cell_count {
            return None;
        }
        let get_cell_bounds = |index: usize| {
            let x = (index % self.column_count) as f64 * self.cell_size;
            let y = (index / self.column_count) as f64 * self.cell_size;
            Rect::from_origin_size((x, y), (self.cell_size, self.cell_size))
        };
        Some(
            (0..cell_count)
                .filter(|index| before[*index] != after[*index])
                .map(get_cell_bounds)
                .collect(),
        )
    }

    /// Combines the hash of each leaf of `drawing` into the `cells` that it overlaps. `context_hash`
    /// identifies the face and the groups that enclose `drawing`.
    fn add_drawing(
        &self,
        drawing: &Drawing,
        transform: Affine,
        context_hash: u64,
        hasher: &impl CellHasher,
        cells: &mut [u64],
    ) {
        for node in drawing.get_nodes() {
            match node {
                Node::Shared(drawing) => {
                    self.add_drawing(drawing, transform, context_hash, hasher, cells)
                }
                // A layer is composited as a unit, so it counts as one leaf.
                Node::Group(group) if !group.is_layer() => {
                    let group_hash = hasher.hash_group(group, transform);
                    let context_hash =
                        group_hash.map_or(context_hash, |hash| combine_hashes(context_hash, hash));
                    self.add_drawing(
                        &group.content,
                        transform * group.transform,
                        context_hash,
                        hasher,
                        cells,
                    );
                }
                _ => {
                    let Some(bounds) = node.get_bounds() else {
                        continue;
                    };
                    let leaf_hash = combine_hashes(context_hash, hasher.hash_leaf(node, transform));
                    let bounds = transform.transform_rect_bbox(bounds);
                    for row_index in self.get_index_range(bounds.y0, bounds.y1, self.row_count) {
                        let row = &mut cells[row_index * self.column_count..];
                        for cell in
                            &mut row[self.get_index_range(bounds.x0, bounds.x1, self.column_count)]
                        {
                            *cell = combine_hashes(*cell, leaf_hash);
                        }
                    }
                }
            }
        }
    }

    /// The rows or columns, out of `cell_count`, that are within [`INK_TOLERANCE`] of `start..end`.
    fn get_index_range(&self, start: f64, end: f64, cell_count: usize) -> RangeInclusive<usize> {
        let to_index = |position: f64| ((position / self.cell_size) as usize).min(cell_count - 1);
        let first = to_index(start - INK_TOLERANCE.to_mm());
        let last = to_index(end + INK_TOLERANCE.to_mm());
        first..=last.max(first)
    }
}

/// Hashes the nodes of a board. `transform` maps from the node's parent to the board's front.
trait CellHasher {
    /// Hashes `group` without its content, unless it has no effect of its own.
    fn hash_group(&self, group: &Group, transform: Affine) -> Option<u64>;
    fn hash_leaf(&self, node: &Node, transform: Affine) -> u64;
}

impl CellHasher for AppearanceHasher {
    fn hash_group(&self, group: &Group, transform: Affine) -> Option<u64> {
        Self::hash_group_settings(group, transform)
    }

    fn hash_leaf(&self, node: &Node, transform: Affine) -> u64 {
        self.hash_nodes(std::slice::from_ref(node), transform)
    }
}

struct Version1Hasher;

impl CellHasher for Version1Hasher {
    fn hash_group(&self, group: &Group, _: Affine) -> Option<u64> {
        Some(Node::from(group.with_content(Drawing::default())).compute_fingerprint())
    }

    fn hash_leaf(&self, node: &Node, _: Affine) -> u64 {
        node.compute_fingerprint()
    }
}

/// The result depends on the order of the arguments.
fn combine_hashes(first: u64, second: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64([first.to_le_bytes(), second.to_le_bytes()].as_flattened())
}

#[cfg(test)]
mod tests {
    use kurbo::{Point, Shape};
    use proptest::prelude::*;

    use super::*;
    use crate::drawing::raster::{Background, Rasterizer};
    use crate::drawing::{Color, FillRule};
    use crate::record::test_support::create_seeded_runner;

    const BOARD: Rect = Rect::new(0.0, 0.0, 95.0, 70.0);

    fn generate_rect() -> impl Strategy<Value = kurbo::BezPath> {
        (-10.0..90.0, -10.0..70.0, 1.0..40.0, 1.0..40.0).prop_map(|(x, y, width, height)| {
            Rect::from_origin_size((x, y), (width, height)).to_path(1.0)
        })
    }

    fn generate_node() -> impl Strategy<Value = Node> {
        let shape = (generate_rect(), any::<u8>(), prop::option::of(0.5..9.0)).prop_map(
            |(path, red, stroke_width)| {
                let color = Color::from_rgba(red, 0, 255 - red, 255);
                match stroke_width {
                    Some(width) => Node::create_stroke(&path, color, width, None).unwrap(),
                    None => Node::create_fill(&path, color).unwrap(),
                }
            },
        );
        shape.prop_recursive(2, 8, 3, |child| {
            (
                prop::collection::vec(child, 1..4),
                0..3,
                generate_rect(),
                -1.0..1.0,
            )
                .prop_map(|(nodes, group_kind, clip_region, angle)| match group_kind {
                    0 => Node::create_transform_group(
                        Affine::rotate_about(angle, BOARD.center()),
                        nodes,
                    ),
                    1 => Node::create_clip_group(&clip_region, FillRule::Winding, nodes),
                    _ => Group {
                        opacity: 0.5,
                        ..Group::new(nodes)
                    }
                    .into(),
                })
        })
    }

    /// Returns the cell hashes of a board with `nodes`, and its pixels at one per millimetre.
    fn render_board(grid: &CellGrid, nodes: Vec<Node>) -> (Vec<u32>, tiny_skia::Pixmap) {
        let drawing = Drawing::new(nodes);
        let mut cells = vec![0; grid.column_count * grid.row_count];
        grid.add_drawing(
            &drawing,
            Affine::IDENTITY,
            0,
            &AppearanceHasher::default(),
            &mut cells,
        );
        let pixmap = Rasterizer::default()
            .rasterize_area(&drawing, BOARD, 95, 70, Background::White)
            .unwrap();
        (cells.into_iter().map(|hash| hash as u32).collect(), pixmap)
    }

    #[test]
    fn changed_cells_contain_every_changed_pixel() {
        let check_edit = |(before, replacement, edit_kind): (Vec<Node>, Node, u8)| {
            let mut after = before.clone();
            match edit_kind {
                0 => after.swap(0, 2),
                1 => after[1] = replacement,
                2 => {
                    after[1] = Node::create_transform_group(
                        Affine::translate((4.0, 0.0)),
                        vec![after[1].clone()],
                    )
                }
                _ => drop(after.remove(1)),
            }
            let grid = CellGrid::from_size(BOARD.size());
            let (old_cells, old_pixmap) = render_board(&grid, before);
            let (new_cells, new_pixmap) = render_board(&grid, after);
            let changed_cells = grid.find_changed_cells(&old_cells, &new_cells).unwrap();
            for index in (0..95 * 70)
                .filter(|index| old_pixmap.pixels()[*index] != new_pixmap.pixels()[*index])
            {
                let center = Point::new((index % 95) as f64 + 0.5, (index / 95) as f64 + 0.5);
                prop_assert!(
                    changed_cells.iter().any(|cell| cell.contains(center)),
                    "{center:?}"
                );
            }
            Ok(())
        };
        let edits = (
            prop::collection::vec(generate_node(), 3..7),
            generate_node(),
            0..4_u8,
        );
        create_seeded_runner(64).run(&edits, check_edit).unwrap();
    }
}
