//! Builds the JSON widgets of a VirtualTabletop.io room. Lengths are in table pixels.

use std::sync::Arc;

use kurbo::{Point, Size};
use serde_json::{Map, Value, json};

use super::layout::{BUTTON_SIZE, HOLDER_PADDING, STACK_GAP, TableLayout, has_shuffle_button};
use crate::export::output_image::OutputImage;
use crate::export::pieces::format_stem;
use crate::export::tabletop::{PieceStack, get_front};
use crate::export::viewport::Viewport;
use crate::face::{Face, RenderedPiece};
use crate::game::{Game, Kind};
use crate::geometry::Shape;

/// The site migrates a file of an older version, and rejects a newer one.
const FORMAT_VERSION: u32 = 11;
/// The longer side of a piece while the pointer hovers over it.
const ENLARGED_SIDE: f64 = 480.0;
/// Even uncompressed, an image with sides this long is within the site's byte limit.
const MAX_IMAGE_SIDE: u32 = 1600;

struct RoomBuilder<'a> {
    widgets: Map<String, Value>,
    /// Table pixels per millimetre.
    scale: f64,
    resolve_url: &'a mut dyn FnMut(OutputImage) -> String,
}

/// Returns the room as JSON text. Calls `resolve_url` for the URL of each image.
pub(crate) fn format_room(
    game: &Game,
    stacks: &[PieceStack],
    layout: &TableLayout,
    resolve_url: &mut dyn FnMut(OutputImage) -> String,
) -> String {
    let mut room = RoomBuilder {
        widgets: Map::new(),
        scale: layout.scale,
        resolve_url,
    };
    for (number, (stack, bounds)) in (1..).zip(stacks.iter().zip(&layout.stack_bounds)) {
        let id = format!("{}.{number}", stack.format_set_stem());
        let left = bounds.center().x - room.get_piece_size(stack).width / 2.0;
        let origin = Point::new(left, bounds.y0 + STACK_GAP / 2.0 + HOLDER_PADDING);
        match stack.get_set().kind {
            Kind::Dice => room.add_dice(&id, stack, origin),
            Kind::Boards if stack.copies.len() == 1 => room.add_board(&id, stack, origin),
            _ => room.add_holder(&id, stack, origin),
        }
    }
    if let Some(hand) = layout.hand_bounds {
        let widget = json!({
            "type": "holder", "x": hand.x0, "y": round_pixels(hand.y0), "width": hand.width(), "height": round_pixels(hand.height()),
            "childrenPerOwner": true, "stackOffsetX": 40, "onEnter": { "activeFace": 1 }, "onLeave": { "activeFace": 0 },
        });
        room.add_widget("hand", widget);
    }
    room.widgets.insert(
        "_meta".into(),
        json!({ "version": FORMAT_VERSION, "info": { "name": game.name } }),
    );
    Value::Object(room.widgets).to_string()
}

/// An id is unique only in its set, and a deck has several.
fn format_card_type(rendered: &RenderedPiece) -> String {
    match rendered.set.deck_name {
        Some(_) => format_stem(rendered),
        None => rendered.get_file_stem(),
    }
}

fn round_pixels(pixels: f64) -> f64 {
    (pixels * 100.0).round() / 100.0
}

impl RoomBuilder<'_> {
    fn add_widget(&mut self, id: &str, mut widget: Value) {
        widget["id"] = id.into();
        self.widgets.insert(id.into(), widget);
    }

    fn get_piece_size(&self, stack: &PieceStack) -> Size {
        let size = stack.get_size().to_rect().size() * self.scale;
        Size::new(round_pixels(size.width), round_pixels(size.height))
    }

    fn add_image(&mut self, face: &Arc<Face>) -> String {
        let viewport = Viewport::from_pixel_range(face.outline.size, 200.0, 256..=MAX_IMAGE_SIDE);
        (self.resolve_url)(OutputImage::from_face(face, viewport).with_screen_format())
    }

    /// Adds a holder with the pieces of `stack`. The site models every piece that can be flipped as a card.
    fn add_holder(&mut self, id: &str, stack: &PieceStack, Point { x, y }: Point) {
        let Size { width, height } = self.get_piece_size(stack);
        let deck_id = format!("{id}.deck");
        let pile_id = format!("{id}.pile");
        let outer_width = round_pixels(width + 2.0 * HOLDER_PADDING);
        let outer_height = round_pixels(height + 2.0 * HOLDER_PADDING);
        let holder = json!({
            "type": "holder", "x": round_pixels(x - HOLDER_PADDING), "y": round_pixels(y - HOLDER_PADDING),
            "width": outer_width, "height": outer_height,
            "dropTarget": { "deck": deck_id },
        });
        self.add_widget(id, holder);
        self.add_deck(&deck_id, id, stack);
        let has_pile = stack.copies.len() > 1;
        if has_pile {
            let pile = json!({
                "type": "pile", "parent": id, "x": HOLDER_PADDING, "y": HOLDER_PADDING,
                "width": width, "height": height,
            });
            self.add_widget(&pile_id, pile);
        }
        let parent = if has_pile { &pile_id } else { id };
        let inset = if has_pile { 0.0 } else { HOLDER_PADDING };
        let active_face = u8::from(!stack.is_face_down());
        for (number, rendered) in (1..).zip(&stack.copies) {
            let card = json!({
                "type": "card", "deck": deck_id, "cardType": format_card_type(rendered), "parent": parent,
                "x": inset, "y": inset, "z": stack.copies.len() + 1 - number, "activeFace": active_face,
            });
            self.add_widget(&format!("{id}.{number}"), card);
        }
        if has_shuffle_button(stack) {
            let button = json!({
                "type": "button", "parent": id, "text": "Recall & shuffle", "css": "font-size: 12px",
                "x": round_pixels((outer_width - BUTTON_SIZE.width) / 2.0), "y": outer_height,
                "width": BUTTON_SIZE.width, "height": BUTTON_SIZE.height,
                "clickRoutine": [
                    { "func": "RECALL", "holder": id },
                    { "func": "FLIP", "holder": id, "face": active_face },
                    { "func": "SHUFFLE", "holder": id },
                ],
            });
            self.add_widget(&format!("{id}.shuffle"), button);
        }
    }

    fn add_deck(&mut self, id: &str, holder_id: &str, stack: &PieceStack) {
        let Size { width, height } = self.get_piece_size(stack);
        let mut card_types = Map::new();
        for rendered in stack.iter_distinct_pieces() {
            let front = get_front(rendered);
            let front_url = self.add_image(front);
            let back_url = self.add_image(stack.get_back(rendered).unwrap_or(front));
            let card_type =
                json!({ "name": rendered.piece.name, "face": front_url, "back": back_url });
            card_types.insert(format_card_type(rendered), card_type);
        }
        let radius = match stack.get_set().outline.shape {
            Shape::Rect { corner } => round_pixels(corner.to_mm() * self.scale),
            _ => 0.0,
        };
        let create_face_template = |property: &str| {
            let image = json!({
                "type": "image", "x": 0, "y": 0, "width": width, "height": height, "color": "transparent",
                "dynamicProperties": { "value": property },
            });
            json!({ "radius": radius, "objects": [image] })
        };
        let enlarge_factor = round_pixels((ENLARGED_SIDE / width.max(height)).clamp(1.0, 4.0));
        // Disks and standees are placed on cards and tiles, so they need a higher layer.
        let layer = u8::from(matches!(stack.get_set().kind, Kind::Disks | Kind::Standees));
        let deck = json!({
            "type": "deck", "parent": holder_id,
            "cardDefaults": { "width": width, "height": height, "enlarge": enlarge_factor, "layer": layer },
            "cardTypes": card_types, "faceTemplates": [create_face_template("back"), create_face_template("face")],
        });
        self.add_widget(id, deck);
    }

    /// Adds an immovable board. A click flips it if it has a back.
    fn add_board(&mut self, id: &str, stack: &PieceStack, Point { x, y }: Point) {
        let Size { width, height } = self.get_piece_size(stack);
        let mut board = json!({
            "x": round_pixels(x), "y": round_pixels(y), "width": width, "height": height, "movable": false, "layer": -4,
        });
        let urls: Vec<_> = stack.copies[0]
            .iter_faces()
            .map(|face| self.add_image(face))
            .collect();
        // A widget's `image` would override the images of its `faces`.
        match &urls[..] {
            [front_url] => board["image"] = front_url.as_str().into(),
            _ => board["faces"] = urls.iter().map(|url| json!({ "image": url })).collect(),
        }
        self.add_widget(id, board);
    }

    fn add_dice(&mut self, id: &str, stack: &PieceStack, Point { x, y }: Point) {
        let Size { width, height } = self.get_piece_size(stack);
        for (number, rendered) in (1..).zip(&stack.copies) {
            let faces: Vec<_> = rendered
                .panels
                .iter()
                .map(|(_, side)| json!({ "image": self.add_image(side) }))
                .collect();
            let die = json!({
                "type": "dice", "x": round_pixels(x), "y": round_pixels(y), "width": width, "height": height,
                "movable": true, "imageScale": 1, "faces": faces,
            });
            self.add_widget(&format!("{id}.{number}"), die);
        }
    }
}
