//! Finds the image files that a list names, beside the list.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::statistics::is_picture_path;
use crate::input::Files;
use crate::starter::FileBundle;

/// Only so many entries of the list's directory are examined, since it may be a home directory.
const MAX_ENTRY_COUNT: usize = 20_000;
const MAX_DEPTH: usize = 4;

/// What turns a cell into a path from the list's directory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PathPattern {
    /// Empty, or a directory with its final slash.
    pub prefix: String,
    /// Empty, or an extension with its dot.
    pub suffix: String,
}

pub(crate) struct ImageFinder<'a> {
    files: &'a Files,
    /// By file name, and by stem. It is filled on first use.
    patterns: Option<HashMap<String, Vec<PathPattern>>>,
    used_paths: BTreeSet<PathBuf>,
}

impl<'a> ImageFinder<'a> {
    pub(crate) fn new(files: &'a Files) -> Self {
        Self {
            files,
            patterns: None,
            used_paths: BTreeSet::new(),
        }
    }

    /// The pattern under which most of `names` are files, if any is.
    pub(crate) fn find_pattern(&mut self, names: &[&str]) -> Option<PathPattern> {
        let patterns = self
            .patterns
            .get_or_insert_with(|| index_images(self.files.get_game_directory()));
        let mut match_counts = IndexMap::<&PathPattern, usize>::new();
        for pattern in names
            .iter()
            .filter_map(|name| patterns.get(*name))
            .flatten()
        {
            *match_counts.entry(pattern).or_default() += 1;
        }
        let best = match_counts
            .into_iter()
            .max_by_key(|(pattern, count)| (*count, std::cmp::Reverse(pattern.prefix.len())));
        best.filter(|(_, count)| count * 2 >= names.len())
            .map(|(pattern, _)| pattern.clone())
    }

    /// Marks the files that `names` give under `pattern` for copying.
    pub(crate) fn add_images(&mut self, names: &[&str], pattern: &PathPattern) {
        let paths = names
            .iter()
            .map(|name| format!("{}{name}{}", pattern.prefix, pattern.suffix));
        self.used_paths.extend(
            paths
                .filter(|path| is_picture_path(path))
                .map(|path| Files::join_typed_path(Path::new(""), &path)),
        );
    }

    /// An image that is missing, or outside the list's directory, is left for `check` to report.
    pub(crate) fn copy_images(self, bundle: &mut FileBundle) {
        for path in self
            .used_paths
            .into_iter()
            .filter(|path| path.is_relative() && !path.starts_with(".."))
        {
            self.files
                .read_bytes(&path)
                .into_iter()
                .for_each(|content| bundle.add_file(&path, content));
        }
    }
}

fn index_images(directory: &Path) -> HashMap<String, Vec<PathPattern>> {
    let is_visible =
        |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    let entries = walkdir::WalkDir::new(directory)
        .min_depth(1)
        .max_depth(MAX_DEPTH)
        .sort_by_file_name();
    let mut patterns = HashMap::<String, Vec<PathPattern>>::new();
    for entry in entries
        .into_iter()
        .filter_entry(is_visible)
        .take(MAX_ENTRY_COUNT)
        .flatten()
    {
        let path = entry
            .path()
            .strip_prefix(directory)
            .unwrap_or(entry.path())
            .to_string_lossy()
            .replace('\\', "/");
        let Some((stem_path, extension)) = path.rsplit_once('.').filter(|_| is_picture_path(&path))
        else {
            continue;
        };
        let (prefix, stem) = stem_path.split_at(stem_path.rfind('/').map_or(0, |index| index + 1));
        for (name, suffix) in [
            (format!("{stem}.{extension}"), String::new()),
            (stem.to_owned(), format!(".{extension}")),
        ] {
            patterns.entry(name).or_default().push(PathPattern {
                prefix: prefix.to_owned(),
                suffix,
            });
        }
    }
    patterns
}
