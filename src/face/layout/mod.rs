//! Lays out the texts and flows of an instantiated template.
//!
//! Afterwards each text is a list of positioned items, each flow is plain markup, and everything that
//! overflows has been reported. Paint is passed through untouched.

mod engine;
mod flow;
mod graphic;
mod nodes;
mod text;

pub(crate) use engine::{LayoutEngine, locate_diagnostic};
pub(crate) use nodes::{FaceLayout, LayoutNode, TextLayout};
