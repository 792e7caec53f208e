//! Classifies the numbers of a line by their neighbours: each is a count, or is ignored for a reason.
//!
//! The tokens of one number (`30 + 6`, `63 x 88 mm`) are merged, and so are those of a known name, so that the
//! grammar finds no keyword or count in `Ace in the Hole` or `Draw 2`.

use super::catalog::{Catalog, Name, Term, VALUE_FIELD};
use super::counts::{get_chain_length, read_count};
use super::english::{
    self, CATEGORIES, CONJUNCTIONS, MULTIPLICATION_SIGNS, PHYSICAL_UNITS, WordList,
};
use super::status::IgnoreReason;
use super::tokens::{
    self, Count, Token, TokenKind, ends_with, parse_number, starts_name, starts_with,
};

/// Units that may also begin a name, as in `4 player boards`.
const ABSTRACT_UNITS: [(WordList, IgnoreReason); 4] = [
    ("player players people p", IgnoreReason::Players),
    ("point points pts vp vps", IgnoreReason::Points),
    (DURATIONS, IgnoreReason::Duration),
    ("side sides face faces page pages", IgnoreReason::Size),
];
const DURATIONS: WordList =
    "second seconds minute minutes min mins hour hours year years round rounds turn turns";

/// Words that make the following number, or list of numbers, part of a name: `level 2`.
const LABELS: WordList = "level levels tier age ages era stage phase act chapter page rank ranks number numbers \
    numbered value values valued worth denomination denominations version #";
const CURRENCY_SIGNS: WordList = "$ € £ ¥";

/// The number of tokens that a token merges, and its kind.
type Reading = (usize, TokenKind);

pub(super) fn classify_tokens(tokens: &[Token], catalog: &Catalog) -> Vec<Token> {
    let mut classifier = Classifier {
        catalog,
        number_count: tokens.iter().filter(|token| token.is_number()).count(),
        output: Vec::new(),
    };
    let mut rest = tokens;
    while let Some(first) = rest.first() {
        let reading = classifier
            .read_name(rest)
            .or_else(|| classifier.read_number(rest));
        let (length, kind) = reading.unwrap_or((1, TokenKind::Plain));
        let words: Vec<&str> = rest[..length].iter().map(|token| &token.text[..]).collect();
        classifier.output.push(Token {
            text: match kind {
                TokenKind::Ignored(IgnoreReason::Points) => format!("{VALUE_FIELD} {}", first.text),
                _ => words.join(" "),
            },
            range: tokens::get_byte_range(&rest[..length]),
            is_attached: first.is_attached,
            kind,
        });
        rest = &rest[length..];
    }
    let mut output = classifier.output;
    for start in 0..output.len() {
        reorder_compound(&mut output[start..]);
        mark_category(&mut output, start);
    }
    output
}

struct Classifier<'a> {
    catalog: &'a Catalog<'a>,
    /// The numbers in the whole line.
    number_count: usize,
    /// The tokens that precede the one being read.
    output: Vec<Token>,
}

impl Classifier<'_> {
    /// Returns whether the output ends with a count and an optional multiplication sign.
    fn follows_count(&self) -> bool {
        let sign_length = usize::from(ends_with(&self.output, MULTIPLICATION_SIGNS));
        let before = &self.output[..self.output.len() - sign_length];
        before.last().is_some_and(Token::is_count)
    }

    fn find_names(&self, rest: &[Token]) -> Vec<(usize, &Name)> {
        let stems = rest.iter().map(|token| english::get_stem(&token.text));
        self.catalog.find_prefixes(stems)
    }

    /// Returns whether a known name fills `rest`, or all of it before a bracket.
    fn is_whole_name(&self, rest: &[Token]) -> bool {
        self.find_names(rest).iter().any(|(length, name)| {
            rest.get(*length).is_none_or(|next| next.is_one_of("(")) && !self.is_field_value(name)
        })
    }

    fn is_field_value(&self, name: &Name) -> bool {
        let mut entries = name.entries.iter();
        name.term.is_none() && entries.all(|entry| self.catalog.get_field(entry).is_some())
    }

    fn read_name(&self, rest: &[Token]) -> Option<Reading> {
        let mut names = self.find_names(rest).into_iter().rev();
        names.find_map(|(length, meanings)| {
            let (name, after) = rest.split_at(length);
            let has_number = name.iter().any(Token::has_number);
            let kind = match meanings.term {
                Some(Term::False) if has_number => TokenKind::Ignored(IgnoreReason::Term),
                _ if !self.is_name(name, after, meanings) => return None,
                _ if has_number => TokenKind::Ignored(IgnoreReason::Name),
                _ => TokenKind::Name,
            };
            Some((length, kind))
        })
    }

    /// Returns whether the tokens of a known `name` are that name, and no keywords or counts.
    fn is_name(&self, name: &[Token], after: &[Token], meanings: &Name) -> bool {
        let follows_count = self.follows_count();
        let ends_item = after.first().is_none_or(|next| next.is_one_of("("));
        if self.is_field_value(meanings) {
            // `cost 3` is a label in `5 cost 3 cards`, but `Wood 3` alone is a count.
            let is_label = name.iter().any(Token::has_number) && !name[0].is_number();
            is_label && (follows_count || starts_name(after))
        } else if follows_count && self.output.len() <= 2 && ends_item {
            true
        } else if name[0].is_number() {
            // `Two Towers` is a name if another number counts it.
            let precedes_count =
                starts_with(after, &["( : x ×"]) && after.get(1).is_some_and(Token::is_number);
            let is_cell = after.is_empty() && !name[0].text.starts_with(char::is_numeric);
            name.len() > 1 && (follows_count || is_cell || precedes_count)
        } else {
            let has_delimiter = name[0].is_one_of("per") || ends_with(name, ") , ; : .");
            name.len() > 1 && name[0].is_word() && !has_delimiter
        }
    }

    fn read_number(&self, rest: &[Token]) -> Option<Reading> {
        let ignore = |length, reason| Some((length, TokenKind::Ignored(reason)));
        let read_plain_count = || {
            let (length, count) = read_count(&self.output, rest, self.catalog)?;
            Some((length, TokenKind::Count(count)))
        };
        let first = &rest[0];
        match first.is_number() {
            false if first.has_number() => return ignore(1, IgnoreReason::Name),
            false => return read_plain_count(),
            true => {}
        }
        // `3 × 5 Coins` and `30 points` count components, if those are their names.
        let name_start = 1 + usize::from(starts_with(&rest[1..], &[MULTIPLICATION_SIGNS]));
        if self.output.is_empty()
            && (self.is_whole_name(&rest[1..]) || self.is_whole_name(&rest[name_start..]))
            && let Some(value) = parse_number(&first.text)
        {
            return Some((1, TokenKind::Count(Count::new(value, &rest[..1]))));
        }
        let before = &self.output[..];
        let chain_length = get_chain_length(rest, "- – to or /");
        let after = &rest[chain_length..];
        let is_ordinal = after
            .first()
            .is_some_and(|suffix| suffix.is_attached && suffix.is_one_of("st nd rd th d s"));
        // `length-3`, whose hyphen the tokenizer drops.
        let is_suffix = first.is_attached
            && self.number_count > 1
            && before.last().is_some_and(|last| {
                last.text.len() > 1 && last.text.bytes().all(|byte| byte.is_ascii_alphabetic())
            });
        let is_compound = starts_with_hyphenated_word(after) && !after[1].is_number();
        if ends_with(before, CURRENCY_SIGNS) {
            ignore(1, IgnoreReason::Points)
        } else if get_chain_length(rest, MULTIPLICATION_SIGNS) > 1 {
            self.read_product(rest)
        } else if let Some((length, reason)) = self.read_unit(after, chain_length > 1) {
            ignore(chain_length + length, reason)
        } else if starts_with(before, &["players", ":"]) && before.len() == 2 {
            ignore(chain_length, IgnoreReason::Players)
        } else if ends_with_label(before) {
            ignore(get_list_length(rest), IgnoreReason::Name)
        } else if ends_with(before, MULTIPLICATION_SIGNS) && self.follows_count() {
            ignore(1, IgnoreReason::Points)
        } else if is_suffix || is_ordinal || is_compound && !english::is_kind_noun(&after[1].text) {
            ignore(chain_length, IgnoreReason::Name)
        } else if is_pronoun(before, rest) {
            ignore(1, IgnoreReason::Pronoun)
        } else {
            read_plain_count()
        }
    }

    /// Reads the unit that `after` starts with, and returns its token count.
    fn read_unit(&self, after: &[Token], is_range: bool) -> Option<(usize, IgnoreReason)> {
        let start =
            usize::from(starts_with(after, &["+ victory"]) || starts_with_hyphenated_word(after));
        let unit = after.get(start)?;
        let rest = &after[start + 1..];
        let is_operand = |next: &Token| next.is_word() || next.is_one_of(CURRENCY_SIGNS);
        let is_inches = unit.is_one_of("in") && !rest.first().is_some_and(is_operand);
        if is_inches || unit.is_one_of(PHYSICAL_UNITS) && (unit.is_word() || unit.is_attached) {
            return Some((start + 1, IgnoreReason::Size));
        }
        let (_, reason) = ABSTRACT_UNITS
            .iter()
            .find(|(units, _)| unit.is_one_of(units))?;
        let is_unit = !starts_name(rest)
            || starts_with(rest, &["game games variant mode only"])
            || starts_with(after, &["-"])
            || unit.is_attached
            || is_range
            || self.follows_count();
        // The item `24 victory points` counts pieces in a game that has point tokens.
        let is_item = *reason == IgnoreReason::Points
            && self.output.is_empty()
            && rest.is_empty()
            && !self.catalog.find_word(VALUE_FIELD).is_empty();
        (is_unit && !is_item).then_some((start + 1, *reason))
    }

    /// Reads `N x M`: a size, a count of a face value or of a sized piece, or a product.
    fn read_product(&self, rest: &[Token]) -> Option<Reading> {
        let length = get_chain_length(rest, MULTIPLICATION_SIGNS);
        let after = &rest[length..];
        let unit = self
            .read_unit(after, false)
            .or_else(|| starts_with(after, &["in"]).then_some((1, IgnoreReason::Size)));
        let size_length = length + unit.map_or(0, |(length, _)| length);
        let precedes_name = starts_name(&rest[size_length..]);
        let opens_item = precedes_name && self.output.is_empty() && self.number_count == 2;
        let is_count = match unit {
            _ if length > 3 || self.follows_count() => false,
            _ if rest[1].is_attached && !rest[2].is_attached => true,
            Some((_, IgnoreReason::Size)) => opens_item || starts_with(after, &["-", "sided"]),
            Some(_) => true,
            None => opens_item || !precedes_name && self.catalog.field_names.contains(VALUE_FIELD),
        };
        let factors = parse_number(&rest[0].text).zip(parse_number(&rest[2].text));
        let Some((left, right)) = factors.filter(|_| is_count) else {
            return Some((size_length, TokenKind::Ignored(IgnoreReason::Size)));
        };
        let (length, value) = match unit.is_none() && precedes_name {
            true => (3, left.saturating_mul(right)),
            false => (1, left),
        };
        let mut count = Count::new(value, &rest[..length]);
        count.is_ambiguous =
            opens_item && rest[1].is_attached == rest[2].is_attached && !starts_with(after, &["-"]);
        Some((length, TokenKind::Count(count)))
    }
}

/// Returns whether `tokens` end with `level` or `values of`, but not with `number of`.
fn ends_with_label(tokens: &[Token]) -> bool {
    let start = tokens.len().saturating_sub(2);
    let has_preposition = starts_with(&tokens[start..], &[LABELS, "from of"]);
    ends_with(tokens, LABELS)
        || has_preposition && !starts_with(&tokens[start..], &["number", "of"])
}

/// Returns whether `rest` starts with the number of `the last four` or `asks for one of the`.
fn is_pronoun(before: &[Token], rest: &[Token]) -> bool {
    let is_word = |last: &Token| last.is_word() && !last.is_one_of(CONJUNCTIONS);
    ends_with(before, "last first other next this any no")
        && !rest[0].text.starts_with(char::is_numeric)
        || before.last().is_some_and(is_word) && starts_with(rest, &["one", "of", "the these your"])
}

fn starts_with_hyphenated_word(tokens: &[Token]) -> bool {
    matches!(tokens, [hyphen, word, ..]
        if hyphen.is_one_of("-") && hyphen.is_attached && word.is_attached && word.is_word())
}

/// Returns the token count of a list of values, such as `1, 2 and 5` or `1 to 6`.
fn get_list_length(tokens: &[Token]) -> usize {
    let mut length = get_chain_length(tokens, "- – to or / through");
    loop {
        let separators = tokens[length..].iter().take(2);
        let separators = separators.take_while(|token| token.is_one_of(", and & /"));
        let next = length + separators.count();
        // A number that a name, a sign or `each` follows starts the next item.
        let is_end = |token: &Token| token.is_one_of(", . ; ) / and &");
        let is_value = tokens.get(next).is_some_and(Token::is_number)
            && tokens.get(next + 1).is_none_or(is_end);
        if next == length || !is_value {
            return length;
        }
        length = next + 1;
    }
}

/// Marks a count at `index` that gives the number of a field's values: `4 colors`, or one after `each of`.
fn mark_category(tokens: &mut [Token], index: usize) {
    let (before, rest) = tokens.split_at_mut(index);
    let (token, after) = rest.split_at_mut(1);
    if let TokenKind::Count(count) = &mut token[0].kind {
        let end = index - usize::from(ends_with(before, "the"));
        let name = &after[..tokens::get_name_length(after)];
        count.is_category = ends_with(name, CATEGORIES)
            || starts_with(&before[end.saturating_sub(2)..], &["each", "of in"]);
    }
}

/// Rewrites a leading `50-card action deck` as `action deck of 50 card`.
fn reorder_compound(tokens: &mut [Token]) {
    if tokens[0].is_count()
        && starts_with_hyphenated_word(&tokens[1..])
        && let Some(end) = tokens::find_word(&tokens[..tokens.len().min(7)], english::COLLECTIONS)
        && end > 2
    {
        tokens[1].text = "of".into();
        tokens.swap(0, 1);
        tokens[..=end].rotate_left(3);
    }
}
