//! Gives each piece a name and a unique id, neither of which depends on the order of rows.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_64;

use super::piece::{Piece, is_private};
use crate::concurrency::FastSet;
use crate::diagnostics::{Code, Diagnostic, Report};
use crate::expr::{self, Fields, Program};
use crate::manifest::table::vocabulary::is_quantity_header;
use crate::strings;

/// An id is cut to this many bytes before a hash is appended, so that a file name keeps the hash.
const MAX_PREFIX_BYTES: usize = 96;

/// A piece whose id may still be empty or shared.
pub(crate) struct UnidentifiedPiece {
    pub piece: Piece,
    /// Its id as the stem of a file's name, which no two pieces may share.
    file_stem: String,
    /// The manifest gives the id, so a clash is an error. A data file's ids may repeat.
    has_explicit_id: bool,
    /// Its fields and its `each` values as written, so that a changed var changes no id.
    source_fields: Vec<Arc<Fields>>,
}

impl UnidentifiedPiece {
    /// `explicit_id` comes from the set's `id` key, and `combination` holds the piece's `each` values.
    pub(crate) fn new(
        mut piece: Piece,
        explicit_id: Option<&str>,
        row_fields: &Arc<Fields>,
        combination: &Fields,
        set_title: &str,
    ) -> Self {
        let format_field = |field: &str| {
            piece
                .fields
                .get(field)
                .map(|value| expr::format_value(value).into_owned())
                .unwrap_or_default()
        };
        let name = format_field("name");
        let id_field = format_field("id");
        let append_combination = |prefix: &str, field: &str, separator: &str| {
            if combination.is_empty() {
                return prefix.to_owned();
            }
            // A name such as `{{ color }} pawn` holds that value already.
            let template = row_fields
                .get(field)
                .and_then(|value| value.as_str())
                .filter(|text| Program::has_placeholders(text));
            let is_included =
                |key: &str| key == field || template.is_some_and(|text| text.contains(key));
            let values = combination
                .iter()
                .filter(|(key, _)| !is_included(key))
                .map(|(_, value)| expr::format_value(value));
            std::iter::once(prefix.into())
                .chain(values)
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(separator)
        };
        piece.id = match explicit_id {
            Some(id) => id.to_owned(),
            None if !id_field.is_empty() => append_combination(&id_field, "id", "-"),
            None => strings::to_slug(&append_combination(&name, "name", " ")),
        };
        piece.name = match (name.is_empty(), piece.id.is_empty()) {
            (false, _) => name,
            (true, false) => piece.id.clone(),
            (true, true) => set_title.to_owned(),
        };
        let combination = (!combination.is_empty()).then(|| Arc::new(combination.clone()));
        Self {
            file_stem: strings::to_file_stem(&piece.id),
            has_explicit_id: explicit_id.is_some()
                || !id_field.is_empty() && piece.origin.is_none(),
            source_fields: std::iter::once(row_fields.clone())
                .chain(combination)
                .collect(),
            piece,
        }
    }

    /// A hash of the non-blank fields that `is_included`, whatever their order. The quantity never is.
    fn hash_fields(&self, is_included: impl Fn(&str) -> bool) -> u64 {
        let fields = self.source_fields.iter().flat_map(|fields| fields.iter());
        let fields = fields.filter(|(name, value)| {
            is_included(name) && !is_quantity_header(name) && !expr::is_blank(value)
        });
        fields
            .map(|(name, value)| {
                xxh3_64(format!("{name}={}", expr::format_value(value)).as_bytes())
            })
            .fold(0, u64::wrapping_add)
    }

    fn hash_all_fields(&self) -> u64 {
        self.hash_fields(|_| true)
    }

    /// Its stem, and a short hash of its printed fields, which changes least often.
    fn get_short_key(&self) -> (String, u64) {
        (
            self.file_stem.clone(),
            self.hash_fields(|field| !is_private(field)) >> 40,
        )
    }
}

/// Gives every piece an id of its own. Equal rows become copies of one piece.
pub(crate) fn assign_ids(
    mut candidates: Vec<UnidentifiedPiece>,
    report: &mut Report,
) -> Vec<Piece> {
    let shared_stems = find_shared_stems(&candidates);
    let has_id = |candidate: &UnidentifiedPiece| !candidate.piece.id.is_empty();
    if shared_stems.is_empty() && candidates.iter().all(has_id) {
        return candidates
            .into_iter()
            .map(|candidate| candidate.piece)
            .collect();
    }
    append_hashes(&mut candidates, &shared_stems);
    let mut by_stem = IndexMap::<String, UnidentifiedPiece>::with_capacity(candidates.len());
    for mut candidate in candidates {
        match by_stem.get_mut(&candidate.file_stem) {
            None => drop(by_stem.insert(std::mem::take(&mut candidate.file_stem), candidate)),
            Some(first)
                if !candidate.has_explicit_id
                    && first.hash_all_fields() == candidate.hash_all_fields() =>
            {
                first.piece.count += candidate.piece.count;
            }
            Some(first) => report.push(
                Diagnostic::new(
                    Code::ClashingId,
                    format!("two pieces have the id `{}`", candidate.piece.id),
                )
                .set_default_span(&candidate.piece.span)
                .add_related_span(&first.piece.span, "the other one")
                .add_hint(
                    "ids name files, so they must differ in more than letter case or punctuation",
                ),
            ),
        }
    }
    by_stem
        .into_values()
        .map(|candidate| candidate.piece)
        .collect()
}

fn find_shared_stems(candidates: &[UnidentifiedPiece]) -> FastSet<String> {
    let mut seen = FastSet::with_capacity_and_hasher(candidates.len(), Default::default());
    let stems = candidates.iter().map(|candidate| &candidate.file_stem);
    stems.filter(|stem| !seen.insert(*stem)).cloned().collect()
}

/// Completes each empty or shared id with the short hash or, where that collides, a hash of all fields.
fn append_hashes(candidates: &mut [UnidentifiedPiece], shared_stems: &FastSet<String>) {
    let needs_hash = |candidate: &&mut UnidentifiedPiece| {
        !candidate.has_explicit_id
            && (candidate.piece.id.is_empty() || shared_stems.contains(&candidate.file_stem))
    };
    let incomplete: Vec<_> = candidates.iter_mut().filter(needs_hash).collect();
    // The one long hash that has each short key, or `None` if several do.
    let mut long_hashes = HashMap::<(String, u64), Option<u64>>::new();
    for candidate in &incomplete {
        let long_hash = Some(candidate.hash_all_fields());
        let entry = long_hashes
            .entry(candidate.get_short_key())
            .or_insert(long_hash);
        entry.take_if(|other| Some(*other) != long_hash);
    }
    for candidate in incomplete {
        let key = candidate.get_short_key();
        let hash = match long_hashes[&key] {
            Some(_) => format!("{:06x}", key.1),
            None => format!("{:016x}", candidate.hash_all_fields()),
        };
        let id = &candidate.piece.id;
        candidate.piece.id = strings::to_slug(&format!(
            "{}-{hash}",
            &id[..id.floor_char_boundary(MAX_PREFIX_BYTES)]
        ));
        candidate.file_stem = strings::to_file_stem(&candidate.piece.id);
    }
}
