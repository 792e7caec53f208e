//! The cover: the game's contents and supplies, and the assembly instructions that its sheets need.

use kurbo::{Line, Rect};

use super::cut_shape::{CutShape, ShapeKind};
use super::geometry::create_line_path;
use super::input::LayoutSettings;
use super::mark_style::{HAIRLINE_WIDTH, create_stroke, wrap_text};
use super::page::{Label, Mark};
use super::page_order::{
    format_dialog_settings, format_ranges, format_stock_advice, is_double_sided,
};
use super::paper::PaperSettings;
use super::physical_sheet::Sheet;
use crate::manifest::print::Marks;
use crate::manifest::values::Players;
use crate::strings;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cover {
    pub title: String,
    pub designers: Vec<String>,
    pub players: Option<Players>,
    /// The sets that are printed.
    pub contents: Vec<SetCount>,
    /// The sets that are counted but not printed.
    pub supplies: Vec<SetCount>,
}

#[derive(Clone, Debug)]
pub(crate) struct SetCount {
    pub title: String,
    pub copies: usize,
}

/// A bullet, which may be empty, and its text.
type Entry = (String, String);

/// How tightly a cover is set.
#[derive(Clone, Copy)]
struct Density {
    /// Of the lists of sets.
    column_count: usize,
    font_scale: f64,
}

impl Density {
    /// From the loosest to the tightest that is still easy to read.
    const ALL: [Self; 5] = [
        Self::new(1, 1.0),
        Self::new(2, 1.0),
        Self::new(2, 0.85),
        Self::new(3, 0.85),
        Self::new(3, 0.7),
    ];

    const fn new(column_count: usize, font_scale: f64) -> Self {
        Self {
            column_count,
            font_scale,
        }
    }
}

/// Returns the cover for `sheets`. It has several sheets only if its lists overflow one at every density.
pub(crate) fn create_cover_sheets(
    cover: &Cover,
    sheets: &[Sheet],
    settings: &LayoutSettings,
) -> Vec<Sheet> {
    let paper = PaperSettings::new(settings);
    let steps: Vec<Entry> = list_instructions(sheets, settings, &paper)
        .into_iter()
        .zip(1..)
        .map(|(step, number)| (format!("{number}."), step))
        .collect();
    let format_counts = |sets: &[SetCount]| -> Vec<Entry> {
        sets.iter()
            .map(|set| (set.copies.to_string(), set.title.clone()))
            .collect()
    };
    let lay_out_cover = |density: Density| {
        let mut writer = CoverWriter::new(&paper, density.font_scale);
        writer.add_paragraph(&cover.title, 2.6, true);
        writer.add_paragraph(&format_byline(cover), 1.15, false);
        if settings.is_draft {
            writer.add_paragraph("DRAFT", 1.15, true);
        }
        let column_count = density.column_count;
        writer.add_section("Contents", &format_counts(&cover.contents), column_count);
        writer.add_section(
            "You also need",
            &format_counts(&cover.supplies),
            column_count,
        );
        writer.add_section("Print and assemble", &steps, 1);
        writer.sheets
    };
    let layouts = Density::ALL.into_iter().map(lay_out_cover);
    layouts.min_by_key(Vec::len).unwrap_or_default()
}

fn format_byline(cover: &Cover) -> String {
    let designers = (!cover.designers.is_empty())
        .then(|| format!("Designed by {}", strings::format_list(&cover.designers, 8)));
    let players = cover.players.map(|range| format!("For {range} players"));
    designers
        .into_iter()
        .chain(players)
        .collect::<Vec<_>>()
        .join(" · ")
}

/// Returns only the steps that apply to `sheets`.
fn list_instructions(
    sheets: &[Sheet],
    settings: &LayoutSettings,
    paper: &PaperSettings,
) -> Vec<String> {
    let mut steps = vec![
        format!(
            "Print the {} on {}.",
            strings::format_count(sheets.len(), "numbered sheet"),
            format_dialog_settings(sheets, settings)
        ),
        format!(
            "{} If the printer cannot take a stock, print on paper and glue that to it.",
            format_stock_advice(sheets, None)
        ),
        "Measure the scale bar in the margin. If it is short, turn off “fit to page” and print again."
            .to_owned(),
    ];
    if is_double_sided(sheets) {
        steps.push(
            "Hold the first double-sided sheet up to a light: each back should be behind its front."
                .to_owned(),
        );
    }
    let mut add_step = |applies_to: &dyn Fn(&Sheet) -> bool, instruction: &str| {
        let sheet_numbers: Vec<usize> = (1..=sheets.len())
            .filter(|number| applies_to(&sheets[number - 1]))
            .collect();
        match sheet_numbers.len() {
            0 => {}
            1 => steps.push(format!("Sheet {}: {instruction}", sheet_numbers[0])),
            _ => steps.push(format!(
                "Sheets {}: {instruction}",
                format_ranges(&sheet_numbers)
            )),
        }
    };
    let create_sheet_filter = |matches_shape: fn(&CutShape) -> bool| {
        move |sheet: &Sheet| {
            sheet
                .cutouts
                .iter()
                .any(|cutout| matches_shape(&cutout.shape))
        }
    };
    add_step(
        &|sheet| sheet.crease.is_some(),
        "fold on the long dashed line, print outwards, and glue before cutting.",
    );
    add_step(
        &Sheet::has_only_backs,
        "these are backs. Glue each sheet behind the one before it, or cut it up for sleeves.",
    );
    let rect_instruction = match paper.marks {
        Marks::Corners => {
            "cut straight from mark to mark. Stop short of the paper's edge, to keep the other marks."
        }
        Marks::Lines => "cut along the lines.",
        Marks::Outlines => "cut along the line round each piece.",
        Marks::None | Marks::Silhouette => "cut with the cut files, or along the edges of the art.",
    };
    add_step(
        &create_sheet_filter(|shape| shape.kind == ShapeKind::Rect),
        rect_instruction,
    );
    let non_rect_instruction = if paper.has_cut_marks() {
        "punch or cut each shaped piece just inside its line."
    } else {
        rect_instruction
    };
    add_step(
        &create_sheet_filter(|shape| shape.kind != ShapeKind::Rect),
        non_rect_instruction,
    );
    add_step(
        &create_sheet_filter(|shape| !shape.folds.is_empty()),
        "score and fold the dashed lines on a piece; cut the solid ones.",
    );
    add_step(
        &create_sheet_filter(|shape| shape.board_part.is_some()),
        "cut out each part of the board. From row 1, column 1 on, glue each part over the strips of the parts to \
         its left and above it, with its edge at the tips of their arrows.",
    );
    steps
}

/// Lays out paragraphs from top to bottom, and adds a sheet when one is full.
struct CoverWriter {
    sheets: Vec<Sheet>,
    text_bounds: Rect,
    /// The font size of body text, which is proportional to the paper size.
    body_font_size: f64,
    cursor_y: f64,
}

impl CoverWriter {
    fn new(paper: &PaperSettings, font_scale: f64) -> Self {
        let shorter_side = paper.size.get_shorter_side().to_mm();
        let inset = paper
            .margin
            .get_widest()
            .to_mm()
            .clamp(shorter_side / 10.0, shorter_side / 4.0);
        let text_bounds = paper.size.to_rect().inflate(-inset, -inset);
        Self {
            sheets: vec![Sheet::new(paper.size)],
            text_bounds,
            body_font_size: (shorter_side / 55.0).min(5.0) * font_scale,
            cursor_y: text_bounds.y0,
        }
    }

    fn add_mark(&mut self, mark: Mark) {
        self.sheets
            .last_mut()
            .expect("`sheets` is never empty")
            .front
            .marks
            .push(mark);
    }

    fn reserve_height(&mut self, height: f64) {
        if self.cursor_y + height > self.text_bounds.y1 {
            self.sheets.push(Sheet::new(self.sheets[0].front.size));
            self.cursor_y = self.text_bounds.y0;
        }
    }

    fn add_paragraph(&mut self, text: &str, font_scale: f64, is_bold: bool) {
        self.add_row(&[&(String::new(), text.to_owned())], 1, font_scale, is_bold);
    }

    /// Adds `entries` side by side, each with a hanging indent if it has a bullet.
    fn add_row(&mut self, entries: &[&Entry], column_count: usize, font_scale: f64, is_bold: bool) {
        let font_size = self.body_font_size * font_scale;
        let line_height = font_size * 1.35;
        let column_width = self.text_bounds.width() / column_count as f64;
        // The labels of each line. Their baseline is known only once the line has its sheet.
        let mut lines = Vec::<Vec<Label>>::new();
        for (column_index, (bullet, text)) in entries.iter().enumerate() {
            let indent = if bullet.is_empty() {
                0.0
            } else {
                3.2 * font_size
            };
            let x = self.text_bounds.x0 + column_index as f64 * column_width + indent;
            let width = column_width - indent;
            for (line_index, line) in wrap_text(text, font_size, width).into_iter().enumerate() {
                if line_index == lines.len() {
                    lines.push(Vec::new());
                }
                if line_index == 0 && !bullet.is_empty() {
                    lines[0].push(Label {
                        anchor: 1.0,
                        is_bold: true,
                        ..Label::new(
                            bullet,
                            (x - 0.7 * font_size, 0.0),
                            font_size,
                            2.5 * font_size,
                        )
                    });
                }
                lines[line_index].push(Label {
                    is_bold,
                    ..Label::new(line, (x, 0.0), font_size, width)
                });
            }
        }
        for labels in lines {
            self.reserve_height(line_height);
            self.cursor_y += line_height;
            for mut label in labels {
                label.position.y = self.cursor_y;
                self.add_mark(Mark::Text(label));
            }
        }
        self.cursor_y += font_size * 0.25;
    }

    fn add_section(&mut self, heading: &str, entries: &[Entry], column_count: usize) {
        if entries.is_empty() {
            return;
        }
        self.cursor_y += 1.6 * self.body_font_size;
        // Keeps the heading on the same sheet as its first entry.
        self.reserve_height(5.0 * self.body_font_size);
        self.add_paragraph(heading, 1.3, true);
        let rule = Line::new(
            (self.text_bounds.x0, self.cursor_y),
            (self.text_bounds.x1, self.cursor_y),
        );
        self.add_mark(create_stroke(
            create_line_path([rule]),
            HAIRLINE_WIDTH * 2.0,
        ));
        self.cursor_y += 0.4 * self.body_font_size;
        // The entries run down each column.
        let row_count = entries.len().div_ceil(column_count);
        for row_index in 0..row_count {
            let row: Vec<_> = entries.iter().skip(row_index).step_by(row_count).collect();
            self.add_row(&row, column_count, 1.0, false);
        }
    }
}
