//! Writes the PDF of the sheet that measures a printer's front-to-back offset.

use std::path::{Path, PathBuf};

use super::options::PrintOptions;
use super::pdf_files::{PdfDestination, stage_pdf};
use crate::diagnostics::Result;
use crate::face::Shaper;
use crate::output::{FileOrigin, OutputWriter, OverwritePolicy};
use crate::record::is_unedited_calibration_sheet;
use crate::render::pdf::{CALIBRATION_TITLE, Pdf, PdfMetadata};
use crate::{render, sheet};

/// Writes the sheet, by default as `calibration.pdf`, and returns its path.
pub(crate) fn save_calibration_sheet(
    options: &PrintOptions,
    destination: &PdfDestination,
) -> Result<PathBuf> {
    let pdf = create_pdf(options)?;
    let names = destination.get_names("calibration");
    let mut writer = OutputWriter::open(
        &destination.directory,
        Path::new(""),
        OverwritePolicy::Indexed,
    )?;
    writer.adopt_file(
        &names.both_sides,
        &names.group,
        is_unedited_calibration_sheet,
    );
    let origin = FileOrigin {
        group: names.group,
        cache_key: 0,
    };
    stage_pdf(&writer, &names.both_sides, origin, &pdf)?;
    writer.commit(|_, _| false)?;
    Ok(destination.directory.join(names.both_sides))
}

fn create_pdf(options: &PrintOptions) -> Result<Pdf> {
    let settings = sheet::LayoutSettings {
        print: options.print.clone(),
        back_offset: options.back_offset,
        title: "Punchboard".into(),
        is_draft: false,
    };
    let shaper = Shaper::default();
    let pages = sheet::interleave_pages(&[sheet::create_calibration_sheet(&settings)]);
    let pages: Vec<_> = pages
        .iter()
        .map(|page| render::draw_page(page, Vec::new(), &shaper))
        .collect();
    let metadata = PdfMetadata {
        title: CALIBRATION_TITLE.into(),
        duplex: Some(options.print.flip.unwrap_or_default()),
        ..PdfMetadata::default()
    };
    Pdf::new(pages, metadata)
}
