//! Reads a custom cut line from the SVG file that a set's `shape` names.
//!
//! The path has a non-zero area and all its transforms applied. It is not yet scaled to the set's `size`.

use std::path::Path;

use kurbo::{BezPath, Shape};

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::geometry::{to_affine, to_kurbo};
use crate::input::Files;
use crate::svg;

/// Returns the shape with the largest area in the file at `path`, so that guides and stray marks are ignored.
pub(crate) fn read_outline(files: &Files, path: &Path) -> Result<BezPath> {
    let source = files.read_text(path)?;
    let document = svg::parse_svg(&source.text, &source)?;
    let tree = svg::parse_shapes(&document)
        .map_err(|diagnostic| diagnostic.set_default_span(&source.get_line_span(1)))?;
    let mut shapes = Vec::new();
    collect_shapes(tree.root(), &mut shapes);
    // The sign of an area depends on the direction of the path.
    let compute_area = |shape: &BezPath| shape.area().abs();
    let largest_shape = shapes
        .into_iter()
        .max_by(|left, right| compute_area(left).total_cmp(&compute_area(right)));
    largest_shape
        .filter(|shape| compute_area(shape) > 0.0)
        .ok_or_else(|| {
            Diagnostic::new(
                Code::Manifest,
                format!("`{}` contains no shape with an area", path.display()),
            )
            .add_hint("draw the outline as one closed shape")
        })
}

/// Appends every path under `group` to `shapes`, in the coordinates of the document.
fn collect_shapes(group: &usvg::Group, shapes: &mut Vec<BezPath>) {
    for node in group.children() {
        match node {
            usvg::Node::Group(child_group) => collect_shapes(child_group, shapes),
            usvg::Node::Path(path) => {
                shapes.push(to_affine(path.abs_transform()) * to_kurbo(path.data()));
            }
            usvg::Node::Image(_) | usvg::Node::Text(_) => {}
        }
    }
}
