//! Parses the bindings in an object's label or layer name, as each drawing program saves it.

use roxmltree::Node;

use super::label_layout::{
    GEOMETRY_ATTRIBUTES, LabelTarget, Setting, ends_with_setting, parse_setting,
};
use crate::face::svg::{get_name, iter_text};

pub(super) const INKSCAPE_NAMESPACE: &str = "http://www.inkscape.org/namespaces/inkscape";
const AFFINITY_NAMESPACE: &str = "http://www.serif.com/";

/// Each value is template code, with its braces.
#[derive(Clone, Default)]
pub(crate) struct Binding {
    /// Replaces a text, or fills a shape with an image.
    pub content: Option<String>,
    pub fill: Option<String>,
    pub stroke: Option<String>,
    pub condition: Option<String>,
    /// They replace the element's own attributes. A value may be a constant.
    pub attributes: Vec<(&'static str, String)>,
    /// They follow the element's own style. A value may be a constant.
    pub declarations: Vec<(&'static str, String)>,
    /// A part of the label that has a placeholder or starts with `flow:`, but means nothing.
    pub unrecognized: Option<String>,
}

impl Binding {
    /// Parses a label such as `fill: {{ color }}; if: cost > 0`.
    pub(crate) fn from_element(node: Node) -> Self {
        let mut binding = Self::default();
        let label = get_label(node).unwrap_or_default();
        let parts = label.split(';').map(str::trim);
        let is_flow_part = |part: &str| {
            let part = part.to_lowercase();
            part.starts_with("flow:")
                && (part.contains("{{")
                    || part.ends_with("column")
                    || part.ends_with("row") && !part.ends_with("grow"))
        };
        let target = LabelTarget {
            is_flow: node.has_attribute(super::annotations::FLOW)
                || parts.clone().any(is_flow_part),
            has_size_attributes: !matches!(get_name(node), "g" | "text" | "flowRoot"),
        };
        for part in parts {
            let setting = part
                .split_once(':')
                .filter(|(key, _)| !is_named_after_text(node, key))
                .and_then(|(key, value)| parse_setting(key.trim(), value.trim(), target));
            match setting {
                Some(Setting::Attribute(name, value)) => binding.attributes.push((name, value)),
                Some(Setting::Declaration(name, value)) => binding.declarations.push((name, value)),
                None => binding.add_part(part),
            }
        }
        binding
    }

    pub(crate) fn get_attribute(&self, name: &str) -> Option<&str> {
        find_value(&self.attributes, name)
    }

    pub(crate) fn get_declaration(&self, property: &str) -> Option<&str> {
        find_value(&self.declarations, property)
    }

    /// Whether a placeholder replaces the element's position or size.
    pub(crate) fn has_geometry(&self) -> bool {
        self.attributes
            .iter()
            .any(|(name, _)| *name == "transform" || GEOMETRY_ATTRIBUTES.contains(name))
    }

    fn add_part(&mut self, part: &str) {
        let key = part
            .split_once(':')
            .map_or_else(String::new, |(key, _)| key.trim().to_lowercase());
        let value = part.split_once(':').map_or("", |(_, value)| value.trim());
        let create_condition = |test: &str| {
            Some(format!(
                "{{% if {} %}}",
                test.trim_start_matches("{{").trim_end_matches("}}")
            ))
        };
        // A layer may be called `if only`, so a condition without a colon needs an operator.
        let bare_test = part
            .strip_prefix("if ")
            .filter(|test| key.is_empty() && test.contains(['<', '>', '=', '{']));
        match key.as_str() {
            _ if let Some(test) = bare_test => self.condition = create_condition(test.trim()),
            "if" => self.condition = create_condition(value),
            "fill" | "color" | "colour" if value.contains("{{") => self.fill = Some(value.into()),
            "stroke" if value.contains("{{") => self.stroke = Some(value.into()),
            _ if part.starts_with("{{") && part.ends_with("}}") => self.content = Some(part.into()),
            _ if part.contains("{{") || part.starts_with("flow:") => {
                self.unrecognized = Some(part.into())
            }
            _ => {}
        }
    }
}

fn find_value<'a>(settings: &'a [(&str, String)], name: &str) -> Option<&'a str> {
    let setting = settings.iter().rfind(|(own_name, _)| *own_name == name);
    setting.map(|(_, value)| value.as_str())
}

/// Whether the label `key: …` is only the text of `node`, after which Figma names a layer.
fn is_named_after_text(node: Node, key: &str) -> bool {
    let first_text = iter_text(node).map(str::trim).find(|text| !text.is_empty());
    first_text
        .and_then(|text| text.strip_prefix(key))
        .is_some_and(|rest| rest.starts_with(':'))
}

/// Whether the label of `node` is more than its id, which a loop may generate.
pub(crate) fn has_explicit_label(node: Node) -> bool {
    node.has_attribute((INKSCAPE_NAMESPACE, "label"))
}

/// The name that the drawing program shows for `node`.
pub(crate) fn get_label(node: Node) -> Option<String> {
    let label = node
        .attribute((INKSCAPE_NAMESPACE, "label"))
        .or_else(|| node.attribute((AFFINITY_NAMESPACE, "id")))
        .or_else(|| node.attribute("data-name"));
    label
        .map(str::to_owned)
        .or_else(|| node.attribute("id").map(decode_id))
}

/// Recovers a layer name from `id`. Figma numbers duplicates as `_2`, and Illustrator as `_2_`.
fn decode_id(id: &str) -> String {
    let is_illustrator = id.contains("_x7B_") || id.contains("_x3A_") || id.contains(":_");
    let stem = id
        .trim_end_matches('_')
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .strip_suffix('_');
    if is_illustrator {
        // In `_x7D__1_` the stem ends with the underscore that closes an escape.
        let is_duplicate = |stem: &&str| {
            id.ends_with('_')
                && stem
                    .strip_suffix('_')
                    .is_none_or(|rest| rest.ends_with(char::is_alphanumeric))
        };
        return decode_illustrator_escapes(stem.filter(is_duplicate).unwrap_or(id));
    }
    // The `_2` of `if: bonus_2` could belong to a field's name, so it stays.
    let is_duplicate = |stem: &&str| {
        stem.ends_with(['}', '\'', '"'])
            || ends_with_setting(stem)
            || stem
                .rsplit(' ')
                .next()
                .is_some_and(|last| last.parse::<f64>().is_ok())
    };
    stem.filter(is_duplicate).unwrap_or(id).to_owned()
}

/// Illustrator writes a space as `_` and a symbol as `_xHH_`.
fn decode_illustrator_escapes(mut rest: &str) -> String {
    let mut name = String::new();
    while let Some((literal, suffix)) = rest.split_once('_') {
        name.push_str(literal);
        if let Some((hex, remainder)) = suffix
            .strip_prefix('x')
            .and_then(|escape| escape.split_once('_'))
            && let Some(symbol) = u32::from_str_radix(hex, 16).ok().and_then(char::from_u32)
        {
            name.push(symbol);
            rest = remainder;
        } else {
            name.push(' ');
            rest = suffix;
        }
    }
    name + rest
}
