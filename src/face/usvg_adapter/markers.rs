//! The ids that identify placeholders in a usvg tree. No drawing program starts an id with these characters.

use std::fmt;

const CONTENT_PREFIX: char = '§';
const FRAGMENT_PREFIX: char = '¶';

/// The id of the clip at the edges of an SVG image.
pub(crate) const PAGE_CLIP_ID: char = CONTENT_PREFIX;
/// Starts the id of the polyline that replaces the path of a `<textPath>`.
pub(crate) const TEXT_PATH_PREFIX: char = '†';
/// The outline of a placeholder whose geometry does not matter. usvg would drop an empty path.
pub(crate) const UNIT_PATH: &str = "M0 0H1V1Z";

pub(crate) enum Marker {
    /// The index of a text on a path, or of an image inside an image's stub.
    Content(usize),
    Fragment(usize),
}

impl Marker {
    pub(crate) fn parse_id(id: &str) -> Option<Self> {
        match id.strip_prefix(FRAGMENT_PREFIX) {
            Some(index) => index.parse().ok().map(Self::Fragment),
            None => id
                .strip_prefix(CONTENT_PREFIX)?
                .parse()
                .ok()
                .map(Self::Content),
        }
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Content(index) => write!(formatter, "{CONTENT_PREFIX}{index}"),
            Self::Fragment(index) => write!(formatter, "{FRAGMENT_PREFIX}{index}"),
        }
    }
}
