//! Binds an image to a field: puts it in a labelled shape, and gives it the field's focus and zoom.

use kurbo::Shape;
use roxmltree::Node;

use super::rewriter::Rewriter;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::face::svg::{CoordinateSpace, DIFF_ATTRIBUTE, Declarations, get_name};
use crate::face::template::annotations;
use crate::face::template::label::Binding;

const BOX_ATTRIBUTES: [&str; 4] = ["x", "y", "width", "height"];

impl Rewriter<'_, '_> {
    /// Writes an image that covers `shape` and is clipped to it.
    pub(super) fn write_image_in_shape(
        &mut self,
        shape: Node,
        declarations: &Declarations,
        binding: &Binding,
        href_code: &str,
    ) -> Result<()> {
        let get_code = |name: &str| binding.get_attribute(name).or(shape.attribute(name));
        let outline = CoordinateSpace::from_element(shape)
            .unwrap_or_default()
            .read_outline(shape)
            .unwrap_or_default();
        let has_bound_geometry = binding.has_geometry();
        if has_bound_geometry && get_name(shape) != "rect" {
            let message = "a label can bind both the image and the geometry only of a rectangle";
            let error = Diagnostic::new(Code::InvalidSvg, message)
                .add_hint("group the shape, and bind the group's `transform`");
            let error = error.set_default_span(&self.get_span(shape));
            self.output.diagnostics.push(error);
        }
        let clip_id = format!("picture-shape-{}", self.output.markup.len());
        self.write_markup("<g");
        match binding.get_attribute("transform") {
            Some(code) => self.write_dynamic_attribute("transform", code, shape)?,
            None => self.write_attribute(
                "transform",
                shape.attribute("transform").unwrap_or("scale(1)"),
            ),
        }
        for name in ["transform-box", DIFF_ATTRIBUTE] {
            if let Some(value) = shape.attribute(name) {
                self.write_attribute(name, value);
            }
        }
        self.write_attribute("style", &declarations.format_paint());
        self.write_markup(&format!(r#"><clipPath id="{clip_id}">"#));
        if has_bound_geometry {
            self.write_markup("<rect");
            self.write_geometry(shape, binding, &BOX_ATTRIBUTES)?;
            self.write_geometry(shape, binding, &["rx", "ry"])?;
            self.write_markup("/></clipPath><image");
            self.write_geometry(shape, binding, &BOX_ATTRIBUTES)?;
        } else {
            self.write_markup(&format!(
                r#"<path d="{}"/></clipPath><image"#,
                outline.to_svg()
            ));
            let bounds = outline.bounding_box();
            let values = [bounds.x0, bounds.y0, bounds.width(), bounds.height()];
            for (name, value) in BOX_ATTRIBUTES.into_iter().zip(values) {
                self.write_attribute(name, &value.to_string());
            }
        }
        self.write_dynamic_attribute("href", href_code, shape)?;
        self.write_geometry(shape, binding, &["data-focus", "data-zoom"])?;
        self.write_crop_fields(shape, href_code)?;
        let fit = match get_code("data-fit") {
            Some("contain") => "meet",
            _ => "slice",
        };
        self.write_attribute("preserveAspectRatio", &format!("xMidYMid {fit}"));
        self.write_attribute("clip-path", &format!("url(#{clip_id})"));
        self.write_attribute(annotations::LINE, &self.get_line(shape).to_string());
        self.write_markup("/></g>");
        Ok(())
    }

    /// Writes the attributes of `shape` that have these `names`. Its label wins over its own values.
    fn write_geometry(&mut self, shape: Node, binding: &Binding, names: &[&str]) -> Result<()> {
        for name in names {
            if let Some(code) = binding.get_attribute(name) {
                self.write_dynamic_attribute(name, code, shape)?;
            } else if let Some(value) = shape.attribute(*name) {
                self.write_attribute(name, value);
            }
        }
        Ok(())
    }

    /// If `href_code` is `{{ art }}`, makes the image read `art_focus` and `art_zoom`.
    pub(super) fn write_crop_fields(&mut self, node: Node, href_code: &str) -> Result<()> {
        let Some(field) = find_bound_field(href_code) else {
            return Ok(());
        };
        for (name, suffix) in [
            (annotations::FIELD_FOCUS, "focus"),
            (annotations::FIELD_ZOOM, "zoom"),
        ] {
            let code = format!("{{{{ {field}_{suffix} | default('') }}}}");
            self.write_dynamic_attribute(name, &code, node)?;
        }
        Ok(())
    }
}

/// The field that the first placeholder in `code` prints, with or without filters.
fn find_bound_field(code: &str) -> Option<&str> {
    let expression = code.split_once("{{")?.1.split(['|', '}']).next()?;
    let name = expression.trim_matches([' ', '-', '+']);
    let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name
            .chars()
            .all(|character| character.is_alphanumeric() || character == '_');
    is_name.then_some(name)
}
