//! Walks a face in paint order, and converts its text. Each area becomes the backdrop of the nodes after it.

use std::sync::Arc;

use kurbo::Point;

use super::backdrop::{Backdrop, BackdropMap, MIN_TEXT_CONTRAST};
use super::band::{GraphicsState, draw_halo, draw_shape_halo};
use super::color::{compute_luminance, find_text_color, get_mean_color, recolor_shape};
use super::painted_text::{PaintedRun, as_shape, find_painted_runs};
use crate::concurrency::Memo;
use crate::drawing::{Color, Drawing, Effect, GlyphRun, Node, Paint, Shape};
use crate::face::Face;

/// The width of the halo around light text, as a fraction of the font size.
const TEXT_HALO_RATIO: f64 = 0.12;
/// Large text needs no wider halo.
const MAX_TEXT_HALO_WIDTH: f64 = 0.5;

/// Results that faces share, by fingerprint.
#[derive(Default)]
pub(super) struct ConversionCache {
    pub is_invisible_on_white: Memo<u64, bool>,
    /// Converted shared drawings, so that equal ones are stored once.
    shared_drawings: Memo<u64, Arc<Drawing>>,
}

pub(super) fn convert_face(face: &Face, cache: &ConversionCache) -> Face {
    let mut converter = LowInkConverter {
        backdrops: BackdropMap::new(face.outline.size.to_rect()),
        cache,
    };
    let state = GraphicsState::from_outline(&face.outline);
    Face {
        drawing: Arc::new(converter.convert_drawing(&face.drawing, &state, None)),
        without_ignored_objects: face
            .without_ignored_objects
            .as_ref()
            .map(|compared_face| Arc::new(convert_face(compared_face, cache))),
        ..face.clone()
    }
}

pub(super) struct LowInkConverter<'a> {
    pub backdrops: BackdropMap,
    pub cache: &'a ConversionCache,
}

/// Converted sibling nodes. The halos of consecutive text runs go under all of them, so that none covers a glyph.
#[derive(Default)]
struct NodeList {
    nodes: Vec<Node>,
    pending_text: Vec<Node>,
}

impl NodeList {
    /// Appends `nodes` above the text so far.
    fn append_nodes(&mut self, nodes: impl IntoIterator<Item = Node>) {
        self.nodes.append(&mut self.pending_text);
        self.nodes.extend(nodes);
    }

    fn append_text(&mut self, halo: Option<Node>, text: impl IntoIterator<Item = Node>) {
        self.nodes.extend(halo);
        self.pending_text.extend(text);
    }

    fn into_drawing(mut self) -> Drawing {
        self.append_nodes([]);
        Drawing::new(self.nodes)
    }
}

impl LowInkConverter<'_> {
    /// `faded_effect` is an effect with text. `drawing` is then the invisible copy of that text, which is drawn.
    fn convert_drawing<'d>(
        &mut self,
        drawing: &'d Drawing,
        state: &GraphicsState,
        mut faded_effect: Option<&'d Effect>,
    ) -> Drawing {
        let mut output = NodeList::default();
        let chunks: Vec<_> = drawing.get_nodes().chunk_by(have_same_path).collect();
        let painted_runs = find_painted_runs(&chunks);
        for (index, chunk) in chunks.iter().enumerate() {
            match &chunk[0] {
                Node::Shape(_) => {
                    let shapes: Vec<_> = chunk.iter().filter_map(as_shape).collect();
                    if let Some(painted) = painted_runs.get(&index) {
                        let is_first = index == painted.first_chunk_index;
                        self.convert_painted_text(&shapes, painted, is_first, state, &mut output);
                    } else {
                        output.append_nodes(self.convert_figure(&shapes, state));
                    }
                }
                Node::Text(run, color) => {
                    let color = color.or_else(|| Some(find_text_color(faded_effect?, run)));
                    self.convert_text(run, color, state, &mut output);
                }
                Node::Group(group) => {
                    let content_state = state.enter_group(group);
                    let content =
                        self.convert_drawing(&group.content, &content_state, faded_effect);
                    output.append_nodes([group.with_content(content).into()]);
                }
                Node::Shared(drawing) => {
                    let converted = self.convert_drawing(drawing, state, None);
                    let shared = self
                        .cache
                        .shared_drawings
                        .get_or_compute(converted.get_fingerprint(), || Arc::new(converted));
                    output.append_nodes([Node::Shared(shared)]);
                }
                node @ Node::Image(_) => {
                    output.append_nodes([self.convert_raster_node(node, false, state)]);
                }
                node @ Node::Effect(effect) => {
                    // The only siblings of an effect are the invisible copies of its text.
                    let has_text = drawing.get_nodes().len() > 1;
                    faded_effect = has_text.then_some(effect);
                    output.append_nodes([self.convert_raster_node(node, has_text, state)]);
                }
            }
        }
        output.into_drawing()
    }

    fn convert_text(
        &self,
        run: &Arc<GlyphRun>,
        color: Option<Color>,
        state: &GraphicsState,
        output: &mut NodeList,
    ) {
        let Some(color) = color else {
            return output.append_text(None, [Node::Text(run.clone(), None)]);
        };
        let backdrop = self.find_text_backdrop(run, state);
        let replacement = backdrop.replace_white(color);
        let needs_halo = replacement.is_none() && backdrop.hides_color(color, MIN_TEXT_CONTRAST);
        let halo = needs_halo
            .then(|| run.build_outline())
            .flatten()
            .map(|outline| draw_halo(outline, backdrop.original, get_halo_width(run, state)));
        let text = Node::Text(run.clone(), replacement.or(Some(color)));
        output.append_text(halo, [text]);
    }

    /// `shapes` are some of the shapes of `painted`, and are never tinted. A halo goes under the first ones.
    fn convert_painted_text(
        &self,
        shapes: &[&Shape],
        painted: &PaintedRun,
        is_first: bool,
        state: &GraphicsState,
        output: &mut NodeList,
    ) {
        let run = painted.run;
        let backdrop = self.find_text_backdrop(run, state);
        let color = get_mean_color(&painted.shapes[0].paint);
        // Synthetic bold is a fill and a stroke in one colour.
        let has_one_color = painted
            .shapes
            .iter()
            .all(|shape| matches!(shape.paint, Paint::Color(other) if other == color));
        if has_one_color && let Some(replacement) = backdrop.replace_white(color) {
            let recolored = shapes.iter().map(|shape| recolor_shape(shape, replacement));
            return output.append_text(None, recolored);
        }
        let get_luminance = |shape: &Shape| compute_luminance(get_mean_color(&shape.paint));
        let halo = painted
            .shapes
            .iter()
            .min_by(|left, right| get_luminance(left).total_cmp(&get_luminance(right)))
            .filter(|darkest| {
                is_first && backdrop.hides_color(get_mean_color(&darkest.paint), MIN_TEXT_CONTRAST)
            })
            .and_then(|darkest| {
                draw_shape_halo(darkest, backdrop.original, get_halo_width(run, state))
            });
        output.append_text(halo, shapes.iter().map(|shape| Shape::clone(shape).into()));
    }

    fn find_text_backdrop(&self, run: &GlyphRun, state: &GraphicsState) -> Backdrop {
        // The offset moves each point from a glyph's origin into its body.
        let points: Vec<_> = run
            .glyphs
            .iter()
            .map(|glyph| {
                let x = glyph.x + run.size * 0.2;
                let y = glyph.y - run.size * 0.3;
                state.transform * Point::new(x.into(), y.into())
            })
            .collect();
        self.backdrops.find_main_backdrop(&points)
    }
}

/// In the coordinates of `run`.
fn get_halo_width(run: &GlyphRun, state: &GraphicsState) -> f64 {
    (f64::from(run.size) * TEXT_HALO_RATIO).min(MAX_TEXT_HALO_WIDTH / state.get_mm_per_unit())
}

fn have_same_path(first: &Node, second: &Node) -> bool {
    matches!((first, second), (Node::Shape(first), Node::Shape(second)) if first.path == second.path)
}
