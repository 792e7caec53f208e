//! Validates a board's `track`, and computes the centres of its numbered spaces.
//!
//! A track is either a serpentine, whose rows alternate in direction, or a loop along a rectangle. In both,
//! consecutive centres are at least one pitch apart. Lengths are in mm.

use kurbo::{Point, Rect, Size};

use super::validation::{
    create_board_error, create_count_limit_error, require_minimum, resolve_pitch,
};
use crate::diagnostics::Result;
use crate::geometry::Length;
use crate::limits;
use crate::manifest::SetDefinition;
use crate::manifest::board::TrackTable;
use crate::manifest::values::Spanned;

const DEFAULT_PITCH: Length = Length::from_mm(12.0);
const DEFAULT_SERPENTINE_COLUMN_COUNT: usize = 10;
const MIN_LOOP_COLUMN_COUNT: usize = 2;

pub(crate) struct Track<'a> {
    pub table: &'a Spanned<TrackTable>,
    pub pitch: f64,
    first_number: i64,
    space_count: usize,
    column_count: Option<usize>,
}

/// The number of intervals between spaces along each side of a loop.
struct LoopSteps {
    horizontal: usize,
    vertical: usize,
}

impl<'a> Track<'a> {
    pub(crate) fn new(set: &SetDefinition, table: &'a Spanned<TrackTable>) -> Result<Self> {
        let span = set.get_span(table);
        let first_number = table.from.map_or(0, |from| from.0);
        let space_count = first_number.abs_diff(table.to.0) as usize + 1;
        let min_column_count = if table.is_loop {
            MIN_LOOP_COLUMN_COUNT
        } else {
            1
        };
        let column_count = match &table.columns {
            Some(columns) => {
                Some(require_minimum(set, "columns", columns, min_column_count as i64)? as usize)
            }
            None => None,
        };
        if space_count > limits::MAX_COPIES {
            return Err(create_count_limit_error("spaces", &span));
        }
        if table.is_loop && space_count < 2 * column_count.unwrap_or(MIN_LOOP_COLUMN_COUNT) {
            let message = format!("`track` has too few spaces for a loop: {space_count}");
            return Err(create_board_error(message, &span)
                .add_hint("a loop requires at least 4 spaces, and at least twice its `columns`"));
        }
        if table.is_loop && table.at.is_some() {
            let message = "`at` cannot be combined with `loop`: a loop follows the board's edge";
            return Err(create_board_error(message, &span).add_hint("remove `at` or `loop`"));
        }
        let pitch = resolve_pitch(set, table.pitch.as_ref(), DEFAULT_PITCH)?.to_mm();
        Ok(Self {
            table,
            pitch,
            first_number,
            space_count,
            column_count,
        })
    }

    /// Yields the numbers from `from` to `to`, which may descend.
    pub(crate) fn iterate_numbers(&self) -> impl Iterator<Item = i64> {
        let step = (self.table.to.0 - self.first_number).signum();
        (0..self.space_count as i64).map(move |index| self.first_number + index * step)
    }

    pub(crate) fn get_index(&self, number: i64) -> usize {
        number.abs_diff(self.first_number) as usize
    }

    /// Returns the size of the serpentine's bounding box, with one square of the pitch for each space.
    pub(crate) fn compute_serpentine_size(&self) -> Size {
        let column_count = self
            .column_count
            .unwrap_or(DEFAULT_SERPENTINE_COLUMN_COUNT)
            .min(self.space_count);
        let row_count = self.space_count.div_ceil(column_count);
        Size::new(column_count as f64, row_count as f64) * self.pitch
    }

    /// Returns the centres of a serpentine whose first row runs right from `first_center`.
    pub(crate) fn compute_serpentine_centers(&self, first_center: Point) -> Vec<Point> {
        let column_count = self.column_count.unwrap_or(DEFAULT_SERPENTINE_COLUMN_COUNT);
        let compute_center = |index: usize| {
            let row = index / column_count;
            let index_in_row = index % column_count;
            let column = if row.is_multiple_of(2) {
                index_in_row
            } else {
                column_count - 1 - index_in_row
            };
            first_center + (column as f64 * self.pitch, row as f64 * self.pitch)
        };
        (0..self.space_count).map(compute_center).collect()
    }

    /// Divides half of the track between the top side and the right side of a loop of this `size`.
    fn divide_loop_steps(&self, size: Size) -> LoopSteps {
        let step_count = self.space_count.div_ceil(2);
        // The tolerance keeps an exact multiple of the pitch from being truncated to one step fewer.
        let count_fitting_steps = |length: f64| (length / self.pitch + 1e-9) as usize;
        let max_horizontal = count_fitting_steps(size.width);
        let max_vertical = count_fitting_steps(size.height);
        let proportional =
            (step_count as f64 * size.width / (size.width + size.height)).round() as usize;
        let horizontal = match self.column_count {
            Some(column_count) => column_count - 1,
            // No division fits, so the loop keeps the aspect ratio of `size` when it is enlarged.
            None if max_horizontal + max_vertical < step_count => proportional,
            None => proportional
                .max(step_count.saturating_sub(max_vertical))
                .min(max_horizontal),
        };
        let horizontal = horizontal.clamp(1, step_count - 1);
        LoopSteps {
            horizontal,
            vertical: step_count - horizontal,
        }
    }

    /// Returns the size of the loop between its corner centres, which is at least `min_size`.
    pub(crate) fn compute_loop_size(&self, min_size: Size) -> Size {
        let steps = self.divide_loop_steps(min_size);
        min_size.max(Size::new(steps.horizontal as f64, steps.vertical as f64) * self.pitch)
    }

    /// Returns centres along `centerline`, clockwise from its top left corner, or `None` if they would be
    /// less than one pitch apart.
    pub(crate) fn compute_loop_centers(&self, centerline: Rect) -> Option<Vec<Point>> {
        let excess = centerline.size() - self.compute_loop_size(centerline.size());
        if excess.min_side() < -1e-6 {
            return None;
        }
        let LoopSteps {
            horizontal,
            vertical,
        } = self.divide_loop_steps(centerline.size());
        // The sides are the top, the right, the bottom and the left.
        let mut step_counts = [horizontal, vertical, horizontal, vertical];
        // An odd track omits one space from a long side, where the wider spacing is least visible.
        let long_side = if horizontal > vertical { 2 } else { 3 };
        step_counts[long_side] -= self.space_count % 2;

        let Rect { x0, y0, x1, y1 } = centerline;
        let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(Point::from);
        let mut centers = Vec::new();
        for (side, step_count) in step_counts.into_iter().enumerate() {
            let start = corners[side];
            let end = corners[(side + 1) % 4];
            centers.extend(
                (0..step_count).map(|step| start.lerp(end, step as f64 / step_count as f64)),
            );
        }
        Some(centers)
    }
}
