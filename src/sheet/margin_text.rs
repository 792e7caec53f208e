//! The text line at the edge of each page: the game's title, the sheet's number, side and stock, and a scale bar.
//!
//! It never overlaps a piece. On a page with no space for it, only a draft stamp is printed.

use kurbo::{Affine, Line, Rect, Shape as _, Vec2};

use super::board_split::ARROW_EXTENT;
use super::cut_marks::CROP_MARK_EXTENT;
use super::cut_shape::Cutout;
use super::geometry::create_line_path;
use super::input::LayoutSettings;
use super::mark_style::{HAIRLINE_WIDTH, WHITE, create_stroke, remove_strokes_inside};
use super::page::{Label, Mark, Page};
use super::paper::{DEFAULT_MARGIN, MIN_CROP_MARK_LENGTH, PaperSettings, REGISTRATION_MARGIN};
use super::physical_sheet::Sheet;
use crate::geometry::Length;
use crate::manifest::print::Marks;
use crate::strings;

const FONT_SIZE: f64 = 2.2;
/// Includes accents and descenders.
const LINE_HEIGHT: f64 = 2.8;
/// Relative to the bottom of the line.
const BASELINE_Y: f64 = -0.6;
/// Few printers print closer to the edge, so the text is scaled down before it moves there.
const MIN_PRINTABLE_INSET: f64 = 3.5;
const MIN_TEXT_SCALE: f64 = 0.75;
/// The blank space between the text and any bleed or mark.
const TEXT_CLEARANCE: f64 = 0.4;

/// Adds the text to both pages of `sheet`, which must already have its cut marks.
pub(crate) fn add_margin_text(
    sheet: &mut Sheet,
    number_text: &str,
    settings: &LayoutSettings,
    paper: &PaperSettings,
) {
    let part_names = sheet
        .cutouts
        .iter()
        .filter_map(|cutout| Some(&cutout.shape.board_part.as_ref()?.name));
    let mut title_fields = vec![settings.title.clone(), strings::format_list(part_names, 2)];
    title_fields.retain(|field| !field.is_empty());
    let title = title_fields.join(" · ");
    let stocks = sheet.format_stocks();
    let create_text = |side_text: &str| MarginText {
        title: &title,
        sheet_description: format!("{number_text}, {side_text} · stock: {stocks}"),
        is_draft: settings.is_draft,
    };
    let front_text = match (sheet.crease, sheet.has_only_backs()) {
        (Some(_), _) => "fold on the dashed line",
        (None, true) => "backs of the sheet before",
        (None, false) => "front",
    };
    create_text(front_text).add_to_page(&mut sheet.front, &sheet.cutouts, paper);
    if let Some(back) = &mut sheet.back {
        // The offset misaligns the two sides on any other printer, so the page states it.
        let back_text = match settings.format_back_offset() {
            Some(offset) => format!("back, moved {offset} mm for one printer"),
            None => "back".to_owned(),
        };
        create_text(&back_text).add_to_page(back, &[], paper);
    }
}

struct MarginText<'a> {
    title: &'a str,
    sheet_description: String,
    is_draft: bool,
}

#[derive(Clone, Copy)]
struct PageEdge {
    /// The distance from the edge to the page's content.
    free_depth: f64,
    /// The distance from the edge at which the text is certain to print.
    preferred_inset: f64,
    length: f64,
    /// Maps to the page from a space in which the edge is the x axis and the page is at negative y.
    transform: Affine,
}

/// The area that the text occupies.
struct TextStrip {
    /// Maps to the page from a space in which the strip's bottom left corner is the origin.
    transform: Affine,
    length: f64,
    /// The distance from the edge of the paper.
    inset: f64,
    text_scale: f64,
}

impl TextStrip {
    /// Uses the bottom edge, or else the one farthest from `content`. Returns `None` if none has space.
    fn find_outside(content: Rect, paper: &PaperSettings) -> Option<Self> {
        let Rect {
            x1: width,
            y1: height,
            ..
        } = paper.size.to_rect();
        let margins = paper.margin.widen_to(DEFAULT_MARGIN);
        let create_edge = |free_depth, margin: Length, length, coefficients| PageEdge {
            free_depth,
            preferred_inset: margin.to_mm(),
            length,
            transform: Affine::new(coefficients),
        };
        let bottom = create_edge(
            height - content.y1,
            margins.bottom,
            width,
            [1.0, 0.0, 0.0, 1.0, 0.0, height],
        );
        let right = create_edge(
            width - content.x1,
            margins.right,
            height,
            [0.0, -1.0, 1.0, 0.0, width, height],
        );
        let left = create_edge(
            content.x0,
            margins.left,
            height,
            [0.0, 1.0, -1.0, 0.0, 0.0, 0.0],
        );
        let top = create_edge(
            content.y0,
            margins.top,
            width,
            [-1.0, 0.0, 0.0, -1.0, width, 0.0],
        );
        // Depth beyond this is no reason to prefer a later edge.
        let sufficient_depth = LINE_HEIGHT + CROP_MARK_EXTENT / 2.0;
        let get_printable_depth = |edge: PageEdge| edge.free_depth - edge.preferred_inset;
        let mut edge = bottom;
        for candidate in [right, left, top] {
            if get_printable_depth(candidate).min(sufficient_depth)
                > get_printable_depth(edge) + 0.01
            {
                edge = candidate;
            }
        }

        let end_padding = if paper.marks == Marks::Silhouette {
            REGISTRATION_MARGIN
        } else {
            10_f64.min(edge.length / 10.0)
        };
        // The ends of the strip also keep clear of a side margin that is wider than the others.
        let end_padding = end_padding.max(margins.get_widest().to_mm().min(edge.length / 4.0));
        let length = edge.length - 2.0 * end_padding;
        let usable_depth = edge.free_depth - TEXT_CLEARANCE;
        let text_scale =
            ((usable_depth - MIN_PRINTABLE_INSET) / LINE_HEIGHT).clamp(MIN_TEXT_SCALE, 1.0);
        let inset = edge
            .preferred_inset
            .min(usable_depth - LINE_HEIGHT * text_scale);
        let transform = edge.transform.pre_translate(Vec2::new(end_padding, -inset));
        (inset >= 0.0 && length >= 10.0).then_some(Self {
            transform,
            length,
            inset,
            text_scale,
        })
    }

    /// Removes the parts of straight strokes in `marks` that cross the strip.
    fn clip_marks(&self, marks: &mut [Mark], paper: &PaperSettings) {
        // A full line resumes beyond the strip, but a detached fragment of a crop mark would mislead.
        let bottom = if paper.marks == Marks::Lines {
            0.0
        } else {
            self.inset
        };
        let local_bounds = Rect::new(0.0, -LINE_HEIGHT * self.text_scale, self.length, bottom);
        let bounds = self
            .transform
            .transform_rect_bbox(local_bounds.inflate(TEXT_CLEARANCE, TEXT_CLEARANCE));
        remove_strokes_inside(marks, &[bounds]);
    }
}

impl MarginText<'_> {
    /// `marked_cutouts` are those that have cut marks on `page`.
    fn add_to_page(&self, page: &mut Page, marked_cutouts: &[Cutout], paper: &PaperSettings) {
        let mark_bounds = marked_cutouts.iter().map(|cutout| {
            let extent = if cutout.shape.board_part.is_some() {
                ARROW_EXTENT
            } else {
                MIN_CROP_MARK_LENGTH
            };
            let extent = extent.max(paper.get_mark_clearance());
            cutout.get_slot_bounds().inflate(extent, extent)
        });
        let art_bounds = page
            .placements
            .iter()
            .map(|placement| placement.clip_region.bounding_box());
        let label_bounds = page.marks.iter().filter_map(|mark| match mark {
            Mark::Text(label) => Some(label.compute_bounds()),
            _ => None,
        });
        let content_bounds = art_bounds
            .chain(mark_bounds)
            .chain(label_bounds)
            .reduce(|total, bounds| total.union(bounds));
        let strip = TextStrip::find_outside(content_bounds.unwrap_or_default(), paper);
        // The margins of a full page are not cut off, so they stay blank.
        match strip.filter(|_| !paper.is_full_page) {
            Some(strip) => {
                strip.clip_marks(&mut page.marks, paper);
                let marks = self.create_marks(&strip);
                page.marks.extend(
                    marks
                        .into_iter()
                        .map(|mark| mark.apply_transform(strip.transform)),
                );
            }
            None if self.is_draft => page.marks.extend(create_draft_stamp(paper.size.to_rect())),
            None => {}
        }
    }

    /// Returns the marks in the coordinates of `strip`.
    fn create_marks(&self, strip: &TextStrip) -> Vec<Mark> {
        let baseline = BASELINE_Y * strip.text_scale;
        let create_label = |text: &str, x: f64, max_width: f64| {
            Label::new(text, (x, baseline), FONT_SIZE * strip.text_scale, max_width)
        };
        let mut marks = Vec::new();
        let mut text_start = 0.0;
        let mut text_end = strip.length;
        if let Some(bar_length) = [50_u8, 20]
            .into_iter()
            .find(|length| f64::from(*length) * 2.4 <= strip.length)
        {
            let bar_start = strip.length - f64::from(bar_length);
            let ticks = (0..=bar_length).step_by(10).map(|distance| {
                let x = bar_start + f64::from(distance);
                Line::new((x, baseline), (x, baseline - 1.5 * strip.text_scale))
            });
            let bar = Line::new((bar_start, baseline), (strip.length, baseline));
            marks.push(create_stroke(
                create_line_path(ticks.chain([bar])),
                HAIRLINE_WIDTH * 1.5,
            ));
            let bar_label = create_label(&format!("{bar_length} mm"), bar_start - 1.0, 8.0);
            marks.push(Mark::Text(Label {
                anchor: 1.0,
                ..bar_label
            }));
            text_end = bar_start - 12.0;
        }
        if self.is_draft {
            text_start = 10_f64.min(text_end / 4.0);
            marks.push(Mark::Text(Label {
                is_bold: true,
                ..create_label("DRAFT", 0.0, text_start * 0.9)
            }));
        }
        let max_width = (text_end - text_start) * 0.48;
        if !self.title.is_empty() {
            marks.push(Mark::Text(create_label(self.title, text_start, max_width)));
        }
        marks.push(Mark::Text(Label {
            anchor: 1.0,
            ..create_label(&self.sheet_description, text_end, max_width)
        }));
        marks
    }
}

/// Returns `DRAFT` on a white background in the bottom left corner, where it may cover art.
fn create_draft_stamp(page: Rect) -> [Mark; 2] {
    let origin = (
        MIN_PRINTABLE_INSET,
        page.y1 - MIN_PRINTABLE_INSET - LINE_HEIGHT,
    );
    let background = Rect::from_origin_size(origin, (9.0, LINE_HEIGHT));
    let text_position = (background.center().x, background.y1 + BASELINE_Y);
    let label = Label::new("DRAFT", text_position, FONT_SIZE, background.width() - 1.0);
    [
        Mark::Fill {
            path: background.to_path(0.1),
            grey: WHITE,
        },
        Mark::Text(Label {
            is_bold: true,
            anchor: 0.5,
            ..label
        }),
    ]
}
