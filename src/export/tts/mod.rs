//! Plans a Tabletop Simulator saved object: its JSON file, its thumbnail and the images that it references.

mod deck;
mod pieces;
mod save;

use std::path::Path;

use kurbo::{Point, Rect, Size};
use serde_json::{Value, json};

use self::save::{ImageHost, SPAWN_HEIGHT, SaveBuilder, WORLD_UNIT, round_units};
use super::advice::Advice;
use super::output_image::OutputImage;
use super::plan::FilePlan;
use super::tabletop::{PieceStack, build_stacks, get_front, pack_rectangles};
use super::viewport::Viewport;
use crate::diagnostics::Result;
use crate::game::Kind;
use crate::output::create_write_error;
use crate::project::Project;

/// A stack of more tiles would topple, so it is exported as a bag.
const MAX_STACKED_TILES: usize = 12;
/// The side of the square that a bag occupies, in millimetres.
const BAG_SIDE: f64 = 70.0;
/// The distance between adjacent stacks, in millimetres.
const STACK_GAP: f64 = 12.0;
/// The vertical distance between the objects of a stack, in world units.
const LEVEL_SPACING: f64 = 0.2;
const THUMBNAIL_PIXELS: u32 = 256;

pub(super) fn plan_files<'a>(
    project: &Project,
    directory: &Path,
    base_url: Option<&str>,
    dpi: f64,
) -> Result<FilePlan<'a>> {
    let image_host = match base_url {
        Some(url) => ImageHost::BaseUrl(url.trim_end_matches('/').to_owned()),
        None => ImageHost::Directory(
            std::path::absolute(directory)
                .map_err(|error| create_write_error(directory, &error))?,
        ),
    };
    let mut builder = SaveBuilder {
        plan: FilePlan::default(),
        image_host,
        dpi,
        object_count: 0,
        card_sheet_count: 0,
    };
    let stacks = build_stacks(project)?;
    let mut objects = Vec::new();
    for (stack, center) in stacks.iter().zip(position_stacks(&stacks)) {
        for (level, mut object) in builder.create_stack_objects(stack)?.into_iter().enumerate() {
            // A locked object does not fall, so it starts on the table.
            let is_locked = object["Locked"] == true;
            let height = if is_locked {
                pieces::TABLE_HEIGHT
            } else {
                SPAWN_HEIGHT + level as f64 * LEVEL_SPACING
            };
            let transform = &mut object["Transform"];
            transform["posX"] = round_units(center.x / WORLD_UNIT.to_mm()).into();
            transform["posY"] = round_units(height).into();
            // The z axis points away from the first seat.
            transform["posZ"] = round_units(-center.y / WORLD_UNIT.to_mm()).into();
            objects.push(object);
        }
    }

    let mut plan = builder.plan;
    let game = project.game();
    let document = json!({
        "SaveName": game.name, "Date": "", "VersionNumber": "", "GameMode": "", "GameType": "",
        "GameComplexity": "", "Tags": [], "Gravity": 0.5, "PlayArea": 0.5, "Table": "", "Sky": "", "Note": "",
        "TabStates": {}, "LuaScript": "", "LuaScriptState": "", "XmlUI": "", "ObjectStates": objects,
    });
    let file_stem = game.get_slug();
    plan.add_text(format!("{file_stem}.json"), format!("{document:#}\n"));
    // The thumbnail shows the most detailed face, which is often the board.
    let fronts = stacks.iter().map(|stack| get_front(stack.copies[0]));
    if let Some(face) = fronts.max_by_key(|face| face.drawing.get_leaf_count()) {
        let viewport =
            Viewport::from_pixel_range(face.outline.size, dpi, THUMBNAIL_PIXELS..=THUMBNAIL_PIXELS);
        plan.add_image(&file_stem, OutputImage::from_face(face, viewport))?;
    }
    plan.advice = Some(Advice::InstallSavedObject {
        file_stem,
        base_url: base_url.map(str::to_owned),
    });
    Ok(plan)
}

fn needs_bag(stack: &PieceStack) -> bool {
    let copy_count = stack.copies.len();
    stack.get_set().kind != Kind::Cards
        && copy_count > 1
        && (stack.is_hidden || copy_count > MAX_STACKED_TILES)
}

/// Returns the centre of each stack, in millimetres from the centre of the table.
fn position_stacks(stacks: &[PieceStack]) -> Vec<Point> {
    let measure_stack = |stack: &PieceStack| {
        let is_bag = needs_bag(stack) || pieces::is_bag_of_sides(stack.copies[0]);
        let size = if is_bag {
            Size::new(BAG_SIDE, BAG_SIDE)
        } else {
            stack.get_size().to_rect().size()
        };
        size + Size::new(STACK_GAP, STACK_GAP)
    };
    let sizes: Vec<_> = stacks.iter().map(measure_stack).collect();
    // Pieces keep their physical size, so the area grows until they fit.
    let mut area = Rect::new(-160.0, -100.0, 160.0, 100.0);
    loop {
        match pack_rectangles(&sizes, area) {
            Some(stack_bounds) => return stack_bounds.iter().map(Rect::center).collect(),
            None => area = area.scale_from_origin(1.05),
        }
    }
}

impl SaveBuilder<'_> {
    /// Creates the objects of `stack`, from the bottom up.
    fn create_stack_objects(&mut self, stack: &PieceStack) -> Result<Vec<Value>> {
        if stack.get_set().kind == Kind::Cards {
            return Ok(vec![self.create_deck(stack)?]);
        }
        let pieces = stack
            .copies
            .iter()
            .map(|rendered| self.create_piece(stack, rendered))
            .collect::<Result<_>>()?;
        Ok(if needs_bag(stack) {
            vec![self.create_bag(&stack.title, pieces)]
        } else {
            pieces
        })
    }
}
