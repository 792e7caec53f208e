//! One compiled `[[rules]]` entry, and its evaluation in a scope.

use std::sync::Arc;

use minijinja::value::ValueKind;

use crate::diagnostics::{
    Code, Diagnostic, Report, Result, Severity, Source, SourceSpan, abbreviate_quote,
};
use crate::expr::{self, EvaluationTrace, Program, Scope, Value};
use crate::game::Game;
use crate::manifest::tables::{Level, RuleTable};

pub(super) struct Rule {
    pub name: String,
    /// The span of `check`.
    pub span: SourceSpan,
    check: Program,
    when: Option<Program>,
    severity: Severity,
}

/// The value of a rule's `check`.
pub(super) struct Evaluation {
    pub is_true: bool,
    pub trace: EvaluationTrace,
}

impl Rule {
    pub(super) fn compile(
        table: &RuleTable,
        source: &Arc<Source>,
        report: &mut Report,
    ) -> Option<Self> {
        let span = source.get_span(table.check.range.clone());
        let when = table
            .when
            .as_ref()
            .map(|when| Program::compile_expression(when, &source.get_span(when.range.clone())))
            .transpose();
        // Both are compiled before either is used, so that one run reports the errors of both.
        let check = report.record_error(Program::compile_expression(&table.check, &span));
        let when = report.record_error(when);
        Some(Self {
            name: abbreviate_quote(table.name.as_ref().unwrap_or(&table.check.value)).into_owned(),
            span,
            check: check?,
            when: when?,
            severity: match table.level {
                Level::Error => Severity::Error,
                Level::Warning => Severity::Warning,
            },
        })
    }

    fn iter_programs(&self) -> impl Iterator<Item = &Program> {
        std::iter::once(&self.check).chain(&self.when)
    }

    /// The names that `check` and `when` take from their scope.
    pub(super) fn iter_names(&self) -> impl Iterator<Item = &str> {
        self.iter_programs().flat_map(Program::iter_names)
    }

    pub(super) fn reads_name(&self, name: &str) -> bool {
        self.iter_names().any(|own_name| own_name == name)
    }

    /// An error for each name that `scope` lacks, even if `when` is never true.
    pub(super) fn find_unknown_names(&self, scope: &Scope) -> Vec<Diagnostic> {
        self.iter_programs()
            .flat_map(|program| program.find_unknown_names(scope))
            .collect()
    }

    pub(super) fn uses_invalid_set(&self, game: &Game) -> bool {
        self.iter_programs()
            .any(|program| game.uses_invalid_set(program))
    }

    /// Returns `None` if `when` is false.
    pub(super) fn evaluate(&self, scope: &Scope) -> Result<Option<Evaluation>> {
        if let Some(when) = &self.when
            && !when.evaluate(scope)?.is_true()
        {
            return Ok(None);
        }
        let (value, trace) = self.check.evaluate_with_trace(scope)?;
        if value.kind() != ValueKind::Bool {
            let message = "the rule's `check` does not evaluate to true or false";
            return Err(Diagnostic::new(Code::Expression, message)
                .set_default_span(&self.span)
                .add_hint("compare two values, as in count(finds) == 60"));
        }
        Ok(Some(Evaluation {
            is_true: value.is_true(),
            trace,
        }))
    }

    /// A diagnostic without a span, whose message ends with `details`.
    pub(super) fn create_failure(&self, details: &str) -> Diagnostic {
        let message = format!("the rule “{}” fails{details}", self.name);
        let mut diagnostic = Diagnostic::new(Code::Rule, message);
        diagnostic.severity = self.severity;
        diagnostic
    }
}

impl Evaluation {
    /// Why it is false, with the compared values if they are known.
    pub(super) fn format_reason(&self) -> String {
        match &self.trace.comparison {
            Some(comparison) if !comparison.is_true => format!(
                "{} {} {} is false",
                format_operand(&comparison.left),
                comparison.operator,
                format_operand(&comparison.right)
            ),
            _ => "it is false".into(),
        }
    }
}

pub(super) fn format_operand(value: &Value) -> String {
    match &*expr::format_value(value) {
        "" => "blank".into(),
        text => abbreviate_quote(text).into_owned(),
    }
}
