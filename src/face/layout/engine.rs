//! The state of one page's layout, and the layout of nodes that no flow positions. `flow` and `graphic` add
//! the methods for the others.

use kurbo::Rect;
use xxhash_rust::xxh3::xxh3_64;

use super::nodes::{FaceLayout, LayoutNode, TextLayout};
use super::text::TextBlock;
use crate::diagnostics::{Code, Diagnostic, Report, SourceSpan};
use crate::face::dependencies::Dependencies;
use crate::face::instance::{InstantiatedTemplate, PageNode, TextNode};
use crate::face::rendered::TextSize;
use crate::face::svg::is_off_page;
use crate::geometry::Length;
use crate::text::{LineLayout, Shaper, TextArea, draw_text, get_total_bounds};

pub(crate) struct LayoutEngine<'a, 'e> {
    pub shaper: &'a Shaper,
    pub marks_overflow: bool,
    /// The size of each text that has one size throughout its set, by its uniform key.
    pub uniform_sizes: &'e [(u64, Length)],
    pub dependencies: &'e mut Dependencies,
    pub report: &'e mut Report,
    pub text_sizes: Vec<TextSize>,
}

impl<'a> LayoutEngine<'a, '_> {
    pub(crate) fn lay_out_page(mut self, page: &'a InstantiatedTemplate<'a>) -> FaceLayout<'a> {
        FaceLayout {
            nodes: self.lay_out_nodes(&page.nodes),
            properties: &page.properties,
            text_sizes: self.text_sizes,
        }
    }

    /// Lays `nodes` out where they were drawn.
    pub(super) fn lay_out_nodes(&mut self, nodes: &'a [PageNode<'a>]) -> Vec<LayoutNode<'a>> {
        let mut output = Vec::with_capacity(nodes.len());
        for node in nodes {
            self.lay_out_node(node, &mut output);
        }
        output
    }

    pub(super) fn lay_out_node(
        &mut self,
        node: &'a PageNode<'a>,
        output: &mut Vec<LayoutNode<'a>>,
    ) {
        match node {
            PageNode::Markup("") => {}
            PageNode::Markup(markup) => output.push(LayoutNode::Markup((*markup).into())),
            PageNode::Shape(shape) => output.push(LayoutNode::Markup(shape.markup.into())),
            PageNode::Fragment(fragment) => output.push(LayoutNode::Fragment(fragment)),
            PageNode::Image(element) => output.push(LayoutNode::Image {
                element,
                resized_bounds: None,
            }),
            PageNode::Text(text) => output.extend(self.lay_out_text(text).map(LayoutNode::Text)),
            PageNode::Flow(flow) => {
                let area = flow.area.unwrap_or(Rect::ZERO.into());
                self.lay_out_flow(flow, area, output)
            }
        }
    }

    /// Returns `None` for a static text that lies off the page.
    fn lay_out_text(&mut self, text: &'a TextNode<'a>) -> Option<TextLayout<'a>> {
        let mut block = TextBlock::new(text, self.shaper, self.uniform_sizes);
        let lines = block.fit_own_area();
        if let Some(overflow) = &lines.overflow {
            let excess = block.describe_overflow(overflow);
            let error = block.create_overflow_error(lines.scale, &excess);
            block.report.push(error);
        }
        let mut layout = self.draw_block(&mut block, &lines)?;
        let bounds = match &text.element.area {
            TextArea::Frame { frame, .. } => frame.bounds,
            _ => get_total_bounds(&layout.items),
        };
        if !layout.items.is_empty() {
            layout.flow_bounds = Some(text.to_flow.transform_rect_bbox(bounds));
        }
        if lines.overflow.is_some() {
            self.mark_overflow(&mut layout, Some(bounds));
        }
        Some(layout)
    }

    /// Draws `block` and reports its problems. Returns `None` for a static text that lies off the page.
    pub(super) fn draw_block(
        &mut self,
        block: &mut TextBlock<'a>,
        lines: &LineLayout,
    ) -> Option<TextLayout<'a>> {
        let element = &block.node.element;
        let items = draw_text(self.shaper, &block.measured, lines, &mut block.report);
        self.dependencies
            .add_input_hashes(block.measured.font_hashes.iter().copied());
        if element.page_space.is_some_and(|(to_page, size)| {
            is_off_page(to_page.transform_rect_bbox(get_total_bounds(&items)), size)
        }) {
            return None;
        }
        for diagnostic in std::mem::take(&mut block.report) {
            let span = element.properties.span.narrow_to("text");
            self.report.push(locate_diagnostic(diagnostic, &span));
        }
        self.text_sizes.extend(block.get_size(lines.scale));
        let styles = element.content.styles.iter();
        Some(TextLayout {
            items,
            span_paints: styles.map(|style| style.paint.as_str()).collect(),
            flow_bounds: None,
            has_overflow: false,
            overflow_mark: None,
            properties: &element.properties,
        })
    }

    /// Records that an `overflow` error covers `text`. A draft frames `bounds`, which are in its units.
    pub(super) fn mark_overflow(&mut self, text: &mut TextLayout, bounds: Option<Rect>) {
        text.has_overflow = true;
        if self.marks_overflow {
            text.overflow_mark = bounds;
            // The mark is the only way in which the draft setting changes a face.
            self.dependencies
                .add_input_hashes([xxh3_64(b"overflow mark")]);
        }
    }
}

/// Gives `diagnostic` a default `span`. A system font's note has none, so that all uses share one note.
pub(crate) fn locate_diagnostic(diagnostic: Diagnostic, span: &SourceSpan) -> Diagnostic {
    if diagnostic.code == Code::SystemFont {
        diagnostic
    } else {
        diagnostic.set_default_span(span)
    }
}
