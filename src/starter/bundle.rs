//! A group of new files that is written atomically, and never overwrites an existing file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostics::Result;
use crate::output::{FileOrigin, OutputWriter, OverwritePolicy};

/// File contents by relative path.
#[derive(Default)]
pub(crate) struct FileBundle(BTreeMap<PathBuf, Cow<'static, [u8]>>);

impl FileBundle {
    pub(super) fn add_file(
        &mut self,
        path: impl Into<PathBuf>,
        content: impl Into<Cow<'static, [u8]>>,
    ) {
        self.0.insert(path.into(), content.into());
    }

    pub(super) fn retain_file(&mut self, path: &Path) {
        self.0.retain(|file_path, _| file_path == path);
    }

    pub(crate) fn iter_paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    /// Writes every file, or none.
    ///
    /// # Errors
    /// One of the files already exists in `directory`, or cannot be written.
    pub(crate) fn write_files(&self, directory: &Path) -> Result<()> {
        let writer = OutputWriter::open(directory, Path::new(""), OverwritePolicy::Never)?;
        for (path, content) in &self.0 {
            writer.stage_file(&path.to_string_lossy(), FileOrigin::default(), |file| {
                file.write_all(content)
            })?;
        }
        writer.commit(|_, _| false).map(drop)
    }
}
