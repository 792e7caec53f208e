//! Turns a set's rows into its pieces: `where`, `each`, placeholders in fields, and `count`.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::deck::DeckSettings;
use super::each::{EachField, compile_each, list_combinations};
use super::ids::{UnidentifiedPiece, assign_ids};
use super::piece::{BACK_PREFIX, Back, Piece, ROTATION_FIELD, get_origin_attributes};
use super::placeholders::{GLOBAL_NAMES, PendingFields, fill_fields};
use super::quantity::to_copy_count;
use super::rows::{RowContext, RowWithDefaults};
use super::{board, net};
use crate::diagnostics::{Code, Diagnostic, Report, Result, SourceSpan};
use crate::expr::{self, Fields, Program, Record, Scope, to_variable_name};
use crate::geometry::Rotation;
use crate::limits;
use crate::manifest::values::{Degrees, Spanned};
use crate::manifest::{Manifest, Row, SetDefinition};

/// What a set's rows come to at one player count.
#[derive(Default)]
pub(crate) struct ResolvedRows {
    pub pieces: Vec<Arc<Piece>>,
    /// The spans of the rows that `where` dropped.
    pub filtered_rows: Vec<SourceSpan>,
}

/// A set with its expressions compiled, ready to give pieces at any player count.
pub(crate) struct CompiledSet {
    pub definition: Arc<SetDefinition>,
    pub columns: IndexMap<Arc<str>, String>,
    pub has_errors: bool,
    pub deck: DeckSettings,
    rows: Vec<RowWithDefaults>,
    each: Vec<EachField>,
    title: Option<Program>,
    filter: Option<Program>,
    count: Option<Program>,
    id: Option<Program>,
    front: Option<Program>,
    back: Option<Program>,
    /// The names that any of its programs uses, apart from its own fields.
    used_names: HashSet<String>,
}

impl CompiledSet {
    pub(crate) fn new(
        definition: &Arc<SetDefinition>,
        manifest: &Manifest,
        report: &mut Report,
    ) -> Self {
        let table = &definition.table;
        let mut errors = Report::default();
        let mut compile_text = |text: &Option<Spanned<String>>| {
            text.as_ref().and_then(|text| {
                errors.record_error(Program::compile_text(text, &definition.get_span(text)))
            })
        };
        let mut set = Self {
            title: compile_text(
                &table
                    .title
                    .clone()
                    .filter(|title| Program::has_placeholders(title)),
            ),
            id: compile_text(&table.id),
            front: compile_text(&table.front),
            back: compile_text(&table.back),
            filter: table.filter.as_ref().and_then(|text| {
                errors.record_error(Program::compile_expression(
                    text,
                    &definition.get_span(text),
                ))
            }),
            count: table.count.as_ref().and_then(|count| {
                errors.record_error(Program::compile_expression(
                    &count.0,
                    &definition.get_span(count),
                ))
            }),
            deck: DeckSettings::new(definition, manifest, &mut errors),
            each: compile_each(definition, &mut errors),
            definition: definition.clone(),
            columns: definition.columns.clone(),
            has_errors: definition.has_errors || errors.has_errors(),
            rows: Vec::new(),
            used_names: HashSet::new(),
        };
        report.extend(errors);
        set.compile_rows(manifest);
        set.used_names = set.collect_used_names();
        set
    }

    /// A set with neither `pieces` nor `data` has one row, which is named after the set.
    fn compile_rows(&mut self, manifest: &Manifest) {
        let definition = &self.definition;
        let table = &definition.table;
        let mut defaults = Row::from_inline(&table.defaults, definition.span.clone());
        let has_rows = table.pieces.is_some() || table.data.is_some();
        if !has_rows {
            let title = table.title.as_deref().unwrap_or(&definition.key);
            defaults
                .fields
                .entry("name".into())
                .or_insert_with(|| title.as_str().into());
        }
        for field in defaults
            .fields
            .keys()
            .chain(self.each.iter().map(|each| &each.field))
        {
            self.columns
                .entry(field.clone())
                .or_insert_with(|| field.to_string());
        }
        let set_keys = manifest.sets.iter().map(|set| &set.key);
        let table_names = manifest.lookup_tables.iter().map(|table| &table.name);
        let set_names: Vec<String> = set_keys
            .chain(table_names)
            .map(|key| to_variable_name(key))
            .collect();
        let value_names = self
            .columns
            .keys()
            .chain(manifest.vars.keys())
            .map(|name| &**name);
        let known_names = value_names
            .chain(set_names.iter().map(String::as_str))
            .chain(GLOBAL_NAMES);
        let mut allowed_codes = table
            .allow
            .iter()
            .map(|allowed| &allowed.0)
            .chain(&manifest.allow);
        let context = RowContext {
            defaults: &defaults,
            columns: &self.columns,
            reads_quantity: self.count.is_none(),
            known_names: definition
                .kind
                .is_stackable()
                .then(|| known_names.collect()),
            allows_foreign_placeholders: allowed_codes
                .any(|code| *code == Code::ForeignPlaceholder),
        };
        let implicit_row = [Row::new(definition.span.clone())];
        let rows = if has_rows {
            definition.rows.as_slice()
        } else {
            &implicit_row
        };
        self.rows = rows
            .iter()
            .map(|row| RowWithDefaults::new(row, &context))
            .collect();
    }

    /// The names used by the programs that are evaluated with a piece's fields.
    fn iter_piece_names(&self) -> impl Iterator<Item = &str> {
        let row_programs = self.rows.iter().flat_map(|row| {
            let quantity = row.quantity.iter().flat_map(|quantity| &quantity.program);
            row.pending
                .iter()
                .map(|(_, program)| &**program)
                .chain(quantity)
        });
        let key_programs = [&self.filter, &self.count, &self.id, &self.front, &self.back]
            .into_iter()
            .flatten();
        key_programs
            .chain(row_programs)
            .flat_map(Program::iter_names)
    }

    /// The names that its keys and the placeholders in its fields use.
    pub(crate) fn collect_piece_names(&self) -> HashSet<String> {
        let names: HashSet<&str> = self.iter_piece_names().collect();
        names.into_iter().map(str::to_owned).collect()
    }

    fn collect_used_names(&self) -> HashSet<String> {
        let is_outer_name = |name: &&str| *name == "players" || !self.columns.contains_key(*name);
        let piece_names = self.iter_piece_names().filter(is_outer_name);

        // These are evaluated without a piece's fields. Any error in a board's or a net's texts is reported
        // when it is laid out.
        let each_programs = self.each.iter().filter_map(EachField::get_program);
        let layout_texts = board::get_template_strings(&self.definition)
            .chain(net::get_template_strings(&self.definition))
            .filter(|text| Program::has_placeholders(text));
        let layout_programs: Vec<_> = layout_texts
            .filter_map(|text| Program::compile_text(text, &self.definition.span).ok())
            .collect();
        let set_names = each_programs
            .chain(&layout_programs)
            .chain(&self.title)
            .flat_map(Program::iter_names);
        let held_set = self
            .definition
            .table
            .holds
            .iter()
            .flat_map(|keys| &keys.0)
            .map(String::as_str);
        let mut names: HashSet<String> = piece_names.chain(held_set).map(str::to_owned).collect();
        names.extend(set_names.map(str::to_owned));
        names
    }

    pub(crate) fn get_key(&self) -> &str {
        &self.definition.key
    }

    /// The set's title with its placeholders filled in, or its key if it has none or they fail.
    pub(crate) fn resolve_title(&self, scope: &Scope, report: &mut Report) -> String {
        let title = match &self.title {
            Some(program) => report
                .record_error(program.evaluate(scope))
                .map(|value| expr::format_value(&value).into_owned()),
            None => self.definition.table.title.as_deref().cloned(),
        };
        title.unwrap_or_else(|| self.definition.key.clone())
    }

    pub(crate) fn uses_name(&self, name: &str) -> bool {
        self.used_names.contains(name) || self.used_names.contains(&to_variable_name(name))
    }

    /// Adds the pieces' copies to `copy_count`, and returns no pieces if that passes the limit. A piece with
    /// no copies counts as one.
    pub(crate) fn resolve_rows(
        &self,
        title: &str,
        scope: &Scope,
        copy_count: &mut usize,
        report: &mut Report,
    ) -> ResolvedRows {
        let Some(combinations) = report.record_error(list_combinations(&self.each, scope)) else {
            return ResolvedRows::default();
        };
        let mut pieces = Vec::with_capacity(self.rows.len());
        let mut filtered_rows = Vec::new();
        for row in &self.rows {
            let attach_row = |error: Diagnostic| match &error.span {
                Some(span)
                    if Arc::ptr_eq(&span.source, &row.span.source)
                        && span.get_line_number() == row.span.get_line_number() =>
                {
                    error
                }
                _ => error
                    .set_default_span(&row.span)
                    .add_related_span(&row.span, "for this row"),
            };
            let scope = &self.add_origin(scope, row);
            let mut fields = row.fields.clone();
            let mut pending = row.pending.clone();
            let is_kept = self.apply_filter(&mut fields, &mut pending, scope);
            if let Ok(false) = is_kept {
                filtered_rows.push(row.span.clone());
                continue;
            }
            // An ambiguous row or a broken cell explains any other error about the row.
            report.extend(row.problems.iter().cloned());
            if row.problems.iter().any(|problem| problem.code.is_fatal())
                || report.record_error(is_kept.map_err(attach_row)).is_none()
            {
                continue;
            }
            for combination in &combinations {
                let result = self.create_piece(
                    row,
                    fields.clone(),
                    pending.clone(),
                    combination,
                    title,
                    scope,
                );
                let Some(candidate) = report.record_error(result.map_err(attach_row)) else {
                    break;
                };
                *copy_count += candidate.piece.count.max(1);
                if *copy_count > limits::MAX_COPIES {
                    report.push(
                        limits::create_limit_error(
                            "the game has too many copies",
                            limits::MAX_COPIES,
                        )
                        .set_default_span(&row.span),
                    );
                    return ResolvedRows::default();
                }
                pieces.push(candidate);
            }
        }
        let pieces = assign_ids(pieces, report)
            .into_iter()
            .filter(|piece| piece.count > 0)
            .zip(1..)
            .map(|(piece, number)| Piece { number, ..piece });
        ResolvedRows {
            pieces: pieces.map(Arc::new).collect(),
            filtered_rows,
        }
    }

    /// Adds `piece.source` and `piece.row` to `scope`, if the set uses them.
    fn add_origin(&self, scope: &Scope, row: &RowWithDefaults) -> Scope {
        if !self.used_names.contains("piece") {
            return scope.clone();
        }
        let piece = Record::create_value(get_origin_attributes(row.origin.as_ref()));
        scope.with_last(Fields::from_iter([("piece".into(), piece)]))
    }

    /// Fills in the fields that do not depend on `each`, and returns whether `where` keeps the row.
    fn apply_filter(
        &self,
        fields: &mut Arc<Fields>,
        pending: &mut PendingFields,
        scope: &Scope,
    ) -> Result<bool> {
        let uses_each = |program: &Program| {
            program
                .iter_names()
                .any(|name| self.each.iter().any(|each| &*each.field == name))
        };
        fill_fields(fields, pending, scope, |program| !uses_each(program))?;
        let Some(filter) = &self.filter else {
            return Ok(true);
        };
        Ok(filter
            .evaluate(&scope.with_first(fields.clone()))?
            .is_true())
    }

    /// The value of the first of `field_names` that is filled in, or else the set's `rotate`.
    fn resolve_rotation(&self, fields: &Fields, field_names: &[&str]) -> Result<Rotation> {
        let own_value = field_names
            .iter()
            .filter_map(|name| fields.get(*name))
            .find(|value| self.definition.kind.can_rotate() && !expr::is_blank(value));
        let Some(value) = own_value else {
            let degrees = self.definition.table.rotate.as_ref();
            return Ok(degrees.map_or(Rotation::NONE, |degrees| degrees.0));
        };
        let degrees = Degrees::parse(&expr::format_value(value)).map_err(|error| {
            error
                .into_diagnostic()
                .add_hint("if the field means something else, rename it")
        })?;
        Ok(degrees.0)
    }

    fn create_piece(
        &self,
        row: &RowWithDefaults,
        mut fields: Arc<Fields>,
        mut pending: PendingFields,
        combination: &Fields,
        title: &str,
        scope: &Scope,
    ) -> Result<UnidentifiedPiece> {
        if !combination.is_empty() {
            Arc::make_mut(&mut fields).extend(combination.clone());
            pending.retain(|(field, _)| !combination.contains_key(field));
            fill_fields(&mut fields, &mut pending, scope, |_| true)?;
        }
        let scope = scope.with_first(fields.clone());
        let evaluate_text = |program: &Option<Program>| -> Result<Option<Arc<str>>> {
            let value = program
                .as_ref()
                .map(|program| program.evaluate(&scope))
                .transpose()?;
            Ok(value
                .filter(|value| !expr::is_blank(value))
                .map(|value| expr::format_value(&value).into()))
        };
        let count = match (
            self.count
                .as_ref()
                .zip(self.definition.table.count.as_ref()),
            &row.quantity,
        ) {
            (Some((program, key)), _) => to_copy_count(&program.evaluate(&scope)?)
                .map_err(|error| error.set_default_span(&self.definition.get_span(key)))?,
            (None, Some(quantity)) => quantity.evaluate(&scope, &self.columns[&quantity.field])?,
            (None, None) => 1,
        };
        let back = evaluate_text(&self.back)?.map(|back| {
            if &*back == "front" {
                Back::SameAsFront
            } else {
                Back::Template(back)
            }
        });
        let front = evaluate_text(&self.front)?;
        let id = evaluate_text(&self.id)?;
        if let Some(quantity) = row
            .quantity
            .as_ref()
            .filter(|quantity| quantity.program.is_some())
        {
            Arc::make_mut(&mut fields).insert(quantity.field.clone(), count.into());
        }
        let mut computed_fields = Vec::new();
        if !row.pending.is_empty() && fields.keys().any(|field| field.starts_with(BACK_PREFIX)) {
            computed_fields = row.pending.clone();
            computed_fields.retain(|(field, _)| !combination.contains_key(field));
        }
        let piece = Piece {
            id: String::new(),
            name: String::new(),
            rotation: self.resolve_rotation(&fields, &[ROTATION_FIELD])?,
            back_rotation: self.resolve_rotation(&fields, &["back_rotate", ROTATION_FIELD])?,
            computed_fields,
            fields,
            count,
            number: 0,
            front,
            back,
            pending_fields: pending,
            span: row.span.clone(),
            origin: row.origin.clone(),
        };
        Ok(UnidentifiedPiece::new(
            piece,
            id.as_deref(),
            &row.fields,
            combination,
            title,
        ))
    }
}
