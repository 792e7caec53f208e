//! One line of black text that belongs to no template, such as a sheet's number.

use kurbo::Affine;

use super::draw::{TextItem, draw_text, get_total_bounds};
use super::emoji::EMOJI_SELECTOR;
use super::font_variant::FontVariants;
use super::line_breaking::{TextArea, break_lines};
use super::measure::measure_text;
use super::paragraph::{OBJECT_REPLACEMENT, Paragraph, Span, SpanKind, StyledText, TextPosition};
use super::shaper::Shaper;
use super::style::TextStyle;
use crate::diagnostics::Report;
use crate::drawing::{BLACK, Node};

pub(crate) struct Caption<'a> {
    pub text: &'a str,
    pub font_size: f64,
    pub is_bold: bool,
    /// Wider text is scaled down.
    pub max_width: f64,
    /// The fraction of the text's width that lies left of the origin, which is on its baseline.
    pub anchor: f64,
}

impl Shaper {
    pub(crate) fn draw_caption(&self, caption: &Caption) -> Vec<Node> {
        let text = caption.text.replace(
            |character: char| character.is_control() || character == OBJECT_REPLACEMENT,
            " ",
        );
        let font_weight = if caption.is_bold { 700.0 } else { 400.0 };
        // Colour glyphs are omitted, so a monochrome one is better.
        let mut font_variants = FontVariants::default();
        font_variants.apply_declaration("font-variant-emoji", "text");
        let text = text.replace(EMOJI_SELECTOR, "");
        let spans = vec![Span {
            end: text.len(),
            style_index: 0,
            kind: SpanKind::Plain,
        }];
        let text = StyledText {
            styles: vec![TextStyle {
                font_size: caption.font_size,
                font_weight,
                font_variants,
                ..TextStyle::default()
            }],
            paragraphs: vec![Paragraph {
                text,
                spans,
                position: TextPosition::ORIGIN,
                ..Paragraph::default()
            }],
            blocks: Vec::new(),
        };
        // A character that is missing from a caption affects no piece, so it is omitted without an error.
        let mut ignored_report = Report::default();
        let mut measured = measure_text(self, &text, &mut ignored_report);
        let layout = break_lines(&mut measured, &TextArea::Unbounded, 1.0);
        let items = draw_text(self, &measured, &layout, &mut ignored_report);
        let width = get_total_bounds(&items).x1.max(0.0);
        let scale = if width > caption.max_width {
            caption.max_width / width
        } else {
            1.0
        };
        let runs = items.into_iter().filter_map(|item| match item {
            TextItem::Glyphs { run, .. } => Some(Node::Text(run, Some(BLACK))),
            _ => None,
        });
        let transform = Affine::scale(scale).pre_translate((-width * caption.anchor, 0.0).into());
        vec![Node::create_transform_group(transform, runs.collect())]
    }
}
