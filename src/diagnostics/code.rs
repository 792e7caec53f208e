//! The stable name of each kind of diagnostic. `docs/checking.md` lists them.

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Information, which never fails a command.
    Note,
    /// Fails only `check --strict`.
    Warning,
    /// The print would be wrong.
    Error,
}

/// How much a kind of diagnostic matters.
#[derive(PartialEq)]
enum Impact {
    /// There is nothing valid to print.
    Fatal,
    /// The print would be wrong, though a draft can be made.
    Error,
    Warning,
    Note,
}

macro_rules! define_codes {
    ($($code:ident $name:literal $impact:ident,)*) => {
        /// A kind of diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code { $(#[doc = concat!("`", $name, "`")] $code,)* }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$code,)*];

            /// The name that `allow` and the reports use.
            pub fn get_name(self) -> &'static str {
                match self { $(Self::$code => $name,)* }
            }

            fn get_impact(self) -> Impact {
                match self { $(Self::$code => Impact::$impact,)* }
            }
        }
    };
}

define_codes! {
    Usage "usage" Fatal,
    Manifest "manifest" Fatal,
    UnknownKey "unknown-key" Fatal,
    MissingFile "missing-file" Fatal,
    OutsideRoot "outside-root" Fatal,
    Limit "limit" Fatal,
    Write "write" Fatal,
    Since "since" Fatal,
    Data "data" Fatal,
    LinkedSheet "linked-sheet" Fatal,
    Quantity "quantity" Fatal,
    Expression "expression" Fatal,
    UnknownName "unknown-name" Fatal,
    ClashingId "clashing-id" Fatal,
    Board "board" Fatal,
    Template "template" Fatal,
    TooBig "too-big" Fatal,
    NoProduct "no-product" Fatal,
    Total "total" Error,
    Rule "rule" Error,
    HiddenBack "hidden-back" Error,
    RulebookCount "rulebook-count" Error,
    PathCase "path-case" Error,
    Proportions "proportions" Error,
    OffPage "off-page" Error,
    PieceSize "piece-size" Error,
    InvalidSvg "invalid-svg" Error,
    MissingPicture "missing-picture" Error,
    UnknownIcon "unknown-icon" Error,
    MissingFont "missing-font" Error,
    FontEmbedding "font-embedding" Error,
    MissingGlyph "missing-glyph" Error,
    Overflow "overflow" Error,
    PastCut "past-cut" Error,
    ForeignPlaceholder "foreign-placeholder" Error,
    Encoding "encoding" Warning,
    StaleCopy "stale-copy" Warning,
    RulebookClaim "rulebook-claim" Warning,
    RulebookOmission "rulebook-omission" Warning,
    FontFallback "font-fallback" Warning,
    Hyphenation "hyphenation" Warning,
    SafeZone "safe-zone" Warning,
    LowResolution "low-resolution" Warning,
    UnknownValue "unknown-value" Warning,
    UnusedVar "unused-var" Warning,
    UnusedBackField "unused-back-field" Warning,
    EmptySet "empty-set" Warning,
    SystemFont "system-font" Note,
    SkippedRows "skipped-rows" Note,
}

impl Code {
    /// The severity that a diagnostic of this kind has by default.
    pub fn get_severity(self) -> Severity {
        match self.get_impact() {
            Impact::Fatal | Impact::Error => Severity::Error,
            Impact::Warning => Severity::Warning,
            Impact::Note => Severity::Note,
        }
    }

    /// Whether it leaves nothing to print, so that neither `allow` nor `--draft` can pass over it.
    pub fn is_fatal(self) -> bool {
        self.get_impact() == Impact::Fatal
    }
}
