//! The number format and font of each cell style.

use std::collections::HashMap;

use roxmltree::Node;

use crate::manifest::table::workbook::builder::FontStyle;
use crate::manifest::table::workbook::number_format::CellFormat;
use crate::manifest::table::workbook::xml::{
    find_elements, get_node_attribute, is_true, parse_node_attribute,
};

#[derive(Default)]
pub(crate) struct CellStyle {
    pub format: Option<CellFormat>,
    pub font: FontStyle,
}

/// The styles by the index that a cell's `s` attribute holds.
pub(crate) fn parse_styles(root: Node, uses_1904_dates: bool) -> Vec<CellStyle> {
    let list_items = |list, item| {
        find_elements(root, list)
            .take(1)
            .flat_map(move |node| find_elements(node, item))
    };
    let codes: HashMap<u32, &str> = list_items("numFmts", "numFmt")
        .filter_map(|node| {
            parse_node_attribute(node, "numFmtId").zip(get_node_attribute(node, "formatCode"))
        })
        .collect();
    let parse_font = |font: Node| {
        let mut style = FontStyle::default();
        for property in font.children() {
            set_font_property(
                &mut style,
                property.tag_name().name(),
                get_node_attribute(property, "val"),
            );
        }
        style
    };
    let fonts: Vec<FontStyle> = list_items("fonts", "font").map(parse_font).collect();
    let parse_style = |node: Node| {
        let format_id = parse_node_attribute(node, "numFmtId").unwrap_or(0);
        let font_index: usize = parse_node_attribute(node, "fontId").unwrap_or(0);
        CellStyle {
            format: CellFormat::new(format_id, codes.get(&format_id).copied(), uses_1904_dates),
            font: fonts.get(font_index).copied().unwrap_or_default(),
        }
    };
    list_items("cellXfs", "xf").map(parse_style).collect()
}

/// Applies an element such as `<b/>` or `<strike val="0"/>`.
pub(crate) fn set_font_property(font: &mut FontStyle, name: &str, value: Option<&str>) {
    let is_set = value.is_none_or(is_true);
    match name {
        "b" => font.is_bold = is_set,
        "i" => font.is_italic = is_set,
        "strike" => font.is_struck = is_set,
        _ => {}
    }
}
