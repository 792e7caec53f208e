//! Records what has been painted on a face, and decides how a node stays visible on it.

use kurbo::{Line, ParamCurveNearest as _, Point, Rect};

use super::color::{
    compute_contrast, compute_luminance, darken_to_contrast, is_near_white, replace_alpha,
};
use crate::drawing::{Color, WHITE};
use crate::geometry::Outline;

/// The WCAG 2 contrast ratio for large text. Text with less on a tint is treated.
pub(super) const MIN_TEXT_CONTRAST: f64 = 3.0;
/// A shape or line needs less contrast than text.
pub(super) const MIN_SHAPE_CONTRAST: f64 = 2.0;
/// The WCAG 2 contrast ratio for body text, which recoloured text keeps if it had it.
const RECOLORED_CONTRAST: f64 = 4.5;
/// The number of columns and of rows in the spatial index.
const GRID_SIDE: usize = 16;

/// The opaque colour at a point, before and after conversion.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Backdrop {
    pub original: Color,
    pub converted: Color,
}

impl Backdrop {
    const PAPER: Self = Self {
        original: WHITE,
        converted: WHITE,
    };

    /// Whether `color` is lighter than the original, and conversion lowered its contrast below `min_contrast`.
    pub(super) fn hides_color(self, color: Color, min_contrast: f64) -> bool {
        self.original != self.converted
            && compute_luminance(color) > compute_luminance(self.original)
            && compute_contrast(color, self.converted)
                < compute_contrast(color, self.original).min(min_contrast)
    }

    /// The colour that replaces `color` in text or a line, if it is white and would be hidden. That is the
    /// original backdrop, which no other visible node on it can have.
    pub(super) fn replace_white(self, color: Color) -> Option<Color> {
        (is_near_white(color) && self.hides_color(color, MIN_TEXT_CONTRAST)).then(|| {
            let contrast = compute_contrast(color, self.original).min(RECOLORED_CONTRAST);
            let darkened = darken_to_contrast(self.original, self.converted, contrast);
            replace_alpha(darkened, color.alpha())
        })
    }
}

/// A painted area, in the face's coordinates.
pub(super) struct Region {
    /// The bounds of its unclipped part.
    pub bounds: Rect,
    pub edges: Vec<Line>,
    /// `None` if `edges` are filled.
    pub stroke_width: Option<f64>,
    pub backdrop: Backdrop,
}

impl Region {
    fn contains_point(&self, point: Point) -> bool {
        self.bounds.contains(point)
            && match self.stroke_width {
                None => Outline::encloses_point(&self.edges, point),
                Some(width) => self
                    .edges
                    .iter()
                    .any(|edge| edge.nearest(point, 0.0).distance_sq < width * width / 4.0),
            }
    }
}

/// The regions of one face, in paint order.
pub(super) struct BackdropMap {
    face_bounds: Rect,
    regions: Vec<Region>,
    /// For each grid cell, the indices of the regions whose bounds overlap it.
    cells: Vec<Vec<usize>>,
}

impl BackdropMap {
    pub(super) fn new(face_bounds: Rect) -> Self {
        Self {
            face_bounds,
            regions: Vec::new(),
            cells: vec![Vec::new(); GRID_SIDE * GRID_SIDE],
        }
    }

    pub(super) fn add_region(&mut self, region: Region) {
        let bounds = region.bounds;
        let [first_column, first_row] = self.locate_cell(bounds.origin());
        let [last_column, last_row] = self.locate_cell(Point::new(bounds.x1, bounds.y1));
        for row in first_row..=last_row {
            for column in first_column..=last_column {
                self.cells[row * GRID_SIDE + column].push(self.regions.len());
            }
        }
        self.regions.push(region);
    }

    /// The backdrop of the topmost region at `point`.
    pub(super) fn find_backdrop(&self, point: Point) -> Backdrop {
        let [column, row] = self.locate_cell(point);
        self.cells[row * GRID_SIDE + column]
            .iter()
            .map(|index| &self.regions[*index])
            .rfind(|region| region.contains_point(point))
            .map_or(Backdrop::PAPER, |region| region.backdrop)
    }

    /// The backdrop under most of a line or a text, which is sampled at a few of its `points`.
    pub(super) fn find_main_backdrop(&self, points: &[Point]) -> Backdrop {
        const SAMPLE_COUNT: usize = 7;
        let samples: Vec<_> = points
            .iter()
            .step_by(points.len().div_ceil(SAMPLE_COUNT).max(1))
            .map(|point| self.find_backdrop(*point))
            .collect();
        let count_samples =
            |backdrop: &Backdrop| samples.iter().filter(|other| *other == backdrop).count();
        let most_common = samples.iter().copied().max_by_key(count_samples);
        most_common.unwrap_or(Backdrop::PAPER)
    }

    /// The column and row of the cell nearest to `point`.
    fn locate_cell(&self, point: Point) -> [usize; 2] {
        let offset = point - self.face_bounds.origin();
        [
            offset.x / self.face_bounds.width(),
            offset.y / self.face_bounds.height(),
        ]
        .map(|fraction| ((fraction * GRID_SIDE as f64) as usize).min(GRID_SIDE - 1))
    }
}
