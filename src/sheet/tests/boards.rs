//! Tests of boards that are split, or get a page of their own size.

use super::*;
use crate::diagnostics::Code;

/// Returns the region of the board that each part shows, as passed to the part filter.
fn list_part_regions(items: &[LayoutItem], settings: &LayoutSettings) -> Vec<Rect> {
    let recorded_regions = std::sync::Mutex::new(Vec::new());
    let record_region = |_, region| {
        recorded_regions.lock().unwrap().push(region);
        true
    };
    lay_out_sheets(items, settings, &record_region).unwrap();
    recorded_regions.into_inner().unwrap()
}

fn iterate_fronts(sheets: &[Sheet]) -> impl Iterator<Item = (&Page, &Placement)> {
    let placements = sheets.iter().flat_map(|sheet| {
        sheet
            .front
            .placements
            .iter()
            .map(|part| (&sheet.front, part))
    });
    placements.filter(|(_, part)| part.side == Side::Front)
}

#[test]
fn splits_board_onto_fewest_sheets() {
    let sizes = [
        (287.0, 200.0, 1),
        (280.0, 260.0, 2),
        (390.0, 287.0, 2),
        (564.0, 390.0, 4),
        (500.0, 500.0, 6),
        (800.0, 60.0, 1),
    ];
    for (width, height, expected_count) in sizes {
        assert_eq!(
            lay_out_on_a4(&[create_board(width, height)]).len(),
            expected_count,
            "{width} × {height}"
        );
    }
}

#[test]
fn parts_cover_board_without_visible_marks() {
    let sizes = [
        (280.0, 260.0),
        (390.0, 287.0),
        (564.0, 390.0),
        (500.0, 500.0),
        (800.0, 60.0),
        (210.0, 700.0),
    ];
    for ((width, height), paper) in sizes
        .into_iter()
        .flat_map(|size| [(size, "a4"), (size, "letter")])
    {
        let items = [create_board(width, height)];
        let settings = create_paper_settings(paper);
        let regions = list_part_regions(&items, &settings);
        let sheets = lay_out_items(&items, &settings).unwrap();
        assert_eq!(iterate_fronts(&sheets).count(), regions.len());
        let mut visible_area = 0.0;
        for (region, (page, part)) in regions.iter().zip(iterate_fronts(&sheets)) {
            let remove_overlap = |end: f64, length: f64| {
                if end < length - TEST_TOLERANCE {
                    end - 10.0
                } else {
                    end
                }
            };
            let visible_region = Rect {
                x1: remove_overlap(region.x1, width),
                y1: remove_overlap(region.y1, height),
                ..*region
            };
            visible_area += visible_region.area();
            let page_region = part.transform.transform_rect_bbox(*region);
            assert!(
                part.clip_region
                    .bounding_box()
                    .inflate(TEST_TOLERANCE, TEST_TOLERANCE)
                    .contains_rect(page_region)
            );
            assert!(
                page.size
                    .to_rect()
                    .inflate(TEST_TOLERANCE - 5.0, TEST_TOLERANCE - 5.0)
                    .contains_rect(page_region)
            );

            let visible_region = part.transform.transform_rect_bbox(visible_region);
            for mark in &page.marks {
                let mark_bounds: Vec<Rect> = match mark {
                    Mark::Text(label) => vec![get_label_bounds(label)],
                    Mark::Stroke { path, .. } | Mark::Fill { path, .. } => {
                        path.segments().map(|edge| edge.bounding_box()).collect()
                    }
                };
                assert!(
                    mark_bounds
                        .iter()
                        .all(|bounds| !bounds.overlaps(visible_region)),
                    "{width} × {height}: {mark:?}"
                );
            }
            let marks = geometry::create_line_path(get_black_lines(page, false));
            assert!(
                geometry::to_polygon(page_region)
                    .iter()
                    .all(|corner| measure_distance(&marks, *corner) < 1.01)
            );
        }
        assert!((visible_area - width * height).abs() < TEST_TOLERANCE);
    }
}

#[test]
fn labels_each_part_with_row_and_column() {
    let sheets = lay_out_on_a4(&[create_board(564.0, 390.0)]);
    for (sheet, position) in
        sheets
            .iter()
            .zip(["1, column 1", "1, column 2", "2, column 1", "2, column 2"])
    {
        assert!(get_page_text(&sheet.front).contains(&format!("board: row {position}")));
    }
}

#[test]
fn aligns_back_of_each_part_with_its_front() {
    for flip in [Flip::Long, Flip::Short] {
        let sheets = lay_out_items(
            &[add_back(create_board(564.0, 390.0))],
            &create_settings(PrintSettings {
                flip: Some(flip),
                ..PrintSettings::default()
            }),
        );
        for sheet in sheets.unwrap() {
            let front = &sheet.front.placements[0];
            let back = &sheet.back.as_ref().unwrap().placements[0];
            let point = front.clip_region.bounding_box().origin();
            let front_point = front.transform.inverse() * point;
            let back_point = back.transform.inverse() * to_back_point(point, Paper::A4, flip);
            assert!(back_point.distance(Point::new(564.0 - front_point.x, front_point.y)) < 0.05);
        }
    }
}

#[test]
fn uses_single_layout_for_board_too_large_to_fold() {
    let sheets = lay_out_on_a4(&[LayoutItem {
        layout: Some(Layout::Fold),
        ..add_back(create_board(280.0, 260.0))
    }]);
    let sides: Vec<Side> = sheets
        .iter()
        .map(|sheet| sheet.front.placements[0].side)
        .collect();
    assert_eq!(sides, [Side::Front, Side::Back, Side::Front, Side::Back]);
}

#[test]
fn prints_only_selected_parts() {
    let items = [create_board(564.0, 390.0), create_poker_cards(9)];
    let sheets = lay_out_sheets(&items, &create_paper_settings("a4"), &|item, region| {
        item == 0 && region.contains((500.0, 20.0))
    })
    .unwrap();
    assert_eq!(sheets.len(), 2);
    assert!(get_page_text(&sheets[0].front).contains("row 1, column 2"));
    assert_eq!(
        lay_out_sheets(&items[..1], &create_paper_settings("a4"), &|_, _| false)
            .unwrap()
            .len(),
        0
    );
}

#[test]
fn omits_empty_corner_parts_of_round_board() {
    let round_board = LayoutItem {
        kind: Kind::Boards,
        ..create_disks(2000.0, 1)
    };
    assert!(
        lay_out_on_a4(&[round_board]).len()
            <= lay_out_on_a4(&[create_board(2000.0, 2000.0)]).len() - 4
    );
}

#[test]
fn paper_fit_sizes_pages_to_boards_and_uses_a4_for_other_sets() {
    let items = [
        LayoutItem {
            copies: 2,
            ..create_board(600.0, 400.0)
        },
        create_poker_cards(3),
        add_back(create_board(300.0, 200.0)),
    ];
    let sheets = lay_out_items(&items, &create_paper_settings("fit")).unwrap();
    let sizes: Vec<Size> = sheets.iter().map(|sheet| sheet.front.size).collect();
    assert_eq!(
        sizes,
        [
            Size::from_mm(622.0, 422.0),
            Size::from_mm(622.0, 422.0),
            Paper::A4,
            Size::from_mm(222.0, 322.0)
        ]
    );
    assert_eq!(
        sheets[0].front.placements[0].clip_region.bounding_box(),
        Rect::new(8.0, 8.0, 614.0, 414.0)
    );
}

#[test]
fn rejects_split_that_exceeds_part_limit() {
    assert_eq!(
        lay_out_items(
            &[create_board(5000.0, 5000.0)],
            &create_paper_settings("20mmx20mm")
        )
        .unwrap_err()
        .code,
        Code::Limit
    );
}
