//! The input of layout: paragraphs of styled spans and inline icons.

use std::ops::Range;

use icu_segmenter::GraphemeClusterSegmenter;
use kurbo::Size;

use super::block::Block;
use super::style::TextStyle;

/// Marks the position of an icon in a paragraph's text.
pub(crate) const OBJECT_REPLACEMENT: char = '\u{fffc}';
/// Forbids a line break.
pub(crate) const WORD_JOINER: char = '\u{2060}';
pub(crate) const NO_BREAK_SPACE: char = '\u{a0}';
pub(crate) const SOFT_HYPHEN: char = '\u{ad}';
pub(crate) const BULLET_PREFIX: &str = "•\u{a0}\u{a0}";

/// A shaped paragraph. Its brush is the index of a style.
pub(crate) type Layout = parley::Layout<usize>;

#[derive(Default)]
pub(crate) struct StyledText<'a> {
    pub styles: Vec<TextStyle<'a>>,
    pub paragraphs: Vec<Paragraph>,
    /// Empty unless the text holds Markdown.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Default)]
pub(crate) struct Paragraph {
    pub text: String,
    /// They cover `text` without gaps.
    pub spans: Vec<Span>,
    /// Each with the byte offset of its [`OBJECT_REPLACEMENT`].
    pub icons: Vec<(usize, InlineIcon)>,
    pub is_bullet: bool,
    /// Applies if it is empty and wrapped.
    pub is_half_height: bool,
    pub position: TextPosition,
    /// The style that aligns the paragraph, and that gives it a height if it is empty.
    pub style_index: usize,
}

#[derive(Clone, Copy, Hash)]
pub(crate) struct Span {
    /// A byte offset. The span starts where the previous one ends.
    pub end: usize,
    pub style_index: usize,
    pub kind: SpanKind,
}

/// How the font of a span differs from the font of its style.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum SpanKind {
    Plain,
    /// An emoji font comes first.
    Emoji,
    /// Capitals at a reduced size.
    SmallCaps,
}

#[derive(Clone, Copy)]
pub(crate) struct InlineIcon {
    /// The caller's identifier, which layout returns with the icon's bounds.
    pub id: usize,
    /// Only its aspect ratio matters.
    pub size: Size,
    /// The height of an image. An icon has none, and is as high as its text.
    pub height: Option<f64>,
}

/// Where a paragraph of unwrapped text starts. With neither `x` nor `y`, it starts on the next line.
#[derive(Clone, Copy, Default)]
pub(crate) struct TextPosition {
    pub x: Option<f64>,
    pub y: Option<f64>,
    pub dx: f64,
    pub dy: f64,
}

impl TextPosition {
    pub(crate) const ORIGIN: Self = Self {
        x: Some(0.0),
        y: Some(0.0),
        dx: 0.0,
        dy: 0.0,
    };
}

impl Paragraph {
    /// Each span with its byte range.
    pub(super) fn iter_spans(&self) -> impl Iterator<Item = (Range<usize>, Span)> {
        let starts = std::iter::once(0).chain(self.spans.iter().map(|span| span.end));
        starts
            .zip(&self.spans)
            .map(|(start, span)| (start..span.end, *span))
    }

    /// Assigns the text after the last span to `style_index` and `kind`.
    pub(super) fn close_span(&mut self, style_index: usize, kind: SpanKind) {
        let end = self.text.len();
        match self.spans.last_mut() {
            Some(span) if span.style_index == style_index && span.kind == kind => span.end = end,
            _ => self.spans.push(Span {
                end,
                style_index,
                kind,
            }),
        }
    }

    /// Returns a copy with other text. `write_grapheme` gets each grapheme with its byte offset and its span,
    /// appends the replacement to its last argument, and returns the replacement's kind. It must keep icons.
    pub(super) fn map_graphemes(
        &self,
        mut write_grapheme: impl FnMut(&str, usize, Span, &mut String) -> SpanKind,
    ) -> Self {
        let mut output = Self {
            text: String::with_capacity(self.text.len()),
            spans: Vec::new(),
            icons: self.icons.clone(),
            ..*self
        };
        for (range, span) in self.iter_spans() {
            let text = &self.text[range.clone()];
            let mut start = 0;
            for end in GraphemeClusterSegmenter::new().segment_str(text).skip(1) {
                let offset = range.start + start;
                let kind = write_grapheme(&text[start..end], offset, span, &mut output.text);
                output.close_span(span.style_index, kind);
                start = end;
            }
        }
        let icon_positions = output.text.match_indices(OBJECT_REPLACEMENT);
        for (icon, (offset, _)) in output.icons.iter_mut().zip(icon_positions) {
            icon.0 = offset;
        }
        output
    }

    pub(crate) fn get_style_index_at(&self, offset: usize) -> usize {
        let span = self
            .spans
            .get(self.spans.partition_point(|span| span.end <= offset));
        span.map_or(self.style_index, |span| span.style_index)
    }
}

/// Whether `character` is a format character, which needs no glyph.
pub(crate) fn is_default_ignorable(character: char) -> bool {
    matches!(
        character,
        SOFT_HYPHEN
            | '\u{34f}'
            | '\u{61c}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{e0000}'..='\u{e0fff}'
    )
}
