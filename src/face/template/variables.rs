//! Finds the variables that a template can read from its scope.
//!
//! The result is a superset: every identifier in a tag counts, in any branch. `Program::names` would
//! not do, since it omits a name that is assigned in one branch and read from the scope in another.

use std::collections::{BTreeMap, BTreeSet};

use crate::expr::SYMBOLS_VARIABLE;

/// The attributes of a variable that a template can read.
#[derive(Debug, PartialEq)]
pub(crate) enum AttributeAccess {
    /// Every occurrence has the form `variable.attribute`.
    Only(BTreeSet<String>),
    All,
}

/// Variable names in sorted order.
#[derive(Default)]
pub(crate) struct Variables(BTreeMap<String, AttributeAccess>);

impl Variables {
    pub(crate) fn from_tags<'a>(tags: impl Iterator<Item = &'a str>) -> Self {
        let mut variables = Self::default();
        for tag in tags {
            let mut rest = tag;
            while let Some(start) = rest.find(is_identifier_character) {
                let is_attribute = rest[..start].ends_with('.');
                let identifier = parse_identifier(&rest[start..]);
                let suffix = &rest[start + identifier.len()..];
                if !is_attribute {
                    variables.add_access(identifier, parse_attribute(suffix));
                }
                rest = suffix;
            }
        }
        // These filters read `piece.face` themselves, to mirror a back.
        if ["paths", "edges", "corners"]
            .iter()
            .any(|filter| variables.0.contains_key(*filter))
        {
            variables.add_access("piece", Some("face"));
        }
        if variables.0.contains_key("symbol") {
            variables.add_access(SYMBOLS_VARIABLE, None);
        }
        variables
    }

    pub(crate) fn retain_names(&mut self, predicate: impl Fn(&str) -> bool) {
        self.0.retain(|name, _| predicate(name));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &AttributeAccess)> {
        self.0.iter().map(|(name, access)| (name.as_str(), access))
    }

    fn add_access(&mut self, name: &str, attribute: Option<&str>) {
        let access = self
            .0
            .entry(name.to_owned())
            .or_insert(AttributeAccess::Only(BTreeSet::new()));
        match (&mut *access, attribute) {
            (AttributeAccess::Only(attributes), Some(attribute)) => {
                attributes.insert(attribute.into());
            }
            _ => *access = AttributeAccess::All,
        }
    }
}

fn is_identifier_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii()
}

fn parse_identifier(text: &str) -> &str {
    &text[..text
        .find(|character| !is_identifier_character(character))
        .unwrap_or(text.len())]
}

/// Returns the attribute that `suffix` starts with. A method such as `.get(key)` can read any attribute.
fn parse_attribute(suffix: &str) -> Option<&str> {
    let attribute = parse_identifier(suffix.strip_prefix('.')?);
    let rest = &suffix[1 + attribute.len()..];
    let is_call = rest.trim_start().starts_with('(');
    (!attribute.is_empty() && !is_call).then_some(attribute)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_piece_access(tags: &[&str]) -> Option<AttributeAccess> {
        Variables::from_tags(tags.iter().copied()).0.remove("piece")
    }

    #[test]
    fn lists_attributes_that_are_read_by_name() {
        let expected = AttributeAccess::Only(["face", "id"].map(String::from).into());
        assert_eq!(
            get_piece_access(&["{{ piece.id }}", "{{ roads | paths }}"]),
            Some(expected)
        );
        assert_eq!(get_piece_access(&["{{ other.piece }}"]), None);
    }

    #[test]
    fn treats_dynamic_access_as_reading_all_attributes() {
        for tag in [
            "{{ piece[key] }}",
            "{{ piece.get(key) }}",
            "{% set p = piece %}",
            "{{ piece . id }}",
        ] {
            assert_eq!(
                get_piece_access(&["{{ piece.id }}", tag, "{{ piece.set }}"]),
                Some(AttributeAccess::All)
            );
        }
    }
}
