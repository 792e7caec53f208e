//! All input: a [`FileSource`] supplies bytes, and [`Files`] resolves a game's paths against it.

mod directory;
pub(crate) mod encoding;
mod file_source;
mod files;
mod image_cache;
mod memory;
mod overlay;
mod resolver;
#[cfg(test)]
mod tests;

pub use directory::DirectorySource;
pub use file_source::{DirectoryListing, EntryKind, FileSource};
pub(crate) use file_source::{check_file_size, create_read_error};
pub use files::Files;
pub(crate) use image_cache::CacheValue;
pub use image_cache::ImageCache;
pub use memory::MemorySource;
