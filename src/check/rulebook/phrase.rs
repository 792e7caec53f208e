//! Parses one clause: a count, a name before or after it, a scale, and a description.

use super::claim::{Claim, Context, Noun, Relation, Scale, Strictness};
use super::english::{
    self, BOX_VERBS, CATEGORIES, COLLECTIONS, CONJUNCTIONS, CONTAINERS, PARTICLES,
    PLAY_PARTICIPLES, PLAY_VERBS, QUALIFIERS, VERBS, WordList,
};
use super::status::IgnoreReason;
use super::tokens::{
    self, Count, Token, ends_with, find_word, get_name_length, has_word, starts_with,
};

const TOTAL: &[&[WordList]] = &[
    &["in", "total all"],
    &["total", "of"],
    &["total altogether"],
];

/// Words that mark the heading of an expansion.
const EXPANSIONS: WordList = "expansion expansions promo promos separately";

#[derive(Default)]
pub(super) struct Phrase {
    pub claim: Claim,
    /// `in 4 colors`.
    pub category: Option<Claim>,
    /// The stems of each value in `6 each in blue and red`.
    pub values: Vec<Vec<String>>,
    /// It is a sentence, and not an item of a list.
    pub is_prose: bool,
}

pub(super) fn parse_phrase(mut tokens: Vec<Token>, context: Context) -> Phrase {
    let mut phrase = Phrase::default();
    phrase.claim.context = context;
    phrase.category = take_category(&mut tokens);
    if take_total(&mut tokens) {
        phrase.claim.scale = Scale::Total;
    }
    if let Some(players) = tokens.iter().find_map(parse_player_count) {
        phrase.claim.scale = Scale::AtPlayerCount(players);
    }
    phrase.take_scale(&mut tokens);
    take_lead_in(&mut tokens, &mut phrase.claim.context);
    let (before, after) = phrase.split_at_count(&tokens);
    let name = phrase.select_name(trim_particles(before), trim_particles(after));
    set_name(&mut phrase.claim, name);
    phrase
}

/// Removes `in total` from `tokens`, and returns whether it was there.
fn take_total(tokens: &mut Vec<Token>) -> bool {
    let range = (0..tokens.len()).find_map(|start| {
        let mut patterns = TOTAL.iter();
        let pattern = patterns.find(|pattern| starts_with(&tokens[start..], pattern))?;
        Some(start..start + pattern.len())
    });
    range.map(|range| tokens.drain(range)).is_some()
}

/// Removes `in 4 colors` from `tokens`.
fn take_category(tokens: &mut Vec<Token>) -> Option<Claim> {
    let is_category = |token: &Token| token.is_count() && !token.is_piece_count();
    let index = tokens.iter().position(is_category)?;
    let end = index + 1 + get_name_length(&tokens[index + 1..]);
    let name = &tokens[index + 1..end];
    let claim = Claim {
        count: tokens[index].get_count().cloned(),
        name: tokens::get_stems(name),
        name_range: tokens::get_byte_range(name),
        noun: Noun::Category,
        ..Claim::default()
    };
    let is_kept = |token: &Token| !token.is_one_of("in of the");
    let last_kept = tokens[..index].iter().rposition(is_kept);
    tokens.drain(last_kept.map_or(0, |last| last + 1)..end);
    Some(claim)
}

/// Parses `3 players` or `3-player`, but no range of players.
fn parse_player_count(token: &Token) -> Option<usize> {
    match token.text.split(' ').collect::<Vec<_>>()[..] {
        [number, _] | [number, "-", _] if token.is_player_count() => tokens::parse_number(number),
        _ => None,
    }
}

/// Removes `the box contains`, `there are` and `at least` from before the count.
fn take_lead_in(tokens: &mut Vec<Token>, context: &mut Context) {
    let is_count = |token: &Token| token.is_count() || token.is_one_of("a an");
    let end = tokens.iter().position(is_count).unwrap_or(0);
    let before = &tokens[..end];
    let is_minimum = ends_with(before, "least");
    if has_word(before, BOX_VERBS) && has_word(before, "box game you youll there it") {
        if context.strictness == Strictness::Tentative && context.relation != Relation::With {
            context.strictness = Strictness::Exact;
        }
        // `You need 3 cards to build` is no count of the box.
        if !has_word(before, "box") && has_word(tokens, "to if when that as") {
            context.strictness.relax();
        }
        tokens.drain(..end);
    } else if is_minimum {
        tokens.drain(end.saturating_sub(2)..end);
    }
    if is_minimum && context.strictness == Strictness::Exact {
        context.strictness = Strictness::AtLeast;
    }
}

impl Phrase {
    /// Removes `per player`, `of each color` or `each in blue and red` from `tokens`.
    fn take_scale(&mut self, tokens: &mut Vec<Token>) {
        let Some(index) = find_word(tokens, "per each every apiece") else {
            return;
        };
        let claim = &mut self.claim;
        let start = index - usize::from(ends_with(&tokens[..index], "for of in to"));
        let after = &tokens[index + 1..];
        let name = &after[..get_name_length(after)];
        let mut end = index + 1 + name.len();
        let has_preposition = start < index || tokens[index].is_one_of("per");
        let is_subject = index == 0 && !has_preposition && !after.is_empty();
        if starts_with(name, &["player person"]) && !ends_with(name, CATEGORIES) {
            if !is_subject && !has_preposition {
                return;
            }
            claim.scale = Scale::PerPlayer;
            end = index + 2;
            // What each player draws may leave some in the box.
            if is_subject && after.len() > 1 {
                claim.context.strictness = Strictness::AtLeast;
                let count_index = tokens.iter().position(Token::is_count);
                end = count_index.unwrap_or(tokens.len());
            }
        } else if is_subject && !ends_with(name, CATEGORIES) {
            return;
        } else if starts_with(after, &["in of"]) {
            let is_separator =
                |token: &Token| token.is_one_of(",") || token.is_one_of(CONJUNCTIONS);
            self.values = after[1..]
                .split(is_separator)
                .map(tokens::get_stems)
                .collect();
            self.values.retain(|stems| !stems.is_empty());
            end = tokens.len();
        } else if !name.is_empty() || !tokens[..index].last().is_some_and(Token::is_ignored) {
            // In `10 worth 5 each`, `each` belongs to the value and is no scale.
            let is_container = ends_with(name, COLLECTIONS) || ends_with(name, CONTAINERS);
            let field = tokens::get_stems(name).pop().filter(|_| !is_container);
            let category = self.category.as_ref().and_then(|own| own.name.last());
            claim.scale = Scale::PerValue(field.or(category.cloned()));
        }
        // In `a board showing a track for each player`, the scale may belong to the description.
        if claim.scale != Scale::Inherited && start > 2 && has_word(&tokens[2..start], QUALIFIERS) {
            claim.context.strictness.relax();
        }
        tokens.drain(start..end);
    }

    /// Sets the count, and returns the tokens before and after it.
    fn split_at_count<'a>(&mut self, tokens: &'a [Token]) -> (&'a [Token], &'a [Token]) {
        let claim = &mut self.claim;
        if let Some(index) = tokens.iter().position(Token::is_count) {
            claim.count = tokens[index].get_count().cloned();
            return (&tokens[..index], &tokens[index + 1..]);
        }
        // Within an item, `a` mostly describes: `12 cards (a cow or a sheep)`.
        let is_item = matches!(claim.context.relation, Relation::Nested | Relation::Each);
        if starts_with(tokens, &["a an"]) && (is_item || claim.scale == Scale::PerPlayer) {
            let count = claim.count.insert(Count::new(1, &tokens[..1]));
            count.is_article = true;
        }
        (&[], tokens)
    }

    /// Returns the tokens that start with the name, and lowers the strictness of a count within a sentence.
    fn select_name<'a>(&mut self, before: &'a [Token], mut after: &'a [Token]) -> &'a [Token] {
        let count = self.claim.count.as_ref();
        let context = &mut self.claim.context;
        let predicate = find_word(after, "is are be").map(|copula| &after[copula + 1..]);
        let is_play = predicate.is_some_and(|words| starts_with(words, &[PLAY_PARTICIPLES]))
            || ends_with(before, PLAY_VERBS)
            || !after.is_empty() && has_word(before, PLAY_VERBS);
        let is_on_surface = find_word(after, "on").is_some_and(|on| {
            on > 0 && has_word(&after[on..], "back backs front face side it them")
        });
        // `3 are oxen` and `3 of them are oxen` name a part.
        if let Some(predicate) = predicate.filter(|_| starts_with(after, &["of is are"])) {
            after = trim_particles(predicate);
            if context.relation == Relation::Sentence {
                context.relation = Relation::Part;
            }
        } else if starts_with(after, &["of", "them"]) {
            after = &after[2..];
        }
        let is_trailing = !before.is_empty() && get_name_length(after) == 0;
        let name = if is_trailing { before } else { after };
        let main_clause = &name[..find_word(name, "which that who").unwrap_or(name.len())];
        self.is_prose = match count {
            _ if has_word(main_clause, VERBS) => true,
            None => {
                starts_with(name, &["for in if when to"]) && self.claim.scale == Scale::Inherited
            }
            Some(_) if is_trailing => {
                ends_with(before, QUALIFIERS) || starts_with(before, &["about approx ~"])
            }
            Some(_) => !before.is_empty(),
        };
        let is_item =
            context.strictness == Strictness::Exact && context.relation == Relation::Nested;
        let is_ambiguous = count.is_some_and(|count| count.is_ambiguous);
        if is_play {
            context.strictness = Strictness::Ignored(IgnoreReason::Play);
        } else if is_on_surface && (self.is_prose || !is_item) {
            context.strictness = Strictness::Ignored(IgnoreReason::Printed);
        } else if self.is_prose || is_ambiguous || starts_with(after, &["- – :"]) {
            context.strictness.relax();
        }
        name
    }
}

/// Splits `tokens` into the name and the description of `claim`.
fn set_name(claim: &mut Claim, tokens: &[Token]) {
    let tokens = &tokens[usize::from(starts_with(tokens, &["number", "of"]))..];
    let is_skipped = |token: &&Token| token.is_one_of("of - – : \" “");
    let tokens = trim_particles(&tokens[tokens.iter().take_while(is_skipped).count()..]);
    let is_end = |token: &Token| token.is_one_of(QUALIFIERS) || token.is_one_of(VERBS);
    // A qualifier starts the name in `4 in red` and `10 worth 5`.
    let end = tokens.iter().position(is_end);
    let end = end.filter(|end| *end > 0 || claim.count.is_none());
    let mut name = &tokens[..end.unwrap_or(tokens.len())];
    // `tiles carved with letters`.
    let is_head = |token: &Token| {
        token.text.ends_with('s') && english::is_kind_noun(&english::get_stem(&token.text))
    };
    if let Some(head) = name.iter().position(is_head)
        && !has_word(&name[head..], COLLECTIONS)
    {
        name = &name[..=head];
    }
    claim.description = tokens::get_stems(&tokens[name.len()..]);
    let name = &name[usize::from(starts_with(name, &["in for with"]))..];
    claim.name = tokens::get_stems(name);
    claim.name_range = tokens::get_byte_range(name);
    claim.noun = match name.last().and_then(|last| last.text.rsplit(' ').next()) {
        Some(noun) if english::contains_word(CONTAINERS, noun) => Noun::Container,
        Some(noun) if english::contains_word(COLLECTIONS, noun) => Noun::Collection,
        _ => Noun::Piece,
    };
    claim.context.is_in_expansion |= claim.count.is_none() && has_word(tokens, EXPANSIONS);
}

fn trim_particles(tokens: &[Token]) -> &[Token] {
    let is_content = |token: &Token| !token.is_one_of(PARTICLES);
    let start = tokens.iter().position(is_content).unwrap_or(0);
    let last = tokens.iter().rposition(is_content);
    &tokens[start..last.map_or(0, |last| last + 1)]
}
