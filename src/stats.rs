//! The make-up of a game's sets by the values of their fields, weighted by copies. Formats no text.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::expr::{self, Draw, GroupKey};
use crate::game::{Game, Piece, Set};

/// A field with more distinct values is shown only on request.
const MAX_DEFAULT_VALUE_COUNT: usize = 20;

pub(crate) struct StatsOptions {
    /// Empty selects every set that has all of `fields`.
    pub set_keys: Vec<String>,
    /// Empty selects each field that groups the pieces of a set.
    pub fields: Vec<String>,
    /// The size of the hand for which probabilities are computed.
    pub draw_count: Option<usize>,
}

#[derive(Serialize)]
pub(crate) struct GameStats {
    #[serde(rename = "game")]
    pub game_name: String,
    #[serde(rename = "players")]
    pub player_count: u32,
    pub draw_count: Option<usize>,
    pub sets: Vec<SetStats>,
}

#[derive(Serialize)]
pub(crate) struct SetStats {
    #[serde(rename = "name")]
    pub key: String,
    pub title: String,
    pub piece_count: usize,
    pub copy_count: usize,
    /// One for each field, and then one for the requested fields together if there are several.
    pub breakdowns: Vec<Breakdown>,
}

/// A partition of a set by the values of `fields`.
#[derive(Serialize)]
pub(crate) struct Breakdown {
    pub fields: Vec<String>,
    /// As `get_average` gives it. `None` unless there is one field, whose values are numbers or blank.
    pub average: Option<f64>,
    /// Only those with pieces. For each field: numbers ascending, then texts by descending copies, then blank.
    pub groups: Vec<Group>,
}

#[derive(Serialize)]
pub(crate) struct Group {
    /// The value of each field, as its first piece spells it.
    pub values: Vec<String>,
    pub piece_count: usize,
    pub copy_count: usize,
    /// Of the set's copies, from 0 to 1.
    pub share: f64,
    /// Of at least one copy in a hand. `None` without a draw count, or if the set has fewer copies than that.
    pub probability: Option<f64>,
}

/// # Errors
/// `options` names a set or field that the game lacks, or a hand that is larger than every selected set.
pub(crate) fn compute_stats(game: &Game, options: &StatsOptions) -> Result<GameStats> {
    let sets = select_sets(game, options)?;
    let max_copy_count = sets.iter().map(|set| set.total()).max().unwrap_or(0);
    if let Some(draw_count) = options.draw_count.filter(|count| *count > max_copy_count) {
        let message = format!(
            "the draw count is {draw_count}, but the number of copies in a set is at most {max_copy_count}"
        );
        return Err(Diagnostic::new(Code::Usage, message)
            .add_hint("a copy is drawn at most once, so lower the draw count"));
    }
    Ok(GameStats {
        game_name: game.name.clone(),
        player_count: game.players,
        draw_count: options.draw_count,
        sets: sets
            .into_iter()
            .map(|set| compute_set_stats(set, options))
            .collect(),
    })
}

fn select_sets<'a>(game: &'a Game, options: &StatsOptions) -> Result<Vec<&'a Set>> {
    let find_missing_field = |set: &Set| {
        let mut fields = options.fields.iter();
        fields.find(|field| !set.columns.contains_key(field.as_str()))
    };
    let mut sets = Vec::new();
    for key in options.set_keys.iter().collect::<IndexSet<_>>() {
        let set = game.set(key).ok_or_else(|| {
            Diagnostic::new(Code::Usage, format!("the game has no set `{key}`"))
                .suggest_name(key, game.sets.iter().map(|set| &set.key))
        })?;
        if let Some(field) = find_missing_field(set) {
            let message = format!("`{key}` has no field `{field}`");
            return Err(
                Diagnostic::new(Code::Usage, message).suggest_name(field, set.columns.keys())
            );
        }
        sets.push(&**set);
    }
    if options.set_keys.is_empty() {
        let all_sets = game.sets.iter().map(|set| &**set);
        sets.extend(all_sets.filter(|set| find_missing_field(set).is_none()));
    }
    if sets.is_empty() && !options.fields.is_empty() {
        return Err(create_unknown_fields_error(game, &options.fields));
    }
    Ok(sets)
}

fn create_unknown_fields_error(game: &Game, fields: &[String]) -> Diagnostic {
    let columns = game.sets.iter().flat_map(|set| set.columns.keys());
    let known_fields: IndexSet<&str> = columns.map(|field| &**field).collect();
    match fields
        .iter()
        .find(|field| !known_fields.contains(field.as_str()))
    {
        Some(field) => Diagnostic::new(Code::Usage, format!("no set has the field `{field}`"))
            .suggest_name(field, known_fields),
        None => {
            let message = format!("no set has both `{}`", fields.join("` and `"));
            Diagnostic::new(Code::Usage, message).add_hint("name fields of one set")
        }
    }
}

fn compute_set_stats(set: &Set, options: &StatsOptions) -> SetStats {
    let fields: Vec<&str> = if options.fields.is_empty() {
        list_default_fields(set)
    } else {
        options.fields.iter().map(String::as_str).collect()
    };
    let columns: Vec<Column> = fields.iter().map(|field| Column::new(set, field)).collect();
    let mut column_groups: Vec<&[Column]> = columns.chunks(1).collect();
    if options.fields.len() > 1 {
        column_groups.push(&columns);
    }
    SetStats {
        key: set.key.clone(),
        title: set.title.clone(),
        piece_count: set.pieces.len(),
        copy_count: set.total(),
        breakdowns: column_groups
            .into_iter()
            .map(|columns| compute_breakdown(set, columns, options.draw_count))
            .collect(),
    }
}

/// The public fields with a few values that are numbers or that pieces share, or else `name`.
fn list_default_fields(set: &Set) -> Vec<&str> {
    let mut fields = Vec::new();
    let mut name_field = None;
    for field in set.columns.keys().map(|field| &**field) {
        let pieces = set.pieces.iter();
        let keys: Vec<_> = pieces
            .map(|piece| GroupKey::new(&get_field(piece, field)))
            .collect();
        let distinct_keys: HashSet<_> = keys.iter().collect();
        if set.is_private_column(field)
            || !(2..=MAX_DEFAULT_VALUE_COUNT).contains(&distinct_keys.len())
        {
            continue;
        }
        let filled_count = keys.iter().filter(|key| **key != GroupKey::Blank).count();
        let value_count = distinct_keys
            .iter()
            .filter(|key| ***key != GroupKey::Blank)
            .count();
        // Names and rules texts repeat now and then, but far less than this.
        let is_shared = value_count * 4 <= filled_count * 3;
        if is_shared || keys.iter().any(|key| key.get_number().is_some()) {
            fields.push(field);
        } else if field == "name" {
            name_field = Some(field);
        }
    }
    if fields.is_empty() {
        fields.extend(name_field);
    }
    fields
}

fn get_field(piece: &Piece, field: &str) -> expr::Value {
    piece
        .fields
        .get(field)
        .cloned()
        .unwrap_or_else(expr::create_blank)
}

/// The distinct values of one field, in the order of [`Breakdown::groups`].
struct Column<'a> {
    field: &'a str,
    values: IndexMap<GroupKey, DistinctValue>,
}

struct DistinctValue {
    text: String,
    copy_count: usize,
}

impl<'a> Column<'a> {
    fn new(set: &Set, field: &'a str) -> Self {
        let mut values = IndexMap::new();
        for piece in &set.pieces {
            let value = get_field(piece, field);
            let distinct_value =
                values
                    .entry(GroupKey::new(&value))
                    .or_insert_with(|| DistinctValue {
                        text: expr::format_value(&value).into_owned(),
                        copy_count: 0,
                    });
            distinct_value.copy_count += piece.count;
        }
        values.sort_by(|left_key, left, right_key, right| {
            let get_rank = |key: &GroupKey, value: &DistinctValue| {
                (*key == GroupKey::Blank, Reverse(value.copy_count))
            };
            match (left_key.get_number(), right_key.get_number()) {
                (Some(left), Some(right)) => left.total_cmp(&right),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => get_rank(left_key, left).cmp(&get_rank(right_key, right)),
            }
        });
        Self { field, values }
    }

    fn get_value_index(&self, piece: &Piece) -> usize {
        self.values
            .get_index_of(&GroupKey::new(&get_field(piece, self.field)))
            .expect("the column has the value of each piece")
    }

    fn compute_average(&self) -> Option<f64> {
        let mut total = 0.0;
        let mut copy_count = 0;
        for (key, value) in self
            .values
            .iter()
            .filter(|(key, _)| **key != GroupKey::Blank)
        {
            total += key.get_number()? * value.copy_count as f64;
            copy_count += value.copy_count;
        }
        (copy_count > 0).then(|| total / copy_count as f64)
    }
}

fn compute_breakdown(set: &Set, columns: &[Column], draw_count: Option<usize>) -> Breakdown {
    let set_copy_count = set.total();
    let mut pieces_by_indices = BTreeMap::<Vec<usize>, Vec<&Piece>>::new();
    for piece in &set.pieces {
        let value_indices = columns.iter().map(|column| column.get_value_index(piece));
        pieces_by_indices
            .entry(value_indices.collect())
            .or_default()
            .push(piece);
    }
    let groups = pieces_by_indices
        .into_iter()
        .map(|(value_indices, pieces)| {
            let copy_count = pieces.iter().map(|piece| piece.count).sum();
            let draw = draw_count
                .filter(|draw_count| *draw_count <= set_copy_count)
                .map(|draw_count| Draw {
                    copy_count: set_copy_count,
                    match_count: copy_count,
                    draw_count,
                });
            let values = columns.iter().zip(value_indices);
            Group {
                values: values
                    .map(|(column, index)| column.values[index].text.clone())
                    .collect(),
                piece_count: pieces.len(),
                copy_count,
                share: copy_count as f64 / set_copy_count as f64,
                probability: draw.map(|draw| draw.compute_probability(1..=usize::MAX)),
            }
        });
    Breakdown {
        fields: columns
            .iter()
            .map(|column| column.field.to_owned())
            .collect(),
        average: match columns {
            [column] => column.compute_average(),
            _ => None,
        },
        groups: groups.collect(),
    }
}
