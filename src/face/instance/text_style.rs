//! Computes a text style from CSS declarations. A value that cannot be parsed has no effect or the default one.

use crate::face::svg::{Declarations, parse_font_size, parse_length};
use crate::text::{Alignment, Hyphens, Language, LineHeight, TextStyle};

/// Returns the style of an element that inherits `style` and has `declarations`.
pub(crate) fn apply_declarations<'a>(
    mut style: TextStyle<'a>,
    declarations: &Declarations<'a>,
) -> TextStyle<'a> {
    let inherited_size = style.font_size;
    let inherited_shift = style.baseline_shift;
    // Other lengths may be in ems, so the font size comes first.
    for (name, value) in &declarations.0 {
        match *name {
            "font-size" => {
                style.font_size =
                    parse_font_size(value.trim(), inherited_size).unwrap_or(style.font_size)
            }
            "font" => apply_font_shorthand(&mut style, value, inherited_size),
            _ => {}
        }
    }
    let font_size = style.font_size;
    let parse_distance = |value| parse_length(value, font_size, font_size).unwrap_or(0.0);
    for (name, value) in &declarations.0 {
        let value = value.trim();
        match *name {
            _ if value == "inherit" => {}
            "font-family" => style.font_family = value,
            "font-weight" => style.font_weight = parse_font_weight(value, style.font_weight),
            "font-style" => style.is_italic = value != "normal",
            "font-stretch" | "font-width" => style.font_stretch = value,
            "font-feature-settings" => style.font_features = (value != "normal").then_some(value),
            "font-variation-settings" => {
                style.font_variations = (value != "normal").then_some(value)
            }
            "font-kerning" => style.has_kerning = value != "none",
            _ if name.starts_with("font-variant") => {
                style.font_variants.apply_declaration(name, value)
            }
            // The local name of `xml:lang`.
            "lang" => style.language = Language::parse(value).ok(),
            "hyphens" => style.hyphens = parse_hyphens(value),
            "hyphenate-limit-zone" => style.hyphenates_only_wide_words = value == "100%",
            "text-transform" => style.text_transform = value,
            "letter-spacing" => style.letter_spacing = parse_distance(value),
            "word-spacing" => style.word_spacing = parse_distance(value),
            "text-indent" => style.indent = parse_distance(value),
            "line-height" => style.line_height = parse_line_height(value, font_size),
            "baseline-shift" if value == "super" => {
                style.baseline_shift = inherited_shift + inherited_size * 0.35
            }
            "baseline-shift" if value == "sub" => {
                style.baseline_shift = inherited_shift - inherited_size * 0.2
            }
            "baseline-shift" => style.baseline_shift = inherited_shift + parse_distance(value),
            "dominant-baseline" | "alignment-baseline" => style.dominant_baseline = value,
            "text-decoration" | "text-decoration-line" => {
                style.has_underline |= value.contains("underline");
                style.has_strikethrough |= value.contains("line-through");
            }
            "text-anchor" => {
                style.anchor = parse_alignment(value);
                // As in Inkscape, it overrides an inherited `text-align`, but not one on the same element.
                style.alignment = style
                    .alignment
                    .filter(|_| declarations.get_value("text-align").is_some());
            }
            "text-align" => style.alignment = Some(parse_alignment(value)),
            "direction" => style.is_right_to_left = value == "rtl",
            // The local name of `xml:space`.
            "space" => style.preserves_spaces = value == "preserve",
            "white-space" => {
                style.preserves_line_breaks = value.starts_with("pre") || value == "break-spaces";
                style.preserves_spaces |= style.preserves_line_breaks && value != "pre-line";
            }
            "writing-mode" => {
                style.is_vertical = value.starts_with("tb") || value.starts_with("vertical")
            }
            "fill" => style.fill = value,
            "color" if value != "currentColor" => style.color = value,
            _ => {}
        }
    }
    style
}

fn apply_font_shorthand<'a>(style: &mut TextStyle<'a>, value: &'a str, inherited_size: f64) {
    let Ok(font) = svgtypes::FontShorthand::from_str(value) else {
        return;
    };
    style.font_size = parse_font_size(font.font_size, inherited_size).unwrap_or(style.font_size);
    style.font_family = font.font_family;
    style.font_weight = parse_font_weight(font.font_weight.unwrap_or("normal"), style.font_weight);
    style.is_italic = font.font_style.is_some_and(|slant| slant != "normal");
    style.font_stretch = font.font_stretch.unwrap_or("normal");
    style
        .font_variants
        .apply_declaration("font-variant", font.font_variant.unwrap_or("normal"));
}

fn parse_font_weight(value: &str, inherited_weight: f32) -> f32 {
    match value {
        "bold" => 700.0,
        "bolder" => (inherited_weight + 300.0).min(900.0),
        "lighter" => (inherited_weight - 300.0).max(100.0),
        number => number
            .parse()
            .ok()
            .filter(|weight| (1.0..=1000.0).contains(weight))
            .unwrap_or(400.0),
    }
}

fn parse_line_height(value: &str, font_size: f64) -> LineHeight {
    match (
        value.parse::<f64>(),
        parse_length(value, font_size, font_size),
    ) {
        (Ok(factor), _) if factor > 0.0 && factor.is_finite() => LineHeight::Relative(factor),
        (Err(_), Some(height)) if height > 0.0 => LineHeight::Absolute(height),
        (_, Some(0.0)) => LineHeight::Zero,
        _ => TextStyle::default().line_height,
    }
}

fn parse_hyphens(value: &str) -> Hyphens {
    match value {
        "none" => Hyphens::None,
        "auto" => Hyphens::Auto,
        _ => Hyphens::Manual,
    }
}

fn parse_alignment(value: &str) -> Alignment {
    match value {
        "middle" | "center" => Alignment::Center,
        "end" => Alignment::End,
        "left" => Alignment::Left,
        "right" => Alignment::Right,
        "justify" => Alignment::Justify,
        _ => Alignment::Start,
    }
}
