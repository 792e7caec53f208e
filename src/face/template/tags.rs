//! Extracts `{{ }}` and `{% %}` from a template, so that what remains is well-formed XML.
//!
//! Each tag becomes a token: its index between two Unicode noncharacters. Every line keeps its number.

use std::ops::Range;
use std::sync::Arc;

use super::tag_parser::parse_tag;
use crate::diagnostics::{Code, Diagnostic, Result, Source, SourceSpan};
use crate::expr::ATTRIBUTE_FILTER;

pub(crate) const TOKEN_START: char = '\u{fdd2}';
pub(crate) const TOKEN_END: char = '\u{fdd3}';
/// Starts the name of a synthetic attribute that holds a tag written between attributes.
pub(crate) const TAG_ATTRIBUTE_PREFIX: &str = "loose-tag-";

#[derive(Clone)]
pub(crate) struct Tag {
    /// With its braces, on one line, with entities decoded and quotes straightened.
    pub text: String,
    pub span: SourceSpan,
    pub position: TagPosition,
}

/// Where in its document a tag stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TagPosition {
    /// Between elements, or in a text.
    Content,
    StyleSheet,
    /// In an attribute, or between two.
    StartTag,
}

impl Tag {
    pub(crate) fn is_block(&self) -> bool {
        self.text.starts_with("{%")
    }
}

#[derive(Default)]
pub(crate) struct TagTable(Vec<Tag>);

/// The XML syntax that surrounds the scanner's position.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Content,
    /// CSS has braces and hashes of its own.
    StyleSheet,
    /// `<` starts no element here.
    CharacterData,
    StartTag,
    AttributeValue {
        quote: char,
        is_numeric: bool,
    },
}

pub(crate) fn has_token(text: &str) -> bool {
    text.contains(TOKEN_START)
}

impl TagTable {
    /// Adds a tag and returns its token.
    pub(crate) fn add_tag(&mut self, text: String, span: SourceSpan) -> String {
        self.add_tag_at(text, span, TagPosition::Content)
    }

    fn add_tag_at(&mut self, text: String, span: SourceSpan, position: TagPosition) -> String {
        self.0.push(Tag {
            text,
            span,
            position,
        });
        format!("{TOKEN_START}{}{TOKEN_END}", self.0.len() - 1)
    }

    /// `index` is the text between a token's delimiters.
    pub(crate) fn get_tag(&self, index: &str) -> Option<&Tag> {
        self.0.get(index.trim().parse::<usize>().ok()?)
    }

    /// The tags whose tokens are in `text`.
    pub(crate) fn find_tags<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a Tag> {
        text.split(TOKEN_START)
            .skip(1)
            .filter_map(|rest| self.get_tag(rest.split(TOKEN_END).next()?))
    }

    pub(crate) fn iter(&self) -> std::slice::Iter<'_, Tag> {
        self.0.iter()
    }

    /// Returns the text of `source` with a token for each tag.
    pub(crate) fn extract_tags(&mut self, source: &Arc<Source>) -> Result<String> {
        self.extract_part_tags(source, TagPosition::Content)
    }

    /// Like [`Self::extract_tags`], for a file that will replace a tag at `position`.
    pub(crate) fn extract_part_tags(
        &mut self,
        source: &Arc<Source>,
        position: TagPosition,
    ) -> Result<String> {
        let context = match position {
            TagPosition::StyleSheet => Context::StyleSheet,
            _ => Context::Content,
        };
        self.scan_text(&source.text, context, &|range| source.get_span(range))
    }

    /// Like [`Self::extract_tags`], for the decoded `value` of an attribute that it skipped.
    pub(crate) fn extract_from_value(&mut self, value: &str, span: &SourceSpan) -> Result<String> {
        self.scan_text(
            value,
            Context::AttributeValue {
                quote: '\0',
                is_numeric: false,
            },
            &|_| span.clone(),
        )
    }

    fn scan_text(
        &mut self,
        text: &str,
        mut context: Context,
        get_span: &dyn Fn(Range<usize>) -> SourceSpan,
    ) -> Result<String> {
        // A finished board or back can be megabytes without a tag.
        if !text.contains('{') && !has_token(text) {
            return Ok(text.to_owned());
        }
        let mut output = String::with_capacity(text.len());
        let mut offset = 0;
        let mut element_start = 0;
        while let Some(distance) = text[offset..].find(['<', '>', '"', '\'', '{', TOKEN_START]) {
            output.push_str(&text[offset..offset + distance]);
            offset += distance;
            let rest = &text[offset..];
            let measure_through = |end: &str| {
                rest[1..]
                    .find(end)
                    .map_or(rest.len(), |index| 1 + index + end.len())
            };
            let mut length = 1;
            match (context, rest.chars().next().unwrap_or_default()) {
                (_, TOKEN_START) => {
                    offset += TOKEN_START.len_utf8();
                    continue;
                }
                (_, '{') => {
                    if let Some(tag_length) =
                        self.replace_tag(text, offset, context, get_span, &mut output)?
                    {
                        offset += tag_length;
                        continue;
                    }
                }
                (Context::Content | Context::StyleSheet, '<') if rest.starts_with("<!--") => {
                    length = measure_through("-->");
                }
                (Context::Content | Context::StyleSheet, '<') if rest.starts_with("<![CDATA[") => {
                    context = Context::CharacterData;
                }
                (Context::CharacterData, '>') if text[..offset].ends_with("]]") => {
                    context = Context::Content
                }
                (Context::Content, '<') if rest.starts_with("<!") || rest.starts_with("<?") => {
                    length = measure_through(">");
                }
                (Context::Content | Context::StyleSheet, '<') => {
                    context = Context::StartTag;
                    element_start = offset;
                }
                (Context::StartTag, '>') => {
                    let is_style = text[element_start..].starts_with("<style")
                        && !text[..offset].ends_with('/');
                    context = if is_style {
                        Context::StyleSheet
                    } else {
                        Context::Content
                    };
                }
                (Context::StartTag, quote @ ('"' | '\'')) => {
                    let name = get_attribute_name(&text[element_start..offset]);
                    if is_label_or_editor_attribute(name) {
                        length = measure_through(&quote.to_string());
                    } else {
                        context = Context::AttributeValue {
                            quote,
                            is_numeric: !name.ends_with("href"),
                        };
                    }
                }
                (Context::AttributeValue { quote, .. }, character) if character == quote => {
                    context = Context::StartTag
                }
                _ => {}
            }
            output.push_str(&rest[..length]);
            offset += length;
        }
        Ok(output + &text[offset..])
    }

    /// If a tag starts at `offset` of `text`, appends its token to `output` and returns its length.
    fn replace_tag(
        &mut self,
        text: &str,
        offset: usize,
        context: Context,
        get_span: &dyn Fn(Range<usize>) -> SourceSpan,
        output: &mut String,
    ) -> Result<Option<usize>> {
        let parsed = parse_tag(&text[offset..], context == Context::Content).map_err(|_| {
            Diagnostic::new(Code::Template, "this placeholder is never closed")
                .set_default_span(&get_span(offset..offset + 2))
                .add_hint("end {{ with }} and {% with %}, and pair its quotes")
        })?;
        let Some(parsed) = parsed else {
            return Ok(None);
        };
        let range = offset..offset + parsed.length;
        let line_break_count =
            text[range.clone()].matches('\n').count() - parsed.markup.matches('\n').count();
        let is_numeric = matches!(
            context,
            Context::AttributeValue {
                is_numeric: true,
                ..
            }
        );
        let code = if is_numeric {
            add_attribute_filter(parsed.code)
        } else {
            parsed.code
        };
        let position = match context {
            Context::Content => TagPosition::Content,
            Context::StyleSheet | Context::CharacterData => TagPosition::StyleSheet,
            Context::StartTag | Context::AttributeValue { .. } => TagPosition::StartTag,
        };
        // The tag's line breaks move into the token, where they print nothing.
        let token = self.add_tag_at(code, get_span(range), position).replace(
            TOKEN_END,
            &format!("{}{TOKEN_END}", "\n".repeat(line_break_count)),
        );
        if context == Context::StartTag {
            *output += &format!(" {TAG_ATTRIBUTE_PREFIX}{}=\"{token}\" ", self.0.len());
        } else {
            *output += &token;
        }
        *output += &parsed.markup;
        Ok(Some(parsed.length))
    }
}

/// Passes a `{{ }}` tag through the filter that writes a cell such as `7,5` as an SVG number.
fn add_attribute_filter(tag: String) -> String {
    let Some(content) = tag
        .strip_prefix("{{")
        .and_then(|rest| rest.strip_suffix("}}"))
    else {
        return tag;
    };
    let unprefixed = content.strip_prefix(['-', '+']).unwrap_or(content);
    let prefix = &content[..content.len() - unprefixed.len()];
    let expression = unprefixed.trim_end_matches(['-', '+']);
    let suffix = &unprefixed[expression.len()..];
    format!("{{{{{prefix} ({expression}) | {ATTRIBUTE_FILTER} {suffix}}}}}")
}

/// The name of the attribute whose `=` ends `prefix`.
pub(super) fn get_attribute_name(prefix: &str) -> &str {
    prefix
        .trim_end()
        .trim_end_matches('=')
        .trim_end()
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default()
}

/// Whether the attribute `name` keeps its braces, which the label parser reads later.
fn is_label_or_editor_attribute(name: &str) -> bool {
    matches!(name, "id" | "data-name" | "aria-label")
        || name.contains(':') && !name.ends_with(":href") && name != "xml:lang"
}
