//! The shape that text wraps in, and the horizontal interval that it offers to each line.

use std::f64::consts::FRAC_PI_2;

use kurbo::{BezPath, Line, PathEl, Rect, Shape};

/// The tolerance for rounding errors, as a fraction of the frame's width.
pub(crate) const RELATIVE_TOLERANCE: f64 = 1e-4;
/// The heights at which a line is tested against the outline, as fractions of the line's height.
const SAMPLE_HEIGHTS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// The padding is a circle around each corner of a line. This many steps sample a quarter of it.
const PADDING_STEPS: u32 = 8;
/// The fraction of a line's height that Inkscape lets lie outside the shape.
const UNCOVERED_FRACTION: f64 = 0.1;
/// The number of heights that are tried for a rectangle inside the frame.
const INSET_STEPS: u32 = 50;

pub(crate) struct Frame {
    /// Without the padding.
    pub bounds: Rect,
    /// The flattened outline. It is empty for a rectangle.
    edges: Vec<Line>,
    padding: f64,
    /// The areas that text flows beside.
    exclusions: Vec<Rect>,
}

#[derive(Clone, Copy)]
pub(crate) struct Interval {
    pub left: f64,
    pub right: f64,
}

impl Interval {
    pub(crate) fn get_width(self) -> f64 {
        self.right - self.left
    }

    /// How much wider `width` is than this interval, beyond the tolerance.
    pub(super) fn compute_excess(self, width: f64) -> f64 {
        width - self.get_width() * (1.0 + RELATIVE_TOLERANCE)
    }

    /// The union if they overlap, or else the wider one.
    fn merge_with(self, other: Self) -> Self {
        if self.intersect_with(other.left, other.right).is_some() {
            Self {
                left: self.left.min(other.left),
                right: self.right.max(other.right),
            }
        } else if self.get_width() >= other.get_width() {
            self
        } else {
            other
        }
    }

    fn intersect_with(self, left: f64, right: f64) -> Option<Self> {
        Some(Self {
            left: self.left.max(left),
            right: self.right.min(right),
        })
        .filter(|overlap| overlap.left < overlap.right)
    }
}

impl Frame {
    pub(crate) fn new(outline: &BezPath, padding: f64, exclusions: Vec<Rect>) -> Self {
        let bounds = outline.bounding_box();
        let mut closed = outline.clone();
        closed.close_path();
        let subpath_count = closed
            .iter()
            .filter(|element| matches!(element, PathEl::MoveTo(_)))
            .count();
        let is_rectangle = subpath_count == 1 && closed.area().abs() > bounds.area() * 0.999;
        let mut polygon = BezPath::new();
        if !is_rectangle {
            kurbo::flatten(closed.iter(), bounds.width() / 500.0 + 1e-6, |element| {
                polygon.push(element)
            });
        }
        let edges = polygon
            .segments()
            .filter_map(|segment| segment.as_line())
            .collect();
        Self {
            bounds: bounds.inset(-padding),
            edges,
            padding,
            exclusions,
        }
    }

    pub(crate) fn from_rect(bounds: Rect) -> Self {
        Self {
            bounds,
            edges: Vec::new(),
            padding: 0.0,
            exclusions: Vec::new(),
        }
    }

    /// Whether every line has the same interval.
    pub(super) fn is_rectangular(&self) -> bool {
        self.edges.is_empty() && self.exclusions.is_empty()
    }

    /// The largest rectangle inside the frame that is centred vertically.
    pub(super) fn find_inner_rect(&self) -> Rect {
        if self.is_rectangular() {
            return self.bounds;
        }
        let find_rect = |step: u32| {
            let inset = self.bounds.height() / 2.0 * f64::from(step) / f64::from(INSET_STEPS);
            let top = self.bounds.y0 + inset;
            let bottom = self.bounds.y1 - inset;
            let interval = self.find_interval(top, bottom)?;
            Some(Rect::new(interval.left, top, interval.right, bottom))
        };
        (0..INSET_STEPS)
            .filter_map(find_rect)
            .max_by(|a, b| a.area().total_cmp(&b.area()))
            .unwrap_or(self.bounds.with_size((0.0, 0.0)))
    }

    pub(super) fn get_full_interval(&self) -> Interval {
        Interval {
            left: self.bounds.x0,
            right: self.bounds.x1,
        }
    }

    /// The widest interval in which the frame covers all but `UNCOVERED_FRACTION` of the height from `top`
    /// to `bottom`.
    pub(super) fn find_covered_interval(&self, top: f64, bottom: f64) -> Option<Interval> {
        let uncovered_height = (bottom - top) * UNCOVERED_FRACTION;
        let find_window = |fraction_above: f64| {
            self.find_interval(
                top + uncovered_height * fraction_above,
                bottom - uncovered_height * (1.0 - fraction_above),
            )
        };
        if self.is_rectangular() {
            return find_window(0.0);
        }
        [0.0, 0.5, 1.0]
            .into_iter()
            .filter_map(find_window)
            .reduce(Interval::merge_with)
    }

    /// The widest interval that is inside the frame at every height from `top` to `bottom`.
    pub(super) fn find_interval(&self, top: f64, bottom: f64) -> Option<Interval> {
        let tolerance = self.bounds.width() * RELATIVE_TOLERANCE;
        if top < self.bounds.y0 - tolerance || bottom > self.bounds.y1 + tolerance {
            return None;
        }
        if self.is_rectangular() {
            return Some(self.get_full_interval());
        }
        let top = top + tolerance;
        let bottom = bottom - tolerance;
        let mut intervals = vec![self.get_full_interval()];
        if !self.edges.is_empty() {
            for fraction in SAMPLE_HEIGHTS {
                let y = top + (bottom - top) * fraction;
                intervals = self.clip_to_outline(&intervals, y, self.padding);
            }
            for step in (1..=PADDING_STEPS).filter(|_| self.padding > 0.0) {
                let angle = FRAC_PI_2 * f64::from(step) / f64::from(PADDING_STEPS);
                let distance = self.padding * libm::sin(angle);
                let inset = self.padding * libm::cos(angle);
                intervals = self.clip_to_outline(&intervals, top - distance, inset);
                intervals = self.clip_to_outline(&intervals, bottom + distance, inset);
            }
        }
        for exclusion in self
            .exclusions
            .iter()
            .filter(|exclusion| exclusion.y0 < bottom && top < exclusion.y1)
        {
            let split_interval = |interval: &Interval| {
                [
                    interval.intersect_with(f64::MIN, exclusion.x0),
                    interval.intersect_with(exclusion.x1, f64::MAX),
                ]
            };
            intervals = intervals
                .iter()
                .flat_map(split_interval)
                .flatten()
                .collect();
        }
        intervals
            .into_iter()
            .max_by(|a, b| a.get_width().total_cmp(&b.get_width()))
    }

    /// The parts of `intervals` that are at least `inset` inside the outline at height `y`, by the even-odd rule.
    fn clip_to_outline(&self, intervals: &[Interval], y: f64, inset: f64) -> Vec<Interval> {
        let crossing_edges = self
            .edges
            .iter()
            .filter(|edge| (edge.p0.y <= y) != (edge.p1.y <= y));
        let mut crossings: Vec<f64> = crossing_edges
            .map(|edge| {
                edge.p0.x + (y - edge.p0.y) / (edge.p1.y - edge.p0.y) * (edge.p1.x - edge.p0.x)
            })
            .collect();
        crossings.sort_by(f64::total_cmp);
        let clip_intervals = |&[left, right]: &[f64; 2]| {
            intervals
                .iter()
                .filter_map(move |interval| interval.intersect_with(left + inset, right - inset))
        };
        crossings
            .as_chunks::<2>()
            .0
            .iter()
            .flat_map(clip_intervals)
            .collect()
    }
}
