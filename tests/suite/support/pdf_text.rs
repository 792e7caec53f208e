//! The text of a PDF, as hayro reads it.

use hayro::hayro_interpret::font::GlyphRun;
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, SoftMask, interpret_page,
};
use hayro::hayro_syntax::Pdf;
use kurbo::{Affine, BezPath, Rect};

/// In the order drawn, with one space between words and between runs.
pub fn extract_pdf_text(pdf: Vec<u8>) -> String {
    let pdf = Pdf::new(pdf).unwrap();
    let cache = InterpreterCache::new();
    let mut collector = TextCollector(String::new());
    for page in pdf.pages().iter() {
        let mut context = Context::new(
            Affine::IDENTITY,
            Rect::new(0.0, 0.0, 1e4, 1e4),
            &cache,
            pdf.xref(),
            Default::default(),
        );
        interpret_page(page, &mut context, &mut collector);
    }
    collector
        .0
        .replace('\u{200b}', "")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

struct TextCollector(String);

impl<'a> Device<'a> for TextCollector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, _: DrawProps<'a>, _: &DrawMode) {
        for text in run.glyphs().iter().filter_map(|glyph| glyph.as_unicode()) {
            match text {
                BfString::Char(c) => self.0.push(c),
                BfString::String(text) => self.0 += &text,
            }
        }
        self.0.push(' ');
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
