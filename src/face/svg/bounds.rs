//! The bounds of elements as they are drawn, without their strokes.

use kurbo::{Rect, Shape};
use roxmltree::Node;

use super::element::{get_href, get_href_id, get_name, is_graphics_element, parse_url_id};
use super::geometry::CoordinateSpace;
use super::references::IdMap;
use crate::limits;

pub(crate) struct BoundsReader<'a, 'r> {
    /// Returns the value that an element declares for a property.
    pub get_property: &'r dyn Fn(Node<'a, 'a>, &str) -> Option<&'a str>,
    pub ids: &'r IdMap<'a, 'a>,
    /// Returns the bounds of a text in its own coordinates, which depend on its fonts.
    pub measure_text: &'r dyn Fn(Node<'a, 'a>) -> Option<Rect>,
}

impl<'a> BoundsReader<'a, '_> {
    /// The bounds of `node`, after its own transform and that of `parent_space`. Returns `None` if it
    /// draws nothing, or if its geometry still holds a placeholder.
    pub(crate) fn measure_element(
        &self,
        node: Node<'a, 'a>,
        parent_space: CoordinateSpace,
    ) -> Option<Rect> {
        let mut remaining_clone_count = limits::MAX_FLOW_ITEMS;
        self.measure_subtree(node, parent_space, 0, &mut remaining_clone_count)
    }

    /// Clones may refer to one another in a cycle, so their depth and their number are bounded.
    fn measure_subtree(
        &self,
        node: Node<'a, 'a>,
        parent_space: CoordinateSpace,
        clone_depth: usize,
        remaining_clone_count: &mut usize,
    ) -> Option<Rect> {
        if !is_graphics_element(node) || (self.get_property)(node, "display") == Some("none") {
            return None;
        }
        let space = parent_space.enter_element(node)?;
        let bounds = match get_name(node) {
            "g" | "a" | "switch" => {
                self.measure_children(node, space, clone_depth, remaining_clone_count)?
            }
            "text" | "flowRoot" => space
                .to_page
                .transform_rect_bbox((self.measure_text)(node)?),
            "use" if clone_depth < limits::MAX_LINK_DEPTH => {
                *remaining_clone_count = remaining_clone_count.checked_sub(1)?;
                self.measure_clone(node, space, clone_depth + 1, remaining_clone_count)?
            }
            "image" if get_href(node).is_some_and(|href| href.trim().is_empty()) => return None,
            _ => (space.to_page * space.read_geometry(node)?).bounding_box(),
        };
        let clip_bounds = (self.get_property)(node, "clip-path")
            .and_then(parse_url_id)
            .and_then(|id| self.ids.get(id))
            .filter(|clip| clip.attribute("clipPathUnits") != Some("objectBoundingBox"))
            .filter(|_| clone_depth < limits::MAX_LINK_DEPTH)
            .and_then(|clip| {
                *remaining_clone_count = remaining_clone_count.checked_sub(1)?;
                let clip_space = space.enter_element(*clip)?;
                self.measure_children(*clip, clip_space, clone_depth + 1, remaining_clone_count)
            });
        Some(clip_bounds.map_or(bounds, |clip_bounds| bounds.intersect(clip_bounds)))
    }

    fn measure_children(
        &self,
        parent: Node<'a, 'a>,
        space: CoordinateSpace,
        clone_depth: usize,
        remaining_clone_count: &mut usize,
    ) -> Option<Rect> {
        parent
            .children()
            .filter(Node::is_element)
            .filter_map(|child| {
                self.measure_subtree(child, space, clone_depth, remaining_clone_count)
            })
            .reduce(|union, bounds| union.union(bounds))
    }

    fn measure_clone(
        &self,
        clone: Node<'a, 'a>,
        space: CoordinateSpace,
        clone_depth: usize,
        remaining_clone_count: &mut usize,
    ) -> Option<Rect> {
        let target = *self.ids.get(get_href_id(clone)?)?;
        let origin = space.read_point(clone, "x", "y")?;
        let size = space.read_point(clone, "width", "height")?;
        let size = size.to_vec2().to_size();
        if matches!(get_name(target), "symbol" | "svg") && !size.is_zero_area() {
            let viewport = Rect::from_origin_size(origin, size);
            return Some(space.to_page.transform_rect_bbox(viewport));
        }
        let target_space = CoordinateSpace {
            to_page: space.to_page.pre_translate(origin.to_vec2()),
            ..space
        };
        if get_name(target) == "symbol" {
            self.measure_children(target, target_space, clone_depth, remaining_clone_count)
        } else {
            self.measure_subtree(target, target_space, clone_depth, remaining_clone_count)
        }
    }
}
