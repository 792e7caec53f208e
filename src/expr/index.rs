//! Indexes that find the values equal to a requested one without comparing all of them.
//!
//! Equality of cells is not transitive: `true` equals both `1` and `2`. So an index gives only candidates,
//! which include every value that is equal or whose comparison fails, and the caller compares those.

use std::collections::HashMap;
use std::fmt;
use std::mem::{Discriminant, discriminant};
use std::sync::{Arc, OnceLock};

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};

use super::value::{
    NUMBER_TOLERANCE, contains_equal, format_value, get_number, is_ambiguous_number,
};
use crate::concurrency::Memo;
use crate::diagnostics::Result;

/// The indices of a list's values, by what they can be equal to. Each list of indices is ascending.
#[derive(Debug, Default)]
pub(super) struct ValueIndex {
    by_lowercase_text: HashMap<String, Vec<usize>, foldhash::fast::RandomState>,
    /// In ascending order of the number.
    by_number: Vec<(f64, Vec<usize>)>,
    all: Vec<usize>,
    booleans: Vec<usize>,
    /// Comparing one of `plain_numbers` with one of `ambiguous_numbers` is an error.
    plain_numbers: Vec<usize>,
    ambiguous_numbers: Vec<usize>,
}

/// A union of ascending lists of indices, which may overlap.
pub(super) struct Candidates<'a>(Vec<&'a [usize]>);

impl ValueIndex {
    pub(super) fn new(values: impl IntoIterator<Item = Value>) -> Self {
        let mut value_index = Self::default();
        let mut numbers = Vec::new();
        for (index, value) in values.into_iter().enumerate() {
            value_index.all.push(index);
            numbers.extend(get_number(&value).map(|number| (number, index)));
            if is_ambiguous_number(&value) {
                value_index.ambiguous_numbers.push(index);
            }
            let indices = match value.kind() {
                ValueKind::Bool => &mut value_index.booleans,
                ValueKind::Number => &mut value_index.plain_numbers,
                _ => value_index
                    .by_lowercase_text
                    .entry(format_value(&value).to_lowercase())
                    .or_default(),
            };
            indices.push(index);
        }
        // The sort is stable, so the indices of each number stay ascending.
        numbers.sort_by(|(left, _), (right, _)| left.total_cmp(right));
        value_index.by_number = numbers
            .chunk_by(|(left, _), (right, _)| left.total_cmp(right).is_eq())
            .map(|chunk| (chunk[0].0, chunk.iter().map(|(_, index)| *index).collect()))
            .collect();
        value_index
    }

    /// The values that may equal any of `choices`.
    pub(super) fn find_candidates(&self, choices: &[Value]) -> Candidates<'_> {
        let mut lists: Vec<&[usize]> = vec![&self.booleans];
        for choice in choices {
            match choice.kind() {
                ValueKind::Bool | ValueKind::Map => return Candidates(vec![&self.all]),
                ValueKind::Number => lists.push(&self.ambiguous_numbers),
                _ => {
                    let text = format_value(choice).to_lowercase();
                    lists.extend(self.by_lowercase_text.get(&text).map(Vec::as_slice));
                }
            }
            if is_ambiguous_number(choice) {
                lists.push(&self.plain_numbers);
            }
            if let Some(number) = get_number(choice) {
                let start = self
                    .by_number
                    .partition_point(|(other, _)| number - other > NUMBER_TOLERANCE);
                let nearby = self.by_number[start..]
                    .iter()
                    .take_while(|(other, _)| other - number <= NUMBER_TOLERANCE);
                lists.extend(nearby.map(|(_, indices)| indices.as_slice()));
            }
        }
        lists.retain(|list| !list.is_empty());
        Candidates(lists)
    }
}

impl Candidates<'_> {
    /// An upper bound on the number of indices.
    pub(super) fn get_max_count(&self) -> usize {
        self.0.iter().map(|list| list.len()).sum()
    }

    pub(super) fn contains_index(&self, index: usize) -> bool {
        self.0.iter().any(|list| list.binary_search(&index).is_ok())
    }

    /// The distinct indices, ascending.
    pub(super) fn collect_indices(&self) -> Vec<usize> {
        let mut indices = self.0.concat();
        indices.sort_unstable();
        indices.dedup();
        indices
    }
}

/// A list for which `in` takes constant time.
#[derive(Debug)]
pub(super) struct IndexedList {
    values: Vec<Value>,
    index: OnceLock<ValueIndex>,
}

impl IndexedList {
    pub(super) fn create_value(values: Vec<Value>) -> Value {
        Value::from_object(Self {
            values,
            index: OnceLock::new(),
        })
    }

    pub(super) fn contains_value(&self, value: &Value) -> Result<bool> {
        let indices = self
            .index
            .get_or_init(|| ValueIndex::new(self.values.iter().cloned()))
            .find_candidates(std::slice::from_ref(value))
            .collect_indices();
        contains_equal(indices.into_iter().map(|index| &self.values[index]), value)
    }
}

impl Object for IndexedList {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.values.get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.values.len())
    }
}

/// Two values have the same key only if every comparison treats them alike.
#[derive(Hash, PartialEq, Eq)]
pub(super) struct ExactKey {
    kind: Discriminant<ValueKind>,
    text: String,
    number_bits: Option<u64>,
    is_true: bool,
    is_ambiguous_number: bool,
}

impl ExactKey {
    pub(super) fn new(value: &Value) -> Self {
        Self {
            kind: discriminant(&value.kind()),
            text: value.to_string(),
            number_bits: get_number(value).map(f64::to_bits),
            is_true: value.is_true(),
            is_ambiguous_number: is_ambiguous_number(value),
        }
    }
}

/// Identifies an aggregate over the rows that match a filter.
#[derive(Hash, PartialEq, Eq)]
pub(super) struct SearchKey {
    pub function: &'static str,
    pub aggregated_field: Option<String>,
    /// Each field of the filter, with the values that it may have.
    pub conditions: Vec<(String, Vec<ExactKey>)>,
}

#[derive(Clone)]
pub(super) struct SearchResult {
    pub value: Value,
    pub has_matches: bool,
}

/// What the searches of one list of records have computed so far.
pub(super) struct SearchCache {
    /// One for each column, built by the first search that filters on it.
    pub column_indexes: Box<[OnceLock<ValueIndex>]>,
    pub results: Memo<SearchKey, Result<SearchResult>>,
}

impl SearchCache {
    pub(super) fn new(column_count: usize) -> Self {
        Self {
            column_indexes: (0..column_count).map(|_| OnceLock::new()).collect(),
            results: Memo::default(),
        }
    }
}

impl fmt::Debug for SearchCache {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("SearchCache")
    }
}

#[cfg(test)]
mod tests {
    use super::super::value::{StoredValue, compare_equal, create_formatted_value, parse_cell};
    use super::*;

    #[test]
    fn candidates_include_every_value_that_is_equal_or_fails_to_compare() {
        let cells = "|0|0.0|-0|1|7|007|07|7.0|+7|0,5|50%|0.5|1,234|1234|1 234|No|no|yes|true|Trap|TRAP|Ärger|äRGER";
        let mut values: Vec<Value> = cells.split('|').map(parse_cell).collect();
        values.extend([
            Value::from(true),
            Value::from(false),
            Value::from(()),
            Value::from(0.1 + 0.2),
            Value::from(0.3),
            Value::from(-0.0),
            Value::from("7"),
            Value::from(vec!["a", "b"]),
            Value::from_pairs([("a", 1), ("b", 2)]),
            Value::from_pairs([("b", 2), ("a", 1)]),
            create_formatted_value("7 VP", StoredValue::Number(7.0)),
            create_formatted_value("", StoredValue::Number(0.0)),
            create_formatted_value("1.000", StoredValue::AmbiguousNumber),
        ]);
        let value_index = ValueIndex::new(values.iter().cloned());
        for requested in &values {
            let candidates = value_index.find_candidates(std::slice::from_ref(requested));
            for (index, value) in values.iter().enumerate() {
                let is_different = matches!(compare_equal(value, requested), Ok(false));
                assert!(
                    is_different || candidates.contains_index(index),
                    "a search for {requested:?} misses {value:?}"
                );
            }
        }
    }

    #[test]
    fn unique_value_has_one_candidate() {
        let names = ValueIndex::new((0..1000).map(|number| format!("Card {number}").into()));
        let numbers = ValueIndex::new((0..1000).map(Value::from));
        for (value_index, requested) in [(names, "CARD 500"), (numbers, "0500")] {
            let candidates = value_index.find_candidates(&[requested.into()]);
            assert_eq!(candidates.collect_indices(), [500]);
        }
    }
}
