//! The list of files that a target produces, each with a cache key and a function that renders it.

use indexmap::IndexMap;

use super::advice::Advice;
use super::cache_key::CacheKey;
use super::output_image::OutputImage;
use crate::diagnostics::{Report, Result};
use crate::render::Renderer;

type RenderFunction<'a> = Box<dyn Fn(&Renderer) -> Result<Vec<u8>> + Send + Sync + 'a>;

/// Files with identical content, which is rendered once.
pub(super) struct FileJob<'a> {
    /// Relative to the export's directory, with `/` as the separator.
    pub paths: Vec<String>,
    pub render: RenderFunction<'a>,
    /// Jobs are sorted by these, so that jobs that share large art run while it is cached.
    pub art_fingerprints: Vec<u64>,
}

/// Which files of earlier exports an export with `--only` replaces, besides those of the same name.
#[derive(Clone, Copy, Default)]
pub(super) enum ReplacementScope {
    /// Those that show one of its pieces alone.
    #[default]
    Piece,
    /// Those that show one of its sets.
    Set,
    /// All of its group, since they are numbered as one sequence.
    Group,
}

/// The files of one target.
#[derive(Default)]
pub(super) struct FilePlan<'a> {
    /// Warnings that apply only to this target.
    pub diagnostics: Report,
    pub advice: Option<Advice>,
    pub jobs: IndexMap<CacheKey, FileJob<'a>>,
    /// Distinguishes exports that share a directory, such as faces and sheets.
    pub group: String,
    pub scope: ReplacementScope,
}

impl<'a> FilePlan<'a> {
    pub(crate) fn add_file(
        &mut self,
        path: String,
        cache_key: CacheKey,
        render: impl Fn(&Renderer) -> Result<Vec<u8>> + Send + Sync + 'a,
    ) -> &mut FileJob<'a> {
        let job = self.jobs.entry(cache_key).or_insert_with(|| FileJob {
            paths: Vec::new(),
            render: Box::new(render),
            art_fingerprints: Vec::new(),
        });
        // Only a content-addressed path is added twice.
        if job.paths.last() != Some(&path) {
            job.paths.push(path);
        }
        job
    }

    pub(crate) fn add_text(&mut self, path: String, text: String) {
        self.add_file(path, CacheKey::new(&text), move |_| {
            Ok(text.clone().into_bytes())
        });
    }

    /// Adds `image` at `stem` plus the extension of its format, and returns that path.
    pub(crate) fn add_image(&mut self, stem: &str, image: OutputImage) -> Result<String> {
        let path = format!("{stem}.{}", image.format.get_extension());
        image.check_size(&path)?;
        let art_fingerprints = image.list_large_art();
        self.add_file(path.clone(), image.get_cache_key(), move |renderer| {
            image.encode_file(renderer)
        })
        .art_fingerprints = art_fingerprints;
        Ok(path)
    }
}
