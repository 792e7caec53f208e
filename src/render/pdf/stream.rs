//! The syntax of a PDF content stream, in its shortest form.

use std::io::Write;

use kurbo::Affine;
use tiny_skia::{PathSegment, Point};

use super::deflate::{Segment, compress_after_segments};
use super::resources::ResourceName;
use crate::drawing::{Color, Path, as_rect};

const POWERS_OF_TEN: [f64; 11] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10];

#[derive(Default)]
pub(crate) struct ContentStream {
    /// The content before `bytes`.
    segments: Vec<Segment>,
    pub bytes: Vec<u8>,
    /// The current coordinates are scaled so that the last decimal of a length is their unit.
    has_integer_lengths: bool,
}

impl ContentStream {
    /// Compresses the content so far, to free its memory.
    pub(crate) fn finish_segment(&mut self) {
        if !self.bytes.is_empty() {
            let bytes = std::mem::take(&mut self.bytes);
            self.segments.push(Segment::from_bytes(&bytes));
        }
    }

    pub(crate) fn append_stream(&mut self, other: Self) {
        self.finish_segment();
        self.segments.extend(other.segments);
        self.bytes = other.bytes;
    }

    /// The content, compressed for the `FlateDecode` filter.
    pub(crate) fn into_compressed(self) -> Vec<u8> {
        compress_after_segments(self.segments, &self.bytes)
    }

    pub(crate) fn write_operator(&mut self, operator: &str) -> &mut Self {
        self.bytes.extend_from_slice(operator.as_bytes());
        self.bytes.push(b'\n');
        self
    }

    pub(crate) fn write_name(&mut self, name: ResourceName) -> &mut Self {
        let _ = write!(self.bytes, "/{name} ");
        self
    }

    /// Writes `number` rounded to `decimal_count` decimals, without leading or trailing zeros. This is the
    /// inner loop, and `write!` takes five times as long.
    pub(crate) fn write_number(&mut self, number: impl Into<f64>, decimal_count: u32) -> &mut Self {
        let number = number.into().clamp(-1e9, 1e9);
        let mut decimal_count = decimal_count as usize;
        let mut significand = (number.abs() * POWERS_OF_TEN[decimal_count] + 0.5) as u64;
        while decimal_count > 0 && significand.is_multiple_of(10) {
            significand /= 10;
            decimal_count -= 1;
        }
        if number < 0.0 && significand > 0 {
            self.bytes.push(b'-');
        }
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(significand).as_bytes();
        let (integer, fraction) = digits.split_at(digits.len().saturating_sub(decimal_count));
        integer.iter().for_each(|digit| self.bytes.push(*digit));
        if decimal_count > 0 {
            self.bytes.push(b'.');
            (fraction.len()..decimal_count).for_each(|_| self.bytes.push(b'0'));
            fraction.iter().for_each(|digit| self.bytes.push(*digit));
        }
        self.bytes.push(b' ');
        self
    }

    /// Writes a coordinate or a distance that needs `decimal_count` decimals.
    pub(crate) fn write_length(&mut self, length: impl Into<f64>, decimal_count: u32) -> &mut Self {
        if !self.has_integer_lengths {
            return self.write_number(length, decimal_count);
        }
        let scaled = length.into() * POWERS_OF_TEN[decimal_count as usize];
        let integer = (scaled + 0.5_f64.copysign(scaled)) as i32;
        self.bytes
            .extend_from_slice(itoa::Buffer::new().format(integer).as_bytes());
        self.bytes.push(b' ');
        self
    }

    /// Until [`Self::end_integer_lengths`], writes lengths of `decimal_count` decimals without a decimal point.
    /// Path data then takes less time to write and to compress, and fewer bytes.
    pub(crate) fn begin_integer_lengths(&mut self, decimal_count: u32) {
        let scale = Affine::scale(1.0 / POWERS_OF_TEN[decimal_count as usize]);
        self.write_operator("q").write_transform(scale);
        self.has_integer_lengths = true;
    }

    pub(crate) fn end_integer_lengths(&mut self) {
        self.write_operator("Q");
        self.has_integer_lengths = false;
    }

    /// Concatenates `transform` to the current transformation matrix.
    pub(crate) fn write_transform(&mut self, transform: Affine) -> &mut Self {
        let coefficients = transform.as_coeffs();
        // A small scale needs more decimals for the same relative precision.
        let max_scale = coefficients[..4]
            .iter()
            .map(|value| value.abs())
            .fold(0.0, f64::max);
        let decimal_count = if max_scale < 0.1 { 9 } else { 6 };
        for coefficient in coefficients {
            self.write_number(coefficient, decimal_count);
        }
        self.write_operator("cm")
    }

    pub(crate) fn write_color(&mut self, color: Color, operator: &str) -> &mut Self {
        for channel in [color.red(), color.green(), color.blue()] {
            self.write_number(f64::from(channel) / 255.0, 3);
        }
        self.write_operator(operator)
    }

    /// Writes `code`, escaped for a literal string.
    pub(crate) fn write_glyph_code(&mut self, code: u16) {
        for byte in code.to_be_bytes() {
            match byte {
                b'\r' => self.bytes.extend_from_slice(b"\\r"),
                b'(' | b')' | b'\\' => self.bytes.extend([b'\\', byte]),
                _ => self.bytes.push(byte),
            }
        }
    }

    /// Writes `path` for a fill or a clip. A rectangle loses its start point, which a dashed stroke needs.
    pub(crate) fn write_region(&mut self, path: &Path, decimal_count: u32) -> &mut Self {
        let Some(rect) = as_rect(path) else {
            self.write_path(path, decimal_count);
            // A fill or a clip closes the last subpath itself.
            if self.bytes.ends_with(b"h\n") {
                self.bytes.truncate(self.bytes.len() - 2);
            }
            return self;
        };
        for value in [rect.x0, rect.y0, rect.width(), rect.height()] {
            self.write_length(value, decimal_count);
        }
        self.write_operator("re")
    }

    pub(crate) fn write_path(&mut self, path: &Path, decimal_count: u32) -> &mut Self {
        let mut current_point = Point::zero();
        for segment in path.segments() {
            let (points, operator): (&[Point], _) = match segment {
                PathSegment::MoveTo(end) => (&[end], "m"),
                PathSegment::LineTo(end) => (&[end], "l"),
                PathSegment::QuadTo(control, end) => (
                    &[
                        to_cubic_control(current_point, control),
                        to_cubic_control(end, control),
                        end,
                    ],
                    "c",
                ),
                PathSegment::CubicTo(first, second, end) => (&[first, second, end], "c"),
                PathSegment::Close => (&[], "h"),
            };
            for point in points {
                self.write_length(point.x, decimal_count)
                    .write_length(point.y, decimal_count);
                current_point = *point;
            }
            self.write_operator(operator);
        }
        self
    }
}

/// The largest length of `decimal_count` decimals that is exact as an integer in a viewer's 32-bit floats.
pub(crate) fn get_max_integer_length(decimal_count: u32) -> f64 {
    f64::from(1 << f32::MANTISSA_DIGITS) / POWERS_OF_TEN[decimal_count as usize]
}

/// PDF has no quadratic curves. The equal cubic has its control points two thirds of the way from each
/// `endpoint` to the quadratic's `control`.
fn to_cubic_control(endpoint: Point, control: Point) -> Point {
    let x = endpoint.x + (control.x - endpoint.x) * 2.0 / 3.0;
    let y = endpoint.y + (control.y - endpoint.y) * 2.0 / 3.0;
    Point::from_xy(x, y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_rounded_numbers_in_shortest_form() {
        let cases = [
            (0.0, 3),
            (-0.0004, 3),
            (-0.0506, 3),
            (120.0, 2),
            (9.9996, 3),
            (-12.5, 4),
            (1e30, 0),
        ];
        let mut stream = ContentStream::default();
        for (number, decimal_count) in cases {
            stream.write_number(number, decimal_count);
        }
        assert_eq!(stream.bytes, b"0 0 -.051 120 10 -12.5 1000000000 ");
    }
}
