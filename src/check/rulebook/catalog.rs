//! An index of everything that a claim can name: sets, piece names, field values and terms.
//!
//! Its parts refer to each other by index, and matching a claim never scans the pieces.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;

use super::subject::{Filter, Subject};
use super::tokens::stem_text;
use super::{document, english};
use crate::diagnostics::{Report, SourceSpan};
use crate::expr::{self, Program};
use crate::game::{Game, Piece, Set, is_private, to_copy_count};
use crate::manifest::Manifest;

/// A longer name cannot be matched as a whole.
pub(super) const MAX_NAME_STEMS: usize = 32;
/// A longer field value is a piece's text, and is not indexed.
const MAX_VALUE_WORDS: usize = 4;
/// The stem of the fields that hold a face value.
pub(super) const VALUE_FIELD: &str = "value";

#[derive(Default)]
pub(super) struct Catalog<'a> {
    /// The player counts, ascending. Every vector of counts is parallel to this one.
    pub player_counts: Vec<usize>,
    /// Each set at the highest player count.
    pub sets: Vec<&'a Set>,
    /// For each set, its pieces at every player count, each with the index of that count.
    pub pieces: Vec<Vec<(usize, &'a Piece)>>,
    pub labels: Vec<Label<'a>>,
    /// The stems of the field names, joined by spaces.
    pub field_names: HashSet<String>,
    /// Some set has at least a thousand copies.
    pub has_thousands: bool,
    /// The cache of `get_subject`.
    pub subjects: RefCell<HashMap<Vec<Filter>, Rc<Subject>>>,
    /// The key is the stems of a whole name, joined by spaces.
    names: BTreeMap<String, Name>,
    /// The entries for each word of a title, each noun for a kind of set, and the last noun of a piece's name.
    words: HashMap<String, Vec<Entry>>,
}

/// The meanings of a whole name.
#[derive(Default)]
pub(super) struct Name {
    pub entries: Vec<Entry>,
    pub term: Option<Term>,
}

/// A set, or one of its labels.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub set: usize,
    pub label: Option<usize>,
    pub rank: Rank,
}

/// How an entry is named, in ascending order of precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    CommonNoun,
    LastNoun,
    TitleWord,
    Label,
    Key,
    Title,
}

/// The pieces of one set that share a name, a field's value or the last noun of their names.
#[derive(Default)]
pub(super) struct Label<'a> {
    /// `None` for a name.
    pub field: Option<&'a str>,
    /// One value, or all the names that end in the noun.
    pub values: Vec<String>,
    /// Indexes into the set's `pieces`, ascending.
    pub pieces: Vec<usize>,
}

/// An entry of `[rulebook] terms`.
pub(super) enum Term {
    Count(Rc<Subject>),
    False,
}

impl<'a> Catalog<'a> {
    /// Indexes `games`, one for each player count, ascending. Reports the errors in `terms`.
    pub(super) fn new(manifest: &Manifest, games: &[&'a Game], report: &mut Report) -> Self {
        let mut catalog = Self::default();
        let mut sets: IndexMap<&str, (&Set, Vec<_>)> = IndexMap::new();
        // The highest player count comes first, so that diagnostics use its order and its spans.
        for (index, game) in games.iter().enumerate().rev() {
            catalog.player_counts.insert(0, game.players as usize);
            for set in &game.sets {
                let (first, pieces) = sets.entry(&set.key).or_insert((set, Vec::new()));
                if set.has_errors {
                    *first = set;
                }
                pieces.extend(set.pieces.iter().map(|piece| (index, &**piece)));
            }
        }
        for (set, pieces) in sets.into_values() {
            catalog.add_set(set, pieces);
        }
        if let Some((table, source)) = &manifest.rulebook {
            for (phrase, definition) in &table.terms {
                let value = &definition.0;
                let code = value.as_str().map_or(value.to_string(), str::to_owned);
                let span = source.get_span(definition.range.clone());
                let term = match value.as_bool() {
                    Some(false) => None,
                    _ => catalog.evaluate_term(code, span, games, report),
                };
                let name = catalog.names.entry(stem_text(phrase).join(" "));
                let term = term.unwrap_or(Term::False);
                name.or_default().term.get_or_insert(term);
            }
        }
        catalog.names.remove("");
        catalog
    }

    pub(super) fn find_name(&self, stems: &[String]) -> Option<&Name> {
        self.names.get(&stems.join(" "))
    }

    pub(super) fn find_term(&self, stems: &[String]) -> Option<&Term> {
        self.find_name(stems)?.term.as_ref()
    }

    pub(super) fn find_word(&self, stem: &str) -> &[Entry] {
        self.words.get(stem).map_or(&[], Vec::as_slice)
    }

    /// Returns each whole name that `stems` start with, and its length, shortest first.
    pub(super) fn find_prefixes(
        &self,
        stems: impl Iterator<Item = impl AsRef<str>>,
    ) -> Vec<(usize, &Name)> {
        let mut prefixes = Vec::new();
        let mut key = String::new();
        for (index, stem) in stems.take(MAX_NAME_STEMS).enumerate() {
            key += stem.as_ref();
            prefixes.extend(self.names.get(&key).map(|name| (index + 1, name)));
            key.push(' ');
            let next = self.names.range(key.clone()..).next();
            if next.is_none_or(|(name, _)| !name.starts_with(&key)) {
                break;
            }
        }
        prefixes
    }

    /// Returns the field that `entry` is a value of. A piece's name is no field.
    pub(super) fn get_field(&self, entry: &Entry) -> Option<&str> {
        self.labels[entry.label?].field
    }

    /// Returns the indexes of the sets that `program` names.
    pub(super) fn find_named_sets(&self, program: &Program) -> Vec<usize> {
        let names = program.iter_names();
        let names = names.filter_map(|name| self.find_name(&stem_identifier(name)));
        let entries = names.flat_map(|name| &name.entries);
        let keys = entries.filter(|entry| entry.rank == Rank::Key);
        keys.map(|entry| entry.set).collect()
    }

    /// Adds `stems` as a name of the set that is being indexed, or of its `label`.
    fn add_name(&mut self, stems: &[String], rank: Rank, label: Option<usize>) {
        let set = self.sets.len();
        let key = stems.join(" ");
        let entries = match rank >= Rank::Label {
            true => &mut self.names.entry(key).or_default().entries,
            false => self.words.entry(key).or_default(),
        };
        entries.push(Entry { set, label, rank });
    }

    fn add_set(&mut self, set: &'a Set, pieces: Vec<(usize, &'a Piece)>) {
        let title = stem_text(&set.title);
        let key = stem_identifier(&set.key);
        self.add_name(&title, Rank::Title, None);
        self.add_name(&key, Rank::Key, None);
        self.add_name(&stem_text(&format_full_title(set)), Rank::Title, None);
        let (primary_noun, common_nouns) = english::get_kind_nouns(set.kind);
        let words = [title, key, stem_text(primary_noun)].concat();
        for word in words.into_iter().collect::<HashSet<_>>() {
            self.add_name(&[word], Rank::TitleWord, None);
        }
        for noun in stem_text(common_nouns) {
            self.add_name(&[noun], Rank::CommonNoun, None);
        }
        self.add_labels(set, &pieces);
        if let Some((_, piece)) = pieces.first() {
            let fields = piece.fields.keys().filter(|field| !is_private(field));
            let stems = fields.map(|field| stem_identifier(field).join(" "));
            self.field_names.extend(stems);
        }
        self.has_thousands |= set.total() >= 1000;
        self.sets.push(set);
        self.pieces.push(pieces);
    }

    fn add_labels(&mut self, set: &Set, pieces: &[(usize, &'a Piece)]) {
        let mut labels_by_noun: IndexMap<String, Label> = IndexMap::new();
        let mut unpunctuated_names = Vec::new();
        for ((field, value), members) in group_pieces(pieces) {
            // A piece without a name of its own has the set's title.
            if field.is_none() && value == set.title && members.len() == pieces.len() {
                continue;
            }
            let mut stems = get_label_stems(field, &value);
            self.add_name(&stems, Rank::Label, Some(self.labels.len()));
            if field.is_none()
                && let Some(noun) = stems.iter().rfind(|stem| english::is_distinctive(stem))
            {
                let label = labels_by_noun.entry(noun.clone()).or_default();
                label.values.push(value.clone());
                label.pieces.extend(&members);
            }
            stems.retain(|stem| stem.starts_with(char::is_alphanumeric));
            unpunctuated_names.push((stems, self.labels.len()));
            self.labels.push(Label {
                field,
                values: vec![value],
                pieces: members,
            });
        }
        for (stems, label) in unpunctuated_names {
            if self.find_name(&stems).is_none() {
                self.add_name(&stems, Rank::Label, Some(label));
            }
        }
        for (noun, mut label) in labels_by_noun {
            label.pieces.sort_unstable();
            self.add_name(&[noun], Rank::LastNoun, Some(self.labels.len()));
            self.labels.push(label);
        }
    }

    fn evaluate_term(
        &self,
        expression: String,
        span: SourceSpan,
        games: &[&Game],
        report: &mut Report,
    ) -> Option<Term> {
        let program = report.record_error(Program::compile_expression(&expression, &span))?;
        let mut counts = Vec::new();
        for game in games {
            let value = report.record_error(document::evaluate_program(&program, game))??;
            let count = to_copy_count(&value).map_err(|error| error.set_default_span(&span));
            counts.push(report.record_error(count)?);
        }
        let sets = self.find_named_sets(&program);
        Some(Term::Count(Subject::new(expression, counts, span, sets)))
    }
}

/// Formats a name that is unique to `set`, even if its title is not.
pub(super) fn format_full_title(set: &Set) -> String {
    format!("{} ({})", set.title, set.key)
}

pub(super) fn stem_identifier(identifier: &str) -> Vec<String> {
    stem_text(&identifier.replace('_', " "))
}

/// Returns the indexes of the `pieces` that have each name, and each short value of each field.
fn group_pieces<'a>(
    pieces: &[(usize, &'a Piece)],
) -> IndexMap<(Option<&'a str>, String), Vec<usize>> {
    let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (index, (_, piece)) in pieces.iter().enumerate() {
        groups
            .entry((None, piece.name.clone()))
            .or_default()
            .push(index);
        for (field, value) in piece.fields.iter() {
            let text = expr::format_value(value);
            let is_short = text.split_whitespace().nth(MAX_VALUE_WORDS).is_none();
            if is_short && &**field != "name" && !is_private(field) && !expr::is_blank(value) {
                let key = (Some(&**field), text.into_owned());
                groups.entry(key).or_default().push(index);
            }
        }
    }
    groups
}

/// A number or a boolean is meaningless without its field's name: "level 2 cards", "rare cards".
fn get_label_stems(field: Option<&str>, value: &str) -> Vec<String> {
    match (field, value.to_lowercase().as_str()) {
        (Some(field), "true" | "yes" | "x") => stem_identifier(field),
        (Some(_), "false" | "no") => Vec::new(),
        (Some(field), _) if !value.contains(char::is_alphabetic) => {
            [stem_identifier(field), stem_text(value)].concat()
        }
        _ => stem_text(value),
    }
}
