//! Creates a board's spaces from its grid and track, then applies `legend` and the entries of `spaces`.
//!
//! An entry may add, modify, merge or remove spaces. The total number of updates is bounded.

use indexmap::IndexMap;
use kurbo::Point;

use super::fields::{UserFields, find_kind};
use super::grid::{self, Grid};
use super::locations::{resolve_block_corner, resolve_location};
use super::spaces::{Placement, RESERVED_FIELDS, Spaces};
use super::track::Track;
use super::validation::{MAX_ERROR_COUNT, UpdateCounter};
use super::{ids, lattice};
use crate::diagnostics::{Report, Result, SourceSpan};
use crate::expr::{Program, Scope};
use crate::manifest::SetDefinition;
use crate::manifest::board::{BoardLocation, SpaceId, SpaceProperties, SpaceTable};

struct SpaceBuilder<'a> {
    set: &'a SetDefinition,
    /// The scope of id templates.
    scope: &'a Scope,
    spaces: Spaces,
    updates: UpdateCounter,
}

/// Errors in the entries of `spaces` go to `report`. Errors in the grid or the track are returned.
pub(crate) fn build_spaces(
    set: &SetDefinition,
    track: Option<&Track>,
    scope: &Scope,
    report: &mut Report,
) -> Result<Spaces> {
    let grid = grid::parse_grid(set)?;
    let mut builder = SpaceBuilder {
        set,
        scope,
        spaces: Spaces::new(grid.lattice),
        updates: UpdateCounter::default(),
    };
    builder.add_grid(&grid)?;
    if let Some(track) = track {
        builder.add_track(track)?;
    }
    let default_ids = ids::generate_default_ids(set.iter_space_entries().map(|(entry, _)| entry));
    // The iterator is lazy, so no entry is applied after the last reported error.
    let errors = set
        .iter_space_entries()
        .zip(default_ids)
        .filter_map(|((entry, span), id)| builder.apply_entry(entry, &span, id).err());
    report.extend(errors.take(MAX_ERROR_COUNT));
    ids::reject_duplicate_ids(&builder.spaces)?;
    Ok(builder.spaces)
}

impl SpaceBuilder<'_> {
    /// Adds one space for each cell, then applies `grid.space` and the legend.
    fn add_grid(&mut self, grid: &Grid) -> Result<()> {
        // `A1` is at the top left, even if `radius` makes the coordinates negative.
        let min_column = grid
            .cells
            .iter()
            .map(|cell| cell.coordinates[0])
            .min()
            .unwrap_or(0);
        let min_row = grid
            .cells
            .iter()
            .map(|cell| cell.coordinates[1])
            .min()
            .unwrap_or(0);
        let mut indices_by_symbol = IndexMap::<char, Vec<usize>>::new();
        for cell in &grid.cells {
            let [column, row] = cell.coordinates;
            let name = format!(
                "{}{}",
                lattice::format_column_name(column - min_column),
                row - min_row + 1
            );
            let space_index = self.spaces.add_cell(cell.coordinates, name, &grid.span)?;
            if let Some(symbol) = cell.symbol {
                indices_by_symbol
                    .entry(symbol)
                    .or_default()
                    .push(space_index);
            }
        }
        if let Some(properties) = self
            .set
            .table
            .grid
            .as_ref()
            .and_then(|table| table.space.as_ref())
        {
            let indices = Vec::from_iter(0..grid.cells.len());
            self.apply_properties(&indices, properties, &self.set.get_span(properties))?;
            if properties.id.as_ref().is_some_and(SpaceId::is_template) {
                // A later merge could hide two cells with one name.
                ids::reject_duplicate_ids(&self.spaces)?;
                self.spaces.rename_cells();
            }
        }
        for (symbol, indices) in indices_by_symbol {
            let Some(entry) = grid.legend.get(&symbol) else {
                continue;
            };
            if entry.merge {
                for &index in &indices {
                    let component = self.spaces.find_connected_component(index, &indices);
                    self.updates
                        .add_count(self.spaces.merge_spaces(&component), &grid.span)?;
                }
            }
            self.apply_properties(&indices, &entry.properties, &self.set.get_span(entry))?;
        }
        Ok(())
    }

    fn add_track(&mut self, track: &Track) -> Result<()> {
        let span = self.set.get_span(track.table);
        let mut indices = Vec::new();
        for number in track.iterate_numbers() {
            indices.push(self.spaces.add_space(
                number.to_string(),
                Placement::Track(number),
                &span,
            )?);
        }
        if let Some(properties) = &track.table.space {
            self.apply_properties(&indices, properties, &self.set.get_span(properties))?;
        }
        Ok(())
    }

    /// Applies `properties` to each remaining space in `indices`.
    fn apply_properties(
        &mut self,
        indices: &[usize],
        properties: &SpaceProperties,
        span: &SourceSpan,
    ) -> Result<()> {
        let fields = UserFields::parse_table(&properties.fields, &RESERVED_FIELDS, span)?;
        self.updates
            .add_count(indices.len() * (1 + fields.len()), span)?;
        for &index in indices {
            if let Some(space) = self.spaces.get_space_mut(index) {
                space.shape = properties.shape.or(space.shape);
                space.size = properties.size.or(space.size);
                space.fields.apply_overrides(&fields);
                space.span = span.clone();
            }
        }
        match &properties.id {
            Some(id) => self.assign_ids(indices, id, span),
            None => Ok(()),
        }
    }

    fn assign_ids(&mut self, indices: &[usize], id: &SpaceId, span: &SourceSpan) -> Result<()> {
        let template = id
            .is_template()
            .then(|| Program::compile_text(&id.0, &span.narrow_to(&id.0)))
            .transpose()?;
        for &index in indices {
            let text = match template.as_ref().zip(self.spaces.get_space(index)) {
                Some((template, space)) => {
                    ids::evaluate_id(template, space, &self.spaces, self.scope)?
                }
                None => id.0.clone(),
            };
            self.spaces.set_id(index, text);
        }
        Ok(())
    }

    /// Applies one entry of `spaces`. If it adds a free space, that is created with `default_id`.
    fn apply_entry(
        &mut self,
        entry: &SpaceTable,
        span: &SourceSpan,
        default_id: String,
    ) -> Result<()> {
        let indices = self.select_spaces(entry, span, default_id)?;
        let has_shared_id = entry
            .properties
            .id
            .as_ref()
            .is_some_and(|id| !id.is_template());
        if entry.remove {
            for &index in &indices {
                self.spaces.remove_space(index);
            }
        } else if entry.merge.unwrap_or(has_shared_id) {
            self.updates
                .add_count(self.spaces.merge_spaces(&indices), span)?;
        }
        // The properties of the kind are applied first, so that those of the entry override them.
        if let Some((_, kind)) = find_kind(self.set, &entry.properties.fields, span)? {
            self.apply_properties(&indices, kind, &self.set.get_span(kind))?;
        }
        self.apply_properties(&indices, &entry.properties, span)
    }

    /// Returns the sorted indices of the spaces that `entry` refers to, after adding any free space.
    fn select_spaces(
        &mut self,
        entry: &SpaceTable,
        span: &SourceSpan,
        default_id: String,
    ) -> Result<Vec<usize>> {
        let spaces = &mut self.spaces;
        let mut indices = match (&entry.at.value, &entry.to) {
            (BoardLocation::Point([x, y]), None) => {
                let center = Point::new(x.to_mm(), y.to_mm());
                vec![spaces.add_space(default_id, Placement::Free(center), span)?]
            }
            (_, None) => vec![resolve_location(spaces, &entry.at, span)?.index],
            (_, Some(to)) => {
                let start = resolve_block_corner(spaces, &entry.at, span)?;
                let end = resolve_block_corner(spaces, to, span)?;
                let column_count = start[0].abs_diff(end[0]) + 1;
                let row_count = start[1].abs_diff(end[1]) + 1;
                self.updates
                    .add_count((column_count * row_count) as usize, span)?;
                grid::iterate_block(start, end)
                    .filter_map(|coordinates| {
                        spaces.resolve_cell(spaces.lattice.to_node(coordinates))
                    })
                    .map(|reference| reference.index)
                    .collect()
            }
        };
        for location in &entry.also {
            indices.push(resolve_location(spaces, location, span)?.index);
        }
        // A block lists a merged space once for each of its cells.
        indices.sort_unstable();
        indices.dedup();
        Ok(indices)
    }
}
