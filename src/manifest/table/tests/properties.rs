//! The reader's invariants, over generated files.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Rows that a list holds besides its pieces, and pieces that resemble them.
const UNUSUAL_ROWS: [&str; 12] = [
    "Total,5,",
    "Sum,2,1",
    ",3,",
    ",,FALSE",
    "BEASTS,,",
    "Name,Qty,Text",
    ",,",
    "Title,Name,Text",
    "A note for the printer,,",
    ",,,,beside",
    "x,1,\"open",
    ",(kg),(m)",
];

fn generate_row() -> impl Strategy<Value = String> {
    prop_oneof![3 => "[A-Z][a-z]{2,6},[1-4],([A-Z][a-z]{3} [a-z]{3}\\.)?", 1 => prop::sample::select(&UNUSUAL_ROWS[..]).prop_map(str::to_owned)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn accounts_for_every_non_empty_row(lines in prop::collection::vec(generate_row(), 1..7), has_header: bool) {
        let lines: Vec<String> = has_header.then(|| "Name,Qty,Text".to_owned()).into_iter().chain(lines).collect();
        let expected: Vec<usize> = (1..=lines.len()).filter(|number| lines[number - 1] != ",,").collect();
        prop_assume!(!expected.is_empty() && lines.iter().filter(|line| line.contains('"')).count() < 2);
        let file = read_with("a.csv", lines.join("\n"), &TableOptions::default()).unwrap();
        let table = &file.tables[0];
        prop_assert_eq!(table.grid.rows.iter().map(|row| row.number).collect::<Vec<_>>(), expected);

        let summary = summarize_file(&file, true).map(|note| note.message.clone()).unwrap_or_default();
        prop_assert!(format_classifications(table).matches('H').count() <= 1);
        for row in &table.grid.rows {
            match row.classification {
                RowClassification::Skipped(reason) => prop_assert!(summary.contains(reason.get_description()), "{summary}"),
                RowClassification::Ambiguous(ambiguity) => {
                    let error = describe_ambiguity(table, row, ambiguity);
                    let prefix = format!("row {} ", row.number);
                    prop_assert!(error.message.starts_with(&prefix) && !error.hints.is_empty());
                }
                RowClassification::Piece | RowClassification::Header => {}
            }
        }
    }

    #[test]
    fn keeps_every_full_row_as_a_piece(rows in prop::collection::vec((generate_row(), "[A-Z][a-z]{5}z,[1-9],Draw a card\\."), 1..6)) {
        let lines: String = rows.iter().map(|(other, piece)| format!("{}\n{piece}\n", other.replace('"', ""))).collect();
        let table = read_table("a.csv", format!("Name,Qty,Text\n{lines}"));
        for number in (0..rows.len()).map(|index| 3 + 2 * index) {
            prop_assert!(table.iter_pieces().any(|row| row.number == number), "{}", format_classifications(&table));
        }
    }

    #[test]
    fn reads_quoted_cells_as_written(
        rows in prop::collection::vec(["[a-cé]([a1 ,;|\t\n\"]{0,6}z)?"; 2], 1..6),
        separator in "[,;\t]",
    ) {
        let quote = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
        let lines: String = rows.iter().map(|[one, two]| format!("{}{separator}{}\n", quote(one), quote(two))).collect();
        let expected: String = rows.iter().map(|row| format!(" / {}", row.join("|"))).collect();
        let table = read_table("a.csv", format!("\"nom\"{separator}\"mot\"\n{lines}"));
        prop_assert_eq!(format_table(&table), format!("nom|mot{expected}"));
    }

    #[test]
    fn gives_tables_or_an_error_with_a_hint_for_any_text(text in "[aé1 ,;\t\r\n\"\\[\\]{}:]{0,40}", name in "a\\.(csv|json)") {
        match read_with(&name, text, &TableOptions::default()) {
            Ok(file) => prop_assert!(file.tables.iter().all(|table| table.grid.rows.is_sorted_by(|a, b| a.number < b.number))),
            Err(error) => prop_assert!(!error.hints.is_empty()),
        }
    }
}
