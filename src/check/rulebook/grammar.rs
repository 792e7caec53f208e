//! Builds the tree of claims from the clauses of each line, and from the nesting of the lines.

use super::catalog::Catalog;
use super::claim::{Claim, Context, Noun, Relation, Scale, Strictness};
use super::clauses::{self, Clause, Delimiter};
use super::lines::{Line, Marker};
use super::numbers::classify_tokens;
use super::phrase::{self, Phrase};
use super::status::{IgnoreReason, NumberStatus, StatusMap};
use super::table::{self, Table};
use super::tokens::{self, Token, TokenKind, ends_with, has_word};

/// The numbers in deeper brackets are reported as unchecked.
const MAX_BRACKET_DEPTH: usize = 8;
/// Further values of `6 each in blue and red` are dropped, since each repeats the claim.
const MAX_VALUE_COUNT: usize = 32;
/// Headings have the depths below this.
const FIRST_TEXT_DEPTH: usize = 7;

#[derive(Default)]
struct Parser {
    claims: Vec<Claim>,
    statuses: StatusMap,
    first_claim_of_line: usize,
}

/// Returns the claims of `lines`, and the statuses of the numbers that are not counts.
pub(super) fn parse_claims(lines: &[Line], catalog: &Catalog) -> (Vec<Claim>, StatusMap) {
    let mut parser = Parser::default();
    // The depth of each enclosing line, and the context of the lines under it.
    let mut ancestors: Vec<(usize, Context)> = Vec::new();
    let mut follows_colon = false;
    let is_same_table = |above: &Line, below: &Line| {
        [above.marker, below.marker] == [Marker::TableRow; 2] && !below.follows_blank_line
    };
    for block in lines.chunk_by(is_same_table) {
        let line = &block[0];
        let has_colon = ends_with(&line.tokens, ":");
        let depth = get_depth(line, has_colon || line.follows_blank_line && !follows_colon);
        // If a lead-in's first line is nested under it, a later line beside it is not.
        if let Some((lead_in_depth, _)) = ancestors.last_mut().filter(|_| follows_colon)
            && (FIRST_TEXT_DEPTH..depth - 1).contains(lead_in_depth)
        {
            *lead_in_depth += 1;
        }
        follows_colon = has_colon;
        ancestors.truncate(ancestors.partition_point(|(other, _)| *other < depth));
        let (_, context) = ancestors.last().copied().unwrap_or_default();
        if line.marker == Marker::TableRow {
            parser.parse_table(block, context, catalog);
            continue;
        }
        parser.first_claim_of_line = parser.claims.len();
        let context = parser.parse_list(&classify_tokens(&line.tokens, catalog), context, 0);
        // A finished sentence does not introduce the list under it.
        if line.marker != Marker::None || !ends_with(&line.tokens, ". !") {
            ancestors.push((get_depth(line, has_colon), context));
        }
    }
    (parser.claims, parser.statuses)
}

/// Orders lines by nesting: headings by level, then by indent, with a lead-in above the lines beside it.
fn get_depth(line: &Line, is_lead_in: bool) -> usize {
    let offset = match line.marker {
        Marker::Heading(level) => return level,
        Marker::None => usize::from(!is_lead_in),
        _ => 2,
    };
    FIRST_TEXT_DEPTH + 3 * line.indent + offset
}

impl Parser {
    fn parse_table(&mut self, rows: &[Line], context: Context, catalog: &Catalog) {
        let first_row = table::split_cells(&rows[0].tokens, catalog);
        let table = Table::new(&first_row, catalog);
        // A header names no component, but its numbers need their statuses.
        self.record_ignored(&first_row.concat());
        for row in &rows[usize::from(table.has_header())..] {
            self.first_claim_of_line = self.claims.len();
            for (name, parts) in table.split_row(&table::split_cells(&row.tokens, catalog)) {
                let mut context = self.parse_list(&name, context, 0);
                context.relation = Relation::Part;
                for part in parts {
                    self.parse_list(&part, context, 0);
                }
            }
        }
    }

    fn record_ignored(&mut self, tokens: &[Token]) {
        for token in tokens {
            if let TokenKind::Ignored(reason) = token.kind {
                let status = (token.range.clone(), NumberStatus::Ignored(reason));
                self.statuses.insert(token.range.start, status);
            }
        }
    }

    /// Parses the clauses of `tokens`, and returns the context of any lines that are nested under them.
    fn parse_list(&mut self, mut tokens: &[Token], base: Context, depth: usize) -> Context {
        let mut context = base;
        // The context before the last delimiter that introduced parts, and that delimiter.
        let mut outer = None;
        let mut previous = None;
        let mut first = None;
        while !tokens.is_empty() {
            let (clause, delimiter) = clauses::take_clause(&mut tokens);
            let (claim, is_prose) = self.add_clause(clause, context, previous, depth);
            previous = claim.or(previous);
            first = first.or(claim);
            let follows_of = matches!(outer, Some((_, Delimiter::Of)));
            // The count of `Cows: 12, oxen: 3` went to the parent, which then has no parts.
            let closes_parts = claim.is_some() && claim == context.parent
                || follows_of && delimiter == Delimiter::Comma;
            if closes_parts && let Some((outer_context, _)) = outer.take() {
                previous = context.parent;
                context = outer_context;
            }
            match delimiter {
                // `deal 3 cards and 2 coins`.
                Delimiter::And if is_prose && let Some(claim) = claim => {
                    context.strictness = self.claims[claim].context.strictness;
                }
                Delimiter::And if follows_of => context.relation = Relation::Part,
                Delimiter::Comma | Delimiter::And if is_prose => context.strictness.relax(),
                Delimiter::Comma | Delimiter::And | Delimiter::End => {}
                Delimiter::Item | Delimiter::Sentence => {
                    first = first.filter(|_| delimiter == Delimiter::Sentence);
                    context = self.nest_context(base, first, Relation::Sentence);
                    outer = None;
                    previous = None;
                }
                _ if let Some(parent) = previous.take() => {
                    outer = Some((context, delimiter));
                    context = self.open_parts(context, parent, delimiter);
                }
                _ => {}
            }
        }
        match outer.is_some() && previous.is_none() {
            true if context.relation == Relation::Each => context,
            true => self.nest_context(base, context.parent, Relation::Nested),
            false => self.nest_context(base, first, Relation::Nested),
        }
    }

    /// Returns the context of the children of `parent`, or `context` if there is no parent.
    fn nest_context(&self, context: Context, parent: Option<usize>, relation: Relation) -> Context {
        let Some(claim) = parent.map(|parent| &self.claims[parent]) else {
            return context;
        };
        let strictness = match claim.context.strictness {
            Strictness::AtLeast if claim.count.is_none() => Strictness::AtLeast,
            _ => context.strictness,
        };
        Context {
            parent,
            relation,
            strictness,
            is_in_expansion: claim.context.is_in_expansion,
        }
    }

    fn open_parts(&self, mut context: Context, parent: usize, delimiter: Delimiter) -> Context {
        let claim = &self.claims[parent];
        let relation = match delimiter {
            Delimiter::Open(Relation::With) if claim.noun != Noun::Piece => Relation::Part,
            Delimiter::Open(relation) => relation,
            _ => Relation::Each,
        };
        // In `52 cards in 4 suits of 13`, the factor is the number of suits.
        let factor = claim.category.filter(|_| relation == Relation::Each);
        context = self.nest_context(context, factor.or(Some(parent)), relation);
        if delimiter == Delimiter::EachWith && claim.noun == Noun::Piece {
            context.strictness = Strictness::Feature;
        }
        context
    }

    /// Adds the claims of `clause`. Returns the one that further parts belong to, and whether it is prose.
    fn add_clause(
        &mut self,
        clause: Clause,
        context: Context,
        previous: Option<usize>,
        depth: usize,
    ) -> (Option<usize>, bool) {
        self.record_ignored(&clause.tokens);
        let mut phrase = phrase::parse_phrase(clause.tokens, context);
        let claim = &mut phrase.claim;
        for group in &clause.groups {
            if !group.iter().any(Token::is_count) {
                claim.description.extend(tokens::get_stems(group));
                claim.context.is_in_expansion |=
                    claim.count.is_none() && has_word(group, "expansion separately");
            }
        }
        let is_prose = phrase.is_prose;
        let referent = self.find_referent(&phrase.claim, previous);
        let category = phrase.category.take();
        let mut index = self.add_phrase(phrase, referent);
        if let Some(mut category) = category {
            let owner = index.or(referent);
            category.context = self.nest_context(Context::default(), owner, Relation::Part);
            let category = self.push_claim(category);
            if let Some(owner) = owner {
                self.claims[owner].category = category;
            }
            index = index.or(category);
        }
        let context = self.nest_context(context, index.or(previous), Relation::Part);
        for group in clause.groups.iter().filter(|_| depth < MAX_BRACKET_DEPTH) {
            self.parse_list(group, context, depth + 1);
        }
        (index, is_prose)
    }

    /// Returns the claim that `claim` would be about if it had no name.
    fn find_referent(&self, claim: &Claim, previous: Option<usize>) -> Option<usize> {
        let parent = claim.context.parent;
        if claim.context.relation == Relation::Nested {
            return previous.or(parent.filter(|_| claim.name.is_empty() && claim.count.is_some()));
        }
        // Among parts, `(poker size, 99)` and `(6 red, 6 blue, 12 in total)` are about the whole.
        let is_whole = matches!(claim.scale, Scale::Total | Scale::Inherited);
        let previous = previous.filter(|index| !is_whole && self.claims[*index].count.is_some());
        previous.or(parent)
    }

    fn add_phrase(&mut self, phrase: Phrase, referent: Option<usize>) -> Option<usize> {
        let mut claim = phrase.claim;
        if let Some(referent) = referent {
            let target = &self.claims[referent];
            // `4 decks, 10 cards each`.
            let is_factor = !claim.name.is_empty() || target.noun != Noun::Piece;
            if is_factor && target.count.is_some() && claim.scale == Scale::PerValue(None) {
                claim.scale = Scale::Inherited;
                claim.context = self.open_parts(claim.context, referent, Delimiter::EachWith);
            }
            if claim.name.is_empty() {
                claim.name_range = target.name_range.clone();
                if claim.count.is_some() && claim.context.parent != Some(referent) {
                    claim.context =
                        self.nest_context(claim.context, Some(referent), Relation::Part);
                }
                if phrase.values.is_empty() {
                    return self.add_nameless_claim(claim, referent);
                }
            }
        }
        let mut index = None;
        for value in phrase.values.into_iter().take(MAX_VALUE_COUNT) {
            let mut part = claim.clone();
            part.name.splice(..0, value);
            index = self.push_claim(part);
        }
        let has_words = !claim.name.is_empty() || !claim.description.is_empty();
        if index.is_none()
            && (has_words || claim.count.is_some() || claim.scale != Scale::Inherited)
        {
            index = self.push_claim(claim);
        }
        index
    }

    /// Adds `12`, `4 of each` or `per player`, which completes or restates the claim `referent`.
    fn add_nameless_claim(&mut self, mut claim: Claim, referent: usize) -> Option<usize> {
        let is_in_line = referent >= self.first_claim_of_line;
        let has_counted_sibling = referent > self.first_claim_of_line
            && self.claims[referent - 1].count.is_some()
            && self.claims[referent - 1].context.parent == self.claims[referent].context.parent;
        let target = &mut self.claims[referent];
        let has_scale = claim.scale != Scale::Inherited;
        let is_each = claim.context.relation == Relation::Each;
        let strictness = &mut claim.context.strictness;
        let Some(count) = &claim.count else {
            if is_in_line && target.scale == Scale::Inherited && *strictness == Strictness::Exact {
                target.scale = claim.scale;
                return None;
            }
            return has_scale.then(|| self.push_claim(claim))?;
        };
        let is_range = count.min < count.max && count.max < usize::MAX;
        if is_range && !has_scale && (count.min <= 1 || target.count.is_some()) {
            // `6 dice (1-6)` and `Cards (0-9)` give face values.
            *strictness = Strictness::Ignored(IgnoreReason::Printed);
        } else if is_in_line && target.count.is_none() && !is_each {
            if *strictness != Strictness::Exact {
                target.context.strictness = *strictness;
            }
            if is_range {
                target.context.strictness.relax();
            }
            // `Action deck: 50` counts cards.
            if target.noun == Noun::Collection && count.min > 1 && target.scale == Scale::Inherited
            {
                target.noun = Noun::Piece;
            }
            if has_scale {
                target.scale = claim.scale;
            }
            target.count = claim.count;
            return Some(referent);
        } else if !has_scale && target.count.is_some() && !is_each {
            // `120 cubes (5)` may give anything.
            claim.scale = Scale::Total;
            strictness.relax();
        } else if claim.scale == Scale::Total && has_counted_sibling {
            // `12 cows and 3 oxen (15 in total)`.
            strictness.relax();
        }
        self.push_claim(claim);
        Some(referent)
    }

    fn push_claim(&mut self, claim: Claim) -> Option<usize> {
        self.claims.push(claim);
        Some(self.claims.len() - 1)
    }
}
