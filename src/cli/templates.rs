//! `punchboard templates`: lists the built-in templates and icons, or copies one into a game.

use std::path::PathBuf;

use super::{CommandResult, Console};
use crate::starter;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  punchboard templates                      List the templates and icons
  punchboard templates card my-game         Write my-game/templates/card.svg
  punchboard templates icons/coin my-game   Write my-game/icons/coin.svg")]
pub(crate) struct Arguments {
    /// The template or icon to copy out
    name: Option<String>,
    /// The game's directory. No file is overwritten
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
}

pub(crate) fn run(Arguments { name, directory }: &Arguments, console: &Console) -> CommandResult {
    let Some(name) = name else {
        return console.print_result(starter::format_catalog());
    };
    let bundle = starter::copy_built_in(name)?;
    bundle.write_files(directory)?;
    bundle.iter_paths().try_for_each(|path| {
        let file_name = path.file_name().unwrap_or_default().display();
        let advice = if path.starts_with("icons") {
            "It takes the place of the built-in icon.".to_owned()
        } else {
            format!("To use it, set `front` or `back` to \"templates/{file_name}\" in game.toml.")
        };
        console.print_summary(format_args!(
            "Wrote {}. {advice}",
            directory.join(path).display()
        ))
    })
}
