//! Loads the fonts of this computer.

use std::path::PathBuf;

use fontdb::Database;

pub(super) fn load_system_fonts() -> Database {
    let mut database = Database::new();
    database.load_system_fonts();
    // `load_fonts_dir` selects files by extension, and on Windows these have none.
    let entries = list_adobe_directories()
        .flat_map(std::fs::read_dir)
        .flatten()
        .flatten();
    for entry in entries {
        // As in the system's own directories, a file that cannot be read is skipped.
        let _ = database.load_font_file(entry.path());
    }
    database
}

/// The directories in which Creative Cloud stores the fonts that it activates, on macOS and on Windows.
fn list_adobe_directories() -> impl Iterator<Item = PathBuf> {
    let macos = std::env::home_dir()
        .map(|home| home.join("Library/Application Support/Adobe/CoreSync/plugins/livetype/.r"));
    let windows = std::env::var_os("APPDATA")
        .map(|data| PathBuf::from(data).join("Adobe/CoreSync/plugins/livetype/r"));
    macos.into_iter().chain(windows)
}
