//! Renders one face, or finds it in the cache, and computes its input fingerprint.
//!
//! A face is first looked up by the values that its template reads. Only a miss fills the template in, and
//! only new markup is rendered.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use kurbo::Affine;

use super::built_in::is_bare_name;
use super::cache::{RenderCache, RenderResult};
use super::dependencies::Dependencies;
use super::hash::StableHasher;
use super::hidden_size::explain_hidden_size;
use super::icons::{IMAGE_EXTENSIONS, IconTokens};
use super::ignored_objects::hide_ignored_objects;
use super::image::ImageAsset;
use super::instance::{AssetLoader, ImageRequest, InstanceOptions};
use super::layout::locate_diagnostic;
use super::piece_image::PieceLoader;
use super::rendered::Face;
use super::resources::Resources;
use super::svg_renderer::{DEFAULT_COLOR, SvgRenderer};
use super::template::{AttributeAccess, PreparedTemplate, TemplateBody};
use super::usvg_adapter::UsvgAdapter;
use super::value_hash::ValueHasher;
use crate::concurrency::Memo;
use crate::diagnostics::{Code, Diagnostic, Report, Result, SourceSpan};
use crate::drawing::{Drawing, Group, Node, RasterImage};
use crate::expr::{self, Fields, Scope};
use crate::geometry::{Length, Outline, Rotation, Size};
use crate::input::Files;
use crate::text::Language;
use crate::text::Shaper;

/// How far the aspect ratio of a page may differ from that of its piece.
const ASPECT_RATIO_TOLERANCE: f64 = 0.02;

/// Renders the faces of one load of a game.
pub(crate) struct FaceRenderer {
    resources: Resources,
    adapter: UsvgAdapter,
    value_hasher: ValueHasher,
    /// By set and template, since all the pieces of a set have the same names in scope.
    unknown_names: Memo<u64, Arc<[Diagnostic]>>,
}

#[derive(Clone, Copy)]
pub(crate) struct FaceRequest<'a> {
    pub set_key: &'a str,
    /// A built-in template, an SVG file with an optional `#object`, or a raster image.
    pub template_name: &'a str,
    /// Where the template is named.
    pub span: &'a SourceSpan,
    pub scope: &'a Scope,
    /// The cut line as the template sees it.
    pub outline: &'a Arc<Outline>,
    /// How the face is turned onto the piece, and the piece's own cut line.
    pub rotation: Option<&'a (Rotation, Arc<Outline>)>,
    pub art_bleed: Length,
    /// The hash of the outline, the rotation, both bleeds and the low ink setting.
    pub settings_hash: u64,
    /// The values in `scope` that are computed from those settings.
    pub derived_values: &'a Fields,
    /// The sizes that other pieces impose on this face's texts, by uniform key.
    pub uniform_sizes: &'a [(u64, Length)],
    pub piece_loader: PieceLoader<'a>,
    /// The template's page is centred at the largest size that fits, and is not stretched.
    pub keeps_aspect_ratio: bool,
}

impl FaceRenderer {
    /// Reuses whatever is still valid in the `cache` of an earlier load. With `is_draft`, text that
    /// overflows is framed in red.
    pub(crate) fn with_cache(
        files: Arc<Files>,
        icon_tokens: &IconTokens,
        language: Option<Language>,
        is_draft: bool,
        cache: RenderCache,
        report: &mut Report,
    ) -> Self {
        Self {
            resources: Resources::new(files, icon_tokens, language, is_draft, cache, report),
            adapter: UsvgAdapter::default(),
            value_hasher: ValueHasher::default(),
            unknown_names: Memo::default(),
        }
    }

    /// Ends the load, and returns its cache. The entries that it did not use are removed only if it
    /// `is_complete`, since the load that corrects an error will need them again.
    pub(crate) fn take_cache(&mut self, is_complete: bool) -> RenderCache {
        let mut cache = std::mem::take(&mut self.resources.cache);
        cache.finish_load(is_complete);
        self.resources.release_templates();
        cache
    }

    /// Makes the faces that show another piece be rendered again.
    pub(super) fn remove_piece_images(&self) {
        self.resources.cache.remove_piece_images();
    }

    /// The shaper that has the game's fonts.
    pub(crate) fn get_shaper(&self) -> &Shaper {
        &self.resources.shaper
    }

    /// The raster images that the faces have loaded, ordered by name.
    pub(crate) fn list_raster_images(&self) -> Vec<Arc<RasterImage>> {
        self.resources.list_raster_images()
    }

    /// Whether the template reads `piece.copy`, so that each copy needs its own face.
    pub(super) fn reads_copy_number(&self, template_name: &str) -> bool {
        !is_raster_image(template_name)
            && self
                .resources
                .load_template(template_name)
                .is_ok_and(|template| template.reads_copy_number)
    }

    /// Whether the template reads `piece` or any of its attributes.
    pub(super) fn reads_piece(&self, template_name: &str) -> bool {
        !is_raster_image(template_name)
            && self
                .resources
                .load_template(template_name)
                .is_ok_and(|template| template.variables.iter().any(|(name, _)| name == "piece"))
    }

    /// Whether the template may read the variable `name`, as one that cannot be loaded may.
    pub(super) fn may_read_variable(&self, template_name: &str, name: &str) -> bool {
        self.may_read(template_name, |variable, _| variable == name)
    }

    /// Whether the template may read `piece.extras`, and so print any field.
    pub(super) fn may_read_extras(&self, template_name: &str) -> bool {
        self.may_read(template_name, |variable, access| match access {
            AttributeAccess::Only(attributes) => {
                variable == "piece" && attributes.contains("extras")
            }
            AttributeAccess::All => variable == "piece",
        })
    }

    fn may_read(
        &self,
        template_name: &str,
        is_match: impl Fn(&str, &AttributeAccess) -> bool,
    ) -> bool {
        if is_raster_image(template_name) {
            return false;
        }
        let Ok(template) = self.resources.load_template(template_name) else {
            return true;
        };
        template
            .variables
            .iter()
            .any(|(name, access)| is_match(name, access))
    }

    /// Returns `None` if an error leaves nothing to draw.
    pub(super) fn render_face(
        &self,
        request: &FaceRequest,
        report: &mut Report,
    ) -> Option<Arc<Face>> {
        let mut template = None;
        if !is_raster_image(request.template_name) {
            template = Some(
                report.record_error(
                    self.resources
                        .load_template(request.template_name)
                        .map_err(|error| error.set_default_span(request.span)),
                )?,
            );
        }
        let template = template.as_deref();
        let template_key = StableHasher::default()
            .write_text(request.set_key)
            .write_text(request.template_name)
            .write_integer(template.map_or(0, |template| template.cache_key))
            .finish();
        if template
            .is_some_and(|template| !self.check_names(template, template_key, request, report))
        {
            return None;
        }
        let compute_key = |content_hash| {
            StableHasher::default()
                .write_integer(template_key)
                .write_integer(request.settings_hash)
                .write_integer(content_hash)
                .write_integer(hash_uniform_sizes(request))
                .finish()
        };
        let tables = &self.resources.cache.rendered;
        let input_hash = self.hash_request(request, template);
        let entry = self.resources.get_or_create(
            &tables.faces_by_input,
            compute_key(input_hash),
            |dependencies| {
                let markup = match template
                    .map(|template| fill_template(template, request))
                    .transpose()
                {
                    Ok(markup) => markup.unwrap_or_default(),
                    Err(error) => {
                        // The error may point at a row of data, which may move.
                        dependencies.mark_volatile();
                        return RenderResult {
                            output: None,
                            diagnostics: vec![error],
                        };
                    }
                };
                let markup_key = compute_key(xxhash_rust::xxh3::xxh3_64(markup.as_bytes()));
                let rendered = self.resources.get_or_create(
                    &tables.faces_by_markup,
                    markup_key,
                    |dependencies| {
                        RenderResult::capture_diagnostics(|report| {
                            self.render_on_piece(request, template, &markup, dependencies, report)
                        })
                    },
                );
                dependencies.add_part(&rendered.dependencies);
                let input_fingerprint = dependencies.compute_fingerprint(input_hash);
                RenderResult {
                    output: rendered.value.output.clone().map(|face| {
                        Arc::new(Face {
                            input_fingerprint,
                            shown_piece_depth: dependencies.get_shown_piece_depth(),
                            ..face
                        })
                    }),
                    diagnostics: rendered.value.diagnostics.clone(),
                }
            },
        );
        // The manifest's span is attached after the lookup, so that it is current.
        report.extend(
            entry
                .value
                .diagnostics
                .iter()
                .map(|diagnostic| locate_diagnostic(diagnostic.clone(), request.span))
                .map(|diagnostic| {
                    explain_hidden_size(diagnostic, template, request.scope, request.derived_values)
                }),
        );
        entry.value.output.clone()
    }

    /// Reports the names that `template` reads and the scope lacks. Returns whether there are none.
    fn check_names(
        &self,
        template: &PreparedTemplate,
        template_key: u64,
        request: &FaceRequest,
        report: &mut Report,
    ) -> bool {
        let TemplateBody::Dynamic(program) = &template.body else {
            return true;
        };
        // This also marks the vars as used, so it runs in every load.
        let errors = self.unknown_names.get_or_compute(template_key, || {
            let scope = if is_bare_name(request.template_name) {
                &request.scope.allow_undefined_names()
            } else {
                request.scope
            };
            program.find_unknown_names(scope).into()
        });
        report.extend(errors.iter().cloned());
        errors.is_empty()
    }

    /// Hashes the inputs of a face, except its images and fonts. Print records store the result.
    fn hash_request(&self, request: &FaceRequest, template: Option<&PreparedTemplate>) -> u64 {
        let mut hasher = StableHasher::default();
        hasher
            .write_integer(request.settings_hash)
            .write_text(request.template_name);
        if let Some(template) = template {
            let is_built_in = is_bare_name(request.template_name);
            // A redesigned built-in template must force no reprint.
            hasher.write_integer(if is_built_in { 0 } else { template.source_hash });
            self.value_hasher.write_variables(
                &mut hasher,
                &template.variables,
                request.scope,
                request.derived_values,
                is_built_in,
            );
        }
        if !request.uniform_sizes.is_empty() {
            hasher.write_integer(hash_uniform_sizes(request));
        }
        hasher.finish()
    }

    /// Renders `markup`, and turns it onto the piece.
    fn render_on_piece(
        &self,
        request: &FaceRequest,
        template: Option<&PreparedTemplate>,
        markup: &str,
        dependencies: &mut Dependencies,
        report: &mut Report,
    ) -> Result<Face> {
        let mut render_markup = |markup: &str, report: &mut Report| -> Result<Face> {
            let face = self.render_uncached(request, template, markup, dependencies, report)?;
            Ok(match request.rotation {
                Some((rotation, outline)) => face.rotate(*rotation, outline.clone()),
                None => face,
            })
        };
        let mut face = render_markup(markup, report)?;
        if let Some(template) = template
            && let Some(markup) = hide_ignored_objects(markup, &template.source)?
        {
            // The first rendering has reported all that is wrong with the print.
            let compared_face = render_markup(&markup, &mut Report::default())?;
            face.without_ignored_objects = Some(Arc::new(compared_face));
        }
        Ok(face)
    }

    /// `template` is `None` for a raster image.
    fn render_uncached(
        &self,
        request: &FaceRequest,
        template: Option<&PreparedTemplate>,
        markup: &str,
        dependencies: &mut Dependencies,
        report: &mut Report,
    ) -> Result<Face> {
        let mut renderer = SvgRenderer {
            resources: &self.resources,
            adapter: &self.adapter,
            ancestors: &[],
            piece_loader: request.piece_loader,
            dependencies,
        };
        let Some(template) = template else {
            return Ok(Face::new(
                Drawing::new(draw_raster_face(&mut renderer, request, report)),
                request.outline.clone(),
            ));
        };
        let page_width = Some(get_page_size(request).width);
        let options = InstanceOptions {
            template,
            page_width,
            current_color: DEFAULT_COLOR,
            is_for_resvg: false,
            uniform_sizes: request.uniform_sizes,
        };
        let mut rendered = renderer.render_svg(markup, options, report)?;
        let to_piece = fit_page(request, rendered.size, report);
        for text in &mut rendered.texts {
            text.apply_transform(to_piece);
        }
        // As in a drawing program, nothing blends with the paper.
        let page = Group {
            transform: to_piece,
            is_isolated: true,
            content: rendered.drawing,
            ..Group::new(Vec::new())
        };
        Ok(Face {
            texts: rendered.texts,
            text_sizes: rendered.text_sizes,
            ..Face::new(Drawing::new(vec![page.into()]), request.outline.clone())
        })
    }
}

/// The markup determines which texts the sizes belong to, so their keys need no hashing.
fn hash_uniform_sizes(request: &FaceRequest) -> u64 {
    let mut hasher = StableHasher::default();
    for (_, size) in request.uniform_sizes {
        hasher.write_length(*size);
    }
    hasher.finish()
}

/// The last extension decides: `Flag.svg.png` is a PNG, and `art.svg#flag.png` is an object in an SVG.
fn is_raster_image(template_name: &str) -> bool {
    // This runs several times for each face, so the usual case must not allocate.
    if template_name.ends_with(".svg") || is_bare_name(template_name) {
        return false;
    }
    let name = template_name.to_lowercase();
    let has_raster_extension = name.rsplit_once('.').is_some_and(|(stem, extension)| {
        extension != "svg" && IMAGE_EXTENSIONS.contains(&extension) && !stem.contains(".svg#")
    });
    has_raster_extension || !name.contains(".svg")
}

fn fill_template<'a>(
    template: &'a PreparedTemplate,
    request: &FaceRequest,
) -> Result<Cow<'a, str>> {
    let program = match &template.body {
        TemplateBody::Static(markup) => return Ok(markup.into()),
        TemplateBody::Dynamic(program) => program,
    };
    if !is_bare_name(request.template_name) {
        return Ok(program.render_text(request.scope)?.into());
    }
    // Only the hashed variables are in scope, so no field can affect a built-in template unnoticed.
    let names = template
        .variables
        .iter()
        .map(|(name, _)| name)
        .chain([expr::TILE_VARIABLE, expr::BOARD_ITEM_COUNT_VARIABLE]);
    let values: Fields = names
        .filter_map(|name| Some((name.into(), request.scope.get(name)?)))
        .collect();
    Ok(program
        .render_text(&Scope::default().with_first(values).allow_undefined_names())?
        .into())
}

fn draw_raster_face(
    renderer: &mut SvgRenderer,
    request: &FaceRequest,
    report: &mut Report,
) -> Vec<Node> {
    let reference = request.template_name;
    let image_request = ImageRequest {
        reference,
        directory: Path::new(""),
        current_color: DEFAULT_COLOR,
        is_for_resvg: false,
    };
    match report.record_error(renderer.load_image(image_request)) {
        Some(image) => {
            vec![Node::create_transform_group(
                fit_page(request, image.size, report),
                image.nodes.clone(),
            )]
        }
        None => {
            ImageAsset::create_missing_marker(
                &renderer.resources.shaper,
                reference,
                request.outline.size.to_rect().size(),
            )
            .nodes
        }
    }
}

/// The area of paper that the template's page covers. A built-in template draws its bleed outside its page.
fn get_page_size(request: &FaceRequest) -> Size {
    request
        .outline
        .size
        .add_margin(if is_bare_name(request.template_name) {
            Length::ZERO
        } else {
            request.art_bleed
        })
}

/// Returns the transform from a page of `source_size` to the piece's millimetres.
fn fit_page(request: &FaceRequest, source_size: kurbo::Size, report: &mut Report) -> Affine {
    let page = get_page_size(request);
    let scale_x = page.width.to_mm() / source_size.width;
    let scale_y = page.height.to_mm() / source_size.height;
    if request.keeps_aspect_ratio {
        let scale = scale_x.min(scale_y);
        let center = request.outline.size.to_rect().center();
        return Affine::scale(scale)
            .then_translate(center - (source_size * scale).to_rect().center());
    }
    if (scale_x / scale_y).max(scale_y / scale_x) > 1.0 + ASPECT_RATIO_TOLERANCE {
        let scaled = Size::new(
            page.width,
            page.width * (source_size.height / source_size.width),
        );
        let name = request.template_name;
        let message = format!(
            "`{name}` has the wrong aspect ratio: at full width it is {scaled}, but it must cover {page}"
        );
        let hint = "change the set's `size`, or set `art_bleed` if the page reaches past the cut";
        report.push(Diagnostic::new(Code::Proportions, message).add_hint(hint));
    }
    let bleed = (page.width - request.outline.size.width).to_mm() / 2.0;
    Affine::scale_non_uniform(scale_x, scale_y).then_translate((-bleed, -bleed).into())
}
