//! Decides how high each line is, where its baseline lies, and how much of it a frame must contain.

use std::ops::Range;

use super::fonts::FontLibrary;
use super::frame::{Frame, Interval};
use super::paragraph::Paragraph;
use super::style::{LineHeight, TextStyle};
use crate::diagnostics::Report;

pub(super) enum LineModel {
    /// As Inkscape shows a box: top-aligned, and with each font's em box centred in its line height.
    EmBox(EmBoxes),
    /// For text that is aligned otherwise, which no drawing program shows. It has parley's line boxes, which
    /// centre a font's ascent and descent, and with them its capitals.
    FontMetrics,
}

pub(super) struct EmBoxes {
    /// By style index.
    boxes: Vec<LineBox>,
    /// The box of the whole text's style, which every line contains.
    strut: Option<LineBox>,
}

/// Distances from the baseline.
#[derive(Clone, Copy)]
pub(super) struct LineBox {
    pub ascent: f64,
    pub descent: f64,
}

impl LineBox {
    pub(super) fn get_height(self) -> f64 {
        self.ascent + self.descent
    }

    fn unite_with(self, other: Self) -> Self {
        Self {
            ascent: self.ascent.max(other.ascent),
            descent: self.descent.max(other.descent),
        }
    }
}

impl LineModel {
    /// The first of `styles` is the style of the whole text.
    pub(super) fn new(styles: &[TextStyle], fonts: &FontLibrary, vertical_alignment: f64) -> Self {
        if vertical_alignment > 0.0 {
            return Self::FontMetrics;
        }
        let compute_box = |style: &TextStyle| {
            // Shaping reports a missing font.
            let selection = fonts.select_font(style.font_family, &mut Report::default());
            let height = style.get_line_height();
            let ascent = height / 2.0 + (selection.family.get_em_ascent() - 0.5) * style.font_size;
            LineBox {
                ascent,
                descent: height - ascent,
            }
        };
        let boxes: Vec<_> = styles.iter().map(compute_box).collect();
        let has_strut = styles
            .first()
            .is_some_and(|style| style.line_height != LineHeight::Zero);
        Self::EmBox(EmBoxes {
            strut: has_strut.then(|| boxes[0]),
            boxes,
        })
    }

    /// The height below which no line goes.
    pub(super) fn get_min_line_height(&self) -> f64 {
        match self {
            Self::EmBox(boxes) => boxes.strut.map_or(0.0, LineBox::get_height),
            Self::FontMetrics => 0.0,
        }
    }

    /// The interval of `frame` for a line from `top` to `bottom`.
    pub(super) fn find_interval(&self, frame: &Frame, top: f64, bottom: f64) -> Option<Interval> {
        match self {
            Self::EmBox(_) => frame.find_covered_interval(top, bottom),
            Self::FontMetrics => frame.find_interval(top, bottom),
        }
    }
}

impl EmBoxes {
    /// The box of the line that holds the byte `range` of `paragraph`.
    pub(super) fn compute_line_box(&self, paragraph: &Paragraph, range: Range<usize>) -> LineBox {
        let find_span = |offset| paragraph.spans.partition_point(|span| span.end <= offset);
        let first_index = find_span(range.start);
        let last_index = find_span(range.end.saturating_sub(1));
        let spans = paragraph.spans.get(first_index..=last_index);
        let own_box = spans
            .unwrap_or_default()
            .iter()
            .map(|span| self.boxes[span.style_index])
            .reduce(LineBox::unite_with)
            .unwrap_or(self.boxes[paragraph.style_index]);
        self.strut
            .map_or(own_box, |strut| strut.unite_with(own_box))
    }
}
