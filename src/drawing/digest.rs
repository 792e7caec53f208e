//! Serializes numbers, colours and paths for hashing.
//!
//! Print records store these hashes, so the serialization must not change.

use kurbo::Affine;
use tiny_skia::{ColorU8, Path};

#[derive(Default)]
pub(crate) struct Digest(Vec<u8>);

impl Digest {
    pub(crate) fn with_capacity(byte_count: usize) -> Self {
        Self(Vec::with_capacity(byte_count))
    }

    pub(crate) fn finish(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.0)
    }

    /// The hash of the concatenation of `parts`, of which only one is in memory at a time.
    pub(crate) fn finish_parts(parts: impl Iterator<Item = Self>) -> u64 {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        parts.for_each(|part| hasher.update(&part.0));
        hasher.digest()
    }

    pub(crate) fn add_bytes(&mut self, bytes: impl IntoIterator<Item = u8>) {
        self.0.extend(bytes);
    }

    pub(crate) fn add_keyword(&mut self, keyword: &str) {
        self.0.extend_from_slice(keyword.as_bytes());
        self.0.push(0);
    }

    pub(crate) fn add_integer(&mut self, number: u64) {
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    pub(crate) fn add_numbers(&mut self, numbers: impl IntoIterator<Item = f32>) {
        // The low four bits are rounded off, because sines and cosines differ there between platforms.
        // Adding zero normalizes negative zero.
        for number in numbers {
            self.0
                .extend_from_slice(&((number + 0.0).to_bits().wrapping_add(8) >> 4).to_le_bytes());
        }
    }

    pub(crate) fn add_transform(&mut self, transform: Affine) {
        self.add_numbers(transform.as_coeffs().map(|value| value as f32));
    }

    pub(crate) fn add_color(&mut self, color: ColorU8) {
        self.add_bytes([color.red(), color.green(), color.blue(), color.alpha()]);
    }

    pub(crate) fn add_path(&mut self, path: &Path) {
        self.add_bytes(path.verbs().iter().map(|verb| *verb as u8));
        self.add_numbers(path.points().iter().flat_map(|point| [point.x, point.y]));
    }
}
