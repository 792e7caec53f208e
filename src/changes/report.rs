//! Formats changes as terminal text and as JSON.

use serde_json::{Value, json};

use super::change::{Change, ChangeKind, FieldChange};
use super::comparison::Changes;
use super::note::ComparisonNote;
use super::update::Removal;
use crate::diagnostics::sanitize_line;
use crate::record::{Entry, PrintLocation};
use crate::strings;

/// A longer field value is truncated in terminal output.
const MAX_VALUE_CHARS: usize = 160;

/// Identifies a printed piece by its name and first words or, if its label is hidden, by its print location.
pub(crate) fn format_label(entry: &Entry) -> String {
    match entry.get_label() {
        Some(label) if label.words.is_empty() => label.name.clone(),
        Some(label) => format!("{} “{}”", label.name, label.words),
        None => format!("Piece {}", format_location(entry.printed)),
    }
}

/// Returns text such as `2 on sheet 1 of the first print`.
fn format_location(location: PrintLocation) -> String {
    let position = location.position;
    let print = match location.update {
        0 => "the first print".into(),
        update => format!("update {update}"),
    };
    match location.sheet {
        Some(sheet) => format!("{position} on sheet {sheet} of {print}"),
        None => format!("{position} of its set in {print}"),
    }
}

/// Whether the id of `entry` ends in the hash that tells pieces of one name apart. It is printed on no piece.
fn has_hashed_id(entry: &Entry) -> bool {
    entry.get_label().is_some_and(|label| {
        let suffix = label.id.rsplit('-').next().unwrap_or_default();
        matches!(suffix.len(), 6 | 16)
            && suffix.bytes().all(|byte| byte.is_ascii_hexdigit())
            && label.id != strings::to_slug(&label.name)
    })
}

impl Removal<'_> {
    /// Identifies the piece by what it shows and, if others have its name, by where it was printed.
    pub(crate) fn format_label(&self) -> String {
        let label = format_label(self.entry);
        if has_hashed_id(self.entry) {
            format!("{label}, piece {}", format_location(self.entry.printed))
        } else {
            label
        }
    }

    /// Returns `set/id`, or only the set if the id has a hash.
    pub(crate) fn format_path(&self) -> String {
        if has_hashed_id(self.entry) {
            self.entry.set.clone()
        } else {
            self.entry.get_path()
        }
    }
}

fn format_piece_json(entry: &Entry) -> Value {
    let label = entry.get_label();
    let mut piece = json!({
        "set": entry.set,
        "id": label.map(|label| &label.id),
        "copy": entry.copy,
        "name": label.map(|label| &label.name),
        "count": entry.copies,
    });
    if label.is_none() {
        piece["printed"] = json!(entry.printed);
    }
    piece
}

impl Change<'_> {
    /// Returns text such as `front and back; 2 → 5 copies`.
    pub(super) fn format_details(&self) -> String {
        let format_copies =
            |count: u32| format!("{count} {}", if count == 1 { "copy" } else { "copies" });
        let Some((before, after)) = self
            .get_states()
            .map(|(before, after)| (&before.entry, &after.entry))
        else {
            return format_copies(self.get_entry().copies);
        };
        let former_identity = match before.get_label() {
            None => Some(format_label(before)),
            Some(_) if has_hashed_id(before) => {
                (format_label(before) != format_label(after)).then(|| format_label(before))
            }
            Some(_) if before.get_path() != after.get_path() => Some(before.get_path()),
            Some(label) => {
                (before.get_name_hash() != after.get_name_hash()).then(|| label.name.clone())
            }
        };
        let details = [
            Some(self.get_changed_faces().join(" and ")).filter(|faces| !faces.is_empty()),
            (before.copies != after.copies)
                .then(|| format!("{} → {}", before.copies, format_copies(after.copies))),
            former_identity.map(|identity| format!("was {identity}")),
        ];
        details.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    fn to_json(&self) -> Value {
        let field_to_json = |FieldChange {
                                 field,
                                 before,
                                 after,
                             }| json!({ "field": field, "before": before, "after": after });
        json!({
            "change": self.kind.get_name(),
            "piece": self.get_entry().get_path(),
            "before": self.before.as_ref().map(|state| format_piece_json(&state.entry)),
            "after": self.after.as_ref().map(|state| format_piece_json(&state.entry)),
            "faces": self.get_changed_faces(),
            "fields": self.get_field_changes().map(|fields| fields.into_iter().map(field_to_json).collect::<Vec<_>>()),
            "print": self.print_count,
            "take_out": self.removal_count,
        })
    }
}

impl<'a> Changes<'a> {
    pub(super) fn filter_by_kind(&self, kind: ChangeKind) -> impl Iterator<Item = &Change<'a>> {
        self.items.iter().filter(move |change| change.kind == kind)
    }

    pub(crate) fn format_notes(&self) -> Vec<String> {
        self.notes
            .iter()
            .map(|note| self.format_note(note))
            .collect()
    }

    fn format_note(&self, note: &ComparisonNote) -> String {
        let name = &self.baseline.name;
        match note {
            ComparisonNote::RevisionHasErrors { message } => {
                format!("The game has errors in {name}, such as: {message}.")
            }
            ComparisonNote::RevisionHasNoGame => {
                format!("{name} has no game in this directory, so every piece is new.")
            }
            ComparisonNote::OtherTitle { baseline_title } => {
                format!("In {name} the game is called {baseline_title}.")
            }
            ComparisonNote::OtherPlayerCount { baseline_players } => format!(
                "{name} is for {} and this is for {}; --players {baseline_players} would match it.",
                strings::format_count(*baseline_players as usize, "player"),
                self.project.game().players,
            ),
            ComparisonNote::OtherInk {
                baseline_low_ink: true,
            } => {
                format!(
                    "{name} was built with --low-ink, which changes how pieces look; add it to match."
                )
            }
            ComparisonNote::OtherInk {
                baseline_low_ink: false,
            } => {
                format!(
                    "{name} was built without --low-ink, which changes how pieces look; leave it out to match."
                )
            }
            ComparisonNote::IncomparableFingerprints => format!(
                "The `unknown` pieces are reprinted: {name} has version 1 fingerprints of them, which for a filter \
                 or mask cannot tell an edit from another version of Punchboard."
            ),
        }
    }

    /// Returns one sentence with the numbers of copies to print and to remove.
    pub(crate) fn format_summary(&self) -> String {
        let format_pieces = |count| strings::format_count(count, "piece");
        match (self.count_to_print(), self.count_to_remove()) {
            _ if self.items.is_empty() => {
                let only = &self.project.options.only;
                let compared = if only.is_empty() {
                    self.project.game().name.clone()
                } else {
                    strings::format_list(only, 5)
                };
                format!(
                    "Nothing has changed in {compared} since {}.",
                    self.baseline.name
                )
            }
            (0, 0) => "Nothing to print: the box already holds pieces that look right.".into(),
            (0, removal_count) => {
                format!(
                    "Nothing to print, and {} to take out of the box.",
                    format_pieces(removal_count)
                )
            }
            (print_count, 0) => format!("{} to print.", format_pieces(print_count)),
            (print_count, removal_count) => format!(
                "{} to print, and {removal_count} to take out of the box.",
                format_pieces(print_count)
            ),
        }
    }

    pub(crate) fn format_text(&self) -> String {
        let mut lines = Vec::new();
        if !self.items.is_empty() {
            lines.extend([
                format!("{} since {}:", self.project.game().name, self.baseline.name),
                String::new(),
            ]);
            for change in ChangeKind::ALL
                .into_iter()
                .flat_map(|kind| self.filter_by_kind(kind))
            {
                let kind = change.kind.get_name();
                let entry = change.get_entry();
                lines.push(format!(
                    "  {kind:<8} {}  [{}]: {}",
                    format_label(entry),
                    entry.get_path(),
                    change.format_details()
                ));
                lines.extend(
                    change
                        .get_field_changes()
                        .into_iter()
                        .flatten()
                        .map(|field| {
                            format!(
                                "{:13}{}: {} → {}",
                                "",
                                field.field,
                                abbreviate_value(&field.before),
                                abbreviate_value(&field.after)
                            )
                        }),
                );
            }
            lines.push(String::new());
        }
        lines.push(self.format_summary());
        lines
            .iter()
            .chain(&self.format_notes())
            .map(|line| sanitize_line(line))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub(crate) fn to_json(&self) -> Value {
        json!({
            "game": self.project.game().name,
            "since": self.baseline.name,
            "print": self.count_to_print(),
            "take_out": self.count_to_remove(),
            "changes": self.items.iter().map(Change::to_json).collect::<Vec<_>>(),
            "notes": self.format_notes(),
        })
    }
}

fn abbreviate_value(value: &str) -> String {
    match value.char_indices().nth(MAX_VALUE_CHARS) {
        _ if value.is_empty() => "(blank)".into(),
        Some((end, _)) => format!("{}…", &value[..end]),
        None => value.into(),
    }
}
