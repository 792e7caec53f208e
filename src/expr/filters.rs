//! MiniJinja's filters and tests, adapted to cells, which are text and perhaps a number too.

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{Environment, Error, State, Value, filters};

use super::error::wrap_diagnostic;
use super::operators::{consume_fuel, get_item};
use super::records::Record;
use super::styles;
use super::value::{format_value, from_f64, get_number, is_blank};
use crate::diagnostics::{Code, Diagnostic};

/// Converts a filter's input, given the filter's arguments.
type InputAdapter = fn(&Value, &[Value]) -> Result<Value, Error>;

pub(crate) fn register_cell_filters(environment: &mut Environment<'static>) {
    macro_rules! adapt_filters {
        ($adapter:expr => $($name:ident)*) => {$(
            environment.add_filter(concat!(stringify!($name), "'"), filters::$name);
            wrap_filter(environment, stringify!($name), $adapter);
        )*};
    }
    adapt_filters!(convert_to_plain_text => length list);
    adapt_filters!(convert_to_text => split);
    adapt_filters!(check_field_argument => selectattr rejectattr);
    adapt_filters!(|value, _| Ok(value.clone()) => dictsort reverse unique select reject map batch slice join);
    adapt_filters!(convert_to_text => replace upper lower title capitalize trim lines);
    environment.add_filter("format'", filters::format);
    environment.add_filter("format", format_cells);
    environment.add_filter("look_up", look_up_key);

    let get_whole_number = |value: &Value| get_number(value).filter(|number| number.fract() == 0.0);
    environment.add_test("number", |value: &Value| get_number(value).is_some());
    environment.add_test("float", |value: &Value| {
        get_number(value).is_some_and(|number| number.fract() != 0.0)
    });
    for name in ["integer", "int"] {
        environment.add_test(name, move |value: &Value| get_whole_number(value).is_some());
    }
    environment.add_test("even", move |value: &Value| {
        get_whole_number(value).is_some_and(|number| number % 2.0 == 0.0)
    });
    environment.add_test("odd", move |value: &Value| {
        get_whole_number(value).is_some_and(|number| number % 2.0 != 0.0)
    });
    environment.add_test("divisibleby", |value: &Value, divisor: &Value| {
        get_number(value)
            .zip(get_number(divisor))
            .is_some_and(|(number, divisor)| number % divisor == 0.0)
    });
}

/// Returns `table[key]`. The error for a missing key says that it is not `description`, as in `a unit symbol`.
fn look_up_key(key: &Value, table: &Value, description: &str) -> Result<Value, Error> {
    let item = get_item(table, key)?;
    if !item.is_undefined() {
        return Ok(item);
    }
    let name = format_value(key);
    let known_names = table
        .try_iter()?
        .map(|known| format_value(&known).into_owned());
    let error = Diagnostic::new(Code::Expression, format!("`{name}` is not {description}"));
    Err(wrap_diagnostic(error.suggest_name(&name, known_names)))
}

/// `format`, with each argument of a numeric conversion such as `%02d` read as a number.
fn format_cells(
    state: &mut State,
    template: &Value,
    arguments: Rest<ValueOrKwargs>,
) -> Result<Value, Error> {
    let specifications = template.as_str().unwrap_or_default().replace("%%", "");
    let mut conversions = specifications
        .split('%')
        .skip(1)
        .map(|rest| rest.chars().find(char::is_ascii_alphabetic));
    let convert = |argument: ValueOrKwargs| {
        let value = Value::from(argument);
        let is_numeric = conversions
            .next()
            .flatten()
            .is_some_and(|letter| "diouxXeEfFgG".contains(letter));
        let number = get_number(&value).or(is_blank(&value).then_some(0.0));
        number
            .filter(|_| is_numeric && !value.is_undefined())
            .map_or(value, from_f64)
    };
    let arguments: Vec<Value> = std::iter::once(template.clone())
        .chain(arguments.0.into_iter().map(convert))
        .collect();
    state.apply_filter("format'", &arguments)
}

/// Runs `adapt_input` and consumes fuel before the original filter, which is kept under a name that no template can write.
fn wrap_filter(
    environment: &mut Environment<'static>,
    name: &'static str,
    adapt_input: InputAdapter,
) {
    let original_name = format!("{name}'");
    environment.add_filter(
        name,
        move |state: &mut State, value: &Value, rest: Rest<ValueOrKwargs>| {
            consume_fuel(state, (name != "length").then_some(value))?;
            let mut arguments: Vec<Value> = rest.0.into_iter().map(Value::from).collect();
            arguments.insert(0, adapt_input(value, &arguments)?);
            state.apply_filter(&original_name, &arguments)
        },
    );
}

/// Like [`convert_to_text`], without the markers of bold and italic runs, which are not characters of the text.
fn convert_to_plain_text(value: &Value, arguments: &[Value]) -> Result<Value, Error> {
    match value.as_str() {
        Some(text) if styles::has_markers(text) => Ok(format_value(value).as_ref().into()),
        _ => convert_to_text(value, arguments),
    }
}

fn convert_to_text(value: &Value, _: &[Value]) -> Result<Value, Error> {
    Ok(
        if matches!(value.kind(), ValueKind::Number | ValueKind::Plain) {
            format_value(value).as_ref().into()
        } else {
            value.clone()
        },
    )
}

/// A misspelt field would select nothing, and a rule could pass by accident.
fn check_field_argument(list: &Value, arguments: &[Value]) -> Result<Value, Error> {
    let items: Vec<Value> = list.try_iter()?.collect();
    let record = items
        .first()
        .and_then(|first| first.downcast_object_ref::<Record>());
    if let Some((record, field)) = record.zip(arguments.first().and_then(Value::as_str)) {
        record.require_field(field.split('.').next().unwrap_or(field))?;
    }
    Ok(items.into())
}
