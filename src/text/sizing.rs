//! The size that a text needs at a given width and scale, for layouts that follow their contents.

use kurbo::{Rect, Size};

use super::frame::Frame;
use super::line_breaking::{TextArea, break_lines_at_scale};
use super::measure::MeasuredText;

#[derive(Clone, Copy)]
pub(crate) struct TextMetrics {
    /// The width of the widest line, and the height of all lines.
    pub size: Size,
    /// From the top to the first baseline.
    pub baseline: f64,
    /// A line cannot be broken to the width that it was given.
    pub is_too_wide: bool,
}

/// Wraps `text` at `width`, with its font sizes multiplied by `scale`. The height of a line depends on
/// whether `vertical_alignment` is 0.
pub(crate) fn measure_wrapped_text(
    text: &mut MeasuredText,
    width: f64,
    scale: f64,
    vertical_alignment: f64,
) -> TextMetrics {
    let area = TextArea::Frame {
        frame: Frame::from_rect(Rect::new(0.0, 0.0, width, f64::MAX)),
        vertical_alignment,
    };
    let layout = break_lines_at_scale(text, &area, scale);
    let first_baseline = layout.first_baseline.or_else(|| {
        let paragraph = text.paragraphs.first()?.layout.as_ref()?;
        Some(f64::from(paragraph.first_baseline()?) * scale)
    });
    TextMetrics {
        size: Size::new(layout.width, layout.bottom),
        baseline: first_baseline.unwrap_or(layout.bottom),
        is_too_wide: layout.overflow.is_some(),
    }
}
