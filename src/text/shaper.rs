//! Shapes a paragraph with parley, on any thread.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex};

use parley::fontique::{Collection, CollectionOptions, FontInfoOverride};
use parley::setting::{FontFeature, Tag};
use parley::{
    FontContext, FontFamilyName, FontFeatures, FontStyle, FontVariations, FontWeight, FontWidth,
    InlineBox, LayoutContext,
};
use xxhash_rust::xxh3::xxh3_64;

use super::emoji::Presentation;
use super::fallback::FontUsage;
use super::font_family::{FontFamily, is_collection};
use super::fonts::{FontLibrary, FontSelection};
use super::language::{Language, is_mainly_right_to_left};
use super::paragraph::{Layout, NO_BREAK_SPACE, Paragraph, SpanKind, WORD_JOINER};
use super::shaping_cache::ShapingCache;
use super::span_kinds::{SMALL_CAPS_SCALE, find_synthetic_small_caps};
use super::style::TextStyle;
use crate::concurrency::{Memo, lock_mutex};
use crate::drawing::Font;

/// In ems.
pub(crate) const ICON_HEIGHT: f64 = 1.0;
/// On each side of an icon, in ems.
pub(crate) const ICON_MARGIN: f64 = 0.04;

/// A file's id, the index of a font in it, and the bits of its variation coordinates.
type FontInstanceKey = (u64, u32, Vec<([u8; 4], u32)>);

/// Turns text into glyphs. The default has the bundled and the system fonts, but no game's.
#[derive(Default)]
pub(crate) struct Shaper {
    fonts: FontLibrary,
    /// The game's language, if it declares one.
    language: Option<Language>,
    idle_contexts: Mutex<Vec<ShapingContext>>,
    font_instances: Memo<FontInstanceKey, Option<Arc<Font>>>,
    cache: ShapingCache,
}

/// parley's mutable state, which one thread uses at a time.
struct ShapingContext {
    fonts: FontContext,
    layouts: LayoutContext<usize>,
    registered_families: HashSet<String, foldhash::fast::RandomState>,
}

/// The fonts for all the spans of a paragraph that have one style and kind.
struct SpanFonts {
    style_index: usize,
    kind: SpanKind,
    selection: FontSelection,
    families: Vec<Arc<FontFamily>>,
    is_cursive: bool,
}

impl Shaper {
    pub(crate) fn new(fonts: FontLibrary, language: Option<Language>) -> Self {
        Self {
            fonts,
            language,
            ..Self::default()
        }
    }

    pub(crate) fn get_fonts(&self) -> &FontLibrary {
        &self.fonts
    }

    /// The language of `style`, or else the game's. `None` is English.
    pub(super) fn resolve_language(&self, style: &TextStyle) -> Option<Language> {
        style.language.or(self.language)
    }

    pub(crate) fn get_language(&self) -> Option<Language> {
        self.language
    }

    /// The hash of the game's language, as an input of the faces that have text.
    fn hash_language(&self) -> Option<u64> {
        self.language
            .map(|language| xxh3_64(language.as_str().as_bytes()))
    }

    pub(super) fn shape_paragraph(
        &self,
        paragraph: &Paragraph,
        styles: &[TextStyle],
        usage: &mut FontUsage,
    ) -> Layout {
        self.cache.get_or_shape(paragraph, styles, usage, |usage| {
            self.shape_uncached(paragraph, styles, usage)
        })
    }

    /// The font that parley selected for `run`, at the variation coordinates of `style`.
    pub(super) fn get_run_font(
        &self,
        run: &parley::Run<usize>,
        style: &TextStyle,
    ) -> Option<Arc<Font>> {
        let file = run.font();
        let synthesis = run.synthesis();
        let implicit_axes = synthesis
            .variation_settings()
            .map(|(tag, value)| (tag.to_bytes(), value));
        let explicit_axes = parley::setting::FontVariation::parse_css_list(
            style.font_variations.unwrap_or_default(),
        )
        .flatten()
        .map(|axis| (axis.tag.to_bytes(), axis.value));
        let axes: Vec<_> = implicit_axes
            .chain(explicit_axes)
            .filter(|_| !run.normalized_coords().is_empty())
            .collect();
        let key = (
            file.data.id(),
            file.index,
            axes.iter()
                .map(|(tag, value)| (*tag, value.to_bits()))
                .collect(),
        );
        self.font_instances
            .get_or_compute(key, || Font::new(file.clone(), axes).map(Arc::new))
    }

    fn shape_uncached(
        &self,
        paragraph: &Paragraph,
        styles: &[TextStyle],
        usage: &mut FontUsage,
    ) -> Layout {
        let mut context = lock_mutex(&self.idle_contexts)
            .pop()
            .unwrap_or_else(ShapingContext::new);
        let span_fonts = self.select_span_fonts(paragraph, styles, usage);
        for family in span_fonts.iter().flat_map(|fonts| &fonts.families) {
            context.register_family(family);
        }

        let mut builder = context
            .layouts
            .style_run_builder(&mut context.fonts, 1.0, false);
        let paragraph_style = &styles[paragraph.style_index];
        if paragraph_style.is_right_to_left
            || is_mainly_right_to_left(&paragraph.text, self.resolve_language(paragraph_style))
        {
            builder.set_base_direction(parley::BaseDirection::Rtl);
        }
        if !paragraph.icons.is_empty() {
            // parley would break on either side of an inline box, whatever character is there.
            fn forbids_break(character: char) -> bool {
                matches!(character, WORD_JOINER | NO_BREAK_SPACE)
            }
            builder.set_line_break_override(Some(&|boundary| {
                (forbids_break(boundary.before) || forbids_break(boundary.after)).then_some(false)
            }));
        }
        let mut style_ids = BTreeMap::new();
        for fonts in &span_fonts {
            // Any other kind is nested in the plain one, whose line height then applies.
            let parent = style_ids
                .get(&(fonts.style_index, SpanKind::Plain))
                .copied();
            let style = self.convert_style(&styles[fonts.style_index], fonts);
            style_ids.insert(
                (fonts.style_index, fonts.kind),
                builder.push_style(style, parent),
            );
        }
        for (range, span) in paragraph.iter_spans() {
            builder.push_style_run(style_ids[&(span.style_index, span.kind)], range);
        }
        for (index, (offset, icon)) in paragraph.icons.iter().enumerate() {
            let font_size = styles[paragraph.get_style_index_at(*offset)].font_size;
            let width =
                font_size * (ICON_HEIGHT * icon.size.width / icon.size.height + 2.0 * ICON_MARGIN);
            builder.push_inline_box(InlineBox {
                id: index as u64,
                index: *offset,
                width: width as f32,
                // With no height, an icon never increases the line spacing.
                height: 0.0,
                baseline: None,
                vertical_align: Default::default(),
            });
        }
        let layout = builder.build(&paragraph.text);
        lock_mutex(&self.idle_contexts).push(context);
        layout
    }

    /// Ordered by style index. Each style has the plain kind, which comes first.
    fn select_span_fonts(
        &self,
        paragraph: &Paragraph,
        styles: &[TextStyle],
        usage: &mut FontUsage,
    ) -> Vec<SpanFonts> {
        let mut texts = BTreeMap::<(usize, SpanKind), String>::new();
        for (range, span) in paragraph.iter_spans() {
            texts
                .entry((span.style_index, SpanKind::Plain))
                .or_default();
            let text = texts.entry((span.style_index, span.kind)).or_default();
            text.push_str(&paragraph.text[range]);
        }
        let select_fonts = |((style_index, kind), text): ((usize, SpanKind), String)| {
            let style = &styles[style_index];
            let selection = self.fonts.select_font(style.font_family, &mut usage.report);
            let presentation = match kind {
                SpanKind::Emoji => Presentation::Emoji,
                SpanKind::Plain | SpanKind::SmallCaps => Presentation::Text,
            };
            let families = self.fonts.list_families(
                selection.family.clone(),
                &text,
                presentation,
                self.resolve_language(style),
                &mut usage.report,
            );
            let hashes = families
                .iter()
                .filter_map(|family| family.get_content_hash());
            usage.hashes.extend(hashes.chain(self.hash_language()));
            SpanFonts {
                style_index,
                kind,
                selection,
                families,
                is_cursive: !text.is_ascii()
                    && text.contains(|character| matches!(character, '\u{600}'..='\u{8ff}')),
            }
        };
        texts.into_iter().map(select_fonts).collect()
    }

    fn convert_style<'s>(
        &self,
        style: &TextStyle<'s>,
        fonts: &'s SpanFonts,
    ) -> parley::TextStyle<'s, 's, usize> {
        let selection = &fonts.selection;
        let (weight, is_italic) = selection.resolve_weight_and_slant(style);
        let width = selection.face_index.map_or_else(
            || FontWidth::parse_css(style.font_stretch),
            |index| Some(convert_stretch(selection.family.faces[index].stretch)),
        );
        let family_names = fonts
            .families
            .iter()
            .map(|family| FontFamilyName::Named(family.get_shaping_name().into()));
        let font_size = match fonts.kind {
            SpanKind::SmallCaps => style.font_size * SMALL_CAPS_SCALE,
            SpanKind::Plain | SpanKind::Emoji => style.font_size,
        };
        let line_height = match fonts.kind {
            SpanKind::Plain => style.get_line_height(),
            SpanKind::Emoji | SpanKind::SmallCaps => 0.0,
        };
        parley::TextStyle {
            brush: fonts.style_index,
            font_family: parley::FontFamily::List(family_names.collect()),
            font_size: font_size as f32,
            font_weight: FontWeight::new(weight),
            font_style: if is_italic {
                FontStyle::Italic
            } else {
                FontStyle::Normal
            },
            font_width: width.unwrap_or_default(),
            font_features: FontFeatures::List(self.list_features(style).into()),
            font_variations: FontVariations::Source(
                style.font_variations.unwrap_or_default().into(),
            ),
            locale: self.resolve_language(style),
            line_height: parley::LineHeight::Absolute(line_height as f32),
            // Letter spacing would break the joins of Arabic script.
            letter_spacing: if fonts.is_cursive {
                0.0
            } else {
                style.letter_spacing as f32
            },
            word_spacing: style.word_spacing as f32,
            ..Default::default()
        }
    }

    /// The OpenType features of `style`, each with its final value.
    fn list_features(&self, style: &TextStyle) -> Vec<FontFeature> {
        let small_caps = style
            .font_variants
            .get_small_caps()
            .filter(|_| find_synthetic_small_caps(style, &self.fonts).is_none());
        let small_caps_features = small_caps
            .into_iter()
            .flat_map(|small_caps| small_caps.get_features())
            .map(|tag| FontFeature::new(Tag::new(tag), 1));
        let kerning = (!style.has_kerning).then(|| FontFeature::new(Tag::new(b"kern"), 0));
        // `font-feature-settings` comes last, because it overrides the other properties.
        let settings = FontFeature::parse_css_list(style.font_features.unwrap_or_default());
        let mut features: Vec<FontFeature> = Vec::new();
        for feature in small_caps_features
            .chain(style.font_variants.iter_features())
            .chain(kerning)
            .chain(settings.map_while(Result::ok))
        {
            features.retain(|earlier| earlier.tag != feature.tag);
            features.push(feature);
        }
        features
    }
}

impl ShapingContext {
    fn new() -> Self {
        let collection = Collection::new(CollectionOptions {
            shared: false,
            system_fonts: false,
        });
        Self {
            fonts: FontContext {
                collection,
                source_cache: Default::default(),
            },
            layouts: LayoutContext::new(),
            registered_families: HashSet::default(),
        }
    }

    fn register_family(&mut self, family: &FontFamily) {
        let name = family.get_shaping_name();
        if self.registered_families.contains(name) {
            return;
        }
        for file in family.get_files() {
            let overrides = FontInfoOverride {
                family_name: (!is_collection(file)).then_some(name),
                ..Default::default()
            };
            self.fonts
                .collection
                .register_fonts(file.clone(), Some(overrides));
        }
        self.registered_families.insert(name.to_owned());
    }
}

fn convert_stretch(stretch: fontdb::Stretch) -> FontWidth {
    const PERCENTAGES: [f32; 9] = [50.0, 62.5, 75.0, 87.5, 100.0, 112.5, 125.0, 150.0, 200.0];
    FontWidth::from_percentage(PERCENTAGES[usize::from(stretch.to_number()) - 1])
}
