//! Decks: sets that are shuffled together, and so share their back, their `hidden` check and their pile.

use super::model::Set;
use crate::diagnostics::{Code, Diagnostic, Report, SourceSpan};
use crate::manifest::values::Hidden;
use crate::manifest::{Manifest, SetDefinition};
use crate::strings;

/// What a set takes from the deck that it belongs to. A set with no `deck` keeps its own values.
pub(crate) struct DeckSettings {
    /// As the deck's first set spells it.
    pub name: Option<String>,
    pub hidden: Hidden,
    pub hidden_span: SourceSpan,
}

impl DeckSettings {
    /// Reports a `hidden` of `set` that contradicts that of an earlier set of its deck.
    pub(super) fn new(set: &SetDefinition, manifest: &Manifest, report: &mut Report) -> Self {
        let get_deck_slug = |set: &SetDefinition| {
            let name = set.table.deck.as_ref();
            name.map(|name| strings::to_file_stem(name))
        };
        let deck_slug = get_deck_slug(set);
        let members: Vec<&SetDefinition> = match deck_slug {
            None => vec![set],
            Some(_) => manifest
                .sets
                .iter()
                .map(|other| &**other)
                .filter(|other| get_deck_slug(other) == deck_slug)
                .collect(),
        };
        let declaring_set = members.iter().find(|member| member.table.hidden.is_some());
        let declaring_set = declaring_set.copied().unwrap_or(set);
        let settings = Self {
            name: members[0].table.deck.as_deref().cloned(),
            hidden: declaring_set
                .table
                .hidden
                .as_deref()
                .cloned()
                .unwrap_or(Hidden::No),
            hidden_span: declaring_set.get_span_or_header(&declaring_set.table.hidden),
        };
        if let Some(own) = &set.table.hidden
            && own.value != settings.hidden
        {
            report.push(
                Diagnostic::new(Code::Manifest, "the sets of one deck differ in `hidden`")
                    .set_default_span(&set.get_span(own))
                    .add_related_span(&settings.hidden_span, "the other one")
                    .add_hint("keep one: it applies to the whole deck"),
            );
        }
        if let Some(name) = set
            .table
            .deck
            .as_ref()
            .filter(|name| name.trim().is_empty())
        {
            report.push(
                Diagnostic::new(Code::Manifest, "`deck` is blank")
                    .set_default_span(&set.get_span(name))
                    .add_hint("give the deck a name, or remove the key"),
            );
        }
        settings
    }
}

/// An error if `set` cannot share a pile with one of `other_sets` that is in its deck.
pub(super) fn check_deck_shape<'a>(
    set: &Set,
    mut other_sets: impl Iterator<Item = &'a Set>,
) -> Option<Diagnostic> {
    let deck_name = set.deck_name.as_ref().filter(|_| !set.has_errors)?;
    let other = other_sets.find(|other| other.deck_name == set.deck_name && !other.has_errors)?;
    let size = set.get_size();
    let other_size = other.get_size();
    let difference = if set.kind != other.kind {
        format!("{} and {}", set.kind.get_name(), other.kind.get_name())
    } else if !size.fits_in(other_size) || !other_size.fits_in(size) {
        format!("{size} and {other_size}")
    } else if set.outline.shape != other.outline.shape {
        "different in shape or corner radius".to_owned()
    } else {
        return None;
    };
    let message = format!(
        "`{}` and `{}` are in the deck `{deck_name}`, but are {difference}",
        set.key, other.key
    );
    Some(
        Diagnostic::new(Code::Manifest, message)
            .set_default_span(&set.spans.size)
            .add_related_span(&other.spans.size, "the other one")
            .add_hint(
                "give them the same kind, size and shape; `rotate = 90` makes a card landscape",
            ),
    )
}
