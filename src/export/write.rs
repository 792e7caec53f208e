//! Writes a planned export: renders only the outdated files, removes the stale ones, and commits atomically.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use rayon::prelude::*;

use super::advice::Advice;
use super::cache_key::CacheKey;
use super::plan::{FileJob, FilePlan, ReplacementScope};
use crate::diagnostics::{Diagnostic, Report};
use crate::output::{CommitSummary, FileOrigin, FileState, OutputWriter, OverwritePolicy};
use crate::project::Project;
use crate::render::Renderer;

/// A validated export of one project, created by [`Target::plan_export`](super::Target::plan_export).
///
/// No file changes until [`write_files`](Self::write_files) is called.
#[must_use = "nothing is exported until `write_files` is called"]
pub struct ExportPlan<'a> {
    pub(super) plan: FilePlan<'a>,
    pub(super) project: &'a Project,
    pub(super) output_directory: PathBuf,
    /// `<game>/<target>`.
    pub(super) subdirectory: PathBuf,
}

/// The files that an export changed. Every path starts with the output directory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportSummary {
    /// The files that were created or replaced.
    pub written: Vec<PathBuf>,
    /// The number of files that were already up to date.
    pub unchanged_count: usize,
    /// The stale files of earlier exports that were removed.
    pub removed: Vec<PathBuf>,
    /// The stale files that were kept, because they were modified after they were exported.
    pub modified: Vec<PathBuf>,
}

impl ExportPlan<'_> {
    /// Returns the directory that receives the files: `<output_directory>/<game>/<target>`.
    pub fn get_directory(&self) -> PathBuf {
        self.output_directory.join(&self.subdirectory)
    }

    /// Returns the number of files in the export, including those that are already up to date.
    pub fn count_files(&self) -> usize {
        self.plan.jobs.values().map(|job| job.paths.len()).sum()
    }

    /// Returns the warnings that apply only to this target, such as text outside a shop's safe zone.
    pub fn get_warnings(&self) -> &Report {
        &self.plan.diagnostics
    }

    /// Returns what the user should do with the files, if the target needs a further step.
    pub fn get_advice(&self) -> Option<&Advice> {
        self.plan.advice.as_ref()
    }

    /// Writes the files that are missing or outdated, and removes the stale files of earlier exports.
    ///
    /// The `.punchboard` index in the export's directory records which files Punchboard wrote. No other file is
    /// replaced or removed.
    ///
    /// # Errors
    /// A file cannot be rendered or written, or its path is occupied by a file that is not in the index or
    /// was modified. The files of earlier exports are then unchanged.
    pub fn write_files(&self) -> Result<ExportSummary, Diagnostic> {
        self.write_files_with_progress(|_| {})
    }

    /// Like [`write_files`](Self::write_files), and calls `on_progress` from worker threads with the number of
    /// files just finished. The numbers add up to [`count_files`](Self::count_files).
    ///
    /// # Errors
    /// The same as for [`write_files`](Self::write_files).
    pub fn write_files_with_progress(
        &self,
        on_progress: impl Fn(usize) + Sync,
    ) -> Result<ExportSummary, Diagnostic> {
        let writer = OutputWriter::open(
            &self.output_directory,
            &self.subdirectory,
            OverwritePolicy::Indexed,
        )?;
        let renderer = Renderer::default();
        let mut jobs: Vec<_> = self.plan.jobs.iter().collect();
        jobs.sort_by_key(|(_, job)| &job.art_fingerprints);
        // Job durations differ by orders of magnitude, so rayon must not batch them.
        jobs.into_par_iter()
            .with_max_len(1)
            .try_for_each(|(cache_key, job)| {
                self.stage_job(&writer, &renderer, *cache_key, job)
                    .map(|()| on_progress(job.paths.len()))
            })?;
        let CommitSummary {
            written,
            removed,
            modified,
        } = self.commit_files(writer)?;
        let unchanged_count = self.count_files() - written.len();
        Ok(ExportSummary {
            written,
            unchanged_count,
            removed,
            modified,
        })
    }

    /// Commits the staged files, and removes the indexed files that this export makes stale.
    fn commit_files(&self, mut writer: OutputWriter) -> Result<CommitSummary, Diagnostic> {
        let is_partial = !self.project.options.only.is_empty();
        let stale_groups = if is_partial {
            Vec::new()
        } else {
            self.update_group_notes(&mut writer)
        };
        let paths: HashSet<&str> = self
            .plan
            .jobs
            .values()
            .flat_map(|job| &job.paths)
            .map(String::as_str)
            .collect();
        let subjects: HashSet<_> = paths
            .iter()
            .filter_map(|path| self.get_subject(path))
            .collect();
        writer.commit(|path, origin| {
            if origin.group != self.plan.group {
                return stale_groups.contains(&origin.group);
            }
            let is_replaced = !is_partial
                || self
                    .get_subject(path)
                    .is_some_and(|subject| subjects.contains(subject));
            is_replaced && !paths.contains(path)
        })
    }

    fn stage_job(
        &self,
        writer: &OutputWriter,
        renderer: &Renderer,
        cache_key: CacheKey,
        job: &FileJob,
    ) -> Result<(), Diagnostic> {
        let origin = FileOrigin {
            group: self.plan.group.clone(),
            cache_key: cache_key.0,
        };
        let current_state = FileState::Unmodified(origin.clone());
        let outdated_paths: Vec<_> = job
            .paths
            .iter()
            .filter(|path| writer.get_state(path) != current_state)
            .collect();
        if outdated_paths.is_empty() {
            return Ok(());
        }
        let bytes = (job.render)(renderer)?;
        outdated_paths.iter().try_for_each(|path| {
            writer.stage_file(path, origin.clone(), |file| file.write_all(&bytes))
        })
    }

    /// Returns the piece or set that `path` shows, depending on the plan's scope: `deck/ace` for
    /// `deck/ace[face,2].png`.
    fn get_subject<'p>(&self, path: &'p str) -> Option<&'p str> {
        let stem = path.split(['.', '[']).next();
        match self.plan.scope {
            ReplacementScope::Piece => stem.filter(|stem| stem.contains('/')),
            ReplacementScope::Set => stem,
            ReplacementScope::Group => Some(""),
        }
    }

    /// Records the game's hash for each group in the index, and returns the other groups whose hash is outdated.
    /// A group without a recorded hash counts as current.
    fn update_group_notes(&self, writer: &mut OutputWriter) -> Vec<String> {
        let game_hash = format!("{:016x}", self.hash_pieces());
        let format_key = |group: &str| format!("pieces:{group}");
        let mut stale_groups = Vec::new();
        for group in writer
            .get_index()
            .list_groups()
            .into_iter()
            .filter(|group| *group != self.plan.group)
        {
            match writer.get_index().get_note(&format_key(&group)) {
                Some(note) if note != game_hash => stale_groups.push(group),
                _ => writer.set_note(format_key(&group), game_hash.clone()),
            }
        }
        writer.set_note(format_key(&self.plan.group), game_hash);
        stale_groups
    }

    fn hash_pieces(&self) -> u64 {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        for rendered in &self.project.rendered_pieces {
            (&rendered.set.key, &rendered.piece.id, rendered.copy_count).hash(&mut hasher);
            rendered
                .iter_faces()
                .for_each(|face| face.compute_fingerprint().hash(&mut hasher));
        }
        hasher.finish()
    }
}
