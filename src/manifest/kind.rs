//! The kinds of set that a manifest can hold.

/// The kind of a set, which gives it its default size, shape and template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Playing cards.
    Cards,
    /// Round tokens.
    Disks,
    /// Square or hexagonal tiles.
    Tiles,
    /// Boards, which are split if they are larger than the paper.
    Boards,
    /// Figures that fold to stand up.
    Standees,
    /// Dice that fold from a net.
    Dice,
    /// Tuck boxes that fold from a net.
    Boxes,
    /// Player aids and score sheets, each of which fills a sheet within its margins.
    Pages,
    /// Components that are counted but not printed, such as pawns.
    Supplies,
}

impl Kind {
    /// Whether its pieces are single flat shapes that can be turned, stacked and shuffled.
    pub(crate) fn is_stackable(self) -> bool {
        matches!(self, Self::Cards | Self::Disks | Self::Tiles)
    }

    /// Whether `rotate` can turn the front of a piece of this kind.
    pub(crate) fn can_rotate(self) -> bool {
        self.is_stackable() || self == Self::Pages
    }

    /// The table that holds sets of this kind.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Cards => "cards",
            Self::Disks => "disks",
            Self::Tiles => "tiles",
            Self::Boards => "boards",
            Self::Standees => "standees",
            Self::Dice => "dice",
            Self::Boxes => "boxes",
            Self::Pages => "pages",
            Self::Supplies => "supplies",
        }
    }
}
