//! Parses placeholder SVG with usvg. usvg gets its images and fonts from here, and never opens a file.

use std::sync::Arc;

use kurbo::Size;
use roxmltree::Document;
use usvg::{ImageKind, Tree};

use super::fonts::{FontProvider, create_usvg_options};
use super::markers::Marker;
use super::text_path::subdivide_text_paths;
use super::writer::PlaceholderSvg;
use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::face::svg::{SVG_NAMESPACE, get_name};
use crate::strings;
use crate::svg::convert_usvg_error;
use crate::text::{Language, Shaper};

#[derive(Clone)]
pub(crate) struct ParsedTree {
    pub tree: Arc<Tree>,
    /// The problems with the text that usvg laid out. They have no span.
    pub diagnostics: Vec<Diagnostic>,
    /// The content hashes of the fonts of that text.
    pub font_hashes: Vec<u64>,
}

pub(crate) fn parse_tree(svg: &PlaceholderSvg, shaper: &Shaper) -> Result<ParsedTree> {
    let resolve_image = |href: &str, _: &usvg::Options, _: &usvg::Resolvers| {
        let index = href.parse::<usize>().ok()?;
        let placeholder = svg.images.get(index)?;
        if placeholder.is_for_resvg {
            placeholder.image.resvg_image.clone()
        } else {
            create_stub(index, placeholder.image.size)
        }
    };
    let image_href = usvg::ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| None),
        resolve_string: Box::new(resolve_image),
    };
    // Only the texts that usvg lays out are still in the markup.
    let has_text = svg.markup.contains("<text");
    let document = has_text
        .then(|| Document::parse(&svg.markup).ok())
        .flatten();
    let subdivided_markup = document.as_ref().and_then(subdivide_text_paths);
    let fonts = FontProvider::new(shaper, document.as_ref().and_then(find_text_language));
    let tree = Tree::from_str(
        subdivided_markup.as_ref().unwrap_or(&svg.markup),
        &create_usvg_options(),
        &usvg::Resolvers {
            image_href,
            font: &fonts,
        },
    )
    .map_err(convert_usvg_error)?;
    let font_hashes = fonts.get_font_hashes();
    let mut report = fonts.into_report();
    report_truncated_text(tree.root(), &mut report);
    Ok(ParsedTree {
        tree: Arc::new(tree),
        diagnostics: report.into_iter().collect(),
        font_hashes,
    })
}

/// The first language that a text declares or inherits. usvg does not tell which text needs a font.
fn find_text_language(document: &Document) -> Option<Language> {
    let texts = document
        .descendants()
        .filter(|node| get_name(*node) == "text");
    let language = texts
        .flat_map(|text| text.ancestors())
        .flat_map(|element| element.attributes())
        .find(|attribute| attribute.name() == "lang")?;
    Language::parse(language.value()).ok()
}

/// An empty image of `size` that carries the marker for `index`.
fn create_stub(index: usize, size: Size) -> Option<ImageKind> {
    let Size { width, height } = size;
    let path = format!(
        r#"<path id="{}" d="M0 0H{width}V{height}" fill="none"/>"#,
        Marker::Content(index)
    );
    let markup =
        format!(r#"<svg xmlns="{SVG_NAMESPACE}" width="{width}" height="{height}">{path}</svg>"#);
    Tree::from_str(
        &markup,
        &usvg::Options::default(),
        &usvg::Resolvers::default(),
    )
    .ok()
    .map(ImageKind::SVG)
}

/// usvg silently omits the letters that extend past the end of their path.
fn report_truncated_text(group: &usvg::Group, report: &mut Report) {
    let count_letters = |text: &str| {
        text.chars()
            .filter(|character| character.is_alphanumeric())
            .count()
    };
    let is_on_path = |chunk: &usvg::TextChunk| matches!(chunk.text_flow(), usvg::TextFlow::Path(_));
    for node in group.children() {
        match node {
            usvg::Node::Group(group) => report_truncated_text(group, report),
            usvg::Node::Text(text) if text.chunks().iter().any(is_on_path) => {
                let content: String = text.chunks().iter().map(|chunk| chunk.text()).collect();
                let glyphs = text
                    .layouted()
                    .iter()
                    .flat_map(|span| &span.positioned_glyphs);
                let drawn_count: usize = glyphs.map(|glyph| count_letters(&glyph.text)).sum();
                let missing_count = count_letters(&content).saturating_sub(drawn_count);
                if missing_count > 0 {
                    let message = format!(
                        "`{}` is {} too long for its path",
                        content.trim(),
                        strings::format_count(missing_count, "letter")
                    );
                    let hint = "shorten the text, lengthen the path, or reduce the font size";
                    report.push(Diagnostic::new(Code::Overflow, message).add_hint(hint));
                }
            }
            _ => {}
        }
    }
}
