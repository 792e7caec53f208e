//! Enumerates the patterns in which pieces of one footprint can fill an empty sheet.
//!
//! A pattern is one or more blocks that guillotine cuts separate.

use kurbo::Rect;

use super::lattice::{Block, Lattice};
use super::paper::PrintArea;

/// The most rows or columns of one lattice to try before another. The waste is periodic in that count.
const MAX_STRIP_ROWS: usize = 12;
/// The most changes between upright and rotated pieces on one sheet.
const MAX_ORIENTATION_CHANGES: usize = 2;

/// Fits the lattices of one footprint into free regions of a print area.
///
/// A free region extends far past the print area on each side that touches its boundary, so that
/// `clearance` applies between blocks but not at the margin.
#[derive(Clone, Copy)]
pub(crate) struct PatternGenerator<'a> {
    pub lattices: &'a [Lattice],
    pub print_area: PrintArea,
    /// The minimum distance from a piece to the boundary of its free region.
    pub clearance: f64,
    /// The minimum distance from a piece to the margin.
    pub margin_inset: f64,
}

/// A free region, and the largest block of one lattice that fits in it.
#[derive(Clone, Copy)]
pub(crate) struct FittedBlock {
    pub region: Rect,
    pub block: Block,
}

#[derive(Clone)]
pub(crate) struct SheetPattern {
    pub print_area: PrintArea,
    pub blocks: Vec<FittedBlock>,
}

impl SheetPattern {
    pub(crate) fn count_slots(&self) -> usize {
        self.blocks
            .iter()
            .map(|fitted| fitted.block.slot_count)
            .sum()
    }
}

impl PatternGenerator<'_> {
    fn get_sheet_region(&self) -> Rect {
        self.print_area.trim_bounds.inflate(1e5, 1e5)
    }

    fn get_usable_bounds(&self, region: Rect) -> Rect {
        let inset_bounds = self
            .print_area
            .trim_bounds
            .inflate(-self.margin_inset, -self.margin_inset);
        region
            .inflate(-self.clearance, -self.clearance)
            .intersect(inset_bounds)
    }

    /// Returns a block for each lattice that has at least one slot in `region`.
    pub(crate) fn fit_blocks(&self, region: Rect) -> impl Iterator<Item = FittedBlock> {
        let bounds = self.get_usable_bounds(region);
        self.lattices
            .iter()
            .map(move |lattice| FittedBlock {
                region,
                block: lattice.fit_block(bounds),
            })
            .filter(|fitted| fitted.block.slot_count > 0)
    }

    /// Returns the patterns in which all pieces have one orientation.
    pub(crate) fn generate_uniform_patterns(&self) -> impl Iterator<Item = SheetPattern> {
        self.fit_blocks(self.get_sheet_region())
            .map(|fitted| SheetPattern {
                print_area: self.print_area,
                blocks: vec![fitted],
            })
    }

    /// Returns the densest pattern for each number of orientation changes, in increasing order.
    pub(crate) fn generate_mixed_patterns(&self) -> impl Iterator<Item = SheetPattern> {
        let can_mix =
            self.lattices.len() > 1 && self.lattices.iter().all(|lattice| !lattice.is_staggered);
        (1..=MAX_ORIENTATION_CHANGES)
            .filter(move |_| can_mix)
            .map(|max_changes| self.find_densest_pattern(self.get_sheet_region(), max_changes))
            .filter(|pattern| pattern.count_slots() > 0)
    }

    /// Of equally dense patterns, returns the first, so a single block is preferred.
    fn find_densest_pattern(&self, region: Rect, max_changes: usize) -> SheetPattern {
        let mut densest = SheetPattern {
            print_area: self.print_area,
            blocks: Vec::new(),
        };
        for fitted in self.fit_blocks(region) {
            if fitted.block.slot_count > densest.count_slots() {
                densest.blocks = vec![fitted];
            }
        }
        if max_changes == 0 {
            return densest;
        }
        for (strip, remainder) in self
            .fit_blocks(region)
            .flat_map(|fitted| self.generate_strips(fitted))
        {
            let mut pattern = self.find_densest_pattern(remainder, max_changes - 1);
            if pattern.count_slots() + strip.block.slot_count > densest.count_slots() {
                pattern.blocks.insert(0, strip);
                densest = pattern;
            }
        }
        densest
    }

    /// Returns each strip of leading rows or columns of `fitted`, with the region that remains after it.
    fn generate_strips(&self, fitted: FittedBlock) -> impl Iterator<Item = (FittedBlock, Rect)> {
        let FittedBlock { region, block } = fitted;
        let bounds = self.get_usable_bounds(region);
        let fit_strip = move |(region, remainder)| {
            let block = block.lattice.fit_block(self.get_usable_bounds(region));
            (FittedBlock { region, block }, remainder)
        };
        (1..=MAX_STRIP_ROWS).rev().flat_map(move |row_count| {
            let strip_end = block.origin + block.lattice.measure_grid(row_count);
            let x = strip_end.x + self.clearance;
            let y = strip_end.y + self.clearance;
            let row_split =
                (y < bounds.y1).then_some((Rect { y1: y, ..region }, Rect { y0: y, ..region }));
            let column_split =
                (x < bounds.x1).then_some((Rect { x1: x, ..region }, Rect { x0: x, ..region }));
            row_split.into_iter().chain(column_split).map(fit_strip)
        })
    }
}
