//! The settings of one load of a game.

use std::path::PathBuf;

use crate::input::ImageCache;
use crate::manifest::print::PrintSettings;

/// Settings that apply to one run, and change none of the game's files.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Files are read only inside this directory. Default: the git work tree if it tracks the game or
    /// would, or else the game's directory.
    pub root: Option<PathBuf>,
    /// The player count to print. Default: the largest.
    pub players: Option<u32>,
    /// Var overrides, each a name and the text of its value.
    pub vars: Vec<(String, String)>,
    /// Selectors, each `set` or `set/piece`. If there are any, only the selected pieces are rendered.
    pub only: Vec<String>,
    /// Whitens large fills.
    pub low_ink: bool,
    /// Turns every error that is not fatal into a warning.
    pub draft: bool,
    /// Lets [`Project::open`](super::Project::open) skip reading large image files that have not changed.
    pub image_cache: Option<ImageCache>,
    /// Overrides the manifest's `[print]` table, whose paper and margins give `[pages]` their size. Print the
    /// project with the same settings.
    pub print: PrintSettings,
}
