//! Formats statistics for a terminal: bars for one field, and a table for two.

use std::collections::HashMap;

use unicode_width::UnicodeWidthStr;

use crate::diagnostics::{abbreviate_quote, sanitize_line};
use crate::stats::{Breakdown, GameStats, Group};
use crate::strings;

/// The width of the longest bar, in characters.
const MAX_BAR_WIDTH: usize = 30;
/// With more values of the second field, their combinations are listed as bars.
const MAX_TABLE_COLUMN_COUNT: usize = 20;

pub(super) fn format_stats(stats: &GameStats) -> String {
    let player_text = strings::format_count(stats.player_count as usize, "player");
    let mut lines = vec![format!("{}, for {player_text}:", stats.game_name)];
    for set in &stats.sets {
        let copy_noun = if set.copy_count == 1 {
            "copy"
        } else {
            "copies"
        };
        let piece_text = strings::format_count(set.piece_count, "piece");
        let mut heading = format!(
            "{}: {} {copy_noun} of {piece_text}",
            set.key, set.copy_count
        );
        if let Some(draw_count) = stats.draw_count.filter(|count| *count > set.copy_count) {
            heading += &format!(", too few to draw {draw_count}");
        }
        lines.extend([String::new(), heading]);
        for breakdown in &set.breakdowns {
            lines.push(String::new());
            lines.extend(match &set.breakdowns[..] {
                [rows, columns, _]
                    if breakdown.fields.len() == 2
                        && columns.groups.len() <= MAX_TABLE_COLUMN_COUNT =>
                {
                    format_table(rows, columns, breakdown)
                }
                _ => format_bars(
                    breakdown,
                    stats.draw_count.filter(|count| *count <= set.copy_count),
                ),
            });
        }
    }
    let lines: Vec<_> = lines.iter().map(|line| sanitize_line(line)).collect();
    lines.join("\n")
}

fn format_bars(breakdown: &Breakdown, draw_count: Option<usize>) -> Vec<String> {
    let mut header = vec![breakdown.fields.join(", "), "copies".into(), "share".into()];
    header.extend(draw_count.map(|count| format!("in a hand of {count}")));
    let mut rows = vec![header];
    for group in &breakdown.groups {
        let mut row = vec![
            format_label(group),
            group.copy_count.to_string(),
            format_percentage(group.share),
        ];
        row.extend(group.probability.map(format_percentage));
        rows.push(row);
    }
    let mut lines = align_columns(&rows);
    let copy_counts = breakdown.groups.iter().map(|group| group.copy_count);
    let max_copy_count = copy_counts.clone().max().unwrap_or(1);
    for (line, copy_count) in lines.iter_mut().skip(1).zip(copy_counts) {
        let bar_width = (copy_count * MAX_BAR_WIDTH).div_ceil(max_copy_count);
        *line += &format!("  {}", "█".repeat(bar_width));
    }
    lines.extend(
        breakdown
            .average
            .map(|average| format!("  The average is {average:.2}.")),
    );
    lines
}

/// The copies of each of `combinations`, with the groups of `rows` and `columns` as its axes.
fn format_table(rows: &Breakdown, columns: &Breakdown, combinations: &Breakdown) -> Vec<String> {
    let copy_counts: HashMap<_, _> = combinations
        .groups
        .iter()
        .map(|group| ([&group.values[0], &group.values[1]], group.copy_count))
        .collect();
    let mut header = vec![combinations.fields.join(" \\ ")];
    header.extend(columns.groups.iter().map(format_label));
    let mut cells = vec![header];
    for row in &rows.groups {
        let mut row_cells = vec![format_label(row)];
        row_cells.extend(columns.groups.iter().map(|column| {
            let copy_count = copy_counts.get(&[&row.values[0], &column.values[0]]);
            copy_count.map_or_else(|| "·".into(), usize::to_string)
        }));
        cells.push(row_cells);
    }
    align_columns(&cells)
}

fn format_label(group: &Group) -> String {
    let labels = group.values.iter().map(|value| match value.as_str() {
        "" => "(blank)".into(),
        value => sanitize_line(&abbreviate_quote(value)),
    });
    labels.collect::<Vec<_>>().join(", ")
}

/// Shows 0% and 100% only for what is impossible or certain.
fn format_percentage(fraction: f64) -> String {
    match format!("{:.1}%", fraction * 100.0).as_str() {
        "0.0%" if fraction > 0.0 => "<0.1%".into(),
        "100.0%" if fraction < 1.0 => ">99.9%".into(),
        text => text.into(),
    }
}

/// Aligns the first column to the left, and the others to the right. All `rows` have the same length.
fn align_columns(rows: &[Vec<String>]) -> Vec<String> {
    let mut lines = vec![String::new(); rows.len()];
    for column_index in 0..rows[0].len() {
        let cells = rows.iter().map(|row| row[column_index].as_str());
        let column_width = cells.clone().map(str::width).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            let padding = " ".repeat(column_width - cell.width());
            *line += &match column_index {
                0 => format!("  {cell}{padding}"),
                _ => format!("  {padding}{cell}"),
            };
        }
    }
    lines
}
