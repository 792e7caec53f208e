//! Tests of the back pages, and of the order and sections of the pages.

use kurbo::Vec2;

use super::*;

#[test]
fn bookmarks_first_page_of_each_set() {
    let sheets = lay_out_on_a4(&[create_poker_cards(12), create_disks(15.0, 60)]);
    let bookmarks: Vec<_> = sheets
        .iter()
        .map(|sheet| {
            sheet
                .front
                .sections
                .iter()
                .map(|section| &*section.title)
                .collect::<String>()
        })
        .collect();
    assert_eq!(bookmarks, ["poker", "disks"]);
}

#[test]
fn back_offset_translates_only_duplex_backs() {
    let items = [
        add_back(create_poker_cards(9)),
        LayoutItem {
            layout: Some(Layout::Fold),
            ..add_back(create_disks(20.0, 4))
        },
    ];
    let back_offset = Vec2::new(1.5, -2.0);
    let [original, translated] = [Vec2::ZERO, back_offset].map(|back_offset| {
        interleave_pages(
            &lay_out_items(
                &items,
                &LayoutSettings {
                    back_offset,
                    ..create_paper_settings("a4")
                },
            )
            .unwrap(),
        )
    });
    for (page, expected_offset) in [(0, Vec2::ZERO), (1, back_offset), (2, Vec2::ZERO)] {
        for (original, translated) in original[page]
            .placements
            .iter()
            .zip(&translated[page].placements)
        {
            assert!(is_rect_near(
                get_slot(original, &items) + expected_offset,
                get_slot(translated, &items)
            ));
            assert!(is_rect_near(
                original.clip_region.bounding_box() + expected_offset,
                translated.clip_region.bounding_box()
            ));
        }
    }
}

#[test]
fn inserts_blank_backs_in_mixed_duplex_file() {
    let count_placements = |pages: &[Page]| {
        pages
            .iter()
            .map(|page| page.placements.len())
            .collect::<Vec<_>>()
    };
    let mixed = lay_out_on_a4(&[
        create_cards("aid", 190.0, 280.0, 1),
        add_back(create_poker_cards(9)),
    ]);
    assert_eq!(count_placements(&interleave_pages(&mixed)), [1, 0, 9, 9]);
    assert_eq!(
        [
            count_placements(&split_pages(&mixed).0),
            count_placements(&split_pages(&mixed).1)
        ],
        [[1, 9], [0, 9]]
    );
    let single_sided = lay_out_on_a4(&[create_poker_cards(10)]);
    assert_eq!(count_placements(&interleave_pages(&single_sided)), [9, 1]);
    assert!(split_pages(&single_sided).1.is_empty());
    assert_eq!(
        format_dialog_settings(&single_sided, &create_paper_settings("a4")),
        "A4 paper, actual size (100 %), single-sided"
    );
    assert!(
        format_dialog_settings(&mixed, &create_paper_settings("a4"))
            .ends_with("double-sided, flip on long edge")
    );
}
