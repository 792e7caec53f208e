//! Infers a grid's layout: its header, its columns, and the classification of each row below the header.

mod body;
pub(crate) mod columns;
pub(crate) mod header;
mod numbers;
mod profile;
pub(crate) mod table;
mod totals;
