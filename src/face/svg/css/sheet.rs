//! The rules of a document's style sheets, indexed so that an element is tested only against those it may match.

use std::collections::HashMap;

use roxmltree::{Document, Node};
use simplecss::{
    AttributeOperator, Declaration, PseudoClass, Selector, SelectorToken, SelectorTokenizer,
    StyleSheet,
};

use super::syntax::parse_rules;
use crate::face::svg::element::get_name;

struct IndexedSelector<'a> {
    /// `None` is `:root`, which simplecss does not know.
    selector: Option<Selector<'a>>,
    specificity: [u8; 3],
    /// A class or an id that each matching element has.
    key: Option<&'a str>,
    block_index: usize,
}

#[derive(Default)]
pub(crate) struct RuleSet<'a> {
    sources: Vec<&'a str>,
    blocks: Vec<Vec<Declaration<'a>>>,
    /// In ascending precedence.
    selectors: Vec<IndexedSelector<'a>>,
    indices_by_key: HashMap<Option<&'a str>, Vec<usize>>,
}

impl<'a> RuleSet<'a> {
    pub(crate) fn new(document: &'a Document) -> Self {
        let is_css = |kind: &str| kind.is_empty() || kind.eq_ignore_ascii_case("text/css");
        let sources = document
            .descendants()
            .filter(|node| get_name(*node) == "style" && node.attribute("type").is_none_or(is_css))
            .filter_map(|node| node.text());
        let mut rules = Self {
            sources: sources.collect(),
            ..Self::default()
        };
        for mut rule in rules.sources.iter().flat_map(|source| parse_rules(source)) {
            rule.declarations
                .retain(|declaration| !declaration.value.is_empty());
            if !rule.declarations.is_empty() {
                let parse = |text| parse_selector(text, rules.blocks.len());
                rules
                    .selectors
                    .extend(rule.selectors.into_iter().filter_map(parse));
                rules.blocks.push(rule.declarations);
            }
        }
        rules.selectors.sort_by_key(|selector| selector.specificity);
        for (index, selector) in rules.selectors.iter().enumerate() {
            rules
                .indices_by_key
                .entry(selector.key)
                .or_default()
                .push(index);
        }
        rules
    }

    pub(crate) fn get_selector_count(&self) -> usize {
        self.selectors.len()
    }

    pub(crate) fn iter_declarations(&self) -> impl Iterator<Item = &Declaration<'a>> {
        self.blocks.iter().flatten()
    }

    /// Whether usvg's parser finds the same rules.
    pub(crate) fn is_readable_by_usvg(&self) -> bool {
        let mut sheet = StyleSheet::new();
        for source in &self.sources {
            sheet.parse_more(source);
        }
        let blocks = self
            .selectors
            .iter()
            .map(|selector| &self.blocks[selector.block_index]);
        blocks.eq(sheet.rules.iter().map(|rule| &rule.declarations))
    }

    /// The declarations of the rules that match `node`, by specificity and then in source order.
    pub(crate) fn list_declarations(&self, node: Node) -> Vec<Declaration<'a>> {
        if self.selectors.is_empty() {
            return Vec::new();
        }
        let classes = node.attribute("class").unwrap_or_default().split(' ');
        let keys = classes.chain(node.attribute("id")).map(Some).chain([None]);
        let mut indices = Vec::<usize>::new();
        for key in keys {
            indices.extend(self.indices_by_key.get(&key).into_iter().flatten());
        }
        indices.sort_unstable();
        indices.dedup();
        indices
            .into_iter()
            .map(|index| &self.selectors[index])
            .filter(|indexed| match &indexed.selector {
                Some(selector) => selector.matches(&SelectorTarget(node)),
                None => node == node.document().root_element(),
            })
            .flat_map(|indexed| self.blocks[indexed.block_index].iter().copied())
            .collect()
    }
}

fn parse_selector(text: &str, block_index: usize) -> Option<IndexedSelector<'_>> {
    if matches!(text, ":root" | "svg:root") {
        let specificity = [0, 1, text.starts_with("svg").into()];
        return Some(IndexedSelector {
            selector: None,
            specificity,
            key: None,
            block_index,
        });
    }
    let selector = Selector::parse(text)?;
    let mut key = None;
    for token in SelectorTokenizer::from(text).map_while(Result::ok) {
        match token {
            SelectorToken::ClassSelector(name) | SelectorToken::IdSelector(name) => {
                key = Some(name)
            }
            SelectorToken::DescendantCombinator
            | SelectorToken::ChildCombinator
            | SelectorToken::AdjacentCombinator => key = None,
            _ => {}
        }
    }
    Some(IndexedSelector {
        specificity: selector.specificity(),
        selector: Some(selector),
        key,
        block_index,
    })
}

struct SelectorTarget<'a, 'input>(Node<'a, 'input>);

impl simplecss::Element for SelectorTarget<'_, '_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.prev_sibling_element().map(Self)
    }

    fn has_local_name(&self, name: &str) -> bool {
        get_name(self.0) == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        self.0
            .attribute(name)
            .is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass<'_>) -> bool {
        class == PseudoClass::FirstChild && self.prev_sibling_element().is_none()
    }
}
