//! A new game's files.

use std::path::Path;

use include_dir::{Dir, include_dir};

use super::bundle::FileBundle;
use super::import::{ImportSource, NewGame, import_list, quote};
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::manifest::FILE_NAME;
use crate::strings;

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/components");

/// The name that the first game's files hold until it is replaced.
const PLACEHOLDER_NAME: &str = "My Game";

fn iter_examples() -> impl Iterator<Item = (&'static str, &'static Dir<'static>)> {
    let games = EXAMPLES
        .dirs()
        .filter(|directory| directory.contains(directory.path().join(FILE_NAME)));
    games.filter_map(|directory| Some((directory.path().to_str()?, directory)))
}

/// The example games that are compiled in.
pub(crate) fn iter_example_names() -> impl Iterator<Item = &'static str> {
    iter_examples().map(|(name, _)| name)
}

/// A game for `directory`, made `from` an example's name, a data file's path or nothing.
///
/// # Errors
/// `from` names neither, or its data cannot be read.
pub(crate) fn create_game(directory: &Path, from: Option<&Path>) -> Result<NewGame> {
    let Some(from) = from else {
        return Ok(NewGame {
            bundle: create_first_game(&derive_game_name(directory)),
            choices: Vec::new(),
        });
    };
    let source_name = from.to_string_lossy();
    if let Some((_, example)) =
        iter_examples().find(|(name, _)| *name == strings::to_slug(&source_name))
    {
        let mut game = NewGame::default();
        add_directory(example, example.path(), &mut game.bundle);
        return Ok(game);
    }
    if !from.is_file() {
        return Err(Diagnostic::new(
            Code::Usage,
            format!("`{source_name}` is neither an example nor a file"),
        )
        .suggest_name(&source_name, iter_example_names())
        .add_hint("or name a CSV, TSV, XLSX, ODS, XLS or JSON file, or a Google Sheets link"));
    }
    let source = ImportSource {
        directory: from.parent().unwrap_or(from).to_owned(),
        path: from.file_name().unwrap_or_default().into(),
        link: None,
    };
    create_game_from_list(directory, &source)
}

/// A game for `directory` with the cards in `source`.
///
/// # Errors
/// The list cannot be read.
pub(crate) fn create_game_from_list(directory: &Path, source: &ImportSource) -> Result<NewGame> {
    import_list(&derive_game_name(directory), source, directory)
}

fn add_directory(directory: &'static Dir, root: &Path, bundle: &mut FileBundle) {
    for file in directory.files() {
        bundle.add_file(
            file.path().strip_prefix(root).unwrap_or(file.path()),
            file.contents(),
        );
    }
    directory
        .dirs()
        .for_each(|subdirectory| add_directory(subdirectory, root, bundle));
}

fn create_first_game(name: &str) -> FileBundle {
    let manifest =
        include_str!("first_game/game.toml").replace(&quote(PLACEHOLDER_NAME), &quote(name));
    let escaped_name = name.chars().flat_map(|c| {
        "\\`*_[]<>#&{"
            .contains(c)
            .then_some('\\')
            .into_iter()
            .chain([c])
    });
    let rules = include_str!("first_game/rules.md")
        .replace(PLACEHOLDER_NAME, &escaped_name.collect::<String>());
    let mut bundle = FileBundle::default();
    bundle.add_file(FILE_NAME, manifest.into_bytes());
    bundle.add_file("rules.md", rules.into_bytes());
    bundle.add_file("cards.csv", include_bytes!("first_game/cards.csv"));
    bundle
}

/// `Space Race` for the directory `space-race`.
fn derive_game_name(directory: &Path) -> String {
    // `.` and `..` have a name only once they are resolved.
    let get_resolved_name = || {
        dunce::canonicalize(directory)
            .ok()?
            .file_name()
            .map(ToOwned::to_owned)
    };
    let directory_name = directory
        .file_name()
        .map(ToOwned::to_owned)
        .or_else(get_resolved_name)
        .unwrap_or_default();
    let directory_name = directory_name.to_string_lossy();
    let capitalize = |word: &str| {
        let mut letters = word.chars();
        letters
            .next()
            .into_iter()
            .flat_map(char::to_uppercase)
            .chain(letters)
            .collect::<String>()
    };
    let parts = directory_name
        .split(|c: char| matches!(c, '-' | '_') || c.is_whitespace() || c.is_control());
    let parts: Vec<_> = parts
        .filter(|part| !part.is_empty())
        .map(capitalize)
        .collect();
    if parts.is_empty() {
        PLACEHOLDER_NAME.into()
    } else {
        parts.join(" ")
    }
}
