//! Supplies fonts for the text that usvg lays out: text on a path, vertical text and positioned letters.
//!
//! usvg gets the same families and fallbacks as all other text, with the same diagnostics.

use std::sync::{Arc, Mutex};

use usvg::{FontData, FontKey, FontResolver};

use crate::concurrency::lock_mutex;
use crate::diagnostics::Report;
use crate::text::{
    FontFamily, FontSelection, Language, Presentation, Shaper, resolve_presentation,
};

pub(crate) fn create_usvg_options() -> usvg::Options {
    usvg::Options {
        font_family: "sans-serif".into(),
        ..Default::default()
    }
}

pub(crate) struct FontProvider<'a> {
    shaper: &'a Shaper,
    language: Option<Language>,
    /// A family and a face index for each `FontKey`.
    faces: Mutex<Vec<(Arc<FontFamily>, usize)>>,
    report: Mutex<Report>,
}

impl<'a> FontProvider<'a> {
    /// Without a `language`, the game's applies.
    pub(crate) fn new(shaper: &'a Shaper, language: Option<Language>) -> Self {
        Self {
            shaper,
            language: language.or(shaper.get_language()),
            faces: Mutex::default(),
            report: Mutex::default(),
        }
    }

    pub(crate) fn get_font_hashes(&self) -> Vec<u64> {
        lock_mutex(&self.faces)
            .iter()
            .filter_map(|(family, _)| family.get_content_hash())
            .collect()
    }

    pub(crate) fn into_report(self) -> Report {
        std::mem::take(&mut *lock_mutex(&self.report))
    }

    /// Returns the key of the face that `selection` names, or else of the face nearest to `requested`.
    fn register_face(&self, selection: FontSelection, requested: &usvg::Font) -> FontKey {
        let family = selection.family;
        let is_italic = requested.style() != usvg::FontStyle::Normal;
        let face_index = selection
            .face_index
            .unwrap_or_else(|| family.find_face(requested.weight(), is_italic));
        let mut faces = lock_mutex(&self.faces);
        let position = faces
            .iter()
            .position(|(other, index)| Arc::ptr_eq(other, &family) && *index == face_index);
        FontKey(position.unwrap_or_else(|| {
            faces.push((family, face_index));
            faces.len() - 1
        }) as u64)
    }
}

impl FontResolver for FontProvider<'_> {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        let family_list = font
            .families()
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(",");
        let report = &mut lock_mutex(&self.report);
        let selection = self.shaper.get_fonts().select_font(&family_list, report);
        // This call is for its note about a system font.
        self.shaper.get_fonts().list_families(
            selection.family.clone(),
            "",
            Presentation::Text,
            None,
            report,
        );
        Some(self.register_face(selection, font))
    }

    fn select_fallback(
        &self,
        character: char,
        font: &usvg::Font,
        used_keys: &[FontKey],
    ) -> Option<FontKey> {
        let primary = FontSelection::default().family;
        let text = character.to_string();
        let presentation = resolve_presentation(&text, None);
        let report = &mut lock_mutex(&self.report);
        let family = self
            .shaper
            .get_fonts()
            .list_families(primary, &text, presentation, self.language, report)
            .into_iter()
            .find(|family| family.has_character(character))?;
        Some(self.register_face(
            FontSelection {
                family,
                face_index: None,
            },
            font,
        ))
        .filter(|key| !used_keys.contains(key))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let faces = lock_mutex(&self.faces);
        let (family, index) = faces.get(key.0 as usize)?;
        Some(FontData::new(
            family.get_files()[*index].clone(),
            family.faces[*index].index,
        ))
    }
}
