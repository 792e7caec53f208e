//! Cells as values: they print as typed, and count as numbers where they read as one.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Object, ObjectRepr, ValueKind};

use super::numbers::{get_grouping_mark, parse_number};
use super::styles;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::limits;

/// Numbers that differ by less are equal, so that 0.1 + 0.2 is 0.3.
pub(super) const NUMBER_TOLERANCE: f64 = 1e-9;

/// What a cell means, where its text does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StoredValue {
    Number(f64),
    Boolean(bool),
    /// `1.000`, in a file that may use the point to group thousands.
    AmbiguousNumber,
}

/// A cell that prints as `text`, such as `No` or `3 VP`, and is `stored_value` in expressions.
#[derive(Debug)]
struct FormattedValue {
    text: String,
    stored_value: StoredValue,
}

impl Object for FormattedValue {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !matches!(
            self.stored_value,
            StoredValue::Boolean(false) | StoredValue::Number(0.0)
        )
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub(crate) fn create_formatted_value(text: &str, stored_value: StoredValue) -> Value {
    Value::from_object(FormattedValue {
        text: text.to_owned(),
        stored_value,
    })
}

fn get_stored_value(value: &Value) -> Option<StoredValue> {
    Some(value.downcast_object_ref::<FormattedValue>()?.stored_value)
}

pub(crate) fn create_blank() -> Value {
    Value::from("")
}

/// Whether a value prints as nothing.
pub(crate) fn is_blank(value: &Value) -> bool {
    is_absent(value)
        || value
            .downcast_object_ref::<FormattedValue>()
            .is_some_and(|value| value.text.is_empty())
}

/// Whether a value is missing, so that a default applies. A zero that its number format hides is not.
pub(crate) fn is_absent(value: &Value) -> bool {
    value.is_none() || value.is_undefined() || value.as_str() == Some("")
}

/// The value of a cell that holds `text`.
pub(crate) fn parse_cell(text: &str) -> Value {
    let text = text.trim();
    let number = parse_number(text);
    match number.map(from_f64) {
        Some(plain_number) if format_value(&plain_number) == text => plain_number,
        _ if number == Some(0.0) => create_formatted_value(text, StoredValue::Number(0.0)),
        _ if ["false", "no"]
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word)) =>
        {
            create_formatted_value(text, StoredValue::Boolean(false))
        }
        _ => Value::from(text),
    }
}

pub(crate) fn from_toml(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => parse_cell(text),
        toml::Value::Integer(integer) => Value::from(*integer),
        toml::Value::Float(number) => from_f64(*number),
        toml::Value::Boolean(boolean) => Value::from(*boolean),
        toml::Value::Datetime(date) => Value::from(date.to_string()),
        toml::Value::Array(items) => items.iter().map(from_toml).collect(),
        toml::Value::Table(table) => Value::from_pairs(
            table
                .iter()
                .map(|(key, item)| (key.as_str(), from_toml(item))),
        ),
    }
}

pub(crate) fn from_json(value: &serde_json::Value) -> Value {
    match value {
        serde_json::Value::Null => create_blank(),
        serde_json::Value::Bool(boolean) => Value::from(*boolean),
        serde_json::Value::Number(number) => parse_cell(&number.to_string()),
        serde_json::Value::String(text) => parse_cell(text),
        serde_json::Value::Array(items) => items.iter().map(from_json).collect(),
        serde_json::Value::Object(map) => Value::from_pairs(
            map.iter()
                .map(|(key, item)| (key.as_str(), from_json(item))),
        ),
    }
}

/// A whole number where that is exact, so that it can index a list and prints without `.0`.
pub(super) fn from_f64(number: f64) -> Value {
    const MAX_EXACT_INTEGER: f64 = (1u64 << 53) as f64;
    if number.fract() == 0.0 && number.abs() < MAX_EXACT_INTEGER {
        Value::from(number as i64)
    } else {
        Value::from(number)
    }
}

/// How a value reads on a piece.
pub(crate) fn format_value(value: &Value) -> Cow<'_, str> {
    styles::remove_markers(format_with_styles(value))
}

/// Like [`format_value`], with the markers of a cell's bold and italic runs.
pub(crate) fn format_with_styles(value: &Value) -> Cow<'_, str> {
    match value.kind() {
        ValueKind::String => value.as_str().unwrap_or_default().into(),
        ValueKind::None | ValueKind::Undefined => "".into(),
        ValueKind::Bool => value.is_true().to_string().into(),
        ValueKind::Number if !value.is_integer() => {
            let number = f64::try_from(value.clone()).unwrap_or_default();
            round_as_printed(number).to_string().into()
        }
        ValueKind::Seq | ValueKind::Iterable => {
            let items = value
                .try_iter()
                .into_iter()
                .flatten()
                .map(|item| format_value(&item).into_owned());
            items.collect::<Vec<_>>().join(", ").into()
        }
        _ => value.to_string().into(),
    }
}

/// Refuses a list that would take too long to print or compare. One can hold another twice, sixty
/// times over, at almost no cost to build.
pub(super) fn check_size(value: &Value) -> Result<()> {
    let mut remaining_bytes = limits::MAX_TEXT_BYTES;
    subtract_size(value, limits::MAX_NESTING_DEPTH, &mut remaining_bytes).ok_or_else(|| {
        let limit = format!(
            "{} MB and {} levels",
            limits::MAX_TEXT_BYTES >> 20,
            limits::MAX_NESTING_DEPTH
        );
        limits::create_limit_error("this list or text is too large", limit)
    })
}

/// Returns `None` once `value` exceeds `remaining_bytes` or `remaining_depth`.
fn subtract_size(value: &Value, remaining_depth: usize, remaining_bytes: &mut usize) -> Option<()> {
    *remaining_bytes = remaining_bytes.checked_sub(16 + value.as_str().map_or(0, str::len))?;
    if !matches!(
        value.kind(),
        ValueKind::Seq | ValueKind::Iterable | ValueKind::Map
    ) {
        return Some(());
    }
    let remaining_depth = remaining_depth.checked_sub(1)?;
    for item in value.try_iter().into_iter().flatten() {
        // Iterating over a map gives its keys.
        let item = if value.kind() == ValueKind::Map {
            value.get_item(&item).unwrap_or_default()
        } else {
            item
        };
        subtract_size(&item, remaining_depth, remaining_bytes)?;
    }
    Some(())
}

/// The number that a value holds or spells, if it does.
pub(super) fn get_number(value: &Value) -> Option<f64> {
    match (value.kind(), get_stored_value(value)) {
        (ValueKind::Number, _) => f64::try_from(value.clone()).ok(),
        (_, Some(StoredValue::Number(number))) => Some(number),
        (ValueKind::String, _) => parse_number(&format_value(value)),
        _ => None,
    }
}

/// Whether a value could be either of two numbers, as `1,234` could.
pub(super) fn is_ambiguous_number(value: &Value) -> bool {
    get_stored_value(value) == Some(StoredValue::AmbiguousNumber)
        || value
            .as_str()
            .is_some_and(|text| get_grouping_mark(text.trim_end_matches('%')) == Some(','))
}

fn reject_ambiguous_number(value: &Value) -> Result<()> {
    if !is_ambiguous_number(value) {
        return Ok(());
    }
    let text = format_value(value);
    let mark = if text.contains(',') { "comma" } else { "point" };
    let message = format!("the {mark} in `{text}` could mark decimals or thousands");
    let decimal = text
        .trim_end_matches('%')
        .replace(',', ".")
        .parse::<f64>()
        .unwrap_or_default();
    let hint = format!("write {} or {decimal}", text.replace([',', '.'], ""));
    Err(Diagnostic::new(Code::Expression, message).add_hint(hint))
}

/// A value in arithmetic: blank is 0, and other text is an error.
pub(crate) fn to_number(value: &Value) -> Result<f64> {
    if let Some(number) = get_number(value) {
        return Ok(number);
    }
    check_size(value)?;
    reject_ambiguous_number(value)?;
    let create_error = |message: &str| Diagnostic::new(Code::Expression, message);
    match value.kind() {
        ValueKind::Undefined => Err(create_error("this uses an undefined value")),
        ValueKind::Bool => Ok(f64::from(value.is_true())),
        ValueKind::Seq | ValueKind::Iterable | ValueKind::Map => {
            Err(create_error("a list or set is not a number")
                .add_hint("`count(…)` gives how many it holds"))
        }
        _ if is_blank(value) => Ok(0.0),
        _ => Err(
            create_error(&format!("`{}` is not a number", format_value(value)))
                .add_hint("arithmetic and `<` or `>` need numbers; `~` joins text"),
        ),
    }
}

/// Whether two values are equal as a designer means it: `007` is 7, `yes` is true and `Trap` is `trap`,
/// but 0 is not blank.
pub(crate) fn are_equal(a: &Value, b: &Value) -> bool {
    use ValueKind::{Bool, Number, Plain, String};
    let have_same_number = || {
        get_number(a)
            .zip(get_number(b))
            .is_some_and(|(a, b)| (a - b).abs() < NUMBER_TOLERANCE)
    };
    match (a.kind(), b.kind()) {
        (Bool, _) | (_, Bool) => a.is_true() == b.is_true(),
        (Number, _) | (_, Number) => have_same_number(),
        (String, String) => is_same_text(&format_value(a), &format_value(b)),
        (Plain, _) | (_, Plain) => {
            let have_same_text =
                is_same_text(&format_value(a), &format_value(b)) && is_absent(a) == is_absent(b);
            have_same_text || have_same_number()
        }
        _ => a == b,
    }
}

/// Like [`are_equal`], but fails where the answer depends on what `1,234` means.
pub(super) fn compare_equal(a: &Value, b: &Value) -> Result<bool> {
    if a.is_number() || b.is_number() {
        reject_ambiguous_number(a)?;
        reject_ambiguous_number(b)?;
    }
    Ok(are_equal(a, b))
}

/// Whether any of `candidates` equals `value`.
pub(super) fn contains_equal(
    candidates: impl IntoIterator<Item = impl Borrow<Value>>,
    value: &Value,
) -> Result<bool> {
    for candidate in candidates {
        if compare_equal(value, candidate.borrow())? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_same_text(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b)
        || !(a.is_ascii() && b.is_ascii()) && a.to_lowercase() == b.to_lowercase()
}

/// Values with the same key count as one distinct value: `007` and 7 do, and so do `Trap` and `trap`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum GroupKey {
    /// The bits of the number, rounded as it prints.
    Number(u64),
    LowercaseText(String),
    Blank,
}

impl GroupKey {
    pub(crate) fn new(value: &Value) -> Self {
        match get_number(value) {
            Some(number) => Self::Number(round_as_printed(number).to_bits()),
            None if is_absent(value) => Self::Blank,
            None => Self::LowercaseText(format_value(value).to_lowercase()),
        }
    }

    pub(crate) fn get_number(&self) -> Option<f64> {
        match self {
            Self::Number(bits) => Some(f64::from_bits(*bits)),
            _ => None,
        }
    }
}

/// Nine decimals hide binary rounding: 0.1 + 0.2 prints as 0.3. Adding zero removes the sign of -0.
fn round_as_printed(number: f64) -> f64 {
    (number * 1e9).round() / 1e9 + 0.0
}
