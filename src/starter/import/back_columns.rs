//! Recognizes a list of double-faced cards, by columns such as `Back Name` or `Name (back)` beside `Name`.

use super::plan::SetPlan;
use super::statistics::ColumnStatistics;
use crate::game::{BACK_PREFIX, is_private};
use crate::manifest::table::vocabulary::{ART_HEADERS, COLOR_HEADERS};
use crate::manifest::table::{Column, Table};
use crate::strings;

/// A column of the back.
pub(super) struct BackColumn {
    /// Its position in the grid.
    pub index: usize,
    /// The position of the column that it replaces, if there is one.
    pub front_index: Option<usize>,
}

/// If `table` lists double-faced cards, sets `back = "front"`, renames the columns of both faces to `Name`
/// and `Back Name`, in `plan` and in `table`, and returns those of the back.
pub(super) fn assign_back_columns(table: &mut Table, plan: &mut SetPlan) -> Vec<BackColumn> {
    let Some(evidence) = find_replacing_column(table) else {
        return Vec::new();
    };
    let reason = format!("`{}` seems to describe a second face", evidence.header);
    plan.set("back", "front", reason);
    for position in 0..table.columns.len() {
        let column = &table.columns[position];
        let back_header = remove_face_word(column, "back").map(|header| format!("Back {header}"));
        let Some(header) = back_header.or_else(|| remove_face_word(column, "front")) else {
            continue;
        };
        let field = strings::to_field_name(&header);
        if table.columns.iter().all(|other| *other.field != *field) {
            let reason = "on the back, `Back Name` replaces `Name`, and so for any column";
            plan.rename_column(column.index, header.clone(), reason.into());
            table.columns[position].field = field.into();
            table.columns[position].header = header;
        }
    }
    let create_back_column = |column: &Column| {
        let replaced_field = column.field.strip_prefix(BACK_PREFIX)?;
        let front = table
            .columns
            .iter()
            .find(|other| &*other.field == replaced_field);
        Some(BackColumn {
            index: column.index,
            front_index: front.map(|front| front.index),
        })
    };
    table
        .columns
        .iter()
        .filter_map(create_back_column)
        .collect()
}

/// Finds a column of the back that has a counterpart on the front. A picture or a colour does not count,
/// since an ordinary back has those too.
fn find_replacing_column(table: &Table) -> Option<&Column> {
    let is_replacing = |statistics: &&ColumnStatistics| {
        let Some(header) = remove_face_word(statistics.column, "back") else {
            return false;
        };
        let field = strings::to_field_name(&header);
        let is_counterpart = |other: &Column| {
            let front_header = remove_face_word(other, "front");
            *other.field == *field
                || front_header.is_some_and(|header| strings::to_field_name(&header) == field)
        };
        // `Card Back` names a design, even beside a column `Card`.
        let is_design = statistics.holds_pictures()
            || [ART_HEADERS, COLOR_HEADERS, &["icon", "card"]]
                .iter()
                .any(|headers| headers.contains(&field.as_str()));
        statistics.filled_count > 0
            && !is_design
            && !is_private(&field)
            && table.columns.iter().any(is_counterpart)
    };
    let columns = ColumnStatistics::compute_all(table);
    columns
        .iter()
        .find(is_replacing)
        .map(|statistics| statistics.column)
}

/// Returns the header of a public `column` without `face`, if that is its first or last word.
fn remove_face_word(column: &Column, face: &str) -> Option<String> {
    let header = column.header.trim();
    if header.starts_with(['_', '#']) {
        return None;
    }
    let is_separator =
        |character: char| character.is_whitespace() || "()[]_-:.,/（）［］：".contains(character);
    let mut words: Vec<&str> = header
        .split(is_separator)
        .filter(|word| !word.is_empty())
        .collect();
    let last_index = words.len().checked_sub(1).filter(|index| *index > 0)?;
    let mut indices = [0, last_index].into_iter();
    words.remove(indices.find(|index| words[*index].eq_ignore_ascii_case(face))?);
    Some(words.join(" "))
}
