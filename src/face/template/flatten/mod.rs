//! Rewrites a document that usvg would misread as one that it reads correctly.
//!
//! The result has no style sheet, no `var()`, no CSS transform and no `<use>` of another file: each element
//! carries its own converted declarations, and the targets of clones are copied in. A document that needs
//! none of this is not rewritten.

mod copies;
mod detect;
mod properties;
mod writer;

pub(crate) use copies::LinkedSvg;
pub(crate) use detect::{MisreadStyles, needs_flattening};
pub(crate) use writer::flatten_document;
