//! Splits the markup of an element into typed nodes and the markup between them. `flow_element` adds
//! the methods for flows.

use kurbo::{Affine, Size};
use roxmltree::Node;

use super::document::{AssetLoader, InstanceDocument};
use super::flow_structure::is_flow;
use super::image_element::read_image_element;
use super::nodes::{PageNode, ShapeElement, TextNode};
use super::text_element::read_text_element;
use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::expr::{RICH_END, RICH_START};
use crate::face::hash::StableHasher;
use crate::face::svg::{CoordinateSpace, get_name, is_external_image};
use crate::face::template::annotations;
use crate::geometry::Length;

pub(super) struct NodeReader<'a, 'r> {
    pub document: &'r InstanceDocument<'a>,
    pub assets: &'r mut dyn AssetLoader,
    pub report: &'r mut Report,
}

#[derive(Clone, Copy, Default)]
pub(super) struct NodeContext<'a> {
    /// The innermost flow around the element.
    pub flow: Option<EnclosingFlow<'a>>,
    /// That flow may resize the element's shapes and images.
    pub is_resizable: bool,
}

#[derive(Clone, Copy)]
pub(super) struct EnclosingFlow<'a> {
    pub node: Node<'a, 'a>,
    /// It maps to the units of the outermost flow, and not to the page.
    pub space: CoordinateSpace,
    /// The length on paper of one of those units.
    pub paper_unit: Length,
    /// The number of flows around the element.
    pub depth: usize,
}

impl EnclosingFlow<'_> {
    /// The coordinate space of `node`, which is in this flow. A transform that is not valid has been
    /// reported, and is ignored.
    pub(super) fn get_space(&self, node: Node) -> CoordinateSpace {
        let Some(parent) = node.parent_element().filter(|_| node != self.node) else {
            return self.space;
        };
        let parent_space = self.get_space(parent);
        parent_space.enter_element(node).unwrap_or(parent_space)
    }
}

impl<'a> NodeReader<'a, '_> {
    pub(super) fn read_nodes(
        &mut self,
        root: Node<'a, 'a>,
        context: NodeContext<'a>,
    ) -> Vec<PageNode<'a>> {
        let markup = root.document().input_text();
        let mut nodes = Vec::new();
        let mut offset = root.range().start;
        // The content of a nested viewport follows that viewport, and is not resized itself.
        let mut resizable_from = 0;
        for node in root.descendants().filter(Node::is_element) {
            let range = node.range();
            if range.start < offset {
                continue;
            }
            let context = NodeContext {
                is_resizable: context.is_resizable && range.start >= resizable_from,
                ..context
            };
            let Some(typed_nodes) = self.read_typed_nodes(node, context) else {
                continue;
            };
            nodes.push(PageNode::Markup(&markup[offset..range.start]));
            nodes.extend(typed_nodes);
            offset = range.end;
            if get_name(node) == "svg" {
                offset = range.start + get_start_tag(node).len();
                resizable_from = range.end;
            }
        }
        nodes.push(PageNode::Markup(&markup[offset..root.range().end]));
        nodes
    }

    /// Returns the nodes that replace `node`, or `None` if it stays markup.
    fn read_typed_nodes(
        &mut self,
        node: Node<'a, 'a>,
        context: NodeContext<'a>,
    ) -> Option<Vec<PageNode<'a>>> {
        let document = self.document;
        let resizing_flow = context.flow.filter(|_| context.is_resizable);
        let typed_node = match get_name(node) {
            "path" if let Some(index) = annotations::get_fragment_index(node) => self
                .assets
                .load_fragment(document.options, index, self.report)
                .map(PageNode::Fragment),
            name if name != "text" && !is_external_image(node) && !is_flow(node) => {
                let space = resizing_flow?.get_space(node);
                Some(PageNode::Shape(read_shape_element(node, space)?))
            }
            // A hidden flow stays markup, since it may hold definitions.
            "g" if document.is_display_none(node) => return None,
            "g" => {
                let flow = self
                    .read_flow_element(node, context)
                    .map_err(|error| error.set_default_span(&document.get_span(node)));
                let flow = self.report.record_error(flow);
                flow.map(|flow| PageNode::Flow(flow.into()))
            }
            // Its images and fonts need not exist.
            _ if document.is_display_none(node) => None,
            "text" => return Some(self.read_text_nodes(node, context)),
            _ => {
                let is_in_flow = context.flow.is_some();
                let image =
                    read_image_element(document, node, is_in_flow, self.assets, self.report);
                image.map(|mut image| {
                    image.to_flow = resizing_flow.map(|flow| flow.get_space(node).to_page);
                    PageNode::Image(image)
                })
            }
        };
        Some(Vec::from_iter(typed_node))
    }

    fn read_text_nodes(
        &mut self,
        node: Node<'a, 'a>,
        context: NodeContext<'a>,
    ) -> Vec<PageNode<'a>> {
        let document = self.document;
        let attach_span =
            |error: Diagnostic| error.set_default_span(&document.get_span(node).narrow_to("text"));
        let element = read_text_element(document, node, self.assets).map_err(attach_span);
        match self.report.record_error(element) {
            Some(Some(mut element)) => {
                // A flow moves the text, so its own position does not put it off the page.
                element.page_space.take_if(|_| context.flow.is_some());
                let uniform_key = self.read_uniform_key(node).map_err(attach_span);
                let text = TextNode {
                    element,
                    to_flow: context
                        .flow
                        .map_or(Affine::IDENTITY, |flow| flow.get_space(node).to_page),
                    uniform_key: self.report.record_error(uniform_key).flatten(),
                };
                vec![PageNode::Text(text.into())]
            }
            // usvg lays this text out, and has no rich text.
            Some(None) => node.document().input_text()[node.range()]
                .split([RICH_START, RICH_END])
                .map(PageNode::Markup)
                .collect(),
            None => Vec::new(),
        }
    }

    fn read_uniform_key(&self, text: Node) -> Result<Option<u64>> {
        let Some(index) = text.attribute(annotations::TEXT_INDEX) else {
            return Ok(None);
        };
        let mode = text
            .ancestors()
            .find_map(|node| node.attribute(annotations::SHRINK));
        match mode.unwrap_or_default().trim() {
            "" | "auto" => Ok(None),
            "uniform" => Ok(Some(
                StableHasher::default()
                    .write_integer(self.document.options.template.cache_key)
                    .write_text(index)
                    .finish(),
            )),
            other => Err(Diagnostic::new(
                Code::InvalidSvg,
                format!("`{other}` is not a `data-shrink`"),
            )
            .suggest_name(other, ["uniform", "auto"])),
        }
    }
}

/// The start tag of an element that has children.
pub(super) fn get_start_tag<'a>(node: Node<'a, 'a>) -> &'a str {
    let end = node
        .first_child()
        .map_or(node.range().end, |child| child.range().start);
    &node.document().input_text()[node.range().start..end]
}

fn read_shape_element<'a>(node: Node<'a, 'a>, space: CoordinateSpace) -> Option<ShapeElement<'a>> {
    if get_name(node) == "svg" && !node.has_children() {
        return None;
    }
    // A missing radius equals the other one.
    let select_name = |name, other_name| match node.has_attribute(name) {
        true => name,
        false => other_name,
    };
    let outline = space.read_geometry(node)?;
    let radii = space.read_point(node, select_name("rx", "ry"), select_name("ry", "rx"))?;
    let markup = match get_name(node) {
        "svg" => get_start_tag(node),
        _ => &node.document().input_text()[node.range()],
    };
    Some(ShapeElement {
        node,
        markup,
        outline,
        corner_radii: Size::new(radii.x, radii.y),
        to_flow: space.to_page,
    })
}
