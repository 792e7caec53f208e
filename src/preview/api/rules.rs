//! The status of each total and rule at each player count.

use schemars::JsonSchema;
use serde::Serialize;

use crate::check::{RuleResult, RuleStatus};

#[derive(Serialize, JsonSchema)]
pub(crate) struct RuleView<'a> {
    name: &'a str,
    /// The source text of its expression.
    #[serde(rename = "check")]
    expression: &'a str,
    /// Its file name and line, as `game.toml:12`.
    #[serde(rename = "place")]
    location: String,
    #[serde(rename = "verdicts")]
    statuses: Vec<RuleStatusView<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "verdict", rename_all = "lowercase")]
enum RuleStatusView<'a> {
    Passed {
        players: u32,
    },
    Failed {
        players: u32,
        #[serde(rename = "why")]
        reason: &'a str,
    },
    Skipped {
        players: u32,
    },
}

impl<'a> RuleView<'a> {
    pub(crate) fn new(result: &'a RuleResult) -> Self {
        let file_name = result.span.source.path.file_name().unwrap_or_default();
        let statuses = result
            .statuses
            .iter()
            .map(|&(players, ref status)| match status {
                RuleStatus::Passed => RuleStatusView::Passed { players },
                RuleStatus::Failed(reason) => RuleStatusView::Failed { players, reason },
                RuleStatus::Skipped => RuleStatusView::Skipped { players },
            });
        Self {
            name: &result.name,
            expression: result.span.get_text().trim_matches('"'),
            location: format!("{}:{}", file_name.display(), result.span.get_line_number()),
            statuses: statuses.collect(),
        }
    }
}
