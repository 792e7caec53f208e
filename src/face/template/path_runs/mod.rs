//! Takes the bulk of a large drawing out of its markup, before any tree is built of it.
//!
//! A run of sibling paths that differ only in their outline and fill colour is replaced by one placeholder
//! path. usvg resolves the placeholder's paint as usual, and each outline is then parsed once and given that
//! paint. The drawing is the same as without the extraction, node for node.

mod extract;
mod run;
mod scan;

pub(super) use extract::extract_path_runs;
pub(crate) use run::PathRun;
