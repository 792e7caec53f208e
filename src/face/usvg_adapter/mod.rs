//! Converts a face layout to a drawing, with usvg resolving order, transforms, clips and paint.
//!
//! A usvg tree can only be parsed, not constructed. So `writer` replaces each text, image and fragment
//! with a placeholder whose id is a marker, and `reader` substitutes the real content. usvg thus shapes no
//! text and parses no image for each piece. The markers are known only inside this module.

mod adapter;
mod color_glyphs;
mod fonts;
mod markers;
mod parser;
mod reader;
mod svg_glyph;
mod text_path;
mod visibility;
mod writer;

pub(crate) use adapter::{RenderedSvg, UsvgAdapter};
