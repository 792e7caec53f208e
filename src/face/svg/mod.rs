//! The parts of SVG that are needed before usvg runs, because usvg keeps them private or drops them.
//!
//! `normalize` resolves the CSS that affects geometry, once, so that `geometry` reads only attributes.

mod bounds;
pub(crate) mod css;
mod element;
mod geometry;
mod length;
mod normalize;
mod references;
mod style;
mod validate;

pub(crate) use bounds::BoundsReader;
pub(crate) use element::{
    DIFF_ATTRIBUTE, SVG_NAMESPACE, XLINK_NAMESPACE, get_box_id, get_external_target, get_href,
    get_href_id, get_name, is_definition, is_external_image, is_graphics_element, iter_text,
    parse_url_id,
};
pub(crate) use geometry::{CoordinateSpace, Viewport, is_off_page, parse_path};
pub(crate) use length::{INITIAL_FONT_SIZE, parse_font_size, parse_length, resolve_font_sizes};
pub(crate) use normalize::{
    FONT_SIZES_ATTRIBUTE, TRANSFORM_PROPERTIES, apply_edits, create_attribute_edit,
    normalize_geometry,
};
pub(crate) use references::{
    IdMap, collect_ids, has_effect, is_simple_clip, iter_references, reject_long_reference_chains,
};
pub(crate) use style::{Cascade, Declarations, find_font_size};
pub(crate) use validate::{create_path_error, validate_element};
