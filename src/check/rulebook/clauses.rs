//! Splits the classified tokens of a line into clauses, each of which has at most one count of pieces.

use super::claim::Relation;
use super::english::{self, CATEGORIES, COLLECTIONS, CONJUNCTIONS, CONTAINERS, VERBS, WordList};
use super::tokens::{self, MAX_NAME_LENGTH, Token, TokenKind, ends_with, starts_name, starts_with};

/// What ends a clause, and so relates the next one to it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delimiter {
    Comma,
    And,
    /// A bullet within the line.
    Item,
    Sentence,
    /// The clauses that follow are parts of this one.
    Open(Relation),
    /// `2 bags of`, whose parts end at a comma.
    Of,
    /// Its parts may be printed on the pieces.
    EachWith,
    End,
}

const PARTS: Delimiter = Delimiter::Open(Relation::Part);
const WITH: Delimiter = Delimiter::Open(Relation::With);
const EACH: Delimiter = Delimiter::Open(Relation::Each);

const CONTAINING: WordList = "containing including comprising incl namely holding";
const CONSISTING: WordList = "consisting composed";

/// The first pattern that matches applies.
const PATTERNS: [(&[WordList], Delimiter); 16] = [
    (&["each", "consisting consists composed", "of"], EACH),
    (&["each", CONTAINING], EACH),
    (&["each", "contains includes"], EACH),
    (&["each", "with has having"], Delimiter::EachWith),
    (&["divided split sorted", "into"], PARTS),
    (&["made", "up", "of"], PARTS),
    (&["of", "which these"], PARTS),
    (&[CONSISTING, "of"], PARTS),
    (&["incl", "."], PARTS),
    (&[CONTAINING], PARTS),
    (&[": - – — = → ..."], PARTS),
    (&["with"], WITH),
    (&[", ; /"], Delimiter::Comma),
    (&[CONJUNCTIONS], Delimiter::And),
    (&["• · ● ▪ ◦ |"], Delimiter::Item),
    (&[". ! ? 。"], Delimiter::Sentence),
];

#[derive(Default)]
pub(super) struct Clause<'a> {
    /// The tokens outside brackets.
    pub tokens: Vec<Token>,
    /// The content of each outermost pair of brackets.
    pub groups: Vec<&'a [Token]>,
}

/// Removes the first clause and its delimiter from `rest`, which shrinks unless it is empty.
pub(super) fn take_clause<'a>(rest: &mut &'a [Token]) -> (Clause<'a>, Delimiter) {
    let mut clause = Clause::default();
    let mut has_count = false;
    // In `6 each in blue, green and red`, the list belongs to the clause.
    let mut has_value_list = false;
    while let Some(token) = rest.first() {
        if token.is_one_of("( [") {
            let length = get_group_length(rest);
            clause.groups.push(&rest[1..length]);
            *rest = &rest[(length + 1).min(rest.len())..];
            continue;
        }
        if let Some((length, delimiter)) = find_delimiter(&clause.tokens, rest, has_count) {
            let is_list = matches!(delimiter, Delimiter::Comma | Delimiter::And);
            let is_open =
                has_value_list || has_count && clause.tokens.last().is_some_and(is_adjective);
            if !(is_list && is_open && continues_name(&rest[length..])) {
                *rest = &rest[length..];
                return (clause, delimiter);
            }
        }
        has_count |= token.is_piece_count();
        has_value_list |= has_count && starts_with(rest, &["each", "in of"]);
        clause.tokens.push(token.clone());
        *rest = &rest[1..];
    }
    (clause, Delimiter::End)
}

/// Returns the token count and the kind of the delimiter that `rest` starts with.
fn find_delimiter(before: &[Token], rest: &[Token], has_count: bool) -> Option<(usize, Delimiter)> {
    let dot_count = rest.iter().take_while(|token| token.is_one_of(".")).count();
    let mut nouns = [COLLECTIONS, CONTAINERS, CATEGORIES].into_iter();
    let is_of_count = rest[0].is_one_of("of") && rest.get(1).is_some_and(Token::is_piece_count);
    if dot_count > 1 {
        return Some((dot_count, PARTS));
    } else if is_of_count && nouns.any(|nouns| ends_with(before, nouns)) {
        return Some((1, Delimiter::Of));
    } else if has_count && rest[0].is_piece_count() && before.last().is_some_and(is_noun) {
        // A second count starts a clause: the next item after a noun, and otherwise a description.
        return Some((0, Delimiter::Comma));
    } else if has_count && (rest[0].is_piece_count() || rest[0].is_one_of("used")) {
        return Some((0, WITH));
    }
    let mut patterns = PATTERNS.iter();
    let (pattern, delimiter) = patterns.find(|(pattern, _)| starts_with(rest, pattern))?;
    let next = rest.get(pattern.len());
    let follows_count = before.last().is_some_and(Token::is_count);
    let is_in_word = next.is_some_and(|next| next.is_attached && next.is_word());
    let is_exception = match rest[0].text.as_str() {
        "." => is_in_word || ends_with(before, "approx ca no e g i vs"),
        "with" => {
            ends_with(before, "come comes start starts begin begins")
                || next.is_some_and(Token::is_player_count)
        }
        // `3 of which are oxen`, `2-tone` and `6 - Wolves`.
        "of" => follows_count,
        "-" if rest[0].is_attached && is_in_word => true,
        "-" | "–" | ":" => follows_count && before.len() == 1 && starts_name(&rest[1..]),
        _ => false,
    };
    (!is_exception).then_some((pattern.len(), *delimiter))
}

fn is_noun(token: &Token) -> bool {
    let is_plural =
        token.text.ends_with('s') && !token.is_one_of(VERBS) && !token.is_one_of("as plus");
    token.kind == TokenKind::Name
        || is_plural
        || english::is_kind_noun(&english::get_stem(&token.text))
}

/// Returns whether a name may go on after `token` and a comma, as in `4 black and white dice`.
fn is_adjective(token: &Token) -> bool {
    let is_plain_word = token.is_word() && token.kind == TokenKind::Plain;
    is_plain_word && !is_noun(token) && !token.is_one_of("player each total")
}

/// Returns whether the words after a comma have no count of their own.
fn continues_name(rest: &[Token]) -> bool {
    let rest = &rest[usize::from(starts_with(rest, &["and"]))..];
    let window = &rest[..rest.len().min(MAX_NAME_LENGTH)];
    let end = tokens::find_word(window, ", ; . and in").unwrap_or(window.len());
    let mut keywords = ["a an the", CONTAINING, CONSISTING].into_iter();
    starts_name(rest)
        && !keywords.any(|words| rest[0].is_one_of(words))
        && !window[..end].iter().any(Token::is_count)
}

/// Returns the index of the bracket that closes the first token, or else the length of `tokens`.
fn get_group_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += usize::from(token.is_one_of("( ["));
        depth -= usize::from(token.is_one_of(") ]"));
        depth == 0
    });
    end.unwrap_or(tokens.len())
}
