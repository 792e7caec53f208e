//! Converts rendered pieces to layout items, one for each piece and in the same order.

use std::collections::HashMap;
use std::sync::Arc;

use kurbo::Line;

use crate::face::RenderedPiece;
use crate::game::Set;
use crate::geometry::Outline;
use crate::manifest::values::Hidden;
use crate::sheet::LayoutItem;

pub(super) fn create_items(pieces: &[RenderedPiece]) -> Vec<LayoutItem> {
    let mut items = Vec::with_capacity(pieces.len());
    let mut stocks_by_key = HashMap::<String, Arc<str>>::new();
    for set_pieces in pieces.chunk_by(is_same_set) {
        let set = &set_pieces[0].set;
        let set_title = Arc::<str>::from(set.title.as_str());
        let outline = add_panel_folds(set);
        // Stocks that differ only in letter case are one, with the first spelling.
        let stock = stocks_by_key
            .entry(set.get_stock().to_lowercase())
            .or_insert_with(|| set.get_stock().into());
        items.extend(set_pieces.iter().map(|rendered| LayoutItem {
            set_title: set_title.clone(),
            piece_name: rendered.piece.name.as_str().into(),
            outline: outline.clone(),
            bleed: set.bleed,
            copies: rendered.copy_count,
            has_back: rendered.back.is_some(),
            layout: set.layout,
            kind: set.kind,
            hidden_pile_id: get_hidden_pile_id(rendered),
            stock: stock.clone(),
            group: set.get_group(&rendered.piece).map(Arc::from),
            block_size: set.sheet_options.block_size,
        }));
    }
    items
}

/// Returns the outline of `set`, with a fold between adjacent `panels`.
///
/// The set's own outline lacks them, because it is an input of the faces' fingerprints.
fn add_panel_folds(set: &Set) -> Arc<Outline> {
    let Some(panels) = set.sheet_options.panels else {
        return set.outline.clone();
    };
    let mut outline = Outline::clone(&set.outline);
    let size = outline.size.to_rect().size();
    for column in 1..panels.column_count {
        let x = size.width * column as f64 / panels.column_count as f64;
        outline.folds.push(Line::new((x, 0.0), (x, size.height)));
    }
    for row in 1..panels.row_count {
        let y = size.height * row as f64 / panels.row_count as f64;
        outline.folds.push(Line::new((0.0, y), (size.width, y)));
    }
    Arc::new(outline)
}

pub(super) fn is_same_set(left: &RenderedPiece, right: &RenderedPiece) -> bool {
    left.set.key == right.set.key
}

/// In a set that is hidden within the values of a field, pieces with equal backs form a pile.
fn get_hidden_pile_id(piece: &RenderedPiece) -> Option<u64> {
    match piece.set.hidden {
        Hidden::No => None,
        Hidden::Always => Some(0),
        Hidden::Within(_) => Some(
            piece
                .back
                .as_ref()
                .map_or(0, |back| back.compute_fingerprint()),
        ),
    }
}
