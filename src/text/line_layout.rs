//! The result of line breaking: where each line goes, and what does not fit.

use kurbo::{Point, Rect};
use parley::LineMetrics;

use super::paragraph::{OBJECT_REPLACEMENT, SOFT_HYPHEN, WORD_JOINER};

#[derive(Default)]
pub(crate) struct LineLayout {
    /// The factor by which the text was shrunk.
    pub scale: f64,
    pub overflow: Option<Overflow>,
    pub(super) lines: Vec<PositionedLine>,
    /// The rules and backgrounds of blocks, each with the index of the style that paints it.
    pub(super) fills: Vec<(usize, Rect)>,
    pub(super) bottom: f64,
    /// In wrapped text, the width of the widest line.
    pub(super) width: f64,
    /// In top-aligned text, the baseline of the first line, even if that is blank.
    pub(super) first_baseline: Option<f64>,
}

pub(crate) struct PositionedLine {
    pub paragraph_index: usize,
    pub line_index: usize,
    /// The origin of the paragraph's layout, as this line sees it.
    pub origin: Point,
}

pub(crate) enum Overflow {
    /// The lines outside the frame hold `character_count` characters.
    Height { character_count: usize },
    /// `text` is the line that exceeds its interval by most.
    Width { text: String, excess_width: f64 },
}

impl LineLayout {
    pub(super) fn translate_down(&mut self, distance: f64) {
        self.lines
            .iter_mut()
            .for_each(|line| line.origin.y += distance);
        for (_, bounds) in &mut self.fills {
            bounds.y0 += distance;
            bounds.y1 += distance;
        }
    }

    /// Adds the contents of `other`, which has the same scale and overflows at most in width.
    pub(super) fn append_layout(&mut self, mut other: Self) {
        self.lines.append(&mut other.lines);
        self.fills.append(&mut other.fills);
        self.bottom = self.bottom.max(other.bottom);
        self.width = self.width.max(other.width);
        self.first_baseline = self.first_baseline.or(other.first_baseline);
        if let Some(Overflow::Width { text, excess_width }) = other.overflow {
            self.record_overflow(&text, Some(excess_width));
        }
    }

    /// `line_excess` is `None` for a line outside the frame, which takes precedence over a wide line.
    pub(super) fn record_overflow(&mut self, line_text: &str, line_excess: Option<f64>) {
        let count_characters = || line_text.chars().count().max(1);
        match (&mut self.overflow, line_excess) {
            (Some(Overflow::Height { character_count }), None) => {
                *character_count += count_characters()
            }
            (_, None) => {
                self.overflow = Some(Overflow::Height {
                    character_count: count_characters(),
                })
            }
            (Some(Overflow::Height { .. }), Some(_)) => {}
            (Some(Overflow::Width { excess_width, .. }), Some(excess))
                if excess <= *excess_width => {}
            (_, Some(excess_width)) if excess_width > 0.0 => {
                let text = line_text
                    .trim()
                    .replace([OBJECT_REPLACEMENT, WORD_JOINER, SOFT_HYPHEN], "");
                self.overflow = Some(Overflow::Width { text, excess_width });
            }
            (_, Some(_)) => {}
        }
    }
}

/// The advance of a line, with its indent and without its trailing spaces.
pub(super) fn get_content_advance(metrics: &LineMetrics) -> f64 {
    f64::from(metrics.indent + metrics.advance - metrics.hanging_advance)
}
