//! The one reader of a game's files: it resolves paths, applies the size limits and records what was read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::directory::DirectorySource;
use super::encoding;
use super::file_source::{EntryKind, FileSource, create_read_error};
use super::image_cache::ImageCache;
use super::memory::MemorySource;
use super::overlay::OverlaySource;
use super::resolver::{PathResolver, RootCondition, find_names_ignoring_case, normalize_path};
use crate::concurrency::lock_mutex;
use crate::diagnostics::{Diagnostic, Result, Source};
use crate::limits;

/// Reads files by paths relative to the game's directory.
pub struct Files {
    /// The game's directory as the user named it, for messages.
    display_directory: PathBuf,
    resolver: Arc<PathResolver>,
    accessed_paths: Mutex<BTreeSet<PathBuf>>,
    encoding_warnings: Mutex<BTreeMap<PathBuf, Diagnostic>>,
    embedded_files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    pub(crate) image_cache: Option<ImageCache>,
}

impl Files {
    /// The game in `directory` on disk. Nothing outside `root_directory`, by default `directory`, is read.
    pub fn new(directory: &Path, root_directory: Option<&Path>) -> Result<Self> {
        let canonicalize = |path: &Path| {
            dunce::canonicalize(Path::new(".").join(path))
                .map_err(|error| create_read_error(path, error))
        };
        let game_directory = canonicalize(directory)?;
        let root_directory =
            root_directory.map_or_else(|| Ok(game_directory.clone()), canonicalize)?;
        let resolver = PathResolver::new(Arc::new(DirectorySource), game_directory, root_directory);
        Ok(Self::from_resolver(normalize_path(directory), resolver))
    }

    /// The game in `game_directory` of any `source`. Nothing outside `root_directory` is read.
    pub fn from_source(
        source: Arc<dyn FileSource>,
        game_directory: &Path,
        root_directory: &Path,
    ) -> Self {
        let resolver =
            PathResolver::new(source, game_directory.to_owned(), root_directory.to_owned());
        Self::from_resolver(game_directory.to_owned(), resolver)
    }

    /// The game whose manifest is at the top of `source`.
    pub fn from_memory(source: MemorySource) -> Self {
        Self::from_source(Arc::new(source), Path::new(""), Path::new(""))
    }

    fn from_resolver(display_directory: PathBuf, resolver: PathResolver) -> Self {
        Self {
            display_directory,
            resolver: Arc::new(resolver),
            accessed_paths: Mutex::default(),
            encoding_warnings: Mutex::default(),
            embedded_files: Mutex::default(),
            image_cache: None,
        }
    }

    /// Widens the root directory to `root_directory` if `is_permitted` holds. That is called at most once,
    /// and only if a path leaves the game's directory, so it may be slow.
    pub(crate) fn with_conditional_root(
        &self,
        root_directory: &Path,
        is_permitted: impl FnOnce() -> bool + Send + 'static,
    ) -> Self {
        let mut resolver = self.resolver.with_source(self.resolver.source.clone());
        resolver.root_directory = root_directory.to_owned();
        resolver.root_condition = Some(Arc::new(RootCondition::new(Box::new(is_permitted))));
        Self::from_resolver(self.display_directory.clone(), resolver)
    }

    /// The same game with unsaved `edits`, whose paths are relative to the game's directory.
    pub fn with_overlay(&self, edits: MemorySource) -> Self {
        let base = self.resolver.source.clone();
        let overlay = OverlaySource {
            base,
            directory: self.get_game_directory().to_owned(),
            edits,
        };
        Self::from_resolver(
            self.display_directory.clone(),
            self.resolver.with_source(Arc::new(overlay)),
        )
    }

    /// The same game as `revision` holds it. That source mirrors the paths below `work_tree`.
    pub(crate) fn with_revision(&self, revision: Arc<dyn FileSource>, work_tree: &Path) -> Self {
        let mut resolver = self.resolver.with_source(revision);
        if !resolver.root_directory.starts_with(work_tree) {
            resolver.root_directory = work_tree.to_owned();
        }
        resolver.work_tree = Some(self.resolver.clone());
        Self::from_resolver(self.display_directory.clone(), resolver)
    }

    /// The game's directory in its source. On disk, this is an absolute path.
    pub(crate) fn get_game_directory(&self) -> &Path {
        &self.resolver.game_directory
    }

    /// The directory that contains every accessed path.
    pub(crate) fn get_root_directory(&self) -> &Path {
        &self.resolver.root_directory
    }

    /// The source's path of every file and directory that was requested, whether or not it exists.
    pub fn get_accessed_paths(&self) -> BTreeSet<PathBuf> {
        lock_mutex(&self.accessed_paths).clone()
    }

    /// Joins `base` and a path as a designer typed it, on whatever system.
    pub(crate) fn join_typed_path(base: &Path, typed_path: &str) -> PathBuf {
        normalize_path(&base.join(typed_path.trim().replace('\\', "/")))
    }

    /// `path` as messages show it.
    pub(crate) fn get_display_path(&self, path: &Path) -> PathBuf {
        normalize_path(&self.display_directory.join(path))
    }

    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.resolve(path).is_ok()
    }

    /// See [`FileSource::get_stamp`].
    pub(crate) fn get_stamp(&self, path: &Path) -> Option<String> {
        if lock_mutex(&self.embedded_files).contains_key(path) {
            return None;
        }
        self.resolver.source.get_stamp(&self.resolve(path).ok()?)
    }

    pub(crate) fn read_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_up_to(path, limits::MAX_FILE_BYTES)
    }

    pub(crate) fn read_up_to(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
        if let Some(bytes) = lock_mutex(&self.embedded_files).get(path) {
            return Ok(bytes.clone());
        }
        self.resolver
            .source
            .read_file(&self.resolve(path)?, max_bytes)
    }

    /// Reads a text file in whatever encoding it was saved.
    pub(crate) fn read_text(&self, path: &Path) -> Result<Arc<Source>> {
        self.read_text_up_to(path, limits::MAX_TEXT_BYTES)
    }

    pub(crate) fn read_text_up_to(&self, path: &Path, max_bytes: usize) -> Result<Arc<Source>> {
        self.decode_source(
            self.get_display_path(path),
            &self.read_up_to(path, max_bytes as u64)?,
        )
    }

    /// Decodes the text file that diagnostics call `display_path`, and records any guess of its encoding.
    pub(crate) fn decode_source(&self, display_path: PathBuf, bytes: &[u8]) -> Result<Arc<Source>> {
        let (source, warning) = encoding::decode_source(display_path, bytes)?;
        lock_mutex(&self.encoding_warnings)
            .extend(warning.map(|warning| (source.path.clone(), warning)));
        Ok(source)
    }

    /// A warning for each file read so far whose encoding was guessed, sorted by path.
    pub(crate) fn get_encoding_warnings(&self) -> Vec<Diagnostic> {
        lock_mutex(&self.encoding_warnings)
            .values()
            .cloned()
            .collect()
    }

    /// Makes `bytes` readable at `path`. This serves images stored inside a workbook.
    pub(crate) fn add_embedded_file(&self, path: PathBuf, bytes: Vec<u8>) {
        lock_mutex(&self.embedded_files).insert(path, bytes);
    }

    /// Lists the files in and below `directory`, sorted, without hidden ones. If no directory has exactly
    /// that name, lists those whose names differ from it in letter case, such as `Icons` for `icons`.
    pub(crate) fn list_files(&self, directory: &Path) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        let directories = if self.exists(directory) {
            vec![directory.to_owned()]
        } else {
            self.find_other_cases(directory)
        };
        for directory in directories {
            if let Ok(source_path) = self.resolve(&directory) {
                self.collect_files(&source_path, &directory, &mut paths);
            }
        }
        paths
    }

    /// The siblings of `path` whose names differ from its name in letter case.
    fn find_other_cases(&self, path: &Path) -> Vec<PathBuf> {
        let Some((parent, name)) = path.parent().zip(path.file_name()) else {
            return Vec::new();
        };
        // The parent is not recorded as accessed, or a change to any file in it would trigger a reload.
        let source_path = self.resolver.resolve(parent, &|_| ());
        let listing = source_path
            .and_then(|path| self.resolver.list_directory(&path))
            .unwrap_or_default();
        find_names_ignoring_case(&listing, name)
            .into_iter()
            .map(|name| parent.join(name))
            .collect()
    }

    fn collect_files(&self, source_path: &Path, directory: &Path, paths: &mut Vec<PathBuf>) {
        let listing = self
            .resolver
            .list_directory(source_path)
            .unwrap_or_default();
        for (name, kind) in listing
            .iter()
            .filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"."))
        {
            match kind {
                EntryKind::Directory => {
                    self.collect_files(&source_path.join(name), &directory.join(name), paths)
                }
                EntryKind::File | EntryKind::SymbolicLink => paths.push(directory.join(name)),
            }
        }
    }

    fn resolve(&self, path: &Path) -> Result<PathBuf> {
        self.resolver.resolve(path, &|accessed| {
            _ = lock_mutex(&self.accessed_paths).insert(accessed.to_owned())
        })
    }
}
