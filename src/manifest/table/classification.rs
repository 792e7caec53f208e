//! The reader's invariant: every non-empty row has exactly one [`RowClassification`].

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum RowClassification {
    #[default]
    Piece,
    Header,
    /// Not printed. The summary names the row and the reason.
    Skipped(SkipReason),
    /// An error, unless `where` drops the row.
    Ambiguous(Ambiguity),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SkipReason {
    /// `sep=;` or a code fence.
    Directive,
    AboveHeader,
    RepeatedHeader,
    Units,
    Comment,
    SectionHeading,
    /// Only a serial number, check boxes or formula results, prepared for a piece that was never written.
    Unused,
    BesideTable,
    /// Its name and quantity are merged with the row above, to which its other cells are added.
    Continuation,
    Totals,
    BelowTotals,
    Footer,
    Hidden,
    Filtered,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ambiguity {
    /// The row may not be the header. 0 suggests that there is none.
    Header {
        suggested_row: usize,
    },
    /// Another separator gives an equally regular table.
    Separator {
        alternative: char,
    },
    Totals {
        is_likely_piece: bool,
    },
    Heading,
    Nameless,
    SecondHeader,
    Hidden,
    Struck,
    ExtraCell {
        column: usize,
    },
    SplitNumber {
        column: usize,
    },
    UnmatchedQuote,
}

impl RowClassification {
    pub(crate) fn get_name(&self) -> &'static str {
        match self {
            Self::Piece => "piece",
            Self::Header => "header",
            Self::Skipped(_) => "skipped",
            Self::Ambiguous(_) => "ambiguous",
        }
    }

    pub(crate) fn get_reason(&self) -> Option<&'static str> {
        match self {
            Self::Piece | Self::Header => None,
            Self::Skipped(reason) => Some(reason.get_description()),
            Self::Ambiguous(ambiguity) => Some(ambiguity.get_description()),
        }
    }
}

impl SkipReason {
    pub(crate) fn get_description(self) -> &'static str {
        match self {
            Self::Directive => "not data",
            Self::AboveHeader => "above the header",
            Self::RepeatedHeader => "repeats the header",
            Self::Units => "units",
            Self::Comment => "comment",
            Self::SectionHeading => "section heading",
            Self::Unused => "not filled in",
            Self::BesideTable => "beside the table",
            Self::Continuation => "merged into the piece above",
            Self::Totals => "totals",
            Self::BelowTotals => "below the totals",
            Self::Footer => "footer_row_count",
            Self::Hidden => "hidden or struck through",
            Self::Filtered => "dropped by `where`",
        }
    }
}

impl Ambiguity {
    /// The cause, as the predicate of a sentence about the row.
    pub(crate) fn get_description(self) -> &'static str {
        match self {
            Self::Header { .. } => "may or may not be the header",
            Self::Separator { .. } => "splits into cells with either of two separators",
            Self::Totals { .. } => "may be a piece or a row of totals",
            Self::Heading => "has one cell only, and may be a piece, a heading or a note",
            Self::Nameless => "has no name and few cells, and may be a piece or a draft",
            Self::SecondHeader => "may be a piece or a further header",
            Self::Hidden => "is hidden, and may or may not be meant to print",
            Self::Struck => "is struck through, and may or may not be meant to print",
            Self::ExtraCell { .. } => "has more cells than the header",
            Self::SplitNumber { .. } => {
                "may hold a number that its thousands separator split into two cells"
            }
            Self::UnmatchedQuote => "has a quote that is not closed at the end of its cell",
        }
    }

    /// Whether the row's cells raise the doubt, which `footer_row_count` or `where` then resolves.
    pub(crate) fn is_about_content(self) -> bool {
        matches!(
            self,
            Self::Totals { .. } | Self::Heading | Self::Nameless | Self::SecondHeader
        )
    }

    /// Whether the doubt is about the whole file, so that dropping the row does not resolve it.
    pub(crate) fn affects_other_rows(self) -> bool {
        matches!(
            self,
            Self::Header { .. } | Self::Separator { .. } | Self::UnmatchedQuote
        )
    }
}
