//! One diagnostic: what is wrong, where, and what to do about it.

use std::fmt;
use std::ops::{Deref, DerefMut, Range};
use std::path::PathBuf;

use indexmap::IndexSet;

use super::code::{Code, Severity};
use super::source::SourceSpan;
use super::text::abbreviate_message;
use crate::strings;

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// Identifies a span: its path, the length of its source, since the tabs of a workbook share a path, and its range.
pub(super) type SpanKey = (PathBuf, usize, Range<usize>);

/// An error, warning or note. It dereferences to its fields, which are boxed so that a `Result` stays small.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<DiagnosticFields>);

/// The fields of a [`Diagnostic`].
#[derive(Clone, Debug)]
pub struct DiagnosticFields {
    /// Its kind, which is stable between releases.
    pub code: Code,
    /// The code's own severity, unless a rule or a draft lowers it.
    pub severity: Severity,
    /// What is wrong. The wording may change between releases.
    pub message: String,
    /// Where it is wrong, if that is in a file.
    pub span: Option<SourceSpan>,
    /// Other spans that bear on it, each with a label.
    pub related: Vec<(SourceSpan, String)>,
    /// The pieces that it affects, as `set/id`.
    pub pieces: IndexSet<String>,
    /// What to do about it.
    pub hints: Vec<String>,
    /// The span in a built-in template that `span` has replaced.
    built_in_span_key: Option<SpanKey>,
}

impl Diagnostic {
    /// A diagnostic with the severity of `code`, and no span or hint. A long message or hint is abbreviated.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(DiagnosticFields {
            code,
            severity: code.get_severity(),
            message: abbreviate_message(message.into()),
            span: None,
            related: Vec::new(),
            pieces: IndexSet::new(),
            hints: Vec::new(),
            built_in_span_key: None,
        }))
    }

    /// Sets `span`, unless one is set already: the innermost caller knows the most exact.
    pub(crate) fn set_default_span(mut self, span: &SourceSpan) -> Self {
        self.span.get_or_insert_with(|| span.clone());
        self
    }

    pub(crate) fn add_related_span(mut self, span: &SourceSpan, label: impl Into<String>) -> Self {
        self.related
            .push((span.clone(), abbreviate_message(label.into())));
        self
    }

    /// Adds the row of a piece of the set `set_key`. The row replaces a span in a built-in template, which is
    /// no file that a user could open.
    pub(crate) fn add_row_span(
        mut self,
        row_span: &SourceSpan,
        label: String,
        set_key: &str,
    ) -> Self {
        self.related.retain(|(span, _)| !span.source.is_built_in());
        if !self
            .span
            .as_ref()
            .is_some_and(|span| span.source.is_built_in())
        {
            return self.add_related_span(row_span, label);
        }
        self.built_in_span_key = self
            .get_span_key()
            .map(|(path, length, range)| (path.join(set_key), length, range));
        self.span = Some(row_span.clone());
        self
    }

    /// Diagnostics with the same key and message are one, even if they point at different rows of a set.
    pub(super) fn get_span_key(&self) -> Option<SpanKey> {
        self.built_in_span_key.clone().or_else(|| {
            let SourceSpan { source, range } = self.span.as_ref()?;
            Some((source.path.clone(), source.text.len(), range.clone()))
        })
    }

    /// Appends a suggestion on how to fix the problem.
    pub fn add_hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(abbreviate_message(hint.into()));
        self
    }

    /// Adds a hint with the candidate nearest to `unknown_name`, or else with all of them.
    pub(crate) fn suggest_name<S: AsRef<str>>(
        self,
        unknown_name: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> Self {
        let candidates: Vec<S> = candidates.into_iter().collect();
        let candidates: Vec<&str> = candidates.iter().map(AsRef::as_ref).collect();
        if candidates.is_empty() {
            self
        } else {
            self.add_hint(strings::format_suggestion(unknown_name, &candidates))
        }
    }

    /// Makes a diagnostic about a file fatal, where nothing can be printed without that file.
    pub(crate) fn require_file(self) -> Self {
        if self.code == Code::PathCase {
            self.with_code(Code::MissingFile)
        } else {
            self
        }
    }

    pub(crate) fn with_code(mut self, code: Code) -> Self {
        self.code = code;
        self.severity = code.get_severity();
        self
    }
}

impl Deref for Diagnostic {
    type Target = DiagnosticFields;

    fn deref(&self) -> &DiagnosticFields {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut DiagnosticFields {
        &mut self.0
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.span {
            Some(span) => write!(formatter, "{span:?}: {}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

impl std::error::Error for Diagnostic {}
