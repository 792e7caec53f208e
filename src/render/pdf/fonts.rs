//! Subsets each font to the glyphs that are used, and embeds it. printpdf alone would embed whole fonts.

use std::collections::BTreeMap;

use printpdf::{
    Codepoint, FontId, Op, ParsedFont, PdfDocument, PdfFont, PdfFontHandle, Pt, TextItem,
};
use rayon::prelude::*;
use skrifa::MetadataProvider;
use skrifa::string::StringId;
use subsetter::GlyphRemapper;

use super::deflate::compress_bytes;
use super::resources::ResourceName;
use super::usage::ResourceUsage;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::drawing::Font;

/// By the font's fingerprint.
pub(crate) type FontSubsets = BTreeMap<u64, FontSubset>;

pub(crate) struct FontSubset {
    parsed_font: ParsedFont,
    /// By glyph id in the original font.
    pub glyphs: Vec<SubsetGlyph>,
    /// The code and the text of each used glyph.
    texts: Vec<(u16, String)>,
}

#[derive(Clone, Copy)]
pub(crate) struct SubsetGlyph {
    /// The glyph id in the subset, or 0 if the glyph is unused.
    pub code: u16,
    /// In thousandths of an em.
    pub advance: f32,
}

pub(crate) fn subset_fonts(usage: &ResourceUsage) -> Result<FontSubsets> {
    let results: Vec<_> = usage
        .fonts
        .par_iter()
        .map(|(fingerprint, (font, texts))| Ok((*fingerprint, FontSubset::new(font, texts)?)))
        .collect();
    // Collecting in order makes the reported error deterministic.
    results.into_iter().collect()
}

impl FontSubset {
    /// `texts` has a value at the id of each used glyph.
    fn new(font: &Font, texts: &[Option<String>]) -> Result<Self> {
        let name = read_postscript_name(font).unwrap_or_default();
        let create_error = |cause: &str| {
            Diagnostic::new(
                Code::MissingFont,
                format!("cannot embed the font `{name}` in a PDF: {cause}"),
            )
            .add_hint("use another copy of it, as TrueType or OpenType")
        };
        let mut remapper = GlyphRemapper::new();
        let codes: Vec<u16> = (0..=u16::MAX)
            .zip(texts)
            .map(|(glyph_id, text)| {
                if text.is_some() {
                    remapper.remap(glyph_id)
                } else {
                    0
                }
            })
            .collect();
        let axes: Vec<_> = font
            .variations
            .iter()
            .map(|(tag, value)| (subsetter::Tag::new(tag), *value))
            .collect();
        let bytes = subsetter::subset_with_variations(
            font.file.data.as_ref(),
            font.file.index,
            &axes,
            &remapper,
        )
        .map_err(|error| create_error(&error.to_string()))?;
        let mut parsed_font = ParsedFont::from_bytes(&bytes, 0, &mut Vec::new())
            .ok_or_else(|| create_error("the file is corrupt"))?;
        // A prefix of six capital letters and a plus sign marks a font as a subset.
        let tag = xxhash_rust::xxh3::xxh3_64(&bytes)
            .to_le_bytes()
            .map(|byte| char::from(b'A' + byte % 26));
        parsed_font.font_name = Some(format!("{}+{name}", String::from_iter(&tag[..6])));

        let units_per_em = f32::from(parsed_font.pdf_font_metrics.units_per_em);
        let create_glyph = |&code: &u16| {
            let width = f32::from(parsed_font.get_glyph_width(code).unwrap_or(0));
            // printpdf truncates the widths that it declares, and glyph positions are relative to those.
            SubsetGlyph {
                code,
                advance: (width * 1000.0 / units_per_em).trunc(),
            }
        };
        let glyphs = codes.iter().map(create_glyph).collect();
        let texts = codes
            .iter()
            .zip(texts)
            .filter_map(|(code, text)| Some((*code, text.clone()?)))
            .collect();
        Ok(Self {
            parsed_font,
            glyphs,
            texts,
        })
    }
}

fn read_postscript_name(font: &Font) -> Option<String> {
    let file = skrifa::FontRef::from_index(font.file.data.as_ref(), font.file.index).ok()?;
    let name = file
        .localized_strings(StringId::POSTSCRIPT_NAME)
        .english_or_first()?;
    Some(name.chars().filter(char::is_ascii_graphic).collect())
}

/// Adds the fonts to `document`. Returns operations that show every glyph, which some page must contain,
/// because printpdf embeds only what its own operations use.
pub(crate) fn embed_fonts(subsets: &FontSubsets, document: &mut PdfDocument) -> Vec<Op> {
    let mut operations = vec![Op::StartTextSection];
    for (fingerprint, subset) in subsets {
        let id = FontId(ResourceName::from_font_fingerprint(*fingerprint).to_string());
        document
            .resources
            .fonts
            .map
            .insert(id.clone(), PdfFont::new(subset.parsed_font.clone()));
        // A glyph without text of its own, such as a part of a letter, still needs a `ToUnicode` entry.
        let to_codepoint = |(code, text): &(u16, String)| Codepoint {
            gid: *code,
            offset: 0.0,
            cid: Some(if text.is_empty() {
                "\u{200b}".into()
            } else {
                text.clone()
            }),
        };
        let glyphs = TextItem::GlyphIds(subset.texts.iter().map(to_codepoint).collect());
        operations.push(Op::SetFont {
            font: PdfFontHandle::External(id),
            size: Pt(1.0),
        });
        operations.push(Op::ShowText {
            items: vec![glyphs],
        });
    }
    operations.push(Op::EndTextSection);
    operations
}

/// Compresses the fonts and their character maps. `document` must not have its page contents yet.
pub(crate) fn compress_font_streams(document: &mut lopdf::Document) {
    for stream in document
        .objects
        .values_mut()
        .filter_map(|object| object.as_stream_mut().ok())
    {
        if !stream.content.is_empty()
            && !stream.dict.has(b"Filter")
            && !stream.dict.has_type(b"Metadata")
        {
            stream.dict.set("Filter", "FlateDecode");
            stream.set_content(compress_bytes(&stream.content));
        }
    }
}
