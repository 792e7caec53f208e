//! Reads the data files that a set or a lookup table names into its rows. Columns of several tabs or files
//! are joined by name.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::board_entries::DataSource;
use super::data_values::{RowCount, Separator, TextEncoding, TextList};
use super::link::SheetLink;
use super::row::{Row, RowOrigin};
use super::table::vocabulary::QUANTITY_FIELDS;
use super::table::{
    self, Column, DataFile, HiddenRows, QuantityColumn, RowClassification, TabSelection, Table,
    TableOptions,
};
use super::tables::{LookupTableKeys, SetTable};
use super::values::{Spanned, get_range};
use crate::diagnostics::{Code, Diagnostic, Report, Result, SourceSpan};
use crate::input::Files;
use crate::limits;

/// The field that an image in a row fills.
const ART_FIELD: &str = "art";

/// The keys that name data files and say how to read them.
#[derive(Clone, Copy)]
pub(super) struct DataKeys<'a> {
    pub data: &'a Option<Spanned<TextList>>,
    pub sheet: &'a Option<Spanned<TextList>>,
    pub header_row: &'a Option<Spanned<RowCount>>,
    pub columns: &'a Option<Spanned<Vec<String>>>,
    pub footer_row_count: &'a Option<Spanned<RowCount>>,
    pub separator: &'a Option<Spanned<Separator>>,
    pub encoding: &'a Option<Spanned<TextEncoding>>,
    pub hidden_rows: &'a Option<Spanned<HiddenRows>>,
}

/// Each manifest table declares these keys itself, because serde's `flatten` loses spans and accepts
/// unknown keys.
macro_rules! implement_get_data_keys {
    ($($table:ty),*) => {$(
        impl $table {
            pub(super) fn get_data_keys(&self) -> DataKeys<'_> {
                DataKeys {
                    data: &self.data,
                    sheet: &self.sheet,
                    header_row: &self.header_row,
                    columns: &self.columns,
                    footer_row_count: &self.footer_row_count,
                    separator: &self.separator,
                    encoding: &self.encoding,
                    hidden_rows: &self.hidden_rows,
                }
            }
        }
    )*};
}
implement_get_data_keys!(SetTable, LookupTableKeys, DataSource);

#[derive(Debug, Default)]
pub(crate) struct SetData {
    /// Each field that any row has, with its header as typed.
    pub columns: IndexMap<Arc<str>, String>,
    pub rows: Vec<Row>,
    /// The classification of every row and tab. The cells have been moved into `rows`.
    pub files: Vec<DataFile>,
}

/// Reads the data of the manifest table whose name is at `key_span`, and reports what was skipped or assumed.
/// `set` is `None` for a lookup table, which has no quantity column.
pub(super) fn read_data(
    keys: DataKeys,
    set: Option<&SetTable>,
    key_span: &SourceSpan,
    files: &Files,
    report: &mut Report,
) -> SetData {
    let get_span = |range: &std::ops::Range<usize>| key_span.source.get_span(range.clone());
    let mut data = SetData::default();
    let Some(sources) = keys.data else {
        report.extend(list_data_keys(keys).map(|(key, range)| {
            Diagnostic::new(
                Code::Manifest,
                format!(
                    "`{key}` describes a data file, but the {} has no `data`",
                    if set.is_some() { "set" } else { "table" }
                ),
            )
            .set_default_span(&get_span(&range))
            .add_hint(format!("add `data`, or remove `{key}`"))
        }));
        return data;
    };
    let options = create_options(keys);
    for source in &sources.0 {
        let source_span = get_span(&sources.range).narrow_to(source);
        let result = read_source(source, &options, files)
            .map_err(|error| error.set_default_span(&source_span));
        let Some(mut file) = report.record_error(result) else {
            continue;
        };
        report.extend(file.encoding_guess.take().map(|guess| guess.diagnostic));
        report.extend(table::summarize_file(&file, keys.sheet.is_none()));
        for table in &mut file.tables {
            data.add_table(table, set, report);
        }
        if file.tables.is_empty() && !matches!(options.tabs, TabSelection::Named(_)) {
            let error = Diagnostic::new(Code::Data, format!("`{}` is empty", file.path.display()))
                .set_default_span(&source_span);
            report.push(error.add_hint(
                "write a row of headers, such as `name` and `count`, and then a row for each piece",
            ));
        }
        data.files.push(file);
        if data.rows.len() > limits::MAX_COPIES
            || data.rows.len().saturating_mul(data.columns.len()) > 2 * limits::MAX_CELLS
        {
            let limit = format!(
                "{} rows and {} cells",
                limits::MAX_COPIES,
                limits::MAX_CELLS
            );
            report.push(
                limits::create_limit_error("this set's data is too large", limit)
                    .set_default_span(&source_span),
            );
            return SetData::default();
        }
    }
    if let Some(sheet) = keys
        .sheet
        .as_ref()
        .filter(|_| data.files.len() == sources.0.len())
    {
        report.extend(
            find_missing_tabs(&data.files, &options.tabs)
                .into_iter()
                .map(|error| error.set_default_span(&get_span(&sheet.range))),
        );
    }
    data
}

fn list_data_keys(keys: DataKeys) -> impl Iterator<Item = (&'static str, std::ops::Range<usize>)> {
    let ranges = [
        ("sheet", get_range(keys.sheet)),
        ("header_row", get_range(keys.header_row)),
        ("columns", get_range(keys.columns)),
        ("footer_row_count", get_range(keys.footer_row_count)),
        ("separator", get_range(keys.separator)),
        ("encoding", get_range(keys.encoding)),
        ("hidden_rows", get_range(keys.hidden_rows)),
    ];
    ranges
        .into_iter()
        .filter_map(|(key, range)| Some((key, range?)))
}

fn create_options(keys: DataKeys) -> TableOptions {
    TableOptions {
        tabs: match keys.sheet {
            None => TabSelection::First,
            Some(names) if names.0 == ["*"] => TabSelection::AllVisible,
            Some(names) => TabSelection::Named(names.0.clone()),
        },
        header_row: keys.header_row.as_ref().map(|number| number.0),
        columns: keys
            .columns
            .as_ref()
            .map(|names| names.value.clone())
            .unwrap_or_default(),
        footer_row_count: keys.footer_row_count.as_ref().map(|count| count.0),
        separator: keys.separator.as_ref().map(|separator| separator.0),
        encoding: keys.encoding.as_ref().map(|encoding| encoding.0),
        hidden_rows: keys.hidden_rows.as_ref().map(|policy| policy.value),
    }
}

/// Reads a file, or the game's copy of a linked sheet.
fn read_source(source: &str, options: &TableOptions, files: &Files) -> Result<DataFile> {
    if !SheetLink::is_url(source) {
        return table::read_data_file(
            files,
            &Files::join_typed_path(Path::new(""), source),
            options,
        );
    }
    let path = SheetLink::parse(source, options.tabs != TabSelection::First)?.get_copy_path();
    let options = TableOptions {
        separator: Some(','),
        encoding: None,
        ..options.clone()
    };
    table::read_data_file(files, &path, &options).map_err(|error| match error.code {
        Code::MissingFile => Diagnostic::new(
            Code::LinkedSheet,
            format!("this sheet has no copy in `{}` yet", path.display()),
        )
        .add_hint("run `punchboard pull`, and commit the copy with the game"),
        _ => error,
    })
}

/// An error for each name in `sheet` that none of `files` has.
fn find_missing_tabs(files: &[DataFile], selection: &TabSelection) -> Vec<Diagnostic> {
    let TabSelection::Named(requested_names) = selection else {
        return Vec::new();
    };
    let read_names = files
        .iter()
        .flat_map(|file| &file.tables)
        .filter_map(|table| table.grid.tab_name.as_ref());
    let names: Vec<&String> = read_names
        .chain(
            files
                .iter()
                .flat_map(|file| &file.skipped_tabs)
                .map(|tab| &tab.name),
        )
        .collect();
    let paths = crate::strings::format_list(
        files
            .iter()
            .map(|file| format!("`{}`", file.path.display())),
        3,
    );
    if names.is_empty() {
        return vec![
            Diagnostic::new(
                Code::Data,
                format!("there are no tabs in {paths} for `sheet` to select"),
            )
            .add_hint("remove `sheet`"),
        ];
    }
    let missing = requested_names
        .iter()
        .filter(|requested| !names.iter().any(|name| table::is_same_tab(name, requested)));
    missing
        .map(|name| {
            Diagnostic::new(
                Code::Data,
                format!("there is no tab `{name}` with rows in {paths}"),
            )
            .suggest_name(name, &names)
        })
        .collect()
}

impl SetData {
    fn add_table(&mut self, table: &mut Table, set: Option<&SetTable>, report: &mut Report) {
        let quantity_column = set
            .and_then(|set| choose_quantity_column(table, set, report))
            .cloned();
        match set {
            Some(set) => self.add_set_columns(table, set, quantity_column.as_ref()),
            None => self.add_columns_as_typed(table),
        }
        let source_name: Arc<str> = table.get_source_name().into();
        self.rows.reserve(table.grid.rows.len());
        for index in 0..table.grid.rows.len() {
            let grid_row = &table.grid.rows[index];
            let ambiguity = match grid_row.classification {
                RowClassification::Piece => None,
                RowClassification::Ambiguous(ambiguity) => Some(ambiguity),
                RowClassification::Header | RowClassification::Skipped(_) => continue,
            };
            let problem =
                ambiguity.map(|ambiguity| table::describe_ambiguity(table, grid_row, ambiguity));
            if ambiguity.is_some_and(|ambiguity| ambiguity.affects_other_rows()) {
                report.extend(problem);
                continue;
            }
            let mut row = convert_row(table, grid_row, quantity_column.as_ref());
            row.problems.splice(..0, problem);
            row.origin = Some(RowOrigin {
                source_name: source_name.clone(),
                row_number: grid_row.number,
            });
            self.rows.push(row);
            table.grid.rows[index].cells = Vec::new();
        }
    }

    fn add_columns_as_typed(&mut self, table: &Table) {
        for column in &table.columns {
            self.columns
                .entry(column.field.clone())
                .or_insert_with(|| column.header.clone());
        }
    }

    fn add_set_columns(&mut self, table: &Table, set: &SetTable, quantity_column: Option<&Column>) {
        let cells = table
            .grid
            .rows
            .iter()
            .filter(|row| {
                matches!(
                    row.classification,
                    RowClassification::Piece | RowClassification::Ambiguous(_)
                )
            })
            .flat_map(|row| &row.cells);
        let image_cells: Vec<_> = cells
            .filter(|cell| cell.get_metadata().image.is_some())
            .collect();
        let image_columns: HashSet<usize> = image_cells
            .iter()
            .filter(|cell| cell.text.is_empty())
            .map(|cell| cell.column)
            .collect();
        let count_field = set
            .count
            .as_ref()
            .and_then(|count| count.0.split('|').next())
            .map(str::trim);
        for column in &table.columns {
            let is_quantity = quantity_column.is_some_and(|it| it.index == column.index)
                || count_field == Some(&column.field) && table::may_be_quantity(column);
            let header = match column.header.as_str() {
                // The built-in card does not list a column whose header starts with `#`.
                header if is_quantity || image_columns.contains(&column.index) => {
                    format!("#{header}")
                }
                "" => format!(
                    "Column {}",
                    crate::strings::format_column_letters(column.index)
                ),
                header => header.to_owned(),
            };
            self.columns.entry(column.field.clone()).or_insert(header);
        }
        if let Some(column) = quantity_column {
            self.columns
                .entry(QUANTITY_FIELDS[0].into())
                .or_insert_with(|| column.header.clone());
        }
        if !image_cells.is_empty() {
            self.columns
                .entry(ART_FIELD.into())
                .or_insert_with(|| ART_FIELD.into());
        }
    }
}

/// The column that stands in for `count`, if the set leaves that to the file.
fn choose_quantity_column<'a>(
    table: &'a Table,
    set: &SetTable,
    report: &mut Report,
) -> Option<&'a Column> {
    if set.count.is_some() {
        return None;
    }
    let has_default = QUANTITY_FIELDS
        .iter()
        .any(|field| set.defaults.contains_key(*field));
    match table::find_quantity_column(table) {
        QuantityColumn::Alias(column) => Some(column),
        QuantityColumn::Doubtful { column, .. } if !has_default => {
            report.push(table::describe_doubtful_quantity(table, column));
            None
        }
        _ => None,
    }
}

fn convert_row(table: &Table, grid_row: &table::Row, quantity_column: Option<&Column>) -> Row {
    let mut row = Row::new(table.grid.get_row_span(grid_row));
    row.fields.reserve(grid_row.cells.len());
    for cell in &grid_row.cells {
        let Some(column) = table.get_column(cell) else {
            continue;
        };
        let value = match &cell.get_metadata().image {
            Some(image) if cell.text.is_empty() => image.as_str().into(),
            _ => cell.to_value(),
        };
        if quantity_column.is_some_and(|quantity| quantity.index == column.index) {
            row.set_field(QUANTITY_FIELDS[0].into(), value.clone(), || {
                table.get_cell_span(cell)
            });
        }
        row.set_field(column.field.clone(), value, || table.get_cell_span(cell));
        row.problems
            .extend(table::describe_fault(table, grid_row, cell));
    }
    if let Some(image) = grid_row
        .cells
        .iter()
        .find_map(|cell| cell.get_metadata().image.as_deref())
    {
        row.fields
            .entry(ART_FIELD.into())
            .or_insert_with(|| image.into());
    }
    row
}
