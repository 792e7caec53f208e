//! A page after layout, in painting order.

use std::borrow::Cow;

use kurbo::Rect;

use crate::drawing::Node;
use crate::face::instance::{ImageElement, PageProperties, TextProperties};
use crate::face::rendered::TextSize;
use crate::text::TextItem;

pub(crate) struct FaceLayout<'a> {
    pub nodes: Vec<LayoutNode<'a>>,
    pub properties: &'a PageProperties<'a>,
    pub text_sizes: Vec<TextSize>,
}

pub(crate) enum LayoutNode<'a> {
    /// SVG that usvg handles alone. Concatenated, these parts are well-formed.
    Markup(Cow<'a, str>),
    /// A static fragment, in the coordinates of its parent element.
    Fragment(&'a Node),
    Image {
        element: &'a ImageElement<'a>,
        /// The box that a flow gave it, in its own units.
        resized_bounds: Option<Rect>,
    },
    Text(TextLayout<'a>),
}

pub(crate) struct TextLayout<'a> {
    pub items: Vec<TextItem>,
    /// The paint declarations of the spans, by style index.
    pub span_paints: Vec<&'a str>,
    /// Its box, or else the bounds of its items, in the units of the outermost flow.
    pub flow_bounds: Option<Rect>,
    /// An `overflow` error covers it.
    pub has_overflow: bool,
    /// The box that a draft frames in red, because the text overflows it.
    pub overflow_mark: Option<Rect>,
    pub properties: &'a TextProperties<'a>,
}
