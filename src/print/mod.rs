//! Printing: connects a rendered project to the layout, and writes the resulting sheets as PDFs.

mod bookmarks;
mod calibration;
mod inspect;
mod items;
mod locations;
mod options;
mod pdf_files;
mod run;

pub(crate) use calibration::save_calibration_sheet;
pub(crate) use inspect::{inspect_project, inspect_with_cache};
pub(crate) use locations::UpdateRecord;
pub use options::PrintOptions;
pub(crate) use pdf_files::{PdfDestination, PdfNames, SavedPdfs};
pub use run::PrintRun;

pub use crate::input::ImageCache;
pub use crate::manifest::print::{
    Flip, ImageCompression, Layout, Margins, Marks, Pack, Paper, PrintSettings,
};
pub use crate::render::pdf::Pdf;
