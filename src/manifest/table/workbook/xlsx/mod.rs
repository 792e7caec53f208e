//! Excel workbooks. calamine gives no text runs, hidden rows, frozen panes or images, so the XML is read directly.

mod images;
mod package;
mod strings;
mod styles;
mod worksheet;

use std::path::Path;

use images::CellImages;
use package::Relationships;
use worksheet::WorkbookContext;

use super::archive::{Archive, create_read_error};
use super::xml::{find_elements, get_node_attribute, is_true};
use crate::diagnostics::Result;
use crate::input::Files;
use crate::manifest::table::grid::Tab;
use crate::manifest::table::options::TabSelection;

#[derive(Default)]
struct WorkbookPart {
    sheets: Vec<SheetEntry>,
    uses_1904_dates: bool,
    needs_calculation: bool,
}

struct SheetEntry {
    name: String,
    is_hidden: bool,
    relationship_id: String,
}

pub(crate) fn read_xlsx(
    bytes: &[u8],
    files: &Files,
    path: &Path,
    selection: &TabSelection,
) -> Result<Vec<Tab>> {
    let mut archive = Archive::open(bytes, files, path)?;
    let root_relationships = Relationships::read(&mut archive, "")?;
    let Some(workbook_name) = root_relationships.iter_targets("officeDocument").next() else {
        return Err(create_read_error(
            &archive.display_path,
            "it has no workbook part",
        ));
    };
    let workbook = archive.parse_part(workbook_name, parse_workbook)?;
    let relationships = Relationships::read(&mut archive, workbook_name)?;
    let get_part_name = |kind, default_name| {
        relationships
            .iter_targets(kind)
            .next()
            .unwrap_or(default_name)
    };
    let styles_name = get_part_name("styles", "xl/styles.xml");
    let context = WorkbookContext {
        styles: archive.parse_part(styles_name, |root| {
            styles::parse_styles(root, workbook.uses_1904_dates)
        })?,
        strings: strings::read_shared_strings(
            &mut archive,
            get_part_name("sharedStrings", "xl/sharedStrings.xml"),
        )?,
        cell_images: CellImages::read(&mut archive, &relationships)?,
        needs_calculation: workbook.needs_calculation,
    };

    let mut tabs: Vec<Tab> = Vec::new();
    for sheet in workbook.sheets {
        let Some(part_name) = relationships.get_target(&sheet.relationship_id, "worksheet") else {
            continue;
        };
        let is_selected = selection.includes(
            &sheet.name,
            sheet.is_hidden,
            tabs.iter().any(|tab| tab.grid.is_some()),
        );
        let grid =
            worksheet::read_worksheet(&mut archive, part_name, &sheet.name, &context, is_selected)?;
        if !grid.rows.is_empty() {
            tabs.push(Tab {
                name: Some(sheet.name),
                is_hidden: sheet.is_hidden,
                grid: is_selected.then_some(grid),
            });
        }
    }
    Ok(tabs)
}

fn parse_workbook(root: roxmltree::Node) -> WorkbookPart {
    let has_flag = |element, name| {
        find_elements(root, element).any(|node| get_node_attribute(node, name).is_some_and(is_true))
    };
    let parse_sheet = |node| {
        Some(SheetEntry {
            name: get_node_attribute(node, "name")?.to_owned(),
            is_hidden: get_node_attribute(node, "state").is_some_and(|state| state != "visible"),
            relationship_id: get_node_attribute(node, "id")?.to_owned(),
        })
    };
    WorkbookPart {
        sheets: find_elements(root, "sheet")
            .filter_map(parse_sheet)
            .collect(),
        uses_1904_dates: has_flag("workbookPr", "date1904"),
        needs_calculation: has_flag("calcPr", "fullCalcOnLoad"),
    }
}
