//! Splits large static parts off a template, so that each is parsed, drawn and stored only once.
//!
//! A fragment holds no placeholder and no text, and refers to none. Drawing the template with its
//! fragments in place gives the same pixels as drawing the original.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use kurbo::Affine;
use roxmltree::Node;

use super::annotations::{FRAGMENT, is_needed_by_flow};
use super::tags::has_token;
use crate::diagnostics::Source;
use crate::face::svg::css::is_custom_property;
use crate::face::svg::{
    Cascade, CoordinateSpace, DIFF_ATTRIBUTE, IdMap, SVG_NAMESPACE, collect_ids, get_href_id,
    get_name, has_effect, is_definition, iter_references,
};
use crate::strings::escape_xml;

/// A smaller fragment is faster to parse again than to store separately. Version 1 print records hash
/// the fragments' boundaries, so a change here makes their faces count as changed.
const MIN_FRAGMENT_BYTES: usize = 2000;
/// Resets the properties that a fragment's ancestors apply in the template itself.
const GROUP_EFFECT_RESET: &str = "opacity:1;clip-path:none;mix-blend-mode:normal;isolation:auto";

/// Adjacent elements that are the same on every piece.
pub(crate) struct StaticFragment {
    /// A document of the template's size that draws nothing else.
    pub markup: String,
    /// From that document's page to the coordinates of the fragment's parent element.
    pub from_page: Affine,
}

/// Elements by the offset of their start, which keeps them in document order.
type OrderedElements<'a, 'input> = BTreeMap<usize, Node<'a, 'input>>;

struct Replacement {
    end: usize,
    text: String,
}

struct FragmentExtractor<'a, 'input> {
    markup: &'input str,
    ids: IdMap<'a, 'input>,
    cascade: Cascade<'a>,
    style_elements: Vec<Node<'a, 'input>>,
    /// The ids in `href` attributes.
    cloned_ids: HashSet<&'a str>,
    /// The ids that no fragment may refer to.
    non_static_ids: HashSet<&'a str>,
    /// By the offset of their start in `markup`.
    replacements: BTreeMap<usize, Replacement>,
    fragments: Vec<StaticFragment>,
}

/// Replaces the static fragments of `markup` with annotated elements, and returns them.
pub(crate) fn extract_fragments(markup: &mut String, source: &Arc<Source>) -> Vec<StaticFragment> {
    let Some((remainder, fragments)) = split_markup(markup, source) else {
        return Vec::new();
    };
    *markup = remainder;
    fragments
}

fn split_markup(markup: &str, source: &Arc<Source>) -> Option<(String, Vec<StaticFragment>)> {
    // A template without placeholders is drawn only once anyway.
    if !has_token(markup) {
        return None;
    }
    let document = crate::svg::parse_svg(markup, source).ok()?;
    let root = document.root_element();
    let mut extractor = FragmentExtractor {
        markup,
        ids: collect_ids(&document),
        cascade: Cascade::new(&document),
        style_elements: root
            .descendants()
            .filter(|node| get_name(*node) == "style")
            .collect(),
        cloned_ids: root.descendants().filter_map(get_href_id).collect(),
        non_static_ids: HashSet::new(),
        replacements: BTreeMap::new(),
        fragments: Vec::new(),
    };
    // A dynamic reference or style sheet could reach into any fragment.
    if root.descendants().flat_map(iter_references).any(has_token)
        || root
            .descendants()
            .any(|node| matches!(get_name(node), "use" | "style") && extractor.is_dynamic(node))
    {
        return None;
    }
    // A definition that is moved would inherit other variables, unless only the root element declares them.
    let declares_variable = |node| {
        let declarations = extractor.cascade.list_css_declarations(node);
        declarations
            .iter()
            .any(|(name, _)| is_custom_property(name))
    };
    if markup.contains("var(")
        && root
            .descendants()
            .skip(1)
            .filter(Node::is_element)
            .any(declares_variable)
    {
        return None;
    }
    extractor.non_static_ids = extractor.collect_non_static_ids(root);
    // Every fragment holds the style sheets.
    if extractor
        .style_elements
        .iter()
        .any(|style| extractor.has_non_static_reference(*style))
    {
        return None;
    }
    extractor.visit_container(root);
    if extractor.fragments.is_empty() {
        return None;
    }
    let is_retained = |node: &Node| !extractor.is_replaced(*node);
    let definitions =
        extractor.collect_definitions(root.descendants().filter(is_retained), is_retained);
    let mut remainder = String::new();
    let mut offset = 0;
    for (start, replacement) in &extractor.replacements {
        remainder.extend([&markup[offset..*start], &replacement.text]);
        offset = replacement.end;
    }
    let tail = markup[offset..].strip_suffix("</svg>")?;
    remainder.extend([tail, &extractor.format_definitions(&definitions), "</svg>"]);
    Some((remainder, extractor.fragments))
}

impl<'a, 'input> FragmentExtractor<'a, 'input> {
    fn is_dynamic(&self, node: Node) -> bool {
        has_token(&self.markup[node.range()])
    }

    fn is_replaced(&self, node: Node) -> bool {
        let start = node.range().start;
        self.replacements
            .range(..=start)
            .next_back()
            .is_some_and(|(_, replacement)| start < replacement.end)
    }

    fn replace_element(&mut self, node: Node, text: String) {
        self.replacements.insert(
            node.range().start,
            Replacement {
                end: node.range().end,
                text,
            },
        );
    }

    /// The elements that `referrers` refer to, directly or not, except those for which `is_excluded` is true.
    fn collect_definitions(
        &self,
        referrers: impl Iterator<Item = Node<'a, 'input>>,
        is_excluded: impl Fn(&Node) -> bool,
    ) -> OrderedElements<'a, 'input> {
        let mut definitions = BTreeMap::new();
        let mut pending_ids: Vec<_> = referrers.flat_map(iter_references).collect();
        while let Some(id) = pending_ids.pop() {
            if let Some(node) = self.ids.get(id).filter(|node| !is_excluded(node))
                && definitions.insert(node.range().start, *node).is_none()
            {
                pending_ids.extend(node.descendants().flat_map(iter_references));
            }
        }
        definitions
    }

    /// The definitions that `elements` need, directly, by inheritance from `parent` or through a style sheet.
    fn collect_dependencies(
        &self,
        elements: &[Node<'a, 'input>],
        parent: Node<'a, 'input>,
    ) -> OrderedElements<'a, 'input> {
        let descendants = elements.iter().flat_map(|node| node.descendants());
        self.collect_definitions(
            descendants
                .chain(parent.ancestors())
                .chain(self.style_elements.iter().copied()),
            |_| false,
        )
    }

    fn format_definitions(&self, definitions: &OrderedElements) -> String {
        let content: String = definitions
            .values()
            .map(|node| &self.markup[node.range()])
            .collect();
        format!("<defs>{content}</defs>")
    }

    /// Extracts the fragments among the children of `parent`, if it is a static group without an effect.
    fn visit_container(&mut self, parent: Node<'a, 'input>) {
        let is_static_group = matches!(get_name(parent), "g" | "svg")
            && !parent
                .attributes()
                .any(|attribute| has_token(attribute.value()))
            && !is_needed_by_flow(parent)
            && !self.has_non_static_reference(parent)
            && !has_effect(&self.cascade.get_declarations(parent), &self.ids);
        let is_cloned = || {
            parent
                .attribute("id")
                .is_some_and(|id| self.cloned_ids.contains(id))
        };
        if !is_static_group || is_cloned() {
            return;
        }
        let Some(space) = CoordinateSpace::from_element(parent) else {
            return;
        };
        let mut static_run = Vec::new();
        for child in parent.children() {
            if is_definition(child)
                || matches!(
                    get_name(child),
                    "style" | "linearGradient" | "radialGradient"
                )
            {
                self.remove_definition(child);
            } else if child.is_element() && self.is_static(child) {
                static_run.push(child);
            } else {
                self.add_fragment(parent, space, &std::mem::take(&mut static_run));
                self.visit_container(child);
            }
        }
        self.add_fragment(parent, space, &static_run);
    }

    /// Removes a static definition. `split_markup` restores those that the remainder refers to.
    fn remove_definition(&mut self, node: Node<'a, 'input>) {
        if !self.is_dynamic(node)
            && node
                .descendants()
                .all(|descendant| get_name(descendant) != "style")
        {
            self.replace_element(node, String::new());
        } else if get_name(node) == "defs" {
            node.children()
                .filter(Node::is_element)
                .for_each(|child| self.remove_definition(child));
        }
    }

    /// Whether `root` holds no placeholder, text, flow, style sheet or object that comparisons ignore.
    fn is_static_subtree(&self, root: Node) -> bool {
        !self.is_dynamic(root)
            && root.descendants().all(|node| {
                !matches!(get_name(node), "text" | "style")
                    && !is_needed_by_flow(node)
                    && !node.has_attribute(DIFF_ATTRIBUTE)
            })
    }

    /// The referenced ids whose subtree is not static, or refers to such an id.
    fn collect_non_static_ids(&self, root: Node<'a, 'input>) -> HashSet<&'a str> {
        let referenced_ids: HashSet<_> = root.descendants().flat_map(iter_references).collect();
        let mut referrers = HashMap::<_, Vec<_>>::new();
        let mut pending_ids = Vec::new();
        for id in referenced_ids {
            let Some(node) = self.ids.get(id) else {
                continue;
            };
            for target in node.descendants().flat_map(iter_references) {
                referrers.entry(target).or_default().push(id);
            }
            if !self.is_static_subtree(*node) {
                pending_ids.push(id);
            }
        }
        let mut non_static_ids = HashSet::new();
        while let Some(id) = pending_ids.pop() {
            non_static_ids.insert(id);
            pending_ids.extend(referrers.remove(id).unwrap_or_default());
        }
        non_static_ids
    }

    fn has_non_static_reference(&self, node: Node) -> bool {
        iter_references(node).any(|id| self.non_static_ids.contains(id))
    }

    fn is_static(&self, root: Node) -> bool {
        self.is_static_subtree(root)
            && !root
                .descendants()
                .any(|node| self.has_non_static_reference(node))
    }

    fn add_fragment(
        &mut self,
        parent: Node<'a, 'input>,
        space: CoordinateSpace,
        elements: &[Node<'a, 'input>],
    ) {
        let body: String = elements
            .iter()
            .map(|node| &self.markup[node.range()])
            .collect();
        // A filter is slow to rasterize, however short its markup.
        let is_expensive = body.len() >= MIN_FRAGMENT_BYTES || body.contains("filter");
        if !is_expensive || space.to_page.determinant() == 0.0 {
            return;
        }
        let mut definitions = self.collect_dependencies(elements, parent);
        definitions.extend(
            self.style_elements
                .iter()
                .map(|style| (style.range().start, *style)),
        );
        // The ancestors are copied for their inherited properties and their transforms.
        let mut start_tags = String::new();
        let mut end_tags = String::new();
        for ancestor in parent.ancestors().filter(Node::is_element) {
            start_tags.insert_str(0, &format_ancestor_tag(ancestor));
            end_tags += &format!("</{}>", get_name(ancestor));
        }
        let markup = [
            start_tags,
            self.format_definitions(&definitions),
            body,
            end_tags,
        ]
        .concat();
        let mut replacement = format!(r#"<path {FRAGMENT}="{}"/>"#, self.fragments.len());
        for node in elements {
            self.replace_element(*node, std::mem::take(&mut replacement));
        }
        self.fragments.push(StaticFragment {
            markup,
            from_page: space.to_page.inverse(),
        });
    }
}

fn format_ancestor_tag(ancestor: Node) -> String {
    let attributes: String = ancestor
        .attributes()
        .filter(|attribute| attribute.name() != "style" && attribute.namespace().is_none())
        .map(|attribute| {
            format!(
                " {}=\"{}\"",
                attribute.name(),
                escape_xml(attribute.value())
            )
        })
        .collect();
    let style = ancestor
        .attribute("style")
        .map(|style| escape_xml(style.trim_end_matches([';', ' '])) + ";");
    let style = style.unwrap_or_default();
    format!(
        r#"<{} xmlns="{SVG_NAMESPACE}"{attributes} style="{style}{GROUP_EFFECT_RESET}">"#,
        get_name(ancestor)
    )
}
