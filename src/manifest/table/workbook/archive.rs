//! The ZIP archive of an XLSX or ODS workbook, with a bound on what is unpacked from it.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::input::Files;
use crate::limits;
use crate::manifest::table::limits::MAX_UNPACKED_BYTES;

pub(crate) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// By normalized name. Programs differ in letter case and in slashes.
    part_indices: HashMap<String, usize>,
    remaining_bytes: u64,
    image_bytes: u64,
    image_paths: HashMap<String, String>,
    files: &'a Files,
    /// From the game's directory.
    path: &'a Path,
    pub display_path: PathBuf,
}

pub(crate) fn create_read_error(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::new(
        Code::Data,
        format!("cannot read `{}` as a workbook: {cause}", path.display()),
    )
    .add_hint(
        "open it in a spreadsheet program and save it again as XLSX or ODS, without a password",
    )
}

/// A hash of the parts of a workbook, which ignores the archive's timestamps. `None` if it is not a whole archive.
pub(crate) fn compute_content_hash(bytes: &[u8]) -> Option<u64> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for index in 0..zip.len() {
        let part = zip.by_index_raw(index).ok()?;
        hasher.update(part.name_raw());
        hasher.update(&part.crc32().to_le_bytes());
    }
    Some(hasher.digest())
}

fn normalize_part_name(name: &str) -> String {
    name.replace('\\', "/")
        .trim_start_matches('/')
        .to_lowercase()
}

impl<'a> Archive<'a> {
    pub(crate) fn open(bytes: &'a [u8], files: &'a Files, path: &'a Path) -> Result<Self> {
        let display_path = files.get_display_path(path);
        let mut zip = ZipArchive::new(Cursor::new(bytes))
            .map_err(|error| create_read_error(&display_path, error))?;
        let mut part_indices = HashMap::new();
        for index in 0..zip.len() {
            let part = zip
                .by_index_raw(index)
                .map_err(|error| create_read_error(&display_path, error))?;
            part_indices.insert(
                normalize_part_name(&String::from_utf8_lossy(part.name_raw())),
                index,
            );
        }
        let image_paths = HashMap::new();
        Ok(Self {
            zip,
            part_indices,
            remaining_bytes: MAX_UNPACKED_BYTES,
            image_bytes: 0,
            image_paths,
            files,
            path,
            display_path,
        })
    }

    pub(crate) fn has_part(&self, name: &str) -> bool {
        self.part_indices.contains_key(&normalize_part_name(name))
    }

    /// Streams a part, unless it is larger than `max_bytes`.
    pub(crate) fn open_part(&mut self, name: &str, max_bytes: u64) -> Result<impl BufRead> {
        let path = &self.display_path;
        let index = self.part_indices.get(&normalize_part_name(name));
        let index =
            index.ok_or_else(|| create_read_error(path, format!("it has no part `{name}`")))?;
        let part = self
            .zip
            .by_index(*index)
            .map_err(|error| create_read_error(path, error))?;
        let size = part.size();
        if size > self.remaining_bytes.min(max_bytes) {
            let limit = format!("{} MB", MAX_UNPACKED_BYTES.min(max_bytes) >> 20);
            return Err(limits::create_limit_error(
                format!("`{name}` in `{}` unpacks to too much", path.display()),
                limit,
            ));
        }
        self.remaining_bytes -= size;
        // The stated size may be false. One byte more lets the archive reach its end and verify the checksum.
        Ok(BufReader::with_capacity(1 << 16, part.take(size + 1)))
    }

    fn read_part(&mut self, name: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let result = self.open_part(name, max_bytes)?.read_to_end(&mut bytes);
        result.map_err(|error| create_read_error(&self.display_path, error))?;
        Ok(bytes)
    }

    /// Passes the root element of a small XML part to `read`. A missing part gives the default value.
    pub(crate) fn parse_part<T: Default>(
        &mut self,
        name: &str,
        read: impl FnOnce(roxmltree::Node) -> T,
    ) -> Result<T> {
        if !self.has_part(name) {
            return Ok(T::default());
        }
        let bytes = self.read_part(name, limits::MAX_TEXT_BYTES as u64)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let document = roxmltree::Document::parse(&text)
            .map_err(|error| create_read_error(&self.display_path, error))?;
        Ok(read(document.root_element()))
    }

    /// Makes the image part `name` a file of the game, below the workbook's own path, and returns that path.
    pub(crate) fn extract_image(&mut self, name: &str) -> Result<String> {
        if !self.has_part(name) {
            // A linked image, which is then reported like any other path that leads nowhere.
            return Ok(name.to_owned());
        }
        if let Some(path) = self.image_paths.get(name) {
            return Ok(path.clone());
        }
        let bytes = self.read_part(
            name,
            limits::MAX_FILE_BYTES.saturating_sub(self.image_bytes),
        )?;
        self.image_bytes += bytes.len() as u64;
        let path = Files::join_typed_path(self.path, &normalize_part_name(name).replace("..", "_"));
        let path_text = path.to_string_lossy().replace('\\', "/");
        self.files.add_embedded_file(path, bytes);
        self.image_paths.insert(name.to_owned(), path_text.clone());
        Ok(path_text)
    }
}
