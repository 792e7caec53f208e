//! The order in which exports list pieces, and the stems of their file names.

use std::sync::Arc;

use crate::face::{Face, RenderedPiece};
use crate::project::Project;
use crate::strings;

pub(super) const SIDE_NAMES: [&str; 2] = ["front", "back"];

pub(super) fn group_by_set(project: &Project) -> impl Iterator<Item = &[RenderedPiece]> {
    project
        .rendered_pieces
        .chunk_by(|a, b| a.set.key == b.set.key)
}

/// Repeats each of `pieces` once for each of its copies.
pub(super) fn list_copies<'a>(
    pieces: impl IntoIterator<Item = &'a RenderedPiece>,
) -> Vec<&'a RenderedPiece> {
    pieces
        .into_iter()
        .flat_map(|rendered| std::iter::repeat_n(rendered, rendered.copy_count))
        .collect()
}

/// Returns `<set>/<piece>`. Both components are slugs, so a name cannot cause path traversal.
pub(super) fn format_stem(rendered: &RenderedPiece) -> String {
    format!(
        "{}/{}",
        strings::to_file_stem(&rendered.set.key),
        rendered.get_file_stem()
    )
}

/// Lists every face with its file stem, `<set>/<piece>.<side>`.
pub(super) fn list_faces(
    project: &Project,
) -> impl Iterator<Item = (String, &RenderedPiece, &Arc<Face>)> {
    project.rendered_pieces.iter().flat_map(|rendered| {
        rendered
            .iter_faces()
            .zip(SIDE_NAMES)
            .map(move |(face, side)| (format!("{}.{side}", format_stem(rendered)), rendered, face))
    })
}

/// Numbers `items` from 1, zero-padded so that file names sort in order.
pub(super) fn number_items<T>(
    items: impl ExactSizeIterator<Item = T>,
) -> impl Iterator<Item = (String, T)> {
    let digit_count = items.len().to_string().len().max(2);
    (1..)
        .map(move |number| format!("{number:0digit_count$}"))
        .zip(items)
}
