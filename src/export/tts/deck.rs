//! Builds Tabletop Simulator decks, whose cards are cells of card sheets: grid images of fronts and backs.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::save::{MAX_TEXTURE_SIDE, ObjectPose, SaveBuilder};
use crate::diagnostics::Result;
use crate::export::output_image::{GridCell, OutputImage, get_grid_dimensions};
use crate::export::tabletop::PieceStack;
use crate::export::viewport::Viewport;
use crate::face::RenderedPiece;
use crate::geometry::{Length, Shape};

/// The height of a card at scale 1. Its width follows from the aspect ratio of its image.
const CARD_HEIGHT: Length = Length::from_mm(80.0);
const MAX_SHEET_COLUMNS: u32 = 10;
const MAX_SHEET_ROWS: u32 = 7;
/// A card id is its sheet number times this, plus its cell index.
const IDS_PER_SHEET: u32 = 100;

impl SaveBuilder<'_> {
    /// Creates a deck, or a single card, since Tabletop Simulator has no deck of one card.
    pub(super) fn create_deck(&mut self, stack: &PieceStack) -> Result<Value> {
        let viewport = self.create_viewport(stack, MAX_TEXTURE_SIDE / 2);
        let pieces: Vec<_> = stack.iter_distinct_pieces().collect();
        let max_columns = (MAX_TEXTURE_SIDE / viewport.width).min(MAX_SHEET_COLUMNS);
        let max_rows = (MAX_TEXTURE_SIDE / viewport.height).min(MAX_SHEET_ROWS);
        let mut sheets = Map::new();
        let mut id_by_piece = HashMap::new();
        // The last cell is reserved for the image that other players see of a card in a hand.
        for pieces in pieces.chunks((max_columns * max_rows - 1) as usize) {
            self.card_sheet_count += 1;
            let cell_count = pieces.len() + 1;
            let dimensions = match get_grid_dimensions(cell_count, max_columns) {
                _ if stack.copies.len() == 1 => (1, 1),
                // The sheet of a deck has at least two columns and two rows.
                (_, 1) => ((cell_count as u32).div_ceil(2).max(2), 2),
                dimensions => dimensions,
            };
            let sheet = self.create_card_sheet(stack, pieces, viewport, dimensions)?;
            sheets.insert(self.card_sheet_count.to_string(), sheet);
            let addresses = pieces.iter().map(|rendered| std::ptr::from_ref(*rendered));
            id_by_piece.extend(addresses.zip(self.card_sheet_count * IDS_PER_SHEET..));
        }

        let pose = ObjectPose {
            scale: viewport.size.height / CARD_HEIGHT,
            is_flat: true,
            quarter_turns: viewport.quarter_turns,
            is_face_down: stack.is_face_down(),
        };
        let ids: Vec<u32> = stack
            .copies
            .iter()
            .map(|rendered| id_by_piece[&std::ptr::from_ref(*rendered)])
            .collect();
        let mut create_card = |object_type: &str, rendered: &RenderedPiece, id: u32| {
            let sheet_key = (id / IDS_PER_SHEET).to_string();
            let properties = json!({
                "Hands": true, "HideWhenFaceDown": true, "SidewaysCard": false,
                "CardID": id, "CustomDeck": { &sheet_key: sheets[&sheet_key] },
            });
            self.create_object(object_type, &rendered.piece.name, pose, properties)
        };
        if let [rendered] = stack.copies[..] {
            return Ok(create_card("CardCustom", rendered, ids[0]));
        }
        let cards: Vec<_> = stack
            .copies
            .iter()
            .zip(&ids)
            .map(|(rendered, id)| create_card("Card", rendered, *id))
            .collect();
        let object_type = if sheets.len() == 1 {
            "DeckCustom"
        } else {
            "Deck"
        };
        let properties = json!({
            "HideWhenFaceDown": true, "SidewaysCard": false,
            "DeckIDs": ids, "CustomDeck": sheets, "ContainedObjects": cards,
        });
        Ok(self.create_object(object_type, &stack.title, pose, properties))
    }

    fn create_card_sheet(
        &mut self,
        stack: &PieceStack,
        pieces: &[&RenderedPiece],
        viewport: Viewport,
        (columns, rows): (u32, u32),
    ) -> Result<Value> {
        let front_cells = (0..).zip(pieces).map(|(index, rendered)| GridCell {
            index,
            face: rendered.front.clone(),
            viewport,
        });
        let backs: Vec<_> = pieces
            .iter()
            .filter_map(|rendered| stack.get_back(rendered))
            .collect();
        let has_unique_backs = backs
            .iter()
            .any(|back| back.compute_fingerprint() != backs[0].compute_fingerprint());
        let back_image = if has_unique_backs {
            let viewport = viewport.to_back();
            let cells = (0..).zip(backs).map(|(index, back)| GridCell {
                index,
                face: back.clone(),
                viewport,
            });
            OutputImage::from_grid(cells, columns, rows)
        } else {
            OutputImage::from_face(backs[0], viewport.to_back())
        };
        let card_type = match stack.get_set().outline.shape {
            Shape::Rect { corner } if corner > Length::ZERO => 0,
            Shape::Rect { .. } | Shape::Custom(_) => 1,
            Shape::Hex | Shape::HexFlat => 3,
            Shape::Circle => 4,
        };
        Ok(json!({
            "FaceURL": self.add_image(stack, OutputImage::from_grid(front_cells, columns, rows))?,
            "BackURL": self.add_image(stack, back_image)?,
            "NumWidth": columns, "NumHeight": rows, "BackIsHidden": true,
            "UniqueBack": has_unique_backs, "Type": card_type,
        }))
    }
}
