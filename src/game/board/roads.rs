//! Converts the `roads` fields of a board's spaces, such as `NES`, to one path.

use kurbo::{Affine, BezPath, Point, Vec2};

use super::spaces::{Placement, Space, Spaces};
use crate::diagnostics::Result;
use crate::expr::{self, Records, Value};
use crate::game::dimensions::build_outline;
use crate::game::tile_paths::TileGeometry;
use crate::geometry::{Outline, Size, format_path_data};
use crate::manifest::board::SpaceShape;
use crate::manifest::values::SizeSpec;

/// Returns the SVG path data of all the roads. `records` are the evaluated records of `spaces`.
///
/// A custom template may give `roads` another meaning, so an invalid field gives a value that is an error
/// only in a template that reads it.
pub(crate) fn build_road_path(spaces: &Spaces, records: &Records, grid_offset: Vec2) -> Value {
    let mut path = BezPath::new();
    for ((_, space), record) in spaces.iter().zip(&records.rows) {
        let Some(roads) = record.fields.get("roads").filter(|roads| roads.is_true()) else {
            continue;
        };
        match build_space_roads(space, &expr::format_value(roads), spaces, grid_offset) {
            Ok(roads) => path.extend(roads),
            Err(error) => return expr::wrap_diagnostic(error.set_default_span(&space.span)).into(),
        }
    }
    format_path_data(&path).into()
}

/// On the grid, roads cross each whole cell of `space`, so they meet even if the space is drawn smaller.
fn build_space_roads(
    space: &Space,
    edge_names: &str,
    spaces: &Spaces,
    grid_offset: Vec2,
) -> Result<BezPath> {
    let Placement::Grid(cells) = &space.placement else {
        let bounds = space.geometry.compute_bounds();
        let shape = space.shape.unwrap_or(SpaceShape::Circle).to_shape();
        let outline = Outline::new(shape, Size::from_mm(bounds.width(), bounds.height()));
        return repeat_roads(&outline, edge_names, [bounds.center()]);
    };
    let lattice = spaces.lattice;
    let shape = lattice.shape.to_space_shape().to_shape();
    let outline = build_outline(shape, SizeSpec::Single(lattice.pitch));
    let centers = cells
        .iter()
        .map(|&cell| lattice.to_point(cell) + grid_offset);
    repeat_roads(&outline, edge_names, centers)
}

/// Returns the roads of a tile with this `outline` at each of `centers`.
fn repeat_roads(
    outline: &Outline,
    edge_names: &str,
    centers: impl IntoIterator<Item = Point>,
) -> Result<BezPath> {
    let roads = TileGeometry::build_space_path(outline, edge_names)?;
    let tile_center = outline.size.to_rect().center();
    Ok(centers
        .into_iter()
        .flat_map(|center| Affine::translate(center - tile_center) * &roads)
        .collect())
}
