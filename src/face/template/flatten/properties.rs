//! Computes the attributes and declarations of one element, in the subset of CSS that usvg reads.

use std::rc::Rc;

use indexmap::IndexMap;
use kurbo::Size;
use roxmltree::Node;
use simplecss::Declaration;

use crate::face::svg::css::{
    CustomProperties, convert_transform, convert_transform_origin, convert_value, is_css_attribute,
    is_custom_property, is_readable_by_usvg, needs_conversion, parse_declarations,
    split_line_height,
};
use crate::face::svg::{
    Cascade, CoordinateSpace, FONT_SIZES_ATTRIBUTE, INITIAL_FONT_SIZE, TRANSFORM_PROPERTIES,
    Viewport, XLINK_NAMESPACE, find_font_size, get_name, parse_font_size,
};

/// What an element inherits.
#[derive(Clone)]
pub(super) struct InheritedContext {
    pub variables: Rc<CustomProperties>,
    pub viewport_size: Size,
    font_size: f64,
    root_font_size: f64,
    /// The element is drawn only through clones, which may define the variables that it lacks here.
    pub is_prototype: bool,
}

impl Default for InheritedContext {
    fn default() -> Self {
        Self {
            variables: Rc::default(),
            viewport_size: Size::ZERO,
            font_size: INITIAL_FONT_SIZE,
            root_font_size: INITIAL_FONT_SIZE,
            is_prototype: false,
        }
    }
}

/// A value that cannot be converted is kept, for validation to report.
#[derive(Default)]
pub(super) struct ElementProperties<'a> {
    pub attributes: IndexMap<&'a str, String>,
    /// In ascending precedence.
    pub declarations: IndexMap<&'a str, String>,
}

impl<'a> ElementProperties<'a> {
    /// Updates `context` from what `node` inherits to what its children do.
    pub(super) fn compute_for_element(
        node: Node<'a, '_>,
        cascade: &Cascade<'a>,
        context: &mut InheritedContext,
        remaining_bytes: &mut usize,
    ) -> Self {
        let css = cascade.list_css_declarations(node);
        context.variables = context.variables.derive_child(&css, remaining_bytes);
        let mut convert =
            |value: &str| match context.variables.substitute_into(value, remaining_bytes) {
                Some(value) => Some(convert_value(&value, context.root_font_size)),
                None => (!context.is_prototype).then(|| value.to_owned()),
            };
        let mut properties = Self::default();
        for attribute in node.attributes() {
            let name = match (attribute.namespace(), attribute.name()) {
                (None, "style") => continue,
                (None, name) | (Some(XLINK_NAMESPACE), name @ "href") => name,
                (Some(roxmltree::NS_XML_URI), "space") => "xml:space",
                (Some(roxmltree::NS_XML_URI), "lang") => "xml:lang",
                _ => continue,
            };
            let value = if is_css_attribute(name) || name == FONT_SIZES_ATTRIBUTE {
                convert(attribute.value())
            } else {
                Some(attribute.value().to_owned())
            };
            properties
                .attributes
                .extend(value.map(|value| (name, value)));
        }
        let style = parse_declarations(node.attribute("style").unwrap_or_default());
        let blanks = style
            .iter()
            .filter(|declaration| declaration.value.is_empty());
        for (name, value) in css.into_iter().chain(blanks.map(|blank| (blank.name, ""))) {
            if !is_custom_property(name)
                && let Some(value) = convert(value)
            {
                properties.add_declaration(name, value);
            }
        }
        context.font_size = properties
            .compute_font_size(context.font_size)
            .unwrap_or(context.font_size);
        let is_root = node.parent_element().is_none();
        if is_root {
            context.root_font_size = context.font_size;
        }
        properties.convert_transforms(node, context);
        if get_name(node) == "svg"
            && let Some(viewport) =
                Viewport::from_element(node, (!is_root).then_some(context.viewport_size))
        {
            context.viewport_size = viewport.inner_size;
        }
        properties
    }

    /// The value of the `style` attribute.
    pub(super) fn format_style(&self) -> String {
        let mut readable = String::new();
        let mut unreadable = String::new();
        for (name, value) in &self.declarations {
            let text = format!("{name}:{value};");
            if is_readable_by_usvg(
                &text,
                &[Declaration {
                    name,
                    value,
                    important: false,
                }],
            ) {
                readable += &text;
            } else {
                unreadable += &text;
            }
        }
        // usvg ignores all that follows a declaration that it cannot read.
        readable + &unreadable
    }

    fn add_declaration(&mut self, name: &'a str, value: String) {
        if name == "font"
            && let Some((font, line_height)) = split_line_height(&value)
        {
            self.add_declaration(name, font);
            self.add_declaration("line-height", line_height.to_owned());
        } else if TRANSFORM_PROPERTIES.contains(&name) {
            // Geometry is read from attributes.
            self.attributes.insert(name, value);
        } else {
            self.declarations.shift_remove(name);
            self.declarations.insert(name, value);
        }
    }

    fn compute_font_size(&self, inherited_size: f64) -> Option<f64> {
        let attribute = self.attributes.get_key_value("font-size");
        let declarations = attribute.into_iter().chain(&self.declarations);
        let size = find_font_size(declarations.map(|(name, value)| (*name, value.as_str())))?;
        parse_font_size(size, inherited_size)
    }

    fn convert_transforms(&mut self, node: Node, context: &InheritedContext) {
        let mut box_size = context.viewport_size;
        let space = CoordinateSpace {
            viewport_size: context.viewport_size,
            ..Default::default()
        };
        let origin = self
            .attributes
            .get("transform-origin")
            .map_or("0 0", String::as_str);
        if let Some("fill-box" | "content-box") =
            self.attributes.get("transform-box").map(String::as_str)
            && let Some(bounds) = space.measure_fill_box(node)
            && let Some(origin) = convert_transform_origin(origin, context.font_size, bounds)
        {
            box_size = bounds.size();
            self.attributes.insert("transform-origin", origin);
            self.attributes.shift_remove("transform-box");
        }
        for name in ["transform", "gradientTransform", "patternTransform"] {
            if let Some(value) = self.attributes.get_mut(name)
                && needs_conversion(name, value)
                && let Some(converted) = convert_transform(value, context.font_size, box_size)
            {
                *value = converted;
            }
        }
    }
}
