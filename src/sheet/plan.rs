//! Searches for the packing with the fewest sheets, and then for the simplest one with that many.
//!
//! Sets share a sheet, share cuts or are rotated only if that saves paper.
//! Candidates are ordered from the simplest and ties go to the first, so the result is deterministic.

use std::cmp::min_by_key;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::batch::Batch;
use super::packing::{
    BatchGroup, PackedSheet, PackingOptions, SpaceReuse, center_blocks, pack_groups,
};
use super::paper::PaperSettings;
use crate::manifest::print::Layout;

/// The gutter that gives two blocks their full default bleed.
const WIDE_GUTTER: f64 = 6.0;
/// The narrowest gutter that holds cut marks.
const NARROW_GUTTER: f64 = 2.0;
/// With more sheets and batches than this, the search is reduced, so that its time stays linear.
const FULL_SEARCH_LIMIT: usize = 120;

/// The groups in packing order, and the sheets that they fill.
pub(crate) struct PackingPlan {
    pub groups: Vec<BatchGroup>,
    pub sheets: Vec<PackedSheet>,
    options: PackingOptions,
}

impl PackingPlan {
    /// Includes the separate sheets of backs in the `single` layout.
    fn count_physical_sheets(&self) -> usize {
        self.sheets
            .iter()
            .map(|sheet| {
                if sheet.back_layout == Some(Layout::Single) {
                    2
                } else {
                    1
                }
            })
            .sum()
    }
}

pub(crate) fn find_best_plan(batches: &[Batch], paper: &PaperSettings) -> PackingPlan {
    let search = PlanSearch { batches, paper };
    let mut plan = search.find_uniform_plan(true);
    if batches.iter().any(Batch::is_isolated) {
        plan = min_by_key(
            plan,
            search.find_uniform_plan(false),
            PackingPlan::count_physical_sheets,
        );
    }
    if search.is_full_search(&plan) {
        search.simplify_plan(&mut plan);
    }
    center_blocks(&mut plan.sheets);
    plan
}

/// The batch indices of each group, in packing order.
type Grouping = Vec<Vec<usize>>;

struct PlanSearch<'a> {
    batches: &'a [Batch],
    paper: &'a PaperSettings,
}

impl PlanSearch<'_> {
    fn create_plan(&self, groups: Vec<BatchGroup>, options: PackingOptions) -> PackingPlan {
        PackingPlan {
            sheets: pack_groups(&groups, self.batches, options, self.paper),
            groups,
            options,
        }
    }

    fn is_full_search(&self, plan: &PackingPlan) -> bool {
        plan.sheets.len() + self.batches.len() <= FULL_SEARCH_LIMIT
    }

    /// Returns the first plan with the fewest sheets, among those with the same settings for every group.
    fn find_uniform_plan(&self, keeps_margin_bleed: bool) -> PackingPlan {
        let groupings = self.list_groupings();
        let all_options = self.list_packing_options();
        let pack_candidate = |(space_reuse, grouping, options): (_, &Grouping, _)| {
            let create_group = |batch_indices| BatchGroup {
                batch_indices,
                space_reuse,
                keeps_margin_bleed,
            };
            self.create_plan(
                grouping.iter().cloned().map(create_group).collect(),
                options,
            )
        };
        let simplest_plan = pack_candidate((SpaceReuse::None, &groupings[0], all_options[0]));
        let mut candidates = Vec::new();
        for space_reuse in [
            SpaceReuse::SingleSheet,
            SpaceReuse::LastSheet,
            SpaceReuse::SingleOrLastSheet,
        ] {
            for (index, grouping) in groupings.iter().enumerate() {
                // A reduced search tries all options only for the densest candidate, and otherwise only
                // the simplest options of the simplest grouping.
                let is_densest =
                    space_reuse == SpaceReuse::SingleOrLastSheet && index + 1 == groupings.len();
                if is_densest || self.is_full_search(&simplest_plan) {
                    candidates.extend(all_options.map(|options| (space_reuse, grouping, options)));
                } else if index == 0 {
                    candidates.push((space_reuse, grouping, all_options[0]));
                }
            }
        }
        let plans: Vec<PackingPlan> = candidates.into_par_iter().map(pack_candidate).collect();
        plans.into_iter().fold(simplest_plan, |best, plan| {
            min_by_key(best, plan, PackingPlan::count_physical_sheets)
        })
    }

    /// Returns the distinct ways to group and order the batches, the simplest first.
    fn list_groupings(&self) -> IndexSet<Grouping> {
        let indices: Vec<usize> = (0..self.batches.len()).collect();
        let get_key = |index: &usize| self.batches[*index].get_compatibility_key();
        let separate: Grouping = indices.chunks(1).map(Vec::from).collect();
        let adjacent_merged = indices
            .chunk_by(|left, right| get_key(left) == get_key(right))
            .map(Vec::from)
            .collect();
        let mut indices_by_key: IndexMap<_, Vec<usize>> = IndexMap::new();
        for index in indices {
            indices_by_key
                .entry(get_key(&index))
                .or_default()
                .push(index);
        }
        let all_merged: Grouping = indices_by_key.into_values().collect();
        let sort_largest_first = |mut grouping: Grouping| {
            // The piles of a set have pieces of one area, so the stable sort keeps them adjacent.
            let get_area =
                |group: &[usize]| self.batches[group[0]].entries[0].shape.slot_bounds.area();
            grouping.sort_by(|left, right| get_area(right).total_cmp(&get_area(left)));
            grouping
        };
        IndexSet::from([
            separate.clone(),
            sort_largest_first(separate),
            adjacent_merged,
            all_merged.clone(),
            sort_largest_first(all_merged),
        ])
    }

    /// Returns the options to try, the simplest first.
    fn list_packing_options(&self) -> [PackingOptions; 5] {
        let narrow_gutter = if self.paper.has_cut_marks() {
            NARROW_GUTTER
        } else {
            0.0
        };
        let create_dense_options = |min_gutter: f64, prefers_rotated| PackingOptions {
            gutter: min_gutter
                .max(self.paper.gap.to_mm())
                .max(2.0 * self.paper.get_mark_clearance()),
            prefers_dense: true,
            prefers_rotated,
        };
        [
            PackingOptions {
                prefers_dense: false,
                ..create_dense_options(WIDE_GUTTER, false)
            },
            create_dense_options(WIDE_GUTTER, false),
            create_dense_options(WIDE_GUTTER, true),
            create_dense_options(narrow_gutter, false),
            create_dense_options(narrow_gutter, true),
        ]
    }

    /// Reverts, one group at a time, each optimization that saves no sheet.
    fn simplify_plan(&self, plan: &mut PackingPlan) {
        for index in 0..plan.groups.len() {
            let group = &plan.groups[index];
            if !group.keeps_margin_bleed && self.batches[group.batch_indices[0]].is_isolated() {
                self.try_edit(plan, |groups| groups[index].keeps_margin_bleed = true);
            }
        }
        self.limit_space_reuse(plan, SpaceReuse::LastSheet);
        self.limit_space_reuse(plan, SpaceReuse::SingleSheet);
        // In reverse, so that splitting a group does not shift the indices that remain to be visited.
        for index in (0..plan.groups.len()).rev() {
            for split_index in (1..plan.groups[index].batch_indices.len()).rev() {
                self.try_edit(plan, |groups| {
                    let batch_indices = groups[index].batch_indices.split_off(split_index);
                    groups.insert(
                        index + 1,
                        BatchGroup {
                            batch_indices,
                            ..groups[index]
                        },
                    );
                });
            }
        }
        self.limit_space_reuse(plan, SpaceReuse::None);
    }

    fn limit_space_reuse(&self, plan: &mut PackingPlan, max_reuse: SpaceReuse) {
        for index in 0..plan.groups.len() {
            if plan.groups[index].space_reuse > max_reuse {
                self.try_edit(plan, |groups| groups[index].space_reuse = max_reuse);
            }
        }
    }

    /// Applies `edit_groups` to `plan`, unless the result needs more sheets.
    fn try_edit(&self, plan: &mut PackingPlan, edit_groups: impl FnOnce(&mut Vec<BatchGroup>)) {
        let mut groups = plan.groups.clone();
        edit_groups(&mut groups);
        let edited_plan = self.create_plan(groups, plan.options);
        if edited_plan.count_physical_sheets() <= plan.count_physical_sheets() {
            *plan = edited_plan;
        }
    }
}
