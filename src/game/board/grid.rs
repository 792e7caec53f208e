//! Lists the cells of a board's grid, from `radius`, from `columns` and `rows`, or from `map`.
//!
//! The cells are in row-major order. A grid over the limit is rejected before its cells are allocated, and
//! a map as soon as it exceeds the limit.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::lattice::{CellCoordinates, Lattice};
use super::validation::{
    create_board_error, create_count_limit_error, require_minimum, resolve_pitch,
};
use crate::diagnostics::{Result, SourceSpan};
use crate::geometry::Length;
use crate::limits;
use crate::manifest::SetDefinition;
use crate::manifest::board::{GridLinks, GridShape, GridTable, LegendEntry};
use crate::manifest::values::{BoundedInteger, Spanned};

const DEFAULT_PITCH: Length = Length::from_mm(25.0);

type Legend<'a> = HashMap<char, &'a Spanned<LegendEntry>>;

pub(crate) struct Grid<'a> {
    pub lattice: Lattice,
    /// Empty if the board has neither `grid` nor `map`.
    pub cells: Vec<GridCell>,
    pub legend: Legend<'a>,
    /// The span of `grid`, or of the set if that key is absent.
    pub span: SourceSpan,
}

pub(crate) struct GridCell {
    pub coordinates: CellCoordinates,
    /// The cell's character in `map`, if the board has one.
    pub symbol: Option<char>,
}

impl GridCell {
    fn without_symbol(coordinates: CellCoordinates) -> Self {
        Self {
            coordinates,
            symbol: None,
        }
    }
}

pub(crate) fn parse_grid(set: &SetDefinition) -> Result<Grid<'_>> {
    let table = &set.table;
    let default_grid = GridTable::default();
    let grid = table.grid.as_deref().unwrap_or(&default_grid);
    let span = table
        .grid
        .as_ref()
        .map_or_else(|| set.span.clone(), |grid| set.get_span(grid));
    if grid.links == GridLinks::Diagonal && grid.shape != GridShape::Square {
        return Err(
            create_board_error("`links = \"diagonal\"` requires a square grid", &span)
                .add_hint("hexagons have no diagonal neighbours; use links = \"adjacent\""),
        );
    }
    let lattice = Lattice {
        shape: grid.shape,
        pitch: resolve_pitch(set, grid.pitch.as_ref(), DEFAULT_PITCH)?,
        is_centered: grid.radius.is_some(),
    };
    let legend = parse_legend(set)?;
    let cells = match (&table.map, &grid.radius, &grid.columns, &grid.rows) {
        (None, None, None, None) if table.grid.is_none() => Vec::new(),
        (Some(map), None, None, None) => parse_map(set, map, &legend)?,
        (None, Some(radius), None, None) => list_cells_in_radius(set, grid.shape, radius)?,
        (None, None, Some(columns), Some(rows)) => {
            let column_count = require_minimum(set, "columns", columns, 1)?;
            let row_count = require_minimum(set, "rows", rows, 1)?;
            if column_count * row_count > limits::MAX_COPIES as i64 {
                return Err(create_count_limit_error("spaces", &span));
            }
            iterate_block([0, 0], [column_count - 1, row_count - 1])
                .map(GridCell::without_symbol)
                .collect()
        }
        _ => {
            return Err(
                create_board_error("the extent of `grid` is missing or ambiguous", &span).add_hint(
                    "specify exactly one of these: `radius`, both `columns` and `rows`, or `map`",
                ),
            );
        }
    };
    Ok(Grid {
        lattice,
        cells,
        legend,
        span,
    })
}

/// Yields the cells of the block with the opposite corners `start` and `end`, in row-major order.
pub(crate) fn iterate_block(
    start: CellCoordinates,
    end: CellCoordinates,
) -> impl Iterator<Item = CellCoordinates> {
    let columns = start[0].min(end[0])..=start[0].max(end[0]);
    let rows = start[1].min(end[1])..=start[1].max(end[1]);
    rows.flat_map(move |row| columns.clone().map(move |column| [column, row]))
}

fn list_cells_in_radius(
    set: &SetDefinition,
    shape: GridShape,
    radius: &Spanned<BoundedInteger>,
) -> Result<Vec<GridCell>> {
    let ring_count = require_minimum(set, "radius", radius, 0)?;
    let is_square = shape == GridShape::Square;
    // Ring `n` has `8n` squares or `6n` hexagons.
    let first_ring_length = if is_square { 8 } else { 6 };
    let cell_count = 1 + first_ring_length / 2 * ring_count * (ring_count + 1);
    if cell_count > limits::MAX_COPIES as i64 {
        return Err(create_count_limit_error("spaces", &set.get_span(radius)));
    }
    // In axial coordinates the block is a rhombus. Bounding the third axis too makes it a hexagon.
    let is_in_radius =
        |[column, row]: &CellCoordinates| is_square || (column + row).abs() <= ring_count;
    let block = iterate_block([-ring_count; 2], [ring_count; 2]);
    Ok(block
        .filter(is_in_radius)
        .map(GridCell::without_symbol)
        .collect())
}

/// Yields one character for each cell: accents are composed, and emoji variation selectors are dropped.
fn iterate_symbols(text: &str) -> impl Iterator<Item = char> {
    text.nfc()
        .filter(|symbol| !matches!(symbol, '\u{fe0e}' | '\u{fe0f}'))
}

fn parse_legend(set: &SetDefinition) -> Result<Legend<'_>> {
    let mut legend = Legend::new();
    for (key, entry) in set.table.legend.iter().flat_map(|entries| entries.iter()) {
        if set.table.map.is_none() {
            return Err(
                create_board_error("`legend` requires `map`", &set.get_span(key))
                    .add_hint("add `map`, with one line of characters for each row"),
            );
        }
        let symbols: Vec<char> = iterate_symbols(key).collect();
        if symbols.len() != 1 || symbols[0].is_whitespace() {
            return Err(create_board_error(
                format!("invalid `legend` key `{}`", key.value),
                &set.get_span(key),
            )
            .add_hint("each key must be exactly one character, and not whitespace"));
        }
        legend.insert(symbols[0], entry);
    }
    Ok(legend)
}

fn parse_map(set: &SetDefinition, map: &Spanned<String>, legend: &Legend) -> Result<Vec<GridCell>> {
    let span = set.get_span(map);
    let lines: Vec<&str> = map
        .lines()
        .map(str::trim_end)
        .skip_while(|line| line.is_empty())
        .collect();
    let measure_indent = |line: &&str| {
        line.chars()
            .take_while(|symbol| symbol.is_whitespace())
            .count()
    };
    let Some(indent_length) = lines
        .iter()
        .filter(|line| !line.is_empty())
        .map(measure_indent)
        .min()
    else {
        return Err(create_board_error("`map` is empty", &span)
            .add_hint("write one character for each cell"));
    };
    let common_indent: Vec<char> = lines[0].chars().take(indent_length).collect();

    let mut cells = Vec::new();
    for (row, line) in (0..).zip(&lines) {
        for (index, symbol) in iterate_symbols(line).enumerate() {
            // The width of a tab depends on the editor, so tabs are valid only in the common indentation.
            let is_tab_expected = common_indent.get(index) == Some(&'\t');
            if (symbol == '\t') != is_tab_expected {
                let message = "a tab makes the columns of `map` ambiguous";
                return Err(create_board_error(message, &span.narrow_to(line))
                    .add_hint("align the cells with space characters"));
            }
            // An unlisted letter or digit is probably a typo, whereas punctuation draws plain cells.
            if symbol.is_alphanumeric() && !legend.is_empty() && !legend.contains_key(&symbol) {
                let symbol_span = span.narrow_to(line).narrow_to(&symbol.to_string());
                return Err(create_board_error(
                    format!("`legend` has no entry for `{symbol}`"),
                    &symbol_span,
                )
                .add_hint(
                    "add the entry, or write `.` for a plain cell; keys are case-sensitive",
                ));
            }
            if !symbol.is_whitespace() {
                let column = (index - indent_length) as i64;
                cells.push(GridCell {
                    coordinates: [column, row],
                    symbol: Some(symbol),
                });
            }
            if cells.len() > limits::MAX_COPIES || index > limits::MAX_COPIES {
                return Err(create_count_limit_error("spaces", &span));
            }
        }
    }
    Ok(cells)
}
