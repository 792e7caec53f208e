//! The bleed option of the image and SVG targets.

use crate::game::Set;
use crate::geometry::Length;

/// How far an exported face extends beyond its trim line.
#[derive(Clone, Copy, Debug, Default)]
pub enum Bleed {
    /// No bleed: the face ends at the trim line.
    #[default]
    Trimmed,
    /// The `bleed` of each set in the manifest.
    FromSet,
    /// This length on every side, which must not be negative.
    Fixed(Length),
}

impl Bleed {
    /// Returns the bleed of `set`, or `None` if it is trimmed.
    pub(super) fn get_length(self, set: &Set) -> Option<Length> {
        match self {
            Self::Trimmed => None,
            Self::FromSet => Some(set.bleed),
            Self::Fixed(length) => Some(length),
        }
    }
}
