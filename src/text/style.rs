//! The computed style of a span of text. String values are CSS values.

use std::hash::{Hash, Hasher};

use super::font_variant::FontVariants;
use super::language::Language;

/// Inkscape's factor for `line-height: normal`.
const NORMAL_LINE_HEIGHT: f64 = 1.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Alignment {
    Start,
    End,
    Left,
    Right,
    Center,
    Justify,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LineHeight {
    /// A multiple of the font size.
    Relative(f64),
    Absolute(f64),
    /// Inkscape sets 0 on a text so that only its spans decide the height of a line. A span that inherits it
    /// has the normal height.
    Zero,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hyphens {
    None,
    Manual,
    Auto,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TextStyle<'a> {
    pub font_family: &'a str,
    pub font_size: f64,
    pub font_weight: f32,
    pub is_italic: bool,
    pub font_stretch: &'a str,
    pub font_features: Option<&'a str>,
    pub font_variations: Option<&'a str>,
    pub font_variants: FontVariants,
    /// `None` stands for the game's language.
    pub language: Option<Language>,
    pub hyphens: Hyphens,
    /// Limits [`Hyphens::Auto`] to the words that are wider than their box.
    pub hyphenates_only_wide_words: bool,
    pub has_kerning: bool,
    pub text_transform: &'a str,
    pub letter_spacing: f64,
    pub word_spacing: f64,
    pub indent: f64,
    pub line_height: LineHeight,
    /// Positive values raise the text.
    pub baseline_shift: f64,
    pub dominant_baseline: &'a str,
    pub has_underline: bool,
    pub has_strikethrough: bool,
    pub anchor: Alignment,
    pub alignment: Option<Alignment>,
    pub is_right_to_left: bool,
    pub preserves_spaces: bool,
    pub preserves_line_breaks: bool,
    /// Vertical text is not supported here; the caller must lay it out another way.
    pub is_vertical: bool,
    pub fill: &'a str,
    pub color: &'a str,
    /// The paint declarations of the enclosing spans. Layout only keeps spans with different paint apart.
    pub paint: String,
}

impl Default for TextStyle<'_> {
    fn default() -> Self {
        Self {
            font_family: "",
            font_size: 12.0,
            font_weight: 400.0,
            is_italic: false,
            font_stretch: "normal",
            font_features: None,
            font_variations: None,
            font_variants: FontVariants::default(),
            language: None,
            hyphens: Hyphens::Manual,
            hyphenates_only_wide_words: false,
            has_kerning: true,
            text_transform: "none",
            letter_spacing: 0.0,
            word_spacing: 0.0,
            indent: 0.0,
            line_height: LineHeight::Relative(NORMAL_LINE_HEIGHT),
            baseline_shift: 0.0,
            dominant_baseline: "auto",
            has_underline: false,
            has_strikethrough: false,
            anchor: Alignment::Start,
            alignment: None,
            is_right_to_left: false,
            preserves_spaces: false,
            preserves_line_breaks: false,
            is_vertical: false,
            fill: "black",
            color: "black",
            paint: String::new(),
        }
    }
}

impl<'a> TextStyle<'a> {
    /// Hashes equally the styles that shape a text to the same glyphs at the same positions.
    pub(super) fn hash_shaping_inputs(&self, hasher: &mut impl Hasher) {
        let numbers = [
            self.font_size,
            self.font_weight.into(),
            self.letter_spacing,
            self.word_spacing,
            self.get_line_height(),
        ];
        let names = (
            self.font_family,
            self.font_stretch,
            self.font_features,
            self.font_variations,
        );
        let flags = [self.is_italic, self.has_kerning, self.is_right_to_left];
        numbers.map(f64::to_bits).hash(hasher);
        (names, flags, self.font_variants, self.language).hash(hasher);
    }

    pub(super) fn get_line_height(&self) -> f64 {
        match self.line_height {
            LineHeight::Relative(factor) => factor * self.font_size,
            LineHeight::Absolute(height) => height,
            LineHeight::Zero => NORMAL_LINE_HEIGHT * self.font_size,
        }
    }

    /// The alignment of wrapped lines.
    pub(super) fn get_alignment(&self) -> Alignment {
        self.alignment.unwrap_or(self.anchor)
    }

    /// The value of `currentColor` in the icons of this text.
    pub(super) fn get_icon_color(&self) -> &'a str {
        if self.fill.parse::<svgtypes::Color>().is_ok() {
            self.fill
        } else {
            self.color
        }
    }
}
