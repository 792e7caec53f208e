//! Names and writes the PDFs of an update, and removes stale updates. The baseline is never overwritten.

use std::path::Path;

use super::baseline::Baseline;
use super::comparison::Changes;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::output::{FileState, OutputWriter, OverwritePolicy};
use crate::print::{PdfDestination, PdfNames, PrintRun, SavedPdfs};

impl Changes<'_> {
    /// Writes `run`, the sheets of this comparison's update if there are any, and removes a stale update.
    pub(crate) fn save_update(
        &self,
        run: Option<&PrintRun>,
        destination: &PdfDestination,
        split: bool,
    ) -> Result<SavedPdfs> {
        let directory = &destination.directory;
        // With `--only`, an earlier update may hold other pieces, and still be right.
        if run.is_none()
            && (!self.project.options.only.is_empty() || !Path::new(".").join(directory).exists())
        {
            return Ok(SavedPdfs::default());
        }
        let mut writer = OutputWriter::open(directory, Path::new(""), OverwritePolicy::Indexed)?;
        let names = match &destination.file_name {
            Some(file_name) => self.adopt_names(file_name, &mut writer),
            None => self.choose_names(directory, &mut writer),
        };
        let is_baseline = |name: &str| self.baseline.is_stored_at(&directory.join(name));
        if run.is_some() && names.list_file_names().into_iter().any(is_baseline) {
            let message = format!(
                "the update would overwrite its own baseline, `{}`",
                self.baseline.name
            );
            return Err(Diagnostic::new(Code::Usage, message).add_hint("name another file with -o"));
        }
        let staged_names = run
            .map(|run| run.stage_pdfs(&mut writer, &names, split))
            .transpose()?
            .unwrap_or_default();
        let has_new_fronts = staged_names.contains(&names.fronts.as_str());
        let summary = writer.commit(|name, origin| {
            // An update that matches the game is the next baseline. Old backs must not outlast their fronts.
            let is_orphaned = has_new_fronts && name == names.backs;
            origin.group == names.group
                && !is_baseline(name)
                && (is_orphaned || !self.matches_game(&directory.join(name)))
        })?;
        Ok(SavedPdfs::new(directory, &staged_names, summary))
    }

    fn adopt_names(&self, file_name: &str, writer: &mut OutputWriter) -> PdfNames {
        let names = PdfNames::new(file_name, true);
        names.adopt_version_1_files(writer, &self.project.game().name);
        names
    }

    /// `<game>-update`, or `-update-2` and so on if that would replace the baseline, an update that the
    /// baseline followed, or a file that is not an unedited update of this game.
    fn choose_names(&self, directory: &Path, writer: &mut OutputWriter) -> PdfNames {
        let slug = self.project.game().get_slug();
        let entries = std::fs::read_dir(Path::new(".").join(directory))
            .into_iter()
            .flatten()
            .flatten();
        let baselines = entries.filter(|entry| self.baseline.is_stored_at(&entry.path()));
        let last_number = baselines
            .filter_map(|entry| parse_update_number(entry.file_name().to_str()?, &slug))
            .max();
        let mut number = last_number.map_or(1, |last| usize::from(last) + 1);
        loop {
            let suffix = if number == 1 {
                String::new()
            } else {
                format!("-{number}")
            };
            let names = self.adopt_names(&format!("{slug}-update{suffix}.pdf"), writer);
            let is_available = |name: &str| match writer.get_state(name) {
                FileState::Missing => true,
                FileState::Unmodified(origin) => {
                    origin.group == names.group
                        && !self.baseline.is_stored_at(&directory.join(name))
                }
                FileState::Modified | FileState::Unlisted => false,
            };
            if names.list_file_names().into_iter().all(is_available) {
                return names;
            }
            number += 1;
        }
    }

    /// Whether the print record of the PDF at `path` has exactly the game's pieces.
    fn matches_game(&self, path: &Path) -> bool {
        let Ok(update) = Baseline::from_file(path, Path::new("")) else {
            return false;
        };
        Changes::from_baseline(&update, self.project)
            .is_ok_and(|changes| changes.count_to_print() == 0 && changes.count_to_remove() == 0)
    }
}

/// Returns 3 for `<slug>-update-3.pdf` or `<slug>-update-3-fronts.pdf`.
fn parse_update_number(name: &str, slug: &str) -> Option<u16> {
    name.strip_prefix(slug)?
        .strip_prefix("-update-")?
        .split(['-', '.'])
        .next()?
        .parse()
        .ok()
}
