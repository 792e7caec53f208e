//! The geometry of flows: groups that lay their children out as a CSS flexbox does.
//!
//! Every length is in the units of the outermost flow. Nothing here knows of fonts or of templates: a text
//! is a callback that returns its size.

mod resize;
mod solver;
mod style;

pub(crate) use resize::Resizer;
pub(crate) use solver::{FlowArea, FlowSolution, FlowSolver, NodeId};
pub(crate) use style::{FlowDirection, FlowStyle, LengthUnits};
