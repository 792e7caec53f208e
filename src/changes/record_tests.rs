//! Comparing a game with a print record that holds arbitrary values.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Baseline, Changes};
use crate::record::test_support::{
    VERSION_1_PDF, create_seeded_runner, get_record_stream, read_record_json,
};
use crate::{Files, MemorySource, Options, PrintOptions, Project};

/// The number of copies in the game that [`VERSION_1_PDF`] was built from.
const TOTAL_COPY_COUNT: usize = 4;

fn open_fixture_project() -> Project {
    let source = MemorySource::default()
        .with_file(
            "game.toml",
            include_str!("../../tests/fixtures/record/game.toml"),
        )
        .with_file(
            "face.svg",
            include_str!("../../tests/fixtures/record/face.svg"),
        );
    Project::open_files(Files::from_memory(source), &Options::default()).unwrap()
}

#[test]
fn arbitrary_record_values_never_print_more_than_whole_game() {
    let project = open_fixture_project();
    let original_record = read_record_json(VERSION_1_PDF);
    let keys = vec![
        "set", "id", "copy", "name", "copies", "front", "back", "cells", "later",
    ];
    let values = json!([
        null,
        0,
        1,
        u32::MAX,
        u64::MAX,
        -1,
        "",
        "tin",
        "00ff",
        "\u{1b}[2J",
        [],
        [1, 2],
        vec![7; 84]
    ]);
    let edit = (
        0..3_usize,
        prop::sample::select(keys),
        prop::sample::select(values.as_array().unwrap().clone()),
    );
    let check_edits = |edits: Vec<(usize, &str, Value)>| {
        let mut record = original_record.clone();
        for (piece_index, key, value) in edits {
            record["pieces"][piece_index][key] = value;
        }
        let mut document = lopdf::Document::load_mem(VERSION_1_PDF).unwrap();
        get_record_stream(&mut document).set_plain_content(record.to_string().into());
        let mut pdf = Vec::new();
        document.save_to(&mut pdf).unwrap();

        let Ok(baseline) = Baseline::from_pdf(&pdf, "old.pdf") else {
            return Ok(());
        };
        let changes = Changes::from_baseline(&baseline, &project).unwrap();
        prop_assert!(changes.count_to_print() <= TOTAL_COPY_COUNT);
        prop_assert!(!changes.format_text().contains('\x1b'));
        let has_sheets = changes
            .plan_update()
            .lay_out(&PrintOptions::default())
            .unwrap()
            .run
            .is_some();
        prop_assert_eq!(has_sheets, changes.count_to_print() > 0);
        Ok(())
    };
    create_seeded_runner(100)
        .run(&prop::collection::vec(edit, 1..3), check_edits)
        .unwrap();
}
