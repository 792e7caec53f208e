//! Serializes a document as plain SVG: labels become placeholders, and editor data is removed.

mod attributes;
mod editor_fixes;
mod elements;
mod flows;
mod image_frame;
mod predicates;
mod rewriter;

pub(crate) use elements::rewrite_document;
pub(crate) use rewriter::RewriteOptions;
