//! Scores each set by the words of a name that its title, its kind and its labels cover.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::catalog::{Catalog, Entry, MAX_NAME_STEMS, Rank};
use super::english;
use super::subject::Filter;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    /// It is an unknown part of its parent, which only a sum of such parts can confirm.
    #[default]
    None,
    /// It may mean something else: `cow pens` for the cows.
    Weak,
    /// It has spare adjectives, so it may be only some of the pieces: `clever cows`.
    Loose,
    Exact,
}

/// A set of word indexes.
type WordMask = u64;

/// An entry of the catalog, and the words that name it.
type Hit = (WordMask, Entry);

pub(super) struct Candidate {
    pub filter: Filter,
    pub score: Score,
    pub rank: Rank,
    pub certainty: Certainty,
}

/// Scores are compared field by field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    distinctive_count: u32,
    has_head: bool,
    is_in_scope: bool,
    word_count: u32,
}

struct Query<'a> {
    distinctive_words: WordMask,
    name_words: WordMask,
    /// The name's last word that is no stop word.
    head: WordMask,
    scope: &'a [Filter],
    catalog: &'a Catalog<'a>,
}

fn create_mask(start: usize, length: usize) -> WordMask {
    ((1 << length) - 1) << start
}

/// Returns the candidates of the sets that match `name` and `description` best, by set and then by rank.
pub(super) fn find_candidates(
    name: &[String],
    description: &[String],
    scope: &[Filter],
    catalog: &Catalog,
) -> Vec<Candidate> {
    let name = &name[..name.len().min(MAX_NAME_STEMS)];
    let description = description.iter().take(MAX_NAME_STEMS);
    let words: Vec<&String> = name.iter().chain(description).collect();
    let head = name.iter().rposition(|word| !english::is_stop_word(word));
    let indexes = (0..words.len()).filter(|index| english::is_distinctive(words[*index]));
    let query = Query {
        distinctive_words: indexes.map(|index| create_mask(index, 1)).sum(),
        name_words: create_mask(0, name.len()),
        head: head.map_or(0, |head| create_mask(head, 1)),
        scope,
        catalog,
    };
    let mut candidates = Vec::new();
    for mut hits in collect_hits(&words, catalog).into_values() {
        hits.sort_by_key(|(words, entry)| {
            let distinctive_count = (words & query.distinctive_words).count_ones();
            Reverse((distinctive_count, words.count_ones(), entry.rank))
        });
        // `gold` may be both a name and a type, so each reading of the best words gives a candidate.
        let (best_words, best) = hits[0];
        let mask = match best_words & query.distinctive_words {
            0 => WordMask::MAX,
            _ => query.distinctive_words,
        };
        let readings = hits.iter().filter(|(words, entry)| {
            words & mask == best_words & mask && entry.rank >= best.rank.min(Rank::TitleWord)
        });
        let readings = readings.take(MAX_NAME_STEMS);
        candidates.extend(readings.filter_map(|first| query.build_candidate(first, &hits)));
    }
    let best_score = candidates.iter().map(|candidate| candidate.score).max();
    candidates.retain(|candidate| Some(candidate.score) == best_score);
    let best_rank = candidates.iter().map(|candidate| candidate.rank).max();
    let has_best_rank = |candidate: &&Candidate| Some(candidate.rank) == best_rank;
    let best = candidates.iter().filter(has_best_rank);
    let sets: HashSet<usize> = best.map(|candidate| candidate.filter.set).collect();
    candidates.retain(|candidate| sets.contains(&candidate.filter.set));
    candidates.sort_by_key(|candidate| (candidate.filter.set, Reverse(candidate.rank)));
    candidates
}

/// Returns the hits of each set.
fn collect_hits(words: &[&String], catalog: &Catalog) -> BTreeMap<usize, Vec<Hit>> {
    let mut hits: BTreeMap<usize, Vec<Hit>> = BTreeMap::new();
    for (start, word) in words.iter().enumerate() {
        let names = catalog.find_prefixes(words[start..].iter()).into_iter();
        let names = names.map(|(length, name)| (length, &name.entries[..]));
        let is_die = english::is_die_notation(word);
        let word_entries = catalog.find_word(if is_die { "die" } else { word });
        for (length, entries) in names.chain([(1, word_entries)]) {
            for entry in entries {
                let hit = (create_mask(start, length), *entry);
                hits.entry(entry.set).or_default().push(hit);
            }
        }
    }
    hits
}

impl Query<'_> {
    /// Combines `first` with each of `hits` that covers further words, and with the labels of the scope.
    fn build_candidate(&self, first: &Hit, hits: &[Hit]) -> Option<Candidate> {
        let Entry { set, rank, .. } = first.1;
        let labels = &self.catalog.labels;
        let mut filter = Filter::from_set(set);
        let has_field = |filter: &Filter, label: usize| {
            let mut others = filter.labels.iter();
            others.any(|other| labels[*other].field == labels[label].field)
        };
        let mut covered = 0;
        let mut label_words = 0;
        let mut has_conflict = false;
        let mut is_named = false;
        for (words, entry) in [first].into_iter().chain(hits) {
            if words & covered != 0 {
                continue;
            }
            covered |= words;
            is_named |= entry.rank > Rank::LastNoun && self.catalog.get_field(entry).is_none();
            if let Some(label) = entry.label {
                label_words |= words;
                has_conflict |= has_field(&filter, label);
                filter.labels.push(label);
            }
        }
        // `red and blue ships` names two values of one field, so neither selects the pieces.
        if has_conflict {
            filter.labels.clear();
            covered &= !label_words;
        }
        let has_several_names = |label: &usize| labels[*label].values.len() > 1;
        let is_doubtful = has_conflict || filter.labels.iter().any(has_several_names);
        let parent_filter = self.scope.iter().find(|filter| filter.set == set);
        for label in parent_filter.iter().flat_map(|filter| &filter.labels) {
            if !has_field(&filter, *label) {
                filter.labels.push(*label);
            }
        }
        let has_head = self.head & !covered == 0;
        let distinctive_count = (covered & self.distinctive_words).count_ones();
        let has_spare_words = self.name_words & !covered != 0;
        if !has_head && (!is_named || distinctive_count == 0 && rank < Rank::Key) {
            return None;
        }
        // `pawns` alone is little evidence for a set of disks.
        let is_vague = rank == Rank::CommonNoun && parent_filter.is_none();
        let certainty = if !has_head || is_doubtful || is_vague && has_spare_words {
            Certainty::Weak
        } else if is_vague || has_spare_words {
            Certainty::Loose
        } else {
            Certainty::Exact
        };
        let score = Score {
            distinctive_count,
            has_head,
            is_in_scope: parent_filter.is_some(),
            word_count: covered.count_ones(),
        };
        // A whole title has its rank only if it is the whole name: `cards` in `event cards` is just a noun.
        let rank = match has_spare_words && distinctive_count == 0 {
            true if is_doubtful => Rank::CommonNoun,
            true => rank.min(Rank::TitleWord),
            false => rank,
        };
        Some(Candidate {
            filter,
            score,
            rank,
            certainty,
        })
    }
}
