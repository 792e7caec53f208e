//! Lists the families that a text needs.
//!
//! Fallback fonts are chosen here and not by parley, so that the order of lookup is the documented one and
//! each font that is used gets recorded.

use std::sync::Arc;

use super::emoji::Presentation;
use super::font_family::{FontFamily, FontOrigin};
use super::fonts::{FallbackPreference, FontLibrary};
use super::language::{Language, list_font_keywords};
use super::paragraph::{OBJECT_REPLACEMENT, is_default_ignorable};
use crate::diagnostics::{Code, Diagnostic, Report};

/// What font selection reported and used.
#[derive(Default)]
pub(crate) struct FontUsage {
    pub report: Report,
    /// The content hashes of the game and system families.
    pub hashes: Vec<u64>,
}

impl FontLibrary {
    /// Returns `primary` and the fallback families for `text`, in the order in which to try them.
    pub(crate) fn list_families(
        &self,
        primary: Arc<FontFamily>,
        text: &str,
        presentation: Presentation,
        language: Option<Language>,
        report: &mut Report,
    ) -> Vec<Arc<FontFamily>> {
        let mut families = vec![primary];
        let keywords = std::cell::LazyCell::new(|| list_font_keywords(text, language));
        let is_emoji = presentation == Presentation::Emoji;
        for character in text.chars().filter(|character| needs_glyph(*character)) {
            let mut listed = families.iter();
            let is_listed = listed.clone().any(|family| family.has_character(character));
            if is_listed && (!is_emoji || listed.any(|family| family.has_emoji(character))) {
                continue;
            }
            let preference = if is_emoji {
                FallbackPreference::Emoji
            } else {
                FallbackPreference::Text(*keywords)
            };
            match self.find_fallback(character, preference) {
                Some(family) if is_emoji && family.has_emoji(character) => {
                    families.insert(0, family)
                }
                _ if is_listed => {}
                Some(family) => families.push(family),
                None => report.push(create_missing_glyph_error(character)),
            }
        }
        for family in families
            .iter()
            .filter(|family| family.origin == FontOrigin::System)
        {
            let message = format!(
                "the font `{}` comes from this computer, and another may lack it",
                family.name
            );
            let hint = "copy its files into the game's fonts directory, if its licence allows";
            report.push(Diagnostic::new(Code::SystemFont, message).add_hint(hint));
        }
        families
    }
}

pub(super) fn needs_glyph(character: char) -> bool {
    character != OBJECT_REPLACEMENT
        && !is_default_ignorable(character)
        && !character.is_whitespace()
}

pub(super) fn create_missing_glyph_error(character: char) -> Diagnostic {
    let message = format!(
        "no font has the character `{}` (U+{:04X})",
        character.escape_debug(),
        u32::from(character)
    );
    Diagnostic::new(Code::MissingGlyph, message)
        .add_hint("put a font that has it in the game's fonts directory")
}
