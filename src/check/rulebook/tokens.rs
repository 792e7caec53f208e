//! The tokenizer: splits text into words, numbers and punctuation marks, each with its byte range.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::english::{self, CONJUNCTIONS, QUALIFIERS, VERBS, WordList};
use super::status::IgnoreReason;

/// The number of tokens that are searched for the end of a name.
pub(super) const MAX_NAME_LENGTH: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Token {
    /// Lowercase, in Unicode normalization form KC. A token that merges several has spaces between them.
    pub text: String,
    pub range: Range<usize>,
    /// No space precedes it.
    pub is_attached: bool,
    pub kind: TokenKind,
}

/// The tokenizer produces only `Plain`. `numbers` assigns the others, which are never keywords.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum TokenKind {
    Plain,
    /// The name of a set, a piece or a term.
    Name,
    Count(Count),
    Ignored(IgnoreReason),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Count {
    pub min: usize,
    /// Equal to `min` unless it is a range. `usize::MAX` for `30+`.
    pub max: usize,
    pub range: Range<usize>,
    /// It is `a` or `an`, which needs no status.
    pub is_article: bool,
    /// It has another reading, as `4 x 6` does.
    pub is_ambiguous: bool,
    /// It counts the values of a field: `4 colors`.
    pub is_category: bool,
}

impl Count {
    pub(super) fn new(value: usize, tokens: &[Token]) -> Self {
        Self {
            min: value,
            max: value,
            range: get_byte_range(tokens),
            ..Self::default()
        }
    }
}

impl Token {
    pub(super) fn is_one_of(&self, words: WordList) -> bool {
        self.kind == TokenKind::Plain && english::contains_word(words, &self.text)
    }

    pub(super) fn is_word(&self) -> bool {
        self.text.starts_with(char::is_alphanumeric)
    }

    pub(super) fn get_count(&self) -> Option<&Count> {
        match &self.kind {
            TokenKind::Count(count) => Some(count),
            _ => None,
        }
    }

    pub(super) fn is_count(&self) -> bool {
        self.get_count().is_some()
    }

    pub(super) fn is_piece_count(&self) -> bool {
        self.get_count().is_some_and(|count| !count.is_category)
    }

    pub(super) fn is_ignored(&self) -> bool {
        matches!(self.kind, TokenKind::Ignored(_))
    }

    pub(super) fn is_player_count(&self) -> bool {
        self.kind == TokenKind::Ignored(IgnoreReason::Players)
    }

    /// Returns whether it is a number in digits or in a word.
    pub(super) fn is_number(&self) -> bool {
        self.text.starts_with(char::is_numeric)
            || english::parse_number_word(&self.text).is_some()
            || self.is_one_of("dozen hundred thousand")
    }

    /// Returns whether it is a number or, like `d6`, contains one. Each such token must get a status.
    pub(super) fn has_number(&self) -> bool {
        self.is_number() || self.text.contains(char::is_numeric)
    }
}

/// Parses `twelve`, `12`, `1,200` or `1.200`. A number that overflows becomes `usize::MAX`.
pub(super) fn parse_number(text: &str) -> Option<usize> {
    let digits = text.replace(['.', ','], "");
    let is_integer = text.starts_with(char::is_numeric)
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && text.split(['.', ',']).skip(1).all(|group| group.len() == 3);
    match is_integer {
        true => Some(digits.parse().unwrap_or(usize::MAX)),
        false => english::parse_number_word(text),
    }
}

/// Tokenizes `text`, which starts at `offset`. Drops emphasis marks, escapes and the hyphens of compounds.
pub(super) fn tokenize_text(text: &str, offset: usize) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut position = 0;
    let mut is_attached = false;
    while let Some(first) = text[position..].chars().next() {
        let end = position + get_token_length(&text[position..], first);
        let is_hyphen = matches!(first, '-' | '\u{2010}' | '\u{2011}');
        let is_compound_hyphen = is_hyphen
            && is_attached
            && text[end..].starts_with(char::is_alphanumeric)
            && tokens
                .last()
                .is_some_and(|last| last.is_word() && !last.is_number());
        if first.is_whitespace() || first.is_control() {
            is_attached = false;
        } else if !is_compound_hyphen && !"*_`\\\u{feff}\u{200b}".contains(first) {
            let characters = text[position..end].nfkc().flat_map(char::to_lowercase);
            let is_kept = |character: &char| {
                !(character.is_whitespace() || first.is_alphanumeric() && "'’".contains(*character))
            };
            tokens.push(Token {
                text: if is_hyphen {
                    "-".into()
                } else {
                    characters.filter(is_kept).collect()
                },
                range: offset + position..offset + end,
                is_attached,
                kind: TokenKind::Plain,
            });
            is_attached = true;
        }
        position = end;
    }
    tokens
}

fn get_token_length(text: &str, first: char) -> usize {
    if !first.is_alphanumeric() {
        return first.len_utf8();
    }
    // Chinese and Japanese set no space between a noun and its number.
    let is_unspaced_script = ('\u{2e80}'..'\u{ff00}').contains(&first);
    let end = text.char_indices().skip(1).find(|&(position, character)| {
        let after = &text[position + character.len_utf8()..];
        let continues = match character {
            '.' | ',' => first.is_numeric() && after.starts_with(char::is_numeric),
            '\'' | '’' => after.starts_with(char::is_alphanumeric),
            _ if first.is_numeric() => character.is_numeric(),
            _ if character.is_numeric() => {
                !is_unspaced_script && !text[..position].eq_ignore_ascii_case("x")
            }
            _ => character.is_alphabetic() || is_combining_mark(character),
        };
        !continues
    });
    end.map_or(text.len(), |(position, _)| position)
}

/// Returns whether `tokens` start with `pattern`, each element of which lists the words that it accepts.
pub(super) fn starts_with(tokens: &[Token], pattern: &[WordList]) -> bool {
    tokens.len() >= pattern.len()
        && (tokens.iter().zip(pattern)).all(|(token, words)| token.is_one_of(words))
}

/// Returns whether `tokens` start with a word that may be part of a name.
pub(super) fn starts_name(tokens: &[Token]) -> bool {
    let keywords = [QUALIFIERS, VERBS, CONJUNCTIONS, "each per x"];
    tokens.first().is_some_and(|first| {
        first.text.starts_with(char::is_alphabetic)
            && !keywords.iter().any(|words| first.is_one_of(words))
    })
}

/// Returns the token count of the short name that `tokens` start with.
pub(super) fn get_name_length(tokens: &[Token]) -> usize {
    let words = tokens.chunks(1).take(MAX_NAME_LENGTH);
    let name = words.take_while(|word| starts_name(word) && !word[0].is_count());
    name.count()
}

pub(super) fn ends_with(tokens: &[Token], words: WordList) -> bool {
    tokens.last().is_some_and(|token| token.is_one_of(words))
}

pub(super) fn find_word(tokens: &[Token], words: WordList) -> Option<usize> {
    tokens.iter().position(|token| token.is_one_of(words))
}

pub(super) fn has_word(tokens: &[Token], words: WordList) -> bool {
    find_word(tokens, words).is_some()
}

/// Returns the byte range that `tokens` cover.
pub(super) fn get_byte_range(tokens: &[Token]) -> Range<usize> {
    let start = tokens.iter().map(|token| token.range.start).min();
    let end = tokens.iter().map(|token| token.range.end).max();
    start.unwrap_or(0)..end.unwrap_or(0)
}

/// Returns the stems of `tokens`, which ignore case and plurals. Counts and measurements have none.
pub(super) fn get_stems(tokens: &[Token]) -> Vec<String> {
    let is_named = |token: &&Token| match token.kind {
        TokenKind::Ignored(IgnoreReason::Name | IgnoreReason::Points | IgnoreReason::Term) => true,
        _ => !token.is_count() && !token.is_ignored(),
    };
    let named = tokens.iter().filter(is_named);
    let words = named.flat_map(|token| token.text.split(' '));
    words.map(english::get_stem).collect()
}

pub(super) fn stem_text(text: &str) -> Vec<String> {
    get_stems(&tokenize_text(text, 0))
}
