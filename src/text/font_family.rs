//! A family of font faces, and what is read from its files on demand.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use fontdb::{Database, FaceInfo, Source};
use parley::fontique::Blob;
use skrifa::raw::TableProvider;
use skrifa::raw::collections::IntSet;
use skrifa::{FontRef, MetadataProvider, Tag};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::drawing::is_color_glyph;

/// For a font without vertical metrics.
const DEFAULT_EM_ASCENT: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FontOrigin {
    Game,
    Bundled,
    System,
}

pub(crate) struct FontFamily {
    pub name: String,
    pub origin: FontOrigin,
    /// The face nearest to regular is first.
    pub faces: Vec<FaceInfo>,
    database: Arc<Database>,
    characters: OnceLock<IntSet<u32>>,
    files: OnceLock<Vec<Blob<u8>>>,
    content_hash: OnceLock<u64>,
    em_ascent: OnceLock<f64>,
    shaping_name: OnceLock<String>,
}

impl FontFamily {
    pub(crate) fn has_character(&self, character: char) -> bool {
        let read_characters = |bytes: &[u8], index| {
            let font = FontRef::from_index(bytes, index).ok()?;
            let mappings = font
                .charmap()
                .mappings()
                .filter(|(_, glyph)| glyph.to_u32() != 0);
            Some(mappings.map(|(code_point, _)| code_point).collect())
        };
        let characters = self.characters.get_or_init(|| {
            self.database
                .with_face_data(self.faces[0].id, read_characters)
                .flatten()
                .unwrap_or_default()
        });
        characters.contains(character.into())
    }

    /// Every emoji family of the common systems has this word in its name.
    pub(super) fn is_emoji_family(&self) -> bool {
        self.name.contains("Emoji")
    }

    /// Whether it has `character` as a colour glyph, or is an emoji family that has it in any form.
    pub(super) fn has_emoji(&self, character: char) -> bool {
        let is_colored = || {
            let font = self.parse_face(0)?;
            Some(is_color_glyph(&font, font.charmap().map(character)?))
        };
        self.has_character(character) && (self.is_emoji_family() || is_colored() == Some(true))
    }

    /// Whether the face at `face_index` has the substitution feature `tag`.
    pub(super) fn has_feature(&self, face_index: usize, tag: &[u8; 4]) -> bool {
        self.parse_face(face_index)
            .and_then(|font| font.gsub().ok()?.feature_list().ok())
            .is_some_and(|list| {
                let mut records = list.feature_records().iter();
                records.any(|record| record.feature_tag() == Tag::new(tag))
            })
    }

    /// The index of the face nearest to `weight` and `is_italic`.
    pub(crate) fn find_face(&self, weight: u16, is_italic: bool) -> usize {
        let get_distance = |index: &usize| {
            let face = &self.faces[*index];
            let has_wrong_slant = (face.style != fontdb::Style::Normal) != is_italic;
            (
                has_wrong_slant,
                face.stretch != fontdb::Stretch::Normal,
                face.weight.0.abs_diff(weight),
            )
        };
        (0..self.faces.len()).min_by_key(get_distance).unwrap_or(0)
    }

    /// The fraction of the em box that lies above the baseline. Like Inkscape, it divides the box in the ratio
    /// of the typographic ascender and descender.
    pub(super) fn get_em_ascent(&self) -> f64 {
        let read_ascent = || {
            let font = self.parse_face(0)?;
            let typographic = font
                .os2()
                .ok()
                .map(|os2| [os2.s_typo_ascender(), os2.s_typo_descender()]);
            let horizontal = font
                .hhea()
                .ok()
                .map(|hhea| [hhea.ascender().to_i16(), hhea.descender().to_i16()]);
            let metrics = typographic
                .into_iter()
                .chain(horizontal)
                .find(|[ascender, _]| *ascender != 0)?;
            let [ascent, descent] = metrics.map(|distance| f64::from(distance).abs());
            Some(ascent / (ascent + descent))
        };
        *self
            .em_ascent
            .get_or_init(|| read_ascent().unwrap_or(DEFAULT_EM_ASCENT))
    }

    /// The name under which parley knows it. A game's family may have the name of the bundled one, so the origin
    /// is added. A font collection holds other families too, so it cannot be renamed.
    pub(super) fn get_shaping_name(&self) -> &str {
        self.shaping_name.get_or_init(|| {
            if self.get_files().iter().any(is_collection) {
                self.name.clone()
            } else {
                format!("{:?} {}", self.origin, self.name)
            }
        })
    }

    fn parse_face(&self, face_index: usize) -> Option<FontRef<'_>> {
        let file = &self.get_files()[face_index];
        FontRef::from_index(file.as_ref(), self.faces[face_index].index).ok()
    }

    /// The file of each face, in the order of `faces`.
    pub(crate) fn get_files(&self) -> &[Blob<u8>] {
        let load_file = |face: &FaceInfo| match &face.source {
            Source::Binary(bytes) | Source::SharedFile(_, bytes) => Blob::new(bytes.clone()),
            Source::File(path) => Blob::from(std::fs::read(path).unwrap_or_default()),
        };
        self.files
            .get_or_init(|| self.faces.iter().map(load_file).collect())
    }

    /// The hash of all its files, or `None` for the bundled family, which the user does not control.
    pub(crate) fn get_content_hash(&self) -> Option<u64> {
        let hash_files = || {
            self.get_files()
                .iter()
                .fold(0, |seed, file| xxh3_64_with_seed(file.as_ref(), seed))
        };
        (self.origin != FontOrigin::Bundled).then(|| *self.content_hash.get_or_init(hash_files))
    }
}

pub(super) fn group_families(database: Database, origin: FontOrigin) -> Vec<Arc<FontFamily>> {
    let database = Arc::new(database);
    let mut faces_by_name = BTreeMap::<String, Vec<FaceInfo>>::new();
    for face in database.faces() {
        let Some((name, _)) = face.families.first() else {
            continue;
        };
        faces_by_name
            .entry(name.clone())
            .or_default()
            .push(face.clone());
    }
    let create_family = |(name, mut faces): (String, Vec<FaceInfo>)| {
        faces.sort_by_cached_key(|face| {
            (
                face.style != fontdb::Style::Normal,
                face.weight.0.abs_diff(400),
                face.post_script_name.clone(),
            )
        });
        Arc::new(FontFamily {
            name,
            origin,
            faces,
            database: database.clone(),
            characters: OnceLock::new(),
            files: OnceLock::new(),
            content_hash: OnceLock::new(),
            em_ascent: OnceLock::new(),
            shaping_name: OnceLock::new(),
        })
    };
    faces_by_name.into_iter().map(create_family).collect()
}

pub(super) fn is_collection(file: &Blob<u8>) -> bool {
    file.as_ref().starts_with(b"ttcf")
}
