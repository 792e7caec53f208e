//! Reads TOML and spreadsheets into what was written, and where. No default is applied here.

pub(crate) mod board;
mod board_entries;
mod board_rows;
mod data;
mod data_values;
mod grid_size;
mod kind;
mod link;
mod loader;
mod lookup_table;
mod margins;
mod outline;
mod parse;
pub(crate) mod print;
mod row;
mod set;
pub(crate) mod table;
pub(crate) mod tables;
pub(crate) mod values;

pub(crate) use grid_size::GridSize;
pub use kind::Kind;
pub(crate) use link::SheetLink;
pub(crate) use loader::{FILE_NAME, Manifest, find_links};
pub(crate) use lookup_table::LookupTableDefinition;
pub(crate) use row::{Row, RowOrigin};
pub(crate) use set::SetDefinition;
pub(crate) use table::vocabulary::QUANTITY_FIELDS;
pub(crate) use tables::generate_schema;
