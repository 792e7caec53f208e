//! The regular arrangements of pieces with one footprint, and the position of each slot in them.

use kurbo::{Point, Rect, Size, Vec2};

use super::cut_shape::ShapeKind;
use super::geometry::TOLERANCE;
use super::paper::PaperSettings;
use crate::manifest::print::Pack;

/// The height of an equilateral triangle with sides of length 1.
const TRIANGLE_HEIGHT: f64 = 0.866_025_403_784_438_6;
/// The spacing that the guides of two adjacent non-rectangular pieces need.
pub(crate) const GUIDE_SPACING: f64 = 1.0;
/// Keeps the product of rows and columns from overflowing.
const MAX_SLOTS_PER_AXIS: usize = 1 << 15;

/// The properties of a shape that determine how it is packed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Footprint {
    pub kind: ShapeKind,
    pub size: Size,
    /// The distance between adjacent pieces.
    pub spacing: f64,
}

/// An unbounded arrangement of slots in rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    /// Whether the pieces are rotated by 90°.
    pub is_rotated: bool,
    /// Whether the rows are vertical. `slot_size` and `pitch` are measured along a row, then across it.
    is_transposed: bool,
    /// Whether odd rows are offset by half a pitch.
    pub is_staggered: bool,
    slot_size: Size,
    pitch: Vec2,
    /// If a piece or its bleed may extend into the corners of adjacent slots, the axes on the page of the
    /// ellipse that circumscribes it.
    pub ellipse_axes: Option<Size>,
}

/// The first slots of a lattice within some bounds, in row-major order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub lattice: Lattice,
    pub origin: Point,
    even_row_length: usize,
    odd_row_length: usize,
    pub slot_count: usize,
}

fn transpose_if(size: Size, condition: bool) -> Size {
    if condition {
        Size::new(size.height, size.width)
    } else {
        size
    }
}

impl Footprint {
    /// Returns the applicable lattices, the easiest to cut first.
    pub(crate) fn list_lattices(&self, paper: &PaperSettings) -> Vec<Lattice> {
        let is_symmetric = self.size.width == self.size.height && !self.kind.is_hex();
        let rotations: &[bool] = if is_symmetric {
            &[false]
        } else {
            &[false, true]
        };
        let map_rotations = |create_lattice: &dyn Fn(bool) -> Lattice| -> Vec<Lattice> {
            rotations.iter().copied().map(create_lattice).collect()
        };
        let create_grids =
            |spacing: f64| map_rotations(&|is_rotated| self.create_grid(is_rotated, spacing));
        match (self.kind, paper.pack) {
            (ShapeKind::Rect | ShapeKind::Custom, _) | (ShapeKind::Disk, Pack::Straight) => {
                create_grids(self.spacing)
            }
            (ShapeKind::Disk, Pack::Tight) => {
                let create_close_packings = |is_transposed| {
                    map_rotations(&|is_rotated| {
                        self.create_staggered(is_rotated, is_transposed, TRIANGLE_HEIGHT)
                    })
                };
                [
                    create_grids(self.spacing),
                    create_close_packings(false),
                    create_close_packings(true),
                ]
                .concat()
            }
            (ShapeKind::Hex { is_flat }, Pack::Tight) => {
                let honeycombs = map_rotations(&|is_rotated| {
                    self.create_staggered(is_rotated, is_flat != is_rotated, 0.75)
                });
                [honeycombs, create_grids(self.spacing)].concat()
            }
            // When hexagons meet vertex to vertex, every edge lies on a straight cut across the block.
            // That wastes too much paper for large ones, which are few enough to trim individually.
            (ShapeKind::Hex { is_flat }, Pack::Straight) => {
                let mut lattices = map_rotations(&|is_rotated| {
                    self.create_staggered(is_rotated, is_flat == is_rotated, 1.0)
                });
                let is_large = self.size.max_side() * 4.0 > paper.size.get_shorter_side().to_mm();
                if is_large {
                    lattices.extend(create_grids(GUIDE_SPACING));
                }
                lattices
            }
        }
    }

    fn get_ellipse_axes(&self, is_rotated: bool) -> Size {
        let Size { width, height } = self.size;
        let upright_axes = match self.kind {
            ShapeKind::Hex { is_flat: true } => Size::new(width, height / TRIANGLE_HEIGHT),
            ShapeKind::Hex { is_flat: false } => Size::new(width / TRIANGLE_HEIGHT, height),
            _ => self.size,
        };
        transpose_if(upright_axes, is_rotated)
    }

    fn create_grid(&self, is_rotated: bool, spacing: f64) -> Lattice {
        let slot_size = transpose_if(self.size, is_rotated);
        Lattice {
            is_rotated,
            is_transposed: false,
            is_staggered: false,
            slot_size,
            pitch: slot_size.to_vec2() + Vec2::splat(spacing),
            ellipse_axes: self
                .kind
                .is_hex()
                .then(|| self.get_ellipse_axes(is_rotated)),
        }
    }

    /// `row_pitch_ratio` is the distance between rows, as a fraction of the slot height.
    fn create_staggered(
        &self,
        is_rotated: bool,
        is_transposed: bool,
        row_pitch_ratio: f64,
    ) -> Lattice {
        let slot_size = transpose_if(self.size, is_rotated != is_transposed);
        // Scaling the whole lattice separates diagonal neighbours too.
        let scale = 1.0 + self.spacing / slot_size.min_side();
        Lattice {
            is_rotated,
            is_transposed,
            is_staggered: true,
            slot_size,
            pitch: Vec2::new(slot_size.width, slot_size.height * row_pitch_ratio) * scale,
            ellipse_axes: Some(self.get_ellipse_axes(is_rotated)),
        }
    }
}

impl Lattice {
    /// Returns all the slots that fit in `bounds`, starting at its top left corner.
    pub(crate) fn fit_block(self, bounds: Rect) -> Block {
        // The space that remains after the first slot. It is negative if that slot does not fit.
        let remainder = transpose_if(bounds.size(), self.is_transposed) - self.slot_size;
        let count_slots = |remaining_length: f64, pitch: f64| {
            (((remaining_length + 2.0 * TOLERANCE) / pitch + 1.0) as usize).min(MAX_SLOTS_PER_AXIS)
        };
        let even_row_length = count_slots(remainder.width, self.pitch.x);
        let odd_row_length = if self.is_staggered {
            count_slots(remainder.width - self.pitch.x / 2.0, self.pitch.x)
        } else {
            even_row_length
        };
        let row_count = count_slots(remainder.height, self.pitch.y);
        let slot_count = even_row_length * row_count.div_ceil(2) + odd_row_length * (row_count / 2);
        Block {
            lattice: self,
            origin: bounds.origin(),
            even_row_length,
            odd_row_length,
            slot_count,
        }
    }

    /// Returns the diagonal of `slots_per_side` rows and columns of a lattice that is not staggered.
    pub(crate) fn measure_grid(&self, slots_per_side: usize) -> Vec2 {
        self.slot_size.to_vec2() + self.pitch * (slots_per_side - 1) as f64
    }
}

impl Block {
    pub(crate) fn truncate_slots(self, max_count: usize) -> Self {
        Self {
            slot_count: self.slot_count.min(max_count),
            ..self
        }
    }

    pub(crate) fn get_slot(&self, index: usize) -> Rect {
        let lattice = &self.lattice;
        let row_pair_length = self.even_row_length + self.odd_row_length;
        let mut row = index / row_pair_length * 2;
        let mut column = index % row_pair_length;
        if column >= self.even_row_length {
            row += 1;
            column -= self.even_row_length;
        }
        let stagger = if lattice.is_staggered && row % 2 == 1 {
            0.5
        } else {
            0.0
        };
        let offset = Size::new(
            (column as f64 + stagger) * lattice.pitch.x,
            row as f64 * lattice.pitch.y,
        );
        let origin = self.origin + transpose_if(offset, lattice.is_transposed).to_vec2();
        Rect::from_origin_size(
            origin,
            transpose_if(lattice.slot_size, lattice.is_transposed),
        )
    }

    /// Returns the bounding box of the slots. The block must not be empty.
    pub(crate) fn compute_bounds(&self) -> Rect {
        // Only the ends of the first two rows and the last slot can be extreme.
        let end_indices = [
            self.even_row_length,
            self.even_row_length + self.odd_row_length,
            self.slot_count,
        ];
        let end_slots = end_indices.map(|end| self.get_slot(end.min(self.slot_count) - 1));
        end_slots
            .into_iter()
            .fold(self.get_slot(0), |bounds, slot| bounds.union(slot))
    }

    /// Returns the bounds of the full rows and of a partial last row, if a straight cut separates the two.
    /// Otherwise returns the bounds of the block.
    pub(crate) fn list_occupied_rects(&self) -> impl Iterator<Item = Rect> + use<> {
        let full_row_slot_count = self.slot_count - self.slot_count % self.even_row_length;
        let has_partial_row =
            !self.lattice.is_staggered && (1..self.slot_count).contains(&full_row_slot_count);
        let full_rows = if has_partial_row {
            self.truncate_slots(full_row_slot_count)
        } else {
            *self
        };
        let partial_row = has_partial_row.then(|| {
            self.get_slot(full_row_slot_count)
                .union(self.get_slot(self.slot_count - 1))
        });
        std::iter::once(full_rows.compute_bounds()).chain(partial_row)
    }
}
