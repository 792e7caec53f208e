//! Keeps what is slow to compute from images on disk between runs.
//!
//! An entry is renamed into place and begins with a checksum, so concurrent runs need no lock. The cache only
//! saves time: an entry that cannot be read is a miss, and a failure to write one is ignored.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

const MAX_CACHE_BYTES: u64 = 1 << 30;
/// Eviction removes no other files. Temporary files have it too, so that those of a killed run are evicted.
const ENTRY_SUFFIX: &str = ".punchboard-image";

/// A result that is slow to compute from an image, and that the cache can store.
pub(crate) trait CacheValue: Sized {
    fn to_cache_entry(&self) -> Vec<u8>;
    fn from_cache_entry(entry: &[u8]) -> Option<Self>;
}

/// A directory that keeps a PDF's scaled and compressed images, and the hashes of their files, for later runs,
/// up to 1 GB.
#[derive(Clone, Debug)]
pub struct ImageCache {
    directory: PathBuf,
    build_id: String,
    max_bytes: u64,
}

impl ImageCache {
    /// `directory` is created when the first entry is written. `build_id` must differ between builds of the
    /// program, because another version of any image library may produce other bytes.
    pub fn new(directory: impl Into<PathBuf>, build_id: impl Into<String>) -> Self {
        Self {
            directory: directory.into(),
            build_id: build_id.into(),
            max_bytes: MAX_CACHE_BYTES,
        }
    }

    fn hash_key(&self, key: &str) -> u128 {
        xxh3_128(format!("{} {} {key}", env!("CARGO_PKG_VERSION"), self.build_id).as_bytes())
    }

    fn get_entry_path(&self, key: &str) -> PathBuf {
        self.directory
            .join(format!("{:032x}{ENTRY_SUFFIX}", self.hash_key(key)))
    }

    /// The checksum depends on `key`, so that it also rejects the content of another entry.
    fn compute_checksum(&self, key: &str, content: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(content, self.hash_key(key) as u64).to_le_bytes()
    }

    /// Returns the content stored for `key`, and marks the entry as recently used.
    pub(crate) fn read_entry(&self, key: &str) -> Option<Vec<u8>> {
        let path = self.get_entry_path(key);
        let bytes = fs::read(&path).ok()?;
        let (checksum, content) = bytes.split_first_chunk()?;
        if *checksum != self.compute_checksum(key, content) {
            return None;
        }
        let _ = File::options()
            .write(true)
            .open(path)
            .and_then(|file| file.set_modified(SystemTime::now()));
        Some(content.to_vec())
    }

    /// Stores `content` for `key`, replacing any damaged entry.
    pub(crate) fn write_entry(&self, key: &str, content: &[u8]) -> io::Result<()> {
        let mut directory_builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut directory_builder, 0o700);
        directory_builder.recursive(true).create(&self.directory)?;
        // tempfile creates files that only their owner can read.
        let mut file = tempfile::Builder::new()
            .suffix(ENTRY_SUFFIX)
            .tempfile_in(&self.directory)?;
        file.write_all(&self.compute_checksum(key, content))?;
        file.write_all(content)?;
        file.persist(self.get_entry_path(key))?;
        Ok(())
    }

    /// Removes the least recently used entries until the others fit in the size limit.
    pub(crate) fn evict_entries(&self) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(&self.directory)?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().ends_with(ENTRY_SUFFIX))
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
            .collect();
        entries.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
        let mut total_bytes = 0;
        for (path, metadata) in entries {
            total_bytes += metadata.len();
            if total_bytes > self.max_bytes {
                // A concurrent run may have removed it already.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn evicts_least_recently_used_entries_and_no_other_files() {
        let directory = tempfile::tempdir().unwrap();
        let cache = ImageCache {
            max_bytes: 250,
            ..ImageCache::new(directory.path(), "")
        };
        let unrelated_path = directory.path().join("art.png");
        fs::write(&unrelated_path, [0; 300]).unwrap();
        let keys = ["a", "b", "c"];
        for (seconds, key) in (1..).zip(keys) {
            cache.write_entry(key, &[0; 100]).unwrap();
            let file = File::options()
                .write(true)
                .open(cache.get_entry_path(key))
                .unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
                .unwrap();
        }
        cache.read_entry("a").unwrap();
        cache.evict_entries().unwrap();
        assert_eq!(
            keys.map(|key| cache.read_entry(key).is_some()),
            [true, false, true]
        );
        assert!(unrelated_path.exists());
    }

    #[test]
    fn ignores_entries_of_another_build_or_key() {
        let directory = tempfile::tempdir().unwrap();
        let cache = ImageCache::new(directory.path(), "1");
        cache.write_entry("a", b"content").unwrap();
        fs::copy(cache.get_entry_path("a"), cache.get_entry_path("b")).unwrap();
        assert_eq!(cache.read_entry("a").unwrap(), b"content");
        assert_eq!(cache.read_entry("b"), None);
        assert_eq!(ImageCache::new(directory.path(), "2").read_entry("a"), None);
    }
}
