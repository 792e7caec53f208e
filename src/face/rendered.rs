//! The results of rendering: faces, and the pieces that they belong to.

use std::sync::Arc;

use indexmap::IndexMap;
use kurbo::{Affine, Rect};

use crate::diagnostics::{Diagnostic, SourceSpan};
use crate::drawing::{BLACK, Drawing, GlyphRun, Node};
use crate::game::{PanelRole, Piece, Set};
use crate::geometry::{Length, Outline, Rotation};
use crate::strings;

/// The most characters of a text that a message quotes.
const MAX_EXCERPT_CHARACTERS: usize = 40;

/// One side of a piece.
#[derive(Clone)]
pub(crate) struct Face {
    /// In millimetres from the piece's top left corner. What lies outside `outline` is bleed.
    pub drawing: Arc<Drawing>,
    pub outline: Arc<Outline>,
    /// The template's own visible texts, for the checks that they are clear of the cut.
    pub texts: Vec<PositionedText>,
    /// The template's own texts that shrank, or that have one size throughout the set.
    pub text_sizes: Vec<TextSize>,
    /// A stable hash of everything that the user controls and that affects this face. It is 0 for a
    /// face that no template produced.
    pub input_fingerprint: u64,
    /// The same face without its `data-diff="ignore"` objects, if it has any.
    pub without_ignored_objects: Option<Arc<Face>>,
    /// The longest chain of `piece:` references that starts on this face.
    pub shown_piece_depth: usize,
}

impl Face {
    pub(crate) fn new(drawing: Drawing, outline: Arc<Outline>) -> Self {
        Self {
            drawing: Arc::new(drawing),
            outline,
            texts: Vec::new(),
            text_sizes: Vec::new(),
            input_fingerprint: 0,
            without_ignored_objects: None,
            shown_piece_depth: 0,
        }
    }

    /// The drawing that decides whether the face must be printed again.
    pub(crate) fn get_compared_drawing(&self) -> &Arc<Drawing> {
        &self
            .without_ignored_objects
            .as_deref()
            .unwrap_or(self)
            .drawing
    }

    /// The same face, turned onto the piece whose cut line is `outline`.
    pub(super) fn rotate(mut self, rotation: Rotation, outline: Arc<Outline>) -> Self {
        let transform = rotation.create_transform(self.outline.size);
        for text in &mut self.texts {
            text.apply_transform(transform);
        }
        let nodes = self.drawing.get_nodes().to_vec();
        Self {
            drawing: Arc::new(Drawing::new(vec![Node::create_transform_group(
                transform, nodes,
            )])),
            outline,
            ..self
        }
    }

    /// Hashes the drawing and the outline, and nothing else.
    pub(crate) fn compute_fingerprint(&self) -> u64 {
        let cut = Node::create_fill(&self.outline.to_path(), BLACK);
        self.drawing.get_fingerprint() ^ cut.map_or(0, |cut| cut.compute_fingerprint())
    }
}

/// A text on a face, or a part of one that has its own paint.
#[derive(Clone)]
pub(crate) struct PositionedText {
    /// Each with the space that it occupies on its line.
    pub runs: Vec<(Arc<GlyphRun>, Rect)>,
    pub icon_bounds: Vec<Rect>,
    /// To the face's millimetres.
    pub transform: Affine,
    /// The part of the face outside which a clip or a filter removes the text.
    pub clip_region: Option<Rect>,
    pub span: SourceSpan,
    /// The fields that its placeholders print, if it has any placeholders.
    pub field_names: Option<Arc<str>>,
    /// It does not fit its box, which has been reported.
    pub has_overflow: bool,
}

/// The size at which a text is printed.
#[derive(Clone)]
pub(crate) struct TextSize {
    /// The result of [`describe_text`].
    pub description: String,
    pub span: SourceSpan,
    /// The smallest of its font sizes, in the template and as printed.
    pub full_size: Length,
    pub size: Length,
    /// For a text with `data-shrink="uniform"`: its key, and the printed font size of its own element.
    pub uniform_size: Option<(u64, Length)>,
}

/// Names a text by its `field_names`, for a message.
pub(crate) fn format_text_name(field_names: Option<&str>) -> String {
    match field_names {
        None | Some("") => "this text".into(),
        Some(names) => format!("`{names}`"),
    }
}

/// Names a text, and quotes the start of its `paragraphs`.
pub(crate) fn describe_text<'a>(
    field_names: Option<&str>,
    paragraphs: impl Iterator<Item = &'a str>,
) -> String {
    let words = paragraphs.flat_map(str::split_whitespace);
    // An icon and its word joiners have no characters to quote.
    let mut characters = words
        .flat_map(|word| std::iter::once(' ').chain(word.chars()))
        .filter(|character| !matches!(character, '\u{fffc}' | '\u{2060}' | '\u{ad}'))
        .skip(1);
    let excerpt: String = characters.by_ref().take(MAX_EXCERPT_CHARACTERS).collect();
    let ellipsis = if characters.next().is_some() {
        "…"
    } else {
        ""
    };
    let name = format_text_name(field_names);
    format!("{name} (“{}{ellipsis}”)", excerpt.trim_end())
}

impl PositionedText {
    /// `transform` must keep rectangles parallel to the axes.
    pub(super) fn apply_transform(&mut self, transform: Affine) {
        self.transform = transform * self.transform;
        self.clip_region = self
            .clip_region
            .map(|region| transform.transform_rect_bbox(region));
    }
}

/// The identical copies of a piece, and their faces.
#[derive(Clone)]
pub(crate) struct RenderedPiece {
    pub set: Arc<Set>,
    pub piece: Arc<Piece>,
    /// Counted from 1. `None` unless the piece's copies differ from one another.
    pub copy_number: Option<usize>,
    pub copy_count: usize,
    pub front: Arc<Face>,
    pub back: Option<Arc<Face>>,
    /// The upright faces that a net's `front` consists of. A die's are in the order of its sides.
    pub panels: Vec<(PanelRole, Arc<Face>)>,
}

impl RenderedPiece {
    /// The piece's id, and the copy number where copies differ. It is unique in its set.
    pub(crate) fn get_id(&self) -> String {
        self.copy_number.map_or_else(
            || self.piece.id.clone(),
            |number| format!("{}#{number}", self.piece.id),
        )
    }

    /// The id as the stem of a file name.
    pub(crate) fn get_file_stem(&self) -> String {
        let stem = strings::to_file_stem(&self.piece.id);
        self.copy_number
            .map_or_else(|| stem.clone(), |number| format!("{stem}_{number}"))
    }

    pub(crate) fn iter_faces(&self) -> impl Iterator<Item = &Arc<Face>> {
        std::iter::once(&self.front).chain(&self.back)
    }

    /// The front, the back, and the panels of a net.
    pub(crate) fn iter_all_faces(&self) -> impl Iterator<Item = &Arc<Face>> {
        self.iter_faces()
            .chain(self.panels.iter().map(|(_, face)| face))
    }

    pub(crate) fn iter_faces_mut(&mut self) -> impl Iterator<Item = &mut Arc<Face>> {
        std::iter::once(&mut self.front).chain(&mut self.back)
    }

    /// The panel of a net that has `role`.
    pub(crate) fn get_panel(&self, role: PanelRole) -> Option<&Arc<Face>> {
        self.panels
            .iter()
            .find(|(panel_role, _)| *panel_role == role)
            .map(|(_, face)| face)
    }

    /// The face that is visible from behind, once any net is folded.
    pub(crate) fn get_reverse_face(&self) -> Option<&Arc<Face>> {
        self.back
            .as_ref()
            .or_else(|| self.get_panel(PanelRole::Back))
    }

    /// Adds this piece and its row to `diagnostic`.
    pub(crate) fn attach_piece(&self, diagnostic: Diagnostic) -> Diagnostic {
        add_piece_to_diagnostic(diagnostic, &self.set, &self.piece)
    }
}

/// Groups `pieces` by deck, or else by set, in their order. No group is empty.
pub(crate) fn group_by_pile(pieces: &[RenderedPiece]) -> impl Iterator<Item = Vec<&RenderedPiece>> {
    let mut piles = IndexMap::<_, Vec<_>>::new();
    for set_pieces in pieces.chunk_by(|left, right| left.set.key == right.set.key) {
        let pile_key = set_pieces[0].set.get_pile_key();
        piles.entry(pile_key).or_default().extend(set_pieces);
    }
    piles.into_values()
}

pub(crate) fn add_piece_to_diagnostic(
    mut diagnostic: Diagnostic,
    set: &Set,
    piece: &Piece,
) -> Diagnostic {
    diagnostic.pieces.insert(set.format_piece_path(piece));
    diagnostic.add_row_span(&piece.span, format!("for `{}`", piece.name), &set.key)
}
