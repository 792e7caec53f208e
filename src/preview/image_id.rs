//! The part of an image's URL that identifies its content, so that the browser can cache the image.

use std::num::ParseIntError;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::geometry::Size;

/// A hexadecimal hash that changes whenever the image does.
#[derive(Clone, Copy, PartialEq, JsonSchema)]
pub(crate) struct ImageId(#[schemars(with = "String")] u64);

impl ImageId {
    /// `geometry_hash` is the result of [`hash_geometry`].
    pub(crate) fn new(drawing_fingerprint: u64, geometry_hash: u64) -> Self {
        Self(xxh3_64_with_seed(
            &drawing_fingerprint.to_le_bytes(),
            geometry_hash,
        ))
    }
}

/// Hashes what an image shows besides its drawing: its size on paper, and the path data of its cut.
pub(crate) fn hash_geometry(size: Size, cut_path: &str) -> u64 {
    xxh3_64(format!("{} {} {cut_path}", size.width.to_mm(), size.height.to_mm()).as_bytes())
}

impl Serialize for ImageId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:016x}", self.0))
    }
}

impl FromStr for ImageId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        u64::from_str_radix(text, 16).map(Self)
    }
}
