//! Resolves the selectors of `--only` to pieces. An exact id wins over an exact name, and both over a slug.

use std::collections::HashSet;

use indexmap::IndexSet;

use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::game::{Game, Piece, Set};
use crate::strings;

pub(super) struct Selection<'a> {
    /// Set keys and piece ids. `None` selects everything.
    piece_keys: Option<HashSet<(&'a str, &'a str)>>,
}

impl<'a> Selection<'a> {
    /// Resolves `selectors`, each `set` or `set/piece`, and reports those that are unknown or ambiguous.
    pub(crate) fn resolve_selectors(
        selectors: &[String],
        game: &'a Game,
        report: &mut Report,
    ) -> Self {
        let mut piece_keys = HashSet::new();
        for selector in selectors {
            if let Some((set, pieces)) = report.record_error(resolve_selector(selector, game)) {
                piece_keys.extend(
                    pieces
                        .into_iter()
                        .map(|piece| (set.key.as_str(), piece.id.as_str())),
                );
            }
        }
        Self {
            piece_keys: (!selectors.is_empty()).then_some(piece_keys),
        }
    }

    pub(crate) fn contains_piece(&self, set: &Set, piece: &Piece) -> bool {
        self.piece_keys
            .as_ref()
            .is_none_or(|keys| keys.contains(&(set.key.as_str(), piece.id.as_str())))
    }
}

fn resolve_selector<'a>(selector: &str, game: &'a Game) -> Result<(&'a Set, Vec<&'a Piece>)> {
    let create_unknown_error = || {
        Diagnostic::new(
            Code::Usage,
            format!("the game has nothing called `{selector}`"),
        )
    };
    let key = selector.split('/').next().unwrap_or_default();
    let Some(set) = game.sets.iter().find(|set| set.key == key) else {
        return Err(create_unknown_error().suggest_name(key, game.sets.iter().map(|set| &set.key)));
    };
    let find_pieces = |is_match: &dyn Fn(&Piece) -> bool| -> Vec<&'a Piece> {
        set.pieces
            .iter()
            .map(|piece| &**piece)
            .filter(|piece| is_match(piece))
            .collect()
    };
    let Some((_, name)) = selector.split_once('/') else {
        return Ok((set, find_pieces(&|_| true)));
    };

    let mut pieces = find_pieces(&|piece| piece.id == name);
    if pieces.is_empty() {
        pieces = find_pieces(&|piece| piece.name == name);
    }
    if pieces.is_empty() {
        let slug = strings::to_slug(name);
        pieces = find_pieces(&|piece| {
            strings::to_slug(&piece.id) == slug || strings::to_slug(&piece.name) == slug
        });
    }
    let names: IndexSet<_> = pieces
        .iter()
        .map(|piece| format!("`{}`", piece.name))
        .collect();
    if names.len() > 1 {
        let message = format!(
            "`{selector}` is ambiguous: it matches {}",
            strings::format_list(names, 5)
        );
        return Err(Diagnostic::new(Code::Usage, message)
            .add_hint("write a piece's exact name, or its id as `punchboard list` shows it"));
    }
    // The piece may be missing because of an error that has been reported already.
    if pieces.is_empty() && !set.has_errors {
        return Err(
            create_unknown_error().suggest_name(name, set.pieces.iter().map(|piece| &piece.id))
        );
    }
    Ok((set, pieces))
}
