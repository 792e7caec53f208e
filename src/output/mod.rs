//! All output. An [`OutputWriter`] changes a group of files together, and its [`OutputIndex`] tells the files
//! that Punchboard wrote from everyone else's.

mod content_hash;
mod error;
mod index;
mod staging;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use error::create_write_error;
pub(crate) use index::{FileOrigin, OutputIndex};
pub(crate) use staging::remove_temporary_files;
pub(crate) use writer::{
    CommitSummary, FileState, OutputWriter, OverwritePolicy, write_file_atomically,
};
