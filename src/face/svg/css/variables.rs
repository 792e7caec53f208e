//! Custom properties, and their substitution for `var()`.

use std::collections::HashMap;
use std::rc::Rc;

use cssparser::{Parser, Token};

use super::syntax::{ParseResult, create_parser, opens_block, read_remainder};
use crate::limits;

type Lookup<'a> = &'a mut dyn FnMut(&str) -> Option<Rc<str>>;

pub(crate) fn is_custom_property(name: &str) -> bool {
    name.starts_with("--")
}

/// The name of the first variable in `value`.
pub(crate) fn find_variable(value: &str) -> Option<String> {
    let mut first_name = None;
    substitute_variables(value, &mut |name| {
        first_name.get_or_insert_with(|| name.to_owned());
        None
    });
    first_name
}

/// The computed custom properties of an element.
#[derive(Default)]
pub(crate) struct CustomProperties {
    /// `None` is an invalid value, such as one that refers to itself.
    values: HashMap<String, Option<Rc<str>>>,
    parent: Option<Rc<Self>>,
}

impl CustomProperties {
    /// Returns the properties of a child that has `declarations`, in ascending precedence.
    ///
    /// Values can double in length with each reference, so each substitution is subtracted from
    /// `remaining_bytes`, and fails once that is 0.
    pub(crate) fn derive_child(
        self: &Rc<Self>,
        declarations: &[(&str, &str)],
        remaining_bytes: &mut usize,
    ) -> Rc<Self> {
        let own = declarations
            .iter()
            .copied()
            .filter(|(name, _)| is_custom_property(name));
        let mut pending: HashMap<_, _> = own.clone().collect();
        if pending.is_empty() {
            return self.clone();
        }
        let mut child = Self {
            values: HashMap::new(),
            parent: Some(self.clone()),
        };
        for (name, _) in own {
            child.compute_value(name, &mut pending, 0, remaining_bytes);
        }
        Rc::new(child)
    }

    /// Returns `None` if `value` has a variable with neither a value nor a fallback.
    pub(crate) fn substitute_into(
        &self,
        value: &str,
        remaining_bytes: &mut usize,
    ) -> Option<String> {
        substitute_variables(value, &mut |name| self.get_value(name, remaining_bytes))
    }

    fn get_value(&self, name: &str, remaining_bytes: &mut usize) -> Option<Rc<str>> {
        let mut chain =
            std::iter::successors(Some(self), |properties| properties.parent.as_deref());
        let value = chain
            .find_map(|properties| properties.values.get(name))?
            .clone()?;
        *remaining_bytes = remaining_bytes.saturating_sub(value.len());
        (*remaining_bytes > 0).then_some(value)
    }

    fn compute_value(
        &mut self,
        name: &str,
        pending: &mut HashMap<&str, &str>,
        depth: usize,
        remaining_bytes: &mut usize,
    ) {
        let Some(text) = pending.remove(name).filter(|text| *text != "inherit") else {
            return;
        };
        // A reference back to this property finds it invalid.
        self.values.insert(name.to_owned(), None);
        if depth == limits::MAX_LINK_DEPTH || text == "initial" {
            return;
        }
        let value = substitute_variables(text, &mut |reference| {
            self.compute_value(reference, pending, depth + 1, remaining_bytes);
            self.get_value(reference, remaining_bytes)
        });
        self.values.insert(name.to_owned(), value.map(Rc::from));
    }
}

fn substitute_variables(value: &str, lookup: Lookup) -> Option<String> {
    if !value.contains("var(") {
        return Some(value.to_owned());
    }
    substitute_tokens(&mut create_parser(value), lookup).ok()
}

fn substitute_tokens(parser: &mut Parser, lookup: Lookup) -> ParseResult<String> {
    let mut output = String::new();
    loop {
        let start = parser.position();
        let Ok(token) = parser.next_including_whitespace_and_comments().cloned() else {
            return Ok(output);
        };
        if matches!(&token, Token::Function(name) if *name == "var") {
            output += parser
                .parse_nested_block(|block| read_variable(block, lookup))?
                .trim();
            continue;
        }
        output += parser.slice_from(start);
        if opens_block(&token) {
            let mut content_end = start;
            output += &parser.parse_nested_block(|block| {
                let content = substitute_tokens(block, lookup);
                content_end = block.position();
                content
            })?;
            output += parser.slice_from(content_end);
        }
    }
}

/// Reads the arguments of `var()`: a name and an optional fallback.
fn read_variable(parser: &mut Parser, lookup: Lookup) -> ParseResult<String> {
    let name = parser.expect_ident_cloned()?;
    if let Some(value) = lookup(&name) {
        read_remainder(parser);
        return Ok(value.to_string());
    }
    parser.expect_comma()?;
    substitute_tokens(parser, lookup)
}
