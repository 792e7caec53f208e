//! Reads an `<image>` element, and loads its file.

use std::path::Path;

use kurbo::{Rect, Shape, Size};
use roxmltree::Node;

use super::document::{AssetLoader, ImageRequest, InstanceDocument};
use super::image_crop::ImageCrop;
use super::nodes::ImageElement;
use crate::diagnostics::Report;
use crate::expr::is_qr_code_url;
use crate::face::svg::{CoordinateSpace, get_href, get_name, is_off_page};
use crate::face::template::annotations;

const DEFAULT_MARKER_SIZE: Size = Size::new(10.0, 10.0);
const MAX_MARKER_LABEL_BYTES: usize = 60;

/// Returns `None` for an image that has a blank `href`, or that lies off the page and is not `is_in_flow`.
pub(super) fn read_image_element<'a>(
    document: &InstanceDocument<'a>,
    node: Node<'a, 'a>,
    is_in_flow: bool,
    assets: &mut dyn AssetLoader,
    report: &mut Report,
) -> Option<ImageElement<'a>> {
    let template = document.options.template;
    let link = annotations::get_link_index(node).and_then(|index| template.links.get(index));
    let reference = link.map_or_else(|| get_href(node).unwrap_or_default(), String::as_str);
    if reference.trim().is_empty() {
        return None;
    }
    let space = CoordinateSpace::from_element(node);
    let outline = space.and_then(|space| space.read_outline(node));
    let bounds = outline
        .map(|outline| outline.bounding_box())
        .filter(|bounds| !bounds.is_zero_area());
    if let (Some(space), Some(bounds), Some(page_size)) = (space, bounds, document.page_size)
        && is_off_page(space.to_page.transform_rect_bbox(bounds), page_size)
        && !is_in_flow
        && !document.is_referenced(node)
    {
        return None;
    }
    let request = ImageRequest {
        reference,
        // A link is relative to its own file, and a field's value to the game.
        directory: if link.is_some() {
            &template.directory
        } else {
            Path::new("")
        },
        current_color: document.compute_text_style(node).color,
        is_for_resvg: document.is_under_effect(node),
    };
    let image = assets.load_image(request).unwrap_or_else(|error| {
        let span = document.get_span(node).narrow_to("href");
        report.push(if error.span.is_some() {
            error.add_related_span(&span, "used here")
        } else {
            error.set_default_span(&span)
        });
        let label = &reference[..reference.floor_char_boundary(MAX_MARKER_LABEL_BYTES)];
        assets.create_missing_marker(
            label,
            bounds.map_or(DEFAULT_MARKER_SIZE, |bounds| bounds.size()),
        )
    });
    report.extend(image.diagnostics.iter().cloned());
    let attributes = node
        .attributes()
        .filter(|attribute| attribute.name() != "href" && attribute.namespace().is_none());
    // The default fits an image into its box, and a QR code cannot be read if it is cropped.
    let is_qr_code = is_qr_code_url(reference);
    let attributes = attributes
        .filter(|attribute| attribute.name() != "preserveAspectRatio" || !is_qr_code)
        .map(|attribute| (attribute.name(), attribute.value()))
        .collect();
    let crop = ImageCrop::from_element(node)
        .map_err(|error| error.set_default_span(&document.get_span(node)));
    Some(ImageElement {
        name: get_name(node),
        attributes,
        bounds: read_image_bounds(node, space.unwrap_or_default(), image.size),
        crop: report
            .record_error(crop)
            .flatten()
            .filter(|_| get_name(node) == "image" && !is_qr_code),
        to_flow: None,
        image,
    })
}

/// The box of an image. As in SVG 2, a missing side follows from `image_size`.
fn read_image_bounds(node: Node, space: CoordinateSpace, image_size: Size) -> Rect {
    let read_side = |name| {
        let is_set = node.attribute(name).is_some_and(|value| value != "auto");
        space.read_point(node, name, name).filter(|_| is_set)
    };
    let size = match (read_side("width"), read_side("height")) {
        (Some(width), Some(height)) => Size::new(width.x, height.y),
        (Some(width), None) => image_size * (width.x / image_size.width),
        (None, Some(height)) => image_size * (height.y / image_size.height),
        (None, None) => image_size,
    };
    Rect::from_origin_size(space.read_point(node, "x", "y").unwrap_or_default(), size)
}
