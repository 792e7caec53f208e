//! Renders a piece and its template into a face, which every writer shares. Nothing here depends on paper.
//!
//! The steps form a one-way chain:
//!
//! | Module | Input → output |
//! |---|---|
//! | `template` | An SVG file → a `PreparedTemplate`, once for all pieces |
//! | `instance` | That template, filled in for a piece → an `InstantiatedTemplate` of typed nodes |
//! | `layout` | Those nodes → a `FaceLayout`, whose texts are positioned glyphs and whose flows are solved |
//! | `usvg_adapter` | That layout → a `Drawing` |
//!
//! `svg_renderer` runs the chain for one SVG, `renderer` for one face, `set_renderer` for one piece and
//! `pieces` for a game. Their results are kept in a [`RenderCache`].

pub(crate) mod built_in;
mod cache;
mod cache_table;
mod dependencies;
mod flow;
mod hash;
mod hidden_size;
mod icons;
mod ignored_objects;
mod image;
mod instance;
mod layout;
mod net;
mod piece_image;
mod pieces;
mod rendered;
mod renderer;
mod resources;
mod set_renderer;
mod surface;
mod svg;
mod svg_renderer;
mod template;
mod uniform;
mod unused_back_fields;
mod usvg_adapter;
mod value_hash;

pub(crate) use cache::RenderCache;
pub(crate) use icons::IMAGE_EXTENSIONS;
pub(crate) use pieces::render_game;
pub(crate) use rendered::{
    Face, PositionedText, RenderedPiece, TextSize, add_piece_to_diagnostic, format_text_name,
    group_by_pile,
};
pub(crate) use renderer::FaceRenderer;

pub(crate) use crate::text::{Caption, Shaper};
