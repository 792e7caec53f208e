//! Positions the items of a flow with taffy, at the largest text scale at which they fit.

use kurbo::{Insets, Rect, Size, Vec2};
pub(crate) use taffy::NodeId;
use taffy::{
    AvailableSpace, Baselines, Dimension, LayoutInput, LayoutOutput, LengthPercentageAuto, RunMode,
    Style, TaffyTree,
};

use super::style::FlowStyle;
use crate::text::TextMetrics;

/// This many bisection steps find the scale to within 1 %.
const BISECTION_STEPS: usize = 7;
/// The tolerance for rounding errors, as a fraction of the area's longer side.
const RELATIVE_TOLERANCE: f64 = 1e-4;
const VALID_NODE: &str = "the node was created by this solver";

/// Returns the metrics of the text with an index, at a width and a scale. The width may be 0 or infinite.
type MeasureText<'a> = &'a mut dyn FnMut(usize, f64, f64) -> TextMetrics;

/// The area that a flow may fill. On an unbounded axis, it extends as far as its contents do.
#[derive(Clone, Copy)]
pub(crate) struct FlowArea {
    pub bounds: Rect,
    pub is_width_unbounded: bool,
    pub is_height_unbounded: bool,
}

impl From<Rect> for FlowArea {
    fn from(bounds: Rect) -> Self {
        Self {
            bounds,
            is_width_unbounded: false,
            is_height_unbounded: false,
        }
    }
}

pub(crate) struct FlowSolution {
    /// The factor by which the texts shrink.
    pub scale: f64,
    /// How far the contents exceed their space on each axis, if they do not fit.
    pub excess: Option<Size>,
}

pub(crate) struct FlowSolver {
    /// The context of a text's node is its index.
    tree: TaffyTree<usize>,
    texts: Vec<(NodeId, usize)>,
    containers: Vec<NodeId>,
    area: FlowArea,
}

impl FlowSolver {
    pub(crate) fn new(area: FlowArea) -> Self {
        let mut tree = TaffyTree::new();
        tree.disable_rounding();
        Self {
            tree,
            texts: Vec::new(),
            containers: Vec::new(),
            area,
        }
    }

    pub(crate) fn add_graphic(&mut self, style: FlowStyle) -> NodeId {
        self.tree.new_leaf(style.0).expect(VALID_NODE)
    }

    pub(crate) fn add_text(&mut self, style: FlowStyle, index: usize) -> NodeId {
        let node = self
            .tree
            .new_leaf_with_context(style.0, index)
            .expect(VALID_NODE);
        self.texts.push((node, index));
        node
    }

    pub(crate) fn add_container(&mut self, style: FlowStyle, children: &[NodeId]) -> NodeId {
        let node = self
            .tree
            .new_with_children(style.0, children)
            .expect(VALID_NODE);
        // The padding of a flow in which nothing shows takes no space.
        if !children.is_empty() {
            self.containers.push(node);
        }
        node
    }

    /// Adds the container that fills the area.
    pub(crate) fn add_root(&mut self, style: FlowStyle, children: &[NodeId]) -> NodeId {
        let size = self.area.bounds.size();
        let create_length = |length: f64, is_unbounded| match is_unbounded {
            true => Dimension::auto(),
            false => Dimension::length(length as f32),
        };
        let root_style = Style {
            size: taffy::Size {
                width: create_length(size.width, self.area.is_width_unbounded),
                height: create_length(size.height, self.area.is_height_unbounded),
            },
            min_size: taffy::Size {
                width: LengthPercentageAuto::length(size.width as f32),
                height: LengthPercentageAuto::length(size.height as f32),
            },
            max_size: taffy::Size::auto(),
            margin: taffy::Rect::zero(),
            ..style.0
        };
        self.add_container(FlowStyle(root_style), children)
    }

    /// Lays `root` out at the largest scale that fits, between `min_scale` and 1.
    pub(crate) fn solve_layout(
        &mut self,
        root: NodeId,
        min_scale: f64,
        measure_text: MeasureText,
    ) -> FlowSolution {
        let full_size = self.compute_layout(root, 1.0, measure_text);
        if full_size.excess.is_none() || min_scale >= 1.0 {
            return full_size;
        }
        let mut lower_bound = min_scale;
        let mut upper_bound = 1.0;
        let mut solution = full_size;
        for _ in 0..BISECTION_STEPS {
            solution = self.compute_layout(root, lower_bound.midpoint(upper_bound), measure_text);
            match solution.excess {
                None => lower_bound = solution.scale,
                Some(_) => upper_bound = solution.scale,
            }
        }
        // The tree holds the positions of the last attempt.
        match solution.excess {
            None => solution,
            Some(_) => self.compute_layout(root, lower_bound, measure_text),
        }
    }

    /// The border box of `node`.
    pub(crate) fn get_bounds(&self, node: NodeId) -> Rect {
        let ancestors =
            std::iter::successors(self.tree.parent(node), |node| self.tree.parent(*node));
        let offset: Vec2 = ancestors
            .map(|ancestor| self.get_local_bounds(ancestor).origin().to_vec2())
            .sum();
        self.get_local_bounds(node) + offset + self.area.bounds.origin().to_vec2()
    }

    /// The bounds of the children of `container`, with its padding.
    pub(crate) fn get_content_bounds(&self, container: NodeId) -> Rect {
        self.measure_children(container) + self.get_bounds(container).origin().to_vec2()
    }

    fn get_local_bounds(&self, node: NodeId) -> Rect {
        let layout = self.tree.unrounded_layout(node);
        Rect::from_origin_size(
            (f64::from(layout.location.x), f64::from(layout.location.y)),
            (f64::from(layout.size.width), f64::from(layout.size.height)),
        )
    }

    /// Like [`Self::get_content_bounds`], relative to `container`.
    fn measure_children(&self, container: NodeId) -> Rect {
        let children = self.tree.children(container).expect(VALID_NODE);
        let margin_boxes = children.into_iter().map(|child| {
            // An automatic margin is free space, which no background covers.
            let declared = &self.tree.style(child).expect(VALID_NODE).margin;
            let margin = self.tree.unrounded_layout(child).margin;
            let get_side = |declared: LengthPercentageAuto, length: f32| match declared.is_auto() {
                true => 0.0,
                false => f64::from(length),
            };
            self.get_local_bounds(child)
                + Insets::new(
                    get_side(declared.left, margin.left),
                    get_side(declared.top, margin.top),
                    get_side(declared.right, margin.right),
                    get_side(declared.bottom, margin.bottom),
                )
        });
        let bounds = margin_boxes.reduce(|union, bounds| union.union(bounds));
        bounds.unwrap_or_default() + self.get_padding(container)
    }

    fn get_padding(&self, node: NodeId) -> Insets {
        let padding = self.tree.unrounded_layout(node).padding.map(f64::from);
        Insets::new(padding.left, padding.top, padding.right, padding.bottom)
    }

    /// The content box of each text, in the order in which they were added.
    pub(crate) fn list_text_bounds(&self) -> Vec<Rect> {
        let nodes = self.texts.iter().map(|(node, _)| *node);
        nodes
            .map(|node| self.get_bounds(node) - self.get_padding(node))
            .collect()
    }

    fn compute_layout(
        &mut self,
        root: NodeId,
        scale: f64,
        measure_text: MeasureText,
    ) -> FlowSolution {
        for (node, _) in &self.texts {
            self.tree.mark_dirty(*node).expect(VALID_NODE);
        }
        let available_space = taffy::Size {
            width: AvailableSpace::MaxContent,
            height: AvailableSpace::MaxContent,
        };
        self.tree
            .compute_layout_with_measure(root, available_space, |input, _, index, style| {
                let Some(&mut index) = index else {
                    return taffy::compute_leaf_layout(
                        input,
                        style,
                        |_, _| 0.0,
                        |_, _| taffy::Size::ZERO,
                    );
                };
                lay_out_text(input, style, &mut |width| measure_text(index, width, scale))
            })
            .expect(VALID_NODE);
        FlowSolution {
            scale,
            excess: self.measure_excess(scale, measure_text),
        }
    }

    fn measure_excess(&self, scale: f64, measure_text: MeasureText) -> Option<Size> {
        let mut excess = Size::ZERO;
        let mut has_wide_text = false;
        for container in &self.containers {
            let available = self.get_local_bounds(*container).size();
            let used = self.measure_children(*container).union(available.to_rect());
            excess = excess.max(used.size() - available);
        }
        for (node, index) in &self.texts {
            let available = (self.get_local_bounds(*node) - self.get_padding(*node)).size();
            let metrics = measure_text(*index, available.width, scale);
            has_wide_text |= metrics.is_too_wide;
            excess.height = excess.height.max(metrics.size.height - available.height);
        }
        let tolerance = self.area.bounds.size().max_side() * RELATIVE_TOLERANCE;
        (has_wide_text || excess.max_side() > tolerance).then_some(excess)
    }
}

fn lay_out_text(
    input: LayoutInput,
    style: &Style,
    measure_at_width: &mut dyn FnMut(f64) -> TextMetrics,
) -> LayoutOutput {
    let mut baseline = None;
    let measure_content = |_, available: taffy::Size<AvailableSpace>| {
        let metrics = measure_at_width(match available.width {
            AvailableSpace::Definite(width) => f64::from(width).max(0.0),
            AvailableSpace::MinContent => 0.0,
            AvailableSpace::MaxContent => f64::INFINITY,
        });
        baseline = Some(metrics.baseline as f32);
        taffy::Size {
            width: metrics.size.width as f32,
            height: metrics.size.height as f32,
        }
    };
    let mut output = taffy::compute_leaf_layout(input, style, |_, _| 0.0, measure_content);
    if input.run_mode == RunMode::PerformLayout {
        let padding = taffy::ResolveOrZero::resolve_or_zero(
            style.padding.top,
            input.parent_size.width,
            |_, _| 0.0,
        );
        output.baselines = Baselines::from_first(baseline.map(|baseline| baseline + padding));
    }
    output
}
