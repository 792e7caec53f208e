//! Helpers for unit tests, which resolve a game from a few lines of manifest.
//!
//! Each `sets` parameter is TOML that follows a one-line header. The game is resolved for three players.

use std::path::Path;

use super::{Game, Resolver};
use crate::diagnostics::{Report, Source};
use crate::expr::{self, Program, Scope};
use crate::input::Files;
use crate::manifest::{FILE_NAME, Manifest};

const PLAYER_COUNT: u32 = 3;

/// Resolves the game that `sets` defines, and adds its diagnostics to `report`.
pub(crate) fn resolve_game(sets: &str, report: &mut Report) -> Game {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(
        directory.path().join(FILE_NAME),
        format!("game.name = 'Test'\n{sets}"),
    )
    .unwrap();
    let files = Files::new(directory.path(), None).unwrap();
    let manifest =
        Manifest::read(&files, Path::new(FILE_NAME), report).expect("`sets` is valid TOML");
    Resolver::new(&manifest, &[], report)
        .unwrap()
        .resolve_game(PLAYER_COUNT, report)
}

/// Resolves the game that `sets` defines, and asserts that it has no diagnostics.
pub(crate) fn resolve_valid_game(sets: &str) -> Game {
    let mut report = Report::default();
    let game = resolve_game(sets, &mut report);
    assert!(report.is_empty(), "{report}");
    game
}

/// Asserts that `sets` produces exactly one diagnostic, which has a hint, contains `expected_message`, and
/// points at the one-based `expected_line` of `sets`.
#[track_caller]
pub(crate) fn assert_single_error(sets: &str, expected_line: usize, expected_message: &str) {
    let mut report = Report::default();
    resolve_game(sets, &mut report);
    let [diagnostic] = report.iter().collect::<Vec<_>>()[..] else {
        panic!("{sets}\nexpected one diagnostic, got: {report}");
    };
    assert!(
        diagnostic.message.contains(expected_message),
        "{sets}\nunexpected message: {diagnostic:?}"
    );
    assert!(
        !diagnostic.hints.is_empty(),
        "{sets}\nexpected a hint: {diagnostic:?}"
    );
    assert_eq!(
        diagnostic.span.as_ref().unwrap().get_line_number(),
        expected_line + 1,
        "{diagnostic}"
    );
}

/// Returns the formatted value of `expression`, or the message of its error.
pub(crate) fn evaluate_expression(scope: &Scope, expression: &str) -> String {
    let span = Source::new("test", expression).get_line_span(1);
    match Program::compile_expression(expression, &span).and_then(|program| program.evaluate(scope))
    {
        Ok(value) => expr::format_value(&value).into(),
        Err(diagnostic) => diagnostic.message.clone(),
    }
}
