//! Punchboard turns a board game's manifest into print-ready sheets.
//!
//! [`Project::open`] reads, draws and checks a game, and [`PrintRun`] lays it out and makes its PDF.
//! Whatever goes wrong is a [`Report`] of [`Diagnostic`]s, which are plain data.
//!
//! ```
//! use punchboard::{Options, PrintOptions, PrintRun, Project};
//!
//! let options = Options { players: Some(3), ..Options::default() };
//! let project = Project::open("components/et", &options)?;
//! assert_eq!(project.game().set("bicycles").map(|set| set.total()), Some(3));
//! for warning in project.report.iter() {
//!     eprintln!("{}", warning.to_human(false));
//! }
//!
//! let mut bytes = Vec::new();
//! PrintRun::new(&project, &PrintOptions::default())?.pdf()?.write(&mut bytes)?;
//! assert!(bytes.starts_with(b"%PDF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A game need not be on disk. [`Project::open_files`] reads it from any [`FileSource`]:
//!
//! ```
//! use punchboard::{Files, MemorySource, Options, Project};
//!
//! let source = MemorySource::default().with_file("game.toml", "game.name = 'Tiny'\ndisks.coin.count = 4");
//! let project = Project::open_files(Files::from_memory(source), &Options::default())?;
//! assert_eq!(project.game().set("coin").map(|set| set.total()), Some(4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`game`] lists the components, [`mod@print`] has the sheet settings, and [`export`] writes images and other
//! formats.
//!
//! The default feature `cli` adds the command line, the preview server and the download of linked sheets.
//! With `default-features = false`, the library has no argument parser and no network code.

#![warn(missing_docs, unnameable_types)]
#![cfg_attr(
    not(feature = "cli"),
    allow(
        dead_code,
        unused_imports,
        reason = "the commands use internals that the library does not"
    )
)]

#[cfg(feature = "cli")]
pub mod cli;
pub mod diagnostics;
pub mod export;
pub mod game;
pub mod geometry;
pub mod input;
pub mod print;

mod check;
mod concurrency;
mod drawing;
mod expr;
mod face;
mod git;
mod limits;
mod manifest;
mod output;
mod project;
mod record;
mod render;
mod sheet;
mod strings;
mod svg;
mod text;

#[cfg(feature = "cli")]
mod changes;
#[cfg(feature = "cli")]
mod preview;
#[cfg(feature = "cli")]
mod starter;
#[cfg(feature = "cli")]
mod stats;
#[cfg(feature = "cli")]
mod watch;

pub use diagnostics::{Diagnostic, Report};
pub use input::{FileSource, Files, MemorySource};
pub use print::{PrintOptions, PrintRun};
pub use project::{Options, Project};
