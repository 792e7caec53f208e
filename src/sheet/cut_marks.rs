//! Crop marks, guides and registration marks. Of these, only folds and slits are ever drawn on a piece.

use kurbo::{BezPath, Line, Point, Rect, Shape as _};

use super::cut_shape::{Cutout, ShapeKind};
use super::geometry::{
    ObstacleSet, TOLERANCE, clip_lines, create_line_path, iterate_edges, merge_lines,
};
use super::mark_style::{
    BLACK, CASING_WIDTH, FOLD_DASH_LENGTH, create_cased_stroke, create_stroke,
};
use super::page::Mark;
use super::paper::{DEFAULT_MARGIN, PaperSettings, REGISTRATION_INSET, REGISTRATION_ZONE_SIZE};
use crate::geometry::Length;
use crate::manifest::print::{Marks, Pack};

/// The distance from a corner to the far end of its crop mark.
pub(crate) const CROP_MARK_EXTENT: f64 = 5.0;
/// The distance from a corner to the near end, if space allows, so that an inaccurate cut excludes the mark.
const CROP_MARK_OFFSET: f64 = 1.0;

/// Returns the marks for `cutouts`. They also avoid `unmarked_cutouts`, the other pieces on the page.
pub(crate) fn create_cut_marks(
    cutouts: &[Cutout],
    unmarked_cutouts: &[Cutout],
    paper: &PaperSettings,
) -> Vec<Mark> {
    let mut marks = match paper.marks {
        Marks::None => Vec::new(),
        Marks::Silhouette => create_registration_marks(paper.size.to_rect()),
        Marks::Corners | Marks::Lines | Marks::Outlines => {
            create_guide_marks(cutouts, unmarked_cutouts, paper)
        }
    };
    for cutout in cutouts {
        if let Some(part) = &cutout.shape.board_part {
            marks.extend(
                part.marks
                    .iter()
                    .map(|mark| mark.clone().apply_transform(cutout.transform)),
            );
        }
    }
    marks
}

/// Returns the marks for cutting by hand: solid guides, crop marks and slits, and dashed folds.
fn create_guide_marks(
    cutouts: &[Cutout],
    unmarked_cutouts: &[Cutout],
    paper: &PaperSettings,
) -> Vec<Mark> {
    let hulls: Vec<Vec<Point>> = cutouts
        .iter()
        .chain(unmarked_cutouts)
        .map(Cutout::get_hull)
        .collect();
    let obstacles = ObstacleSet::new(&hulls, CASING_WIDTH.to_mm() / 2.0 - TOLERANCE);
    let mut solid_path = BezPath::new();
    let mut crop_marks = Vec::new();
    for (cutout, hull) in cutouts.iter().zip(&hulls) {
        let kind = cutout.shape.kind;
        let guide = cutout.transform * &cutout.shape.guide;
        // Only hexagons have guides and also touch their neighbours.
        if kind.is_hex() {
            let lines = guide.segments().filter_map(|segment| segment.as_line());
            solid_path.extend(create_line_path(
                lines.flat_map(|line| obstacles.find_free_segments(line)),
            ));
        } else {
            solid_path.extend(guide);
        }
        let has_straight_cuts =
            kind == ShapeKind::Rect || kind != ShapeKind::Custom && paper.pack == Pack::Straight;
        if has_straight_cuts && paper.marks != Marks::Outlines {
            let directed_edges = iterate_edges(hull).flat_map(|edge| [edge, edge.reversed()]);
            crop_marks.extend(
                directed_edges.filter_map(|edge| create_crop_mark(edge, kind, &obstacles, paper)),
            );
        }
    }
    solid_path.extend(create_line_path(merge_lines(clip_lines(
        paper.size.to_rect(),
        crop_marks,
    ))));
    solid_path.extend(create_line_path(cutouts.iter().flat_map(Cutout::get_slits)));
    let fold_path = create_line_path(cutouts.iter().flat_map(Cutout::get_folds));
    let mut marks = create_cased_stroke(solid_path, None);
    marks.extend(create_cased_stroke(fold_path, Some(FOLD_DASH_LENGTH)));
    marks
}

/// Returns the mark that extends `edge` past its end point.
///
/// It stops halfway to the next piece, so that it cannot be mistaken for a mark of that piece.
fn create_crop_mark(
    edge: Line,
    kind: ShapeKind,
    obstacles: &ObstacleSet,
    paper: &PaperSettings,
) -> Option<Line> {
    let page = paper.size.to_rect();
    let direction = (edge.p1 - edge.p0).normalize();
    let get_point = |distance: f64| edge.p1 + direction * distance;
    // Diagonal lines across the whole sheet would obscure the other marks.
    let is_full_line = paper.marks == Marks::Lines && !kind.is_hex();
    let mark_gap = paper.mark_gap.to_mm();
    let full_extent = CROP_MARK_EXTENT + (mark_gap - CROP_MARK_OFFSET).max(0.0);
    let max_extent = if is_full_line {
        page.size().max_side()
    } else {
        full_extent
    };
    // The ray starts just outside the clearance of the edge's own piece.
    let min_offset = CASING_WIDTH.to_mm() * 0.6;
    let ray = Line::new(get_point(min_offset), get_point(2.0 * max_extent));
    let neighbor_distance =
        min_offset + obstacles.measure_free_length(ray)? + CASING_WIDTH.to_mm() / 2.0;
    let extent = max_extent.min(neighbor_distance / 2.0);
    // Non-rectangular pieces have guides, and need crop marks only around their block.
    if extent <= min_offset.max(mark_gap + TOLERANCE)
        || kind != ShapeKind::Rect && extent < full_extent
    {
        return None;
    }
    // The offset applies only if enough of the mark remains, inside the printable area.
    let printable_bounds = paper.margin.widen_to(DEFAULT_MARGIN).inset_page(page);
    let is_printable = printable_bounds.contains(get_point(3.0 * CROP_MARK_OFFSET));
    let offset = if extent > 2.5 * CROP_MARK_OFFSET && is_printable {
        CROP_MARK_OFFSET
    } else {
        min_offset
    };
    Some(Line::new(
        get_point(offset.max(mark_gap)),
        get_point(extent),
    ))
}

/// Returns a Silhouette's marks: a square at the top left, and a bracket at the top right and bottom left.
fn create_registration_marks(page: Rect) -> Vec<Mark> {
    let Rect { x0, y0, x1, y1 } = page.inflate(-REGISTRATION_INSET, -REGISTRATION_INSET);
    let length = REGISTRATION_ZONE_SIZE;
    let top_right = [(x1 - length, y0), (x1, y0), (x1, y0 + length)];
    let bottom_left = [(x0, y1 - length), (x0, y1), (x0 + length, y1)];
    let mut brackets = BezPath::new();
    for [start, corner, end] in [top_right, bottom_left] {
        brackets.move_to(start);
        brackets.line_to(corner);
        brackets.line_to(end);
    }
    let square = Rect::from_origin_size((x0, y0), (5.0, 5.0)).to_path(0.1);
    vec![
        Mark::Fill {
            path: square,
            grey: BLACK,
        },
        create_stroke(brackets, Length::from_mm(0.3)),
    ]
}
