//! Records how the children of a flow were drawn, before conditions remove some and fields replace others.

use kurbo::{Rect, Shape, Size};
use roxmltree::Node;

use super::predicates::is_text_element;
use super::rewriter::Rewriter;
use crate::face::svg::{
    BoundsReader, CoordinateSpace, get_name, is_graphics_element, parse_url_id, resolve_font_sizes,
};
use crate::face::template::annotations::{self, DrawnExtent};
use crate::face::template::label::Binding;
use crate::face::template::tags::has_token;

/// The distance from the top of a line to its baseline, in ems. No font has been loaded yet.
const ESTIMATED_ASCENT: f64 = 0.95;

impl<'a, 'input> Rewriter<'a, 'input> {
    /// Annotates `flow` with its extent, and ranks its children if a label declares it.
    pub(super) fn write_flow_annotations(&mut self, flow: Node<'a, 'input>, binding: &Binding) {
        let space = get_own_space(flow);
        let children: Vec<_> = flow
            .children()
            .filter(|child| is_graphics_element(*child))
            .collect();
        let measure_shapes = |child: &Node<'a, 'input>| {
            self.measure_drawn(*child, space, &|text| self.find_text_frame(text, space))
        };
        let measure_anchors = |child: &Node<'a, 'input>| {
            let has_anchor =
                |node| is_text_element(node) && self.find_text_frame(node, space).is_none();
            child
                .descendants()
                .any(has_anchor)
                .then(|| self.measure_position(*child, space))?
        };
        let unite = |union: Rect, bounds| union.union(bounds);
        let extent = DrawnExtent {
            background: children
                .iter()
                .find(|child| is_background(**child))
                .and_then(measure_shapes),
            shapes: children.iter().filter_map(measure_shapes).reduce(unite),
            text_anchors: children.iter().filter_map(measure_anchors).reduce(unite),
        };
        self.write_attribute(annotations::DRAWN_EXTENT, &extent.to_string());
        // A loop or a branch decides the order by itself.
        let has_statements = flow
            .children()
            .any(|child| child.is_text() && child.text().is_some_and(has_token));
        if let Some(direction) = binding.get_attribute(annotations::FLOW)
            && !has_statements
        {
            let is_wrapping = binding
                .get_declaration("flex-wrap")
                .is_some_and(|mode| mode != "nowrap");
            let measure_child = |child| Some((child, self.measure_position(child, space)?));
            let mut positions: Vec<_> = children.into_iter().filter_map(measure_child).collect();
            sort_by_position(&mut positions, direction == "row", is_wrapping);
            let ranks = positions.iter().enumerate();
            self.flow_orders
                .extend(ranks.map(|(rank, (child, _))| (child.id(), rank)));
        }
    }

    /// The bounds of `node` in `space`, where a text without a frame is as wide as a point.
    pub(super) fn measure_position(
        &self,
        node: Node<'a, 'input>,
        space: CoordinateSpace,
    ) -> Option<Rect> {
        self.measure_drawn(node, space, &|text| {
            self.find_text_frame(text, space)
                .or_else(|| self.estimate_first_line(text, space))
        })
    }

    fn measure_drawn(
        &self,
        node: Node<'a, 'a>,
        space: CoordinateSpace,
        measure_text: &dyn Fn(Node<'a, 'a>) -> Option<Rect>,
    ) -> Option<Rect> {
        let reader = BoundsReader {
            get_property: &|node, property| self.cascade.get_declarations(node).get_value(property),
            ids: &self.ids,
            measure_text,
        };
        reader.measure_element(node, space)
    }

    fn find_text_frame(&self, text: Node<'a, 'a>, space: CoordinateSpace) -> Option<Rect> {
        let shape_inside = self
            .cascade
            .get_declarations(text)
            .get_value("shape-inside");
        let frame = match shape_inside.and_then(parse_url_id) {
            Some(id) => *self.ids.get(id)?,
            None => text
                .children()
                .find(|child| get_name(*child) == "flowRegion")?
                .first_element_child()?,
        };
        Some(space.read_transformed_outline(frame)?.bounding_box())
    }

    fn estimate_first_line(&self, text: Node<'a, 'a>, space: CoordinateSpace) -> Option<Rect> {
        let first_span = text.first_element_child().unwrap_or(text);
        let is_positioned = first_span.has_attribute("x") || first_span.has_attribute("y");
        let start = space.read_point(if is_positioned { first_span } else { text }, "x", "y")?;
        let font_size = resolve_font_sizes(self.cascade.list_font_sizes(first_span)).unwrap_or(0.0);
        let top = start - (0.0, font_size * ESTIMATED_ASCENT);
        Some(Rect::from_origin_size(top, Size::new(0.0, font_size)))
    }
}

/// A space whose "page" is the user space of `node`.
fn get_own_space(node: Node) -> CoordinateSpace {
    // A placeholder in a transform or in the page's size matters only to percentages.
    let viewport_size = CoordinateSpace::from_element(node)
        .unwrap_or_default()
        .viewport_size;
    CoordinateSpace {
        viewport_size,
        ..CoordinateSpace::default()
    }
}

fn is_background(node: Node) -> bool {
    node.has_attribute(annotations::BACKGROUND)
        || Binding::from_element(node)
            .get_attribute(annotations::BACKGROUND)
            .is_some()
}

/// Sorts along the flow's direction, and line by line if it `is_wrapping`.
fn sort_by_position(children: &mut [(Node, Rect)], is_row: bool, is_wrapping: bool) {
    let get_main_start = |bounds: Rect| if is_row { bounds.x0 } else { bounds.y0 };
    let get_cross_range = |bounds: Rect| match is_row {
        true => bounds.y0..bounds.y1,
        false => bounds.x0..bounds.x1,
    };
    let sort_line = |line: &mut [(Node, Rect)]| {
        line.sort_by(|(_, a), (_, b)| get_main_start(*a).total_cmp(&get_main_start(*b)))
    };
    if !is_wrapping {
        return sort_line(children);
    }
    // The box and the background span every line, so a line ends where its shortest child does.
    children.sort_by(|(_, a), (_, b)| {
        get_cross_range(*a)
            .start
            .total_cmp(&get_cross_range(*b).start)
    });
    let mut line_start = 0;
    let mut line_end = f64::MAX;
    for index in 0..children.len() {
        let range = get_cross_range(children[index].1);
        if range.start >= line_end {
            sort_line(&mut children[line_start..index]);
            line_start = index;
            line_end = f64::MAX;
        }
        line_end = line_end.min(range.end);
    }
    sort_line(&mut children[line_start..]);
}
