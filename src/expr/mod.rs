//! The one language of templates, counts and rules: MiniJinja, with a spreadsheet's idea of values.
//!
//! A [`Program`] is compiled once and evaluated in a [`Scope`]. Its errors are diagnostics at the text
//! that the designer wrote, and its work is bounded.

mod bytecode;
mod colors;
mod environment;
mod error;
mod filters;
mod format_table;
mod generators;
mod index;
mod lookup_table;
mod names;
mod numbers;
mod operators;
mod ordering;
mod palette;
mod probability;
mod program;
mod qr_code;
mod records;
mod scope;
mod search;
mod set_functions;
mod styles;
mod symbols;
#[cfg(test)]
mod tests;
mod trace;
mod value;

pub(crate) use environment::{
    ATTRIBUTE_FILTER, BOARD_ITEM_COUNT_VARIABLE, MARKDOWN_FLAG, RICH_END, RICH_START, TILE_VARIABLE,
};
pub(crate) use error::wrap_diagnostic;
pub(crate) use minijinja::Value;
pub(crate) use names::{convert_header_to_field, to_variable_name};
pub(crate) use numbers::{get_grouping_mark, parse_number};
pub(crate) use probability::Draw;
pub(crate) use program::Program;
pub(crate) use qr_code::is_qr_code_url;
pub(crate) use records::{Fields, LookupTable, Record, Records};
pub(crate) use scope::Scope;
pub(crate) use styles::{TextStyle, mark_styles};
pub(crate) use symbols::{SYMBOLS_VARIABLE, resolve_symbol_clashes};
pub(crate) use trace::EvaluationTrace;
pub(crate) use value::{
    GroupKey, StoredValue, are_equal, create_blank, create_formatted_value, format_value,
    format_with_styles, from_json, from_toml, is_absent, is_blank, parse_cell, to_number,
};
