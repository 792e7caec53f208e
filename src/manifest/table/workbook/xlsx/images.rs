//! Images placed in cells, and images that float over them.

use std::collections::HashMap;

use roxmltree::Node;

use super::package::Relationships;
use crate::diagnostics::Result;
use crate::manifest::table::workbook::archive::Archive;
use crate::manifest::table::workbook::formula::CellAddress;
use crate::manifest::table::workbook::xml::{
    find_elements, get_node_attribute, parse_node_attribute,
};

/// Drawings are measured in English Metric Units.
const EMU_PER_POINT: f64 = 12_700.0;
const DEFAULT_ROW_POINTS: f64 = 15.0;
/// No image is followed down more rows than this.
const MAX_ROW_SPAN: usize = 200;

/// The part name of the image for each value of a cell's `vm` attribute, less one.
#[derive(Default)]
pub(crate) struct CellImages(Vec<Option<String>>);

/// Heights in points.
#[derive(Default)]
pub(crate) struct RowHeights {
    pub default: Option<f64>,
    pub by_row_number: HashMap<usize, f64>,
}

impl CellImages {
    /// Follows the chain from value metadata to rich value to relationship to image.
    pub(crate) fn read(archive: &mut Archive, workbook: &Relationships) -> Result<Self> {
        let kinds = [
            "sheetMetadata",
            "rdRichValue",
            "rdRichValueStructure",
            "richValueRel",
        ];
        let [Some(metadata), Some(values), Some(structures), Some(links)] =
            kinds.map(|kind| workbook.iter_targets(kind).next())
        else {
            return Ok(Self::default());
        };
        let relationships = Relationships::read(archive, links)?;
        let targets: Vec<Option<String>> = archive.parse_part(links, |root| {
            let get_target = |node| {
                Some(
                    relationships
                        .get_target(get_node_attribute(node, "id")?, "image")?
                        .to_owned(),
                )
            };
            find_elements(root, "rel").map(get_target).collect()
        })?;
        let key_positions: Vec<Option<usize>> = archive.parse_part(structures, |root| {
            let is_image_key =
                |key| get_node_attribute(key, "n") == Some("_rvRel:LocalImageIdentifier");
            find_elements(root, "s")
                .map(|structure| find_elements(structure, "k").position(is_image_key))
                .collect()
        })?;
        let images: Vec<Option<String>> = archive.parse_part(values, |root| {
            let get_image = |value: Node| {
                let position = (*key_positions.get(parse_node_attribute::<usize>(value, "s")?)?)?;
                targets
                    .get(
                        find_elements(value, "v")
                            .nth(position)?
                            .text()?
                            .parse::<usize>()
                            .ok()?,
                    )?
                    .clone()
            };
            find_elements(root, "rv").map(get_image).collect()
        })?;
        archive.parse_part(metadata, |root| {
            let value_indices: Vec<Option<usize>> = find_elements(root, "rvb")
                .map(|node| parse_node_attribute(node, "i"))
                .collect();
            let get_image = |block: Node| {
                let index: usize = parse_node_attribute(find_elements(block, "rc").next()?, "v")?;
                images.get((*value_indices.get(index)?)?)?.clone()
            };
            Self(
                find_elements(root, "valueMetadata")
                    .flat_map(|node| find_elements(node, "bk"))
                    .map(get_image)
                    .collect(),
            )
        })
    }

    pub(crate) fn get_part_name(&self, value_metadata: usize) -> Option<&str> {
        self.0.get(value_metadata.checked_sub(1)?)?.as_deref()
    }
}

/// The part name of each image in a drawing, with the cell that it covers. `None` if it is not anchored to one.
pub(crate) fn read_drawing(
    archive: &mut Archive,
    part_name: &str,
    heights: &RowHeights,
) -> Result<Vec<(Option<CellAddress>, String)>> {
    let relationships = Relationships::read(archive, part_name)?;
    archive.parse_part(part_name, |root| {
        let images = root
            .children()
            .flat_map(|anchor| find_elements(anchor, "blip").map(move |blip| (anchor, blip)));
        let read_image = |(anchor, blip)| {
            let id =
                get_node_attribute(blip, "embed").or_else(|| get_node_attribute(blip, "link"))?;
            Some((
                find_covered_cell(anchor, heights),
                relationships.get_target(id, "image")?.to_owned(),
            ))
        };
        images.filter_map(read_image).collect()
    })
}

/// The first cell that an image mostly covers. A hand-placed image often starts in the row above.
fn find_covered_cell(anchor: Node, heights: &RowHeights) -> Option<CellAddress> {
    let get_number = |corner, name| {
        find_elements(find_elements(anchor, corner).next()?, name)
            .next()?
            .text()?
            .trim()
            .parse::<u32>()
            .ok()
    };
    let get_height = |row_number: usize| {
        heights
            .by_row_number
            .get(&row_number)
            .copied()
            .or(heights.default)
            .unwrap_or(DEFAULT_ROW_POINTS)
            * EMU_PER_POINT
    };
    let first_row = get_number("from", "row")? as usize + 1;
    let top = f64::from(get_number("from", "rowOff").unwrap_or(0));
    let bottom = match get_number("to", "row") {
        Some(last_row) => {
            let spanned: f64 = (first_row..=last_row as usize)
                .take(MAX_ROW_SPAN)
                .map(get_height)
                .sum();
            spanned + f64::from(get_number("to", "rowOff").unwrap_or(0))
        }
        None => {
            top + find_elements(anchor, "ext")
                .find_map(|node| parse_node_attribute::<f64>(node, "cy"))
                .unwrap_or(0.0)
        }
    };
    let is_in_first_row =
        (get_height(first_row) - top) * 2.0 >= (bottom - top).min(get_height(first_row));
    let row = if is_in_first_row {
        first_row
    } else {
        first_row + 1
    };
    Some(CellAddress {
        row,
        column: get_number("from", "col")? as usize,
    })
}
