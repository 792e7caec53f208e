//! Tests the built-in `counter` template.

use std::collections::HashSet;

use punchboard::{Options, Project};

use crate::support::{RED, TestDirectory, create_game, list_front_fingerprints};

fn create_counters(keys: &str) -> TestDirectory {
    create_game(&format!(
        "[tiles.units]\nsize = '5/8in'\nfront = 'counter'\n{keys}"
    ))
}

/// Counts the different faces that the `values` of `field` give.
fn count_distinct_faces(field: &str, values: &[&str]) -> usize {
    let directory = create_counters(&format!(
        "pieces = [{{ name = 'A', symbol = 'infantry' }}]\nid = '{{{{ value }}}}'\n\
         each.value = {values:?}"
    ));
    let fields = match field {
        "symbol" => "symbol = '{{ value }}'".to_owned(),
        _ => format!("symbol = 'infantry', {field} = '{{{{ value }}}}'"),
    };
    directory.replace_text("game.toml", "symbol = 'infantry'", &fields);
    let project = Project::open(directory.get_path(""), &Options::default());
    let project = project.unwrap_or_else(|report| panic!("{report}"));
    assert!(project.report.is_empty(), "{}", project.report);
    let fingerprints = list_front_fingerprints(&project, "appearance_fingerprint");
    assert_eq!(fingerprints.len(), values.len());
    HashSet::<String>::from_iter(fingerprints).len()
}

/// Returns the names in each row of the table under `heading` in the manual.
fn list_documented_names(heading: &str) -> Vec<Vec<&'static str>> {
    let manual = include_str!("../../docs/counters.md");
    let (_, section) = manual.split_once(heading).unwrap();
    section
        .lines()
        .take_while(|line| !line.starts_with("## "))
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split('`').skip(1).step_by(2).collect())
        .collect()
}

#[test]
fn draws_one_distinct_face_for_each_documented_symbol_and_echelon() {
    for (field, heading) in [("symbol", "## Symbols"), ("echelon", "## Echelons")] {
        let rows = list_documented_names(heading);
        assert!(rows.len() > 10);
        let main_names: Vec<&str> = rows.iter().map(|names| names[0]).collect();
        assert_eq!(count_distinct_faces(field, &main_names), rows.len());
        assert_eq!(count_distinct_faces(field, &rows.concat()), rows.len());
    }
}

#[test]
fn combines_symbols_in_any_order_and_letter_case() {
    let names = ["Motorized Infantry", "inf, mot", "MOT-INF."];
    assert_eq!(count_distinct_faces("symbol", &names), 1);
}

#[test]
fn suggests_a_name_for_an_unknown_symbol_or_echelon() {
    create_counters("pieces = [{ name = '1', symbol = 'infantery' }]").assert_failure(
        "check",
        &["`infantery`", "did you mean `infantry`?", "game.toml"],
    );
    create_counters("pieces = [{ name = '1', symbol = 'inf', echelon = 'regimant' }]")
        .assert_failure("check", &["`regimant`", "did you mean `regiment`?"]);
}

#[test]
fn prints_zero_factors_and_omits_blank_ones() {
    let directory = create_counters(
        "pieces = [{ name = 'A', symbol = 'hq', attack = 0, defense = 1, movement = 6 }, \
         { name = 'B', symbol = 'inf', attack = 7, movement = 4 }]",
    );
    directory.assert_success("build");
    let text = directory.extract_text();
    assert!(text.contains("0-1-6") && text.contains("7-4"), "{text}");
}

#[test]
fn draws_a_stripe_only_on_the_back() {
    let directory = create_counters(
        "back = 'front'\npieces = [{ name = 'A', symbol = 'inf', color = '#f00', attack = 4 }]",
    );
    directory.assert_success("export png");
    let is_edge_red = |side: &str| {
        let path = directory.get_path(&format!("output/test/png/units/a.{side}.png"));
        crate::support::MeasuredImage::open(&path, 300.0).get_color_at(0.4, 12.5) == RED
    };
    assert_eq!(["front", "back"].map(is_edge_red), [true, false]);
}

#[test]
fn fits_long_content_on_each_common_size() {
    for size in ["1/2in", "9/16in", "5/8in", "3/4in", "1in"] {
        let directory = create_counters(
            "back = 'front'\npieces = [{}, { name = 'Out of Supply' }, { name = 'Turn', icon = 'hourglass' }, \
             { name = '1/504 Gds', symbol = 'airborne infantry', echelon = 'army group', attack = 12, \
             defense = '(10)', movement = 12, formation = 'XII', start_space = '0101' }]",
        );
        directory.replace_text("game.toml", "5/8in", size);
        directory.assert_success("check --strict");
    }
}
