//! The line along which a piece is cut.

use std::sync::Arc;

use kurbo::{BezPath, Line, PathEl, Point, Shape as _};

use super::{Length, Size};

/// How far, in millimetres, a curve may deviate when it is approximated.
const TOLERANCE: f64 = 0.005;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Rect {
        corner: Length,
    },
    /// An oval when the size is not square.
    Circle,
    /// A hexagon with a point at the top.
    Hex,
    /// A hexagon with a flat top.
    HexFlat,
    /// Closed paths that fill the size, in millimetres from its top left corner.
    Custom(Arc<BezPath>),
}

/// A piece's shape at its size, in millimetres from the top left corner of its bounding box.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outline {
    pub shape: Shape,
    pub size: Size,
    /// Creases, for pieces that are folded up after cutting.
    pub folds: Vec<Line>,
    /// Cuts that run into the piece without separating it.
    pub slits: Vec<Line>,
}

impl Outline {
    pub(crate) fn new(shape: Shape, size: Size) -> Self {
        Self {
            shape,
            size,
            folds: Vec::new(),
            slits: Vec::new(),
        }
    }

    pub(crate) fn from_rect(size: Size) -> Self {
        Self::new(
            Shape::Rect {
                corner: Length::ZERO,
            },
            size,
        )
    }

    pub(crate) fn is_rect(&self) -> bool {
        matches!(self.shape, Shape::Rect { .. })
    }

    /// The closed cut line.
    pub(crate) fn to_path(&self) -> BezPath {
        let bounds = self.size.to_rect();
        let width = bounds.width();
        let height = bounds.height();
        let hex_corners = [
            (0.5, 0.0),
            (1.0, 0.25),
            (1.0, 0.75),
            (0.5, 1.0),
            (0.0, 0.75),
            (0.0, 0.25),
        ];
        let mut path = match &self.shape {
            Shape::Rect { corner } if *corner == Length::ZERO => bounds.to_path(TOLERANCE),
            Shape::Rect { corner } => bounds.to_rounded_rect(corner.to_mm()).to_path(TOLERANCE),
            Shape::Circle => bounds.to_ellipse().to_path(TOLERANCE),
            Shape::Hex => {
                Self::create_polygon(hex_corners.map(|(x, y)| Point::new(x * width, y * height)))
            }
            Shape::HexFlat => Self::create_polygon(
                hex_corners.map(|(y, x)| Point::new(width - x * width, y * height)),
            ),
            Shape::Custom(path) => BezPath::clone(path),
        };
        if path.elements().last() != Some(&PathEl::ClosePath) {
            path.close_path();
        }
        path
    }

    /// The outline of the back: the front's, turned over left to right.
    pub(crate) fn to_mirrored(&self) -> Self {
        let mirror = kurbo::Affine::new([-1.0, 0.0, 0.0, 1.0, self.size.width.to_mm(), 0.0]);
        let mirror_lines = |lines: &[Line]| lines.iter().map(|line| mirror * *line).collect();
        let shape = match &self.shape {
            Shape::Custom(path) => Shape::Custom(Arc::new(mirror * path.as_ref())),
            symmetric => symmetric.clone(),
        };
        Self {
            shape,
            size: self.size,
            folds: mirror_lines(&self.folds),
            slits: mirror_lines(&self.slits),
        }
    }

    /// A closed path through `corners`.
    pub(crate) fn create_polygon(corners: impl IntoIterator<Item = Point>) -> BezPath {
        let mut corners = corners.into_iter();
        let start = corners.next().map(PathEl::MoveTo);
        start
            .into_iter()
            .chain(corners.map(PathEl::LineTo))
            .chain(start.map(|_| PathEl::ClosePath))
            .collect()
    }

    /// Whether `point` is on the piece that `edges` cut out; a ring within another is a hole.
    /// kurbo's own test errs for a point level with a corner.
    pub(crate) fn encloses_point(edges: &[Line], point: Point) -> bool {
        let crosses_left_ray = |Line { p0, p1 }: &&Line| {
            (p0.y > point.y) != (p1.y > point.y)
                && p0.lerp(*p1, (point.y - p0.y) / (p1.y - p0.y)).x < point.x
        };
        edges.iter().filter(crosses_left_ray).count() % 2 == 1
    }

    /// `path` as straight edges.
    pub(crate) fn flatten_path(path: &BezPath) -> Vec<Line> {
        let mut flattened = BezPath::new();
        kurbo::flatten(path, TOLERANCE * 4.0, |element| flattened.push(element));
        flattened
            .segments()
            .filter_map(|segment| segment.as_line())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_the_size_with_every_shape() {
        let size = Size::from_mm(40.0, 30.0);
        for shape in [
            Shape::Rect {
                corner: Length::from_mm(3.0),
            },
            Shape::Circle,
            Shape::Hex,
            Shape::HexFlat,
        ] {
            let bounds = Outline::new(shape.clone(), size).to_path().bounding_box();
            assert!(
                (bounds.size() - size.to_rect().size()).to_vec2().length() < 0.01,
                "{shape:?}: {bounds:?}"
            );
        }
    }
}
