//! Colours, stroke styles and gradients, and the bytes that represent them in a hash.

use kurbo::Affine;
use tiny_skia::{ColorU8 as Color, FillRule};
use usvg::SpreadMethod;

use super::digest::Digest;

/// A lower opacity rounds to an alpha of 0 in 8 bits.
pub(crate) const MIN_OPACITY: f32 = 0.5 / 255.0;
pub(crate) const BLACK: Color = Color::from_rgba(0, 0, 0, 255);
pub(crate) const WHITE: Color = Color::from_rgba(255, 255, 255, 255);

#[derive(Clone, Debug)]
pub(crate) enum Style {
    Fill(FillRule),
    Stroke(Box<StrokeStyle>),
}

#[derive(Clone, Debug)]
pub(crate) struct StrokeStyle {
    /// Its `dash` is `None`, because tiny-skia has no accessor for a dash array.
    pub stroke: tiny_skia::Stroke,
    pub dashes: Vec<f32>,
    pub dash_offset: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Gradient {
    pub start: kurbo::Point,
    pub end: kurbo::Point,
    /// A radial gradient's radii at its start and end.
    pub radii: Option<(f32, f32)>,
    pub stops: Vec<(f32, Color)>,
    pub spread: SpreadMethod,
    pub transform: Affine,
}

impl StrokeStyle {
    pub(crate) fn to_skia_dash(&self) -> Option<tiny_skia::StrokeDash> {
        tiny_skia::StrokeDash::new(self.dashes.clone(), self.dash_offset)
    }
}

impl Style {
    /// A stroke with butt caps and miter joins.
    pub(super) fn create_stroke(width: f32, dashes: Vec<f32>) -> Self {
        let stroke = tiny_skia::Stroke {
            width,
            ..Default::default()
        };
        Self::Stroke(Box::new(StrokeStyle {
            stroke,
            dashes,
            dash_offset: 0.0,
        }))
    }

    pub(super) fn add_to_digest(&self, digest: &mut Digest) {
        match self {
            Self::Fill(rule) => digest.add_bytes([*rule as u8]),
            Self::Stroke(style) => {
                digest.add_bytes([
                    b'p',
                    style.stroke.line_cap as u8,
                    style.stroke.line_join as u8,
                ]);
                digest.add_numbers([
                    style.stroke.width,
                    style.stroke.miter_limit,
                    style.dash_offset,
                ]);
                digest.add_numbers(style.dashes.iter().copied());
            }
        }
    }
}

impl Gradient {
    /// A gradient with the same geometry, and with `convert_color` applied to each stop.
    pub(crate) fn map_colors(&self, convert_color: impl Fn(Color) -> Color) -> Self {
        let stops = self
            .stops
            .iter()
            .map(|(offset, color)| (*offset, convert_color(*color)));
        Self {
            stops: stops.collect(),
            ..*self
        }
    }

    pub(super) fn add_to_digest(&self, digest: &mut Digest) {
        digest.add_numbers(
            [self.start.x, self.start.y, self.end.x, self.end.y].map(|value| value as f32),
        );
        digest.add_numbers(self.radii.map_or([-1.0; 2], <[f32; 2]>::from));
        digest.add_transform(self.transform);
        digest.add_bytes([self.spread as u8]);
        for (offset, color) in &self.stops {
            digest.add_numbers([*offset]);
            digest.add_color(*color);
        }
    }
}
