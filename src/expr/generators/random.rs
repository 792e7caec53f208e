//! The seeded generator, and the functions `shuffle_list` and `sample_list`.
//!
//! Only the ChaCha20 key stream comes from a library. The ranges and shuffles of `rand` may change between
//! its releases.

use minijinja::value::ValueKind;
use minijinja::{Error, State, Value};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

use super::arguments::{collect_items, create_argument_error, to_whole_number};
use crate::expr::operators::require_defined;
use crate::expr::value::format_value;

pub(super) struct SeededGenerator(ChaCha20Rng);

impl SeededGenerator {
    pub(super) fn new(state: &State, seed: &Value) -> Result<Self, Error> {
        let encoding = encode_seed(seed)?;
        state.consume_fuel(encoding.len() as u64)?;
        let key: [u8; 32] = Sha256::digest(encoding.as_bytes()).into();
        Ok(Self(ChaCha20Rng::from_seed(key)))
    }

    /// Returns a uniform integer below `bound`, which must be from 1 to 2³².
    pub(super) fn draw_below(&mut self, bound: usize) -> usize {
        const WORD_RANGE: u64 = 1 << 32;
        let bound = bound as u64;
        // The words from the last multiple of `bound` on would favour small results.
        let accepted_range = WORD_RANGE - WORD_RANGE % bound;
        loop {
            let word = u64::from(self.0.next_u32());
            if word < accepted_range {
                return (word % bound) as usize;
            }
        }
    }

    /// Returns the first `count` items of a Fisher–Yates shuffle. `items` must have so many.
    pub(super) fn draw_items<T>(&mut self, mut items: Vec<T>, count: usize) -> Vec<T> {
        for index in 0..count {
            let offset = self.draw_below(items.len() - index);
            items.swap(index, index + offset);
        }
        items.truncate(count);
        items
    }
}

/// Seeds that print alike have one encoding, so a cell `7` and the number 7 give the same cards.
fn encode_seed(seed: &Value) -> Result<String, Error> {
    Ok(match require_defined(seed)?.kind() {
        ValueKind::Seq | ValueKind::Iterable => {
            let items = seed.try_iter()?.map(|item| encode_seed(&item));
            format!("[{}]", items.collect::<Result<String, Error>>()?)
        }
        ValueKind::Map => {
            let mut entries = Vec::new();
            for key in seed.try_iter()? {
                entries.push(encode_seed(&key)? + &encode_seed(&seed.get_item(&key)?)?);
            }
            entries.sort();
            format!("{{{}}}", entries.concat())
        }
        _ => {
            let text = format_value(seed);
            format!("{}:{text}", text.len())
        }
    })
}

pub(super) fn shuffle_list(state: &State, list: &Value, seed: &Value) -> Result<Vec<Value>, Error> {
    let items = collect_items(state, list, "shuffle_list")?;
    let count = items.len();
    Ok(SeededGenerator::new(state, seed)?.draw_items(items, count))
}

pub(super) fn sample_list(
    state: &State,
    list: &Value,
    count: &Value,
    seed: &Value,
) -> Result<Vec<Value>, Error> {
    let items = collect_items(state, list, "sample_list")?;
    let count = to_whole_number(count, "count", "sample_list")?;
    if count > items.len() {
        return Err(create_argument_error(
            format!(
                "`sample_list` cannot draw {count} items from a list of {}",
                items.len()
            ),
            "no item is drawn twice: lower the `count`, or lengthen the list",
        ));
    }
    Ok(SeededGenerator::new(state, seed)?.draw_items(items, count))
}
