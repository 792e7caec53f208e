//! References between the elements of one document.

use std::collections::{HashMap, HashSet};

use roxmltree::{Document, Node};

use super::element::{get_box_id, get_href_id, get_name, parse_url_id};
use super::style::Declarations;
use crate::diagnostics::Result;
use crate::limits;

/// usvg breaks a cycle by itself, and a shape may be clipped by its own clone, so small cycles are valid.
const MAX_IDS_IN_CYCLES: usize = 4 * limits::MAX_NESTING_DEPTH;

pub(crate) type IdMap<'a, 'input> = HashMap<&'a str, Node<'a, 'input>>;

/// Indexes the elements of `document` by id. The first element with a duplicate id wins.
pub(crate) fn collect_ids<'a, 'input>(document: &'a Document<'input>) -> IdMap<'a, 'input> {
    document
        .descendants()
        .rev()
        .filter_map(|node| Some((node.attribute("id")?, node)))
        .collect()
}

/// The ids that the attributes of `node`, or its rules if it is a style sheet, refer to.
pub(crate) fn iter_references<'a>(node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    let style_sheet = node.text().filter(|_| get_name(node) == "style");
    let values = node
        .attributes()
        .map(|attribute| attribute.value())
        .chain(style_sheet);
    // Path data can be long, and `contains` is far faster than a search for a string.
    let url_ids = values
        .filter(|value| value.contains('('))
        .flat_map(|value| {
            value
                .match_indices("url(")
                .filter_map(|(offset, _)| parse_url_id(&value[offset..]))
        });
    url_ids.chain(get_href_id(node)).chain(get_box_id(node))
}

/// Whether `declarations` apply a filter, a mask or a complex clip, which only resvg can draw.
pub(crate) fn has_effect(declarations: &Declarations, ids: &IdMap) -> bool {
    let is_set = |property| {
        declarations
            .get_value(property)
            .is_some_and(|value| value != "none")
    };
    let clip = declarations
        .get_value("clip-path")
        .and_then(parse_url_id)
        .and_then(|id| ids.get(id));
    is_set("filter") || is_set("mask") || clip.is_some_and(|clip| !is_simple_clip(*clip))
}

/// Whether `clip` is one shape, which needs no resvg.
pub(crate) fn is_simple_clip(clip: Node) -> bool {
    let is_clipped = |node: Node| {
        node.attributes().any(|attribute| {
            attribute.name() == "clip-path" || attribute.value().contains("clip-path")
        })
    };
    clip.children().filter(Node::is_element).take(2).count() == 1
        && clip
            .descendants()
            .all(|node| get_name(node) != "text" && !is_clipped(node))
        && clip.attribute("clipPathUnits") != Some("objectBoundingBox")
}

/// Rejects a chain of references that would overflow the stack, since usvg follows it by recursion.
pub(crate) fn reject_long_reference_chains(document: &Document) -> Result<()> {
    if document.descendants().filter(Node::is_element).count() <= limits::MAX_NESTING_DEPTH {
        return Ok(());
    }
    let mut frontier: HashSet<&str> = document.descendants().flat_map(iter_references).collect();
    if frontier.len() <= limits::MAX_NESTING_DEPTH {
        return Ok(());
    }
    let ids = collect_ids(document);
    let list_targets = |id| {
        ids.get(id)
            .into_iter()
            .flat_map(Node::descendants)
            .flat_map(iter_references)
            .collect()
    };
    let edges: HashMap<&str, Vec<&str>> =
        frontier.iter().map(|id| (*id, list_targets(id))).collect();
    // Each step removes the start of every chain. The ids that never go are in or below a cycle.
    for _ in 0..limits::MAX_NESTING_DEPTH {
        let next: HashSet<&str> = frontier.iter().flat_map(|id| &edges[id]).copied().collect();
        if next.len() == frontier.len() && frontier.len() <= MAX_IDS_IN_CYCLES {
            return Ok(());
        }
        frontier = next;
    }
    Err(limits::create_limit_error(
        "clips, masks or clones refer to one another in too long a chain",
        limits::MAX_NESTING_DEPTH,
    ))
}
