//! Renames the ids and classes of a part that another file of the same template defines too.
//!
//! Drawing programs number them alike in every file, as `rect1` or `st0`. Unrenamed, a part would take the
//! template's text frames, gradients and styles for its own.

use std::collections::HashSet;
use std::ops::Range;

use super::attributes::list_attributes;
use crate::face::svg::{apply_edits, parse_url_id};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NameKind {
    Id,
    Class,
}

struct Occurrence {
    kind: NameKind,
    range: Range<usize>,
    /// An `id` attribute, or a class in a selector.
    is_definition: bool,
}

impl Occurrence {
    fn get_name(&self, markup: &str) -> (NameKind, String) {
        (self.kind, markup[self.range.clone()].to_owned())
    }
}

/// The names of one file, and of the parts that have been added to it so far.
pub(super) struct NameRegistry {
    defined: HashSet<(NameKind, String)>,
    /// The file uses these and leaves their definition to a part, so they are never renamed.
    imported: HashSet<(NameKind, String)>,
}

impl NameRegistry {
    pub(super) fn from_markup(markup: &str) -> Self {
        let occurrences = list_occurrences(markup);
        let defined = collect_definitions(markup, &occurrences);
        let names = occurrences
            .iter()
            .map(|occurrence| occurrence.get_name(markup));
        let imported = names.filter(|name| !defined.contains(name)).collect();
        Self { defined, imported }
    }

    /// Returns the part's `markup`, with `suffix` after each name that was defined already.
    pub(super) fn add_part(&mut self, markup: &str, suffix: &str) -> String {
        let occurrences = list_occurrences(markup);
        let definitions = collect_definitions(markup, &occurrences);
        let clashes = |occurrence: &&Occurrence| {
            let name = occurrence.get_name(markup);
            definitions.contains(&name)
                && self.defined.contains(&name)
                && !self.imported.contains(&name)
        };
        let edits = occurrences.iter().filter(clashes).map(|occurrence| {
            let end = occurrence.range.end;
            (end..end, suffix.to_owned())
        });
        let renamed = apply_edits(markup, edits.collect());
        self.defined.extend(definitions);
        renamed
    }
}

fn collect_definitions(markup: &str, occurrences: &[Occurrence]) -> HashSet<(NameKind, String)> {
    occurrences
        .iter()
        .filter(|occurrence| occurrence.is_definition)
        .map(|occurrence| occurrence.get_name(markup))
        .collect()
}

fn list_occurrences(markup: &str) -> Vec<Occurrence> {
    let mut occurrences = Vec::new();
    let mut add_occurrence = |kind, name: &str, is_definition| {
        if !name.is_empty() && !is_label(name) {
            // `name` is a slice of `markup`.
            let start = name.as_ptr().addr() - markup.as_ptr().addr();
            occurrences.push(Occurrence {
                kind,
                range: start..start + name.len(),
                is_definition,
            });
        }
    };
    let style_sheets: Vec<&str> = iter_style_sheets(markup).collect();
    let mut values = style_sheets.clone();
    for attribute in list_attributes(markup) {
        let value = &markup[attribute.value_range];
        match (attribute.name, value.strip_prefix('#')) {
            ("id", _) => add_occurrence(NameKind::Id, value, true),
            ("class", _) => value
                .split_whitespace()
                .for_each(|class| add_occurrence(NameKind::Class, class, false)),
            (name, Some(id)) if name.ends_with("href") || name == "data-box" => {
                add_occurrence(NameKind::Id, id, false)
            }
            _ => values.push(value),
        }
    }
    for url in values.iter().flat_map(|value| value.split_inclusive(')')) {
        // A drawing program escapes the quotes of `url("#id")` in an attribute.
        let escaped_id = || url.split_once("url(&quot;#")?.1.strip_suffix("&quot;)");
        if let Some(id) = parse_url_id(url).or_else(escaped_id) {
            add_occurrence(NameKind::Id, id, false);
        }
    }
    let rules = style_sheets.iter().flat_map(|sheet| sheet.split('}'));
    for (selector, _) in rules.filter_map(|rule| rule.split_once('{')) {
        for (offset, prefix) in selector.match_indices(['.', '#']) {
            let mut words = selector[offset + 1..].split(|next| !is_name_character(next));
            let name = words.next().unwrap_or_default();
            match prefix {
                "." => add_occurrence(NameKind::Class, name, true),
                _ => add_occurrence(NameKind::Id, name, false),
            }
        }
    }
    occurrences
}

fn iter_style_sheets(markup: &str) -> impl Iterator<Item = &str> {
    let elements = markup.split("<style").skip(1);
    elements.filter_map(|rest| Some(rest.split_once("</style")?.0.split_once('>')?.1))
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '-' | '_')
}

/// Figma and Illustrator store a label as the id, and a suffix would change what it binds.
fn is_label(name: &str) -> bool {
    name.contains(|character| !is_name_character(character) && character != '.')
        || name.contains("_x7B_")
        || name.contains("_x3A_")
}
