//! The response of `/sheets`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::preview::image_id::ImageId;
use crate::preview::snapshot::RenderedSheets;

#[derive(Serialize, JsonSchema)]
pub(crate) struct SheetListView<'a> {
    /// The settings to select in the print dialog.
    #[serde(rename = "dialog")]
    dialog_settings: &'a str,
    sheets: Vec<SheetView>,
}

/// Lengths are in millimetres.
#[derive(Serialize, JsonSchema)]
struct SheetView {
    width: f64,
    height: f64,
    /// The titles of the sets that begin on this sheet.
    #[serde(rename = "begins")]
    bookmarks: Vec<String>,
    /// The images of its front and any back.
    #[serde(rename = "sides")]
    page_ids: Vec<ImageId>,
}

impl<'a> SheetListView<'a> {
    pub(crate) fn new(rendered: &'a RenderedSheets) -> Self {
        let pages_with_titles = rendered.sheet_pages.iter().zip(&rendered.set_titles);
        let sheets = pages_with_titles.map(|(pages, set_titles)| {
            let front = &pages[0].1;
            SheetView {
                width: front.size.width.to_mm(),
                height: front.size.height.to_mm(),
                bookmarks: set_titles.clone(),
                page_ids: pages.iter().map(|(id, _)| *id).collect(),
            }
        });
        Self {
            dialog_settings: &rendered.dialog_settings,
            sheets: sheets.collect(),
        }
    }
}
