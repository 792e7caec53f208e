//! Draws text. Each glyph is rasterized once for each size and quarter-pixel offset.

use std::sync::Arc;

use kurbo::Affine;
use tiny_skia::{FillRule, Mask, Pixmap, Transform};

use crate::concurrency::Memo;
use crate::drawing::pixmap::{composite_pixel, get_pixels_mut, multiply_alpha};
use crate::drawing::{Color, GlyphRun, Path, get_max_scale};
use crate::geometry::to_transform;

/// In pixels. Larger text is rare, and its masks would take much memory.
const MAX_CACHED_FONT_SIZE: f64 = 160.0;

/// The font's fingerprint, the glyph id and the bits of the transform.
type GlyphKey = (u64, u16, [u32; 6]);

#[derive(Default)]
pub(crate) struct GlyphCache(Memo<GlyphKey, Option<Arc<GlyphMask>>>);

impl GlyphCache {
    pub(crate) fn draw_run(
        &self,
        run: &GlyphRun,
        color: Color,
        transform: Affine,
        target: &mut Pixmap,
    ) {
        let font_size = get_max_scale(transform) * f64::from(run.size);
        let transform = to_transform(transform);
        if font_size > MAX_CACHED_FONT_SIZE {
            let mut paint = tiny_skia::Paint::default();
            paint.set_color_rgba8(color.red(), color.green(), color.blue(), color.alpha());
            if let Some(outline) = run.build_outline() {
                target.fill_path(&outline, &paint, FillRule::Winding, transform, None);
            }
            return;
        }
        let color = color.premultiply();
        let color = [color.red(), color.green(), color.blue(), color.alpha()];
        for glyph in &run.glyphs {
            let to_target = transform.pre_concat(run.get_glyph_transform(glyph));
            let x = (to_target.tx * 4.0).round() / 4.0;
            let y = (to_target.ty * 4.0).round() / 4.0;
            // The mask depends on only the fractional part of the position.
            let local = Transform {
                tx: x - x.floor(),
                ty: y - y.floor(),
                ..to_target
            };
            let transform_bits =
                [local.sx, local.ky, local.kx, local.sy, local.tx, local.ty].map(f32::to_bits);
            let key = (run.font.fingerprint, glyph.id, transform_bits);
            if let Some(mask) = self.0.get_or_compute(key, || {
                GlyphMask::new(&*run.font.get_outline(glyph.id)?, local)
            }) {
                mask.composite_color(color, x.floor() as i64, y.floor() as i64, target);
            }
        }
    }
}

struct GlyphMask {
    coverage: Mask,
    /// The offset of `coverage` from the glyph's origin, in pixels.
    left: i32,
    top: i32,
}

impl GlyphMask {
    fn new(outline: &Path, transform: Transform) -> Option<Arc<Self>> {
        let bounds = outline.bounds().transform(transform)?.round_out()?;
        let mut coverage = Mask::new(bounds.width() + 1, bounds.height() + 1)?;
        let to_mask = transform.post_translate(-bounds.x() as f32, -bounds.y() as f32);
        coverage.fill_path(outline, FillRule::Winding, true, to_mask);
        Some(Arc::new(Self {
            coverage,
            left: bounds.x(),
            top: bounds.y(),
        }))
    }

    /// Composites the premultiplied `color` through the mask, with the glyph's origin at `x`, `y`.
    fn composite_color(&self, color: [u8; 4], x: i64, y: i64, target: &mut Pixmap) {
        let left = x.saturating_add(self.left.into());
        let top = y.saturating_add(self.top.into());
        // A negative offset skips part of the mask, and a positive one skips part of the target.
        let get_mask_start = |offset: i64| offset.min(0).unsigned_abs() as usize;
        let get_target_start = |offset: i64| offset.max(0) as usize;
        let mask_width = self.coverage.width() as usize;
        let target_width = target.width() as usize;
        let mask_rows = self
            .coverage
            .data()
            .chunks_exact(mask_width)
            .skip(get_mask_start(top));
        let target_rows = get_pixels_mut(target)
            .chunks_exact_mut(target_width)
            .skip(get_target_start(top));
        for (mask_row, target_row) in mask_rows.zip(target_rows) {
            let alphas = &mask_row[get_mask_start(left).min(mask_width)..];
            let pixels = &mut target_row[get_target_start(left).min(target_width)..];
            for (alpha, pixel) in alphas.iter().zip(pixels) {
                *pixel = composite_pixel(multiply_alpha(color, *alpha), *pixel);
            }
        }
    }
}
