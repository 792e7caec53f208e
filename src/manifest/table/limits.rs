//! Bounds on a data file. `docs/limits.md` states them.

use std::path::Path;

use crate::diagnostics::Result;
use crate::limits;

/// The number of rows from which a file's layout is inferred. Titles and the header may add as many to the limit.
pub(crate) const SAMPLE_ROW_COUNT: usize = 100;
/// Bytes of text in one file, in all its cells together.
pub(crate) const MAX_TEXT_BYTES: usize = 256 << 20;
/// Bytes that are unpacked from one workbook. A cell takes over 100 bytes of XML in ODS.
pub(crate) const MAX_UNPACKED_BYTES: u64 = 2 << 30;

/// Bounds what a reader accumulates, with a margin for the header and the rows above it.
pub(crate) fn check_grid_size(path: &Path, row_count: usize, cell_count: usize) -> Result<()> {
    check_table_size(
        path,
        row_count.saturating_sub(SAMPLE_ROW_COUNT),
        cell_count.saturating_sub(limits::MAX_CELLS / 100),
    )
}

pub(crate) fn check_table_size(path: &Path, row_count: usize, cell_count: usize) -> Result<()> {
    if row_count > limits::MAX_COPIES {
        return Err(limits::create_limit_error(
            format!("`{}` has too many rows", path.display()),
            limits::MAX_COPIES,
        ));
    }
    if cell_count > limits::MAX_CELLS {
        return Err(limits::create_limit_error(
            format!("`{}` has too many cells", path.display()),
            limits::MAX_CELLS,
        ));
    }
    Ok(())
}

/// Repeated cells let a small workbook stand for any amount of text.
pub(crate) fn check_text_size(path: &Path, byte_count: usize) -> Result<()> {
    if byte_count > MAX_TEXT_BYTES {
        let limit = format!("{} MB", MAX_TEXT_BYTES >> 20);
        return Err(limits::create_limit_error(
            format!("`{}` holds too much text", path.display()),
            limit,
        ));
    }
    Ok(())
}
