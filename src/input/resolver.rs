//! Path resolution, the same for every source and operating system: the root directory, symbolic links,
//! letter case and Unicode normalization.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};

use unicode_normalization::UnicodeNormalization;

use super::file_source::{DirectoryListing, EntryKind, FileSource, create_read_error};
use crate::concurrency::Memo;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::{limits, strings};

/// Whether paths may leave the game's directory. Evaluated when the first one does.
pub(super) type RootCondition = LazyLock<bool, Box<dyn FnOnce() -> bool + Send>>;

pub(super) struct PathResolver {
    pub source: Arc<dyn FileSource>,
    pub game_directory: PathBuf,
    pub root_directory: PathBuf,
    pub root_condition: Option<Arc<RootCondition>>,
    /// For a revision, the resolver of the work tree. See [`Self::accepts_other_case`].
    pub work_tree: Option<Arc<Self>>,
    listings: Memo<PathBuf, Result<Arc<DirectoryListing>>>,
}

impl PathResolver {
    pub(crate) fn new(
        source: Arc<dyn FileSource>,
        game_directory: PathBuf,
        root_directory: PathBuf,
    ) -> Self {
        Self {
            source,
            game_directory,
            root_directory,
            root_condition: None,
            work_tree: None,
            listings: Memo::default(),
        }
    }

    /// A resolver with the same directories over another `source`.
    pub(crate) fn with_source(&self, source: Arc<dyn FileSource>) -> Self {
        Self {
            root_condition: self.root_condition.clone(),
            work_tree: self.work_tree.clone(),
            ..Self::new(
                source,
                self.game_directory.clone(),
                self.root_directory.clone(),
            )
        }
    }

    pub(crate) fn list_directory(&self, source_path: &Path) -> Result<Arc<DirectoryListing>> {
        self.listings.get_or_compute(source_path.to_owned(), || {
            self.source.list_directory(source_path).map(Arc::new)
        })
    }

    /// Converts `path`, which is relative to the game's directory, to the source's spelling of it.
    /// Calls `on_access` with each permitted path that the result depends on, whether or not it exists.
    pub(crate) fn resolve(&self, path: &Path, on_access: &dyn Fn(&Path)) -> Result<PathBuf> {
        let mut target = normalize_path(&self.game_directory.join(path));
        'links: for _ in 0..=limits::MAX_LINK_DEPTH {
            let relative_path = self.strip_root_directory(&target, path)?;
            on_access(&target);
            // Walking the listings detects a wrong letter case on every system, not just on Linux.
            let mut resolved = self.root_directory.clone();
            let mut components = relative_path.iter();
            while let Some(component) = components.next() {
                let listing = self.list_directory(&resolved)?;
                let name = self.find_name(&listing, component, path)?;
                resolved.push(name);
                if listing[name] == EntryKind::SymbolicLink {
                    target = normalize_path(
                        &self
                            .source
                            .resolve_link(&resolved)?
                            .join(components.as_path()),
                    );
                    continue 'links;
                }
            }
            return Ok(resolved);
        }
        Err(create_read_error(
            path,
            format!(
                "it passes through over {} symbolic links",
                limits::MAX_LINK_DEPTH
            ),
        ))
    }

    /// Returns `target` relative to the root directory, if it may be read. Errors name `requested_path`.
    fn strip_root_directory<'a>(
        &self,
        target: &'a Path,
        requested_path: &Path,
    ) -> Result<&'a Path> {
        let create_error = |reason: &str| {
            Diagnostic::new(
                Code::OutsideRoot,
                format!("`{}` lies {reason}", requested_path.display()),
            )
        };
        let is_permitted = |relative_path: &&Path| {
            relative_path
                .components()
                .all(|component| matches!(component, Component::Normal(_)))
                && (target.starts_with(&self.game_directory)
                    || self
                        .root_condition
                        .as_ref()
                        .is_none_or(|condition| ***condition))
        };
        let Some(relative_path) = target
            .strip_prefix(&self.root_directory)
            .ok()
            .filter(is_permitted)
        else {
            return Err(create_error("outside the game's root directory").add_hint(
                "copy the file into the game's directory, or set a wider root directory with --root",
            ));
        };
        if relative_path
            .iter()
            .any(|name| name.eq_ignore_ascii_case(".git"))
        {
            return Err(create_error("in `.git`, which is never read")
                .add_hint("copy the file into the game's directory"));
        }
        Ok(relative_path)
    }

    /// Finds `component` of `requested_path` in `listing`. An exact name wins.
    fn find_name<'a>(
        &self,
        listing: &'a DirectoryListing,
        component: &OsStr,
        requested_path: &Path,
    ) -> Result<&'a OsString> {
        if let Some((name, _)) = listing.get_key_value(component) {
            return Ok(name);
        }
        // macOS stores an accent apart from its letter.
        let composed = compose_name(component);
        let mut candidates: Vec<_> = listing
            .keys()
            .filter(|name| compose_name(name) == composed)
            .collect();
        let path = requested_path.display();
        if candidates.is_empty() {
            candidates = find_names_ignoring_case(listing, component);
            if let Some(name) = candidates
                .first()
                .filter(|_| !self.accepts_other_case(requested_path))
            {
                let name = compose_name(name);
                let message = format!("`{path}` differs in letter case from `{name}` on disk");
                return Err(Diagnostic::new(Code::PathCase, message).add_hint(format!(
                    "write `{name}`, so that the game builds on every system"
                )));
            }
        }
        match candidates[..] {
            [name] => Ok(name),
            [] => {
                let names: Vec<_> = listing.keys().map(|name| compose_name(name)).collect();
                let hint = match strings::find_nearest(&composed, names.iter().map(String::as_str))
                {
                    Some(nearest) => format!("did you mean `{nearest}`?"),
                    None => "this path is taken from the game's directory".to_owned(),
                };
                Err(
                    Diagnostic::new(Code::MissingFile, format!("there is no file `{path}`"))
                        .add_hint(hint),
                )
            }
            _ => {
                let message = format!(
                    "`{path}` is ambiguous: {} names match `{composed}`",
                    candidates.len()
                );
                Err(Diagnostic::new(Code::MissingFile, message).add_hint(
                    "they differ only in Unicode normalization or letter case; rename all but one",
                ))
            }
        }
    }

    /// On Windows and macOS, git does not notice a rename that changes only letter case, so a revision may
    /// spell a name otherwise than the disk did. That is no error unless the work tree has it too.
    fn accepts_other_case(&self, path: &Path) -> bool {
        self.work_tree.as_ref().is_some_and(|work_tree| {
            !work_tree
                .resolve(path, &|_| ())
                .is_err_and(|error| error.code == Code::PathCase)
        })
    }
}

fn compose_name(name: &OsStr) -> String {
    name.to_string_lossy().nfc().collect()
}

pub(super) fn find_names_ignoring_case<'a>(
    listing: &'a DirectoryListing,
    name: &OsStr,
) -> Vec<&'a OsString> {
    let lowercase = compose_name(name).to_lowercase();
    listing
        .keys()
        .filter(|candidate| compose_name(candidate).to_lowercase() == lowercase)
        .collect()
}

/// Removes `.` from `path`, and `..` where a directory precedes it.
pub(crate) fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normalized.file_name().is_some() => drop(normalized.pop()),
            component => normalized.push(component),
        }
    }
    normalized
}
