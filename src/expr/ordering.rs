//! The filters that order items. MiniJinja's order by kind first, which puts `1.50` after `10`.

use minijinja::value::{Kwargs, ValueKind};
use minijinja::{Environment, Error, State, Value, filters};

use super::error::wrap_diagnostic;
use super::operators::{consume_fuel, require_defined};
use super::value::{format_value, from_f64, get_number, to_number};

pub(crate) fn register_ordering_filters(environment: &mut Environment<'static>) {
    environment.add_filter("sort", sort_items);
    environment.add_filter("min", |state: &State, list: &Value, options: Kwargs| {
        find_extreme(state, list, &options, false)
    });
    environment.add_filter("max", |state: &State, list: &Value, options: Kwargs| {
        find_extreme(state, list, &options, true)
    });
    environment.add_filter("sum", sum_items);
    environment.add_filter(
        "groupby",
        |state: &State, list: Value, attribute: Option<&str>, options: Kwargs| {
            consume_fuel(state, [&list])?;
            let mut groups: Vec<Value> = filters::groupby(list, attribute, options)?
                .try_iter()?
                .collect();
            groups.sort_by_cached_key(|group| {
                create_sort_key(&group.get_item_by_index(0).unwrap_or_default(), false)
            });
            Ok::<_, Error>(groups)
        },
    );
}

fn sort_items(state: &State, list: &Value, options: Kwargs) -> Result<Vec<Value>, Error> {
    consume_fuel(state, [list])?;
    let attributes: Option<&str> = options.get("attribute")?;
    let is_reversed = options.get::<Option<bool>>("reverse")?.unwrap_or(false);
    let is_case_sensitive = options
        .get::<Option<bool>>("case_sensitive")?
        .unwrap_or(false);
    options.assert_all_used()?;
    let mut keyed_items = Vec::new();
    for item in require_defined(list)?.try_iter()? {
        let get_key = |path: &str| {
            Ok(create_sort_key(
                &get_path(&item, path.trim())?,
                is_case_sensitive,
            ))
        };
        let keys = attributes
            .unwrap_or_default()
            .split(',')
            .map(get_key)
            .collect::<Result<Vec<_>, Error>>()?;
        keyed_items.push((keys, item));
    }
    keyed_items.sort_by(|(a, _), (b, _)| if is_reversed { b.cmp(a) } else { a.cmp(b) });
    Ok(keyed_items.into_iter().map(|(_, item)| item).collect())
}

/// The least or greatest of a list of numbers, or the item whose `attribute` is.
fn find_extreme(
    state: &State,
    list: &Value,
    options: &Kwargs,
    is_max: bool,
) -> Result<Value, Error> {
    consume_fuel(state, [list])?;
    let attribute: Option<&str> = options.get("attribute")?;
    let is_case_sensitive = options
        .get::<Option<bool>>("case_sensitive")?
        .unwrap_or(false);
    options.assert_all_used()?;
    let mut extreme: Option<(Value, Value)> = None;
    for item in list.try_iter()? {
        let (key, item) = match attribute {
            Some(path) => (
                create_sort_key(&get_path(&item, path)?, is_case_sensitive),
                item,
            ),
            None => {
                let number = from_f64(to_number(require_defined(&item)?).map_err(wrap_diagnostic)?);
                (number.clone(), number)
            }
        };
        if extreme
            .as_ref()
            .is_none_or(|(best, _)| if is_max { key > *best } else { key < *best })
        {
            extreme = Some((key, item));
        }
    }
    Ok(extreme.map(|(_, item)| item).unwrap_or_default())
}

fn sum_items(
    state: &State,
    list: &Value,
    attribute: Option<&str>,
    start: Option<Value>,
    options: Kwargs,
) -> Result<Value, Error> {
    consume_fuel(state, [list])?;
    let attribute = attribute.or(options.get("attribute")?).unwrap_or_default();
    let start = start.or(options.get("start")?);
    options.assert_all_used()?;
    let mut total = start
        .map_or(Ok(0.0), |start| to_number(&start))
        .map_err(wrap_diagnostic)?;
    for item in list.try_iter()? {
        total +=
            to_number(require_defined(&get_path(&item, attribute)?)?).map_err(wrap_diagnostic)?;
    }
    Ok(from_f64(total))
}

/// Follows a path such as `size.0`. The empty path is the item itself.
fn get_path(item: &Value, path: &str) -> Result<Value, Error> {
    path.split('.')
        .filter(|part| !part.is_empty())
        .try_fold(item.clone(), |value, part| match part.parse() {
            Ok(index) => value.get_item_by_index(index),
            Err(_) => value.get_attr(part),
        })
}

/// Numbers come before text.
fn create_sort_key(value: &Value, is_case_sensitive: bool) -> Value {
    match (get_number(value), value.kind()) {
        (Some(number), _) => from_f64(number),
        (None, ValueKind::String | ValueKind::Plain) if is_case_sensitive => {
            format_value(value).as_ref().into()
        }
        (None, ValueKind::String | ValueKind::Plain) => format_value(value).to_lowercase().into(),
        _ => value.clone(),
    }
}
