//! Splits off the parts of a span that need another font or size: emoji and synthetic small capitals.

use std::borrow::Cow;

use super::emoji::{Presentation, may_contain_emoji, resolve_presentation};
use super::font_variant::SmallCaps;
use super::fonts::FontLibrary;
use super::paragraph::{Paragraph, SpanKind};
use super::style::TextStyle;
use crate::diagnostics::Report;

/// The size of a synthetic small capital, as a fraction of the font size. Chromium uses the same.
pub(super) const SMALL_CAPS_SCALE: f64 = 0.7;

/// Returns `paragraph` with a [`SpanKind`] for each part, and with capitals for its synthetic small capitals.
pub(super) fn assign_span_kinds<'a>(
    paragraph: &'a Paragraph,
    styles: &[TextStyle],
    fonts: &FontLibrary,
) -> Cow<'a, Paragraph> {
    let has_variants = paragraph.spans.iter().any(|span| {
        let style = &styles[span.style_index];
        style.font_variants.get_presentation().is_some()
            || find_synthetic_small_caps(style, fonts).is_some()
    });
    if !has_variants && !may_contain_emoji(&paragraph.text) {
        return Cow::Borrowed(paragraph);
    }
    let mut small_caps_by_style = std::collections::HashMap::new();
    Cow::Owned(paragraph.map_graphemes(|grapheme, _, span, output| {
        let style = &styles[span.style_index];
        let small_caps = *small_caps_by_style
            .entry(span.style_index)
            .or_insert_with(|| find_synthetic_small_caps(style, fonts));
        let is_small_capital = small_caps.is_some_and(|letters| {
            grapheme.starts_with(char::is_lowercase)
                || letters == SmallCaps::All && grapheme.starts_with(char::is_uppercase)
        });
        if is_small_capital {
            output.extend(grapheme.chars().flat_map(char::to_uppercase));
            return SpanKind::SmallCaps;
        }
        output.push_str(grapheme);
        match resolve_presentation(grapheme, style.font_variants.get_presentation()) {
            Presentation::Text => SpanKind::Plain,
            Presentation::Emoji => SpanKind::Emoji,
        }
    }))
}

/// The small capitals that `style` asks for, if its font lacks the features for them.
pub(super) fn find_synthetic_small_caps(
    style: &TextStyle,
    fonts: &FontLibrary,
) -> Option<SmallCaps> {
    let small_caps = style.font_variants.get_small_caps()?;
    // Shaping reports a missing font.
    let selection = fonts.select_font(style.font_family, &mut Report::default());
    let (weight, is_italic) = selection.resolve_weight_and_slant(style);
    let face_index = selection.family.find_face(weight as u16, is_italic);
    let has_features = small_caps
        .get_features()
        .iter()
        .all(|tag| selection.family.has_feature(face_index, tag));
    (!has_features).then_some(small_caps)
}
