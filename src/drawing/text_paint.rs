//! Applies the paint of a text's placeholder to its glyphs and icons.
//!
//! With `paint-order: stroke`, the strokes of a whole text go under all its fills, so that none covers the
//! letter before it. Those strokes come from the `paint_*_underlay` functions, and the others then omit them.

use std::sync::Arc;

use kurbo::Affine;
use tiny_skia::{Path, PathBuilder};

use super::font::GlyphRun;
use super::from_svg::{PlaceholderResolver, convert_paint, paint_outline};
use super::node::{Drawing, Group, Node, Paint, Shape};
use super::style::Style;
use crate::geometry::to_transform;

/// Whether `style_source` has a stroke that lies under its fill.
pub(crate) fn has_underlay(style_source: &usvg::Path) -> bool {
    style_source.paint_order() == usvg::PaintOrder::StrokeAndFill
        && style_source.stroke().is_some()
        && style_source.fill().is_some()
}

/// Applies the fill opacity of `style_source` to an inline `icon`, and its stroke too if the icon
/// `uses_current_color`. Returns `None` if `style_source` is hidden.
pub(crate) fn paint_icon(
    style_source: &usvg::Path,
    icon: Node,
    uses_current_color: bool,
    resolver: &mut dyn PlaceholderResolver,
) -> Option<Node> {
    let stroke = (uses_current_color && !has_underlay(style_source))
        .then(|| paint_icon_underlay(style_source, &icon, resolver))
        .flatten();
    let opacity = style_source.fill().map_or(1.0, |fill| fill.opacity().get());
    let icon = if opacity < 1.0 {
        Group {
            opacity,
            ..Group::new(vec![icon])
        }
        .into()
    } else {
        icon
    };
    // In any paint order the stroke goes under the icon, which hides the seams between the icon's shapes.
    style_source.is_visible().then(|| match stroke {
        Some(stroke) => Group::new(vec![stroke, icon]).into(),
        None => icon,
    })
}

/// The stroke of `style_source` around the shapes of `icon`.
pub(crate) fn paint_icon_underlay(
    style_source: &usvg::Path,
    icon: &Node,
    resolver: &mut dyn PlaceholderResolver,
) -> Option<Node> {
    style_source.stroke()?;
    let mut outline = PathBuilder::new();
    collect_outlines(
        &Drawing::new(vec![icon.clone()]),
        Affine::IDENTITY,
        &mut outline,
    );
    paint_stroke(style_source, &outline.finish()?, resolver)
}

fn paint_stroke(
    style_source: &usvg::Path,
    outline: &Path,
    resolver: &mut dyn PlaceholderResolver,
) -> Option<Node> {
    paint_outline(style_source, outline, resolver).find(is_stroke)
}

fn is_stroke(node: &Node) -> bool {
    matches!(node, Node::Shape(shape) if matches!(shape.style, Style::Stroke(_)))
}

/// Appends to `outline` the area that each shape of `drawing` paints.
fn collect_outlines(drawing: &Drawing, transform: Affine, outline: &mut PathBuilder) {
    drawing.visit_leaves(transform, &mut |node, transform| match node {
        Node::Shared(drawing) => collect_outlines(drawing, transform, outline),
        Node::Shape(shape) => {
            let area = match &shape.style {
                Style::Fill(_) => Some(shape.path.clone()),
                Style::Stroke(style) => shape.path.stroke(&style.stroke, 4.0),
            };
            if let Some(area) = area.and_then(|area| area.transform(to_transform(transform))) {
                outline.push_path(&area);
            }
        }
        _ => {}
    });
}

impl GlyphRun {
    /// The stroke of `style_source` around the glyphs.
    pub(crate) fn paint_glyph_underlay(
        &self,
        style_source: &usvg::Path,
        resolver: &mut dyn PlaceholderResolver,
    ) -> Option<Node> {
        paint_stroke(style_source, &self.build_outline()?, resolver)
    }

    /// Applies the paint of `style_source` to the glyphs. A solid fill gives one text node. Any other paint
    /// gives outlines, with invisible text over them.
    pub(crate) fn paint_glyphs(
        self: &Arc<Self>,
        style_source: &usvg::Path,
        resolver: &mut dyn PlaceholderResolver,
    ) -> Vec<Node> {
        let fill = style_source.fill().filter(|_| style_source.is_visible());
        let fill = fill.map(|fill| convert_paint(fill.paint(), fill.opacity(), resolver));
        if let Some(Paint::Color(color)) = fill
            && style_source.stroke().is_none()
            && self.synthetic_bold_width == 0.0
        {
            return vec![Node::Text(self.clone(), Some(color))];
        }
        let mut nodes = Vec::new();
        if let Some(outline) = self.build_outline() {
            let shapes = paint_outline(style_source, &outline, resolver);
            nodes.extend(shapes.filter(|shape| !(has_underlay(style_source) && is_stroke(shape))));
            if let Some(paint) = fill.filter(|_| self.synthetic_bold_width > 0.0) {
                nodes.push(
                    Shape::new(
                        outline,
                        paint,
                        Style::create_stroke(self.synthetic_bold_width, Vec::new()),
                    )
                    .into(),
                );
            }
        }
        nodes.push(Node::Text(self.clone(), None));
        nodes
    }
}
