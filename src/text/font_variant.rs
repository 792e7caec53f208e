//! The `font-variant` properties, and the OpenType features that their keywords select.

use parley::setting::{FontFeature, Tag};

use super::emoji::Presentation;

/// A longhand's name after `font-variant-`, a keyword, the features that it sets, and their value.
type Keyword = (&'static str, &'static str, &'static [&'static [u8; 4]], u16);

/// From CSS Fonts 4. No keyword of the shorthand belongs to two longhands.
static KEYWORDS: [Keyword; 37] = [
    ("caps", "small-caps", &[], 1),
    ("caps", "petite-caps", &[], 1),
    ("caps", "all-small-caps", &[], 1),
    ("caps", "all-petite-caps", &[], 1),
    ("caps", "unicase", &[b"unic"], 1),
    ("caps", "titling-caps", &[b"titl"], 1),
    ("emoji", "text", &[], 1),
    ("emoji", "emoji", &[], 1),
    (
        "ligatures",
        "none",
        &[b"liga", b"clig", b"dlig", b"hlig", b"calt"],
        0,
    ),
    ("ligatures", "common-ligatures", &[b"liga", b"clig"], 1),
    ("ligatures", "no-common-ligatures", &[b"liga", b"clig"], 0),
    ("ligatures", "discretionary-ligatures", &[b"dlig"], 1),
    ("ligatures", "historical-ligatures", &[b"hlig"], 1),
    ("ligatures", "contextual", &[b"calt"], 1),
    ("ligatures", "no-contextual", &[b"calt"], 0),
    ("numeric", "lining-nums", &[b"lnum"], 1),
    ("numeric", "oldstyle-nums", &[b"onum"], 1),
    ("numeric", "proportional-nums", &[b"pnum"], 1),
    ("numeric", "tabular-nums", &[b"tnum"], 1),
    ("numeric", "diagonal-fractions", &[b"frac"], 1),
    ("numeric", "stacked-fractions", &[b"afrc"], 1),
    ("numeric", "ordinal", &[b"ordn"], 1),
    ("numeric", "slashed-zero", &[b"zero"], 1),
    ("position", "sub", &[b"subs"], 1),
    ("position", "super", &[b"sups"], 1),
    ("alternates", "historical-forms", &[b"hist"], 1),
    ("east-asian", "jis78", &[b"jp78"], 1),
    ("east-asian", "jis83", &[b"jp83"], 1),
    ("east-asian", "jis90", &[b"jp90"], 1),
    ("east-asian", "jis04", &[b"jp04"], 1),
    ("east-asian", "simplified", &[b"smpl"], 1),
    ("east-asian", "traditional", &[b"trad"], 1),
    ("east-asian", "full-width", &[b"fwid"], 1),
    ("east-asian", "proportional-width", &[b"pwid"], 1),
    ("east-asian", "ruby", &[b"ruby"], 1),
    ("ligatures", "no-discretionary-ligatures", &[b"dlig"], 0),
    ("ligatures", "no-historical-ligatures", &[b"hlig"], 0),
];

/// A bit for each entry of `KEYWORDS` that applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub(crate) struct FontVariants(u64);

/// The letters that become small capitals.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SmallCaps {
    Lowercase,
    All,
}

impl SmallCaps {
    pub(super) fn get_features(self) -> &'static [&'static [u8; 4]] {
        match self {
            Self::Lowercase => &[b"smcp"],
            Self::All => &[b"smcp", b"c2sc"],
        }
    }
}

impl FontVariants {
    /// `property` is `font-variant` or one of its longhands.
    pub(crate) fn apply_declaration(&mut self, property: &str, value: &str) {
        let longhand = property.strip_prefix("font-variant-");
        for (index, (owner, keyword, ..)) in KEYWORDS.iter().enumerate() {
            if longhand.is_none_or(|longhand| longhand == *owner) {
                let is_set = value.split_whitespace().any(|word| word == *keyword);
                self.0 = self.0 & !(1 << index) | u64::from(is_set) << index;
            }
        }
    }

    fn iter_keywords(self) -> impl Iterator<Item = &'static Keyword> {
        let bit_count = (u64::BITS - self.0.leading_zeros()) as usize;
        (0..bit_count)
            .filter(move |index| self.0 >> index & 1 == 1)
            .map(|index| &KEYWORDS[index])
    }

    /// Petite capitals count as small capitals, which CSS prescribes for the many fonts without them.
    pub(super) fn get_small_caps(self) -> Option<SmallCaps> {
        self.iter_keywords()
            .find_map(|(_, keyword, ..)| match *keyword {
                "small-caps" | "petite-caps" => Some(SmallCaps::Lowercase),
                "all-small-caps" | "all-petite-caps" => Some(SmallCaps::All),
                _ => None,
            })
    }

    /// The presentation of an emoji that has no variation selector, if it is not Unicode's default.
    pub(super) fn get_presentation(self) -> Option<Presentation> {
        self.iter_keywords()
            .find_map(|(_, keyword, ..)| match *keyword {
                "text" => Some(Presentation::Text),
                "emoji" => Some(Presentation::Emoji),
                _ => None,
            })
    }

    /// The features of all keywords but those for small capitals, which depend on the font.
    pub(super) fn iter_features(self) -> impl Iterator<Item = FontFeature> {
        self.iter_keywords().flat_map(|(_, _, tags, value)| {
            tags.iter()
                .map(|tag| FontFeature::new(Tag::new(tag), *value))
        })
    }
}
