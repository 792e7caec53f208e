//! Reads a glyph of an OpenType `SVG ` table as a plain SVG document.
//!
//! usvg can draw such glyphs itself, but not compressed ones, and it paints `var()` and `currentColor` black.

use std::fmt::Write;
use std::io::Read;
use std::path::Path;

use kurbo::Rect;
use skrifa::raw::TableProvider;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::diagnostics::{Code, Diagnostic, Report, Source};
use crate::face::svg::{SVG_NAMESPACE, reject_long_reference_chains};
use crate::face::template::flatten_document;
use crate::limits;
use crate::strings::escape_xml;
use crate::svg::parse_svg;

/// Returns a page of `size` that shows the `bounds` of `glyph`, which are in ems. Returns `None` if the glyph
/// has no SVG document, or an invalid one.
pub(crate) fn read_svg_glyph(
    font: &FontRef,
    glyph: GlyphId,
    bounds: Rect,
    size: kurbo::Size,
    current_color: &str,
) -> Option<String> {
    let text = decode_document(font.svg().ok()?.glyph_data(glyph)?)?;
    let source = Source::new("", "");
    let document = parse_svg(&text, &source).ok()?;
    let root = document.root_element();
    let id = format!("glyph{}", glyph.to_u32());
    let em = f64::from(font.head().ok()?.units_per_em());
    // The specification draws the glyph's element as if by `<use>`, in a viewport that is the em square.
    let view_box = root
        .attribute("viewBox")
        .filter(|_| root.attribute("id") != Some(&id))
        .map_or_else(
            || format!("0 0 {em} {em}"),
            |view_box| escape_xml(view_box).into(),
        );
    let Rect { x0, y0, .. } = bounds.scale_from_origin(em);
    let markup = format!(
        r##"<svg xmlns="{SVG_NAMESPACE}" width="{}" height="{}" viewBox="{x0} {y0} {} {}" color="{}" style="{}">
<style>svg {{ overflow: visible }}</style><defs>{}</defs>
<svg width="{em}" height="{em}" viewBox="{view_box}"><use href="#{id}"/></svg></svg>"##,
        size.width,
        size.height,
        bounds.width() * em,
        bounds.height() * em,
        escape_xml(current_color),
        format_palette(font),
        &text[root.range()],
    );
    let mut reject_file = |_: &str, _: &Path| {
        Err(Diagnostic::new(
            Code::InvalidSvg,
            "a glyph cannot refer to a file",
        ))
    };
    let flattened = flatten_document(
        &parse_svg(&markup, &source).ok()?,
        &source,
        Path::new(""),
        &mut reject_file,
        &mut Report::default(),
    )
    .ok()?;
    reject_long_reference_chains(&parse_svg(&flattened, &source).ok()?).ok()?;
    Some(flattened)
}

fn decode_document(bytes: &[u8]) -> Option<String> {
    let decoder = flate2::read::GzDecoder::new(bytes);
    if decoder.header().is_none() {
        return String::from_utf8(bytes.to_vec()).ok();
    }
    std::io::read_to_string(decoder.take(limits::MAX_TEXT_BYTES as u64)).ok()
}

/// Declares the colours of the font's first palette as `--color0`, `--color1` and so on.
fn format_palette(font: &FontRef) -> String {
    let mut declarations = String::new();
    let palettes = font.color_palettes();
    if let Some(palette) = palettes.get(0) {
        for (index, color) in palette.colors().iter().enumerate() {
            let _ = write!(
                declarations,
                "--color{index}:#{:02x}{:02x}{:02x}{:02x};",
                color.red(),
                color.green(),
                color.blue(),
                color.alpha()
            );
        }
    }
    declarations
}
