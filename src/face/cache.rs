//! Everything that one load of a game can hand to the next.
//!
//! A load with this cache gives the same faces, diagnostics and accessed paths as a load without it.
//! Every key hashes the content that the entry was made from, and a cached diagnostic points only into
//! that content, so its line is always current.

use std::sync::Arc;

use super::cache_table::CacheTable;
use super::image::ImageAsset;
use super::rendered::Face;
use super::template::PreparedTemplate;
use crate::diagnostics::{Diagnostic, Report, Result};
use crate::drawing::Drawing;
use crate::text::{FontLibrary, Language, Shaper};

/// Prepared templates, images, fonts and faces. The default is empty.
#[derive(Default)]
pub(crate) struct RenderCache {
    pub(super) shaper: Arc<Shaper>,
    pub(super) templates: CacheTable<Result<Arc<PreparedTemplate>>>,
    pub(super) rendered: RenderedTables,
    environment_hash: u64,
    rendered_face_count: usize,
}

/// The entries that depend on the fonts, the language, the icon names and the draft setting.
#[derive(Default)]
pub(crate) struct RenderedTables {
    /// By the values that the template reads, so a lookup needs no instantiation.
    pub faces_by_input: CacheTable<RenderResult<Arc<Face>>>,
    /// By the instantiated markup, so different values that give the same markup share one drawing.
    pub faces_by_markup: CacheTable<RenderResult<Face>>,
    pub fragments: CacheTable<RenderResult<Arc<Drawing>>>,
    pub images: CacheTable<Result<Arc<ImageAsset>>>,
}

pub(crate) struct RenderResult<T> {
    /// `None` if an error left nothing to draw.
    pub output: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> RenderResult<T> {
    /// Calls `render`, and keeps what it reports and returns.
    pub(crate) fn capture_diagnostics(render: impl FnOnce(&mut Report) -> Result<T>) -> Self {
        let mut report = Report::default();
        let result = render(&mut report);
        Self {
            output: report.record_error(result),
            diagnostics: report.into_iter().collect(),
        }
    }
}

impl RenderCache {
    /// The number of faces that the last load rendered, as opposed to finding them in the cache.
    #[cfg(test)]
    pub(crate) fn get_rendered_face_count(&self) -> usize {
        self.rendered_face_count
    }

    /// Discards all rendered entries if `fonts`, `language` or `environment_hash` differ from the last load's.
    pub(super) fn begin_load(
        &mut self,
        fonts: FontLibrary,
        language: Option<Language>,
        environment_hash: u64,
    ) {
        let is_shaper_valid =
            fonts.has_same_fonts(self.shaper.get_fonts()) && language == self.shaper.get_language();
        if !is_shaper_valid {
            self.shaper = Arc::new(Shaper::new(fonts, language));
        }
        if !is_shaper_valid || environment_hash != self.environment_hash {
            self.rendered = RenderedTables::default();
        }
        self.environment_hash = environment_hash;
    }

    /// Removes the entries that show another piece, for when that piece's face changes within a load.
    pub(super) fn remove_piece_images(&self) {
        self.rendered.faces_by_input.remove_piece_images();
        self.rendered.faces_by_markup.remove_piece_images();
        self.rendered.fragments.remove_piece_images();
        self.rendered.images.remove_piece_images();
    }

    /// With `removes_unused`, removes the entries that the load did not use.
    pub(super) fn finish_load(&mut self, removes_unused: bool) {
        // An entry keeps its parts alive, so the outer tables go first.
        self.rendered.faces_by_input.finish_load(removes_unused);
        self.rendered_face_count = self.rendered.faces_by_markup.finish_load(removes_unused);
        self.rendered.fragments.finish_load(removes_unused);
        self.rendered.images.finish_load(removes_unused);
        self.templates.finish_load(removes_unused);
    }
}
