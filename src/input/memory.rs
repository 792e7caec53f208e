//! Files in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::file_source::{
    DirectoryListing, EntryKind, FileSource, check_file_size, create_read_error,
};
use crate::diagnostics::Result;

/// File contents by relative path. Directories are implied by the paths.
#[derive(Clone, Default)]
pub struct MemorySource(BTreeMap<PathBuf, Vec<u8>>);

impl MemorySource {
    /// Adds or replaces the file at `path`.
    pub fn with_file(mut self, path: impl Into<PathBuf>, content: impl Into<Vec<u8>>) -> Self {
        self.0.insert(path.into(), content.into());
        self
    }

    pub(crate) fn has_file(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }
}

impl FileSource for MemorySource {
    fn list_directory(&self, path: &Path) -> Result<DirectoryListing> {
        // Paths sort by component, so the descendants of `path` directly follow it.
        let descendants = self
            .0
            .range(path.to_owned()..)
            .map_while(|(file, _)| file.strip_prefix(path).ok());
        let entries = descendants.filter_map(|relative_path| {
            let mut components = relative_path.iter();
            let name = components.next()?.to_owned();
            Some((
                name,
                if components.next().is_some() {
                    EntryKind::Directory
                } else {
                    EntryKind::File
                },
            ))
        });
        Ok(entries.collect())
    }

    fn read_file(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
        let content = self
            .0
            .get(path)
            .ok_or_else(|| create_read_error(path, "it is not a file"))?;
        check_file_size(path, content.len() as u64, max_bytes)?;
        Ok(content.clone())
    }
}
