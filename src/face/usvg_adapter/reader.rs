//! Converts a usvg tree to a drawing, and substitutes the real content for each placeholder.
//!
//! Text that leaves no mark is omitted, both from the drawing and from the list of texts.

use std::collections::HashMap;
use std::sync::Arc;

use usvg::ImageKind;

use super::markers::Marker;
use super::visibility::{Visibility, VisibilityMap, remove_transparent_text};
use super::writer::{InlineContent, PlaceholderSvg, TextPlaceholder};
use crate::diagnostics::Diagnostic;
use crate::drawing::{self, Drawing, Node, PlaceholderResolver, RasterImage};
use crate::face::rendered::PositionedText;
use crate::face::template::{PathRun, PreparedTemplate};
use crate::geometry::to_affine;
use crate::limits;

struct Reader<'a> {
    svg: &'a PlaceholderSvg,
    template: &'a PreparedTemplate,
    diagnostics: &'a mut Vec<Diagnostic>,
    visibility: VisibilityMap,
    texts: &'a mut Vec<PositionedText>,
    /// By the fingerprint of the copy that usvg was given.
    source_images: HashMap<u64, Arc<RasterImage>>,
}

/// `tree` was parsed from `svg`, a page of `template`. Appends the visible texts to `texts`, and the errors in
/// path runs to `diagnostics`.
pub(crate) fn read_drawing(
    tree: &usvg::Tree,
    svg: &PlaceholderSvg,
    template: &PreparedTemplate,
    texts: &mut Vec<PositionedText>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Drawing {
    let mut reader = Reader {
        svg,
        template,
        diagnostics,
        visibility: VisibilityMap::new(tree),
        texts,
        source_images: HashMap::new(),
    };
    let drawing = Drawing::new(drawing::convert_children(tree.root(), &mut reader));
    // A drawing past the limit is refused by the caller, and would take too long to search.
    let needs_pruning = reader.visibility.has_transparent_group
        && drawing.get_leaf_count() <= limits::MAX_DRAWING_NODES;
    if needs_pruning {
        remove_transparent_text(&drawing)
    } else {
        drawing
    }
}

impl Reader<'_> {
    /// Draws the items of `text` with the paint that usvg resolved for `path`.
    fn paint_text(
        &mut self,
        text: &TextPlaceholder,
        path: &usvg::Path,
        visibility: Visibility,
    ) -> Vec<Node> {
        let mut nodes = Vec::with_capacity(text.items.len());
        let mut runs = Vec::with_capacity(text.items.len());
        let mut icon_bounds = Vec::new();
        for (content, bounds) in &text.items {
            match content {
                InlineContent::Glyphs(run) => {
                    if !visibility.is_clipped_out(run, path) {
                        nodes.extend(run.paint_glyphs(path, self));
                    }
                    // A run that is clipped out is still listed, so that the check can report it.
                    runs.push((run.clone(), *bounds));
                }
                InlineContent::Icon(image) => {
                    nodes.extend(drawing::paint_icon(
                        path,
                        image.stretch_to(*bounds),
                        image.uses_current_color,
                        self,
                    ));
                    icon_bounds.push(*bounds);
                }
            }
        }
        self.texts.push(PositionedText {
            runs,
            icon_bounds,
            transform: to_affine(path.abs_transform()),
            clip_region: visibility.clip_region,
            span: text.span.clone(),
            field_names: text.field_names.clone(),
            has_overflow: text.has_overflow,
        });
        nodes
    }

    /// The strokes of the items of the text that `path` stands for, if they lie under the fill.
    fn paint_underlay(&mut self, path: &usvg::Path) -> Option<Vec<Node>> {
        let Marker::Content(index) = Marker::parse_id(path.id())? else {
            return None;
        };
        let visibility = self.visibility.get_visibility(path);
        if !drawing::has_underlay(path) || !visibility.is_painted(path) {
            return None;
        }
        let items = &self.svg.texts.get(index)?.items;
        let strokes = items.iter().filter_map(|(content, bounds)| match content {
            InlineContent::Glyphs(run) if !visibility.is_clipped_out(run, path) => {
                run.paint_glyph_underlay(path, self)
            }
            InlineContent::Icon(image) if image.uses_current_color => {
                drawing::paint_icon_underlay(path, &image.stretch_to(*bounds), self)
            }
            _ => None,
        });
        Some(strokes.collect())
    }

    /// Converts `image`, which holds `bytes`, and records the image that they were copied from.
    fn convert_raster_copy(
        &mut self,
        image: &usvg::Image,
        bytes: &Arc<Vec<u8>>,
    ) -> Option<Vec<Node>> {
        let placeholder = self.svg.images.iter().find(|placeholder| {
            let copy = placeholder.image.resvg_image.as_ref();
            copy.and_then(get_raster_bytes)
                .is_some_and(|copy| Arc::ptr_eq(copy, bytes))
        })?;
        let source = find_raster_image(&placeholder.image.nodes)?;
        let copied_image = source.clone();
        let load_bytes = Box::new(move || Ok(copied_image.share_portable_file()?.1.to_vec()));
        let nodes = drawing::convert_raster_image(image, bytes, load_bytes);
        self.source_images
            .insert(find_raster_image(&nodes)?.fingerprint, source);
        Some(nodes)
    }
}

fn get_raster_bytes(kind: &ImageKind) -> Option<&Arc<Vec<u8>>> {
    use ImageKind::{GIF, JPEG, PNG, SVG, WEBP};
    match kind {
        JPEG(bytes) | PNG(bytes) | GIF(bytes) | WEBP(bytes) => Some(bytes),
        SVG(_) => None,
    }
}

fn find_raster_image(nodes: &[Node]) -> Option<Arc<RasterImage>> {
    nodes.iter().find_map(|node| match node {
        Node::Image(image) => Some(image.clone()),
        Node::Group(group) => find_raster_image(group.content.get_nodes()),
        _ => None,
    })
}

impl PlaceholderResolver for Reader<'_> {
    fn resolve_path(&mut self, path: &usvg::Path) -> Option<Vec<Node>> {
        if let Some(index) = PathRun::parse_id(path.id()) {
            let run = self.template.path_runs.get(index)?;
            return Some(run.paint_paths(path, &self.template.source, self.diagnostics));
        }
        let visibility = self.visibility.get_visibility(path);
        let svg = self.svg;
        match Marker::parse_id(path.id()) {
            Some(Marker::Fragment(index)) => Some(vec![svg.fragments.get(index)?.clone()]),
            Some(Marker::Content(_)) if !visibility.is_painted(path) => Some(Vec::new()),
            Some(Marker::Content(index)) => {
                Some(self.paint_text(svg.texts.get(index)?, path, visibility))
            }
            None => (visibility.is_text_outline && !visibility.is_painted(path)).then(Vec::new),
        }
    }

    /// A text is a group of its own, with a path for each change of paint.
    fn resolve_underlay(&mut self, group: &usvg::Group) -> Vec<Node> {
        let strokes = group.children().iter().filter_map(|child| match child {
            usvg::Node::Path(path) => self.paint_underlay(path),
            _ => None,
        });
        strokes.flatten().collect()
    }

    fn resolve_image(&mut self, image: &usvg::Image) -> Option<Vec<Node>> {
        let ImageKind::SVG(stub) = image.kind() else {
            return self.convert_raster_copy(image, get_raster_bytes(image.kind())?);
        };
        let Marker::Content(index) = Marker::parse_id(stub.root().children().first()?.id())? else {
            return None;
        };
        Some(self.svg.images.get(index)?.image.nodes.clone())
    }

    fn get_source_image(&self, embedded_image: &RasterImage) -> Option<Arc<RasterImage>> {
        self.source_images.get(&embedded_image.fingerprint).cloned()
    }
}
