//! The result of a layout: a sheet with its pages and its cut geometry.

use std::sync::Arc;

use indexmap::IndexSet;
use kurbo::Line;

use super::cut_shape::Cutout;
use super::page::{Page, Side};
use crate::geometry::Size;
use crate::strings;

/// One physical sheet of paper.
#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub front: Page,
    pub back: Option<Page>,
    /// The line on which the sheet is folded to bring fronts and backs together.
    pub crease: Option<Line>,
    /// One for each placement of `front`, in the same order. A piece of a set of pages has none.
    pub(super) cutouts: Vec<Cutout>,
    /// The stocks of its pieces. There are several only with `mix_stocks`.
    pub(super) stocks: IndexSet<Arc<str>>,
}

impl Sheet {
    pub(super) fn new(size: Size) -> Self {
        Self {
            front: Page::new(size),
            back: None,
            crease: None,
            cutouts: Vec::new(),
            stocks: IndexSet::new(),
        }
    }

    pub(crate) fn has_cutouts(&self) -> bool {
        !self.cutouts.is_empty()
    }

    pub(super) fn format_stocks(&self) -> String {
        strings::format_list(&self.stocks, 3)
    }

    /// Whether the sheet holds the backs of the previous sheet, as in the `single` layout.
    pub(super) fn has_only_backs(&self) -> bool {
        self.front
            .placements
            .first()
            .is_some_and(|placement| placement.side == Side::Back)
    }
}
