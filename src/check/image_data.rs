//! Finds raster images whose pixel data is corrupt.
//!
//! Loading a game reads only their headers. Only `punchboard check` runs this check, because the commands that
//! write images decode them then, with the same errors.

use rayon::prelude::*;

use crate::diagnostics::Diagnostic;
use crate::face::FaceRenderer;

/// Decodes each raster image that `renderer` has loaded.
pub(crate) fn check_image_data(renderer: &FaceRenderer) -> Vec<Diagnostic> {
    let images = renderer.list_raster_images().into_par_iter();
    images
        .filter_map(|image| image.validate_pixels().err())
        .collect()
}
