//! The supported print shops, and their requirements apart from product sizes.

use super::pieces::{SIDE_NAMES, format_stem};
use crate::face::RenderedPiece;
use crate::geometry::Length;

/// A print-on-demand company for which images can be exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shop {
    /// The Game Crafter: cards, chits, tiles, boards and mats.
    GameCrafter,
    /// MakePlayingCards: rectangular cards.
    MakePlayingCards,
}

impl Shop {
    pub(super) fn get_name(self) -> &'static str {
        match self {
            Self::GameCrafter => "The Game Crafter",
            Self::MakePlayingCards => "MakePlayingCards",
        }
    }

    /// Returns the minimum distance from text to the trim line.
    pub(super) fn get_safe_margin(self) -> Length {
        Length::from_inches(match self {
            Self::GameCrafter => 0.125,
            Self::MakePlayingCards => 0.12,
        })
    }

    /// Returns the file stems of the front and the back. The Game Crafter parses the side and the copy count
    /// from them.
    pub(super) fn format_file_stems(self, rendered: &RenderedPiece) -> [String; 2] {
        let stem = format_stem(rendered);
        match self {
            Self::GameCrafter => [
                format!("{stem}[face,{}]", rendered.copy_count),
                format!("{stem}[back]"),
            ],
            Self::MakePlayingCards => SIDE_NAMES.map(|side| format!("{stem}.{side}")),
        }
    }
}
