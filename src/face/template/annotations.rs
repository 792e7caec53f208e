//! The attributes that preparation adds to elements, and their readers.
//!
//! MiniJinja produces text, so attributes are the only way to carry facts about an element through it.

use std::fmt;

use kurbo::{BezPath, Rect};
use roxmltree::Node;

use crate::face::svg::parse_path;

/// The source line of a text, an image or an element that needs validation.
pub(super) const LINE: &str = "data-line";
/// On a text that has placeholders: the fields that they print.
pub(super) const FIELD_NAMES: &str = "data-filled";
/// On a text: the outline of its `flowRegion`.
pub(super) const FLOW_REGION: &str = "data-frame";
/// On a span: it starts a paragraph.
pub(super) const PARAGRAPH: &str = "data-paragraph";
/// On an image: the index of its `href` in the template's links.
pub(super) const LINK: &str = "data-link";
/// The element's attributes hold placeholders, so they are not validated yet.
pub(super) const UNVALIDATED: &str = "data-unchecked";
/// On an empty element: the index of the static fragment that it replaces.
pub(super) const FRAGMENT: &str = "data-static-fragment";

/// On an image: the values of the fields that hold its focus and its zoom.
pub(crate) const FIELD_FOCUS: &str = "data-field-focus";
pub(crate) const FIELD_ZOOM: &str = "data-field-zoom";
/// On a group: it holds a labelled shape and the image that fills it.
pub(crate) const IMAGE_FRAME: &str = "data-image-frame";
/// On a text under `data-shrink`: a number that no other text of the template has.
pub(crate) const TEXT_INDEX: &str = "data-text-index";
/// On a child of a flow: its label makes it the flow's box.
pub(crate) const LABELLED_BOX: &str = "data-flow-box";
/// On an element: `data-box` may refer to it, so its position on the page matters.
pub(super) const BOX_TARGET: &str = "data-box-target";
/// On a child of a labelled flow: its rank by position.
pub(super) const FLOW_ORDER: &str = "data-flow-order";
/// On a flow: its [`DrawnExtent`].
pub(super) const DRAWN_EXTENT: &str = "data-drawn-extent";

// A template may write these itself, and a label stands for them.
pub(crate) const FLOW: &str = "data-flow";
pub(crate) const BOX: &str = "data-box";
pub(crate) const BACKGROUND: &str = "data-background";
pub(crate) const SHRINK: &str = "data-shrink";

/// Where the children of a flow were drawn, in its units. It omits geometry that holds a placeholder.
pub(crate) struct DrawnExtent {
    pub background: Option<Rect>,
    /// The bounds of its shapes, images and text boxes.
    pub shapes: Option<Rect>,
    /// The bounds of the children that hold a text without a box.
    pub text_anchors: Option<Rect>,
}

impl fmt::Display for DrawnExtent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for bounds in [self.background, self.shapes, self.text_anchors] {
            if let Some(Rect { x0, y0, x1, y1 }) = bounds {
                write!(formatter, "{x0} {y0} {x1} {y1}")?;
            }
            formatter.write_str("/")?;
        }
        Ok(())
    }
}

pub(crate) fn get_drawn_extent(flow: Node) -> DrawnExtent {
    let mut parts = flow.attribute(DRAWN_EXTENT).unwrap_or_default().split('/');
    let mut read_bounds = || {
        let mut numbers = parts.next()?.split(' ').map_while(|text| text.parse().ok());
        Some(Rect::new(
            numbers.next()?,
            numbers.next()?,
            numbers.next()?,
            numbers.next()?,
        ))
    };
    DrawnExtent {
        background: read_bounds(),
        shapes: read_bounds(),
        text_anchors: read_bounds(),
    }
}

pub(crate) fn get_flow_order(node: Node) -> Option<usize> {
    node.attribute(FLOW_ORDER)?.parse().ok()
}

/// Whether layout needs `node` in its place in the document, so that no fragment may hold it.
pub(super) fn is_needed_by_flow(node: Node) -> bool {
    node.has_attribute(FLOW) || node.has_attribute(BOX_TARGET)
}

pub(crate) fn get_line(node: Node) -> Option<usize> {
    node.attribute(LINE)?.parse().ok()
}

/// The fields that fill a text, joined for a message. It is empty if its placeholders name none.
pub(crate) fn get_field_names<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attribute(FIELD_NAMES)
}

pub(crate) fn get_flow_region(node: Node) -> Option<BezPath> {
    parse_path(node.attribute(FLOW_REGION)?)
}

pub(crate) fn is_paragraph_start(node: Node) -> bool {
    node.has_attribute(PARAGRAPH)
}

pub(crate) fn get_link_index(node: Node) -> Option<usize> {
    node.attribute(LINK)?.parse().ok()
}

pub(crate) fn needs_validation(node: Node) -> bool {
    node.has_attribute(UNVALIDATED)
}

pub(crate) fn get_fragment_index(node: Node) -> Option<usize> {
    node.attribute(FRAGMENT)?.parse().ok()
}
