//! Random pieces and settings for the property tests.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

pub(super) fn create_config() -> ProptestConfig {
    ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    }
}

fn generate_item() -> impl Strategy<Value = LayoutItem> {
    let generate_side = || prop_oneof![select(vec![25.0, 44.0, 63.5]), 12.0..90.0];
    let layout = prop::option::weighted(0.25, generate_layout());
    (
        0..9,
        generate_side(),
        generate_side(),
        0..22_usize,
        any::<bool>(),
        layout,
        select(vec![0.0, 2.0, 3.0, 5.0]),
    )
        .prop_map(|(kind, width, height, copies, has_back, layout, bleed)| {
            let item = match kind {
                0 => create_disks(width, copies),
                1 => create_item("ovals", Shape::Circle, width, height, copies),
                2 => create_hexes(width * 0.85, copies),
                3 => create_item("flat hexes", Shape::HexFlat, width, height, copies),
                4 => create_net(width, height, copies),
                5 => create_item(
                    "rounded",
                    Shape::Rect {
                        corner: Length::from_mm(3.0),
                    },
                    width,
                    height,
                    copies,
                ),
                _ => create_cards("cards", width, height, copies),
            };
            LayoutItem {
                has_back,
                layout,
                bleed: Length::from_mm(bleed),
                ..item
            }
        })
}

fn generate_layout() -> impl Strategy<Value = Layout> {
    select(vec![Layout::Duplex, Layout::Fold, Layout::Single])
}

/// Generates the one to three items of a set. A third of the sets are in labelled blocks.
fn generate_set() -> impl Strategy<Value = Vec<LayoutItem>> {
    let block_size = (1..5_usize, 1..4_usize).prop_map(|(column_count, row_count)| GridSize {
        column_count,
        row_count,
    });
    (
        generate_item(),
        select(vec!["card", "card", "chipboard"]),
        1..4_usize,
        prop::option::weighted(0.33, prop::option::of(block_size)),
    )
        .prop_map(|(item, stock, item_count, blocks)| {
            let create_set_item = |index: usize| LayoutItem {
                copies: (item.copies + index) / item_count,
                stock: stock.into(),
                group: blocks.map(|_| ["red", "blue"][index % 2].into()),
                block_size: blocks.flatten(),
                ..item.clone()
            };
            (0..item_count).map(create_set_item).collect()
        })
}

fn generate_length() -> impl Strategy<Value = Length> {
    select([0.0, 0.0, 1.0, 5.0, 8.0].map(Length::from_mm).to_vec())
}

fn generate_margins() -> impl Strategy<Value = Margins> {
    let side = select([3.0, 5.0, 20.0].map(Length::from_mm).to_vec());
    prop_oneof![
        generate_length().prop_map(Margins::from),
        prop::array::uniform4(side).prop_map(Margins::from_sides),
    ]
}

fn generate_print_settings() -> impl Strategy<Value = PrintSettings> {
    let marks = select(vec![
        Marks::Corners,
        Marks::Corners,
        Marks::Lines,
        Marks::Outlines,
        Marks::Silhouette,
    ]);
    (
        select(vec!["a4", "letter", "a5", "a3", "297mmx210mm"]),
        generate_layout(),
        select(vec![Flip::Long, Flip::Short]),
        prop::option::weighted(0.7, generate_margins()),
        generate_length(),
        marks,
        prop::option::weighted(0.3, generate_length()),
        select(vec![Pack::Straight, Pack::Tight]),
        any::<bool>(),
    )
        .prop_map(
            |(paper, layout, flip, margin, gap, marks, mark_gap, pack, mix_stocks)| PrintSettings {
                layout: Some(layout),
                flip: Some(flip),
                margin,
                gap: Some(gap),
                marks: Some(marks),
                mark_gap,
                pack: Some(pack),
                mix_stocks: Some(mix_stocks),
                ..create_paper_settings(paper).print
            },
        )
}

/// Generates valid items and their settings. Each set has a unique title.
pub(super) fn generate_game() -> impl Strategy<Value = (Vec<LayoutItem>, LayoutSettings)> {
    (
        prop::collection::vec(generate_set(), 1..7),
        generate_print_settings().prop_map(create_settings),
    )
        .prop_map(|(sets, settings)| {
            let mut items = Vec::new();
            for (set_index, set) in sets.into_iter().enumerate() {
                items.extend(set.into_iter().map(|item| LayoutItem {
                    set_title: format!("{} {set_index}", item.set_title).into(),
                    ..item
                }));
            }
            items.retain(|item| {
                item.copies > 0
                    && validate_item(item, &settings).is_ok()
                    && validate_block_size(item, &settings).is_ok()
            });
            (items, settings)
        })
}
