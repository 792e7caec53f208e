//! Converts colour glyphs, such as emoji, to images, because a PDF font has only one colour.
//!
//! usvg decodes layered and bitmap glyphs, so each is rendered as a one-character SVG.

use std::sync::Arc;

use kurbo::{Rect, Vec2};
use skrifa::MetadataProvider;
use usvg::{FontData, FontKey, FontResolver, ImageKind};

use super::fonts::create_usvg_options;
use super::svg_glyph::read_svg_glyph;
use crate::concurrency::Memo;
use crate::drawing::{self, Drawing, Font, Glyph, GlyphRun, NoPlaceholders};
use crate::face::image::ImageAsset;
use crate::face::svg::SVG_NAMESPACE;
use crate::strings::escape_xml;

/// The box around a glyph's origin that contains it, in ems.
const GLYPH_BOUNDS: Rect = Rect::new(0.0, -1.0, 1.25, 0.25);
const RENDER_FONT_SIZE: f64 = 100.0;

/// By font fingerprint, glyph id, text and current colour.
#[derive(Default)]
pub(crate) struct ColorGlyphCache(Memo<(u64, u16, String, String), Option<Arc<ImageAsset>>>);

impl ColorGlyphCache {
    /// The image and the bounds of each glyph of `run`.
    pub(crate) fn convert_run(
        &self,
        run: &GlyphRun,
        current_color: &str,
    ) -> Vec<(Arc<ImageAsset>, Rect)> {
        let convert_glyph = |glyph: &Glyph| {
            let text = run.get_cluster_text(glyph);
            let key = (
                run.font.fingerprint,
                glyph.id,
                text.to_owned(),
                current_color.to_owned(),
            );
            let image = self.0.get_or_compute(key, || {
                render_glyph(&run.font, glyph.id, text, current_color)
            })?;
            Some((
                image,
                GLYPH_BOUNDS.scale_from_origin(run.size.into())
                    + Vec2::new(glyph.x.into(), glyph.y.into()),
            ))
        };
        run.glyphs.iter().filter_map(convert_glyph).collect()
    }
}

/// A page that shows `bounds` of `text`, which has its origin at zero.
fn format_text_page(text: &str, bounds: Rect) -> String {
    let view_box = format!(
        "{} {} {} {}",
        bounds.x0,
        bounds.y0,
        bounds.width(),
        bounds.height()
    );
    let element = format!(
        r#"<text font-size="{RENDER_FONT_SIZE}">{}</text>"#,
        escape_xml(text)
    );
    format!(r#"<svg xmlns="{SVG_NAMESPACE}" viewBox="{view_box}">{element}</svg>"#)
}

/// `text` is the cluster that `glyph` stands for.
fn render_glyph(
    font: &Font,
    glyph: u16,
    text: &str,
    current_color: &str,
) -> Option<Arc<ImageAsset>> {
    let bounds = GLYPH_BOUNDS.scale_from_origin(RENDER_FONT_SIZE);
    // Where a font has both, layers are far quicker to read than the SVG document that many glyphs share.
    let markup = font
        .parse_file()
        .filter(|tables| tables.color_glyphs().get(glyph.into()).is_none())
        .and_then(|tables| {
            read_svg_glyph(
                &tables,
                glyph.into(),
                GLYPH_BOUNDS,
                bounds.size(),
                current_color,
            )
        })
        .unwrap_or_else(|| format_text_page(text, bounds));
    let image_href = usvg::ImageHrefResolver {
        resolve_string: Box::new(|_, _, _| None),
        ..Default::default()
    };
    let resolvers = usvg::Resolvers {
        image_href,
        font: &SingleFontResolver(font),
    };
    let tree = usvg::Tree::from_str(&markup, &create_usvg_options(), &resolvers).ok()?;
    let image = ImageAsset::from_drawing(
        Drawing::new(drawing::convert_children(tree.root(), &mut NoPlaceholders)),
        bounds.size(),
    );
    Some(Arc::new(ImageAsset {
        resvg_image: Some(ImageKind::SVG(tree)),
        ..image
    }))
}

struct SingleFontResolver<'a>(&'a Font);

impl FontResolver for SingleFontResolver<'_> {
    fn select_font(&self, _: &usvg::Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(self.0.file.data.clone(), self.0.file.index))
    }
}
