//! Finds the fields that a text prints, so that a message can name them instead of quoting template code.

use std::collections::HashSet;

const KEYWORDS: [&str; 13] = [
    "if", "else", "and", "or", "not", "in", "is", "true", "false", "none", "True", "False", "loop",
];

/// The variables that `tags` assign, and that are therefore not fields.
pub(super) fn collect_local_names<'a>(tags: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let mut names = HashSet::new();
    for tag in tags {
        let statement = tag.trim_matches(['{', '}', '%', '-', '+', ' ']);
        let assignment = match statement.split_once(' ') {
            Some(("set" | "with", rest)) => Some(rest.split_once('=').unwrap_or((rest, ""))),
            Some(("for", rest)) => rest.split_once(" in "),
            _ => None,
        };
        let Some((targets, value)) = assignment.filter(|_| tag.starts_with("{%")) else {
            continue;
        };
        // `{% set name = name | default('') %}` still holds the field.
        let is_local = |target: &&str| iter_variables(value).all(|name| name != *target);
        names.extend(iter_variables(targets).filter(is_local).map(str::to_owned));
    }
    names
}

/// The first variable in a `{{ }}` tag that is not one of `local_names`, with its attributes.
pub(super) fn find_field_name<'a>(tag: &'a str, local_names: &HashSet<String>) -> Option<&'a str> {
    let expression = tag.strip_prefix("{{")?;
    // What follows a constant, as in `' · ' if type`, only decides whether it is printed.
    let is_constant = expression
        .trim_start_matches([' ', '-', '+'])
        .starts_with(['\'', '"'])
        && !expression.contains(['~', '|']);
    iter_variables(expression)
        .take_while(|_| !is_constant)
        .find(|path| !local_names.contains(path.split('.').next().unwrap_or(path)))
}

/// The variables in `code`, without its strings, filters, tests, functions and keywords.
fn iter_variables(code: &str) -> impl Iterator<Item = &str> {
    let is_path_character =
        |character: char| character.is_alphanumeric() || "_.".contains(character);
    let mut rest = code;
    let mut is_filter_or_test = false;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            let first = rest.chars().next()?;
            let length = match first {
                '\'' | '"' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
                _ if is_path_character(first) => rest
                    .find(|character| !is_path_character(character))
                    .unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            let token = &rest[..length];
            rest = &rest[length..];
            let is_variable = (first.is_alphabetic() || first == '_')
                && !is_filter_or_test
                && !rest.starts_with('(')
                && !KEYWORDS.contains(&token);
            is_filter_or_test = matches!(token, "|" | "is") || is_filter_or_test && token == "not";
            if is_variable {
                return Some(token);
            }
        }
    })
}
