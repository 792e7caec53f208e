//! Writes patterns without seams.
//!
//! Viewers draw each cell of a tiling pattern on its own, which leaves hairlines where paint reaches the cell's
//! edge. Overlapping cells cover them, but only if that paint is opaque and has nothing under it. Each node at
//! the edge is therefore tiled separately, and its opacity moves to a layer.

use std::sync::Arc;

use kurbo::{Affine, Rect, Shape as _};

use super::writer::ContentWriter;
use crate::drawing::{
    Color, Drawing, FillRule, Group, Node, Paint, Path, Pattern, Shape, Style, covers_area,
    has_translucency, to_rect,
};
use crate::render::pdf::resources::Resource;

/// A viewer tiles the region once for each part, so any further nodes stay together in the last part.
const MAX_PART_COUNT: usize = 6;
/// Poppler draws each overlapping cell anew, which takes seconds for a page of small ones. More cells than this
/// overlap only if they are rotated, which makes their seams much stronger.
const MAX_OVERLAPPING_CELLS: f64 = 500.0;

impl ContentWriter<'_> {
    pub(super) fn write_pattern(&mut self, shape: &Shape, pattern: &Pattern) {
        let Some((region, rule)) = self.get_painted_region(shape) else {
            return;
        };
        let painted_bounds = pattern
            .transform
            .inverse()
            .transform_rect_bbox(to_rect(region.bounds()));
        let cell = pattern.cell.to_rect();
        // Figma exports an image as a pattern of one cell, which needs no tiling.
        if cell
            .inflate(cell.width() * 1e-3, cell.height() * 1e-3)
            .contains_rect(painted_bounds)
        {
            let tile =
                Node::create_transform_group(pattern.transform, pattern.tile.get_nodes().to_vec());
            let group = Group {
                clip: Some((region, rule)),
                opacity: pattern.opacity,
                ..Group::new(vec![tile])
            };
            return self.write_group(&group);
        }
        self.write_pattern_parts(pattern, &region, rule);
    }

    fn write_pattern_parts(&mut self, pattern: &Pattern, region: &Path, rule: FillRule) {
        let create_fill = |paint| Node::from(Shape::new(region.clone(), paint, Style::Fill(rule)));
        if pattern.opacity < 1.0 {
            let opaque_pattern = Pattern {
                opacity: 1.0,
                ..pattern.clone()
            };
            return self.write_group(&Group {
                opacity: pattern.opacity,
                ..Group::new(vec![create_fill(Paint::Pattern(Arc::new(opaque_pattern)))])
            });
        }
        for part in split_pattern(pattern) {
            if part.opacity < 1.0 {
                self.write_pattern_parts(&part, region, rule);
            } else if let Some(color) = find_solid_color(&part) {
                self.write_drawing(&Drawing::new(vec![create_fill(Paint::Color(color))]));
            } else {
                self.write_tiled_fill(part, region, rule);
            }
        }
    }

    fn write_tiled_fill(&mut self, mut pattern: Pattern, region: &Path, rule: FillRule) {
        let tile = &pattern.tile;
        let interior = get_interior(&pattern);
        let is_opaque = covers_area(tile.get_nodes(), Affine::IDENTITY, interior)
            || !tile.has_images() && !has_translucency(tile);
        let reaches_edge = tile
            .get_bounds()
            .is_some_and(|bounds| !interior.contains_rect(bounds));
        // A pattern's matrix is relative to the stream's coordinates, not to the current ones.
        let matrix = self.transform * pattern.transform;
        let cell_count = to_rect(region.bounds()).area()
            / (pattern.cell.area() * pattern.transform.determinant().abs());
        let has_overlap = reaches_edge
            && is_opaque
            && (is_rotated(matrix) || cell_count <= MAX_OVERLAPPING_CELLS);
        if reaches_edge && !has_overlap {
            // MuPDF clips a rotated cell only to its bounding box on the page.
            pattern.tile = clip_to_cell(&pattern);
        }
        let resource = Resource::Pattern {
            pattern: Arc::new(pattern),
            matrix,
            mm_per_unit: self.mm_per_unit,
            has_overlap,
        };
        self.stream.write_operator("/Pattern cs");
        self.use_resource(resource, "scn");
        self.write_fill(region, rule);
    }

    /// Writes the cell of `pattern` and the eight cells around it.
    pub(crate) fn write_cell_with_neighbors(&mut self, pattern: &Pattern) {
        let form = Resource::Form {
            drawing: Arc::new(clip_to_cell(pattern)),
            mm_per_unit: self.mm_per_unit,
            is_layer: false,
        };
        for row in [-1.0, 0.0, 1.0] {
            for column in [-1.0, 0.0, 1.0] {
                let offset = (column * pattern.cell.width, row * pattern.cell.height);
                self.with_transform(Affine::translate(offset), |writer| {
                    writer.use_resource(form.clone(), "Do")
                });
            }
        }
    }
}

/// Whether `matrix` has a skew, or a rotation other than quarter turns.
fn is_rotated(matrix: Affine) -> bool {
    let [a, b, c, d, ..] = matrix.as_coeffs();
    (a * b).abs() + (c * d).abs() > 1e-6 * matrix.determinant().abs()
}

/// The cell of `pattern` without its edge, which allows for rounding errors.
fn get_interior(pattern: &Pattern) -> Rect {
    pattern
        .cell
        .to_rect()
        .inset(-pattern.cell.min_side() * 1e-4)
}

fn clip_to_cell(pattern: &Pattern) -> Drawing {
    let cell = pattern.cell.to_rect().to_path(1.0);
    let nodes = pattern.tile.get_nodes().to_vec();
    Drawing::new(vec![Node::create_clip_group(
        &cell,
        FillRule::Winding,
        nodes,
    )])
}

/// Returns `None` unless the tile of `pattern` is one fill of one colour that covers the cell.
fn find_solid_color(pattern: &Pattern) -> Option<Color> {
    let mut color = None;
    pattern.tile.visit_leaves(Affine::IDENTITY, &mut |node, _| {
        if let Node::Shape(shape) = node
            && let Paint::Color(shape_color) = shape.paint
        {
            color = Some(shape_color);
        }
    });
    color.filter(|_| {
        pattern.tile.get_leaf_count() == 1
            && covers_area(
                pattern.tile.get_nodes(),
                Affine::IDENTITY,
                get_interior(pattern),
            )
    })
}

/// Patterns that look like `pattern`, which is opaque, if they are painted in order.
fn split_pattern(pattern: &Pattern) -> Vec<Pattern> {
    if pattern.tile.uses_backdrop() {
        return vec![pattern.clone()];
    }
    let interior = get_interior(pattern);
    let mut nodes = Vec::new();
    flatten_nodes(pattern.tile.get_nodes(), Affine::IDENTITY, &mut nodes);
    let is_inside = |(node, transform): &(&Node, Affine)| {
        node.get_bounds()
            .is_none_or(|bounds| interior.contains_rect(transform.transform_rect_bbox(bounds)))
    };
    let mut runs: Vec<_> = nodes
        .chunk_by(|left, right| is_inside(left) && is_inside(right))
        .take(MAX_PART_COUNT - 1)
        .collect();
    let split_count = runs.iter().map(|run| run.len()).sum::<usize>();
    runs.extend(Some(&nodes[split_count..]).filter(|remainder| !remainder.is_empty()));
    let create_part = |run: &[(&Node, Affine)]| {
        let mut opacity = 1.0;
        let mut tile = Vec::new();
        for entry @ (node, transform) in run {
            let mut node = Node::clone(node);
            if run.len() == 1 && !is_inside(entry) {
                opacity = take_opacity(&mut node);
            }
            tile.push(Node::create_transform_group(*transform, vec![node]));
        }
        Pattern {
            tile: Drawing::new(tile),
            opacity,
            ..*pattern
        }
    };
    runs.into_iter().map(create_part).collect()
}

/// Appends `nodes` and their transforms to `output`, without the groups that only transform their content.
fn flatten_nodes<'a>(nodes: &'a [Node], transform: Affine, output: &mut Vec<(&'a Node, Affine)>) {
    for node in nodes {
        match node {
            Node::Group(group) if group.is_pass_through() => {
                flatten_nodes(
                    group.content.get_nodes(),
                    transform * group.transform,
                    output,
                );
            }
            _ => output.push((node, transform)),
        }
    }
}

/// Removes the opacity of a group or of a shape's colour, and returns it.
fn take_opacity(node: &mut Node) -> f32 {
    match node {
        Node::Group(group) => std::mem::replace(&mut group.opacity, 1.0),
        Node::Shape(shape) => match shape.paint {
            Paint::Color(color) => {
                let opaque_color = Color::from_rgba(color.red(), color.green(), color.blue(), 255);
                shape.paint = Paint::Color(opaque_color);
                f32::from(color.alpha()) / 255.0
            }
            _ => 1.0,
        },
        _ => 1.0,
    }
}
