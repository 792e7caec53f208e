//! The second step of layout: breaks shaped paragraphs into lines, positions them, and shrinks them to fit.
//!
//! No line is ever dropped. What does not fit is still positioned, and is returned as an overflow.

use std::ops::RangeInclusive;

use kurbo::{Point, Rect};

use super::block_layout::{BlockLayout, fill_frame_with_blocks};
use super::fill::{FrameFiller, MAX_OFFSET_STEPS};
use super::frame::Frame;
use super::line_box::LineModel;
use super::line_layout::{LineLayout, PositionedLine};
use super::measure::{MeasuredText, ShapedParagraph};
use super::paragraph::BULLET_PREFIX;
use super::style::Alignment;

/// This many bisection steps find the scale to within 1 %.
const BISECTION_STEPS: usize = 7;

/// Where a text is laid out.
pub(crate) enum TextArea {
    /// At the positions of its paragraphs, without wrapping.
    Unbounded,
    /// Wrapped at `width`, down from the position of its first paragraph.
    Column { width: f64 },
    /// Wrapped in `frame`. `vertical_alignment` is the fraction of the unused height that goes above it.
    Frame {
        frame: Frame,
        vertical_alignment: f64,
    },
}

/// Lays `text` out in `area` at the largest scale that fits, between `min_scale` and 1.
pub(crate) fn break_lines(text: &mut MeasuredText, area: &TextArea, min_scale: f64) -> LineLayout {
    fit_area(text, area, min_scale..=1.0)
}

/// Lays `text` out in `area` at exactly `scale`. Text that is not wrapped keeps its size.
pub(crate) fn break_lines_at_scale(
    text: &mut MeasuredText,
    area: &TextArea,
    scale: f64,
) -> LineLayout {
    fit_area(text, area, scale..=scale)
}

fn fit_area(text: &mut MeasuredText, area: &TextArea, scales: RangeInclusive<f64>) -> LineLayout {
    match area {
        TextArea::Frame {
            frame,
            vertical_alignment,
        } => fit_text(text, frame, *vertical_alignment, scales),
        TextArea::Column { width } if !text.paragraphs.is_empty() => {
            fit_column(text, *width, scales)
        }
        _ => position_unwrapped(&mut text.paragraphs),
    }
}

/// The fraction of a line's width that lies left of its anchor.
fn get_anchor_fraction(alignment: Alignment, is_right_to_left: bool) -> f64 {
    match (alignment, is_right_to_left) {
        (Alignment::Center, _) => 0.5,
        (Alignment::Right, _)
        | (Alignment::End, false)
        | (Alignment::Start | Alignment::Justify, true) => 1.0,
        _ => 0.0,
    }
}

fn position_unwrapped(paragraphs: &mut [ShapedParagraph]) -> LineLayout {
    let mut lines = Vec::new();
    let mut cursor = Point::ZERO;
    let mut line_start_x = 0.0;
    // The line breaks inside a field move all later lines down, even those with an absolute `y`.
    let mut inserted_height = 0.0;
    for (paragraph_index, paragraph) in paragraphs.iter_mut().enumerate() {
        let position = paragraph.content.position;
        cursor = match (position.x, position.y) {
            (None, None) => {
                inserted_height += paragraph.line_height;
                Point::new(line_start_x, cursor.y + paragraph.line_height)
            }
            (x, y) => Point::new(
                x.unwrap_or(cursor.x),
                y.map_or(cursor.y, |y| y + inserted_height),
            ),
        } + (position.dx, position.dy);
        line_start_x = cursor.x;
        let Some(layout) = &mut paragraph.layout else {
            continue;
        };
        layout.set_alignment(parley::Alignment::Left, Default::default());
        layout.break_all_lines(None);
        let Some(line) = layout.get(0) else { continue };
        let style = paragraph.style;
        let baseline_offset = line.runs().next().map_or(0.0, |run| {
            get_baseline_offset(&run, style.dominant_baseline)
        });
        cursor.x -= (f64::from(layout.width()) - paragraph.trailing_spacing)
            * get_anchor_fraction(style.anchor, style.is_right_to_left);
        let origin = Point::new(
            cursor.x,
            cursor.y + f64::from(baseline_offset - line.metrics().baseline),
        );
        lines.push(PositionedLine {
            paragraph_index,
            line_index: 0,
            origin,
        });
        cursor.x += f64::from(layout.full_width());
    }
    LineLayout {
        scale: 1.0,
        lines,
        ..LineLayout::default()
    }
}

/// The distance from `dominant_baseline` down to the alphabetic baseline of `run`.
fn get_baseline_offset(run: &parley::Run<usize>, dominant_baseline: &str) -> f32 {
    let metrics = run.font_metrics();
    match dominant_baseline {
        "central" => (metrics.ascent - metrics.descent) / 2.0,
        "middle" => metrics.x_height.unwrap_or(metrics.ascent / 2.0) / 2.0,
        "hanging" => metrics.ascent * 0.8,
        "mathematical" => metrics.ascent / 2.0,
        "text-before-edge" | "before-edge" | "text-top" => metrics.ascent,
        "text-after-edge" | "after-edge" | "text-bottom" | "ideographic" => -metrics.descent,
        _ => 0.0,
    }
}

/// `text` has a paragraph.
fn fit_column(text: &mut MeasuredText, width: f64, scales: RangeInclusive<f64>) -> LineLayout {
    let position = text.paragraphs[0].content.position;
    let style = text.paragraphs[0].style;
    let left = position.x.unwrap_or(0.0)
        - width * get_anchor_fraction(style.anchor, style.is_right_to_left);
    let frame = Frame::from_rect(Rect::new(left, 0.0, left + width, f64::MAX));
    let mut layout = fit_text(text, &frame, 0.0, scales);
    // `y` positions the first baseline, and not the top.
    if let Some((y, baseline)) = position.y.zip(layout.first_baseline) {
        layout.translate_down(y - baseline);
    }
    layout
}

fn fit_text(
    text: &mut MeasuredText,
    frame: &Frame,
    vertical_alignment: f64,
    scales: RangeInclusive<f64>,
) -> LineLayout {
    text.restore_unhyphenated();
    let has_blocks = !text.blocks.is_empty();
    // Each block is top-aligned in itself.
    let line_alignment = if has_blocks { 0.0 } else { vertical_alignment };
    let model = &LineModel::new(text.styles, text.shaper.get_fonts(), line_alignment);
    let lay_out_at = |text: &mut MeasuredText, scale| {
        if has_blocks {
            let block_layout = BlockLayout {
                paragraphs: &mut text.paragraphs,
                model,
                scale,
            };
            return fill_frame_with_blocks(block_layout, text.blocks, frame, vertical_alignment);
        }
        let filler = FrameFiller {
            frame,
            model,
            scale,
        };
        align_vertically(&mut text.paragraphs, filler, vertical_alignment)
    };
    text.paragraphs.iter_mut().for_each(apply_paragraph_style);
    let mut layout = lay_out_at(text, *scales.end());
    if layout.overflow.is_some()
        && text.hyphenate_wide_words(frame.get_full_interval(), layout.scale)
    {
        text.paragraphs.iter_mut().for_each(apply_paragraph_style);
        layout = lay_out_at(text, layout.scale);
    }
    if layout.overflow.is_none() || scales.start() >= scales.end() {
        return layout;
    }
    let mut lower_bound = *scales.start();
    let mut upper_bound = *scales.end();
    for _ in 0..BISECTION_STEPS {
        layout = lay_out_at(text, (lower_bound + upper_bound) / 2.0);
        match layout.overflow {
            None => lower_bound = layout.scale,
            Some(_) => upper_bound = layout.scale,
        }
    }
    // The paragraphs store the breaks of the last attempt, so the chosen scale must be laid out last.
    if layout.overflow.is_some() {
        layout = lay_out_at(text, lower_bound);
    }
    layout
}

fn apply_paragraph_style(paragraph: &mut ShapedParagraph) {
    let Some(layout) = &mut paragraph.layout else {
        return;
    };
    let alignment = match paragraph.style.get_alignment() {
        Alignment::Start => parley::Alignment::Start,
        Alignment::End => parley::Alignment::End,
        Alignment::Left => parley::Alignment::Left,
        Alignment::Right => parley::Alignment::Right,
        Alignment::Center => parley::Alignment::Center,
        Alignment::Justify => parley::Alignment::Justify,
    };
    layout.set_alignment(alignment, Default::default());
    layout.set_text_indent(paragraph.style.indent as f32, Default::default());
    if paragraph.content.is_bullet {
        // parley exposes clusters only through lines.
        layout.break_all_lines(None);
        let clusters = layout
            .lines()
            .flat_map(|line| line.runs())
            .flat_map(|run| run.clusters());
        let bullet_clusters =
            clusters.filter(|cluster| cluster.text_range().end <= BULLET_PREFIX.len());
        let bullet_width = bullet_clusters.map(|cluster| cluster.advance()).sum();
        layout.set_text_indent(
            bullet_width,
            parley::IndentOptions {
                each_line: false,
                hanging: true,
            },
        );
    }
}

fn align_vertically(
    paragraphs: &mut [ShapedParagraph],
    filler: FrameFiller,
    vertical_alignment: f64,
) -> LineLayout {
    let bounds = filler.frame.bounds;
    if vertical_alignment <= 0.0 || filler.frame.is_rectangular() {
        let mut layout = filler.fill_frame(paragraphs, bounds.y0);
        layout.translate_down((bounds.y1 - layout.bottom).max(0.0) * vertical_alignment);
        return layout;
    }
    // In any other shape the breaks depend on where the text starts, so offsets are tried in turn, upwards
    // from where a single line would go.
    let line_height = paragraphs.first().map_or(1.0, |first| first.line_height) * filler.scale;
    let max_offset = bounds.height() - line_height;
    let step = (line_height / 4.0).max(bounds.height() / f64::from(MAX_OFFSET_STEPS));
    let offsets = (0..MAX_OFFSET_STEPS)
        .map(|index| f64::from(index) * step)
        .take_while(|distance| *distance <= max_offset)
        .map(|distance| (max_offset - distance) * vertical_alignment);
    for space_above in offsets {
        let layout = filler.fill_frame(paragraphs, bounds.y0 + space_above);
        let space_below = bounds.y1 - layout.bottom;
        let is_aligned = space_above * (1.0 - vertical_alignment)
            <= space_below * vertical_alignment + step / 4.0;
        if layout.overflow.is_none() && is_aligned {
            return layout;
        }
    }
    // Nothing fits. Starting below the narrow top gives a fair estimate of the overflow.
    filler.fill_frame(paragraphs, bounds.y0 + bounds.height() / 6.0)
}
