//! The typed form of one page, in document order.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Rect, Size};

use super::image_crop::ImageCrop;
use crate::diagnostics::{Report, SourceSpan};
use crate::drawing::Node;
use crate::face::flow::{FlowArea, FlowStyle};
use crate::face::image::ImageAsset;
use crate::geometry::Length;
use crate::text::{StyledText, TextArea};

pub(crate) struct InstantiatedTemplate<'a> {
    pub nodes: Vec<PageNode<'a>>,
    pub properties: PageProperties<'a>,
}

pub(crate) struct PageProperties<'a> {
    /// The size of an SVG image, which is clipped at its edges. A face is not, because it has bleed.
    pub clip_size: Option<Size>,
    pub current_color: &'a str,
    /// It has a gradient or a pattern, which may be fitted to the bounds of a text.
    pub has_paint_servers: bool,
    pub has_style_rules: bool,
    /// resvg will draw the whole page.
    pub is_for_resvg: bool,
}

pub(crate) enum PageNode<'a> {
    /// SVG that usvg handles alone. Concatenated, these parts are well-formed.
    Markup(&'a str),
    /// A static fragment, in the coordinates of its parent element.
    Fragment(Node),
    Image(ImageElement<'a>),
    Text(Box<TextNode<'a>>),
    Shape(ShapeElement<'a>),
    Flow(Box<FlowElement<'a>>),
}

pub(crate) struct ImageElement<'a> {
    /// `image` or `feImage`.
    pub name: &'a str,
    /// All except `href`.
    pub attributes: Vec<(&'a str, &'a str)>,
    pub image: Arc<ImageAsset>,
    /// A missing width or height follows from the image's own size.
    pub bounds: Rect,
    pub crop: Option<ImageCrop>,
    /// To the units of the outermost flow, if a flow may resize it.
    pub to_flow: Option<Affine>,
}

/// A shape that a flow may resize, or the start tag of such an `<svg>` element.
pub(crate) struct ShapeElement<'a> {
    pub node: roxmltree::Node<'a, 'a>,
    pub markup: &'a str,
    /// In its own units, as are the corner radii of a rectangle.
    pub outline: BezPath,
    pub corner_radii: Size,
    pub to_flow: Affine,
}

pub(crate) struct TextNode<'a> {
    pub element: TextElement<'a>,
    /// To the units of the outermost flow, if it is in one.
    pub to_flow: Affine,
    /// Identifies a text that has `data-shrink="uniform"`, on every piece.
    pub uniform_key: Option<u64>,
}

/// A group that has `data-flow`. Its geometry is in the units of the outermost flow.
pub(crate) struct FlowElement<'a> {
    pub start_tag: &'a str,
    pub style: FlowStyle,
    /// `None` for a nested flow without a box, which is laid out as a part of its parent.
    pub area: Option<FlowArea>,
    /// From the group's own units.
    pub to_flow: Affine,
    /// The length on paper of one unit.
    pub paper_unit: Length,
    pub span: SourceSpan,
    /// In painting order.
    pub children: Vec<FlowChild<'a>>,
}

pub(crate) struct FlowChild<'a> {
    pub role: FlowRole,
    pub nodes: Vec<PageNode<'a>>,
    pub style: FlowStyle,
    /// Items are placed in ascending order, and then in document order.
    pub order: usize,
    /// The bounds of its shapes and images.
    pub drawn_bounds: Option<Rect>,
    pub resize_mode: ResizeMode,
}

impl<'a> FlowChild<'a> {
    /// The text or the flow that this child stands for.
    pub(crate) fn get_content(&self) -> Option<&PageNode<'a>> {
        self.nodes.iter().rfind(|node| match self.role {
            FlowRole::Text => matches!(node, PageNode::Text(_)),
            FlowRole::Flow => matches!(node, PageNode::Flow(_)),
            _ => false,
        })
    }

    /// Whether it is an item that is not blank.
    pub(crate) fn takes_space(&self) -> bool {
        match self.get_content() {
            Some(PageNode::Text(text)) => !text.element.content.paragraphs.is_empty(),
            Some(PageNode::Flow(flow)) => flow.children.iter().any(Self::takes_space),
            _ => matches!(self.role, FlowRole::Graphic | FlowRole::UnsizedImage),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FlowRole {
    /// It is not laid out, as a gradient is not.
    Definition,
    Box,
    Background,
    /// Its nodes hold one text, which is wrapped.
    Text,
    /// Its nodes hold one flow.
    Flow,
    /// Any other item: a shape, an image or a plain group.
    Graphic,
    /// An image without a width and a height.
    UnsizedImage,
}

/// How a graphic takes a size other than the one that it was drawn at.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ResizeMode {
    /// It is scaled as a whole, and keeps its proportions.
    Uniform,
    /// Its shapes are resized, and keep their corners and strokes.
    Geometry,
    /// Like `Geometry`, but its units are stretched too, so that a gradient or a filter's region follows.
    GeometryAndUnits,
}

pub(crate) struct TextElement<'a> {
    pub content: StyledText<'a>,
    pub area: TextArea,
    /// The length on paper of one of the text's units.
    pub unit: Length,
    pub min_font_size: Length,
    /// For a static text, which is omitted if it lies off the page: the transform to the page, and its size.
    pub page_space: Option<(Affine, Size)>,
    /// The problems with its icons and attributes, which count only if it is on the page.
    pub report: Report,
    pub properties: TextProperties<'a>,
}

/// What a text keeps through layout.
pub(crate) struct TextProperties<'a> {
    pub span: SourceSpan,
    /// The fields that its placeholders print, if it has any placeholders.
    pub field_names: Option<&'a str>,
    pub id: Option<&'a str>,
    pub transform: Option<&'a str>,
    pub transform_origin: Option<&'a str>,
    /// CSS declarations.
    pub paint: String,
    /// Indexed by `InlineIcon::id`.
    pub icons: Vec<Arc<ImageAsset>>,
    pub is_in_clip_path: bool,
    /// resvg may draw it, under a filter, a mask or a complex clip.
    pub is_under_effect: bool,
    /// It is drawn through a reference, as in a `<symbol>` or a `<pattern>`.
    pub is_referenced: bool,
}
