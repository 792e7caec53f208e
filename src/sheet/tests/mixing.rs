//! Tests of which sets share a sheet, and which share cuts.

use super::*;

/// Returns the minimum distance between a piece of one item and a piece of the other.
fn measure_min_gap(pair: [usize; 2], sheets: &[Sheet], items: &[LayoutItem]) -> f64 {
    let mut min_gap = f64::MAX;
    for page in sheets.iter().map(|sheet| &sheet.front) {
        let get_slots = |item| {
            page.placements
                .iter()
                .filter(move |piece| piece.item_index == item)
                .map(|piece| get_slot(piece, items))
        };
        for (first, second) in get_slots(pair[0])
            .flat_map(|first| get_slots(pair[1]).map(move |second| (first, second)))
        {
            min_gap = min_gap.min(
                (first.x0 - second.x1)
                    .max(second.x0 - first.x1)
                    .max(first.y0 - second.y1)
                    .max(second.y0 - first.y1),
            );
        }
    }
    min_gap
}

fn create_tiles(title: &str, side_length: f64, copies: usize) -> LayoutItem {
    LayoutItem {
        kind: Kind::Tiles,
        stock: "chipboard".into(),
        ..create_cards(title, side_length, side_length, copies)
    }
}

#[test]
fn separates_hidden_set_even_at_cost_of_a_sheet() {
    let events = add_back(create_cards("events", 66.5, 95.5, 5));
    let deck = create_cards("deck", 66.5, 95.5, 4);
    let visible_items = [add_back(deck.clone()), events.clone()];
    let hidden_items = [add_hidden_back(deck), events];
    assert!(
        measure_min_gap([0, 1], &lay_out_on_a4(&visible_items), &visible_items) < TEST_TOLERANCE
    );
    assert!(
        measure_min_gap([0, 1], &lay_out_on_a4(&hidden_items), &hidden_items)
            > 6.0 - TEST_TOLERANCE
    );
}

#[test]
fn separates_hidden_piles_and_keeps_each_contiguous() {
    let items = [1, 2, 1].map(|pile| LayoutItem {
        hidden_pile_id: Some(pile),
        ..add_back(create_tiles("desert", 25.0, 10))
    });
    let sheets = lay_out_on_a4(&items);
    assert_eq!(count_front_placements(&sheets), [30]);
    assert!(measure_min_gap([0, 2], &sheets, &items) < TEST_TOLERANCE);
    assert!(
        [[0, 1], [1, 2]]
            .iter()
            .all(|pair| measure_min_gap(*pair, &sheets, &items) > 6.0 - TEST_TOLERANCE)
    );
}

#[test]
fn shares_cuts_only_between_sets_that_save_a_sheet() {
    let items = [
        create_poker_cards(4),
        create_cards("events", 63.5, 88.9, 5),
        create_tiles("land", 25.0, 10),
        create_tiles("sea", 25.0, 10),
    ];
    let sheets = lay_out_on_a4(&items);
    assert_eq!(count_front_placements(&sheets), [9, 20]);
    assert!(measure_min_gap([2, 3], &sheets, &items) > 6.0 - TEST_TOLERANCE);
}

#[test]
fn mixes_stocks_only_if_allowed_and_a_sheet_is_saved() {
    let mixing_settings = create_settings(PrintSettings {
        mix_stocks: Some(true),
        ..PrintSettings::default()
    });
    let count_mixed = |items: &[LayoutItem]| {
        count_front_placements(&lay_out_items(items, &mixing_settings).unwrap())
    };
    let items = [create_poker_cards(12), create_tiles("lives", 12.0, 4)];
    assert_eq!(count_front_placements(&lay_out_on_a4(&items)), [9, 3, 4]);
    assert_eq!(count_mixed(&items), [9, 7]);
    let items = [create_poker_cards(3), create_tiles("land", 50.0, 20)];
    assert_eq!(count_mixed(&items), [3, 20]);
}

#[test]
fn keeps_sheets_of_one_stock_together() {
    let items = [
        create_poker_cards(9),
        create_tiles("land", 25.0, 10),
        create_cards("events", 63.5, 88.9, 8),
    ];
    let sheets = lay_out_on_a4(&items);
    assert_eq!(count_front_placements(&sheets), [9, 8, 10]);
    assert_eq!(
        format_stock_advice(&sheets, Some(2)),
        "Stock: card for sheets 1–2 (pages 1–4); chipboard for sheet 3 (pages 5–6)."
    );
}

#[test]
fn does_not_scatter_a_set_to_save_a_sheet() {
    let sheets = lay_out_on_a4(&[
        create_poker_cards(27),
        create_cards("lives", 12.0, 12.0, 40),
    ]);
    assert_eq!(find_sheet_indices(1, &sheets), [3]);
}

#[test]
fn reduces_margin_bleed_of_hidden_set_only_to_save_a_sheet() {
    for items in [
        vec![add_hidden_back(create_tiles("bag", 25.0, 20))],
        vec![
            add_hidden_back(create_poker_cards(3)),
            create_cards("lives", 20.0, 20.0, 60),
        ],
    ] {
        let sheets = lay_out_on_a4(&items);
        let inset_bounds = Paper::A4
            .to_rect()
            .inflate(TEST_TOLERANCE - 8.0, TEST_TOLERANCE - 8.0);
        let mut backs = sheets[0].back.iter().flat_map(|back| &back.placements);
        assert!(
            sheets.len() == 1
                && backs.all(|back| inset_bounds.contains_rect(get_slot(back, &items)))
        );
    }
    assert_eq!(
        count_front_placements(
            &lay_out_items(
                &[add_hidden_back(create_poker_cards(18))],
                &create_paper_settings("letter")
            )
            .unwrap()
        ),
        [9, 9]
    );
    assert_eq!(
        count_front_placements(&lay_out_on_a4(&[add_hidden_back(create_cards(
            "mats", 200.0, 287.0, 1
        ))])),
        [1]
    );
}

#[test]
fn shares_sheet_between_sets_only_to_save_one() {
    let create_events = |copies| create_cards("events", 63.5, 88.9, copies);
    assert_eq!(
        count_front_placements(&lay_out_on_a4(&[
            create_poker_cards(4),
            add_back(create_events(5))
        ])),
        [9]
    );
    assert_eq!(
        count_front_placements(&lay_out_on_a4(&[create_poker_cards(8), create_events(8)])),
        [8, 8]
    );
    assert_eq!(
        count_front_placements(&lay_out_on_a4(&[
            create_poker_cards(12),
            create_disks(15.0, 60)
        ])),
        [9, 63]
    );
    assert_eq!(
        count_front_placements(&lay_out_on_a4(&[
            create_poker_cards(4),
            create_cards("aid", 190.0, 280.0, 1),
            create_events(5)
        ])),
        [9, 1]
    );
}
