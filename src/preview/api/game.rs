//! The sets and pieces of a game, without their private columns.
//!
//! The views borrow their text from the snapshot, since they are rebuilt for every piece in each reload.

use std::borrow::Cow;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::rules::RuleView;
use super::vars::{VarView, list_vars};
use crate::expr;
use crate::game::{Kind, Piece, Set};
use crate::geometry::Shape;
use crate::preview::image_id::ImageId;
use crate::preview::snapshot::{ProjectSnapshot, format_cut_paths};
use crate::project::Options;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GameView<'a> {
    name: &'a str,
    version: Option<&'a str>,
    /// The player count that is printed.
    players: u32,
    /// Each player count that is checked.
    player_counts: Vec<u32>,
    vars: Vec<VarView<'a>>,
    rules: Vec<RuleView<'a>>,
    sets: Vec<SetView<'a>>,
}

/// Lengths are in millimetres.
#[derive(Serialize, JsonSchema)]
struct SetView<'a> {
    key: &'a str,
    title: &'a str,
    kind: &'a str,
    width: f64,
    height: f64,
    #[serde(rename = "corner")]
    corner_radius: f64,
    bleed: f64,
    #[serde(rename = "safe")]
    safe_margin: f64,
    /// The SVG path data of the cut, on the front and on the back.
    outlines: [String; 2],
    /// The header of each column that is not private.
    columns: Vec<&'a str>,
    pieces: Vec<PieceView<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct PieceView<'a> {
    id: String,
    name: &'a str,
    #[serde(rename = "copies")]
    copy_count: usize,
    /// The images of its front and any back. A supply has neither.
    #[serde(rename = "faces")]
    face_ids: &'a [ImageId],
    /// One for each of its set's `columns`.
    cells: Vec<Cow<'a, str>>,
}

impl<'a> GameView<'a> {
    /// `base_options` are those of the command line, without the page's overrides.
    pub(crate) fn new(snapshot: &'a ProjectSnapshot, base_options: &Options) -> Self {
        let project = &snapshot.project;
        let game = project.game();
        // The rendered pieces are in the order of their sets, so each set takes the next range of them.
        let mut start = 0;
        let mut sets = Vec::new();
        for set in &game.sets {
            let piece_count = project.rendered_pieces[start..]
                .iter()
                .take_while(|piece| piece.set.key == set.key)
                .count();
            if piece_count > 0 || set.kind == Kind::Supplies {
                sets.push(SetView::new(set, snapshot, start..start + piece_count));
            }
            start += piece_count;
        }
        Self {
            name: &game.name,
            version: game.version.as_deref(),
            players: game.players,
            player_counts: project
                .loaded_game
                .games
                .iter()
                .map(|game| game.players)
                .collect(),
            vars: list_vars(&project.loaded_game.manifest, base_options),
            rules: project.rule_results.iter().map(RuleView::new).collect(),
            sets,
        }
    }
}

impl<'a> SetView<'a> {
    /// `piece_range` selects the rendered pieces of `set` in `snapshot`.
    fn new(
        set: &'a Set,
        snapshot: &'a ProjectSnapshot,
        piece_range: std::ops::Range<usize>,
    ) -> Self {
        let fields: Vec<&str> = set
            .columns
            .keys()
            .map(|field| &**field)
            .filter(|field| !set.is_private_column(field))
            .collect();
        let create_view = |piece: &'a Piece, id, copy_count, face_ids| {
            let format_cell = |field: &&str| {
                piece
                    .fields
                    .get(*field)
                    .map(expr::format_value)
                    .unwrap_or_default()
            };
            let cells = fields.iter().map(format_cell).collect();
            PieceView {
                id,
                name: &piece.name,
                copy_count,
                face_ids,
                cells,
            }
        };
        let create_rendered_view = |index: usize| {
            let rendered = &snapshot.project.rendered_pieces[index];
            create_view(
                &rendered.piece,
                rendered.get_id(),
                rendered.copy_count,
                snapshot.face_ids[index].as_slice(),
            )
        };
        let pieces = if set.kind == Kind::Supplies {
            set.pieces
                .iter()
                .map(|piece| create_view(piece, piece.id.clone(), piece.count, &[]))
                .collect()
        } else {
            piece_range
                .into_par_iter()
                .map(create_rendered_view)
                .collect()
        };
        Self {
            key: &set.key,
            title: &set.title,
            kind: set.kind.get_name(),
            width: set.outline.size.width.to_mm(),
            height: set.outline.size.height.to_mm(),
            corner_radius: match set.outline.shape {
                Shape::Rect { corner } => corner.to_mm(),
                _ => 0.0,
            },
            bleed: set.bleed.to_mm(),
            safe_margin: set.safe.to_mm(),
            outlines: format_cut_paths(set),
            columns: fields
                .iter()
                .map(|field| set.columns[*field].as_str())
                .collect(),
            pieces,
        }
    }
}
