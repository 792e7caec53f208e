//! How the two fingerprints that a version 2 record stores for each face decide whether it has changed.

use super::record::create_pdf_with_record;
use super::{DEFAULT_ROWS, NO_CHANGES, build_baseline, create_csv_deck, list_changes};
use crate::support::{create_card_game, read_record_json};

/// A record with other appearance fingerprints stands for a print by a version that draws differently.
#[test]
fn face_is_unchanged_if_either_fingerprint_matches() {
    let directory = build_baseline(create_csv_deck("Ant,red,1,2,x\n"), "");
    let cases: [(&[&str], usize); 3] = [
        (&["input_fingerprint"], 0),
        (&["appearance_fingerprint"], 0),
        (&["input_fingerprint", "appearance_fingerprint"], 1),
    ];
    for (keys, expected_count) in cases {
        let mut record = read_record_json(&directory.read_file("output/test.pdf"));
        for key in keys {
            record["pieces"][0]["front"][key] = "0123456789abcdef".into();
        }
        directory.write_file("old.pdf", create_pdf_with_record(record.to_string()));
        assert_eq!(
            list_changes(&directory, "--since old.pdf").len(),
            expected_count,
            "{keys:?}"
        );
    }
}

#[test]
fn rewritten_template_with_same_appearance_is_unchanged() {
    let directory = build_baseline(create_csv_deck(DEFAULT_ROWS), "");
    directory.replace_text(
        "back.svg",
        "<rect",
        r#"<!-- Centre --><g id="layer"><rect id="square""#,
    );
    directory.replace_text("back.svg", r#""lime"/>"#, r##""#0f0"/></g>"##);
    assert_eq!(list_changes(&directory, "--since old.pdf"), NO_CHANGES);
}

#[test]
fn appearance_ignores_filter_id_and_unused_font_bytes() {
    let font = std::fs::read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/fonts/SourceSans3-Bold.ttf"
    ))
    .unwrap();
    let body = r##"<filter id="soft"><feGaussianBlur stdDeviation="1" result="soft"/></filter>
        <circle cx="30" cy="50" r="9" filter="url(#soft)"/><text x="9" y="30" font-family="Source Sans 3">Ant</text>"##;
    let directory = build_baseline(
        create_card_game("", body).with_file("fonts/own.ttf", &font),
        "",
    );
    directory.replace_text("front.svg", "soft", "blur");
    directory.write_file("fonts/own.ttf", [font, vec![0; 4]].concat());
    assert_eq!(list_changes(&directory, "--since old.pdf"), NO_CHANGES);
}
