//! Reads one worksheet in a single pass: its cells, merges, panes, filters and hidden rows.

use std::collections::HashMap;
use std::ops::{ControlFlow, RangeInclusive};

use quick_xml::events::BytesStart;

use super::images::{CellImages, RowHeights, read_drawing};
use super::package::Relationships;
use super::strings::{StringParser, unescape_characters};
use super::styles::CellStyle;
use crate::diagnostics::Result;
use crate::manifest::table::classification::{RowClassification, SkipReason};
use crate::manifest::table::grid::{CellFault, CellMetadata, FormulaKind, Grid};
use crate::manifest::table::limits::{MAX_UNPACKED_BYTES, check_grid_size, check_text_size};
use crate::manifest::table::workbook::archive::{Archive, create_read_error};
use crate::manifest::table::workbook::builder::{
    GridBuilder, MAX_ROW_NUMBER, RichText, get_stored_number,
};
use crate::manifest::table::workbook::formula::{self, CellAddress, parse_address, parse_range};
use crate::manifest::table::workbook::number_format::format_general;
use crate::manifest::table::workbook::xml::{
    self, XmlEvent, get_attribute, is_true, iter_attributes,
};

/// What the worksheets of a workbook share.
pub(crate) struct WorkbookContext {
    pub styles: Vec<CellStyle>,
    pub strings: Vec<RichText>,
    pub cell_images: CellImages,
    /// The workbook asks to be calculated on load, so a formula's 0 is a placeholder.
    pub needs_calculation: bool,
}

/// The `<c>` element that is being read.
#[derive(Default)]
struct PendingCell {
    value_type: String,
    style_index: usize,
    value_metadata: usize,
    value: Option<String>,
    formula: Option<String>,
    shared_formula_index: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum TextTarget {
    None,
    Value,
    Formula,
    InlineString,
}

struct WorksheetParser<'a> {
    context: &'a WorkbookContext,
    path: &'a std::path::Path,
    builder: GridBuilder<'a>,
    /// The address of the pending cell, or of the next one if it has no `r` attribute.
    address: CellAddress,
    cell: PendingCell,
    text_target: TextTarget,
    inline_string: StringParser,
    shared_formulas: HashMap<String, FormulaKind>,
    cell_images: Vec<(CellAddress, &'a str)>,
    merges: Vec<[CellAddress; 2]>,
    hidden_rows: Vec<usize>,
    row_heights: RowHeights,
    filter_rows: Option<RangeInclusive<usize>>,
    /// The rows of each filter that has a criterion, and so hides rows itself.
    active_filters: Vec<RangeInclusive<usize>>,
    /// A saved view has panes and filters of its own, which are not in effect.
    is_in_custom_view: bool,
}

/// Reads the worksheet `part_name`. Unless `is_selected`, it stops at the first filled cell.
pub(crate) fn read_worksheet(
    archive: &mut Archive,
    part_name: &str,
    tab_name: &str,
    context: &WorkbookContext,
    is_selected: bool,
) -> Result<Grid> {
    let path = archive.display_path.clone();
    let mut parser = WorksheetParser {
        context,
        path: &path,
        builder: GridBuilder::new(&path),
        address: CellAddress::default(),
        cell: PendingCell::default(),
        text_target: TextTarget::None,
        inline_string: StringParser::default(),
        shared_formulas: HashMap::new(),
        cell_images: Vec::new(),
        merges: Vec::new(),
        hidden_rows: Vec::new(),
        row_heights: RowHeights::default(),
        filter_rows: None,
        active_filters: Vec::new(),
        is_in_custom_view: false,
    };
    xml::stream_events(
        archive.open_part(part_name, MAX_UNPACKED_BYTES)?,
        &path,
        |event| {
            parser.handle_event(&event)?;
            Ok(if is_selected || parser.builder.is_empty() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        },
    )?;
    if is_selected {
        parser.apply_related_parts(archive, part_name)?;
    }
    for row_number in parser.hidden_rows {
        if !parser
            .active_filters
            .iter()
            .any(|rows| rows.contains(&row_number))
        {
            parser.builder.hide_rows(row_number..row_number + 1);
        }
    }
    parser
        .merges
        .into_iter()
        .try_for_each(|range| parser.builder.add_merge(range))?;
    Ok(parser.builder.build(tab_name))
}

impl WorksheetParser<'_> {
    fn handle_event(&mut self, event: &XmlEvent) -> Result<()> {
        match (event, self.text_target) {
            (XmlEvent::End("v" | "f" | "is"), _) => self.text_target = TextTarget::None,
            (_, TextTarget::InlineString) => {
                self.inline_string.handle_event(event);
                check_text_size(self.path, self.inline_string.string.text.len())?;
            }
            (XmlEvent::Text(text), TextTarget::Value) => {
                self.cell.value.get_or_insert_default().push_str(text)
            }
            (XmlEvent::Text(text), TextTarget::Formula) => {
                self.cell.formula.get_or_insert_default().push_str(text)
            }
            (XmlEvent::Start(name, element), _) => self.start_element(name, element)?,
            (XmlEvent::End("c"), _) => self.finish_cell()?,
            (XmlEvent::End("customSheetViews"), _) => self.is_in_custom_view = false,
            _ => {}
        }
        Ok(())
    }

    fn start_element(&mut self, name: &str, element: &BytesStart) -> Result<()> {
        let get_range = || parse_range(&get_attribute(element, "ref")?);
        let get_number = |name| get_attribute(element, name)?.parse::<f64>().ok();
        match name {
            "c" => self.start_cell(element),
            "v" => {
                self.text_target = TextTarget::Value;
                self.cell.value = Some(String::new());
            }
            "is" => self.text_target = TextTarget::InlineString,
            "f" => {
                self.text_target = TextTarget::Formula;
                self.cell.formula = Some(String::new());
                self.cell.shared_formula_index = get_attribute(element, "si").map(Into::into);
            }
            "row" => self.start_row(element),
            "mergeCell" => {
                self.merges.extend(get_range());
                check_grid_size(self.path, 0, self.merges.len())?;
            }
            "sheetFormatPr" => self.row_heights.default = get_number("defaultRowHeight"),
            "customSheetViews" => self.is_in_custom_view = true,
            _ if self.is_in_custom_view => {}
            "pane"
                if get_attribute(element, "state")
                    .is_some_and(|state| state.starts_with("frozen")) =>
            {
                self.builder.metadata.frozen_row_count =
                    get_number("ySplit").unwrap_or(0.0) as usize;
            }
            "autoFilter" => {
                // A filter covers the rows that are added below it, whatever its stored range.
                self.filter_rows = get_range().map(|[first, _]| first.row..=MAX_ROW_NUMBER);
                self.filter_rows
                    .iter()
                    .for_each(|rows| self.builder.declare_header(*rows.start()));
            }
            "filters" | "customFilters" | "top10" | "dynamicFilter" | "colorFilter"
            | "iconFilter" => {
                self.active_filters.extend(self.filter_rows.take());
            }
            _ => {}
        }
        Ok(())
    }

    fn start_row(&mut self, element: &BytesStart) {
        let number = get_attribute(element, "r").and_then(|number| number.parse().ok());
        self.address = CellAddress {
            row: number
                .unwrap_or(self.address.row + 1)
                .min(MAX_ROW_NUMBER + 1),
            column: 0,
        };
        if let Some(height) = get_attribute(element, "ht").and_then(|height| height.parse().ok()) {
            self.row_heights
                .by_row_number
                .insert(self.address.row, height);
        }
        let is_hidden = get_attribute(element, "hidden").is_some_and(|value| is_true(&value));
        if is_hidden && self.hidden_rows.len() < MAX_ROW_NUMBER {
            self.hidden_rows.push(self.address.row);
        }
    }

    fn start_cell(&mut self, element: &BytesStart) {
        self.cell = PendingCell::default();
        self.inline_string.string.clear();
        for (name, value) in iter_attributes(element) {
            match name {
                "r" => self.address = parse_address(&value).unwrap_or(self.address),
                "s" => self.cell.style_index = value.parse().unwrap_or(0),
                "t" => self.cell.value_type = value.into(),
                "vm" => self.cell.value_metadata = value.parse().unwrap_or(0),
                _ => {}
            }
        }
    }

    fn finish_cell(&mut self) -> Result<()> {
        let address = self.address;
        self.address.column += 1;
        if let Some(part_name) = self
            .context
            .cell_images
            .get_part_name(self.cell.value_metadata)
        {
            self.cell_images.push((address, part_name));
            return check_grid_size(self.path, 0, self.cell_images.len());
        }
        if let Some(url) = self
            .cell
            .formula
            .as_deref()
            .and_then(formula::get_image_url)
        {
            return self.builder.add_image(address, url.to_owned());
        }
        let (mut text, mut metadata) = self.format_cell()?;
        if let Some(formula) = &self.cell.formula {
            let mut kind = formula::classify_formula(formula, address);
            // The other cells of a filled-down formula hold only its index.
            if let Some(index) = self.cell.shared_formula_index.take() {
                kind = *self.shared_formulas.entry(index).or_insert(kind);
            }
            metadata.formula = Some(kind);
            if !self.has_formula_result() {
                text = format!("={formula}");
                metadata.stored_value = None;
                metadata.fault = Some(CellFault::NotCalculated);
            }
        }
        self.builder.add_cell(address, &text, metadata)
    }

    fn has_formula_result(&self) -> bool {
        match (self.cell.value_type.as_str(), self.cell.value.as_deref()) {
            ("inlineStr", _) | ("str", Some(_)) => true,
            (_, None | Some("")) => false,
            ("" | "n", Some("0")) => !self.context.needs_calculation,
            _ => true,
        }
    }

    /// The text that the pending cell displays, and its metadata.
    fn format_cell(&self) -> Result<(String, CellMetadata)> {
        let style = self.context.styles.get(self.cell.style_index);
        let font = style.map(|style| style.font).unwrap_or_default();
        let format = style.and_then(|style| style.format.as_ref());
        let value = self.cell.value.as_deref().unwrap_or_default();
        let format_string = |string: &RichText| {
            let metadata = string.create_metadata(font);
            let format =
                format.filter(|_| metadata.styled_text.is_none() && !string.text.is_empty());
            (
                format
                    .and_then(|format| format.format_text(&string.text))
                    .unwrap_or_else(|| string.text.clone()),
                metadata,
            )
        };
        let mut metadata = RichText::default().create_metadata(font);
        let text = match (self.cell.value_type.as_str(), value.trim().parse::<f64>()) {
            ("inlineStr", _) if value.is_empty() => {
                return Ok(format_string(&self.inline_string.string));
            }
            ("s", Ok(index)) => {
                let string = self.context.strings.get(index as usize);
                return Ok(format_string(string.ok_or_else(|| {
                    create_read_error(self.path, "a shared string is missing")
                })?));
            }
            ("b", _) if !value.is_empty() => is_true(value.trim()).to_string().to_uppercase(),
            ("e", _) => {
                metadata.fault = Some(CellFault::ErrorValue);
                value.to_owned()
            }
            ("" | "n", Ok(number)) if number.is_finite() => {
                let text = format.map_or_else(
                    || format_general(number),
                    |format| format.format_number(number),
                );
                // A date's serial number means nothing to a designer, so its text is its value.
                if format.is_some_and(|format| !format.is_date()) {
                    metadata.stored_value = get_stored_number(&text, number);
                }
                text
            }
            _ => unescape_characters(value).into_owned(),
        };
        Ok((text, metadata))
    }

    /// Applies the worksheet's table objects and images, which lie in other parts.
    fn apply_related_parts(&mut self, archive: &mut Archive, part_name: &str) -> Result<()> {
        let relationships = Relationships::read(archive, part_name)?;
        for table_name in relationships.iter_targets("table") {
            archive.parse_part(table_name, |table| self.apply_table(table))?;
        }
        for (address, image_name) in std::mem::take(&mut self.cell_images) {
            self.builder
                .add_image(address, archive.extract_image(image_name)?)?;
        }
        for drawing_name in relationships.iter_targets("drawing") {
            for (address, image_name) in read_drawing(archive, drawing_name, &self.row_heights)? {
                match address {
                    Some(address) => self
                        .builder
                        .add_image(address, archive.extract_image(&image_name)?)?,
                    None => self.builder.note_unanchored_image(),
                }
            }
        }
        Ok(())
    }

    fn apply_table(&mut self, table: roxmltree::Node) {
        let Some([first, last]) = xml::get_node_attribute(table, "ref").and_then(parse_range)
        else {
            return;
        };
        if xml::parse_node_attribute(table, "headerRowCount") != Some(0) {
            self.builder.declare_header(first.row);
        }
        if xml::parse_node_attribute(table, "totalsRowCount") == Some(1) {
            self.builder
                .classify_row(last.row, RowClassification::Skipped(SkipReason::Totals));
        }
        // A column may also be listed only to hide its button.
        if xml::find_elements(table, "filterColumn")
            .any(|column| column.first_element_child().is_some())
        {
            self.active_filters.push(first.row..=last.row);
        }
    }
}
