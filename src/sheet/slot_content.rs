//! What fills one slot of a lattice: a piece, a part of a board, or a labelled block of pieces.

use std::sync::Arc;

use kurbo::{Rect, Vec2};

use super::cut_shape::CutShape;
use super::page::Label;

#[derive(Clone, Debug)]
pub(crate) struct SlotContent {
    /// The shape of each of `pieces`.
    pub shape: Arc<CutShape>,
    /// The area that it occupies.
    pub bounds: Rect,
    /// Never empty.
    pub pieces: Vec<SlotPiece>,
    pub label: Option<Label>,
    /// The number of slots with this content.
    pub copies: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotPiece {
    pub item_index: usize,
    /// The translation of its shape within the slot.
    pub offset: Vec2,
}

impl SlotContent {
    pub(crate) fn from_shape(item_index: usize, shape: Arc<CutShape>, copies: usize) -> Self {
        Self {
            bounds: shape.slot_bounds,
            shape,
            pieces: vec![SlotPiece {
                item_index,
                offset: Vec2::ZERO,
            }],
            label: None,
            copies,
        }
    }
}
