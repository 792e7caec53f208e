//! The interface between the pipeline and wherever a game is stored.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::limits;

/// The type of a directory entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A regular file.
    File,
    /// A subdirectory.
    Directory,
    /// A link, which [`FileSource::resolve_link`] reads.
    SymbolicLink,
}

/// The entries of a directory, by name as stored.
pub type DirectoryListing = BTreeMap<OsString, EntryKind>;

/// A tree of files. Every `path` is spelt as the listings spell it, and passes through no symbolic link:
/// letter case, Unicode normalization and the root directory are handled above this trait.
pub trait FileSource: Send + Sync {
    /// Lists the directory at `path`. A directory that does not exist has no entries.
    fn list_directory(&self, path: &Path) -> Result<DirectoryListing>;

    /// Reads the file at `path`, or refuses it unread if it holds more than `max_bytes`.
    fn read_file(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>>;

    /// Returns a text that differs after any change to the file at `path`, if that is much faster to get than
    /// its content. An image cache then spares a rebuild from reading the file.
    fn get_stamp(&self, _path: &Path) -> Option<String> {
        None
    }

    /// Returns the path that the symbolic link at `path` points to.
    fn resolve_link(&self, path: &Path) -> Result<PathBuf> {
        Err(create_read_error(path, "it is not a symbolic link"))
    }
}

/// Refuses the file at `path` if `byte_count` exceeds `max_bytes`.
pub(crate) fn check_file_size(path: &Path, byte_count: u64, max_bytes: u64) -> Result<()> {
    if byte_count <= max_bytes {
        return Ok(());
    }
    let file_name = path.file_name().unwrap_or_default().display();
    let size = format!("`{file_name}` holds {} MB", byte_count.div_ceil(1 << 20));
    Err(limits::create_limit_error(
        size,
        format!("{} MB", max_bytes >> 20),
    ))
}

pub(crate) fn create_read_error(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::new(
        Code::MissingFile,
        format!("cannot read `{}`: {cause}", path.display()),
    )
}
