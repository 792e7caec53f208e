//! Tells the tabs that hold cards from those of rules, ideas, statistics and lookups.

use super::plan::ImportChoice;
use super::statistics::ColumnStatistics;
use crate::manifest::table::vocabulary::{NAME_HEADERS, is_usual_header};
use crate::manifest::table::{self, FormulaKind, QuantityColumn, SkippedTab, Table};
use crate::strings;

/// Words in the name of a tab that is about the game rather than part of it.
const NON_CARD_WORDS: &[&str] = &[
    "readme",
    "read",
    "instructions",
    "howto",
    "help",
    "about",
    "info",
    "rules",
    "rulebook",
    "regeln",
    "règles",
    "reglas",
    "notes",
    "notizen",
    "notas",
    "ideen",
    "idées",
    "brainstorm",
    "brainstorming",
    "todo",
    "changelog",
    "log",
    "history",
    "lookup",
    "lookups",
    "legend",
    "glossary",
    "keywords",
    "lists",
    "settings",
    "config",
    "defines",
    "constants",
    "variables",
    "totals",
    "overview",
    "analysis",
    "balance",
    "balancing",
    "calculations",
    "pivot",
    "playtest",
    "playtests",
    "feedback",
];
/// Words that mark even a tab of cards as not meant to print.
const DISCARD_WORDS: &[&str] = &[
    "ideas",
    "old",
    "backup",
    "archive",
    "archived",
    "unused",
    "removed",
    "cut",
    "rejected",
    "retired",
    "deprecated",
    "scratch",
    "stats",
    "statistics",
    "summary",
    "template",
    "templates",
];
/// A lookup table has at most this many columns.
const MAX_LOOKUP_COLUMN_COUNT: usize = 3;

struct TabProfile<'a> {
    table: &'a Table,
    columns: Vec<ColumnStatistics<'a>>,
    has_quantity: bool,
}

/// The tables that hold cards, and why each other tab does not. If none seems to, the likeliest is taken.
pub(crate) fn select_card_tabs(
    tables: Vec<Table>,
    hidden_tabs: &[SkippedTab],
) -> (Vec<Table>, Vec<ImportChoice>) {
    let mut reasons = match tables.len() {
        1 => vec![None],
        _ => assess_tabs(&tables),
    };
    if reasons.iter().all(Option::is_some) {
        let likeliest = (0..tables.len()).rev().max_by_key(|index| {
            (
                count_usual_columns(&tables[*index]),
                tables[*index].iter_pieces().count(),
            )
        });
        likeliest
            .into_iter()
            .for_each(|index| reasons[index] = None);
    }
    let mut card_tables = Vec::new();
    let mut choices = Vec::new();
    for (table, reason) in tables.into_iter().zip(reasons) {
        match reason {
            Some(reason) => choices.push(ImportChoice::SkippedTab {
                tab_name: table.get_source_name(),
                reason,
            }),
            None => card_tables.push(table),
        }
    }
    choices.extend(hidden_tabs.iter().map(|tab| ImportChoice::SkippedTab {
        tab_name: tab.name.clone(),
        reason: "it is hidden",
    }));
    (card_tables, choices)
}

/// For each table, the reason why it holds no cards, if there is one.
fn assess_tabs(tables: &[Table]) -> Vec<Option<&'static str>> {
    let profiles: Vec<TabProfile> = tables.iter().map(TabProfile::new).collect();
    let mut reasons: Vec<_> = profiles.iter().map(TabProfile::assess_alone).collect();
    for (index, profile) in profiles.iter().enumerate() {
        let others =
            || (0..profiles.len()).filter(|other| *other != index && reasons[*other].is_none());
        let reason = if others().any(|other| profile.is_lookup_for(&profiles[other])) {
            Some("it lists values that another tab uses")
        } else if others().any(|other| profile.is_repeated_in(&profiles[other], other < index)) {
            Some("its cards are also on another tab")
        } else {
            None
        };
        reasons[index] = reasons[index].or(reason);
    }
    reasons
}

fn count_usual_columns(table: &Table) -> usize {
    table
        .columns
        .iter()
        .filter(|column| is_usual_header(&column.field) && &*column.field != "notes")
        .count()
}

impl<'a> TabProfile<'a> {
    fn new(table: &'a Table) -> Self {
        let has_quantity = !matches!(
            table::find_quantity_column(table),
            QuantityColumn::Absent
                | QuantityColumn::Doubtful {
                    is_likely: false,
                    ..
                }
        );
        Self {
            table,
            columns: ColumnStatistics::compute_all(table),
            has_quantity,
        }
    }

    fn assess_alone(&self) -> Option<&'static str> {
        let name = strings::to_field_name(&self.table.get_source_name());
        let name_words = || name.split('_');
        // `Rules cards` are cards, and so is a tab `Legend` with a name, a text and a quantity for each.
        let names_cards = name_words().any(|word| matches!(word, "card" | "cards" | "deck"));
        let looks_like_cards =
            names_cards || self.has_quantity && count_usual_columns(self.table) > 2;
        let has_other_purpose = name_words().any(|word| {
            DISCARD_WORDS.contains(&word) || NON_CARD_WORDS.contains(&word) && !looks_like_cards
        });
        let cells = || self.table.iter_pieces().flat_map(|row| &row.cells);
        let aggregate_count = cells()
            .filter(|cell| {
                matches!(
                    cell.get_metadata().formula,
                    Some(FormulaKind::Aggregate | FormulaKind::ColumnTotal)
                )
            })
            .count();
        let has_usual_columns = count_usual_columns(self.table) > 0;
        if self.table.iter_pieces().next().is_none() {
            Some("it has no rows below its header")
        } else if has_other_purpose {
            Some("its name says that it holds something else")
        } else if aggregate_count * 3 > cells().count() {
            Some("it holds statistics")
        } else if !has_usual_columns && !self.has_quantity && !self.has_regular_rows() {
            Some("it has no header of a card list")
        } else {
            None
        }
    }

    /// Whether its header is undoubted, and most rows fill several columns, one of them with text.
    fn has_regular_rows(&self) -> bool {
        let has_header = self
            .table
            .grid
            .rows
            .iter()
            .any(|row| row.classification == table::RowClassification::Header);
        let filled_columns: Vec<_> = self
            .columns
            .iter()
            .filter(|column| column.is_mostly_filled() && !column.column.header.is_empty())
            .collect();
        has_header
            && filled_columns.len() > 1
            && filled_columns.iter().any(|column| column.holds_text())
    }

    /// The column of names, or else the first of mostly distinct texts.
    fn get_key_column(&self) -> Option<&ColumnStatistics<'a>> {
        let text_columns = || {
            self.columns
                .iter()
                .filter(|column| column.holds_text() && column.is_mostly_filled())
        };
        let name_column =
            text_columns().find(|column| NAME_HEADERS.contains(&&*column.column.field));
        name_column.or_else(|| text_columns().find(|column| !column.holds_categories()))
    }

    /// Whether `other` refers to this tab's rows from a column that is not its own key.
    fn is_lookup_for(&self, other: &Self) -> bool {
        let Some(key) = self.get_key_column() else {
            return false;
        };
        let other_key_index = other.get_key_column().map(|column| column.column.index);
        let refers_here = |column: &ColumnStatistics| {
            let shared_count = column
                .distinct_texts
                .intersection(&key.distinct_texts)
                .count();
            Some(column.column.index) != other_key_index
                && shared_count > 0
                && shared_count * 4 >= column.distinct_texts.len() * 3
        };
        !self.has_quantity
            && self.columns.len() <= MAX_LOOKUP_COLUMN_COUNT
            && other.columns.iter().any(refers_here)
    }

    /// Whether nearly all its names are on `other` too. Of two tabs with the same names, the earlier is kept.
    fn is_repeated_in(&self, other: &Self, is_other_earlier: bool) -> bool {
        let Some((own, theirs)) = self.get_key_column().zip(other.get_key_column()) else {
            return false;
        };
        let shared_count = own
            .distinct_texts
            .intersection(&theirs.distinct_texts)
            .count();
        let is_covered =
            |column: &ColumnStatistics| shared_count * 10 >= column.distinct_texts.len() * 9;
        shared_count > 2 && is_covered(own) && (is_other_earlier || !is_covered(theirs))
    }
}
