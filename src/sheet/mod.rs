//! Imposition: lays out sizes and shapes on sheets, without reading any art.
//!
//! Items become batches (`batch`), a search assigns the batches to slots (`plan`), and `front_layout` turns
//! the slots into pages with clip regions, cut marks and margin text. Coordinates are millimetres from the
//! top left corner of a page, with y pointing down.

mod batch;
mod board_split;
mod calibration;
mod clip_regions;
mod cover;
mod cut_files;
mod cut_marks;
mod cut_shape;
mod front_layout;
mod geometry;
mod imposition;
mod input;
mod labelled_blocks;
mod lattice;
mod margin_text;
mod mark_style;
mod packing;
mod page;
mod page_order;
mod paper;
mod pattern;
mod physical_sheet;
mod plan;
mod slot_content;
mod spatial_index;
#[cfg(test)]
mod tests;
mod validation;

pub(crate) use calibration::create_calibration_sheet;
pub(crate) use cover::{Cover, SetCount, create_cover_sheets};
pub(crate) use cut_files::{format_cut_dxf, format_cut_svg};
pub(crate) use imposition::lay_out_sheets;
pub(crate) use input::{LayoutItem, LayoutSettings, PartFilter};
pub(crate) use page::{Mark, Page, Placement, Side};
pub(crate) use page_order::{
    format_dialog_settings, format_stock_advice, interleave_pages, is_double_sided, split_pages,
};
pub(crate) use paper::compute_page_size;
pub(crate) use physical_sheet::Sheet;
pub(crate) use validation::{validate_block_size, validate_item};
