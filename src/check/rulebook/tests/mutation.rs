//! Changes each number of right lists in turn, and requires a diagnostic on its line.
//!
//! The numbers are found without the tokenizer. A fixture puts `⟦ ⟧` around those that have no single right
//! value: sizes, points and minimums.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{TestGame, assert_no_failures, get_messages, select_variant};
use crate::diagnostics::{Code, Diagnostic};
use crate::input::Files;

const NUMBER_WORDS: &str = "one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty sixty";

/// The numbers in the example games' lists that are no counts.
const EXAMPLE_EXEMPTIONS: [&str; 3] = ["six-sided", "the last four", "one of the comedian"];

struct Fixture {
    name: String,
    game: TestGame,
    text: String,
}

fn get_path(relative_path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative_path)
}

/// Reads a file of fixtures, each of which is `=== name`, its sets, `---` and its rulebook.
fn read_fixtures(file_name: &str) -> Vec<Fixture> {
    let text = fs::read_to_string(get_path("tests/fixtures/rulebooks").join(file_name)).unwrap();
    let text = text.replace('\r', "");
    let fixtures = text.split("=== ").skip(1).map(|fixture| {
        let (name, rest) = fixture.split_once('\n').unwrap();
        let (sets, text) = rest.split_once("\n---\n").unwrap();
        Fixture {
            name: name.into(),
            game: TestGame::new(sets),
            text: text.into(),
        }
    });
    fixtures.collect()
}

fn read_example_games() -> Vec<Fixture> {
    let directories = fs::read_dir(get_path("components"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let fixtures = directories.filter(|path| path.is_dir()).map(|directory| {
        let rules = fs::read_to_string(directory.join("rules.md")).unwrap();
        let section = rules
            .split("\n## ")
            .find(|section| section.starts_with("Components"));
        let mut text = format!("## {}", section.unwrap());
        for phrase in EXAMPLE_EXEMPTIONS {
            text = text.replace(phrase, &format!("⟦{phrase}⟧"));
        }
        Fixture {
            name: directory.display().to_string(),
            game: TestGame::from_files(&Files::new(&directory, None).unwrap()),
            text,
        }
    });
    fixtures.collect()
}

fn remove_marks(text: &str) -> String {
    text.replace(['⟦', '⟧'], "")
}

fn has_diagnostic_at(diagnostics: &[Diagnostic], code: Code, line: usize) -> bool {
    let matching = diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.code == code);
    matching
        .filter_map(|diagnostic| diagnostic.span.as_ref())
        .any(|span| span.get_line_number() == line)
}

/// Returns the range of each number outside `⟦ ⟧`, with each of its wrong replacements.
fn list_mutations(text: &str) -> Vec<(Range<usize>, String)> {
    let number_words: Vec<&str> = NUMBER_WORDS.split(' ').collect();
    let mut mutations = Vec::new();
    let mut start = 0;
    let mut is_exempt = false;
    for part in text.split_inclusive(|character: char| !character.is_ascii_alphanumeric()) {
        let word = part.trim_end_matches(|character: char| !character.is_ascii_alphanumeric());
        // `12x`, `x12` and `2d6`.
        let offset = usize::from(word.starts_with('x'));
        let digits = word[offset..].split(['x', 'd']).next().unwrap_or("");
        if is_exempt {
        } else if let Ok(value) = digits.parse::<usize>() {
            let values = [value + 1, value.abs_diff(1), 2 * value + 5].into_iter();
            let range = start + offset..start + offset + digits.len();
            mutations.extend(
                values
                    .filter(|value| *value > 0)
                    .map(|value| (range.clone(), value.to_string())),
            );
        } else if let Some(index) = number_words
            .iter()
            .position(|known| word.eq_ignore_ascii_case(known))
        {
            let replacement = number_words[(index + 1) % number_words.len()];
            mutations.push((start..start + word.len(), replacement.into()));
        }
        is_exempt = (is_exempt || part.ends_with('⟦')) && !part.ends_with('⟧');
        start += part.len();
    }
    mutations
}

#[test]
fn wrong_minimal_list_is_an_error_on_its_line() {
    let fixtures = read_fixtures("minimal.txt");
    let wrong_lists = fixtures
        .iter()
        .filter_map(|fixture| Some((fixture, fixture.text.split_once('«')?.0)));
    let failures = wrong_lists.filter_map(|(fixture, before)| {
        let diagnostics = fixture
            .game
            .check_text(&select_variant(&fixture.text, false));
        let is_reported = has_diagnostic_at(
            &diagnostics,
            Code::RulebookCount,
            before.split('\n').count(),
        );
        (!is_reported || diagnostics.len() > 1)
            .then(|| format!("{}: {:?}", fixture.name, get_messages(&diagnostics)))
    });
    assert_no_failures(&failures.collect::<Vec<_>>());
}

#[test]
fn every_mutated_number_is_reported_and_nearly_all_are_errors() {
    let mut fixtures = read_fixtures("minimal.txt");
    fixtures.extend(read_fixtures("styles.txt"));
    fixtures.extend(read_example_games());
    let mut failures = Vec::new();
    let mut mutation_count = 0;
    let mut error_count = 0;
    for Fixture { name, game, text } in &fixtures {
        let text = select_variant(text, true);
        let diagnostics = game.check_text(&remove_marks(&text));
        if !diagnostics.is_empty() {
            failures.push(format!("{name} is right: {:?}", get_messages(&diagnostics)));
            continue;
        }
        for (range, replacement) in list_mutations(&text) {
            let line = text[..range.start].split('\n').count();
            let mut mutated = text.clone();
            mutated.replace_range(range, &replacement);
            let diagnostics = game.check_text(&remove_marks(&mutated));
            let description = format!("{name}: {}", mutated.lines().nth(line - 1).unwrap());
            mutation_count += 1;
            if has_diagnostic_at(&diagnostics, Code::RulebookCount, line) {
                error_count += 1;
            } else if has_diagnostic_at(&diagnostics, Code::RulebookClaim, line) {
                println!("warning for {description}");
            } else {
                failures.push(format!("unreported in {description}"));
            }
        }
    }
    println!(
        "{} lists, {mutation_count} mutations, {error_count} errors",
        fixtures.len()
    );
    assert_no_failures(&failures);
    assert!(mutation_count > 500 && 100 * error_count >= 95 * mutation_count);
}
