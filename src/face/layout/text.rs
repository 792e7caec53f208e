//! A shaped text, which can be measured at any width and scale before it is drawn.

use std::ops::RangeInclusive;

use kurbo::{Rect, Size};

use crate::diagnostics::{Code, Diagnostic, Report};
use crate::drawing::get_scale_factors;
use crate::face::instance::TextNode;
use crate::face::rendered::{TextSize, describe_text};
use crate::geometry::Length;
use crate::strings;
use crate::text::{
    Frame, LineLayout, MeasuredText, Overflow, Shaper, TextArea, TextMetrics, break_lines,
    break_lines_at_scale, measure_text, measure_wrapped_text,
};

/// The width that stands for an infinite one, in ems.
const UNBOUNDED_WIDTH: f64 = 1e5;

pub(super) struct TextBlock<'a> {
    pub node: &'a TextNode<'a>,
    pub measured: MeasuredText<'a>,
    /// Its problems, which count only if it is drawn.
    pub report: Report,
    /// The smallest of its font sizes on paper, before it shrinks.
    font_size: Length,
    /// The scales that it may take.
    scales: RangeInclusive<f64>,
    /// The results of `measure_at_width`, by its width and scale. A flow asks for each several times.
    measurements: Vec<([f32; 2], TextMetrics)>,
}

impl<'a> TextBlock<'a> {
    /// `uniform_sizes` holds the size of each text that has one size throughout its set.
    pub(super) fn new(
        node: &'a TextNode<'a>,
        shaper: &'a Shaper,
        uniform_sizes: &[(u64, Length)],
    ) -> Self {
        let element = &node.element;
        let mut report = element.report.clone();
        let measured = measure_text(shaper, &element.content, &mut report);
        let font_size = element.unit * measured.get_min_font_size();
        let uniform_scale = uniform_sizes
            .iter()
            .find(|(key, _)| Some(*key) == node.uniform_key)
            .map(|(_, size)| *size / get_base_font_size(node));
        let scales = match uniform_scale {
            Some(scale) => scale..=scale,
            None => (element.min_font_size / font_size).min(1.0)..=1.0,
        };
        Self {
            node,
            measured,
            report,
            font_size,
            scales,
            measurements: Vec::new(),
        }
    }

    /// The lowest scale of its flow that changes this text.
    pub(super) fn get_min_flow_scale(&self) -> f64 {
        if self.scales.start() < self.scales.end() {
            *self.scales.start()
        } else {
            1.0
        }
    }

    fn get_vertical_alignment(&self) -> f64 {
        match self.node.element.area {
            TextArea::Frame {
                vertical_alignment, ..
            } => vertical_alignment,
            _ => 0.0,
        }
    }

    fn clamp_scale(&self, scale: f64) -> f64 {
        scale.max(*self.scales.start()).min(*self.scales.end())
    }

    /// The space that the text needs in its flow, when it is wrapped at `width` and the flow is at `scale`.
    pub(super) fn measure_at_width(&mut self, width: f64, scale: f64) -> TextMetrics {
        let scale = self.clamp_scale(scale);
        let key = [width as f32, scale as f32];
        let mut known = self.measurements.iter().rev();
        if let Some((_, metrics)) = known.find(|(known_key, _)| *known_key == key) {
            return *metrics;
        }
        let (scale_x, scale_y) = get_scale_factors(self.node.to_flow);
        let max_width = UNBOUNDED_WIDTH * (self.font_size / self.node.element.unit);
        let own_width = (width / scale_x).min(max_width);
        let alignment = self.get_vertical_alignment();
        let own = measure_wrapped_text(&mut self.measured, own_width, scale, alignment);
        let metrics = TextMetrics {
            size: Size::new(own.size.width * scale_x, own.size.height * scale_y),
            baseline: own.baseline * scale_y,
            ..own
        };
        self.measurements.push((key, metrics));
        if !metrics.is_too_wide {
            // The lines are the same at the width of the widest one, which a flow asks for next.
            let fitted_key = [metrics.size.width as f32, scale as f32];
            self.measurements.push((fitted_key, metrics));
        }
        metrics
    }

    /// Breaks the lines of a text that no flow wraps.
    pub(super) fn fit_own_area(&mut self) -> LineLayout {
        let area = &self.node.element.area;
        match *self.scales.end() {
            scale if scale < 1.0 || self.scales.start() == self.scales.end() => {
                break_lines_at_scale(&mut self.measured, area, scale)
            }
            _ => break_lines(&mut self.measured, area, *self.scales.start()),
        }
    }

    /// Breaks the lines of a text that its flow put in `bounds`, at the flow's `scale`.
    pub(super) fn fill_flow_bounds(&mut self, bounds: Rect, scale: f64) -> LineLayout {
        // The flow has checked the height, so a rounding error must not push the last line out.
        let height = self.measure_at_width(bounds.width(), scale).size.height;
        let bounds = bounds.with_size((bounds.width(), bounds.height().max(height)));
        let area = TextArea::Frame {
            frame: Frame::from_rect(self.node.to_flow.inverse().transform_rect_bbox(bounds)),
            vertical_alignment: self.get_vertical_alignment(),
        };
        let scale = self.clamp_scale(scale);
        break_lines_at_scale(&mut self.measured, &area, scale)
    }

    pub(super) fn get_character_count(&self) -> usize {
        let paragraphs = self.node.element.content.paragraphs.iter();
        paragraphs
            .map(|paragraph| paragraph.text.chars().count())
            .sum()
    }

    /// Names the text's fields, and quotes its start.
    fn describe_content(&self) -> String {
        let element = &self.node.element;
        let paragraphs = element.content.paragraphs.iter();
        describe_text(
            element.properties.field_names,
            paragraphs.map(|paragraph| paragraph.text.as_str()),
        )
    }

    /// Returns `None` for a text that is blank, or that keeps its size and need not match others.
    pub(super) fn get_size(&self, scale: f64) -> Option<TextSize> {
        let node = self.node;
        let is_listed = scale < 1.0 || node.uniform_key.is_some();
        (is_listed && !node.element.content.paragraphs.is_empty()).then(|| TextSize {
            description: self.describe_content(),
            span: node.element.properties.span.clone(),
            full_size: self.font_size,
            size: self.font_size * scale,
            uniform_size: node
                .uniform_key
                .map(|key| (key, get_base_font_size(node) * scale)),
        })
    }

    pub(super) fn describe_overflow(&self, overflow: &Overflow) -> String {
        match overflow {
            Overflow::Height { character_count } => format!(
                "it is about {} too long",
                strings::format_count(*character_count, "character")
            ),
            Overflow::Width { text, excess_width } => {
                let excess = self.node.element.unit * *excess_width;
                format!("`{text}` is {excess} too wide")
            }
        }
    }

    /// `excess` says by how much the text does not fit at `scale`.
    pub(super) fn create_overflow_error(&self, scale: f64, excess: &str) -> Diagnostic {
        let message = format!(
            "{} does not fit its box, even at {:.1} pt: {excess}",
            self.describe_content(),
            (self.font_size * scale).to_pt()
        );
        Diagnostic::new(Code::Overflow, message)
            .add_hint("shorten the text, enlarge the box, or lower its `data-min-size`")
    }
}

/// The font size of the `<text>` element itself on paper, which does not depend on its content.
fn get_base_font_size(node: &TextNode) -> Length {
    let styles = &node.element.content.styles;
    let font_size = styles.first().map_or(0.0, |style| style.font_size);
    // Its spans may have the only valid sizes.
    node.element.unit * if font_size > 0.0 { font_size } else { 1.0 }
}
