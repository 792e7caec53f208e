//! Resolves the entries of `borders` to the edges between spaces, and joins those edges into lines.
//!
//! Borders whose fields are equal form one line, whatever the order of their entries.

use std::sync::Arc;

use indexmap::IndexMap;
use kurbo::{BezPath, Vec2};

use super::fields::{RecordSource, UserFields, build_record_list, find_kind};
use super::lattice::{Lattice, Node};
use super::locations::resolve_location;
use super::polylines::{Edge, join_edges};
use super::spaces::{Placement, SpaceReference, Spaces};
use super::validation::{
    MAX_ERROR_COUNT, UpdateCounter, create_board_error, create_count_limit_error,
};
use crate::diagnostics::{Report, Result, SourceSpan};
use crate::expr::{self, Fields, Record, Scope, Value};
use crate::game::geometry_values::create_rounded_value;
use crate::geometry::{Length, Outline, format_path_data};
use crate::limits;
use crate::manifest::SetDefinition;
use crate::manifest::board::BorderTable;

/// The computed fields of a border, which the manifest may not define.
const RESERVED_FIELDS: [&str; 3] = ["from", "to", "path"];
/// The default width of a line, as a fraction of the grid's pitch.
const DEFAULT_WIDTH_FRACTION: f64 = 0.09;

pub(crate) struct Border {
    space_ids: [String; 2],
    /// There are several if a merged space is referenced by its id.
    edges: Vec<Edge>,
    fields: UserFields,
    span: SourceSpan,
}

/// What expressions see of the borders.
pub(crate) struct BorderValues {
    /// A record for each entry.
    pub list: Value,
    /// A record for each group of entries with equal fields.
    pub lines: Value,
}

/// Returns the borders of a board. Errors in the entries of `borders` go to `report`.
pub(crate) fn build_borders(
    set: &SetDefinition,
    spaces: &Spaces,
    report: &mut Report,
) -> Result<Vec<Border>> {
    if let Some((_, span)) = set.iter_border_entries().nth(limits::MAX_COPIES) {
        return Err(create_count_limit_error("borders", &span));
    }
    let mut updates = UpdateCounter::default();
    let mut borders = Vec::new();
    let errors = set.iter_border_entries().filter_map(|(entry, span)| {
        let result = resolve_border(set, spaces, entry, span, &mut updates);
        result.map(|border| borders.push(border)).err()
    });
    report.extend(errors.take(MAX_ERROR_COUNT));
    Ok(borders)
}

fn resolve_border(
    set: &SetDefinition,
    spaces: &Spaces,
    entry: &BorderTable,
    span: SourceSpan,
    updates: &mut UpdateCounter,
) -> Result<Border> {
    let [first, second] = &entry.between[..] else {
        let message = format!(
            "`between` must list 2 spaces, but lists {}",
            entry.between.len()
        );
        return Err(create_board_error(message, &span).add_hint("write one entry for each edge"));
    };
    let first = resolve_location(spaces, first, &span)?;
    let second = resolve_location(spaces, second, &span)?;
    let first_cells = get_cells(spaces, &first);
    updates.add_count(first_cells.len(), &span)?;
    let edges = find_shared_edges(spaces, first_cells, second);
    let space_ids = [first, second].map(|reference| {
        let space = spaces.get_space(reference.index);
        space.map(|space| space.id.clone()).unwrap_or_default()
    });
    let is_within_one_space = first.index == second.index && first.cell.zip(second.cell).is_none();
    if edges.is_empty() || is_within_one_space {
        let [first_id, second_id] = space_ids;
        let message = format!("the spaces `{first_id}` and `{second_id}` share no edge");
        return Err(create_board_error(message, &span)
            .add_hint("a border lies between two adjacent cells of the grid"));
    }

    let kind = find_kind(set, &entry.fields, &span)?;
    let mut fields = match kind {
        Some((_, kind)) => {
            UserFields::parse_table(&kind.fields, &RESERVED_FIELDS, &set.get_span(kind))?
        }
        None => UserFields::default(),
    };
    fields.apply_overrides(&UserFields::parse_table(
        &entry.fields,
        &RESERVED_FIELDS,
        &span,
    )?);
    // Borders join only if their fields are equal, so `River` must become `river`.
    if let Some((name, _)) = kind {
        fields.set_constant("kind", name.as_str().into());
    }
    updates.add_count(fields.len(), &span)?;
    Ok(Border {
        space_ids,
        edges,
        fields,
        span,
    })
}

/// Returns the cell through which a space was referenced, or else all its cells.
fn get_cells<'a>(spaces: &'a Spaces, reference: &'a SpaceReference) -> &'a [Node] {
    let placement = spaces
        .get_space(reference.index)
        .map(|space| &space.placement);
    match (&reference.cell, placement) {
        (None, Some(Placement::Grid(cells))) => cells,
        (cell, _) => cell.as_slice(),
    }
}

/// Returns the sides of `cells` that have `other` behind them.
fn find_shared_edges(spaces: &Spaces, cells: &[Node], other: SpaceReference) -> Vec<Edge> {
    let lattice = spaces.lattice;
    let is_other = |neighbor: Node| match other.cell {
        Some(cell) => cell == neighbor,
        None => spaces
            .resolve_cell(neighbor)
            .is_some_and(|reference| reference.index == other.index),
    };
    let mut edges = Vec::new();
    for &cell in cells {
        let sides =
            (0..lattice.count_sides()).filter(|&side| is_other(lattice.get_neighbor(cell, side)));
        edges.extend(sides.map(|side| lattice.get_side_corners(cell, side)));
    }
    edges
}

/// Evaluates the fields of `borders` in `scope`. `grid_offset` translates the lattice to the board.
pub(crate) fn build_values(
    set_key: &str,
    borders: &[Border],
    spaces: &Spaces,
    grid_offset: Vec2,
    scope: &Scope,
) -> Result<BorderValues> {
    let format_edges = |edges: Vec<Edge>| format_joined_path(edges, spaces.lattice, grid_offset);
    let sources = borders.iter().map(|border| RecordSource {
        computed_fields: Fields::from_iter([
            ("from".into(), expr::parse_cell(&border.space_ids[0])),
            ("to".into(), expr::parse_cell(&border.space_ids[1])),
            ("path".into(), format_edges(border.edges.clone())),
        ]),
        user_fields: &border.fields,
        span: &border.span,
    });
    let name = format!("{set_key}.borders");
    let list = build_record_list(name, &RESERVED_FIELDS, sources.collect(), scope)?;

    let mut groups = IndexMap::<Vec<String>, (Fields, Vec<Edge>)>::new();
    for (border, record) in borders.iter().zip(&list.rows) {
        let mut fields = Fields::clone(&record.fields);
        fields.retain(|name, _| !RESERVED_FIELDS.contains(&&**name));
        let width = resolve_width(&fields, spaces.lattice, &border.span)?;
        fields.insert(Arc::from("width"), create_rounded_value(width.to_mm()));
        let key = fields
            .values()
            .map(|value| expr::format_value(value).into_owned());
        let (_, edges) = groups.entry(key.collect()).or_insert((fields, Vec::new()));
        edges.extend(&border.edges);
    }
    let lines = groups.into_values().map(|(mut fields, edges)| {
        fields.insert("path".into(), format_edges(edges));
        Value::from_object(Record::new(fields))
    });
    Ok(BorderValues {
        lines: lines.collect(),
        list: Value::from_object(list),
    })
}

/// Parses the field `width` of the border at `span`, or returns the default.
fn resolve_width(fields: &Fields, lattice: Lattice, span: &SourceSpan) -> Result<Length> {
    let Some(value) = fields.get("width").filter(|value| !expr::is_blank(value)) else {
        return Ok(lattice.pitch * DEFAULT_WIDTH_FRACTION);
    };
    let text = expr::format_value(value);
    let width = text
        .parse::<Length>()
        .ok()
        .filter(|width| *width > Length::ZERO);
    width.ok_or_else(|| {
        let message = format!("the `width` of a border must be a positive length, but is `{text}`");
        create_board_error(message, span).add_hint("write one such as \"1.5mm\"")
    })
}

/// Returns SVG path data with one subpath for each continuous run of `edges`.
fn format_joined_path(edges: Vec<Edge>, lattice: Lattice, grid_offset: Vec2) -> Value {
    let to_point = |&node: &Node| lattice.to_point(node) + grid_offset;
    let mut path = BezPath::new();
    for polyline in join_edges(edges) {
        if polyline.first() == polyline.last() {
            path.extend(Outline::create_polygon(polyline[1..].iter().map(to_point)));
        } else {
            path.move_to(to_point(&polyline[0]));
            for node in &polyline[1..] {
                path.line_to(to_point(node));
            }
        }
    }
    format_path_data(&path).into()
}
