//! The input of a layout: the geometry of each piece, and the print settings.

use std::sync::Arc;

use kurbo::{Rect, Vec2};

use crate::game::Kind;
use crate::geometry::{Length, Outline};
use crate::manifest::GridSize;
use crate::manifest::print::{Layout, PrintSettings};

/// The identical copies of one piece.
#[derive(Clone, Debug)]
pub(crate) struct LayoutItem {
    /// Used in bookmarks and diagnostics. The items of one set are adjacent and have equal outlines.
    pub set_title: Arc<str>,
    /// Used in the captions of a split board.
    pub piece_name: Arc<str>,
    pub outline: Arc<Outline>,
    /// The maximum bleed that the art provides.
    pub bleed: Length,
    pub copies: usize,
    pub has_back: bool,
    /// The set's own layout, if it overrides the game's.
    pub layout: Option<Layout>,
    pub kind: Kind,
    /// Identifies the item's pile within a hidden set. No other back may be visible at a pile's edges.
    pub hidden_pile_id: Option<u64>,
    /// The material that it goes on.
    pub stock: Arc<str>,
    /// The value of its set's `group_by` field. Items of different groups never share a block.
    pub group: Option<Arc<str>>,
    pub block_size: Option<GridSize>,
}

impl LayoutItem {
    /// Only a board may be split across sheets.
    pub(super) fn is_board(&self) -> bool {
        self.kind == Kind::Boards
    }

    pub(super) fn is_page(&self) -> bool {
        self.kind == Kind::Pages
    }

    /// Whether its set is laid out in labelled blocks.
    pub(super) fn has_labelled_blocks(&self) -> bool {
        !self.is_board() && (self.group.is_some() || self.block_size.is_some())
    }

    /// Returns the bleed to print where space allows. More than this improves no cut.
    pub(super) fn get_effective_bleed(&self) -> Length {
        let max_bleed = Length::from_mm(10.0).min(self.outline.size.get_shorter_side());
        self.bleed.min(max_bleed).max(Length::ZERO)
    }
}

/// Everything that determines a layout, apart from the items.
#[derive(Clone, Debug, Default)]
pub(crate) struct LayoutSettings {
    pub print: PrintSettings,
    /// The game's name and version, for the margin text.
    pub title: String,
    pub is_draft: bool,
    /// The translation of duplex backs, as viewed from the back, that corrects a printer's misregistration.
    pub back_offset: Vec2,
}

impl LayoutSettings {
    /// Returns `back_offset` as `X,Y`, or `None` if it is zero.
    pub(super) fn format_back_offset(&self) -> Option<String> {
        let Vec2 { x, y } = self.back_offset;
        // An `f32` has too few digits to show the rounding error of a unit conversion.
        (self.back_offset != Vec2::ZERO).then(|| format!("{},{}", x as f32, y as f32))
    }
}

/// Decides whether a part of a split board is printed, given the index of its item and the region of the
/// front that it shows, including the overlap.
pub(crate) type PartFilter<'a> = &'a (dyn Fn(usize, Rect) -> bool + Sync);

/// Returns the set index of each of `items`.
pub(super) fn list_set_indices(items: &[LayoutItem]) -> Vec<usize> {
    let sets = items.chunk_by(is_same_set).enumerate();
    sets.flat_map(|(set_index, set_items)| std::iter::repeat_n(set_index, set_items.len()))
        .collect()
}

/// Titles need not be unique, so this also compares the properties that a batch shares.
fn is_same_set(left: &LayoutItem, right: &LayoutItem) -> bool {
    left.set_title == right.set_title
        && left.layout == right.layout
        && left.kind == right.kind
        && left.stock == right.stock
        && left.block_size == right.block_size
        && left.has_labelled_blocks() == right.has_labelled_blocks()
        && (Arc::ptr_eq(&left.outline, &right.outline) || left.outline == right.outline)
}
