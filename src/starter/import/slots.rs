//! Chooses the column for each slot of the built-in card: name, text, type, cost, color and art.

use std::collections::HashMap;

use super::back_columns::BackColumn;
use super::images::{ImageFinder, PathPattern};
use super::plan::{SetPlan, is_identifier};
use super::statistics::ColumnStatistics;
use crate::face::built_in;
use crate::game::{BACK_PREFIX, is_private};
use crate::manifest::table::vocabulary::{
    ART_HEADERS, COLOR_HEADERS, COST_HEADERS, NAME_HEADERS, TEXT_HEADERS, TYPE_HEADERS,
};
use crate::manifest::table::{self, RowClassification, Table};
use crate::strings;

const SLOTS: [&str; 7] = ["name", "text", "type", "cost", "color", "art", "icon"];
/// A column with more characters than this in a cell holds no names, unless its header says so.
const MAX_NAME_LENGTH: usize = 70;
/// A first column with at most this many distinct texts holds types rather than names.
const MAX_CATEGORY_COUNT: usize = 5;
/// A list with no header gets its copies from a column of whole numbers up to this.
const MAX_GUESSED_QUANTITY: f64 = 50.0;

struct SlotAssigner<'a> {
    table: &'a Table,
    columns: &'a [ColumnStatistics<'a>],
    plan: &'a mut SetPlan,
    has_header: bool,
    /// The grid column in each slot.
    slots: HashMap<&'static str, usize>,
    /// Grid columns that are in no slot, and are not to get one.
    excluded_columns: Vec<usize>,
    back_columns: &'a [BackColumn],
}

pub(crate) fn assign_slots(
    table: &Table,
    back_columns: &[BackColumn],
    image_finder: &mut ImageFinder,
    plan: &mut SetPlan,
) {
    let columns = ColumnStatistics::compute_all(table);
    let mut assigner = SlotAssigner {
        table,
        columns: &columns,
        plan,
        has_header: table
            .grid
            .rows
            .iter()
            .any(|row| row.classification == RowClassification::Header),
        slots: HashMap::new(),
        excluded_columns: back_columns.iter().map(|back| back.index).collect(),
        back_columns,
    };
    for slot in SLOTS {
        let own_column = columns
            .iter()
            .find(|column| &*column.column.field == slot && column.filled_count > 0);
        assigner
            .slots
            .extend(own_column.map(|column| (slot, column.column.index)));
    }
    assigner.exclude_side_tables();
    assigner.assign_art(image_finder);
    assigner.assign_by_header("text", TEXT_HEADERS, |column| column.holds_text());
    assigner.assign_by_header("name", NAME_HEADERS, |column| {
        column.holds_text() && !column.holds_prose()
    });
    assigner.assign_by_header("type", TYPE_HEADERS, |_| true);
    assigner.assign_by_header("cost", COST_HEADERS, |_| true);
    assigner.assign_by_header("color", COLOR_HEADERS, |_| true);
    assigner.assign_name_by_content();
    assigner.assign_text_by_content();
    assigner.assign_quantity_by_content();
    for back_column in back_columns {
        assigner.assign_back_column(back_column, image_finder);
    }
    let slots = assigner.slots;
    // The framed card would be titled with its type, or with the set's name.
    let is_filled = |slot| {
        slots.get(slot).is_some_and(|index| {
            columns
                .iter()
                .any(|it| it.column.index == *index && it.is_mostly_filled())
        })
    };
    if !is_filled("name") {
        plan.front = "card-plain";
    }
    if is_filled("text") && !is_filled("name") && table.find_field("id").is_none() {
        plan.set_default(
            "id",
            "{{ text | slug }}".into(),
            "the cards have no names to be listed by".into(),
        );
    }
    plan.finish_columns(table);
}

impl<'a> SlotAssigner<'a> {
    fn iter_free_columns(&self) -> impl Iterator<Item = &'a ColumnStatistics<'a>> + use<'a, '_> {
        self.columns.iter().filter(|column| {
            let index = column.column.index;
            column.filled_count > 0
                && !self
                    .slots
                    .values()
                    .chain(&self.excluded_columns)
                    .any(|used| *used == index)
        })
    }

    fn assign(&mut self, slot: &'static str, column: &ColumnStatistics) {
        let table::Column {
            index,
            field,
            header,
        } = column.column;
        self.slots.insert(slot, *index);
        let label = if header.is_empty() {
            format!("column {}", strings::format_column_letters(*index))
        } else {
            format!("`{header}`")
        };
        let reason = format!("{label} seems to be the card's {slot}");
        if self.has_header && is_identifier(field) {
            self.plan
                .set_default(slot, format!("{{{{ {field} }}}}"), reason);
        } else {
            self.plan.rename_column(*index, slot.into(), reason);
        }
    }

    fn assign_by_header(
        &mut self,
        slot: &'static str,
        headers: &[&str],
        is_suitable: fn(&ColumnStatistics) -> bool,
    ) {
        let find_column = |header: &&str| {
            self.iter_free_columns()
                .find(|column| &*column.column.field == *header && is_suitable(column))
        };
        if let Some(column) = headers
            .iter()
            .find_map(find_column)
            .filter(|_| !self.slots.contains_key(slot))
        {
            self.assign(slot, column);
        }
    }

    /// Keeps off the card the columns of a legend or a tally, which an empty column parts from the list.
    fn exclude_side_tables(&mut self) {
        for group in self
            .columns
            .chunk_by(|left, right| left.column.index + 1 == right.column.index)
            .skip(1)
        {
            let is_sparse = |column: &ColumnStatistics| {
                !column.is_mostly_filled()
                    && !table::vocabulary::is_usual_header(&column.column.field)
                    && !self.excluded_columns.contains(&column.column.index)
            };
            let top_rows = || {
                self.table
                    .iter_pieces()
                    .take(self.columns[0].piece_count / 2)
            };
            // A side table starts at the top and ends early; a rare field is scattered.
            let is_at_top = |column: &ColumnStatistics| {
                top_rows()
                    .filter(|row| row.get_cell(column.column.index).is_some())
                    .count()
                    == column.filled_count
            };
            if group
                .iter()
                .all(|column| is_sparse(column) && is_at_top(column))
            {
                for column in group
                    .iter()
                    .filter(|column| column.filled_count > 0)
                    .map(|column| column.column)
                {
                    self.excluded_columns.push(column.index);
                    self.plan.rename_column(
                        column.index,
                        format!("_{}", column.field),
                        "the columns with `_` stand beside the list".into(),
                    );
                }
            }
        }
    }

    fn assign_art(&mut self, image_finder: &mut ImageFinder) {
        for column in self.columns.iter().filter(|column| column.text_count > 0) {
            if self
                .back_columns
                .iter()
                .any(|back| back.index == column.column.index)
            {
                continue;
            }
            let field = &*column.column.field;
            let names: Vec<&str> = self
                .table
                .iter_cells(column.column)
                .map(|cell| cell.text.as_str())
                .collect();
            let may_name_files =
                column.holds_pictures() || ART_HEADERS.contains(&field) || field == "icon";
            let pattern = may_name_files
                .then(|| image_finder.find_pattern(&names))
                .flatten();
            image_finder.add_images(&names, &pattern.clone().unwrap_or_default());
            let free_slot = ["art", "icon"].into_iter().find(|slot| {
                *slot == field || !self.slots.contains_key(slot) && !SLOTS.contains(&field)
            });
            let is_background = field
                .split('_')
                .any(|word| matches!(word, "back" | "bg" | "background"));
            let holds_urls =
                names.iter().filter(|name| name.contains("://")).count() * 2 > names.len();
            let free_slot = free_slot.filter(|_| !is_background && !holds_urls);
            match (
                pattern.filter(|pattern| *pattern != PathPattern::default()),
                free_slot,
            ) {
                _ if field.starts_with('_') => {}
                (_, None) if column.holds_pictures() || holds_urls && may_name_files => {
                    self.exclude_paths(column)
                }
                (Some(pattern), Some(slot)) => self.assign_pattern(slot, column, &pattern),
                (None, Some(slot)) if column.holds_pictures() && slot != field => {
                    self.assign(slot, column)
                }
                (None, _)
                    if field == "art"
                        && column.picture_count == 0
                        && !names.iter().all(|name| is_built_in_icon(name)) =>
                {
                    self.rename_art(column)
                }
                _ => {}
            }
        }
    }

    /// Treats a column of the back like the one that it replaces.
    fn assign_back_column(&mut self, back: &BackColumn, image_finder: &mut ImageFinder) {
        let mut columns = self.columns.iter();
        let Some(column) = columns.find(|column| column.column.index == back.index) else {
            return;
        };
        let replaces_slot = |slot: &str| {
            back.front_index.is_some() && self.slots.get(slot).copied() == back.front_index
                || column.column.field.strip_prefix(BACK_PREFIX) == Some(slot)
        };
        let image_slot = [("art", "back_art"), ("icon", "back_icon")]
            .into_iter()
            .find_map(|(slot, back_slot)| replaces_slot(slot).then_some(back_slot));
        let front_name = back
            .front_index
            .and_then(|index| self.plan.get_new_name(index))
            .map(str::to_owned);
        let is_front_private = front_name
            .as_ref()
            .is_some_and(|name| name.starts_with('_'));
        if let Some(slot) = image_slot {
            let cells = self.table.iter_cells(column.column);
            let names: Vec<&str> = cells.map(|cell| cell.text.as_str()).collect();
            let pattern = image_finder.find_pattern(&names).unwrap_or_default();
            image_finder.add_images(&names, &pattern);
            if is_front_private || pattern != PathPattern::default() {
                return self.assign_pattern(slot, column, &pattern);
            }
        } else if column.holds_pictures() || is_front_private {
            return self.exclude_paths(column);
        }
        let Some(name) = front_name.map(|name| format!("Back {name}")) else {
            return;
        };
        if strings::to_field_name(&name) != *column.column.field {
            let reason = format!(
                "`{}` follows the column that it replaces",
                column.column.header
            );
            self.plan.rename_column(back.index, name, reason);
        }
    }

    /// Keeps the card from listing paths or URLs as text.
    fn exclude_paths(&mut self, column: &ColumnStatistics) {
        let table::Column {
            index,
            field,
            header,
        } = column.column;
        self.slots.retain(|_, used| used != index);
        self.excluded_columns.push(*index);
        self.plan.rename_column(
            *index,
            format!("_{field}"),
            format!("`{header}` names pictures that the card cannot show"),
        );
    }

    /// Completes each cell to a path. The column itself is renamed, so that the card does not list it.
    fn assign_pattern(
        &mut self,
        slot: &'static str,
        column: &ColumnStatistics,
        PathPattern { prefix, suffix }: &PathPattern,
    ) {
        let table::Column {
            index,
            field,
            header,
        } = column.column;
        self.slots.insert(slot, *index);
        self.plan.rename_column(
            *index,
            format!("_{field}"),
            format!("`{header}` holds only a part of each path"),
        );
        let template =
            format!("{{% if _{field} %}}{prefix}{{{{ _{field} }}}}{suffix}{{% endif %}}");
        self.plan.set_default(
            slot,
            template,
            format!("`{header}` names files such as {prefix}*{suffix}"),
        );
    }

    /// A column `Art` that names no picture is a kind of card, as in German, or a note to the artist.
    fn rename_art(&mut self, column: &ColumnStatistics) {
        self.slots.remove("art");
        let has_type = self
            .columns
            .iter()
            .any(|other| TYPE_HEADERS.contains(&&*other.column.field));
        let is_type = !has_type && column.word_count <= 2 * column.text_count;
        if is_type {
            self.slots.insert("type", column.column.index);
        }
        self.excluded_columns.push(column.column.index);
        let name = if is_type { "type" } else { "Art note" };
        self.plan.rename_column(
            column.column.index,
            name.into(),
            format!("`{}` names no pictures", column.column.header),
        );
    }

    fn assign_name_by_content(&mut self) {
        // Names repeat in a list that has a row for each copy.
        let is_first =
            |column: &ColumnStatistics| column.column.index == self.columns[0].column.index;
        let is_suitable = |column: &&ColumnStatistics| {
            column.holds_text()
                && column.is_mostly_filled()
                && !column.holds_prose()
                && (!column.holds_categories()
                    || is_first(column) && column.distinct_texts.len() > MAX_CATEGORY_COUNT)
        };
        let has_name_word = |column: &&ColumnStatistics| {
            column.column.field.split('_').any(|word| {
                NAME_HEADERS[..5].contains(&word) || word.ends_with("name") && word != "filename"
            })
        };
        let candidates = || {
            self.iter_free_columns()
                .filter(is_suitable)
                .filter(|column| !is_private(&column.column.field))
        };
        let short_candidates =
            || candidates().filter(|column| column.max_length <= MAX_NAME_LENGTH);
        // An id is a name only if it is made of words.
        let is_code = |column: &&ColumnStatistics| {
            column
                .distinct_texts
                .iter()
                .filter(|text| text.contains(|c: char| c.is_ascii_digit()))
                .count()
                * 2
                > column.distinct_texts.len()
        };
        let column = candidates().find(has_name_word).or_else(|| {
            short_candidates()
                .filter(|column| !is_code(column))
                .min_by_key(|column| &*column.column.field == "id")
        });
        if let Some(column) = column.filter(|_| !self.slots.contains_key("name")) {
            self.assign("name", column);
        }
    }

    /// The only column of prose is the text, even if it is one that the card would not list, such as `Notes`.
    fn assign_text_by_content(&mut self) {
        let is_listed = |column: &&ColumnStatistics| {
            !is_private(&column.column.field) && !column.column.header.starts_with('#')
        };
        let listed_columns = || {
            self.iter_free_columns()
                .filter(is_listed)
                .filter(|column| column.holds_text())
        };
        let listed_prose: Vec<_> = listed_columns()
            .filter(|column| column.holds_prose())
            .collect();
        let column = match listed_prose[..] {
            [only] => Some(only),
            [] => {
                let unlisted = self
                    .iter_free_columns()
                    .filter(|column| !is_listed(column) && column.holds_text());
                let has_other_text = listed_columns().next().is_some();
                unlisted
                    .filter(|column| {
                        column.is_mostly_filled() && (column.holds_prose() || !has_other_text)
                    })
                    .max_by_key(|column| column.word_count)
            }
            _ => None,
        };
        if let Some(column) = column.filter(|_| !self.slots.contains_key("text")) {
            self.assign("text", column);
        }
    }

    /// In a list with no header, small whole numbers are the copies if they come first, or are the only numbers.
    fn assign_quantity_by_content(&mut self) {
        let numeric_columns: Vec<_> = self
            .iter_free_columns()
            .filter(|column| column.text_count == 0)
            .collect();
        let is_first =
            |column: &&ColumnStatistics| column.column.index == self.columns[0].column.index;
        let Some(column) = numeric_columns
            .first()
            .filter(|column| numeric_columns.len() == 1 || is_first(column))
        else {
            return;
        };
        let numbers: Vec<Option<f64>> = self
            .table
            .iter_cells(column.column)
            .map(table::Cell::get_number)
            .collect();
        let is_small = |number: &Option<f64>| {
            number.is_some_and(|it| it.fract() == 0.0 && (1.0..=MAX_GUESSED_QUANTITY).contains(&it))
        };
        let is_serial = numbers
            .array_windows()
            .all(|[above, below]| above.map(|number| number + 1.0) == *below);
        if !self.has_header && numbers.iter().all(is_small) && !is_serial {
            let letters = strings::format_column_letters(column.column.index);
            self.plan.rename_column(
                column.column.index,
                "count".into(),
                format!("column {letters} seems to be the number of copies"),
            );
        }
    }
}

fn is_built_in_icon(name: &str) -> bool {
    built_in::list_icons().any(|(icon, _)| icon == strings::to_slug(name))
}
