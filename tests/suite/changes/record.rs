//! The print record as a stored format.

use serde_json::json;

use super::{DEFAULT_ROWS, NO_CHANGES, build_baseline, create_csv_deck, list_changes};
use crate::support::{TestDirectory, get_record_stream, read_record_json};

/// Never regenerate this file: it stands for the PDFs that users have kept.
const VERSION_1_PDF: &[u8] = include_bytes!("../../fixtures/record/version-1.pdf");
const GAME_FIXTURES: [&str; 5] = [
    "record",
    "record/text",
    "record/images",
    "record/effects",
    "record/board",
];
/// The limit that `docs/limits.md` states.
const MAX_RECORD_BYTES: usize = 64 << 20;

pub(super) fn create_pdf_with_record(json: impl Into<Vec<u8>>) -> Vec<u8> {
    let mut document = lopdf::Document::load_mem(VERSION_1_PDF).unwrap();
    let stream = get_record_stream(&mut document);
    stream.set_plain_content(json.into());
    stream.compress().unwrap();
    let mut pdf = Vec::new();
    document.save_to(&mut pdf).unwrap();
    pdf
}

/// If this fails, installing the new Punchboard makes designers reprint pieces that have not changed.
#[test]
fn unchanged_games_match_stored_records() {
    for fixture in GAME_FIXTURES {
        let directory = TestDirectory::from_fixture(fixture);
        for baseline in ["version-1.pdf", "version-2.pdf"] {
            let changes = list_changes(&directory, &format!("--since {baseline}"));
            // Version 1 holds only the appearance. The built-in card now measures its text, and boxed text
            // prints where Inkscape shows it.
            let expected: &[&str] = match (fixture, baseline) {
                ("record/text", "version-1.pdf") => &[
                    "changed built-in/ferry +2 -2",
                    "changed built-in/épée +1 -1",
                    "changed own/lantern +1 -1",
                ],
                // Its title is centred without the letter spacing after its last letter.
                ("record/board", "version-1.pdf") => &["changed map/map +1 -1"],
                _ => &NO_CHANGES,
            };
            assert_eq!(changes, expected, "{fixture}/{baseline}");
        }
    }
}

#[test]
fn reports_incomparable_version_1_fingerprint_as_unknown_and_reprints() {
    let directory = TestDirectory::from_fixture("record/effects");
    directory.replace_text("tile.svg", r#"dx="0.3""#, r#"dx="0.6""#);
    directory.replace_text("tile.svg", r#"opacity="0.5""#, r#"opacity="0.7""#);
    let expected = [
        "unknown effects/effects-shadow +1 -1",
        "changed effects/effects-blend +1 -1",
    ];
    assert_eq!(list_changes(&directory, "--since version-1.pdf"), expected);
    let stdout = directory.assert_success("build --since version-1.pdf");
    assert!(
        stdout.contains("2 pieces on") && stdout.contains("version 1 fingerprints"),
        "{stdout}"
    );
    assert_eq!(
        list_changes(&directory, "--since output/effects-update.pdf"),
        NO_CHANGES
    );
}

#[test]
fn update_carries_version_1_fingerprints_of_uncompared_pieces() {
    let directory = TestDirectory::from_fixture("record/effects");
    directory.replace_text("tile.svg", r#"opacity="0.5""#, r#"opacity="0.7""#);
    directory.assert_success("build --since version-1.pdf --only effects/effects-blend");
    assert_eq!(
        list_changes(&directory, "--since output/effects-update.pdf"),
        NO_CHANGES
    );
}

#[test]
fn record_contains_only_documented_fields() {
    let mut record = read_record_json(
        &build_baseline(
            create_csv_deck("Ant,red,1,2,the butler did it\n"),
            "--var reach=13",
        )
        .read_file("old.pdf"),
    );
    for face in ["front", "back"] {
        for key in ["input_fingerprint", "appearance_fingerprint"] {
            assert_eq!(
                record["pieces"][0][face][key]
                    .take()
                    .as_str()
                    .unwrap()
                    .len(),
                16
            );
        }
    }
    let face = json!({ "input_fingerprint": null, "appearance_fingerprint": null });
    let ant = json!({
        "set": "deck", "id": "ant", "name": "Ant", "copies": 2, "front": face, "back": face,
        "printed": { "update": 0, "sheet": 1, "position": 1 },
    });
    let expected = json!({ "version": 2, "game": "Test", "players": 4, "low_ink": false, "update": false, "pieces": [ant] });
    assert_eq!(record, expected);
}

#[test]
fn reports_file_name_and_cause_for_unusable_record() {
    let directory = create_csv_deck(DEFAULT_ROWS);
    directory.assert_success("calibrate");
    let cases = [
        (Vec::new(), "not a PDF"),
        (b"name,cost\n".to_vec(), "not a PDF"),
        (
            directory.read_file("output/calibration.pdf"),
            "has no print record",
        ),
        (
            create_pdf_with_record(r#"{"version":3,"pieces":"of another form"}"#),
            "from a newer Punchboard",
        ),
        (
            create_pdf_with_record(r#"{"version":1,"game":"Te"#),
            "is damaged",
        ),
        (create_pdf_with_record(r#"{"version":1}"#), "is damaged"),
        (
            create_pdf_with_record(vec![b' '; MAX_RECORD_BYTES + 1]),
            "limit",
        ),
    ];
    for (bytes, cause) in cases {
        directory.write_file("old.pdf", bytes);
        directory.assert_failure("build --since old.pdf", &["old.pdf", cause]);
    }
    directory.assert_failure("diff --since missing.pdf", &["cannot read `missing.pdf`"]);
    assert!(!directory.get_path("output/test-update.pdf").exists());
}
