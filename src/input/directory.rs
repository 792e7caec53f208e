//! Files on disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::file_source::{
    DirectoryListing, EntryKind, FileSource, check_file_size, create_read_error,
};
use crate::diagnostics::Result;

/// A smaller file is read about as fast as its cache entry.
const MIN_STAMPED_BYTES: u64 = 1 << 20;
/// A newer file could change again without a new modification time, which FAT rounds to two seconds.
const MIN_STAMPED_AGE: Duration = Duration::from_secs(3);

/// The file system of this computer, addressed by absolute paths.
pub struct DirectorySource;

impl FileSource for DirectorySource {
    fn list_directory(&self, path: &Path) -> Result<DirectoryListing> {
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        Ok(entries
            .map(|entry| (entry.file_name(), get_entry_kind(&entry)))
            .collect())
    }

    fn read_file(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
        let metadata = fs::metadata(path).map_err(|error| create_read_error(path, error))?;
        // Reading a pipe or a device could block forever.
        if !metadata.is_file() {
            return Err(create_read_error(path, "it is not a file"));
        }
        check_file_size(path, metadata.len(), max_bytes)?;
        fs::read(path).map_err(|error| create_read_error(path, error))
    }

    fn get_stamp(&self, path: &Path) -> Option<String> {
        let metadata = fs::metadata(path).ok()?;
        let modified = metadata.modified().ok()?;
        if metadata.len() < MIN_STAMPED_BYTES || modified.elapsed().ok()? < MIN_STAMPED_AGE {
            return None;
        }
        // A program can restore the modification time, but not the status change time.
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = metadata.created().ok();
        Some(format!("{:?}", (path, metadata.len(), modified, identity)))
    }

    fn resolve_link(&self, path: &Path) -> Result<PathBuf> {
        dunce::canonicalize(path).map_err(|error| create_read_error(path, error))
    }
}

fn get_entry_kind(entry: &fs::DirEntry) -> EntryKind {
    match entry.file_type() {
        Ok(file_type) if file_type.is_symlink() => EntryKind::SymbolicLink,
        Ok(file_type) if file_type.is_dir() => EntryKind::Directory,
        _ => EntryKind::File,
    }
}
