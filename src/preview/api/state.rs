//! The response of `/state`.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

use super::game::GameView;
use super::report::ReportView;
use crate::preview::overrides::Overrides;

/// The result of one load.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StateView<'a> {
    pub version: u64,
    /// The directory of each game that the page can select.
    #[serde(rename = "games")]
    pub game_directories: Vec<Cow<'a, str>>,
    #[serde(rename = "trial")]
    pub overrides: &'a Overrides,
    /// The load had a fatal error, so `game` is from the last load that had none.
    pub is_stale: bool,
    #[serde(rename = "problems")]
    pub report: ReportView<'a>,
    pub game: Option<GameView<'a>>,
}
