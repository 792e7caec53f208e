//! Arguments that several commands share.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CommandResult, Console, settings};
use crate::concurrency::drop_in_background;
use crate::diagnostics::{Code, Diagnostic, Report};
use crate::geometry::Length;
use crate::input::Files;
use crate::manifest::print::PrintSettings;
use crate::print::{self, PrintOptions};
use crate::project::{Options, Project, ProjectCache, find_games};
use crate::strings;
use crate::watch::Watcher;

#[derive(clap::Args, Clone)]
#[command(about = None, long_about = None)]
pub(crate) struct Overrides {
    /// The player count [default: the largest]
    #[arg(long, value_name = "N")]
    players: Option<u32>,
    /// Try another value for a var
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = parse_assignment)]
    vars: Vec<(String, String)>,
    /// Read files only inside this directory [default: the game's git work tree, or its own directory]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().into(), value.trim().into()))
        .ok_or("write NAME=VALUE")
}

impl Overrides {
    pub(crate) fn to_options(&self) -> Options {
        Options {
            root: self.root.clone(),
            players: self.players,
            vars: self.vars.clone(),
            ..Options::default()
        }
    }
}

/// The game to draw, and where its files go.
#[derive(clap::Args, Clone)]
#[command(about = None, long_about = None)]
pub(crate) struct BuildArguments {
    /// A game's directory, its game.toml, or a directory of games
    #[arg(default_value = ".")]
    pub game: PathBuf,
    /// The output directory; `build` also takes a file that ends in .pdf
    #[arg(short, long, value_name = "DIR", default_value = "output")]
    pub output: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
    /// Just this set or piece; may be repeated
    #[arg(long, value_name = "SET[/PIECE]")]
    only: Vec<String>,
    /// Turn large fills white, to save ink
    #[arg(long)]
    low_ink: bool,
    /// Go on in spite of failed rules, missing art or fonts, and overflow
    #[arg(long)]
    draft: bool,
}

impl BuildArguments {
    pub(crate) fn to_options(&self) -> Options {
        Options {
            only: self.only.clone(),
            low_ink: self.low_ink,
            draft: self.draft,
            image_cache: settings::get_image_cache(),
            ..self.overrides.to_options()
        }
    }

    /// Checks each game, with `print_options` if given, and calls `process` with each that has no errors.
    pub(crate) fn for_each_game(
        &self,
        print_options: Option<&PrintOptions>,
        console: &Console,
        process: impl FnMut(&Project) -> CommandResult,
    ) -> CommandResult {
        let options = self.to_options();
        let load_game = |manifest: &Path| {
            print::inspect_project(manifest, &options, print_options, &mut Vec::new())
        };
        Self::process_games(&find_games(&self.game)?, load_game, console, process);
        Ok(())
    }

    /// Like [`for_each_game`](Self::for_each_game), and repeats after each file change until the watcher fails.
    pub(crate) fn watch_games(
        &self,
        print_options: Option<&PrintOptions>,
        console: &Console,
        mut process: impl FnMut(&Project) -> CommandResult,
    ) -> CommandResult {
        let manifests = find_games(&self.game)?;
        let mut watcher = Watcher::new(&self.output)?;
        let options = self.to_options();
        let mut caches = HashMap::<PathBuf, ProjectCache>::new();
        let mut load_game = |manifest: &Path, file_resolvers: &mut Vec<Arc<Files>>| {
            let cache = caches.entry(manifest.to_owned()).or_default();
            print::inspect_with_cache(manifest, &options, print_options, file_resolvers, cache)
        };
        // A silent first load finds the directories to watch, so that the first build need not be repeated.
        let mut file_resolvers = Vec::new();
        for manifest in &manifests {
            let _ = load_game(manifest, &mut file_resolvers);
        }
        watcher.watch_accessed_paths(&file_resolvers)?;
        loop {
            file_resolvers.clear();
            let reload_game = |manifest: &Path| load_game(manifest, &mut file_resolvers);
            Self::process_games(&manifests, reload_game, console, &mut process);
            if watcher.watch_accessed_paths(&file_resolvers)? {
                console.print_progress("Waiting for the next save; Ctrl+C stops.\n");
                watcher.wait_for_change();
            }
        }
    }

    /// Reports the result of each game, so that an error in one does not stop the others.
    fn process_games(
        manifests: &[PathBuf],
        mut load_game: impl FnMut(&Path) -> Result<Project, Report>,
        console: &Console,
        mut process: impl FnMut(&Project) -> CommandResult,
    ) {
        let mut slugs = HashSet::new();
        let mut process_game = |manifest: &Path| {
            let project = load_game(manifest)?.reject_errors()?;
            if !slugs.insert(project.game().get_slug()) {
                let message = format!(
                    "`{}` has the name of another game, and would overwrite its output",
                    manifest.display()
                );
                return Err(Diagnostic::new(Code::Write, message)
                    .add_hint("rename one, or build each with its own -o")
                    .into());
            }
            console.print_diagnostics(&project.report);
            let outcome = process(&project);
            drop_in_background(project);
            outcome
        };
        manifests
            .iter()
            .for_each(|manifest| console.report_result(process_game(manifest)));
    }
}

#[derive(clap::Args, Clone)]
#[command(about = None, long_about = None)]
pub(crate) struct PrintArguments {
    #[command(flatten)]
    print: PrintSettings,
    /// Move the backs by what `calibrate` measured, in mm [default: your saved offset]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = settings::parse_offset)]
    back_offset: Option<[Length; 2]>,
    /// Add a first sheet with the contents, and how to print and assemble them
    #[arg(long)]
    cover: bool,
}

impl PrintArguments {
    /// The options for this user's printer, with its saved offset unless `--back-offset` gives one.
    pub(crate) fn load_options(&self) -> Result<PrintOptions, Report> {
        Ok(self.create_options(
            self.back_offset
                .map_or_else(settings::load_saved_offset, Ok)?,
        ))
    }

    /// The options for sheets that may go to any printer.
    pub(crate) fn get_options_without_saved_offset(&self) -> PrintOptions {
        self.create_options(self.back_offset.unwrap_or_default())
    }

    fn create_options(&self, [x, y]: [Length; 2]) -> PrintOptions {
        let back_offset = kurbo::Vec2::new(x.to_mm(), y.to_mm());
        PrintOptions {
            print: self.print.clone(),
            back_offset,
            cover: self.cover,
            image_cache: settings::get_image_cache(),
        }
    }
}

/// Reports stale files that were kept because they were modified, so that they are not printed by mistake.
pub(crate) fn report_modified_files(paths: &[PathBuf], console: &Console) -> CommandResult {
    if paths.is_empty() {
        return Ok(());
    }
    let paths = strings::format_list(paths.iter().map(|path| path.display()), 5);
    console.print_summary(format_args!(
        "Out of date, but kept because you edited it: {paths}."
    ))
}
