//! What a claim counts, and the game's own count of it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::diagnostics::SourceSpan;

/// A selection of pieces, the spaces of a board, or a term.
pub(super) struct Subject {
    /// The manifest expression that counts it, which also identifies it.
    pub expression: String,
    /// Its count at each player count.
    pub counts: Vec<usize>,
    /// Where the game defines it.
    pub span: SourceSpan,
    /// The pieces that it sums, or else the sets that it names.
    pub filters: Vec<Filter>,
    /// The cache of `get_distribution`. It is `None` unless the subject is a selection of pieces.
    pub distributions: Option<RefCell<HashMap<Option<String>, Rc<Distribution>>>>,
}

/// The pieces of `set` that have all of `labels`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Filter {
    pub set: usize,
    pub labels: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Distribution {
    /// The copies for each value of a field at the highest player count, in ascending order of copies.
    pub copies: IndexMap<String, usize>,
    /// The pieces lack the requested field, so they were grouped by `each` or by row.
    pub is_fallback: bool,
}

impl Filter {
    pub(super) fn from_set(set: usize) -> Self {
        let labels = Vec::new();
        Self { set, labels }
    }
}

impl Subject {
    /// Creates a subject that is no selection of pieces, and that names `sets`.
    pub(super) fn new(
        expression: String,
        counts: Vec<usize>,
        span: SourceSpan,
        sets: Vec<usize>,
    ) -> Rc<Self> {
        Rc::new(Self {
            expression,
            counts,
            span,
            filters: sets.into_iter().map(Filter::from_set).collect(),
            distributions: None,
        })
    }

    /// Returns the count at the highest player count.
    pub(super) fn get_total(&self) -> usize {
        self.counts.last().copied().unwrap_or(0)
    }

    pub(super) fn is_constant(&self) -> bool {
        self.counts.iter().all(|count| *count == self.get_total())
    }

    pub(super) fn format_label(&self) -> String {
        let label = format!("{} is {}", self.expression, self.get_total());
        match self.is_constant() {
            true => label,
            false => label + " with the most players",
        }
    }
}
