//! Font instances with cached glyph outlines, and runs of positioned glyphs.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use kurbo::Rect;
use skrifa::bitmap::{BitmapFormat, BitmapStrikes};
use skrifa::instance::{Location, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::raw::TableProvider;
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};
use tiny_skia::{Path, PathBuilder, Transform};

use super::digest::Digest;
use crate::concurrency::Memo;

/// For a font that declares no bounding box.
const FALLBACK_GLYPH_BOUNDS: Rect = Rect::new(-1.0, -2.0, 3.0, 1.0);

/// A font file at fixed variation coordinates.
pub(crate) struct Font {
    pub file: parley::FontData,
    /// A variable font's axes, in their own units.
    pub variations: Vec<([u8; 4], f32)>,
    pub fingerprint: u64,
    /// Whether the font has bitmap, SVG or layered colour glyphs.
    pub has_color_glyphs: bool,
    /// The embedding permissions in the `OS/2` table.
    pub fs_type: u16,
    location: Location,
    /// The nominal glyph id of each ASCII character, or 0.
    ascii_glyph_ids: [u32; 128],
    /// Contains every glyph at size 1, y down.
    glyph_bounds: Rect,
    outlines: Memo<u16, Option<Arc<Path>>>,
    /// By glyph id. Every glyph of a deck is looked up here, so this takes no lock.
    outline_hashes: OnceLock<Vec<OnceLock<Option<u64>>>>,
}

impl Font {
    pub(crate) fn new(file: parley::FontData, variations: Vec<([u8; 4], f32)>) -> Option<Self> {
        let font = FontRef::from_index(file.data.as_ref(), file.index).ok()?;
        let location = font.axes().location(
            variations
                .iter()
                .map(|(tag, value)| (Tag::new(tag), *value)),
        );
        let mut digest = Digest::default();
        digest.add_integer(xxhash_rust::xxh3::xxh3_64_with_seed(
            file.data.as_ref(),
            file.index.into(),
        ));
        digest.add_numbers(
            location
                .coords()
                .iter()
                .map(|coordinate| coordinate.to_f32()),
        );
        let is_colored = [b"COLR", b"CBDT", b"sbix", b"SVG "]
            .iter()
            .any(|table| font.data_for_tag(Tag::new(table)).is_some());
        let glyph_bounds = match font.metrics(Size::new(1.0), &location).bounds {
            Some(bounds) => Rect::new(
                bounds.x_min.into(),
                (-bounds.y_max).into(),
                bounds.x_max.into(),
                (-bounds.y_min).into(),
            ),
            None => FALLBACK_GLYPH_BOUNDS,
        };
        let charmap = font.charmap();
        let ascii_glyph_ids =
            std::array::from_fn(|code| charmap.map(code as u32).map_or(0, GlyphId::to_u32));
        Some(Self {
            ascii_glyph_ids,
            fingerprint: digest.finish(),
            has_color_glyphs: is_colored,
            fs_type: font.os2().map_or(0, |os2| os2.fs_type()),
            location,
            glyph_bounds,
            variations,
            outlines: Memo::default(),
            outline_hashes: OnceLock::new(),
            file,
        })
    }

    pub(crate) fn parse_file(&self) -> Option<FontRef<'_>> {
        FontRef::from_index(self.file.data.as_ref(), self.file.index).ok()
    }

    /// Whether `glyph` is printed as an image. That includes the spaces of a font without outlines, which a PDF
    /// cannot embed.
    pub(crate) fn is_color_glyph(&self, glyph: u16) -> bool {
        self.parse_file().is_some_and(|font| {
            is_color_glyph(&font, glyph.into()) || font.outline_glyphs().format().is_none()
        })
    }

    /// Whether `text` is ASCII, and `glyph_ids` are the nominal glyphs of its characters.
    pub(crate) fn are_nominal_glyphs(
        &self,
        text: &str,
        glyph_ids: impl Iterator<Item = u32>,
    ) -> bool {
        let nominal_ids = text
            .bytes()
            .map(|byte| self.ascii_glyph_ids.get(usize::from(byte)).copied());
        text.is_ascii() && nominal_ids.eq(glyph_ids.map(Some))
    }

    pub(crate) fn find_glyph_id(&self, character: char) -> Option<u16> {
        u16::try_from(self.parse_file()?.charmap().map(character)?.to_u32()).ok()
    }

    /// The outline of `glyph` at size 1, y down; `None` for an empty glyph.
    pub(crate) fn get_outline(&self, glyph: u16) -> Option<Arc<Path>> {
        self.outlines.get_or_compute(glyph, || {
            let font = self.parse_file()?;
            let mut pen = OutlineBuilder(PathBuilder::new());
            let settings = DrawSettings::unhinted(Size::unscaled(), &self.location);
            font.outline_glyphs()
                .get(glyph.into())?
                .draw(settings, &mut pen)
                .ok()?;
            let scale = 1.0 / f32::from(font.head().ok()?.units_per_em());
            pen.0
                .finish()?
                .transform(Transform::from_scale(scale, -scale))
                .map(Arc::new)
        })
    }

    /// A hash of a glyph's [`outline`](Self::outline); `None` for an empty glyph.
    pub(super) fn hash_outline(&self, glyph: u16) -> Option<u64> {
        let hashes = self.outline_hashes.get_or_init(|| {
            let glyph_count = self
                .parse_file()
                .and_then(|font| Some(font.maxp().ok()?.num_glyphs()));
            vec![OnceLock::new(); glyph_count.unwrap_or(0).into()]
        });
        *hashes.get(usize::from(glyph))?.get_or_init(|| {
            let mut digest = Digest::default();
            digest.add_path(&*self.get_outline(glyph)?);
            Some(digest.finish())
        })
    }
}

/// Whether `glyph` has colour layers, an SVG document or a colour bitmap.
pub(crate) fn is_color_glyph(font: &FontRef, glyph: GlyphId) -> bool {
    let has_bitmap = |format| {
        BitmapStrikes::with_format(font, format)
            .is_some_and(|strikes| strikes.glyph_for_size(Size::unscaled(), glyph).is_some())
    };
    font.color_glyphs().get(glyph).is_some()
        || font
            .svg()
            .is_ok_and(|table| table.glyph_data(glyph).is_some())
        || has_bitmap(BitmapFormat::Cbdt)
        || has_bitmap(BitmapFormat::Sbix)
}

impl std::fmt::Debug for Font {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Font({:x})", self.fingerprint)
    }
}

struct OutlineBuilder(PathBuilder);

impl OutlinePen for OutlineBuilder {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }
    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }
    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }
    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }
    fn close(&mut self) {
        self.0.close();
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Glyph {
    pub id: u16,
    pub x: f32,
    pub y: f32,
    /// The byte range of its cluster in the run's text.
    pub text: Range<u32>,
}

/// Positioned glyphs of one font and size.
#[derive(Clone, Debug)]
pub(crate) struct GlyphRun {
    pub font: Arc<Font>,
    pub size: f32,
    /// The horizontal shear of a synthetic italic, per scale of height.
    pub slant: f32,
    /// The stroke width of a synthetic bold, or 0.
    pub synthetic_bold_width: f32,
    pub glyphs: Vec<Glyph>,
    pub text: Arc<str>,
}

impl GlyphRun {
    pub(crate) fn get_cluster_text(&self, glyph: &Glyph) -> &str {
        &self.text[glyph.text.start as usize..glyph.text.end as usize]
    }

    /// Maps the outline of `glyph` to the run's coordinates.
    pub(crate) fn get_glyph_transform(&self, glyph: &Glyph) -> Transform {
        Transform::from_row(
            self.size,
            0.0,
            -self.slant * self.size,
            self.size,
            glyph.x,
            glyph.y,
        )
    }

    /// A conservative bounding box, computed without loading any outline.
    pub(crate) fn estimate_bounds(&self) -> Rect {
        let origins = self
            .glyphs
            .iter()
            .map(|glyph| kurbo::Point::new(glyph.x.into(), glyph.y.into()));
        let origin_bounds = origins
            .map(|origin| Rect::from_points(origin, origin))
            .reduce(|union, rect| union.union(rect))
            .unwrap_or_default();
        // The margin covers synthetic italic and bold.
        let glyph_bounds = self
            .font
            .glyph_bounds
            .inflate(0.5, 0.1)
            .scale_from_origin(self.size.into());
        Rect::new(
            origin_bounds.x0 + glyph_bounds.x0,
            origin_bounds.y0 + glyph_bounds.y0,
            origin_bounds.x1 + glyph_bounds.x1,
            origin_bounds.y1 + glyph_bounds.y1,
        )
    }

    /// All its glyphs as one path.
    pub(crate) fn build_outline(&self) -> Option<Path> {
        let mut builder = PathBuilder::new();
        for glyph in &self.glyphs {
            if let Some(outline) = self.font.get_outline(glyph.id)
                && let Some(outline) =
                    Path::clone(&outline).transform(self.get_glyph_transform(glyph))
            {
                builder.push_path(&outline);
            }
        }
        builder.finish()
    }

    pub(super) fn compute_fingerprint(&self) -> u64 {
        let mut digest = Digest::with_capacity(20 + 12 * self.glyphs.len());
        digest.add_integer(self.font.fingerprint);
        digest.add_numbers([self.size, self.slant, self.synthetic_bold_width]);
        for glyph in &self.glyphs {
            digest.add_numbers([glyph.id.into(), glyph.x, glyph.y]);
        }
        digest.finish()
    }
}
