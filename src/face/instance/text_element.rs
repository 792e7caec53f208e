//! Reads a `<text>` element: the area that it wraps in, its limits and its content.

use kurbo::{BezPath, Shape};
use roxmltree::Node;

use super::document::{AssetLoader, InstanceDocument};
use super::flow_structure::is_flow_text;
use super::nodes::{TextElement, TextProperties};
use super::text_content::{ContentReader, IconLoader};
use crate::diagnostics::{Code, Diagnostic, Report, Result, ValueError};
use crate::drawing::get_scale_factors;
use crate::expr::MARKDOWN_FLAG;
use crate::face::svg::{
    CoordinateSpace, Declarations, get_href_id, get_name, iter_text, parse_length, parse_url_id,
};
use crate::face::template::annotations;
use crate::geometry::Length;
use crate::limits;
use crate::text::{Frame, MarkdownOptions, TextArea, TextStyle};

const DEFAULT_MIN_FONT_SIZE: Length = Length::from_pt(5.0);
/// `data-min-size` cannot go below this, since line breaking divides by the scale.
const LOWEST_MIN_FONT_SIZE: Length = Length::from_pt(0.1);

/// Returns `None` for a text that only usvg can lay out.
pub(crate) fn read_text_element<'a>(
    document: &InstanceDocument<'a>,
    node: Node<'a, 'a>,
    assets: &mut dyn AssetLoader,
) -> Result<Option<TextElement<'a>>> {
    let declarations = document.get_declarations(node);
    let style = document.compute_text_style(node);
    let known_space = CoordinateSpace::from_element(node);
    let space = known_space.unwrap_or_default();
    let field_names = annotations::get_field_names(node);
    let area = read_text_area(document, node, declarations, space, &style)?;
    if iter_text(node)
        .map(|text| text.chars().count())
        .sum::<usize>()
        > limits::MAX_TEXT_CHARACTERS
    {
        return Err(limits::create_limit_error(
            "this text is too long",
            format!("{} characters", limits::MAX_TEXT_CHARACTERS),
        ));
    }
    let is_wrapped = !matches!(area, TextArea::Unbounded);
    if !is_wrapped && iter_text(node).any(|text| text.contains(MARKDOWN_FLAG)) {
        return Err(
            Diagnostic::new(Code::Template, "`markdown` requires a text that wraps")
                .add_hint("give the text a box with `shape-inside`, or put it in a flow"),
        );
    }
    if !is_wrapped && (style.is_vertical || needs_usvg_layout(node, field_names.is_some())) {
        return Ok(None);
    }

    let is_under_effect = document.is_under_effect(node);
    let is_referenced = document.is_referenced(node);
    let mut icons = IconLoader {
        assets,
        is_for_resvg: is_under_effect,
        images: Vec::new(),
        report: Report::default(),
    };
    let unit = document.get_page_unit() * get_scale_factors(space.to_page).1;
    let reader = ContentReader {
        cascade: &document.cascade,
        viewport_size: space.viewport_size,
        is_wrapped,
        markdown_options: MarkdownOptions {
            accent_color: read_accent_color(node)?,
            unit,
        },
    };
    let content = reader.read_content(node, &style, &mut icons)?;
    let mut report = icons.report;
    let min_size_attribute = node
        .ancestors()
        .find_map(|node| node.attribute("data-min-size"));
    let min_font_size = min_size_attribute.and_then(|text| {
        report.record_error(
            text.parse()
                .map_err(|error: ValueError| create_svg_error(error.to_string())),
        )
    });
    let may_be_omitted = field_names.is_none() && !is_referenced;
    Ok(Some(TextElement {
        content,
        area,
        unit,
        min_font_size: min_font_size
            .unwrap_or(DEFAULT_MIN_FONT_SIZE)
            .max(LOWEST_MIN_FONT_SIZE),
        page_space: known_space
            .map(|space| space.to_page)
            .zip(document.page_size)
            .filter(|_| may_be_omitted),
        report,
        properties: TextProperties {
            span: document.get_span(node),
            field_names,
            id: node.attribute("id"),
            transform: node.attribute("transform"),
            transform_origin: node.attribute("transform-origin"),
            paint: declarations.format_paint(),
            icons: icons.images,
            is_in_clip_path: node
                .parent_element()
                .is_some_and(|parent| get_name(parent) == "clipPath"),
            is_under_effect,
            is_referenced,
        },
    }))
}

/// The `data-accent-color` that `text` has or inherits, unless that is blank.
fn read_accent_color<'a>(text: Node<'a, 'a>) -> Result<Option<&'a str>> {
    let color = text
        .ancestors()
        .find_map(|node| node.attribute("data-accent-color"));
    match color.unwrap_or_default().trim() {
        "" => Ok(None),
        color if color.parse::<svgtypes::Color>().is_ok() => Ok(Some(color)),
        other => Err(create_svg_error(format!(
            "`data-accent-color` must be a colour, but is `{other}`"
        ))
        .add_hint("write a name or a code, such as `#1d747c`")),
    }
}

/// Whether `text` follows a path or positions single letters. The letter positions of a text that
/// `has_placeholders` were made for other letters, and are ignored.
fn needs_usvg_layout(text: Node, has_placeholders: bool) -> bool {
    let is_list = |value: &str| value.trim().contains([' ', ',']);
    text.descendants().any(|node| {
        let positions_letters = ["x", "y", "dx", "dy"]
            .iter()
            .any(|name| node.attribute(*name).is_some_and(is_list))
            || node.has_attribute("rotate")
            || node != text && node.has_attribute("dx") && !node.has_attribute("x");
        matches!(get_name(node), "textPath" | "tref")
            || node.has_attribute("textLength")
            || positions_letters && !has_placeholders
    })
}

fn read_text_area(
    document: &InstanceDocument,
    node: Node,
    declarations: &Declarations,
    space: CoordinateSpace,
    style: &TextStyle,
) -> Result<TextArea> {
    let read_length = |property| {
        parse_length(
            declarations.get_value(property)?,
            style.font_size,
            space.viewport_size.width,
        )
    };
    let is_set = |property| {
        declarations
            .get_value(property)
            .is_some_and(|value| !matches!(value, "0" | "auto" | "none"))
    };
    let is_in_flow = is_flow_text(node);
    if style.is_vertical && (is_in_flow || is_set("shape-inside") || is_set("inline-size")) {
        return Err(create_svg_error("vertical text cannot be wrapped".into())
            .add_hint("take it out of its box, or set it horizontally"));
    }
    let outline = if is_in_flow {
        // The flow replaces this box once it has measured the text.
        kurbo::Rect::new(0.0, 0.0, 1.0, 1.0).to_path(1.0)
    } else if let Some(id) = declarations
        .get_value("shape-inside")
        .and_then(parse_url_id)
    {
        read_shape(document, id, space).ok_or_else(|| {
            create_svg_error(format!(
                "there is no shape `#{id}` for this text to flow in"
            ))
            .add_hint("`shape-inside` needs the id of a rectangle, circle, polygon or path")
        })?
    } else if let Some(outline) = annotations::get_flow_region(node) {
        outline
    } else {
        let width = read_length("inline-size").filter(|width| *width > 0.0);
        return Ok(width.map_or(TextArea::Unbounded, |width| TextArea::Column { width }));
    };
    if outline.is_empty() || !outline.bounding_box().is_finite() {
        return Err(create_svg_error("this text's box has no size".into())
            .add_hint("give the box a width and a height"));
    }
    let vertical_alignment = match node.attribute("data-valign").unwrap_or("top") {
        "top" => 0.0,
        "middle" | "center" => 0.5,
        "bottom" => 1.0,
        other => {
            return Err(
                create_svg_error(format!("`{other}` is not a `data-valign`"))
                    .suggest_name(other, ["top", "middle", "bottom"]),
            );
        }
    };
    let subtracted_ids = declarations
        .get_value("shape-subtract")
        .unwrap_or_default()
        .split_inclusive(')')
        .filter_map(parse_url_id);
    let exclusions = subtracted_ids
        .filter_map(|id| read_shape(document, id, space))
        .map(|shape| shape.bounding_box());
    let frame = Frame::new(
        &outline,
        read_length("shape-padding").unwrap_or(0.0),
        exclusions.collect(),
    );
    Ok(TextArea::Frame {
        frame,
        vertical_alignment,
    })
}

/// The outline of the shape, or the clone of a shape, that has `id`. It is placed in the text's `space`.
fn read_shape(document: &InstanceDocument, id: &str, space: CoordinateSpace) -> Option<BezPath> {
    let node = *document.get_ids().get(id)?;
    let Some(&target) = get_href_id(node).and_then(|id| document.get_ids().get(id)) else {
        return space.read_transformed_outline(node);
    };
    let clone_transform = space
        .read_transform(node)?
        .pre_translate(space.read_point(node, "x", "y")?.to_vec2());
    Some(clone_transform * space.read_transform(target)? * space.read_outline(target)?)
}

fn create_svg_error(message: String) -> Diagnostic {
    Diagnostic::new(Code::InvalidSvg, message)
}
