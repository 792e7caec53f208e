//! Scores how likely a new piece is to be an edit of an old one, from their names, texts and positions.
//!
//! The measure is the Dice coefficient of character trigrams, which needs no word boundaries. A trigram weighs
//! less the more pieces of the set have it, so that the template's own words count for nothing.

use std::collections::{BTreeSet, HashMap};

use super::change::PieceState;
use crate::record::Entry;

/// The most pairs that one comparison scores, so that its time stays linear.
const MAX_SCORED_PAIRS: usize = 250_000;
/// Added to the total weight of two texts, so that a shared digit or syllable is not a match.
const PRIOR_WEIGHT: f64 = 4.0;
/// Added for pieces that follow the same matched piece, as a row that was edited in place does.
const POSITION_BONUS: f64 = 0.2;

type Trigram = [char; 3];

pub(super) struct ScoredPair {
    pub old_index: usize,
    pub new_index: usize,
    /// From 0 to 1, plus any `POSITION_BONUS`.
    pub similarity: f64,
}

pub(super) struct SimilarityScorer<'a> {
    old: &'a [PieceState<'a>],
    new: &'a [PieceState<'a>],
    /// For each entry, the old index of the nearest matched entry before it in its set.
    old_predecessors: Vec<Option<usize>>,
    new_predecessors: Vec<Option<usize>>,
    /// Computed when a pair is first scored, since most comparisons score none.
    weights_by_set: Option<HashMap<&'a str, TrigramWeights>>,
    remaining_pair_count: usize,
}

impl<'a> SimilarityScorer<'a> {
    /// `matches` holds the index in `old` of each of `new` that is already matched.
    pub(super) fn new(
        old: &'a [PieceState<'a>],
        new: &'a [PieceState<'a>],
        matches: &[Option<usize>],
    ) -> Self {
        let mut matched_old_indices = vec![None; old.len()];
        for &old_index in matches.iter().flatten() {
            matched_old_indices[old_index] = Some(old_index);
        }
        Self {
            old,
            new,
            old_predecessors: list_predecessors(old, &matched_old_indices),
            new_predecessors: list_predecessors(new, matches),
            weights_by_set: None,
            remaining_pair_count: MAX_SCORED_PAIRS,
        }
    }

    /// Scores every pair of the entries, which are of one set. Returns none if that would exceed the limit.
    pub(super) fn score_pairs(
        &mut self,
        old_indices: &[usize],
        new_indices: &[usize],
    ) -> Vec<ScoredPair> {
        let pair_count = old_indices.len().saturating_mul(new_indices.len());
        if !(1..=self.remaining_pair_count).contains(&pair_count) {
            return Vec::new();
        }
        self.remaining_pair_count -= pair_count;
        let old = self.old;
        let new = self.new;
        let weights_by_set = self
            .weights_by_set
            .get_or_insert_with(|| compute_weights(old, new));
        let weights = &weights_by_set[old[old_indices[0]].entry.set.as_str()];
        let new_profiles: Vec<_> = new_indices
            .iter()
            .map(|index| TextProfile::new(&new[*index].entry, weights))
            .collect();
        let mut pairs = Vec::with_capacity(pair_count);
        for &old_index in old_indices {
            let old_profile = TextProfile::new(&old[old_index].entry, weights);
            for (&new_index, new_profile) in new_indices.iter().zip(&new_profiles) {
                let mut similarity = old_profile.measure_similarity(new_profile);
                if self.old_predecessors[old_index] == self.new_predecessors[new_index] {
                    similarity += POSITION_BONUS;
                }
                pairs.push(ScoredPair {
                    old_index,
                    new_index,
                    similarity,
                });
            }
        }
        pairs
    }
}

/// `old_indices` holds the old index of each of `states` that is matched.
fn list_predecessors(states: &[PieceState], old_indices: &[Option<usize>]) -> Vec<Option<usize>> {
    let mut last_matches_by_set = HashMap::new();
    let mut predecessors = Vec::with_capacity(states.len());
    for (state, old_index) in states.iter().zip(old_indices) {
        predecessors.push(last_matches_by_set.get(&state.entry.set).copied());
        if let Some(old_index) = *old_index {
            last_matches_by_set.insert(&state.entry.set, old_index);
        }
    }
    predecessors
}

/// How many pieces of one set have each trigram, in the old and in the new state.
#[derive(Default)]
struct TrigramWeights {
    piece_counts: [usize; 2],
    piece_counts_by_trigram: HashMap<Trigram, [usize; 2]>,
}

impl TrigramWeights {
    /// Returns 1 for a trigram of one piece, and nearly 0 for one that every piece of a large set has.
    fn get_weight(&self, trigram: &Trigram) -> f64 {
        let [old_count, new_count] = self
            .piece_counts_by_trigram
            .get(trigram)
            .copied()
            .unwrap_or_default();
        let other_piece_count = old_count.max(new_count).saturating_sub(1);
        let [old_total, new_total] = self.piece_counts;
        1.0 - other_piece_count as f64 / old_total.max(new_total) as f64
    }
}

fn compute_weights<'a>(
    old: &'a [PieceState],
    new: &'a [PieceState],
) -> HashMap<&'a str, TrigramWeights> {
    let mut weights_by_set = HashMap::<&str, TrigramWeights>::new();
    let entries = old.iter().map(|state| (0, &state.entry));
    for (side, entry) in entries.chain(new.iter().map(|state| (1, &state.entry))) {
        let weights = weights_by_set.entry(entry.set.as_str()).or_default();
        weights.piece_counts[side] += 1;
        let [name, body] = extract_trigrams(entry);
        for trigram in name.union(&body) {
            weights.piece_counts_by_trigram.entry(*trigram).or_default()[side] += 1;
        }
    }
    weights_by_set
}

/// Returns the trigrams of the name of `entry`, and those of its text without the name.
fn extract_trigrams(entry: &Entry) -> [BTreeSet<Trigram>; 2] {
    let Some(label) = entry.get_label() else {
        return Default::default();
    };
    // A record without `text` has `words` for the pieces that share a name.
    let text = if label.text.is_empty() {
        &label.words
    } else {
        &label.text
    };
    let name = label.name.to_lowercase();
    let body = text.to_lowercase().replacen(&name, " ", 1);
    [name, body].map(|text| {
        let mut trigrams = BTreeSet::new();
        for word in text.split(|character: char| !character.is_alphanumeric()) {
            let characters: Vec<char> = format!(" {word} ").chars().collect();
            trigrams.extend(characters.array_windows::<3>().copied());
        }
        trigrams
    })
}

/// Trigrams with their weights, in ascending order.
type WeightedTrigrams = Vec<(Trigram, f64)>;

struct TextProfile {
    name: WeightedTrigrams,
    body: WeightedTrigrams,
}

impl TextProfile {
    fn new(entry: &Entry, weights: &TrigramWeights) -> Self {
        let add_weight = |trigram: Trigram| (trigram, weights.get_weight(&trigram));
        let [name, body]: [WeightedTrigrams; 2] =
            extract_trigrams(entry).map(|trigrams| trigrams.into_iter().map(add_weight).collect());
        Self { name, body }
    }

    /// The name counts only where it raises the score, since a piece may be renamed entirely.
    fn measure_similarity(&self, other: &Self) -> f64 {
        let name = Overlap::measure(&self.name, &other.name);
        // An earlier record may have no text to compare.
        if self.body.is_empty() || other.body.is_empty() {
            return name.get_coefficient();
        }
        let body = Overlap::measure(&self.body, &other.body);
        let whole = Overlap {
            shared_weight: name.shared_weight + body.shared_weight,
            total_weight: name.total_weight + body.total_weight,
        };
        body.get_coefficient().max(whole.get_coefficient())
    }
}

struct Overlap {
    shared_weight: f64,
    total_weight: f64,
}

impl Overlap {
    fn measure(left: &WeightedTrigrams, right: &WeightedTrigrams) -> Self {
        let mut right_trigrams = right.iter().map(|(trigram, _)| trigram).peekable();
        let mut shared_weight = 0.0;
        for (trigram, weight) in left {
            while right_trigrams.next_if(|other| *other < trigram).is_some() {}
            if right_trigrams.peek() == Some(&trigram) {
                shared_weight += weight;
            }
        }
        Self {
            shared_weight,
            total_weight: left.iter().chain(right).map(|(_, weight)| weight).sum(),
        }
    }

    fn get_coefficient(&self) -> f64 {
        2.0 * self.shared_weight / (self.total_weight + PRIOR_WEIGHT)
    }
}
