//! What changed since an earlier print or git revision, and the sheets that bring the box up to date.

mod baseline;
mod change;
mod comparison;
mod faces;
mod html;
mod matching;
mod note;
#[cfg(test)]
mod record_tests;
mod report;
mod similarity;
mod update;
mod update_files;

pub(crate) use baseline::Baseline;
pub(crate) use change::Change;
pub(crate) use comparison::Changes;
pub(crate) use html::save_html;
pub(crate) use update::{Removal, RemovalReason};
