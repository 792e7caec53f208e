//! OpenDocument spreadsheets. Each cell stores the text that it displays, which calamine drops for the
//! bare number, so the XML is read directly.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;

use quick_xml::events::BytesStart;

use super::archive::Archive;
use super::builder::{FontStyle, GridBuilder, MAX_ROW_NUMBER, RichText, get_stored_number};
use super::formula::{CellAddress, classify_formula, parse_address};
use super::xml::{
    self, XmlEvent, find_elements, get_attribute, get_node_attribute, iter_attributes,
};
use crate::diagnostics::Result;
use crate::expr::StoredValue;
use crate::input::Files;
use crate::manifest::table::grid::{CellFault, CellMetadata, Tab};
use crate::manifest::table::limits::{MAX_UNPACKED_BYTES, check_grid_size, check_text_size};
use crate::manifest::table::options::TabSelection;

/// An automatic style. A font property that it leaves open is inherited.
#[derive(Clone, Copy, Default)]
struct Style {
    is_bold: Option<bool>,
    is_italic: Option<bool>,
    is_struck: Option<bool>,
    is_hidden: bool,
}

/// The `<table:table>` element that is being read, or one that has been.
struct TabState<'a> {
    name: String,
    is_hidden: bool,
    is_selected: bool,
    builder: GridBuilder<'a>,
    merges: Vec<[CellAddress; 2]>,
    images: Vec<(CellAddress, String)>,
}

/// The `<table:table-cell>` element that is being read.
#[derive(Default)]
struct PendingCell {
    repeat_count: usize,
    row_span: usize,
    column_span: usize,
    value_type: String,
    /// The stored value, which is all that scripts write.
    value: Option<String>,
    formula: Option<String>,
    text: RichText,
    has_paragraph: bool,
    /// The cell's font, and that of each span that is open.
    fonts: Vec<FontStyle>,
}

#[derive(Default)]
struct PendingRow {
    repeat_count: usize,
    is_hidden: bool,
    byte_count: usize,
    /// The column, text and metadata of each filled cell.
    cells: Vec<(usize, String, CellMetadata)>,
}

struct ContentParser<'a> {
    path: &'a Path,
    selection: &'a TabSelection,
    styles: HashMap<String, Style>,
    style_name: String,
    tabs: Vec<TabState<'a>>,
    address: CellAddress,
    row: PendingRow,
    cell: Option<PendingCell>,
    is_in_paragraph: bool,
    /// The depth inside a comment, a drawing or a covered cell, whose text is not a cell's.
    ignored_depth: usize,
}

pub(crate) fn read_ods(
    bytes: &[u8],
    files: &Files,
    path: &Path,
    selection: &TabSelection,
) -> Result<Vec<Tab>> {
    let mut archive = Archive::open(bytes, files, path)?;
    let display_path = archive.display_path.clone();
    let mut parser = ContentParser {
        path: &display_path,
        selection,
        styles: HashMap::new(),
        style_name: String::new(),
        tabs: Vec::new(),
        address: CellAddress::default(),
        row: PendingRow::default(),
        cell: None,
        is_in_paragraph: false,
        ignored_depth: 0,
    };
    xml::stream_events(
        archive.open_part("content.xml", MAX_UNPACKED_BYTES)?,
        &display_path,
        |event| parser.handle_event(&event).map(ControlFlow::Continue),
    )?;
    let frozen_row_counts = archive.parse_part("settings.xml", parse_frozen_row_counts)?;
    let mut tabs = Vec::new();
    for mut tab in parser
        .tabs
        .into_iter()
        .filter(|tab| !tab.builder.is_empty())
    {
        for (address, part_name) in tab.images.into_iter().filter(|_| tab.is_selected) {
            tab.builder
                .add_image(address, archive.extract_image(&part_name)?)?;
        }
        tab.merges
            .into_iter()
            .try_for_each(|range| tab.builder.add_merge(range))?;
        tab.builder.metadata.frozen_row_count =
            frozen_row_counts.get(&tab.name).copied().unwrap_or(0);
        let grid = tab.is_selected.then(|| tab.builder.build(&tab.name));
        tabs.push(Tab {
            name: Some(tab.name),
            is_hidden: tab.is_hidden,
            grid,
        });
    }
    Ok(tabs)
}

/// By tab name. A split mode of 2 is a frozen pane, whose position counts rows.
fn parse_frozen_row_counts(root: roxmltree::Node) -> HashMap<String, usize> {
    let parse_view = |view: roxmltree::Node| {
        let get_item = |name| {
            view.children()
                .find(|item| get_node_attribute(*item, "name") == Some(name))?
                .text()
        };
        let row_count = get_item("VerticalSplitPosition")
            .filter(|_| get_item("VerticalSplitMode") == Some("2"))?;
        Some((
            get_node_attribute(view, "name")?.to_owned(),
            row_count.parse().ok()?,
        ))
    };
    find_elements(root, "config-item-map-entry")
        .filter_map(parse_view)
        .collect()
}

/// A count of repeats or spanned cells, which is 1 unless stated.
fn parse_count(value: Option<&str>) -> usize {
    value
        .and_then(|count| count.parse::<u32>().ok())
        .unwrap_or(1) as usize
}

impl ContentParser<'_> {
    fn handle_event(&mut self, event: &XmlEvent) -> Result<()> {
        match *event {
            XmlEvent::Start(name, element) if self.ignored_depth > 0 => {
                self.ignored_depth += 1;
                if name == "image" {
                    self.add_image(element)?;
                }
            }
            XmlEvent::End(_) if self.ignored_depth > 0 => self.ignored_depth -= 1,
            XmlEvent::Text(_) if self.ignored_depth > 0 => {}
            XmlEvent::End("table-cell") => self.finish_cell()?,
            XmlEvent::End("table-row") => self.finish_row()?,
            XmlEvent::Start(name, element) if self.cell.is_none() => {
                self.start_element(name, element)
            }
            _ => self.handle_cell_content(event)?,
        }
        Ok(())
    }

    fn start_element(&mut self, name: &str, element: &BytesStart) {
        match name {
            "table-cell" => self.start_cell(element),
            "covered-table-cell" => {
                self.address.column +=
                    parse_count(get_attribute(element, "number-columns-repeated").as_deref());
                self.ignored_depth = 1;
            }
            "table-row" => {
                self.address.column = 0;
                self.row = PendingRow {
                    repeat_count: parse_count(
                        get_attribute(element, "number-rows-repeated").as_deref(),
                    ),
                    // The other value, `filter`, is for a row that a filter hides.
                    is_hidden: get_attribute(element, "visibility").as_deref() == Some("collapse"),
                    ..PendingRow::default()
                };
            }
            "table" => self.start_tab(element),
            // A chart holds a table of its own, and so does a link to another file.
            "shapes" | "dde-links" => self.ignored_depth = 1,
            "style" => self.style_name = get_attribute(element, "name").unwrap_or_default().into(),
            "text-properties" | "table-properties" => self.read_style_properties(element),
            "database-range" => self.declare_header(element),
            _ => {}
        }
    }

    fn read_style_properties(&mut self, element: &BytesStart) {
        let style = self.styles.entry(self.style_name.clone()).or_default();
        for (name, value) in iter_attributes(element) {
            match name {
                "font-weight" => {
                    style.is_bold = Some(
                        value == "bold" || value.parse().is_ok_and(|weight: u32| weight >= 600),
                    )
                }
                "font-style" => style.is_italic = Some(value != "normal"),
                "text-line-through-style" => style.is_struck = Some(value != "none"),
                "display" => style.is_hidden = value == "false",
                _ => {}
            }
        }
    }

    /// Reads a filter range such as `Cards.A1:Cards.C9`.
    fn declare_header(&mut self, element: &BytesStart) {
        let range = get_attribute(element, "target-range-address").unwrap_or_default();
        let Some((tab_name, address)) = range
            .split(':')
            .next()
            .and_then(|first| first.rsplit_once('.'))
        else {
            return;
        };
        let has_buttons =
            get_attribute(element, "display-filter-buttons").as_deref() == Some("true");
        let tab = self
            .tabs
            .iter_mut()
            .find(|tab| tab.name == tab_name.trim_matches(['$', '\'']));
        if let Some((tab, address)) = tab.zip(parse_address(address)).filter(|_| has_buttons) {
            tab.builder.declare_header(address.row);
        }
    }

    fn get_style(&self, element: &BytesStart) -> Style {
        get_attribute(element, "style-name")
            .and_then(|name| self.styles.get(&*name).copied())
            .unwrap_or_default()
    }

    fn start_tab(&mut self, element: &BytesStart) {
        self.tabs.pop_if(|tab| tab.builder.is_empty());
        let name: String = get_attribute(element, "name").unwrap_or_default().into();
        let is_hidden = self.get_style(element).is_hidden;
        let is_selected = self.selection.includes(
            &name,
            is_hidden,
            self.tabs.iter().any(|tab| tab.is_selected),
        );
        let builder = GridBuilder::new(self.path);
        self.tabs.push(TabState {
            name,
            is_hidden,
            is_selected,
            builder,
            merges: Vec::new(),
            images: Vec::new(),
        });
        self.address = CellAddress { row: 1, column: 0 };
    }

    fn start_cell(&mut self, element: &BytesStart) {
        let mut cell = PendingCell {
            repeat_count: 1,
            row_span: 1,
            column_span: 1,
            ..PendingCell::default()
        };
        let mut style = Style::default();
        for (name, value) in iter_attributes(element) {
            match name {
                "number-columns-repeated" => cell.repeat_count = parse_count(Some(&value)),
                "number-rows-spanned" => cell.row_span = parse_count(Some(&value)).max(1),
                "number-columns-spanned" => cell.column_span = parse_count(Some(&value)).max(1),
                // LibreOffice marks an error in a second attribute of this name.
                "value-type" if cell.value_type != "error" => cell.value_type = value.into(),
                "value" | "string-value" | "date-value" | "time-value" | "boolean-value" => {
                    cell.value = Some(value.into())
                }
                "formula" => cell.formula = Some(value.into()),
                "style-name" => style = self.styles.get(&*value).copied().unwrap_or_default(),
                _ => {}
            }
        }
        cell.fonts.push(style.apply_to(FontStyle::default()));
        self.cell = Some(cell);
    }

    fn handle_cell_content(&mut self, event: &XmlEvent) -> Result<()> {
        let span_style = match event {
            XmlEvent::Start("span", element) => self.get_style(element),
            _ => Style::default(),
        };
        let Some(cell) = &mut self.cell else {
            return Ok(());
        };
        match *event {
            XmlEvent::Start("p" | "h", _) => {
                cell.text
                    .text
                    .push_str(if cell.has_paragraph { "\n" } else { "" });
                cell.has_paragraph = true;
                self.is_in_paragraph = true;
            }
            XmlEvent::End("p" | "h") => self.is_in_paragraph = false,
            XmlEvent::Start(..) if !self.is_in_paragraph => self.ignored_depth = 1,
            XmlEvent::Start("span", _) => {
                cell.fonts
                    .push(span_style.apply_to(cell.fonts.last().copied().unwrap_or_default()));
                cell.text.start_run(cell.fonts.last().copied());
            }
            XmlEvent::End("span") if cell.fonts.len() > 1 => {
                cell.fonts.pop();
                cell.text.start_run(cell.fonts.last().copied());
            }
            XmlEvent::Start("s", element) => {
                let count =
                    get_attribute(element, "c").map_or(1, |count| count.parse().unwrap_or(1));
                check_text_size(self.path, cell.text.text.len().saturating_add(count))?;
                cell.text.text.extend(std::iter::repeat_n(' ', count));
            }
            XmlEvent::Start("tab", _) => cell.text.text.push('\t'),
            XmlEvent::Start("line-break", _) => cell.text.text.push('\n'),
            XmlEvent::Text(text) if self.is_in_paragraph => cell.text.text.push_str(text),
            _ => {}
        }
        check_text_size(self.path, cell.text.text.len())
    }

    fn add_image(&mut self, element: &BytesStart) -> Result<()> {
        let Some((tab, href)) = self.tabs.last_mut().zip(get_attribute(element, "href")) else {
            return Ok(());
        };
        // A frame lists a bitmap after an SVG as its fallback, and a chart has a picture of itself.
        let is_fallback = tab
            .images
            .last()
            .is_some_and(|(address, name)| *address == self.address && name.ends_with(".svg"));
        if is_fallback || href.contains("ObjectReplacements") {
            return Ok(());
        }
        match self.cell {
            Some(_) => tab
                .images
                .push((self.address, href.trim_start_matches("./").to_owned())),
            None => tab.builder.note_unanchored_image(),
        }
        check_grid_size(self.path, 0, tab.images.len())
    }

    fn finish_cell(&mut self) -> Result<()> {
        let Some((cell, tab)) = self.cell.take().zip(self.tabs.last_mut()) else {
            return Ok(());
        };
        let address = self.address;
        self.address.column += cell.repeat_count;
        let last = CellAddress {
            row: address.row + cell.row_span - 1,
            column: address.column + cell.column_span - 1,
        };
        let repeat_count = if tab.is_selected {
            cell.repeat_count
        } else {
            1
        };
        let (text, metadata) = cell.into_content(address);
        if text.trim().is_empty() && metadata.stored_value.is_none() {
            return Ok(());
        }
        tab.merges
            .extend((last != address && tab.is_selected).then_some([address, last]));
        self.row.byte_count += text.len().saturating_mul(repeat_count);
        check_grid_size(self.path, 0, self.row.cells.len() + repeat_count)?;
        check_text_size(self.path, self.row.byte_count)?;
        let contents = std::iter::repeat_n((text, metadata), repeat_count);
        self.row.cells.extend(
            (address.column..)
                .zip(contents)
                .map(|(column, (text, metadata))| (column, text, metadata)),
        );
        Ok(())
    }

    fn finish_row(&mut self) -> Result<()> {
        let row = std::mem::take(&mut self.row);
        let row_numbers = self.address.row..self.address.row + row.repeat_count;
        self.address.row = row_numbers.end.min(MAX_ROW_NUMBER + 1);
        // Of a tab that is not selected, it matters only whether it is empty.
        let tab = self
            .tabs
            .last_mut()
            .filter(|tab| !row.cells.is_empty() && (tab.is_selected || tab.builder.is_empty()));
        let Some(tab) = tab else { return Ok(()) };
        let row_count = if tab.is_selected { row.repeat_count } else { 1 };
        check_grid_size(
            self.path,
            row_count,
            row_count.saturating_mul(row.cells.len()),
        )?;
        for (row_number, cells) in row_numbers
            .clone()
            .zip(std::iter::repeat_n(row.cells, row_count))
        {
            for (column, text, metadata) in cells {
                tab.builder.add_cell(
                    CellAddress {
                        row: row_number,
                        column,
                    },
                    &text,
                    metadata,
                )?;
            }
        }
        if row.is_hidden {
            tab.builder.hide_rows(row_numbers);
        }
        Ok(())
    }
}

impl Style {
    fn apply_to(self, font: FontStyle) -> FontStyle {
        FontStyle {
            is_bold: self.is_bold.unwrap_or(font.is_bold),
            is_italic: self.is_italic.unwrap_or(font.is_italic),
            is_struck: self.is_struck.unwrap_or(font.is_struck),
        }
    }
}

impl PendingCell {
    /// The text that the cell displays, and its metadata.
    fn into_content(self, address: CellAddress) -> (String, CellMetadata) {
        let mut metadata = self.text.create_metadata(self.fonts[0]);
        metadata.formula = self
            .formula
            .as_deref()
            .map(|formula| classify_formula(formula, address));
        let text = match (self.has_paragraph, &self.value, self.formula) {
            (false, Some(value), _) => value.clone(),
            (false, None, Some(formula)) if self.value_type.is_empty() => {
                metadata.fault = Some(CellFault::NotCalculated);
                formula
            }
            _ => self.text.text,
        };
        match (self.value_type.as_str(), self.value) {
            ("error", _) => metadata.fault = Some(CellFault::ErrorValue),
            ("boolean", Some(value)) if !text.eq_ignore_ascii_case(&value) => {
                metadata.stored_value = Some(StoredValue::Boolean(xml::is_true(&value)));
            }
            ("float" | "percentage" | "currency", Some(value)) => {
                let number = value.parse().ok().filter(|number: &f64| number.is_finite());
                metadata.stored_value = number.and_then(|number| get_stored_number(&text, number));
            }
            _ => {}
        }
        (text, metadata)
    }
}
