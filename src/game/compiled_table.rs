//! Resolves a lookup table: applies `defaults` and `where`, fills in its placeholders and checks its keys.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::model::Table;
use super::placeholders::fill_fields;
use super::rows::{RowContext, RowWithDefaults};
use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::expr::{self, Fields, LookupTable, Program, Record, Records, Scope, Value};
use crate::manifest::LookupTableDefinition;

/// A lookup table with its expressions compiled, ready to give rows at any player count.
pub(crate) struct CompiledTable {
    pub definition: Arc<LookupTableDefinition>,
    rows: Vec<RowWithDefaults>,
    filter: Option<Program>,
    key_field: Arc<str>,
    /// The names that any of its programs uses.
    used_names: HashSet<String>,
    has_errors: bool,
}

impl CompiledTable {
    pub(crate) fn new(definition: &Arc<LookupTableDefinition>, report: &mut Report) -> Self {
        let mut errors = Report::default();
        let context = RowContext {
            defaults: &definition.defaults,
            columns: &definition.columns,
            reads_quantity: false,
            known_names: None,
            allows_foreign_placeholders: false,
        };
        let rows: Vec<_> = definition
            .rows
            .iter()
            .map(|row| RowWithDefaults::new(row, &context))
            .collect();
        let filter = definition.keys.filter.as_ref().and_then(|text| {
            errors.record_error(Program::compile_expression(
                text,
                &definition.get_span(text),
            ))
        });
        let used_names = rows
            .iter()
            .flat_map(|row| row.pending.iter().map(|(_, program)| &**program))
            .chain(&filter)
            .flat_map(Program::iter_names)
            .map(str::to_owned)
            .collect();
        let key_field = errors.record_error(select_key_field(definition));
        let has_errors = definition.has_errors || errors.has_errors();
        // If its data could not be read, every column would be reported as unknown.
        if !definition.has_errors {
            report.extend(errors);
        }
        Self {
            definition: definition.clone(),
            rows,
            filter,
            key_field: key_field.unwrap_or_default(),
            used_names,
            has_errors,
        }
    }

    pub(crate) fn uses_name(&self, name: &str) -> bool {
        self.used_names.contains(&expr::to_variable_name(name))
    }

    /// `scope` holds the vars, and `earlier_tables` too.
    pub(crate) fn resolve_table(
        &self,
        scope: &Scope,
        earlier_tables: &[Arc<Table>],
        report: &mut Report,
    ) -> Table {
        let definition = &self.definition;
        let has_invalid_input = self.has_errors
            || earlier_tables
                .iter()
                .any(|table| table.has_errors && self.uses_name(&table.name));
        let mut table_report = Report::default();
        let mut rows = Vec::new();
        let mut filtered_rows = Vec::new();
        for row in self.rows.iter().filter(|_| !has_invalid_input) {
            let result = self.resolve_row(row, scope);
            if let Ok(None) = result {
                filtered_rows.push(row.span.clone());
            } else if !row.problems.is_empty() {
                // An ambiguous row or a broken cell explains any other error about the row.
                table_report.extend(row.problems.iter().cloned());
            } else {
                rows.extend(table_report.record_error(result).flatten().map(Arc::new));
            }
        }
        let columns = definition.columns.keys().cloned().collect();
        let records = Records::new(definition.name.clone(), columns, rows, Fields::default());
        let headers = definition.columns.values().cloned().collect();
        let table = LookupTable::new(records, headers, self.key_field.clone());
        if definition.keys.key.is_some() {
            check_keys(&table, &mut table_report);
        }
        let has_errors = has_invalid_input || table_report.has_fatal();
        report.extend(table_report);
        Table {
            name: definition.name.clone(),
            value: Value::from_object(table),
            data_files: definition.data_files.clone(),
            filtered_rows,
            has_errors,
        }
    }

    /// Returns `None` if `where` drops the row.
    fn resolve_row(&self, row: &RowWithDefaults, scope: &Scope) -> Result<Option<Record>> {
        let mut fields = row.fields.clone();
        let mut pending = row.pending.clone();
        fill_fields(&mut fields, &mut pending, scope, |_| true)?;
        let scope = scope.with_first(fields.clone());
        if let Some(filter) = &self.filter
            && !filter.evaluate(&scope)?.is_true()
        {
            return Ok(None);
        }
        // A field is still pending only if it uses a name that a table cannot see.
        if let Some((field, program)) = pending.first() {
            let message = format!("the placeholder in `{field}` uses an unknown name");
            let error = program.find_unknown_names(&scope).into_iter().next();
            return Err(error
                .unwrap_or_else(|| Diagnostic::new(Code::UnknownName, message))
                .set_default_span(&row.span)
                .add_hint("a table's cell can use its own row, the vars and the tables above it"));
        }
        Ok(Some(Record {
            fields,
            copies: 1,
            span: Some(row.span.clone()),
        }))
    }
}

/// The field that `key` names, or else the first.
fn select_key_field(definition: &LookupTableDefinition) -> Result<Arc<str>> {
    let mut fields = definition.columns.keys();
    let Some(key) = &definition.keys.key else {
        return Ok(fields.next().cloned().unwrap_or_default());
    };
    let requested = expr::convert_header_to_field(key).unwrap_or_default();
    let field = fields.find(|field| ***field == *requested);
    field.cloned().ok_or_else(|| {
        let message = format!("`{}` has no column `{}`", definition.name, key.value);
        Diagnostic::new(Code::UnknownName, message)
            .set_default_span(&definition.get_span(key))
            .suggest_name(&requested, definition.columns.keys())
    })
}

/// Reports each row whose key is blank or repeats an earlier one.
fn check_keys(table: &LookupTable, report: &mut Report) {
    let name = &table.records.name;
    let field = &table.key_field;
    let mut first_spans = HashMap::new();
    for row in &table.records.rows {
        let Some(span) = &row.span else { continue };
        let key = table.format_key(row);
        let error = if key.is_empty() {
            let message = format!("this row of `{name}` has no `{field}`, which is its key");
            Diagnostic::new(Code::Data, message)
                .add_hint("fill it in, or drop the row with `where`")
        } else if let Some(first_span) = first_spans.get(&key) {
            let message = format!("two rows of `{name}` have the `{field}` `{key}`");
            Diagnostic::new(Code::Data, message)
                .add_related_span(first_span, "the other one")
                .add_hint("change one, or set `key` to a column whose values are unique")
        } else {
            first_spans.insert(key, span.clone());
            continue;
        };
        report.push(error.set_default_span(span));
    }
}
