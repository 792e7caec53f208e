//! Unsaved edits on top of another source.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file_source::{DirectoryListing, FileSource};
use super::memory::MemorySource;
use crate::diagnostics::Result;

/// The files of `base`, with those of `edits` added or substituted.
pub(crate) struct OverlaySource {
    pub base: Arc<dyn FileSource>,
    /// The directory of `base` that the paths of `edits` are relative to.
    pub directory: PathBuf,
    pub edits: MemorySource,
}

impl FileSource for OverlaySource {
    fn list_directory(&self, path: &Path) -> Result<DirectoryListing> {
        let mut listing = self.base.list_directory(path)?;
        if let Ok(relative_path) = path.strip_prefix(&self.directory) {
            listing.extend(self.edits.list_directory(relative_path)?);
        }
        Ok(listing)
    }

    fn read_file(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
        match path.strip_prefix(&self.directory) {
            Ok(relative_path) if self.edits.has_file(relative_path) => {
                self.edits.read_file(relative_path, max_bytes)
            }
            _ => self.base.read_file(path, max_bytes),
        }
    }

    fn resolve_link(&self, path: &Path) -> Result<PathBuf> {
        self.base.resolve_link(path)
    }
}
