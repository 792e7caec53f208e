//! Rejects settings and pieces that have no layout. Packing relies on this, and cannot fail.

use super::batch::Batch;
use super::input::{LayoutItem, LayoutSettings};
use super::paper::{MIN_PRINT_AREA_SIDE, PaperSettings, format_paper_size};
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::geometry::{Length, Size};
use crate::manifest::print::{Layout, Marks, Paper};

/// The widest bleed that is printed.
const MAX_MARK_GAP: Length = Length::from_mm(10.0);
const MIN_PIECE_SIDE: Length = Length::from_mm(0.1);

/// Checks that `paper` has a usable print area.
pub(crate) fn validate_paper(paper: &PaperSettings) -> Result<()> {
    let create_error =
        |message: String, hint| Err(Diagnostic::new(Code::Manifest, message).add_hint(hint));
    let paper_name = format_paper_size(paper.size);
    for (key, length) in [
        ("margin", paper.margin.get_narrowest()),
        ("gap", paper.gap),
        ("mark_gap", paper.mark_gap),
    ] {
        if length < Length::ZERO {
            return create_error(
                format!("`{key}` is {length}, but cannot be negative"),
                "use 0mm or more",
            );
        }
    }
    if paper.mark_gap > MAX_MARK_GAP {
        let message = format!(
            "`mark_gap` is {}, but is at most {MAX_MARK_GAP}",
            paper.mark_gap
        );
        return create_error(message, "3mm clears the default bleed");
    }
    let printable_size = paper.margin.inset_page(paper.size.to_rect()).size();
    if printable_size.min_side() < MIN_PRINT_AREA_SIDE.to_mm() {
        let message = format!(
            "a `margin` of {} reduces the printable area of {paper_name} paper below {MIN_PRINT_AREA_SIDE}",
            paper.margin
        );
        return create_error(message, "most printers need 5mm");
    }
    if paper.gap > paper.size.get_shorter_side() {
        let message = format!("a `gap` of {} is wider than {paper_name} paper", paper.gap);
        return create_error(message, "6mm is enough for the default bleed");
    }
    if !has_usable_area(paper, None) {
        let cause = match paper.marks {
            Marks::Silhouette => "Silhouette marks",
            _ => "crop marks at that `mark_gap`",
        };
        let message = format!(
            "{cause} reduce the printable area of {paper_name} paper below {MIN_PRINT_AREA_SIDE}"
        );
        return create_error(message, "choose a larger `paper` or other `marks`");
    }
    Ok(())
}

fn has_usable_area(paper: &PaperSettings, back_layout: Option<Layout>) -> bool {
    let areas = paper.list_print_areas(back_layout);
    areas
        .iter()
        .any(|area| area.get_size().get_shorter_side() >= MIN_PRINT_AREA_SIDE)
}

/// Checks `settings`, and that `item` fits on one sheet unless it is a board, which can be split.
pub(crate) fn validate_item(item: &LayoutItem, settings: &LayoutSettings) -> Result<()> {
    let mut paper = PaperSettings::new(settings);
    validate_paper(&paper)?;
    if item.is_page() {
        paper = paper.to_full_page();
    }
    let size = item.outline.size;
    if size.get_shorter_side() < MIN_PIECE_SIDE {
        let message = format!(
            "a piece of `{}` is {size}, which is too small to cut: the minimum side is {MIN_PIECE_SIDE}",
            item.set_title
        );
        return Err(
            Diagnostic::new(Code::Manifest, message).add_hint("check the unit of its `size`")
        );
    }
    if item.is_board() && paper.fits_page_to_board {
        return validate_page_size(item, paper.fit_to_board(item).size);
    }
    let back_layout = paper.resolve_back_layout(item);
    let can_split = item.is_board() && has_usable_area(&paper, back_layout);
    if can_split || paper.can_fit(size, back_layout) {
        return Ok(());
    }
    let areas = paper.list_print_areas(back_layout);
    let area_sizes: Vec<String> = areas
        .iter()
        .map(|area| area.get_size().to_string())
        .collect();
    let message = format!(
        "a piece of `{}` is {size}, but the printable area of {}{} paper is {}",
        item.set_title,
        if back_layout == Some(Layout::Fold) {
            "folded "
        } else {
            ""
        },
        format_paper_size(paper.size),
        area_sizes.join(" or "),
    );
    let hints = list_fit_hints(size, back_layout, paper);
    Err(hints
        .into_iter()
        .fold(Diagnostic::new(Code::TooBig, message), Diagnostic::add_hint))
}

/// Checks that a labelled block of the set of `item` fits on one sheet. `item` itself must be valid.
pub(crate) fn validate_block_size(item: &LayoutItem, settings: &LayoutSettings) -> Result<()> {
    if !item.has_labelled_blocks() {
        return Ok(());
    }
    let paper = PaperSettings::new(settings);
    let batch = Batch::from_set(&[0], std::slice::from_ref(item), &paper, &|_, _| true);
    batch.map(drop)
}

/// Only a page that is fitted to `board` can exceed the limit, because a paper size is limited when it is parsed.
fn validate_page_size(board: &LayoutItem, page_size: Size) -> Result<()> {
    /// Just under PDF's 14,400 units (5,080 mm), which printpdf's rounding would exceed. `/UserUnit` would
    /// allow more, but Poppler ignores it.
    const MAX_PAGE_SIDE: Length = Length::from_mm(5079.0);
    if page_size.width.max(page_size.height) <= MAX_PAGE_SIDE {
        return Ok(());
    }
    let message = format!(
        "with its margin and bleed, a board of `{}` needs a page of {page_size}, but a side of a PDF page is at most {MAX_PAGE_SIDE}",
        board.set_title
    );
    Err(Diagnostic::new(Code::TooBig, message)
        .add_hint("reduce `margin` or `bleed`, or set `paper` to a size to split the board"))
}

/// Returns each change of one setting with which a piece of `size` would fit.
fn list_fit_hints(size: Size, back_layout: Option<Layout>, paper: PaperSettings) -> Vec<String> {
    let fits_on = |changed_paper: PaperSettings| changed_paper.can_fit(size, back_layout);
    let mut hints = Vec::new();
    if back_layout == Some(Layout::Fold) && paper.can_fit(size, Some(Layout::Duplex)) {
        hints.push(
            "it fits unfolded: give the set `layout = \"duplex\"` or `\"single\"`".to_owned(),
        );
    }
    if fits_on(PaperSettings {
        marks: Marks::None,
        ..paper
    }) {
        hints.push(match paper.marks {
            Marks::Silhouette => "it fits without Silhouette marks".to_owned(),
            _ => "it fits without `mark_gap`".to_owned(),
        });
    } else if fits_on(PaperSettings {
        margin: Length::from_mm(3.0).into(),
        ..paper
    }) {
        hints.push("it fits with `--margin 3mm`, if your printer supports that margin".to_owned());
    }
    let smallest_paper = Paper::NAMED_SIZES
        .iter()
        .filter(|(_, paper_size)| {
            fits_on(PaperSettings {
                size: *paper_size,
                ..paper
            })
        })
        .min_by(|(_, left), (_, right)| left.to_rect().area().total_cmp(&right.to_rect().area()));
    if let Some((name, _)) = smallest_paper {
        hints.push(format!("it fits with `--paper {name}`"));
    }
    hints.push("only a set under `boards` is split over sheets".to_owned());
    hints
}
