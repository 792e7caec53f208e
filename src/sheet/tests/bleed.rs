//! Tests of how much bleed each piece gets.

use super::*;

#[test]
fn prints_bleed_on_every_exposed_edge() {
    let items = [create_poker_cards(13)];
    let sheets = lay_out_on_a4(&items);
    let full_placements = &sheets[0].front.placements;
    assert!(
        full_placements
            .iter()
            .all(|card| Outline::flatten_path(&card.clip_region).len() == 4)
    );
    assert!(is_rect_near(
        full_placements[4].clip_region.bounding_box(),
        get_slot(&full_placements[4], &items)
    ));
    assert!(is_rect_near(
        full_placements[0].clip_region.bounding_box(),
        get_slot(&full_placements[0], &items) + kurbo::Insets::new(3.0, 3.0, 0.0, 0.0)
    ));
    let partial_placements = &sheets[1].front.placements;
    assert!(
        partial_placements[1]
            .clip_region
            .contains(get_slot(&partial_placements[1], &items).center() + (0.0, 88.9 / 2.0 + 2.9))
    );
    assert!(
        partial_placements[3]
            .clip_region
            .contains(get_slot(&partial_placements[3], &items).center() + (63.5 / 2.0 + 2.9, 0.0))
    );
}

#[test]
fn disks_keep_full_bleed_unless_packed_tight() {
    let items = [create_disks(25.0, 400)];
    let disk = &lay_out_on_a4(&items)[0].front.placements[8];
    assert!(is_rect_near(
        disk.clip_region.bounding_box(),
        get_slot(disk, &items).inflate(2.0, 2.0)
    ));
    let tight = create_settings(PrintSettings {
        pack: Some(Pack::Tight),
        ..PrintSettings::default()
    });
    for items in [items, [create_hexes(25.0, 400)]] {
        assert!(lay_out_items(&items, &tight).unwrap().len() < lay_out_on_a4(&items).len());
    }
}

#[test]
fn bleed_follows_custom_outline() {
    let net = create_net(60.0, 40.0, 1);
    let reversed = Shape::Custom(Arc::new(net.outline.to_path().reverse_subpaths()));
    for items in [[net], [create_item("reversed", reversed, 60.0, 40.0, 1)]] {
        let piece = &lay_out_on_a4(&items)[0].front.placements[0];
        let cut = get_cut_path(piece, &items);
        let corner = get_slot(piece, &items).origin() - (3.013, 3.017);
        for point in (0..66 * 46).map(|step| corner + (f64::from(step % 66), f64::from(step / 66)))
        {
            let outside_distance = if cut.contains(point) {
                0.0
            } else {
                measure_distance(&cut, point)
            };
            assert!(
                piece.clip_region.contains(point) == (outside_distance < 2.0)
                    || (outside_distance - 2.0).abs() < 0.05,
                "{point:?}"
            );
        }
    }
}

#[test]
fn clips_no_art_from_self_intersecting_outline() {
    let crossed_quadrilateral = Outline::create_polygon(
        [(0.0, 0.0), (40.0, 20.0), (40.0, 0.0), (0.0, 20.0)].map(Point::from),
    );
    let items = [create_item(
        "bows",
        Shape::Custom(Arc::new(crossed_quadrilateral)),
        40.0,
        20.0,
        1,
    )];
    let piece = &lay_out_on_a4(&items)[0].front.placements[0];
    assert!([1.0, 39.0].iter().all(|x| {
        piece
            .clip_region
            .contains(piece.transform * Point::new(*x, 10.1))
    }));
}
