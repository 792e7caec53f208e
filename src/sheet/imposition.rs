//! Runs the layout from items to finished sheets.
//!
//! Every copy is placed exactly once, each back is behind its front, no two clip regions overlap, and each
//! set is on consecutive sheets.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use rayon::prelude::*;

use super::batch::Batch;
use super::front_layout::{FrontLayout, assign_slots};
use super::input::{LayoutItem, LayoutSettings, PartFilter, list_set_indices};
use super::margin_text::add_margin_text;
use super::page::Section;
use super::paper::PaperSettings;
use super::physical_sheet::Sheet;
use super::validation::{validate_item, validate_paper};
use crate::diagnostics::Result;
use crate::limits;

/// A game's copies are already limited. This bounds the parts that split boards add to them.
const MAX_CUTOUTS: usize = 2 * limits::MAX_COPIES;

/// Lays out every copy of `items` on the fewest sheets that the search finds.
pub(crate) fn lay_out_sheets(
    items: &[LayoutItem],
    settings: &LayoutSettings,
    is_part_selected: PartFilter,
) -> Result<Vec<Sheet>> {
    let set_indices = list_set_indices(items);
    let layouts = lay_out_fronts(items, &set_indices, settings, is_part_selected)?;
    let mut sheets: Vec<(Sheet, PaperSettings)> = order_layouts(&layouts, items, &set_indices)
        .into_par_iter()
        .flat_map_iter(|layout| {
            layout
                .create_sheets(items)
                .map(move |sheet| (sheet, layout.paper))
        })
        .collect();

    let sheet_count = sheets.len();
    let mut begun_sections = HashSet::new();
    for (index, (sheet, paper)) in sheets.iter_mut().enumerate() {
        let placements = sheet.front.placements.iter();
        sheet.front.sections = placements
            .map(|placement| placement.item_index)
            .flat_map(|item_index| list_sections(&items[item_index], set_indices[item_index]))
            .filter(|section| begun_sections.insert(section.clone()))
            .collect();
        if paper.is_full_page {
            sheet.cutouts.clear();
        }
        add_margin_text(
            sheet,
            &format!("sheet {} of {sheet_count}", index + 1),
            settings,
            paper,
        );
    }
    Ok(sheets.into_iter().map(|(sheet, _)| sheet).collect())
}

/// Returns the section of the set of `item`, and then that of any group with a name.
fn list_sections(item: &LayoutItem, set_index: usize) -> impl Iterator<Item = Section> {
    let set = Section {
        set_index,
        title: item.set_title.clone(),
        is_group: false,
    };
    let group_name = item.group.clone().filter(|name| !name.is_empty());
    let group = group_name.map(|title| Section {
        set_index,
        title,
        is_group: true,
    });
    std::iter::once(set).chain(group)
}

fn lay_out_fronts(
    items: &[LayoutItem],
    set_indices: &[usize],
    settings: &LayoutSettings,
    is_part_selected: PartFilter,
) -> Result<Vec<FrontLayout>> {
    let shared_paper = PaperSettings::new(settings);
    validate_paper(&shared_paper)?;
    let mut shared_batches = Vec::new();
    let mut layouts = Vec::new();
    let mut cutout_count = 0_usize;
    for piles in group_by_set_and_pile(items, set_indices) {
        for item_indices in &piles {
            // An item with a back needs the most space, since its sheet may be folded.
            let index_with_back = item_indices.iter().find(|index| items[**index].has_back);
            let item = &items[*index_with_back.unwrap_or(&item_indices[0])];
            validate_item(item, settings)?;
            let has_own_page = item.is_page() || item.is_board() && shared_paper.fits_page_to_board;
            let paper = if item.is_page() {
                shared_paper.to_full_page()
            } else if has_own_page {
                shared_paper.fit_to_board(item)
            } else {
                shared_paper
            };
            let Some(mut batch) = Batch::from_set(item_indices, items, &paper, is_part_selected)?
            else {
                continue;
            };
            batch.is_whole_set = piles.len() == 1;
            cutout_count = cutout_count.saturating_add(batch.count_copies());
            if cutout_count > MAX_CUTOUTS {
                let description =
                    format!("the layout has at least {cutout_count} pieces and board parts");
                return Err(limits::create_limit_error(description, MAX_CUTOUTS));
            }
            if has_own_page {
                layouts.extend(assign_slots(&[batch], items, paper));
            } else {
                shared_batches.push(batch);
            }
        }
    }
    let can_mix_stocks = settings.print.mix_stocks.unwrap_or_default();
    layouts.extend(lay_out_stocks(
        shared_batches,
        items,
        shared_paper,
        can_mix_stocks,
    ));
    Ok(layouts)
}

/// Packs each stock on its own sheets, unless `can_mix_stocks` and mixing them saves a sheet.
fn lay_out_stocks(
    batches: Vec<Batch>,
    items: &[LayoutItem],
    paper: PaperSettings,
    can_mix_stocks: bool,
) -> Vec<FrontLayout> {
    let mixed_layouts = can_mix_stocks.then(|| assign_slots(&batches, items, paper));
    let mut batches_by_stock = IndexMap::<_, Vec<Batch>>::new();
    for batch in batches {
        let stock = &items[batch.get_first_item_index()].stock;
        batches_by_stock.entry(stock).or_default().push(batch);
    }
    let separate_layouts: Vec<FrontLayout> = batches_by_stock
        .values()
        .flat_map(|batches| assign_slots(batches, items, paper))
        .collect();
    let count_sheets = |layouts: &[FrontLayout]| -> usize {
        layouts.iter().map(FrontLayout::count_physical_sheets).sum()
    };
    match mixed_layouts {
        Some(layouts) if count_sheets(&layouts) < count_sheets(&separate_layouts) => layouts,
        _ => separate_layouts,
    }
}

/// Orders the sheets by stock, and then as in the manifest. Sheets that share a set stay adjacent.
fn order_layouts<'a>(
    layouts: &'a [FrontLayout],
    items: &[LayoutItem],
    set_indices: &[usize],
) -> Vec<&'a FrontLayout> {
    let mut first_indices_by_stock = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        first_indices_by_stock.entry(&item.stock).or_insert(index);
    }
    let collect_sets = |layout: &FrontLayout| -> HashSet<usize> {
        layout
            .fronts
            .iter()
            .map(|front| set_indices[front.item_index])
            .collect()
    };
    let mut runs: Vec<&[FrontLayout]> = layouts
        .chunk_by(|left, right| !collect_sets(left).is_disjoint(&collect_sets(right)))
        .collect();
    runs.sort_by_cached_key(|run| {
        let fronts = run.iter().flat_map(|layout| &layout.fronts);
        let first_index = fronts.map(|front| front.item_index).min();
        first_index.map(|index| (first_indices_by_stock[&items[index].stock], index))
    });
    runs.into_iter().flatten().collect()
}

/// Returns the indices of the items with copies: for each set, one list for each of its hidden piles.
fn group_by_set_and_pile(items: &[LayoutItem], set_indices: &[usize]) -> Vec<Vec<Vec<usize>>> {
    let printed_indices: Vec<usize> = (0..items.len())
        .filter(|index| items[*index].copies > 0)
        .collect();
    let split_into_piles = |item_indices: &[usize]| -> Vec<Vec<usize>> {
        let mut indices_by_pile: IndexMap<_, Vec<usize>> = IndexMap::new();
        for &index in item_indices {
            indices_by_pile
                .entry(items[index].hidden_pile_id)
                .or_default()
                .push(index);
        }
        indices_by_pile.into_values().collect()
    };
    printed_indices
        .chunk_by(|left, right| set_indices[*left] == set_indices[*right])
        .map(split_into_piles)
        .collect()
}
