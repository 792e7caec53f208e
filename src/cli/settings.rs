//! Reads and writes the per-user settings, which describe the user's printer and cache rather than a game.

use std::path::PathBuf;

use serde::Deserialize;

use crate::diagnostics::{Code, Diagnostic, Result, ValueError};
use crate::geometry::Length;
use crate::output::write_file_atomically;
use crate::print::ImageCache;

/// A larger offset is a typing error, not a printer's misalignment.
const MAX_OFFSET: Length = Length::from_mm(20.0);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(default)]
    back_offset: [Length; 2],
}

fn get_settings_path() -> Option<PathBuf> {
    std::env::var_os("PUNCHBOARD_SETTINGS")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::config_dir()?.join("punchboard").join("settings.toml")))
}

/// Returns `None` if `PUNCHBOARD_CACHE` is empty, or if the system has no cache directory.
pub(crate) fn get_image_cache() -> Option<ImageCache> {
    let directory = match std::env::var_os("PUNCHBOARD_CACHE") {
        Some(path) if path.is_empty() => return None,
        Some(path) => PathBuf::from(path),
        None => dirs::cache_dir()?.join("punchboard"),
    };
    // Builds from different commits or library versions can have the same version number.
    let executable = std::env::current_exe().and_then(std::fs::metadata).ok()?;
    let build_id = format!("{} {:?}", executable.len(), executable.modified().ok()?);
    Some(ImageCache::new(directory.join("images"), build_id))
}

/// Parses `X,Y`. A number without a unit is in millimetres.
pub(crate) fn parse_offset(text: &str) -> std::result::Result<[Length; 2], ValueError> {
    let parse_length = |text: &str| {
        let length = match text.trim().parse() {
            Ok(millimetres) => Length::from_mm(millimetres),
            Err(_) => text.parse()?,
        };
        if !(-MAX_OFFSET..=MAX_OFFSET).contains(&length) {
            let hint = format!("an offset is at most {MAX_OFFSET} each way");
            return Err(ValueError::new(format!("{length} is too large"), hint));
        }
        Ok(length)
    };
    match text.split(',').collect::<Vec<_>>()[..] {
        [x, y] => Ok([parse_length(x)?, parse_length(y)?]),
        _ => Err(ValueError::new(
            "expected two lengths",
            "write X,Y with decimal points, as in 1.5,-0.5",
        )),
    }
}

pub(crate) fn load_saved_offset() -> Result<[Length; 2]> {
    let Some(path) = get_settings_path().filter(|path| path.exists()) else {
        return Ok(Default::default());
    };
    let create_error = |cause: &str| {
        Diagnostic::new(
            Code::Usage,
            format!("cannot read `{}`: {cause}", path.display()),
        )
        .add_hint("recreate it with `punchboard calibrate --save X,Y`")
    };
    let bytes = std::fs::read(&path).map_err(|error| create_error(&error.to_string()))?;
    // Decoding removes the byte order mark that some editors add.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let settings: Settings =
        toml::from_str(&text).map_err(|error| create_error(error.message()))?;
    Ok(settings.back_offset)
}

pub(crate) fn save_offset([x, y]: [Length; 2]) -> Result<PathBuf> {
    let path = get_settings_path().ok_or_else(|| {
        Diagnostic::new(Code::Write, "this system has no configuration directory")
            .add_hint("set PUNCHBOARD_SETTINGS to the path of a file")
    })?;
    write_file_atomically(&path, |writer| {
        writeln!(
            writer,
            "back_offset = [\"{}mm\", \"{}mm\"]",
            x.to_mm(),
            y.to_mm()
        )
    })?;
    Ok(path)
}
