//! Reads JSON into grids. A table is a list of objects or an object of objects keyed by id, and an
//! object may hold several tables as a workbook holds tabs.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::grid::{Cell, CellMetadata, Grid, GridMetadata, Row, Tab};
use super::layout::columns::create_field_name;
use super::limits::check_table_size;
use super::options::TabSelection;
use crate::diagnostics::{Code, Diagnostic, Result, Source, SourceSpan};
use crate::strings;

const FORMAT_HINT: &str =
    r#"write a list with an object for each piece: [{"name": "Cow", "count": 12}]"#;

pub(crate) fn read_json(source: &Arc<Source>, selection: &TabSelection) -> Result<Vec<Tab>> {
    parse_value::<IgnoredAny>(&source.get_span(0..source.text.len()))?;
    let start = source.text.len() - source.text.trim_start().len();
    let root = source.get_span(start..source.text.len());
    let create_error = |message: String| {
        Diagnostic::new(Code::Data, message).set_default_span(&source.get_span(start..start + 1))
    };

    let tables = find_named_tables(&root)?;
    if tables.is_empty() {
        if !is_list(&root) && !is_keyed_table(&root) {
            return Err(
                create_error("this file holds no list of pieces".into()).add_hint(FORMAT_HINT)
            );
        }
        return Ok(vec![Tab::from_grid(read_table(&root, None)?)]);
    }
    if tables.len() > 1 && *selection == TabSelection::First {
        let names = tables.iter().map(|(name, _)| name);
        return Err(create_error(format!(
            "this file holds the lists {}",
            strings::format_list(names, 8)
        ))
        .add_hint(format!(
            "select one, as in `sheet = {:?}`, or all with `sheet = \"*\"`",
            tables[0].0
        )));
    }
    let read_tab = |(name, table): (String, SourceSpan)| {
        let grid = selection
            .includes(&name, false, false)
            .then(|| read_table(&table, Some(name.clone())));
        Ok(Tab {
            name: Some(name),
            is_hidden: false,
            grid: grid.transpose()?,
        })
    };
    tables.into_iter().map(read_tab).collect()
}

/// The members of `root` that are tables. Lists of objects have priority, since a piece may hold the others.
fn find_named_tables(root: &SourceSpan) -> Result<Vec<(String, SourceSpan)>> {
    if !is_object(root) {
        return Ok(Vec::new());
    }
    let members: Vec<_> = iter_members(root).collect();
    let is_keyed = is_keyed_table(root) && !members.iter().all(|(_, value)| is_keyed_table(value));
    let is_object_list = |value: &SourceSpan| {
        is_list(value)
            && iter_children(value)
                .next()
                .is_some_and(|item| is_object(&item))
    };
    let is_table: &dyn Fn(&SourceSpan) -> bool =
        if members.iter().any(|(_, value)| is_object_list(value)) {
            &is_object_list
        } else {
            &|value| !is_keyed && (is_keyed_table(value) || is_list(value))
        };
    let tables = members.into_iter().filter(|(_, value)| is_table(value));
    tables
        .map(|(key, value)| Ok((parse_value(&key)?, value)))
        .collect()
}

/// Row 0 of the grid is a header of all the keys, and the items are numbered from 1.
fn read_table(table: &SourceSpan, tab_name: Option<String>) -> Result<Grid> {
    let items: Box<dyn Iterator<Item = (Option<SourceSpan>, SourceSpan)>> = match is_list(table) {
        true => Box::new(iter_children(table).map(|item| (None, item))),
        false => Box::new(iter_members(table).map(|(key, item)| (Some(key), item))),
    };
    let mut headers = IndexMap::<String, Cell>::new();
    let mut rows = vec![Row::default()];
    for (index, (id, item)) in items.enumerate() {
        let mut cells = IndexMap::<usize, Cell>::new();
        for (header, key, value) in list_fields(&item, id)? {
            // Keys without letters are told apart by their spelling.
            let has_letters = header.contains(char::is_alphanumeric);
            let entry = headers.entry(if has_letters {
                create_field_name(&header, 0)
            } else {
                header.clone()
            });
            let column = entry.index();
            entry.or_insert_with(|| Cell::new(column, &header, key.range.clone()));
            if let Some(first) = cells.insert(column, read_cell(column, &value)?) {
                return Err(Diagnostic::new(
                    Code::Data,
                    format!("two keys of this object are both called `{header}`"),
                )
                .set_default_span(&key)
                .add_related_span(&table.source.get_span(first.range), "the first one's value")
                .add_hint("rename one; letter case and punctuation do not tell keys apart"));
            }
            check_table_size(
                &table.source.path,
                rows.len(),
                rows.len().saturating_mul(headers.len()),
            )?;
        }
        cells.sort_unstable_keys();
        let cells: Vec<Cell> = cells
            .into_values()
            .filter(|cell| !cell.text.is_empty())
            .collect();
        if !cells.is_empty() {
            rows.push(Row {
                number: index + 1,
                cells,
                range: item.range,
                ..Row::default()
            });
        }
    }
    rows[0].cells = headers.into_values().collect();
    let metadata = GridMetadata {
        is_structured: true,
        ..GridMetadata::default()
    };
    Ok(Grid {
        source: table.source.clone(),
        tab_name,
        rows,
        metadata,
    })
}

/// The header, key and value of each field of `item`. Its key in a keyed table is its `id`, unless it has one.
fn list_fields(
    item: &SourceSpan,
    id: Option<SourceSpan>,
) -> Result<Vec<(String, SourceSpan, SourceSpan)>> {
    if item.get_text().starts_with('"') {
        return Ok(vec![("text".into(), item.clone(), item.clone())]);
    }
    if !is_object(item) {
        return Err(Diagnostic::new(Code::Data, "this is not an object")
            .set_default_span(item)
            .add_hint(FORMAT_HINT));
    }
    let members =
        iter_members(item).map(|(key, value)| Ok((parse_value::<String>(&key)?, key, value)));
    let mut fields = members.collect::<Result<Vec<_>>>()?;
    if let Some(id) = id.filter(|_| {
        fields
            .iter()
            .all(|(header, ..)| strings::to_field_name(header) != "id")
    }) {
        fields.insert(0, ("id".into(), id.clone(), id));
    }
    Ok(fields)
}

fn read_cell(column: usize, value: &SourceSpan) -> Result<Cell> {
    let create_cell = |text: &str| Cell::new(column, text, value.range.clone());
    Ok(match value.get_text().chars().next() {
        Some('[' | '{') => {
            let metadata = CellMetadata {
                nested_value: Some(parse_value(value)?),
                ..CellMetadata::default()
            };
            create_cell(value.get_text()).with_metadata(metadata)
        }
        Some('"') => create_cell(&parse_value::<String>(value)?.replace("\r\n", "\n")),
        Some('n') => create_cell(""),
        // A number keeps its spelling: 1.50 is not 1.5 on a card.
        _ => create_cell(value.get_text()),
    })
}

fn parse_value<T: DeserializeOwned>(span: &SourceSpan) -> Result<T> {
    serde_json::from_str(span.get_text()).map_err(|error| {
        let lines_above = span.get_text().split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset =
            span.range.start + lines_above.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        Diagnostic::new(Code::Data, format!("this is not valid JSON: {cause}"))
            .set_default_span(&span.source.get_span(offset..offset + 1))
            .add_hint(
                "JSON needs double quotes round text and keys, and allows no comments or trailing commas",
            )
    })
}

fn is_list(value: &SourceSpan) -> bool {
    value.get_text().starts_with('[')
}

fn is_object(value: &SourceSpan) -> bool {
    value.get_text().starts_with('{')
}

fn is_keyed_table(value: &SourceSpan) -> bool {
    is_object(value)
        && iter_members(value).next().is_some()
        && iter_members(value).all(|(_, item)| is_object(&item))
}

/// The spans of the items of a valid list, or of an object's keys and values in turn.
fn iter_children(parent: &SourceSpan) -> impl Iterator<Item = SourceSpan> {
    let mut rest = &parent.get_text()[1..];
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([',', ':', ' ', '\t', '\n']);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let start = parent.range.end - rest.len();
        rest = &rest[values.byte_offset()..];
        Some(parent.source.get_span(start..start + values.byte_offset()))
    })
}

fn iter_members(object: &SourceSpan) -> impl Iterator<Item = (SourceSpan, SourceSpan)> {
    let mut children = iter_children(object);
    std::iter::from_fn(move || children.next().zip(children.next()))
}
