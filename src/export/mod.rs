//! Exports a game as images, cut files, a virtual tabletop or a print shop order.
//!
//! [`Target::plan_export`] validates the export and lists its files, and [`ExportPlan::write_files`] renders
//! those that are outdated. An export changes either all of its files or none.
//!
//! ```no_run
//! use std::path::Path;
//!
//! use punchboard::export::{Bleed, Target};
//! # fn export(project: &punchboard::Project) -> Result<(), punchboard::Report> {
//!
//! let plan = Target::Svg(Bleed::Trimmed).plan_export(project, Path::new("output"))?;
//! let summary = plan.write_files()?;
//! println!("{} files written", summary.written.len());
//! # Ok(())
//! # }
//! ```

mod advice;
mod bleed;
mod cache_key;
mod cut;
mod output_image;
mod pieces;
mod plan;
mod png;
mod shop;
mod svg;
mod tabletop;
mod target;
mod tts;
mod vendor;
mod viewport;
mod vtt;
mod write;

pub use advice::{Advice, OrderItem};
pub use bleed::Bleed;
pub use output_image::ImageFormat;
pub use png::ImageSubject;
pub use target::Target;
pub use vendor::Shop;
pub use write::{ExportPlan, ExportSummary};
