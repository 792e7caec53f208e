//! Countersheets: divides a set into labelled blocks of one size, each of which is packed as one slot.
//!
//! A block holds pieces of one group. Its slot includes its full bleed and its label, so a misregistered back
//! shows only the colour of its own group.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use kurbo::{Rect, Size, Vec2};

use super::cut_shape::{CutShape, ShapeKind};
use super::input::LayoutItem;
use super::lattice::{Footprint, GUIDE_SPACING};
use super::mark_style::remove_strokes_inside;
use super::page::{Label, Mark, Page};
use super::paper::{PaperSettings, PrintArea, format_paper_size};
use super::slot_content::{SlotContent, SlotPiece};
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::manifest::GridSize;
use crate::manifest::print::Layout;

/// Leaves space for crop marks between the pieces and their label.
const MIN_PADDING: f64 = 2.5;
const MIN_BLOCK_SPACING: f64 = 1.0;
const LABEL_FONT_SIZE: f64 = 2.4;
/// The blank space between a label and any bleed or mark.
const LABEL_CLEARANCE: f64 = 0.1;
const LABEL_HEIGHT: f64 =
    LABEL_FONT_SIZE * (Label::ASCENT + Label::DESCENT) + 2.0 * LABEL_CLEARANCE;
/// Keeps the label of a narrow block legible.
const MIN_LABEL_WIDTH: f64 = 20.0;
/// The most columns or rows of a block whose size is chosen automatically.
const MAX_AUTOMATIC_SIDE: usize = 40;

pub(crate) fn get_block_spacing(paper: &PaperSettings) -> f64 {
    MIN_BLOCK_SPACING.max(paper.gap.to_mm())
}

/// The geometry that the blocks of one set share.
pub(crate) struct BlockStyle {
    shape: Arc<CutShape>,
    /// The distance between adjacent pieces.
    piece_spacing: f64,
    /// The distance from the pieces to the label and to the other edges of the slot.
    padding: f64,
}

impl BlockStyle {
    pub(crate) fn new(
        shape: Arc<CutShape>,
        bleed: f64,
        piece_spacing: f64,
        paper: &PaperSettings,
    ) -> Self {
        // Hexagons lie in plain rows here, so each needs space for its guide.
        let min_spacing = if shape.kind.is_hex() {
            GUIDE_SPACING
        } else {
            0.0
        };
        Self {
            shape,
            piece_spacing: piece_spacing.max(min_spacing),
            padding: MIN_PADDING.max(bleed).max(paper.get_mark_clearance()),
        }
    }

    /// Other bleed ends halfway between two pieces. Twice this distance from a slot keeps it off the label.
    pub(crate) fn get_isolation_distance(&self) -> f64 {
        (self.padding + LABEL_HEIGHT) / 2.0
    }

    /// Returns the blocks of the items, with the groups in order of first appearance.
    ///
    /// # Errors
    /// A block does not fit on a sheet.
    pub(crate) fn create_blocks(
        &self,
        item_indices: &[usize],
        items: &[LayoutItem],
        back_layout: Option<Layout>,
        paper: &PaperSettings,
    ) -> Result<Vec<SlotContent>> {
        let mut copies_by_group = IndexMap::<_, Vec<usize>>::new();
        for &index in item_indices {
            let copies = std::iter::repeat_n(index, items[index].copies);
            copies_by_group
                .entry(&items[index].group)
                .or_default()
                .extend(copies);
        }
        let first_item = &items[item_indices[0]];
        let areas = paper.list_print_areas(back_layout);
        let group_sizes = copies_by_group.values().map(Vec::len);
        let block_size = first_item
            .block_size
            .unwrap_or_else(|| self.choose_block_size(group_sizes, &areas, paper));
        let bounds = self.get_slot_bounds(block_size);
        if self.list_capacities(block_size, &areas, paper).is_empty() {
            return Err(create_fit_error(
                first_item,
                block_size,
                bounds.size(),
                paper,
            ));
        }
        let blocks = copies_by_group
            .values()
            .flat_map(|copies| copies.chunks(block_size.count_cells()));
        Ok(blocks
            .map(|copies| self.create_block(copies, &items[copies[0]], block_size))
            .collect())
    }

    /// `copies` holds the item index of each piece, in row-major order.
    fn create_block(
        &self,
        copies: &[usize],
        first_item: &LayoutItem,
        size: GridSize,
    ) -> SlotContent {
        let pitch = self.get_pitch();
        let create_piece = |(index, &item_index): (usize, &usize)| SlotPiece {
            item_index,
            offset: Vec2::new(
                (index % size.column_count) as f64 * pitch.x,
                (index / size.column_count) as f64 * pitch.y,
            ),
        };
        let bounds = self.get_slot_bounds(size);
        let baseline = -self.padding - LABEL_CLEARANCE - LABEL_FONT_SIZE * Label::DESCENT;
        let max_width = bounds.x1 - self.padding;
        let label = Label::new(
            format_label(first_item),
            (0.0, baseline),
            LABEL_FONT_SIZE,
            max_width,
        );
        SlotContent {
            shape: self.shape.clone(),
            bounds,
            pieces: copies.iter().enumerate().map(create_piece).collect(),
            label: Some(Label {
                is_bold: true,
                ..label
            }),
            copies: 1,
        }
    }

    fn get_pitch(&self) -> Vec2 {
        self.shape.bounds.size().to_vec2() + Vec2::splat(self.piece_spacing)
    }

    /// The origin is the top left corner of the first piece.
    fn get_slot_bounds(&self, size: GridSize) -> Rect {
        let pitch = self.get_pitch();
        let width = pitch.x * size.column_count as f64 - self.piece_spacing;
        let height = pitch.y * size.row_count as f64 - self.piece_spacing;
        Rect::new(0.0, -LABEL_HEIGHT, width.max(MIN_LABEL_WIDTH), height)
            .inflate(self.padding, self.padding)
    }

    /// Returns how many blocks of `size` a sheet holds, for each area and orientation in which one fits.
    fn list_capacities(
        &self,
        size: GridSize,
        areas: &[PrintArea],
        paper: &PaperSettings,
    ) -> Vec<SheetCapacity> {
        let footprint = Footprint {
            kind: ShapeKind::Rect,
            size: self.get_slot_bounds(size).size(),
            spacing: get_block_spacing(paper),
        };
        let mut capacities = Vec::new();
        for lattice in footprint.list_lattices(paper) {
            capacities.extend(areas.iter().map(|area| SheetCapacity {
                block_count: lattice.fit_block(area.trim_bounds).slot_count,
                is_rotated: lattice.is_rotated,
            }));
        }
        capacities.retain(|capacity| capacity.block_count > 0);
        capacities
    }

    /// Returns the size that needs the fewest sheets. Ties go to upright blocks, then to fewer blocks and rows.
    fn choose_block_size(
        &self,
        group_sizes: impl Iterator<Item = usize>,
        areas: &[PrintArea],
        paper: &PaperSettings,
    ) -> GridSize {
        let mut group_counts_by_size = BTreeMap::<usize, usize>::new();
        for group_size in group_sizes {
            *group_counts_by_size.entry(group_size).or_default() += 1;
        }
        let max_group_size = group_counts_by_size.keys().copied().max().unwrap_or(1);
        let mut candidates = Vec::new();
        for column_count in 1..=max_group_size.min(MAX_AUTOMATIC_SIDE) {
            for row_count in 1..=max_group_size
                .div_ceil(column_count)
                .min(MAX_AUTOMATIC_SIDE)
            {
                let size = GridSize {
                    column_count,
                    row_count,
                };
                let block_count: usize = group_counts_by_size
                    .iter()
                    .map(|(group_size, group_count)| {
                        group_size.div_ceil(size.count_cells()) * group_count
                    })
                    .sum();
                for capacity in self.list_capacities(size, areas, paper) {
                    let sheet_count = block_count.div_ceil(capacity.block_count);
                    candidates.push((
                        (sheet_count, capacity.is_rotated, block_count, row_count),
                        size,
                    ));
                }
            }
        }
        let single_piece = GridSize {
            column_count: 1,
            row_count: 1,
        };
        let best = candidates.into_iter().min_by_key(|(cost, _)| *cost);
        best.map_or(single_piece, |(_, size)| size)
    }
}

struct SheetCapacity {
    block_count: usize,
    is_rotated: bool,
}

fn format_label(item: &LayoutItem) -> String {
    match item.group.as_deref() {
        None | Some("") => item.set_title.to_string(),
        Some(group) => format!("{}: {group}", item.set_title),
    }
}

fn create_fit_error(
    item: &LayoutItem,
    size: GridSize,
    slot_size: Size,
    paper: &PaperSettings,
) -> Diagnostic {
    let message = format!(
        "a block of {} × {} pieces of `{}` is {} with its bleed and label, which exceeds the printable area of {} paper",
        size.column_count,
        size.row_count,
        item.set_title,
        crate::geometry::Size::from_mm(slot_size.width, slot_size.height),
        format_paper_size(paper.size),
    );
    let hint = if size.count_cells() > 1 {
        "reduce `block_size`, or remove it for a size that fits"
    } else {
        "remove `group_by` and `block_size`, or choose a larger `paper`"
    };
    Diagnostic::new(Code::TooBig, message).add_hint(hint)
}

/// Adds `labels` to `page`, and shortens the crop marks that would cross them.
pub(crate) fn add_block_labels(page: &mut Page, labels: Vec<Label>) {
    let text_areas: Vec<Rect> = labels
        .iter()
        .map(|label| {
            label
                .compute_bounds()
                .inflate(LABEL_CLEARANCE, LABEL_CLEARANCE)
        })
        .collect();
    remove_strokes_inside(&mut page.marks, &text_areas);
    page.marks.extend(labels.into_iter().map(Mark::Text));
}
