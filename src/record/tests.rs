//! Reading records from released, rewritten and corrupted PDFs.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;

use super::stored::Record;
use super::test_support::{VERSION_1_PDF, create_seeded_runner, read_record_json};

/// [`VERSION_1_PDF`] after `qpdf --linearize --object-streams=generate --recompress-flate`.
const REWRITTEN_PDF: &[u8] = include_bytes!("../../tests/fixtures/record/version-1-qpdf.pdf");

#[test]
fn reads_version_1_record_from_original_and_rewritten_pdf() {
    for pdf in [VERSION_1_PDF, REWRITTEN_PDF] {
        let record = Record::from_pdf(pdf, "old.pdf").unwrap();
        let actual: Vec<_> = record
            .pieces
            .iter()
            .map(|entry| {
                (
                    entry.get_path(),
                    entry.copies,
                    entry.back.is_some(),
                    entry.cells.len(),
                )
            })
            .collect();
        let expected = [
            ("coins/gold".to_owned(), 2, true, 0),
            ("coins/tin".to_owned(), 1, true, 0),
            ("map/map".to_owned(), 1, false, 84),
        ];
        assert_eq!(record.game, "Keepsake");
        assert_eq!(actual, expected);
    }
}

#[test]
fn reads_every_field_of_version_1_records() {
    let fixture_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    for fixture in [
        "record",
        "record/text",
        "record/images",
        "record/effects",
        "record/board",
    ] {
        let pdf = std::fs::read(fixture_directory.join(fixture).join("version-1.pdf")).unwrap();
        let mut actual = serde_json::to_value(Record::from_pdf(&pdf, fixture).unwrap()).unwrap();
        // The migration adds this key.
        for piece in actual["pieces"].as_array_mut().unwrap() {
            piece.as_object_mut().unwrap().remove("printed");
        }
        assert_eq!(actual, read_record_json(&pdf), "{fixture}");
    }
}

#[test]
fn corrupted_pdf_gives_original_record_or_error() {
    let expected = Record::from_pdf(VERSION_1_PDF, "old.pdf").unwrap();
    let corruptions = (
        any::<bool>(),
        prop::collection::vec(any::<(Index, u8)>(), 1..6),
        0.8..2.0,
    );
    let check_corruption =
        |(is_rewritten, byte_edits, length_ratio): (bool, Vec<(Index, u8)>, f64)| {
            let mut pdf = if is_rewritten {
                REWRITTEN_PDF
            } else {
                VERSION_1_PDF
            }
            .to_vec();
            for (index, byte) in byte_edits {
                *index.get_mut(&mut pdf) = byte;
            }
            pdf.truncate((pdf.len() as f64 * length_ratio) as usize);
            match Record::from_pdf(&pdf, "old.pdf") {
                Ok(actual) => prop_assert_eq!(&actual, &expected),
                Err(diagnostic) => {
                    prop_assert!(
                        diagnostic.message.contains("old.pdf") && !diagnostic.hints.is_empty()
                    )
                }
            }
            Ok(())
        };
    create_seeded_runner(500)
        .run(&corruptions, check_corruption)
        .unwrap();
}
