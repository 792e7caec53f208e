//! The destination and file names of the PDFs that one run commits as a group.

use std::path::{Path, PathBuf};

use crate::diagnostics::{Diagnostic, Result};
use crate::output::{CommitSummary, FileOrigin, OutputWriter};
use crate::record::read_unedited_record;
use crate::render::pdf::Pdf;
use crate::strings;

/// Stages `pdf` as the file `name`. An error in its content keeps its own diagnostic, and is not a write error.
pub(super) fn stage_pdf(
    writer: &OutputWriter,
    name: &str,
    origin: FileOrigin,
    pdf: &Pdf,
) -> Result<()> {
    let mut content_error: Option<Diagnostic> = None;
    let result = writer.stage_file(name, origin, |file| {
        pdf.write(file).inspect_err(|error| {
            content_error = error
                .get_ref()
                .and_then(|cause| cause.downcast_ref())
                .cloned();
        })
    });
    content_error.map_or(result, Err)
}

/// The parsed `-o` argument of a command that writes a PDF.
pub(crate) struct PdfDestination {
    pub directory: PathBuf,
    /// The file's name, if the user chose it.
    pub file_name: Option<String>,
}

impl PdfDestination {
    /// `output` names a file if it ends in `.pdf` and is not a directory already.
    pub(crate) fn new(output: &Path) -> Self {
        let is_file = output
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("pdf"))
            && !output.is_dir();
        match output.parent().zip(output.file_name()).filter(|_| is_file) {
            Some((directory, name)) => Self {
                directory: directory.to_owned(),
                file_name: Some(name.to_string_lossy().into()),
            },
            None => Self {
                directory: output.to_owned(),
                file_name: None,
            },
        }
    }

    /// Returns the names for a full print, based on `file_name` or else on `default_stem`.
    pub(crate) fn get_names(&self, default_stem: &str) -> PdfNames {
        PdfNames::new(
            self.file_name
                .as_ref()
                .unwrap_or(&format!("{default_stem}.pdf")),
            false,
        )
    }
}

/// The file names of the PDF with both sides, and of the two PDFs that `--split` writes.
pub(crate) struct PdfNames {
    pub both_sides: String,
    pub fronts: String,
    pub backs: String,
    /// Their group in the output index.
    pub group: String,
    is_update: bool,
}

impl PdfNames {
    pub(crate) fn new(file_name: &str, is_update: bool) -> Self {
        let stem = file_name
            .rsplit_once('.')
            .map_or(file_name, |(stem, _)| stem);
        let role = if is_update { "update" } else { "pdf" };
        Self {
            both_sides: file_name.into(),
            fronts: format!("{stem}-fronts.pdf"),
            backs: format!("{stem}-backs.pdf"),
            // A stem may contain a space, which a group may not.
            group: format!(
                "{role}:{:016x}",
                xxhash_rust::xxh3::xxh3_64(stem.as_bytes())
            ),
            is_update,
        }
    }

    pub(crate) fn list_file_names(&self) -> [&str; 3] {
        [&self.both_sides, &self.fronts, &self.backs]
    }

    /// Lets `writer` replace the PDFs of `game_name` with a version 1 record, which no index lists.
    pub(crate) fn adopt_version_1_files(&self, writer: &mut OutputWriter, game_name: &str) {
        let is_own_file = |path: &Path| {
            read_unedited_record(path).is_some_and(|record| {
                record.version == 1
                    && record.update == self.is_update
                    && strings::to_file_stem(&record.game) == strings::to_file_stem(game_name)
            })
        };
        for name in self.list_file_names() {
            writer.adopt_file(name, &self.group, is_own_file);
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct SavedPdfs {
    /// The PDFs to print.
    pub paths: Vec<PathBuf>,
    pub commit: CommitSummary,
}

impl SavedPdfs {
    pub(crate) fn new(directory: &Path, names: &[&str], commit: CommitSummary) -> Self {
        Self {
            paths: names.iter().map(|name| directory.join(name)).collect(),
            commit,
        }
    }
}
