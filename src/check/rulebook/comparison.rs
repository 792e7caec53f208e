//! The arithmetic of a claim: what its count is multiplied by, and whether the product is the game's count.

use std::ops::RangeInclusive;

use super::catalog::Catalog;
use super::claim::{Claim, Noun, Relation, Scale, Strictness};
use super::subject::{Distribution, Subject};
use crate::strings;

/// What the count of a claim is multiplied by.
#[derive(Clone)]
pub(super) struct Multiplier {
    scale: Scale,
    /// The product of the counts of the enclosing collections.
    times: usize,
    /// The innermost claim among those collections.
    pub collection: Option<usize>,
    /// The claim that gives the number of values for `Scale::PerValue`, and that number.
    pub category: Option<(usize, usize)>,
}

pub(super) struct Mismatch {
    /// The end of a message that starts with the claim.
    pub description: String,
    /// No reading makes the claim true.
    pub is_certain: bool,
}

/// Returns the readings of `claim`'s multiplier, given the one that applies to its parent.
pub(super) fn list_multipliers(
    claim: &Claim,
    claims: &[Claim],
    inherited: Option<&Multiplier>,
) -> Vec<Multiplier> {
    let relation = claim.context.relation;
    let parent = claim.context.parent.map(|parent| &claims[parent]);
    let is_inherited = claim.scale == Scale::Inherited && relation != Relation::Sentence;
    let category = claim.category.or(parent.and_then(|parent| parent.category));
    let multiplier = match inherited {
        Some(inherited) if is_inherited => inherited.clone(),
        _ => Multiplier {
            scale: claim.scale.clone(),
            times: 1,
            collection: None,
            category: category
                .filter(|_| matches!(claim.scale, Scale::PerValue(_)))
                .and_then(|index| Some((index, claims[index].count.as_ref()?.min))),
        },
    };
    let Some((parent, count)) = parent.zip(parent.and_then(|parent| parent.count.as_ref())) else {
        return vec![multiplier];
    };
    let product = Multiplier {
        times: multiplier.times.saturating_mul(count.min),
        collection: claim.context.parent,
        ..multiplier.clone()
    };
    match relation {
        Relation::Each => vec![product],
        // `2 mats with 7 cubes` may give the cubes of both mats or of each.
        Relation::With => vec![multiplier, product],
        // `2 decks (48 cards)` may give the size of each or of both.
        _ if is_inherited && parent.noun != Noun::Piece => vec![product, multiplier],
        _ => vec![multiplier],
    }
}

impl Multiplier {
    /// Returns the number of pieces that `claim` states for the highest player count, if it alone gives it.
    pub(super) fn get_total(&self, claim: &Claim, catalog: &Catalog) -> Option<usize> {
        let factor = match self.scale {
            Scale::PerPlayer => *catalog.player_counts.last()?,
            Scale::PerValue(_) => self.category?.1,
            _ => 1,
        };
        Some(*self.get_range(claim, factor).start())
    }

    /// Returns the counts that agree with `factor` times the count of `claim`.
    fn get_range(&self, claim: &Claim, factor: usize) -> RangeInclusive<usize> {
        let times = self.times.saturating_mul(factor);
        let Some(count) = &claim.count else {
            return 0..=usize::MAX;
        };
        match claim.context.strictness {
            Strictness::AtLeast => count.min.saturating_mul(times)..=usize::MAX,
            _ => count.min.saturating_mul(times)..=count.max.saturating_mul(times),
        }
    }

    pub(super) fn find_mismatch(
        &self,
        claim: &Claim,
        subject: &Subject,
        catalog: &Catalog,
    ) -> Option<Mismatch> {
        let total = subject.get_total();
        let expected = self.get_range(claim, 1);
        let mut pairs = catalog.player_counts.iter().zip(&subject.counts);
        let is_range = expected.start() < expected.end() && *expected.end() < usize::MAX;
        match &self.scale {
            Scale::PerPlayer => {
                // A constant count only has to serve the highest player count.
                let skip_count = usize::from(subject.is_constant()) * (pairs.len() - 1);
                let (players, actual) = pairs
                    .skip(skip_count)
                    .find(|(players, count)| !self.get_range(claim, **players).contains(count))?;
                let product = *self.get_range(claim, *players).start();
                let players = strings::format_count(*players, "player");
                let clause = format!(" for each player, which is {product} with {players}");
                Some(Mismatch::new(&clause, actual, true))
            }
            Scale::AtPlayerCount(players) => {
                let count = pairs.find(|(other, _)| *other == players);
                let actual = count.map_or(total, |(_, count)| *count);
                // A constant count may be more than a few players use.
                let is_certain =
                    count.is_some() && (!subject.is_constant() || actual < *expected.start());
                let clause = format!(" for {players} players");
                (!expected.contains(&actual)).then(|| Mismatch::new(&clause, actual, is_certain))
            }
            Scale::PerValue(field) => {
                let distribution = subject.get_distribution(field.as_ref(), catalog);
                self.compare_values(claim, &distribution, total)
            }
            // The ends of a range are the counts at the extreme player counts, if those differ.
            _ if is_range && !subject.is_constant() => {
                let min = *subject.counts.iter().min()?;
                let max = *subject.counts.iter().max()?;
                let is_certain = !expected.contains(&min) || !expected.contains(&max);
                (expected != (min..=max))
                    .then(|| Mismatch::new("", format!("{min} to {max}"), is_certain))
            }
            _ => self.compare_total(claim, total, 1),
        }
    }

    fn compare_total(&self, claim: &Claim, total: usize, factor: usize) -> Option<Mismatch> {
        let expected = self.get_range(claim, factor);
        let clause = match self.times.saturating_mul(factor) {
            1 => String::new(),
            times => format!(" {times} times over, which is {}", expected.start()),
        };
        (!expected.contains(&total)).then(|| Mismatch::new(&clause, total, true))
    }

    fn compare_values(
        &self,
        claim: &Claim,
        distribution: &Distribution,
        total: usize,
    ) -> Option<Mismatch> {
        let copies = &distribution.copies;
        let expected = self.get_range(claim, 1);
        let start = copies.partition_point(|_, count| count < expected.start());
        let end = copies.partition_point(|_, count| count <= expected.end());
        let equal_count = end - start;
        if let Some((_, value_count)) = self.category {
            let mismatch = self.compare_total(claim, total, value_count);
            // A further value, such as a neutral colour, may be listed apart.
            if value_count == equal_count {
                return None;
            } else if mismatch.is_some() || value_count != copies.len() || distribution.is_fallback
            {
                return mismatch;
            }
        }
        let is_divisible = total.is_multiple_of(*expected.start());
        if copies.len() < 2 {
            let is_exact = claim.context.strictness == Strictness::Exact;
            let is_certain = is_exact && !is_divisible && copies.len() == 1;
            let actual = format!("{total} that are not divided that way");
            return Some(Mismatch::new(" of each", actual, is_certain));
        }
        let (value, count) = copies
            .get_index(end)
            .or(copies.first().filter(|_| start > 0))?;
        let is_certain = self.category.is_some()
            || 2 * equal_count <= copies.len() && !(distribution.is_fallback && is_divisible);
        let actual = format!("{count} of `{value}`");
        Some(Mismatch::new(" of each", actual, is_certain))
    }
}

impl Mismatch {
    fn new(clause: &str, actual: impl std::fmt::Display, is_certain: bool) -> Self {
        Self {
            description: format!("{clause}, but the game has {actual}"),
            is_certain,
        }
    }
}
