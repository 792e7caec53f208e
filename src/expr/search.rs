//! Selects the rows of a set that match a filter such as `type='land'`, and aggregates them.
//!
//! A search compares only the candidates of its most selective field. A search with many candidates keeps its
//! result. So a rule or template can search once for each piece in about linear time overall.

use std::sync::Arc;

use minijinja::value::{Kwargs, ValueKind};
use minijinja::{Error, State, Value};

use super::error::wrap_diagnostic;
use super::index::{Candidates, ExactKey, SearchKey, SearchResult, ValueIndex};
use super::records::{Record, Records};
use super::trace::EvaluationTrace;
use super::value::{check_size, contains_equal, format_value};
use crate::diagnostics::Result;

/// A search with at most this many candidates is cheaper to repeat than to look up.
const MAX_UNCACHED_CANDIDATE_COUNT: usize = 8;
const MAX_CACHED_RESULT_COUNT: usize = 20_000;
const MAX_TRACED_SEARCH_COUNT: usize = 16;
const ROWS_PER_STEP: usize = 8;

pub(super) struct Search<'a> {
    set: &'a Arc<Records>,
    conditions: Vec<Condition<'a>>,
}

/// One `field=value` of a filter.
struct Condition<'a> {
    field: &'a str,
    /// The requested value, after its items if it is a list.
    choices: Vec<Value>,
    candidates: Candidates<'a>,
}

impl<'a> Search<'a> {
    /// Each of `arguments` is a condition, except for those in `option_names`.
    pub(super) fn new(
        set: &'a Arc<Records>,
        arguments: &'a Kwargs,
        option_names: &[&str],
    ) -> std::result::Result<Self, Error> {
        let mut conditions = Vec::new();
        for field in arguments.args().filter(|name| !option_names.contains(name)) {
            let Some(column_index) = set.find_column(field)? else {
                continue;
            };
            let requested: Value = arguments.peek(field)?;
            check_size(&requested).map_err(wrap_diagnostic)?;
            let choices: Vec<Value> = match requested.kind() {
                ValueKind::Seq => requested.try_iter()?.chain([requested]).collect(),
                _ => vec![requested],
            };
            let candidates = set.search_cache.column_indexes[column_index]
                .get_or_init(|| ValueIndex::new(set.rows.iter().map(|row| row.get_field(field))))
                .find_candidates(&choices);
            conditions.push(Condition {
                field,
                choices,
                candidates,
            });
        }
        Ok(Self { set, conditions })
    }

    /// Calls `aggregate` with the matching rows, unless its result is cached. `function` and
    /// `aggregated_field` must identify what it computes.
    pub(super) fn aggregate_rows(
        &self,
        state: &mut State,
        function: &'static str,
        aggregated_field: Option<&str>,
        aggregate: impl FnOnce(Vec<&Arc<Record>>) -> Result<Value>,
    ) -> std::result::Result<Value, Error> {
        let candidate_count = self
            .find_fewest_candidates()
            .map_or(self.set.rows.len(), Candidates::get_max_count);
        // A cached result costs the same fuel, so that the order of evaluation cannot decide an error.
        state.consume_fuel((candidate_count / ROWS_PER_STEP) as u64)?;
        let compute_result = || -> Result<SearchResult> {
            let rows = self.find_rows()?;
            Ok(SearchResult {
                has_matches: !rows.is_empty(),
                value: aggregate(rows)?,
            })
        };
        let result = if candidate_count <= MAX_UNCACHED_CANDIDATE_COUNT {
            compute_result()
        } else {
            self.set.search_cache.results.get_or_compute_bounded(
                MAX_CACHED_RESULT_COUNT,
                self.create_key(function, aggregated_field),
                compute_result,
            )
        };
        let result = result.map_err(wrap_diagnostic)?;
        if !result.has_matches {
            self.trace_failure(state);
        }
        Ok(result.value)
    }

    /// Whether `row` has each requested text in the same letter case.
    pub(super) fn has_exact_text(&self, row: &Record) -> bool {
        self.conditions.iter().all(|condition| {
            condition
                .get_requested_text()
                .is_none_or(|text| format_value(&row.get_field(condition.field)) == text)
        })
    }

    fn find_fewest_candidates(&self) -> Option<&Candidates<'a>> {
        self.conditions
            .iter()
            .map(|condition| &condition.candidates)
            .min_by_key(|candidates| candidates.get_max_count())
    }

    fn find_rows(&self) -> Result<Vec<&'a Arc<Record>>> {
        let Some(candidates) = self.find_fewest_candidates() else {
            return Ok(self.set.rows.iter().collect());
        };
        let mut rows = Vec::new();
        for index in candidates.collect_indices() {
            let row = &self.set.rows[index];
            let is_candidate = |condition: &Condition| condition.candidates.contains_index(index);
            if self.conditions.iter().all(is_candidate) && self.matches_row(row)? {
                rows.push(row);
            }
        }
        Ok(rows)
    }

    fn matches_row(&self, row: &Record) -> Result<bool> {
        for Condition { field, choices, .. } in &self.conditions {
            let is_match = contains_equal(choices, &row.get_field(field))
                .map_err(|error| row.attach_span(error, field))?;
            if !is_match {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn create_key(&self, function: &'static str, aggregated_field: Option<&str>) -> SearchKey {
        let conditions = self.conditions.iter().map(|condition| {
            let choices = condition.choices.iter().map(ExactKey::new);
            (condition.field.to_owned(), choices.collect())
        });
        SearchKey {
            function,
            aggregated_field: aggregated_field.map(str::to_owned),
            conditions: conditions.collect(),
        }
    }

    /// Records the requested texts of a search without matches, since one may be misspelt.
    fn trace_failure(&self, state: &mut State) {
        let failed_searches = &mut state
            .get_or_insert_extension(EvaluationTrace::default())
            .failed_searches;
        for condition in &self.conditions {
            if let Some(text) = condition.get_requested_text()
                && failed_searches.len() < MAX_TRACED_SEARCH_COUNT
            {
                let set = Value::from_dyn_object(self.set.clone());
                failed_searches.push((set, condition.field.to_owned(), text.to_owned()));
            }
        }
    }
}

impl Condition<'_> {
    fn get_requested_text(&self) -> Option<&str> {
        self.choices.last()?.as_str()
    }
}
