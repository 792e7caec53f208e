//! Finds the parts of a usvg tree that leave no mark on paper.
//!
//! Writers keep text searchable whatever its paint, so invisible text must be left out of the drawing,
//! or a shared PDF or SVG would reveal it.

use std::collections::HashMap;

use kurbo::Rect;

use crate::drawing::{Drawing, GlyphRun, MIN_OPACITY, Node, to_rect};
use crate::geometry::to_affine;

/// The combined effect on a node of the groups that contain it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Visibility {
    opacity: f32,
    /// The part of the page outside which a clip or a filter removes the node.
    pub clip_region: Option<Rect>,
    /// The node is the outline of a text that usvg laid out.
    pub is_text_outline: bool,
}

impl Visibility {
    const FULL: Self = Self {
        opacity: 1.0,
        clip_region: None,
        is_text_outline: false,
    };

    /// Whether the fill or the stroke of `path` leaves a mark.
    pub(crate) fn is_painted(&self, path: &usvg::Path) -> bool {
        let fill = path
            .fill()
            .map(|fill| fill.opacity().get() * get_max_opacity(fill.paint()));
        let stroke = path
            .stroke()
            .map(|stroke| stroke.opacity().get() * get_max_opacity(stroke.paint()));
        path.is_visible()
            && fill
                .into_iter()
                .chain(stroke)
                .any(|opacity| opacity * self.opacity >= MIN_OPACITY)
    }

    /// Whether `run`, transformed and stroked like `path`, lies entirely outside the clip region.
    pub(crate) fn is_clipped_out(&self, run: &GlyphRun, path: &usvg::Path) -> bool {
        self.clip_region.is_some_and(|region| {
            let margin = path.stroke().map_or(0.0, |stroke| {
                stroke.width().get() * stroke.miterlimit().get()
            });
            let bounds = run.estimate_bounds().inflate(margin.into(), margin.into());
            !region.overlaps(to_affine(path.abs_transform()).transform_rect_bbox(bounds))
        })
    }
}

/// The visibility of each path of a tree.
#[derive(Default)]
pub(crate) struct VisibilityMap {
    /// By address, because most paths have no id.
    paths: HashMap<*const usvg::Path, Visibility>,
    pub has_transparent_group: bool,
}

impl VisibilityMap {
    pub(crate) fn new(tree: &usvg::Tree) -> Self {
        let mut map = Self::default();
        map.add_group(tree.root(), Visibility::FULL);
        map
    }

    pub(crate) fn get_visibility(&self, path: &usvg::Path) -> Visibility {
        self.paths
            .get(&std::ptr::from_ref(path))
            .copied()
            .unwrap_or(Visibility::FULL)
    }

    fn add_group(&mut self, group: &usvg::Group, inherited: Visibility) {
        let clip_bounds = group
            .clip_path()
            .and_then(|clip| clip.root().bounding_box()?.transform(clip.transform()));
        let filter_bounds = group.filters_bounding_box().map(|region| region.to_rect());
        let clip_region = clip_bounds
            .into_iter()
            .chain(filter_bounds)
            .map(|bounds| to_affine(group.abs_transform()).transform_rect_bbox(to_rect(bounds)))
            .chain(inherited.clip_region)
            .reduce(|intersection, region| intersection.intersect(region));
        let visibility = Visibility {
            opacity: inherited.opacity * group.opacity().get(),
            clip_region,
            ..inherited
        };
        self.has_transparent_group |= group.opacity().get() < MIN_OPACITY;
        for node in group.children() {
            match node {
                usvg::Node::Group(child) => self.add_group(child, visibility),
                usvg::Node::Text(text) => {
                    self.add_group(
                        text.flattened(),
                        Visibility {
                            is_text_outline: true,
                            ..visibility
                        },
                    );
                }
                usvg::Node::Path(path) if visibility != Visibility::FULL => {
                    self.paths.insert(&raw const **path, visibility);
                }
                _ => {}
            }
        }
    }
}

/// Removes the transparent groups that hold text inside an image or an effect. Writers would store that
/// content in full, although it is invisible.
pub(crate) fn remove_transparent_text(drawing: &Drawing) -> Drawing {
    drawing.filter_nodes(&|node| {
        let is_transparent = matches!(node, Node::Group(group) if group.opacity < MIN_OPACITY);
        !(is_transparent && may_contain_text(node))
    })
}

fn may_contain_text(node: &Node) -> bool {
    match node {
        Node::Text(..) | Node::Effect(_) => true,
        Node::Group(group) => group.content.get_nodes().iter().any(may_contain_text),
        Node::Shared(drawing) => drawing.get_nodes().iter().any(may_contain_text),
        _ => false,
    }
}

fn get_max_opacity(paint: &usvg::Paint) -> f32 {
    let stops = match paint {
        usvg::Paint::LinearGradient(gradient) => gradient.stops(),
        usvg::Paint::RadialGradient(gradient) => gradient.stops(),
        usvg::Paint::Color(_) | usvg::Paint::Pattern(_) => return 1.0,
    };
    stops
        .iter()
        .map(|stop| stop.opacity().get())
        .fold(0.0, f32::max)
}
