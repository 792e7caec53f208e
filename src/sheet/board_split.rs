//! Splits a board into equal parts that each fit on a sheet.
//!
//! Every part but the last of its row or column ends in an overlap strip, over which the next part is
//! glued. Marks are drawn only on that strip and outside the part, so none is visible on the finished board.

use kurbo::{Affine, BezPath, Line, Point, Rect, Shape as _, Size, Vec2};

use super::cut_shape::{BoardPart, CutShape, ShapeKind, create_rect_guide};
use super::geometry::{
    TOLERANCE, X_AXIS, Y_AXIS, clip_lines, create_line_path, create_rotation, iterate_edges,
    to_polygon,
};
use super::mark_style::{BLACK, CASING_WIDTH, HAIRLINE_WIDTH, WHITE, create_stroke};
use super::page::{Label, Mark};
use super::paper::PaperSettings;
use crate::geometry::Outline;
use crate::manifest::print::{Layout, Marks};

const MAX_OVERLAP: f64 = 10.0;
/// Leaves space for the alignment arrows of two adjacent parts.
const MIN_PART_SPACING: f64 = 6.0;
const CAPTION_HEIGHT: f64 = 10.0;
const ARROW_LENGTH: f64 = 1.8;
/// The distance from a part to the far end of an arrow, including its casing.
pub(crate) const ARROW_EXTENT: f64 = ARROW_LENGTH + 1.5 * CASING_WIDTH.to_mm();

pub(crate) fn get_part_spacing(paper: &PaperSettings) -> f64 {
    MIN_PART_SPACING
        .max(paper.gap.to_mm())
        .max(2.0 * paper.get_mark_clearance())
}

/// A grid of equal parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoardSplit {
    board_bounds: Rect,
    column_count: usize,
    row_count: usize,
    overlap: f64,
    /// The direction from each part to its caption, if there is space for one outside the part.
    caption_direction: Option<Vec2>,
}

impl BoardSplit {
    /// Returns the split with the fewest sheets, and then the fewest parts.
    pub(crate) fn new(
        board_bounds: Rect,
        back_layout: Option<Layout>,
        paper: &PaperSettings,
    ) -> Self {
        let spacing = get_part_spacing(paper);
        let (split, _) = paper
            .list_print_areas(back_layout)
            .into_iter()
            .map(|area| area.trim_bounds.size())
            .flat_map(|size| [size, Size::new(size.height, size.width)])
            .filter(|size| size.min_side() > 1.0)
            .map(|size| {
                let split = Self::from_area_size(board_bounds, size, spacing);
                (
                    split,
                    split
                        .count_parts()
                        .div_ceil(split.count_parts_per_sheet(size, spacing).max(1)),
                )
            })
            .min_by_key(|(split, sheet_count)| (*sheet_count, split.count_parts()))
            .expect("validated paper has a print area");
        split
    }

    fn from_area_size(board_bounds: Rect, area_size: Size, spacing: f64) -> Self {
        let overlap = MAX_OVERLAP.min(area_size.min_side() / 4.0);
        let count_divisions = |board_length: f64, area_length: f64| {
            ((board_length - overlap) / (area_length - overlap) - TOLERANCE / area_length)
                .ceil()
                .max(1.0) as usize
        };
        let uncaptioned = Self {
            board_bounds,
            column_count: count_divisions(board_bounds.width(), area_size.width),
            row_count: count_divisions(board_bounds.height(), area_size.height),
            overlap,
            caption_direction: None,
        };
        // A caption goes outside its part only if that costs no paper.
        let parts_per_sheet = uncaptioned.count_parts_per_sheet(area_size, spacing);
        [Y_AXIS, X_AXIS]
            .into_iter()
            .map(|direction| Self {
                caption_direction: Some(direction),
                ..uncaptioned
            })
            .find(|split| split.count_parts_per_sheet(area_size, spacing) == parts_per_sheet)
            .unwrap_or(uncaptioned)
    }

    pub(crate) fn count_parts(&self) -> usize {
        self.column_count * self.row_count
    }

    fn count_parts_per_sheet(&self, area_size: Size, spacing: f64) -> usize {
        let slot = self.get_slot_bounds(self.get_region(0, 0));
        let count_slots = |slot_length: f64, area_length: f64| {
            ((area_length + spacing + TOLERANCE) / (slot_length + spacing)) as usize
        };
        count_slots(slot.width(), area_size.width) * count_slots(slot.height(), area_size.height)
    }

    /// Returns the region of the board that a part shows, including its overlap strips.
    fn get_region(&self, column: usize, row: usize) -> Rect {
        let pitch = Vec2::new(
            (self.board_bounds.width() - self.overlap) / self.column_count as f64,
            (self.board_bounds.height() - self.overlap) / self.row_count as f64,
        );
        let origin = Point::new(pitch.x * column as f64, pitch.y * row as f64);
        Rect::from_points(origin, origin + pitch + Vec2::splat(self.overlap))
    }

    /// Returns the region of a part that no other part covers.
    fn get_visible_region(&self, column: usize, row: usize) -> Rect {
        let mut region = self.get_region(column, row);
        if column + 1 < self.column_count {
            region.x1 -= self.overlap;
        }
        if row + 1 < self.row_count {
            region.y1 -= self.overlap;
        }
        region
    }

    fn get_slot_bounds(&self, region: Rect) -> Rect {
        region.union(
            region
                + self.caption_direction.unwrap_or_default() * (MIN_PART_SPACING + CAPTION_HEIGHT),
        )
    }

    /// Returns, in row-major order, the parts that show some of `board` and whose region `is_selected`.
    pub(crate) fn create_parts(
        &self,
        board: &CutShape,
        board_name: &str,
        paper: &PaperSettings,
        is_selected: impl Fn(Rect) -> bool,
    ) -> Vec<CutShape> {
        let cut_edges = Outline::flatten_path(&board.cuts);
        let guide_edges = Outline::flatten_path(&board.guide);
        let intersects_board = |region: Rect| {
            clip_lines(region, cut_edges.iter().copied())
                .next()
                .is_some()
                || Outline::encloses_point(&cut_edges, region.center())
        };
        let board_interior = self.board_bounds.inflate(-0.001, -0.001);
        let create_part = |(column, row)| {
            let bounds = self.get_region(column, row);
            let hull = to_polygon(bounds);
            let seams =
                iterate_edges(&hull).filter(|edge| board_interior.contains(edge.midpoint()));
            let guide = if board.kind == ShapeKind::Rect && paper.marks == Marks::Outlines {
                create_rect_guide(bounds, 0.0)
            } else {
                let guide_bounds = bounds.inflate(CASING_WIDTH.to_mm(), CASING_WIDTH.to_mm());
                create_line_path(clip_lines(guide_bounds, guide_edges.iter().copied()))
            };
            let name = format!("{board_name}: row {}, column {}", row + 1, column + 1);
            let mut marks = self.create_arrows(column, row);
            marks.extend(self.create_caption(column, row, &name));
            CutShape {
                kind: ShapeKind::Rect,
                bounds,
                slot_bounds: self.get_slot_bounds(bounds),
                cuts: create_line_path(clip_lines(bounds, cut_edges.iter().copied()).chain(seams)),
                hull,
                folds: clip_lines(bounds, board.folds.iter().copied()).collect(),
                slits: clip_lines(bounds, board.slits.iter().copied()).collect(),
                guide,
                bleed_contours: None,
                board_part: Some(BoardPart { name, marks }),
            }
        };
        (0..self.row_count)
            .flat_map(|row| (0..self.column_count).map(move |column| (column, row)))
            .filter(|&(column, row)| intersects_board(self.get_visible_region(column, row)))
            .filter(|&(column, row)| is_selected(self.get_region(column, row)))
            .map(create_part)
            .collect()
    }

    /// Returns two arrows for each seam. They point at it from the trimmed waste or from the overlap strip.
    fn create_arrows(&self, column: usize, row: usize) -> Vec<Mark> {
        if self.count_parts() == 1 {
            return Vec::new();
        }
        let Rect { x0, y0, x1, y1 } = self.get_visible_region(column, row);
        let edges = [
            (column > 0, Line::new((x0, y0), (x0, y1)), -X_AXIS),
            (row > 0, Line::new((x0, y0), (x1, y0)), -Y_AXIS),
            (
                column + 1 < self.column_count,
                Line::new((x1, y0), (x1, y1)),
                X_AXIS,
            ),
            (
                row + 1 < self.row_count,
                Line::new((x0, y1), (x1, y1)),
                Y_AXIS,
            ),
        ];
        let mut path = BezPath::new();
        for (_, seam, normal) in edges.into_iter().filter(|(is_seam, ..)| *is_seam) {
            for fraction in [0.1, 0.9] {
                let tip = seam.p0.lerp(seam.p1, fraction) + normal * CASING_WIDTH.to_mm();
                let base_center = tip + normal * ARROW_LENGTH;
                let half_base = normal.turn_90() * ARROW_LENGTH * 0.6;
                path.extend(Outline::create_polygon([
                    tip,
                    base_center + half_base,
                    base_center - half_base,
                ]));
            }
        }
        let casing = Mark::Stroke {
            path: path.clone(),
            width: CASING_WIDTH,
            grey: WHITE,
            dash: None,
        };
        vec![casing, Mark::Fill { path, grey: BLACK }]
    }

    /// Returns the part's name and locator map, outside the part or else on an overlap strip. If it has
    /// neither space, only the margin text names it.
    fn create_caption(&self, column: usize, row: usize, name: &str) -> Vec<Mark> {
        let region = self.get_region(column, row);
        let visible = self.get_visible_region(column, row);
        let is_outside = self.caption_direction.is_some();
        if !is_outside && visible == region {
            return Vec::new();
        }
        let direction = self.caption_direction.unwrap_or(if visible.y1 < region.y1 {
            Y_AXIS
        } else {
            X_AXIS
        });
        // The caption starts at the bottom or right edge of this rectangle.
        let padded = if is_outside {
            region + direction * MIN_PART_SPACING
        } else {
            visible + direction * self.overlap * 0.25
        };
        let height = if is_outside {
            CAPTION_HEIGHT
        } else {
            self.overlap * 0.7
        };
        let transform = if direction == Y_AXIS {
            Affine::translate((visible.center().x, padded.y1))
        } else {
            Affine::translate((padded.x1, visible.center().y)) * create_rotation(-90.0)
        };
        let edge_length = if direction == Y_AXIS {
            visible.width()
        } else {
            visible.height()
        };
        let half_width = (edge_length * 0.35).min(45.0);
        let background = Rect::new(-half_width, 0.0, half_width, height);
        let map_bounds = Rect {
            x1: -half_width + height.min(half_width),
            ..background
        };
        let text_position = (map_bounds.width() / 2.0, height * 0.62);
        let label = Label::new(
            name,
            text_position,
            height * 0.36,
            half_width * 1.9 - map_bounds.width(),
        );
        let mut marks = vec![
            Mark::Fill {
                path: background.to_path(0.1),
                grey: WHITE,
            }
            .apply_transform(transform),
            Mark::Text(Label {
                anchor: 0.5,
                ..label
            })
            .apply_transform(transform),
        ];
        // The map is not rotated with the caption, so that it has the board's orientation.
        marks.extend(self.create_locator_map(
            column,
            row,
            transform.transform_rect_bbox(map_bounds),
        ));
        marks
    }

    /// Returns a miniature of the grid inside `bounds`, with one part shaded.
    fn create_locator_map(&self, column: usize, row: usize, bounds: Rect) -> [Mark; 2] {
        let scale = 0.85 * bounds.size().min_side() / self.board_bounds.size().max_side();
        let map = Rect::from_center_size(bounds.center(), self.board_bounds.size() * scale);
        let get_x = |column: usize| map.x0 + map.width() * column as f64 / self.column_count as f64;
        let get_y = |row: usize| map.y0 + map.height() * row as f64 / self.row_count as f64;
        let vertical_lines = (0..=self.column_count)
            .map(get_x)
            .map(|x| Line::new((x, map.y0), (x, map.y1)));
        let horizontal_lines = (0..=self.row_count)
            .map(get_y)
            .map(|y| Line::new((map.x0, y), (map.x1, y)));
        let shaded_cell = Rect::new(get_x(column), get_y(row), get_x(column + 1), get_y(row + 1));
        [
            Mark::Fill {
                path: shaded_cell.to_path(0.1),
                grey: 110,
            },
            create_stroke(
                create_line_path(vertical_lines.chain(horizontal_lines)),
                HAIRLINE_WIDTH,
            ),
        ]
    }
}
