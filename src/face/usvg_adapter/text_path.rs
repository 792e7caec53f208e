//! Replaces the path of each `<textPath>` with a polyline of short segments.
//!
//! usvg finds a letter's position on a segment only to within half a pixel of the page. Where the page's unit
//! is the millimetre, that spaces letters visibly unevenly. On short segments it cannot err by more than half
//! of one.

use std::fmt::Write;

use kurbo::{BezPath, ParamCurve, ParamCurveArclen, PathEl, Shape};
use roxmltree::{Document, Node};

use super::markers::TEXT_PATH_PREFIX;
use crate::face::svg::{CoordinateSpace, collect_ids, get_href_id, get_name};
use crate::strings::escape_xml;

/// The length of a segment, as a fraction of the path's largest coordinate. With shorter segments, rounding to
/// usvg's `f32` would turn the letters.
const RELATIVE_SEGMENT_LENGTH: f64 = 4e-4;
const MAX_SEGMENTS_PER_PATH: f64 = 10_000.0;
/// The paths of a page share this many segments, so that very many of them are less exact instead of slow.
const MAX_SEGMENTS_PER_PAGE: f64 = 500_000.0;

/// Returns the markup of `document` with polylines, or `None` if it has no text on a path.
pub(crate) fn subdivide_text_paths(document: &Document) -> Option<String> {
    let text_paths: Vec<_> = document
        .descendants()
        .filter(|node| get_name(*node) == "textPath")
        .collect();
    if text_paths.is_empty() {
        return None;
    }
    let max_segment_count =
        MAX_SEGMENTS_PER_PATH.min(MAX_SEGMENTS_PER_PAGE / text_paths.len() as f64);
    let ids = collect_ids(document);
    let markup = document.input_text();
    let mut output = String::with_capacity(markup.len());
    let mut definitions = String::new();
    let mut offset = 0;
    for (index, text_path) in text_paths.into_iter().enumerate() {
        let href = text_path
            .attributes()
            .find(|attribute| attribute.name() == "href");
        let target = get_href_id(text_path).and_then(|id| ids.get(id));
        if let Some((href, target)) = href.zip(target)
            && let Some(attributes) = format_polyline(*target, max_segment_count)
        {
            let id = format!("{TEXT_PATH_PREFIX}{index}");
            let _ = write!(definitions, r#"<path id="{id}" {attributes}/>"#);
            output.extend([&markup[offset..href.range_value().start], "#", &id]);
            offset = href.range_value().end;
        }
    }
    let root_end = markup.rfind("</")?;
    output.extend([
        &markup[offset..root_end],
        "<defs>",
        &definitions,
        "</defs>",
        &markup[root_end..],
    ]);
    Some(output)
}

/// The attributes of a `<path>` that follows `shape`.
fn format_polyline(shape: Node, max_segment_count: f64) -> Option<String> {
    let outline = CoordinateSpace::from_element(shape)?.read_transformed_outline(shape)?;
    let mut attributes = String::from("d=\"");
    for element in subdivide_path(&outline, max_segment_count)? {
        let (command, point) = match element {
            PathEl::MoveTo(point) => ('M', point),
            _ => ('L', element.end_point()?),
        };
        let _ = write!(attributes, "{command}{} {}", point.x as f32, point.y as f32);
    }
    attributes.push('"');
    if let Some(length) = shape.attribute("pathLength") {
        let _ = write!(attributes, r#" pathLength="{}""#, escape_xml(length));
    }
    Some(attributes)
}

/// Returns `None` if `path` has no finite length.
fn subdivide_path(path: &BezPath, max_segment_count: f64) -> Option<BezPath> {
    let bounds = path.bounding_box();
    let max_coordinate = [bounds.x0, bounds.y0, bounds.x1, bounds.y1]
        .into_iter()
        .fold(0.0, |max, coordinate| coordinate.abs().max(max));
    let min_step = max_coordinate * RELATIVE_SEGMENT_LENGTH;
    let length = Some(min_step)
        .filter(|step| step.is_normal())
        .map(|step| path.perimeter(step))
        .filter(|length| length.is_normal())?;
    let step = min_step.max(length / max_segment_count);
    let mut polyline = BezPath::new();
    for segment in path.segments() {
        if polyline.current_position() != Some(segment.start()) {
            polyline.move_to(segment.start());
        }
        let count = (segment.arclen(step) / step).ceil() as u32;
        for index in 1..count {
            polyline.line_to(segment.eval(f64::from(index) / f64::from(count)));
        }
        polyline.line_to(segment.end());
    }
    Some(polyline)
}
