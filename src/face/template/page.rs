//! The page of a template, which is the whole document or one object of it, and what lies off that page.

use std::path::Path;
use std::sync::Arc;

use kurbo::{Rect, Shape};
use roxmltree::{Document, Node};

use super::annotations;
use super::flatten::{flatten_document, needs_flattening};
use super::label::{Binding, get_label};
use crate::diagnostics::{Code, Diagnostic, Report, Result, Source};
use crate::drawing::to_rect;
use crate::face::svg::{
    Cascade, CoordinateSpace, Declarations, IdMap, Viewport, get_name, is_definition,
    is_graphics_element, is_off_page, parse_url_id,
};
use crate::svg;

/// The element that `file.svg#object` selects.
#[derive(Clone, Copy)]
pub(crate) struct PageObject<'a, 'input> {
    pub node: Node<'a, 'input>,
    /// In the units of the root viewport's size.
    bounds: Rect,
}

impl<'a, 'input> PageObject<'a, 'input> {
    /// Finds the element whose id or label is `name`.
    pub(crate) fn find_by_name(
        document: &'a Document<'input>,
        source: &Arc<Source>,
        name: &str,
    ) -> Result<Self> {
        let by_id = document
            .descendants()
            .find(|node| node.attribute("id") == Some(name));
        let by_label = || {
            document
                .descendants()
                .find(|node| get_label(*node).as_deref() == Some(name))
        };
        let Some(node) = by_id.or_else(by_label) else {
            let labels = document
                .descendants()
                .filter(|node| get_name(*node) == "g")
                .filter_map(get_label);
            let message = format!("the drawing has no object called `{name}`");
            return Err(Diagnostic::new(Code::Template, message).suggest_name(name, labels));
        };
        let tree = parse_flattened_shapes(document, source)?;
        let measured = node
            .attribute("id")
            .and_then(|id| tree.node_by_id(id))
            .and_then(measure_usvg_node);
        // usvg omits images, hidden layers, and groups that have no id.
        let shapes = node
            .descendants()
            .filter(|shape| !shape.ancestors().any(is_definition));
        let bounds = measured.or_else(|| {
            shapes
                .filter_map(get_page_bounds)
                .reduce(|union, bounds| union.union(bounds))
        });
        let bounds = bounds
            .filter(|bounds| !bounds.is_zero_area())
            .ok_or_else(|| {
                Diagnostic::new(Code::Template, format!("`{name}` has no size"))
                    .add_hint("put a rectangle of the piece's size in it")
            })?;
        Ok(Self { node, bounds })
    }

    /// The attributes of the root element that crop the page to this object.
    pub(crate) fn format_root_attributes(&self) -> String {
        let viewport = Viewport::from_element(self.node.document().root_element(), None);
        let view = viewport.map_or(self.bounds, |viewport| {
            viewport
                .transform
                .inverse()
                .transform_rect_bbox(self.bounds)
        });
        let view_box = format!("{} {} {} {}", view.x0, view.y0, view.width(), view.height());
        format!(
            r#" width="{}" height="{}" viewBox="{view_box}""#,
            self.bounds.width(),
            self.bounds.height()
        )
    }
}

/// Whether a text or a shape certainly lies off the page, where designers keep notes and spare parts.
pub(crate) fn is_element_off_page(node: Node, declarations: &Declarations, ids: &IdMap) -> bool {
    let bounds = match get_name(node) {
        "text" => estimate_text_bounds(node, declarations, ids),
        "flowRoot" => node.descendants().find_map(get_page_bounds),
        _ => get_page_bounds(node),
    };
    let page = Viewport::from_element(node.document().root_element(), None);
    bounds
        .zip(page)
        .is_some_and(|(bounds, page)| is_off_page(bounds, page.size))
}

/// Returns an error and the first object, if the template draws something and all of it lies off the page.
pub(crate) fn check_art_on_page<'a, 'input>(
    document: &'a Document<'input>,
    cascade: &Cascade<'a>,
    ids: &IdMap,
) -> Option<(Node<'a, 'input>, Diagnostic)> {
    let is_drawn = |node: &Node<'a, 'input>| {
        is_graphics_element(*node)
            && !matches!(get_name(*node), "svg" | "g" | "a" | "switch")
            && !node.ancestors().filter(Node::is_element).any(|ancestor| {
                is_definition(ancestor) || cascade.get_declarations(ancestor).is_display_none()
            })
    };
    // A flow or a label may move an object from where it is drawn.
    let may_move = |node: Node| {
        node.ancestors().any(|ancestor| {
            ancestor.has_attribute(annotations::BOX)
                || Binding::from_element(ancestor).has_geometry()
        })
    };
    let is_off_page = |node: Node<'a, 'input>| {
        is_element_off_page(node, &cascade.get_declarations(node), ids) && !may_move(node)
    };
    let mut objects = document.descendants().filter(is_drawn).peekable();
    let first = *objects.peek()?;
    objects.all(is_off_page).then(|| {
        let message = "everything in this template lies off its page, so the piece would be blank";
        let hint = "move the art onto the page, fit the page to it, or name one object, as in `front = \"sheet.svg#card\"`";
        (first, Diagnostic::new(Code::OffPage, message).add_hint(hint))
    })
}

/// Like images, the targets of clones in other files are not loaded, and so are not measured.
fn parse_flattened_shapes(document: &Document, source: &Arc<Source>) -> Result<usvg::Tree> {
    if !needs_flattening(document, &Default::default()) {
        return svg::parse_shapes(document);
    }
    let mut skip_file = |_: &str, _: &Path| Err(Diagnostic::new(Code::MissingFile, "not loaded"));
    let markup = flatten_document(
        document,
        source,
        Path::new(""),
        &mut skip_file,
        &mut Report::default(),
    )?;
    svg::parse_shapes(&svg::parse_svg(&markup, source)?)
}

fn measure_usvg_node(node: &usvg::Node) -> Option<Rect> {
    let bounds = match node {
        // A frame that clips its content is as large as the clip.
        usvg::Node::Group(group) if let Some(clip) = group.clip_path() => clip
            .root()
            .bounding_box()?
            .transform(group.abs_transform().pre_concat(clip.transform())),
        _ => node.abs_bounding_box(),
    };
    bounds.map(to_rect)
}

fn get_page_bounds(node: Node) -> Option<Rect> {
    let space = CoordinateSpace::from_element(node)?;
    Some((space.to_page * space.read_outline(node)?).bounding_box())
}

/// The frame of a text, or else its start point, since its content is not known yet.
fn estimate_text_bounds(text: Node, declarations: &Declarations, ids: &IdMap) -> Option<Rect> {
    let space = CoordinateSpace::from_element(text)?;
    if let Some(frame) = declarations
        .get_value("shape-inside")
        .and_then(parse_url_id)
        .and_then(|id| ids.get(id))
    {
        return Some((space.to_page * space.read_transformed_outline(*frame)?).bounding_box());
    }
    let first_span = text
        .first_element_child()
        .filter(|span| span.has_attribute("x") || span.has_attribute("y"));
    let start = space.to_page * space.read_point(first_span.unwrap_or(text), "x", "y")?;
    text.descendants()
        .all(|node| get_name(node) != "textPath")
        .then(|| Rect::from_points(start, start))
}
