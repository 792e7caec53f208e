//! Holds the images that are encoded before a PDF is written, so that they take no memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

/// Entries in a temporary file that has no name, and that the system removes when it is closed.
#[derive(Default)]
pub(super) struct Spool {
    /// Created with the first entry.
    file: Option<File>,
    /// By key, the offset and the length of each entry.
    extents: HashMap<String, (u64, usize)>,
}

impl Spool {
    pub(super) fn write_entry(&mut self, key: &str, content: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(content)?;
        self.extents.insert(key.to_owned(), (offset, content.len()));
        Ok(())
    }

    pub(super) fn read_entry(&mut self, key: &str) -> Option<Vec<u8>> {
        let (offset, length) = *self.extents.get(key)?;
        let file = self.file.as_mut()?;
        let mut content = vec![0; length];
        file.seek(SeekFrom::Start(offset)).ok()?;
        file.read_exact(&mut content).ok()?;
        Some(content)
    }
}
