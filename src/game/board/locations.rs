//! Resolves the cells and names that entries of `spaces`, `links` and `borders` refer to.

use super::lattice::CellCoordinates;
use super::spaces::{SpaceReference, Spaces};
use super::validation::create_board_error;
use crate::diagnostics::{Diagnostic, Result, SourceSpan};
use crate::manifest::board::BoardLocation;
use crate::manifest::values::Spanned;

/// The length up to which a number is padded with zeros to find its space.
const MAX_PADDED_LENGTH: usize = 8;

/// Returns the existing space at `location`, which must be a cell or a name in the entry at `entry_span`.
pub(crate) fn resolve_location(
    spaces: &Spaces,
    location: &Spanned<BoardLocation>,
    entry_span: &SourceSpan,
) -> Result<SpaceReference> {
    let span = entry_span.source.get_span(location.range.clone());
    match &location.value {
        BoardLocation::Cell(coordinates) => spaces
            .resolve_cell(spaces.lattice.to_node(*coordinates))
            .ok_or_else(|| create_missing_cell_error(spaces, *coordinates, &span)),
        BoardLocation::Name(name) => spaces
            .resolve_name(name)
            .or_else(|| resolve_padded_number(spaces, name))
            .ok_or_else(|| {
                let ids = spaces.iter().map(|(_, space)| &space.id);
                create_board_error(format!("no space is called `{name}`"), &span)
                    .suggest_name(name, ids)
            }),
        BoardLocation::Point(_) => Err(create_board_error(
            "a pair of lengths cannot refer to an existing space",
            &span,
        )
        .add_hint("use the space's id, or a cell such as [2, 0]")),
    }
}

/// Resolves `203` to the space `0203`, because spreadsheets drop leading zeros.
fn resolve_padded_number(spaces: &Spaces, name: &str) -> Option<SpaceReference> {
    let number: u32 = name.parse().ok()?;
    (name.len() + 1..=MAX_PADDED_LENGTH)
        .find_map(|length| spaces.resolve_name(&format!("{number:0length$}")))
}

/// Returns the cell at `location`, which is the `at` or the `to` of a block.
pub(crate) fn resolve_block_corner(
    spaces: &Spaces,
    location: &Spanned<BoardLocation>,
    entry_span: &SourceSpan,
) -> Result<CellCoordinates> {
    let cell = match location.value {
        // Coordinates remain a valid corner after an earlier entry has removed the cell's space.
        BoardLocation::Cell(coordinates)
            if spaces
                .cells
                .contains_key(&spaces.lattice.to_node(coordinates)) =>
        {
            return Ok(coordinates);
        }
        BoardLocation::Point(_) => None,
        _ => resolve_location(spaces, location, entry_span)?.cell,
    };
    let Some(cell) = cell else {
        return Err(create_board_error(
            "`at` and `to` of a block must both be cells",
            &entry_span.source.get_span(location.range.clone()),
        )
        .add_hint("use cells such as [2, 0] or \"C1\"; to enlarge a free space, set its `size`"));
    };
    Ok(spaces.cells[&cell].coordinates)
}

fn create_missing_cell_error(
    spaces: &Spaces,
    coordinates: CellCoordinates,
    span: &SourceSpan,
) -> Diagnostic {
    let hint = match spaces.cells.first().zip(spaces.cells.last()) {
            Some(((_, first), (_, last))) => format!(
                "a cell is [column, row]; the first is {:?} and the last is {:?}",
                first.coordinates, last.coordinates
            ),
            None => {
                "this board has no grid; position a free space with lengths, such as [\"40mm\", \"25mm\"]"
                    .into()
            }
        };
    create_board_error(format!("there is no space at {coordinates:?}"), span).add_hint(hint)
}
