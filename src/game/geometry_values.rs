//! Converts computed geometry to values for expressions.

use kurbo::Vec2;

use crate::expr::Value;

/// Rounds a computed `number` to nine decimal places, so that expressions see no floating-point error.
pub(super) fn create_rounded_value(number: f64) -> Value {
    // Adding zero converts -0 to 0.
    Value::from((number * 1e9).round() / 1e9 + 0.0)
}

/// Returns the angle of `direction` in degrees clockwise from up, as SVG's `rotate(…)` takes it.
pub(super) fn create_bearing_value(direction: Vec2) -> Value {
    let degrees = libm::atan2(direction.x, -direction.y).to_degrees();
    // Rounding comes first, so that a tiny negative angle wraps to 0 and not to 360.
    let rounded_degrees = (degrees * 1e6).round() / 1e6;
    create_rounded_value(rounded_degrees.rem_euclid(360.0))
}
