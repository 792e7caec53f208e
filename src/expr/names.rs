//! The names by which expressions refer to sets, tables and columns.

use super::numbers::parse_number;
use crate::strings;

/// A manifest key as an expression writes it: `my-cards` would be a subtraction, so it is `my_cards`.
pub(crate) fn to_variable_name(key: &str) -> String {
    key.replace(['-', ' '], "_")
}

/// The field that a column's `header` names. A signed number keeps its sign as a word. Returns `None` if
/// `header` has no letter or digit.
pub(crate) fn convert_header_to_field(header: &str) -> Option<String> {
    let field = strings::to_field_name(header);
    match header.chars().next() {
        _ if matches!(field.as_str(), "" | "_") => None,
        Some('+') if parse_number(header).is_some() => Some(format!("plus_{field}")),
        Some('-' | '−') if parse_number(header).is_some() => Some(format!("minus_{field}")),
        _ => Some(field),
    }
}
