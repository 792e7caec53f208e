//! The PDF or git revision that the page compares the game with.

use std::path::Path;

use super::api::ComparisonView;
use crate::changes::{Baseline, Changes};
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::print::{PdfDestination, PrintOptions};
use crate::project::Project;
use crate::render::pdf::Pdf;

pub(crate) enum BaselineSource {
    Pdf(Box<Baseline>),
    /// Resolved again for each comparison, since `HEAD` can move.
    Revision(String),
}

impl BaselineSource {
    /// Reads the PDF that `build` last wrote to `output_directory`.
    pub(crate) fn from_last_build(project: &Project, output_directory: &Path) -> Result<Self> {
        let destination = PdfDestination::new(output_directory);
        let names = destination.get_names(&project.game().get_slug());
        let candidates =
            [&names.both_sides, &names.fronts].map(|name| destination.directory.join(name));
        let path = candidates
            .iter()
            .find(|path| path.exists())
            .unwrap_or(&candidates[0]);
        Ok(Self::Pdf(
            Baseline::from_file(path, &destination.directory)?.into(),
        ))
    }

    /// Reads a PDF that the browser uploaded. `display_name` is never used as a path.
    pub(crate) fn from_upload(bytes: &[u8], display_name: &str) -> Result<Self> {
        Ok(Self::Pdf(Baseline::from_pdf(bytes, display_name)?.into()))
    }

    pub(crate) fn compare_project(
        &self,
        project: &Project,
        print_options: &PrintOptions,
    ) -> Result<ComparisonView> {
        self.with_changes(project, |changes| {
            let update = changes.plan_update();
            Ok(ComparisonView::new(
                changes,
                &update.lay_out(print_options)?.removals,
            ))
        })
    }

    /// Returns the PDF that `build --since` writes. Fails if there is nothing to print.
    pub(crate) fn create_update_pdf(
        &self,
        project: &Project,
        print_options: &PrintOptions,
    ) -> Result<Pdf> {
        self.with_changes(project, |changes| {
            let update = changes.plan_update();
            let run = update.lay_out(print_options)?.run;
            run.ok_or_else(|| Diagnostic::new(Code::Since, changes.format_summary()))?
                .pdf()
        })
    }

    /// Takes a callback, because the changes borrow a baseline that may exist only during this call.
    fn with_changes<T>(
        &self,
        project: &Project,
        callback: impl Fn(&Changes) -> Result<T>,
    ) -> Result<T> {
        let baseline = match self {
            Self::Pdf(baseline) => &**baseline,
            Self::Revision(revision) => &Baseline::from_revision(revision, project)?,
        };
        callback(&Changes::from_baseline(baseline, project)?)
    }
}
