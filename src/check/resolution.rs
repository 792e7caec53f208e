//! The `low-resolution` check: finds raster images that print at under 150 dpi, in patterns too.

use kurbo::Affine;

use crate::diagnostics::{Code, Diagnostic};
use crate::drawing::{Drawing, Node, Paint, get_scale_factors};
use crate::face::Face;
use crate::game::Set;
use crate::geometry::Length;

const MIN_DPI: f64 = 150.0;

pub(crate) fn check_image_resolution(
    face: &Face,
    set: &Set,
) -> impl Iterator<Item = Diagnostic> + use<> {
    let mut diagnostics = Vec::new();
    find_low_resolution_images(&face.drawing, Affine::IDENTITY, &mut diagnostics);
    let span = set.spans.header.clone();
    diagnostics
        .into_iter()
        .map(move |diagnostic| diagnostic.set_default_span(&span))
}

fn find_low_resolution_images(
    drawing: &Drawing,
    transform: Affine,
    diagnostics: &mut Vec<Diagnostic>,
) {
    if !drawing.has_images() {
        return;
    }
    drawing.visit_leaves(transform, &mut |node, transform| match node {
        Node::Image(image) => {
            // An image fills the unit square, so the transform's scale factors are its printed size.
            let (scale_x, scale_y) = get_scale_factors(transform);
            let width = Length::from_mm(scale_x);
            let height = Length::from_mm(scale_y);
            let dpi = (f64::from(image.width) / width.to_inches())
                .min(f64::from(image.height) / height.to_inches())
                .round();
            if dpi < MIN_DPI {
                let diagnostic = Diagnostic::new(
                    Code::LowResolution,
                    format!(
                        "`{}` prints at {dpi} dpi, and will look blurred",
                        image.name
                    ),
                );
                diagnostics.push(diagnostic.add_hint(format!(
                    "for 300 dpi it needs {} × {} pixels",
                    width.to_pixels(300.0),
                    height.to_pixels(300.0)
                )));
            }
        }
        Node::Shared(drawing) => find_low_resolution_images(drawing, transform, diagnostics),
        Node::Shape(shape) => {
            if let Paint::Pattern(pattern) = &shape.paint {
                find_low_resolution_images(
                    &pattern.tile,
                    transform * pattern.transform,
                    diagnostics,
                );
            }
        }
        _ => {}
    });
}
