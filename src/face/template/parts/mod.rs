//! Replaces each `{% include %}` and `{% import %}` with the file that it names, before a template is prepared.
//!
//! Every later step sees one document, so a part's labels, texts and static fragments work as the
//! template's own do. Each line of that document maps back to the file and line that it came from.

mod attributes;
mod document;
mod expander;
mod links;
mod names;
mod statement;

pub(crate) use expander::{ExpandedTemplate, expand_parts};
