//! Converts the colours of a luminance mask to greys.

use crate::drawing::Color;

/// How a stream's colours are written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ColorMode {
    Rgb,
    /// As greys, for a luminance mask. PDF would weight the channels of a colour differently from SVG.
    Luminance,
}

impl ColorMode {
    pub(crate) fn convert_color(self, color: Color) -> Color {
        if self == Self::Rgb {
            return color;
        }
        // SVG's weights, 0.2125, 0.7154 and 0.0721, in units of 2⁻¹⁶.
        let sum = 13926 * u32::from(color.red())
            + 46885 * u32::from(color.green())
            + 4725 * u32::from(color.blue());
        let grey = ((sum + (1 << 15)) >> 16) as u8;
        Color::from_rgba(grey, grey, grey, color.alpha())
    }
}
