//! Property tests of labelled blocks.

use proptest::prelude::*;

use super::generators::{create_config, generate_game};
use super::*;

fn format_block_label(item: &LayoutItem) -> Option<String> {
    Some(format!("{}: {}", item.set_title, item.group.as_ref()?))
}

proptest! {
    #![proptest_config(create_config())]

    #[test]
    fn gives_each_group_its_full_bleed((items, settings) in generate_game()) {
        for page in interleave_pages(&lay_out_items(&items, &settings).unwrap()) {
            for piece in page.placements.iter().filter(|piece| items[piece.item_index].group.is_some()) {
                let item = &items[piece.item_index];
                let distance = item.bleed.to_mm() - TEST_TOLERANCE;
                let bleed_bounds = get_slot(piece, &items).inflate(distance, distance);
                let mut others = page.placements.iter().filter(|other| format_block_label(&items[other.item_index]) != format_block_label(item));
                prop_assert!(others.all(|other| !other.clip_region.bounding_box().overlaps(bleed_bounds)));
                if item.outline.is_rect() {
                    // Whichever piece of the group prints it, the bleed is continuous on each side.
                    let Rect { x0, y0, x1, y1 } = bleed_bounds;
                    let center = bleed_bounds.center() + (0.013, 0.017);
                    for point in [(x0, center.y), (x1, center.y), (center.x, y0), (center.x, y1)] {
                        prop_assert!(page.placements.iter().any(|other| other.clip_region.contains(point.into())));
                    }
                }
            }
        }
    }

    #[test]
    fn labels_each_block_on_every_side_that_shows_it((items, settings) in generate_game()) {
        let pages = interleave_pages(&lay_out_items(&items, &settings).unwrap());
        for item in &items {
            let Some(expected) = format_block_label(item) else { continue };
            let is_in_group = |other: &LayoutItem| format_block_label(other).as_ref() == Some(&expected);
            let mut label_count = 0;
            for page in &pages {
                let page_label_count = get_labels(page).filter(|label| label.text == expected).count();
                let shows_group = page.placements.iter().any(|piece| is_in_group(&items[piece.item_index]));
                prop_assert_eq!(page_label_count > 0, shows_group);
                label_count += page_label_count;
            }
            if let Some(block_size) = item.block_size {
                let copy_count: usize = items.iter().filter(|other| is_in_group(other)).map(|other| other.copies).sum();
                let side_count = 1 + usize::from(item.has_back);
                prop_assert_eq!(label_count, copy_count.div_ceil(block_size.count_cells()) * side_count);
            }
        }
    }
}
