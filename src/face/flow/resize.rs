//! Resizes shapes without distorting their corners, as nine-slice scaling does for an image.
//!
//! Each point keeps its distance from the nearer edge. Only when the two halves meet are they scaled.

use kurbo::{Affine, Point, Rect};

/// A point within this fraction of the size from the centre stays at the centre.
const CENTER_TOLERANCE: f64 = 1e-3;

/// Maps the points of a graphic from where it was drawn to where its flow puts it.
#[derive(Clone, Copy)]
pub(crate) struct Resizer {
    horizontal: AxisMap,
    vertical: AxisMap,
}

#[derive(Clone, Copy)]
struct AxisMap {
    start: f64,
    length: f64,
    target_start: f64,
    /// How far the halves move apart.
    separation: f64,
    scale: f64,
}

impl Resizer {
    /// `points` are the nodes and control points of the graphic. With none, it is scaled as a whole.
    pub(crate) fn new(drawn: Rect, target: Rect, points: &[Point]) -> Self {
        let x_values: Vec<f64> = points.iter().map(|point| point.x).collect();
        let y_values: Vec<f64> = points.iter().map(|point| point.y).collect();
        Self {
            horizontal: AxisMap::new([drawn.x0, drawn.x1], [target.x0, target.x1], &x_values),
            vertical: AxisMap::new([drawn.y0, drawn.y1], [target.y0, target.y1], &y_values),
        }
    }

    pub(crate) fn map_point(&self, point: Point) -> Point {
        Point::new(
            self.horizontal.map_value(point.x),
            self.vertical.map_value(point.y),
        )
    }

    /// The transform that scales `drawn` to `target`. An axis without a length is only moved.
    pub(crate) fn compute_stretch(drawn: Rect, target: Rect) -> Affine {
        let get_ratio = |target: f64, drawn: f64| match target / drawn {
            ratio if ratio.is_normal() => ratio,
            _ => 1.0,
        };
        let scale = Affine::scale_non_uniform(
            get_ratio(target.width(), drawn.width()),
            get_ratio(target.height(), drawn.height()),
        );
        scale
            .pre_translate(-drawn.center().to_vec2())
            .then_translate(target.center().to_vec2())
    }

    /// The transform that fits `drawn` in the centre of `target`, and keeps its proportions.
    pub(crate) fn compute_uniform_fit(drawn: Rect, target: Rect) -> Affine {
        // `min` ignores the NaN of an axis without a length.
        let ratio = (target.width() / drawn.width()).min(target.height() / drawn.height());
        Affine::scale(if ratio.is_finite() { ratio } else { 1.0 })
            .pre_translate(-drawn.center().to_vec2())
            .then_translate(target.center().to_vec2())
    }
}

impl AxisMap {
    fn new([start, end]: [f64; 2], [target_start, target_end]: [f64; 2], values: &[f64]) -> Self {
        let target_length = target_end - target_start;
        let mut map = Self {
            start,
            length: end - start,
            target_start,
            separation: 0.0,
            scale: 1.0,
        };
        if !values.is_empty() {
            let first_half = values.iter().filter(|value| map.get_side(**value) == 0.0);
            let second_half = values.iter().filter(|value| map.get_side(**value) == 1.0);
            let gap = second_half.copied().fold(end, f64::min)
                - first_half.copied().fold(start, f64::max);
            map.separation = (target_length - map.length).max(-gap);
        }
        let separated_length = map.length + map.separation;
        if separated_length > 0.0 {
            map.scale = target_length / separated_length;
        }
        map
    }

    /// The fraction of the separation by which `value` moves.
    fn get_side(&self, value: f64) -> f64 {
        let offset = value - (self.start + self.length / 2.0);
        if offset.abs() <= self.length * CENTER_TOLERANCE {
            0.5
        } else {
            f64::from(offset > 0.0)
        }
    }

    fn map_value(&self, value: f64) -> f64 {
        let offset = value - self.start + self.separation * self.get_side(value);
        self.target_start + offset * self.scale
    }
}
