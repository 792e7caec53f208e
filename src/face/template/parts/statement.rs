//! Parses the tags that name another file.

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::face::template::tags::Tag;

pub(super) struct PartStatement {
    /// As typed, from the game's directory.
    pub path: String,
    pub action: PartAction,
}

pub(super) enum PartAction {
    /// `{% include "path" %}`
    Include,
    /// `{% import "path" as module_name %}`
    ImportModule { module_name: String },
    /// `{% from "path" import name, name as alias %}`
    ImportNames(Vec<ImportedName>),
}

pub(super) struct ImportedName {
    pub name: String,
    pub alias: String,
}

/// Returns `None` if `tag` names no file.
pub(super) fn parse_statement(tag: &Tag) -> Option<Result<PartStatement>> {
    let (keyword, arguments) = split_keyword(tag)?;
    let usage = match keyword {
        "include" => r#"{% include "parts/cost.svg" %}"#,
        "import" => r#"{% import "parts/macros.svg" as macros %}"#,
        "from" => r#"{% from "parts/macros.svg" import badge %}"#,
        _ => return None,
    };
    Some(parse_arguments(keyword, arguments).ok_or_else(|| {
        let message = format!("`{keyword}` requires one constant path in quotes, as in {usage}");
        Diagnostic::new(Code::Template, message)
            .set_default_span(&tag.span)
            .add_hint("to choose among parts, put each in a branch of an {% if %}")
    }))
}

/// The public macros and variables that `tag` defines.
pub(super) fn list_defined_names(tag: &Tag) -> Vec<&str> {
    let targets = match split_keyword(tag) {
        Some(("macro", signature)) => signature.split('(').next(),
        Some(("set", assignment)) => assignment.split(['=', '|']).next(),
        _ => None,
    };
    let names = targets.unwrap_or_default().split(',').map(str::trim);
    names
        .filter(|name| name.starts_with(char::is_alphabetic) && !name.contains('.'))
        .collect()
}

/// Splits a `{% %}` tag into its first word and the rest.
fn split_keyword(tag: &Tag) -> Option<(&str, &str)> {
    let content = tag.text.strip_prefix("{%")?.strip_suffix("%}")?;
    let content = content.trim_matches(['-', '+']).trim();
    let keyword_length = content
        .find(|character: char| !character.is_alphanumeric() && character != '_')
        .unwrap_or(content.len());
    Some((&content[..keyword_length], content[keyword_length..].trim()))
}

fn parse_arguments(keyword: &str, arguments: &str) -> Option<PartStatement> {
    let quote = arguments
        .chars()
        .next()
        .filter(|first| "\"'".contains(*first))?;
    let (path, rest) = arguments[1..].split_once(quote)?;
    // A part always sees the piece's fields, so Jinja's request for them changes nothing.
    let rest = rest.trim_end_matches("with context").trim();
    let words: Vec<&str> = rest.split_whitespace().collect();
    let action = match (keyword, words.as_slice()) {
        ("include", []) => PartAction::Include,
        ("import", ["as", module_name]) => PartAction::ImportModule {
            module_name: (*module_name).to_owned(),
        },
        ("from", ["import", ..]) => {
            let names = rest.strip_prefix("import")?.split(',');
            PartAction::ImportNames(names.map(parse_imported_name).collect::<Option<_>>()?)
        }
        _ => return None,
    };
    Some(PartStatement {
        path: path.to_owned(),
        action,
    })
}

fn parse_imported_name(text: &str) -> Option<ImportedName> {
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [name @ alias] | [name, "as", alias] => Some(ImportedName {
            name: name.to_owned(),
            alias: alias.to_owned(),
        }),
        _ => None,
    }
}
