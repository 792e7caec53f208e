//! Reports the elements and property values that usvg would silently drop or paint black.

use roxmltree::Node;
use svgtypes::{Color, Paint};

use super::css::{find_variable, is_css_attribute, is_custom_property};
use super::element::{get_external_target, get_href, get_name, parse_url_id};
use super::geometry::needs_reference_box;
use super::length::parse_font_size;
use super::style::Declarations;
use crate::diagnostics::{Code, Diagnostic, SourceSpan};

const SUPPORTED_ELEMENTS: [&str; 28] = [
    "svg",
    "g",
    "a",
    "defs",
    "symbol",
    "use",
    "switch",
    "style",
    "path",
    "rect",
    "circle",
    "ellipse",
    "line",
    "polyline",
    "polygon",
    "image",
    "text",
    "tspan",
    "textPath",
    "tref",
    "linearGradient",
    "radialGradient",
    "stop",
    "pattern",
    "clipPath",
    "mask",
    "marker",
    "filter",
];
const BLANK_VALUE_HINT: &str = "fill the field in, or give it a value under the set's `defaults`";

/// Validates `node`. `has_id` tells whether its document defines an id, and `get_span` returns its line.
pub(crate) fn validate_element(
    node: Node,
    declarations: &Declarations,
    has_id: &dyn Fn(&str) -> bool,
    get_span: impl Fn() -> SourceSpan,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    let name = get_name(node);
    if !SUPPORTED_ELEMENTS.contains(&name) && !name.starts_with("fe") && !name.starts_with("flow") {
        let error = Diagnostic::new(Code::InvalidSvg, format!("a <{name}> cannot be printed"));
        let hint = "check its spelling, or convert it to paths or an image in your drawing program";
        diagnostics.push(
            error
                .set_default_span(&get_span().narrow_to(name))
                .add_hint(hint),
        );
    }
    for (index, (property, value)) in declarations.0.iter().enumerate() {
        let is_overridden = || {
            declarations.0[index + 1..]
                .iter()
                .any(|(later, _)| later == property)
        };
        if let Some(error) = validate_property(node, property, value.trim(), has_id)
            && !is_overridden()
        {
            diagnostics.push(error.set_default_span(&get_span().narrow_to(property)));
        }
    }
    let transform = declarations.get_value("transform").unwrap_or("none");
    if needs_reference_box(declarations.get_value("transform-box"), transform) {
        let message = format!("`transform-box` cannot be applied to this <{name}>");
        let hint = "only `fill-box` on shapes and images works; remove it, and give `transform-origin` in the page's units";
        let error = Diagnostic::new(Code::InvalidSvg, message).add_hint(hint);
        diagnostics.push(error.set_default_span(&get_span().narrow_to("transform-box")));
    }
    // The cascade omits a declaration that has no value, so the loop above never sees it.
    for declaration in node.attribute("style").unwrap_or_default().split(';') {
        if let Some(property) = declaration.trim().strip_suffix(':')
            && !is_custom_property(property)
        {
            let error = Diagnostic::new(Code::InvalidSvg, format!("`{property}` is blank"));
            diagnostics.push(
                error
                    .set_default_span(&get_span())
                    .add_hint(BLANK_VALUE_HINT),
            );
        }
    }
    diagnostics
}

/// The error for a `d` attribute whose `value` cannot be parsed.
pub(crate) fn create_path_error(value: &str) -> Diagnostic {
    create_value_error("d", value, "a path", "look for a missing number")
}

fn create_value_error(property: &str, value: &str, expected: &str, hint: &str) -> Diagnostic {
    if value.is_empty() {
        let message = format!("`{property}` is blank, but needs {expected}");
        return Diagnostic::new(Code::InvalidSvg, message).add_hint(BLANK_VALUE_HINT);
    }
    let excerpt = &value[..value.floor_char_boundary(60)];
    Diagnostic::new(Code::InvalidSvg, format!("`{excerpt}` is not {expected}")).add_hint(hint)
}

fn validate_property(
    node: Node,
    property: &str,
    value: &str,
    has_id: &dyn Fn(&str) -> bool,
) -> Option<Diagnostic> {
    let create_error = |message: String, hint: &str| {
        Some(Diagnostic::new(Code::InvalidSvg, message).add_hint(hint))
    };
    let reject_value =
        |expected: &str, hint: &str| Some(create_value_error(property, value, expected, hint));
    let reject_color = || {
        reject_value(
            "a colour",
            "write a name such as `crimson`, or a code such as `#8c2f39`",
        )
    };
    let check_reference = |id: &str| {
        if has_id(id) {
            return None;
        }
        let hint = "it may have been deleted; set this property again in your drawing program";
        create_error(
            format!("`{property}` refers to `#{id}`, which is not in this drawing"),
            hint,
        )
    };
    let is_filter_list =
        || svgtypes::FilterValueListParser::from(value).all(|filter| filter.is_ok());
    match property {
        // Most values are coordinates, which need no further parsing.
        "x" | "y" | "width" | "height" | "rx" | "r" | "stroke-width" | "font-size"
            if value
                .parse::<f32>()
                .is_ok_and(|number| number.is_finite() && number >= 0.0)
                && !value.ends_with('.') =>
        {
            None
        }
        _ if property.starts_with("data-") => None,
        _ if value == "inherit" || is_custom_property(property) => None,
        _ if is_css_attribute(property)
            && let Some(variable) = find_variable(value) =>
        {
            create_error(
                format!(
                    "`{property}` has a variable without a value: `{}`",
                    &value[..value.floor_char_boundary(60)]
                ),
                &format!(
                    "define it on this element or an ancestor, or add a fallback, as in var({variable}, black)"
                ),
            )
        }
        "href" if get_external_target(node).is_some() => None,
        "fill" | "stroke" => match Paint::from_str(value) {
            Ok(Paint::FuncIRI(id, None)) => check_reference(id),
            Ok(_) => None,
            Err(_) => reject_color(),
        },
        "stop-color" | "flood-color" | "lighting-color" | "color"
            if value != "currentColor" && value.parse::<Color>().is_err() =>
        {
            reject_color()
        }
        "clip-path" | "mask" | "filter" | "marker" | "marker-start" | "marker-mid"
        | "marker-end" => match parse_url_id(value) {
            Some(id) => check_reference(id),
            None if value == "none" || property == "filter" && is_filter_list() => None,
            None => reject_value(
                "something that can be printed",
                "refer to a shape in the drawing, as in url(#frame)",
            ),
        },
        "href" if !matches!(get_name(node), "image" | "feImage" | "a") => {
            match get_href(node)?.strip_prefix('#') {
                Some(id) => check_reference(id),
                None => reject_value(
                    "in this drawing",
                    "show another file with <image href=\"…\">, or a part of one with <use href=\"file.svg#id\">",
                ),
            }
        }
        "transform" | "gradientTransform" | "patternTransform"
            if value != "none" && value.parse::<svgtypes::Transform>().is_err() =>
        {
            reject_value(
                "a transform",
                "write one such as rotate(45) or translate(3 4)",
            )
        }
        "font-size" if parse_font_size(value, 1.0).is_none_or(|size| size < 0.0) => {
            reject_value("a font size", "write one such as 4.5")
        }
        "d" if svgtypes::PathParser::from(value).any(|segment| segment.is_err()) => {
            Some(create_path_error(value))
        }
        "x" | "y" | "dx" | "dy" | "cx" | "cy" | "x1" | "y1" | "x2" | "y2" | "r" | "rx" | "ry"
        | "width" | "height" | "stroke-width" | "opacity" | "fill-opacity" | "stroke-opacity"
        | "stop-opacity"
            if value != "auto" =>
        {
            let lengths: Result<Vec<_>, _> = svgtypes::LengthListParser::from(value).collect();
            match lengths.as_deref() {
                Ok([]) | Err(_) => reject_value("a number", "write one such as 4.5"),
                Ok([size]) if size.number < 0.0 && matches!(property, "r" | "width" | "height") => {
                    reject_value("a size", "a size is 0 or more")
                }
                Ok(_) => None,
            }
        }
        _ => None,
    }
}
