//! Validation of a game and its rendered faces: totals, rules, the rulebook, and defects of the print.
//!
//! Every check adds diagnostics to a report, and none modifies the game.

mod backs;
mod image_data;
mod resolution;
pub(crate) mod rulebook;
mod rules;
mod text_bounds;

pub(crate) use image_data::check_image_data;
use rayon::prelude::*;
pub(crate) use rules::{RuleResult, RuleStatus};
pub(crate) use text_bounds::find_text_in_safe_margin;

use crate::diagnostics::{Code, Diagnostic, Report};
use crate::face::{self, RenderedPiece};
use crate::game::Game;
use crate::input::Files;
use crate::manifest::Manifest;

/// Checks the totals, rules and rulebook. `games` holds the game at each player count, ascending.
pub(crate) fn check_counts(
    manifest: &Manifest,
    games: &[&Game],
    files: &Files,
    report: &mut Report,
) -> Vec<RuleResult> {
    let outcomes = rules::evaluate_rules(manifest, games, report);
    rulebook::check_rulebook(manifest, games, files, report);
    for definition in &manifest.sets {
        if games
            .iter()
            .filter_map(|game| game.set(&definition.key))
            .all(|set| set.total() == 0 && !set.has_errors)
        {
            let diagnostic = Diagnostic::new(
                Code::EmptySet,
                format!("`{}` has no pieces", definition.key),
            )
            .set_default_span(&definition.span);
            report.push(
                diagnostic.add_hint("check its `where`, its counts, and that its data has rows"),
            );
        }
    }
    outcomes
}

/// Checks the text bounds and image resolution of each face.
pub(crate) fn check_faces(pieces: &[RenderedPiece], report: &mut Report) {
    let check_piece = |piece: &RenderedPiece| {
        let mut diagnostics = Vec::new();
        for face in piece.iter_all_faces() {
            diagnostics.extend(text_bounds::check_text_bounds(face, piece.set.safe));
            diagnostics.extend(resolution::check_image_resolution(face, &piece.set));
        }
        diagnostics
            .into_iter()
            .map(|diagnostic| piece.attach_piece(diagnostic))
            .collect::<Vec<_>>()
    };
    report.extend(
        pieces
            .par_iter()
            .flat_map_iter(check_piece)
            .collect::<Vec<_>>(),
    );
}

/// Checks that the backs of each hidden set or deck look alike. `pieces` must hold whole sets.
pub(crate) fn check_backs(pieces: &[RenderedPiece], report: &mut Report) {
    for pile in face::group_by_pile(pieces) {
        backs::check_hidden_backs(&pile, report);
    }
}

/// Reports each var that no expression has read. Call it after all expressions are evaluated.
pub(crate) fn check_unused_vars(manifest: &Manifest, game: &Game, report: &mut Report) {
    for (name, (_, span)) in manifest
        .vars
        .iter()
        .filter(|(name, _)| !game.globals.is_used(name))
    {
        let diagnostic = Diagnostic::new(Code::UnusedVar, format!("nothing uses the var `{name}`"))
            .set_default_span(span);
        report.push(diagnostic.add_hint(format!(
            "write {{{{ {name} }}}} where its value is printed, or remove it"
        )));
    }
}

/// Removes the diagnostics that the manifest allows, for the whole game or for one set.
pub(crate) fn remove_allowed_diagnostics(manifest: &Manifest, report: &mut Report) {
    report.retain(|diagnostic| {
        let code = diagnostic.code;
        let had_pieces = !diagnostic.pieces.is_empty();
        for set in manifest
            .sets
            .iter()
            .filter(|set| set.table.allow.iter().any(|allowed| allowed.0 == code))
        {
            diagnostic
                .pieces
                .retain(|piece| piece.split_once('/').is_none_or(|(key, _)| key != set.key));
            // A diagnostic about the set as a whole names no piece, and points at its header or its `total`.
            let set_spans = [
                Some(set.span.clone()),
                set.table.total.as_ref().map(|total| set.get_span(total)),
            ];
            if let Some(span) = &diagnostic.span
                && set_spans.iter().flatten().any(|set_span| {
                    span.range == set_span.range && span.source.path == set_span.source.path
                })
            {
                return false;
            }
        }
        let all_pieces_allow_it = had_pieces && diagnostic.pieces.is_empty();
        !manifest.allow.contains(&code) && !all_pieces_allow_it
    });
}
