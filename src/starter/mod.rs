//! Files to start from: a first game, an example, a game round a spreadsheet, or a built-in template.

mod bundle;
mod catalog;
mod games;
mod import;
mod workflow;

pub(crate) use bundle::FileBundle;
pub(crate) use catalog::{copy_built_in, format_catalog};
pub(crate) use games::{create_game, create_game_from_list, iter_example_names};
pub(crate) use import::{ImportChoice, ImportSource, NewGame};
pub(crate) use workflow::{WORKFLOW_PATH, add_workflow};
