//! The checks of text position: `past-cut`, `safe-zone`, and `overflow` of a clip region.
//!
//! Distances are in millimetres. They are measured from glyph outlines and not from line boxes, so that only
//! visible text is reported.

use std::cell::LazyCell;

use kurbo::{Line, ParamCurveNearest, Point, Rect};

use crate::diagnostics::{Code, Diagnostic};
use crate::drawing::to_rect;
use crate::face::{Face, PositionedText, format_text_name};
use crate::geometry::{Length, Outline, Shape};

/// A glyph may extend slightly past its line box, as a `j` does on the left.
const OVERHANG_TOLERANCE: f64 = 0.3;

/// Text that crosses the cut by less than this only touches it.
const CUT_TOLERANCE: f64 = 0.05;

pub(crate) fn check_text_bounds(
    face: &Face,
    safe_margin: Length,
) -> impl Iterator<Item = Diagnostic> {
    let edge_diagnostics = find_clearances(face, safe_margin).filter_map(move |(text, clearance)| {
        // Its position follows from an error that has been reported.
        if text.has_overflow || clearance < -CUT_TOLERANCE && is_truncated(text, face) {
            return None;
        }
        let name = format_text_name(text.field_names.as_deref());
        let diagnostic = match text.field_names {
            Some(_) if clearance < -CUT_TOLERANCE => {
                Diagnostic::new(Code::PastCut, format!("{name} runs past the cut")).add_hint(
                    "shorten it, or put it in a box with a height (`shape-inside`), where it shrinks to fit",
                )
            }
            // Static text that crosses the cut is an intentional pattern.
            None if clearance < 0.0 => return None,
            _ => Diagnostic::new(Code::SafeZone, format!("{name} comes within {safe_margin} of the cut"))
                .add_hint("move it inwards, or set a smaller `safe` for the set"),
        };
        // The excerpt goes in a hint, so that one template error is deduplicated across pieces.
        let excerpt =
            text.runs.first().map_or("", |(run, _)| &run.text).replace(['\u{fffc}', '\u{2060}', '\u{ad}'], "");
        Some(
            diagnostic
                .set_default_span(&text.span)
                .add_hint(format!("here it reads “{}”", &excerpt[..excerpt.floor_char_boundary(80)])),
        )
    });
    edge_diagnostics.chain(
        face.texts
            .iter()
            .filter_map(|text| check_clip_region(text, face)),
    )
}

/// Reports text from a field that is truncated by a clip or filter region inside the piece.
fn check_clip_region(text: &PositionedText, face: &Face) -> Option<Diagnostic> {
    (!text.has_overflow && is_truncated(text, face)).then(|| {
        let name = format_text_name(text.field_names.as_deref());
        Diagnostic::new(
            Code::Overflow,
            format!("{name} is cut off by a clip or a filter's region"),
        )
        .set_default_span(&text.span)
        .add_hint("enlarge or release the clip, or put the text in a box, where it shrinks to fit")
    })
}

fn is_truncated(text: &PositionedText, face: &Face) -> bool {
    let Some(clip_region) = text.clip_region.filter(|_| text.field_names.is_some()) else {
        return false;
    };
    let clip_region = clip_region.inflate(OVERHANG_TOLERANCE, OVERHANG_TOLERANCE);
    let piece_bounds = face.outline.size.to_rect();
    // Only the outlines of a line that is near the edge of the clip are built.
    let runs_near_edge = text.runs.iter().filter(|(_, line_box)| {
        let overhang = line_box.height() / 2.0;
        let bounds = line_box.inflate(overhang, overhang);
        !clip_region.contains_rect(text.transform.transform_rect_bbox(bounds))
    });
    let mut run_bounds = runs_near_edge.filter_map(|(run, _)| {
        Some(
            text.transform
                .transform_rect_bbox(to_rect(run.build_outline()?.bounds())),
        )
    });
    !clip_region.contains_rect(piece_bounds)
        && run_bounds.any(|bounds| !clip_region.contains_rect(bounds))
}

/// Returns the texts of `face` that lie within `safe_margin` of its outline.
pub(crate) fn find_text_in_safe_margin(
    face: &Face,
    safe_margin: Length,
) -> impl Iterator<Item = &PositionedText> {
    find_clearances(face, safe_margin)
        .filter(|(text, clearance)| text.field_names.is_some() || *clearance >= 0.0)
        .map(|(text, _)| text)
}

/// Returns each text within `safe_margin` of the cut, with its distance, which is negative past the cut.
fn find_clearances(
    face: &Face,
    safe_margin: Length,
) -> impl Iterator<Item = (&PositionedText, f64)> {
    let cut_line = CutLine::new(&face.outline);
    let safe_margin = (safe_margin.to_mm() - OVERHANG_TOLERANCE).max(0.0);
    face.texts.iter().filter_map(move |text| {
        let get_box_clearance = |bounds: Rect| {
            let corners = [
                (bounds.x0, bounds.y0),
                (bounds.x1, bounds.y0),
                (bounds.x0, bounds.y1),
                (bounds.x1, bounds.y1),
            ];
            corners
                .map(|corner| cut_line.get_clearance(text.transform * Point::from(corner)))
                .into_iter()
                .fold(f64::MAX, f64::min)
        };
        // Skip the glyphs of lines that are far from the edge. A custom outline may be concave, so the
        // corners of a line box prove nothing there.
        let runs_near_edge = text.runs.iter().filter(|(_, line_box)| {
            get_box_clearance(*line_box) < safe_margin
                || matches!(face.outline.shape, Shape::Custom(_))
        });
        let glyphs =
            runs_near_edge.flat_map(|(run, _)| run.glyphs.iter().map(move |glyph| (run, glyph)));
        let glyph_clearances = glyphs.filter_map(|(run, glyph)| {
            let outline = run.font.get_outline(glyph.id)?;
            let transform = run.get_glyph_transform(glyph);
            (get_box_clearance(to_rect(outline.bounds().transform(transform)?)) < safe_margin).then(
                || {
                    let transform = text.transform * crate::geometry::to_affine(transform);
                    outline
                        .points()
                        .iter()
                        .map(|point| {
                            cut_line.get_clearance(
                                transform * Point::new(point.x.into(), point.y.into()),
                            )
                        })
                        .fold(f64::MAX, f64::min)
                },
            )
        });
        // An icon seldom fills the corners of its box.
        let icon_clearances = text
            .icon_bounds
            .iter()
            .map(|icon| get_box_clearance(icon.inset(-icon.height() * 0.15)));
        Some((
            text,
            glyph_clearances
                .chain(icon_clearances)
                .reduce(f64::min)
                .filter(|clearance| *clearance < safe_margin)?,
        ))
    })
}

type LazyEdges<'a> = LazyCell<Vec<Line>, Box<dyn FnOnce() -> Vec<Line> + 'a>>;

/// An outline, with the line segments that approximate it. Rectangles and circles never need them.
struct CutLine<'a> {
    outline: &'a Outline,
    edges: LazyEdges<'a>,
}

impl<'a> CutLine<'a> {
    fn new(outline: &'a Outline) -> Self {
        Self {
            outline,
            edges: LazyCell::new(Box::new(|| Outline::flatten_path(&outline.to_path()))),
        }
    }

    /// Returns the distance from `point` to the outline: positive inside, and negative outside.
    fn get_clearance(&self, point: Point) -> f64 {
        let bounds = self.outline.size.to_rect();
        let corner = match self.outline.shape {
            Shape::Rect { corner } => corner.to_mm(),
            Shape::Circle if bounds.width() == bounds.height() => bounds.width() / 2.0,
            _ => {
                let edges = &*self.edges;
                let distance = edges
                    .iter()
                    .map(|edge| edge.nearest(point, 1e-6).distance_sq)
                    .fold(f64::MAX, f64::min)
                    .sqrt();
                return if Outline::encloses_point(edges, point) {
                    distance
                } else {
                    -distance
                };
            }
        };
        // The signed distance function of a rounded rectangle. A circle is one whose corners meet.
        let center_offset = point - bounds.center();
        let x = center_offset.x.abs() - bounds.width() / 2.0 + corner;
        let y = center_offset.y.abs() - bounds.height() / 2.0 + corner;
        corner - libm::hypot(x.max(0.0), y.max(0.0)) - x.max(y).min(0.0)
    }
}
