//! The focus and zoom of an image, which choose the part of it that its box shows.

use kurbo::{Point, Rect, Size};
use roxmltree::Node;
use svgtypes::{Align, AspectRatio, Length, LengthUnit, TransformOrigin};

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::face::template::annotations;
use crate::limits;

#[derive(Clone, Copy)]
pub(crate) struct ImageCrop {
    /// As fractions of the image's size.
    focus: Option<Point>,
    zoom: f64,
    aspect_ratio: AspectRatio,
}

impl ImageCrop {
    /// Returns `None` if `node` has neither a focus nor a zoom. A piece's field wins over an attribute.
    pub(super) fn from_element(node: Node) -> Result<Option<Self>> {
        let read_value = |names: [&str; 2]| {
            let values = names.into_iter().filter_map(|name| node.attribute(name));
            values.map(str::trim).find(|value| !value.is_empty())
        };
        let focus = read_value([annotations::FIELD_FOCUS, "data-focus"]);
        let zoom = read_value([annotations::FIELD_ZOOM, "data-zoom"]);
        if focus.is_none() && zoom.is_none() {
            return Ok(None);
        }
        let aspect_ratio = node.attribute("preserveAspectRatio");
        Ok(Some(Self {
            focus: focus.map(parse_focus).transpose()?,
            zoom: zoom.map_or(Ok(1.0), parse_zoom)?,
            aspect_ratio: aspect_ratio
                .and_then(|text| text.parse().ok())
                .unwrap_or_default(),
        }))
    }

    /// The bounds of the whole image. The focus is as near to the centre of `viewport` as it can be without
    /// uncovering an edge.
    pub(crate) fn place_image(&self, image_size: Size, viewport: Rect) -> Rect {
        let scale_x = viewport.width() / image_size.width;
        let scale_y = viewport.height() / image_size.height;
        let fitted_size = match self.aspect_ratio {
            AspectRatio {
                align: Align::None, ..
            } => viewport.size(),
            AspectRatio { slice: true, .. } => image_size * scale_x.max(scale_y),
            _ => image_size * scale_x.min(scale_y),
        };
        let size = fitted_size * self.zoom;
        // `Align` lists `None`, and then the nine positions row by row.
        let position = (self.aspect_ratio.align as u8).checked_sub(1).unwrap_or(4);
        let alignment = Point::new(f64::from(position % 3) / 2.0, f64::from(position / 3) / 2.0);
        let focus = self.focus.unwrap_or(alignment);
        let compute_offset = |available: f64, length: f64, focus: f64, alignment: f64| {
            if length > available {
                (available / 2.0 - focus * length).clamp(available - length, 0.0)
            } else {
                (available - length) * alignment
            }
        };
        let x = viewport.x0 + compute_offset(viewport.width(), size.width, focus.x, alignment.x);
        let y = viewport.y0 + compute_offset(viewport.height(), size.height, focus.y, alignment.y);
        Rect::from_origin_size((x, y), size)
    }
}

fn parse_focus(text: &str) -> Result<Point> {
    let to_fraction = |length: Length| {
        (length.unit == LengthUnit::Percent && (0.0..=100.0).contains(&length.number))
            .then_some(length.number / 100.0)
    };
    let origin = text.to_lowercase().parse::<TransformOrigin>().ok();
    origin
        .filter(|_| text.split_whitespace().count() <= 2)
        .and_then(|origin| to_fraction(origin.x_offset).zip(to_fraction(origin.y_offset)))
        .map(Point::from)
        .ok_or_else(|| {
            create_value_error(text, "focus").add_hint(
                "write two percentages from the left and the top, such as `30% 20%`, or a side such as `top`",
            )
        })
}

fn parse_zoom(text: &str) -> Result<f64> {
    // A cell may have a decimal comma.
    let length = text.replace(',', ".").parse::<Length>().ok();
    let zoom = length.and_then(|length| match length.unit {
        LengthUnit::None => Some(length.number),
        LengthUnit::Percent => Some(length.number / 100.0),
        _ => None,
    });
    zoom.filter(|zoom| *zoom > 0.0 && *zoom <= limits::MAX_IMAGE_ZOOM)
        .ok_or_else(|| {
            create_value_error(text, "zoom").add_hint(format!(
                "write a factor above 0 and up to {}, such as `1.4` or `140%`",
                limits::MAX_IMAGE_ZOOM
            ))
        })
}

fn create_value_error(text: &str, property: &str) -> Diagnostic {
    let text = &text[..text.floor_char_boundary(60)];
    Diagnostic::new(
        Code::InvalidSvg,
        format!("`{text}` is not an image's {property}"),
    )
}
