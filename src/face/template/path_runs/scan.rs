//! Finds the runs of paths in a drawing's text with a streaming parser, which needs no memory for a tree.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};

use super::run::{PathRun, RunPath};
use crate::drawing::Color;

/// A shorter run costs less than its placeholder.
const MIN_RUN_BYTES: usize = 200;
const START_DELIMITER: &str = "<path";
const END_DELIMITER: &str = "/>";

/// A `<path>` element that can be part of a run.
struct PathElement<'a> {
    range: Range<usize>,
    path: RunPath,
    id: Option<&'a str>,
    /// The attributes that must be equal in a run.
    shared_attributes: Vec<(&'a str, &'a str)>,
}

/// Returns `None` if `text` is not well-formed.
pub(super) fn find_path_runs(text: &str) -> Option<Vec<PathRun>> {
    let referenced_ids = LazyCell::new(|| collect_fragment_names(text));
    let can_omit_id = |id: &str| !may_be_label(id) && !referenced_ids.contains(id);
    let mut reader = quick_xml::Reader::from_str(text);
    let mut runs: Vec<PathRun> = Vec::new();
    let mut last_attributes = Vec::new();
    loop {
        let element = match reader.read_event().ok()? {
            Event::Empty(tag) if tag.name().0 == "path" => read_path_element(text, &tag),
            Event::Eof => break,
            _ => None,
        };
        let Some(element) = element.filter(|element| element.id.is_none_or(can_omit_id)) else {
            continue;
        };
        if let Some(run) = runs.last_mut()
            && element.shared_attributes == last_attributes
            && element.path.fill.is_some() == run.paths[0].fill.is_some()
            && text[run.range.end..element.range.start]
                .trim_ascii()
                .is_empty()
        {
            run.range.end = element.range.end;
            run.paths.push(element.path);
            continue;
        }
        runs.pop_if(|run| run.range.len() < MIN_RUN_BYTES);
        runs.push(PathRun {
            attributes: format_attributes(&element),
            range: element.range,
            paths: vec![element.path],
        });
        last_attributes = element.shared_attributes;
    }
    runs.pop_if(|run| run.range.len() < MIN_RUN_BYTES);
    Some(runs)
}

/// Whether `property` only changes the paint of a path, and makes usvg create no group for it.
pub(super) fn is_paint_property(property: &str) -> bool {
    property.starts_with("fill")
        || property.starts_with("stroke")
        || matches!(property, "clip-rule" | "paint-order" | "shape-rendering")
}

/// Returns `None` if `tag`, which borrows from `text`, has an attribute that a run cannot represent.
fn read_path_element<'a>(text: &'a str, tag: &BytesStart) -> Option<PathElement<'a>> {
    let get_range = |part: &str| text.substr_range(part).map(Range::from);
    let mut data = None;
    let mut fill = None;
    let mut id = None;
    let mut shared_attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute.ok()?;
        let name = &text[get_range(attribute.key.0)?];
        let value_range = get_range(&attribute.value)?;
        let value = &text[value_range.clone()];
        match name {
            "d" if !value.contains('&') => data = Some(value_range),
            "id" => id = Some(value),
            "fill" if let Some(color) = parse_opaque_color(value) => fill = Some(color),
            // Inkscape's notes for its own tools.
            "sodipodi:nodetypes" | "inkscape:connector-curvature" => {}
            _ if value.contains(['"', '\n']) => return None,
            _ if is_paint_property(name) || matches!(name, "class" | "style") => {
                shared_attributes.push((name, value));
            }
            _ => return None,
        }
    }
    let attributes_range = get_range(tag.attributes_raw())?;
    let path = RunPath { data: data?, fill };
    Some(PathElement {
        range: attributes_range.start - START_DELIMITER.len()
            ..attributes_range.end + END_DELIMITER.len(),
        path,
        id,
        shared_attributes,
    })
}

fn parse_opaque_color(value: &str) -> Option<Color> {
    let color: svgtypes::Color = value.parse().ok()?;
    (value.starts_with('#') && color.alpha == u8::MAX)
        .then(|| Color::from_rgba(color.red, color.green, color.blue, color.alpha))
}

fn format_attributes(element: &PathElement) -> String {
    // Each path replaces this colour with its own.
    let fill = element.path.fill.map(|_| ("fill", "#000"));
    let attributes = element.shared_attributes.iter().copied().chain(fill);
    attributes
        .flat_map(|(name, value)| [" ", name, "=\"", value, "\""])
        .collect()
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

/// A binding has punctuation, which Illustrator escapes as `_xHH_`.
fn may_be_label(id: &str) -> bool {
    !id.chars().all(is_name_character) || id.contains("_x")
}

/// Each name that follows a `#`. They include every id that a link or a selector refers to.
fn collect_fragment_names(text: &str) -> HashSet<&str> {
    text.split('#')
        .skip(1)
        .filter_map(|rest| rest.split(|character| !is_name_character(character)).next())
        .collect()
}
