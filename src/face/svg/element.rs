//! Accessors and predicates for a single SVG element.

use roxmltree::Node;

pub(crate) const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";
pub(crate) const XLINK_NAMESPACE: &str = "http://www.w3.org/1999/xlink";
/// With the value `ignore`, a change in the element alone causes no reprint.
pub(crate) const DIFF_ATTRIBUTE: &str = "data-diff";

/// The local name of `node`, which is empty unless it is an element.
pub(crate) fn get_name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub(crate) fn get_href<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attribute("href")
        .or_else(|| node.attribute((XLINK_NAMESPACE, "href")))
}

/// The id in `href="#id"`.
pub(crate) fn get_href_id<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    get_href(node)?.strip_prefix('#')
}

/// The id in `data-box="#id"`. It may also be bare, or in `url()`.
pub(crate) fn get_box_id<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    let reference = node.attribute("data-box")?;
    parse_url_id(reference).or(Some(reference.trim().trim_start_matches('#')))
}

/// The path and the id in `<use href="file.svg#id">`. The id is empty if the whole file is the target.
pub(crate) fn get_external_target<'a>(node: Node<'a, '_>) -> Option<(String, &'a str)> {
    if get_name(node) != "use" {
        return None;
    }
    let href = get_href(node)?.trim();
    let (path, id) = href.split_once('#').unwrap_or((href, ""));
    let extension = path.rsplit_once('.')?.1.to_ascii_lowercase();
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    matches!(extension.as_str(), "svg" | "svgz").then(|| (path.into_owned(), id))
}

/// The id in `url(#id)`.
pub(crate) fn parse_url_id(value: &str) -> Option<&str> {
    let url = value.split_once("url(")?.1.split_once(')')?.0;
    url.trim().trim_matches(['"', '\'']).strip_prefix('#')
}

/// The character data in and below `node`.
pub(crate) fn iter_text<'a>(node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    node.descendants()
        .filter(Node::is_text)
        .filter_map(|text| text.text())
}

/// Whether `node` is rendered only where another element refers to it.
pub(crate) fn is_definition(node: Node) -> bool {
    matches!(
        get_name(node),
        "defs" | "symbol" | "clipPath" | "mask" | "pattern" | "marker" | "filter"
    )
}

/// Whether `node` draws something where it stands, or groups elements that do.
pub(crate) fn is_graphics_element(node: Node) -> bool {
    matches!(
        get_name(node),
        "g" | "a"
            | "switch"
            | "svg"
            | "use"
            | "text"
            | "flowRoot"
            | "image"
            | "path"
            | "rect"
            | "circle"
            | "ellipse"
            | "line"
            | "polyline"
            | "polygon"
    )
}

/// Whether `node` shows an image that is not an element of its own document.
pub(crate) fn is_external_image(node: Node) -> bool {
    matches!(get_name(node), "image" | "feImage") && get_href_id(node).is_none()
}
