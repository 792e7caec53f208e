//! Splits Markdown into a flat list of blocks. pulldown-cmark finds the structure; the text inside each block
//! stays as typed, for the parser of rich text.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::paragraph::OBJECT_REPLACEMENT;
use super::style::Alignment;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::limits;

/// It separates characters that would form markup, and is never printed.
const SEPARATOR: char = '\u{feff}';
/// The characters whose backslash escapes the parser of rich text handles itself.
const RICH_ESCAPES: [char; 5] = ['*', ':', '\\', '-', '<'];

pub(super) struct MarkdownBlock {
    pub list_depth: usize,
    pub quote_depth: usize,
    pub kind: BlockKind,
}

pub(super) enum BlockKind {
    /// The level is from 1 to 6.
    Heading(usize, InlineText),
    Paragraph(InlineText),
    /// The first paragraph of a list item, and its number in a numbered list.
    Item(Option<u64>, InlineText),
    /// Text without markup.
    Code(String),
    /// The first row is the header.
    Table(Vec<Alignment>, Vec<Vec<InlineText>>),
    Rule,
}

#[derive(Default)]
pub(super) struct InlineText {
    /// Rich text, with an [`OBJECT_REPLACEMENT`] for each of `images`.
    pub markup: String,
    pub images: Vec<InlineImage>,
}

pub(super) struct InlineImage {
    pub reference: String,
    pub title: String,
}

#[derive(Default)]
struct BlockParser<'a> {
    source: &'a str,
    blocks: Vec<MarkdownBlock>,
    /// The next number of each open list, or `None` for a bulleted one.
    list_numbers: Vec<Option<u64>>,
    quote_depth: usize,
    /// The current list item has no block yet.
    is_item_pending: bool,
    code: Option<String>,
    alignments: Vec<Alignment>,
    rows: Vec<Vec<InlineText>>,
    cell_count: usize,
    inline: InlineText,
    /// The part of `source` that is still to be appended to `inline`.
    pending_range: Option<Range<usize>>,
    /// The end of the latest image or line break.
    consumed_offset: usize,
}

pub(super) fn parse_markdown(text: &str) -> Result<Vec<MarkdownBlock>> {
    // A line such as `[T]: Draw` would define a link, and print nothing.
    let source = text
        .replace(OBJECT_REPLACEMENT, "")
        .replace("]:", &format!("]{SEPARATOR}:"));
    let mut parser = BlockParser {
        source: &source,
        ..BlockParser::default()
    };
    let mut events = Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if matches!(event, Event::Start(Tag::Image { .. })) {
            // The image's description is not printed.
            events.find(|(inner, inner_range)| {
                matches!(inner, Event::End(TagEnd::Image)) && *inner_range == range
            });
        }
        parser.read_event(event, range)?;
    }
    Ok(parser.blocks)
}

impl BlockParser<'_> {
    fn read_event(&mut self, event: Event, range: Range<usize>) -> Result<()> {
        match event {
            Event::Start(tag) => return self.start_tag(tag, range),
            Event::End(tag) => self.end_tag(tag, range),
            Event::Text(text) if let Some(code) = &mut self.code => code.push_str(&text),
            Event::SoftBreak | Event::HardBreak => {
                self.append_pending_range();
                self.inline.markup.push('\n');
                self.consumed_offset = range.end;
            }
            Event::Rule => {
                self.end_paragraph();
                self.push_block(BlockKind::Rule);
            }
            _ => self.extend_pending_range(range),
        }
        Ok(())
    }

    fn start_tag(&mut self, tag: Tag, range: Range<usize>) -> Result<()> {
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Link { .. } => {
                self.extend_pending_range(range.start..range.start)
            }
            Tag::Image {
                dest_url, title, ..
            } => {
                self.extend_pending_range(range.start..range.start);
                self.append_pending_range();
                self.inline.markup.push(OBJECT_REPLACEMENT);
                self.inline.images.push(InlineImage {
                    reference: dest_url.to_string(),
                    title: title.to_string(),
                });
                self.consumed_offset = range.end;
                self.pending_range = Some(range.end..range.end);
            }
            Tag::Paragraph if self.is_item_pending && self.pending_range.is_none() => {}
            Tag::Item => self.is_item_pending = true,
            Tag::List(first_number) => {
                self.end_paragraph();
                self.list_numbers.push(first_number);
            }
            Tag::BlockQuote(_) => {
                self.end_paragraph();
                self.quote_depth += 1;
            }
            Tag::CodeBlock(_) => {
                self.end_paragraph();
                self.code = Some(String::new());
            }
            Tag::Table(alignments) => {
                self.end_paragraph();
                self.alignments = alignments.into_iter().map(convert_alignment).collect();
            }
            Tag::TableHead | Tag::TableRow => self.start_row(range.start)?,
            Tag::TableCell => {}
            _ => self.end_paragraph(),
        }
        if self.list_numbers.len() + self.quote_depth > limits::MAX_MARKDOWN_DEPTH {
            return Err(limits::create_limit_error(
                "this text's lists and quotes are nested too deeply",
                format!("{} levels", limits::MAX_MARKDOWN_DEPTH),
            ));
        }
        Ok(())
    }

    fn end_tag(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link => self.extend_pending_range(range),
            TagEnd::Heading(level) => {
                let text = self.take_inline_text();
                self.push_block(BlockKind::Heading(level as usize, text));
            }
            TagEnd::List(_) => self.list_numbers.truncate(self.list_numbers.len() - 1),
            TagEnd::BlockQuote(_) => self.quote_depth -= 1,
            TagEnd::CodeBlock => {
                let code = self.code.take().unwrap_or_default();
                self.push_block(BlockKind::Code(code));
            }
            TagEnd::TableCell => {
                let text = self.take_inline_text();
                if let Some(row) = self.rows.last_mut() {
                    row.push(text);
                }
            }
            TagEnd::Table => {
                let alignments = std::mem::take(&mut self.alignments);
                let rows = std::mem::take(&mut self.rows);
                self.push_block(BlockKind::Table(alignments, rows));
            }
            _ => self.end_paragraph(),
        }
    }

    /// Starts the table row at `offset`. Fails if it has more cells than the header, since the parser drops those.
    fn start_row(&mut self, offset: usize) -> Result<()> {
        let column_count = self.alignments.len();
        self.cell_count += column_count;
        if self.cell_count > limits::MAX_MARKDOWN_CELLS {
            return Err(limits::create_limit_error(
                "this text's tables are too large",
                format!("{} cells", limits::MAX_MARKDOWN_CELLS),
            ));
        }
        self.rows.push(Vec::with_capacity(column_count));
        let line = self.source[offset..].lines().next().unwrap_or_default();
        let unescaped = line.trim().replace("\\|", "/");
        let cells = unescaped.strip_prefix('|').unwrap_or(&unescaped).split('|');
        if cells.skip(column_count).all(|cell| cell.trim().is_empty()) {
            return Ok(());
        }
        let message = format!(
            "the table row `{}` has more cells than its header, which has {column_count}",
            line.trim()
        );
        Err(Diagnostic::new(Code::Template, message)
            .add_hint("add a column to the header, or write a `|` inside a cell as `\\|`"))
    }

    fn extend_pending_range(&mut self, range: Range<usize>) {
        let start = match &self.pending_range {
            Some(pending) => pending.start,
            None if range.start <= self.consumed_offset => self.consumed_offset,
            // The range of an escaped character omits its backslash.
            None => range.start - usize::from(self.source[..range.start].ends_with('\\')),
        };
        self.pending_range = Some(start..range.end.max(start));
    }

    fn append_pending_range(&mut self) {
        let Some(range) = self.pending_range.take() else {
            return;
        };
        let markup = &mut self.inline.markup;
        let mut characters = self.source[range].chars().peekable();
        while let Some(character) = characters.next() {
            match characters.next_if(|next| character == '\\' && next.is_ascii_punctuation()) {
                Some(escaped) if RICH_ESCAPES.contains(&escaped) => markup.extend(['\\', escaped]),
                // The separator keeps `\[ ]` from being a check box.
                Some('[') => markup.extend(['[', SEPARATOR]),
                Some(escaped) => markup.push(escaped),
                None => markup.push(character),
            }
        }
    }

    fn take_inline_text(&mut self) -> InlineText {
        self.append_pending_range();
        let mut text = std::mem::take(&mut self.inline);
        text.markup.truncate(text.markup.trim_end().len());
        text
    }

    /// Ends the text that has no block yet. A list item gets a block even if it is empty.
    fn end_paragraph(&mut self) {
        let text = self.take_inline_text();
        if std::mem::take(&mut self.is_item_pending) {
            let number = self.list_numbers.last().copied().flatten();
            if let Some(Some(next_number)) = self.list_numbers.last_mut() {
                *next_number += 1;
            }
            self.push_block(BlockKind::Item(number, text));
        } else if !text.markup.is_empty() {
            self.push_block(BlockKind::Paragraph(text));
        }
    }

    fn push_block(&mut self, kind: BlockKind) {
        self.blocks.push(MarkdownBlock {
            list_depth: self.list_numbers.len(),
            quote_depth: self.quote_depth,
            kind,
        });
    }
}

fn convert_alignment(alignment: pulldown_cmark::Alignment) -> Alignment {
    match alignment {
        pulldown_cmark::Alignment::None => Alignment::Start,
        pulldown_cmark::Alignment::Left => Alignment::Left,
        pulldown_cmark::Alignment::Center => Alignment::Center,
        pulldown_cmark::Alignment::Right => Alignment::Right,
    }
}
