//! A set's `each`: the combinations of values that every row is repeated for.

use std::sync::Arc;

use crate::diagnostics::{Code, Diagnostic, Report, Result, SourceSpan};
use crate::expr::{self, Fields, Program, Scope, Value};
use crate::manifest::SetDefinition;
use crate::{limits, strings};

/// One key of `each`.
pub(super) struct EachField {
    pub field: Arc<str>,
    values: EachValues,
    span: SourceSpan,
}

enum EachValues {
    Listed(Value),
    Computed(Program),
}

pub(super) fn compile_each(definition: &SetDefinition, report: &mut Report) -> Vec<EachField> {
    let mut each_fields = Vec::new();
    for (name, list) in &definition.table.each {
        let span = definition.get_span(list);
        let values = match list.0.as_str() {
            Some(text) => report
                .record_error(Program::compile_expression(text, &span))
                .map(EachValues::Computed),
            None => Some(EachValues::Listed(expr::from_toml(&list.0))),
        };
        each_fields.extend(values.map(|values| EachField {
            field: strings::to_field_name(name).into(),
            values,
            span,
        }));
    }
    each_fields
}

/// Returns each combination of one value for every key. A key's list may use the keys before it.
pub(super) fn list_combinations(each_fields: &[EachField], scope: &Scope) -> Result<Vec<Fields>> {
    let mut combinations = vec![Fields::default()];
    for (index, each) in each_fields.iter().enumerate() {
        let mut earlier_fields = each_fields[..index].iter();
        let uses_earlier_key = earlier_fields.any(|earlier| each.uses_name(&earlier.field));
        let mut values = Vec::new();
        if !uses_earlier_key {
            values = each.evaluate_values(scope)?;
        }
        let mut extended_combinations = Vec::new();
        for combination in &combinations {
            if uses_earlier_key {
                values = each.evaluate_values(&scope.with_first(combination.clone()))?;
            }
            if extended_combinations.len() + values.len() > limits::MAX_COPIES {
                let error =
                    limits::create_limit_error("`each` gives too many pieces", limits::MAX_COPIES);
                return Err(error.set_default_span(&each.span));
            }
            for value in &values {
                let mut extended = combination.clone();
                extended.insert(each.field.clone(), value.clone());
                extended_combinations.push(extended);
            }
        }
        combinations = extended_combinations;
    }
    Ok(combinations)
}

impl EachField {
    /// Returns `None` if the manifest lists the values.
    pub(super) fn get_program(&self) -> Option<&Program> {
        match &self.values {
            EachValues::Computed(program) => Some(program),
            EachValues::Listed(_) => None,
        }
    }

    fn uses_name(&self, name: &str) -> bool {
        self.get_program()
            .is_some_and(|program| program.iter_names().any(|used_name| used_name == name))
    }

    fn evaluate_values(&self, scope: &Scope) -> Result<Vec<Value>> {
        let list = match &self.values {
            EachValues::Listed(list) => list.clone(),
            EachValues::Computed(program) => program.evaluate(scope)?,
        };
        match list.try_iter() {
            Ok(values) if list.as_str().is_none() => Ok(values.collect()),
            _ => {
                let message = format!(
                    "`each` needs a list for `{}`, not `{}`",
                    self.field,
                    expr::format_value(&list)
                );
                Err(Diagnostic::new(Code::Expression, message)
                    .set_default_span(&self.span)
                    .add_hint(
                        "write [\"red\", \"blue\"], or an expression such as \"range(1, 7)\"",
                    ))
            }
        }
    }
}
