//! The function `generate_combinations`.

use minijinja::{Error, State, Value};

use super::arguments::{check_limit, collect_items, to_whole_number};
use crate::limits;

/// Returns every subset of `size` items, in lexicographic order of their indices.
pub(super) fn generate_combinations(
    state: &State,
    list: &Value,
    size: &Value,
) -> Result<Vec<Value>, Error> {
    let items = collect_items(state, list, "generate_combinations")?;
    let size = to_whole_number(size, "size", "generate_combinations")?;
    let Some(max_offset) = items.len().checked_sub(size) else {
        return Ok(Vec::new());
    };
    let mut indices: Vec<usize> = (0..size).collect();
    let mut combinations: Vec<Value> = Vec::new();
    loop {
        let combination_count = combinations.len() + 1;
        check_limit(
            combination_count,
            limits::MAX_COPIES,
            "`generate_combinations` gives too many combinations",
        )?;
        check_limit(
            combination_count * size,
            limits::MAX_COMBINATION_ITEMS,
            "the lists from `generate_combinations` hold too many items in total",
        )?;
        state.consume_fuel(size as u64)?;
        combinations.push(indices.iter().map(|index| items[*index].clone()).collect());

        let can_advance = |position: &usize| indices[*position] < position + max_offset;
        let Some(position) = (0..size).rfind(can_advance) else {
            return Ok(combinations);
        };
        let first_index = indices[position] + 1;
        for (offset, index) in indices[position..].iter_mut().enumerate() {
            *index = first_index + offset;
        }
    }
}
