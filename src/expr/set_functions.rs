//! The functions that take a set and a filter: `count`, `sum`, `find` and the statistics.

use std::collections::HashSet;
use std::sync::Arc;

use minijinja::value::Kwargs;
use minijinja::{Error, State, Value};

use super::error::wrap_diagnostic;
use super::index::IndexedList;
use super::probability::Draw;
use super::records::{Record, Records};
use super::search::Search;
use super::value::{GroupKey, format_value, from_f64, is_absent, to_number};
use crate::diagnostics::{self, Code, Diagnostic};

/// The keyword arguments of `get_probability` that are not fields.
const PROBABILITY_OPTIONS: [&str; 4] = ["draw_count", "at_least", "at_most", "exactly"];

pub(super) fn count_copies(state: &mut State, set: &Value, filter: Kwargs) -> Result<usize, Error> {
    let set = match (Records::from_value(state, set)?, set.len()) {
        (Some(records), _) => records,
        (None, Some(length)) if set.as_str().is_none() && filter.args().next().is_none() => {
            return Ok(length);
        }
        (None, _) => Records::from_argument(state, set, "count")?,
    };
    count_matches(state, &Search::new(&set, &filter, &[])?)
}

fn count_matches(state: &mut State, search: &Search) -> Result<usize, Error> {
    search
        .aggregate_rows(state, "count", None, |rows| Ok(sum_copies(&rows).into()))?
        .try_into()
}

fn sum_copies(rows: &[&Arc<Record>]) -> usize {
    rows.iter().map(|row| row.copies).sum()
}

/// Adds up `field` over the copies of `rows`.
fn sum_values(rows: &[&Arc<Record>], field: &str) -> diagnostics::Result<f64> {
    let mut total = 0.0;
    for row in rows {
        let addend =
            to_number(&row.get_field(field)).map_err(|error| row.attach_span(error, field))?;
        total += addend * row.copies as f64;
    }
    Ok(total)
}

/// Evaluates `function(set, field, **filter)`. `aggregate` gets the matching rows whose `field` is not blank.
fn aggregate_field(
    state: &mut State,
    function: &'static str,
    set: &Value,
    field: &str,
    filter: &Kwargs,
    aggregate: impl FnOnce(&[&Arc<Record>]) -> diagnostics::Result<Value>,
) -> Result<Value, Error> {
    let set = Records::from_argument(state, set, function)?;
    set.find_column(field)?;
    Search::new(&set, filter, &[])?.aggregate_rows(state, function, Some(field), |mut rows| {
        rows.retain(|row| !is_absent(&row.get_field(field)));
        aggregate(&rows)
    })
}

pub(super) fn sum_field(
    state: &mut State,
    set: &Value,
    field: &str,
    filter: Kwargs,
) -> Result<Value, Error> {
    aggregate_field(state, "sum", set, field, &filter, |rows| {
        sum_values(rows, field).map(from_f64)
    })
}

pub(super) fn get_average(
    state: &mut State,
    set: &Value,
    field: &str,
    filter: Kwargs,
) -> Result<Value, Error> {
    aggregate_field(state, "get_average", set, field, &filter, |rows| {
        if rows.is_empty() {
            let message = format!("`get_average` found no matching piece with a `{field}`");
            return Err(Diagnostic::new(Code::Expression, message)
                .add_hint("check the spelling of the filter's values; blank cells are left out"));
        }
        Ok(from_f64(sum_values(rows, field)? / sum_copies(rows) as f64))
    })
}

pub(super) fn get_distinct_values(
    state: &mut State,
    set: &Value,
    field: &str,
    filter: Kwargs,
) -> Result<Value, Error> {
    aggregate_field(state, "get_distinct_values", set, field, &filter, |rows| {
        let mut seen_keys = HashSet::new();
        let values = rows
            .iter()
            .map(|row| row.get_field(field))
            .filter(|value| seen_keys.insert(GroupKey::new(value)));
        Ok(IndexedList::create_value(values.collect()))
    })
}

pub(super) fn find_row(state: &mut State, set: &Value, filter: Kwargs) -> Result<Value, Error> {
    let set = Records::from_argument(state, set, "find")?;
    let search = Search::new(&set, &filter, &[])?;
    search.aggregate_rows(state, "find", None, |mut rows| {
        // Letter case decides between rows that differ in nothing else.
        if rows.len() > 1 && rows.iter().any(|row| search.has_exact_text(row)) {
            rows.retain(|row| search.has_exact_text(row));
        }
        if let [only] = rows[..] {
            return Ok(Value::from_dyn_object(Arc::clone(only)));
        }
        let message = format!(
            "`find` needs exactly one match in {}, but there are {}",
            set.describe(),
            rows.len()
        );
        Err(Diagnostic::new(Code::Expression, message)
            .add_hint("check the value's spelling, or add a field"))
    })
}

pub(super) fn get_probability(
    state: &mut State,
    set: &Value,
    arguments: Kwargs,
) -> Result<Value, Error> {
    let create_error = |message: &str, hint: &str| {
        wrap_diagnostic(Diagnostic::new(Code::Expression, message).add_hint(hint))
    };
    let set = Records::from_argument(state, set, "get_probability")?;
    let [draw_count, at_least, at_most, exactly] =
        PROBABILITY_OPTIONS.map(|name| get_count_option(&arguments, name));
    let draw_count = draw_count?.ok_or_else(|| {
        create_error(
            "`get_probability` needs `draw_count`",
            "write get_probability(deck, draw_count=7, type='land')",
        )
    })?;
    let match_counts = match (at_least?, at_most?, exactly?) {
        (None, None, None) => 1..=usize::MAX,
        (None, None, Some(count)) => count..=count,
        (min_count, max_count, None) => min_count.unwrap_or(0)..=max_count.unwrap_or(usize::MAX),
        _ => {
            return Err(create_error(
                "`exactly` cannot be combined with `at_least` or `at_most`",
                "remove one of them",
            ));
        }
    };
    let no_filter = Kwargs::from_iter(std::iter::empty::<(&str, Value)>());
    let copy_count = count_matches(state, &Search::new(&set, &no_filter, &[])?)?;
    if draw_count > copy_count {
        let message = format!(
            "`draw_count` is {draw_count}, but the number of copies in {} is {copy_count}",
            set.describe()
        );
        return Err(create_error(
            &message,
            "a copy is drawn at most once, so lower `draw_count`",
        ));
    }
    let draw = Draw {
        copy_count,
        match_count: count_matches(state, &Search::new(&set, &arguments, &PROBABILITY_OPTIONS)?)?,
        draw_count,
    };
    Ok(from_f64(draw.compute_probability(match_counts)))
}

/// The keyword argument `name`, which must be a whole number that is not negative.
fn get_count_option(arguments: &Kwargs, name: &str) -> Result<Option<usize>, Error> {
    if !arguments.has(name) {
        return Ok(None);
    }
    let value: Value = arguments.peek(name)?;
    let number = to_number(&value).map_err(wrap_diagnostic)?;
    if number < 0.0 || number.fract() != 0.0 {
        let message = format!(
            "`{name}` must be a whole number of 0 or more, not `{}`",
            format_value(&value)
        );
        return Err(wrap_diagnostic(
            Diagnostic::new(Code::Expression, message)
                .add_hint("`//` divides and rounds down, and `| round` rounds"),
        ));
    }
    Ok(Some(number as usize))
}

pub(super) fn is_connected(state: &State, board: &Value) -> Result<Value, Error> {
    let board = Records::from_argument(state, board, "connected")?;
    let create_error = || {
        wrap_diagnostic(Diagnostic::new(
            Code::Expression,
            format!("{} has no spaces to connect", board.describe()),
        ))
    };
    board
        .attributes
        .get("connected")
        .cloned()
        .ok_or_else(create_error)
}
