//! The function `generate_projective_plane`: the affine plane over a finite field, and a line at infinity.

use minijinja::{Error, State, Value};

use super::arguments::{check_limit, create_argument_error, to_whole_number};
use crate::limits;

/// Returns the lines of the plane, each as the ascending indices of its points.
pub(super) fn generate_projective_plane(state: &State, order: &Value) -> Result<Vec<Value>, Error> {
    let order = to_whole_number(order, "order", "generate_projective_plane")?;
    check_limit(
        order,
        limits::MAX_PLANE_ORDER,
        "the `order` of `generate_projective_plane` is too large",
    )?;
    let field = FiniteField::new(order).ok_or_else(|| {
        create_argument_error(
            format!(
                "the `order` of `generate_projective_plane` must be a prime power, not {order}"
            ),
            "use 2, 3, 4, 5, 7, 8, 9, 11 and so on; a card has one more symbol than the order",
        )
    })?;
    let affine_point_count = order * order;
    state.consume_fuel(((affine_point_count + order + 1) * (order + 1)) as u64)?;

    // Parallel lines meet at the point at infinity that has the index of their slope.
    let mut lines: Vec<Value> = Vec::new();
    for slope in 0..order {
        for intercept in 0..order {
            let points =
                (0..order).map(|x| x * order + field.add(field.multiply(slope, x), intercept));
            lines.push(points.chain([affine_point_count + slope]).collect());
        }
    }
    for x in 0..order {
        let points = (0..order).map(|y| x * order + y);
        lines.push(points.chain([affine_point_count + order]).collect());
    }
    lines.push((affine_point_count..=affine_point_count + order).collect());
    Ok(lines)
}

/// A field whose elements are polynomials in `t`. An element's digits in base `prime` are its coefficients.
struct FiniteField {
    order: usize,
    prime: usize,
    /// The powers of `t`, which are all the elements except 0.
    powers: Vec<usize>,
    /// The index in `powers` of each element.
    logarithms: Vec<usize>,
}

impl FiniteField {
    /// Returns `None` unless `order` is a prime power.
    fn new(order: usize) -> Option<Self> {
        let prime = (2..=order).find(|divisor| order.is_multiple_of(*divisor))?;
        if prime.pow(order.ilog(prime)) != order {
            return None;
        }
        let mut field = Self {
            order,
            prime,
            powers: Vec::new(),
            logarithms: vec![0; order],
        };
        field.powers = (1..order).find_map(|remainder| field.list_powers(remainder))?;
        for (exponent, power) in field.powers.iter().enumerate() {
            field.logarithms[*power] = exponent;
        }
        Some(field)
    }

    /// Returns the powers of `t` where `t` to the field's degree equals `remainder`, if they are all the
    /// elements except 0. That holds exactly if the modulus is a primitive polynomial.
    fn list_powers(&self, remainder: usize) -> Option<Vec<usize>> {
        let leading_weight = self.order / self.prime;
        let mut powers = Vec::new();
        let mut power = 1;
        for exponent in 1..self.order {
            powers.push(power);
            let leading_digit = power / leading_weight;
            let shifted = power % leading_weight * self.prime;
            power = (0..leading_digit).fold(shifted, |sum, _| self.add(sum, remainder));
            if power == 1 {
                return (exponent == self.order - 1).then_some(powers);
            }
        }
        None
    }

    fn add(&self, left: usize, right: usize) -> usize {
        let mut sum = 0;
        let mut weight = 1;
        while weight < self.order {
            sum += (left / weight + right / weight) % self.prime * weight;
            weight *= self.prime;
        }
        sum
    }

    fn multiply(&self, left: usize, right: usize) -> usize {
        if left == 0 || right == 0 {
            return 0;
        }
        self.powers[(self.logarithms[left] + self.logarithms[right]) % self.powers.len()]
    }
}
