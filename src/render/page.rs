//! Combines the placements and marks of a laid-out page into one drawing.

use std::sync::Arc;

use kurbo::{Affine, BezPath, PathEl, Rect};

use crate::drawing::{Color, Drawing, FillRule, Node, Path, round_to_pixel_corner, snap_to_pixels};
use crate::face::{Caption, Shaper};
use crate::geometry::{Length, Size, to_kurbo, to_skia};
use crate::sheet::{Mark, Page};

pub(crate) struct RenderedPage {
    pub size: Size,
    /// In millimetres from the page's top left corner.
    pub drawing: Drawing,
    /// The bounds of each piece on the page. The pieces are the first nodes of `drawing`, in this order.
    trim_boxes: Vec<Rect>,
}

impl RenderedPage {
    /// The page's drawing for an image of `width` by `height` pixels, with no trim line inside a pixel.
    pub(crate) fn snap_pieces(&self, width: u32, height: u32) -> Drawing {
        let page_area = self.size.to_rect();
        let to_pixels = Affine::scale_non_uniform(
            f64::from(width) / page_area.width(),
            f64::from(height) / page_area.height(),
        );
        let mut nodes = self.drawing.get_nodes().to_vec();
        for (node, trim_box) in nodes.iter_mut().zip(&self.trim_boxes) {
            if let Node::Group(clip_group) = node {
                let snap = snap_to_pixels(to_pixels.transform_rect_bbox(*trim_box));
                let face = clip_group.content.get_nodes().to_vec();
                let snapped =
                    Node::create_transform_group(to_pixels.inverse() * snap * to_pixels, face);
                clip_group.content = Drawing::new(vec![snapped]);
                // The clip does not move with the face, or a gap could open between two bleeds.
                if let Some((path, _)) = &mut clip_group.clip
                    && let Some(snapped_path) = snap_polygon(path, to_pixels)
                {
                    *path = snapped_path;
                }
            }
        }
        Drawing::new(nodes)
    }
}

/// Moves each vertex of `path` to the corner of a pixel. Returns `None` if `path` has a curve.
fn snap_polygon(path: &Path, to_pixels: Affine) -> Option<Path> {
    let snap_point = |point| to_pixels.inverse() * round_to_pixel_corner(to_pixels * point);
    let snap_element = |element| match element {
        PathEl::MoveTo(point) => Some(PathEl::MoveTo(snap_point(point))),
        PathEl::LineTo(point) => Some(PathEl::LineTo(snap_point(point))),
        PathEl::ClosePath => Some(PathEl::ClosePath),
        PathEl::QuadTo(..) | PathEl::CurveTo(..) => None,
    };
    let polygon: Option<BezPath> = to_kurbo(path).into_iter().map(snap_element).collect();
    to_skia(&polygon?)
}

/// `faces` holds the drawing of each placement of `page`, with its bleed, and its trim size.
pub(crate) fn draw_page(
    page: &Page,
    faces: Vec<(Arc<Drawing>, Size)>,
    shaper: &Shaper,
) -> RenderedPage {
    let trim_boxes = std::iter::zip(&page.placements, &faces)
        .map(|(placement, (_, size))| placement.transform.transform_rect_bbox(size.to_rect()))
        .collect();
    let pieces = page
        .placements
        .iter()
        .zip(faces)
        .map(|(placement, (drawing, _))| {
            let face =
                Node::create_transform_group(placement.transform, vec![Node::Shared(drawing)]);
            Node::create_clip_group(&placement.clip_region, FillRule::Winding, vec![face])
        });
    let marks = page.marks.iter().filter_map(|mark| draw_mark(mark, shaper));
    RenderedPage {
        size: page.size,
        drawing: Drawing::new(pieces.chain(marks).collect()),
        trim_boxes,
    }
}

fn draw_mark(mark: &Mark, shaper: &Shaper) -> Option<Node> {
    let to_color = |level: u8| Color::from_rgba(level, level, level, 255);
    match mark {
        Mark::Stroke {
            path,
            width,
            grey: level,
            dash,
        } => Node::create_stroke(
            path,
            to_color(*level),
            width.to_mm(),
            dash.map(Length::to_mm),
        ),
        Mark::Fill { path, grey: level } => Node::create_fill(path, to_color(*level)),
        Mark::Text(label) => {
            let text = shaper.draw_caption(&Caption {
                text: &label.text,
                font_size: label.font_size.to_mm(),
                is_bold: label.is_bold,
                max_width: label.max_width.to_mm(),
                anchor: label.anchor,
            });
            // `Affine::rotate` would use the platform's trigonometry.
            let (sine, cosine) = libm::sincos(label.angle.to_radians());
            let rotation = Affine::new([cosine, sine, -sine, cosine, 0.0, 0.0]);
            Some(Node::create_transform_group(
                rotation.then_translate(label.position.to_vec2()),
                text,
            ))
        }
    }
}
