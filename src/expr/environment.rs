//! The MiniJinja environment: its settings, and the functions and filters that expressions can use.

use std::sync::LazyLock;

use minijinja::value::{Rest, ValueKind};
use minijinja::{
    AutoEscape, Environment, Error, Output, State, UndefinedBehavior, Value, functions,
};

use super::error::wrap_diagnostic;
use super::format_table::format_table;
use super::value::{
    check_size, create_blank, format_value, format_with_styles, from_f64, get_number, is_absent,
    to_number,
};
use super::{colors, filters, generators, operators, ordering, qr_code, set_functions, styles};
use crate::diagnostics::{Code, Diagnostic};
use crate::{limits, strings};

/// Unicode sets these two aside for a program's own use. They bracket the output of `| rich`.
pub(crate) const RICH_START: char = '\u{fdd0}';
pub(crate) const RICH_END: char = '\u{fdd1}';
/// Follows `RICH_START` in the output of `| markdown`.
pub(crate) const MARKDOWN_FLAG: char = '\u{fdd8}';

/// The name in scope of the object that answers the filters `paths`, `edges` and `corners`.
pub(crate) const TILE_VARIABLE: &str = "tile()";

/// The name in scope of the number of a board's spaces, links and borders, which raises its template's limits.
pub(crate) const BOARD_ITEM_COUNT_VARIABLE: &str = "board_item_count()";

/// The filter that a placeholder in an SVG attribute is passed through.
pub(crate) const ATTRIBUTE_FILTER: &str = "to_svg_attribute";

/// Each function, and the alias that it is registered under, which no field can have.
pub(crate) const FUNCTIONS: [(&str, &str); 15] = [
    ("count", "count()"),
    ("sum", "sum()"),
    ("find", "find()"),
    ("get_probability", "get_probability()"),
    ("get_average", "get_average()"),
    ("get_distinct_values", "get_distinct_values()"),
    ("connected", "connected()"),
    ("shuffle_list", "shuffle_list()"),
    ("sample_list", "sample_list()"),
    ("generate_combinations", "generate_combinations()"),
    ("generate_projective_plane", "generate_projective_plane()"),
    ("pack_circles", "pack_circles()"),
    ("range", "range()"),
    ("dict", "dict()"),
    ("namespace", "namespace()"),
];

pub(crate) fn get_function_alias(function: &str) -> Option<&'static str> {
    FUNCTIONS
        .iter()
        .find(|(name, _)| *name == function)
        .map(|(_, alias)| *alias)
}

pub(crate) static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_fuel(Some(limits::MAX_TEMPLATE_STEPS));
    environment.set_debug(false);
    environment.set_recursion_limit(100);
    environment.set_formatter(write_value);
    environment.set_unknown_method_callback(|_, table, method, arguments| {
        match (method, arguments) {
            ("get", [key, other @ ..]) => {
                let item = operators::get_item(table, key)
                    .ok()
                    .filter(|item| !item.is_undefined());
                Ok(item.or(other.first().cloned()).unwrap_or_else(create_blank))
            }
            _ => Err(minijinja::ErrorKind::UnknownMethod.into()),
        }
    });
    operators::register_operators(&mut environment);
    colors::register_filters(&mut environment);
    generators::register_functions(&mut environment);

    environment.add_function("count()", set_functions::count_copies);
    environment.add_function("sum()", set_functions::sum_field);
    environment.add_function("find()", set_functions::find_row);
    environment.add_function("get_probability()", set_functions::get_probability);
    environment.add_function("get_average()", set_functions::get_average);
    environment.add_function("get_distinct_values()", set_functions::get_distinct_values);
    environment.add_function("connected()", set_functions::is_connected);
    environment.add_function("range()", create_range);
    environment.add_function("dict()", functions::dict);
    environment.add_function("namespace()", functions::namespace);

    environment.add_filter("rich", |state: &State, value: &Value| {
        mark_rich_text(state, value, None)
    });
    environment.add_filter("markdown", |state: &State, value: &Value| {
        mark_rich_text(state, value, Some(MARKDOWN_FLAG))
    });
    environment.add_filter("format_table", format_table);
    environment.add_filter("encode_qr", qr_code::encode_qr);
    environment.add_filter(ATTRIBUTE_FILTER, convert_to_svg_attribute);
    environment.add_filter("slug", |text: &Value| {
        operators::require_defined(text).map(|text| strings::to_slug(&format_value(text)))
    });
    environment.add_filter("default", |value: Value, other: Rest<Value>| {
        if is_absent(&value) {
            other.first().cloned().unwrap_or_else(create_blank)
        } else {
            value
        }
    });
    for name in ["paths", "edges", "corners"] {
        environment.add_filter(name, move |state: &mut State, arguments: Rest<Value>| {
            let create_error = || {
                Diagnostic::new(
                    Code::Expression,
                    format!("`{name}` needs a piece to draw on"),
                )
            };
            let tile = state
                .lookup(TILE_VARIABLE)
                .ok_or_else(|| wrap_diagnostic(create_error().add_hint("use it in a template")))?;
            tile.call_method(state, name, &arguments)
        });
    }
    // A field is data: marking it safe would let a cell write markup.
    environment.add_filter("safe", |value: Value| value);
    environment.add_filter("round", |value: &Value, decimal_count: Option<i32>| {
        let scale = 10f64.powi(decimal_count.unwrap_or(0).clamp(-9, 9));
        Ok::<_, Error>(from_f64(
            (to_number(value).map_err(wrap_diagnostic)? * scale).round() / scale,
        ))
    });
    for (name, apply) in [
        ("int", f64::trunc as fn(f64) -> f64),
        ("float", |number| number),
        ("abs", f64::abs),
        ("floor", f64::floor),
        ("ceil", f64::ceil),
        ("sqrt", |number| number.max(0.0).sqrt()),
        ("sin", |degrees| libm::sin(degrees.to_radians())),
        ("cos", |degrees| libm::cos(degrees.to_radians())),
    ] {
        environment.add_filter(name, move |value: &Value| {
            Ok::<_, Error>(from_f64(apply(to_number(value).map_err(wrap_diagnostic)?)))
        });
    }
    filters::register_cell_filters(&mut environment);
    ordering::register_ordering_filters(&mut environment);
    environment
});

/// The first value that plain text has printed, if that text would not give its type back.
pub(super) struct TypedOutput(pub Value);

fn write_value(output: &mut Output, state: &mut State, value: &Value) -> Result<(), Error> {
    check_size(value).map_err(wrap_diagnostic)?;
    let is_markup = *state.auto_escape() != AutoEscape::None;
    if !is_markup {
        match value.kind() {
            // A range or a slice becomes a list, which has a length and indices.
            ValueKind::Iterable => {
                state.get_or_insert_extension(TypedOutput(value.try_iter()?.collect()));
            }
            ValueKind::Seq | ValueKind::Map | ValueKind::Bool | ValueKind::Plain => {
                state.get_or_insert_extension(TypedOutput(value.clone()));
            }
            _ => {}
        }
    }
    // A field that is filled in from another keeps that cell's bold and italic runs.
    let text = if is_markup {
        format_value(value)
    } else {
        format_with_styles(value)
    };
    state.consume_fuel(text.len() as u64 / 8)?;
    Ok(output.write_str(&if is_markup && !value.is_safe() {
        strings::escape_xml(&text)
    } else {
        text
    })?)
}

fn mark_rich_text(state: &State, value: &Value, flag: Option<char>) -> Result<Value, Error> {
    let mut text = format_with_styles(operators::require_defined(value)?)
        .replace([RICH_START, MARKDOWN_FLAG, RICH_END], "");
    if *state.auto_escape() != AutoEscape::None {
        text = format!(
            "{RICH_START}{}{}{RICH_END}",
            String::from_iter(flag),
            styles::convert_markers_to_tags(text)
        );
    }
    // What a `{% set %}` block or a macro made is escaped already.
    Ok(if value.is_safe() {
        Value::from_safe_string(text)
    } else {
        Value::from(text)
    })
}

/// Rewrites a numeric cell that SVG cannot parse, such as `7,5`. `50%` and `007` stay as typed.
fn convert_to_svg_attribute(value: Value) -> Value {
    let is_invalid =
        |_: &f64| !value.is_number() && format_value(&value).parse::<svgtypes::Length>().is_err();
    get_number(&value)
        .filter(is_invalid)
        .map_or(value, from_f64)
}

fn create_range(
    first: &Value,
    second: Option<&Value>,
    step: Option<&Value>,
) -> Result<Value, Error> {
    let to_integer = |value| {
        to_number(value)
            .map(|number| number as isize)
            .map_err(wrap_diagnostic)
    };
    functions::range(
        to_integer(first)?,
        second.map(to_integer).transpose()?,
        step.map(to_integer).transpose()?,
    )
    .map_err(|_| {
        wrap_diagnostic(limits::create_limit_error(
            "this range is endless or too long",
            limits::MAX_COPIES,
        ))
    })
}
