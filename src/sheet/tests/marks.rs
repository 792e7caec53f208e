//! Tests of crop marks, guides, folds and registration marks.

use super::*;

#[test]
fn places_printable_cased_marks_at_both_ends_of_each_cut() {
    let items = [create_poker_cards(9)];
    let page = &lay_out_items(&items, &create_paper_settings("letter")).unwrap()[0].front;
    let marks = geometry::create_line_path(get_black_lines(page, false));
    for x in (0..4).map(|column| 12.7 + 63.5 * f64::from(column)) {
        assert!(
            [5.0, 6.0, 273.4, 274.4]
                .iter()
                .all(|y| measure_distance(&marks, Point::new(x, *y)) < TEST_TOLERANCE)
        );
    }
    for y in (0..4).map(|row| 6.35 + 88.9 * f64::from(row)) {
        assert!(
            [9.0, 207.0]
                .iter()
                .all(|x| measure_distance(&marks, Point::new(*x, y)) < TEST_TOLERANCE)
        );
    }
    let [
        Mark::Stroke {
            path: casing_path,
            grey: 255,
            ..
        },
        Mark::Stroke {
            path: hairline_path,
            grey: 0,
            ..
        },
        ..,
    ] = &page.marks[..]
    else {
        panic!("the marks have no casing");
    };
    assert_eq!(casing_path, hairline_path);
}

#[test]
fn extends_full_lines_to_page_edge_but_not_to_other_sets() {
    let settings = create_settings(PrintSettings {
        marks: Some(Marks::Lines),
        ..PrintSettings::default()
    });
    let items = [create_poker_cards(3), create_cards("minis", 44.0, 67.0, 4)];
    let page = &lay_out_items(&items, &settings).unwrap()[0].front;
    let marks = geometry::create_line_path(get_black_lines(page, false));
    let x = get_slot(&page.placements[0], &items).x1;
    let mini_slot = get_slot(&page.placements[3], &items);
    assert!(measure_distance(&marks, Point::new(x, 0.0)) < TEST_TOLERANCE);
    assert!(measure_distance(&marks, Point::new(mini_slot.x1, 297.0)) < TEST_TOLERANCE);
    assert!(measure_distance(&marks, Point::new(x, mini_slot.y0 - 1.0)) > 0.9);
    assert!(measure_distance(&marks, Point::new(x, mini_slot.y1 + 20.0)) > 0.9);
}

#[test]
fn draws_guide_around_non_rectangular_pieces() {
    let oval = create_item("ovals", Shape::Circle, 50.0, 20.0, 3);
    for items in [
        [create_disks(15.0, 30)],
        [oval],
        [create_hexes(30.0, 20)],
        [create_net(60.0, 40.0, 3)],
    ] {
        let page = &lay_out_on_a4(&items)[0].front;
        let guides = geometry::create_line_path(get_black_lines(page, false));
        for piece in &page.placements[..3] {
            let edges = Outline::flatten_path(&get_cut_path(piece, &items));
            assert!(
                edges
                    .iter()
                    .all(|edge| measure_distance(&guides, edge.midpoint()) < 0.25),
                "{}",
                items[0].set_title
            );
        }
    }
}

#[test]
fn draws_dashed_folds_and_solid_slits() {
    let items = [create_net(60.0, 40.0, 1)];
    let page = &lay_out_on_a4(&items)[0].front;
    let transform = page.placements[0].transform;
    let outline = &items[0].outline;
    assert_eq!(get_black_lines(page, true), [transform * outline.folds[0]]);
    assert!(get_black_lines(page, false).contains(&(transform * outline.slits[0])));
}

#[test]
fn keeps_silhouette_registration_zones_blank() {
    let settings = create_settings(PrintSettings {
        marks: Some(Marks::Silhouette),
        ..PrintSettings::default()
    });
    let zones = [(10.0, 10.0), (180.0, 10.0), (10.0, 267.0)]
        .map(|corner| Rect::from_origin_size(corner, (20.0, 20.0)));
    for sheet in
        lay_out_items(&[create_poker_cards(8), create_disks(15.0, 200)], &settings).unwrap()
    {
        let windows = sheet
            .front
            .placements
            .iter()
            .map(|piece| piece.clip_region.bounding_box());
        let mut printed_bounds = windows.chain(get_labels(&sheet.front).map(get_label_bounds));
        assert!(printed_bounds.all(|area| zones.iter().all(|zone| !zone.overlaps(area))));
        let square = Rect::new(10.0, 10.0, 15.0, 15.0);
        assert!(
            matches!(&sheet.front.marks[0], Mark::Fill { path, grey: 0 } if path.bounding_box() == square)
        );
        assert!(
            get_black_lines(&sheet.front, false).contains(&Line::new((200.0, 10.0), (200.0, 30.0)))
        );
    }
}

#[test]
fn marks_only_ends_of_cuts_for_rounded_cards() {
    let items = [create_item(
        "deck",
        Shape::Rect {
            corner: Length::from_mm(3.0),
        },
        63.0,
        88.0,
        9,
    )];
    let page = &lay_out_on_a4(&items)[0].front;
    let Mark::Stroke { path, .. } = &page.marks[1] else {
        panic!("there are no marks")
    };
    let marks = Outline::flatten_path(path);
    let block = Rect::new(10.5, 16.5, 199.5, 280.5);
    assert_eq!(marks.len(), 16);
    let is_integer = |steps: f64| (steps - steps.round()).abs() < TEST_TOLERANCE;
    for end in marks.iter().flat_map(|mark| [mark.p0, mark.p1]) {
        assert!(
            is_integer((end.x - block.x0) / 63.0) != is_integer((end.y - block.y0) / 88.0),
            "{end:?}"
        );
        assert!(!block.inflate(0.9, 0.9).contains(end));
    }
}
