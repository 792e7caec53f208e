//! Property tests: invariants for any combination of pieces, papers and layouts.

use kurbo::{ParamCurve, Vec2};
use proptest::prelude::*;

use super::generators::{create_config, generate_game};
use super::*;

fn get_vertices(path: &BezPath) -> Vec<Point> {
    Outline::flatten_path(path)
        .iter()
        .map(|edge| edge.p0)
        .collect()
}

/// Whether a straight line separates two shapes, by the separating axis theorem.
fn are_separable(first: &BezPath, second: &BezPath) -> bool {
    let get_max_projection = |path: &BezPath, axis: Vec2| {
        get_vertices(path)
            .iter()
            .map(|point| axis.dot(point.to_vec2()))
            .fold(f64::MIN, f64::max)
    };
    let edges = [first, second]
        .into_iter()
        .flat_map(Outline::flatten_path)
        .filter(|edge| edge.length() > TEST_TOLERANCE);
    let mitres = [Vec2::new(1.0, 1.0), Vec2::new(1.0, -1.0)];
    let mut axes = edges
        .map(|edge| edge.p1 - edge.p0)
        .chain(mitres)
        .map(|direction| direction.normalize().turn_90())
        .flat_map(|axis| [axis, -axis]);
    !first.bounding_box().overlaps(second.bounding_box())
        || axes.any(|axis| {
            get_max_projection(first, axis) + get_max_projection(second, -axis) < TEST_TOLERANCE
        })
}

/// Whether edge-to-edge cuts can separate all of `boxes`.
fn can_guillotine(boxes: &[Rect]) -> bool {
    let interval_getters = [
        |rect: &Rect| (rect.x0, rect.x1),
        |rect: &Rect| (rect.y0, rect.y1),
    ];
    for get_interval in interval_getters {
        for cut in boxes.iter().map(|rect| get_interval(rect).1) {
            let (before, after): (Vec<Rect>, Vec<Rect>) = boxes
                .iter()
                .partition(|rect| get_interval(rect).1 <= cut + TEST_TOLERANCE);
            if !after.is_empty()
                && after
                    .iter()
                    .all(|rect| get_interval(rect).0 >= cut - TEST_TOLERANCE)
            {
                return can_guillotine(&before) && can_guillotine(&after);
            }
        }
    }
    boxes.len() <= 1
}

fn filter_by_side(page: &Page, side: Side) -> impl Iterator<Item = &Placement> {
    page.placements
        .iter()
        .filter(move |placement| placement.side == side)
}

proptest! {
    #![proptest_config(create_config())]

    #[test]
    fn places_every_copy_once((items, settings) in generate_game()) {
        let pages = interleave_pages(&lay_out_items(&items, &settings).unwrap());
        for (index, item) in items.iter().enumerate() {
            let count_faces = |side| pages.iter().flat_map(|page| filter_by_side(page, side)).filter(|face| face.item_index == index).count();
            prop_assert_eq!(count_faces(Side::Front), item.copies);
            prop_assert_eq!(count_faces(Side::Back), if item.has_back { item.copies } else { 0 });
        }
    }

    #[test]
    fn clip_regions_avoid_each_other_and_the_margin((items, settings) in generate_game()) {
        let margins = settings.print.margin.map_or([5.0; 4], |margins| margins.to_sides().map(Length::to_mm));
        let [top, right, bottom, left] = margins.map(|margin| margin - TEST_TOLERANCE);
        for page in interleave_pages(&lay_out_items(&items, &settings).unwrap()) {
            let printable_bounds = page.size.to_rect() - kurbo::Insets::new(left, top, right, bottom);
            for (index, placement) in page.placements.iter().enumerate() {
                let clip_region = &placement.clip_region;
                prop_assert!(printable_bounds.contains_rect(clip_region.bounding_box()));
                let is_visible = |point: &Point| clip_region.contains(*point) || measure_distance(clip_region, *point) < 0.01;
                prop_assert!(get_vertices(&get_cut_path(placement, &items)).iter().all(is_visible));
                prop_assert!(page.placements[..index].iter().all(|other| are_separable(clip_region, &other.clip_region)));
            }
        }
    }

    #[test]
    fn guillotine_cuts_separate_all_pieces((items, mut settings) in generate_game()) {
        settings.print.pack = Some(Pack::Straight);
        for sheet in lay_out_items(&items, &settings).unwrap() {
            let slots: Vec<Rect> = sheet.front.placements.iter().map(|placement| get_slot(placement, &items)).collect();
            prop_assert!(can_guillotine(&slots));
        }
    }

    #[test]
    fn places_each_back_upright_behind_its_front((items, settings) in generate_game()) {
        let sheets = lay_out_items(&items, &settings).unwrap();
        for (index, sheet) in sheets.iter().enumerate() {
            for front in filter_by_side(&sheet.front, Side::Front).filter(|front| items[front.item_index].has_back) {
                let item = &items[front.item_index];
                let size = sheet.front.size;
                let layout = item.layout.or(settings.print.layout).unwrap();
                let page = match layout {
                    Layout::Duplex => sheet.back.as_ref().unwrap(),
                    Layout::Fold => &sheet.front,
                    Layout::Single => &sheets[index + 1].front,
                };
                let to_back_position = |point: Point| match (layout, sheet.crease) {
                    (Layout::Duplex, _) => to_back_point(point, size, settings.print.flip.unwrap()),
                    (_, Some(crease)) if crease.p0.y == crease.p1.y => Point::new(point.x, 2.0 * crease.p0.y - point.y),
                    _ => Point::new(size.width.to_mm() - point.x, point.y),
                };
                // After a left-to-right flip, the front's top left corner is the back's top right.
                let Rect { x1, y1, .. } = item.outline.size.to_rect();
                let is_aligned = |back: &Placement| [(0.0, 0.0), (x1, 0.0), (0.0, y1)].iter().all(|&(x, y)| {
                    to_back_position(front.transform * Point::new(x, y)).distance(back.transform * Point::new(x1 - x, y)) < 0.05
                });
                let back = filter_by_side(page, Side::Back).find(|back| back.item_index == front.item_index && is_aligned(back));
                prop_assert!(back.is_some_and(|back| back.transform.determinant() > 0.0));
                prop_assert!(front.transform.determinant() > 0.0);
            }
        }
    }

    #[test]
    fn draws_only_folds_and_slits_on_pieces((items, settings) in generate_game()) {
        for page in interleave_pages(&lay_out_items(&items, &settings).unwrap()) {
            let pieces: Vec<_> = page.placements.iter().map(|face| (face, get_slot(face, &items), get_cut_path(face, &items))).collect();
            prop_assert!(!is_text_crossed(&page));
            for label in get_labels(&page) {
                prop_assert!(page.size.to_rect().contains_rect(get_label_bounds(label)));
                prop_assert!(pieces.iter().all(|(face, ..)| !face.clip_region.bounding_box().overlaps(get_label_bounds(label))));
            }
            for mark in &page.marks {
                let Mark::Stroke { path, width, dash: None, .. } = mark else { continue };
                for point in Outline::flatten_path(path).iter().flat_map(|line| [0.0, 0.3, 0.5, 1.0].map(|t| line.eval(t))) {
                    for (face, _, cut) in pieces.iter().filter(|(_, slot, _)| slot.inflate(0.3, 0.3).contains(point)) {
                        let face_point = face.transform.inverse() * point;
                        let outline = &items[face.item_index].outline;
                        let slits = [&outline.slits[..], &outline.to_mirrored().slits].concat();
                        let is_slit = slits.iter().any(|slit| slit.nearest(face_point, 0.0).distance_sq < TEST_TOLERANCE);
                        // kurbo can miscount the winding beside a curve, or level with a corner.
                        let is_inside = Outline::create_polygon(get_vertices(cut)).contains(point + (0.0013, 0.0017));
                        let is_clear = !is_inside && measure_distance(cut, point) > width.to_mm() / 2.0 - 0.07;
                        prop_assert!(is_clear || is_slit, "{face_point:?} is on {outline:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn isolates_hidden_piles_from_other_art((mut items, settings) in generate_game()) {
        items.iter_mut().zip(0..).step_by(2).for_each(|(item, pile)| item.hidden_pile_id = Some(pile));
        for page in interleave_pages(&lay_out_items(&items, &settings).unwrap()) {
            for piece in page.placements.iter().filter(|piece| items[piece.item_index].hidden_pile_id.is_some()) {
                let distance = items[piece.item_index].bleed.to_mm().max(2.0) - TEST_TOLERANCE;
                let isolation_zone = get_slot(piece, &items).inflate(distance, distance).to_path(0.1);
                let mut others = page.placements.iter().filter(|other| items[other.item_index].hidden_pile_id != items[piece.item_index].hidden_pile_id && other.side == piece.side);
                prop_assert!(others.all(|other| are_separable(&isolation_zone, &other.clip_region)));
            }
        }
    }

    #[test]
    fn mixing_sets_never_adds_a_sheet((items, settings) in generate_game()) {
        let count_sheets = |items: &[LayoutItem]| lay_out_items(items, &settings).unwrap().len();
        let sets = items.chunk_by(|left, right| left.set_title == right.set_title);
        prop_assert!(count_sheets(&items) <= sets.map(count_sheets).sum());
    }

    #[test]
    fn names_the_stock_and_mixes_stocks_only_to_save_a_sheet((items, mut settings) in generate_game()) {
        settings.print.mix_stocks = None;
        let sheets = lay_out_items(&items, &settings).unwrap();
        for sheet in &sheets {
            let placements = &sheet.front.placements;
            let stock = &items[placements[0].item_index].stock;
            prop_assert!(placements.iter().all(|piece| items[piece.item_index].stock == *stock));
            let text = get_page_text(&sheet.front);
            let expected = format!("stock: {stock}");
            prop_assert!(text.ends_with(&expected) || !text.contains("sheet"), "{}", text);
        }
        settings.print.mix_stocks = Some(true);
        let mixed_sheets = lay_out_items(&items, &settings).unwrap();
        prop_assert!(mixed_sheets.len() < sheets.len() || count_front_placements(&mixed_sheets) == count_front_placements(&sheets));
    }

    #[test]
    fn keeps_each_set_on_consecutive_sheets((mut items, settings) in generate_game(), has_piles in any::<bool>()) {
        for (item, pile) in items.iter_mut().zip(0..) {
            item.hidden_pile_id = has_piles.then_some(pile);
        }
        let mut sheets = lay_out_items(&items, &settings).unwrap();
        sheets.retain(|sheet| !sheet.has_only_backs());
        for item in &items {
            let set_indices = (0..items.len()).filter(|index| items[*index].set_title == item.set_title);
            let mut sheet_indices: Vec<usize> = set_indices.flat_map(|index| find_sheet_indices(index, &sheets)).collect();
            sheet_indices.sort_unstable();
            prop_assert!(sheet_indices.is_sorted_by(|previous, next| next - previous <= 1), "{:?}", sheet_indices);
        }
    }
}
