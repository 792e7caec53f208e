//! Fully resolved graphics: the one input of the PDF, SVG and raster writers.
//!
//! A [`Drawing`] holds paths, positioned glyphs and images, with no reference, style or unit left to
//! resolve. This stage knows nothing of games.

mod appearance;
mod clip;
mod color_profile;
mod coverage;
mod decode;
mod decode_png;
mod digest;
mod effect;
mod encode;
mod filter_digest;
mod font;
mod from_svg;
mod geometry;
mod jpeg_runs;
mod metadata;
mod node;
mod pixmap;
pub(crate) mod raster;
mod raster_image;
mod resample;
mod style;
mod text_paint;

pub(crate) use appearance::AppearanceHasher;
pub(crate) use coverage::{covers_area, has_translucency};
pub(crate) use effect::crop_effects;
pub(crate) use font::{Font, Glyph, GlyphRun, is_color_glyph};
pub(crate) use from_svg::{
    NoPlaceholders, PlaceholderResolver, convert_children, convert_raster_image, paint_plain_path,
};
pub(crate) use geometry::{
    UNIT_SQUARE, as_rect, get_max_scale, get_scale_factors, map_unit_square, round_to_pixel_corner,
    snap_to_pixels, to_rect,
};
pub(crate) use node::{Drawing, Effect, EffectKind, Group, Mask, Node, Paint, Pattern, Shape};
pub(crate) use raster_image::{ImageLoader, RasterImage};
pub(crate) use style::{BLACK, Gradient, MIN_OPACITY, StrokeStyle, Style, WHITE};
pub(crate) use text_paint::{has_underlay, paint_icon, paint_icon_underlay};
pub(crate) use tiny_skia::{ColorU8 as Color, FillRule, MaskType as MaskKind, Path};
pub(crate) use usvg::{BlendMode, SpreadMethod};
