//! The block structure of a text that holds Markdown. A block refers to the text's paragraphs by index.

use std::ops::Range;

pub(crate) struct Block {
    /// The font size of its body text, of which its spacing is a multiple.
    pub(super) em: f64,
    /// The lists and quotes around it.
    pub(super) indent_level: usize,
    /// In ems. Two adjacent margins collapse to the larger.
    pub(super) margin_top: f64,
    pub(super) margin_bottom: f64,
    pub(super) content: BlockContent,
}

pub(super) enum BlockContent {
    /// A heading, a paragraph or the start of a list item.
    Text {
        /// The paragraph that holds a list item's bullet, number or check box.
        marker_index: Option<usize>,
        paragraphs: Range<usize>,
    },
    Table(Table),
    Rule {
        style_index: usize,
    },
}

pub(super) struct Table {
    /// The paragraphs of each cell. All rows have the same number of cells, which is at least 1.
    pub rows: Vec<Vec<Range<usize>>>,
    pub has_header: bool,
    /// The styles whose paint fills the header row, every second body row, the grid and the outer border.
    pub header_style_index: usize,
    pub stripe_style_index: usize,
    pub grid_style_index: usize,
    pub border_style_index: usize,
}
