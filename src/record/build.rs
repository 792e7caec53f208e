//! Builds the print record of rendered pieces: the label, copy count and fingerprints of each.

use std::collections::HashMap;
use std::sync::Arc;

use kurbo::Affine;
use rayon::prelude::*;

use super::cells::CellGrid;
use super::entry::{Entry, FaceFingerprints, Fingerprint, Identity, Label, PrintLocation};
use super::stored::{Record, VERSION};
use crate::concurrency::Memo;
use crate::drawing::{AppearanceHasher, BLACK, Node};
use crate::face::{Face, RenderedPiece};
use crate::project::Project;

/// In characters.
const MAX_NAME_LENGTH: usize = 200;
/// In characters. The excerpt distinguishes pieces that have the same name.
const MAX_EXCERPT_LENGTH: usize = 48;
/// Holds any excerpt, since a character has at most 4 bytes.
const MAX_TEXT_BYTES: usize = 200;

impl Record {
    /// The record of a box that holds `pieces`, with an entry for each, in order.
    pub(crate) fn from_pieces(project: &Project, pieces: &[RenderedPiece]) -> Self {
        let mut name_counts = HashMap::<_, usize>::new();
        for set in &project.game().sets {
            for piece in &set.pieces {
                *name_counts.entry((&set.key, &piece.name)).or_default() += 1;
            }
        }
        let hasher = AppearanceHasher::default();
        // Most pieces of a set share one back.
        let back_fingerprints = Memo::default();
        let create_entry = |rendered: &RenderedPiece| {
            let has_duplicate_name =
                name_counts.get(&(&rendered.set.key, &rendered.piece.name)) > Some(&1);
            let text = extract_text(&rendered.front);
            let label = Label {
                id: rendered.piece.id.clone(),
                name: rendered.piece.name.chars().take(MAX_NAME_LENGTH).collect(),
                words: if has_duplicate_name {
                    create_excerpt(&text)
                } else {
                    String::new()
                },
                text,
            };
            let hash_back = |back: &Arc<Face>| {
                back_fingerprints
                    .get_or_compute(Arc::as_ptr(back).addr(), || hash_face(back, &hasher))
            };
            Entry {
                set: rendered.set.key.clone(),
                identity: Identity::Readable(label),
                copy: rendered.copy_number,
                copies: rendered.copy_count as u32,
                front: hash_face(&rendered.front, &hasher),
                back: rendered.back.as_ref().map(hash_back),
                cells: CellGrid::from_set(&rendered.set)
                    .map(|grid| grid.hash_cells(rendered, &hasher))
                    .unwrap_or_default(),
                printed: PrintLocation::default(),
            }
        };
        let mut record = Self {
            version: VERSION,
            game: project.game().name.clone(),
            players: project.game().players,
            low_ink: project.options.low_ink,
            update: false,
            pieces: pieces.par_iter().map(create_entry).collect(),
        };
        record.number_pieces();
        record
    }
}

fn hash_face(face: &Face, hasher: &AppearanceHasher) -> FaceFingerprints {
    let compared_face = face.without_ignored_objects.as_deref().unwrap_or(face);
    FaceFingerprints::Version2 {
        input_fingerprint: Fingerprint(face.input_fingerprint),
        appearance_fingerprint: hash_appearance(compared_face, hasher),
    }
}

/// The fingerprint of the outline of `face` and of all that it shows.
pub(crate) fn hash_appearance(face: &Face, hasher: &AppearanceHasher) -> Fingerprint {
    let outline = Node::create_fill(&face.outline.to_path(), BLACK);
    let drawing_hash = hasher.hash_nodes(face.drawing.get_nodes(), Affine::IDENTITY);
    let outline_hash = hasher.hash_nodes(outline.as_slice(), Affine::IDENTITY);
    // The rotation keeps a face that is only its outline, filled black, from cancelling out.
    Fingerprint(drawing_hash ^ outline_hash.rotate_left(3))
}

/// Returns the first `MAX_TEXT_BYTES` of the text on `face`, with single spaces between words.
fn extract_text(face: &Face) -> String {
    let mut text = String::new();
    let mut previous_cluster = None;
    let drawing = face.get_compared_drawing();
    drawing.visit_leaves(Affine::IDENTITY, &mut |node, _| {
        // Several glyphs may share one cluster, whose text is added once.
        if let Node::Text(run, _) = node
            && text.len() <= MAX_TEXT_BYTES
        {
            for glyph in &run.glyphs {
                let cluster = Some((run.text.as_ptr(), glyph.text.clone()));
                if cluster != previous_cluster {
                    text.push_str(run.get_cluster_text(glyph));
                    previous_cluster = cluster;
                }
            }
            text.push(' ');
        }
    });
    let mut words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words.truncate(words.floor_char_boundary(MAX_TEXT_BYTES));
    words
}

fn create_excerpt(text: &str) -> String {
    match text.char_indices().nth(MAX_EXCERPT_LENGTH) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}
