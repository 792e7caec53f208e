//! The diagnostics of a load, most severe first.

use std::cmp::Reverse;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::other_fields::OtherFields;
use crate::diagnostics::{Diagnostic, Report, Severity};

const MAX_LISTED_DIAGNOSTICS: usize = 50;

#[derive(Serialize, JsonSchema)]
pub(crate) struct ReportView<'a> {
    #[serde(rename = "errors")]
    error_count: usize,
    #[serde(rename = "warnings")]
    warning_count: usize,
    /// The number of diagnostics that are omitted from `findings`.
    #[serde(rename = "unlisted")]
    unlisted_count: usize,
    #[serde(rename = "findings")]
    diagnostics: Vec<DiagnosticView<'a>>,
    /// The highest severity of each `set/id` that has a diagnostic.
    #[serde(rename = "pieces")]
    piece_severities: IndexMap<&'a str, SeverityView>,
}

#[derive(Serialize, JsonSchema)]
struct DiagnosticView<'a> {
    /// Its code, such as `overflow`.
    name: &'a str,
    severity: SeverityView,
    message: &'a str,
    #[serde(flatten)]
    #[schemars(skip)]
    other_fields: OtherFields,
    /// Its source lines and hints, as the command line prints them.
    detail: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SeverityView {
    Note,
    Warning,
    Error,
}

impl<'a> ReportView<'a> {
    pub(crate) fn new(report: &'a Report) -> Self {
        let mut diagnostics: Vec<&Diagnostic> = report.iter().collect();
        diagnostics.sort_by_key(|diagnostic| Reverse(diagnostic.severity));
        let mut piece_severities = IndexMap::new();
        for diagnostic in &diagnostics {
            for path in &diagnostic.pieces {
                piece_severities
                    .entry(path.as_str())
                    .or_insert(diagnostic.severity.into());
            }
        }
        Self {
            error_count: report.count(Severity::Error),
            warning_count: report.count(Severity::Warning),
            unlisted_count: diagnostics.len().saturating_sub(MAX_LISTED_DIAGNOSTICS),
            diagnostics: diagnostics
                .into_iter()
                .take(MAX_LISTED_DIAGNOSTICS)
                .map(DiagnosticView::new)
                .collect(),
            piece_severities,
        }
    }
}

impl<'a> DiagnosticView<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        Self {
            name: diagnostic.code.get_name(),
            severity: diagnostic.severity.into(),
            message: &diagnostic.message,
            other_fields: OtherFields::new(diagnostic.to_json(), &["name", "severity", "message"]),
            // The first line repeats the fields above.
            detail: diagnostic
                .to_human(false)
                .split_once('\n')
                .unwrap_or_default()
                .1
                .into(),
        }
    }
}

impl From<Severity> for SeverityView {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Note => Self::Note,
            Severity::Warning => Self::Warning,
            Severity::Error => Self::Error,
        }
    }
}
