//! Converts CSS transforms, which have units and more functions, to the syntax of SVG 1.1.

use cssparser::Token;
use kurbo::{Rect, Size};
use svgtypes::{Angle, Length, LengthUnit, TransformOrigin};

use super::syntax::{ParseResult, create_parser, read_remainder};
use crate::face::svg::length::convert_length;

/// Percentages refer to `box_size`. Returns `None` if `value` is invalid or is not two-dimensional.
pub(crate) fn convert_transform(value: &str, font_size: f64, box_size: Size) -> Option<String> {
    let mut parser = create_parser(value);
    let mut functions = Vec::new();
    while let Ok(token) = parser.next() {
        let name = match token {
            Token::Function(name) => name.to_ascii_lowercase(),
            Token::Comma => continue,
            _ => return None,
        };
        let arguments: ParseResult<_> =
            parser.parse_nested_block(|block| Ok(read_remainder(block)));
        let arguments: Vec<_> = arguments
            .ok()?
            .split([',', ' ', '\t', '\n'])
            .filter(|argument| !argument.is_empty())
            .collect();
        functions.push(convert_function(&name, &arguments, font_size, box_size)?);
    }
    Some(functions.join(" "))
}

fn convert_function(
    name: &str,
    arguments: &[&str],
    font_size: f64,
    box_size: Size,
) -> Option<String> {
    let parse_x = |text: &str| {
        Some(convert_length(
            text.parse().ok()?,
            font_size,
            box_size.width,
        ))
    };
    let parse_y = |text: &str| {
        Some(convert_length(
            text.parse().ok()?,
            font_size,
            box_size.height,
        ))
    };
    let parse_degrees = |text: &str| Some(text.parse::<Angle>().ok()?.to_degrees());
    let parse_slope = |text| Some(libm::tan(parse_degrees(text)?.to_radians()));
    Some(match (name, arguments) {
        ("matrix", [_, _, _, _, _, _]) => format!("matrix({})", arguments.join(" ")),
        ("translate" | "translatex", [x]) => format!("translate({})", parse_x(x)?),
        ("translatey", [y]) => format!("translate(0 {})", parse_y(y)?),
        ("translate", [x, y]) | ("translate3d", [x, y, _]) => {
            format!("translate({} {})", parse_x(x)?, parse_y(y)?)
        }
        // Without perspective, depth has no effect.
        ("translatez" | "scalez", [_]) => "scale(1)".into(),
        ("scale", [factor]) => format!("scale({})", parse_factor(factor)?),
        ("scalex", [x]) => format!("scale({} 1)", parse_factor(x)?),
        ("scaley", [y]) => format!("scale(1 {})", parse_factor(y)?),
        ("scale", [x, y]) | ("scale3d", [x, y, _]) => {
            format!("scale({} {})", parse_factor(x)?, parse_factor(y)?)
        }
        ("rotate" | "rotatez", [angle]) => format!("rotate({})", parse_degrees(angle)?),
        ("rotate", [angle, x, y]) => {
            format!(
                "rotate({} {} {})",
                parse_degrees(angle)?,
                parse_x(x)?,
                parse_y(y)?
            )
        }
        ("skew" | "skewx", [angle]) => format!("skewX({})", parse_degrees(angle)?),
        ("skewy", [angle]) => format!("skewY({})", parse_degrees(angle)?),
        ("skew", [x, y]) => format!("matrix(1 {} {} 1 0 0)", parse_slope(y)?, parse_slope(x)?),
        _ => return None,
    })
}

fn parse_factor(text: &str) -> Option<f64> {
    let length: Length = text.parse().ok()?;
    matches!(length.unit, LengthUnit::None | LengthUnit::Percent)
        .then(|| convert_length(length, 0.0, 1.0))
}

/// Converts a `transform-origin` that is relative to `reference_box` to user units.
pub(crate) fn convert_transform_origin(
    value: &str,
    font_size: f64,
    reference_box: Rect,
) -> Option<String> {
    let origin: TransformOrigin = value.parse().ok()?;
    let x = reference_box.x0 + convert_length(origin.x_offset, font_size, reference_box.width());
    let y = reference_box.y0 + convert_length(origin.y_offset, font_size, reference_box.height());
    Some(format!("{x} {y}"))
}
