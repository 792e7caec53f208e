//! Finds fonts: in the game's `fonts/`, then in the bundled family, then on the system.
//!
//! System fonts are scanned only when a name or a character is found nowhere else.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use fontdb::{Database, Source};

use super::font_family::{FontFamily, FontOrigin, group_families};
use super::style::TextStyle;
use super::system_fonts::load_system_fonts;
use crate::concurrency::Memo;
use crate::diagnostics::{Code, Diagnostic, Report};
use crate::input::Files;

const BUNDLED_FILES: [&[u8]; 4] = [
    include_bytes!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/fonts/SourceSans3-Regular.ttf"
    )),
    include_bytes!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/fonts/SourceSans3-Bold.ttf"
    )),
    include_bytes!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/fonts/SourceSans3-It.ttf"
    )),
    include_bytes!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/fonts/SourceSans3-BoldIt.ttf"
    )),
];

/// Common families for the generic CSS names that the bundled sans-serif does not suit.
const GENERIC_SUBSTITUTES: [(&str, &[&str]); 2] = [
    (
        "serif",
        &[
            "Noto Serif",
            "Liberation Serif",
            "Times New Roman",
            "Times",
            "DejaVu Serif",
        ],
    ),
    (
        "monospace",
        &[
            "Noto Sans Mono",
            "Liberation Mono",
            "Consolas",
            "Menlo",
            "DejaVu Sans Mono",
        ],
    ),
];
/// In the form that [`normalize_name`] returns.
const GENERIC_NAMES: [&str; 9] = [
    "sansserif",
    "sans",
    "systemui",
    "uisansserif",
    "serif",
    "monospace",
    "cursive",
    "fantasy",
    "emoji",
];

static BUNDLED_FAMILIES: LazyLock<Vec<Arc<FontFamily>>> = LazyLock::new(|| {
    let mut database = Database::new();
    for bytes in BUNDLED_FILES {
        database.load_font_source(Source::Binary(Arc::new(bytes)));
    }
    group_families(database, FontOrigin::Bundled)
});

static SYSTEM_FAMILIES: LazyLock<Vec<Arc<FontFamily>>> = LazyLock::new(|| {
    let mut families = group_families(load_system_fonts(), FontOrigin::System);
    // For a missing character, a plain sans-serif is the best match for the bundled family.
    families.sort_by_key(|family| {
        (
            !family.name.starts_with("Noto Sans"),
            !family.name.contains("Sans"),
            family.name.contains("Mono"),
        )
    });
    families
});

#[derive(Clone)]
pub(crate) struct FontSelection {
    pub family: Arc<FontFamily>,
    /// The face that a PostScript name such as `Lato-Bold` selects.
    pub face_index: Option<usize>,
}

/// The bundled family.
impl Default for FontSelection {
    fn default() -> Self {
        Self {
            family: BUNDLED_FAMILIES[0].clone(),
            face_index: None,
        }
    }
}

impl FontSelection {
    /// The weight of `style`, and whether it is italic. A named face keeps its own, unless `style` adds bold
    /// or italic.
    pub(super) fn resolve_weight_and_slant(&self, style: &TextStyle) -> (f32, bool) {
        let Some(face) = self.face_index.map(|index| &self.family.faces[index]) else {
            return (style.font_weight, style.is_italic);
        };
        let face_weight = f32::from(face.weight.0);
        let weight = if style.font_weight < 600.0 {
            face_weight
        } else {
            style.font_weight.max(face_weight)
        };
        (
            weight,
            style.is_italic || face.style != fontdb::Style::Normal,
        )
    }
}

/// Which families a fallback prefers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FallbackPreference {
    Emoji,
    /// Text families, and among them those whose name contains one of these keywords.
    Text(&'static [&'static str]),
}

/// The fonts that one game can use.
#[derive(Default)]
pub(crate) struct FontLibrary {
    game_families: Vec<Arc<FontFamily>>,
    selections: Memo<String, (FontSelection, Option<Arc<Diagnostic>>)>,
    fallbacks: Memo<(char, FallbackPreference), Option<Arc<FontFamily>>>,
}

impl FontLibrary {
    pub(crate) fn read_from(files: &Files, report: &mut Report) -> Self {
        let mut database = Database::new();
        for path in files.list_files(Path::new("fonts")) {
            let extension = path
                .extension()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            // WOFF is unsupported, but is no error: a downloaded family often includes it.
            if matches!(
                extension.as_str(),
                "ttf" | "otf" | "ttc" | "otc" | "woff" | "woff2"
            ) && let Some(bytes) = report.record_error(files.read_bytes(&path))
                && database
                    .load_font_source(Source::Binary(Arc::new(bytes)))
                    .is_empty()
                && !extension.starts_with("woff")
            {
                let message = format!(
                    "`{}` cannot be read as a font",
                    files.get_display_path(&path).display()
                );
                report.push(
                    Diagnostic::new(Code::MissingFont, message)
                        .add_hint("use a TrueType or OpenType file"),
                );
            }
        }
        Self {
            game_families: group_families(database, FontOrigin::Game),
            ..Self::default()
        }
    }

    /// Whether both libraries hold the same font files, and so give the same results.
    pub(crate) fn has_same_fonts(&self, other: &Self) -> bool {
        let get_hash = |family: &Arc<FontFamily>| family.get_content_hash();
        self.game_families.len() == other.game_families.len()
            && self
                .game_families
                .iter()
                .map(get_hash)
                .eq(other.game_families.iter().map(get_hash))
    }

    /// Selects the font for a CSS `font-family` list. Reports a missing one, and then selects the default.
    pub(crate) fn select_font(&self, family_list: &str, report: &mut Report) -> FontSelection {
        let (selection, diagnostic) = self.selections.get(family_list).unwrap_or_else(|| {
            self.selections.get_or_compute(family_list.to_owned(), || {
                let (selection, diagnostic) = self.resolve_family_list(family_list);
                (selection, diagnostic.map(Arc::new))
            })
        });
        report.extend(diagnostic.as_deref().cloned());
        selection
    }

    /// Finds a family that has `character`.
    pub(super) fn find_fallback(
        &self,
        character: char,
        preference: FallbackPreference,
    ) -> Option<Arc<FontFamily>> {
        self.fallbacks.get_or_compute((character, preference), || {
            let has_character = |family: &&Arc<FontFamily>| family.has_character(character);
            let local_families = self.iter_local_families();
            let family = match preference {
                FallbackPreference::Emoji => local_families
                    .clone()
                    .find(|family| family.has_emoji(character))
                    .or_else(|| {
                        let families = SYSTEM_FAMILIES.iter();
                        families
                            .filter(|family| family.is_emoji_family())
                            .find(has_character)
                    })
                    .or_else(|| find_text_family(local_families, character, &[]))
                    .or_else(|| SYSTEM_FAMILIES.iter().find(has_character)),
                FallbackPreference::Text(keywords) => {
                    find_text_family(local_families, character, keywords)
                        .or_else(|| find_text_family(SYSTEM_FAMILIES.iter(), character, keywords))
                }
            };
            family.cloned()
        })
    }

    fn iter_local_families(&self) -> impl Iterator<Item = &Arc<FontFamily>> + Clone {
        self.game_families.iter().chain(BUNDLED_FAMILIES.iter())
    }

    fn resolve_family_list(&self, family_list: &str) -> (FontSelection, Option<Diagnostic>) {
        let names = family_list
            .split(',')
            .map(|name| name.trim().trim_matches(['"', '\'']))
            .filter(|name| !name.is_empty());
        let is_generic = |name: &&str| GENERIC_NAMES.contains(&normalize_name(name).as_str());
        let generic_name = names.clone().find(is_generic);
        let specific_names: Vec<&str> = names.filter(|name| !is_generic(name)).collect();
        let substitutes = GENERIC_SUBSTITUTES
            .iter()
            .find(|(name, _)| generic_name == Some(name));
        let find_first = |names: &[&str]| {
            let local = names
                .iter()
                .find_map(|name| find_font(self.iter_local_families(), name));
            local.or_else(|| {
                names
                    .iter()
                    .find_map(|name| find_font(SYSTEM_FAMILIES.iter(), name))
            })
        };
        if let Some(selection) = find_first(&specific_names) {
            return (selection, None);
        }
        let substitute = substitutes
            .and_then(|(_, names)| find_first(names))
            .unwrap_or_default();
        let diagnostic = specific_names.first().map(|name| {
            let message = format!("there is no font called `{name}`");
            let diagnostic = match generic_name {
                None => Diagnostic::new(Code::MissingFont, message),
                Some(generic_name) => Diagnostic::new(
                    Code::FontFallback,
                    format!(
                        "{message}, so `{generic_name}` selects `{}`",
                        substitute.family.name
                    ),
                ),
            };
            diagnostic
                .add_hint("put its .ttf or .otf file in the game's fonts directory")
                .suggest_name(name, self.iter_local_families().map(|family| &family.name))
        });
        (substitute, diagnostic)
    }
}

/// Finds a family that has `character`: one with any of `keywords` in its name, or else an emoji family last.
fn find_text_family<'a>(
    families: impl Iterator<Item = &'a Arc<FontFamily>> + Clone,
    character: char,
    keywords: &[&str],
) -> Option<&'a Arc<FontFamily>> {
    let preferred = families
        .clone()
        .filter(|family| keywords.iter().any(|keyword| family.name.contains(keyword)));
    let text_families = families.clone().filter(|family| !family.is_emoji_family());
    preferred
        .chain(text_families)
        .chain(families)
        .find(|family| family.has_character(character))
}

/// Finds `name` as a family name, or else as a PostScript name.
fn find_font<'a>(
    mut families: impl Iterator<Item = &'a Arc<FontFamily>> + Clone,
    name: &str,
) -> Option<FontSelection> {
    let name = normalize_name(name);
    let has_name = |family: &&Arc<FontFamily>| {
        family.faces[0]
            .families
            .iter()
            .any(|(alias, _)| normalize_name(alias) == name)
    };
    if let Some(family) = families.clone().find(has_name) {
        return Some(FontSelection {
            family: family.clone(),
            face_index: None,
        });
    }
    families.find_map(|family| {
        let index = family
            .faces
            .iter()
            .position(|face| normalize_name(&face.post_script_name) == name)?;
        Some(FontSelection {
            family: family.clone(),
            face_index: Some(index),
        })
    })
}

/// Removes spaces, punctuation and letter case from `name`.
fn normalize_name(name: &str) -> String {
    name.chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
