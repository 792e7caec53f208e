//! Builds a [`StyledText`] from plain and rich text.
//!
//! It collapses white space, applies `text-transform`, and joins each icon to the number before it and the
//! punctuation after it.

use super::block::{Block, BlockContent};
use super::paragraph::{
    BULLET_PREFIX, InlineIcon, NO_BREAK_SPACE, OBJECT_REPLACEMENT, Paragraph, SOFT_HYPHEN,
    SpanKind, StyledText, TextPosition, WORD_JOINER,
};
use super::rich::{RichToken, parse_rich_text};
use super::style::{Hyphens, LineHeight, TextStyle};

/// An image is an icon in a span whose font size is its height. These centre it in a slightly higher line.
const IMAGE_LINE_HEIGHT: f64 = 1.16;
const IMAGE_BASELINE_SHIFT: f64 = -0.09;

/// A text with more styles may store one twice, so that its time does not grow quadratically.
const MAX_SEARCHED_STYLES: usize = 64;

/// Supplies the icons that rich text names.
pub(crate) trait IconSource {
    /// The game's icon tokens, longest first.
    fn get_tokens(&self) -> &[String];
    fn contains_name(&self, name: &str) -> bool;
    /// Returns `None` after reporting that `reference` cannot be loaded.
    fn load_icon(&mut self, reference: &str, color: &str) -> Option<InlineIcon>;
    fn load_check_box(&mut self, is_checked: bool, color: &str) -> Option<InlineIcon>;
}

pub(crate) struct TextBuilder<'a> {
    text: StyledText<'a>,
    paragraph: Paragraph,
    /// An explicit line started `paragraph`, so it counts even if it stays empty.
    is_explicit_line: bool,
    /// The sum of the `dy` values in `paragraph`.
    baseline_offset: f64,
    /// The number of paragraphs that belong to a block.
    block_paragraph_count: usize,
}

impl<'a> TextBuilder<'a> {
    /// `style` is the style of the whole text.
    pub(crate) fn new(style: TextStyle<'a>) -> Self {
        Self {
            text: StyledText {
                styles: vec![style],
                ..StyledText::default()
            },
            paragraph: Paragraph {
                position: TextPosition::ORIGIN,
                ..Paragraph::default()
            },
            is_explicit_line: false,
            baseline_offset: 0.0,
            block_paragraph_count: 0,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.paragraphs.is_empty() && !self.is_explicit_line && self.paragraph.text.is_empty()
    }

    /// Starts a paragraph, or reuses the current one if it is empty. Two explicit lines never merge.
    pub(crate) fn start_paragraph(
        &mut self,
        style: &TextStyle<'a>,
        position: TextPosition,
        is_explicit_line: bool,
    ) {
        let style_index = self.intern_style(style);
        if !self.paragraph.text.is_empty() || self.is_explicit_line && is_explicit_line {
            self.end_paragraph();
        }
        let previous = self.paragraph.position;
        self.paragraph.position = TextPosition {
            x: position.x.or(previous.x),
            y: position.y.or(previous.y),
            dx: previous.dx + position.dx,
            dy: previous.dy + position.dy,
        };
        self.paragraph.style_index = style_index;
        self.is_explicit_line |= is_explicit_line;
    }

    /// Lowers the rest of the paragraph by `dy`.
    pub(crate) fn shift_baseline(&mut self, dy: f64) {
        self.baseline_offset += dy;
    }

    pub(crate) fn push_text(&mut self, text: &str, style: &TextStyle<'a>) {
        if text.is_empty() {
            return;
        }
        let style_index = self.intern_style(style);
        for character in text.chars() {
            let previous = self.paragraph.text.chars().next_back();
            let is_uppercased = style.text_transform == "uppercase"
                || style.text_transform == "capitalize" && previous.is_none_or(char::is_whitespace);
            match character {
                '\u{2028}' | '\u{2029}' | '\u{85}' => self.end_paragraph(),
                '\n' if style.preserves_line_breaks => self.end_paragraph(),
                ' ' | '\t' | '\n' | '\r'
                    if !style.preserves_spaces && matches!(previous, None | Some(' ')) => {}
                ' ' | '\t' | '\n' | '\r' => self.push_characters([' '], style_index),
                OBJECT_REPLACEMENT | '\u{feff}' => {}
                SOFT_HYPHEN if style.hyphens == Hyphens::None => {}
                _ if previous == Some(OBJECT_REPLACEMENT) && !character.is_alphanumeric() => {
                    self.push_characters([WORD_JOINER, character], style_index);
                }
                _ if style.text_transform == "lowercase" => {
                    self.push_characters(character.to_lowercase(), style_index)
                }
                _ if is_uppercased => self.push_characters(character.to_uppercase(), style_index),
                _ => self.push_characters([character], style_index),
            }
        }
    }

    pub(crate) fn push_rich_text(
        &mut self,
        markup: &str,
        base_style: &TextStyle<'a>,
        icons: &mut dyn IconSource,
    ) {
        let mut style = TextStyle {
            preserves_spaces: false,
            ..base_style.clone()
        };
        let bold_weight = (base_style.font_weight + 300.0).max(700.0);
        let tokens = parse_rich_text(markup, icons.get_tokens(), &|name| {
            icons.contains_name(name)
        });
        for token in tokens {
            match token {
                RichToken::Text(text) => self.push_text(text, &style),
                RichToken::ToggleBold if style.font_weight == bold_weight => {
                    style.font_weight = base_style.font_weight
                }
                RichToken::ToggleBold => style.font_weight = bold_weight,
                RichToken::ToggleItalic => style.is_italic = !style.is_italic,
                RichToken::LineBreak => {
                    self.paragraph.is_half_height = true;
                    self.end_paragraph();
                }
                RichToken::Bullet => {
                    self.paragraph.is_bullet = self.paragraph.text.is_empty();
                    self.push_text(BULLET_PREFIX, &style);
                }
                RichToken::Icon(reference) => {
                    match icons.load_icon(reference, style.get_icon_color()) {
                        Some(icon) => self.push_icon(icon, &style),
                        None => self.push_text(reference, &style),
                    }
                }
            }
        }
    }

    /// Returns the text, without trailing blank paragraphs.
    pub(crate) fn finish(mut self) -> StyledText<'a> {
        self.end_paragraph();
        let is_blank = |paragraph: &mut Paragraph| paragraph.text.trim().is_empty();
        while self.get_paragraph_count() > self.block_paragraph_count
            && self.text.paragraphs.pop_if(is_blank).is_some()
        {}
        if !self.text.blocks.is_empty() {
            self.end_plain_block();
        }
        self.text
    }

    /// The number of paragraphs that have ended.
    pub(super) fn get_paragraph_count(&self) -> usize {
        self.text.paragraphs.len()
    }

    /// `block` holds the paragraphs that have ended since the previous block.
    pub(super) fn push_block(&mut self, block: Block) {
        self.text.blocks.push(block);
        self.block_paragraph_count = self.get_paragraph_count();
    }

    /// Makes a block of any text that stands before or after Markdown.
    pub(super) fn end_plain_block(&mut self) {
        if !self.paragraph.text.is_empty() {
            self.end_paragraph();
        }
        let paragraphs = self.block_paragraph_count..self.get_paragraph_count();
        if !paragraphs.is_empty() {
            self.push_block(Block {
                em: self.text.styles[0].font_size,
                indent_level: 0,
                margin_top: 0.0,
                margin_bottom: 0.0,
                content: BlockContent::Text {
                    marker_index: None,
                    paragraphs,
                },
            });
        }
    }

    pub(super) fn intern_style(&mut self, style: &TextStyle<'a>) -> usize {
        let style = TextStyle {
            baseline_shift: style.baseline_shift - self.baseline_offset,
            ..style.clone()
        };
        let styles = &mut self.text.styles;
        let mut recent_indexes = (0..styles.len()).rev().take(MAX_SEARCHED_STYLES);
        recent_indexes
            .find(|index| styles[*index] == style)
            .unwrap_or_else(|| {
                styles.push(style);
                styles.len() - 1
            })
    }

    fn push_characters(&mut self, characters: impl IntoIterator<Item = char>, style_index: usize) {
        self.paragraph.text.extend(characters);
        self.paragraph.close_span(style_index, SpanKind::Plain);
    }

    /// Removes a trailing space, and returns its style index.
    fn pop_space(&mut self) -> Option<usize> {
        let paragraph = &mut self.paragraph;
        let end = paragraph.text.strip_suffix(' ')?.len();
        paragraph.text.truncate(end);
        let style_index = paragraph.spans.pop()?.style_index;
        if paragraph.spans.last().map_or(0, |span| span.end) < end {
            paragraph.close_span(style_index, SpanKind::Plain);
        }
        Some(style_index)
    }

    fn push_icon(&mut self, icon: InlineIcon, style: &TextStyle<'a>) {
        let style_index = self.intern_style(style);
        let mut preceding = self.paragraph.text.chars().rev();
        match (preceding.next(), preceding.next()) {
            // `2 :coin:` and `X :coin:` are amounts, which stay on one line.
            (Some(' '), Some(amount)) if amount.is_numeric() || amount == 'X' => {
                let space_style_index = self.pop_space().unwrap_or(style_index);
                self.push_characters([NO_BREAK_SPACE], space_style_index);
            }
            (None | Some(' ' | OBJECT_REPLACEMENT), _) => {}
            _ => self.push_characters([WORD_JOINER], style_index),
        }
        let style_index = icon.height.map_or(style_index, |height| {
            self.intern_style(&TextStyle {
                font_size: height,
                line_height: LineHeight::Relative(IMAGE_LINE_HEIGHT),
                baseline_shift: height * IMAGE_BASELINE_SHIFT,
                ..style.clone()
            })
        });
        self.paragraph.icons.push((self.paragraph.text.len(), icon));
        self.push_characters([OBJECT_REPLACEMENT], style_index);
    }

    pub(super) fn end_paragraph(&mut self) {
        if self
            .paragraph
            .spans
            .last()
            .is_some_and(|span| !self.text.styles[span.style_index].preserves_spaces)
        {
            self.pop_space();
        }
        let next = Paragraph {
            style_index: self.paragraph.style_index,
            ..Paragraph::default()
        };
        self.text
            .paragraphs
            .push(std::mem::replace(&mut self.paragraph, next));
        self.is_explicit_line = false;
        self.baseline_offset = 0.0;
    }
}
