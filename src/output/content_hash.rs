//! Hashes of file contents, computed while the bytes stream.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3Default;

pub(super) const BUFFER_BYTES: usize = 1 << 16;

/// Hashes all that is written to `inner`.
pub(super) struct HashingWriter<W> {
    inner: W,
    hasher: Xxh3Default,
}

impl<W> HashingWriter<W> {
    pub(crate) fn new(inner: W) -> Self {
        Self {
            inner,
            hasher: Xxh3Default::new(),
        }
    }

    pub(crate) fn get_hash(&self) -> u64 {
        self.hasher.digest()
    }
}

impl<W: Write> Write for HashingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let byte_count = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..byte_count]);
        Ok(byte_count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub(super) fn hash_file(path: &Path) -> io::Result<u64> {
    let mut writer = HashingWriter::new(io::sink());
    io::copy(
        &mut BufReader::with_capacity(BUFFER_BYTES, File::open(path)?),
        &mut writer,
    )?;
    Ok(writer.get_hash())
}
