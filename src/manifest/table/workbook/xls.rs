//! Excel 97–2003 workbooks, through calamine. It gives values, formulas and merges, but no styles.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, SheetType, SheetVisible, Xls, XlsOptions};

use super::archive::create_read_error;
use super::builder::GridBuilder;
use super::formula::{CellAddress, classify_formula};
use super::number_format::{CellFormat, DATE_FORMAT_ID, DATE_TIME_FORMAT_ID, format_general};
use crate::diagnostics::Result;
use crate::limits;
use crate::manifest::table::grid::{CellFault, CellMetadata, Tab};
use crate::manifest::table::options::TabSelection;

pub(crate) fn read_xls(bytes: &[u8], path: &Path, selection: &TabSelection) -> Result<Vec<Tab>> {
    let create_error = |error: &dyn Display| create_read_error(path, error);
    let mut options = XlsOptions::default();
    options.max_cells = 2 * limits::MAX_CELLS;
    let mut workbook =
        Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| create_error(&error))?;
    let mut tabs: Vec<Tab> = Vec::new();
    for sheet in workbook
        .sheets_metadata()
        .to_vec()
        .into_iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
    {
        let values = workbook
            .worksheet_range(&sheet.name)
            .map_err(|error| create_error(&error))?;
        let formulas = workbook
            .worksheet_formula(&sheet.name)
            .map_err(|error| create_error(&error))?;
        let (top, left) = values.start().unwrap_or_default();
        let mut builder = GridBuilder::new(path);
        for (row, column, value) in values.used_cells() {
            let position = (top + row as u32, left + column as u32);
            let address = to_address(position);
            let formula = formulas
                .get_value(position)
                .filter(|formula| !formula.is_empty());
            let metadata = CellMetadata {
                formula: formula.map(|formula| classify_formula(formula, address)),
                fault: matches!(value, Data::Error(_)).then_some(CellFault::ErrorValue),
                ..CellMetadata::default()
            };
            builder.add_cell(
                address,
                &format_value(value, workbook.has_1904_epoch()),
                metadata,
            )?;
        }
        for merge in workbook
            .merge_cells_by_sheet_name(&sheet.name)
            .map_err(|error| create_error(&error))?
        {
            builder.add_merge([merge.start, merge.end].map(to_address))?;
        }
        if builder.is_empty() {
            continue;
        }
        let notice =
            "number formats, bold, images and hidden rows (save it as XLSX to have them read)";
        builder.metadata.notices.push(notice.into());
        let is_hidden = sheet.visible != SheetVisible::Visible;
        let is_selected = selection.includes(
            &sheet.name,
            is_hidden,
            tabs.iter().any(|tab| tab.grid.is_some()),
        );
        tabs.push(Tab {
            grid: is_selected.then(|| builder.build(&sheet.name)),
            name: Some(sheet.name),
            is_hidden,
        });
    }
    Ok(tabs)
}

fn to_address((row, column): (u32, u32)) -> CellAddress {
    CellAddress {
        row: row as usize + 1,
        column: column as usize,
    }
}

fn format_value(value: &Data, uses_1904_dates: bool) -> String {
    match value {
        Data::Float(number) => format_general(*number),
        Data::Bool(value) => value.to_string().to_uppercase(),
        Data::DateTime(date) => {
            let days = date.as_f64();
            let id = if days.fract() == 0.0 {
                DATE_FORMAT_ID
            } else {
                DATE_TIME_FORMAT_ID
            };
            CellFormat::new(id, None, uses_1904_dates)
                .map(|format| format.format_number(days))
                .unwrap_or_default()
        }
        other => other.to_string(),
    }
}
