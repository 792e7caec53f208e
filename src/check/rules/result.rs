//! The status of a rule or total at each player count.

use indexmap::IndexMap;

use crate::diagnostics::{Report, Result, SourceSpan};
use crate::game::Game;
use crate::strings;

/// The result of one rule or total.
pub(crate) struct RuleResult {
    pub name: String,
    pub span: SourceSpan,
    /// Each player count, with the status at that count.
    pub statuses: Vec<(u32, RuleStatus)>,
}

/// The status of a rule or total at one player count.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RuleStatus {
    Passed,
    /// Holds the reason, which includes the compared values if they are known.
    Failed(String),
    /// Its `when` is false, or an error prevented its evaluation.
    Skipped,
}

impl RuleResult {
    pub(super) fn evaluate_games(
        name: String,
        span: SourceSpan,
        games: &[&Game],
        report: &mut Report,
        mut evaluate_game: impl FnMut(&Game) -> Result<RuleStatus>,
    ) -> Self {
        let statuses = games.iter().map(|game| {
            (
                game.players,
                report
                    .record_error(
                        evaluate_game(game)
                            .map_err(|diagnostic| diagnostic.set_default_span(&span)),
                    )
                    .unwrap_or(RuleStatus::Skipped),
            )
        });
        Self {
            statuses: statuses.collect(),
            name,
            span,
        }
    }
}

/// Formats the failing player counts and their reasons as the end of a message. `None` if none fails.
/// `game_count` is the number of player counts that are checked.
pub(super) fn format_failures(statuses: &[(u32, RuleStatus)], game_count: usize) -> Option<String> {
    let mut player_counts_by_reason = IndexMap::<&str, Vec<u32>>::new();
    for (players, status) in statuses {
        if let RuleStatus::Failed(reason) = status {
            player_counts_by_reason
                .entry(reason)
                .or_default()
                .push(*players);
        }
    }
    let format_player_counts = |players: &[u32]| match players {
        [1] if game_count == 1 => String::new(),
        [1] => " at 1 player".into(),
        _ => format!(" at {} players", strings::format_list(players, 12)),
    };
    let parts: Vec<String> = player_counts_by_reason
        .iter()
        .map(|(reason, players)| format!("{}: {reason}", format_player_counts(players)))
        .collect();
    (!parts.is_empty()).then(|| parts.join(";"))
}
