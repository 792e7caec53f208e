//! `piece:units/guards`: the face of another piece, as an image.
//!
//! The shown face is rendered on demand, through the same cache as any other. What shows it is valid for one
//! load only, since the cache tracks files and not rows.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::dependencies::Dependencies;
use super::hash::StableHasher;
use super::image::ImageAsset;
use super::rendered::{Face, add_piece_to_diagnostic};
use crate::diagnostics::{Code, Diagnostic, Report, Result, Severity};
use crate::drawing::{Drawing, FillRule, Node};
use crate::game::{Game, Kind, PanelRole, Piece, Set};
use crate::{limits, strings};

pub(super) const PIECE_SCHEME: &str = "piece:";
const BACK_SUFFIX: &str = ".back";

/// Renders the front or the back of a piece. Returns `None` after an error, or if it has no such side.
pub(super) type SideRenderer<'a> =
    dyn Fn(&Set, &Piece, PanelRole, PieceLoader, &mut Report) -> Option<Arc<Face>> + Sync + 'a;

/// The index of the set and of the piece for each `set/id`. Few games need it, so it is built on demand.
pub(super) type PieceIndex = OnceLock<HashMap<String, (usize, usize)>>;

#[derive(Clone, Copy)]
pub(crate) struct PieceLoader<'a> {
    pub(super) game: &'a Game,
    pub(super) index: &'a PieceIndex,
    pub(super) render_side: &'a SideRenderer<'a>,
    /// The paths of the shown faces that are being rendered around this one, the outermost first.
    pub(super) ancestors: &'a [String],
}

impl<'a> PieceLoader<'a> {
    /// `path` is `set/piece` or `set/piece.back`. The image's units are millimetres.
    pub(super) fn load_image(
        self,
        path: &str,
        dependencies: &mut Dependencies,
    ) -> Result<Arc<ImageAsset>> {
        dependencies.mark_volatile();
        let (set, piece, role) = self.resolve_path(path)?;
        let mut face_path = set.format_piece_path(piece);
        face_path.extend((role == PanelRole::Back).then_some(BACK_SUFFIX));
        self.reject_cycle(&face_path)?;
        let mut ancestors = self.ancestors.to_vec();
        ancestors.push(face_path);
        check_depth(ancestors.len())?;
        let loader = PieceLoader {
            game: self.game,
            index: self.index,
            render_side: self.render_side,
            ancestors: &ancestors,
        };
        let mut report = Report::default();
        let face = (self.render_side)(set, piece, role, loader, &mut report);
        // The piece may be outside the selection, and then nothing else reports its errors.
        let errors: Vec<_> = report
            .into_iter()
            .filter(|diagnostic| diagnostic.severity == Severity::Error)
            .map(|error| add_piece_to_diagnostic(error, set, piece))
            .collect();
        if let Some(error) = errors.iter().find(|error| error.code.is_fatal()) {
            return Err(error.clone());
        }
        let Some(face) = face else {
            let error = errors.into_iter().next();
            return Err(error.unwrap_or_else(|| create_missing_side_error(set, piece)));
        };
        // A face from the cache adds no ancestors, so its own depth counts too.
        check_depth(face.shown_piece_depth + 1)?;
        dependencies.add_shown_piece_depth(face.shown_piece_depth + 1);
        let input_hash = StableHasher::default()
            .write_text(path)
            .write_integer(face.input_fingerprint)
            .finish();
        dependencies.add_input_hashes([input_hash]);
        let nodes = vec![Node::Shared(face.drawing.clone())];
        let clipped = Node::create_clip_group(&face.outline.to_path(), FillRule::EvenOdd, nodes);
        let size = face.outline.size.to_rect().size();
        Ok(Arc::new(ImageAsset {
            diagnostics: errors,
            ..ImageAsset::from_drawing(Drawing::new(vec![clipped]), size)
        }))
    }

    fn resolve_path(self, path: &str) -> Result<(&'a Set, &'a Piece, PanelRole)> {
        let create_error = |message: String| Diagnostic::new(Code::MissingPicture, message);
        let (key, name) = path.split_once('/').unwrap_or((path, ""));
        let sets = &self.game.sets;
        let Some(set) = sets.iter().find(|set| set.key == key) else {
            let error = create_error(format!("`{PIECE_SCHEME}{path}` names no set of this game"));
            return Err(error.suggest_name(key, sets.iter().map(|set| &set.key)));
        };
        if set.kind == Kind::Supplies {
            let error = create_error(format!("`{key}` is a set of supplies, which have no faces"));
            return Err(error.add_hint("show an icon or an image file instead"));
        }
        if set.has_errors {
            let message =
                format!("`{PIECE_SCHEME}{path}` cannot be shown, since `{key}` has errors");
            return Err(create_error(message).add_hint("correct those first"));
        }
        let find_by_id = |id: &str| {
            let index = self.index.get_or_init(|| build_index(self.game));
            let (set_index, piece_index) = *index.get(&format!("{key}/{id}"))?;
            Some(&*sets[set_index].pieces[piece_index])
        };
        if let Some(piece) = find_by_id(name) {
            return Ok((&**set, piece, PanelRole::Front));
        }
        let id = name.strip_suffix(BACK_SUFFIX).unwrap_or(name);
        if let Some(piece) = find_by_id(id) {
            return Ok((&**set, piece, PanelRole::Back));
        }
        let ids = set.pieces.iter().map(|piece| &piece.id);
        let error = create_error(format!("`{key}` has no piece with the id `{id}`"));
        Err(error.suggest_name(&strings::to_slug(id), ids))
    }

    fn reject_cycle(self, face_path: &str) -> Result<()> {
        let Some(start_index) = self.ancestors.iter().position(|path| path == face_path) else {
            return Ok(());
        };
        // The message must not depend on which of the pieces was rendered first.
        let mut cycle = self.ancestors[start_index..].to_vec();
        let first_index = (0..cycle.len()).min_by_key(|index| cycle[*index].clone());
        cycle.rotate_left(first_index.unwrap_or(0));
        let message = format!(
            "pieces show one another in a cycle: {} → {}",
            cycle.join(" → "),
            cycle[0]
        );
        Err(Diagnostic::new(Code::Template, message)
            .add_hint(format!("remove one of these `{PIECE_SCHEME}` references")))
    }
}

fn build_index(game: &Game) -> HashMap<String, (usize, usize)> {
    let mut index = HashMap::new();
    for (set_index, set) in game.sets.iter().enumerate() {
        for (piece_index, piece) in set.pieces.iter().enumerate() {
            index.insert(set.format_piece_path(piece), (set_index, piece_index));
        }
    }
    index
}

fn check_depth(depth: usize) -> Result<()> {
    if depth <= limits::MAX_SHOWN_PIECE_DEPTH {
        return Ok(());
    }
    Err(limits::create_limit_error(
        "pieces show one another in a cycle or in too long a chain",
        format!("{} references", limits::MAX_SHOWN_PIECE_DEPTH),
    ))
}

fn create_missing_side_error(set: &Set, piece: &Piece) -> Diagnostic {
    let message = format!("`{}` has no back to show", set.format_piece_path(piece));
    Diagnostic::new(Code::MissingPicture, message)
        .add_hint(format!("give its set a `back`, or remove `{BACK_SUFFIX}`"))
}

/// resvg draws what lies under a filter, a mask or a complex clip, and it cannot draw a finished face.
pub(super) fn create_effect_error(reference: &str) -> Diagnostic {
    let message = format!("`{reference}` cannot be shown under a filter, a mask or a complex clip");
    Diagnostic::new(Code::InvalidSvg, message)
        .add_hint("apply the effect to a shape behind the image instead")
}
