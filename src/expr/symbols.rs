//! Keeps the symbols of a set's colours distinct, where two colours are nearest to the same swatch.
//!
//! Only a colour that clashes gets another symbol, so that all other pieces match the ones in the box. It has
//! that symbol in every set, so that a player's pawns and cards agree.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use minijinja::{State, Value};

use super::palette::{SYMBOL_COUNT, parse_symbol_color, rank_symbols, select_symbol};
use super::value::format_value;

/// The name in scope of the result of [`resolve_symbol_clashes`]. No template can write it.
pub(crate) const SYMBOLS_VARIABLE: &str = "symbols()";

/// The filter `symbol`.
pub(super) fn get_symbol(state: &State, color: &Value) -> Value {
    let text = format_value(color);
    let find_replacement = || {
        let replacements = state.lookup(SYMBOLS_VARIABLE)?;
        let symbol = replacements
            .get_item(&parse_symbol_color(&text)?.into())
            .ok()?;
        (!symbol.is_undefined()).then_some(symbol)
    };
    find_replacement().unwrap_or_else(|| select_symbol(&text).into())
}

/// Returns a map from each RGB value that must not have its nearest symbol to the one that it has, or
/// `None` if there is no clash. `sets` yields the colours of each set.
pub(crate) fn resolve_symbol_clashes<'a>(
    sets: impl Iterator<Item = impl Iterator<Item = &'a Value>>,
) -> Option<Value> {
    let mut neighbors = BTreeMap::<u32, BTreeSet<u32>>::new();
    for values in sets {
        let texts: BTreeSet<_> = values.map(format_value).collect();
        let colors: BTreeSet<u32> = texts
            .iter()
            .filter_map(|text| parse_symbol_color(text))
            .collect();
        // With more colours than symbols, no assignment would tell the pieces apart.
        if colors.len() <= SYMBOL_COUNT {
            for color in &colors {
                neighbors.entry(*color).or_default().extend(&colors);
            }
        }
    }
    let is_free = |symbol: &str, color: u32, assigned: &HashMap<u32, &str>| {
        neighbors[&color]
            .iter()
            .all(|neighbor| assigned.get(neighbor) != Some(&symbol))
    };
    // The colour that is nearest to a swatch keeps its symbol.
    let mut colors: Vec<u32> = neighbors.keys().copied().collect();
    colors.sort_by_cached_key(|color| rank_symbols(*color)[0].0);
    let mut assigned = HashMap::new();
    let mut displaced_colors = Vec::new();
    for color in colors {
        let nearest_symbol = rank_symbols(color)[0].1;
        if is_free(nearest_symbol, color, &assigned) {
            assigned.insert(color, nearest_symbol);
        } else {
            displaced_colors.push(color);
        }
    }
    let mut replacements = Vec::new();
    for color in displaced_colors {
        let mut symbols = rank_symbols(color).into_iter().map(|(_, symbol)| symbol);
        if let Some(symbol) = symbols.find(|symbol| is_free(symbol, color, &assigned)) {
            assigned.insert(color, symbol);
            replacements.push((color, symbol));
        }
    }
    (!replacements.is_empty()).then(|| Value::from_pairs(replacements))
}
