//! The settings that the page can change. None of them is saved.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The page's selection of a game, a player count and var values.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Overrides {
    /// An index into the list of games.
    #[serde(rename = "game")]
    pub game_index: usize,
    pub players: Option<u32>,
    /// The text of each value, as for `--var`.
    pub vars: IndexMap<String, String>,
}
