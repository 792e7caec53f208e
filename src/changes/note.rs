//! Notes that accompany a comparison. `report` formats them.

/// A fact that explains why there are more changes than the designer expects.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ComparisonNote {
    /// The revision has errors, of which `message` is the most severe, but all its pieces were rendered.
    RevisionHasErrors {
        message: String,
    },
    RevisionHasNoGame,
    OtherTitle {
        baseline_title: String,
    },
    OtherPlayerCount {
        baseline_players: u32,
    },
    OtherInk {
        baseline_low_ink: bool,
    },
    /// Some changes are of the kind `unknown`.
    IncomparableFingerprints,
}
