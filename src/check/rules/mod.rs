//! Evaluates each set's `total` and each `[[rules]]` entry at every player count.
//!
//! A failure becomes one diagnostic that lists the player counts. The preview shows the status at each count.

mod each;
mod result;
mod rule;
mod totals;
mod typos;

use result::format_failures;
pub(crate) use result::{RuleResult, RuleStatus};
use rule::Rule;

use crate::diagnostics::Report;
use crate::game::Game;
use crate::manifest::Manifest;

pub(crate) fn evaluate_rules(
    manifest: &Manifest,
    games: &[&Game],
    report: &mut Report,
) -> Vec<RuleResult> {
    let mut results = totals::check_totals(manifest, games, report);
    for (table, source) in &manifest.rules {
        let Some(rule) = Rule::compile(table, source, report) else {
            continue;
        };
        results.push(match &table.each {
            Some(set_key) => {
                let key_span = source.get_span(set_key.range.clone());
                each::check_each_piece(&rule, set_key, &key_span, games, report)
            }
            None => check_whole_game(&rule, games, report),
        });
    }
    results
}

fn check_whole_game(rule: &Rule, games: &[&Game], report: &mut Report) -> RuleResult {
    if let Some(game) = games.first() {
        report.extend(rule.find_unknown_names(&game.create_scope()));
    }
    let mut typos_by_count = Vec::new();
    let result = RuleResult::evaluate_games(
        rule.name.clone(),
        rule.span.clone(),
        games,
        report,
        |game| {
            if rule.uses_invalid_set(game) {
                return Ok(RuleStatus::Skipped);
            }
            let Some(evaluation) = rule.evaluate(&game.create_scope())? else {
                return Ok(RuleStatus::Skipped);
            };
            let searches = evaluation.trace.failed_searches.iter();
            typos_by_count.push(searches.filter_map(typos::check_misspelled_value).collect());
            Ok(if evaluation.is_true {
                RuleStatus::Passed
            } else {
                RuleStatus::Failed(evaluation.format_reason())
            })
        },
    );
    for typo in typos::select_persistent_typos(&typos_by_count) {
        report.push(typo.set_default_span(&rule.span));
    }
    if let Some(details) = format_failures(&result.statuses, games.len()) {
        report.push(
            rule.create_failure(&details)
                .set_default_span(&rule.span)
                .add_hint(
                    "correct the pieces or the rule; `punchboard list` shows what was counted",
                ),
        );
    }
    result
}
