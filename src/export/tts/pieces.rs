//! Builds the Tabletop Simulator objects for disks, tiles, boards, standees and dice.

use std::sync::Arc;

use serde_json::{Value, json};

use super::save::{MAX_TEXTURE_SIDE, ObjectPose, SaveBuilder, WORLD_UNIT};
use crate::diagnostics::Result;
use crate::export::output_image::{GridCell, OutputImage};
use crate::export::tabletop::{PieceStack, get_front};
use crate::export::viewport::Viewport;
use crate::face::{Face, RenderedPiece};
use crate::game::Kind;
use crate::geometry::{Length, Shape, Size};

/// The height of the table surface, in world units.
pub(crate) const TABLE_HEIGHT: f64 = 0.96;
const PIECE_THICKNESS: f64 = 0.1;

// Sizes at scale 1, in world units. They are undocumented: `DIE_EDGE` is derived from the resting height of a
// die in a save file, and the others are estimates.
const TILE_HEIGHT: f64 = 2.0;
const TOKEN_SIDE: f64 = 3.6;
const FIGURINE_HEIGHT: f64 = 2.0;
const DIE_EDGE: f64 = 0.66;

struct DieSide {
    /// Its cell in the 3 × 3 texture.
    cell_index: u32,
    /// Its clockwise rotation in that cell.
    quarter_turns: i8,
    /// The Euler angles, in degrees, at which it faces up.
    rotation: [f64; 3],
}

/// The sides of a d6, in order of value.
const D6_SIDES: [DieSide; 6] = [
    DieSide {
        cell_index: 6,
        quarter_turns: 2,
        rotation: [-90.0, 0.0, 0.0],
    },
    DieSide {
        cell_index: 3,
        quarter_turns: 0,
        rotation: [0.0, 0.0, 0.0],
    },
    DieSide {
        cell_index: 7,
        quarter_turns: 0,
        rotation: [0.0, 0.0, -90.0],
    },
    DieSide {
        cell_index: 4,
        quarter_turns: 0,
        rotation: [0.0, 0.0, 90.0],
    },
    DieSide {
        cell_index: 5,
        quarter_turns: 0,
        rotation: [0.0, 0.0, -180.0],
    },
    DieSide {
        cell_index: 8,
        quarter_turns: 2,
        rotation: [90.0, 0.0, 0.0],
    },
];

/// The texture layouts of a d4 and a d8 are undocumented, so each is exported as a bag with a token per side.
pub(crate) fn is_bag_of_sides(rendered: &RenderedPiece) -> bool {
    rendered.set.kind == Kind::Dice && rendered.panels.len() != D6_SIDES.len()
}

fn create_custom_image(front_url: &str, back_url: &str) -> Value {
    json!({ "ImageURL": front_url, "ImageSecondaryURL": back_url, "ImageScalar": 1.0, "WidthScale": 0.0 })
}

impl SaveBuilder<'_> {
    pub(super) fn create_piece(
        &mut self,
        stack: &PieceStack,
        rendered: &RenderedPiece,
    ) -> Result<Value> {
        let name = &rendered.piece.name;
        let mut piece = match (rendered.set.kind, &rendered.set.outline.shape) {
            (Kind::Dice, _) if is_bag_of_sides(rendered) => {
                let sides = rendered
                    .panels
                    .iter()
                    .map(|(_, side)| self.create_token(stack, name, side));
                let sides = sides.collect::<Result<_>>()?;
                self.create_bag(name, sides)
            }
            (Kind::Dice, _) => self.create_die(stack, rendered)?,
            (Kind::Standees, _) => self.create_figurine(stack, rendered)?,
            (_, Shape::Custom(_)) => self.create_shaped_piece(stack, rendered)?,
            _ => self.create_tile(stack, rendered)?,
        };
        piece["Locked"] = (rendered.set.kind == Kind::Boards && stack.copies.len() == 1).into();
        Ok(piece)
    }

    /// Without a back image, Tabletop Simulator shows the front on both sides.
    fn create_two_sided_image(
        &mut self,
        stack: &PieceStack,
        rendered: &RenderedPiece,
        viewport: Viewport,
    ) -> Result<Value> {
        let front_url =
            self.add_image(stack, OutputImage::from_face(get_front(rendered), viewport))?;
        let back_url = match stack.get_back(rendered) {
            Some(back) => {
                self.add_image(stack, OutputImage::from_face(back, viewport.to_back()))?
            }
            None => String::new(),
        };
        Ok(create_custom_image(&front_url, &back_url))
    }

    /// Also used for boards, because Tabletop Simulator's board object has no back and adds a wooden border.
    fn create_tile(&mut self, stack: &PieceStack, rendered: &RenderedPiece) -> Result<Value> {
        let viewport = self.create_viewport(stack, MAX_TEXTURE_SIDE);
        let tile_type = match rendered.set.outline.shape {
            Shape::Hex | Shape::HexFlat => 1,
            Shape::Circle => 2,
            Shape::Rect { corner }
                if corner > Length::ZERO && rendered.set.kind != Kind::Boards =>
            {
                3
            }
            _ => 0,
        };
        let mut image = self.create_two_sided_image(stack, rendered, viewport)?;
        image["CustomTile"] = json!({ "Type": tile_type, "Thickness": PIECE_THICKNESS, "Stackable": false, "Stretch": true });
        let pose = ObjectPose {
            scale: viewport.size.height / WORLD_UNIT / TILE_HEIGHT,
            is_flat: true,
            quarter_turns: viewport.quarter_turns,
            is_face_down: stack.is_hidden,
        };
        let properties = json!({ "HideWhenFaceDown": stack.is_hidden, "Hands": stack.is_hidden, "CustomImage": image });
        Ok(self.create_object("Custom_Tile", &rendered.piece.name, pose, properties))
    }

    /// A token has only one image, so the other side becomes its second state.
    fn create_shaped_piece(
        &mut self,
        stack: &PieceStack,
        rendered: &RenderedPiece,
    ) -> Result<Value> {
        let front = self.create_token(stack, &rendered.piece.name, &rendered.front)?;
        let Some(back) = stack.get_back(rendered) else {
            return Ok(front);
        };
        let back_name = if stack.is_hidden {
            &stack.title
        } else {
            &rendered.piece.name
        };
        let back = self.create_token(stack, back_name, back)?;
        let mut states = [front, back];
        if stack.is_hidden {
            states.reverse();
        }
        let [mut initial_state, second_state] = states;
        initial_state["States"] = json!({ "2": second_state });
        Ok(initial_state)
    }

    /// Tabletop Simulator traces the outline from the alpha channel. A square image makes the scale
    /// independent of the shape.
    fn create_token(&mut self, stack: &PieceStack, name: &str, face: &Arc<Face>) -> Result<Value> {
        let side = face.outline.size.width.max(face.outline.size.height);
        let viewport =
            Viewport::from_pixel_range(Size::new(side, side), self.dpi, 512..=MAX_TEXTURE_SIDE);
        let mut image = create_custom_image(
            &self.add_image(stack, OutputImage::from_face(face, viewport))?,
            "",
        );
        image["CustomToken"] = json!({
            "Thickness": PIECE_THICKNESS, "MergeDistancePixels": 15.0, "StandUp": false, "Stackable": false,
        });
        let pose = ObjectPose {
            is_flat: true,
            ..ObjectPose::from_scale(side / WORLD_UNIT / TOKEN_SIDE)
        };
        Ok(self.create_object("Custom_Token", name, pose, json!({ "CustomImage": image })))
    }

    fn create_figurine(&mut self, stack: &PieceStack, rendered: &RenderedPiece) -> Result<Value> {
        let image = self.create_two_sided_image(
            stack,
            rendered,
            Viewport::from_pixel_range(stack.get_size(), self.dpi, 256..=MAX_TEXTURE_SIDE),
        )?;
        let pose = ObjectPose::from_scale(stack.get_size().height / WORLD_UNIT / FIGURINE_HEIGHT);
        Ok(self.create_object(
            "Figurine_Custom",
            &rendered.piece.name,
            pose,
            json!({ "CustomImage": image }),
        ))
    }

    fn create_die(&mut self, stack: &PieceStack, rendered: &RenderedPiece) -> Result<Value> {
        let viewport =
            Viewport::from_pixel_range(stack.get_size(), self.dpi, 256..=MAX_TEXTURE_SIDE / 3);
        let cells = rendered
            .panels
            .iter()
            .zip(D6_SIDES)
            .map(|((_, face), side)| GridCell {
                index: side.cell_index,
                face: face.clone(),
                viewport: Viewport {
                    quarter_turns: side.quarter_turns,
                    ..viewport
                },
            });
        let url = self.add_image(stack, OutputImage::from_grid(cells, 3, 3))?;
        let mut image = create_custom_image(&url, "");
        image["CustomDice"] = json!({ "Type": 1 });
        let rotation_values = (1..).zip(D6_SIDES).map(|(value, side)| {
            let [x, y, z] = side.rotation;
            json!({ "Value": value, "Rotation": { "x": x, "y": y, "z": z } })
        });
        let properties =
            json!({ "CustomImage": image, "RotationValues": rotation_values.collect::<Vec<_>>() });
        let pose = ObjectPose::from_scale(stack.get_size().width / WORLD_UNIT / DIE_EDGE);
        Ok(self.create_object("Custom_Dice", &rendered.piece.name, pose, properties))
    }
}
