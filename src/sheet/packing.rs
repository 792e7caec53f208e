//! Guillotine packing: assigns blocks of slots to sheets so that edge-to-edge cuts separate them.
//!
//! Each block takes the top left corner of a free region, and two cuts divide the rest of that region.
//! A group goes whole onto an earlier sheet or continues from the last one, so each set is on consecutive sheets.

use std::cmp::Reverse;

use kurbo::{Point, Rect};

use super::batch::Batch;
use super::lattice::{Block, Lattice};
use super::paper::{PaperSettings, PrintArea};
use super::pattern::{FittedBlock, PatternGenerator, SheetPattern};
use crate::manifest::print::Layout;

/// A sheet is closed after this many groups skip it, or at `MAX_BLOCKS`, so that packing time is linear.
const MAX_SKIPS: usize = 64;
const MAX_BLOCKS: usize = 400;

/// Batches that share a lattice.
#[derive(Clone)]
pub(crate) struct BatchGroup {
    /// In the order in which their copies fill the slots.
    pub batch_indices: Vec<usize>,
    pub space_reuse: SpaceReuse,
    /// Whether an isolated batch is inset from the margin, so that it has its full bleed there too.
    pub keeps_margin_bleed: bool,
}

/// Which free space on earlier sheets a group may use, from the simplest result to the densest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum SpaceReuse {
    None,
    /// One sheet that fits the whole group.
    SingleSheet,
    LastSheet,
    /// `SingleSheet` if there is one, and otherwise `LastSheet`.
    SingleOrLastSheet,
}

#[derive(Clone, Copy)]
pub(crate) struct PackingOptions {
    /// The distance between blocks.
    pub gutter: f64,
    /// Whether a new sheet gets the densest pattern even if that saves the group itself no sheet.
    pub prefers_dense: bool,
    pub prefers_rotated: bool,
}

pub(crate) struct PackedBlock {
    pub group_index: usize,
    pub block: Block,
}

pub(crate) struct PackedSheet {
    pub print_area: PrintArea,
    pub back_layout: Option<Layout>,
    pub blocks: Vec<PackedBlock>,
    free_regions: Vec<Rect>,
    /// The bottom right corner of the blocks. It includes the empty slots of the first group's pattern, so
    /// that a partly filled sheet is centred like a full one.
    content_end: Point,
    skip_count: usize,
}

/// Packs `groups` in order.
pub(crate) fn pack_groups(
    groups: &[BatchGroup],
    batches: &[Batch],
    options: PackingOptions,
    paper: &PaperSettings,
) -> Vec<PackedSheet> {
    let mut sheets: Vec<PackedSheet> = Vec::new();
    let mut open_indices = Vec::new();
    for (group_index, group) in groups.iter().enumerate() {
        let group_batches = group.batch_indices.iter().map(|index| &batches[*index]);
        let Batch {
            footprint,
            isolation_distance,
            is_whole_set,
            ..
        } = batches[group.batch_indices[0]];
        let mut lattices = footprint.list_lattices(paper);
        if options.prefers_rotated {
            lattices.sort_by_key(|lattice| !lattice.is_rotated);
        }
        // Bleed ends halfway to a neighbour, whose own clearance is at least half a gutter.
        let isolation_clearance =
            isolation_distance.map_or(0.0, |distance| 2.0 * distance - options.gutter / 2.0);
        let back_layout = group_batches.clone().find_map(|batch| batch.back_layout);
        let mut packer = GroupPacker {
            group_index,
            back_layout,
            print_areas: paper.list_print_areas(back_layout),
            is_whole_set,
            lattices: &lattices,
            clearance: isolation_clearance.max(options.gutter.max(footprint.spacing) / 2.0),
            margin_inset: isolation_distance
                .filter(|_| group.keeps_margin_bleed)
                .unwrap_or(0.0),
            options,
            remaining_count: group_batches.map(Batch::count_copies).sum(),
        };
        // Validation guarantees that a piece fits only without the inset.
        if !packer.can_fit_piece() {
            packer.margin_inset = 0.0;
        }
        if let SpaceReuse::SingleSheet | SpaceReuse::SingleOrLastSheet = group.space_reuse {
            packer.fill_single_sheet(&mut sheets, &mut open_indices);
        }
        if let SpaceReuse::LastSheet | SpaceReuse::SingleOrLastSheet = group.space_reuse
            && packer.remaining_count > 0
            && let Some(sheet) = sheets.last_mut().filter(|sheet| sheet.is_open())
        {
            packer.fill_sheet(sheet);
        }
        if packer.remaining_count > 0 {
            let pattern = packer.choose_pattern();
            while packer.remaining_count > 0 {
                open_indices.push(sheets.len());
                sheets.push(packer.create_sheet(&pattern));
            }
        }
    }
    sheets
}

/// The state of packing one group.
struct GroupPacker<'a> {
    group_index: usize,
    back_layout: Option<Layout>,
    print_areas: Vec<PrintArea>,
    is_whole_set: bool,
    lattices: &'a [Lattice],
    clearance: f64,
    margin_inset: f64,
    options: PackingOptions,
    /// The copies that have no slot yet.
    remaining_count: usize,
}

impl<'a> GroupPacker<'a> {
    fn create_generator(&self, print_area: PrintArea) -> PatternGenerator<'a> {
        PatternGenerator {
            lattices: self.lattices,
            print_area,
            clearance: self.clearance,
            margin_inset: self.margin_inset,
        }
    }

    fn can_fit_piece(&self) -> bool {
        self.print_areas.iter().any(|area| {
            self.create_generator(*area)
                .generate_uniform_patterns()
                .next()
                .is_some()
        })
    }

    /// Returns the first pattern that needs the fewest new sheets.
    fn choose_pattern(&self) -> SheetPattern {
        let generators: Vec<_> = self
            .print_areas
            .iter()
            .map(|area| self.create_generator(*area))
            .collect();
        let mut patterns: Vec<_> = generators
            .iter()
            .flat_map(PatternGenerator::generate_uniform_patterns)
            .collect();
        if patterns
            .iter()
            .all(|pattern| pattern.count_slots() < self.remaining_count)
        {
            patterns.extend(
                generators
                    .iter()
                    .flat_map(PatternGenerator::generate_mixed_patterns),
            );
        }
        let get_cost = |pattern: &SheetPattern| {
            let slot_count = pattern.count_slots();
            let sheet_count = self.remaining_count.div_ceil(slot_count);
            (
                sheet_count,
                Reverse(self.options.prefers_dense.then_some(slot_count)),
            )
        };
        patterns
            .into_iter()
            .min_by_key(get_cost)
            .expect("a validated piece has at least one pattern")
    }

    fn create_sheet(&mut self, pattern: &SheetPattern) -> PackedSheet {
        let mut sheet = PackedSheet {
            print_area: pattern.print_area,
            back_layout: self.back_layout,
            blocks: Vec::new(),
            free_regions: Vec::new(),
            content_end: pattern.print_area.trim_bounds.origin(),
            skip_count: 0,
        };
        for fitted in &pattern.blocks {
            sheet.extend_content(&fitted.block, self.margin_inset);
            match self.remaining_count {
                0 => sheet.free_regions.push(fitted.region),
                _ => self.add_block(&mut sheet, *fitted),
            }
        }
        sheet
    }

    fn is_compatible(&self, sheet: &PackedSheet) -> bool {
        match (self.back_layout, sheet.back_layout) {
            (None, _) => true,
            // The area of a sheet without backs may cross a crease, or the margins of the back page.
            (Some(_), None) => self.print_areas.contains(&sheet.print_area),
            (group_layout, sheet_layout) => group_layout == sheet_layout,
        }
    }

    fn can_fit_group(&self, sheet: &PackedSheet) -> bool {
        let generator = self.create_generator(sheet.print_area);
        let get_capacity = |region: &Rect| {
            generator
                .fit_blocks(*region)
                .map(|fitted| fitted.block.slot_count)
                .max()
        };
        self.is_compatible(sheet)
            && sheet
                .free_regions
                .iter()
                .filter_map(get_capacity)
                .sum::<usize>()
                >= self.remaining_count
    }

    /// Adds the whole group to the latest sheet that fits it.
    fn fill_single_sheet(&mut self, sheets: &mut [PackedSheet], open_indices: &mut Vec<usize>) {
        // The other piles of the set end on the last sheet, or will continue from it.
        let min_index = if self.is_whole_set {
            0
        } else {
            sheets.len().saturating_sub(1)
        };
        let mut visited_indices = Vec::new();
        while let Some(index) = open_indices.pop_if(|index| *index >= min_index) {
            visited_indices.push(index);
            let sheet = &mut sheets[index];
            if sheet.is_open() && self.can_fit_group(sheet) {
                self.fill_sheet(sheet);
                break;
            }
            sheet.skip_count += 1;
        }
        open_indices.extend(
            visited_indices
                .into_iter()
                .rev()
                .filter(|index| sheets[*index].is_open()),
        );
    }

    fn fill_sheet(&mut self, sheet: &mut PackedSheet) {
        let initial_count = self.remaining_count;
        while self.remaining_count > 0
            && self.is_compatible(sheet)
            && let Some((region_index, fitted)) = self.find_best_fit(sheet)
        {
            sheet.free_regions.remove(region_index);
            sheet.back_layout = sheet.back_layout.or(self.back_layout);
            self.add_block(sheet, fitted);
        }
        if self.remaining_count == initial_count {
            sheet.skip_count += 1;
        }
    }

    /// Returns the block that takes the most copies, in the smallest free region, with that region's index.
    fn find_best_fit(&self, sheet: &PackedSheet) -> Option<(usize, FittedBlock)> {
        let generator = self.create_generator(sheet.print_area);
        let regions = sheet.free_regions.iter().enumerate();
        let candidates = regions.flat_map(|(index, region)| {
            generator
                .fit_blocks(*region)
                .map(move |fitted| (index, fitted))
        });
        candidates.min_by_key(|(_, fitted)| {
            let copy_count = fitted.block.slot_count.min(self.remaining_count);
            (
                Reverse(copy_count),
                sheet.measure_usable_area(fitted.region) as u64,
            )
        })
    }

    /// Adds the block, and divides the rest of its region by the cut that leaves the largest free region.
    fn add_block(&mut self, sheet: &mut PackedSheet, fitted: FittedBlock) {
        let block = fitted.block.truncate_slots(self.remaining_count);
        self.remaining_count -= block.slot_count;
        sheet.blocks.push(PackedBlock {
            group_index: self.group_index,
            block,
        });
        sheet.extend_content(&block, self.margin_inset);
        let mut region = fitted.region;
        for occupied in block.list_occupied_rects() {
            let x = occupied.x1 + self.clearance;
            let y = occupied.y1 + self.clearance;
            // A block to the right must end above the cut along this block's bottom edge.
            let right_region_bottom = occupied.y1 + self.options.gutter / 2.0;
            let horizontal_split = [
                Rect {
                    x0: x,
                    y1: right_region_bottom,
                    ..region
                },
                Rect { y0: y, ..region },
            ];
            let vertical_split = [
                Rect { x0: x, ..region },
                Rect {
                    y0: y,
                    x1: x,
                    ..region
                },
            ];
            let get_max_area = |[right, below]: [Rect; 2]| {
                sheet
                    .measure_usable_area(right)
                    .max(sheet.measure_usable_area(below))
            };
            let is_vertical = get_max_area(vertical_split) > get_max_area(horizontal_split);
            let [right, below] = if is_vertical {
                vertical_split
            } else {
                horizontal_split
            };
            sheet.add_free_region(right);
            region = below;
        }
        sheet.add_free_region(region);
    }
}

impl PackedSheet {
    fn measure_usable_area(&self, region: Rect) -> f64 {
        region.intersect(self.print_area.trim_bounds).area()
    }

    fn add_free_region(&mut self, region: Rect) {
        if self.measure_usable_area(region) > 0.0 {
            self.free_regions.push(region);
        }
    }

    fn extend_content(&mut self, block: &Block, padding: f64) {
        let bounds = block.compute_bounds().inflate(padding, padding);
        self.content_end = Point::new(
            self.content_end.x.max(bounds.x1),
            self.content_end.y.max(bounds.y1),
        );
    }

    fn is_open(&self) -> bool {
        !self.free_regions.is_empty()
            && self.skip_count < MAX_SKIPS
            && self.blocks.len() < MAX_BLOCKS
    }
}

/// Centres the blocks. The sheets that one group created get one offset, so that their cuts coincide.
pub(crate) fn center_blocks(sheets: &mut [PackedSheet]) {
    let has_same_first_group = |left: &PackedSheet, right: &PackedSheet| {
        left.blocks[0].group_index == right.blocks[0].group_index
    };
    for group_sheets in sheets.chunk_by_mut(has_same_first_group) {
        let trim_bounds = group_sheets[0].print_area.trim_bounds;
        let content_bounds = group_sheets
            .iter()
            .fold(trim_bounds.with_size((0.0, 0.0)), |bounds, sheet| {
                bounds.union_pt(sheet.content_end)
            });
        let offset = trim_bounds.center() - content_bounds.center();
        for packed in group_sheets.iter_mut().flat_map(|sheet| &mut sheet.blocks) {
            packed.block.origin += offset;
        }
    }
}
