//! Classifies the elements of a document as a drawing program saved it.

use roxmltree::Node;

use crate::face::svg::{IdMap, SVG_NAMESPACE, get_href_id, get_name, iter_text};

const NON_RENDERING_ELEMENTS: [&str; 12] = [
    "metadata",
    "title",
    "desc",
    "script",
    "animate",
    "animateTransform",
    "animateMotion",
    "set",
    "view",
    "font",
    "color-profile",
    "flowRegion",
];

pub(crate) fn is_shape(node: Node) -> bool {
    matches!(
        get_name(node),
        "rect" | "circle" | "ellipse" | "path" | "polygon" | "polyline"
    )
}

pub(crate) fn is_text_element(node: Node) -> bool {
    matches!(get_name(node), "text" | "flowRoot")
}

pub(crate) fn has_parent_named(node: Node, name: &str) -> bool {
    node.parent_element()
        .is_some_and(|parent| get_name(parent) == name)
}

pub(crate) fn is_non_rendering(node: Node) -> bool {
    NON_RENDERING_ELEMENTS.contains(&get_name(node))
}

/// Whether `node` is private to a drawing program.
pub(crate) fn is_editor_data(node: Node) -> bool {
    // Illustrator stores its own data in a `foreignObject`, and Figma blurs the background with an empty one.
    let is_empty = || {
        iter_text(node).all(|text| text.trim().is_empty())
            && node.descendants().all(|child| get_name(child) != "img")
    };
    node.tag_name()
        .namespace()
        .is_some_and(|namespace| namespace != SVG_NAMESPACE)
        || get_name(node) == "foreignObject" && (has_parent_named(node, "switch") || is_empty())
}

/// The target of `node`, if it is a `<use>` that a copy of its target can replace.
pub(crate) fn get_clone_target<'a, 'input>(
    node: Node,
    ids: &IdMap<'a, 'input>,
) -> Option<Node<'a, 'input>> {
    if get_name(node) != "use" || has_parent_named(node, "clipPath") {
        return None;
    }
    ids.get(get_href_id(node)?)
        .copied()
        .filter(|target| !matches!(get_name(*target), "symbol" | "svg"))
}

/// Like [`get_clone_target`], if the target is or contains a text.
pub(crate) fn get_cloned_text<'a, 'input>(
    node: Node,
    ids: &IdMap<'a, 'input>,
) -> Option<Node<'a, 'input>> {
    get_clone_target(node, ids).filter(|target| target.descendants().any(is_text_element))
}
