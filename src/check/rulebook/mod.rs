//! Checks a rulebook's list of components against the game.
//!
//! The invariant: every number in the list has a [`NumberStatus`]. The diagnostics are derived from the
//! statuses, and a number that no step accounts for is reported as unchecked.
//!
//! | Step | Modules | Result |
//! |---|---|---|
//! | Read | `document` | The Markdown with its expressions filled in, and spans into the file |
//! | Locate | `lines`, `section` | The lines of the list, as tokens |
//! | Parse | `numbers`, `counts`, `clauses`, `phrase`, `grammar`, `table` | A tree of claims, and the ignored numbers |
//! | Match | `catalog`, `candidates`, `matching`, `subject`, `selection` | What each claim counts |
//! | Compare | `comparison`, `validation`, `messages` | A status for each claim's number |

mod candidates;
mod catalog;
mod claim;
mod clauses;
mod comparison;
mod counts;
mod document;
mod english;
mod grammar;
mod lines;
mod markdown_list;
mod matching;
mod messages;
mod numbers;
mod phrase;
mod section;
mod selection;
mod status;
mod subject;
mod table;
#[cfg(test)]
mod tests;
mod tokens;
mod validation;

use std::cmp::Reverse;
use std::collections::HashSet;

use catalog::Catalog;
use document::Document;
pub(crate) use markdown_list::format_component_list;
use section::Section;
pub(crate) use status::{ComponentList, ListedNumber};
use status::{NumberStatus, StatusMap};

use crate::diagnostics::Report;
use crate::expr::Program;
use crate::game::Game;
use crate::input::Files;
use crate::manifest::Manifest;

/// Checks the rulebook against `games`, one for each player count, ascending. Returns its list, if it has one.
pub(crate) fn check_rulebook(
    manifest: &Manifest,
    games: &[&Game],
    files: &Files,
    report: &mut Report,
) -> Option<ComponentList> {
    let (table, manifest_source) = manifest.rulebook.as_ref()?;
    let file_span = manifest_source.get_span(table.file.range.clone());
    let source = files
        .read_text(&Files::join_typed_path("".as_ref(), &table.file))
        .map_err(|diagnostic| diagnostic.set_default_span(&file_span));
    let source = report.record_error(source);
    let catalog = Catalog::new(manifest, games, report);
    let document = Document::fill_expressions(source?, games, report);
    // A set with errors lacks pieces, so its counts would give false diagnostics.
    if catalog.sets.iter().any(|set| set.has_errors) {
        return None;
    }
    check_document(&document, table.section.as_deref(), &catalog, report)
}

/// Checks the list under `heading`, or else under one of the default headings.
fn check_document(
    document: &Document,
    heading: Option<&str>,
    catalog: &Catalog,
    report: &mut Report,
) -> Option<ComponentList> {
    let lines = lines::parse_lines(&document.text);
    let sections = section::find_sections(&lines, heading, catalog);
    let lists = sections.map(|section| check_section(&section, document, catalog));
    // "Contents" may head a table of contents, so take the first list that matches the game best.
    let Some(list) =
        lists.min_by_key(|list| (Reverse(list.count_compared()), list.omissions.len()))
    else {
        let warning = section::create_missing_section_warning(document, &lines, heading);
        report.push(warning);
        return None;
    };
    report.extend(list.iter_diagnostics().cloned());
    Some(list)
}

fn check_section(section: &Section, document: &Document, catalog: &Catalog) -> ComponentList {
    let heading = document.get_span(&section.heading);
    let (claims, mut statuses) = grammar::parse_claims(&section.lines, catalog);
    let matches = matching::match_claims(&claims, catalog);
    let mut listed_sets =
        validation::validate_claims(&claims, &matches, document, catalog, &mut statuses);
    let tokens = section.lines.iter().flat_map(|line| &line.tokens);
    let expressions = tokens.filter_map(|token| document.find_expression(&token.range));
    for expression in expressions.collect::<HashSet<_>>() {
        if let Ok(program) = Program::compile_expression(expression, &heading) {
            listed_sets.extend(catalog.find_named_sets(&program));
        }
    }
    let sets = catalog.sets.iter().enumerate();
    let omissions = sets
        .filter(|(index, set)| !listed_sets.contains(index) && set.total() > 0)
        .map(|(_, set)| messages::create_omission_warning(set, &heading));
    ComponentList {
        numbers: list_numbers(section, &statuses, document),
        omissions: omissions.collect(),
        heading,
    }
}

/// Gives every number among the tokens of `section` its status. This is what holds the invariant.
fn list_numbers(section: &Section, statuses: &StatusMap, document: &Document) -> Vec<ListedNumber> {
    let mut numbers = Vec::new();
    let mut listed_end = 0;
    for line in &section.lines {
        for (index, token) in line.tokens.iter().enumerate() {
            let start = token.range.start;
            let known = statuses.range(..=start).next_back().map(|(_, entry)| entry);
            let (range, mut status) = match known.filter(|(range, _)| start < range.end) {
                _ if start < listed_end => continue,
                // A status for an article or for `a pair of` counts too.
                Some(entry) => entry.clone(),
                None if token.has_number() => {
                    let warning = messages::create_unread_warning(&line.tokens[index..], document);
                    (token.range.clone(), NumberStatus::Unchecked(warning))
                }
                None => continue,
            };
            if let NumberStatus::Unchecked(_) = status
                && let Some(expression) = document.find_expression(&range)
            {
                status = NumberStatus::Checked(format!("the value of {expression}"));
            }
            listed_end = range.end;
            numbers.push(ListedNumber {
                span: document.get_span(&range),
                text: document.text[range].to_owned(),
                status,
            });
        }
    }
    numbers
}
