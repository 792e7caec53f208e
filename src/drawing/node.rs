//! The nodes of a drawing, and the fingerprints that serve as their cache keys.
//!
//! Version 1 print records hold these fingerprints too. Changing the bytes hashed here makes faces differ
//! from such a record, which the tests of `tests/fixtures/record` detect.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Rect};
use tiny_skia::{ColorU8 as Color, FillRule, MaskType as MaskKind, Path, Pixmap};
use usvg::BlendMode;

use super::digest::Digest;
use super::encode::encode_png;
use super::font::GlyphRun;
use super::geometry::{UNIT_SQUARE, map_unit_square, to_rect};
use super::raster_image::RasterImage;
use super::style::{Gradient, Style};
use crate::diagnostics::Result;
use crate::geometry::to_skia;

/// An immutable list of nodes in paint order, with precomputed summaries.
#[derive(Clone, Debug, Default)]
pub(crate) struct Drawing {
    /// Shared, so that a clone does not copy every path.
    nodes: Arc<Vec<Node>>,
    bounds: Option<Rect>,
    fingerprint: u64,
    pub(super) uses_backdrop: bool,
    leaf_count: usize,
    has_images: bool,
    has_effects: bool,
}

impl Drawing {
    pub(crate) fn new(mut nodes: Vec<Node>) -> Self {
        nodes.shrink_to_fit();
        Self {
            bounds: nodes
                .iter()
                .filter_map(Node::get_bounds)
                .reduce(|union, bounds| union.union(bounds)),
            fingerprint: hash_nodes(&nodes),
            uses_backdrop: nodes.iter().any(Node::uses_backdrop),
            leaf_count: nodes
                .iter()
                .map(Node::count_leaves)
                .fold(0, usize::saturating_add),
            has_images: nodes.iter().any(Node::has_images),
            has_effects: nodes.iter().any(Node::has_effects),
            nodes: Arc::new(nodes),
        }
    }

    pub(crate) fn into_nodes(self) -> Vec<Node> {
        Arc::unwrap_or_clone(self.nodes)
    }

    pub(crate) fn get_nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// A conservative bounding box, or `None` if the drawing is empty.
    pub(crate) fn get_bounds(&self) -> Option<Rect> {
        self.bounds
    }

    /// A cache key: drawings with equal fingerprints render identically.
    pub(crate) fn get_fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The number of leaf nodes, counting a shared drawing once for each use.
    pub(crate) fn get_leaf_count(&self) -> usize {
        self.leaf_count
    }

    pub(crate) fn has_images(&self) -> bool {
        self.has_images
    }

    /// Whether it blends with the backdrop in a mode other than normal.
    pub(crate) fn uses_backdrop(&self) -> bool {
        self.uses_backdrop
    }

    /// Whether a filter or mask is drawn anywhere in it.
    pub(crate) fn has_effects(&self) -> bool {
        self.has_effects
    }

    /// A copy without the nodes that `is_kept` rejects. It does not descend into shared drawings.
    pub(crate) fn filter_nodes(&self, is_kept: &impl Fn(&Node) -> bool) -> Self {
        let nodes = self.nodes.iter().filter(|node| is_kept(node));
        let nodes = nodes.map(|node| match node {
            Node::Group(group) => group
                .with_content(group.content.filter_nodes(is_kept))
                .into(),
            leaf => leaf.clone(),
        });
        Self::new(nodes.collect())
    }

    /// Like [`Self::has_images`], but true for any effect, whose content may be an image.
    pub(crate) fn may_show_images(&self) -> bool {
        self.has_images || self.has_effects
    }

    /// Calls `visitor` with each node that is not a group, and its accumulated transform. It does not
    /// descend into shared drawings.
    pub(crate) fn visit_leaves(&self, transform: Affine, visitor: &mut impl FnMut(&Node, Affine)) {
        for node in self.get_nodes() {
            match node {
                Node::Group(group) => group
                    .content
                    .visit_leaves(transform * group.transform, visitor),
                leaf => visitor(leaf, transform),
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Shape(Box<Shape>),
    /// Glyphs in one colour. Without a colour they are invisible, but can be searched and copied.
    Text(Arc<GlyphRun>, Option<Color>),
    /// An image that fills the unit square.
    Image(Arc<RasterImage>),
    Group(Box<Group>),
    /// A repeated drawing, which writers store or rasterize once.
    Shared(Arc<Drawing>),
    Effect(Arc<Effect>),
}

impl Node {
    pub(crate) fn create_transform_group(transform: Affine, nodes: Vec<Node>) -> Self {
        Group {
            transform,
            ..Group::new(nodes)
        }
        .into()
    }

    /// A group of `nodes` that is clipped to `clip_region`.
    pub(crate) fn create_clip_group(
        clip_region: &BezPath,
        rule: FillRule,
        nodes: Vec<Node>,
    ) -> Self {
        match to_skia(clip_region) {
            Some(path) => Group {
                clip: Some((path, rule)),
                ..Group::new(nodes)
            }
            .into(),
            None => Group::new(Vec::new()).into(),
        }
    }

    pub(crate) fn create_fill(path: &BezPath, color: Color) -> Option<Self> {
        Some(
            Shape::new(
                to_skia(path)?,
                Paint::Color(color),
                Style::Fill(FillRule::Winding),
            )
            .into(),
        )
    }

    pub(crate) fn create_stroke(
        path: &BezPath,
        color: Color,
        width: f64,
        dash_length: Option<f64>,
    ) -> Option<Self> {
        let dashes = dash_length.map_or_else(Vec::new, |length| vec![length as f32; 2]);
        Some(
            Shape::new(
                to_skia(path)?,
                Paint::Color(color),
                Style::create_stroke(width as f32, dashes),
            )
            .into(),
        )
    }

    /// An image of `pixmap` that fills `area`.
    pub(crate) fn from_pixmap(pixmap: &Pixmap, area: Rect) -> Result<Self> {
        Ok(Self::create_transform_group(
            map_unit_square(area),
            vec![Self::Image(RasterImage::from_rendered_png(encode_png(
                pixmap, None,
            )?)?)],
        ))
    }

    pub(crate) fn get_bounds(&self) -> Option<Rect> {
        match self {
            Self::Shape(shape) => Some(shape.estimate_bounds()),
            Self::Text(run, _) => Some(run.estimate_bounds()),
            Self::Image(_) => Some(UNIT_SQUARE),
            Self::Group(group) => group
                .get_local_bounds()
                .map(|bounds| group.transform.transform_rect_bbox(bounds)),
            Self::Shared(drawing) => drawing.bounds,
            Self::Effect(effect) => Some(effect.bounds),
        }
    }

    pub(crate) fn compute_fingerprint(&self) -> u64 {
        hash_nodes(std::slice::from_ref(self))
    }

    fn has_images(&self) -> bool {
        match self {
            Self::Image(_) => true,
            Self::Group(group) => group.content.has_images,
            Self::Shared(drawing) => drawing.has_images,
            Self::Shape(shape) => {
                matches!(&shape.paint, Paint::Pattern(pattern) if pattern.tile.has_images)
            }
            Self::Text(..) | Self::Effect(_) => false,
        }
    }

    fn has_effects(&self) -> bool {
        match self {
            Self::Effect(_) => true,
            Self::Group(group) => group.content.has_effects,
            Self::Shared(drawing) => drawing.has_effects,
            Self::Shape(shape) => {
                matches!(&shape.paint, Paint::Pattern(pattern) if pattern.tile.has_effects)
            }
            Self::Text(..) | Self::Image(_) => false,
        }
    }

    fn count_leaves(&self) -> usize {
        match self {
            Self::Group(group) => group.content.leaf_count,
            Self::Shared(drawing) => drawing.leaf_count,
            _ => 1,
        }
    }

    /// Whether it blends with the backdrop in a mode other than normal.
    fn uses_backdrop(&self) -> bool {
        match self {
            Self::Group(group) => {
                group.blend != BlendMode::Normal || group.content.uses_backdrop && !group.is_layer()
            }
            Self::Shared(drawing) => drawing.uses_backdrop,
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub transform: Affine,
    /// In the group's own coordinates.
    pub clip: Option<(Path, FillRule)>,
    pub opacity: f32,
    pub blend: BlendMode,
    /// Whether blending inside the group excludes the group's backdrop.
    pub is_isolated: bool,
    pub content: Drawing,
}

impl Group {
    pub(crate) fn new(nodes: Vec<Node>) -> Self {
        let content = Drawing::new(nodes);
        Self {
            transform: Affine::IDENTITY,
            clip: None,
            opacity: 1.0,
            blend: BlendMode::Normal,
            is_isolated: false,
            content,
        }
    }

    /// Whether it must be rendered offscreen and then composited as a unit.
    pub(crate) fn is_layer(&self) -> bool {
        self.opacity < 1.0
            || self.blend != BlendMode::Normal
            || self.content.uses_backdrop && (self.is_isolated || self.clip.is_some())
    }

    /// Whether it only transforms its content.
    pub(crate) fn is_pass_through(&self) -> bool {
        self.clip.is_none() && !self.is_layer()
    }

    /// A group with the same settings and other `content`.
    pub(crate) fn with_content(&self, content: Drawing) -> Self {
        Self {
            content,
            clip: self.clip.clone(),
            ..*self
        }
    }

    /// The clipped bounds of its content, before its transform.
    pub(crate) fn get_local_bounds(&self) -> Option<Rect> {
        let content = self.content.bounds?;
        let Some((clip, _)) = &self.clip else {
            return Some(content);
        };
        Some(content.intersect(to_rect(clip.bounds()))).filter(|visible| !visible.is_zero_area())
    }
}

impl From<Group> for Node {
    fn from(group: Group) -> Self {
        Self::Group(Box::new(group))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub path: Path,
    pub paint: Paint,
    pub style: Style,
    pub is_antialiased: bool,
}

impl Shape {
    pub(crate) fn new(path: Path, paint: Paint, style: Style) -> Self {
        Self {
            path,
            paint,
            style,
            is_antialiased: true,
        }
    }

    /// A conservative bounding box, which allows for miter joins and square caps.
    fn estimate_bounds(&self) -> Rect {
        let margin = match &self.style {
            Style::Fill(_) => 0.0,
            Style::Stroke(style) => {
                f64::from(style.stroke.width / 2.0 * style.stroke.miter_limit.clamp(1.5, 10.0))
            }
        };
        to_rect(self.path.bounds()).inflate(margin, margin)
    }
}

impl From<Shape> for Node {
    fn from(shape: Shape) -> Self {
        Self::Shape(Box::new(shape))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Paint {
    Color(Color),
    Gradient(Arc<Gradient>),
    Pattern(Arc<Pattern>),
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    /// Its origin is the cell's top left corner.
    pub tile: Drawing,
    pub cell: kurbo::Size,
    /// From the first cell to the painted shape's coordinates.
    pub transform: Affine,
    pub opacity: f32,
}

/// A group with a filter, a mask or a complex clip, or a part of such a group.
#[derive(Debug)]
pub(crate) struct Effect {
    pub kind: EffectKind,
    pub(super) bounds: Rect,
    pub(super) fingerprint: u64,
    /// The group that it applies to, and then the content of its clips, masks and filter images.
    pub(super) inputs: Vec<Drawing>,
    /// The transform of that group.
    pub(super) transform: Affine,
    /// A hash of the canonical form of its clips, masks and filters.
    pub(super) settings_hash: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum EffectKind {
    /// A group that only resvg can render, so every writer rasterizes it.
    Filtered(usvg::Node),
    /// An equivalent drawing, whose text is real text.
    Decomposed(Drawing),
    /// Occurs only in a decomposed effect.
    Masked { content: Arc<Drawing>, mask: Mask },
    /// Occurs only in a decomposed effect. Every writer rasterizes it.
    Shadow(Shadow),
}

impl Effect {
    /// The content that the effect applies to, in the coordinates of the effect's node. A part of a decomposed
    /// effect has none, and must not be asked.
    pub(crate) fn get_source(&self) -> &Drawing {
        &self.inputs[0]
    }

    /// A node for a part of a decomposed effect. No print record stores its `fingerprint`.
    pub(super) fn create_part(kind: EffectKind, bounds: Rect, fingerprint: u64) -> Node {
        Node::Effect(Arc::new(Self {
            kind,
            bounds,
            fingerprint,
            inputs: Vec::new(),
            transform: Affine::IDENTITY,
            settings_hash: fingerprint,
        }))
    }
}

/// It is transparent wherever `drawing` paints nothing.
#[derive(Clone, Debug)]
pub(crate) struct Mask {
    pub drawing: Arc<Drawing>,
    pub kind: MaskKind,
}

#[derive(Clone, Debug)]
pub(crate) struct Shadow {
    pub(super) silhouette: Drawing,
    /// Turns the silhouette into the shadow alone.
    pub(super) filter: usvg::filtra_types::Filter<usvg::Group>,
    /// The largest distance between a point of the shadow and a point of the silhouette that affects it.
    pub(super) extent: f64,
    /// The resolution above which it has no more detail. It is infinite if an edge may be hard.
    pub max_pixels_per_unit: f64,
}

fn hash_nodes(nodes: &[Node]) -> u64 {
    const NODES_PER_CHUNK: usize = 512;
    let serialize_nodes = |nodes: &[Node]| {
        let mut digest = Digest::with_capacity(128 * nodes.len());
        nodes.iter().for_each(|node| add_node(&mut digest, node));
        digest
    };
    if nodes.len() <= NODES_PER_CHUNK {
        return serialize_nodes(nodes).finish();
    }
    Digest::finish_parts(nodes.chunks(NODES_PER_CHUNK).map(serialize_nodes))
}

fn add_node(digest: &mut Digest, node: &Node) {
    match node {
        Node::Shape(shape) => {
            digest.add_bytes([b's', shape.is_antialiased.into()]);
            digest.add_path(&shape.path);
            add_paint(digest, &shape.paint);
            shape.style.add_to_digest(digest);
        }
        Node::Text(run, color) => {
            digest.add_integer(run.compute_fingerprint());
            if let Some(color) = color {
                digest.add_color(*color);
            }
        }
        Node::Group(group) => {
            digest.add_bytes([b'g', group.blend as u8, group.is_layer().into()]);
            digest.add_transform(group.transform);
            digest.add_numbers([group.opacity]);
            digest.add_integer(group.content.fingerprint);
            if let Some((path, rule)) = &group.clip {
                digest.add_path(path);
                digest.add_bytes([*rule as u8]);
            }
        }
        Node::Image(image) => digest.add_integer(image.fingerprint),
        Node::Shared(drawing) => digest.add_integer(drawing.fingerprint),
        Node::Effect(effect) => digest.add_integer(effect.fingerprint),
    }
}

fn add_paint(digest: &mut Digest, paint: &Paint) {
    match paint {
        Paint::Color(color) => digest.add_color(*color),
        Paint::Gradient(gradient) => gradient.add_to_digest(digest),
        Paint::Pattern(pattern) => {
            digest.add_integer(pattern.tile.fingerprint);
            digest.add_numbers([
                pattern.cell.width as f32,
                pattern.cell.height as f32,
                pattern.opacity,
            ]);
            digest.add_transform(pattern.transform);
        }
    }
}
