//! Tests of the margin text.

use super::*;

fn create_dense_item_lists() -> [Vec<LayoutItem>; 4] {
    let without_bleed = LayoutItem {
        bleed: Length::ZERO,
        ..create_cards("tiles", 20.0, 20.0, 140)
    };
    let folded = LayoutItem {
        layout: Some(Layout::Fold),
        ..add_back(create_cards("tiles", 24.0, 20.0, 56))
    };
    [
        vec![without_bleed],
        vec![folded],
        vec![create_cards("tiles", 25.0, 25.0, 88)],
        vec![create_poker_cards(9), create_cards("lives", 12.0, 12.0, 16)],
    ]
}

#[test]
fn clips_marks_around_text_and_scale_bar() {
    for (items, marks) in create_dense_item_lists()
        .iter()
        .flat_map(|items| [(items, Marks::Corners), (items, Marks::Lines)])
    {
        let sheets = lay_out_items(
            items,
            &create_settings(PrintSettings {
                marks: Some(marks),
                ..PrintSettings::default()
            }),
        )
        .unwrap();
        let page = &sheets[0].front;
        assert!(get_page_text(page).contains("sheet 1 of 1") && !is_text_crossed(page));
        let bar_bounds = page.marks.iter().rev().find_map(|mark| match mark {
            Mark::Stroke { path, .. } => Some(path.bounding_box()),
            _ => None,
        });
        assert!((bar_bounds.unwrap().size().max_side() - 50.0).abs() < TEST_TOLERANCE);
        let lines_on_bar = geometry::clip_lines(
            bar_bounds.unwrap().inflate(0.3, 0.3),
            [get_black_lines(page, false), get_black_lines(page, true)].concat(),
        );
        assert_eq!(
            lines_on_bar.count(),
            7,
            "expected only the bar and its six ticks"
        );
        for area in get_labels(page).map(get_label_bounds).chain(bar_bounds) {
            assert!(page.placements.iter().all(|piece| {
                !piece
                    .clip_region
                    .bounding_box()
                    .overlaps(area.inflate(0.3, 0.3))
            }));
        }
    }
}

#[test]
fn keeps_text_in_printable_area_if_space_allows() {
    for items in &create_dense_item_lists()[..3] {
        let page = &lay_out_on_a4(items)[0].front;
        let min_inset = if items[0].has_back { 2.9 } else { 3.5 };
        let printable_bounds = page.size.to_rect().inflate(-min_inset, -min_inset);
        assert!(
            get_labels(page).all(|label| printable_bounds.contains_rect(get_label_bounds(label)))
        );
    }
}

#[test]
fn stamps_draft_on_page_without_margin() {
    let print = PrintSettings {
        margin: Some(Length::ZERO.into()),
        ..PrintSettings::default()
    };
    for (is_draft, expected) in [(true, "DRAFT"), (false, "")] {
        let sheets = lay_out_items(
            &[add_back(create_cards("mats", 210.0, 297.0, 1))],
            &LayoutSettings {
                is_draft,
                ..create_settings(print.clone())
            },
        );
        assert_eq!(
            interleave_pages(&sheets.unwrap())
                .iter()
                .map(get_page_text)
                .collect::<Vec<_>>(),
            [expected, expected]
        );
    }
}

#[test]
fn margin_text_has_title_sheet_number_side_and_scale_bar() {
    for paper in ["a4", "letter"] {
        let pages = interleave_pages(
            &lay_out_items(
                &[add_back(create_poker_cards(10))],
                &LayoutSettings {
                    is_draft: true,
                    ..create_paper_settings(paper)
                },
            )
            .unwrap(),
        );
        assert_eq!(
            get_page_text(&pages[0]),
            "50 mm DRAFT Forest 0.4 sheet 1 of 2, front · stock: card"
        );
        assert_eq!(
            get_page_text(&pages[3]),
            "50 mm DRAFT Forest 0.4 sheet 2 of 2, back · stock: card"
        );
        assert!(
            get_black_lines(&pages[0], false)
                .iter()
                .any(|line| (line.length() - 50.0).abs() < TEST_TOLERANCE)
        );
        assert!(get_labels(&pages[0]).all(|label| {
            pages[0]
                .size
                .to_rect()
                .inflate(-5.0, -5.0)
                .contains(label.position)
        }));
    }
}
