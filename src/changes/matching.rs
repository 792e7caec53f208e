//! Matches old pieces to new ones, and counts the copies to print and to remove.
//!
//! The counts do not depend on ids: any printed copy with the right appearance is reused.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use indexmap::IndexMap;

use super::change::{Change, ChangeKind, PieceState};
use super::similarity::SimilarityScorer;
use crate::record::Entry;

/// Pieces with different names and faces are versions of one piece above this similarity.
const MIN_RENAME_SIMILARITY: f64 = 0.5;

/// `matches` is the result of [`find_matches`].
pub(crate) fn list_changes<'a>(
    before: Vec<PieceState<'a>>,
    after: Vec<PieceState<'a>>,
    matches: &[Option<usize>],
) -> Vec<Change<'a>> {
    let CopyBalance { surplus, missing } = balance_copies(&before, &after, matches);

    let mut before: Vec<_> = before.into_iter().zip(surplus).map(Some).collect();
    let mut changes = Vec::new();
    for ((after, old_index), print_count) in after.into_iter().zip(matches).zip(missing) {
        let (before, removal_count) = old_index.and_then(|index| before[index].take()).unzip();
        let kind = match &before {
            None => ChangeKind::Added,
            Some(old_state) if old_state.appearance != after.appearance => ChangeKind::Changed,
            Some(old_state) if old_state.entry.copies != after.entry.copies => ChangeKind::Copies,
            Some(old_state) if is_renamed(&old_state.entry, &after.entry) => ChangeKind::Renamed,
            Some(_) => continue,
        };
        changes.push(Change {
            kind,
            before,
            after: Some(after),
            print_count,
            removal_count: removal_count.unwrap_or(0),
        });
    }
    let create_removal = |(before, removal_count)| Change {
        kind: ChangeKind::Removed,
        before: Some(before),
        after: None,
        print_count: 0,
        removal_count,
    };
    changes.extend(before.into_iter().flatten().map(create_removal));
    changes
}

/// Ignores the id: if it changes while the name does not, it is only a hash of an unprinted field.
fn is_renamed(before: &Entry, after: &Entry) -> bool {
    before.set != after.set || before.get_name_hash() != after.get_name_hash()
}

/// Returns the index in `old` that each of `new` derives from. The most specific key is tried first.
pub(crate) fn find_matches<'a>(
    old: &'a [PieceState<'a>],
    new: &'a [PieceState<'a>],
) -> Vec<Option<usize>> {
    let mut matcher = StateMatcher {
        old,
        new,
        matches: vec![None; new.len()],
        is_matched: vec![false; old.len()],
    };
    matcher.match_by_key(|state| (state.entry.get_key(), state.appearance));
    matcher.match_by_key(|state| {
        let entry = &state.entry;
        (&entry.set, entry.get_name_hash(), state.appearance)
    });
    matcher.match_by_key(|state| state.appearance);
    matcher.match_by_key(|state| state.entry.get_key());

    let mut scorer = SimilarityScorer::new(old, new, &matcher.matches);
    // The id of a piece that shares its name changes with its fields, so the most similar ones are paired.
    let get_name_key = |state: &'a PieceState<'a>| {
        let entry = &state.entry;
        (&entry.set, entry.get_name_hash(), entry.copy)
    };
    matcher.match_by_similarity(get_name_key, 0.0, &mut scorer);
    matcher.match_by_key(get_name_key);
    matcher.match_by_similarity(
        |state| (&state.entry.set, state.entry.copy),
        MIN_RENAME_SIMILARITY,
        &mut scorer,
    );
    matcher.matches
}

/// The indices of the unmatched entries that have one key.
#[derive(Default)]
struct Candidates {
    old_indices: Vec<usize>,
    new_indices: Vec<usize>,
}

struct StateMatcher<'a> {
    old: &'a [PieceState<'a>],
    new: &'a [PieceState<'a>],
    matches: Vec<Option<usize>>,
    is_matched: Vec<bool>,
}

impl<'a> StateMatcher<'a> {
    fn group_unmatched<K: Hash + Eq>(
        &self,
        get_key: impl Fn(&'a PieceState<'a>) -> K,
    ) -> Vec<Candidates> {
        let mut candidates_by_key = IndexMap::<K, Candidates>::new();
        for (index, state) in self.old.iter().enumerate() {
            if !self.is_matched[index] {
                candidates_by_key
                    .entry(get_key(state))
                    .or_default()
                    .old_indices
                    .push(index);
            }
        }
        for (index, state) in self.new.iter().enumerate() {
            if self.matches[index].is_none()
                && let Some(candidates) = candidates_by_key.get_mut(&get_key(state))
            {
                candidates.new_indices.push(index);
            }
        }
        candidates_by_key.into_values().collect()
    }

    /// Pairs the two entries, unless either already has a match.
    fn add_match(&mut self, old_index: usize, new_index: usize) {
        if !self.is_matched[old_index] && self.matches[new_index].is_none() {
            self.matches[new_index] = Some(old_index);
            self.is_matched[old_index] = true;
        }
    }

    /// Pairs, in order, the unmatched entries for which `get_key` returns equal keys.
    fn match_by_key<K: Hash + Eq>(&mut self, get_key: impl Fn(&'a PieceState<'a>) -> K) {
        for candidates in self.group_unmatched(get_key) {
            for (old_index, new_index) in candidates
                .old_indices
                .into_iter()
                .zip(candidates.new_indices)
            {
                self.add_match(old_index, new_index);
            }
        }
    }

    /// Pairs the unmatched entries with equal keys whose similarity exceeds `min_similarity`, the most similar first.
    fn match_by_similarity<K: Hash + Eq>(
        &mut self,
        get_key: impl Fn(&'a PieceState<'a>) -> K,
        min_similarity: f64,
        scorer: &mut SimilarityScorer,
    ) {
        for candidates in self.group_unmatched(get_key) {
            let mut pairs = scorer.score_pairs(&candidates.old_indices, &candidates.new_indices);
            pairs.retain(|pair| pair.similarity > min_similarity);
            pairs.sort_by(|left, right| right.similarity.total_cmp(&left.similarity));
            for pair in pairs {
                self.add_match(pair.old_index, pair.new_index);
            }
        }
    }
}

struct CopyBalance {
    /// For each old entry, the copies that no new entry reuses.
    surplus: Vec<usize>,
    /// For each new entry, the copies that no old entry supplies.
    missing: Vec<usize>,
}

fn balance_copies(
    old: &[PieceState],
    new: &[PieceState],
    matches: &[Option<usize>],
) -> CopyBalance {
    let mut surplus: Vec<_> = old
        .iter()
        .map(|state| state.entry.copies as usize)
        .collect();
    let mut missing: Vec<_> = new
        .iter()
        .map(|state| state.entry.copies as usize)
        .collect();
    let reuse_copies = |surplus: &mut usize, missing: &mut usize| {
        let reused_count = (*surplus).min(*missing);
        *surplus -= reused_count;
        *missing -= reused_count;
    };
    // A piece reuses its own copies first, then those of any piece with the same appearance.
    for (index, old_index) in matches.iter().enumerate() {
        if let Some(old_index) =
            old_index.filter(|old_index| old[*old_index].appearance == new[index].appearance)
        {
            reuse_copies(&mut surplus[old_index], &mut missing[index]);
        }
    }
    let mut indices_by_appearance = HashMap::<_, VecDeque<usize>>::new();
    for (index, state) in old.iter().enumerate() {
        indices_by_appearance
            .entry(state.appearance)
            .or_default()
            .push_back(index);
    }
    for (state, missing) in new.iter().zip(&mut missing) {
        let candidates = indices_by_appearance.entry(state.appearance).or_default();
        while let Some(&old_index) = candidates.front().filter(|_| *missing > 0) {
            reuse_copies(&mut surplus[old_index], missing);
            if surplus[old_index] == 0 {
                candidates.pop_front();
            }
        }
    }
    CopyBalance { surplus, missing }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::changes::faces::Appearance;
    use crate::record::{FaceFingerprints, Fingerprint, Identity, Label};

    /// Uses few distinct ids, names and appearances, so that they often collide.
    fn generate_entries() -> impl Strategy<Value = Vec<Entry>> {
        let entry = |(id, (name, front, back, copies)): (u8, (u8, u64, Option<u64>, u32))| Entry {
            set: "deck".into(),
            identity: Identity::Readable(Label {
                id: id.to_string(),
                name: name.to_string(),
                words: String::new(),
                text: String::new(),
            }),
            copy: None,
            copies,
            front: FaceFingerprints::Version1(Fingerprint(front)),
            back: back.map(Fingerprint).map(FaceFingerprints::Version1),
            printed: Default::default(),
            cells: Vec::new(),
        };
        prop::collection::btree_map(
            0..8_u8,
            (0..4_u8, 0..3_u64, prop::option::of(0..2_u64), 1..5_u32),
            0..8,
        )
        .prop_map(move |pieces| pieces.into_iter().map(entry).collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn prints_and_removes_minimum_copy_count(old in generate_entries(), new in generate_entries()) {
            let [before, after] = [&old, &new].map(|entries| {
                let create_state = |(index, entry): (usize, &Entry)| {
                    PieceState { entry: entry.clone(), rendered: None, appearance: Appearance::from_entry(entry), index }
                };
                entries.iter().enumerate().map(create_state).collect::<Vec<_>>()
            });
            let matches = find_matches(&before, &after);
            let changes = list_changes(before, after, &matches);
            for appearance in old.iter().chain(&new).map(Appearance::from_entry) {
                let count_copies = |entries: &[Entry]| -> usize {
                    entries.iter().filter(|entry| Appearance::from_entry(entry) == appearance).map(|entry| entry.copies as usize).sum()
                };
                let has_appearance = |state: &Option<PieceState>| state.as_ref().is_some_and(|state| state.appearance == appearance);
                let printed: usize = changes.iter().filter(|change| has_appearance(&change.after)).map(|change| change.print_count).sum();
                let removed_count: usize = changes.iter().filter(|change| has_appearance(&change.before)).map(|change| change.removal_count).sum();
                prop_assert_eq!(printed, count_copies(&new).saturating_sub(count_copies(&old)));
                prop_assert_eq!(removed_count, count_copies(&old).saturating_sub(count_copies(&new)));
            }
        }
    }
}
