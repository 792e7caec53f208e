//! Tests of where the pieces of one set lie, and in which orientation.

use kurbo::ParamCurve;

use super::*;

#[test]
fn centers_nine_upright_poker_cards_on_a4_and_letter() {
    for (paper, corner) in [("a4", (9.75, 15.15)), ("letter", (12.7, 6.35))] {
        let items = [create_poker_cards(18)];
        let sheets = lay_out_items(&items, &create_paper_settings(paper)).unwrap();
        assert_eq!(count_front_placements(&sheets), [9, 9]);
        assert!(sheets[0].front.placements.iter().all(is_upright));
        assert!(
            get_slot(&sheets[0].front.placements[0], &items)
                .origin()
                .distance(corner.into())
                < TEST_TOLERANCE
        );
    }
}

#[test]
fn rotates_pieces_only_to_save_a_sheet() {
    let nine_card_sheets = lay_out_on_a4(&[create_cards("business", 50.8, 88.9, 9)]);
    let ten_card_sheets = lay_out_on_a4(&[create_cards("business", 50.8, 88.9, 10)]);
    assert_eq!(
        [
            count_front_placements(&nine_card_sheets),
            count_front_placements(&ten_card_sheets)
        ],
        [[9], [10]]
    );
    assert!(nine_card_sheets[0].front.placements.iter().all(is_upright));
    assert!(!ten_card_sheets[0].front.placements.iter().any(is_upright));
    assert_eq!(ten_card_sheets[0].front.size, Paper::A4);
}

#[test]
fn mixes_upright_and_rotated_pieces_on_one_sheet() {
    // Only four fit if all have the same orientation.
    assert_eq!(
        count_front_placements(&lay_out_on_a4(&[create_cards("tarot", 70.0, 120.0, 5)])),
        [5]
    );
}

#[test]
fn partial_sheet_uses_slots_of_full_sheet() {
    let items = [create_poker_cards(13)];
    let get_first_slots = |sheet: &Sheet| -> Vec<Rect> {
        sheet.front.placements[..4]
            .iter()
            .map(|card| get_slot(card, &items))
            .collect()
    };
    let sheets = lay_out_on_a4(&items);
    let expected = get_first_slots(&sheets[0]);
    assert_eq!(get_first_slots(&sheets[1]), expected);
    assert_eq!(
        get_first_slots(&lay_out_on_a4(&[create_poker_cards(4)])[0]),
        expected
    );
}

#[test]
fn extended_hex_edges_cross_no_other_hex() {
    let items = [create_hexes(30.0, 30)];
    let cuts: Vec<BezPath> = lay_out_on_a4(&items)[0]
        .front
        .placements
        .iter()
        .map(|hex| get_cut_path(hex, &items))
        .collect();
    assert_eq!(cuts.len(), 30);
    for edge in cuts.iter().flat_map(Outline::flatten_path) {
        let direction = (edge.p1 - edge.p0).normalize();
        for hex in &cuts {
            let distances: Vec<f64> = hex
                .segments()
                .map(|side| direction.cross(side.start() - edge.p0))
                .collect();
            assert!(
                distances.iter().all(|distance| *distance > -TEST_TOLERANCE)
                    || distances.iter().all(|distance| *distance < TEST_TOLERANCE)
            );
        }
    }
}
