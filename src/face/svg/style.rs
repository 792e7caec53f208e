//! The CSS cascade: the properties that an element declares through attributes, style sheets and `style`.

use roxmltree::{Document, Node};

use super::css::{RuleSet, parse_declarations};

/// Prefixes of the properties that decide how a shape is painted, directly or through `var()`.
const PAINT_PROPERTIES: [&str; 13] = [
    "--",
    "fill",
    "stroke",
    "color",
    "opacity",
    "paint-order",
    "visibility",
    "filter",
    "mask",
    "clip-",
    "mix-blend-mode",
    "isolation",
    "transform-origin",
];

/// Property names and values, in ascending precedence.
pub(crate) struct Declarations<'a>(pub Vec<(&'a str, &'a str)>);

impl<'a> Declarations<'a> {
    pub(crate) fn get_value(&self, property: &str) -> Option<&'a str> {
        self.0
            .iter()
            .rev()
            .find(|(name, _)| *name == property)
            .map(|(_, value)| value.trim())
    }

    pub(crate) fn is_display_none(&self) -> bool {
        self.get_value("display") == Some("none")
    }

    /// Formats the paint properties as the value of a `style` attribute.
    pub(crate) fn format_paint(&self) -> String {
        let is_paint = |name: &str| {
            PAINT_PROPERTIES
                .iter()
                .any(|prefix| name.starts_with(prefix))
        };
        self.0
            .iter()
            .filter(|(name, _)| is_paint(name))
            .flat_map(|(name, value)| [name, ":", value, ";"])
            .collect()
    }
}

/// The font size that wins among `declarations`, which are in ascending precedence.
pub(crate) fn find_font_size<'a>(
    declarations: impl DoubleEndedIterator<Item = (&'a str, &'a str)>,
) -> Option<&'a str> {
    declarations.rev().find_map(|(name, value)| match name {
        "font-size" => Some(value.trim()),
        "font" => Some(svgtypes::FontShorthand::from_str(value).ok()?.font_size),
        _ => None,
    })
}

/// The style sheets of a document.
pub(crate) struct Cascade<'a>(RuleSet<'a>);

impl<'a> Cascade<'a> {
    pub(crate) fn new(document: &'a Document) -> Self {
        Self(RuleSet::new(document))
    }

    pub(crate) fn has_rules(&self) -> bool {
        self.0.get_selector_count() > 0
    }

    /// The declarations of `node`. They include its attributes that are not properties.
    pub(crate) fn get_declarations(&self, node: Node<'a, '_>) -> Declarations<'a> {
        let attributes = node
            .attributes()
            .map(|attribute| (attribute.name(), attribute.value()));
        Declarations(attributes.chain(self.list_css_declarations(node)).collect())
    }

    /// The declarations of `node` from style sheets and its `style`, in ascending precedence.
    pub(crate) fn list_css_declarations(&self, node: Node<'a, '_>) -> Vec<(&'a str, &'a str)> {
        let mut css = self.0.list_declarations(node);
        css.extend(
            node.attribute("style")
                .into_iter()
                .flat_map(parse_declarations),
        );
        css.sort_by_key(|declaration| declaration.important);
        css.iter()
            .filter(|declaration| !declaration.value.is_empty())
            .map(|declaration| (declaration.name, declaration.value))
            .collect()
    }

    /// The font sizes that are declared from the root element down to `node`.
    pub(crate) fn list_font_sizes(&self, node: Node<'a, '_>) -> Vec<&'a str> {
        let elements = node.ancestors().filter(Node::is_element);
        let mut sizes: Vec<_> = elements
            .filter_map(|element| find_font_size(self.get_declarations(element).0.into_iter()))
            .collect();
        sizes.reverse();
        sizes
    }
}
