//! Reads positions and outlines from the attributes of a normalized document.
//!
//! A result is `None` if an attribute cannot be parsed, as when it still holds a placeholder.

use kurbo::{Affine, BezPath, Ellipse, Line, Point, Rect, Shape, Size, Vec2};
use roxmltree::Node;
use svgtypes::{
    Align, AspectRatio, Length, LengthListParser, LengthUnit, SimplePathSegment, TransformOrigin,
    ViewBox,
};

use super::element::{get_name, is_definition};
use super::length::{convert_length, resolve_font_sizes};
use super::normalize::FONT_SIZES_ATTRIBUTE;
use crate::geometry::Outline;

/// The widest bleed that is expected, as a fraction of the page's shorter side.
const MAX_BLEED_RATIO: f64 = 0.06;

/// The viewport that an `<svg>` element establishes.
#[derive(Clone, Copy)]
pub(crate) struct Viewport {
    /// In the parent's units.
    pub size: Size,
    /// In the units used inside it.
    pub inner_size: Size,
    /// From inner units to the parent's.
    pub transform: Affine,
}

impl Viewport {
    /// `parent_size` is the inner size of the enclosing viewport. The root element has none.
    pub(crate) fn from_element(svg: Node, parent_size: Option<Size>) -> Option<Self> {
        let view_box = svg
            .attribute("viewBox")
            .and_then(|text| text.parse::<ViewBox>().ok());
        let percent_base = parent_size
            .or(view_box.map(|view| Size::new(view.w, view.h)))
            .unwrap_or_default();
        let read_side = |name, base| {
            resolve_length(svg, svg.attribute(name).unwrap_or("100%"), base)
                .filter(|side| *side > 0.0)
        };
        let mut size = Size::new(
            read_side("width", percent_base.width)?,
            read_side("height", percent_base.height)?,
        );
        let Some(view) = view_box else {
            return Some(Self {
                size,
                inner_size: size,
                transform: Affine::IDENTITY,
            });
        };
        // A root element with only one side takes the other from its aspect ratio.
        match (
            parent_size,
            svg.has_attribute("width"),
            svg.has_attribute("height"),
        ) {
            (None, true, false) => size.height = size.width * view.h / view.w,
            (None, false, true) => size.width = size.height * view.w / view.h,
            _ => {}
        }
        let aspect: AspectRatio = svg
            .attribute("preserveAspectRatio")
            .and_then(|text| text.parse().ok())
            .unwrap_or_default();
        let mut scale_x = size.width / view.w;
        let mut scale_y = size.height / view.h;
        if aspect.align != Align::None {
            scale_x = if aspect.slice {
                scale_x.max(scale_y)
            } else {
                scale_x.min(scale_y)
            };
            scale_y = scale_x;
        }
        // `Align` lists `None`, and then the nine positions row by row.
        let position = (aspect.align as u8).saturating_sub(1);
        let x = (size.width - view.w * scale_x) * f64::from(position % 3) / 2.0 - view.x * scale_x;
        let y = (size.height - view.h * scale_y) * f64::from(position / 3) / 2.0 - view.y * scale_y;
        let transform = Affine::new([scale_x, 0.0, 0.0, scale_y, x, y]);
        Some(Self {
            size,
            inner_size: Size::new(view.w, view.h),
            transform,
        })
    }
}

/// The user coordinate system of an element.
#[derive(Clone, Copy, Default)]
pub(crate) struct CoordinateSpace {
    /// To the units of the root viewport's size.
    pub to_page: Affine,
    /// The size that percentages refer to.
    pub viewport_size: Size,
}

impl CoordinateSpace {
    pub(crate) fn from_element(node: Node) -> Option<Self> {
        let Some(parent) = node.parent_element() else {
            let viewport = Viewport::from_element(node, None)?;
            return Some(Self {
                to_page: viewport.transform,
                viewport_size: viewport.inner_size,
            });
        };
        let parent_space = Self::from_element(parent)?;
        if get_name(node) != "svg" {
            return parent_space.enter_element(node);
        }
        let viewport = Viewport::from_element(node, Some(parent_space.viewport_size))?;
        let origin = parent_space.read_point(node, "x", "y")?;
        let to_page = parent_space.to_page.pre_translate(origin.to_vec2()) * viewport.transform;
        Some(Self {
            to_page,
            viewport_size: viewport.inner_size,
        })
    }

    /// Reads two attributes of `node` as coordinates. A missing one is 0.
    pub(crate) fn read_point(&self, node: Node, x_name: &str, y_name: &str) -> Option<Point> {
        let read = |name, base| {
            node.attribute(name)
                .map_or(Some(0.0), |text| resolve_length(node, text, base))
        };
        Some(Point::new(
            read(x_name, self.viewport_size.width)?,
            read(y_name, self.viewport_size.height)?,
        ))
    }

    pub(crate) fn read_transform(&self, node: Node) -> Option<Affine> {
        let Some(text) = node.attribute("transform").filter(|text| *text != "none") else {
            return Some(Affine::IDENTITY);
        };
        if needs_reference_box(node.attribute("transform-box"), text) {
            return None;
        }
        let svgtypes::Transform { a, b, c, d, e, f } = text.parse().ok()?;
        let transform = Affine::new([a, b, c, d, e, f]);
        let Some(origin) = node
            .attribute("transform-origin")
            .and_then(|text| text.parse::<TransformOrigin>().ok())
        else {
            return Some(transform);
        };
        let origin = Vec2::new(
            convert_element_length(node, origin.x_offset, self.viewport_size.width)?,
            convert_element_length(node, origin.y_offset, self.viewport_size.height)?,
        );
        Some(transform.pre_translate(-origin).then_translate(origin))
    }

    /// The outline of a shape or the box of an image, without its own transform.
    pub(crate) fn read_outline(&self, node: Node) -> Option<BezPath> {
        let read_point = |x_name, y_name| self.read_point(node, x_name, y_name);
        let get_tolerance = |length: f64| length / 2000.0 + 1e-6;
        Some(match get_name(node) {
            "rect" | "image" => {
                let radii = read_point("rx", "ry")?;
                let size = read_point("width", "height")?.to_vec2().to_size();
                let bounds = Rect::from_origin_size(read_point("x", "y")?, size);
                bounds
                    .to_rounded_rect(radii.x.max(radii.y))
                    .to_path(get_tolerance(bounds.width()))
            }
            name @ ("circle" | "ellipse") => {
                let radii = if name == "circle" {
                    read_point("r", "r")?
                } else {
                    read_point("rx", "ry")?
                };
                Ellipse::new(read_point("cx", "cy")?, radii.to_vec2(), 0.0)
                    .to_path(get_tolerance(radii.x.abs()))
            }
            "polygon" | "polyline" => Outline::create_polygon(
                svgtypes::PointsParser::from(node.attribute("points")?).map(Point::from),
            ),
            "path" => parse_path(node.attribute("d")?)?,
            _ => return None,
        })
    }

    /// The bounds of a shape, an image or a group of those, without its own transform and its stroke.
    pub(crate) fn measure_fill_box(&self, node: Node) -> Option<Rect> {
        Some(self.read_subtree_outline(node)?.bounding_box())
    }

    fn read_subtree_outline(&self, node: Node) -> Option<BezPath> {
        match get_name(node) {
            "g" => {
                let mut outline = BezPath::new();
                for child in node
                    .children()
                    .filter(|child| child.is_element() && !is_definition(*child))
                {
                    outline.extend(self.read_transform(child)? * self.read_subtree_outline(child)?);
                }
                Some(outline)
            }
            _ => self.read_geometry(node),
        }
    }

    /// Like [`Self::read_outline`], for a line and the viewport of an `<svg>` too. A rectangle has only its
    /// four corners.
    pub(crate) fn read_geometry(&self, node: Node) -> Option<BezPath> {
        let read_point = |x_name, y_name| self.read_point(node, x_name, y_name);
        match get_name(node) {
            "line" => {
                Some(Line::new(read_point("x1", "y1")?, read_point("x2", "y2")?).to_path(1.0))
            }
            "rect" | "image" | "svg" => {
                let size = read_point("width", "height")?.to_vec2().to_size();
                Some(Rect::from_origin_size(read_point("x", "y")?, size).to_path(1.0))
            }
            _ => self.read_outline(node),
        }
    }

    /// The space of `node`, which is a child of the element that has this space. It ignores a `viewBox`.
    pub(crate) fn enter_element(&self, node: Node) -> Option<Self> {
        Some(Self {
            to_page: self.to_page * self.read_transform(node)?,
            ..*self
        })
    }

    /// The outline of a shape, with its own transform.
    pub(crate) fn read_transformed_outline(&self, node: Node) -> Option<BezPath> {
        Some(self.read_transform(node)? * self.read_outline(node)?)
    }
}

/// Whether the effect of `transform` depends on the element's own bounds, because of its `transform-box`.
pub(super) fn needs_reference_box(transform_box: Option<&str>, transform: &str) -> bool {
    let is_translation = || {
        transform
            .parse::<svgtypes::Transform>()
            .is_ok_and(|matrix| [matrix.a, matrix.b, matrix.c, matrix.d] == [1.0, 0.0, 0.0, 1.0])
    };
    transform_box.is_some_and(|value| value != "view-box")
        && transform != "none"
        && !is_translation()
}

pub(crate) fn parse_path(data: &str) -> Option<BezPath> {
    let mut path = BezPath::new();
    for segment in svgtypes::SimplifyingPathParser::from(data) {
        match segment.ok()? {
            SimplePathSegment::MoveTo { x, y } => path.move_to((x, y)),
            SimplePathSegment::LineTo { x, y } => path.line_to((x, y)),
            SimplePathSegment::Quadratic { x1, y1, x, y } => path.quad_to((x1, y1), (x, y)),
            SimplePathSegment::CurveTo {
                x1,
                y1,
                x2,
                y2,
                x,
                y,
            } => path.curve_to((x1, y1), (x2, y2), (x, y)),
            SimplePathSegment::ClosePath => path.close_path(),
        }
    }
    Some(path)
}

/// Whether `bounds` lie outside a page of `page_size` and its bleed.
pub(crate) fn is_off_page(bounds: Rect, page_size: Size) -> bool {
    let bleed = page_size.min_side() * MAX_BLEED_RATIO;
    !page_size.to_rect().inflate(bleed, bleed).overlaps(bounds)
}

fn resolve_length(node: Node, text: &str, percent_base: f64) -> Option<f64> {
    convert_element_length(
        node,
        LengthListParser::from(text).next()?.ok()?,
        percent_base,
    )
}

fn convert_element_length(node: Node, length: Length, percent_base: f64) -> Option<f64> {
    // The font size may still be a placeholder, which matters only to a length that is relative to it.
    let font_size = match length.unit {
        LengthUnit::Em | LengthUnit::Ex => resolve_font_sizes(
            node.attribute(FONT_SIZES_ATTRIBUTE)
                .unwrap_or_default()
                .split_terminator(';'),
        )?,
        _ => 0.0,
    };
    Some(convert_length(length, font_size, percent_base))
}
