//! Corrections for markup that drawing programs write, and that usvg or a placeholder would get wrong.

use std::collections::HashSet;
use std::ops::Range;

use roxmltree::{Document, Node, NodeId};

use super::predicates::{get_clone_target, is_text_element};
use crate::face::svg::{
    Cascade, CoordinateSpace, Declarations, IdMap, get_name, iter_references, iter_text,
    parse_length, resolve_font_sizes,
};
use crate::face::template::label::{Binding, INKSCAPE_NAMESPACE};
use crate::face::template::tags::has_token;

/// Figma repeats each colour in the Display P3 space, which usvg would paint black.
pub(crate) fn is_wide_gamut(css: &str) -> bool {
    css.contains("color(display-p3")
}

/// Removes the `icc-color()` that Inkscape's colour management appends to `color`.
pub(crate) fn strip_icc_color(color: &str) -> &str {
    if color.ends_with(')') {
        color.split("icc-color(").next().unwrap_or(color).trim_end()
    } else {
        color
    }
}

/// Converts the width of a non-scaling stroke, such as a hairline, to the units of `node`.
pub(crate) fn resolve_non_scaling_stroke<'a>(
    node: Node<'a, '_>,
    declarations: &Declarations,
    cascade: &Cascade<'a>,
) -> Option<f64> {
    declarations
        .get_value("vector-effect")
        .filter(|effect| *effect == "non-scaling-stroke")?;
    // An unknown font size makes only a width in ems invalid.
    let font_size = resolve_font_sizes(cascade.list_font_sizes(node)).unwrap_or(f64::NAN);
    let width = parse_length(
        declarations.get_value("stroke-width").unwrap_or("1"),
        font_size,
        100.0,
    )?;
    let scale = CoordinateSpace::from_element(node)?
        .to_page
        .determinant()
        .abs()
        .sqrt();
    Some(width / scale).filter(|width| width.is_finite())
}

/// Converts `href`, which drawing programs write as a URL, to a path.
pub(crate) fn convert_url_to_path(href: &str) -> String {
    if href.starts_with("data:") {
        return href.to_owned();
    }
    let path = percent_encoding::percent_decode_str(href.strip_prefix("file://").unwrap_or(href))
        .decode_utf8_lossy();
    // On Windows the URL has a slash before the drive.
    path.strip_prefix('/')
        .filter(|rest| rest.get(1..2) == Some(":"))
        .unwrap_or(&path)
        .to_owned()
}

/// Whether `node` is a `flowRoot` or a part of one. A line break in its markup is a space, but the line breaks of
/// a field are kept, as in the boxes that Inkscape writes today.
pub(crate) fn is_flow_root_content(node: Node) -> bool {
    get_name(node).starts_with("flow")
}

/// Whether `node` shows an image from `<defs>`, which is how Affinity places one.
pub(crate) fn is_image_clone(node: Node, ids: &IdMap) -> bool {
    get_clone_target(node, ids).is_some_and(|target| get_name(target) == "image")
}

/// Returns the `line-height` that gives `node` the meaning it had before Inkscape 0.92, if its file is that old.
/// A percentage then applied to each line's own font size, and the size of the whole text did not count.
pub(crate) fn convert_legacy_line_height<'a>(
    node: Node<'a, '_>,
    declarations: &Declarations<'a>,
    cascade: &Cascade<'a>,
) -> Option<String> {
    let text = node
        .ancestors()
        .take(2)
        .find(|node| is_text_element(*node))?;
    let version = node
        .document()
        .root_element()
        .attribute((INKSCAPE_NAMESPACE, "version"))?;
    let minor_version = version
        .strip_prefix("0.")?
        .split(|c: char| !c.is_ascii_digit())
        .next()?;
    if minor_version.parse::<u32>().ok()? >= 92 {
        return None;
    }
    if node == text && node.first_element_child().is_some() {
        return Some("0".into());
    }
    let height = declarations
        .get_value("line-height")
        .or_else(|| cascade.get_declarations(text).get_value("line-height"))?;
    let percentage = height
        .strip_suffix('%')
        .and_then(|number| number.parse::<f64>().ok());
    Some(percentage.map_or_else(|| height.to_owned(), |number| (number / 100.0).to_string()))
}

/// The spans that are positioned after a placeholder on the same line. Illustrator and Affinity position each
/// kerned pair, and those positions are wrong once the placeholder is replaced.
pub(crate) fn collect_stale_spans(document: &Document) -> HashSet<NodeId> {
    let mut spans = HashSet::new();
    for text in document.descendants().filter(|node| is_text_element(*node)) {
        let mut baseline = None;
        let mut follows_placeholder = false;
        for node in text.descendants() {
            // Affinity repeats the baseline for each letter.
            let Some(y) = node
                .attribute("y")
                .and_then(|list| list.split_whitespace().next())
            else {
                follows_placeholder |= node.is_text() && node.text().is_some_and(has_token);
                continue;
            };
            if baseline != Some(y) {
                baseline = Some(y);
                follows_placeholder = false;
            } else if follows_placeholder
                && get_name(node) == "tspan"
                && !node.has_attribute("text-anchor")
            {
                spans.insert(node.id());
            }
        }
    }
    spans
}

/// The ids that a dynamic text or one of its ancestors refers to.
pub(crate) fn collect_dynamic_text_references<'a>(document: &'a Document) -> HashSet<&'a str> {
    let is_dynamic_text = |node: &Node| {
        is_text_element(*node)
            && (iter_text(*node).any(has_token) || Binding::from_element(*node).content.is_some())
    };
    let mut visited = HashSet::new();
    document
        .descendants()
        .filter(is_dynamic_text)
        .flat_map(|text| text.ancestors())
        .filter(|node| visited.insert(node.id()))
        .flat_map(iter_references)
        .collect()
}

/// Returns a horizontal range as wide as the page, if `filter` is a shadow or blur on a dynamic text.
/// Figma sizes the region for the placeholder, so it would cut off a longer value.
pub(crate) fn widen_filter_region(
    filter: Node,
    dynamic_text_references: &HashSet<&str>,
) -> Option<Range<f64>> {
    if get_name(filter) != "filter" || filter.attribute("filterUnits") != Some("userSpaceOnUse") {
        return None;
    }
    let id = filter.attribute("id")?;
    let paints_whole_region = |primitive: Node| match get_name(primitive) {
        "feFlood" => primitive.attribute("flood-opacity") != Some("0"),
        name => matches!(name, "feTurbulence" | "feImage" | "feTile"),
    };
    if !dynamic_text_references.contains(id) || filter.children().any(paints_whole_region) {
        return None;
    }
    let space = CoordinateSpace::from_element(filter)?;
    let left = space.read_point(filter, "x", "y")?.x;
    let width = space.read_point(filter, "width", "height")?.x;
    Some(left.min(0.0)..(left + width).max(space.viewport_size.width))
}
