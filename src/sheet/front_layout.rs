//! Assigns copies to the slots of a packing plan, and turns each positioned sheet into pages.

use kurbo::Affine;

use super::batch::Batch;
use super::clip_regions::{PositionedFront, compute_clip_regions};
use super::cut_marks::create_cut_marks;
use super::cut_shape::Cutout;
use super::geometry::{Y_AXIS, create_line_path};
use super::input::LayoutItem;
use super::labelled_blocks::add_block_labels;
use super::mark_style::{FOLD_DASH_LENGTH, create_cased_stroke};
use super::packing::{BatchGroup, PackedBlock};
use super::page::{Label, Placement, Side};
use super::paper::{PaperSettings, PrintArea};
use super::physical_sheet::Sheet;
use super::plan::find_best_plan;
use crate::manifest::print::Layout;

const QUARTER_TURN: Affine = Affine::new([0.0, 1.0, -1.0, 0.0, 0.0, 0.0]);

/// The positioned fronts of one sheet.
pub(super) struct FrontLayout {
    pub paper: PaperSettings,
    print_area: PrintArea,
    back_layout: Option<Layout>,
    pub fronts: Vec<PositionedFront>,
    labels: Vec<BlockLabel>,
}

struct BlockLabel {
    label: Label,
    /// Whether any piece of its block has a back.
    has_back: bool,
}

/// Packs `batches`, and assigns their copies to the slots in order.
pub(super) fn assign_slots(
    batches: &[Batch],
    items: &[LayoutItem],
    paper: PaperSettings,
) -> Vec<FrontLayout> {
    let plan = find_best_plan(batches, &paper);
    let iterate_copies = |group: BatchGroup| {
        let entries = group
            .batch_indices
            .into_iter()
            .flat_map(|index| &batches[index].entries);
        entries.flat_map(|entry| std::iter::repeat_n(entry, entry.copies))
    };
    let mut copy_queues: Vec<_> = plan.groups.into_iter().map(iterate_copies).collect();
    let mut layouts = Vec::new();
    for sheet in &plan.sheets {
        let mut fronts = Vec::new();
        let mut labels = Vec::new();
        for (block_index, PackedBlock { group_index, block }) in sheet.blocks.iter().enumerate() {
            let rotation = if block.lattice.is_rotated {
                QUARTER_TURN
            } else {
                Affine::IDENTITY
            };
            for (slot_index, entry) in copy_queues[*group_index]
                .by_ref()
                .take(block.slot_count)
                .enumerate()
            {
                let rotated_bounds = rotation.transform_rect_bbox(entry.bounds);
                let offset = block.get_slot(slot_index).origin() - rotated_bounds.origin();
                let transform = rotation.then_translate(offset);
                fronts.extend(entry.pieces.iter().map(|piece| PositionedFront {
                    item_index: piece.item_index,
                    cutout: Cutout {
                        shape: entry.shape.clone(),
                        transform: transform.pre_translate(piece.offset),
                    },
                    bleed: items[piece.item_index].get_effective_bleed().to_mm(),
                    block_index,
                    ellipse_axes: block.lattice.ellipse_axes,
                }));
                if let Some(mut label) = entry.label.clone() {
                    label.apply_transform(transform);
                    let has_back = entry
                        .pieces
                        .iter()
                        .any(|piece| items[piece.item_index].has_back);
                    labels.push(BlockLabel { label, has_back });
                }
            }
        }
        layouts.push(FrontLayout {
            paper,
            print_area: sheet.print_area,
            back_layout: sheet.back_layout,
            fronts,
            labels,
        });
    }
    layouts
}

impl FrontLayout {
    /// The backs of the `single` layout take a second sheet.
    pub(super) fn count_physical_sheets(&self) -> usize {
        1 + usize::from(self.back_layout == Some(Layout::Single))
    }

    fn list_back_labels(&self) -> Vec<Label> {
        let labels = self.labels.iter().filter(|label| label.has_back);
        let mut back_labels: Vec<Label> = labels.map(|label| label.label.clone()).collect();
        for label in &mut back_labels {
            label.apply_transform(self.get_back_transform());
        }
        back_labels
    }

    /// Maps the position of a front to the position of its back.
    fn get_back_transform(&self) -> Affine {
        match (self.print_area.crease, self.back_layout) {
            (Some(crease), _) => self.paper.create_reflection(crease.p1 - crease.p0),
            (None, Some(Layout::Single)) => self.paper.create_reflection(Y_AXIS),
            (None, _) => self
                .paper
                .get_duplex_transform()
                .then_translate(self.paper.back_offset),
        }
    }

    /// Returns the sheet, followed by a sheet of backs in the `single` layout.
    ///
    /// Backs that are cut together with their fronts get no marks, which misregistration would expose.
    pub(super) fn create_sheets(
        &self,
        items: &[LayoutItem],
    ) -> impl Iterator<Item = Sheet> + use<> {
        let paper = &self.paper;
        let back_transform = self.get_back_transform();
        let clip_regions = compute_clip_regions(&self.fronts, self.print_area.bleed_bounds);
        let mut sheet = Sheet::new(paper.size);
        let stocks = self
            .fronts
            .iter()
            .map(|front| &items[front.item_index].stock);
        sheet.stocks.extend(stocks.cloned());
        let mut back_sheet = sheet.clone();
        for (front, clip_region) in self.fronts.iter().zip(clip_regions) {
            let item_index = front.item_index;
            let transform = front.cutout.transform;
            if items[item_index].has_back {
                // This reflection cancels the one in `back_transform`, so that the art is not mirrored.
                let face_reflection =
                    Affine::reflect(items[item_index].outline.size.to_rect().center(), Y_AXIS);
                back_sheet.cutouts.push(Cutout {
                    transform: back_transform * transform,
                    ..front.cutout.clone()
                });
                back_sheet.front.placements.push(Placement {
                    item_index,
                    side: Side::Back,
                    transform: back_transform * transform * face_reflection,
                    clip_region: back_transform * &clip_region,
                });
            }
            sheet.cutouts.push(front.cutout.clone());
            sheet.front.placements.push(Placement {
                item_index,
                side: Side::Front,
                transform,
                clip_region,
            });
        }
        let back_layout = self.back_layout.filter(|_| !back_sheet.cutouts.is_empty());
        let backs_on_same_page = if back_layout == Some(Layout::Fold) {
            &back_sheet.cutouts[..]
        } else {
            &[]
        };
        sheet.front.marks = create_cut_marks(&sheet.cutouts, backs_on_same_page, paper);
        let front_labels = self.labels.iter().map(|label| label.label.clone());
        add_block_labels(&mut sheet.front, front_labels.collect());
        let back_labels = self.list_back_labels();
        let mut second_sheet = None;
        match back_layout {
            None => {}
            Some(Layout::Duplex) => {
                add_block_labels(&mut back_sheet.front, back_labels);
                sheet.back = Some(back_sheet.front);
            }
            Some(Layout::Fold) => {
                add_block_labels(&mut sheet.front, back_labels);
                sheet.crease = self.print_area.crease;
                sheet.front.marks.extend(create_cased_stroke(
                    create_line_path(sheet.crease),
                    Some(FOLD_DASH_LENGTH),
                ));
                sheet
                    .front
                    .placements
                    .append(&mut back_sheet.front.placements);
                sheet.cutouts.append(&mut back_sheet.cutouts);
            }
            Some(Layout::Single) => {
                back_sheet.front.marks = create_cut_marks(&back_sheet.cutouts, &[], paper);
                add_block_labels(&mut back_sheet.front, back_labels);
                second_sheet = Some(back_sheet);
            }
        }
        std::iter::once(sheet).chain(second_sheet)
    }
}
