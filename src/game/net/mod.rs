//! Builds the nets of pieces that are cut out flat and then folded: standees, dice and tuck boxes.
//!
//! Each kind has a module that arranges its panels and glue tabs, and `unfolded` derives the cut line and
//! the folds from their shared edges. A finished net is connected, does not overlap itself, and has its
//! bounding box at the origin. Coordinates are in mm.

mod die;
mod panel;
mod polygon;
mod standee;
#[cfg(test)]
mod tests;
mod tuck_box;
mod unfolded;
mod validation;

pub(crate) use die::get_template_strings;
pub(crate) use panel::{Panel, PanelRole};
pub(crate) use tuck_box::Stack;
pub(crate) use unfolded::Net;
use unfolded::UnfoldedSet;
use validation::reject_key;

use crate::diagnostics::{Report, Result};
use crate::geometry::Size;
use crate::limits;
use crate::manifest::{Kind, SetDefinition};

/// Builds the net of `set`, or returns `None` if its kind is not folded.
///
/// `stacks` contains the sets that are already resolved, some of which a tuck box holds.
pub(crate) fn build_net(
    set: &SetDefinition,
    stacks: &[Stack],
    report: &mut Report,
) -> Option<Result<UnfoldedSet>> {
    let result = match set.kind {
        Kind::Standees => Ok(standee::unfold_standee(set, report)),
        Kind::Dice => die::unfold_die(set, report),
        Kind::Boxes => tuck_box::unfold_box(set, stacks, report),
        _ => return None,
    };
    Some(result.and_then(|unfolded| validate_net(set, unfolded)))
}

fn validate_net(set: &SetDefinition, unfolded: UnfoldedSet) -> Result<UnfoldedSet> {
    reject_key(
        set,
        "shape",
        set.table.shape.as_ref(),
        "the net determines the shape",
    )?;
    reject_key(
        set,
        "corner",
        set.table.corner.as_ref(),
        "the net determines the corners",
    )?;
    let size = unfolded.outline.size;
    if !size.fits_in(Size::new(limits::MAX_SIDE, limits::MAX_SIDE)) {
        return Err(limits::create_limit_error(
            format!("the net of `{}` is {size}", set.key),
            limits::MAX_SIDE,
        )
        .set_default_span(&set.span));
    }
    Ok(unfolded)
}
