//! Resolves icon names and the tokens of `[icons]`.
//!
//! A name resolves to exactly one file or built-in icon, or else to an error. The result never depends
//! on the order of a directory listing.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use super::built_in;
use super::hash::StableHasher;
use crate::diagnostics::{Code, Diagnostic, Result, SourceSpan};
use crate::input::Files;
use crate::strings;

/// The file extensions of the supported image formats.
pub(crate) const IMAGE_EXTENSIONS: [&str; 7] = ["svg", "png", "jpg", "jpeg", "webp", "gif", "svgz"];

/// The icon name or path that each token stands for, and the span of its definition.
pub(crate) type IconTokens = IndexMap<String, (String, SourceSpan)>;

pub(crate) enum IconLocation<'a> {
    File(&'a Path),
    BuiltIn(&'static str),
}

struct IconFile {
    path: PathBuf,
    /// In Unicode normalization form C.
    stem: String,
}

/// The icons that a game can name.
pub(crate) struct IconRegistry {
    /// By normalized name.
    files: BTreeMap<String, Vec<IconFile>>,
    tokens: IconTokens,
    /// The keys of `tokens`, longest first, so that the longest match wins.
    sorted_tokens: Vec<String>,
}

impl IconRegistry {
    pub(crate) fn new(game_files: &Files, tokens: &IconTokens) -> Self {
        let mut files = BTreeMap::<String, Vec<IconFile>>::new();
        for path in game_files.list_files(Path::new("icons")) {
            if IMAGE_EXTENSIONS
                .iter()
                .any(|extension| has_extension(&path, extension))
            {
                let stem: String = path
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .nfc()
                    .collect();
                files
                    .entry(normalize_name(&stem))
                    .or_default()
                    .push(IconFile { path, stem });
            }
        }
        let mut sorted_tokens: Vec<String> = tokens.keys().cloned().collect();
        sorted_tokens.sort_by_key(|token| Reverse(token.len()));
        Self {
            files,
            tokens: tokens.clone(),
            sorted_tokens,
        }
    }

    /// The tokens, longest first.
    pub(crate) fn get_tokens(&self) -> &[String] {
        &self.sorted_tokens
    }

    /// The name or path that `token` stands for, and the span of its definition.
    pub(crate) fn resolve_token(&self, token: &str) -> Option<&(String, SourceSpan)> {
        // A token that stands for a token could form a cycle.
        self.tokens
            .get(token)
            .filter(|(target, _)| !self.tokens.contains_key(target))
    }

    /// Whether `name` matches any icon, even ambiguously.
    pub(crate) fn contains_name(&self, name: &str) -> bool {
        let key = normalize_name(name);
        self.files.contains_key(&key) || find_built_in(&key).is_some()
    }

    /// Resolves `name`, which may be enclosed in colons. The game's files hide the built-in icons.
    pub(crate) fn resolve_name(&self, name: &str) -> Result<IconLocation<'_>> {
        let name = name.trim_matches(':');
        let key = normalize_name(name);
        match self.files.get(&key) {
            Some(candidates) => select_file(candidates, name).map(IconLocation::File),
            None => find_built_in(&key)
                .map(IconLocation::BuiltIn)
                .ok_or_else(|| self.create_unknown_icon_error(name, &key)),
        }
    }

    /// Writes everything that resolution depends on, except the spans of the tokens.
    pub(crate) fn write_hash(&self, hasher: &mut StableHasher) {
        for file in self.files.values().flatten() {
            hasher.write_text(&file.path.to_string_lossy());
        }
        hasher.write_integer(self.tokens.len() as u64);
        for (token, (target, _)) in &self.tokens {
            hasher.write_text(token).write_text(target);
        }
    }

    fn create_unknown_icon_error(&self, name: &str, key: &str) -> Diagnostic {
        let mut error = Diagnostic::new(Code::UnknownIcon, format!("there is no icon `{name}`"));
        if strings::to_slug(name).is_empty() {
            return error
                .add_hint("name an icon, such as `star`, or put this symbol in a text field");
        }
        if name.contains(' ') {
            error = error.add_hint("a shape labelled with a field shows it as an image; if this was a text, export it without outlining it");
        }
        let mut known_names: Vec<&str> = self.files.keys().map(String::as_str).collect();
        known_names.extend(built_in::list_icons().map(|(name, _)| -> &str { name }));
        known_names.sort_unstable();
        let suggestion = strings::find_nearest(key, known_names)
            .map_or_else(String::new, |nearest| {
                format!("did you mean `{nearest}`? Otherwise ")
            });
        error.add_hint(format!(
            "{suggestion}add the file icons/{key}.svg; `punchboard templates` lists the built-in icons"
        ))
    }
}

/// Removes letter case and punctuation from `name`, but keeps its signs: `+1`, `-1` and `1` differ.
fn normalize_name(name: &str) -> String {
    let name = name.trim().replace('−', "-");
    let body = name
        .split('+')
        .map(strings::to_slug)
        .collect::<Vec<_>>()
        .join("+");
    if body.is_empty() {
        // A symbol such as `★` has no slug.
        return name;
    }
    let prefix = if name.starts_with('-') { "-" } else { "" };
    let suffix = if name.ends_with('-') { "-" } else { "" };
    [prefix, &body, suffix].concat()
}

/// Selects an exact name first, then the file nearest to `icons/`, then an SVG. A tie is an error.
fn select_file<'a>(candidates: &'a [IconFile], name: &str) -> Result<&'a Path> {
    if let [file] = candidates {
        return Ok(&file.path);
    }
    let get_rank = |file: &IconFile| {
        let is_exact = name.nfc().eq(file.stem.chars());
        (is_exact, Reverse(file.path.components().count()))
    };
    let best_rank = candidates.iter().map(get_rank).max();
    let mut paths: Vec<&Path> = candidates
        .iter()
        .filter(|file| Some(get_rank(file)) == best_rank)
        .map(|file| &*file.path)
        .collect();
    // An SVG beats only its own export, such as `coin.png` beside `coin.svg`.
    let svg_paths: Vec<_> = paths
        .iter()
        .copied()
        .filter(|path| has_extension(path, "svg"))
        .collect();
    paths.retain(|path| {
        !svg_paths
            .iter()
            .any(|svg| svg != path && svg.with_extension("") == path.with_extension(""))
    });
    if let [path] = paths[..] {
        return Ok(path);
    }
    let list = strings::format_list(paths.iter().map(|path| format!("`{}`", path.display())), 4);
    let error = Diagnostic::new(
        Code::UnknownIcon,
        format!("the icon name `{name}` is ambiguous: it matches {list}"),
    );
    Err(error.add_hint("write one file's exact name, or rename the other files"))
}

fn find_built_in(key: &str) -> Option<&'static str> {
    built_in::find_icon(key).map(|(name, _)| name)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}
