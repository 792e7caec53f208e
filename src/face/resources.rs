//! The templates, images, icons and fonts of one load of a game.
//!
//! Each file is hashed once per load, even when all that depends on it is cached. That keeps the cache valid,
//! and keeps the accessed paths and the encoding warnings complete.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::built_in;
use super::cache::RenderCache;
use super::cache_table::{CacheEntry, CacheTable};
use super::dependencies::Dependencies;
use super::hash::StableHasher;
use super::icons::{IconLocation, IconRegistry, IconTokens};
use super::template::{MisreadStyles, PreparedTemplate, TemplateRole, expand_parts};
use crate::concurrency::Memo;
use crate::diagnostics::{Code, Diagnostic, Report, Result, Source};
use crate::drawing::{ImageLoader, RasterImage};
use crate::input::Files;
use crate::limits;
use crate::text::{FontLibrary, Language, Shaper};

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";

pub(crate) struct Resources {
    pub icons: IconRegistry,
    pub shaper: Arc<Shaper>,
    /// Text that overflows is framed in red.
    pub is_draft: bool,
    pub cache: RenderCache,
    pub misread_styles: MisreadStyles,
    files: Arc<Files>,
    templates: Memo<String, Result<Arc<PreparedTemplate>>>,
    images: Memo<ImageKey, Arc<ImageFile>>,
}

#[derive(PartialEq, Eq, Hash)]
enum ImageKey {
    File(Arc<Path>),
    BuiltIn(&'static str),
    /// The hash of a `data:` URL, and the directory that its links are relative to.
    Embedded(u64, PathBuf),
}

/// An image as it was read, before it is rendered in a colour.
pub(crate) struct ImageFile {
    /// `None` for a built-in or an embedded image.
    pub path: Option<Arc<Path>>,
    /// The hash of its bytes, of its name if it is built in, or of the error if it cannot be read.
    pub content_hash: u64,
    pub content: Result<ImageContent>,
}

#[derive(Clone)]
pub(crate) enum ImageContent {
    Raster(Arc<RasterImage>),
    Svg {
        template: Arc<PreparedTemplate>,
        uses_current_color: bool,
    },
}

impl Resources {
    pub(crate) fn new(
        files: Arc<Files>,
        tokens: &IconTokens,
        language: Option<Language>,
        is_draft: bool,
        mut cache: RenderCache,
        report: &mut Report,
    ) -> Self {
        let icons = IconRegistry::new(&files, tokens);
        let mut environment = StableHasher::default();
        // Diagnostics quote the game's directory.
        environment
            .write_integer(is_draft.into())
            .write_path(&files.get_display_path(Path::new("")));
        icons.write_hash(&mut environment);
        cache.begin_load(
            FontLibrary::read_from(&files, report),
            language,
            environment.finish(),
        );
        let shaper = cache.shaper.clone();
        Self {
            misread_styles: MisreadStyles::default(),
            icons,
            shaper,
            is_draft,
            cache,
            files,
            templates: Memo::default(),
            images: Memo::default(),
        }
    }

    /// Ends the load, after which only the cache keeps a template, or the text of an SVG image, in memory.
    pub(crate) fn release_templates(&mut self) {
        self.templates = Memo::default();
        self.images
            .retain_values(|file| !matches!(file.content, Ok(ImageContent::Svg { .. })));
    }

    /// Looks `key` up in `table`, and checks an entry from an earlier load against the current files.
    pub(crate) fn get_or_create<V>(
        &self,
        table: &CacheTable<V>,
        key: u64,
        create: impl FnOnce(&mut Dependencies) -> V,
    ) -> Arc<CacheEntry<V>> {
        table.get_or_create(
            key,
            &|path| self.read_image_file(path.clone()).content_hash,
            create,
        )
    }

    /// `name` is a built-in template, or an SVG file with an optional `#object`.
    pub(crate) fn load_template(&self, name: &str) -> Result<Arc<PreparedTemplate>> {
        self.templates.get_or_compute(name.to_owned(), || {
            if built_in::is_bare_name(name) {
                return self.prepare_template(
                    find_built_in_template(name)?,
                    Path::new(""),
                    TemplateRole::BuiltIn,
                );
            }
            let selection = name
                .rsplit_once('#')
                .filter(|(file, _)| file.to_lowercase().ends_with(".svg"));
            let path =
                Files::join_typed_path(Path::new(""), selection.map_or(name, |(file, _)| file));
            let source = self
                .files
                .read_text(&path)
                .map_err(Diagnostic::require_file)?;
            let role = TemplateRole::Face {
                object: selection.map(|(_, object)| object),
            };
            self.prepare_template(source, path.parent().unwrap_or(&path), role)
        })
    }

    /// `reference` is a path relative to `directory`, an icon name or a `data:` URL.
    pub(crate) fn load_image_file(
        &self,
        reference: &str,
        directory: &Path,
    ) -> Result<Arc<ImageFile>> {
        if reference.starts_with("data:") {
            return Ok(self.read_embedded_image(reference, directory));
        }
        if reference.starts_with("http://") || reference.starts_with("https://") {
            let message = format!("`{reference}` is on the web, and nothing is fetched from there");
            return Err(Diagnostic::new(Code::MissingPicture, message)
                .add_hint("save it in the game's art directory"));
        }
        if !built_in::is_bare_name(reference) {
            return Ok(self.read_image_file(Files::join_typed_path(directory, reference).into()));
        }
        Ok(match self.icons.resolve_name(reference)? {
            IconLocation::File(path) => self.read_image_file(path.into()),
            IconLocation::BuiltIn(name) => self.read_built_in_icon(name),
        })
    }

    /// The raster images that have been loaded, ordered by name.
    pub(crate) fn list_raster_images(&self) -> Vec<Arc<RasterImage>> {
        let mut images = Vec::new();
        for file in self.images.list_values() {
            if let Ok(ImageContent::Raster(image)) = &file.content {
                images.push(image.clone());
            }
        }
        images.sort_by(|left, right| left.name.cmp(&right.name));
        images
    }

    pub(crate) fn prepare_template(
        &self,
        source: Arc<Source>,
        directory: &Path,
        role: TemplateRole,
    ) -> Result<Arc<PreparedTemplate>> {
        // The parts are read in every load, since the key depends on them.
        let expanded = match role {
            TemplateRole::Face { .. } => expand_parts(&source, directory, &self.files)?,
            _ => None,
        };
        let key = PreparedTemplate::compute_cache_key(&source, expanded.as_ref(), directory, role);
        let prepare = |_: &mut Dependencies| {
            PreparedTemplate::new(source, expanded, directory.to_owned(), role).map(Arc::new)
        };
        self.get_or_create(&self.cache.templates, key, prepare)
            .value
            .clone()
    }

    fn read_image_file(&self, path: Arc<Path>) -> Arc<ImageFile> {
        self.images
            .get_or_compute(ImageKey::File(path.clone()), || {
                Arc::new(ImageFile {
                    path: Some(path.clone()),
                    ..self.read_image_with_cache(&path)
                })
            })
    }

    /// Does not read a raster image whose file is unchanged since the image cache stored its properties.
    fn read_image_with_cache(&self, path: &Arc<Path>) -> ImageFile {
        let display_path = self.files.get_display_path(path);
        let cache = self.files.image_cache.as_ref();
        let stamped_cache = cache.and_then(|cache| Some((cache, self.files.get_stamp(path)?)));
        if let Some((cache, stamp)) = &stamped_cache
            && let Some(entry) = cache.read_entry(stamp)
            && let Some(raster) = RasterImage::from_cache_entry(
                display_path.display().to_string(),
                &entry,
                self.create_loader(path),
            )
        {
            return ImageFile {
                path: None,
                content_hash: raster.fingerprint,
                content: Ok(ImageContent::Raster(Arc::new(raster))),
            };
        }
        let file = self.read_image(
            display_path,
            path.parent().unwrap_or(path),
            self.create_loader(path),
        );
        if let Some((cache, stamp)) = &stamped_cache
            && let Ok(ImageContent::Raster(raster)) = &file.content
            && self.files.get_stamp(path).as_ref() == Some(stamp)
        {
            // The cache only saves time.
            let _ = cache.write_entry(stamp, &raster.to_cache_entry());
        }
        file
    }

    fn create_loader(&self, path: &Arc<Path>) -> ImageLoader {
        let files = self.files.clone();
        let path = path.clone();
        Box::new(move || {
            files.read_bytes(&path).map_err(|error| match error.code {
                Code::MissingFile => error.with_code(Code::MissingPicture),
                _ => error,
            })
        })
    }

    fn read_built_in_icon(&self, name: &'static str) -> Arc<ImageFile> {
        self.images.get_or_compute(ImageKey::BuiltIn(name), || {
            let svg = built_in::find_icon(name).map_or("", |(_, svg)| svg);
            let file = self.read_image(
                format!("built-in icon {name}").into(),
                Path::new(""),
                Box::new(move || Ok(svg.into())),
            );
            // A redesigned icon must not change any input fingerprint.
            Arc::new(ImageFile {
                content_hash: xxh3_64(name.as_bytes()),
                ..file
            })
        })
    }

    fn read_embedded_image(&self, url: &str, directory: &Path) -> Arc<ImageFile> {
        self.images.get_or_compute(
            ImageKey::Embedded(xxh3_64(url.as_bytes()), directory.to_owned()),
            || {
                let decoded = data_url::DataUrl::process(url)
                    .ok()
                    .and_then(|url| url.decode_to_vec().ok());
                let bytes = decoded
                    .map(|(bytes, _)| bytes)
                    .ok_or_else(|| create_format_error("an embedded image is corrupt".into()));
                Arc::new(self.read_image(
                    "an embedded image".into(),
                    directory,
                    Box::new(move || bytes.clone()),
                ))
            },
        )
    }

    /// A raster image keeps `read_bytes` and not its bytes, so that a deck's art need not fit in memory.
    fn read_image(
        &self,
        display_path: PathBuf,
        directory: &Path,
        read_bytes: ImageLoader,
    ) -> ImageFile {
        let bytes = read_bytes();
        let content = bytes.as_ref().map_err(Clone::clone).and_then(|bytes| {
            if RasterImage::has_raster_signature(bytes) {
                let raster =
                    RasterImage::new(display_path.display().to_string(), bytes, read_bytes)?;
                Ok(ImageContent::Raster(Arc::new(raster)))
            } else {
                self.decode_svg(&display_path, directory, bytes)
            }
        });
        let content_hash = match (&content, &bytes) {
            // The fingerprint is derived from the same hash, so the file is not hashed twice.
            (Ok(ImageContent::Raster(raster)), _) => raster.fingerprint,
            (_, Ok(bytes)) => xxh3_64(bytes),
            (_, Err(error)) => StableHasher::default()
                .write_text(&error.message)
                .write_text(&error.hints.concat())
                .finish(),
        };
        ImageFile {
            path: None,
            content_hash,
            content,
        }
    }

    fn decode_svg(
        &self,
        display_path: &Path,
        directory: &Path,
        bytes: &[u8],
    ) -> Result<ImageContent> {
        let name = display_path.display();
        let mut decompressed = Vec::new();
        let bytes = if bytes.starts_with(GZIP_SIGNATURE) {
            flate2::read::GzDecoder::new(bytes)
                .take(limits::MAX_TEXT_BYTES as u64 + 1)
                .read_to_end(&mut decompressed)
                .map_err(|error| {
                    create_format_error(format!("`{name}` cannot be decompressed: {error}"))
                })?;
            &decompressed
        } else {
            bytes
        };
        if bytes.len() > limits::MAX_TEXT_BYTES {
            return Err(limits::create_limit_error(
                format!("`{name}` is too large a drawing"),
                format!("{} MB", limits::MAX_TEXT_BYTES >> 20),
            ));
        }
        let source = self.files.decode_source(display_path.to_owned(), bytes)?;
        if !source.text.trim_start().starts_with('<') {
            return Err(create_format_error(format!(
                "`{name}` is not in a supported image format"
            )));
        }
        let uses_current_color = source.text.to_ascii_lowercase().contains("currentcolor");
        let template = self.prepare_template(source, directory, TemplateRole::Image)?;
        Ok(ImageContent::Svg {
            template,
            uses_current_color,
        })
    }
}

fn find_built_in_template(name: &str) -> Result<Arc<Source>> {
    match built_in::list_templates().find(|(candidate, _)| *candidate == name) {
        Some((_, svg)) => Ok(Source::from_built_in(
            format!("built-in template {name}"),
            svg,
        )),
        None => Err(Diagnostic::new(
            Code::MissingFile,
            format!("there is no built-in template `{name}`"),
        )
        .suggest_name(name, built_in::list_templates().map(|(name, _)| name))
        .add_hint("a file's name ends in .svg, .png or .jpg")),
    }
}

fn create_format_error(message: String) -> Diagnostic {
    Diagnostic::new(Code::MissingPicture, message)
        .add_hint("save it again as PNG, JPEG, WebP or SVG")
}
