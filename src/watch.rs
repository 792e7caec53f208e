//! Blocks until a file that a load accessed is saved, and debounces the events of one save.
//!
//! It watches directories and not files, because most programs save by renaming a new file over the old one.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use unicode_normalization::UnicodeNormalization;

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::input::Files;

/// Only Linux reports that a writer has closed a file.
const HAS_CLOSE_EVENTS: bool = cfg!(target_os = "linux");
/// A save is complete when no event has arrived for this long.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(if HAS_CLOSE_EVENTS { 8 } else { 30 });
/// A file that stays open, or keeps changing, is reloaded after this long.
const DEBOUNCE_TIMEOUT: Duration = Duration::from_millis(500);

enum Message {
    Event(notify::Result<Event>),
    ReloadRequest,
}

/// Ends a [`Watcher`]'s wait from another thread.
pub(crate) struct ReloadTrigger(Sender<Message>);

impl ReloadTrigger {
    pub(crate) fn request_reload(&self) {
        // Sending fails only if the watcher was dropped, and then no thread is waiting.
        let _ = self.0.send(Message::ReloadRequest);
    }
}

/// The caller repeats three steps: load the game, watch the accessed paths, and wait for a change.
pub(crate) struct Watcher {
    backend: RecommendedWatcher,
    sender: Sender<Message>,
    receiver: Receiver<Message>,
    output_directory: PathBuf,
    filter: PathFilter,
    watched_directories: BTreeSet<PathBuf>,
}

impl Watcher {
    /// Files that are written to `output_directory` trigger no reload.
    pub(crate) fn new(output_directory: &Path) -> Result<Self> {
        let (sender, receiver) = channel();
        let event_sender = sender.clone();
        let forward_event = move |event| drop(event_sender.send(Message::Event(event)));
        let event_kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = notify::Config::default().with_event_kinds(event_kinds);
        Ok(Self {
            backend: RecommendedWatcher::new(forward_event, config).map_err(create_watch_error)?,
            sender,
            receiver,
            output_directory: output_directory.to_owned(),
            filter: PathFilter::default(),
            watched_directories: BTreeSet::new(),
        })
    }

    pub(crate) fn create_reload_trigger(&self) -> ReloadTrigger {
        ReloadTrigger(self.sender.clone())
    }

    /// Watches every path that `readers` accessed. If `readers` is empty, keeps watching the same paths.
    ///
    /// Returns whether all their directories were watched already. If not, a save during the load may have
    /// been missed, and the caller must reload without waiting.
    pub(crate) fn watch_accessed_paths(&mut self, readers: &[Arc<Files>]) -> Result<bool> {
        if !readers.is_empty() {
            self.filter =
                PathFilter::new(readers, dunce::canonicalize(&self.output_directory).ok());
        }
        let directories = self.filter.list_directories();
        let were_all_watched = directories.is_subset(&self.watched_directories);
        self.unwatch_directories(|directory| !directories.contains(directory));
        for directory in &directories - &self.watched_directories {
            match self.backend.watch(&directory, RecursiveMode::NonRecursive) {
                Ok(()) => _ = self.watched_directories.insert(directory),
                Err(_) if !directory.exists() => {}
                Err(error) => return Err(create_watch_error(error)),
            }
        }
        Ok(were_all_watched)
    }

    /// Returns when a watched file has changed and its save is complete, or when a reload is requested.
    pub(crate) fn wait_for_change(&mut self) {
        let mut open_files = HashSet::new();
        while let Ok(message) = self.receiver.recv() {
            if self.handle_message(message, &mut open_files) {
                break;
            }
        }
        let mut last_change_time = Instant::now();
        let final_deadline = last_change_time + DEBOUNCE_TIMEOUT;
        loop {
            let mut deadline = final_deadline;
            if open_files.is_empty() {
                deadline = deadline.min(last_change_time + DEBOUNCE_INTERVAL);
            }
            let Some(timeout) = deadline.checked_duration_since(Instant::now()) else {
                break;
            };
            let Ok(message) = self.receiver.recv_timeout(timeout) else {
                break;
            };
            if self.handle_message(message, &mut open_files) {
                last_change_time = Instant::now();
            }
        }
    }

    /// Returns whether `message` requires a reload. `open_files` tracks the files that are being written.
    fn handle_message(&mut self, message: Message, open_files: &mut HashSet<PathBuf>) -> bool {
        // After an error or a queue overflow, any file may have changed.
        let Message::Event(Ok(event)) = message else {
            return true;
        };
        let mut needs_reload = event.need_rescan();
        let is_created_or_removed = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        for path in event.paths {
            if !self.filter.matches_path(&path, is_created_or_removed) {
                continue;
            }
            needs_reload = true;
            if is_created_or_removed {
                // A watch stays with the old directory, so its replacement needs a new one.
                self.unwatch_directories(|directory| directory.starts_with(&path));
            }
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) if HAS_CLOSE_EVENTS => {
                    _ = open_files.insert(path)
                }
                EventKind::Access(AccessKind::Close(AccessMode::Write)) | EventKind::Remove(_) => {
                    open_files.remove(&path);
                }
                _ => {}
            }
        }
        needs_reload
    }

    fn unwatch_directories(&mut self, predicate: impl FnMut(&PathBuf) -> bool) {
        for directory in self.watched_directories.extract_if(.., predicate) {
            // This fails for a deleted directory, whose watch has already ended.
            let _ = self.backend.unwatch(&directory);
        }
    }
}

/// Matches the paths that a load depended on.
#[derive(Default)]
struct PathFilter {
    /// Each file that was read and each directory that was listed, existing or not, with its root directory.
    accessed_paths: Vec<(PathBuf, Arc<Path>)>,
    /// The same paths after [`fold_path`].
    folded_paths: HashSet<PathBuf>,
    folded_ancestors: HashSet<PathBuf>,
    folded_output_directory: Option<PathBuf>,
}

impl PathFilter {
    fn new(readers: &[Arc<Files>], output_directory: Option<PathBuf>) -> Self {
        let mut filter = Self {
            folded_output_directory: output_directory.as_deref().map(fold_path),
            ..Self::default()
        };
        for files in readers {
            let root_directory = Arc::<Path>::from(files.get_root_directory());
            for path in files.get_accessed_paths() {
                let folded_path = fold_path(&path);
                filter
                    .folded_ancestors
                    .extend(folded_path.ancestors().skip(1).map(Path::to_owned));
                filter.folded_paths.insert(folded_path);
                filter.accessed_paths.push((path, root_directory.clone()));
            }
        }
        filter
    }

    /// Whether a change to `path` can affect the game. An ancestor of an accessed path does so only when
    /// it is created or removed.
    fn matches_path(&self, path: &Path, is_created_or_removed: bool) -> bool {
        let path = fold_path(path);
        self.folded_paths.contains(&path)
            || is_created_or_removed && self.folded_ancestors.contains(&path)
            || path
                .ancestors()
                .any(|directory| self.is_in_listing(&path, directory))
    }

    /// Whether the load listed `directory`, and `path` below it is neither hidden nor output.
    fn is_in_listing(&self, path: &Path, directory: &Path) -> bool {
        let is_hidden = |relative_path: &Path| {
            relative_path
                .iter()
                .any(|component| component.as_encoded_bytes().starts_with(b"."))
        };
        // An output directory that contains `directory` must not hide the game's own files.
        let is_output = |output_directory: &PathBuf| {
            output_directory.starts_with(directory) && path.starts_with(output_directory)
        };
        self.folded_paths.contains(directory)
            && !path.strip_prefix(directory).is_ok_and(is_hidden)
            && !self.folded_output_directory.as_ref().is_some_and(is_output)
    }

    /// Returns the existing directories that must be watched.
    fn list_directories(&self) -> BTreeSet<PathBuf> {
        let mut directories = BTreeSet::new();
        let is_listed_directory = |entry: &walkdir::DirEntry| {
            entry.file_type().is_dir() && self.matches_path(entry.path(), false)
        };
        for (path, root_directory) in &self.accessed_paths {
            let entries = walkdir::WalkDir::new(path)
                .into_iter()
                .filter_entry(is_listed_directory);
            directories.extend(entries.flatten().map(walkdir::DirEntry::into_path));
            // Stop at the root directory or, if that was deleted, at its nearest existing ancestor.
            for ancestor in path
                .ancestors()
                .skip(1)
                .filter(|ancestor| ancestor.is_dir())
            {
                if !directories.insert(ancestor.to_owned()) || root_directory.starts_with(ancestor)
                {
                    break;
                }
            }
        }
        directories
    }
}

/// Normalizes letter case and Unicode composition, which some file systems ignore.
fn fold_path(path: &Path) -> PathBuf {
    path.to_string_lossy()
        .to_lowercase()
        .nfc()
        .collect::<String>()
        .into()
}

fn create_watch_error(error: notify::Error) -> Diagnostic {
    Diagnostic::new(
        Code::Limit,
        format!("cannot watch the game's files: {error}"),
    )
    .add_hint("close other programs that watch files, or raise the system's limit on watches")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns a reader that has tried to read `game.toml` and `art/é.png`, and to list `icons`.
    fn create_reader(directory: &Path) -> Arc<Files> {
        let files = Files::new(directory, Some(directory)).unwrap();
        for missing_path in ["game.toml", "art/é.png"] {
            files.read_bytes(missing_path.as_ref()).unwrap_err();
        }
        files.list_files("icons".as_ref());
        Arc::new(files)
    }

    fn matches_path(output_directory: &str, path: &str, is_created_or_removed: bool) -> bool {
        let directory = tempfile::tempdir().unwrap();
        let readers = [create_reader(directory.path())];
        let game_directory = readers[0].get_game_directory();
        let filter = PathFilter::new(&readers, Some(game_directory.join(output_directory)));
        filter.matches_path(&game_directory.join(path), is_created_or_removed)
    }

    #[test]
    fn matches_accessed_paths_in_any_case_and_unicode_form() {
        for path in [
            "game.toml",
            "art/e\u{301}.png",
            "Art/É.png",
            "icons/new.svg",
            "icons/more/new.svg",
        ] {
            assert!(matches_path("output", path, false), "{path}");
        }
    }

    #[test]
    fn ignores_sibling_files_and_lock_files() {
        for path in [
            "notes.txt",
            "game.toml~",
            "art/other.png",
            "icons/.~lock.a#",
            "output/test.pdf",
        ] {
            assert!(!matches_path("output", path, true), "{path}");
        }
    }

    #[test]
    fn matches_an_ancestor_only_when_it_is_created_or_removed() {
        assert!(matches_path("output", "art", true));
        assert!(!matches_path("output", "art", false));
    }

    #[test]
    fn ignores_the_output_directory_unless_it_contains_the_game() {
        assert!(!matches_path("icons/out", "icons/out/test.pdf", true));
        assert!(matches_path("", "game.toml", false));
        assert!(matches_path("", "icons/new.svg", false));
    }

    #[test]
    fn requires_a_reload_until_all_directories_are_watched() {
        let directory = tempfile::tempdir().unwrap();
        let readers = [create_reader(directory.path())];
        let mut watcher = Watcher::new(&directory.path().join("output")).unwrap();
        assert!(!watcher.watch_accessed_paths(&readers).unwrap());
        assert!(watcher.watch_accessed_paths(&readers).unwrap());
        std::fs::create_dir(directory.path().join("art")).unwrap();
        assert!(!watcher.watch_accessed_paths(&readers).unwrap());
        assert!(watcher.watch_accessed_paths(&readers).unwrap());
    }
}
