//! Converts the items of one set into a batch: copies with one footprint, which are packed as a unit.

use std::sync::Arc;

use super::board_split::{BoardSplit, get_part_spacing};
use super::cut_shape::{CutShape, ShapeKind};
use super::geometry::to_microns;
use super::input::{LayoutItem, PartFilter};
use super::labelled_blocks::{BlockStyle, get_block_spacing};
use super::lattice::{Footprint, GUIDE_SPACING};
use super::mark_style::CASING_WIDTH;
use super::paper::PaperSettings;
use super::slot_content::SlotContent;
use crate::diagnostics::Result;
use crate::limits;
use crate::manifest::print::{Layout, Marks, Pack};

/// The isolation distance of a hidden pile whose art has little or no bleed.
const MIN_ISOLATION_DISTANCE: f64 = 2.0;

#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub footprint: Footprint,
    /// `None` if no piece has a back.
    pub back_layout: Option<Layout>,
    /// For a hidden pile or labelled blocks, the distance around them within which no other art may be printed.
    pub isolation_distance: Option<f64>,
    /// False for one of several hidden piles of a set.
    pub is_whole_set: bool,
    /// Never empty.
    pub entries: Vec<SlotContent>,
}

/// Equal for batches that can share a lattice.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct CompatibilityKey {
    shape_kind: ShapeKind,
    footprint_microns: [i64; 3],
    back_layout: Layout,
    /// Unique to each isolated batch, which therefore shares no lattice.
    isolated_item_index: Option<usize>,
}

impl Batch {
    /// Creates the batch of one set or hidden pile, and splits a board that exceeds the sheet.
    /// Returns `None` if `is_part_selected` rejects every part.
    pub(crate) fn from_set(
        item_indices: &[usize],
        items: &[LayoutItem],
        paper: &PaperSettings,
        is_part_selected: PartFilter,
    ) -> Result<Option<Self>> {
        let set_items = item_indices.iter().map(|index| &items[*index]);
        let first_item = &items[item_indices[0]];
        let size = first_item.outline.size;
        let bleed = set_items
            .clone()
            .map(|item| item.get_effective_bleed().to_mm())
            .fold(0.0, f64::max);
        let shape = Arc::new(CutShape::from_outline(
            &first_item.outline,
            bleed,
            paper.marks == Marks::Outlines,
        ));
        let back_layout = set_items
            .clone()
            .find_map(|item| paper.resolve_back_layout(item));
        let mut isolation_distance = first_item
            .hidden_pile_id
            .map(|_| bleed.max(MIN_ISOLATION_DISTANCE));
        let mut kind = shape.kind;
        let mut spacing = get_piece_spacing(kind, bleed, paper);
        let entries = if first_item.has_labelled_blocks() {
            let style = BlockStyle::new(shape, bleed, spacing, paper);
            isolation_distance = Some(style.get_isolation_distance());
            kind = ShapeKind::Rect;
            spacing = get_block_spacing(paper);
            style.create_blocks(item_indices, items, back_layout, paper)?
        } else if paper.can_fit(size, back_layout) {
            let create_entry = |&item_index: &usize| {
                SlotContent::from_shape(item_index, shape.clone(), items[item_index].copies)
            };
            item_indices.iter().map(create_entry).collect()
        } else {
            kind = ShapeKind::Rect;
            spacing = get_part_spacing(paper);
            split_boards(
                &shape,
                back_layout,
                item_indices,
                items,
                paper,
                is_part_selected,
            )?
        };
        let Some(first_entry) = entries.first() else {
            return Ok(None);
        };
        let footprint = Footprint {
            kind,
            size: first_entry.bounds.size(),
            spacing,
        };
        Ok(Some(Self {
            footprint,
            back_layout,
            isolation_distance,
            is_whole_set: true,
            entries,
        }))
    }

    pub(crate) fn get_first_item_index(&self) -> usize {
        self.entries[0].pieces[0].item_index
    }

    /// Returns the number of slots that it fills.
    pub(crate) fn count_copies(&self) -> usize {
        self.entries.iter().map(|entry| entry.copies).sum()
    }

    pub(crate) fn is_isolated(&self) -> bool {
        self.isolation_distance.is_some()
    }

    pub(crate) fn get_compatibility_key(&self) -> CompatibilityKey {
        let Footprint {
            kind,
            size,
            spacing,
        } = self.footprint;
        CompatibilityKey {
            shape_kind: kind,
            footprint_microns: [size.width, size.height, spacing].map(to_microns),
            // Pieces without backs can share a lattice with duplex ones.
            back_layout: self.back_layout.unwrap_or(Layout::Duplex),
            isolated_item_index: self.is_isolated().then(|| self.get_first_item_index()),
        }
    }
}

/// Returns one entry for each selected part of each copy, with the parts of one copy adjacent.
fn split_boards(
    board: &CutShape,
    back_layout: Option<Layout>,
    item_indices: &[usize],
    items: &[LayoutItem],
    paper: &PaperSettings,
    is_part_selected: PartFilter,
) -> Result<Vec<SlotContent>> {
    let split = BoardSplit::new(board.bounds, back_layout, paper);
    let copy_count = item_indices.iter().map(|index| items[*index].copies).sum();
    let total_part_count = split.count_parts().saturating_mul(copy_count);
    for (part_count, limit) in [
        (split.count_parts(), limits::MAX_BOARD_PARTS),
        (total_part_count, limits::MAX_COPIES),
    ] {
        if part_count > limit {
            let set_title = &items[item_indices[0]].set_title;
            return Err(limits::create_limit_error(
                format!("`{set_title}` would be split into {part_count} parts"),
                limit,
            ));
        }
    }
    let mut entries = Vec::new();
    for &item_index in item_indices {
        let item = &items[item_index];
        let parts = split.create_parts(board, &item.piece_name, paper, |region| {
            is_part_selected(item_index, region)
        });
        let copy_entries: Vec<_> = parts
            .into_iter()
            .map(|part| SlotContent::from_shape(item_index, part.into(), 1))
            .collect();
        entries.extend(std::iter::repeat_n(copy_entries, item.copies).flatten());
    }
    Ok(entries)
}

fn get_piece_spacing(kind: ShapeKind, bleed: f64, paper: &PaperSettings) -> f64 {
    let min_spacing = match (kind, paper.pack) {
        // A guide must not overlap a piece, so it needs its own width.
        (ShapeKind::Rect, _) if paper.marks == Marks::Outlines => CASING_WIDTH.to_mm(),
        (ShapeKind::Rect, _) => 0.0,
        // Any gap would move the edges of the hexagons off their shared straight cuts.
        (ShapeKind::Hex { .. }, Pack::Straight) => return 0.0,
        (ShapeKind::Hex { .. }, Pack::Tight) if !paper.has_cut_marks() => 0.0,
        (ShapeKind::Hex { .. }, Pack::Tight) => GUIDE_SPACING,
        (ShapeKind::Disk | ShapeKind::Custom, Pack::Straight) => 2.0 * bleed.max(GUIDE_SPACING),
        (ShapeKind::Disk | ShapeKind::Custom, Pack::Tight) => bleed.max(GUIDE_SPACING),
    };
    min_spacing.max(paper.gap.to_mm())
}
