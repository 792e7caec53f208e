//! Builds a board from the `grid`, `map`, `track`, `spaces`, `links` and `borders` keys of its set.
//!
//! The steps run in one direction: `builder` creates the spaces, `links` and `borders` refer to them, `layout`
//! positions them, and `records` and `roads` convert the result to expression values. In a finished [`Board`],
//! every space has a unique id and lies inside the cut line. Coordinates are in mm from the board's top left
//! corner.

mod borders;
mod builder;
mod fields;
mod geometry;
mod grid;
#[cfg(test)]
mod hex_map_tests;
mod ids;
mod lattice;
mod layout;
mod links;
mod locations;
mod polylines;
mod records;
mod roads;
mod spaces;
#[cfg(test)]
mod tests;
mod track;
mod validation;

use layout::BoardLayout;
use records::RecordBuilder;
use track::Track;

use super::dimensions::{self, Dimensions};
use super::template_context;
use crate::diagnostics::{Report, Result};
use crate::expr::{self, Fields, Program, Scope, Value};
use crate::manifest::SetDefinition;

pub(crate) struct Board {
    pub dimensions: Dimensions,
    pub space_count: usize,
    /// The variables of the board's template, such as `spaces` and `links`.
    pub template_context: Fields,
    /// The attributes of the set in expressions, such as `farm.spaces`.
    pub attributes: Fields,
}

/// Builds the board that `set` defines, and evaluates its placeholders in `scope`.
///
/// An error in one entry of `spaces`, `links` or `borders` goes to `report`, so that the other entries are still
/// validated. Any other error is returned.
pub(crate) fn build_board(
    set: &SetDefinition,
    scope: &Scope,
    report: &mut Report,
) -> Result<Board> {
    let table = &set.table;
    let track = table
        .track
        .as_ref()
        .map(|track| Track::new(set, track))
        .transpose()?;
    let mut spaces = builder::build_spaces(set, track.as_ref(), scope, report)?;
    let mut links = Vec::new();
    let mut borders = Vec::new();
    // A reference to an invalid space would report the same error a second time.
    if !set.has_errors && !report.has_errors() {
        links = links::build_links(set, &spaces, report)?;
        borders = borders::build_borders(set, &spaces, report)?;
    }

    let layout = BoardLayout::new(set, &mut spaces, track.as_ref());
    let dimensions = dimensions::resolve_dimensions(set, layout.compute_default_size()?, report);
    let grid_offset = layout.position_spaces(&mut spaces, &dimensions.outline)?;

    let scope = scope.with_last(template_context::build_template_context(
        &dimensions.outline,
        dimensions.bleed,
        dimensions.safe,
    ));
    let builder = RecordBuilder {
        spaces: &spaces,
        grid_offset,
    };
    let space_list = builder.build_space_list(&set.key, &scope)?;
    let link_list = builder.build_link_list(&set.key, &links, &scope)?;
    let background = match &table.background {
        Some(text) => Program::compile_text(text, &set.get_span(text))?.evaluate(&scope)?,
        None => expr::create_blank(),
    };
    let space_count = space_list.rows.len();
    let road_path = roads::build_road_path(&spaces, &space_list, grid_offset);
    let mut attributes = Fields::from_iter([
        ("spaces".into(), Value::from_object(space_list)),
        ("links".into(), Value::from_object(link_list)),
        ("background".into(), background),
    ]);
    // These are blank on a board without roads or borders, so that its input fingerprint omits them.
    let mut template_context = Fields::from_iter([
        ("road_path".into(), road_path),
        ("border_lines".into(), expr::create_blank()),
    ]);
    if table.borders.is_some() {
        let values = borders::build_values(&set.key, &borders, &spaces, grid_offset, &scope)?;
        attributes.insert("borders".into(), values.list);
        template_context.insert("border_lines".into(), values.lines);
    }
    template_context.extend(attributes.clone());
    let item_count = space_count + links.len() + borders.len();
    template_context.insert(expr::BOARD_ITEM_COUNT_VARIABLE.into(), item_count.into());

    if space_count > 0 {
        attributes.insert(
            "connected".into(),
            links::is_connected(&spaces, &links).into(),
        );
    }
    let coordinate_labels = match table.coordinates.as_deref() {
        Some(true) => builder.build_coordinate_labels(dimensions.outline.size.to_rect()),
        _ => Vec::new(),
    };
    template_context.insert("coordinates".into(), Value::from(coordinate_labels));
    Ok(Board {
        dimensions,
        space_count,
        template_context,
        attributes,
    })
}

/// Returns the strings in a board's definition that may contain placeholders.
pub(crate) fn get_template_strings(set: &SetDefinition) -> impl Iterator<Item = &str> {
    let table = &set.table;
    let grid = table.grid.iter().flat_map(|grid| grid.space.as_deref());
    let track = table.track.iter().flat_map(|track| track.space.as_deref());
    let legend = table
        .legend
        .iter()
        .flat_map(|legend| legend.values())
        .map(|entry| &entry.properties);
    let kinds = table
        .kinds
        .iter()
        .flat_map(|kinds| kinds.values())
        .map(|kind| &kind.value);
    let spaces = set.iter_space_entries().map(|(space, _)| &space.properties);
    let space_properties: Vec<_> = grid
        .chain(track)
        .chain(legend)
        .chain(kinds)
        .chain(spaces)
        .collect();
    let ids: Vec<&str> = space_properties
        .iter()
        .filter_map(|&properties| Some(properties.id.as_ref()?.0.as_str()))
        .collect();

    let space_fields = space_properties
        .into_iter()
        .map(|properties| &properties.fields);
    let link_fields = table
        .links
        .iter()
        .flat_map(|links| links.iter())
        .map(|link| &link.fields);
    let border_fields = set.iter_border_entries().map(|(border, _)| &border.fields);
    let field_strings = space_fields
        .chain(link_fields)
        .chain(border_fields)
        .flat_map(|fields| fields.values())
        .filter_map(|value| value.0.as_str());
    field_strings
        .chain(ids)
        .chain(table.background.iter().map(|text| text.as_str()))
}
