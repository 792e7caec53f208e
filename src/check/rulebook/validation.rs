//! Gives the count of each claim its status.
//!
//! A mismatch is an error only if the claim, its match and the arithmetic are all certain. Otherwise it is a
//! warning, so that a right list never gives an error.

use std::collections::{HashMap, HashSet};

use super::candidates::Certainty;
use super::catalog::Catalog;
use super::claim::{Claim, Noun, Relation, Strictness};
use super::comparison::{self, Mismatch, Multiplier};
use super::document::Document;
use super::english::{self, RULEBOOK_NOUNS, SPACES};
use super::matching::Match;
use super::messages::Quote;
use super::status::{IgnoreReason, NumberStatus, StatusMap};
use super::subject::Subject;
use super::tokens::Count;
use crate::strings;

/// A claim, and its best reading when it is considered apart from the other claims.
struct Reading<'a> {
    claim: &'a Claim,
    matched: &'a Match,
    subject: Option<&'a Subject>,
    multiplier: Multiplier,
    mismatch: Option<Mismatch>,
    /// Its parent is a number of pieces in the game.
    has_counted_parent: bool,
    /// The number of its children that have a count.
    part_count: usize,
}

struct Validator<'a> {
    catalog: &'a Catalog<'a>,
    readings: Vec<Reading<'a>>,
    /// The number of named claims for each subject.
    claim_counts: HashMap<&'a str, usize>,
    /// The number of named claims for each subject and parent.
    sibling_counts: HashMap<(&'a str, Option<usize>), usize>,
    /// For each set, the number of items outside an expansion that count it and are no part of another.
    item_counts: Vec<usize>,
    /// For each subject, the number and the sum of the claims that are not right by themselves.
    sums: HashMap<&'a str, (usize, usize)>,
}

/// Adds the status of each count of `claims` to `map`, and returns the sets that they list.
pub(super) fn validate_claims(
    claims: &[Claim],
    matches: &[Match],
    document: &Document,
    catalog: &Catalog,
    map: &mut StatusMap,
) -> HashSet<usize> {
    let validator = Validator::new(claims, matches, catalog);
    let mut listed_sets = HashSet::new();
    // The best status among the products of each claim that multiplies others, such as `4 player sets`.
    let mut products: Vec<Option<NumberStatus>> = vec![None; claims.len()];
    // A product is decided before its factors. A collection precedes it in the list, and a category follows.
    let mut order: Vec<usize> = (0..claims.len()).rev().collect();
    order.sort_by_key(|index| claims[*index].noun == Noun::Category);
    for index in order {
        let reading = &validator.readings[index];
        let Some(count) = &reading.claim.count else {
            listed_sets.extend(reading.list_sets(None));
            continue;
        };
        let quote = Quote::new(reading.claim, count, document);
        let status = validator.get_status(index, count, &quote);
        listed_sets.extend(reading.list_sets(Some(&status)));
        let status = reading.derive_status(status, products[index].take(), &quote);
        let category = reading.multiplier.category.map(|(index, _)| index);
        for factor in reading.multiplier.collection.into_iter().chain(category) {
            // One right product shows that the factor is right.
            if status.is_compared() && !matches!(products[factor], Some(NumberStatus::Checked(_))) {
                products[factor] = Some(status.clone());
            }
        }
        // The claims of `6 each in blue and red` share a number, which keeps the worst status.
        let is_worst = map.get(&count.range.start).is_none_or(|(_, other)| {
            matches!(other, NumberStatus::Checked(_)) || matches!(status, NumberStatus::Wrong(_))
        });
        if is_worst && (status.is_compared() || !count.is_article) {
            map.insert(count.range.start, (count.range.clone(), status));
        }
    }
    listed_sets
}

impl<'a> Reading<'a> {
    /// Returns the expression of the subject, if the claim counts its pieces in the box.
    fn get_counted_expression(&self) -> Option<&'a str> {
        let strictness = self.claim.context.strictness;
        let is_stated = !matches!(strictness, Strictness::Ignored(_) | Strictness::AtLeast);
        let subject = self.subject.filter(|_| is_stated)?;
        (self.claim.noun != Noun::Collection).then_some(&subject.expression)
    }

    /// Returns the sets that the claim lists, given the `status` of its count.
    fn list_sets(&self, status: Option<&NumberStatus>) -> Vec<usize> {
        let first = self.matched.subjects.first().map(|subject| &**subject);
        let filters = self.subject.or(first).map_or(&[][..], |own| &own.filters);
        let is_listed = match status {
            Some(status) if status.is_compared() => true,
            Some(NumberStatus::Ignored(reason)) if *reason != IgnoreReason::Play => false,
            _ => self.matched.certainty >= Certainty::Loose && filters.len() == 1,
        };
        let filters = filters.iter().filter(|_| is_listed);
        filters.map(|filter| filter.set).collect()
    }

    /// Replaces an unchecked `status` with that of the `product` that the count is a factor of.
    fn derive_status(
        &self,
        status: NumberStatus,
        product: Option<NumberStatus>,
        quote: &Quote,
    ) -> NumberStatus {
        let NumberStatus::Unchecked(warning) = &status else {
            return status;
        };
        let is_collection = self.claim.noun == Noun::Collection;
        // A warning that cites the game shows a number that differs, which a product does not refute.
        let cites_game = !warning.related.is_empty();
        let count = self.claim.count.as_ref().map_or(0, |count| count.min);
        match product {
            Some(NumberStatus::Checked(label)) if is_collection || !cites_game => {
                NumberStatus::Checked(format!("a factor: {label}"))
            }
            Some(NumberStatus::Wrong(error)) => NumberStatus::Wrong(quote.relocate_error(error)),
            _ if is_collection && count > 1 && count == self.part_count => {
                NumberStatus::Checked("the number of its parts".into())
            }
            _ if is_collection && count == 1 && cites_game => {
                NumberStatus::Ignored(IgnoreReason::Collection)
            }
            _ => status,
        }
    }
}

impl<'a> Validator<'a> {
    fn new(claims: &'a [Claim], matches: &'a [Match], catalog: &'a Catalog<'a>) -> Self {
        let mut validator = Self {
            catalog,
            readings: Vec::new(),
            claim_counts: HashMap::new(),
            sibling_counts: HashMap::new(),
            item_counts: vec![0; catalog.sets.len()],
            sums: HashMap::new(),
        };
        for (claim, matched) in claims.iter().zip(matches) {
            let reading = validator.select_reading(claim, matched, claims);
            validator.count_reading(&reading);
            validator.readings.push(reading);
            if let Some(parent) = claim.context.parent.filter(|_| claim.count.is_some()) {
                validator.readings[parent].part_count += 1;
            }
        }
        for reading in &validator.readings {
            if let Some(expression) = reading.get_counted_expression()
                && let Some(total) = reading.multiplier.get_total(reading.claim, catalog)
                && !validator.is_confirmed(reading)
            {
                let (addend_count, sum) = validator.sums.entry(expression).or_default();
                *addend_count += 1;
                *sum = sum.saturating_add(total);
            }
        }
        validator
    }

    /// Returns the first combination of a multiplier and a subject that agrees, or else the very first.
    fn select_reading(
        &self,
        claim: &'a Claim,
        matched: &'a Match,
        claims: &[Claim],
    ) -> Reading<'a> {
        let parent = claim.context.parent.map(|parent| &self.readings[parent]);
        let inherited = parent.map(|parent| &parent.multiplier);
        let multipliers = comparison::list_multipliers(claim, claims, inherited);
        let create_reading = |multiplier: &Multiplier, subject: Option<&'a Subject>| Reading {
            claim,
            matched,
            subject,
            multiplier: multiplier.clone(),
            mismatch: subject.and_then(|own| multiplier.find_mismatch(claim, own, self.catalog)),
            part_count: 0,
            has_counted_parent: parent
                .is_some_and(|parent| parent.claim.noun == Noun::Piece && parent.subject.is_some()),
        };
        let mut readings = Vec::new();
        if claim.count.is_some() && claim.noun != Noun::Category {
            for multiplier in &multipliers {
                let subjects = matched.subjects.iter();
                readings.extend(subjects.map(|own| create_reading(multiplier, Some(&**own))));
            }
        }
        let readings = readings.into_iter();
        let best = readings.min_by_key(|reading| reading.mismatch.is_some());
        best.unwrap_or_else(|| create_reading(&multipliers[0], None))
    }

    fn count_reading(&mut self, reading: &Reading<'a>) {
        let Some(expression) = reading.get_counted_expression() else {
            return;
        };
        let context = &reading.claim.context;
        if !reading.claim.name.is_empty() {
            *self.claim_counts.entry(expression).or_default() += 1;
            let key = (expression, context.parent);
            *self.sibling_counts.entry(key).or_default() += 1;
        }
        let is_part = reading.matched.is_within_parent && reading.has_counted_parent;
        if !is_part && !context.is_in_expansion && reading.matched.scope.len() == 1 {
            self.item_counts[reading.matched.scope[0].set] += 1;
        }
    }

    /// Returns whether a claim is right by itself. `2 red dice` and `2 blue dice` are not both all 2 dice.
    fn is_confirmed(&self, reading: &Reading) -> bool {
        let Reading { claim, matched, .. } = reading;
        let Some(subject) = reading.subject.filter(|_| reading.mismatch.is_none()) else {
            return false;
        };
        let key = (subject.expression.as_str(), claim.context.parent);
        match matched.certainty {
            Certainty::None => false,
            Certainty::Exact => true,
            _ if claim.name.is_empty() || claim.context.strictness == Strictness::AtLeast => true,
            _ => self.sibling_counts.get(&key) <= Some(&1),
        }
    }

    /// Returns whether a claim certainly states the whole count of `subject`.
    fn is_certain(&self, index: usize, count: &Count, subject: &Subject) -> bool {
        let reading = &self.readings[index];
        let Reading { claim, matched, .. } = reading;
        let is_related = match claim.context.relation {
            Relation::With => claim.has_noun(SPACES),
            // `3 oxen: 2 cubes` may give a price.
            Relation::Part | Relation::Nested => {
                matched.is_within_parent || !reading.has_counted_parent
            }
            Relation::Each | Relation::Sentence => true,
        };
        // In `(2 long and 4 short rivers)`, an unknown part shows that the next is not all of its kind.
        let follows_unknown_part = self.readings[..index].last().is_some_and(|previous| {
            let is_part = claim.context.relation == Relation::Part;
            let is_sibling = previous.claim.context == claim.context && previous.subject.is_some();
            is_part && is_sibling && previous.matched.certainty == Certainty::None
        });
        let is_whole_set_shared = matches!(&subject.filters[..], [filter]
            if filter.labels.is_empty() && self.item_counts[filter.set] > 1);
        let claim_count = self.claim_counts.get(subject.expression.as_str());
        let is_shared = follows_unknown_part || is_whole_set_shared || claim_count > Some(&1);
        // `50 cards` may be one of several sets of cards.
        let mut operands = subject.filters.chunks(1);
        let is_operand = operands.len() > 1
            && operands.any(|filter| self.catalog.get_subject(filter).get_total() == count.min);
        let is_whole = matched.certainty == Certainty::Exact
            || matched.certainty == Certainty::Loose && !is_shared;
        let is_stated = claim.context.strictness.is_strict() && claim.noun != Noun::Collection;
        is_related && is_stated && is_whole && !is_operand
    }

    fn find_ignore_reason(&self, reading: &Reading) -> Option<IgnoreReason> {
        let Reading { claim, matched, .. } = reading;
        let is_unmatched = matched.certainty <= Certainty::Weak && !self.is_confirmed(reading);
        let mut last_words = claim.name.iter().rev().take(2);
        let is_rulebook = last_words.any(|word| english::contains_word(RULEBOOK_NOUNS, word));
        match claim.context.strictness {
            Strictness::Ignored(reason) => Some(reason),
            _ if matched.is_ignored => Some(IgnoreReason::Term),
            Strictness::Feature if is_unmatched => Some(IgnoreReason::Printed),
            _ => (is_unmatched && is_rulebook).then_some(IgnoreReason::Rulebook),
        }
    }

    fn get_status(&self, index: usize, count: &Count, quote: &Quote) -> NumberStatus {
        let reading = &self.readings[index];
        let Reading { claim, matched, .. } = reading;
        if let Some(reason) = self.find_ignore_reason(reading) {
            return NumberStatus::Ignored(reason);
        } else if claim.noun == Noun::Category {
            return self.check_category(reading, count, quote);
        } else if let Some(subject) = reading.subject {
            // `10 red cubes` and `10 blue cubes` may together be a set of 20 that has no colors.
            let sum = reading
                .get_counted_expression()
                .and_then(|key| self.sums.get(key));
            if self.is_confirmed(reading) {
                return NumberStatus::Checked(subject.format_label());
            } else if matches!(sum, Some((2.., sum)) if *sum == subject.get_total()) {
                return NumberStatus::Checked(format!("in a sum: {}", subject.format_label()));
            }
        }
        let mut scope = matched.scope.iter();
        let is_base_set = scope.any(|filter| self.item_counts[filter.set] > 0);
        if claim.context.is_in_expansion && (is_base_set || matched.certainty <= Certainty::Weak) {
            return NumberStatus::Ignored(IgnoreReason::Expansion);
        }
        let Some(subject) = reading
            .subject
            .filter(|_| matched.certainty > Certainty::None)
        else {
            let warning = quote.create_name_warning("matches nothing in the game", "count(…)");
            return NumberStatus::Unchecked(warning);
        };
        let is_certain = self.is_certain(index, count, subject);
        let is_exact = matched.certainty == Certainty::Exact;
        let warning = match &reading.mismatch {
            Some(mismatch) if is_certain && mismatch.is_certain => {
                let error = quote.create_mismatch_error(&mismatch.description, is_exact);
                let error = error.add_related_span(&subject.span, subject.format_label());
                return NumberStatus::Wrong(error);
            }
            Some(mismatch) if is_certain || is_exact => {
                quote.create_mismatch_warning(&mismatch.description)
            }
            _ => {
                let problem = format!("may not mean all of `{}`", subject.expression);
                quote.create_name_warning(&problem, &subject.expression)
            }
        };
        NumberStatus::Unchecked(warning.add_related_span(&subject.span, subject.format_label()))
    }

    /// A mismatch is only a warning, since a joker's suit or a neutral colour may rightly go uncounted.
    fn check_category(&self, reading: &Reading, count: &Count, quote: &Quote) -> NumberStatus {
        if let Some(subject) = reading.matched.subjects.first() {
            let distribution = subject.get_distribution(reading.claim.name.last(), self.catalog);
            let value_count = distribution.copies.len();
            let values = strings::format_list(distribution.copies.keys(), 8);
            if (count.min..=count.max).contains(&value_count) {
                return NumberStatus::Checked(format!("{} has {values}", subject.expression));
            } else if value_count > 1 && !distribution.is_fallback {
                let warning = quote
                    .create_mismatch_warning(&format!(", but the game has {value_count}: {values}"))
                    .add_related_span(&subject.span, subject.expression.clone());
                return NumberStatus::Unchecked(warning);
            }
        }
        NumberStatus::Unchecked(quote.create_missing_field_warning())
    }
}
