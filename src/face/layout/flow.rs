//! Lays out a flow: hands its items to the solver, and writes each where the solver put it.

use kurbo::{Rect, Size};

use super::engine::LayoutEngine;
use super::graphic::push_transformed;
use super::nodes::LayoutNode;
use super::text::TextBlock;
use crate::diagnostics::{Code, Diagnostic};
use crate::face::flow::{FlowArea, FlowSolution, FlowSolver, NodeId, Resizer};
use crate::face::instance::{FlowChild, FlowElement, FlowRole, PageNode, ResizeMode};
use crate::text::{LineLayout, Overflow};

/// A flow and the nested flows that shrink with it, while it is being laid out.
struct FlowState<'a> {
    solver: FlowSolver,
    texts: Vec<TextBlock<'a>>,
}

/// The outcome of solving a [`FlowState`].
struct SolvedFlow<'a> {
    state: FlowState<'a>,
    /// The lines of each text.
    lines: Vec<LineLayout>,
    /// If the flow overflows: the index of the text that the error names, and the flow's area.
    overflow: Option<(usize, Rect)>,
}

/// A child that takes space, and its node in the solver.
struct Item<'a> {
    node_id: NodeId,
    content: ItemContent<'a>,
}

enum ItemContent<'a> {
    /// The index of its text.
    Text(usize),
    /// A nested flow without a box, and the item of each of its children.
    Container(&'a FlowElement<'a>, Vec<Option<Item<'a>>>),
    /// A nested flow that has a box, and shrinks by itself.
    BoxedFlow(&'a FlowElement<'a>),
    Resizable,
    /// A plain group, which has been laid out where it was drawn, and its bounds there.
    Group(Vec<LayoutNode<'a>>, Rect),
}

impl<'a> LayoutEngine<'a, '_> {
    pub(super) fn lay_out_flow(
        &mut self,
        flow: &'a FlowElement<'a>,
        area: FlowArea,
        output: &mut Vec<LayoutNode<'a>>,
    ) {
        let mut state = FlowState {
            solver: FlowSolver::new(area),
            texts: Vec::new(),
        };
        let items = self.add_items(flow, &mut state);
        let root = state
            .solver
            .add_root(flow.style.clone(), &list_node_ids(flow, &items));
        let min_scales = state.texts.iter().map(TextBlock::get_min_flow_scale);
        let solution = state.solver.solve_layout(
            root,
            min_scales.fold(1.0, f64::min),
            &mut |index, width, scale| state.texts[index].measure_at_width(width, scale),
        );
        let background_bounds = state.solver.get_content_bounds(root);
        let mut solved = self.break_flow_lines(flow, state, &solution, area.bounds);
        let bounds = [area.bounds, background_bounds];
        self.write_flow(flow, items, bounds, &mut solved, output);
    }

    /// Returns the item of each child of `flow` that takes space.
    fn add_items(
        &mut self,
        flow: &'a FlowElement<'a>,
        state: &mut FlowState<'a>,
    ) -> Vec<Option<Item<'a>>> {
        let children = flow.children.iter();
        children
            .map(|child| self.add_item(flow, child, state))
            .collect()
    }

    fn add_item(
        &mut self,
        flow: &FlowElement,
        child: &'a FlowChild<'a>,
        state: &mut FlowState<'a>,
    ) -> Option<Item<'a>> {
        if !child.takes_space() {
            return None;
        }
        let size_style = |bounds: Rect| child.style.with_drawn_size(bounds.size(), &flow.style);
        let create_item = |node_id, content| Some(Item { node_id, content });
        match child.get_content() {
            Some(PageNode::Text(text)) => {
                let index = state.texts.len();
                state
                    .texts
                    .push(TextBlock::new(text, self.shaper, self.uniform_sizes));
                let node_id = state.solver.add_text(child.style.clone(), index);
                create_item(node_id, ItemContent::Text(index))
            }
            Some(PageNode::Flow(nested)) if let Some(area) = nested.area => {
                let node_id = state.solver.add_graphic(size_style(area.bounds));
                create_item(node_id, ItemContent::BoxedFlow(nested))
            }
            Some(PageNode::Flow(nested)) => {
                let items = self.add_items(nested, state);
                let mut style = child.style.clone();
                style.copy_direction(&nested.style);
                let node_id = state
                    .solver
                    .add_container(style, &list_node_ids(nested, &items));
                create_item(node_id, ItemContent::Container(nested, items))
            }
            _ if child.resize_mode == ResizeMode::Uniform => {
                let nodes = self.lay_out_nodes(&child.nodes);
                let Some(bounds) = measure_group(child, &nodes) else {
                    let message = "this flow has a child whose size cannot be measured";
                    let error = Diagnostic::new(Code::InvalidSvg, message)
                        .add_hint("group that child with a rectangle of its size");
                    self.report.push(error.set_default_span(&flow.span));
                    return None;
                };
                let node_id = state.solver.add_graphic(size_style(bounds));
                create_item(node_id, ItemContent::Group(nodes, bounds))
            }
            _ => {
                let bounds = child.drawn_bounds?;
                let style = if child.role == FlowRole::UnsizedImage {
                    let aspect_ratio = bounds.width() / bounds.height();
                    child.style.with_aspect_ratio(aspect_ratio, &flow.style)
                } else {
                    size_style(bounds)
                };
                create_item(state.solver.add_graphic(style), ItemContent::Resizable)
            }
        }
    }

    /// Breaks each text at its final width. A flow that overflows gets one error.
    fn break_flow_lines(
        &mut self,
        flow: &FlowElement,
        mut state: FlowState<'a>,
        solution: &FlowSolution,
        area: Rect,
    ) -> SolvedFlow<'a> {
        let text_bounds = state.solver.list_text_bounds();
        let lines: Vec<_> = std::iter::zip(&mut state.texts, text_bounds)
            .map(|(text, bounds)| text.fill_flow_bounds(bounds, solution.scale))
            .collect();
        let mut overflow = None;
        if let Some(excess) = solution.excess {
            let wide_index = lines
                .iter()
                .position(|lines| matches!(lines.overflow, Some(Overflow::Width { .. })));
            let longest_index =
                (0..lines.len()).max_by_key(|index| state.texts[*index].get_character_count());
            let flow_excess = describe_excess(flow, excess);
            if let Some(index) = wide_index.or(longest_index) {
                let text = &mut state.texts[index];
                let excess = match &lines[index].overflow {
                    Some(wide @ Overflow::Width { .. }) => text.describe_overflow(wide),
                    _ => format!("the contents of its flow are {flow_excess}"),
                };
                let error = text.create_overflow_error(lines[index].scale, &excess);
                text.report.push(error);
                overflow = Some((index, area));
            } else {
                let message = format!("the contents of this flow are {flow_excess} for its box");
                let error = Diagnostic::new(Code::Overflow, message).add_hint(
                    "enlarge the box, make its contents smaller, or set `flex-wrap: wrap`",
                );
                self.report.push(error.set_default_span(&flow.span));
            }
        }
        SolvedFlow {
            state,
            lines,
            overflow,
        }
    }

    fn write_flow(
        &mut self,
        flow: &'a FlowElement<'a>,
        items: Vec<Option<Item<'a>>>,
        [box_bounds, background_bounds]: [Rect; 2],
        solved: &mut SolvedFlow<'a>,
        output: &mut Vec<LayoutNode<'a>>,
    ) {
        let has_items = items.iter().any(Option::is_some);
        output.push(LayoutNode::Markup(flow.start_tag.into()));
        for (child, item) in flow.children.iter().zip(items) {
            match (child.role, item) {
                (_, Some(item)) => self.write_item(flow, child, item, solved, output),
                (FlowRole::Definition, _) => output.extend(self.lay_out_nodes(&child.nodes)),
                (FlowRole::Box, _) => self.place_resizable(child, box_bounds, flow.to_flow, output),
                (FlowRole::Background, _) if has_items => {
                    self.place_resizable(child, background_bounds, flow.to_flow, output)
                }
                _ => {}
            }
        }
        output.push(LayoutNode::Markup("</g>".into()));
    }

    fn write_item(
        &mut self,
        flow: &FlowElement,
        child: &'a FlowChild<'a>,
        item: Item<'a>,
        solved: &mut SolvedFlow<'a>,
        output: &mut Vec<LayoutNode<'a>>,
    ) {
        let bounds = solved.state.solver.get_bounds(item.node_id);
        let mut content = Vec::new();
        match item.content {
            ItemContent::Resizable => {
                return self.place_resizable(child, bounds, flow.to_flow, output);
            }
            ItemContent::Group(nodes, drawn) => {
                let transform = Resizer::compute_uniform_fit(drawn, bounds);
                return push_transformed(nodes, transform, flow.to_flow, output);
            }
            ItemContent::BoxedFlow(nested) => {
                self.lay_out_flow(nested, bounds.into(), &mut content)
            }
            ItemContent::Container(nested, items) => {
                self.write_flow(nested, items, [bounds; 2], solved, &mut content)
            }
            ItemContent::Text(index) => {
                content.extend(self.draw_flow_text(index, bounds, solved));
            }
        }
        // The groups that wrap the content stay as they are.
        for node in &child.nodes {
            if child
                .get_content()
                .is_some_and(|own| std::ptr::eq(own, node))
            {
                output.append(&mut content);
            } else {
                self.lay_out_node(node, output);
            }
        }
    }

    fn draw_flow_text(
        &mut self,
        index: usize,
        bounds: Rect,
        solved: &mut SolvedFlow<'a>,
    ) -> Option<LayoutNode<'a>> {
        let block = &mut solved.state.texts[index];
        let mut layout = self.draw_block(block, &solved.lines[index])?;
        layout.flow_bounds = Some(bounds);
        if let Some((reported_index, area)) = solved.overflow {
            let mark = block.node.to_flow.inverse().transform_rect_bbox(area);
            self.mark_overflow(&mut layout, (index == reported_index).then_some(mark));
        }
        Some(LayoutNode::Text(layout))
    }
}

/// The solver's nodes for `items`, in the order in which they are placed.
fn list_node_ids(flow: &FlowElement, items: &[Option<Item>]) -> Vec<NodeId> {
    let mut node_ids: Vec<_> = std::iter::zip(&flow.children, items)
        .filter_map(|(child, item)| Some((child.order, item.as_ref()?.node_id)))
        .collect();
    node_ids.sort_by_key(|(order, _)| *order);
    node_ids.into_iter().map(|(_, node_id)| node_id).collect()
}

/// The bounds of the shapes of `group`, and of the texts among its `nodes`.
fn measure_group(group: &FlowChild, nodes: &[LayoutNode]) -> Option<Rect> {
    let text_bounds = nodes.iter().filter_map(|node| match node {
        LayoutNode::Text(text) => text.flow_bounds,
        _ => None,
    });
    text_bounds
        .chain(group.drawn_bounds)
        .reduce(|union, bounds| union.union(bounds))
}

fn describe_excess(flow: &FlowElement, excess: Size) -> String {
    if excess.height >= excess.width {
        format!("{} too tall", flow.paper_unit * excess.height)
    } else {
        format!("{} too wide", flow.paper_unit * excess.width)
    }
}
