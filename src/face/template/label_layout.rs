//! The parts of a label that stand for an attribute or a CSS declaration, such as `flow: row` and `gap: 2mm`.

use super::annotations;

/// The values of `flow:`.
pub(super) const FLOW_KEYWORDS: [&str; 6] = ["column", "row", "box", "background", "grow", "wrap"];

/// The attributes that a placeholder can replace, so that a drawing keeps its own values for an editor.
pub(super) const GEOMETRY_ATTRIBUTES: [&str; 11] = [
    "x", "y", "width", "height", "rx", "ry", "r", "cx", "cy", "d", "viewBox",
];
/// The keys that stand for the attribute `data-KEY`.
const DATA_ATTRIBUTES: [(&str, &str); 6] = [
    ("shrink", annotations::SHRINK),
    ("min-size", "data-min-size"),
    ("valign", "data-valign"),
    ("focus", "data-focus"),
    ("zoom", "data-zoom"),
    ("fit", "data-fit"),
];
const PROPERTIES: [&str; 29] = [
    "gap",
    "row-gap",
    "column-gap",
    "padding",
    "padding-top",
    "padding-right",
    "padding-bottom",
    "padding-left",
    "margin",
    "margin-top",
    "margin-right",
    "margin-bottom",
    "margin-left",
    "justify-content",
    "align-items",
    "align-content",
    "align-self",
    "flex",
    "flex-wrap",
    "flex-grow",
    "flex-shrink",
    "flex-basis",
    "width",
    "height",
    "min-width",
    "min-height",
    "max-width",
    "max-height",
    "text-align",
];

/// A label sets these only from a placeholder, since a layer may be named `opacity: 50` as a note.
const BOUND_PROPERTIES: [&str; 3] = ["font-size", "stroke-width", "opacity"];

pub(super) enum Setting {
    Attribute(&'static str, String),
    Declaration(&'static str, String),
}

/// What a label is on.
#[derive(Clone, Copy)]
pub(super) struct LabelTarget {
    pub is_flow: bool,
    /// It is a shape or an image, whose size is in attributes.
    pub has_size_attributes: bool,
}

/// Returns `None` if `key` is no setting. Keys are in lower case, unlike most layer names.
pub(super) fn parse_setting(key: &str, value: &str, target: LabelTarget) -> Option<Setting> {
    let has_placeholder = value.contains("{{");
    let create_attribute = |name, value: &str| Some(Setting::Attribute(name, value.into()));
    let create_declaration = |name, value: &str| Some(Setting::Declaration(name, value.into()));
    let is_attribute = |name: &&str| {
        *name == key && (target.has_size_attributes || !matches!(key, "width" | "height"))
    };
    match key {
        _ if key.eq_ignore_ascii_case("flow") => match value.to_lowercase().as_str() {
            direction @ ("column" | "row") => create_attribute(annotations::FLOW, direction),
            _ if has_placeholder && key == "flow" => create_attribute(annotations::FLOW, value),
            "box" => create_attribute(annotations::LABELLED_BOX, ""),
            "background" => create_attribute(annotations::BACKGROUND, ""),
            "grow" => create_declaration("flex-grow", "1"),
            "wrap" => create_declaration("flex-wrap", "wrap"),
            _ => None,
        },
        "align" if target.is_flow => create_declaration("align-items", value),
        "align" => create_declaration("align-self", value),
        "justify" => create_declaration("justify-content", value),
        "wrap" => create_declaration("flex-wrap", value),
        "transform" if has_placeholder => create_attribute("transform", value),
        _ if has_placeholder
            && let Some(name) = GEOMETRY_ATTRIBUTES.into_iter().find(is_attribute) =>
        {
            create_attribute(name, value)
        }
        _ if let Some((_, name)) = DATA_ATTRIBUTES.iter().find(|(known, _)| *known == key) => {
            create_attribute(name, value)
        }
        _ if has_placeholder
            && let Some(name) = BOUND_PROPERTIES.into_iter().find(|name| *name == key) =>
        {
            create_declaration(name, value)
        }
        _ => create_declaration(PROPERTIES.into_iter().find(|name| *name == key)?, value),
    }
}

/// Whether the last part of `label` is a setting, whose value cannot end with a duplicate's number.
pub(super) fn ends_with_setting(label: &str) -> bool {
    let target = LabelTarget {
        is_flow: false,
        has_size_attributes: false,
    };
    let last_part = label.rsplit(';').next().unwrap_or(label);
    last_part
        .split_once(':')
        .is_some_and(|(key, value)| parse_setting(key.trim(), value.trim(), target).is_some())
}
