//! Temporary files, and the renames that put them in place.
//!
//! Files are moved with `fs::rename`. tempfile's `persist` passes paths to Windows without the prefix that
//! lifts its limit of 260 characters.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use super::error::create_write_error;
use crate::diagnostics::Result;

const DIRECTORY_PREFIX: &str = ".punchboard-staging-";
const LOCK_FILE_NAME: &str = "lock";

/// The staging directories of this process. Whatever adds a file to one holds the read lock.
static ACTIVE_DIRECTORIES: RwLock<BTreeSet<PathBuf>> = RwLock::new(BTreeSet::new());

/// Waits for any commit in progress, deletes this process's temporary files, and blocks all further output.
/// Call it just before the process exits on a signal.
pub(crate) fn remove_temporary_files() {
    let directories = ACTIVE_DIRECTORIES
        .write()
        .unwrap_or_else(PoisonError::into_inner);
    for directory in directories.iter() {
        let _ = fs::remove_dir_all(directory);
    }
    std::mem::forget(directories);
}

/// Holds off [`remove_temporary_files`] until the guard is dropped.
pub(super) fn defer_interrupt() -> RwLockReadGuard<'static, BTreeSet<PathBuf>> {
    ACTIVE_DIRECTORIES
        .read()
        .unwrap_or_else(PoisonError::into_inner)
}

/// Deletes the staging directories in `directory` whose process was killed, and so holds no lock.
pub(super) fn remove_abandoned_directories(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let is_abandoned = entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(DIRECTORY_PREFIX.as_bytes())
            && File::open(entry.path().join(LOCK_FILE_NAME))
                .is_ok_and(|file| file.try_lock().is_ok());
        if is_abandoned {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// A change to one file: `replacement` takes the place of `path`, or without one `path` is removed.
pub(super) struct FileChange {
    pub path: PathBuf,
    pub exists: bool,
    pub replacement: Option<PathBuf>,
}

/// A hidden directory beside the output, which is deleted with its files when it is dropped.
pub(super) struct StagingDirectory {
    path: PathBuf,
    lock_file: Option<File>,
    file_count: AtomicUsize,
}

impl StagingDirectory {
    pub(crate) fn create(parent: &Path) -> io::Result<Self> {
        let mut directories = ACTIVE_DIRECTORIES
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        let directory = tempfile::Builder::new()
            .prefix(DIRECTORY_PREFIX)
            .tempdir_in(parent)?;
        let lock_file = File::create_new(directory.path().join(LOCK_FILE_NAME))?;
        // On a drive without locks, no other process can take this one either.
        let _ = lock_file.lock();
        let path = directory.keep();
        directories.insert(path.clone());
        Ok(Self {
            path,
            lock_file: Some(lock_file),
            file_count: AtomicUsize::new(0),
        })
    }

    fn allocate_path(&self) -> PathBuf {
        self.path
            .join(self.file_count.fetch_add(1, Ordering::Relaxed).to_string())
    }

    pub(crate) fn create_file(&self) -> io::Result<(File, PathBuf)> {
        let _guard = defer_interrupt();
        let path = self.allocate_path();
        Ok((File::create_new(&path)?, path))
    }

    /// Makes all of `changes` or none.
    pub(crate) fn apply_changes(&self, changes: &[FileChange]) -> Result<()> {
        let mut completed_renames = Vec::new();
        let result = self.rename_files(changes, &mut completed_renames);
        if result.is_err() {
            for (from, to) in completed_renames.iter().rev() {
                // The first error is the one to report.
                let _ = fs::rename(to, from);
            }
        }
        result
    }

    fn rename_files(
        &self,
        changes: &[FileChange],
        completed: &mut Vec<(PathBuf, PathBuf)>,
    ) -> Result<()> {
        let mut rename = |from: &Path, to: &Path| {
            fs::rename(from, to).map(|()| completed.push((from.to_owned(), to.to_owned())))
        };
        // Every old file leaves before a new one arrives, so not even a kill mixes the two. A file that is
        // locked fails here. A single replacement is atomic as it is.
        let is_single_replacement = matches!(
            changes,
            [FileChange {
                replacement: Some(_),
                ..
            }]
        );
        for FileChange { path, .. } in changes
            .iter()
            .filter(|change| change.exists && !is_single_replacement)
        {
            rename(path, &self.allocate_path())
                .map_err(|error| create_write_error(path, &error))?;
        }
        let mut directories = BTreeSet::new();
        for FileChange {
            path, replacement, ..
        } in changes
        {
            let Some(replacement) = replacement else {
                continue;
            };
            if let Some(parent) = path.parent().filter(|parent| directories.insert(*parent)) {
                fs::create_dir_all(parent).map_err(|error| create_write_error(path, &error))?;
            }
            rename(replacement, path).map_err(|error| create_write_error(path, &error))?;
        }
        Ok(())
    }
}

impl Drop for StagingDirectory {
    fn drop(&mut self) {
        let mut directories = ACTIVE_DIRECTORIES
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        // Some file systems cannot delete a directory that holds an open file.
        self.lock_file = None;
        let _ = fs::remove_dir_all(&self.path);
        directories.remove(&self.path);
    }
}
