//! Generates the Markdown list of components that `list --format markdown` prints.

use indexmap::IndexMap;

use super::catalog::{self, Catalog, Entry, MAX_NAME_STEMS, Rank};
use super::subject::Filter;
use super::tokens;
use crate::diagnostics::Report;
use crate::game::{Game, Set};
use crate::manifest::Manifest;

/// A set with more names than this is listed by its total alone.
const MAX_LISTED_NAMES: usize = 24;

/// Formats the components of the last of `games` as a Markdown section, which `check` accepts.
pub(crate) fn format_component_list(manifest: &Manifest, games: &[&Game]) -> String {
    let catalog = Catalog::new(manifest, games, &mut Report::default());
    let mut list = String::from("## Components\n\n");
    let sets = catalog.sets.iter().enumerate();
    for (index, set) in sets.filter(|(_, set)| set.total() > 0) {
        let is_rival = |entry: &Entry| entry.rank == Rank::Title && entry.set != index;
        let is_unique = |name: &String| {
            let name = catalog.find_name(&tokens::stem_text(name));
            name.is_none_or(|name| !name.entries.iter().any(is_rival))
        };
        let name = [set.title.clone(), catalog::format_full_title(set)]
            .into_iter()
            .find(|name| is_readable(name, &catalog) && is_unique(name))
            .unwrap_or_else(|| set.key.replace('_', " "));
        list += &format!("- {} {}", set.total(), escape_markdown(&name));
        let subject = catalog.get_subject(&[Filter::from_set(index)]);
        if let Some(copies) = get_copies_per_player(&subject.counts, &catalog.player_counts) {
            list += &format!(" ({copies} per player)");
        }
        list.push('\n');
        for (name, copies) in count_names(set) {
            // A leading bracket would be read as the start of the item's own parts.
            if is_readable(name, &catalog) && !name.trim_start().starts_with('(') {
                list += &format!("  - {copies} × {}\n", escape_markdown(name));
            }
        }
    }
    list
}

/// Returns the copies of each name in `set`, or nothing if it is listed by its total alone.
fn count_names(set: &Set) -> IndexMap<&str, usize> {
    let mut copies: IndexMap<&str, usize> = IndexMap::new();
    for piece in set.pieces.iter().filter(|piece| piece.count > 0) {
        *copies.entry(&piece.name).or_default() += piece.count;
    }
    if !(2..=MAX_LISTED_NAMES).contains(&copies.len()) {
        copies.clear();
    }
    copies
}

/// Returns whether the check reads `name` as a whole, and not as a term.
fn is_readable(name: &str, catalog: &Catalog) -> bool {
    let stems = tokens::stem_text(name);
    (1..=MAX_NAME_STEMS).contains(&stems.len()) && catalog.find_term(&stems).is_none()
}

fn get_copies_per_player(counts: &[usize], player_counts: &[usize]) -> Option<usize> {
    let copies = counts.last()?.checked_div(*player_counts.last()?)?;
    let mut pairs = counts.iter().zip(player_counts);
    (counts.len() > 1 && pairs.all(|(count, players)| *count == copies * players)).then_some(copies)
}

/// Puts `text` on one line, and escapes each character that Markdown treats as markup.
fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.trim().chars() {
        if "\\`*_[]<>&~|{".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_whitespace() || character.is_control() {
            ' '
        } else {
            character
        });
    }
    escaped
}
