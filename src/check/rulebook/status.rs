//! The result of the check: a status for each number of the list.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::diagnostics::{Diagnostic, SourceSpan};

#[derive(Clone, Debug)]
pub(crate) enum NumberStatus {
    /// It agrees with the game. The text says what it was counted against.
    Checked(String),
    /// It disagrees with the game.
    Wrong(Diagnostic),
    /// It is not a count of components.
    Ignored(IgnoreReason),
    /// It may be a count, and could not be confirmed.
    Unchecked(Diagnostic),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum IgnoreReason {
    Size,
    Players,
    Points,
    Duration,
    Name,
    Pronoun,
    Play,
    Printed,
    Column,
    Collection,
    Expansion,
    Rulebook,
    Term,
}

/// The range and the status of numbers in a document's text, by their start offset.
pub(super) type StatusMap = BTreeMap<usize, (Range<usize>, NumberStatus)>;

/// A list of components that has been checked.
pub(crate) struct ComponentList {
    pub heading: SourceSpan,
    /// Every number in the list, in order.
    pub numbers: Vec<ListedNumber>,
    /// A warning for each set that the list omits.
    pub omissions: Vec<Diagnostic>,
}

pub(crate) struct ListedNumber {
    pub span: SourceSpan,
    /// The number as it is printed, with expressions filled in.
    pub text: String,
    pub status: NumberStatus,
}

impl NumberStatus {
    pub(crate) fn get_name(&self) -> &'static str {
        match self {
            Self::Checked(_) => "checked",
            Self::Wrong(_) => "wrong",
            Self::Ignored(_) => "ignored",
            Self::Unchecked(_) => "unchecked",
        }
    }

    /// Returns what the number was counted against, or why it was not.
    pub(crate) fn get_detail(&self) -> &str {
        match self {
            Self::Checked(label) => label,
            Self::Wrong(error) => error
                .related
                .first()
                .map_or(&error.message, |(_, label)| label),
            Self::Ignored(reason) => reason.get_description(),
            Self::Unchecked(warning) => &warning.message,
        }
    }

    /// Returns whether the number was compared with the game.
    pub(super) fn is_compared(&self) -> bool {
        matches!(self, Self::Checked(_) | Self::Wrong(_))
    }

    fn get_diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Self::Wrong(diagnostic) | Self::Unchecked(diagnostic) => Some(diagnostic),
            Self::Checked(_) | Self::Ignored(_) => None,
        }
    }
}

impl IgnoreReason {
    fn get_description(self) -> &'static str {
        match self {
            Self::Size => "a size",
            Self::Players => "a number of players",
            Self::Points => "points or a face value",
            Self::Duration => "a duration or an age",
            Self::Name => "part of a name",
            Self::Pronoun => "a pronoun",
            Self::Play => "a rule of play",
            Self::Printed => "printed on a piece",
            Self::Column => "a column that holds no counts",
            Self::Collection => "one collection, not a number of pieces",
            Self::Expansion => "an expansion that is not in this game",
            Self::Rulebook => "the rulebook itself",
            Self::Term => "`false` in `terms`",
        }
    }
}

impl ComponentList {
    /// Counts the numbers that were compared with the game.
    pub(super) fn count_compared(&self) -> usize {
        let numbers = self.numbers.iter();
        numbers.filter(|number| number.status.is_compared()).count()
    }

    pub(super) fn iter_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let numbers = self.numbers.iter();
        numbers
            .filter_map(|number| number.status.get_diagnostic())
            .chain(&self.omissions)
    }
}
