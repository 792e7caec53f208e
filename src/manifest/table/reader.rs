//! Chooses the reader for a data file by its extension, and lays out each selected tab.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use super::grid::Tab;
use super::layout::table::Table;
use super::limits::MAX_TEXT_BYTES;
use super::options::TableOptions;
use super::workbook::{ods, xls, xlsx};
use super::{json, text};
use crate::diagnostics::{Code, Diagnostic, Result, Source};
use crate::input::Files;
use crate::input::encoding::{
    EncodingGuess, get_encoding_label, guess_encoding, normalize_line_ends,
};

#[derive(Debug)]
pub(crate) struct DataFile {
    /// As diagnostics show it.
    pub path: PathBuf,
    /// One for each selected tab, or for the whole file if it has none.
    pub tables: Vec<Table>,
    /// The other tabs that are not empty.
    pub skipped_tabs: Vec<SkippedTab>,
    /// Present if the text is not Unicode and `encoding` is not set.
    pub encoding_guess: Option<EncodingGuess>,
}

#[derive(Debug)]
pub(crate) struct SkippedTab {
    pub name: String,
    pub is_hidden: bool,
}

/// Reads the data file at `path`. A file without tabs is read whole, whatever `options.tabs` selects.
///
/// # Errors
/// The file cannot be read at all. An ambiguous row is not an error here; see [`Table::grid`].
pub(crate) fn read_data_file(
    files: &Files,
    path: &Path,
    options: &TableOptions,
) -> Result<DataFile> {
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let display_path = files.get_display_path(path);
    let mut encoding_guess = None;
    let tabs = match extension.as_str() {
        "xlsx" | "xlsm" => xlsx::read_xlsx(&files.read_bytes(path)?, files, path, &options.tabs)?,
        "ods" => ods::read_ods(&files.read_bytes(path)?, files, path, &options.tabs)?,
        "xls" => xls::read_xls(&files.read_bytes(path)?, &display_path, &options.tabs)?,
        "csv" | "tsv" | "tab" | "txt" | "json" => {
            let bytes = files.read_up_to(path, MAX_TEXT_BYTES as u64)?;
            encoding_guess = options
                .encoding
                .is_none()
                .then(|| guess_data_encoding(&display_path, &bytes))
                .flatten();
            let encoding = options
                .encoding
                .or(encoding_guess.as_ref().map(|guess| guess.encoding));
            read_text_file(
                &display_path,
                &bytes,
                encoding.unwrap_or(UTF_8),
                extension == "json",
                options,
            )?
        }
        _ => {
            let message = format!(
                "`{}` is not a kind of data file that Punchboard reads",
                path.display()
            );
            return Err(Diagnostic::new(Code::Data, message)
                .add_hint("save or export it as CSV, TSV, XLSX, ODS or JSON"));
        }
    };
    let mut file = DataFile {
        path: display_path,
        tables: Vec::new(),
        skipped_tabs: Vec::new(),
        encoding_guess,
    };
    for Tab {
        name,
        is_hidden,
        grid,
    } in tabs
    {
        match grid {
            Some(grid) => file.tables.push(Table::new(grid, options)?),
            None => file.skipped_tabs.push(SkippedTab {
                name: name.unwrap_or_default(),
                is_hidden,
            }),
        }
    }
    Ok(file)
}

fn guess_data_encoding(path: &Path, bytes: &[u8]) -> Option<EncodingGuess> {
    let mut guess = guess_encoding(path, bytes)?;
    let label = get_encoding_label(guess.encoding);
    guess.diagnostic.hints.push(format!(
        "if that is right, add `encoding = \"{label}\"` to the set; otherwise name the right encoding, or save the file as UTF-8"
    ));
    Some(guess)
}

fn read_text_file(
    path: &Path,
    bytes: &[u8],
    encoding: &'static Encoding,
    is_json: bool,
    options: &TableOptions,
) -> Result<Vec<Tab>> {
    let (original_text, _, has_invalid_bytes) = encoding.decode(bytes);
    let source: Arc<Source> = Source::new(path, normalize_line_ends(&original_text));
    if has_invalid_bytes && !source.text.contains('\0') {
        let offset = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(Diagnostic::new(
            Code::Data,
            format!("this is not valid {}", get_encoding_label(encoding)),
        )
        .set_default_span(&source.get_span(offset..offset + 1))
        .add_hint(
            "set `encoding` to the one that the file was saved in, or save it again as UTF-8",
        ));
    }
    if is_json {
        return json::read_json(&source, &options.tabs);
    }
    Ok(vec![Tab::from_grid(text::read_text(
        source,
        &original_text,
        options.separator,
    )?)])
}
