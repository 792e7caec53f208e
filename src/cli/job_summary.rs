//! Appends a report to the job summary of GitHub Actions, the Markdown file that `GITHUB_STEP_SUMMARY` names.
//!
//! It consists of HTML blocks, inside which Markdown is not parsed. Users' text is escaped, and always lies in
//! `<code>` or `<pre>`, where GitHub adds no links, mentions or emoji.

use std::cmp::Reverse;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;

use super::console::format_severity_counts;
use crate::check::{RuleResult, RuleStatus};
use crate::diagnostics::{Report, Result, sanitize_line};
use crate::output::create_write_error;
use crate::strings;

/// GitHub discards the whole summary of a step if it exceeds 1 MiB. The difference is room for the notice.
const MAX_FILE_BYTES: u64 = 1_000_000;
const TRUNCATION_NOTICE: &str =
    "<p>The summary is cut short at GitHub's size limit. The step's log has the rest.</p>\n\n";
/// A long listing is split into blocks of this many lines, so that its start fits the limit.
const MAX_LINES_PER_BLOCK: usize = 500;

pub(super) struct JobSummary {
    /// Complete HTML elements, most important first.
    blocks: Vec<String>,
}

impl JobSummary {
    pub(super) fn from_check(
        manifest_path: &Path,
        rule_results: &[RuleResult],
        report: &Report,
    ) -> Self {
        let mut blocks = vec![format!(
            "<h3>Checked {}: {}</h3>",
            format_code(&manifest_path.to_string_lossy()),
            format_severity_counts(report)
        )];
        blocks.extend(format_rule_table(rule_results));
        let mut diagnostics: Vec<_> = report.iter().collect();
        diagnostics.sort_by_key(|diagnostic| Reverse(diagnostic.severity));
        for diagnostic in diagnostics {
            blocks.push(format_preformatted(&diagnostic.to_human(false)));
        }
        Self { blocks }
    }

    /// `text` is the listing that `diff` prints.
    pub(super) fn from_changes(game_name: &str, text: &str) -> Self {
        let mut blocks = vec![format!(
            "<h3>Changed pieces in {}</h3>",
            format_code(game_name)
        )];
        let lines: Vec<&str> = text.lines().collect();
        for chunk in lines.chunks(MAX_LINES_PER_BLOCK) {
            blocks.push(format_preformatted(&chunk.join("\n")));
        }
        Self { blocks }
    }

    /// Does nothing outside GitHub Actions.
    pub(super) fn append_to_file(&self) -> Result<()> {
        let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
        else {
            return Ok(());
        };
        self.append_blocks(path.as_ref())
            .map_err(|error| create_write_error(path.as_ref(), &error))
    }

    fn append_blocks(&self, path: &Path) -> io::Result<()> {
        let mut file = OpenOptions::new().create(true).append(true).open(path)?;
        let existing_byte_count = file.metadata()?.len();
        let mut text = String::new();
        for block in &self.blocks {
            // A blank line ends an HTML block.
            let block = format!("{block}\n\n");
            if existing_byte_count + (text.len() + block.len()) as u64 > MAX_FILE_BYTES {
                // Past the limit, an earlier game has written the notice.
                if existing_byte_count <= MAX_FILE_BYTES {
                    text += TRUNCATION_NOTICE;
                }
                break;
            }
            text += &block;
        }
        file.write_all(text.as_bytes())
    }
}

/// A row for each total and rule, and a column for each player count. `None` if there are no rules.
fn format_rule_table(rule_results: &[RuleResult]) -> Option<String> {
    let mut table = String::from("<table>\n<tr><th>Rule</th>");
    for (player_count, _) in &rule_results.first()?.statuses {
        let header = strings::format_count(*player_count as usize, "player");
        table += &format!("<th>{header}</th>");
    }
    for result in rule_results {
        table += &format!("</tr>\n<tr><td>{}</td>", format_code(&result.name));
        for (_, status) in &result.statuses {
            let cell = match status {
                RuleStatus::Passed => "passed".into(),
                RuleStatus::Skipped => "skipped".into(),
                RuleStatus::Failed(reason) => format!("<b>failed</b>: {}", format_code(reason)),
            };
            table += &format!("<td>{cell}</td>");
        }
    }
    Some(table + "</tr>\n</table>")
}

fn format_code(text: &str) -> String {
    format!("<code>{}</code>", strings::escape_xml(&sanitize_line(text)))
}

fn format_preformatted(text: &str) -> String {
    format!("<pre>{}</pre>", strings::escape_xml(text))
}
