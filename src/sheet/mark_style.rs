//! The stroke styles and the text wrapping that all pages share.

use kurbo::{BezPath, Line, PathEl, Rect};

use super::geometry::{ObstacleSet, create_line_path, split_subpaths, to_polygon};
use super::page::Mark;
use crate::geometry::Length;

pub(crate) const BLACK: u8 = 0;
pub(crate) const WHITE: u8 = 255;

pub(crate) const HAIRLINE_WIDTH: Length = Length::from_mm(0.14);
/// The width of the white stroke under a hairline, which keeps it visible on dark art.
pub(crate) const CASING_WIDTH: Length = Length::from_mm(0.4);
/// Dashes distinguish a fold from a cut.
pub(crate) const FOLD_DASH_LENGTH: Length = Length::from_mm(1.5);
/// An estimate, in ems.
const AVERAGE_CHARACTER_WIDTH: f64 = 0.52;

pub(crate) fn create_stroke(path: BezPath, width: Length) -> Mark {
    Mark::Stroke {
        path,
        width,
        grey: BLACK,
        dash: None,
    }
}

/// Returns a white casing and a hairline on it, or no marks if `path` is empty.
pub(crate) fn create_cased_stroke(path: BezPath, dash: Option<Length>) -> Vec<Mark> {
    if path.elements().is_empty() {
        return Vec::new();
    }
    vec![
        Mark::Stroke {
            path: path.clone(),
            width: CASING_WIDTH,
            grey: WHITE,
            dash,
        },
        Mark::Stroke {
            path,
            width: HAIRLINE_WIDTH,
            grey: BLACK,
            dash,
        },
    ]
}

/// Removes the parts of the single straight strokes in `marks` that are inside any of `text_areas`.
pub(crate) fn remove_strokes_inside(marks: &mut [Mark], text_areas: &[Rect]) {
    let Some(total_bounds) = text_areas
        .iter()
        .copied()
        .reduce(|total, area| total.union(area))
    else {
        return;
    };
    let polygons: Vec<_> = text_areas.iter().copied().map(to_polygon).collect();
    let obstacles = ObstacleSet::new(&polygons, 0.0);
    for mark in marks {
        let Mark::Stroke { path, .. } = mark else {
            continue;
        };
        let mut clipped_path = BezPath::new();
        for subpath in split_subpaths(path) {
            if let [PathEl::MoveTo(start), PathEl::LineTo(end)] = *subpath
                && total_bounds.overlaps(Rect::from_points(start, end))
            {
                let segments = obstacles.find_free_segments(Line::new(start, end));
                clipped_path.extend(create_line_path(segments));
            } else {
                clipped_path.extend(subpath.iter().copied());
            }
        }
        *path = clipped_path;
    }
}

/// Breaks `text` into lines of about `width`. This stage has no font metrics, so a line may be too wide;
/// `Label::max_width` then scales it down.
pub(crate) fn wrap_text(text: &str, font_size: f64, width: f64) -> Vec<String> {
    let max_characters = (width / (font_size * AVERAGE_CHARACTER_WIDTH)) as usize;
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < max_characters => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
