//! The entry point of the adapter: writes, parses and reads one page.

use std::sync::Arc;

use kurbo::Size;

use super::color_glyphs::ColorGlyphCache;
use super::parser::{ParsedTree, parse_tree};
use super::reader::read_drawing;
use super::writer::{PlaceholderSvg, write_placeholder_svg};
use crate::concurrency::Memo;
use crate::diagnostics::{Diagnostic, Result};
use crate::drawing::Drawing;
use crate::face::dependencies::Dependencies;
use crate::face::hash::StableHasher;
use crate::face::layout::FaceLayout;
use crate::face::rendered::{PositionedText, TextSize};
use crate::face::template::PreparedTemplate;
use crate::text::Shaper;

/// In a deck whose markup differs on every card, more trees would only use memory.
const MAX_CACHED_TREES: usize = 256;

/// Its caches are valid for one set of fonts.
#[derive(Default)]
pub(crate) struct UsvgAdapter {
    trees: Memo<u64, Result<ParsedTree>>,
    color_glyphs: ColorGlyphCache,
}

pub(crate) struct RenderedSvg {
    /// In the units of `size`.
    pub drawing: Drawing,
    pub size: Size,
    pub texts: Vec<PositionedText>,
    pub text_sizes: Vec<TextSize>,
    /// It holds placeholders, unless the page was instantiated for resvg.
    pub tree: Arc<usvg::Tree>,
    /// The errors in path runs, and the problems with the text that usvg laid out, which have no span.
    pub diagnostics: Vec<Diagnostic>,
}

impl UsvgAdapter {
    pub(crate) fn draw_page(
        &self,
        layout: &FaceLayout,
        template: &PreparedTemplate,
        shaper: &Shaper,
        dependencies: &mut Dependencies,
    ) -> Result<RenderedSvg> {
        let svg = write_placeholder_svg(layout, &self.color_glyphs);
        // Without its texts and images, a card is usually the same as the previous one. An image is
        // drawn only once, and a tree that holds real images is too large to keep.
        let is_cacheable = layout.properties.clip_size.is_none()
            && svg.images.iter().all(|image| !image.is_for_resvg);
        let parsed = if is_cacheable {
            self.trees
                .get_or_compute_bounded(MAX_CACHED_TREES, compute_tree_key(&svg), || {
                    parse_tree(&svg, shaper)
                })?
        } else {
            parse_tree(&svg, shaper)?
        };
        dependencies.add_input_hashes(parsed.font_hashes);
        let mut texts = Vec::with_capacity(svg.texts.len());
        let mut diagnostics = parsed.diagnostics;
        let drawing = read_drawing(&parsed.tree, &svg, template, &mut texts, &mut diagnostics);
        let size = Size::new(
            parsed.tree.size().width().into(),
            parsed.tree.size().height().into(),
        );
        Ok(RenderedSvg {
            drawing,
            size,
            texts,
            text_sizes: layout.text_sizes.clone(),
            tree: parsed.tree,
            diagnostics,
        })
    }
}

fn compute_tree_key(svg: &PlaceholderSvg) -> u64 {
    let mut hasher = StableHasher::default();
    hasher.write_bytes_hash(svg.markup.as_bytes());
    for placeholder in &svg.images {
        let size = placeholder.image.size;
        hasher
            .write_integer(size.width.to_bits())
            .write_integer(size.height.to_bits());
    }
    hasher.finish()
}
