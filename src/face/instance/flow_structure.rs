//! Finds the part that each element of a filled-in template plays in a flow.
//!
//! Drawing programs wrap objects in groups of their own, so a group with one child stands for that child.

use roxmltree::Node;

use crate::face::svg::{CoordinateSpace, get_name, is_graphics_element};
use crate::face::template::annotations;

pub(super) fn is_flow(node: Node) -> bool {
    node.has_attribute(annotations::FLOW) && get_name(node) == "g"
}

/// `item`, and then each element that it stands for. The last is its content.
pub(super) fn iter_wrapped_elements<'a>(item: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    std::iter::successors(Some(item), |group| get_wrapped_child(*group))
}

fn get_wrapped_child<'a>(group: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
    if get_name(group) != "g" || is_flow(group) {
        return None;
    }
    let mut children = group.children().filter(|child| is_graphics_element(*child));
    // An image's frame ends with the shape that the designer drew.
    let last_child = children.next_back()?;
    (group.has_attribute(annotations::IMAGE_FRAME) || children.next().is_none())
        .then_some(last_child)
}

/// Whether `node` is the content of an item of a flow, and is neither rotated nor mirrored in it.
pub(super) fn is_upright_item(mut node: Node) -> bool {
    let is_upright = |node: Node| {
        let transform = CoordinateSpace::default().read_transform(node);
        transform.is_some_and(|transform| {
            let [a, b, c, d, ..] = transform.as_coeffs();
            a > 0.0 && d > 0.0 && b.abs() + c.abs() < a * 1e-6
        })
    };
    while let Some(parent) = node.parent_element() {
        if is_flow(parent) {
            return is_upright(node);
        }
        if get_name(parent) != "g"
            || parent
                .children()
                .any(|sibling| sibling != node && is_graphics_element(sibling))
            || !is_upright(node)
        {
            return false;
        }
        node = parent;
    }
    false
}

/// Whether a flow gives `text` its box.
pub(super) fn is_flow_text(text: Node) -> bool {
    is_upright_item(text) && text.descendants().all(|node| get_name(node) != "textPath")
}
