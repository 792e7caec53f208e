//! The diagnostics of one run, without duplicates.

use std::fmt;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::code::{Code, Severity};
use super::diagnostic::{Diagnostic, Result, SpanKey};

/// The code, the message and the position that make two diagnostics the same.
type DeduplicationKey = (Code, String, Option<SpanKey>);

/// The diagnostics of a run, in the order found. One that many pieces share is held once, with all their names.
#[derive(Clone, Debug, Default)]
pub struct Report(IndexMap<DeduplicationKey, Diagnostic>);

impl Report {
    pub(crate) fn push(&mut self, mut diagnostic: Diagnostic) {
        let position = diagnostic.get_span_key();
        match self
            .0
            .entry((diagnostic.code, diagnostic.message.clone(), position))
        {
            Entry::Occupied(mut entry) => entry.get_mut().pieces.append(&mut diagnostic.pieces),
            Entry::Vacant(entry) => drop(entry.insert(diagnostic)),
        }
    }

    /// Returns the value of `result`, or records its error and returns `None`.
    pub(crate) fn record_error<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub(crate) fn retain(&mut self, mut predicate: impl FnMut(&mut Diagnostic) -> bool) {
        self.0.retain(|_, diagnostic| predicate(diagnostic));
    }

    /// Iterates over the diagnostics.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.values()
    }

    /// The number of diagnostics with this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.iter()
            .filter(|diagnostic| diagnostic.severity == severity)
            .count()
    }

    /// Whether it holds no diagnostic at all.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    /// Whether any diagnostic leaves nothing to print, even as a draft.
    pub fn has_fatal(&self) -> bool {
        self.iter().any(|diagnostic| diagnostic.code.is_fatal())
    }
}

impl Extend<Diagnostic> for Report {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics
            .into_iter()
            .for_each(|diagnostic| self.push(diagnostic));
    }
}

impl IntoIterator for Report {
    type Item = Diagnostic;
    type IntoIter = indexmap::map::IntoValues<DeduplicationKey, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_values()
    }
}

impl From<Diagnostic> for Report {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut report = Self::default();
        report.push(diagnostic);
        report
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter()
            .try_for_each(|diagnostic| writeln!(formatter, "{diagnostic}"))
    }
}

impl std::error::Error for Report {}
