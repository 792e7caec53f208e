//! `check --explain`: the rulebook's list of components, with the status of each number.

use serde_json::json;

use crate::check::rulebook::{self, ComponentList, ListedNumber};
use crate::diagnostics::{Report, abbreviate_quote, sanitize_line};
use crate::game::Game;
use crate::project::LoadedGame;

/// The checked list of one game. It is `None` if no list was read.
pub(super) struct Explanation(Option<ComponentList>);

impl Explanation {
    pub(super) fn new(game: &LoadedGame) -> Self {
        let games: Vec<&Game> = game.games.iter().collect();
        // The project's own report has the diagnostics already.
        let mut report = Report::default();
        Self(rulebook::check_rulebook(
            &game.manifest,
            &games,
            &game.files,
            &mut report,
        ))
    }

    /// Formats each line that has numbers, followed by a row for each of them.
    pub(super) fn to_human(&self) -> String {
        let Some(list) = &self.0 else {
            return "No list of components was read from a rulebook.\n".into();
        };
        let source = &list.heading.source;
        let get_line = |number: &ListedNumber| number.span.get_line_number();
        let mut lines = vec![format!("{} ({:?})", list.heading.get_text(), list.heading)];
        for numbers in list
            .numbers
            .chunk_by(|left, right| get_line(left) == get_line(right))
        {
            let line_number = get_line(&numbers[0]);
            let span = source.get_line_span(line_number);

            lines.push(format!(
                "{line_number:>4} | {}",
                abbreviate_quote(span.get_text())
            ));
            lines.extend(numbers.iter().map(|ListedNumber { text, status, .. }| {
                format!(
                    "     | {text:>10}  {:<9}  {}",
                    status.get_name(),
                    status.get_detail()
                )
            }));
        }
        lines
            .iter()
            .map(|line| sanitize_line(line) + "\n")
            .collect()
    }

    pub(super) fn to_json(&self) -> Option<serde_json::Value> {
        let list = self.0.as_ref()?;
        let numbers = list.numbers.iter().map(|number| {
            json!({
                "line": number.span.get_line_number(),
                "text": number.text,
                "status": number.status.get_name(),
                "detail": number.status.get_detail(),
            })
        });
        Some(json!({
            "file": list.heading.source.path.to_string_lossy().replace('\\', "/"),
            "line": list.heading.get_line_number(),
            "numbers": numbers.collect::<Vec<_>>(),
        }))
    }
}
