//! Writes the attributes of one element: those that it keeps, its bindings and its annotations.

use indexmap::IndexSet;
use roxmltree::Node;

use super::editor_fixes::{
    convert_legacy_line_height, convert_url_to_path, is_flow_root_content, is_wide_gamut,
    resolve_non_scaling_stroke, strip_icc_color, widen_filter_region,
};
use super::predicates::{get_cloned_text, is_text_element};
use super::rewriter::Rewriter;
use crate::diagnostics::Result;
use crate::face::svg::css::needs_conversion;
use crate::face::svg::{
    CoordinateSpace, Declarations, SVG_NAMESPACE, XLINK_NAMESPACE, get_external_target, get_href,
    get_href_id, get_name, is_external_image, iter_text, validate_element,
};
use crate::face::template::annotations;
use crate::face::template::field_names::find_field_name;
use crate::face::template::label::Binding;
use crate::face::template::tags::{TAG_ATTRIBUTE_PREFIX, has_token};

const SODIPODI_NAMESPACE: &str = "http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd";

impl<'a, 'input> Rewriter<'a, 'input> {
    pub(crate) fn write_attributes(
        &mut self,
        node: Node<'a, 'input>,
        declarations: &Declarations,
        binding: &Binding,
    ) -> Result<()> {
        let supported = declarations
            .0
            .iter()
            .filter(|(_, value)| !is_wide_gamut(value));
        let declarations = Declarations(
            supported
                .map(|(name, value)| (*name, strip_icc_color(value)))
                .collect(),
        );
        let style = self.build_style(node, &declarations, binding)?;
        self.copy_attributes(node, binding)?;
        self.write_bound_attributes(node, binding)?;
        if !style.is_empty() {
            self.write_attribute("style", &style);
        }
        match get_name(node) {
            _ if node.parent_element().is_none() => self.write_root_attributes(node, binding)?,
            _ if is_external_image(node) => self.write_image_attributes(node, binding)?,
            // Inkscape gives a paragraph without any content no line.
            "flowPara" | "flowDiv" | "flowLine" if node.has_children() => {
                self.write_attribute(annotations::PARAGRAPH, "")
            }
            "text" | "flowRoot" => self.write_text_annotations(node, binding),
            _ => {}
        }
        let is_deferred = has_token(&style)
            || binding.has_geometry()
            || declarations.0.iter().any(|(_, value)| has_token(value))
            || !self.try_validate_element(node, &declarations);
        if is_deferred {
            self.write_attribute(annotations::UNVALIDATED, "");
        }
        let is_external_clone = get_external_target(node).is_some();
        self.output.has_external_clones |= is_external_clone;
        let is_flow_part = self.flow_depth > 0
            || node.has_attribute(annotations::FLOW)
            || binding.get_attribute(annotations::FLOW).is_some();
        if is_deferred
            || is_flow_part
            || is_external_clone
            || is_external_image(node)
            || is_text_element(node)
        {
            self.write_attribute(annotations::LINE, &self.get_line(node).to_string());
        }
        Ok(())
    }

    /// Writes the attributes that the label of `node` stands for, and those that its flow needs.
    fn write_bound_attributes(&mut self, node: Node, binding: &Binding) -> Result<()> {
        for (index, (name, code)) in binding.attributes.iter().enumerate() {
            let mut later_attributes = binding.attributes[index + 1..].iter();
            if later_attributes.all(|(later_name, _)| later_name != name) {
                self.write_dynamic_attribute(name, code, node)?;
            }
        }
        if let Some(order) = self.flow_orders.get(&node.id()) {
            self.write_attribute(annotations::FLOW_ORDER, &order.to_string());
        }
        if node
            .attribute("id")
            .is_some_and(|id| self.box_ids.contains(&id))
        {
            self.write_attribute(annotations::BOX_TARGET, "");
        }
        Ok(())
    }

    /// Returns false, and reports nothing, if flattening may yet make `node` valid.
    fn try_validate_element(&mut self, node: Node, declarations: &Declarations) -> bool {
        let has_id = |id: &str| self.has_dynamic_references || self.ids.contains_key(id);
        let diagnostics = validate_element(node, declarations, &has_id, || self.get_span(node));
        if !diagnostics.is_empty()
            && declarations
                .0
                .iter()
                .any(|(name, value)| needs_conversion(name, value))
        {
            return false;
        }
        self.output.diagnostics.extend(diagnostics);
        true
    }

    /// The `style` of `node`, followed by the declarations that override it.
    fn build_style(
        &mut self,
        node: Node<'a, 'input>,
        declarations: &Declarations,
        binding: &Binding,
    ) -> Result<String> {
        let parts = node.attribute("style").unwrap_or_default().split(';');
        let mut style = parts
            .filter(|part| !is_wide_gamut(part))
            .map(strip_icc_color)
            .collect::<Vec<_>>()
            .join(";");
        let mut append_declaration = |property: &str, value: String| {
            let separator = if style.is_empty() { "" } else { ";" };
            style = format!(
                "{}{separator}{property}:{value}",
                style.trim_end_matches([';', ' '])
            );
        };
        for (property, code) in [("fill", &binding.fill), ("stroke", &binding.stroke)] {
            if let Some(code) = code {
                append_declaration(property, self.tokenize_code(code, node)?);
            }
        }
        for (property, code) in &binding.declarations {
            append_declaration(property, self.tokenize_code(code, node)?);
        }
        if let Some(width) = resolve_non_scaling_stroke(node, declarations, &self.cascade) {
            append_declaration("stroke-width", width.to_string());
        }
        if let Some(height) = convert_legacy_line_height(node, declarations, &self.cascade) {
            append_declaration("line-height", height);
        }
        if is_flow_root_content(node) {
            append_declaration("white-space", "pre-line".into());
        }
        Ok(style)
    }

    /// Copies the attributes that affect rendering and that no other method writes.
    fn copy_attributes(&mut self, node: Node<'a, 'input>, binding: &Binding) -> Result<()> {
        let is_image = is_external_image(node);
        let is_cropped_root =
            node.parent_element().is_none() && (self.object.is_some() || binding.has_geometry());
        let has_stale_position = self.stale_spans.contains(&node.id());
        let filter_region = widen_filter_region(node, &self.dynamic_text_references);
        let has_one_href = || {
            node.attributes()
                .filter(|attribute| attribute.name() == "href")
                .count()
                == 1
        };
        for attribute in node.attributes() {
            let name = attribute.name();
            let value = attribute.value();
            match (attribute.namespace(), name) {
                (None, "style" | "data-name" | "aria-label") => {}
                (None, _) if binding.get_attribute(name).is_some() => {}
                (None, annotations::LINE | annotations::LINK | annotations::FRAGMENT) => {}
                (None | Some(XLINK_NAMESPACE), "href")
                    if is_image || get_cloned_text(node, &self.ids).is_some() => {}
                (None, "x" | "y") if has_stale_position => {}
                (None, "x" | "width") if filter_region.is_some() => {}
                (None, "width" | "height" | "viewBox") if is_cropped_root => {}
                (None, "preserveAspectRatio")
                    if is_image && binding.content.is_some() && value == "none" => {}
                (None, "id") if value.contains("{{") && self.has_labels => {
                    let is_layer_name = !self.has_dynamic_references
                        || self.loop_depth <= 0 && value.starts_with("{{");
                    if !is_layer_name {
                        self.write_dynamic_attribute("id", value, node)?;
                    }
                }
                (None, _) if name.starts_with(TAG_ATTRIBUTE_PREFIX) => {
                    self.output.markup.extend([" ", value, " "])
                }
                (None, "fill" | "stroke" | "stop-color") => {
                    self.write_attribute(name, strip_icc_color(value))
                }
                (None, _) => self.write_attribute(name, value),
                (Some(XLINK_NAMESPACE), "href") if has_one_href() => {
                    self.write_attribute(name, value)
                }
                (Some(roxmltree::NS_XML_URI), "space") => self.write_attribute("xml:space", value),
                (Some(roxmltree::NS_XML_URI), "lang") => self.write_attribute("xml:lang", value),
                (Some(SODIPODI_NAMESPACE), "role") if value == "line" => {
                    self.write_attribute(annotations::PARAGRAPH, "")
                }
                _ => {}
            }
        }
        if let Some(region) = filter_region {
            self.write_attribute("x", &region.start.to_string());
            self.write_attribute("width", &(region.end - region.start).to_string());
        }
        Ok(())
    }

    fn write_root_attributes(&mut self, root: Node, binding: &Binding) -> Result<()> {
        self.write_attribute("xmlns", SVG_NAMESPACE);
        let is_absolute = |side| {
            root.attribute(side)
                .is_some_and(|length| !length.ends_with('%'))
        };
        let has_size = root.has_attribute("viewBox")
            || binding.has_geometry()
            || is_absolute("width") && is_absolute("height");
        if let Some(object) = self.object {
            self.write_markup(&object.format_root_attributes());
        } else if self.has_labels && !has_size {
            // A page without a size is in millimetres.
            self.write_dynamic_attribute(
                "viewBox",
                "0 0 {{ piece_width }} {{ piece_height }}",
                root,
            )?;
        }
        Ok(())
    }

    fn write_image_attributes(&mut self, node: Node, binding: &Binding) -> Result<()> {
        let href = get_href(node).unwrap_or_default();
        if let Some(content) = &binding.content {
            self.write_dynamic_attribute("href", content, node)?;
            self.write_crop_fields(node, content)?;
            // Inkscape stretches an image to its box, which suits only the image that was placed.
            if node.attribute("preserveAspectRatio") == Some("none") {
                self.write_attribute("preserveAspectRatio", "xMidYMid slice");
            }
        } else if has_token(href) {
            self.write_attribute("href", href);
            let first_tag = self.tags.find_tags(href).next().map(|tag| tag.text.clone());
            self.write_crop_fields(node, &first_tag.unwrap_or_default())?;
        } else if self.has_labels && href.contains("%7B%7B") {
            // A drawing program percent-encodes the braces of a placeholder.
            let code = convert_url_to_path(href);
            self.write_dynamic_attribute("href", &code, node)?;
            self.write_crop_fields(node, &code)?;
        } else {
            // An embedded image can be megabytes, which must not be copied and parsed for each piece.
            self.write_attribute(annotations::LINK, &self.output.links.len().to_string());
            self.output.links.push(convert_url_to_path(href));
        }
        Ok(())
    }

    fn write_text_annotations(&mut self, node: Node, binding: &Binding) {
        let tags = iter_text(node)
            .flat_map(|text| self.tags.find_tags(text))
            .map(|tag| tag.text.as_str());
        let placeholders: Vec<_> = tags
            .chain(binding.content.as_deref())
            .filter(|tag| tag.starts_with("{{"))
            .collect();
        if !placeholders.is_empty() {
            let field_names: IndexSet<_> = placeholders
                .into_iter()
                .filter_map(|tag| find_field_name(tag, &self.local_names))
                .collect();
            let field_names = Vec::from_iter(field_names).join("`, `");
            self.write_attribute(annotations::FIELD_NAMES, &field_names);
        }
        if let Some(region) = node
            .children()
            .find(|child| get_name(*child) == "flowRegion")
            && let Some(shape) = region.first_element_child()
            && let Some(space) = CoordinateSpace::from_element(node)
        {
            let shape = get_href_id(shape)
                .and_then(|id| self.ids.get(id))
                .copied()
                .unwrap_or(shape);
            if let Some(outline) = space.read_transformed_outline(shape) {
                self.write_attribute(annotations::FLOW_REGION, &outline.to_svg());
            }
        }
    }
}
