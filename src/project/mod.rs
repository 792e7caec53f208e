//! Turns a game's files into a rendered and checked [`Project`]: the first half of every command.
//!
//! | Phase | Input → output | A reload reuses |
//! |---|---|---|
//! | Load | Files → a `LoadedGame`, which is the game at each player count | Nothing |
//! | Render | That game → the faces of each selected piece | Each face whose inputs are unchanged |
//! | Check | Both → diagnostics | The result of each reused face that had none |
//!
//! A [`ProjectCache`] carries that work from one load to the next, and never changes a result.

mod cache;
mod discovery;
mod face_map;
mod load;
mod options;
mod pipeline;
mod selection;
#[cfg(test)]
mod tests;

pub(crate) use cache::ProjectCache;
pub(crate) use discovery::find_games;
pub(crate) use load::LoadedGame;
pub use options::Options;
pub use pipeline::Project;
