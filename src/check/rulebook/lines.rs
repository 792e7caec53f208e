//! Splits a rulebook into logical lines: headings, list items, table rows and paragraphs.
//!
//! Plain text and Markdown are parsed alike, line by line, because rulebooks mix the two. The Markdown parser
//! only identifies headings and invisible text.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::tokens::{self, Token};

const BULLETS: &str = "•◦▪▫‣·●○■□►→–—-";

/// A line of at least this many characters that ends in mid-sentence is taken to be wrapped.
const MIN_WRAPPED_LENGTH: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Marker {
    Heading(usize),
    Bullet,
    Numbered,
    TableRow,
    None,
}

/// A non-blank line without its marker, joined with its continuation lines.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub marker: Marker,
    pub indent: usize,
    pub follows_blank_line: bool,
    pub tokens: Vec<Token>,
}

pub(super) fn parse_lines(text: &str) -> Vec<Line> {
    let (visible, headings) = extract_visible_text(text);
    let mut lines: Vec<Line> = Vec::new();
    let mut end = 0;
    let mut follows_blank_line = true;
    let mut follows_long_line = false;
    for source_line in visible.split_inclusive('\n') {
        let start = end;
        end += source_line.len();
        // The indent is that of the original text, in which an image may open the line.
        let original = &text[start..end];
        let margin = original.trim_start_matches([' ', '\t', '>', '\u{feff}']);
        let margin = &original[..original.len() - margin.len()];
        let unindented = source_line[margin.len()..].trim_start();
        let (marker, content) = match headings.get(&(start + margin.len())) {
            Some(&level) => (
                Marker::Heading(level),
                strip_numbering(unindented.trim_start_matches(['#', ' '])),
            ),
            None => split_marker(unindented),
        };
        let mut line = Line {
            marker,
            indent: margin.replace('\t', "    ").chars().count(),
            follows_blank_line,
            tokens: tokens::tokenize_text(content, end - content.len()),
        };
        if !line.tokens.iter().any(Token::is_word) {
            follows_blank_line = marker != Marker::TableRow;
            continue;
        }
        match lines.last_mut() {
            Some(previous) if is_continuation(previous, &line, follows_long_line) => {
                previous.tokens.append(&mut line.tokens);
            }
            _ => lines.push(line),
        }
        follows_blank_line = false;
        follows_long_line = source_line.trim_end().chars().count() >= MIN_WRAPPED_LENGTH
            && content.split_whitespace().count() > 6;
    }
    lines
}

/// Removes a leading `3.`, `3)` or `3.1` from `line`.
fn strip_numbering(line: &str) -> &str {
    let rest = line.trim_start_matches(|character: char| {
        character.is_ascii_digit() || ".)".contains(character)
    });
    let numbering = &line[..line.len() - rest.len()];
    let last_group = numbering.rsplit_once(['.', ')']).map(|(_, group)| group);
    // `1.200` is a count.
    let is_numbering =
        last_group.is_some_and(|group| group.len() < 3) && rest.starts_with(char::is_whitespace);
    if is_numbering { rest } else { line }
}

fn split_marker(line: &str) -> (Marker, &str) {
    let after_bullet = line
        .strip_prefix(|first| BULLETS.contains(first))
        .or_else(|| {
            line.strip_prefix(['*', '+'])
                .filter(|rest| rest.starts_with(char::is_whitespace))
        });
    let after_numbering = strip_numbering(line);
    if let Some(rest) = after_bullet.filter(|rest| !rest.starts_with(['-', '|'])) {
        (
            Marker::Bullet,
            rest.trim_start().strip_prefix("[x]").unwrap_or(rest),
        )
    } else if line[..line.len() - after_numbering.len()].ends_with(['.', ')']) {
        (Marker::Numbered, after_numbering)
    } else if line.contains('|') {
        (Marker::TableRow, line.strip_prefix('|').unwrap_or(line))
    } else {
        (Marker::None, line)
    }
}

/// Returns whether `line` is the wrapped remainder of `previous`.
fn is_continuation(previous: &Line, line: &Line, follows_long_line: bool) -> bool {
    if line.follows_blank_line
        || line.marker != Marker::None
        || matches!(previous.marker, Marker::Heading(_) | Marker::TableRow)
    {
        return false;
    }
    let mut recent = previous.tokens.iter().rev().take(MIN_WRAPPED_LENGTH);
    let is_in_brackets = recent
        .find(|token| token.is_one_of("( )"))
        .is_some_and(|bracket| bracket.is_one_of("("));
    let ends_mid_sentence = previous
        .tokens
        .last()
        .is_some_and(|last| last.is_word() || last.is_one_of(","));
    let is_list_of_lines = previous.marker == Marker::None && previous.tokens[0].is_number();
    // "4 thieves and 7", with "wolves" below.
    let ends_in_count = matches!(&previous.tokens[..], [.., separator, last] if last.is_number() && separator.is_one_of(", and of into"));
    is_in_brackets
        || ends_in_count && line.indent > previous.indent
        || tokens::ends_with(&previous.tokens, "and of into for per")
        || ends_mid_sentence && follows_long_line && !is_list_of_lines
}

/// Returns `text` with invisible markup replaced by spaces, which preserves byte offsets, and the level of
/// the heading at each offset.
fn extract_visible_text(text: &str) -> (String, HashMap<usize, usize>) {
    let mut visible = text.as_bytes().to_vec();
    let mut headings = HashMap::new();
    let mut overwrite_range = |range: Range<usize>, replacement: &str| {
        let mut replacement = replacement.bytes();
        for byte in visible[range].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = replacement.next().unwrap_or(b' ');
        }
    };
    let parser = Parser::new_ext(text, Options::ENABLE_STRIKETHROUGH);
    for (_, definition) in parser.reference_definitions().iter() {
        overwrite_range(definition.span.clone(), "");
    }
    let mut last_end = 0;
    let mut hidden_end = 0;
    for (event, range) in parser.into_offset_iter() {
        let markup = &text[range.clone()];
        match event {
            _ if range.end <= hidden_end => {}
            // A horizontal rule under a list must not turn its last lines into a setext heading.
            Event::Start(Tag::Heading { level, .. })
                if markup.lines().count() <= 2
                    && markup
                        .split(' ')
                        .next()
                        .is_none_or(|first| first.parse::<usize>().is_err()) =>
            {
                headings.insert(range.start, level as usize);
            }
            Event::Start(
                Tag::Image { .. }
                | Tag::Strikethrough
                | Tag::Link {
                    link_type: LinkType::Autolink,
                    ..
                },
            ) => {
                hidden_end = range.end + get_attributes_length(&text[range.end..]);
                overwrite_range(range.start..hidden_end, "");
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                for tag in find_html_tags(markup) {
                    let replacement = match markup[tag.clone()].get(..3) {
                        Some("<li") => "•",
                        Some("<td" | "<th") => "|",
                        Some("<br") => ";",
                        _ => "",
                    };
                    let replacement = if tag.len() > 3 { replacement } else { "" };
                    overwrite_range(range.start + tag.start..range.start + tag.end, replacement);
                }
            }
            Event::End(TagEnd::Link) => {
                overwrite_range(range.start..range.start + 1, "");
                overwrite_range(last_end.clamp(range.start, range.end)..range.end, "");
            }
            Event::Text(entity) if markup.starts_with('&') && entity.len() < markup.len() => {
                overwrite_range(range.clone(), if &*entity == "\n" { "" } else { &entity });
            }
            _ => {}
        }
        last_end = range.end;
    }
    let visible = String::from_utf8(visible).unwrap_or_else(|_| text.to_owned());
    (visible, headings)
}

/// Returns the length of the attributes that `text` starts with: `{:.small}` or `{width=20}`.
fn get_attributes_length(text: &str) -> usize {
    let end = text
        .strip_prefix('{')
        .and_then(|rest| rest.find(['}', '{', '\n']));
    end.filter(|end| text[end + 1..].starts_with('}'))
        .map_or(0, |end| end + 2)
}

/// Returns the byte ranges of the tags and comments in `html`.
fn find_html_tags(html: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + html[end..].find('<')?;
        let terminator = if html[start..].starts_with("<!--") {
            "-->"
        } else {
            ">"
        };
        end = html[start..]
            .find(terminator)
            .map_or(html.len(), |index| start + index + terminator.len());
        Some(start..end)
    })
}
