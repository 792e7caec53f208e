//! The function `pack_circles`: oversized circles push each other apart, and are then fitted to their gaps.
//!
//! It uses only arithmetic and square roots, which IEEE 754 makes the same on every platform. Changing a
//! constant, or the order of any operation, changes designers' cards.

use minijinja::{Error, State, Value};

use super::arguments::{check_limit, to_whole_number};
use super::random::SeededGenerator;
use crate::expr::records::Record;
use crate::expr::value::from_f64;
use crate::limits;

/// The smallest circle starts this much smaller than the largest.
const RADIUS_SPREAD: f64 = 0.45;
/// The share of the unit circle's area that the circles start with. It is more than fits.
const INITIAL_DENSITY: f64 = 0.8;
const ITERATION_COUNT: usize = 200;
/// Initial positions and results are multiples of the reciprocal of this.
const RESOLUTION: f64 = 10_000.0;

#[derive(Clone, Copy)]
struct Circle {
    x: f64,
    y: f64,
    radius: f64,
    /// In degrees.
    angle: usize,
}

impl Circle {
    fn measure_distance(&self, other: &Self) -> f64 {
        compute_length(self.x - other.x, self.y - other.y)
    }

    fn measure_distance_from_origin(&self) -> f64 {
        compute_length(self.x, self.y)
    }
}

pub(super) fn pack_circles(
    state: &State,
    count: &Value,
    seed: &Value,
) -> Result<Vec<Value>, Error> {
    let count = to_whole_number(count, "count", "pack_circles")?;
    check_limit(
        count,
        limits::MAX_PACKED_CIRCLES,
        "the `count` of `pack_circles` is too large",
    )?;
    // A pair of circles costs far less than a step of a template.
    state.consume_fuel((count * count * ITERATION_COUNT / 16) as u64)?;
    let mut circles = scatter_circles(count, &mut SeededGenerator::new(state, seed)?);
    for _ in 0..ITERATION_COUNT {
        separate_circles(&mut circles);
    }
    remove_overlaps(&mut circles);
    fit_radii(&mut circles);
    let create_record = |circle: &Circle| {
        Record::create_value([
            ("x", from_f64(circle.x)),
            ("y", from_f64(circle.y)),
            ("radius", from_f64(circle.radius)),
            ("angle", Value::from(circle.angle)),
        ])
    };
    Ok(circles.iter().map(create_record).collect())
}

/// Returns overlapping circles of evenly spaced sizes, in random order, near the origin.
fn scatter_circles(count: usize, generator: &mut SeededGenerator) -> Vec<Circle> {
    let max_rank = count.max(2) - 1;
    let ranks: Vec<usize> = generator.draw_items((0..count).collect(), count);
    let sizes: Vec<f64> = ranks
        .into_iter()
        .map(|rank| 1.0 - RADIUS_SPREAD * rank as f64 / max_rank as f64)
        .collect();
    let total_area: f64 = sizes.iter().map(|size| size * size).sum();
    let scale = (INITIAL_DENSITY / total_area).sqrt();
    let draw_coordinate = |generator: &mut SeededGenerator| {
        generator.draw_below(RESOLUTION as usize + 1) as f64 / RESOLUTION - 0.5
    };
    let create_circle = |size: f64| Circle {
        x: draw_coordinate(generator),
        y: draw_coordinate(generator),
        radius: size * scale,
        angle: generator.draw_below(360),
    };
    sizes.into_iter().map(create_circle).collect()
}

/// Moves each overlapping pair apart, and then each circle back into the unit circle.
fn separate_circles(circles: &mut [Circle]) {
    for index in 0..circles.len() {
        let (earlier_circles, remaining_circles) = circles.split_at_mut(index);
        let circle = &mut remaining_circles[0];
        for other in earlier_circles {
            let distance = circle.measure_distance(other);
            let overlap = circle.radius + other.radius - distance;
            if overlap > 0.0 && distance > 0.0 {
                let share = overlap / distance / 2.0;
                let offset_x = (circle.x - other.x) * share;
                let offset_y = (circle.y - other.y) * share;
                circle.x += offset_x;
                circle.y += offset_y;
                other.x -= offset_x;
                other.y -= offset_y;
            }
        }
    }
    for circle in circles {
        let distance = circle.measure_distance_from_origin();
        if distance + circle.radius > 1.0 {
            let scale = (1.0 - circle.radius) / distance;
            circle.x *= scale;
            circle.y *= scale;
        }
    }
}

/// Shrinks all radii by one factor until no circles overlap, and scales the result to fill the unit circle.
fn remove_overlaps(circles: &mut [Circle]) {
    let mut factor: f64 = 1.0;
    for (index, circle) in circles.iter().enumerate() {
        for other in &circles[..index] {
            factor = factor.min(circle.measure_distance(other) / (circle.radius + other.radius));
        }
    }
    let extent = circles
        .iter()
        .map(|circle| circle.measure_distance_from_origin() + circle.radius * factor)
        .fold(0.0, f64::max);
    for circle in circles {
        circle.x = truncate_to_resolution(circle.x / extent);
        circle.y = truncate_to_resolution(circle.y / extent);
        circle.radius = circle.radius * factor / extent;
    }
}

/// Gives each circle in turn the largest radius that its neighbours and the unit circle allow.
fn fit_radii(circles: &mut [Circle]) {
    for index in 0..circles.len() {
        let circle = circles[index];
        let others = circles[..index].iter().chain(&circles[index + 1..]);
        let radius = others
            .map(|other| circle.measure_distance(other) - other.radius)
            .fold(1.0 - circle.measure_distance_from_origin(), f64::min);
        circles[index].radius = truncate_to_resolution(radius);
    }
}

/// `f64::hypot` differs between platforms.
fn compute_length(x: f64, y: f64) -> f64 {
    (x * x + y * y).sqrt()
}

fn truncate_to_resolution(number: f64) -> f64 {
    (number * RESOLUTION).trunc() / RESOLUTION
}
