//! The state and the output of one rewrite. The other modules add the methods that walk the document.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use roxmltree::{Document, Node, NodeId};

use super::editor_fixes::{collect_dynamic_text_references, collect_stale_spans};
use super::predicates::{get_cloned_text, is_text_element};
use crate::diagnostics::{Diagnostic, Result, Source, SourceSpan};
use crate::face::svg::{
    Cascade, IdMap, collect_ids, get_box_id, get_href, get_name, iter_references,
};
use crate::face::template::annotations;
use crate::face::template::field_names::collect_local_names;
use crate::face::template::label::Binding;
use crate::face::template::page::PageObject;
use crate::face::template::tags::{TagTable, has_token};
use crate::strings::escape_xml;

pub(crate) struct RewriteOptions<'a> {
    /// Labels are bindings, as opposed to plain names.
    pub has_labels: bool,
    /// Other files may refer to any id.
    pub exports_ids: bool,
    /// The id or label of the element that is the page.
    pub object: Option<&'a str>,
}

#[derive(Default)]
pub(crate) struct RewrittenDocument {
    /// With a token for each tag.
    pub markup: String,
    pub links: Vec<String>,
    pub has_external_clones: bool,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) struct Rewriter<'a, 'input> {
    source: &'a Arc<Source>,
    /// The text that was parsed. It has the line numbers of `source`, but not its offsets.
    parsed_source: Arc<Source>,
    referenced_ids: HashSet<&'a str>,
    pub tags: &'a mut TagTable,
    pub cascade: Cascade<'a>,
    pub ids: IdMap<'a, 'input>,
    /// The elements that have a text as a child.
    pub text_parents: HashSet<NodeId>,
    pub stale_spans: HashSet<NodeId>,
    pub dynamic_text_references: HashSet<&'a str>,
    /// A reference holds a placeholder, so any id may be referenced.
    pub has_dynamic_references: bool,
    pub has_labels: bool,
    pub object: Option<PageObject<'a, 'input>>,
    /// The number of open `{% for %}` blocks. An id inside one is not a layer name.
    pub loop_depth: isize,
    /// The number of nested clones that are being expanded.
    pub clone_depth: usize,
    /// The number of flows around the current element.
    pub flow_depth: usize,
    /// The number of elements around the current one that have `data-shrink`.
    pub shrink_depth: usize,
    /// The rank by position of each child of a labelled flow.
    pub flow_orders: HashMap<NodeId, usize>,
    /// The values of `data-box`, without their `#`.
    pub box_ids: Vec<&'a str>,
    /// The variables that the template assigns.
    pub local_names: HashSet<String>,
    pub output: RewrittenDocument,
}

impl<'a, 'input> Rewriter<'a, 'input> {
    pub(crate) fn new(
        document: &'a Document<'input>,
        source: &'a Arc<Source>,
        options: RewriteOptions,
        tags: &'a mut TagTable,
    ) -> Result<Self> {
        let ids = collect_ids(document);
        // A clone of a text is expanded, so it keeps no reference.
        let referrers = document
            .descendants()
            .filter(|node| get_cloned_text(*node, &ids).is_none());
        let mut referenced_ids: HashSet<_> = referrers.flat_map(iter_references).collect();
        if options.exports_ids {
            referenced_ids.extend(ids.keys());
        }
        let is_dynamic_clone =
            |node: Node| get_name(node) == "use" && get_href(node).is_some_and(has_token);
        let texts = document.descendants().filter(|node| is_text_element(*node));
        Ok(Self {
            text_parents: texts.filter_map(|text| Some(text.parent()?.id())).collect(),
            stale_spans: collect_stale_spans(document),
            dynamic_text_references: collect_dynamic_text_references(document),
            parsed_source: Source::new("", document.input_text()),
            cascade: Cascade::new(document),
            has_dynamic_references: referenced_ids.iter().any(|id| has_token(id))
                || document.descendants().any(is_dynamic_clone),
            has_labels: options.has_labels,
            object: options
                .object
                .map(|name| PageObject::find_by_name(document, source, name))
                .transpose()?,
            loop_depth: 0,
            clone_depth: 0,
            flow_depth: 0,
            shrink_depth: 0,
            flow_orders: HashMap::new(),
            box_ids: document.descendants().filter_map(get_box_id).collect(),
            local_names: collect_local_names(tags.iter().map(|tag| tag.text.as_str())),
            output: RewrittenDocument::default(),
            source,
            referenced_ids,
            tags,
            ids,
        })
    }

    pub(crate) fn get_line(&self, node: Node) -> usize {
        self.parsed_source.get_line_number(node.range().start)
    }

    pub(crate) fn get_span(&self, node: Node) -> SourceSpan {
        self.source.get_line_span(self.get_line(node))
    }

    /// Whether a reference without a placeholder points at `node`.
    pub(crate) fn is_statically_referenced(&self, node: Node) -> bool {
        node.attribute("id")
            .is_some_and(|id| self.referenced_ids.contains(id))
    }

    pub(crate) fn may_be_referenced(&self, node: Node) -> bool {
        let is_flow_box = || {
            Binding::from_element(node)
                .get_attribute(annotations::LABELLED_BOX)
                .is_some()
        };
        self.is_statically_referenced(node)
            || self.flow_depth > 0 && is_flow_box()
            || self.has_dynamic_references && node.has_attribute("id")
    }

    /// Whether removing `node` could affect another element.
    pub(crate) fn contains_dependency(&self, node: Node) -> bool {
        node.descendants()
            .any(|descendant| get_name(descendant) == "style" || self.may_be_referenced(descendant))
    }

    /// Replaces the tags in `code`, which came from a label or attribute of `node`, with tokens.
    pub(crate) fn tokenize_code(&mut self, code: &str, node: Node) -> Result<String> {
        self.tags.extract_from_value(code, &self.get_span(node))
    }

    pub(crate) fn write_markup(&mut self, markup: &str) {
        self.output.markup.push_str(markup);
    }

    pub(crate) fn write_attribute(&mut self, name: &str, value: &str) {
        self.output
            .markup
            .extend([" ", name, "=\"", &escape_xml(value), "\""]);
    }

    /// Writes an attribute whose value is template code.
    pub(crate) fn write_dynamic_attribute(
        &mut self,
        name: &str,
        code: &str,
        node: Node,
    ) -> Result<()> {
        let value = self.tokenize_code(code, node)?;
        self.write_attribute(name, &value);
        Ok(())
    }
}
