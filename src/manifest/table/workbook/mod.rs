//! Reads XLSX, ODS and XLS workbooks into grids, with the metadata that the files hold.

mod archive;
mod builder;
mod formula;
mod number_format;
pub(crate) mod ods;
pub(crate) mod xls;
pub(crate) mod xlsx;
mod xml;

pub(crate) use archive::compute_content_hash;
pub(crate) use number_format::format_date;
