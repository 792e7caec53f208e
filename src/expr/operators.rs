//! Operators that treat cells as a spreadsheet does. Each is a filter whose name no template can write,
//! and `bytecode` puts it in place of MiniJinja's own.

use std::cmp::Ordering;

use minijinja::value::ValueKind;
use minijinja::{Environment, Error, State, Value};

use super::error::wrap_diagnostic;
use super::index::IndexedList;
use super::names::convert_header_to_field;
use super::records::{LookupTable, Record, Records};
use super::trace::{Comparison, EvaluationTrace};
use super::value::{
    NUMBER_TOLERANCE, check_size, compare_equal, contains_equal, format_value, format_with_styles,
    from_f64, get_number, is_blank, to_number,
};
use crate::diagnostics::{Code, Diagnostic};
use crate::limits;

pub(crate) const NEGATE: &str = "-x";
pub(crate) const CONCATENATE: &str = "~";
pub(crate) const CONTAINS: &str = "∈";
pub(crate) const REQUIRED_ITEM: &str = "[]";
pub(crate) const OPTIONAL_ITEM: &str = "[?]";

type Arithmetic = fn(f64, f64) -> f64;

const ARITHMETIC: [(&str, Arithmetic); 7] = [
    ("+", |a, b| a + b),
    ("-", |a, b| a - b),
    ("*", |a, b| a * b),
    ("/", |a, b| a / b),
    ("//", |a, b| (a / b).floor()),
    ("%", f64::rem_euclid),
    ("**", libm::pow),
];

#[derive(Clone, Copy)]
pub(crate) struct ComparisonOperator {
    pub operator: &'static str,
    /// The filter for a link of a chain such as `1 < x < 5`, which also returns its right operand.
    pub chained_filter: &'static str,
    /// MiniJinja's name for the operator.
    pub debug_name: &'static str,
    /// The tests that `select` and `selectattr` know it by.
    test_names: &'static [&'static str],
}

pub(crate) const COMPARISONS: [ComparisonOperator; 6] = [
    ComparisonOperator {
        operator: "==",
        chained_filter: "==…",
        debug_name: "Eq",
        test_names: &["==", "eq", "equalto"],
    },
    ComparisonOperator {
        operator: "!=",
        chained_filter: "!=…",
        debug_name: "Ne",
        test_names: &["!=", "ne"],
    },
    ComparisonOperator {
        operator: "<",
        chained_filter: "<…",
        debug_name: "Lt",
        test_names: &["<", "lt", "lessthan"],
    },
    ComparisonOperator {
        operator: "<=",
        chained_filter: "<=…",
        debug_name: "Lte",
        test_names: &["<=", "le"],
    },
    ComparisonOperator {
        operator: ">",
        chained_filter: ">…",
        debug_name: "Gt",
        test_names: &[">", "gt", "greaterthan"],
    },
    ComparisonOperator {
        operator: ">=",
        chained_filter: ">=…",
        debug_name: "Gte",
        test_names: &[">=", "ge"],
    },
];

pub(crate) fn register_operators(environment: &mut Environment<'static>) {
    for (operator, apply) in ARITHMETIC {
        environment.add_filter(
            operator,
            move |state: &State, left: &Value, right: &Value| {
                consume_fuel(state, [left, right])?;
                calculate(left, operator, apply, right)
            },
        );
    }
    for ComparisonOperator {
        operator,
        chained_filter,
        test_names,
        ..
    } in COMPARISONS
    {
        environment.add_filter(
            operator,
            move |state: &mut State, left: &Value, right: &Value| {
                compare_and_trace(state, left, operator, right)
            },
        );
        environment.add_filter(
            chained_filter,
            move |state: &mut State, left: &Value, right: &Value| {
                compare_and_trace(state, left, operator, right)
                    .map(|is_true| vec![Value::from(is_true), right.clone()])
            },
        );
        for name in test_names {
            environment.add_test(*name, move |left: &Value, right: &Value| {
                compare_values(left, operator, right)
            });
        }
    }
    environment.add_filter(NEGATE, |value: &Value| {
        calculate(&Value::from(0), "-", |a, b| a - b, value)
    });
    environment.add_filter(OPTIONAL_ITEM, get_item);
    environment.add_filter(REQUIRED_ITEM, get_required_item);
    environment.add_filter(CONCATENATE, concatenate);
    environment.add_filter(CONTAINS, is_in);
    environment.add_test("in", is_in);
}

fn concatenate(state: &State, left: &Value, right: &Value) -> Result<String, Error> {
    consume_fuel(state, [left, right])?;
    Ok([
        format_with_styles(require_defined(left)?),
        format_with_styles(require_defined(right)?),
    ]
    .concat())
}

fn is_in(state: &State, item: &Value, container: &Value) -> Result<bool, Error> {
    let item = require_defined(item)?;
    if let Some(table) = container.downcast_object_ref::<LookupTable>() {
        return Ok(table.contains_key(item));
    }
    consume_fuel(state, [container])?;
    if let Some(list) = container.downcast_object_ref::<IndexedList>() {
        return list.contains_value(item).map_err(wrap_diagnostic);
    }
    match container.kind() {
        ValueKind::String | ValueKind::Number | ValueKind::Plain => Ok(format_value(container)
            .to_lowercase()
            .contains(&format_value(item).to_lowercase())),
        _ => contains_equal(container.try_iter()?, item).map_err(wrap_diagnostic),
    }
}

/// Indexes `container`. A table's keys are text, even where the cell that names one is a number.
pub(crate) fn get_item(container: &Value, key: &Value) -> Result<Value, Error> {
    let key = require_defined(key)?;
    if let Some(table) = container.downcast_object_ref::<LookupTable>() {
        let row = table.find_row(key).map_err(wrap_diagnostic)?;
        return Ok(row.unwrap_or_default());
    }
    if let Some(record) = container.downcast_object_ref::<Record>()
        && let Some(value) = find_field_by_header(record, &format_value(key))
    {
        return Ok(value.clone());
    }
    let item = container.get_item(key)?;
    match (item.is_undefined(), container.kind(), get_number(key)) {
        (true, ValueKind::Map, _) => container.get_item(&format_value(key).as_ref().into()),
        (true, _, Some(index)) => container.get_item(&from_f64(index)),
        _ => Ok(item),
    }
}

/// Lets `row['6:1+']` name a field by its header as typed.
fn find_field_by_header<'a>(record: &'a Record, header: &str) -> Option<&'a Value> {
    let field = record.fields.get(header);
    field.or_else(|| record.fields.get(convert_header_to_field(header)?.as_str()))
}

fn get_required_item(container: &Value, key: &Value) -> Result<Value, Error> {
    if let Some(table) = container.downcast_object_ref::<LookupTable>() {
        return table
            .require_row(require_defined(key)?)
            .map_err(wrap_diagnostic);
    }
    let item = get_item(container, key)?;
    if !item.is_undefined() {
        return Ok(item);
    }
    let keys = container
        .try_iter()
        .into_iter()
        .flatten()
        .filter(|_| container.kind() == ValueKind::Map);
    let key = format_value(key);
    let error = Diagnostic::new(Code::Expression, format!("there is no item `{key}` here"))
        .suggest_name(&key, keys.filter_map(|key| key.to_str()))
        .add_hint("`| default(…)` supplies a missing value");
    Err(wrap_diagnostic(error))
}

/// Counts the work of iterating over lists and texts, which MiniJinja takes for one step.
pub(crate) fn consume_fuel<'a>(
    state: &State,
    values: impl IntoIterator<Item = &'a Value>,
) -> Result<(), Error> {
    let count_steps = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.len().unwrap_or(0), |text| text.len() / 64)
    };
    state.consume_fuel(values.into_iter().map(count_steps).sum::<usize>() as u64)
}

/// Returns `value` if it is defined, and small enough to print or compare.
pub(crate) fn require_defined(value: &Value) -> Result<&Value, Error> {
    match value.kind() {
        ValueKind::Undefined | ValueKind::Invalid => {
            Err(minijinja::ErrorKind::UndefinedError.into())
        }
        _ => check_size(value).map(|()| value).map_err(wrap_diagnostic),
    }
}

fn calculate(
    left: &Value,
    operator: &str,
    apply: Arithmetic,
    right: &Value,
) -> Result<Value, Error> {
    let is_list = |value: &Value| matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable);
    if operator == "+" && is_list(left) && is_list(right) {
        let items: Vec<Value> = left
            .try_iter()?
            .chain(right.try_iter()?)
            .take(limits::MAX_COPIES + 1)
            .collect();
        if items.len() > limits::MAX_COPIES {
            return Err(wrap_diagnostic(limits::create_limit_error(
                "this list is too long",
                limits::MAX_COPIES,
            )));
        }
        return Ok(Value::from(items));
    }
    let left = to_number(left).map_err(wrap_diagnostic)?;
    let right = to_number(right).map_err(wrap_diagnostic)?;
    let result = apply(left, right);
    if !result.is_finite() {
        return Err(wrap_diagnostic(Diagnostic::new(
            Code::Expression,
            format!("{left} {operator} {right} has no finite result"),
        )));
    }
    Ok(from_f64(result))
}

fn compare_and_trace(
    state: &mut State,
    left: &Value,
    operator: &'static str,
    right: &Value,
) -> Result<bool, Error> {
    consume_fuel(state, [left, right])?;
    let is_true = compare_values(left, operator, right)?;
    let comparison = Comparison {
        left: left.clone(),
        operator,
        right: right.clone(),
        is_true,
    };
    state
        .get_or_insert_extension(EvaluationTrace::default())
        .comparison = Some(comparison);
    Ok(is_true)
}

fn compare_values(left: &Value, operator: &str, right: &Value) -> Result<bool, Error> {
    let left = require_defined(left)?;
    let right = require_defined(right)?;
    // A set beside a number is a forgotten `count`, and `!=` would pass by accident.
    for (set, other) in [(left, right), (right, left)] {
        if other.is_number() && set.downcast_object_ref::<Records>().is_some() {
            to_number(set).map_err(wrap_diagnostic)?;
        }
    }
    let result = match operator {
        "==" => compare_equal(left, right),
        "!=" => compare_equal(left, right).map(|is_equal| !is_equal),
        "<" => get_ordering(left, right).map(Ordering::is_lt),
        "<=" => get_ordering(left, right).map(Ordering::is_le),
        ">" => get_ordering(left, right).map(Ordering::is_gt),
        _ => get_ordering(left, right).map(Ordering::is_ge),
    };
    result.map_err(wrap_diagnostic)
}

/// Two texts are ordered alphabetically. Anything else must be a number.
fn get_ordering(left: &Value, right: &Value) -> crate::diagnostics::Result<Ordering> {
    let is_text =
        |value: &Value| value.as_str().is_some() && !is_blank(value) && get_number(value).is_none();
    if is_text(left) && is_text(right) {
        return Ok(format_value(left)
            .to_lowercase()
            .cmp(&format_value(right).to_lowercase()));
    }
    let left = to_number(left)?;
    let right = to_number(right)?;
    Ok(if (left - right).abs() < NUMBER_TOLERANCE {
        Ordering::Equal
    } else {
        left.total_cmp(&right)
    })
}
