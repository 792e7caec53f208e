//! The order of the pages in a file, and the print advice that matches it.
//!
//! If any sheet has a back page, every sheet gets one, blank if necessary, so that fronts and backs stay
//! paired when the whole file is printed.

use indexmap::{IndexMap, IndexSet};

use super::input::LayoutSettings;
use super::page::Page;
use super::paper::{PaperSettings, format_paper_size};
use super::physical_sheet::Sheet;
use crate::manifest::print::Flip;
use crate::strings;

pub(crate) fn is_double_sided(sheets: &[Sheet]) -> bool {
    sheets.iter().any(|sheet| sheet.back.is_some())
}

/// Returns the pages of a single file, each front followed by its back.
pub(crate) fn interleave_pages(sheets: &[Sheet]) -> Vec<Page> {
    let (fronts, backs) = split_pages(sheets);
    let mut backs = backs.into_iter();
    fronts
        .into_iter()
        .flat_map(|front| std::iter::once(front).chain(backs.next()))
        .collect()
}

/// Returns the front pages and the back pages, for manual duplex. The latter are empty if no sheet has one.
pub(crate) fn split_pages(sheets: &[Sheet]) -> (Vec<Page>, Vec<Page>) {
    let get_back = |sheet: &Sheet| {
        sheet
            .back
            .clone()
            .unwrap_or_else(|| Page::new(sheet.front.size))
    };
    let fronts = sheets.iter().map(|sheet| sheet.front.clone()).collect();
    let backs = if is_double_sided(sheets) {
        sheets.iter().map(get_back).collect()
    } else {
        Vec::new()
    };
    (fronts, backs)
}

/// Returns text such as `A4 paper, actual size (100 %), single-sided`.
pub(crate) fn format_dialog_settings(sheets: &[Sheet], settings: &LayoutSettings) -> String {
    let paper = PaperSettings::new(settings);
    let mut paper_names: IndexSet<String> = sheets
        .iter()
        .map(|sheet| format_paper_size(sheet.front.size))
        .collect();
    if paper_names.is_empty() {
        paper_names.insert(format_paper_size(paper.size));
    }
    let duplex_mode = match (is_double_sided(sheets), paper.flip) {
        (false, _) => "single-sided",
        (true, Flip::Long) => "double-sided, flip on long edge",
        (true, Flip::Short) => "double-sided, flip on short edge",
    };
    format!(
        "{} paper, actual size (100 %), {duplex_mode}",
        strings::format_list(paper_names, 4)
    )
}

/// Returns text such as `Stock: card for sheets 1–2 (pages 1–4); chipboard for sheet 3 (pages 5–6).`
///
/// The pages are those of a file that holds all of `sheets`, and are omitted without `pages_per_sheet`.
pub(crate) fn format_stock_advice(sheets: &[Sheet], pages_per_sheet: Option<usize>) -> String {
    // A cover has no placements, and no sheet number.
    let cover_count = sheets.partition_point(|sheet| sheet.front.placements.is_empty());
    let mut numbers_by_stock = IndexMap::<String, Vec<usize>>::new();
    for (sheet, number) in sheets[cover_count..].iter().zip(1..) {
        numbers_by_stock
            .entry(sheet.format_stocks())
            .or_default()
            .push(number);
    }
    let format_numbers = |noun: &str, numbers: &[usize]| {
        let plural = if numbers.len() == 1 { "" } else { "s" };
        format!("{noun}{plural} {}", format_ranges(numbers))
    };
    let mut clauses = Vec::new();
    for (stock, sheet_numbers) in numbers_by_stock {
        let mut clause = format!("{stock} for {}", format_numbers("sheet", &sheet_numbers));
        if let Some(pages_per_sheet) = pages_per_sheet {
            let list_pages = |sheet_number: &usize| {
                let last_page = (cover_count + sheet_number) * pages_per_sheet;
                last_page + 1 - pages_per_sheet..=last_page
            };
            let page_numbers: Vec<usize> = sheet_numbers.iter().flat_map(list_pages).collect();
            clause += &format!(" ({})", format_numbers("page", &page_numbers));
        }
        clauses.push(clause);
    }
    if clauses.is_empty() {
        clauses.push("paper".to_owned());
    }
    format!("Stock: {}.", clauses.join("; "))
}

/// Formats ascending `numbers` as text such as `1–3 and 7`.
pub(super) fn format_ranges(numbers: &[usize]) -> String {
    let runs = numbers
        .chunk_by(|previous, next| previous + 1 == *next)
        .map(|run| match run {
            [first, .., last] => format!("{first}–{last}"),
            _ => run[0].to_string(),
        });
    strings::format_list(runs, 12)
}
