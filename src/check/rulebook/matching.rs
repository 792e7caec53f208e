//! Resolves the name of each claim to the subjects that it may count.

use std::collections::HashSet;
use std::rc::Rc;

use super::candidates::{Candidate, Certainty, find_candidates};
use super::catalog::{Catalog, Rank, Term};
use super::claim::{Claim, Noun, Relation};
use super::english::{self, SPACES};
use super::subject::{Filter, Subject};

#[derive(Clone, Default)]
pub(super) struct Match {
    /// The readings of the name, best first. A count is right if it agrees with any.
    pub subjects: Vec<Rc<Subject>>,
    pub certainty: Certainty,
    /// It is a term that is `false`.
    pub is_ignored: bool,
    pub is_within_parent: bool,
    /// Where its parts are searched for first.
    pub scope: Vec<Filter>,
}

pub(super) fn match_claims(claims: &[Claim], catalog: &Catalog) -> Vec<Match> {
    let mut matches: Vec<Match> = Vec::new();
    let no_match = Match::default();
    for claim in claims {
        let parent = claim.context.parent;
        let parent_match = parent.map_or(&no_match, |parent| &matches[parent]);
        let parent = parent.map(|parent| &claims[parent]);
        matches.push(match_claim(claim, parent, parent_match, catalog));
    }
    add_unlisted_sums(claims, &mut matches, catalog);
    matches
}

fn match_claim(
    claim: &Claim,
    parent: Option<&Claim>,
    parent_match: &Match,
    catalog: &Catalog,
) -> Match {
    let scope = &parent_match.scope[..];
    let mut inherited = Match {
        is_within_parent: true,
        ..parent_match.clone()
    };
    let is_restated = claim.name.is_empty() && claim.count.is_some() && parent.is_some();
    let (subjects, mut certainty) = match find_term(claim, catalog) {
        Some(Term::Count(subject)) => (vec![subject.clone()], Certainty::Exact),
        Some(Term::False) => {
            return Match {
                is_ignored: true,
                ..Match::default()
            };
        }
        None if is_restated || claim.noun == Noun::Category => return inherited,
        None => match_spaces(claim, scope, catalog)
            .unwrap_or_else(|| match_pieces(claim, scope, catalog)),
    };
    let parent = parent.filter(|parent| parent.noun == Noun::Piece);
    let is_part = claim.context.relation == Relation::Part;
    let Some(best) = subjects.first() else {
        // An unknown part may be a share of its parent, or all of a parent that has no count.
        let is_nested = is_part || claim.context.relation == Relation::Nested;
        if !is_nested || claim.count.is_none() || claim.noun != Noun::Piece {
            inherited.subjects.clear();
            inherited.is_ignored = false;
        }
        let is_whole = is_part && parent.is_none_or(|parent| parent.count.is_none());
        inherited.certainty = match is_whole && !inherited.subjects.is_empty() {
            true => Certainty::Weak,
            false => Certainty::None,
        };
        return inherited;
    };
    // `Treasure (12 cards)` does not count all cards if nothing is called treasure.
    let is_parent_unknown =
        parent_match.subjects.is_empty() && parent.is_some_and(|parent| !parent.is_generic());
    // Labels that no piece has together do not describe one piece.
    let is_empty = best.get_total() == 0 && best.filters.iter().any(|own| own.labels.len() > 1);
    if is_empty || is_part && claim.is_generic() && is_parent_unknown {
        certainty = Certainty::Weak;
    }
    let mut own_scope = best.filters.clone();
    if subjects.len() > 1 || certainty < Certainty::Loose {
        own_scope.iter_mut().for_each(|own| own.labels.clear());
    }
    let own_set = own_scope.first().map(|own| own.set);
    Match {
        subjects,
        certainty,
        is_ignored: false,
        is_within_parent: scope.iter().any(|filter| Some(filter.set) == own_set),
        scope: own_scope,
    }
}

fn find_term<'a>(claim: &Claim, catalog: &'a Catalog) -> Option<&'a Term> {
    let name = &claim.name[..];
    // The `1` of `4 pawns (1 per player)` counts its parent, whatever a term of that name means.
    let is_own_count = !name.is_empty() || claim.context.parent.is_none();
    let count = claim.count.iter().filter(|_| is_own_count);
    let number: Vec<String> = count.map(|count| count.min.to_string()).collect();
    // A set's own name outranks a term that matches it only without its stop words.
    let mut short_name = name.to_vec();
    if catalog.find_name(name).is_none() {
        short_name.retain(|word| !english::is_stop_word(word));
    }
    let long_name = [name, &claim.description].concat();
    let variants = [[&number, name].concat(), long_name, short_name];
    variants.iter().find_map(|words| catalog.find_term(words))
}

fn match_spaces(
    claim: &Claim,
    scope: &[Filter],
    catalog: &Catalog,
) -> Option<(Vec<Rc<Subject>>, Certainty)> {
    let (noun, adjectives) = claim.name.split_last()?;
    if !english::contains_word(SPACES, noun) || catalog.find_name(&claim.name).is_some() {
        return None;
    }
    let mut boards: Vec<usize> = scope.iter().map(|filter| filter.set).collect();
    let is_board = |set: &usize| catalog.sets[*set].space_count.is_some();
    if !boards.iter().any(is_board) && noun == "space" {
        boards = (0..catalog.sets.len()).collect();
    }
    boards.retain(is_board);
    let is_exact = boards.len() == 1 && adjectives.iter().all(|word| english::is_stop_word(word));
    let board = catalog.sets[*boards.first()?];
    let subjects = vec![Subject::new(
        format!("count({}.spaces)", board.key),
        vec![board.space_count?; catalog.player_counts.len()],
        board.spans.header.clone(),
        vec![boards[0]],
    )];
    match is_exact {
        true => Some((subjects, Certainty::Exact)),
        false => Some((subjects, Certainty::Weak)),
    }
}

fn match_pieces(
    claim: &Claim,
    scope: &[Filter],
    catalog: &Catalog,
) -> (Vec<Rc<Subject>>, Certainty) {
    let (name, description) = match claim.name.is_empty() {
        true => (&claim.description, &[][..]),
        false => (&claim.name, &claim.description[..]),
    };
    let candidates = find_candidates(name, &[], scope, catalog);
    let Some(best) = candidates.first() else {
        // `120 components` may be all the pieces of the scope, or of the game.
        let mut filters = scope.to_vec();
        if filters.is_empty() {
            filters.extend((0..catalog.sets.len()).map(Filter::from_set));
        }
        let is_any = claim.count.is_some() && name.iter().all(|word| english::is_stop_word(word));
        let subject = (is_any && !filters.is_empty()).then(|| catalog.get_subject(&filters));
        return match scope.len() {
            1 => (Vec::from_iter(subject), Certainty::Loose),
            _ => (Vec::from_iter(subject), Certainty::Weak),
        };
    };
    let is_other_set = |other: &Candidate| other.filter.set != best.filter.set;
    let is_sum = candidates.iter().any(is_other_set);
    let is_kind = claim.is_generic() && best.rank > Rank::CommonNoun;
    let mut subjects = list_subjects(&candidates, catalog);
    if description.is_empty() {
        return match is_sum && !is_kind && claim.count.is_some() {
            true => (subjects, Certainty::Weak),
            false => (subjects, best.certainty),
        };
    }
    // The description narrows the name in `4 pawns in red`, and does not in `24 cards with red backs`.
    let mut narrowed = find_candidates(name, description, scope, catalog);
    narrowed.retain(|other| {
        let is_open = is_sum || best.certainty < Certainty::Exact || !is_other_set(other);
        is_open && other.score > best.score && other.certainty >= Certainty::Loose
    });
    if is_sum || narrowed.iter().any(is_other_set) {
        subjects.splice(..0, list_subjects(&narrowed, catalog));
        return (subjects, Certainty::Weak);
    }
    subjects.extend(list_subjects(&narrowed, catalog));
    (subjects, best.certainty.min(Certainty::Loose))
}

/// Returns each of `candidates` as a reading if they are of one set, and otherwise the sum over their sets.
fn list_subjects(candidates: &[Candidate], catalog: &Catalog) -> Vec<Rc<Subject>> {
    let get_filter = |candidate: &Candidate| candidate.filter.clone();
    let mut filters: Vec<Filter> = candidates.iter().map(get_filter).collect();
    filters.dedup();
    if filters.iter().all(|filter| filter.set == filters[0].set) {
        let readings = filters.chunks(1);
        return readings.map(|filter| catalog.get_subject(filter)).collect();
    }
    filters.dedup_by_key(|filter| filter.set);
    vec![catalog.get_subject(&filters)]
}

/// Lets `110 cards` also mean the sets of cards that no other item lists.
fn add_unlisted_sums(claims: &[Claim], matches: &mut [Match], catalog: &Catalog) {
    let is_sum = |index: &usize| {
        let claim = &claims[*index];
        claim.count.is_some() && claim.is_generic() && matches[*index].scope.len() > 1
    };
    let sums: HashSet<usize> = (0..claims.len()).filter(is_sum).collect();
    let mut listed = HashSet::new();
    for (claim, claim_match) in claims.iter().zip(&*matches) {
        let is_part = claim.context.parent.is_some_and(|sum| sums.contains(&sum));
        if claim.count.is_some() && !is_part && claim_match.scope.len() == 1 {
            listed.insert(claim_match.scope[0].set);
        }
    }
    for index in sums {
        let Match {
            scope, subjects, ..
        } = &mut matches[index];
        let mut unlisted = scope.clone();
        unlisted.retain(|filter| !listed.contains(&filter.set));
        if (1..scope.len()).contains(&unlisted.len()) {
            subjects.insert(0, catalog.get_subject(&unlisted));
        }
    }
}
