//! A git revision as a [`FileSource`].

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::lfs;
use super::object_reader::{GitObject, ObjectReader};
use super::repository::{Commit, find_commit};
use crate::concurrency::{Memo, lock_mutex};
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::input::{
    DirectoryListing, DirectorySource, EntryKind, FileSource, check_file_size, create_read_error,
};
use crate::limits;

#[derive(Clone)]
struct TreeEntry {
    kind: EntryKind,
    /// `None` for a submodule, whose files are in another repository.
    object_id: Option<String>,
}

type Tree = BTreeMap<OsString, TreeEntry>;

/// The files of one commit, addressed by the absolute paths that they have in the work tree.
pub(crate) struct GitSource {
    revision: String,
    commit: Commit,
    objects: Mutex<ObjectReader>,
    trees: Memo<PathBuf, Result<Arc<Tree>>>,
    lfs_directory: OnceLock<PathBuf>,
    first_failure: OnceLock<Diagnostic>,
}

impl GitSource {
    /// Opens `revision` in the repository that contains `directory`, which is a canonical path.
    pub(crate) fn open(revision: &str, directory: &Path) -> Result<Self> {
        let commit = find_commit(revision, directory)?;
        let objects = ObjectReader::start(&commit.work_tree)
            .map_err(|error| Diagnostic::new(Code::Since, format!("git cannot be run: {error}")))?;
        Ok(Self {
            revision: revision.to_owned(),
            commit,
            objects: Mutex::new(objects),
            trees: Memo::default(),
            lfs_directory: OnceLock::new(),
            first_failure: OnceLock::new(),
        })
    }

    pub(crate) fn get_work_tree(&self) -> &Path {
        &self.commit.work_tree
    }

    /// Fails if any object requested so far is missing locally. Callers tolerate some unreadable
    /// files, but a game drawn without them is not the game that was committed.
    pub(crate) fn check_complete(&self) -> Result<()> {
        self.first_failure.get().cloned().map_or(Ok(()), Err)
    }

    fn record_missing_object(
        &self,
        path: &Path,
        location: &str,
        fetch_command: &str,
    ) -> Diagnostic {
        let path = path
            .strip_prefix(self.get_work_tree())
            .unwrap_or(path)
            .display();
        let message = format!(
            "`{}:{path}` is {location}, and not on this computer",
            self.revision
        );
        let error = Diagnostic::new(Code::Since, message)
            .add_hint(format!("Punchboard never fetches; run `{fetch_command}`"));
        self.first_failure.get_or_init(|| error).clone()
    }

    fn read_object(&self, object_name: &str, path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
        let object = lock_mutex(&self.objects).read_object(object_name, max_bytes);
        match object {
            Ok(GitObject::Content(content)) => Ok(content),
            Ok(GitObject::TooLarge { byte_count }) => {
                check_file_size(path, byte_count, max_bytes).map(|()| Vec::new())
            }
            Ok(GitObject::Missing) | Err(_) => Err(self.record_missing_object(
                path,
                "left out of a partial clone",
                "git fetch --refetch --no-filter",
            )),
        }
    }

    fn find_entry(&self, path: &Path) -> Result<Option<TreeEntry>> {
        if path == self.get_work_tree() {
            let object_id = Some(format!("{}^{{tree}}", self.commit.id));
            return Ok(Some(TreeEntry {
                kind: EntryKind::Directory,
                object_id,
            }));
        }
        let Some((parent, name)) = path.parent().zip(path.file_name()) else {
            return Ok(None);
        };
        Ok(self.read_tree(parent)?.get(name).cloned())
    }

    fn find_object_id(&self, path: &Path, kind: EntryKind) -> Result<Option<String>> {
        Ok(self
            .find_entry(path)?
            .filter(|entry| entry.kind == kind)
            .and_then(|entry| entry.object_id))
    }

    fn read_tree(&self, path: &Path) -> Result<Arc<Tree>> {
        self.trees.get_or_compute(path.to_owned(), || {
            let Some(object_id) = self.find_object_id(path, EntryKind::Directory)? else {
                return Ok(Arc::default());
            };
            let content = self.read_object(&object_id, path, limits::MAX_FILE_BYTES)?;
            Ok(Arc::new(parse_tree(&content, self.commit.id.len() / 2)))
        })
    }

    fn read_blob(&self, path: &Path, kind: EntryKind, max_bytes: u64) -> Result<Vec<u8>> {
        let object_id = self
            .find_object_id(path, kind)?
            .ok_or_else(|| create_read_error(path, "it is not a file"))?;
        self.read_object(&object_id, path, max_bytes)
    }
}

impl FileSource for GitSource {
    fn list_directory(&self, path: &Path) -> Result<DirectoryListing> {
        Ok(self
            .read_tree(path)?
            .iter()
            .map(|(name, entry)| (name.clone(), entry.kind))
            .collect())
    }

    fn read_file(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
        let blob = self.read_blob(path, EntryKind::File, max_bytes)?;
        let Some(object_id) = lfs::parse_pointer(&blob) else {
            return Ok(blob);
        };
        let directory = self
            .lfs_directory
            .get_or_init(|| lfs::find_object_directory(self.get_work_tree()));
        let object_path = lfs::get_object_path(directory, object_id);
        let Ok(metadata) = object_path.metadata() else {
            let fetch_command = format!("git lfs fetch origin {}", self.commit.id);
            return Err(self.record_missing_object(path, "in Git LFS", &fetch_command));
        };
        check_file_size(path, metadata.len(), max_bytes)?;
        DirectorySource.read_file(&object_path, max_bytes)
    }

    fn resolve_link(&self, path: &Path) -> Result<PathBuf> {
        let target = self.read_blob(path, EntryKind::SymbolicLink, limits::MAX_FILE_BYTES)?;
        Ok(path
            .parent()
            .unwrap_or(path)
            .join(&*String::from_utf8_lossy(&target)))
    }
}

/// Parses a tree object: `MODE NAME`, a zero byte and an id of `id_length` bytes, for each entry.
fn parse_tree(mut content: &[u8], id_length: usize) -> Tree {
    let mut tree = Tree::new();
    while let Some(header_length) = content.iter().position(|byte| *byte == 0) {
        let header = String::from_utf8_lossy(&content[..header_length]);
        let Some((mode, name)) = header.split_once(' ') else {
            break;
        };
        let Some((id, remainder)) = content[header_length + 1..].split_at_checked(id_length) else {
            break;
        };
        // Mode 40000 is a tree, 160000 a submodule and 120000 a symbolic link.
        let kind = match mode.trim_start_matches('0') {
            "40000" | "160000" => EntryKind::Directory,
            "120000" => EntryKind::SymbolicLink,
            _ => EntryKind::File,
        };
        let object_id =
            (mode != "160000").then(|| id.iter().map(|byte| format!("{byte:02x}")).collect());
        tree.insert(name.into(), TreeEntry { kind, object_id });
        content = remainder;
    }
    tree
}
