//! Finds the shapes that are text. Text with a stroke or a gradient is a path, followed by its invisible run.
//!
//! A stroke that lies under its fill may come earlier, with the strokes of the other runs of its text.

use std::collections::HashMap;

use crate::drawing::{GlyphRun, Node, Shape, Style, to_rect};

#[derive(Clone)]
pub(super) struct PaintedRun<'a> {
    pub run: &'a GlyphRun,
    /// The fill and the strokes of its glyphs, in paint order.
    pub shapes: Vec<&'a Shape>,
    /// The index of the chunk that has the first of `shapes`.
    pub first_chunk_index: usize,
}

/// Returns the run that each chunk paints, by the chunk's index. A chunk is one node, or shapes with one path.
pub(super) fn find_painted_runs<'a>(chunks: &[&'a [Node]]) -> HashMap<usize, PaintedRun<'a>> {
    let mut runs = HashMap::new();
    if !chunks
        .iter()
        .any(|chunk| matches!(chunk, [Node::Text(_, None)]))
    {
        return runs;
    }
    let mut stroke_indices = HashMap::new();
    for (index, [chunk, next]) in chunks.array_windows().enumerate() {
        let Node::Shape(shape) = &chunk[0] else {
            continue;
        };
        let bounds = shape.path.bounds();
        let key = [bounds.left(), bounds.top(), bounds.right(), bounds.bottom()].map(f32::to_bits);
        if let [Node::Text(run, None)] = next
            && run.estimate_bounds().contains_rect(to_rect(bounds))
        {
            let indices: Vec<_> = stroke_indices
                .remove(&key)
                .into_iter()
                .chain([index])
                .collect();
            let nodes = indices.iter().flat_map(|index| chunks[*index]);
            let painted = PaintedRun {
                run,
                shapes: nodes.filter_map(as_shape).collect(),
                first_chunk_index: indices[0],
            };
            runs.extend(indices.into_iter().map(|index| (index, painted.clone())));
        } else if chunk.len() == 1 && matches!(shape.style, Style::Stroke(_)) {
            stroke_indices.insert(key, index);
        }
    }
    runs
}

pub(super) fn as_shape(node: &Node) -> Option<&Shape> {
    match node {
        Node::Shape(shape) => Some(shape),
        _ => None,
    }
}
