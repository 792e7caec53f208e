//! Compiles, patches, inspects and runs MiniJinja's bytecode. No other file uses its unstable API.
//!
//! MiniJinja orders values by kind, so that `"007" > 100`, and lets a field hide a function. Its public
//! API has no hook for operators, and a source rewrite would need its parser, which is as unstable. So
//! each operator instruction is replaced with a call of a filter from `operators`. The version is pinned,
//! and the tests here fail if an upgrade compiles any operator differently.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use minijinja::machinery::{self, CodeGenerator, Instruction, Instructions, Token};
use minijinja::{AutoEscape, Error, Value};

use super::environment::{ENVIRONMENT, TypedOutput, get_function_alias};
use super::operators::{self, COMPARISONS};
use super::trace::EvaluationTrace;
use crate::limits;

/// The filter index that makes MiniJinja look a filter up by its name on each call.
const UNCACHED_FILTER: u8 = !0;
/// Literal text up to this many bytes is emitted without consuming fuel.
const MAX_FREE_TEXT_BYTES: usize = 32;

self_cell::self_cell!(
    pub(crate) struct Bytecode {
        owner: String,
        #[covariant]
        dependent: Instructions,
    }
);

/// The first use of a name that a program does not define itself.
pub(crate) struct NameUse {
    pub line: usize,
    /// It is only tested, by `is defined` or `| default`.
    pub is_optional: bool,
}

impl Bytecode {
    /// Compiles `source` as one expression, or else as a template.
    pub(crate) fn compile(source: String, is_expression: bool) -> Result<Self, Error> {
        Self::try_new(source, |source| {
            let mut generator = CodeGenerator::new("", source);
            if is_expression {
                generator.compile_expr(&machinery::parse_expr(source)?);
            } else {
                generator.compile_stmt(&machinery::parse(source, "", Default::default())?);
            }
            let mut instructions = generator.finish().0;
            patch_instructions(&mut instructions);
            Ok(instructions)
        })
    }

    pub(crate) fn get_source_length(&self) -> usize {
        self.borrow_owner().len()
    }

    /// Appends a template's text to `output`. Also returns an expression's value, or a text's [`TypedOutput`].
    ///
    /// `extra_step_count` is added to the limit on steps.
    pub(crate) fn run(
        &self,
        context: Value,
        escape: AutoEscape,
        extra_step_count: u64,
        output: &mut String,
    ) -> Result<(Option<Value>, EvaluationTrace), Error> {
        let mut environment = Cow::Borrowed(&*ENVIRONMENT);
        if extra_step_count > 0 {
            let step_limit = limits::MAX_TEMPLATE_STEPS + extra_step_count;
            environment.to_mut().set_fuel(Some(step_limit));
        }
        let blocks = BTreeMap::new();
        let mut output = machinery::make_string_output(output);
        let (value, state) = machinery::eval(
            &environment,
            self.borrow_dependent(),
            context,
            &blocks,
            &mut output,
            escape,
        )?;
        let typed_output = state.get_extension::<TypedOutput>();
        Ok((
            typed_output.map(|output| output.0.clone()).or(value),
            state
                .get_extension::<EvaluationTrace>()
                .cloned()
                .unwrap_or_default(),
        ))
    }

    /// The names that it takes from its scope, in branches taken or not.
    ///
    /// # Errors
    /// The name and the line of a function that does not exist.
    pub(crate) fn find_free_names(&self) -> Result<IndexMap<String, NameUse>, (&str, usize)> {
        let instructions = self.borrow_dependent();
        let mut local_names: HashSet<&str> = ["loop", "caller"].into();
        let mut names = IndexMap::new();
        for (index, instruction) in iter_instructions(instructions) {
            let line = instructions.get_line(index).unwrap_or(1);
            match instruction {
                Instruction::StoreLocal(name) => drop(local_names.insert(name)),
                Instruction::Lookup(name) if !local_names.contains(name) => {
                    let is_optional = is_optional_value(instructions, index);
                    names
                        .entry((*name).to_owned())
                        .or_insert(NameUse { line, is_optional });
                }
                Instruction::CallFunction(name, _)
                    if !name.ends_with("()") && !local_names.contains(name) =>
                {
                    return Err((name, line));
                }
                _ => {}
            }
        }
        Ok(names)
    }

    pub(crate) fn reads_attribute(&self, name: &str, attribute: &str) -> bool {
        let instructions = self.borrow_dependent();
        let mentions_attribute = |instruction: &Instruction| match instruction {
            Instruction::GetAttr(own_attribute) => *own_attribute == attribute,
            Instruction::LoadConst(key) => key.as_str() == Some(attribute),
            _ => false,
        };
        let mut is_passed_on = false;
        for (index, instruction) in iter_instructions(instructions) {
            if !matches!(instruction, Instruction::Lookup(own_name) if *own_name == name) {
                continue;
            }
            match instructions.get(index + 1) {
                Some(Instruction::GetAttr(own_attribute)) if *own_attribute == attribute => {
                    return true;
                }
                Some(Instruction::GetAttr(_)) => {}
                _ => is_passed_on = true,
            }
        }
        // After `set other = name` or in `name[key]`, any mention of the attribute may read it.
        is_passed_on
            && iter_instructions(instructions)
                .any(|(_, instruction)| mentions_attribute(instruction))
    }

    pub(crate) fn reads_only_attributes(&self, name: &str, attributes: &[&str]) -> bool {
        let instructions = self.borrow_dependent();
        iter_instructions(instructions).all(|(index, instruction)| {
            let is_lookup = matches!(instruction, Instruction::Lookup(own_name) if *own_name == name);
            !is_lookup || matches!(instructions.get(index + 1), Some(Instruction::GetAttr(attribute)) if attributes.contains(attribute))
        })
    }
}

/// The line of the first chain of operators or `elif`s that is past the limit. MiniJinja parses and
/// compiles those by recursion, which it does not bound.
pub(crate) fn find_long_chain(source: &str, is_expression: bool) -> Option<usize> {
    use Token::*;
    if source.len() <= limits::MAX_OPERATORS {
        return None;
    }
    let mut operator_count = 0;
    let mut branch_count = 0;
    for (token, span) in
        machinery::tokenize(source, is_expression, Default::default()).map_while(Result::ok)
    {
        match token {
            VariableStart | BlockStart => operator_count = 0,
            Ident("elif") => branch_count += 1,
            Ident("not" | "and" | "or" | "if" | "is" | "in") => operator_count += 1,
            Plus | Minus | Mul | Div | FloorDiv | Pow | Mod | Tilde | Dot | Pipe | BracketOpen
            | ParenOpen => operator_count += 1,
            _ => {}
        }
        if operator_count.max(branch_count) > limits::MAX_OPERATORS {
            return Some(span.start_line as usize);
        }
    }
    None
}

/// Whether the template `source` is one `{{ }}` and nothing else.
pub(crate) fn is_single_placeholder(source: &str) -> bool {
    let tokens = machinery::tokenize(source, false, Default::default()).map_while(Result::ok);
    let mut remaining_tokens = tokens.skip_while(|(token, _)| !matches!(token, Token::VariableEnd));
    source.starts_with("{{") && remaining_tokens.nth(1).is_none()
}

fn iter_instructions<'a>(
    instructions: &'a Instructions<'a>,
) -> impl Iterator<Item = (u32, &'a Instruction<'a>)> {
    (0..).map_while(|index| Some((index, instructions.get(index)?)))
}

/// Replaces each operator with its filter, and each function with an alias that no field can hide.
fn patch_instructions(instructions: &mut Instructions<'_>) {
    // Subroutines are appended after this jump, which ends the program.
    let end = instructions.add(Instruction::Jump(u32::MAX));
    for index in 0..end {
        let call_filter = |name| Instruction::ApplyFilter(name, Some(2), UNCACHED_FILTER);
        let replacement = match instructions.get(index) {
            Some(Instruction::Add) => call_filter("+"),
            Some(Instruction::Sub) => call_filter("-"),
            Some(Instruction::Mul) => call_filter("*"),
            Some(Instruction::Div) => call_filter("/"),
            Some(Instruction::IntDiv) => call_filter("//"),
            Some(Instruction::Rem) => call_filter("%"),
            Some(Instruction::Pow) => call_filter("**"),
            Some(Instruction::Eq) => call_filter("=="),
            Some(Instruction::Ne) => call_filter("!="),
            Some(Instruction::Lt) => call_filter("<"),
            Some(Instruction::Lte) => call_filter("<="),
            Some(Instruction::Gt) => call_filter(">"),
            Some(Instruction::Gte) => call_filter(">="),
            Some(Instruction::StringConcat) => call_filter(operators::CONCATENATE),
            Some(Instruction::In) => call_filter(operators::CONTAINS),
            Some(Instruction::GetItem) if is_optional_value(instructions, index) => {
                call_filter(operators::OPTIONAL_ITEM)
            }
            Some(Instruction::GetItem) => call_filter(operators::REQUIRED_ITEM),
            Some(Instruction::Neg) => {
                Instruction::ApplyFilter(operators::NEGATE, Some(1), UNCACHED_FILTER)
            }
            Some(&Instruction::CallFunction(name, argument_count)) => {
                Instruction::CallFunction(get_function_alias(name).unwrap_or(name), argument_count)
            }
            // Literal text consumes no fuel in MiniJinja, so a loop over it could exhaust the memory.
            Some(&Instruction::EmitRaw(text)) if text.len() > MAX_FREE_TEXT_BYTES => {
                let load_text = Instruction::LoadConst(Value::from_safe_string(text.into()));
                append_subroutine(instructions, index, [load_text, Instruction::Emit])
            }
            Some(Instruction::CompareAndPreserve(operator)) => {
                // MiniJinja keeps the operator's type private, so it is known only by its debug name.
                let debug_name = format!("{operator:?}");
                let Some(comparison) = COMPARISONS
                    .iter()
                    .find(|comparison| comparison.debug_name == debug_name)
                else {
                    continue;
                };
                append_subroutine(
                    instructions,
                    index,
                    [
                        call_filter(comparison.chained_filter),
                        Instruction::UnpackList(2),
                    ],
                )
            }
            _ => continue,
        };
        if let Some(instruction) = instructions.get_mut(index) {
            *instruction = replacement;
        }
    }
}

/// Appends `body` and a jump back, and returns the jump that runs it in place of instruction `index`.
fn append_subroutine<'a>(
    instructions: &mut Instructions<'a>,
    index: u32,
    body: [Instruction<'a>; 2],
) -> Instruction<'a> {
    let line = instructions.get_line(index).unwrap_or(1) as u16;
    let [start, _] = body.map(|instruction| instructions.add_with_line(instruction, line));
    instructions.add(Instruction::Jump(index + 1));
    Instruction::Jump(start)
}

/// Whether the value of instruction `index` is only tested, by `is defined` or `| default`.
fn is_optional_value(instructions: &Instructions<'_>, index: u32) -> bool {
    const MAX_ARGUMENT_COUNT: u16 = 3;
    // Only the filter's own arguments may come between, and only names and constants.
    let mut argument_count = 1;
    for instruction in (index + 1..).map_while(|next| instructions.get(next)) {
        match instruction {
            Instruction::Lookup(_) | Instruction::LoadConst(_)
                if argument_count < MAX_ARGUMENT_COUNT =>
            {
                argument_count += 1
            }
            Instruction::GetAttr(_) if argument_count > 1 => {}
            Instruction::ApplyFilter("default", expected_count, _)
            | Instruction::PerformTest("defined" | "undefined", expected_count, _) => {
                return *expected_count == Some(argument_count);
            }
            _ => break,
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_no_operator_to_minijinja() {
        let operators = [
            "+", "-", "*", "/", "//", "%", "**", "==", "!=", "<", "<=", ">", ">=", "~", "in",
        ];
        let binary = operators.map(|operator| format!("a {operator} b"));
        let chained = COMPARISONS.map(|comparison| format!("a {0} b {0} c", comparison.operator));
        for source in binary.into_iter().chain(chained).chain([
            "-a".into(),
            "a[b]".into(),
            "a not in b".into(),
        ]) {
            let bytecode = Bytecode::compile(source.clone(), true).unwrap();
            for (_, instruction) in iter_instructions(bytecode.borrow_dependent()) {
                use Instruction::*;
                let is_expected = matches!(
                    instruction,
                    Lookup(_)
                        | ApplyFilter(_, _, UNCACHED_FILTER)
                        | Not
                        | Jump(_)
                        | JumpIfFalseOrPop(_)
                        | UnpackList(2)
                        | Swap
                        | DiscardTop
                );
                assert!(
                    is_expected,
                    "`{source}` compiles to an instruction that is not patched"
                );
            }
        }
    }

    #[test]
    fn finds_free_and_optional_names() {
        let source = "{% set a = b %}{{ a }}{{ c | default(d.e) }}{{ f is defined }}{{ count(g) }}";
        let names = Bytecode::compile(source.into(), false)
            .unwrap()
            .find_free_names()
            .ok()
            .unwrap();
        let actual: Vec<_> = names
            .iter()
            .map(|(name, name_use)| (name.as_str(), name_use.is_optional))
            .collect();
        assert_eq!(
            actual,
            [
                ("b", false),
                ("c", true),
                ("d", false),
                ("f", true),
                ("g", false)
            ]
        );
    }
}
