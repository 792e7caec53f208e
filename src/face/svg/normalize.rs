//! Resolves the CSS that affects geometry into attributes, once per template.
//!
//! Afterwards the `transform*` attributes hold the values that win the cascade, and an element
//! with a length in `em` or `ex` lists the font sizes that apply to it. No line number changes, and usvg
//! computes the same values as before. Values are copied as text, so they may hold placeholders.

use std::ops::Range;

use roxmltree::{Document, Node};

use super::css::convert_value;
use super::element::get_name;
use super::length::resolve_font_sizes;
use super::style::Cascade;
use crate::strings::escape_xml;

/// Holds the font sizes declared from the root down to an element, separated by semicolons.
pub(crate) const FONT_SIZES_ATTRIBUTE: &str = "data-font-sizes";

const LENGTH_ATTRIBUTES: [&str; 9] = ["x", "y", "width", "height", "cx", "cy", "r", "rx", "ry"];
pub(crate) const TRANSFORM_PROPERTIES: [&str; 3] =
    ["transform", "transform-origin", "transform-box"];

/// Returns the normalized text of `document`, or `None` if it is already normal. CSS for which
/// `has_control_flow` is true has no single value, and is left to usvg.
pub(crate) fn normalize_geometry(
    document: &Document,
    has_control_flow: impl Fn(&str) -> bool,
) -> Option<String> {
    let cascade = Cascade::new(document);
    let style_elements = document
        .descendants()
        .filter(|node| get_name(*node) == "style");
    let style_sheets: String = style_elements.filter_map(|node| node.text()).collect();
    let has_transform_rule = style_sheets.contains("transform") && !has_control_flow(&style_sheets);
    let root_font_size = resolve_font_sizes(cascade.list_font_sizes(document.root_element()));
    let mut edits = Vec::new();
    for node in document.descendants().filter(Node::is_element) {
        let style = node.attribute("style").unwrap_or_default();
        let mut origin = node.attribute("transform-origin");
        // Most elements declare no transform, and need no cascade.
        if (has_transform_rule || style.contains("transform")) && !has_control_flow(style) {
            let declarations = cascade.get_declarations(node);
            origin = declarations.get_value("transform-origin");
            for property in TRANSFORM_PROPERTIES {
                let value = declarations
                    .get_value(property)
                    .filter(|value| !has_control_flow(value));
                edits.extend(value.map(|value| create_attribute_edit(node, property, value)));
            }
        }
        let lengths = node
            .attributes()
            .filter(|attribute| LENGTH_ATTRIBUTES.contains(&attribute.name()));
        for length in lengths
            .clone()
            .filter(|length| length.value().ends_with("rem"))
        {
            let value = root_font_size.map(|size| convert_value(length.value(), size));
            edits.extend(value.map(|value| create_attribute_edit(node, length.name(), &value)));
        }
        let mut values = lengths.map(|attribute| attribute.value()).chain(origin);
        if values.any(|value| value.contains("em") || value.contains("ex")) {
            let font_sizes = cascade.list_font_sizes(node).join(";");
            edits.push(create_attribute_edit(
                node,
                FONT_SIZES_ATTRIBUTE,
                &font_sizes,
            ));
        }
    }
    (!edits.is_empty()).then(|| apply_edits(document.input_text(), edits))
}

/// The range of text to replace, and its replacement, that set the attribute `name` of `node`.
pub(crate) fn create_attribute_edit(node: Node, name: &str, value: &str) -> (Range<usize>, String) {
    let text = node.document().input_text();
    let start = node.range().start;
    let name_end = start
        + text[start..]
            .find([' ', '\t', '\r', '\n', '/', '>'])
            .unwrap_or_default();
    let range = node
        .attribute_node(name)
        .map_or(name_end..name_end, |attribute| attribute.range());
    let line_breaks = "\n".repeat(text[range.clone()].matches('\n').count());
    (
        range,
        format!(
            " {name}=\"{}\"{line_breaks}",
            escape_xml(value).replace('\n', " ")
        ),
    )
}

/// Replaces each range of `text`. The ranges must not overlap.
pub(crate) fn apply_edits(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let mut output = String::with_capacity(text.len());
    let mut offset = 0;
    for (range, replacement) in edits {
        output.extend([&text[offset..range.start], &replacement]);
        offset = range.end;
    }
    output + &text[offset..]
}
