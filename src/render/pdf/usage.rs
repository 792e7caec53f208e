//! One pass over all pages that finds the used glyphs, the repeated drawings and the size of each image.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use kurbo::Affine;
use rayon::prelude::*;

use crate::drawing::{
    Drawing, EffectKind, Font, GlyphRun, Node, Paint, get_max_scale, get_scale_factors,
};
use crate::render::page::RenderedPage;

/// The chunk size is fixed, so that the file is the same with any number of threads.
const PAGES_PER_CHUNK: usize = 32;

/// By glyph id, the text that each used glyph represents.
pub(crate) type GlyphTexts = Vec<Option<String>>;

/// Each map is keyed by fingerprint.
#[derive(Default)]
pub(crate) struct ResourceUsage {
    pub shared_drawings: HashMap<u64, DrawingUsage>,
    /// The largest printed width and height of each image, in millimetres.
    pub image_sizes: HashMap<u64, (f64, f64)>,
    pub fonts: BTreeMap<u64, (Arc<Font>, GlyphTexts)>,
}

#[derive(Default)]
pub(crate) struct DrawingUsage {
    pub use_count: usize,
    /// The largest scale at which it is drawn.
    pub mm_per_unit: f64,
}

impl ResourceUsage {
    pub(crate) fn from_pages(pages: &[RenderedPage]) -> Self {
        let scan_chunk = |chunk: &[RenderedPage]| {
            let mut usage = Self::default();
            for page in chunk {
                usage.add_drawing(&page.drawing, Affine::IDENTITY);
            }
            usage
        };
        pages
            .par_chunks(PAGES_PER_CHUNK)
            .map(scan_chunk)
            .reduce(Self::default, Self::merge_usage)
    }

    /// `other` is the usage of later pages.
    fn merge_usage(mut self, other: Self) -> Self {
        for (fingerprint, other_usage) in other.shared_drawings {
            let usage = self.shared_drawings.entry(fingerprint).or_default();
            usage.use_count += other_usage.use_count;
            usage.mm_per_unit = usage.mm_per_unit.max(other_usage.mm_per_unit);
        }
        for (fingerprint, size) in other.image_sizes {
            self.add_image(fingerprint, size);
        }
        for (font, other_texts) in other.fonts.into_values() {
            let texts = self.get_glyph_texts(&font);
            for (glyph_id, text) in other_texts.into_iter().enumerate() {
                if let Some(text) = text {
                    insert_glyph_text(texts, glyph_id, || text);
                }
            }
        }
        self
    }

    fn add_drawing(&mut self, drawing: &Drawing, transform: Affine) {
        drawing.visit_leaves(transform, &mut |node, transform| match node {
            Node::Text(run, _) => self.add_glyphs(run),
            Node::Image(image) => self.add_image(image.fingerprint, get_scale_factors(transform)),
            Node::Shared(drawing) => {
                let mm_per_unit = get_max_scale(transform);
                let usage = self
                    .shared_drawings
                    .entry(drawing.get_fingerprint())
                    .or_default();
                usage.use_count += 1;
                // Only a larger scale can change the usage of its content.
                if mm_per_unit > usage.mm_per_unit * 1.001 {
                    usage.mm_per_unit = mm_per_unit;
                    self.add_drawing(drawing, Affine::scale(mm_per_unit));
                }
            }
            Node::Shape(shape) => {
                if let Paint::Pattern(pattern) = &shape.paint {
                    self.add_drawing(&pattern.tile, transform * pattern.transform);
                }
            }
            Node::Effect(effect) => match &effect.kind {
                EffectKind::Decomposed(drawing) => self.add_drawing(drawing, transform),
                EffectKind::Masked { content, mask } => {
                    self.add_drawing(content, transform);
                    self.add_drawing(&mask.drawing, transform);
                }
                EffectKind::Filtered(_) | EffectKind::Shadow(_) => {}
            },
            Node::Group(_) => {}
        });
    }

    fn add_image(&mut self, fingerprint: u64, (width, height): (f64, f64)) {
        let (max_width, max_height) = self.image_sizes.entry(fingerprint).or_default();
        *max_width = max_width.max(width);
        *max_height = max_height.max(height);
    }

    fn add_glyphs(&mut self, run: &GlyphRun) {
        let texts = self.get_glyph_texts(&run.font);
        for glyph in &run.glyphs {
            // A search must match across a no-break space, a word joiner or a soft hyphen.
            let get_text = || match run.get_cluster_text(glyph) {
                // Readers join a word across a hyphen at the end of a line.
                "\u{ad}" => "-".to_owned(),
                text => text
                    .replace('\u{a0}', " ")
                    .replace(['\u{2060}', '\u{ad}'], ""),
            };
            insert_glyph_text(texts, glyph.id.into(), get_text);
        }
    }

    fn get_glyph_texts(&mut self, font: &Arc<Font>) -> &mut GlyphTexts {
        &mut self
            .fonts
            .entry(font.fingerprint)
            .or_insert_with(|| (font.clone(), Vec::new()))
            .1
    }
}

/// Marks `glyph_id` as used. A glyph keeps its first non-empty text.
fn insert_glyph_text(texts: &mut GlyphTexts, glyph_id: usize, get_text: impl FnOnce() -> String) {
    if texts.len() <= glyph_id {
        texts.resize(glyph_id + 1, None);
    }
    if texts[glyph_id].as_ref().is_none_or(String::is_empty) {
        texts[glyph_id] = Some(get_text());
    }
}
