//! Reads a data file into tables, in which every non-empty row has a [`RowClassification`].
//!
//! A reader for each format gives a grid of cells with the file's own metadata. `layout` then finds the
//! header and the columns and classifies the rows. Nothing here knows of sets or expressions' scopes.

mod classification;
mod diagnostics;
mod grid;
mod json;
mod layout;
mod limits;
mod options;
mod quantity;
mod reader;
#[cfg(test)]
mod tests;
mod text;
pub(crate) mod vocabulary;
mod workbook;

pub(crate) use classification::{Ambiguity, RowClassification, SkipReason};
pub(crate) use diagnostics::{
    describe_ambiguity, describe_doubtful_quantity, describe_fault, format_separator,
    summarize_file,
};
pub(crate) use grid::{Cell, FormulaKind, Row};
pub(crate) use layout::columns::{Column, create_field_name};
pub(crate) use layout::table::Table;
pub(crate) use options::{HiddenRows, TabSelection, TableOptions, is_same_tab};
pub(crate) use quantity::{QuantityColumn, find_quantity_column, may_be_quantity};
pub(crate) use reader::{DataFile, SkippedTab, read_data_file};
pub(crate) use workbook::{compute_content_hash, format_date};
