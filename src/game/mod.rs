//! Resolves a manifest for one player count into sets, pieces and copies.
//!
//! Every default is applied, and every count is a number. Only the placeholders that depend on a face
//! are left to fill in. Nothing here knows of SVG templates or of paper.

mod back_fields;
mod board;
mod compiled_set;
mod compiled_table;
mod deck;
mod dimensions;
mod each;
mod geometry_values;
mod ids;
mod model;
mod net;
mod piece;
mod piece_attributes;
mod piece_names;
mod placeholders;
mod quantity;
mod resolver;
mod rows;
mod set_resolver;
mod sheet_options;
mod size_field;
pub(crate) mod template_context;
#[cfg(test)]
mod testing;
mod tile_paths;

pub(crate) use back_fields::resolve_back_fields;
pub use model::{Game, Set};
pub(crate) use net::{Net, Panel, PanelRole};
pub use piece::Piece;
pub(crate) use piece::{BACK_PREFIX, Back, is_private};
pub(crate) use piece_attributes::create_piece_record;
pub(crate) use quantity::to_copy_count;
pub(crate) use resolver::Resolver;

pub use crate::manifest::Kind;
