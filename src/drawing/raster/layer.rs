//! Offscreen layers, indexed by row so that compositing skips transparent pixels and copies opaque ones.

use std::ops::Range;

use kurbo::Vec2;
use tiny_skia::{Pixmap, PixmapPaint, PremultipliedColorU8, Transform};

use crate::drawing::BlendMode;
use crate::drawing::pixmap::{composite_pixel, get_pixels_mut};

pub(crate) struct Layer {
    pixmap: Pixmap,
    left: i32,
    top: i32,
    rows: Vec<RowCoverage>,
}

struct RowCoverage {
    /// Every column outside this range is transparent.
    visible: Range<usize>,
    /// Every column in this subrange of `visible` is opaque.
    opaque: Range<usize>,
}

impl RowCoverage {
    fn new(row: &[PremultipliedColorU8]) -> Self {
        let find_range = |min_alpha: u8| {
            let end = row
                .iter()
                .rposition(|pixel| pixel.alpha() >= min_alpha)
                .map_or(0, |last| last + 1);
            let start = row[..end]
                .iter()
                .position(|pixel| pixel.alpha() >= min_alpha)
                .unwrap_or(0);
            start..end
        };
        let visible = find_range(1);
        let mut opaque = find_range(255);
        // Unlike `all`, a fold can be vectorized.
        let common_alpha = row[opaque.clone()]
            .iter()
            .fold(255, |bits, pixel| bits & pixel.alpha());
        if opaque.is_empty() || common_alpha != 255 {
            opaque = visible.end..visible.end;
        }
        Self { visible, opaque }
    }
}

impl Layer {
    pub(crate) fn new(pixmap: Pixmap, offset: Vec2) -> Self {
        let rows = pixmap
            .pixels()
            .chunks_exact(pixmap.width() as usize)
            .map(RowCoverage::new)
            .collect();
        Self {
            pixmap,
            left: offset.x as i32,
            top: offset.y as i32,
            rows,
        }
    }

    pub(crate) fn get_byte_count(&self) -> usize {
        self.pixmap.data().len()
    }

    /// Composites the layer with its origin at `x`, `y`. It must lie inside `target`.
    pub(crate) fn composite_onto(
        &self,
        target: &mut Pixmap,
        x: i32,
        y: i32,
        opacity: f32,
        blend: BlendMode,
    ) {
        let left = x + self.left;
        let top = y + self.top;
        if opacity < 1.0 || blend != BlendMode::Normal {
            let paint = PixmapPaint {
                opacity,
                blend_mode: to_skia_blend_mode(blend),
                ..Default::default()
            };
            return target.draw_pixmap(
                left,
                top,
                self.pixmap.as_ref(),
                &paint,
                Transform::identity(),
                None,
            );
        }
        // tiny-skia's `draw_pixmap` uses a general sampler, which is ten times slower than this loop.
        let width = self.pixmap.width() as usize;
        let target_width = target.width() as usize;
        let source_rows = self.pixmap.data().as_chunks::<4>().0.chunks_exact(width);
        let target_rows = get_pixels_mut(target)
            .chunks_exact_mut(target_width)
            .skip(top as usize);
        for ((source_row, target_row), RowCoverage { visible, opaque }) in
            source_rows.zip(target_rows).zip(&self.rows)
        {
            let Some(target_row) = target_row.get_mut(left as usize..left as usize + width) else {
                return;
            };
            target_row[opaque.clone()].copy_from_slice(&source_row[opaque.clone()]);
            for columns in [visible.start..opaque.start, opaque.end..visible.end] {
                for (source, backdrop) in source_row[columns.clone()]
                    .iter()
                    .zip(&mut target_row[columns])
                {
                    *backdrop = composite_pixel(*source, *backdrop);
                }
            }
        }
    }
}

fn to_skia_blend_mode(mode: BlendMode) -> tiny_skia::BlendMode {
    use tiny_skia::BlendMode as Skia;
    match mode {
        BlendMode::Normal => Skia::SourceOver,
        BlendMode::Multiply => Skia::Multiply,
        BlendMode::Screen => Skia::Screen,
        BlendMode::Overlay => Skia::Overlay,
        BlendMode::Darken => Skia::Darken,
        BlendMode::Lighten => Skia::Lighten,
        BlendMode::ColorDodge => Skia::ColorDodge,
        BlendMode::ColorBurn => Skia::ColorBurn,
        BlendMode::HardLight => Skia::HardLight,
        BlendMode::SoftLight => Skia::SoftLight,
        BlendMode::Difference => Skia::Difference,
        BlendMode::Exclusion => Skia::Exclusion,
        BlendMode::Hue => Skia::Hue,
        BlendMode::Saturation => Skia::Saturation,
        BlendMode::Color => Skia::Color,
        BlendMode::Luminosity => Skia::Luminosity,
        BlendMode::PlusLighter => Skia::Plus,
    }
}
