//! The palette of the built-in templates, behind the filters `tone` and `symbol`.
//!
//! Its colours are less saturated than their CSS namesakes, which suits print. Each has a distinct symbol,
//! for colour-blind players and greyscale printers. A text maps to the same colour on every platform.

use svgtypes::Color;
use xxhash_rust::xxh3::xxh3_64;

struct Swatch {
    /// The colour's name, then the aliases that card lists use for it.
    names: &'static [&'static str],
    rgb: u32,
    /// The name of a built-in icon.
    symbol: &'static str,
}

pub(super) const SYMBOL_COUNT: usize = 12;

const PALETTE: [Swatch; SYMBOL_COUNT] = [
    Swatch {
        names: &["red", "r", "fire"],
        rgb: 0xb8352f,
        symbol: "heart",
    },
    Swatch {
        names: &["blue", "u", "water"],
        rgb: 0x2a5fa5,
        symbol: "drop",
    },
    Swatch {
        names: &["green", "g", "nature"],
        rgb: 0x35793f,
        symbol: "leaf",
    },
    Swatch {
        names: &["yellow", "y"],
        rgb: 0xf0c23b,
        symbol: "star",
    },
    Swatch {
        names: &["purple", "magic"],
        rgb: 0x6b4296,
        symbol: "moon",
    },
    Swatch {
        names: &["orange"],
        rgb: 0xe8873a,
        symbol: "triangle",
    },
    Swatch {
        names: &["teal"],
        rgb: 0x1d747c,
        symbol: "hexagon",
    },
    Swatch {
        names: &["brown", "earth"],
        rgb: 0x7d5435,
        symbol: "square",
    },
    Swatch {
        names: &["pink"],
        rgb: 0xe88aae,
        symbol: "diamond",
    },
    Swatch {
        names: &["grey", "gray"],
        rgb: 0x9aa0a8,
        symbol: "gear",
    },
    Swatch {
        names: &["black", "dark"],
        rgb: 0x2b2b33,
        symbol: "spade",
    },
    Swatch {
        names: &["white", "w", "light"],
        rgb: 0xf5f1e6,
        symbol: "circle",
    },
];

/// The colours of text that is not a colour. They are muted, so that none is mistaken for a player's colour.
const FALLBACK_COLORS: [u32; 10] = [
    0x2f6b6b, 0x46568c, 0x84405f, 0xa24f32, 0x5f7036, 0x8f6a24, 0x3b6584, 0x67507f, 0x7c3b3b,
    0x3f5d56,
];

/// Returns `#rrggbb` for any `text`: its palette colour, else its CSS colour, else one selected by its hash.
pub(crate) fn select_tone(text: &str) -> String {
    let name = text.to_lowercase();
    let rgb = find_palette_color(&name)
        .or_else(|| parse_css_color(&name))
        .unwrap_or_else(|| {
            let index = xxh3_64(name.as_bytes()) % FALLBACK_COLORS.len() as u64;
            FALLBACK_COLORS[index as usize]
        });
    format!("#{rgb:06x}")
}

/// Returns the symbol of the swatch nearest to the colour `text`, or `""` if `text` is not a CSS colour.
pub(crate) fn select_symbol(text: &str) -> &'static str {
    parse_symbol_color(text).map_or("", |rgb| rank_symbols(rgb)[0].1)
}

/// The RGB value that selects the symbol of `text`, or `None` if `text` is not a CSS colour.
pub(super) fn parse_symbol_color(text: &str) -> Option<u32> {
    let name = text.to_lowercase();
    let css_color = parse_css_color(&name)?;
    // A palette name selects its own swatch, even if the CSS colour of that name is nearer to another.
    Some(find_palette_color(&name).unwrap_or(css_color))
}

/// Every symbol with the squared distance of its swatch from `rgb`, nearest first.
pub(super) fn rank_symbols(rgb: u32) -> [(u32, &'static str); SYMBOL_COUNT] {
    let mut symbols =
        PALETTE.map(|swatch| (compute_squared_distance(swatch.rgb, rgb), swatch.symbol));
    symbols.sort_by_key(|(distance, _)| *distance);
    symbols
}

fn compute_squared_distance(first_rgb: u32, second_rgb: u32) -> u32 {
    let channel_pairs = std::iter::zip(first_rgb.to_be_bytes(), second_rgb.to_be_bytes());
    channel_pairs
        .map(|(first, second)| u32::from(first.abs_diff(second)).pow(2))
        .sum()
}

fn find_palette_color(name: &str) -> Option<u32> {
    PALETTE
        .iter()
        .find(|swatch| swatch.names.contains(&name))
        .map(|swatch| swatch.rgb)
}

/// Parses a CSS colour to opaque RGB. A name may contain spaces or hyphens, as in `light blue`.
fn parse_css_color(text: &str) -> Option<u32> {
    let color: Color = text
        .parse()
        .or_else(|_| text.replace([' ', '-'], "").parse())
        .ok()?;
    // The paper shows through a translucent colour.
    let blend_with_white =
        |channel: u8| 255 - (u16::from(255 - channel) * u16::from(color.alpha) / 255) as u8;
    Some(u32::from_be_bytes([
        0,
        blend_with_white(color.red),
        blend_with_white(color.green),
        blend_with_white(color.blue),
    ]))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn selects_distinct_symbol_for_each_palette_color() {
        let symbols: HashSet<_> = PALETTE
            .iter()
            .map(|swatch| select_symbol(swatch.names[0]))
            .collect();
        assert_eq!(symbols.len(), PALETTE.len());
        assert_eq!(
            ["crimson", "#0000cc", "Fire"].map(select_symbol),
            ["heart", "drop", ""]
        );
    }

    #[test]
    fn preserves_css_colors_and_maps_other_text_case_insensitively() {
        assert_eq!(
            ["#F00", "Light Blue", "transparent"].map(select_tone),
            ["#ff0000", "#add8e6", "#ffffff"]
        );
        assert_eq!(select_tone("Fire"), select_tone("red"));
        assert_eq!(select_tone("GOBLIN"), select_tone("goblin"));
    }
}
