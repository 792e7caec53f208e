//! Extends a project's checks with those that depend on the paper, without running the layout.

use std::path::Path;
use std::sync::Arc;

use super::items::{create_items, is_same_set};
use super::options::PrintOptions;
use crate::concurrency::drop_in_background;
use crate::diagnostics::Report;
use crate::input::Files;
use crate::project::{LoadedGame, Options, Project, ProjectCache};
use crate::sheet;

/// Renders and checks a game, and with `print_options` also checks that its pieces fit the paper.
///
/// Appends the game's `Files` to `opened_files`, so that they can be watched even if loading fails.
pub(crate) fn inspect_project(
    manifest_path: &Path,
    options: &Options,
    print_options: Option<&PrintOptions>,
    opened_files: &mut Vec<Arc<Files>>,
) -> std::result::Result<Project, Report> {
    let mut cache = ProjectCache::default();
    let result = inspect_with_cache(
        manifest_path,
        options,
        print_options,
        opened_files,
        &mut cache,
    );
    drop_in_background(cache);
    result
}

/// Like [`inspect`], but reuses the work of earlier loads in `cache`, and updates it for the next load.
pub(crate) fn inspect_with_cache(
    manifest_path: &Path,
    options: &Options,
    print_options: Option<&PrintOptions>,
    opened_files: &mut Vec<Arc<Files>>,
    cache: &mut ProjectCache,
) -> std::result::Result<Project, Report> {
    let (files, manifest_name) = LoadedGame::locate_manifest(manifest_path, options)?;
    opened_files.push(files.clone());
    let mut options = options.clone();
    if let Some(print_options) = print_options {
        options.print = print_options.print.with_fallback(&options.print);
    }
    let mut project = Project::open_with_cache(files, &manifest_name, &options, cache)?;
    if let Some(print_options) = print_options {
        let paper_report = check_paper_fit(&project, print_options);
        project.report.extend(paper_report);
    }
    Ok(project)
}

/// Reports each set that does not fit the paper, at its `size` key if it has one.
fn check_paper_fit(project: &Project, options: &PrintOptions) -> Report {
    let settings = options.resolve_settings(project);
    let mut report = Report::default();
    for pieces in project.rendered_pieces.chunk_by(is_same_set) {
        // A piece with a back needs the most space, since its sheet may be folded.
        let piece = pieces
            .iter()
            .find(|piece| piece.back.is_some())
            .unwrap_or(&pieces[0]);
        let items = create_items(std::slice::from_ref(piece));
        let set = &piece.set;
        let block_size_span = set.sheet_options.block_size_span.as_ref();
        let result = sheet::validate_item(&items[0], &settings).and_then(|()| {
            sheet::validate_block_size(&items[0], &settings).map_err(|diagnostic| {
                diagnostic.set_default_span(block_size_span.unwrap_or(&set.spans.size))
            })
        });
        report.record_error(
            result.map_err(|diagnostic| diagnostic.set_default_span(&set.spans.size)),
        );
    }
    report
}
