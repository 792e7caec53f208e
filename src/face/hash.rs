//! A hasher whose input encoding is spelled out here, so that its results can be stored.
//!
//! Print records keep these hashes. Changing an encoding, or the order of the writes in a caller,
//! makes every stored input fingerprint mismatch.

use std::path::Path;

use kurbo::{PathEl, Point};
use xxhash_rust::xxh3::xxh3_64;

use crate::geometry::{Length, Outline, Shape};

/// XXH3 over little-endian integers and length-prefixed strings.
pub(crate) struct StableHasher {
    bytes: Vec<u8>,
}

impl Default for StableHasher {
    fn default() -> Self {
        // Most inputs fit, so the buffer is allocated once.
        Self {
            bytes: Vec::with_capacity(512),
        }
    }
}

impl StableHasher {
    pub(crate) fn write_integer(&mut self, integer: u64) -> &mut Self {
        self.bytes.extend(integer.to_le_bytes());
        self
    }

    pub(crate) fn write_text(&mut self, text: &str) -> &mut Self {
        self.write_integer(text.len() as u64);
        self.bytes.extend(text.as_bytes());
        self
    }

    /// Writes the hash of `bytes`, which may be too large to copy.
    pub(crate) fn write_bytes_hash(&mut self, bytes: &[u8]) -> &mut Self {
        self.write_integer(xxh3_64(bytes))
    }

    /// Writes `path` with the same separator on every platform.
    pub(crate) fn write_path(&mut self, path: &Path) -> &mut Self {
        self.write_text(&path.to_string_lossy().replace('\\', "/"))
    }

    pub(crate) fn write_length(&mut self, length: Length) -> &mut Self {
        self.write_millimetres(length.to_mm())
    }

    /// Writes the shape, size, folds and slits of `outline`.
    pub(crate) fn write_outline(&mut self, outline: &Outline) -> &mut Self {
        self.write_length(outline.size.width);
        self.write_length(outline.size.height);
        match &outline.shape {
            Shape::Rect { corner } => self.write_text("rect").write_length(*corner),
            Shape::Circle => self.write_text("circle"),
            Shape::Hex => self.write_text("hex"),
            Shape::HexFlat => self.write_text("hex-flat"),
            Shape::Custom(path) => self
                .write_text("custom")
                .write_path_elements(path.elements()),
        };
        for lines in [&outline.folds, &outline.slits] {
            self.write_integer(lines.len() as u64);
            for line in lines {
                self.write_points(&[line.p0, line.p1]);
            }
        }
        self
    }

    pub(crate) fn write_points(&mut self, points: &[Point]) -> &mut Self {
        self.write_integer(points.len() as u64);
        for point in points {
            self.write_millimetres(point.x).write_millimetres(point.y);
        }
        self
    }

    pub(crate) fn finish(&self) -> u64 {
        xxh3_64(&self.bytes)
    }

    fn write_path_elements(&mut self, elements: &[PathEl]) -> &mut Self {
        self.write_integer(elements.len() as u64);
        for element in elements {
            match *element {
                PathEl::MoveTo(end) => self.write_text("M").write_points(&[end]),
                PathEl::LineTo(end) => self.write_text("L").write_points(&[end]),
                PathEl::QuadTo(control, end) => self.write_text("Q").write_points(&[control, end]),
                PathEl::CurveTo(first, second, end) => {
                    self.write_text("C").write_points(&[first, second, end])
                }
                PathEl::ClosePath => self.write_text("Z"),
            };
        }
        self
    }

    /// Rounds to nanometres, because trigonometry differs between platforms in the last bits.
    fn write_millimetres(&mut self, millimetres: f64) -> &mut Self {
        self.write_integer(((millimetres * 1e6).round() as i64).cast_unsigned())
    }
}
