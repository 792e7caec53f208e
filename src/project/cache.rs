//! The per-face work that one load of a game hands to the next: rendering, checks and low ink conversion.
//!
//! No diagnostic of a check is cached, because it points at a row of data, which may move.

use std::collections::HashSet;
use std::sync::Arc;

use super::face_map::FaceMap;
use crate::check;
use crate::diagnostics::Report;
use crate::face::{Face, RenderCache, RenderedPiece};
use crate::geometry::Length;

/// Makes a reload render only the faces that changed. The default is empty. Use one for each game.
#[derive(Default)]
pub(crate) struct ProjectCache {
    pub(super) render_cache: RenderCache,
    /// The safe margin with which each face passed its checks.
    passed_faces: FaceMap<Length>,
    low_ink_faces: FaceMap<Arc<Face>>,
}

impl ProjectCache {
    /// Returns the number of faces that the last load rendered, as opposed to finding them in the cache.
    #[cfg(test)]
    pub(crate) fn get_rendered_face_count(&self) -> usize {
        self.render_cache.get_rendered_face_count()
    }

    /// Checks the faces of `pieces`, except those that passed in an earlier load.
    pub(super) fn check_faces(&mut self, pieces: &[RenderedPiece], report: &mut Report) {
        self.passed_faces.remove_dropped_faces();
        let needs_check = |piece: &&RenderedPiece| {
            piece
                .iter_faces()
                .any(|face| self.passed_faces.get_value(face) != Some(&piece.set.safe))
        };
        let unchecked_pieces: Vec<RenderedPiece> =
            pieces.iter().filter(needs_check).cloned().collect();
        let mut face_report = Report::default();
        check::check_faces(&unchecked_pieces, &mut face_report);

        let failed_paths: HashSet<&String> = face_report
            .iter()
            .flat_map(|diagnostic| &diagnostic.pieces)
            .collect();
        for piece in &unchecked_pieces {
            if !failed_paths.contains(&piece.set.format_piece_path(&piece.piece)) {
                piece
                    .iter_faces()
                    .for_each(|face| self.passed_faces.set_value(face, piece.set.safe));
            }
        }
        report.extend(face_report);
        check::check_backs(pieces, report);
    }

    /// Replaces each face of `pieces` with its low ink version.
    pub(super) fn convert_to_low_ink(&mut self, pieces: &mut [RenderedPiece]) {
        self.low_ink_faces.remove_dropped_faces();
        let has_new_face = |piece: &&RenderedPiece| {
            piece
                .iter_faces()
                .any(|face| self.low_ink_faces.get_value(face).is_none())
        };
        let new_pieces: Vec<&RenderedPiece> = pieces.iter().filter(has_new_face).collect();
        let mut converted_pieces: Vec<RenderedPiece> =
            new_pieces.iter().copied().cloned().collect();
        crate::render::convert_to_low_ink(&mut converted_pieces);

        let original_faces = new_pieces.into_iter().flat_map(RenderedPiece::iter_faces);
        let converted_faces = converted_pieces.iter().flat_map(RenderedPiece::iter_faces);
        for (original, converted) in original_faces.zip(converted_faces) {
            self.low_ink_faces.set_value(original, converted.clone());
        }
        for face in pieces.iter_mut().flat_map(RenderedPiece::iter_faces_mut) {
            *face = self
                .low_ink_faces
                .get_value(face)
                .expect("every face has been converted")
                .clone();
        }
    }
}
