//! A compiled expression or template, whose errors point at what the designer wrote.

use indexmap::IndexMap;
use minijinja::{AutoEscape, ErrorKind, Value};

use super::bytecode::{Bytecode, NameUse, find_long_chain, is_single_placeholder};
use super::environment::{BOARD_ITEM_COUNT_VARIABLE, FUNCTIONS};
use super::error::convert_error;
use super::scope::Scope;
use super::trace::EvaluationTrace;
use super::{styles, value};
use crate::diagnostics::{Code, Diagnostic, Result, SourceSpan};
use crate::limits;

#[derive(Clone, Copy, PartialEq)]
enum ProgramKind {
    Expression,
    Text,
    /// Text that is one whole `{{ }}`, whose value keeps its type.
    Placeholder,
    Markup,
}

pub(crate) struct Program {
    bytecode: Bytecode,
    kind: ProgramKind,
    /// Where each line of the program was written. The last serves for any further lines.
    line_spans: Vec<SourceSpan>,
    free_names: IndexMap<String, NameUse>,
    /// The value of a text without placeholders, such as a set's `front`, which each piece evaluates.
    constant: Option<Value>,
}

impl Program {
    /// Compiles an expression such as `count(finds) - 1`, with or without `{{ }}` round it.
    pub(crate) fn compile_expression(text: &str, span: &SourceSpan) -> Result<Self> {
        let code = text
            .trim()
            .strip_prefix("{{")
            .and_then(|rest| rest.strip_suffix("}}"))
            .unwrap_or(text);
        Self::compile(
            normalize_code(code),
            ProgramKind::Expression,
            vec![span.clone()],
        )
    }

    /// Compiles plain text with placeholders.
    pub(crate) fn compile_text(text: &str, span: &SourceSpan) -> Result<Self> {
        // A cell has no comments, so `{#` is text.
        let escape_literal = |literal: &str| literal.replace("{#", "{{ '{#' }}");
        let mut source = String::new();
        let mut rest = text;
        while let Some(start) = rest.find("{{").into_iter().chain(rest.find("{%")).min() {
            let closing = if rest[start..].starts_with("{{") {
                "}}"
            } else {
                "%}"
            };
            let end = rest[start..]
                .find(closing)
                .map_or(rest.len(), |length| start + length + closing.len());
            source += &escape_literal(&rest[..start]);
            source += &normalize_code(&rest[start..end]);
            rest = &rest[end..];
        }
        source += &escape_literal(rest);
        let kind = match is_single_placeholder(source.trim()) {
            true => ProgramKind::Placeholder,
            false => ProgramKind::Text,
        };
        Self::compile(source, kind, vec![span.clone()])
    }

    /// Compiles XML with placeholders, whose values are escaped.
    pub(crate) fn compile_markup(source: String, line_spans: Vec<SourceSpan>) -> Result<Self> {
        Self::compile(source, ProgramKind::Markup, line_spans)
    }

    pub(crate) fn has_placeholders(text: &str) -> bool {
        text.contains("{{") || text.contains("{%")
    }

    fn compile(source: String, kind: ProgramKind, line_spans: Vec<SourceSpan>) -> Result<Self> {
        let is_expression = kind == ProgramKind::Expression;
        if let Some(line) = find_long_chain(&source, is_expression) {
            let error = limits::create_limit_error(
                "this has too many operators or branches",
                limits::MAX_OPERATORS,
            );
            return Err(error.set_default_span(get_line_span(&line_spans, line)));
        }
        let is_constant = kind == ProgramKind::Text && !Self::has_placeholders(&source);
        let bytecode = Bytecode::compile(source, is_expression)
            .map_err(|error| locate_error(&error, &line_spans))?;
        let free_names = bytecode.find_free_names().map_err(|(name, line)| {
            Diagnostic::new(Code::UnknownName, format!("there is no function `{name}`"))
                .set_default_span(&get_line_span(&line_spans, line).narrow_to(name))
                .suggest_name(name, FUNCTIONS.map(|(name, _)| name))
        })?;
        let mut program = Self {
            bytecode,
            kind,
            line_spans,
            free_names,
            constant: None,
        };
        if is_constant {
            program.constant = Some(program.evaluate(&Scope::default())?);
        }
        Ok(program)
    }

    /// The names that it takes from its scope, in branches taken or not.
    pub(crate) fn iter_names(&self) -> impl Iterator<Item = &str> {
        self.free_names.keys().map(String::as_str)
    }

    /// Whether it may read `attribute` of the variable `name`, as in `piece.copy`.
    pub(crate) fn reads_attribute(&self, name: &str, attribute: &str) -> bool {
        self.bytecode.reads_attribute(name, attribute)
    }

    /// Whether it uses `name` for nothing but some of `attributes`.
    pub(crate) fn reads_only_attributes(&self, name: &str, attributes: &[&str]) -> bool {
        self.bytecode.reads_only_attributes(name, attributes)
    }

    /// An error for each name that `scope` lacks. It also marks the names as used in `scope`.
    pub(crate) fn find_unknown_names(&self, scope: &Scope) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for (name, name_use) in &self.free_names {
            scope.mark_used(name);
            if !name_use.is_optional && scope.get(name).is_none() {
                let span = get_line_span(&self.line_spans, name_use.line).narrow_to(name);
                errors.push(
                    Diagnostic::new(Code::UnknownName, format!("nothing is called `{name}`"))
                        .set_default_span(&span)
                        .suggest_name(name, scope.iter_names()),
                );
            }
        }
        errors
    }

    /// The value of an expression or of a single placeholder, or else the text that a template gives.
    pub(crate) fn evaluate(&self, scope: &Scope) -> Result<Value> {
        match &self.constant {
            Some(value) => Ok(value.clone()),
            None => self.evaluate_with_trace(scope).map(|(value, _)| value),
        }
    }

    /// Like [`evaluate`](Self::evaluate), with how it came to the value.
    pub(crate) fn evaluate_with_trace(&self, scope: &Scope) -> Result<(Value, EvaluationTrace)> {
        if let Some(error) = self.find_unknown_names(scope).into_iter().next() {
            return Err(error);
        }
        let mut text = String::new();
        match self.run(scope, 0, &mut text)? {
            (Some(value), _) if value.is_undefined() => Err(locate_error(
                &ErrorKind::UndefinedError.into(),
                &self.line_spans,
            )),
            (Some(value), trace)
                if matches!(
                    self.kind,
                    ProgramKind::Expression | ProgramKind::Placeholder
                ) =>
            {
                Ok((value, trace))
            }
            _ => Ok((value::parse_cell(&text), EvaluationTrace::default())),
        }
    }

    /// Instantiates a template whose names have been checked.
    pub(crate) fn render_text(&self, scope: &Scope) -> Result<String> {
        let mut text = String::with_capacity(self.bytecode.get_source_length() + 512);
        let item_count = scope
            .get(BOARD_ITEM_COUNT_VARIABLE)
            .and_then(|count| count.as_usize())
            .unwrap_or(0);
        let extra_step_count = item_count as u64 * limits::STEPS_PER_BOARD_ITEM;
        self.run(scope, extra_step_count, &mut text)?;
        let max_byte_count = limits::MAX_TEXT_BYTES + item_count * limits::BYTES_PER_BOARD_ITEM;
        if text.len() > max_byte_count {
            let limit = format!("{} MB", max_byte_count >> 20);
            return Err(
                limits::create_limit_error("this template grows too large", limit)
                    .set_default_span(&self.line_spans[0]),
            );
        }
        Ok(text)
    }

    fn run(
        &self,
        scope: &Scope,
        extra_step_count: u64,
        output: &mut String,
    ) -> Result<(Option<Value>, EvaluationTrace)> {
        // MiniJinja's own filters know how to keep HTML's escaping, which is also XML's.
        let escape = if self.kind == ProgramKind::Markup {
            AutoEscape::Html
        } else {
            AutoEscape::None
        };
        self.bytecode
            .run(
                Value::from_object(scope.clone()),
                escape,
                extra_step_count,
                output,
            )
            .map_err(|error| locate_error(&error, &self.line_spans))
    }
}

/// Undoes what a spreadsheet does to code in a cell: curled quotes, no-break spaces and bold runs.
fn normalize_code(code: &str) -> String {
    let code = styles::remove_markers(code.into());
    // Beside a straight quote, a curled one is text inside a string.
    if code.contains(['"', '\'']) {
        return code.into_owned();
    }
    code.replace(['“', '”', '„'], "\"")
        .replace(['‘', '’'], "'")
        .replace('\u{a0}', " ")
}

fn get_line_span(line_spans: &[SourceSpan], line: usize) -> &SourceSpan {
    &line_spans[line.clamp(1, line_spans.len()) - 1]
}

fn locate_error(error: &minijinja::Error, line_spans: &[SourceSpan]) -> Diagnostic {
    convert_error(error).set_default_span(get_line_span(line_spans, error.line().unwrap_or(1)))
}
