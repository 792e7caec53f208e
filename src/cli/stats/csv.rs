//! Formats statistics as CSV, with one row for each group.

use crate::diagnostics::sanitize_line;
use crate::stats::GameStats;

const HEADER: &str =
    "game,set,field,value,second_field,second_value,piece_count,copy_count,share,probability";
/// A spreadsheet rounds a number with more digits, and shows one of twelve in scientific notation.
const MAX_NUMBER_LENGTH: usize = 11;

pub(super) fn format_stats(games: &[GameStats]) -> String {
    let mut lines = vec![HEADER.to_owned()];
    for game in games {
        for set in &game.sets {
            for breakdown in &set.breakdowns {
                for group in &breakdown.groups {
                    let format_item = |texts: &[String], index: usize| {
                        texts
                            .get(index)
                            .map(|text| format_cell(text))
                            .unwrap_or_default()
                    };
                    let cells = [
                        format_cell(&game.game_name),
                        format_cell(&set.key),
                        format_item(&breakdown.fields, 0),
                        format_item(&group.values, 0),
                        format_item(&breakdown.fields, 1),
                        format_item(&group.values, 1),
                        group.piece_count.to_string(),
                        group.copy_count.to_string(),
                        format!("{:.9}", group.share),
                        group
                            .probability
                            .map(|probability| format!("{probability:.9}"))
                            .unwrap_or_default(),
                    ];
                    lines.push(cells.join(","));
                }
            }
        }
    }
    lines.join("\n")
}

/// A spreadsheet evaluates `=1+1` and converts `007` or `1/2`, even in quotes. A leading apostrophe prevents both.
fn format_cell(text: &str) -> String {
    let is_plain_number = text.len() <= MAX_NUMBER_LENGTH
        && text
            .parse::<f64>()
            .is_ok_and(|number| number.is_finite() && number.to_string() == text);
    if text.is_empty() || is_plain_number {
        return text.into();
    }
    let prefix = if text.starts_with(char::is_alphabetic) {
        ""
    } else {
        "'"
    };
    format!("\"{prefix}{}\"", sanitize_line(text).replace('"', "\"\""))
}
