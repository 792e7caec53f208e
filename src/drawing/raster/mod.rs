//! Rasterizes drawings with tiny-skia, and effects with resvg.

mod effect;
mod glyph_cache;
mod image;
mod image_cache;
mod layer;
mod layer_cache;
mod rasterizer;
mod shape;

pub(crate) use rasterizer::Rasterizer;
pub(crate) use tiny_skia::Pixmap;

pub(crate) use super::encode::{
    encode_jpeg, encode_opaque_jpeg, encode_png, encode_png_bands, is_opaque, split_alpha,
};
pub(crate) use super::jpeg_runs::JpegRunEncoder;
pub(crate) use super::pixmap::{
    Background, WHITE_PIXEL, composite_pixel, create_pixmap, get_pixels_mut,
};
