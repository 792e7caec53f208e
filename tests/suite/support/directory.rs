//! Test games in temporary directories. The library's unit tests include this file too.

use std::fs;
use std::path::{Path, PathBuf};

use image::RgbaImage;

/// A temporary directory in which commands run.
pub struct TestDirectory(tempfile::TempDir);

/// A game called Test, with `sets` as the rest of its manifest.
pub fn create_game(sets: &str) -> TestDirectory {
    TestDirectory::new().with_file("game.toml", format!("[game]\nname = \"Test\"\n{sets}"))
}

/// A template of 60 × 80 mm.
pub fn create_svg(body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 60 80">{body}</svg>"#
    )
}

/// A game of one 60 × 80 mm card with the id `a`, these fields, and a template with this body.
pub fn create_card_game(fields: &str, body: &str) -> TestDirectory {
    let set = format!(
        "[cards.deck]\nsize = [\"60mm\", \"80mm\"]\nfront = \"front.svg\"\nid = \"a\"\npieces = [{{ {fields} }}]\n"
    );
    create_game(&set).with_file("front.svg", create_svg(body))
}

pub fn create_png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into())
        .write_to(&mut file, image::ImageFormat::Png)
        .unwrap();
    file.into_inner()
}

impl TestDirectory {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A copy of the directory `tests/fixtures/<name>`.
    pub fn from_fixture(name: &str) -> Self {
        let directory = Self::new();
        let source = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/fixtures")
            .join(name);
        for entry in walkdir::WalkDir::new(&source)
            .into_iter()
            .map(Result::unwrap)
        {
            if entry.file_type().is_file() {
                let relative_path = entry.path().strip_prefix(&source).unwrap();
                directory.write_file(
                    relative_path.to_str().unwrap(),
                    fs::read(entry.path()).unwrap(),
                );
            }
        }
        directory
    }

    /// The content of every file in and below `name`, hidden ones included, by path.
    pub fn read_tree(&self, name: &str) -> std::collections::BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.get_path(name))
            .into_iter()
            .flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .map(|entry| (entry.path().to_owned(), fs::read(entry.path()).unwrap()))
            .collect()
    }

    pub fn with_file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write_file(name, content);
        self
    }

    pub fn write_file(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.get_path(name).parent().unwrap()).unwrap();
        fs::write(self.get_path(name), content).unwrap();
    }

    /// Replaces text that must be in the file.
    pub fn replace_text(&self, name: &str, old: &str, new: &str) {
        let text = String::from_utf8(self.read_file(name)).unwrap();
        assert!(text.contains(old), "{name} lacks {old}");
        self.write_file(name, text.replace(old, new));
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read_file(&self, name: &str) -> Vec<u8> {
        fs::read(self.get_path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }
}

/// The name of each entry in a directory of this repository, without its extension.
pub fn list_entry_stems(directory: &str) -> Vec<String> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(directory)).unwrap();
    entries
        .map(|entry| {
            entry
                .unwrap()
                .path()
                .file_stem()
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned()
        })
        .collect()
}

pub fn list_template_names() -> Vec<String> {
    list_entry_stems("templates")
        .into_iter()
        .filter(|name| name != "icons")
        .collect()
}
