//! Everything that runs `git`. Only commands that read are run: none fetches, runs a hook or a filter, or
//! touches the work tree or the index.

mod command;
mod lfs;
mod object_reader;
mod repository;
mod source;

pub(crate) use repository::{find_work_tree, would_track};
pub(crate) use source::GitSource;
