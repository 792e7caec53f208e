//! Positions the blocks of a text, one below another, at one scale.
//!
//! [`BlockLayout::position_blocks`] knows no bottom edge, and gives one entry for each block or table row. A
//! caller may break pages between any two. [`fill_frame_with_blocks`] puts them all in one frame.

use std::ops::Range;

use kurbo::Rect;

use super::block::{Block, BlockContent, Table};
use super::column_widths::{ContentWidths, distribute_width};
use super::fill::FrameFiller;
use super::frame::{Frame, Interval, RELATIVE_TOLERANCE};
use super::line_box::LineModel;
use super::line_layout::{LineLayout, Overflow};
use super::measure::ShapedParagraph;

/// These lengths are in ems.
const INDENT_WIDTH: f64 = 1.6;
const MIN_MARKER_GAP: f64 = 0.3;
const CELL_PADDING_X: f64 = 0.45;
const CELL_PADDING_Y: f64 = 0.22;
/// The least space for handwriting in an empty cell.
const EMPTY_CELL_WIDTH: f64 = 2.2;
const EMPTY_CELL_HEIGHT: f64 = 2.2;
const GRID_LINE_WIDTH: f64 = 0.05;
const BORDER_WIDTH: f64 = 0.09;
const UNBOUNDED_WIDTH: f64 = 1e4;

/// A heading, a paragraph, a list item, a rule or one row of a table.
pub(super) struct PositionedBlock {
    pub paragraphs: Range<usize>,
    /// Its lines and fills, and its bottom edge.
    pub layout: LineLayout,
}

pub(super) struct BlockLayout<'l, 'a> {
    pub paragraphs: &'l mut [ShapedParagraph<'a>],
    pub model: &'l LineModel,
    pub scale: f64,
}

/// Lays `blocks` out in the largest rectangle inside `frame`.
pub(super) fn fill_frame_with_blocks(
    mut block_layout: BlockLayout,
    blocks: &[Block],
    frame: &Frame,
    vertical_alignment: f64,
) -> LineLayout {
    let bounds = frame.find_inner_rect();
    let interval = Interval {
        left: bounds.x0,
        right: bounds.x1,
    };
    let max_bottom = bounds.y1 + bounds.width() * RELATIVE_TOLERANCE;
    let mut result = block_layout.create_empty_layout(bounds.y0);
    let mut outside_count = None;
    for block in block_layout.position_blocks(blocks, interval, bounds.y0) {
        if block.layout.bottom > max_bottom {
            let paragraphs = block_layout.paragraphs[block.paragraphs].iter();
            let counts = paragraphs.map(|paragraph| paragraph.content.text.chars().count());
            *outside_count.get_or_insert(0) += counts.sum::<usize>().max(1);
        }
        result.append_layout(block.layout);
    }
    if let Some(character_count) = outside_count {
        result.overflow = Some(Overflow::Height { character_count });
    }
    result.translate_down((bounds.y1 - result.bottom).max(0.0) * vertical_alignment);
    result
}

impl BlockLayout<'_, '_> {
    /// Stacks `blocks` in `interval`, from `top` down. The width of each result is measured from the left edge.
    pub(super) fn position_blocks(
        &mut self,
        blocks: &[Block],
        interval: Interval,
        mut top: f64,
    ) -> Vec<PositionedBlock> {
        let mut positioned = Vec::with_capacity(blocks.len());
        let mut previous_margin = None;
        for block in blocks {
            let em = block.em * self.scale;
            top += previous_margin.map_or(0.0, |margin: f64| margin.max(block.margin_top * em));
            previous_margin = Some(block.margin_bottom * em);
            let indent = block.indent_level as f64 * INDENT_WIDTH * em;
            let own_interval = Interval {
                left: interval.left + indent,
                right: interval.right.max(interval.left + indent),
            };
            let start_index = positioned.len();
            match &block.content {
                BlockContent::Text {
                    marker_index,
                    paragraphs,
                } => {
                    let paragraphs = paragraphs.clone();
                    let layout = match marker_index {
                        Some(index) => {
                            self.lay_out_item(*index, &paragraphs, own_interval, top, em)
                        }
                        None => self.lay_out_paragraphs(&paragraphs, own_interval, top),
                    };
                    positioned.push(PositionedBlock { paragraphs, layout });
                }
                BlockContent::Table(table) => {
                    positioned.extend(self.position_rows(table, own_interval, top, em))
                }
                BlockContent::Rule { style_index } => {
                    let mut layout = self.create_empty_layout(top + BORDER_WIDTH * em);
                    let bounds =
                        Rect::new(own_interval.left, top, own_interval.right, layout.bottom);
                    layout.fills.push((*style_index, bounds));
                    positioned.push(PositionedBlock {
                        paragraphs: 0..0,
                        layout,
                    });
                }
            }
            for block in &mut positioned[start_index..] {
                block.layout.width += indent;
                top = block.layout.bottom;
            }
        }
        positioned
    }

    fn create_empty_layout(&self, bottom: f64) -> LineLayout {
        LineLayout {
            scale: self.scale,
            bottom,
            ..LineLayout::default()
        }
    }

    /// Wraps the paragraphs in `range` in `interval`, from `top` down.
    fn lay_out_paragraphs(
        &mut self,
        range: &Range<usize>,
        interval: Interval,
        top: f64,
    ) -> LineLayout {
        let right = interval.right.max(interval.left);
        let filler = FrameFiller {
            frame: &Frame::from_rect(Rect::new(interval.left, f64::MIN, right, f64::MAX)),
            model: self.model,
            scale: self.scale,
        };
        let mut layout = filler.fill_frame(&mut self.paragraphs[range.clone()], top);
        for line in &mut layout.lines {
            line.paragraph_index += range.start;
        }
        layout
    }

    /// The marker hangs in the indent left of `interval`. One that is wider moves the text.
    fn lay_out_item(
        &mut self,
        marker_index: usize,
        paragraphs: &Range<usize>,
        interval: Interval,
        top: f64,
        em: f64,
    ) -> LineLayout {
        let marker_left = interval.left - INDENT_WIDTH * em;
        let marker_interval = Interval {
            left: marker_left,
            right: marker_left + UNBOUNDED_WIDTH * em,
        };
        let marker_range = marker_index..marker_index + 1;
        let mut layout = self.lay_out_paragraphs(&marker_range, marker_interval, top);
        let excess_width = (layout.width + (MIN_MARKER_GAP - INDENT_WIDTH) * em).max(0.0);
        let text_interval = Interval {
            left: interval.left + excess_width,
            ..interval
        };
        let mut text = self.lay_out_paragraphs(paragraphs, text_interval, top);
        text.width += excess_width;
        if let Some((own, other)) = layout.first_baseline.zip(text.first_baseline) {
            layout.translate_down(other - own);
        }
        layout.width = 0.0;
        layout.first_baseline = None;
        layout.append_layout(text);
        layout
    }

    fn measure_columns(&mut self, table: &Table, em: f64) -> Vec<ContentWidths> {
        let column_count = table.rows.first().map_or(0, Vec::len);
        let mut columns = vec![ContentWidths { min: 0.0, max: 0.0 }; column_count];
        for row in &table.rows {
            for (column, cell) in columns.iter_mut().zip(row) {
                let is_empty = self.is_empty_cell(cell);
                let mut measure_at = |right| {
                    if is_empty {
                        return EMPTY_CELL_WIDTH * em;
                    }
                    let layout = self.lay_out_paragraphs(cell, Interval { left: 0.0, right }, 0.0);
                    layout.width + 2.0 * CELL_PADDING_X * em
                };
                column.min = column.min.max(measure_at(0.0));
                column.max = column.max.max(measure_at(UNBOUNDED_WIDTH * em));
                column.max = column.max.max(column.min);
            }
        }
        columns
    }

    fn is_empty_cell(&self, cell: &Range<usize>) -> bool {
        cell.len() == 1 && self.paragraphs[cell.start].content.text.is_empty()
    }

    /// The table spans `interval`. The width of each row is the least at which no further line would wrap.
    fn position_rows(
        &mut self,
        table: &Table,
        interval: Interval,
        mut top: f64,
        em: f64,
    ) -> Vec<PositionedBlock> {
        let columns = self.measure_columns(table, em);
        let total = ContentWidths::sum_columns(&columns);
        let mut edges = vec![interval.left];
        for width in distribute_width(&columns, interval.get_width()) {
            edges.push(edges[edges.len() - 1] + width);
        }
        let mut rows = Vec::with_capacity(table.rows.len());
        for (row_index, cells) in table.rows.iter().enumerate() {
            let mut layout = self.lay_out_row(cells, &edges, top, em);
            let bounds = Rect::new(interval.left, top, interval.right, layout.bottom);
            layout.fills = create_row_fills(table, row_index, bounds, &edges, em);
            layout.width = interval.get_width().min(total.max).max(total.min);
            top = layout.bottom;
            let start_index = cells.first().map_or(0, |cell| cell.start);
            let end_index = cells.last().map_or(0, |cell| cell.end);
            rows.push(PositionedBlock {
                paragraphs: start_index..end_index,
                layout,
            });
        }
        rows
    }

    /// Centres each of `cells` vertically, between two of `edges`.
    fn lay_out_row(
        &mut self,
        cells: &[Range<usize>],
        edges: &[f64],
        top: f64,
        em: f64,
    ) -> LineLayout {
        let mut height = 0.0_f64;
        let mut cell_layouts = Vec::with_capacity(cells.len());
        for (cell, edges) in cells.iter().zip(edges.windows(2)) {
            let interval = Interval {
                left: edges[0] + CELL_PADDING_X * em,
                right: edges[1] - CELL_PADDING_X * em,
            };
            let layout = self.lay_out_paragraphs(cell, interval, 0.0);
            height = height.max(layout.bottom + 2.0 * CELL_PADDING_Y * em);
            if self.is_empty_cell(cell) {
                height = height.max(EMPTY_CELL_HEIGHT * em);
            }
            cell_layouts.push(layout);
        }
        let mut row = self.create_empty_layout(top + height);
        for mut layout in cell_layouts {
            let offset = top + (height - layout.bottom) / 2.0;
            layout.translate_down(offset);
            layout.first_baseline = layout.first_baseline.map(|baseline| baseline + offset);
            row.append_layout(layout);
        }
        row.bottom = top + height;
        row
    }
}

/// The background and the lines of the row at `row_index`, each with its style index. All lie within `bounds`.
fn create_row_fills(
    table: &Table,
    row_index: usize,
    bounds: Rect,
    edges: &[f64],
    em: f64,
) -> Vec<(usize, Rect)> {
    let Rect { x0, y0, x1, y1 } = bounds;
    let line_width = GRID_LINE_WIDTH * em;
    let border_width = BORDER_WIDTH * em;
    let mut fills = Vec::new();
    match row_index.checked_sub(usize::from(table.has_header)) {
        None => fills.push((table.header_style_index, bounds)),
        // A table without a header is a grid to write in, where stripes would suggest a meaning.
        Some(body_index) if body_index % 2 == 1 && table.has_header => {
            fills.push((table.stripe_style_index, bounds))
        }
        Some(_) => {}
    }
    for x in &edges[1..edges.len() - 1] {
        let line = Rect::new(x - line_width / 2.0, y0, x + line_width / 2.0, y1);
        fills.push((table.grid_style_index, line));
    }
    let mut borders = vec![
        Rect::new(x0, y0, x0 + border_width, y1),
        Rect::new(x1 - border_width, y0, x1, y1),
    ];
    if row_index == 0 {
        borders.push(Rect::new(x0, y0, x1, y0 + border_width));
    }
    if row_index + 1 == table.rows.len() {
        borders.push(Rect::new(x0, y1 - border_width, x1, y1));
    } else {
        fills.push((
            table.grid_style_index,
            Rect::new(x0, y1 - line_width, x1, y1),
        ));
    }
    fills.extend(
        borders
            .into_iter()
            .map(|border| (table.border_style_index, border)),
    );
    fills
}
