//! The first step of layout: shapes each paragraph once, at its full size and without line breaks.
//!
//! Glyphs scale linearly, so line breaking can try any size without shaping again.

use std::borrow::Cow;
use std::ops::Range;

use super::block::Block;
use super::fallback::FontUsage;
use super::frame::Interval;
use super::hyphenation::hyphenate_words;
use super::line_layout::get_content_advance;
use super::paragraph::{Layout, Paragraph, StyledText};
use super::shaper::Shaper;
use super::span_kinds::assign_span_kinds;
use super::style::{Hyphens, TextStyle};
use crate::diagnostics::Report;

/// A larger font size would overflow parley's arithmetic.
const MAX_FONT_SIZE: f64 = 1e6;

pub(crate) struct MeasuredText<'a> {
    pub(super) shaper: &'a Shaper,
    pub(super) styles: &'a [TextStyle<'a>],
    pub(super) paragraphs: Vec<ShapedParagraph<'a>>,
    pub(super) blocks: &'a [Block],
    /// The content hashes of the game and system fonts that it uses.
    pub font_hashes: Vec<u64>,
    /// The paragraphs that the latest line breaking replaced with hyphenated ones, each with its index.
    unhyphenated: Vec<(usize, ShapedParagraph<'a>)>,
    /// What that hyphenation reported.
    pub(super) hyphenation_report: Report,
}

pub(crate) struct ShapedParagraph<'a> {
    pub content: Cow<'a, Paragraph>,
    pub style: &'a TextStyle<'a>,
    /// `None` if the paragraph is empty or has no valid font size.
    pub layout: Option<Layout>,
    /// The line height and the font size of its tallest span.
    pub line_height: f64,
    pub font_size: f64,
    /// The letter spacing after the last letter of a line, which does not count towards its width.
    pub trailing_spacing: f64,
}

/// Shapes `text`, and reports the fonts and characters that are missing.
pub(crate) fn measure_text<'a>(
    shaper: &'a Shaper,
    text: &'a StyledText<'a>,
    report: &mut Report,
) -> MeasuredText<'a> {
    let styles = &text.styles;
    let mut usage = FontUsage::default();
    let shape_paragraph = |content: &'a Paragraph| {
        let style = &styles[content.style_index];
        let mut span_styles = content.spans.iter().map(|span| &styles[span.style_index]);
        let tallest = span_styles
            .clone()
            .max_by(|a, b| a.get_line_height().total_cmp(&b.get_line_height()))
            .unwrap_or(style);
        let is_visible = !content.text.is_empty()
            && span_styles
                .clone()
                .all(|style| style.font_size > 0.0 && style.font_size < MAX_FONT_SIZE);
        let is_hyphenated =
            |style: &TextStyle| style.hyphens == Hyphens::Auto && !style.hyphenates_only_wide_words;
        let mut prepared = assign_span_kinds(content, styles, shaper.get_fonts());
        if span_styles.clone().any(is_hyphenated)
            && let Some(hyphenated) = hyphenate_words(
                &prepared,
                styles,
                shaper,
                |style, _| is_hyphenated(style),
                &mut usage.report,
            )
        {
            prepared = Cow::Owned(hyphenated);
        }
        let layout = is_visible.then(|| shaper.shape_paragraph(&prepared, styles, &mut usage));
        let has_trailing_spacing = layout.as_ref().is_some_and(|layout| !layout.is_rtl())
            && span_styles.all(|style| style.letter_spacing == tallest.letter_spacing);
        ShapedParagraph {
            content: prepared,
            style,
            layout,
            line_height: tallest.get_line_height(),
            font_size: tallest.font_size,
            trailing_spacing: if has_trailing_spacing {
                tallest.letter_spacing
            } else {
                0.0
            },
        }
    };
    let paragraphs = text.paragraphs.iter().map(shape_paragraph).collect();
    report.extend(usage.report);
    MeasuredText {
        shaper,
        styles,
        paragraphs,
        blocks: &text.blocks,
        font_hashes: usage.hashes,
        unhyphenated: Vec::new(),
        hyphenation_report: Report::default(),
    }
}

impl MeasuredText<'_> {
    /// Hyphenates the words that made a line of the latest breaks wider than `interval` at `scale`, if their
    /// style asks for that. Returns whether any paragraph changed.
    pub(super) fn hyphenate_wide_words(&mut self, interval: Interval, scale: f64) -> bool {
        for (index, paragraph) in self.paragraphs.iter_mut().enumerate() {
            let lines = paragraph.layout.iter().flat_map(|layout| layout.lines());
            let wide_lines: Vec<_> = lines
                .filter(|line| {
                    let width = get_content_advance(line.metrics()) - paragraph.trailing_spacing;
                    interval.compute_excess(width * scale) > 0.0
                })
                .map(|line| line.text_range())
                .collect();
            if wide_lines.is_empty() {
                continue;
            }
            let is_selected = |style: &TextStyle, word: &Range<usize>| {
                let line_index = wide_lines.partition_point(|line| line.end <= word.start);
                style.hyphens == Hyphens::Auto
                    && wide_lines
                        .get(line_index)
                        .is_some_and(|line| line.contains(&word.start))
            };
            let Some(content) = hyphenate_words(
                &paragraph.content,
                self.styles,
                self.shaper,
                is_selected,
                &mut self.hyphenation_report,
            ) else {
                continue;
            };
            // Soft hyphens need no further font.
            let layout =
                self.shaper
                    .shape_paragraph(&content, self.styles, &mut FontUsage::default());
            let hyphenated = ShapedParagraph {
                content: Cow::Owned(content),
                layout: Some(layout),
                ..*paragraph
            };
            self.unhyphenated
                .push((index, std::mem::replace(paragraph, hyphenated)));
        }
        !self.unhyphenated.is_empty()
    }

    /// Undoes [`Self::hyphenate_wide_words`], so that one line breaking does not affect the next.
    pub(super) fn restore_unhyphenated(&mut self) {
        for (index, paragraph) in self.unhyphenated.drain(..) {
            self.paragraphs[index] = paragraph;
        }
        self.hyphenation_report = Report::default();
    }

    /// The smallest font size among the paragraphs, which limits how far the text may shrink.
    pub(crate) fn get_min_font_size(&self) -> f64 {
        let visible = self
            .paragraphs
            .iter()
            .filter(|paragraph| paragraph.layout.is_some());
        // A paragraph that holds an image has that image's height as its font size.
        visible
            .map(|paragraph| paragraph.font_size)
            .chain(
                self.blocks
                    .iter()
                    .map(|block| block.em)
                    .filter(|em| *em > 0.0),
            )
            .fold(f64::MAX, f64::min)
    }
}
