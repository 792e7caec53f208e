//! Reads a group that has `data-flow`: its style, its area, and the role of each child.

use kurbo::{Affine, Rect, Shape};
use roxmltree::Node;

use super::document::InstanceDocument;
use super::flow_structure::{is_flow, is_flow_text, is_upright_item, iter_wrapped_elements};
use super::node_reader::{EnclosingFlow, NodeContext, NodeReader, get_start_tag};
use super::nodes::{FlowChild, FlowElement, FlowRole, PageNode, ResizeMode};
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::drawing::{get_max_scale, get_scale_factors};
use crate::expr::{MARKDOWN_FLAG, RICH_END, RICH_START};
use crate::face::flow::{FlowArea, FlowDirection, FlowStyle, LengthUnits};
use crate::face::svg::{
    BoundsReader, CoordinateSpace, get_box_id, get_href_id, get_name, is_graphics_element,
    iter_text, parse_url_id,
};
use crate::face::template::annotations;
use crate::limits;

const BOX_HINT: &str = "label a shape in the group `flow: box`, or name one with data-box=\"#id\"";

impl<'a> NodeReader<'a, '_> {
    pub(super) fn read_flow_element(
        &mut self,
        node: Node<'a, 'a>,
        context: NodeContext<'a>,
    ) -> Result<FlowElement<'a>> {
        let document = self.document;
        let flow = enter_flow(document, node, context)?;
        let is_nested = context.flow.is_some() && is_upright_item(node);
        let mut style = self.read_style(&[node], flow);
        style.set_direction(FlowDirection::parse_name(
            node.attribute(annotations::FLOW).unwrap_or_default(),
        )?);
        let box_node = find_box(document, node)?;
        let elements = node.children().filter(Node::is_element);
        let frame_ids: Vec<&str> = elements
            .clone()
            .filter(|child| get_name(*child) == "text")
            .filter_map(|text| {
                let declarations = document.get_declarations(text);
                parse_url_id(declarations.get_value("shape-inside")?)
            })
            .collect();
        let mut children: Vec<_> = elements
            .filter_map(|child| self.read_child(child, flow, box_node, &frame_ids))
            .collect();
        children.sort_by_key(|child| match child.role {
            FlowRole::Box => 0,
            FlowRole::Background => 1,
            _ => 2,
        });
        let area = match box_node {
            Some(box_node) => Some(measure_box(document, box_node, flow)?.into()),
            None if is_nested => None,
            None => Some(find_implicit_area(flow, &style, &children)?),
        };
        let start_tag = if node.has_children() {
            get_start_tag(node)
        } else {
            "<g>"
        };
        Ok(FlowElement {
            start_tag,
            style,
            area,
            to_flow: flow.space.to_page,
            paper_unit: flow.paper_unit,
            span: document.get_span(node),
            children,
        })
    }

    /// Reads the layout properties of `elements`, which wrap one another in `flow`, or are that flow.
    fn read_style(&mut self, elements: &[Node<'a, 'a>], flow: EnclosingFlow<'a>) -> FlowStyle {
        let document = self.document;
        let mut style = FlowStyle::default();
        for element in elements.iter().rev().copied() {
            let element_space = || flow.get_space(element).to_page;
            let units = LengthUnits {
                user_unit: get_max_scale(match is_flow(element) {
                    true => element_space(),
                    false => flow.space.to_page,
                }),
                get_font_size: &|| {
                    document.compute_text_style(element).font_size * get_max_scale(element_space())
                },
                paper_unit: flow.paper_unit,
            };
            // An attribute such as `width` is geometry, and not a property of the layout.
            let declarations = &document.get_declarations(element).0;
            for (property, value) in &declarations[element.attributes().len()..] {
                if let Err(error) = style.apply_declaration(property, value, &units) {
                    let span = document.get_span(element).narrow_to(property);
                    self.report.push(error.set_default_span(&span));
                }
            }
        }
        style
    }

    /// Returns `None` for a child that is hidden, or that is a blank image or group.
    fn read_child(
        &mut self,
        node: Node<'a, 'a>,
        flow: EnclosingFlow<'a>,
        box_node: Option<Node>,
        frame_ids: &[&str],
    ) -> Option<FlowChild<'a>> {
        let document = self.document;
        let elements: Vec<_> = iter_wrapped_elements(node).collect();
        let content = *elements.last()?;
        let has_annotation =
            |name: &str| elements.iter().any(|element| element.has_attribute(name));
        let is_text_frame = node
            .attribute("id")
            .is_some_and(|id| frame_ids.contains(&id));
        let role = match get_name(content) {
            _ if !is_graphics_element(node) => FlowRole::Definition,
            _ if elements.iter().any(|element| document.is_hidden(*element)) => return None,
            _ if has_annotation(annotations::BACKGROUND) => FlowRole::Background,
            _ if box_node.is_some_and(|box_node| elements.contains(&box_node)) => FlowRole::Box,
            _ if is_text_frame => FlowRole::Definition,
            "text" if is_flow_text(content) => FlowRole::Text,
            "g" if is_flow(content) && is_upright_item(content) => FlowRole::Flow,
            "image" if !content.has_attribute("width") && !content.has_attribute("height") => {
                FlowRole::UnsizedImage
            }
            _ => FlowRole::Graphic,
        };
        let is_resizable = match role {
            FlowRole::Definition | FlowRole::Text | FlowRole::Flow => false,
            FlowRole::Box | FlowRole::Background => get_name(content) != "use",
            _ => !matches!(get_name(content), "g" | "a" | "switch" | "use" | "text"),
        };
        let context = NodeContext {
            flow: Some(flow),
            is_resizable,
        };
        let nodes = self.read_nodes(node, context);
        let image = nodes.iter().find_map(|node| match node {
            PageNode::Image(image) => Some(image),
            _ => None,
        });
        let is_image = get_name(content) == "image" || has_annotation(annotations::IMAGE_FRAME);
        if is_image && image.is_none() {
            return None;
        }
        let drawn_bounds = match (role, image) {
            (FlowRole::Definition | FlowRole::Text | FlowRole::Flow, _) => None,
            // An image's attributes may leave out a side.
            (_, Some(image)) if get_name(content) == "image" => {
                measure_shapes(document, node, flow.space)
                    .filter(|bounds| !bounds.is_zero_area())
                    .or(image
                        .to_flow
                        .map(|to_flow| to_flow.transform_rect_bbox(image.bounds)))
            }
            _ => measure_shapes(document, node, flow.space),
        };
        let has_characters = || iter_text(node).any(|text| text.contains(is_printed_character));
        if role == FlowRole::Graphic && drawn_bounds.is_none() && !has_characters() {
            return None;
        }
        // A nested flow has read its own properties.
        let style = match nodes.get(1) {
            Some(PageNode::Flow(nested)) if elements.len() == 1 => nested.style.clone(),
            _ => self.read_style(&elements, flow),
        };
        let order = elements
            .iter()
            .find_map(|element| annotations::get_flow_order(*element));
        Some(FlowChild {
            role,
            nodes,
            style,
            order: order.unwrap_or(0),
            drawn_bounds,
            resize_mode: match is_resizable {
                true => select_resize_mode(document, node),
                false if role == FlowRole::Background => ResizeMode::GeometryAndUnits,
                false => ResizeMode::Uniform,
            },
        })
    }
}

fn enter_flow<'a>(
    document: &InstanceDocument,
    node: Node<'a, 'a>,
    context: NodeContext<'a>,
) -> Result<EnclosingFlow<'a>> {
    if let Some(outer) = context.flow {
        if outer.depth == limits::MAX_FLOW_DEPTH {
            let limit = format!("{} levels", limits::MAX_FLOW_DEPTH);
            return Err(limits::create_limit_error(
                "flows are nested too deeply",
                limit,
            ));
        }
        return Ok(EnclosingFlow {
            node,
            space: outer.get_space(node),
            depth: outer.depth + 1,
            ..outer
        });
    }
    let flows = node.descendants().filter(|node| is_flow(*node));
    let items = flows.flat_map(|flow| flow.children().filter(Node::is_element));
    if items.count() > limits::MAX_FLOW_ITEMS {
        return Err(limits::create_limit_error(
            "this flow and the flows in it have too many children",
            limits::MAX_FLOW_ITEMS,
        ));
    }
    let page_space = CoordinateSpace::from_element(node).unwrap_or_default();
    Ok(EnclosingFlow {
        node,
        space: CoordinateSpace {
            to_page: Affine::IDENTITY,
            ..page_space
        },
        paper_unit: document.get_page_unit() * get_scale_factors(page_space.to_page).1,
        depth: 1,
    })
}

fn is_printed_character(character: char) -> bool {
    !character.is_whitespace() && ![RICH_START, MARKDOWN_FLAG, RICH_END].contains(&character)
}

/// Stretched units distort a stroke, so a gradient follows a shape only if it has none.
fn select_resize_mode<'a>(document: &InstanceDocument<'a>, graphic: Node<'a, 'a>) -> ResizeMode {
    if !graphic.document().input_text()[graphic.range()].contains("url(") {
        return ResizeMode::Geometry;
    }
    let mut has_stroke = false;
    let mut has_paint_server = false;
    let mut has_region = false;
    for node in graphic.descendants().filter(Node::is_element) {
        let declarations = document.get_declarations(node);
        let get_reference = |property| declarations.get_value(property).and_then(parse_url_id);
        // A clip inside the graphic is resized with it.
        let is_outside = |id: &str| {
            let mut ids = graphic
                .descendants()
                .filter_map(|node| node.attribute("id"));
            ids.all(|own_id| own_id != id)
        };
        has_stroke |= declarations
            .get_value("stroke")
            .is_some_and(|stroke| stroke != "none");
        has_paint_server |= get_reference("fill").is_some();
        has_region |= get_reference("filter").is_some()
            || get_reference("mask").is_some()
            || get_reference("clip-path").is_some_and(is_outside);
    }
    if has_region || has_paint_server && !has_stroke {
        ResizeMode::GeometryAndUnits
    } else {
        ResizeMode::Geometry
    }
}

fn measure_shapes<'a>(
    document: &InstanceDocument<'a>,
    node: Node<'a, 'a>,
    parent_space: CoordinateSpace,
) -> Option<Rect> {
    // Layout measures every text that does not follow a path.
    let measure_text_path = |text: Node<'a, 'a>| {
        let path_id = text.descendants().find_map(get_href_id)?;
        let outline = parent_space.read_transformed_outline(*document.get_ids().get(path_id)?)?;
        let font_size = document.compute_text_style(text).font_size;
        Some(outline.bounding_box().inflate(font_size, font_size))
    };
    let reader = BoundsReader {
        get_property: &|node, property| document.get_declarations(node).get_value(property),
        ids: document.get_ids(),
        measure_text: &measure_text_path,
    };
    reader.measure_element(node, parent_space)
}

fn find_box<'a>(
    document: &InstanceDocument<'a>,
    flow: Node<'a, 'a>,
) -> Result<Option<Node<'a, 'a>>> {
    // Preparation moves a hidden child into a `<defs>`.
    let hidden_children = flow
        .children()
        .filter(|child| get_name(*child) == "defs")
        .flat_map(|definitions| definitions.children());
    let mut candidates = flow
        .children()
        .chain(hidden_children)
        .flat_map(iter_wrapped_elements);
    let Some(id) = get_box_id(flow) else {
        return Ok(candidates.find(|node| node.has_attribute(annotations::LABELLED_BOX)));
    };
    // A loop repeats an id, so the flow's own child wins.
    let own_child = candidates.find(|node| node.attribute("id") == Some(id));
    match own_child.or_else(|| document.get_ids().get(id).copied()) {
        Some(node) => Ok(Some(node)),
        None => {
            let message = format!("`data-box` refers to `#{id}`, which is not in this drawing");
            Err(Diagnostic::new(Code::InvalidSvg, message)
                .set_default_span(&document.get_span(flow).narrow_to(annotations::BOX))
                .add_hint("give a rectangle that id"))
        }
    }
}

/// A box is where it is drawn on the page. One that is only defined is in the units of its flow.
fn measure_box<'a>(
    document: &InstanceDocument<'a>,
    box_node: Node<'a, 'a>,
    flow: EnclosingFlow<'a>,
) -> Result<Rect> {
    let get_parent_space = || {
        let parent = box_node.parent_element()?;
        if parent == flow.node || get_name(parent) == "defs" {
            return Some(flow.space);
        }
        let from_page = CoordinateSpace::from_element(flow.node)?.to_page.inverse();
        let space = CoordinateSpace::from_element(parent)?;
        Some(CoordinateSpace {
            to_page: flow.space.to_page * from_page * space.to_page,
            ..space
        })
    };
    let measure_bounds = |space: CoordinateSpace| {
        // The shape itself is measured even if it is hidden.
        let own_space = space.enter_element(box_node)?;
        match own_space.read_geometry(box_node) {
            Some(outline) => Some((own_space.to_page * outline).bounding_box()),
            None => measure_shapes(document, box_node, space),
        }
    };
    get_parent_space()
        .and_then(measure_bounds)
        .filter(|bounds| bounds.is_finite() && !bounds.is_zero_area())
        .ok_or_else(|| {
            Diagnostic::new(Code::InvalidSvg, "this flow's box has no size")
                .add_hint("use a shape that has a width and a height")
        })
}

/// The area of a flow without a box: its background as drawn, or else its own bounds.
fn find_implicit_area(
    flow: EnclosingFlow,
    style: &FlowStyle,
    children: &[FlowChild],
) -> Result<FlowArea> {
    let background = children
        .iter()
        .find(|child| child.role == FlowRole::Background);
    let drawn = annotations::get_drawn_extent(flow.node);
    let to_flow = |bounds| flow.space.to_page.transform_rect_bbox(bounds);
    // A background that is a blank image has been omitted, but still gives the area.
    let background_bounds = background
        .and_then(|child| child.drawn_bounds)
        .or(drawn.background.map(to_flow));
    if let Some(bounds) = background_bounds {
        return Ok(bounds.into());
    }
    let child_bounds = children.iter().filter_map(|child| child.drawn_bounds);
    let shape_bounds = child_bounds
        .chain(drawn.shapes.map(to_flow))
        .reduce(|union, bounds| union.union(bounds));
    let text_bounds = drawn.text_anchors.map(to_flow);
    let bounds = shape_bounds.into_iter().chain(text_bounds);
    match bounds.reduce(|union, bounds| union.union(bounds)) {
        // A text without a box has no end, so neither has its flow.
        Some(bounds) => Ok(FlowArea {
            bounds,
            is_width_unbounded: text_bounds.is_some() && (style.is_row() || shape_bounds.is_none()),
            is_height_unbounded: text_bounds.is_some(),
        }),
        None if children
            .iter()
            .all(|child| child.role == FlowRole::Definition) =>
        {
            Ok(Rect::ZERO.into())
        }
        None => Err(Diagnostic::new(Code::InvalidSvg, "this flow has no box").add_hint(BOX_HINT)),
    }
}
