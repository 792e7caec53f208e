//! The net of a standee: a front and a back that fold at the top edge, above a base.
//!
//! The net is one column. From the top: the back's foot, the back (upside down), the front, the front's
//! foot, and a sole that is as deep as both feet and is glued under them.

use kurbo::Rect;

use super::panel::{Panel, PanelRole};
use super::unfolded::{Net, UnfoldedSet};
use crate::diagnostics::Report;
use crate::game::dimensions;
use crate::manifest::SetDefinition;

pub(crate) fn unfold_standee(set: &SetDefinition, report: &mut Report) -> UnfoldedSet {
    let dimensions = dimensions::resolve_dimensions(set, None, report);
    let front = dimensions.outline.size.to_rect();
    let width = front.width();
    let height = front.height();
    // The lower bound keeps a tall, narrow standee stable.
    let foot_depth = (0.4 * width).min(0.5 * height).max(0.25 * height);
    let create_row = |top: f64, row_height: f64| Rect::new(0.0, top, width, top + row_height);
    let panels = vec![
        Panel::from_rect(
            PanelRole::Flap,
            create_row(-height - foot_depth, foot_depth),
            2,
        ),
        Panel::from_rect(PanelRole::Flap, create_row(height, foot_depth), 0),
        Panel::from_rect(
            PanelRole::Flap,
            create_row(height + foot_depth, 2.0 * foot_depth),
            0,
        ),
        Panel::from_rect(PanelRole::Front, front, 0),
        Panel::from_rect(PanelRole::Back, create_row(-height, height), 2),
    ];
    UnfoldedSet::new(
        Net {
            panels,
            tabs: Vec::new(),
        },
        dimensions,
    )
}
