//! Finds the sections of a rulebook that may be its list of components, in Markdown or plain text.

use std::ops::Range;

use super::catalog::{Catalog, Rank};
use super::document::Document;
use super::english::{self, VERBS};
use super::lines::{Line, Marker};
use super::tokens::{self, Token, ends_with, has_word, starts_with};
use crate::diagnostics::{Code, Diagnostic};

const HEADINGS: &str = "components|contents|pieces|materials|game components|game contents|game pieces|\
    game materials|box contents|component list|list of components|in the box|what's in the box|what you need";

/// Phrases that start a list in the middle of a sentence.
const LEAD_INS: &str = "you need|you will need|you'll need";

/// Bounds the number of sections that are parsed, so that time stays linear in the length of the text.
const MAX_SECTIONS: usize = 16;

/// The maximum number of words in a plain-text heading.
const MAX_HEADING_WORDS: usize = 6;

pub(super) struct Section {
    pub heading: Range<usize>,
    pub lines: Vec<Line>,
}

/// Returns each section whose heading is `requested_title`, or else one of the default headings.
pub(super) fn find_sections<'a>(
    lines: &'a [Line],
    requested_title: Option<&str>,
    catalog: &'a Catalog,
) -> impl Iterator<Item = Section> + use<'a> {
    let find_starts = |defaults: &str, find_title_end: fn(&Line, &[String]) -> Option<usize>| {
        let titles =
            requested_title.map_or_else(|| defaults.split('|').collect(), |title| vec![title]);
        let titles: Vec<_> = titles
            .iter()
            .map(|title| stem_title(&tokens::tokenize_text(title, 0)))
            .collect();
        let starts = lines.iter().enumerate().filter_map(|(index, line)| {
            let mut titles = titles.iter().filter(|title| !title.is_empty());
            Some((index, titles.find_map(|title| find_title_end(line, title))?))
        });
        starts.take(MAX_SECTIONS).collect::<Vec<_>>()
    };
    let mut starts = find_starts(HEADINGS, find_heading_end);
    if starts.is_empty() {
        starts = find_starts(LEAD_INS, find_lead_in_end);
        // Later in the rules, "you need 3 points to win" starts no list.
        if requested_title.is_none() {
            starts.truncate(1);
        }
    }
    starts
        .into_iter()
        .map(|(index, end)| build_section(&lines[index], end, &lines[index + 1..], catalog))
}

pub(super) fn create_missing_section_warning(
    document: &Document,
    lines: &[Line],
    requested_title: Option<&str>,
) -> Diagnostic {
    let subject = requested_title.map_or("list of components".into(), |title| {
        format!("section `{title}`")
    });
    let message = format!("the rulebook has no {subject}, so none of its numbers were checked");
    let mut warning = Diagnostic::new(Code::RulebookOmission, message)
        .set_default_span(&document.source.get_line_span(1));
    if let Some(title) = requested_title {
        let headings = lines
            .iter()
            .filter(|line| matches!(line.marker, Marker::Heading(_)) || looks_like_heading(line));
        warning = warning.suggest_name(
            title,
            headings.map(|line| &document.text[tokens::get_byte_range(&line.tokens)]),
        );
    }
    warning
        .add_hint("put the heading `Components` above the list, or name its heading: `section = \"…\"` under [rulebook]")
        .add_hint("`punchboard list --format markdown` writes a list to paste in")
}

/// Returns the stems of the words of `title`, without its chapter number.
fn stem_title(title: &[Token]) -> Vec<String> {
    let is_numbering = |token: &&Token| {
        !token.text.contains(char::is_alphabetic) || token.is_one_of("the i ii iii iv v")
    };
    let words = title
        .iter()
        .skip_while(is_numbering)
        .filter(|token| token.is_word());
    words.map(|word| english::get_stem(&word.text)).collect()
}

/// Returns the token count of `title`, if `line` is that title or starts with it and a colon or a bracket.
fn find_heading_end(line: &Line, title: &[String]) -> Option<usize> {
    let tokens = &line.tokens[..line.tokens.len().min(4 * MAX_HEADING_WORDS)];
    let end = tokens::find_word(tokens, ": ( {").unwrap_or(tokens.len());
    let is_title = line.marker != Marker::TableRow
        && end <= title.len() + MAX_HEADING_WORDS
        && stem_title(&tokens[..end]) == title;
    is_title.then_some(end)
}

fn find_lead_in_end(line: &Line, title: &[String]) -> Option<usize> {
    let mut windows = line.tokens.windows(title.len());
    Some(windows.position(|words| tokens::get_stems(words) == title)? + title.len())
}

fn build_section(
    heading_line: &Line,
    end: usize,
    following_lines: &[Line],
    catalog: &Catalog,
) -> Section {
    let (heading, rest) = heading_line.tokens.split_at(end);
    let is_inline =
        rest.iter().any(Token::is_word) && !ends_with(rest, ":") && !starts_with(rest, &["( {"]);
    let is_past_end = |(index, line): (usize, &Line)| match (heading_line.marker, line.marker) {
        (Marker::Heading(level), Marker::Heading(next)) => next <= level,
        (Marker::Heading(_), _) => false,
        (_, Marker::Heading(_)) => true,
        (_, marker) if is_inline => {
            marker == Marker::None && (line.follows_blank_line || !starts_with_count(line))
        }
        _ => index > 0 && starts_chapter(line, following_lines.get(index + 1), catalog),
    };
    let length = following_lines.iter().enumerate().position(is_past_end);
    // The rest of the heading's line is an item, so that it is no parent of the list.
    let first = (!rest.is_empty() && !starts_with(rest, &["{"])).then(|| Line {
        marker: Marker::Bullet,
        tokens: rest.to_vec(),
        ..*heading_line
    });
    let lines = following_lines[..length.unwrap_or(following_lines.len())]
        .iter()
        .cloned();
    Section {
        heading: tokens::get_byte_range(heading),
        lines: first.into_iter().chain(lines).collect(),
    }
}

/// Returns whether a plain-text line is the heading of the next chapter, and not of a part of the list.
fn starts_chapter(line: &Line, next: Option<&Line>, catalog: &Catalog) -> bool {
    let precedes_prose = next.is_some_and(|next| {
        next.tokens.len() > 2 * MAX_HEADING_WORDS || next.marker == Marker::Numbered
    });
    let is_set_apart = line.follows_blank_line
        || ends_with(&line.tokens, ":")
        || precedes_prose && line.marker == Marker::None;
    let names_set = |words: &[Token]| {
        let noun = tokens::get_stems(words)
            .into_iter()
            .rfind(|stem| !english::is_stop_word(stem));
        noun.is_some_and(|noun| {
            let mut entries = catalog.find_word(&noun).iter();
            english::is_kind_noun(&noun) || entries.any(|entry| entry.rank == Rank::TitleWord)
        })
    };
    is_set_apart
        && looks_like_heading(line)
        && !has_word(&line.tokens, "each per")
        && !next.is_some_and(starts_with_count)
        && !line
            .tokens
            .split(|token| token.is_one_of("and & ("))
            .any(names_set)
}

fn looks_like_heading(line: &Line) -> bool {
    matches!(line.marker, Marker::None | Marker::Numbered)
        && line.tokens.iter().filter(|token| token.is_word()).count() <= MAX_HEADING_WORDS
        && !line.tokens.iter().any(Token::is_number)
        && !ends_with(&line.tokens, ". , ;")
        && (ends_with(&line.tokens, ":") || !starts_with(&line.tokens, &["a an"]))
}

fn starts_with_count(line: &Line) -> bool {
    line.tokens[0].text.starts_with(char::is_numeric) && !has_word(&line.tokens, VERBS)
}
