//! Formats a diagnostic for a terminal, as JSON, or as a GitHub workflow command.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde_json::json;

use super::text::{abbreviate_quote, sanitize_line};
use super::{Diagnostic, Severity, SourceSpan};
use crate::strings;

/// More of a span than this many bytes is not underlined.
const MAX_UNDERLINE_BYTES: usize = 200;

fn format_path(span: &SourceSpan) -> String {
    span.source
        .path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

impl Diagnostic {
    /// The pieces that it affects, in words.
    fn describe_pieces(&self) -> Option<String> {
        (!self.pieces.is_empty()).then(|| {
            format!(
                "in {}: {}",
                strings::format_count(self.pieces.len(), "piece"),
                strings::format_list(self.pieces.iter().map(|path| abbreviate_quote(path)), 4)
            )
        })
    }

    /// The tab and cells of the first span that lies in a workbook, unless the message names the tab.
    fn describe_cells(&self) -> Option<String> {
        let mut spans = self
            .span
            .iter()
            .chain(self.related.iter().map(|(span, _)| span));
        let (tab_name, cells) =
            spans.find_map(|span| span.source.get_tab_name().zip(span.format_cell_range()))?;
        let tab = format!("tab `{tab_name}`");
        (!self.message.contains(&tab)).then(|| format!("in {tab}, at {cells}"))
    }

    /// With its source lines, and with ANSI colours if `is_styled`.
    pub fn to_human(&self, is_styled: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let annotations = self.span.iter().map(|span| (span, None)).chain(
            self.related
                .iter()
                .map(|(span, label)| (span, Some(sanitize_line(label)))),
        );
        let mut snippets = indexmap::IndexMap::<_, Vec<_>>::new();
        for (span, label) in annotations {
            let first_line = span.get_text().lines().next().unwrap_or_default();
            let range = span.range.start
                ..span.range.start + first_line.floor_char_boundary(MAX_UNDERLINE_BYTES);
            let kind = if label.is_none() {
                AnnotationKind::Primary
            } else {
                AnnotationKind::Context
            };
            snippets
                .entry((format_path(span), std::sync::Arc::as_ptr(&span.source)))
                .or_default()
                .push((span, kind.span(range).label(label)));
        }
        let snippets = snippets.into_iter().map(|((path, _), annotations)| {
            // The same length as the text, so that the ranges hold.
            let text = annotations[0].0.source.text.replace("##[", "#_[");
            Snippet::source(text)
                .path(sanitize_line(&path))
                .annotations(annotations.into_iter().map(|(_, annotation)| annotation))
        });
        let notes = self
            .describe_cells()
            .into_iter()
            .chain(self.describe_pieces())
            .map(|note| Level::NOTE.message(sanitize_line(&note)));
        let hints = self
            .hints
            .iter()
            .map(|hint| Level::HELP.message(sanitize_line(hint)));
        let group = level
            .primary_title(sanitize_line(&self.message))
            .id(self.code.get_name())
            .elements(snippets)
            .elements(notes)
            .elements(hints);
        if is_styled {
            Renderer::styled()
        } else {
            Renderer::plain()
        }
        .render(&[group])
    }

    /// The object that `check --format json` prints for it.
    pub fn to_json(&self) -> serde_json::Value {
        let get_position = |span: &SourceSpan| span.source.get_position(span.range.start);
        let related = self.related.iter().map(|(span, label)| {
            json!({ "file": format_path(span), "line": get_position(span).0, "column": get_position(span).1, "label": label })
        });
        json!({
            "name": self.code.get_name(),
            "severity": self.severity,
            "message": self.message,
            "file": self.span.as_ref().map(format_path),
            "line": self.span.as_ref().map(|span| get_position(span).0),
            "column": self.span.as_ref().map(|span| get_position(span).1),
            "tab": self.span.as_ref().and_then(|span| span.source.get_tab_name()),
            "cell": self.span.as_ref().and_then(SourceSpan::format_cell_range),
            "pieces": self.pieces,
            "related": related.collect::<Vec<_>>(),
            "hints": self.hints,
        })
    }

    /// A workflow command that GitHub shows beside the line.
    pub fn to_github(&self) -> String {
        let escape = |text: &str| sanitize_line(text).replace('%', "%25");
        let level = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let location = self.span.as_ref().map(|span| {
            let (line, column) = span.source.get_position(span.range.start);
            format!(
                "file={},line={line},col={column},",
                escape(&format_path(span))
                    .replace(':', "%3A")
                    .replace(',', "%2C")
            )
        });
        let related_line = self
            .related
            .iter()
            .take(1)
            .filter(|_| self.pieces.is_empty())
            .map(|(span, label)| {
                format!("{}:{}: {label}", format_path(span), span.get_line_number())
            });
        // GitHub annotates only ten diagnostics of a level, and its log shows the others without their properties.
        let message = match &self.span {
            Some(span) => format!(
                "{}:{}: {}",
                format_path(span),
                span.get_line_number(),
                self.message
            ),
            None => self.message.clone(),
        };
        let lines = std::iter::once(message)
            .chain(related_line)
            .chain(self.describe_cells())
            .chain(self.describe_pieces())
            .chain(self.hints.iter().cloned());
        let lines: Vec<_> = lines.map(|line| escape(&line)).collect();
        format!(
            "::{level} {}title={}::{}",
            location.unwrap_or_default(),
            self.code.get_name(),
            lines.join("%0A")
        )
    }
}
