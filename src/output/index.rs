//! The list, kept in an output directory, of the files that Punchboard wrote there.
//!
//! This is a stored format, which `docs/limits.md` describes. Lines that cannot be parsed are ignored.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

pub(super) const FILE_NAME: &str = ".punchboard";

/// What a file was made from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FileOrigin {
    /// Names the files that are written together. Holds no space.
    pub group: String,
    /// A hash of the inputs that determine the file's bytes, or 0.
    pub cache_key: u64,
}

#[derive(Clone, PartialEq)]
pub(super) struct IndexEntry {
    pub origin: FileOrigin,
    pub content_hash: u64,
}

#[derive(Default)]
pub(crate) struct OutputIndex {
    /// By relative path. An interrupted commit leaves two entries, and the file matches one of them.
    /// Anyone can edit an index, so a path may lead anywhere.
    pub(super) files: BTreeMap<String, Vec<IndexEntry>>,
    pub(super) notes: BTreeMap<String, String>,
}

impl OutputIndex {
    /// Reads the index of `directory` without locking it. A missing index is empty.
    pub(crate) fn read(directory: &Path) -> Self {
        let path = directory.join(FILE_NAME);
        let bytes = if path.is_file() {
            fs::read(path).unwrap_or_default()
        } else {
            Vec::new()
        };
        Self::parse(&bytes)
    }

    /// The value stored by `OutputWriter::set_note`.
    pub(crate) fn get_note(&self, key: &str) -> Option<&str> {
        self.notes.get(key).map(String::as_str)
    }

    pub(crate) fn list_groups(&self) -> BTreeSet<String> {
        self.files
            .values()
            .flatten()
            .map(|entry| entry.origin.group.clone())
            .collect()
    }

    fn parse(bytes: &[u8]) -> Self {
        let mut index = Self::default();
        for line in String::from_utf8_lossy(bytes).lines() {
            if let Some((key, value)) = line
                .strip_prefix("note ")
                .and_then(|note| note.split_once(' '))
            {
                index.notes.insert(key.into(), value.into());
            } else if let Some((name, entry)) = parse_entry(line) {
                index.files.entry(name.into()).or_default().push(entry);
            }
        }
        index
    }

    fn serialize(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        for (name, entries) in &self.files {
            for IndexEntry {
                origin,
                content_hash,
            } in entries
            {
                let _ = writeln!(
                    text,
                    "{:016x} {content_hash:016x} {} {name}",
                    origin.cache_key, origin.group
                );
            }
        }
        for (key, value) in &self.notes {
            let _ = writeln!(text, "note {key} {value}");
        }
        text
    }
}

fn parse_entry(line: &str) -> Option<(&str, IndexEntry)> {
    let mut fields = line.splitn(4, ' ');
    let cache_key = u64::from_str_radix(fields.next()?, 16).ok()?;
    let content_hash = u64::from_str_radix(fields.next()?, 16).ok()?;
    let origin = FileOrigin {
        group: fields.next()?.into(),
        cache_key,
    };
    Some((
        fields.next()?,
        IndexEntry {
            origin,
            content_hash,
        },
    ))
}

/// The open index file, whose lock makes the writers of one directory take turns.
pub(super) struct IndexFile {
    file: File,
    content: Vec<u8>,
}

impl IndexFile {
    /// Blocks until no other writer is using `directory`.
    pub(crate) fn open(directory: &Path) -> io::Result<Self> {
        let path = directory.join(FILE_NAME);
        // The file is written in place, which would follow a symbolic link.
        if path.is_symlink() {
            fs::remove_file(&path)?;
        }
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        // Some network drives have no locks. Each file is still written atomically there.
        let _ = file.lock();
        let mut content = Vec::new();
        file.read_to_end(&mut content)?;
        Ok(Self { file, content })
    }

    pub(crate) fn parse(&self) -> OutputIndex {
        OutputIndex::parse(&self.content)
    }

    /// Adds the lines of `additions`, and keeps those that are there.
    pub(crate) fn append(&mut self, additions: &OutputIndex) -> io::Result<()> {
        // The line break ends any line that a full disk truncated.
        let text = format!("\n{}", additions.serialize());
        self.content.extend(text.as_bytes());
        self.file.write_all(text.as_bytes())
    }

    /// Leaves only `index`, sorted, so that the same output gives the same file.
    pub(crate) fn replace(&mut self, index: &OutputIndex) -> io::Result<()> {
        let text = index.serialize();
        if text.as_bytes() == self.content {
            return Ok(());
        }
        self.file.rewind()?;
        self.file.write_all(text.as_bytes())?;
        self.file.set_len(text.len() as u64)
    }
}
