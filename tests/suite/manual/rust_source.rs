//! Extracts the modules, definitions and paths of a Rust source file from its tokens.
//!
//! Comments, literals and `#[cfg(test)]` items are skipped. Scopes within the file are not distinguished.

use std::collections::{BTreeMap, BTreeSet};

const ITEM_KEYWORDS: [&str; 7] = ["fn", "struct", "enum", "trait", "type", "const", "static"];
const TEST_ATTRIBUTE: [&str; 7] = ["#", "[", "cfg", "(", "test", ")", "]"];

#[derive(Default)]
pub struct SourceFile {
    /// The name of each `mod name;`.
    pub submodules: Vec<String>,
    /// The name of each `use name::*;` that is a submodule.
    pub submodule_globs: Vec<String>,
    /// The names of the items at the top level.
    pub definitions: BTreeSet<String>,
    /// The path of each name that a `use` binds.
    pub imports: BTreeMap<String, Vec<String>>,
    /// Each path of several segments, in a `use` or in code.
    pub paths: BTreeSet<Vec<String>>,
}

pub fn parse_source(text: &str) -> SourceFile {
    let tokens = split_tokens(text);
    let mut file = SourceFile::default();
    let mut rest = &tokens[..];
    let mut depth = 0;
    while let [token, following @ ..] = rest {
        rest = match rest {
            _ if rest.starts_with(&TEST_ATTRIBUTE) => skip_item(rest),
            // `pub(in path)` imports nothing.
            ["(", "in", ..] => &rest[rest.iter().position(|token| *token == ")").unwrap()..],
            ["mod", name, ";", following @ ..] => {
                file.submodules.push(name.to_string());
                following
            }
            ["use", ..] => parse_path_tree(following, Vec::new(), true, &mut file),
            [name, "::", ..] if is_identifier(name) => {
                parse_path_tree(rest, Vec::new(), false, &mut file)
            }
            [keyword, name, ..] if depth == 0 && ITEM_KEYWORDS.contains(keyword) => {
                file.definitions.insert(name.to_string());
                following
            }
            _ => {
                depth += i32::from(*token == "{") - i32::from(*token == "}");
                following
            }
        };
    }
    let has_glob = |name: &&String| file.paths.contains(&vec![name.to_string(), "*".into()]);
    file.submodule_globs = file.submodules.iter().filter(has_glob).cloned().collect();
    file
}

/// Records each path of a tree such as `a::{b, c::d as e}`, and returns the tokens after it.
fn parse_path_tree<'a>(
    mut tokens: &'a [&'a str],
    mut path: Vec<String>,
    is_import: bool,
    file: &mut SourceFile,
) -> &'a [&'a str] {
    while let [name, "::", rest @ ..] = tokens {
        path.push(name.to_string());
        tokens = rest;
    }
    if tokens[0] == "{" {
        while let ["{" | ",", rest @ ..] = tokens {
            tokens = if rest[0] == "}" {
                rest
            } else {
                parse_path_tree(rest, path.clone(), is_import, file)
            };
        }
        return &tokens[1..];
    }
    if tokens[0] != "self" {
        path.push(tokens[0].into());
    }
    if is_import {
        let name = if tokens[1] == "as" {
            tokens[2]
        } else {
            path.last().unwrap()
        };
        file.imports.insert(name.into(), path.clone());
    }
    file.paths.insert(path);
    &tokens[if tokens[1] == "as" { 3 } else { 1 }..]
}

/// Returns the tokens after the first item, which ends at a `;` or `}` outside all brackets.
fn skip_item<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += i32::from(matches!(*token, "{" | "(" | "["))
            - i32::from(matches!(*token, "}" | ")" | "]"));
        depth <= 0 && matches!(*token, ";" | "}")
    });
    &tokens[end.map_or(tokens.len(), |end| end + 1)..]
}

fn is_identifier(token: &str) -> bool {
    token.chars().all(is_identifier_character)
}

fn is_identifier_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Splits `text` into identifiers, `::`, whole literals and single characters. Drops line comments.
fn split_tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while !text.is_empty() {
        let (token, rest) = text.split_at(get_token_length(text));
        if !token.starts_with("//") && !token.trim().is_empty() {
            tokens.push(token);
        }
        text = rest;
    }
    tokens
}

fn get_token_length(text: &str) -> usize {
    let find_end = |start: usize, end: &str| start + text[start..].find(end).unwrap() + end.len();
    let word_length = text
        .find(|character| !is_identifier_character(character))
        .unwrap_or(text.len());
    let hash_count = text[word_length..]
        .bytes()
        .take_while(|byte| *byte == b'#')
        .count();
    let quote_offset = word_length + hash_count;
    if matches!(&text[..word_length], "r" | "br") && text[quote_offset..].starts_with('"') {
        return find_end(quote_offset + 1, &format!("\"{}", "#".repeat(hash_count)));
    }
    let mut characters = text.chars();
    match [characters.next(), characters.next(), characters.next()] {
        _ if word_length > 0 => word_length,
        [Some('/'), Some('/'), _] => text.find('\n').unwrap_or(text.len()),
        [Some(':'), Some(':'), _] => 2,
        [Some('\''), Some('\\'), _] => find_end(3, "'"),
        [Some('\''), Some(character), Some('\'')] => character.len_utf8() + 2,
        [Some('"'), ..] => {
            let mut end = 1;
            while text.as_bytes()[end] != b'"' {
                end += if text.as_bytes()[end] == b'\\' { 2 } else { 1 };
            }
            end + 1
        }
        _ => text.ceil_char_boundary(1),
    }
}
