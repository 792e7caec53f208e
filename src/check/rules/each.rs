//! Checks a rule with `each` for every piece of its set.
//!
//! A parallel pass finds which pieces fail. Only the few that are reported are evaluated again, for their details.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use minijinja::tests::is_sameas;
use rayon::prelude::*;

use super::result::{RuleResult, RuleStatus, format_failures};
use super::rule::{Evaluation, Rule, format_operand};
use super::typos::{check_misspelled_value, select_persistent_typos};
use crate::diagnostics::{Code, Diagnostic, Report, Result, SourceSpan, abbreviate_quote};
use crate::expr::{self, Fields, Scope};
use crate::face::add_piece_to_diagnostic;
use crate::game::{Game, PanelRole, Piece, Set, create_piece_record};
use crate::strings;

/// So many failures or errors of one rule get a diagnostic at their row. Further failures share one.
const MAX_REPORTED_PIECE_COUNT: usize = 10;
/// Keeps the cost of a task's own scope small beside that of its pieces.
const MIN_PIECES_PER_TASK: usize = 256;

/// A rule and its set at one player count.
struct SetEvaluator<'a> {
    rule: &'a Rule,
    game: &'a Game,
    set: &'a Arc<Set>,
    /// All names but the fields and `piece`.
    scope: Scope,
    reads_piece: bool,
}

/// The result of a rule for the pieces of a set at one player count.
#[derive(Clone, Default)]
struct SetResult<'a> {
    failing_pieces: Vec<&'a Piece>,
    /// `None` if `when` is false for every piece, or if an error prevented the evaluation.
    first_checked_piece: Option<&'a Piece>,
}

pub(super) fn check_each_piece(
    rule: &Rule,
    set_key: &str,
    key_span: &SourceSpan,
    games: &[&Game],
    report: &mut Report,
) -> RuleResult {
    let evaluators: Result<Vec<_>> = games
        .iter()
        .map(|game| SetEvaluator::new(rule, game, set_key, key_span))
        .collect();
    let evaluators = report.record_error(evaluators).unwrap_or_default();
    let mut results: Vec<SetResult> = Vec::new();
    for (index, evaluator) in evaluators.iter().enumerate() {
        let result = match results.last() {
            Some(previous) if evaluator.has_same_inputs(&evaluators[index - 1]) => previous.clone(),
            _ => evaluator.evaluate_set(report),
        };
        results.push(result);
    }
    report_typos(rule, &evaluators, &results, report);
    report_failures(rule, &evaluators, &results, report);
    let statuses = games.iter().enumerate().map(|(index, game)| {
        let status = results.get(index).map(SetResult::get_status);
        (game.players, status.unwrap_or(RuleStatus::Skipped))
    });
    RuleResult {
        name: rule.name.clone(),
        span: rule.span.clone(),
        statuses: statuses.collect(),
    }
}

impl<'a> SetEvaluator<'a> {
    fn new(rule: &'a Rule, game: &'a Game, set_key: &str, key_span: &SourceSpan) -> Result<Self> {
        let set = game.set(set_key).ok_or_else(|| {
            let message = format!("`each` needs the key of a set, and there is no set `{set_key}`");
            Diagnostic::new(Code::UnknownName, message)
                .set_default_span(key_span)
                .suggest_name(set_key, game.sets.iter().map(|set| &set.key))
        })?;
        let scope = game
            .globals
            .with_last(Fields::from_iter([("low_ink".into(), false.into())]))
            .with_last(set.template_context.clone())
            .with_last(game.set_values.clone());
        Ok(Self {
            rule,
            game,
            set,
            scope,
            reads_piece: rule.reads_name("piece"),
        })
    }

    /// Whether the rule has the same result as in `other`, which is for another player count.
    fn has_same_inputs(&self, other: &Self) -> bool {
        let has_same_value = |name| {
            let values = self.scope.get(name).zip(other.scope.get(name));
            values.is_none_or(|(own_value, other_value)| is_sameas(&own_value, &other_value))
        };
        Arc::ptr_eq(self.set, other.set)
            && self.rule.iter_names().all(has_same_value)
            && !self
                .set
                .pieces
                .iter()
                .any(|piece| self.reads_pending_field(piece))
    }

    fn reads_pending_field(&self, piece: &Piece) -> bool {
        let mut fields = piece.pending_fields.iter();
        fields.any(|(field, _)| self.rule.reads_name(field))
    }

    fn evaluate_set(&self, report: &mut Report) -> SetResult<'a> {
        if self.set.has_errors || self.rule.uses_invalid_set(self.game) || !self.check_names(report)
        {
            return SetResult::default();
        }
        let pieces = &self.set.pieces;
        let values: Result<Vec<Option<bool>>> = pieces
            .par_iter()
            .with_min_len(MIN_PIECES_PER_TASK)
            .map_init(
                || self.scope.create_detached_copy(),
                |scope, piece| {
                    let evaluation = self
                        .rule
                        .evaluate(&self.create_piece_scope(scope, piece)?)?;
                    Ok(evaluation.map(|evaluation| evaluation.is_true))
                },
            )
            .collect();
        let Ok(values) = values else {
            // The parallel pass stops at an arbitrary error. These are the first ones.
            let errors = pieces.iter().filter_map(|piece| {
                let error = self.evaluate_piece(piece).err()?;
                Some(add_piece_to_diagnostic(error, self.set, piece))
            });
            report.extend(errors.take(MAX_REPORTED_PIECE_COUNT));
            return SetResult::default();
        };
        let mut result = SetResult::default();
        for (piece, value) in pieces.iter().zip(values) {
            let Some(is_true) = value else { continue };
            result.first_checked_piece.get_or_insert(piece);
            if !is_true {
                result.failing_pieces.push(piece);
            }
        }
        result
    }

    /// Reports unknown names, even if the set has no pieces. Returns whether there are none.
    fn check_names(&self, report: &mut Report) -> bool {
        let names = self.set.columns.keys().cloned().chain(["piece".into()]);
        let fields: Fields = names.map(|name| (name, expr::create_blank())).collect();
        let errors = self.rule.find_unknown_names(&self.scope.with_first(fields));
        let is_valid = errors.is_empty();
        report.extend(errors);
        is_valid
    }

    /// Adds the names that the front of the piece's first copy sees to `scope`.
    fn create_piece_scope(&self, scope: &Scope, piece: &Piece) -> Result<Scope> {
        let reads_pending_field = self.reads_pending_field(piece);
        if !reads_pending_field && !self.reads_piece {
            return Ok(scope.with_first(piece.fields.clone()));
        }
        let record = create_piece_record(self.set, piece, 1, PanelRole::Front, &piece.fields);
        let scope = scope.with_first(Fields::from_iter([("piece".into(), record)]));
        let fields = if reads_pending_field {
            piece.evaluate_pending_fields(&scope)?
        } else {
            piece.fields.clone()
        };
        Ok(scope.with_first(fields))
    }

    fn evaluate_piece(&self, piece: &Piece) -> Result<Option<Evaluation>> {
        self.rule
            .evaluate(&self.create_piece_scope(&self.scope, piece)?)
    }

    /// The value of each field that the rule reads, as `cost is 12`.
    fn format_fields(&self, piece: &Piece) -> Option<String> {
        let scope = self.create_piece_scope(&self.scope, piece).ok()?;
        let names: IndexSet<&str> = self.rule.iter_names().collect();
        let parts: Vec<String> = names
            .into_iter()
            .filter(|name| piece.fields.contains_key(*name))
            .filter_map(|name| Some(format!("`{name}` is {}", format_operand(&scope.get(name)?))))
            .collect();
        (!parts.is_empty()).then(|| strings::format_list(parts, 6))
    }
}

impl SetResult<'_> {
    fn get_status(&self) -> RuleStatus {
        if self.first_checked_piece.is_none() {
            return RuleStatus::Skipped;
        }
        if self.failing_pieces.is_empty() {
            return RuleStatus::Passed;
        }
        let pieces = self.failing_pieces.iter();
        let names = strings::format_list(pieces.map(|piece| abbreviate_quote(&piece.name)), 3);
        RuleStatus::Failed(format!("it is false for {names}"))
    }
}

/// Reports misspelt values that are written in the rule. Those that come from a piece are hints of its failure.
fn report_typos(
    rule: &Rule,
    evaluators: &[SetEvaluator],
    results: &[SetResult],
    report: &mut Report,
) {
    let is_literal = |text: &str| {
        rule.span
            .get_text()
            .split(['\'', '"', '\\'])
            .any(|part| part == text)
    };
    let mut typos_by_count = Vec::new();
    for (evaluator, result) in evaluators.iter().zip(results) {
        if let Some(piece) = result.first_checked_piece
            && let Ok(Some(evaluation)) = evaluator.evaluate_piece(piece)
        {
            let searches = evaluation.trace.failed_searches.iter();
            let typos = searches
                .filter(|(_, _, text)| !text.is_empty() && is_literal(text))
                .filter_map(check_misspelled_value);
            typos_by_count.push(typos.collect());
        }
    }
    for typo in select_persistent_typos(&typos_by_count) {
        report.push(typo.set_default_span(&rule.span));
    }
}

fn report_failures(
    rule: &Rule,
    evaluators: &[SetEvaluator],
    results: &[SetResult],
    report: &mut Report,
) {
    // A piece has the same id at every player count.
    let mut failures_by_id = IndexMap::<&str, Vec<(&SetEvaluator, &Piece)>>::new();
    for (evaluator, result) in evaluators.iter().zip(results) {
        for &piece in &result.failing_pieces {
            let failures = failures_by_id.entry(&piece.id).or_default();
            failures.push((evaluator, piece));
        }
    }
    let mut remaining = failures_by_id.into_values();
    for failures in remaining.by_ref().take(MAX_REPORTED_PIECE_COUNT) {
        report.push(describe_failure(&failures, evaluators.len()));
    }
    if remaining.len() > 0 {
        let details = format!(
            " for {}",
            strings::format_count(remaining.len(), "more piece")
        );
        let mut diagnostic = rule
            .create_failure(&details)
            .set_default_span(&rule.span)
            .add_hint("`check --format json` lists them all");
        diagnostic.pieces.extend(remaining.map(|failures| {
            let (evaluator, piece) = failures[0];
            evaluator.set.format_piece_path(piece)
        }));
        report.push(diagnostic);
    }
}

/// `failures` holds one piece at each player count at which it fails, out of `game_count`.
fn describe_failure(failures: &[(&SetEvaluator, &Piece)], game_count: usize) -> Diagnostic {
    let mut statuses = Vec::new();
    let mut first_search = None;
    for (evaluator, piece) in failures {
        if let Ok(Some(evaluation)) = evaluator.evaluate_piece(piece) {
            let status = RuleStatus::Failed(evaluation.format_reason());
            statuses.push((evaluator.game.players, status));
            first_search = first_search.or(evaluation.trace.failed_searches.into_iter().next());
        }
    }
    let reasons = match &statuses[..] {
        [(_, first @ RuleStatus::Failed(reason)), others @ ..]
            if statuses.len() == game_count && others.iter().all(|(_, other)| other == first) =>
        {
            format!(": {reason}")
        }
        _ => format_failures(&statuses, game_count).unwrap_or_default(),
    };
    let (evaluator, piece) = failures[0];
    let mut diagnostic = evaluator
        .rule
        .create_failure(&format!(" for `{}`{reasons}", piece.name))
        .set_default_span(&piece.span)
        .add_related_span(&evaluator.rule.span, "the rule");
    diagnostic
        .pieces
        .insert(evaluator.set.format_piece_path(piece));
    let typo = first_search.as_ref().and_then(check_misspelled_value);
    let typo_hints = typo.into_iter().flat_map(|typo| typo.hints.clone());
    let hints = evaluator.format_fields(piece).into_iter().chain(typo_hints);
    hints.fold(diagnostic, Diagnostic::add_hint)
}
