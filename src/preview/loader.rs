//! Loads the game with the page's overrides, and reuses the work of the previous load.
//!
//! A var can be part of a path, and a diagnostic quotes the file that it is about. So an override may add
//! only images and templates in the game's directory to the files that the game reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::PreviewOptions;
use super::overrides::Overrides;
use crate::diagnostics::{Code, Diagnostic, Report};
use crate::input::Files;
use crate::print;
use crate::project::{Project, ProjectCache};

const IMAGE_EXTENSIONS: [&str; 6] = ["svg", "png", "jpg", "jpeg", "webp", "gif"];

pub(crate) struct LoadResult {
    pub overrides: Overrides,
    pub project: Result<Project, Report>,
    /// Their accessed paths are the ones to watch.
    pub readers: Vec<Arc<Files>>,
}

#[derive(Default)]
pub(crate) struct ProjectLoader {
    cache: ProjectCache,
    /// The paths that the game accessed when it was last loaded without var overrides.
    allowed_paths: BTreeSet<PathBuf>,
}

impl ProjectLoader {
    pub(crate) fn load_project(
        &mut self,
        preview_options: &PreviewOptions,
        overrides: Overrides,
    ) -> LoadResult {
        let manifest_path = &preview_options.manifest_paths[overrides.game_index];
        let mut base_options = preview_options.project_options.clone();
        base_options.players = overrides.players.or(base_options.players);
        let mut options = base_options.clone();
        options.vars.extend(overrides.vars.clone());

        let mut readers = Vec::new();
        let print_options = Some(&preview_options.print_options);
        let mut project = print::inspect_with_cache(
            manifest_path,
            &options,
            print_options,
            &mut readers,
            &mut self.cache,
        );
        if let Some(files) = readers.first().cloned()
            && self.has_disallowed_path(&files)
        {
            // The saved game may have started to read that path too. This load has no cache, since it
            // would evict the faces that the page shows.
            if !overrides.vars.is_empty() {
                let _ = print::inspect_project(manifest_path, &base_options, None, &mut readers);
            }
            self.allowed_paths = readers.last().unwrap_or(&files).get_accessed_paths();
            if self.has_disallowed_path(&files) {
                let message =
                    "a var override can name only images and templates in the game's directory";
                let diagnostic = Diagnostic::new(Code::OutsideRoot, message);
                project = Err(diagnostic
                    .add_hint("reset it, or save its new value in the manifest")
                    .into());
            }
        }
        LoadResult {
            overrides,
            project,
            readers,
        }
    }

    /// Whether `files` accessed a path that is neither allowed nor an image in the game's directory.
    fn has_disallowed_path(&self, files: &Files) -> bool {
        files
            .get_accessed_paths()
            .difference(&self.allowed_paths)
            .any(|path| {
                !path
                    .strip_prefix(files.get_game_directory())
                    .is_ok_and(has_image_extension)
            })
    }
}

fn has_image_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    IMAGE_EXTENSIONS
        .iter()
        .any(|candidate| extension.eq_ignore_ascii_case(candidate))
}
