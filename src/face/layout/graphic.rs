//! Moves and resizes the children of a flow that are not texts.

use std::fmt::Write;

use kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape};

use super::engine::LayoutEngine;
use super::nodes::LayoutNode;
use crate::drawing::get_scale_factors;
use crate::face::flow::Resizer;
use crate::face::instance::{FlowChild, PageNode, ResizeMode, ShapeElement};
use crate::face::svg::get_name;
use crate::strings::escape_xml;

/// The attributes that the new geometry of a shape replaces.
const GEOMETRY_ATTRIBUTES: [&str; 15] = [
    "x", "y", "width", "height", "rx", "ry", "cx", "cy", "r", "d", "points", "x1", "y1", "x2", "y2",
];
/// A size that differs by less than this fraction is the same size.
const SIZE_TOLERANCE: f64 = 1e-5;

impl<'a> LayoutEngine<'a, '_> {
    /// Lays `child` out in `target`. `to_flow` is that of its flow.
    pub(super) fn place_resizable(
        &mut self,
        child: &'a FlowChild<'a>,
        target: Rect,
        to_flow: Affine,
        output: &mut Vec<LayoutNode<'a>>,
    ) {
        let drawn = child.drawn_bounds.unwrap_or(target);
        let translation = Affine::translate(target.origin() - drawn.origin());
        let size_change = (target.size() - drawn.size()).to_vec2().length();
        if size_change <= drawn.size().max_side() * SIZE_TOLERANCE {
            let nodes = self.lay_out_nodes(&child.nodes);
            return push_transformed(nodes, translation, to_flow, output);
        }
        let transform = match child.resize_mode {
            ResizeMode::GeometryAndUnits => Resizer::compute_stretch(drawn, target),
            _ => translation,
        };
        let resizer = Resizer::new(drawn, target, &collect_points(child, drawn));
        // Maps a point in the units of an element to where it must be, before `transform` applies.
        let create_mapping = |to_flow: Affine| {
            let from_flow = (transform * to_flow).inverse();
            move |point: Point| from_flow * resizer.map_point(to_flow * point)
        };
        let mut nodes = Vec::with_capacity(child.nodes.len());
        for node in &child.nodes {
            match node {
                PageNode::Shape(shape) => {
                    let markup = format_shape(shape, &create_mapping(shape.to_flow), transform);
                    nodes.push(LayoutNode::Markup(markup.into()));
                }
                PageNode::Image(element) => nodes.push(LayoutNode::Image {
                    element,
                    resized_bounds: element
                        .to_flow
                        .map(|to_flow| map_rect(element.bounds, &create_mapping(to_flow))),
                }),
                _ => self.lay_out_node(node, &mut nodes),
            }
        }
        push_transformed(nodes, transform, to_flow, output);
    }
}

/// Appends `nodes` under `transform`, which is in the units of the outermost flow. `to_flow` maps the units
/// of their parent element to those.
pub(super) fn push_transformed<'a>(
    nodes: Vec<LayoutNode<'a>>,
    transform: Affine,
    to_flow: Affine,
    output: &mut Vec<LayoutNode<'a>>,
) {
    if transform == Affine::IDENTITY {
        return output.extend(nodes);
    }
    let local_transform = to_flow.inverse() * transform * to_flow;
    let [a, b, c, d, e, f] = local_transform.as_coeffs().map(|value| value as f32);
    let start_tag = format!(r#"<g transform="matrix({a} {b} {c} {d} {e} {f})">"#);
    output.push(LayoutNode::Markup(start_tag.into()));
    output.extend(nodes);
    output.push(LayoutNode::Markup("</g>".into()));
}

/// The points that shape the corners of `child`. One that is an ellipse has no corners, and so no points.
fn collect_points(child: &FlowChild, drawn: Rect) -> Vec<Point> {
    let mut points = Vec::new();
    for node in &child.nodes {
        let PageNode::Shape(shape) = node else {
            continue;
        };
        let outline = shape.to_flow * shape.outline.clone();
        let is_ellipse = matches!(get_name(shape.node), "circle" | "ellipse");
        if is_ellipse && outline.bounding_box().area() > drawn.area() / 2.0 {
            return Vec::new();
        }
        for element in outline.elements() {
            match *element {
                PathEl::MoveTo(end) | PathEl::LineTo(end) => points.push(end),
                PathEl::QuadTo(control, end) => points.extend([control, end]),
                PathEl::CurveTo(first, second, end) => points.extend([first, second, end]),
                PathEl::ClosePath => {}
            }
        }
    }
    points
}

fn map_rect(bounds: Rect, map_point: &dyn Fn(Point) -> Point) -> Rect {
    Rect::from_points(
        map_point(bounds.origin()),
        map_point(Point::new(bounds.x1, bounds.y1)),
    )
}

fn map_path(path: &BezPath, map_point: &dyn Fn(Point) -> Point) -> BezPath {
    let map_element = |element| match element {
        PathEl::MoveTo(end) => PathEl::MoveTo(map_point(end)),
        PathEl::LineTo(end) => PathEl::LineTo(map_point(end)),
        PathEl::QuadTo(control, end) => PathEl::QuadTo(map_point(control), map_point(end)),
        PathEl::CurveTo(first, second, end) => {
            PathEl::CurveTo(map_point(first), map_point(second), map_point(end))
        }
        PathEl::ClosePath => PathEl::ClosePath,
    };
    path.iter().map(map_element).collect()
}

/// Serializes `shape` with its points mapped. Its corner radii undo the stretch of `transform`.
fn format_shape(
    shape: &ShapeElement,
    map_point: &dyn Fn(Point) -> Point,
    transform: Affine,
) -> String {
    let bounds = map_rect(shape.outline.bounding_box(), map_point);
    let mut markup = match get_name(shape.node) {
        name @ ("rect" | "svg") => {
            let (scale_x, scale_y) =
                get_scale_factors(shape.to_flow.inverse() * transform * shape.to_flow);
            format!(
                r#"<{name} x="{}" y="{}" width="{}" height="{}" rx="{}" ry="{}""#,
                bounds.x0 as f32,
                bounds.y0 as f32,
                bounds.width() as f32,
                bounds.height() as f32,
                shape.corner_radii.width / scale_x,
                shape.corner_radii.height / scale_y
            )
        }
        "circle" | "ellipse" => format!(
            r#"<ellipse cx="{}" cy="{}" rx="{}" ry="{}""#,
            bounds.center().x,
            bounds.center().y,
            bounds.width() / 2.0,
            bounds.height() / 2.0
        ),
        name => {
            let mut outline = map_path(&shape.outline, map_point);
            // Its outline was read as that of a polygon.
            if name == "polyline" {
                outline.pop();
            }
            format!(r#"<path d="{}""#, outline.to_svg())
        }
    };
    for attribute in shape.node.attributes() {
        let name = attribute.name();
        if attribute.namespace().is_none() && !GEOMETRY_ATTRIBUTES.contains(&name) {
            let _ = write!(markup, r#" {name}="{}""#, escape_xml(attribute.value()));
        }
    }
    // The content of a viewport follows as other nodes.
    markup
        + if get_name(shape.node) == "svg" {
            ">"
        } else {
            "/>"
        }
}
