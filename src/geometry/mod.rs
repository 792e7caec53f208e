//! Lengths, sizes and cut lines, and conversions between the path types of the graphics libraries.

mod length;
mod outline;
mod path_conversion;
mod rotation;

pub use length::{Length, Size};
pub(crate) use outline::{Outline, Shape};
pub(crate) use path_conversion::{format_path_data, to_affine, to_kurbo, to_skia, to_transform};
pub(crate) use rotation::Rotation;
