//! Styles the blocks of a Markdown text, and adds them and their paragraphs to a [`TextBuilder`].

use std::ops::Range;

use super::block::{Block, BlockContent, Table};
use super::builder::{IconSource, TextBuilder};
use super::markdown::{BlockKind, InlineImage, InlineText, MarkdownBlock, parse_markdown};
use super::paragraph::{InlineIcon, OBJECT_REPLACEMENT, TextPosition};
use super::style::{Alignment, LineHeight, TextStyle};
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::geometry::Length;

/// The font sizes of the first heading levels, in ems. Deeper headings have the body's size.
const HEADING_SIZES: [f64; 3] = [1.7, 1.35, 1.12];
/// In ems, as are the margins.
const DEFAULT_IMAGE_HEIGHT: f64 = 4.0;
const HEADING_MARGINS: [f64; 2] = [1.1, 0.3];
const PARAGRAPH_MARGINS: [f64; 2] = [0.3, 0.6];
const ITEM_MARGINS: [f64; 2] = [0.25, 0.25];
const TABLE_MARGINS: [f64; 2] = [0.45, 0.8];
const RULE_MARGINS: [f64; 2] = [0.8, 0.8];
const EMPTY_BOX: &str = "[ ]";
const CHECKED_BOX: &str = "[x]";
/// Text on a fill with a lower luma than this is white.
const MIN_LIGHT_LUMA: f64 = 150.0;

#[derive(Clone, Copy)]
pub(crate) struct MarkdownOptions<'a> {
    /// The CSS colour of headings, list markers and table headers. Default: the text's own paint.
    pub accent_color: Option<&'a str>,
    /// The length on paper of one of the text's units.
    pub unit: Length,
}

/// Appends `markdown` to `builder`. `style` is that of its body text.
pub(crate) fn push_markdown<'a>(
    builder: &mut TextBuilder<'a>,
    markdown: &str,
    style: &TextStyle<'a>,
    options: MarkdownOptions<'a>,
    icons: &mut dyn IconSource,
) -> Result<()> {
    let blocks = parse_markdown(markdown)?;
    if !blocks.is_empty() {
        builder.end_plain_block();
    }
    let mut tokens = icons.get_tokens().to_vec();
    tokens.extend([EMPTY_BOX, CHECKED_BOX].map(String::from));
    tokens.push(OBJECT_REPLACEMENT.into());
    let mut block_builder = BlockBuilder {
        builder,
        options,
        icons: InlineLoader {
            icons,
            tokens,
            images: Vec::new(),
        },
    };
    for block in blocks {
        block_builder.push_block(block, style)?;
    }
    Ok(())
}

struct BlockBuilder<'a, 'b> {
    builder: &'b mut TextBuilder<'a>,
    options: MarkdownOptions<'a>,
    icons: InlineLoader<'b>,
}

impl<'a> BlockBuilder<'a, '_> {
    fn push_block(&mut self, block: MarkdownBlock, body_style: &TextStyle<'a>) -> Result<()> {
        let indent_level = block.list_depth + block.quote_depth;
        let mut style = body_style.clone();
        style.is_italic ^= block.quote_depth > 0;
        if block.list_depth > 0 {
            style = align_style(&style, Alignment::Start);
        }
        let [margin_top, margin_bottom] = match block.kind {
            BlockKind::Heading(..) => HEADING_MARGINS,
            BlockKind::Paragraph(_) | BlockKind::Code(_) => PARAGRAPH_MARGINS,
            BlockKind::Item(..) => ITEM_MARGINS,
            BlockKind::Table(..) => TABLE_MARGINS,
            BlockKind::Rule => RULE_MARGINS,
        };
        let create_text = |paragraphs| BlockContent::Text {
            marker_index: None,
            paragraphs,
        };
        let content = match block.kind {
            BlockKind::Heading(level, text) => {
                let mut heading_style = self.create_accent_style(&style);
                heading_style.font_size *= HEADING_SIZES.get(level - 1).copied().unwrap_or(1.0);
                heading_style.line_height = LineHeight::Relative(1.15);
                create_text(self.push_inline_text(text, &heading_style)?)
            }
            BlockKind::Paragraph(text) => create_text(self.push_inline_text(text, &style)?),
            BlockKind::Item(number, text) => self.push_item(number, text, &style)?,
            BlockKind::Code(code) => {
                style.preserves_spaces = true;
                style.preserves_line_breaks = true;
                let start_index = self.start_paragraph(&style);
                self.builder.push_text(code.trim_end(), &style);
                create_text(self.end_paragraphs(start_index))
            }
            BlockKind::Table(alignments, rows) => {
                BlockContent::Table(self.push_table(&alignments, rows, &style)?)
            }
            BlockKind::Rule => {
                // A text without any paragraph counts as blank.
                self.builder.end_paragraph();
                BlockContent::Rule {
                    style_index: self.intern_fill_style(&style, 0.5),
                }
            }
        };
        self.builder.push_block(Block {
            em: body_style.font_size,
            indent_level,
            margin_top,
            margin_bottom,
            content,
        });
        Ok(())
    }

    /// Returns the index of the new paragraph.
    fn start_paragraph(&mut self, style: &TextStyle<'a>) -> usize {
        self.builder
            .start_paragraph(style, TextPosition::default(), false);
        self.builder.get_paragraph_count()
    }

    /// Returns the paragraphs from `start_index` on.
    fn end_paragraphs(&mut self, start_index: usize) -> Range<usize> {
        self.builder.end_paragraph();
        start_index..self.builder.get_paragraph_count()
    }

    /// Returns the paragraphs that `text` became, of which there is at least one.
    fn push_inline_text(
        &mut self,
        text: InlineText,
        style: &TextStyle<'a>,
    ) -> Result<Range<usize>> {
        self.icons.images.clear();
        for image in text.images.into_iter().rev() {
            let height = read_image_height(&image)?;
            let default_height = style.font_size * DEFAULT_IMAGE_HEIGHT;
            let height = height.map_or(default_height, |height| height / self.options.unit);
            self.icons.images.push((image.reference, height));
        }
        let start_index = self.start_paragraph(style);
        self.builder
            .push_rich_text(&text.markup, style, &mut self.icons);
        Ok(self.end_paragraphs(start_index))
    }

    fn push_item(
        &mut self,
        number: Option<u64>,
        mut text: InlineText,
        style: &TextStyle<'a>,
    ) -> Result<BlockContent> {
        let prefix = text.markup.get(..EMPTY_BOX.len()).unwrap_or_default();
        let is_task = prefix == EMPTY_BOX || prefix.eq_ignore_ascii_case(CHECKED_BOX);
        let markup = match number {
            Some(number) => format!("{number}."),
            None if is_task => {
                let check_box: String = text.markup.drain(..EMPTY_BOX.len()).collect();
                check_box.to_lowercase()
            }
            None => "•".to_owned(),
        };
        let marker = InlineText {
            markup,
            images: Vec::new(),
        };
        let marker_style = align_style(&self.create_accent_style(style), Alignment::Left);
        Ok(BlockContent::Text {
            marker_index: Some(self.push_inline_text(marker, &marker_style)?.start),
            paragraphs: self.push_inline_text(text, style)?,
        })
    }

    fn push_table(
        &mut self,
        alignments: &[Alignment],
        rows: Vec<Vec<InlineText>>,
        style: &TextStyle<'a>,
    ) -> Result<Table> {
        // Markdown requires a header, so a blank one stands for none.
        let is_blank = |row: &Vec<InlineText>| row.iter().all(|cell| cell.markup.is_empty());
        let has_header = rows.len() == 1 || !rows.first().is_some_and(is_blank);
        let mut header_style = self.create_accent_style(style);
        let mut header_opacity = 0.15;
        if let Some(color) = self.options.accent_color {
            header_style = paint_style(&header_style, select_legible_color(color));
            header_opacity = 1.0;
        }
        let mut table = Table {
            rows: Vec::with_capacity(rows.len()),
            has_header,
            header_style_index: self.intern_fill_style(style, header_opacity),
            stripe_style_index: self.intern_fill_style(style, 0.08),
            grid_style_index: self.intern_fill_style(style, 0.5),
            border_style_index: self.intern_fill_style(style, 1.0),
        };
        for (row_index, row) in rows.into_iter().enumerate().skip(usize::from(!has_header)) {
            let row_style = if row_index == 0 { &header_style } else { style };
            let cells = std::iter::zip(row, alignments).map(|(cell, alignment)| {
                self.push_inline_text(cell, &align_style(row_style, *alignment))
            });
            table.rows.push(cells.collect::<Result<_>>()?);
        }
        Ok(table)
    }

    /// `style` in bold, and in the accent colour.
    fn create_accent_style(&self, style: &TextStyle<'a>) -> TextStyle<'a> {
        let bold_style = TextStyle {
            font_weight: style.font_weight.max(700.0),
            indent: 0.0,
            ..style.clone()
        };
        match self.options.accent_color {
            Some(color) => paint_style(&bold_style, color),
            None => bold_style,
        }
    }

    /// Returns the index of a style whose paint is the accent colour at `opacity`.
    fn intern_fill_style(&mut self, style: &TextStyle<'a>, opacity: f64) -> usize {
        let mut fill_style = self.create_accent_style(style);
        fill_style.paint += &format!("stroke:none;fill-opacity:{opacity};");
        self.builder.intern_style(&fill_style)
    }
}

fn align_style<'a>(style: &TextStyle<'a>, alignment: Alignment) -> TextStyle<'a> {
    TextStyle {
        alignment: Some(alignment),
        indent: 0.0,
        ..style.clone()
    }
}

fn paint_style<'a>(style: &TextStyle<'a>, color: &'a str) -> TextStyle<'a> {
    TextStyle {
        fill: color,
        paint: format!("{}fill:{color};", style.paint),
        ..style.clone()
    }
}

fn select_legible_color(background: &str) -> &'static str {
    let is_light = background.parse::<svgtypes::Color>().is_ok_and(|color| {
        let luma = 0.299 * f64::from(color.red)
            + 0.587 * f64::from(color.green)
            + 0.114 * f64::from(color.blue);
        luma >= MIN_LIGHT_LUMA
    });
    if is_light { "black" } else { "white" }
}

/// The height that the title of `image` gives, if it has a title.
fn read_image_height(image: &InlineImage) -> Result<Option<Length>> {
    if image.title.is_empty() {
        return Ok(None);
    }
    match image.title.parse::<Length>() {
        Ok(height) if height > Length::ZERO => Ok(Some(height)),
        _ => {
            let message = format!(
                "the title of the image `{}` must be its height, but is `{}`",
                image.reference, image.title
            );
            Err(Diagnostic::new(Code::Template, message)
                .add_hint("write a length such as \"20mm\", or remove the title"))
        }
    }
}

/// Adds check boxes and images to the icons of rich text.
struct InlineLoader<'b> {
    icons: &'b mut dyn IconSource,
    tokens: Vec<String>,
    /// The reference and the height of each image that the current text has yet to load, the last one first.
    images: Vec<(String, f64)>,
}

impl IconSource for InlineLoader<'_> {
    fn get_tokens(&self) -> &[String] {
        &self.tokens
    }

    fn contains_name(&self, name: &str) -> bool {
        self.icons.contains_name(name)
    }

    fn load_icon(&mut self, reference: &str, color: &str) -> Option<InlineIcon> {
        if reference.starts_with(OBJECT_REPLACEMENT) {
            let (reference, height) = self.images.pop()?;
            return Some(InlineIcon {
                height: Some(height),
                ..self.icons.load_icon(&reference, color)?
            });
        }
        let is_check_box = [EMPTY_BOX, CHECKED_BOX].contains(&reference)
            && !self
                .icons
                .get_tokens()
                .iter()
                .any(|token| token == reference);
        if is_check_box {
            return self.load_check_box(reference == CHECKED_BOX, color);
        }
        self.icons.load_icon(reference, color)
    }

    fn load_check_box(&mut self, is_checked: bool, color: &str) -> Option<InlineIcon> {
        self.icons.load_check_box(is_checked, color)
    }
}
