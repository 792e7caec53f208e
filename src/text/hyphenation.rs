//! Inserts soft hyphens between syllables, with the patterns of each word's language.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::language::Language;
use super::paragraph::{Paragraph, SOFT_HYPHEN};
use super::shaper::Shaper;
use super::style::TextStyle;
use crate::diagnostics::{Code, Diagnostic, Report};

/// The default of CSS's `hyphenate-limit-chars`.
const MIN_WORD_LENGTH: usize = 5;

/// Returns `paragraph` with soft hyphens in each word for whose style and byte range `is_selected` is true,
/// or `None` if that adds none. Reports the languages without patterns.
pub(super) fn hyphenate_words(
    paragraph: &Paragraph,
    styles: &[TextStyle],
    shaper: &Shaper,
    is_selected: impl Fn(&TextStyle, &Range<usize>) -> bool,
    report: &mut Report,
) -> Option<Paragraph> {
    let mut break_offsets = Vec::new();
    for range in list_words(&paragraph.text) {
        let word = &paragraph.text[range.clone()];
        let style = &styles[paragraph.get_style_index_at(range.start)];
        // As in CSS, the author's own soft hyphens replace the automatic ones.
        if !is_selected(style, &range)
            || word.chars().count() < MIN_WORD_LENGTH
            || word.contains(SOFT_HYPHEN)
        {
            continue;
        }
        let patterns = match shaper.resolve_language(style) {
            None => Some(hypher::Lang::English),
            Some(language) => find_patterns(language).or_else(|| {
                report.push(create_missing_patterns_warning(language));
                None
            }),
        };
        let syllables = patterns
            .into_iter()
            .flat_map(|patterns| hypher::hyphenate(word, patterns));
        let mut offset = range.start;
        for syllable in syllables {
            offset += syllable.len();
            break_offsets.extend((offset < range.end).then_some(offset));
        }
    }
    (!break_offsets.is_empty()).then(|| {
        paragraph.map_graphemes(|grapheme, offset, span, output| {
            if break_offsets.binary_search(&offset).is_ok() {
                output.push(SOFT_HYPHEN);
            }
            output.push_str(grapheme);
            span.kind
        })
    })
}

/// Whether a word of `language` shows a hyphen where it breaks. Most Indic languages show none.
pub(super) fn shows_hyphen(language: Option<Language>) -> bool {
    language
        .and_then(find_patterns)
        .is_none_or(|patterns| patterns.hyphenation_character().is_some())
}

fn find_patterns(language: Language) -> Option<hypher::Lang> {
    hypher::Lang::from_iso(language.language().as_bytes().try_into().ok()?)
}

/// The byte range of each run of letters.
fn list_words(text: &str) -> Vec<Range<usize>> {
    let is_letter = |character: char| {
        character.is_alphabetic() || character == SOFT_HYPHEN || is_combining_mark(character)
    };
    let mut words: Vec<Range<usize>> = Vec::new();
    for (offset, letter) in text.match_indices(is_letter) {
        let end = offset + letter.len();
        match words.last_mut() {
            Some(word) if word.end == offset => word.end = end,
            _ => words.push(offset..end),
        }
    }
    words
}

fn create_missing_patterns_warning(language: Language) -> Diagnostic {
    let message = format!(
        "there are no hyphenation patterns for the language `{}`",
        language.as_str()
    );
    Diagnostic::new(Code::Hyphenation, message)
        .add_hint("put a soft hyphen (U+00AD) where a long word may break")
}
