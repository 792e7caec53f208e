//! The classification of rows below the header, and of a header that is in doubt.

use super::*;

#[track_caller]
fn assert_classifications(cases: &[(&str, &str)]) {
    for (file, expected) in cases {
        assert_eq!(
            format_classifications(&read_table("a.csv", file)),
            *expected,
            "{file}"
        );
    }
}

#[test]
fn skips_totals_wherever_they_stand() {
    assert_classifications(&[
        ("Name,Qty\nOwl,2\nFox,3\nTotal,5", "HPP-"),
        ("Name,Qty\nOwl,2\nFox,3\nTotal cards,5", "HPP-"),
        ("Name,Qty\nUil,2\nVos,3\nTotaal,5", "HPP-"),
        ("Name,Qty\nOwl,2\nFox,3\nDeck size,5", "HPP-"),
        ("Qty,Name\n2,Owl\n3,Fox\n5,", "HPP-"),
        ("Name,Qty\nTotal,5\nOwl,2\nFox,3", "H-PP"),
        (
            "Name,Qty\nOwl,2\nFox,3\nTotal,5\nPrint on thick paper,",
            "HPP--",
        ),
        (
            "Name,Qty,Cost\nOwl,2,1\nFox,4,3\nTotal,6,4\nAverage,3,2",
            "HPP--",
        ),
        (
            "Name,Qty\nOwl,2\nWren,1\nSubtotal,3\nFox,3\nHare,1\nSubtotal,4\nTotal,7",
            "HPP-PP--",
        ),
        (
            "Name,Qty,Text\nOwl,2,Look.\nFox,3,Take.\nTotal,5,\nElk,1,Run.",
            "HPP-P",
        ),
    ]);
}

#[test]
fn skips_headings_units_and_unused_rows() {
    assert_classifications(&[
        (
            "Name,Qty,Text\nBIRDS,,\nOwl,2,Look.\nWren,1,Draw.\n,,\nBEASTS,,\nFox,3,Take.",
            "H-PP-P",
        ),
        (
            "Name,Qty\nOwl,2\n--- Beasts ---,\nFox,3\n# to do,\nElk,1",
            "HP-P-P",
        ),
        (
            "Name,Weight,Speed\n,(kg),(km/h)\nOwl,2,60\nFox,7,45",
            "H-PP",
        ),
        (
            "Name,Qty,Done\nOwl,2,TRUE\nFox,3,FALSE\n,,FALSE\n,,FALSE",
            "HPP--",
        ),
        ("No.,Name,Text\n1,Owl,Look.\n2,Fox,Take.\n3,,\n4,,", "HPP--"),
        ("Name,Qty,,\nOwl,2,,Legend\n,,,Rare", "HP-"),
    ]);
}

#[test]
fn keeps_pieces_that_resemble_other_rows() {
    assert_classifications(&[
        ("Name,Qty\nOwl,1\nFox,1\nHare,2", "HPPP"),
        ("Name,Qty\nCow,1\nPig,1\nTotal War,1", "HPPP"),
        ("Name,Qty\nCow,2\nPig,4\nAverage Joe,3", "HPPP"),
        (
            "Name,Qty,Text\nOwl,2,Look.\nFox,3,Take.\nSum,5,Add two dice.",
            "HPPP",
        ),
        (
            "Name,Qty,Text\nOwl,2,Look.\nBlank,,\nFox,3,Take.\nJoker,,",
            "HPPPP",
        ),
        ("rank,count\n1,1\n2,1\n3,2", "HPPP"),
        ("Value,Text\n1,Draw.\n2,Skip.\n3,\n4,Take.", "HPPPP"),
        ("Name,Cost\nFireball,X\nBolt,1\nOwl,2", "HPPP"),
        ("Name,Qty\n\nOwl,2\n\nJoker,\n\nFox,1", "HPPP"),
    ]);
}

#[test]
fn marks_doubtful_rows_as_ambiguous() {
    assert_classifications(&[
        (
            "Name,Qty,Points\nProduct,1,5\nDifference,1,4\nSum,2,1",
            "HPP?",
        ),
        ("Name,Qty,Points\nOwl,1,5\nFox,1,4\n,2,1", "HPP?"),
        ("Name,Qty\nOwl,2\nFox,3\nHare,4\n,5", "HPPP?"),
        ("Name,Qty\nCow,2\nPig,3\nTotal,6", "HPP?"),
        ("Name,Qty\nCow,2\nPig,3\nTotal War,5", "HPP?"),
        ("Name,Qty\nCow,4\nPig,3\nHen,6\nEverything,13", "HPPP?"),
        ("Name,Qty\nOwl,2\nWren,1\n\nBeasts,\nFox,3", "HPP?P"),
        (
            "Name,Cost,Type,Text\nOwl,2,Bird,Look.\n,,Bird,\nFox,3,Beast,Take.",
            "HP?P",
        ),
        (
            "Name,Qty\nBirds,\nOwl,2\nWren,1\n\nBeasts,\nFox,3\n\nFish,\nCod,1",
            "H?PP?P?P",
        ),
        ("Owl,2,Look at a card.\nFox,3,Take a card.", "?P"),
        ("Hum a tune.\nStand on one leg.", "?P"),
        (
            "Night Market,draft 3\nStall,Coins\nLanterns,2\nNoodles,3",
            "?PPP",
        ),
    ]);
}

#[test]
fn footer_row_count_resolves_each_doubt() {
    let file = "Name,Qty\nCow,2\nPig,3\nTotal,6";
    for (footer_row_count, expected) in [(0, "HPPP"), (1, "HPP-"), (9, "H---")] {
        let options = TableOptions {
            footer_row_count: Some(footer_row_count),
            ..TableOptions::default()
        };
        assert_eq!(
            format_classifications(&read_with("a.csv", file, &options).unwrap().tables[0]),
            expected
        );
    }
}

#[test]
fn summary_names_skipped_rows_and_assumptions() {
    let summarize = |file| {
        summarize_file(
            &read_with("a.csv", file, &TableOptions::default()).unwrap(),
            true,
        )
        .map(|note| note.message.clone())
    };
    assert_eq!(summarize("Name,Qty\nOwl,2\nFox,3"), None);
    assert_eq!(
        summarize("Zoo\nv2\nName,Qty,,\nOwl,2,,ask\nFox,3\nTotal,5").unwrap(),
        "in `a.csv`, skipped rows 1–2 (above the header), row 6 “Total” (totals), D4 (under no header)"
    );
    assert_eq!(
        summarize("Cat\nDog").unwrap(),
        "in `a.csv`, took row 1 “Cat” as the header (`header_row`)"
    );
}
