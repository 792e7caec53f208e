//! Fills a frame with lines at one scale. Shrinking the text by a scale is the same as widening the frame by it.

use kurbo::Point;
use parley::{BreakLines, BreakReason, LineBreakData, YieldData};

use super::frame::{Frame, Interval, RELATIVE_TOLERANCE};
use super::line_box::LineModel;
use super::line_layout::{LineLayout, PositionedLine, get_content_advance};
use super::measure::ShapedParagraph;
use super::paragraph::SOFT_HYPHEN;

/// The width that is reserved for a hyphen, in ems.
const HYPHEN_WIDTH: f64 = 0.35;
/// The most vertical offsets that are tried in a frame that is not a rectangle.
pub(super) const MAX_OFFSET_STEPS: u32 = 200;

#[derive(Clone, Copy)]
pub(super) struct FrameFiller<'a> {
    pub frame: &'a Frame,
    pub model: &'a LineModel,
    pub scale: f64,
}

/// The space that one line was broken for.
struct LineSlot {
    /// `None` if the line is outside the frame.
    interval: Option<Interval>,
    /// The width of its content.
    width: f64,
    /// The height of the empty lines above it, where the frame is too narrow for its first word.
    skipped_height: f64,
}

impl FrameFiller<'_> {
    /// Breaks and positions lines from `top` down.
    pub(super) fn fill_frame(self, paragraphs: &mut [ShapedParagraph], top: f64) -> LineLayout {
        let mut result = LineLayout {
            scale: self.scale,
            bottom: top,
            ..LineLayout::default()
        };
        for (paragraph_index, paragraph) in paragraphs.iter_mut().enumerate() {
            if paragraph.layout.is_none() {
                self.add_blank_line(paragraph, &mut result);
                continue;
            }
            let slots = self.break_paragraph(paragraph, result.bottom);
            self.position_lines(paragraph, paragraph_index, &slots, &mut result);
        }
        result
    }

    fn add_blank_line(self, paragraph: &ShapedParagraph, result: &mut LineLayout) {
        let scale = self.scale
            * if paragraph.content.is_half_height {
                0.5
            } else {
                1.0
            };
        result.bottom += match self.model {
            LineModel::EmBox(boxes) => {
                let line_box = boxes.compute_line_box(&paragraph.content, 0..0);
                let baseline = result.bottom + line_box.ascent * scale;
                result.first_baseline.get_or_insert(baseline);
                line_box.get_height() * scale
            }
            LineModel::FontMetrics => paragraph.line_height * scale,
        };
    }

    /// Stores the line breaks in `paragraph`, whose first line starts at `top`.
    fn break_paragraph(self, paragraph: &mut ShapedParagraph, mut top: f64) -> Vec<LineSlot> {
        let Self {
            frame,
            model,
            scale,
        } = self;
        let mut slots = Vec::new();
        let Some(layout) = &mut paragraph.layout else {
            return slots;
        };
        let hyphen_width = if paragraph.content.text.contains(SOFT_HYPHEN) {
            paragraph.font_size * HYPHEN_WIDTH
        } else {
            0.0
        };
        let min_line_height = model.get_min_line_height();
        let line_height = paragraph.line_height.max(min_line_height) * scale;
        let skips_lines = matches!(model, LineModel::EmBox(_)) && !frame.is_rectangular();
        let mut skipped_height = 0.0;
        let mut breaker = layout.break_lines();
        breaker.state_mut().set_layout_max_advance(f32::MAX);
        while !breaker.is_done() {
            let interval = model.find_interval(frame, top, top + line_height);
            let available_width = interval.unwrap_or(frame.get_full_interval()).get_width();
            let max_advance = (available_width / scale + paragraph.trailing_spacing).max(0.0)
                * (1.0 + RELATIVE_TOLERANCE / 2.0);
            let Some((line, advance)) = break_line(&mut breaker, max_advance, hyphen_width) else {
                break;
            };
            let width = (advance - paragraph.trailing_spacing) * scale;
            let fits = interval.is_some_and(|interval| interval.compute_excess(width) <= 0.0);
            let may_fit_below = top + line_height < frame.bounds.y1
                && frame.get_full_interval().compute_excess(width) <= 0.0;
            if skips_lines && !fits && may_fit_below {
                breaker.revert();
                let step = line_height.max(frame.bounds.height() / f64::from(MAX_OFFSET_STEPS));
                top += step;
                skipped_height += step;
                continue;
            }
            top += f64::from(line.metrics.line_height).max(min_line_height) * scale;
            slots.push(LineSlot {
                interval,
                width,
                skipped_height: std::mem::take(&mut skipped_height),
            });
        }
        breaker.finish();
        slots
    }

    /// Appends the lines of `paragraph` to `result`. parley tells the text of a line only after breaking all.
    fn position_lines(
        self,
        paragraph: &ShapedParagraph,
        paragraph_index: usize,
        slots: &[LineSlot],
        result: &mut LineLayout,
    ) {
        let paragraph_top = result.bottom;
        let lines = paragraph.layout.iter().flat_map(|layout| layout.lines());
        for (line_index, (line, slot)) in lines.zip(slots).enumerate() {
            let metrics = line.metrics();
            let mut interval = slot.interval;
            let mut origin_y = paragraph_top;
            match self.model {
                LineModel::EmBox(boxes) => {
                    let line_box = boxes.compute_line_box(&paragraph.content, line.text_range());
                    let top = result.bottom + slot.skipped_height;
                    let baseline = top + line_box.ascent * self.scale;
                    result.bottom = top + line_box.get_height() * self.scale;
                    result.first_baseline.get_or_insert(baseline);
                    origin_y = baseline - f64::from(metrics.baseline) * self.scale;
                    if self.frame.is_rectangular() {
                        // The slot assumed the paragraph's tallest span, which this line may lack.
                        interval = self.frame.find_covered_interval(top, result.bottom);
                    }
                }
                LineModel::FontMetrics => {
                    result.bottom += f64::from(metrics.line_height) * self.scale
                }
            }
            let left = interval.unwrap_or(self.frame.get_full_interval()).left;
            result.width = result.width.max(slot.width);
            result.lines.push(PositionedLine {
                paragraph_index,
                line_index,
                origin: Point::new(left, origin_y),
            });
            result.record_overflow(
                paragraph
                    .content
                    .text
                    .get(line.text_range())
                    .unwrap_or_default(),
                interval.map(|interval| interval.compute_excess(slot.width)),
            );
        }
    }
}

/// Breaks the next line, and returns it with its advance. That includes `hyphen_width` if the line ends inside
/// a word, because parley breaks at a soft hyphen without reserving space to draw one.
fn break_line(
    breaker: &mut BreakLines<usize>,
    max_advance: f64,
    hyphen_width: f64,
) -> Option<(LineBreakData, f64)> {
    let break_at = |breaker: &mut BreakLines<usize>, max_advance: f64| {
        breaker
            .state_mut()
            .set_line_max_advance(max_advance.max(0.0) as f32);
        let YieldData::LineBreak(line) = breaker.break_next()? else {
            return None;
        };
        let is_inside_word =
            line.reason == BreakReason::Regular && line.metrics.hanging_advance == 0.0;
        Some((line, if is_inside_word { hyphen_width } else { 0.0 }))
    };
    let (mut line, mut reserved_width) = break_at(breaker, max_advance)?;
    if reserved_width > 0.0 {
        if get_content_advance(&line.metrics) + reserved_width > max_advance {
            breaker.revert();
            (line, reserved_width) = break_at(breaker, max_advance - hyphen_width)?;
        }
        // The line is aligned in this width.
        breaker.set_prior_line_width((max_advance - reserved_width) as f32);
    }
    let advance = get_content_advance(&line.metrics) + reserved_width;
    Some((line, advance))
}
