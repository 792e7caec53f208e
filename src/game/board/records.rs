//! Converts a board, after layout, to the `spaces`, `links` and `coordinates` lists of expressions.
//!
//! The field names are those of `docs/boards.md`. Lengths are in mm, and are rounded so that a rule can
//! compare them for equality.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use kurbo::{Point, Rect, Vec2};

use super::fields::{RecordSource, build_record_list};
use super::geometry::SpaceGeometry;
use super::lattice::Node;
use super::layout::MARGIN;
use super::links::{self, Link};
use super::spaces::{self, Cell, Placement, Space, Spaces};
use crate::diagnostics::Result;
use crate::expr::{self, Fields, Record, Records, Scope, Value};
use crate::game::geometry_values::{create_bearing_value, create_rounded_value};
use crate::geometry::format_path_data;
use crate::manifest::board::GridShape;

/// The field of a link that spaces would hide if it were drawn under them.
const ON_TOP_FIELD: &str = "on_top";
/// Two spaces touch if the gap between them is at most this many mm.
const TOUCH_TOLERANCE: f64 = 0.01;

pub(crate) struct RecordBuilder<'a> {
    pub spaces: &'a Spaces,
    /// The translation from the lattice to the board.
    pub grid_offset: Vec2,
}

/// A grid cell that a space covers.
struct PositionedCell<'a> {
    cell: &'a Cell,
    center: Point,
    /// The index of that space in the `spaces` list.
    record_index: usize,
}

impl<'a> RecordBuilder<'a> {
    pub(crate) fn build_space_list(&self, set_key: &str, scope: &Scope) -> Result<Records> {
        let columns = [&spaces::RESERVED_FIELDS[..], &spaces::OVERRIDABLE_FIELDS].concat();
        let sources = self
            .spaces
            .iter()
            .map(|(_, space)| self.measure_space(space))
            .collect();
        build_record_list(format!("{set_key}.spaces"), &columns, sources, scope)
    }

    pub(crate) fn build_link_list(
        &self,
        set_key: &str,
        links: &'a [Link],
        scope: &Scope,
    ) -> Result<Records> {
        let sources: Vec<RecordSource> = links
            .iter()
            .filter_map(|link| self.measure_link(link))
            .collect();
        let mut columns = links::RESERVED_FIELDS.to_vec();
        // A board without such a link has no such column, which keeps its input fingerprint stable.
        let is_on_top = |source: &RecordSource| source.computed_fields.contains_key(ON_TOP_FIELD);
        columns.extend(sources.iter().any(is_on_top).then_some(ON_TOP_FIELD));
        build_record_list(format!("{set_key}.links"), &columns, sources, scope)
    }

    /// Computes the fields that apply to `space`. The others stay blank.
    fn measure_space(&self, space: &'a Space) -> RecordSource<'a> {
        let geometry = &space.geometry;
        let bounds = geometry.compute_bounds();
        let mut computed_fields = Fields::from_iter([
            ("id".into(), expr::parse_cell(&space.id)),
            ("x".into(), create_rounded_value(geometry.center.x)),
            ("y".into(), create_rounded_value(geometry.center.y)),
            ("width".into(), create_rounded_value(bounds.width())),
            ("height".into(), create_rounded_value(bounds.height())),
            (
                "size".into(),
                create_rounded_value(geometry.inscribed_diameter),
            ),
            (
                "label_width".into(),
                create_rounded_value(geometry.label_width),
            ),
            ("outline".into(), format_path_data(&geometry.outline).into()),
        ]);
        let integer_fields: &[(&str, i64)] = match &space.placement {
            Placement::Grid(cells) => {
                let [column, row] = self.spaces.cells[&cells[0]].coordinates;
                // Only unmodified cells tile the plane, so only they alternate in shade.
                let is_plain_cell = cells.len() == 1 && space.has_default_outline();
                let shade = if is_plain_cell {
                    self.spaces.lattice.get_shade(cells[0])
                } else {
                    0
                };
                &[
                    ("column", column),
                    ("row", row),
                    ("cells", cells.len() as i64),
                    ("shade", shade),
                ]
            }
            Placement::Free(_) => &[("shade", 0)],
            Placement::Track(number) => {
                // Every fifth space has a shade of its own, which makes the track easier to count along.
                let shade = if number % 5 == 0 { 3 } else { 0 };
                &[("number", *number), ("label", *number), ("shade", shade)]
            }
        };
        computed_fields.extend(
            integer_fields
                .iter()
                .map(|&(name, value)| (name.into(), value.into())),
        );
        RecordSource {
            computed_fields,
            user_fields: &space.fields,
            span: &space.span,
        }
    }

    fn measure_link(&self, link: &'a Link) -> Option<RecordSource<'a>> {
        let [start, end] = link.endpoints;
        let start_space = self.spaces.get_space(start.index)?;
        let end_space = self.spaces.get_space(end.index)?;
        let start_geometry = self.get_endpoint_geometry(start_space, start.cell);
        let end_geometry = self.get_endpoint_geometry(end_space, end.cell);

        // The visible part of a link lies between the two outlines.
        let visible_start = start_geometry.find_exit_point(end_geometry.center);
        let visible_end = end_geometry.find_exit_point(start_geometry.center);
        let midpoint = visible_start.midpoint(visible_end);
        let direction = end_geometry.center - start_geometry.center;
        // If the spaces overlap, the exit points are in reverse order and no part is visible.
        let is_visible = (visible_end - visible_start).dot(direction) > 0.0;
        let length = if is_visible {
            visible_start.distance(visible_end)
        } else {
            0.0
        };

        let mut computed_fields = Fields::from_iter([
            ("from".into(), expr::parse_cell(&start_space.id)),
            ("to".into(), expr::parse_cell(&end_space.id)),
            ("directed".into(), link.is_directed.into()),
            ("opposed".into(), link.is_opposed.into()),
            ("x1".into(), create_rounded_value(start_geometry.center.x)),
            ("y1".into(), create_rounded_value(start_geometry.center.y)),
            ("x2".into(), create_rounded_value(end_geometry.center.x)),
            ("y2".into(), create_rounded_value(end_geometry.center.y)),
            ("x".into(), create_rounded_value(midpoint.x)),
            ("y".into(), create_rounded_value(midpoint.y)),
            ("length".into(), create_rounded_value(length)),
            ("angle".into(), create_bearing_value(direction)),
        ]);
        if link.is_explicit && self.is_link_covered(start_space, end_space, length) {
            computed_fields.insert(ON_TOP_FIELD.into(), true.into());
        }
        Some(RecordSource {
            computed_fields,
            user_fields: &link.fields,
            span: &link.span,
        })
    }

    /// Whether cells of the grid or spaces of the track may cover a link from `start` to `end`, whose outlines
    /// are `gap_length` mm apart.
    fn is_link_covered(&self, start: &Space, end: &Space, gap_length: f64) -> bool {
        match (&start.placement, &end.placement) {
            (Placement::Grid(start_cells), Placement::Grid(end_cells)) => {
                let mut neighbors = self.spaces.lattice.get_neighbors(start_cells[0]);
                gap_length <= TOUCH_TOLERANCE || !neighbors.any(|cell| cell == end_cells[0])
            }
            (Placement::Track(start_number), Placement::Track(end_number)) => {
                start_number.abs_diff(*end_number) > 1
            }
            (Placement::Free(_), Placement::Free(_)) => !self.spaces.cells.is_empty(),
            _ => true,
        }
    }

    /// Returns the geometry at which a link to `space` ends.
    ///
    /// In a merged space that is a single cell: `cell` if given, or else one centred on the label anchor.
    fn get_endpoint_geometry(
        &self,
        space: &'a Space,
        cell: Option<Node>,
    ) -> Cow<'a, SpaceGeometry> {
        match &space.placement {
            Placement::Grid(cells) if cells.len() > 1 && space.has_default_outline() => {
                let mut geometry =
                    SpaceGeometry::from_cells(self.spaces.lattice, &[cell.unwrap_or(cells[0])]);
                let anchor_offset = space.geometry.center - geometry.center;
                geometry.translate_by(if cell.is_some() {
                    self.grid_offset
                } else {
                    anchor_offset
                });
                Cow::Owned(geometry)
            }
            _ => Cow::Borrowed(&space.geometry),
        }
    }

    /// Labels the columns and rows of a square grid if its margin fits in `board_bounds`, or else each cell.
    /// Cells with custom names are always labelled individually.
    pub(crate) fn build_coordinate_labels(&self, board_bounds: Rect) -> Vec<Value> {
        let lattice = self.spaces.lattice;
        let pitch = lattice.pitch.to_mm();
        let cells = self.list_positioned_cells();
        let grid_bounds = cells
            .iter()
            .map(|cell| Rect::from_center_size(cell.center, (pitch, pitch)))
            .reduce(|total, bounds| total.union(bounds))
            .unwrap_or_default();
        // A default-sized board has exactly `MARGIN`, so the comparison needs a tolerance.
        let required_margin = MARGIN - 0.01;
        let has_margin =
            board_bounds.contains_rect(grid_bounds.inflate(required_margin, required_margin));
        if lattice.shape == GridShape::Square && has_margin && !self.spaces.has_custom_cell_names {
            build_axis_labels(&cells, grid_bounds, pitch)
        } else {
            build_cell_labels(&cells, pitch)
        }
    }

    fn list_positioned_cells(&self) -> Vec<PositionedCell<'a>> {
        // Removed spaces have an index but no record, so the two numberings differ.
        let record_indices: HashMap<usize, usize> = self
            .spaces
            .iter()
            .enumerate()
            .map(|(record_index, (space_index, _))| (space_index, record_index))
            .collect();
        let mut cells = Vec::new();
        for (&node, cell) in &self.spaces.cells {
            let Some(space) = self.spaces.resolve_cell(node) else {
                continue;
            };
            let center = self.spaces.lattice.to_point(node) + self.grid_offset;
            cells.push(PositionedCell {
                cell,
                center,
                record_index: record_indices[&space.index],
            });
        }
        cells
    }
}

/// Puts the name of each cell just inside its top edge.
fn build_cell_labels(cells: &[PositionedCell], pitch: f64) -> Vec<Value> {
    let font_size = (pitch * 0.11).clamp(1.8, 3.0).min(pitch * 0.3);
    let offset = Vec2::new(0.0, font_size * 0.9 - pitch * 0.45);
    let create_cell_label = |&PositionedCell {
                                 cell,
                                 center,
                                 record_index,
                             }: &PositionedCell| {
        create_label(&cell.name, center + offset, font_size, Some(record_index))
    };
    cells.iter().map(create_cell_label).collect()
}

/// Puts the column letters above and below the grid, and the row numbers on its left and right.
fn build_axis_labels(cells: &[PositionedCell], grid_bounds: Rect, pitch: f64) -> Vec<Value> {
    let frame = grid_bounds.inflate(MARGIN / 3.0, MARGIN / 3.0);
    let font_size = (pitch * 0.45).min(3.0);
    // The maps keep one entry for each column and each row, in ascending order.
    let mut column_labels = BTreeMap::new();
    let mut row_labels = BTreeMap::new();
    for PositionedCell { cell, center, .. } in cells {
        let [column, row] = cell.coordinates;
        let column_name = cell.name.trim_end_matches(char::is_numeric);
        let row_name = &cell.name[column_name.len()..];
        column_labels.insert(
            column,
            (column_name, [(center.x, frame.y0), (center.x, frame.y1)]),
        );
        row_labels.insert(
            row,
            (row_name, [(frame.x0, center.y), (frame.x1, center.y)]),
        );
    }
    let mut labels = Vec::new();
    for (text, positions) in column_labels.into_values().chain(row_labels.into_values()) {
        labels
            .extend(positions.map(|position| create_label(text, position.into(), font_size, None)));
    }
    labels
}

/// `record_index` identifies the space that contains the label, or is `None` outside the grid.
fn create_label(text: &str, position: Point, font_size: f64, record_index: Option<usize>) -> Value {
    Record::create_value([
        ("text", text.into()),
        ("x", create_rounded_value(position.x)),
        ("y", create_rounded_value(position.y)),
        ("size", create_rounded_value(font_size)),
        ("inside", record_index.is_some().into()),
        (
            "space",
            record_index.map_or_else(expr::create_blank, Value::from),
        ),
    ])
}
