//! Stages files, and commits them as a group.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use super::content_hash::{BUFFER_BYTES, HashingWriter, hash_file};
use super::error::{
    create_exists_error, create_link_error, create_overwrite_error, create_write_error,
};
use super::index::{self, FileOrigin, IndexEntry, IndexFile, OutputIndex};
use super::staging::{FileChange, StagingDirectory, defer_interrupt, remove_abandoned_directories};
use crate::concurrency::lock_mutex;
use crate::diagnostics::Result;

/// Which existing files a writer may replace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OverwritePolicy {
    /// Those that the output index lists, if they are unmodified. For all generated output.
    Indexed,
    /// None. For files that become the user's, such as a new game.
    Never,
    /// Any. For files that Punchboard alone manages, such as its settings.
    Always,
}

/// How a path on disk relates to the output index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FileState {
    Missing,
    /// It holds the bytes that Punchboard wrote.
    Unmodified(FileOrigin),
    /// Punchboard wrote it, and it was edited since.
    Modified,
    /// Punchboard did not write it.
    Unlisted,
}

/// What a commit did. Paths include the output directory.
#[derive(Debug, Default)]
pub(crate) struct CommitSummary {
    pub written: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
    /// Stale files that were not removed, because they were edited.
    pub modified: Vec<PathBuf>,
}

/// The size and modification time of a file, which tell whether its hash is still valid.
type FileVersion = (u64, Option<SystemTime>);

struct StagedFile {
    temporary_path: PathBuf,
    entry: IndexEntry,
}

/// Writes files below one directory. Nothing there changes before [`commit`](Self::commit).
/// A `name` is a path relative to that directory, with `/` between its components. Threads can share a writer.
pub(crate) struct OutputWriter {
    directory: PathBuf,
    policy: OverwritePolicy,
    index: OutputIndex,
    staged_files: Mutex<BTreeMap<String, StagedFile>>,
    content_hashes: Mutex<BTreeMap<String, (FileVersion, u64)>>,
    staging: OnceLock<Result<StagingDirectory>>,
    /// Declared last, so that its lock is released last.
    index_file: Option<IndexFile>,
}

impl OutputWriter {
    /// Opens `subdirectory` of `output_directory`, creating both. Only `output_directory` may be a symbolic
    /// link. With an index, this blocks until no other writer is using the directory.
    pub(crate) fn open(
        output_directory: &Path,
        subdirectory: &Path,
        policy: OverwritePolicy,
    ) -> Result<Self> {
        reject_links(output_directory, subdirectory)?;
        let directory: PathBuf = output_directory.join(subdirectory).components().collect();
        let explicit_directory = Path::new(".").join(&directory);
        fs::create_dir_all(&explicit_directory)
            .map_err(|error| create_write_error(&directory, &error))?;
        let index_file = (policy == OverwritePolicy::Indexed)
            .then(|| IndexFile::open(&directory))
            .transpose();
        let index_file = index_file
            .map_err(|error| create_write_error(&directory.join(index::FILE_NAME), &error))?;
        remove_abandoned_directories(&explicit_directory);
        Ok(Self {
            directory,
            policy,
            index: index_file
                .as_ref()
                .map(IndexFile::parse)
                .unwrap_or_default(),
            staged_files: Mutex::default(),
            content_hashes: Mutex::default(),
            staging: OnceLock::new(),
            index_file,
        })
    }

    pub(crate) fn get_index(&self) -> &OutputIndex {
        &self.index
    }

    /// Stores `value` in the index on commit. `key` holds no space, and neither holds a line break.
    pub(crate) fn set_note(&mut self, key: String, value: String) {
        self.index.notes.insert(key, value);
    }

    /// Lists an unlisted file as Punchboard's own if `is_own_file` recognizes it. This serves output of
    /// version 0.1, which kept an index only for exports.
    pub(crate) fn adopt_file(
        &mut self,
        name: &str,
        group: &str,
        is_own_file: impl FnOnce(&Path) -> bool,
    ) {
        if !self.index.files.contains_key(name)
            && let Some(content_hash) = self.get_content_hash(name)
            && is_own_file(&self.directory.join(name))
        {
            let origin = FileOrigin {
                group: group.into(),
                cache_key: 0,
            };
            self.index.files.insert(
                name.into(),
                vec![IndexEntry {
                    origin,
                    content_hash,
                }],
            );
        }
    }

    pub(crate) fn get_state(&self, name: &str) -> FileState {
        if self.directory.join(name).symlink_metadata().is_err() {
            return FileState::Missing;
        }
        let Some(entries) = self.index.files.get(name) else {
            return FileState::Unlisted;
        };
        let content_hash = self.get_content_hash(name);
        match entries
            .iter()
            .rfind(|entry| Some(entry.content_hash) == content_hash)
        {
            Some(entry) => FileState::Unmodified(entry.origin.clone()),
            None => FileState::Modified,
        }
    }

    /// The hash of a regular file that no `..` or symbolic link puts outside the directory.
    fn get_content_hash(&self, name: &str) -> Option<u64> {
        reject_links(&self.directory, Path::new(name)).ok()?;
        let path = self.directory.join(name);
        let metadata = path.metadata().ok().filter(fs::Metadata::is_file)?;
        let version = (metadata.len(), metadata.modified().ok());
        if let Some((_, hash)) = lock_mutex(&self.content_hashes)
            .get(name)
            .filter(|(known, _)| *known == version)
        {
            return Some(*hash);
        }
        let hash = hash_file(&path).ok()?;
        lock_mutex(&self.content_hashes).insert(name.into(), (version, hash));
        Some(hash)
    }

    /// Streams what `write_content` writes to a temporary file, which becomes `name` on commit.
    pub(crate) fn stage_file(
        &self,
        name: &str,
        origin: FileOrigin,
        write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let staging = self.get_staging_directory()?;
        let write_file = || {
            let (file, temporary_path) = staging.create_file()?;
            let mut writer = BufWriter::with_capacity(BUFFER_BYTES, HashingWriter::new(file));
            write_content(&mut writer)?;
            let content_hash = writer.into_inner()?.get_hash();
            Ok(StagedFile {
                temporary_path,
                entry: IndexEntry {
                    origin,
                    content_hash,
                },
            })
        };
        let staged =
            write_file().map_err(|error| create_write_error(&self.directory.join(name), &error))?;
        // Failing now saves the caller from making the rest of the group.
        self.plan_replacement(name, &staged)?;
        lock_mutex(&self.staged_files).insert(name.into(), staged);
        Ok(())
    }

    fn get_staging_directory(&self) -> Result<&StagingDirectory> {
        let create = || {
            StagingDirectory::create(&Path::new(".").join(&self.directory))
                .map_err(|error| create_write_error(&self.directory, &error))
        };
        self.staging
            .get_or_init(create)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// The change that puts `staged` in place, or `None` if the file holds the same bytes already.
    fn plan_replacement(&self, name: &str, staged: &StagedFile) -> Result<Option<FileChange>> {
        let path = self.directory.join(name);
        let state = self.get_state(name);
        if self.policy == OverwritePolicy::Indexed {
            reject_links(&self.directory, Path::new(name))?;
            if state != FileState::Missing
                && self.get_content_hash(name) == Some(staged.entry.content_hash)
            {
                return Ok(None);
            }
        }
        let refusal = match (&state, self.policy) {
            (FileState::Missing | FileState::Unmodified(_), _) | (_, OverwritePolicy::Always) => {
                None
            }
            (_, OverwritePolicy::Never) => return Err(create_exists_error(&path)),
            (FileState::Modified, _) => Some("it was edited after Punchboard wrote it"),
            (FileState::Unlisted, _) => {
                Some("Punchboard did not write it, according to the output index")
            }
        };
        if let Some(reason) = refusal {
            return Err(create_overwrite_error(&path, reason));
        }
        let replacement = Some(staged.temporary_path.clone());
        Ok(Some(FileChange {
            path,
            exists: state != FileState::Missing,
            replacement,
        }))
    }

    /// Puts every staged file in place and removes the stale ones, or on any error changes nothing.
    /// `is_stale` is asked about each listed file that was not staged.
    pub(crate) fn commit(
        mut self,
        is_stale: impl Fn(&str, &FileOrigin) -> bool,
    ) -> Result<CommitSummary> {
        let staged_files = std::mem::take(&mut *lock_mutex(&self.staged_files));
        let mut summary = CommitSummary::default();
        let mut changes = Vec::new();
        let mut additions = OutputIndex::default();
        for (name, staged) in &staged_files {
            // Checked again, since the file may have been edited while the others were made.
            changes.extend(self.plan_replacement(name, staged)?);
            additions
                .files
                .insert(name.clone(), vec![staged.entry.clone()]);
        }
        summary.written = changes.iter().map(|change| change.path.clone()).collect();

        let stale_files = self.index.files.iter().filter(|(name, entries)| {
            !staged_files.contains_key(*name)
                && entries
                    .last()
                    .is_some_and(|entry| is_stale(name, &entry.origin))
        });
        let stale_names: Vec<String> = stale_files.map(|(name, _)| name.clone()).collect();
        for name in stale_names {
            let path = self.directory.join(&name);
            match self.get_state(&name) {
                FileState::Unmodified(_) => {
                    summary.removed.push(path.clone());
                    changes.push(FileChange {
                        path,
                        exists: true,
                        replacement: None,
                    });
                }
                FileState::Modified if self.get_content_hash(&name).is_some() => {
                    summary.modified.push(path);
                    continue;
                }
                _ => {}
            }
            self.index.files.remove(&name);
        }

        self.apply_changes(&changes, additions)?;
        for parent in summary.removed.iter().filter_map(|path| path.parent()) {
            // A subdirectory goes with its last file. This fails, as it should, while there are others.
            let _ = fs::remove_dir(parent);
        }
        Ok(summary)
    }

    fn apply_changes(&mut self, changes: &[FileChange], mut additions: OutputIndex) -> Result<()> {
        let index_path = self.directory.join(index::FILE_NAME);
        let create_index_error = |error| create_write_error(&index_path, &error);
        // The staging directory is created before the guard is taken, since creating it takes the same lock.
        if !changes.is_empty() {
            self.get_staging_directory()?;
        }
        let _guard = defer_interrupt();
        if !changes.is_empty() {
            // With old and new hashes both listed, a kill at any point leaves every file recognizable.
            if let Some(index_file) = &mut self.index_file {
                index_file.append(&additions).map_err(create_index_error)?;
            }
            self.get_staging_directory()?.apply_changes(changes)?;
        }
        self.index.files.append(&mut additions.files);
        match &mut self.index_file {
            Some(index_file) => index_file.replace(&self.index).map_err(create_index_error),
            None => Ok(()),
        }
    }
}

/// Fails if `relative_path` could lead out of `directory`.
fn reject_links(directory: &Path, relative_path: &Path) -> Result<()> {
    let mut path = directory.to_owned();
    for component in relative_path.components() {
        path.push(component);
        if !matches!(component, Component::Normal(_)) {
            return Err(create_overwrite_error(
                &path,
                "it lies outside the output directory",
            ));
        }
        if path.is_symlink() {
            return Err(create_link_error(&path));
        }
    }
    Ok(())
}

/// Atomically creates or replaces a file that Punchboard alone manages, such as its settings.
pub(crate) fn write_file_atomically(
    path: &Path,
    write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let directory = path.parent().unwrap_or(Path::new(""));
    let writer = OutputWriter::open(directory, Path::new(""), OverwritePolicy::Always)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    writer.stage_file(&name, FileOrigin::default(), write_content)?;
    writer.commit(|_, _| false).map(drop)
}
