//! Redraws any face to use little ink, without losing a difference in colour.
//!
//! A large area fades to a tint, and keeps its full colour in a band along its edge and in a halo around each
//! light node on it. White text and lines take that colour instead of a halo. The result depends only on the face.
//!
//! Lengths are in millimetres, and areas in square millimetres.

mod backdrop;
mod band;
mod color;
mod converter;
mod figure;
mod painted_text;
mod raster_node;

use std::sync::Arc;

use rayon::prelude::*;

use crate::concurrency::Memo;
use crate::face::RenderedPiece;
use converter::{ConversionCache, convert_face};

pub(crate) fn convert_to_low_ink(pieces: &mut [RenderedPiece]) {
    let converted_faces = Memo::default();
    let cache = ConversionCache::default();
    pieces.par_iter_mut().for_each(|piece| {
        for face in piece.iter_faces_mut() {
            // Faces that look the same may have different inputs, and each keeps its own input fingerprint.
            let key = (face.compute_fingerprint(), face.input_fingerprint);
            *face = converted_faces.get_or_compute(key, || Arc::new(convert_face(face, &cache)));
        }
    });
}
