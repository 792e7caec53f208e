//! Content streams: the operators that draw a page, a form or a pattern's cell.

mod pattern;
mod shape;
mod writer;

pub(crate) use writer::{ContentWriter, EncodingContext};
