//! Compares each set's copies with its `total`.

use super::result::{RuleResult, RuleStatus, format_failures};
use crate::diagnostics::{Code, Diagnostic, Report};
use crate::expr::{self, Program};
use crate::game::{Game, Set};
use crate::manifest::{Manifest, QUANTITY_FIELDS};

/// A `total` diagnostic shows each piece's count only if the set has at most this many pieces.
const MAX_ITEMIZED_PIECES: usize = 12;

pub(super) fn check_totals(
    manifest: &Manifest,
    games: &[&Game],
    report: &mut Report,
) -> Vec<RuleResult> {
    let mut outcomes = Vec::new();
    for definition in &manifest.sets {
        let Some(total) = &definition.table.total else {
            continue;
        };
        let span = definition.get_span(total);
        let Some(program) = report.record_error(Program::compile_expression(&total.0, &span))
        else {
            continue;
        };
        let outcome = RuleResult::evaluate_games(
            format!("The total of {}", definition.key),
            span,
            games,
            report,
            |game| {
                let Some(set) = game
                    .set(&definition.key)
                    .filter(|set| !set.has_errors && !game.uses_invalid_set(&program))
                else {
                    return Ok(RuleStatus::Skipped);
                };
                let expected = expr::to_number(&program.evaluate(&game.create_scope())?)?;
                let is_equal = (expected - set.total() as f64).abs() < 1e-9;
                Ok(if is_equal {
                    RuleStatus::Passed
                } else {
                    RuleStatus::Failed(format!(
                        "its pieces add up to {}, but `total` is {expected}",
                        set.total()
                    ))
                })
            },
        );
        let failing = games
            .iter()
            .zip(&outcome.statuses)
            .find(|(_, (_, status))| matches!(status, RuleStatus::Failed(_)));
        if let Some(failure_text) = format_failures(&outcome.statuses, games.len())
            && let Some(set) = failing.and_then(|(game, _)| game.set(&definition.key))
        {
            let diagnostic = Diagnostic::new(
                Code::Total,
                format!("`{}` has the wrong number of pieces{failure_text}", set.key),
            )
            .set_default_span(&outcome.span);
            report.push(
                add_piece_counts(diagnostic, set).add_hint("correct a piece's count, or the total"),
            );
        }
        outcomes.push(outcome);
    }
    outcomes
}

/// Adds a related span for each piece that specifies its own count.
fn add_piece_counts(diagnostic: Diagnostic, set: &Set) -> Diagnostic {
    let has_own_count = |piece: &&std::sync::Arc<crate::game::Piece>| {
        QUANTITY_FIELDS
            .iter()
            .any(|field| piece.fields.contains_key(*field))
    };
    let pieces = set
        .pieces
        .iter()
        .filter(has_own_count)
        .filter(|_| set.pieces.len() <= MAX_ITEMIZED_PIECES);
    pieces.fold(diagnostic, |diagnostic, piece| {
        diagnostic.add_related_span(&piece.span, piece.count.to_string())
    })
}
