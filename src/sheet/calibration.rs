//! The sheet that measures a printer's front-to-back offset.
//!
//! The front has a reference line for each axis. The back has a scale of short steps, each displaced from
//! the reference line by its label's value. The step that coincides with the line is therefore the offset
//! to apply, and a displacement along the line does not change which step that is.

use kurbo::{Affine, Line, Vec2};

use super::geometry::{create_line_path, create_rotation};
use super::input::LayoutSettings;
use super::mark_style::{create_stroke, wrap_text};
use super::page::{Label, Mark, Page};
use super::page_order::format_dialog_settings;
use super::paper::PaperSettings;
use super::physical_sheet::Sheet;
use crate::geometry::{Length, Size};
use crate::manifest::print::Paper;

const STEPS_PER_SIDE: i32 = 16;
/// The difference between the offsets of adjacent steps.
const STEP_OFFSET: f64 = 0.5;
const STEP_LENGTH: f64 = 3.4;
/// The reference line passes the last step even if the two sides are displaced by 8 mm along it.
const REFERENCE_HALF_LENGTH: f64 = (STEPS_PER_SIDE as f64 + 0.5) * STEP_LENGTH + 9.0;
/// The content fills an A5 sheet, and is centred on a larger one.
const CONTENT_SIZE: Size = Size::from_mm(148.0, 210.0);
const FONT_SIZE: f64 = 3.2;
const TEXT_X: f64 = 54.0;
const TEXT_WIDTH: f64 = 84.0;

/// The scales are translated by `settings.back_offset`, so they measure the residual offset.
pub(crate) fn create_calibration_sheet(settings: &LayoutSettings) -> Sheet {
    let mut paper = PaperSettings::new(settings);
    if !CONTENT_SIZE.fits_in(paper.size) && !CONTENT_SIZE.to_transposed().fits_in(paper.size) {
        paper.size = Paper::A4;
    }
    let content_size = if CONTENT_SIZE.fits_in(paper.size) {
        CONTENT_SIZE
    } else {
        CONTENT_SIZE.to_transposed()
    };
    let content_bounds = content_size.to_rect();
    let content_transform =
        Affine::translate(paper.size.to_rect().center() - content_bounds.center());
    // Both scales are off centre, so that with the wrong flip neither meets its reference line.
    let x_scale_transform = content_transform.pre_translate(Vec2::new(26.0, 74.0));
    let y_scale_origin = Vec2::new(content_bounds.x1 - 74.0, content_bounds.y1 - 26.0);
    let y_scale_transform = content_transform.pre_translate(y_scale_origin) * create_rotation(90.0);

    let mut sheet = Sheet {
        back: Some(Page::new(paper.size)),
        ..Sheet::new(paper.size)
    };
    let instructions = create_instructions(&sheet, settings);
    let back = sheet
        .back
        .as_mut()
        .expect("the sheet is created with a back page");
    for (axis_name, transform) in [("X", x_scale_transform), ("Y", y_scale_transform)] {
        let offset_transform = transform.then_translate(settings.back_offset);
        back.marks.extend(
            create_scale(axis_name)
                .into_iter()
                .map(|mark| mark.apply_transform(offset_transform)),
        );
        let local_line = Line::new((0.0, -REFERENCE_HALF_LENGTH), (0.0, REFERENCE_HALF_LENGTH));
        let reference_line = paper.get_duplex_transform() * transform * local_line;
        sheet.front.marks.push(create_stroke(
            create_line_path([reference_line]),
            Length::from_mm(0.3),
        ));
    }
    back.marks.extend(
        instructions
            .into_iter()
            .map(|mark| mark.apply_transform(content_transform)),
    );
    let front_label = Label::new(
        "Front: read the other side",
        (96.0, 12.0),
        FONT_SIZE,
        TEXT_WIDTH,
    );
    let front_text = Mark::Text(Label {
        anchor: 0.5,
        ..front_label
    });
    sheet
        .front
        .marks
        .push(front_text.apply_transform(paper.get_duplex_transform() * content_transform));
    sheet
}

fn create_instructions(sheet: &Sheet, settings: &LayoutSettings) -> Vec<Mark> {
    let dialog_settings = format_dialog_settings(std::slice::from_ref(sheet), settings);
    let paragraphs = [
        &format!("1. Print on {dialog_settings}."),
        "2. Hold the sheet up to a light, with this side towards you. Two long lines show through.",
        "3. On each scale, find the step that lies on the long line. Its number is X or Y, in mm. \
         Between two steps, take the number between.",
        "4. Run punchboard calibrate --save X,Y to keep the offset for every game, or give \
         --back-offset X,Y to one build.",
        "If no line crosses a scale, the sheet was turned on its other edge: change the flip in the \
         print dialog, or use the other --flip.",
    ];
    let offset_note = settings.format_back_offset().map(|offset| {
        format!("The scales are moved by {offset} mm already: add that to the reading.")
    });
    let heading = Label::new("Front-to-back offset", (TEXT_X, 20.0), 5.5, TEXT_WIDTH);
    let mut marks = vec![Mark::Text(Label {
        is_bold: true,
        ..heading
    })];
    let mut baseline = 29.0;
    for paragraph in paragraphs.into_iter().chain(offset_note.as_deref()) {
        for line in wrap_text(paragraph, FONT_SIZE, TEXT_WIDTH) {
            marks.push(Mark::Text(Label::new(
                line,
                (TEXT_X, baseline),
                FONT_SIZE,
                TEXT_WIDTH,
            )));
            baseline += 4.3;
        }
        baseline += 2.0;
    }
    marks
}

/// Returns a scale that measures x, for a vertical reference line through the origin.
fn create_scale(axis_name: &str) -> Vec<Mark> {
    let axis_label = Label::new(
        axis_name,
        (9.0, -f64::from(STEPS_PER_SIDE) * STEP_LENGTH + 3.0),
        6.0,
        10.0,
    );
    let mut marks = vec![Mark::Text(Label {
        is_bold: true,
        ..axis_label
    })];
    for step in -STEPS_PER_SIDE..=STEPS_PER_SIDE {
        let offset = f64::from(step) * STEP_OFFSET;
        let y = f64::from(step) * STEP_LENGTH;
        let line = Line::new(
            (offset, y - STEP_LENGTH / 2.0),
            (offset, y + STEP_LENGTH / 2.0),
        );
        let label = Label::new(offset.to_string(), (offset + 1.5, y + 0.9), 2.6, 8.0);
        marks.push(create_stroke(
            create_line_path([line]),
            Length::from_mm(0.2),
        ));
        marks.push(Mark::Text(Label {
            is_bold: step % 2 == 0,
            ..label
        }));
    }
    marks
}
