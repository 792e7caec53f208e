//! A run of paths, and its conversion to drawing nodes.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::diagnostics::{Diagnostic, Source};
use crate::drawing::{Color, Node, paint_plain_path};
use crate::face::svg::{create_path_error, parse_path};
use crate::geometry::to_skia;

/// Starts the id of a placeholder. No drawing program starts an id with it.
pub(super) const ID_PREFIX: char = '¤';
const PATHS_PER_TASK: usize = 1024;

/// Adjacent `<path>` elements that differ only in `d` and in the colour of their `fill`.
pub(crate) struct PathRun {
    /// The bytes of the source from the first element to the last.
    pub(super) range: Range<usize>,
    /// The markup of the first element's attributes, except `d` and `id`.
    pub(super) attributes: String,
    pub(super) paths: Vec<RunPath>,
}

pub(super) struct RunPath {
    /// The bytes of the source that hold the value of `d`.
    pub data: Range<usize>,
    /// Either every path of a run has one, or none does.
    pub fill: Option<Color>,
}

impl PathRun {
    /// The index of the run whose placeholder has `id`.
    pub(crate) fn parse_id(id: &str) -> Option<usize> {
        id.strip_prefix(ID_PREFIX)?.parse().ok()
    }

    /// Gives each path the paint that usvg resolved for `placeholder`. Appends an error to `diagnostics` for
    /// each path whose data in `source` is invalid.
    pub(crate) fn paint_paths(
        &self,
        placeholder: &usvg::Path,
        source: &Arc<Source>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Node> {
        let paint_chunk = |paths: &[RunPath]| {
            let mut nodes = Vec::with_capacity(paths.len());
            let mut errors = Vec::new();
            for path in paths {
                let data = &source.text[path.data.clone()];
                let Some(outline) = parse_path(data) else {
                    let span = source.get_span(path.data.clone());
                    errors.push(create_path_error(data.trim()).set_default_span(&span));
                    continue;
                };
                if let Some(outline) = to_skia(&outline) {
                    nodes.extend(paint_plain_path(placeholder, &outline, path.fill));
                }
            }
            (nodes, errors)
        };
        let chunks: Vec<_> = self
            .paths
            .par_chunks(PATHS_PER_TASK)
            .map(paint_chunk)
            .collect();
        let mut nodes = Vec::with_capacity(self.paths.len());
        for (chunk_nodes, errors) in chunks {
            nodes.extend(chunk_nodes);
            diagnostics.extend(errors);
        }
        nodes
    }
}
