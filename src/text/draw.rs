//! The last step of layout: converts positioned lines to glyph runs, icon boxes and decorations.

use std::ops::Range;
use std::sync::Arc;

use kurbo::{Point, Rect};
use parley::{Line, PositionedLayoutItem};

use super::clusters::map_glyphs_to_text;
use super::embedding::check_embedding;
use super::fallback::{create_missing_glyph_error, needs_glyph};
use super::hyphenation::shows_hyphen;
use super::line_layout::LineLayout;
use super::measure::MeasuredText;
use super::paragraph::{Paragraph, SOFT_HYPHEN, is_default_ignorable};
use super::shaper::{ICON_HEIGHT, ICON_MARGIN, Shaper};
use super::style::TextStyle;
use crate::diagnostics::Report;
use crate::drawing::{Font, Glyph, GlyphRun};

/// How far an icon extends below the baseline, in ems, so that it is centred on a capital letter.
const ICON_DESCENT: f64 = 0.16;
/// The width of the stroke that synthesizes a missing bold, in ems.
const SYNTHETIC_BOLD_STROKE: f32 = 0.035;

/// `bounds` is the space that the item occupies on its line.
pub(crate) enum TextItem {
    Glyphs {
        run: Arc<GlyphRun>,
        style_index: usize,
        bounds: Rect,
    },
    /// Glyphs that have colours of their own, such as emoji.
    ColorGlyphs {
        run: GlyphRun,
        /// The value of `currentColor` in them.
        current_color: String,
        bounds: Rect,
    },
    Icon {
        id: usize,
        bounds: Rect,
    },
    /// A rule or a background of a block, which lies under all other items.
    Fill {
        style_index: usize,
        bounds: Rect,
    },
    /// An underline or a strikethrough.
    Decoration {
        style_index: usize,
        bounds: Rect,
    },
}

/// The union of the bounds of `items`, or an empty rectangle at the origin.
pub(crate) fn get_total_bounds(items: &[TextItem]) -> Rect {
    let get_bounds = |item: &TextItem| match item {
        TextItem::Glyphs { bounds, .. }
        | TextItem::ColorGlyphs { bounds, .. }
        | TextItem::Icon { bounds, .. }
        | TextItem::Fill { bounds, .. }
        | TextItem::Decoration { bounds, .. } => *bounds,
    };
    items
        .iter()
        .map(get_bounds)
        .reduce(|union, bounds| union.union(bounds))
        .unwrap_or_default()
}

/// `layout` is the result of the latest `break_lines` on `text`. Reports the glyphs that are missing and
/// the fonts that cannot be embedded.
pub(crate) fn draw_text(
    shaper: &Shaper,
    text: &MeasuredText,
    layout: &LineLayout,
    report: &mut Report,
) -> Vec<TextItem> {
    report.extend(text.hyphenation_report.iter().cloned());
    let create_fill = |&(style_index, bounds): &(usize, Rect)| TextItem::Fill {
        style_index,
        bounds,
    };
    let mut items: Vec<_> = layout.fills.iter().map(create_fill).collect();
    for lines in layout
        .lines
        .chunk_by(|a, b| a.paragraph_index == b.paragraph_index)
    {
        let paragraph = &text.paragraphs[lines[0].paragraph_index];
        let shared_text = Arc::from(paragraph.content.text.as_str());
        for positioned in lines {
            let Some(line) = paragraph
                .layout
                .as_ref()
                .and_then(|layout| layout.get(positioned.line_index))
            else {
                continue;
            };
            let mut builder = TextItemBuilder {
                shaper,
                styles: text.styles,
                paragraph: &paragraph.content,
                text: &shared_text,
                origin: positioned.origin,
                scale: layout.scale,
                report,
                items: &mut items,
            };
            builder.add_line(&line);
        }
    }
    items
}

/// Appends the items of one line.
struct TextItemBuilder<'a> {
    shaper: &'a Shaper,
    styles: &'a [TextStyle<'a>],
    paragraph: &'a Paragraph,
    text: &'a Arc<str>,
    origin: Point,
    scale: f64,
    report: &'a mut Report,
    items: &'a mut Vec<TextItem>,
}

impl TextItemBuilder<'_> {
    fn transform_point(&self, x: f32, y: f32) -> Point {
        Point::new(
            self.origin.x + f64::from(x) * self.scale,
            self.origin.y + f64::from(y) * self.scale,
        )
    }

    fn add_line(&mut self, line: &Line<usize>) {
        let line_end = line.text_range().end;
        let is_hyphenated =
            line_end < self.text.len() && self.text[..line_end].ends_with(SOFT_HYPHEN);
        let mut current_run = None;
        let mut glyph_ranges = Vec::new().into_iter();
        let mut glyphs = Vec::new();
        let mut run_left = None;
        let mut line_items = line.items().peekable();
        while let Some(item) = line_items.next() {
            let part = match item {
                PositionedLayoutItem::GlyphRun(part) => part,
                PositionedLayoutItem::InlineBox(icon) => {
                    self.add_icon(&icon, line.metrics().baseline);
                    continue;
                }
            };
            let run = part.run();
            let style = &self.styles[part.style().brush];
            let Some(font) = self.shaper.get_run_font(run, style) else {
                continue;
            };
            // parley yields one run in several parts, one for each style.
            if current_run.replace(run.text_range()) != Some(run.text_range()) {
                glyph_ranges = map_glyphs_to_text(&part, &font, self.text).into_iter();
            }
            self.collect_glyphs(&part, &font, &mut glyph_ranges, &mut glyphs);
            run_left.get_or_insert(part.offset());
            if line_items
                .peek()
                .is_some_and(|next| continues_run(&part, next))
            {
                continue;
            }
            if is_hyphenated
                && line_items.peek().is_none()
                && shows_hyphen(self.shaper.resolve_language(style))
                && let Some(id) = font.find_glyph_id('-')
            {
                let y = part.baseline() - style.baseline_shift as f32;
                let range = (line_end - SOFT_HYPHEN.len_utf8()) as u32..line_end as u32;
                glyphs.push(self.create_glyph(id, part.offset() + part.advance(), y, range));
            }
            self.add_run(
                &part,
                run_left.take().unwrap_or_default(),
                font,
                std::mem::take(&mut glyphs),
            );
        }
    }

    fn add_icon(&mut self, inline_box: &parley::PositionedInlineBox, baseline: f32) {
        let (offset, icon) = self.paragraph.icons[inline_box.id as usize];
        let style = &self.styles[self.paragraph.get_style_index_at(offset)];
        let em = style.font_size * self.scale;
        let start = self.transform_point(inline_box.x, baseline - style.baseline_shift as f32);
        let right = start.x + f64::from(inline_box.width) * self.scale;
        let bottom = start.y + em * ICON_DESCENT;
        let bounds = Rect::new(
            start.x + em * ICON_MARGIN,
            bottom - em * ICON_HEIGHT,
            right - em * ICON_MARGIN,
            bottom,
        );
        self.items.push(TextItem::Icon {
            id: icon.id,
            bounds,
        });
    }

    /// Appends the visible glyphs of `part` to `glyphs`, and reports the missing ones.
    fn collect_glyphs(
        &mut self,
        part: &parley::GlyphRun<usize>,
        font: &Font,
        text_ranges: &mut impl ExactSizeIterator<Item = Range<u32>>,
        glyphs: &mut Vec<Glyph>,
    ) {
        let shift = self.styles[part.style().brush].baseline_shift as f32;
        glyphs.reserve(text_ranges.len());
        for (glyph, range) in part.positioned_glyphs().zip(text_ranges) {
            let characters = &self.text[range.start as usize..range.end as usize];
            // A soft hyphen inside a ligature leaves an empty glyph that stands for no text.
            let is_ignorable = characters.chars().all(is_default_ignorable)
                && (!characters.is_empty() || font.get_outline(glyph.id as u16).is_none());
            if glyph.id == 0 {
                let missing = characters
                    .chars()
                    .filter(|character| needs_glyph(*character));
                self.report.extend(missing.map(create_missing_glyph_error));
            } else if !is_ignorable {
                glyphs.push(self.create_glyph(glyph.id as u16, glyph.x, glyph.y - shift, range));
            }
        }
    }

    /// Adds `glyphs`, which extend from `left` to the end of `last_part`, and their decorations.
    fn add_run(
        &mut self,
        last_part: &parley::GlyphRun<usize>,
        left: f32,
        font: Arc<Font>,
        mut glyphs: Vec<Glyph>,
    ) {
        let style_index = last_part.style().brush;
        let style = &self.styles[style_index];
        let shift = style.baseline_shift as f32;
        let right = last_part.offset() + last_part.advance();
        glyphs.shrink_to_fit();
        // `top` is measured up from the baseline.
        let get_band = |top: f32, height: f32| {
            let y = last_part.baseline() - shift - top;
            Rect::from_points(
                self.transform_point(left, y),
                self.transform_point(right, y + height),
            )
        };
        let metrics = last_part.run().font_metrics();
        let bounds = get_band(metrics.ascent, metrics.ascent + metrics.descent);
        let decorations = [
            style
                .has_underline
                .then(|| get_band(metrics.underline_offset, metrics.underline_size)),
            style
                .has_strikethrough
                .then(|| get_band(metrics.strikethrough_offset, metrics.strikethrough_size)),
        ];
        if !glyphs.is_empty() {
            let synthesis = last_part.run().synthesis();
            let size = last_part.run().font_size() * self.scale as f32;
            let needs_synthetic_bold = synthesis.embolden() && style.font_weight >= 600.0;
            let run = GlyphRun {
                font,
                size,
                slant: synthesis
                    .skew()
                    .map_or(0.0, |degrees| libm::tanf(degrees.to_radians())),
                synthetic_bold_width: if needs_synthetic_bold {
                    size * SYNTHETIC_BOLD_STROKE
                } else {
                    0.0
                },
                glyphs,
                text: self.text.clone(),
            };
            self.add_glyph_items(run, style_index, bounds);
        }
        self.items.extend(
            decorations
                .into_iter()
                .flatten()
                .map(|bounds| TextItem::Decoration {
                    style_index,
                    bounds,
                }),
        );
    }

    /// Adds `run`, split where it changes between colour glyphs and plain ones.
    fn add_glyph_items(&mut self, mut run: GlyphRun, style_index: usize, bounds: Rect) {
        if !run.font.has_color_glyphs {
            return self.add_plain_glyphs(run, style_index, bounds);
        }
        let glyphs = std::mem::take(&mut run.glyphs);
        let is_colored = |glyph: &Glyph| run.font.is_color_glyph(glyph.id);
        for chunk in glyphs.chunk_by(|left, right| is_colored(left) == is_colored(right)) {
            let part = GlyphRun {
                glyphs: chunk.to_vec(),
                ..run.clone()
            };
            if is_colored(&chunk[0]) {
                self.items.push(TextItem::ColorGlyphs {
                    run: part,
                    current_color: self.styles[style_index].get_icon_color().to_owned(),
                    bounds,
                });
            } else {
                self.add_plain_glyphs(part, style_index, bounds);
            }
        }
    }

    fn add_plain_glyphs(&mut self, run: GlyphRun, style_index: usize, bounds: Rect) {
        self.report.extend(check_embedding(&run.font));
        self.items.push(TextItem::Glyphs {
            run: Arc::new(run),
            style_index,
            bounds,
        });
    }

    fn create_glyph(&self, id: u16, x: f32, y: f32, text: Range<u32>) -> Glyph {
        let position = self.transform_point(x, y);
        Glyph {
            id,
            x: position.x as f32,
            y: position.y as f32,
            text,
        }
    }
}

/// Whether `next` has the style of `part` and comes from the same shaped run.
///
/// parley reshapes the glyphs next to a line break, and yields them as a separate run. They are joined
/// again, because a print record hashes the boundaries of runs.
fn continues_run(part: &parley::GlyphRun<usize>, next: &PositionedLayoutItem<usize>) -> bool {
    let PositionedLayoutItem::GlyphRun(next) = next else {
        return false;
    };
    // The attributes are stored once per shaped run, whose index is private.
    std::ptr::eq(part.run().font_attrs(), next.run().font_attrs())
        && part.style().brush == next.style().brush
}
