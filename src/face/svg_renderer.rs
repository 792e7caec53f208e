//! Runs the chain of steps for one SVG, and recursively for the images and fragments inside it.
//!
//! Everything that the result depends on is added to its [`Dependencies`].

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use kurbo::Size;
use usvg::ImageKind;

use super::cache::RenderResult;
use super::dependencies::Dependencies;
use super::hash::StableHasher;
use super::icons::IconRegistry;
use super::image::ImageAsset;
use super::instance::{AssetLoader, ImageRequest, InstanceOptions, instantiate_template};
use super::layout::LayoutEngine;
use super::piece_image::{PIECE_SCHEME, PieceLoader, create_effect_error};
use super::resources::{ImageContent, ImageFile, Resources};
use super::svg::reject_long_reference_chains;
use super::template::{
    LinkedSvg, PreparedTemplate, TemplateRole, flatten_document, needs_flattening,
};
use super::usvg_adapter::{RenderedSvg, UsvgAdapter};
use crate::diagnostics::{Code, Diagnostic, Report, Result, SourceSpan};
use crate::drawing::Node;
use crate::limits;

/// The initial value of `currentColor`.
pub(crate) const DEFAULT_COLOR: &str = "black";
/// Shorter markup cannot hold a chain of references that exceeds the limit.
const MIN_REFERENCE_CHAIN_BYTES: usize = 20 * limits::MAX_NESTING_DEPTH;

pub(crate) struct SvgRenderer<'a> {
    pub resources: &'a Resources,
    pub adapter: &'a UsvgAdapter,
    /// The cache keys of the SVG images that are being rendered around this one.
    pub ancestors: &'a [u64],
    pub piece_loader: PieceLoader<'a>,
    pub dependencies: &'a mut Dependencies,
}

impl SvgRenderer<'_> {
    /// `markup` is the template of `options` filled in, or one of its fragments.
    pub(crate) fn render_svg(
        &mut self,
        markup: &str,
        options: InstanceOptions,
        report: &mut Report,
    ) -> Result<RenderedSvg> {
        let template = options.template;
        let attach_span =
            |error: Diagnostic| error.set_default_span(&template.source.get_line_span(1));
        let mut document = crate::svg::parse_svg(markup, &template.source)?;
        let flattened = needs_flattening(&document, &self.resources.misread_styles)
            .then(|| self.flatten_svg(&document, template, report))
            .transpose()?;
        if let Some(flattened) = &flattened {
            document = crate::svg::parse_svg(flattened, &template.source)?;
        }
        // Preparation checked the file, but a loop in a face's template, or flattening, can generate a chain.
        if flattened.is_some()
            || options.page_width.is_some() && markup.len() > MIN_REFERENCE_CHAIN_BYTES
        {
            reject_long_reference_chains(&document).map_err(attach_span)?;
        }
        report.extend(template.diagnostics.iter().cloned());

        let instance = instantiate_template(&document, options, self, report);
        let shaper = &self.resources.shaper;
        let marks_overflow = self.resources.is_draft;
        let layout = LayoutEngine {
            shaper,
            marks_overflow,
            uniform_sizes: options.uniform_sizes,
            dependencies: self.dependencies,
            report,
            text_sizes: Vec::new(),
        }
        .lay_out_page(&instance);
        let mut rendered = self
            .adapter
            .draw_page(&layout, template, shaper, self.dependencies)
            .map_err(attach_span)?;

        for diagnostic in rendered.diagnostics.drain(..) {
            report.push(match diagnostic.span {
                Some(_) => diagnostic,
                None => diagnostic.set_default_span(&find_text_path(template)),
            });
        }
        if rendered.drawing.get_leaf_count() > limits::MAX_DRAWING_NODES {
            return Err(attach_span(limits::create_limit_error(
                "this drawing and its images have too many nodes",
                limits::MAX_DRAWING_NODES,
            )));
        }
        Ok(rendered)
    }

    fn flatten_svg(
        &mut self,
        document: &roxmltree::Document,
        template: &PreparedTemplate,
        report: &mut Report,
    ) -> Result<String> {
        let mut files = HashMap::new();
        let mut linked_diagnostics = Vec::new();
        let mut load_file = |path: &str, directory: &Path| -> Result<Arc<dyn LinkedSvg>> {
            let file = files
                .entry((path.to_owned(), directory.to_owned()))
                .or_insert_with(|| {
                    self.load_clone_source(path, directory)
                        .inspect(|file| linked_diagnostics.extend(file.diagnostics.iter().cloned()))
                });
            file.clone().map(|file| file as Arc<dyn LinkedSvg>)
        };
        let markup = flatten_document(
            document,
            &template.source,
            &template.directory,
            &mut load_file,
            report,
        );
        report.extend(linked_diagnostics);
        markup
    }

    /// Loads the file that a `<use>` refers to. It is a dependency in the same way as an image.
    fn load_clone_source(&mut self, path: &str, directory: &Path) -> Result<Arc<PreparedTemplate>> {
        let file = self.resources.load_image_file(path, directory)?;
        if let Some(path) = &file.path {
            self.dependencies.add_file(path.clone(), file.content_hash);
        }
        self.record_file_input(path, directory, Some(&file));
        let ImageContent::Svg { template, .. } = file.content.clone()? else {
            return Err(Diagnostic::new(
                Code::InvalidSvg,
                format!("`{path}` is not an SVG drawing"),
            )
            .add_hint("show it with <image href=\"…\">"));
        };
        self.resources.prepare_template(
            template.source.clone(),
            &template.directory,
            TemplateRole::CloneSource,
        )
    }

    /// Renders `file`, or finds it in the cache.
    fn render_image_file(
        &mut self,
        file: &ImageFile,
        request: ImageRequest,
    ) -> Result<Arc<ImageAsset>> {
        if let Some(path) = &file.path {
            self.dependencies.add_file(path.clone(), file.content_hash);
        }
        let mut content = file.content.clone()?;
        if let ImageContent::Svg { template, .. } = &mut content
            && request.is_for_resvg
            && !template.path_runs.is_empty()
        {
            *template = self.resources.prepare_template(
                template.source.clone(),
                &template.directory,
                TemplateRole::ResvgImage,
            )?;
        }
        if let ImageContent::Raster(raster) = &content
            && request.is_for_resvg
            && raster.is_portable()
        {
            // It holds a copy of the file, so the cache would keep all the art of a deck in memory.
            return ImageAsset::from_raster(raster, true).map(Arc::new);
        }
        let mut key = StableHasher::default();
        key.write_integer(request.is_for_resvg.into());
        let mut current_color = DEFAULT_COLOR;
        match &content {
            ImageContent::Raster(raster) => key
                .write_text(&raster.name)
                .write_integer(file.content_hash),
            ImageContent::Svg {
                template,
                uses_current_color,
            } => {
                self.reject_link_cycle(template)?;
                if *uses_current_color || template.has_external_clones {
                    current_color = request.current_color;
                }
                key.write_integer(template.cache_key)
                    .write_text(current_color)
            }
        };
        let entry = self.resources.get_or_create(
            &self.resources.cache.rendered.images,
            key.finish(),
            |dependencies| {
                let image = match &content {
                    ImageContent::Raster(raster) => {
                        ImageAsset::from_raster(raster, request.is_for_resvg)?
                    }
                    ImageContent::Svg {
                        template,
                        uses_current_color,
                    } => {
                        let ancestors = &[self.ancestors, &[template.cache_key]].concat();
                        let options = InstanceOptions {
                            template,
                            page_width: None,
                            current_color,
                            is_for_resvg: request.is_for_resvg,
                            uniform_sizes: &[],
                        };
                        let image = SvgRenderer {
                            ancestors,
                            dependencies,
                            ..*self
                        }
                        .render_svg_image(options)?;
                        ImageAsset {
                            uses_current_color: *uses_current_color,
                            ..image
                        }
                    }
                };
                Ok(Arc::new(image))
            },
        );
        self.dependencies.add_part(&entry.dependencies);
        entry.value.clone()
    }

    fn reject_link_cycle(&mut self, template: &PreparedTemplate) -> Result<()> {
        if !self.ancestors.contains(&template.cache_key)
            && self.ancestors.len() < limits::MAX_LINK_DEPTH
        {
            return Ok(());
        }
        // The error depends on the images around this one, which its cache key does not cover.
        self.dependencies.mark_volatile();
        let limit = format!("{} links", limits::MAX_LINK_DEPTH);
        Err(limits::create_limit_error(
            "images link to one another in a cycle or in too long a chain",
            limit,
        ))
    }

    fn render_svg_image(&mut self, options: InstanceOptions) -> Result<ImageAsset> {
        let mut report = Report::default();
        let rendered =
            self.render_svg(options.template.get_static_markup(), options, &mut report)?;
        Ok(ImageAsset {
            diagnostics: report.into_iter().collect(),
            resvg_image: options
                .is_for_resvg
                .then(|| ImageKind::SVG(Arc::unwrap_or_clone(rendered.tree))),
            ..ImageAsset::from_drawing(rendered.drawing, rendered.size)
        })
    }

    /// Adds to the input fingerprint which file `reference` resolved to. `file` is `None` if it has no image.
    fn record_file_input(&mut self, reference: &str, directory: &Path, file: Option<&ImageFile>) {
        let mut hasher = StableHasher::default();
        hasher.write_path(directory).write_text(reference);
        match file.filter(|file| file.content.is_ok()) {
            Some(file) => hasher.write_integer(file.content_hash),
            None => hasher.write_text("missing"),
        };
        self.dependencies.add_input_hashes([hasher.finish()]);
    }
}

impl AssetLoader for SvgRenderer<'_> {
    fn get_icons(&self) -> &IconRegistry {
        &self.resources.icons
    }

    fn load_image(&mut self, request: ImageRequest) -> Result<Arc<ImageAsset>> {
        let resources = self.resources;
        let reference = request.reference.trim();
        if let Some(path) = reference.strip_prefix(PIECE_SCHEME) {
            if request.is_for_resvg {
                return Err(create_effect_error(reference));
            }
            return self.piece_loader.load_image(path, self.dependencies);
        }
        let token = resources.icons.resolve_token(reference);
        let file = match token {
            Some((target, _)) => resources.load_image_file(target.trim(), Path::new("")),
            None => resources.load_image_file(reference, request.directory),
        };
        // The reference alone determines a built-in icon or an embedded image, and is fingerprinted already.
        if token.is_some() || !file.as_ref().is_ok_and(|file| file.path.is_none()) {
            self.record_file_input(request.reference, request.directory, file.as_deref().ok());
        }
        match (
            file.and_then(|file| self.render_image_file(&file, request)),
            token,
        ) {
            (Err(error), Some((_, span))) => {
                // The token's line in the manifest may move.
                self.dependencies.mark_volatile();
                Err(error.set_default_span(span))
            }
            (result, _) => result,
        }
    }

    fn create_missing_marker(&self, name: &str, size: Size) -> Arc<ImageAsset> {
        Arc::new(ImageAsset::create_missing_marker(
            &self.resources.shaper,
            name,
            size,
        ))
    }

    fn load_fragment(
        &mut self,
        options: InstanceOptions,
        index: usize,
        report: &mut Report,
    ) -> Option<Node> {
        let fragment = options.template.fragments.get(index)?;
        let key = StableHasher::default()
            .write_integer(options.template.cache_key)
            .write_integer(index as u64)
            .finish();
        let entry = self.resources.get_or_create(
            &self.resources.cache.rendered.fragments,
            key,
            |dependencies| {
                RenderResult::capture_diagnostics(|report| {
                    let rendered = SvgRenderer {
                        dependencies,
                        ..*self
                    }
                    .render_svg(&fragment.markup, options, report)?;
                    Ok(Arc::new(rendered.drawing))
                })
            },
        );
        self.dependencies.add_part(&entry.dependencies);
        report.extend(entry.value.diagnostics.iter().cloned());
        Some(Node::create_transform_group(
            fragment.from_page,
            vec![Node::Shared(entry.value.output.clone()?)],
        ))
    }
}

/// usvg does not tell which element a text came from, but it is nearly always a text on a path.
fn find_text_path(template: &PreparedTemplate) -> SourceSpan {
    const START_TAG: &str = "<textPath";
    let source = &template.source;
    source.get_span(
        source
            .text
            .find(START_TAG)
            .map_or(0..0, |offset| offset..offset + START_TAG.len()),
    )
}
