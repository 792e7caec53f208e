//! Prepares an SVG, as a drawing program saved it, to be instantiated many times.
//!
//! `prepared` runs the steps: extract the tags, normalize the geometry, rewrite labels and editor data,
//! split off the static fragments, and compile. Nothing here depends on a piece or a font. Only `parts`, which
//! runs first, reads other files.
//!
//! `flatten` runs later, on filled-in markup, because a placeholder may hold CSS or the name of a file.

pub(crate) mod annotations;
mod field_names;
mod flatten;
mod fragments;
mod label;
mod label_layout;
mod page;
mod parts;
mod path_runs;
mod prepared;
mod rewrite;
mod tag_parser;
mod tags;
mod variables;

pub(crate) use flatten::{LinkedSvg, MisreadStyles, flatten_document, needs_flattening};
pub(crate) use parts::expand_parts;
pub(crate) use path_runs::PathRun;
pub(crate) use prepared::{PreparedTemplate, TemplateBody, TemplateRole};
pub(crate) use variables::{AttributeAccess, Variables};
