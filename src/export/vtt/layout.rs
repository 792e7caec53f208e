//! Positions the stacks of a VirtualTabletop.io room, at the largest common scale that fits the table.
//!
//! Lengths are in table pixels, and scales in table pixels per millimetre.

use kurbo::{Rect, Size, Vec2};

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::export::tabletop::{PieceStack, pack_rectangles};
use crate::game::Kind;

const TABLE_BOUNDS: Rect = Rect::new(0.0, 0.0, 1600.0, 1000.0);
pub(crate) const STACK_GAP: f64 = 8.0;
/// The distance from a holder's edge to its pieces.
pub(crate) const HOLDER_PADDING: f64 = 4.0;
pub(crate) const BUTTON_SIZE: Size = Size::new(80.0, 32.0);
const MAX_SCALE: f64 = 3.0;
const MIN_SCALE: f64 = 0.1;
/// The ratio between successive scales that are tried.
const SCALE_STEP: f64 = 0.98;
/// A taller piece would make the hand cover too much of the table.
const MAX_HAND_PIECE_HEIGHT: f64 = 180.0;

pub(crate) struct TableLayout {
    pub scale: f64,
    /// The area of each stack, including its button and gap.
    pub stack_bounds: Vec<Rect>,
    /// `None` if the game has no cards and no hidden pieces.
    pub hand_bounds: Option<Rect>,
}

pub(crate) fn has_shuffle_button(stack: &PieceStack) -> bool {
    stack.copies.len() > 1 && stack.get_set().kind != Kind::Dice && stack.is_held_in_hand()
}

pub(crate) fn lay_out_table(stacks: &[PieceStack]) -> Result<TableLayout> {
    let held_stacks = stacks.iter().filter(|stack| stack.is_held_in_hand());
    let max_held_height = held_stacks
        .map(|stack| stack.get_size().height.to_mm())
        .reduce(f64::max);
    let mut scale = max_held_height.map_or(MAX_SCALE, |height| {
        MAX_SCALE.min(MAX_HAND_PIECE_HEIGHT / height)
    });
    while scale >= MIN_SCALE {
        if let Some(layout) = lay_out_at_scale(stacks, max_held_height, scale) {
            return Ok(layout);
        }
        scale *= SCALE_STEP;
    }
    let message = "the game does not fit the table of VirtualTabletop.io at any useful size";
    Err(Diagnostic::new(Code::TooBig, message).add_hint("export fewer sets with --only"))
}

/// Returns `None` if the stacks do not fit. `max_held_height` is in millimetres.
fn lay_out_at_scale(
    stacks: &[PieceStack],
    max_held_height: Option<f64>,
    scale: f64,
) -> Option<TableLayout> {
    let measure_stack = |stack: &PieceStack| {
        let holder = stack.get_size().to_rect().size() * scale
            + Size::new(HOLDER_PADDING, HOLDER_PADDING) * 2.0;
        let button = if has_shuffle_button(stack) {
            BUTTON_SIZE
        } else {
            Size::ZERO
        };
        Size::new(
            holder.width.max(button.width) + STACK_GAP,
            holder.height + button.height + STACK_GAP,
        )
    };
    let sizes: Vec<_> = stacks.iter().map(measure_stack).collect();
    let hand_top =
        max_held_height.map(|height| TABLE_BOUNDS.y1 - height * scale - 2.0 * HOLDER_PADDING);
    let free_area = Rect {
        y1: hand_top.unwrap_or(TABLE_BOUNDS.y1),
        ..TABLE_BOUNDS
    };
    let centered_bounds = pack_rectangles(&sizes, free_area)?;
    // Aligning the stacks with the top edge leaves the centre free for play.
    let top = centered_bounds
        .iter()
        .map(|bounds| bounds.y0)
        .fold(TABLE_BOUNDS.y1, f64::min);
    Some(TableLayout {
        scale,
        stack_bounds: centered_bounds
            .into_iter()
            .map(|bounds| bounds - Vec2::new(0.0, top))
            .collect(),
        hand_bounds: hand_top.map(|y0| Rect { y0, ..TABLE_BOUNDS }),
    })
}
