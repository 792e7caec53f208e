//! Tests of the sizes and settings that have no layout.

use super::*;
use crate::diagnostics::Code;

#[test]
fn handles_sizes_and_counts_at_limits() {
    assert_eq!(
        count_front_placements(&lay_out_on_a4(&[create_cards(
            "mats",
            200.000_001,
            287.0,
            1
        )])),
        [1]
    );
    assert!(
        validate_item(&create_hexes(0.0, 1), &create_paper_settings("a4"))
            .unwrap_err()
            .message
            .contains("too small")
    );
    assert!(lay_out_on_a4(&[create_poker_cards(0)]).is_empty());
}

#[test]
fn hints_at_settings_that_fit_oversized_piece() {
    let folded = LayoutItem {
        layout: Some(Layout::Fold),
        ..add_back(create_cards("mats", 150.0, 200.0, 1))
    };
    for (item, hint) in [
        (create_cards("mats", 250.0, 300.0, 1), "--paper tabloid"),
        (folded, "unfolded"),
    ] {
        let error = lay_out_items(&[item], &create_paper_settings("a4")).unwrap_err();
        assert_eq!(error.code, Code::TooBig);
        assert!(error.hints[0].contains(hint), "{:?}", error.hints);
    }
    assert_eq!(
        count_front_placements(&lay_out_on_a4(&[create_cards("mats", 287.0, 200.0, 1)])),
        [1]
    );
}

#[test]
fn rejects_out_of_range_margin_and_gap() {
    for (margin, gap, expected_text) in [
        (-1.0, 0.0, "negative"),
        (5.0, -1.0, "negative"),
        (105.0, 0.0, "printable area"),
        (5.0, 300.0, "wider"),
    ] {
        let print = PrintSettings {
            margin: Some(Length::from_mm(margin).into()),
            gap: Some(Length::from_mm(gap)),
            ..PrintSettings::default()
        };
        assert!(
            validate_item(&create_board(100.0, 100.0), &create_settings(print))
                .unwrap_err()
                .message
                .contains(expected_text)
        );
    }
}
