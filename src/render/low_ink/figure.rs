//! Converts a figure: the consecutive fills and strokes of one path.

use kurbo::{BezPath, ParamCurve as _, Shape as _};

use super::backdrop::{Backdrop, MIN_SHAPE_CONTRAST, Region};
use super::band::{BAND_WIDTH, GraphicsState, close_subpaths, draw_shape_halo, restyle_stroke};
use super::color::{composite_color, get_mean_color, recolor_shape, tint_color, tint_paint};
use super::converter::LowInkConverter;
use crate::drawing::{BLACK, FillRule, Node, Shape, StrokeStyle, Style, WHITE, to_rect};
use crate::geometry::{Outline, to_kurbo};

/// A larger fill is tinted.
pub(super) const MAX_DETAIL_AREA: f64 = 40.0;
/// A wider stroke, such as a road, is tinted like a fill.
const MAX_LINE_WIDTH: f64 = 2.0;
/// The width of the halo around a light shape.
const HALO_WIDTH: f64 = 0.25;
/// A halo would show through a more transparent shape.
const MIN_HALO_ALPHA: u8 = 128;
/// The smallest QR code has about 110 runs of dark modules.
const MIN_BARCODE_BAR_COUNT: usize = 64;

impl LowInkConverter<'_> {
    /// `shapes` have the same path, and there is at least one.
    pub(super) fn convert_figure(&mut self, shapes: &[&Shape], state: &GraphicsState) -> Vec<Node> {
        let is_fill = |shape: &Shape| matches!(shape.style, Style::Fill(_));
        let has_fill = shapes.iter().any(|shape| is_fill(shape));
        let first_stroke = shapes.iter().find(|shape| !is_fill(shape));
        let outermost = first_stroke.unwrap_or(&shapes[0]);
        let backdrop = self.find_figure_backdrop(outermost, has_fill, state);
        let color = get_mean_color(&outermost.paint);
        let stroke_width = get_stroke_width(outermost, state);

        let is_line = !has_fill && shapes.len() == 1 && stroke_width <= MAX_LINE_WIDTH;
        if is_line && let Some(replacement) = backdrop.replace_white(color) {
            return vec![recolor_shape(outermost, replacement)];
        }
        let mut nodes = Vec::new();
        if color.alpha() >= MIN_HALO_ALPHA && backdrop.hides_color(color, MIN_SHAPE_CONTRAST) {
            let width = HALO_WIDTH / state.get_mm_per_unit();
            nodes.extend(draw_shape_halo(outermost, backdrop.original, width));
        }
        // A stroke under a fill outlines it, as in text on a path, and is all that sets it off.
        let is_outlined = has_fill && !is_fill(shapes[0]);
        for shape in shapes {
            match &shape.style {
                Style::Fill(rule) => {
                    let border_inset = if is_outlined { 0.0 } else { stroke_width / 2.0 };
                    nodes.extend(self.convert_fill(shape, *rule, border_inset, backdrop, state));
                }
                Style::Stroke(_) if is_outlined => nodes.push(Shape::clone(shape).into()),
                Style::Stroke(style) => {
                    nodes.extend(self.convert_stroke(shape, style, backdrop, state));
                }
            }
        }
        nodes
    }

    fn find_figure_backdrop(
        &self,
        shape: &Shape,
        has_fill: bool,
        state: &GraphicsState,
    ) -> Backdrop {
        if has_fill {
            let bounds = state.get_visible_bounds(to_rect(shape.path.bounds()));
            return self.backdrops.find_backdrop(bounds.center());
        }
        // A frame does not lie on what is at its centre.
        let midpoints: Vec<_> = to_kurbo(&shape.path)
            .segments()
            .map(|segment| state.transform * segment.eval(0.5))
            .collect();
        self.backdrops.find_main_backdrop(&midpoints)
    }

    fn convert_fill(
        &mut self,
        shape: &Shape,
        rule: FillRule,
        border_inset: f64,
        backdrop: Backdrop,
        state: &GraphicsState,
    ) -> Vec<Node> {
        let path = state.transform * close_subpaths(&shape.path);
        let visible_bounds = path.bounding_box().intersect(state.clip_bounds);
        let is_large = path.area().abs().min(visible_bounds.area()) > MAX_DETAIL_AREA;
        let is_tinted = is_large && get_mean_color(&shape.paint) != WHITE && !is_barcode(shape);
        self.add_shape_region(shape, &path, is_tinted, backdrop, state);
        if !is_tinted {
            return vec![shape.clone().into()];
        }
        let tint = Shape {
            paint: tint_paint(&shape.paint),
            ..shape.clone()
        };
        vec![tint.into(), state.draw_band(shape, rule, border_inset)]
    }

    fn convert_stroke(
        &mut self,
        shape: &Shape,
        style: &StrokeStyle,
        backdrop: Backdrop,
        state: &GraphicsState,
    ) -> Vec<Node> {
        let width = get_stroke_width(shape, state);
        let is_tinted = width > MAX_LINE_WIDTH;
        // Nothing legible fits on a thinner stroke.
        if width > 2.0 * BAND_WIDTH && style.dashes.is_empty() {
            let path = state.transform * to_kurbo(&shape.path);
            self.add_shape_region(shape, &path, is_tinted, backdrop, state);
        }
        if !is_tinted {
            return vec![shape.clone().into()];
        }
        let tint = tint_paint(&shape.paint);
        if !get_mean_color(&shape.paint).is_opaque() {
            // A translucent tint could not cover the middle of the stroke.
            return vec![restyle_stroke(shape, style, tint, 0.0)];
        }
        let extra_width = -2.0 * BAND_WIDTH / state.get_mm_per_unit();
        vec![
            shape.clone().into(),
            restyle_stroke(shape, style, tint, extra_width),
        ]
    }

    /// Records `shape`, painted over `backdrop`. `path` is its path in the face's coordinates.
    fn add_shape_region(
        &mut self,
        shape: &Shape,
        path: &BezPath,
        is_tinted: bool,
        backdrop: Backdrop,
        state: &GraphicsState,
    ) {
        let color = get_mean_color(&shape.paint);
        let converted_color = if is_tinted { tint_color(color) } else { color };
        let width = get_stroke_width(shape, state);
        let bounds = path.bounding_box().inset(width / 2.0);
        self.backdrops.add_region(Region {
            bounds: bounds.intersect(state.clip_bounds),
            edges: Outline::flatten_path(path),
            stroke_width: (width > 0.0).then_some(width),
            backdrop: Backdrop {
                original: composite_color(color, state.opacity, backdrop.original),
                converted: composite_color(converted_color, state.opacity, backdrop.converted),
            },
        });
    }
}

/// Whether `shape` is many black bars of one height, as a QR code is. A scanner cannot read their outlines.
fn is_barcode(shape: &Shape) -> bool {
    if get_mean_color(&shape.paint) != BLACK {
        return false;
    }
    let path = to_kurbo(&shape.path);
    let edges = path.segments().map(|edge| edge.end() - edge.start());
    let sides: Vec<_> = edges.filter(|edge| edge.y != 0.0).collect();
    sides.len() >= 2 * MIN_BARCODE_BAR_COUNT
        && sides
            .iter()
            .all(|side| side.x == 0.0 && side.y.abs() == sides[0].y.abs())
}

/// In millimetres. It is 0 for a fill.
fn get_stroke_width(shape: &Shape, state: &GraphicsState) -> f64 {
    match &shape.style {
        Style::Fill(_) => 0.0,
        Style::Stroke(style) => f64::from(style.stroke.width) * state.get_mm_per_unit(),
    }
}
