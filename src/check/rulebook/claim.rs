//! A claim: what one clause of the list says about the game. Claims refer to each other by index.

use std::ops::Range;

use super::english::{self, WordList};
use super::status::IgnoreReason;
use super::tokens::Count;

#[derive(Clone, Debug, Default)]
pub(super) struct Claim {
    pub count: Option<Count>,
    /// The stems of what it counts. If there are none, it counts the same as its parent.
    pub name: Vec<String>,
    pub name_range: Range<usize>,
    /// The stems after the name, which may narrow it: `in red`.
    pub description: Vec<String>,
    pub noun: Noun,
    pub scale: Scale,
    pub context: Context,
    /// The `Noun::Category` claim that belongs to it: `in 4 colors`.
    pub category: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Noun {
    #[default]
    Piece,
    /// A piece that may hold others: `2 bags`.
    Container,
    /// No piece, but a factor of its parts: `4 player sets`.
    Collection,
    /// The number of values of a field: `4 colors`.
    Category,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Scale {
    /// That of the parent.
    #[default]
    Inherited,
    Total,
    PerPlayer,
    AtPlayerCount(usize),
    /// For each value of the field with this stem, or else for each distinct piece.
    PerValue(Option<String>),
}

/// What a claim takes from the text before it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Context {
    /// It always precedes the claim.
    pub parent: Option<usize>,
    pub relation: Relation,
    pub strictness: Strictness,
    pub is_in_expansion: bool,
}

/// How a claim is attached to its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Relation {
    /// By a heading or by indentation.
    #[default]
    Nested,
    /// By brackets, a colon or a phrase such as `of which`.
    Part,
    With,
    /// Each of the parent's pieces has that many.
    Each,
    /// By a further sentence of the same item.
    Sentence,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Strictness {
    #[default]
    Exact,
    AtLeast,
    /// It may not be a count of the box, so a mismatch is a warning.
    Tentative,
    /// Tentative if it names a component, and otherwise printed on one: `each with 3 slots`.
    Feature,
    Ignored(IgnoreReason),
}

impl Claim {
    /// Returns whether its name is at most a kind of set: `cards`.
    pub(super) fn is_generic(&self) -> bool {
        !self.name.iter().any(|word| english::is_distinctive(word))
    }

    pub(super) fn has_noun(&self, stems: WordList) -> bool {
        let noun = self.name.last();
        noun.is_some_and(|noun| english::contains_word(stems, noun))
    }
}

impl Strictness {
    /// Returns whether a mismatch may be an error.
    pub(super) fn is_strict(self) -> bool {
        matches!(self, Self::Exact | Self::AtLeast)
    }

    /// Makes it tentative, unless it is weaker already.
    pub(super) fn relax(&mut self) {
        if self.is_strict() {
            *self = Self::Tentative;
        }
    }
}
