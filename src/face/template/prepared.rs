//! A template after all the work that does not depend on a piece.
//!
//! Its body is plain, normalized SVG with annotations. Labels have become placeholders, and every element
//! without a placeholder has been validated.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::flatten::LinkedSvg;
use super::fragments::{StaticFragment, extract_fragments};
use super::parts::ExpandedTemplate;
use super::path_runs::{PathRun, extract_path_runs};
use super::rewrite::{RewriteOptions, rewrite_document};
use super::tags::{TOKEN_END, TOKEN_START, TagTable, has_token};
use super::variables::Variables;
use crate::diagnostics::{Code, Diagnostic, Result, Source, SourceSpan};
use crate::expr::{Program, SYMBOLS_VARIABLE};
use crate::face::hash::StableHasher;
use crate::face::svg::{normalize_geometry, reject_long_reference_chains};
use crate::svg;

pub(crate) struct PreparedTemplate {
    pub source: Arc<Source>,
    /// The directory that its links are relative to.
    pub directory: PathBuf,
    pub body: TemplateBody,
    /// The hash of `source.text`, and of its parts if it has any.
    pub source_hash: u64,
    /// The result of [`Self::compute_cache_key`].
    pub cache_key: u64,
    pub variables: Variables,
    /// It reads `piece.copy`, so each copy needs its own face.
    pub reads_copy_number: bool,
    /// The `href` of each image that has no placeholder.
    pub links: Vec<String>,
    /// It has a `<use>` of another file.
    pub has_external_clones: bool,
    pub fragments: Vec<StaticFragment>,
    /// The paths that `body` holds only placeholders for.
    pub path_runs: Vec<PathRun>,
    /// The errors that do not depend on a piece.
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) enum TemplateBody {
    /// SVG without placeholders, as in most backs and all images.
    Static(String),
    Dynamic(Box<Program>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TemplateRole<'a> {
    /// It has placeholders and labels. `object` selects one element, by id or label, as the page.
    Face { object: Option<&'a str> },
    /// Like `Face`, but compiled in.
    BuiltIn,
    /// Braces and labels have no meaning.
    Image,
    /// Like `Image`, but it keeps every element that a `<use>` in another file could refer to.
    CloneSource,
    /// Like `Image`, but it keeps its paths in the markup, because resvg draws it.
    ResvgImage,
}

impl TemplateRole<'_> {
    fn has_placeholders(self) -> bool {
        matches!(self, Self::Face { .. } | Self::BuiltIn)
    }
}

impl PreparedTemplate {
    /// `expanded` is `source` with its parts, if it has any.
    pub(crate) fn new(
        source: Arc<Source>,
        expanded: Option<ExpandedTemplate>,
        directory: PathBuf,
        role: TemplateRole,
    ) -> Result<Self> {
        let cache_key = Self::compute_cache_key(&source, expanded.as_ref(), &directory, role);
        if let Some(expanded) = expanded {
            return Self::from_tokens(expanded, cache_key, directory, role);
        }
        // A template with placeholders is divided into fragments instead, by the size of its markup.
        let can_extract_paths = role == TemplateRole::Image
            || role == TemplateRole::Face { object: None } && !source.text.contains("{{");
        if can_extract_paths
            && let Some((markup, path_runs)) = extract_path_runs(&source)
            && let Ok(tokenized) = tokenize_source(&source, &Source::new(&source.path, markup), role)
            && let Ok(template) = Self::from_tokens(tokenized, cache_key, directory.clone(), role)
            && let TemplateBody::Static(markup) = &template.body
            // A label can turn a group into a flow, which measures its paths.
            && !markup.contains("data-flow")
        {
            return Ok(Self {
                path_runs,
                ..template
            });
        }
        Self::from_tokens(
            tokenize_source(&source, &source, role)?,
            cache_key,
            directory,
            role,
        )
    }

    fn from_tokens(
        tokenized: ExpandedTemplate,
        cache_key: u64,
        directory: PathBuf,
        role: TemplateRole,
    ) -> Result<Self> {
        let ExpandedTemplate {
            source,
            text,
            mut tags,
            source_hash,
        } = tokenized;
        let text = text.trim_start_matches([' ', '\t']);
        let mut document = svg::parse_svg(text, &source)?;
        reject_long_reference_chains(&document)
            .map_err(|error| error.set_default_span(&source.get_line_span(1)))?;
        let normalized = normalize_geometry(&document, |css| {
            tags.find_tags(css).any(|tag| tag.is_block())
        });
        if let Some(normalized) = &normalized {
            document = svg::parse_svg(normalized, &source)?;
        }
        let options = RewriteOptions {
            has_labels: role.has_placeholders(),
            exports_ids: role == TemplateRole::CloneSource,
            object: if let TemplateRole::Face { object } = role {
                object
            } else {
                None
            },
        };
        let mut rewritten = rewrite_document(&document, &source, options, &mut tags)?;
        if matches!(role, TemplateRole::Image | TemplateRole::ResvgImage) {
            let error = find_unfilled_placeholder(&rewritten.markup, &source);
            rewritten.diagnostics.extend(error);
        }
        let mut markup = rewritten.markup;
        let fragments = extract_fragments(&mut markup, &source);
        let body = if has_token(&markup) {
            TemplateBody::Dynamic(compile_markup(&markup, &tags, source.get_line_span(1))?.into())
        } else {
            TemplateBody::Static(markup)
        };
        let mut variables = Variables::from_tags(tags.iter().map(|tag| tag.text.as_str()));
        if let (TemplateRole::BuiltIn, TemplateBody::Dynamic(program)) = (role, &body) {
            // Its local variables may be renamed in any release, so they must not reach a fingerprint.
            variables.retain_names(|name| {
                ["piece", SYMBOLS_VARIABLE].contains(&name)
                    || program.iter_names().any(|free_name| free_name == name)
            });
        }
        Ok(Self {
            source_hash,
            cache_key,
            reads_copy_number: matches!(&body, TemplateBody::Dynamic(program) if program.reads_attribute("piece", "copy")),
            links: rewritten.links,
            has_external_clones: rewritten.has_external_clones,
            diagnostics: rewritten.diagnostics,
            source,
            directory,
            body,
            variables,
            fragments,
            path_runs: Vec::new(),
        })
    }

    /// Hashes the arguments of [`Self::new`]. Equal keys mean equal templates, with equal spans.
    pub(crate) fn compute_cache_key(
        source: &Source,
        expanded: Option<&ExpandedTemplate>,
        directory: &Path,
        role: TemplateRole,
    ) -> u64 {
        let mut hasher = StableHasher::default();
        hasher
            .write_bytes_hash(source.text.as_bytes())
            .write_integer(expanded.map_or(0, |expanded| expanded.source_hash))
            .write_path(&source.path)
            .write_path(directory);
        match role {
            TemplateRole::Face {
                object: Some(object),
            } => hasher.write_text("object").write_text(object),
            TemplateRole::Face { object: None } => hasher.write_text("face"),
            TemplateRole::BuiltIn => hasher.write_text("built-in"),
            TemplateRole::Image => hasher.write_text("image"),
            TemplateRole::CloneSource => hasher.write_text("clone source"),
            TemplateRole::ResvgImage => hasher.write_text("resvg image"),
        };
        hasher.finish()
    }

    /// Its SVG, which is empty if it has placeholders.
    pub(crate) fn get_static_markup(&self) -> &str {
        match &self.body {
            TemplateBody::Static(markup) => markup,
            TemplateBody::Dynamic(_) => "",
        }
    }
}

impl LinkedSvg for PreparedTemplate {
    fn get_source(&self) -> &Arc<Source> {
        &self.source
    }

    fn get_markup(&self) -> &str {
        self.get_static_markup()
    }

    fn get_directory(&self) -> &Path {
        &self.directory
    }

    fn get_link(&self, index: usize) -> Option<&str> {
        self.links.get(index).map(String::as_str)
    }
}

/// Extracts the tags of a template that has no parts. `input` is `source`, or has its line numbers.
fn tokenize_source(
    source: &Arc<Source>,
    input: &Arc<Source>,
    role: TemplateRole,
) -> Result<ExpandedTemplate> {
    let mut tags = TagTable::default();
    let text = if role.has_placeholders() {
        tags.extract_tags(input)?
    } else {
        input.text.replace(TOKEN_START, "")
    };
    Ok(ExpandedTemplate {
        source_hash: xxhash_rust::xxh3::xxh3_64(source.text.as_bytes()),
        source: source.clone(),
        text,
        tags,
    })
}

/// An error for the first tag that an SVG image would print as typed. `markup` is what is drawn of `source`.
fn find_unfilled_placeholder(markup: &str, source: &Arc<Source>) -> Option<Diagnostic> {
    if !Program::has_placeholders(markup) {
        return None;
    }
    let mut tags = TagTable::default();
    tags.extract_tags(source).ok()?;
    let tag = tags.iter().find(|tag| !tag.text.starts_with("{#"))?;
    let message = "this file is shown as an image, so its placeholders are not filled in";
    let hint = r#"replace the <image> with {% include "…" %} and this file's path from the game's directory"#;
    Some(
        Diagnostic::new(Code::InvalidSvg, message)
            .set_default_span(&tag.span)
            .add_hint(hint),
    )
}

/// Restores the tags, each on its own line, so that the line of an error identifies its tag.
fn compile_markup(markup: &str, tags: &TagTable, first_span: SourceSpan) -> Result<Program> {
    let escape_literal = |text: &str| text.replace('{', "&#123;").replace('\n', "&#10;");
    let mut parts = markup.split(TOKEN_START);
    let mut code = escape_literal(parts.next().unwrap_or_default());
    let mut line_spans = vec![first_span];
    for (index, literal) in parts.filter_map(|part| part.split_once(TOKEN_END)) {
        if let Some(tag) = tags.get_tag(index) {
            let delimiter_length = if tag.text[2..].starts_with(['-', '+']) {
                3
            } else {
                2
            };
            code.extend([
                &tag.text[..delimiter_length],
                "\n",
                &tag.text[delimiter_length..],
            ]);
            line_spans.push(tag.span.clone());
        }
        code += &escape_literal(literal);
    }
    Program::compile_markup(code, line_spans)
}
