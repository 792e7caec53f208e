//! A parsed, filled-in template, and queries about an element's context in it.
//!
//! Most templates have no clones or effects, so the indexes for those are built only on demand.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use kurbo::Size;
use roxmltree::{Document, Node};

use super::text_style::apply_declarations;
use crate::diagnostics::{Report, Result, SourceSpan};
use crate::drawing;
use crate::face::icons::IconRegistry;
use crate::face::image::ImageAsset;
use crate::face::svg::{
    Cascade, Declarations, IdMap, Viewport, collect_ids, get_href_id, get_name, has_effect,
    is_definition, is_simple_clip,
};
use crate::face::template::{PreparedTemplate, annotations};
use crate::geometry::Length;
use crate::text::TextStyle;

#[derive(Clone, Copy)]
pub(crate) struct InstanceOptions<'a> {
    pub template: &'a PreparedTemplate,
    /// The width of a face's page on paper. An image has none.
    pub page_width: Option<Length>,
    pub current_color: &'a str,
    /// resvg will draw the whole page.
    pub is_for_resvg: bool,
    /// The font size of each text that has one size throughout its set, by its uniform key.
    pub uniform_sizes: &'a [(u64, Length)],
}

#[derive(Clone, Copy)]
pub(crate) struct ImageRequest<'a> {
    /// A path, an icon name, an icon token, a `data:` URL or a `piece:` reference.
    pub reference: &'a str,
    /// The directory that a path is relative to.
    pub directory: &'a Path,
    pub current_color: &'a str,
    pub is_for_resvg: bool,
}

/// Supplies what a page embeds. Those parts are pages themselves, so the caller implements the recursion.
pub(crate) trait AssetLoader {
    fn get_icons(&self) -> &IconRegistry;
    fn load_image(&mut self, request: ImageRequest) -> Result<Arc<ImageAsset>>;
    fn create_missing_marker(&self, name: &str, size: Size) -> Arc<ImageAsset>;
    /// Renders the static fragment at `index` of the template in `options`.
    fn load_fragment(
        &mut self,
        options: InstanceOptions,
        index: usize,
        report: &mut Report,
    ) -> Option<drawing::Node>;
}

pub(crate) struct InstanceDocument<'a> {
    pub options: InstanceOptions<'a>,
    pub cascade: Cascade<'a>,
    pub page_size: Option<Size>,
    document: &'a Document<'a>,
    ids: OnceCell<IdMap<'a, 'a>>,
    cloned_ids: OnceCell<HashSet<&'a str>>,
    has_effects: OnceCell<bool>,
    /// By node index. Each text and image asks again for those of its ancestors.
    computed: Vec<ComputedStyle<'a>>,
    may_have_hidden_elements: bool,
}

#[derive(Default)]
struct ComputedStyle<'a> {
    declarations: OnceCell<Declarations<'a>>,
    text_style: OnceCell<Box<TextStyle<'a>>>,
}

impl<'a> InstanceDocument<'a> {
    pub(crate) fn new(document: &'a Document<'a>, options: InstanceOptions<'a>) -> Self {
        Self {
            options,
            cascade: Cascade::new(document),
            page_size: Viewport::from_element(document.root_element(), None)
                .map(|viewport| viewport.size),
            document,
            ids: OnceCell::new(),
            cloned_ids: OnceCell::new(),
            has_effects: OnceCell::new(),
            computed: document
                .descendants()
                .map(|_| ComputedStyle::default())
                .collect(),
            may_have_hidden_elements: ["display", "visibility"]
                .iter()
                .any(|property| document.input_text().contains(property)),
        }
    }

    pub(crate) fn get_ids(&self) -> &IdMap<'a, 'a> {
        self.ids.get_or_init(|| collect_ids(self.document))
    }

    /// The length on paper of one unit of the page. An image has no size on paper, so its units count as
    /// CSS pixels.
    pub(crate) fn get_page_unit(&self) -> Length {
        match (self.options.page_width, self.page_size) {
            (Some(width), Some(size)) => width / size.width,
            _ => Length::from_inches(1.0 / 96.0),
        }
    }

    /// The line of the template that `node` came from.
    pub(crate) fn get_span(&self, node: Node) -> SourceSpan {
        self.options
            .template
            .source
            .get_line_span(annotations::get_line(node).unwrap_or(1))
    }

    pub(crate) fn get_declarations(&self, node: Node<'a, 'a>) -> &Declarations<'a> {
        let declarations = &self.computed[node.id().get_usize()].declarations;
        declarations.get_or_init(|| self.cascade.get_declarations(node))
    }

    pub(crate) fn compute_text_style(&self, node: Node<'a, 'a>) -> TextStyle<'a> {
        let compute_style = || {
            let inherited = match node.parent_element() {
                Some(parent) => self.compute_text_style(parent),
                None => TextStyle {
                    color: self.options.current_color,
                    ..TextStyle::default()
                },
            };
            Box::new(apply_declarations(inherited, self.get_declarations(node)))
        };
        let style = &self.computed[node.id().get_usize()].text_style;
        TextStyle::clone(style.get_or_init(compute_style))
    }

    /// Whether `node` itself has `display: none` or `visibility: hidden`.
    pub(crate) fn is_hidden(&self, node: Node<'a, 'a>) -> bool {
        self.may_have_hidden_elements && {
            let declarations = self.get_declarations(node);
            let visibility = declarations.get_value("visibility");
            declarations.is_display_none() || matches!(visibility, Some("hidden" | "collapse"))
        }
    }

    pub(crate) fn is_display_none(&self, node: Node<'a, 'a>) -> bool {
        if !self.may_have_hidden_elements {
            return false;
        }
        let hidden = node
            .ancestors()
            .find(|element| self.get_declarations(*element).is_display_none());
        // A clone is visible even if its target is in a hidden layer.
        hidden.is_some_and(|hidden| hidden == node || !self.is_referenced(node))
    }

    /// Whether `node` is also, or only, drawn through a reference.
    pub(crate) fn is_referenced(&self, node: Node) -> bool {
        let cloned_ids = self.cloned_ids.get_or_init(|| {
            let clones = self
                .document
                .descendants()
                .filter(|node| matches!(get_name(*node), "use" | "feImage"));
            clones.filter_map(get_href_id).collect()
        });
        node.ancestors().any(|ancestor| {
            is_definition(ancestor)
                || ancestor
                    .attribute("id")
                    .is_some_and(|id| cloned_ids.contains(id))
        })
    }

    /// Whether resvg may draw `node`.
    pub(crate) fn is_under_effect(&self, node: Node<'a, 'a>) -> bool {
        let has_own_effect = |element| has_effect(self.get_declarations(element), self.get_ids());
        let has_effects = *self.has_effects.get_or_init(|| {
            let markup = self.document.input_text();
            let elements = || self.document.descendants().filter(Node::is_element);
            let is_complex_clip = |node| get_name(node) == "clipPath" && !is_simple_clip(node);
            let may_have_effects = markup.contains("filter")
                || markup.contains("mask")
                || markup.contains("clip-path") && elements().any(is_complex_clip);
            may_have_effects && elements().any(has_own_effect)
        });
        // The element that refers to `node` is not known here, so any effect in the document may apply.
        self.options.is_for_resvg
            || has_effects && (self.is_referenced(node) || node.ancestors().any(has_own_effect))
    }
}
